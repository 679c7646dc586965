"""Gather a card's story: its revisions, the decisions and disputes behind it, its sources, and who was given it.

A card is a statement in the team's knowledge. An issue is a question with proposed answers (positions); deciding it
writes a card, and a dispute reopens it. A receipt records that an agent was given the card.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pygit2

from memorytalk.app.why.card_text import render_story
from memorytalk.app.why.citations import Citations
from memorytalk.app.why.uses import list_uses
from memorytalk.base.actor import Actor
from memorytalk.base.text import fold
from memorytalk.base.values.agents import Receipt
from memorytalk.base.values.metas import Meta
from memorytalk.base.values.why import Debate, Decision, Dispute, Story, Version
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.metas.change import not_found
from memorytalk.knowledge.metas.history import credit_for, trailer
from memorytalk.knowledge.metas.messages import CommitMessage
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.rejections import outcome_of
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.store import Metas
from memorytalk.works.tree import Works

_CITATION = re.compile(r"\b(?:memory:mem_[\w-]+|round:[0-9]+)")


@dataclass(frozen=True)
class _Revision:
    """This is an object just after a commit that changed it. `meta` is None if the commit deleted it."""

    commit: Any
    snapshot: Snapshot
    meta: Meta | None


@dataclass(frozen=True)
class Stories:
    _metas: Metas
    _citations: Citations
    _receipts: Receipts
    _works: Works

    def why(self, path: str, *, by: Actor) -> Story:
        """Return a card's story. An earlier path of the card works too, and so does a deleted card's."""
        address = self._metas.address("card", path)
        if not (history := _history_of(self._metas, address)):
            raise not_found(address)
        versions = [revision.meta for revision in history if revision.meta]
        card = versions[-1]
        paths = {version.path for version in versions}
        issues = _issues_behind(self._metas, versions)
        latest_issues = [next(revision.meta for revision in reversed(issue) if revision.meta) for issue in issues]
        events = sorted((event for issue in issues for event in _events(self._metas, issue, paths)), key=lambda e: e[0])
        trust = self._metas.trust()
        uses = list_uses(self._receipts_of(versions), self._works, by=by)
        story = Story(
            path=card.path,
            body=card.body.strip(),
            standing=trust.of_card(card.path) if history[-1].meta else "deleted",
            changed_files=list(trust.stale.get(card.path, ())),
            decisions=[event for _, event in events if isinstance(event, Decision)],
            disputes=[event for _, event in events if isinstance(event, Dispute)],
            debates=[_debate(issue) for issue in latest_issues],
            sources=self._citations.follow_sources([*card.fields.get("sources", []), *_cited_in(latest_issues)], by=by),
            revisions=[_version(revision) for revision in history],
            uses=uses.uses,
            other_conversations=uses.other_conversations,
        )
        return replace(story, text=render_story(story))

    def _receipts_of(self, versions: Sequence[Meta]) -> list[Receipt]:
        revs = {version.rev for version in versions}
        receipts = (receipt for path in {version.path for version in versions} for receipt in self._receipts.uses(path))
        # Another card may since have taken one of this card's former paths, so there the revision must match too.
        return [each for each in receipts if each.items[0].rev in revs or each.items[0].path == versions[-1].path]


def _history_of(metas: Metas, address: Address) -> list[_Revision]:
    revisions = []
    for commit in reversed(metas.catalog.history(address)):
        snapshot = metas.repository.snapshot(pygit2.Oid(hex=commit["stack"]))
        address_then = Address(address.layer, commit["path"])
        meta = metas.view(snapshot, address_then, commit["sha"]) if snapshot.has(address_then) else None
        revisions.append(_Revision(commit, snapshot, meta))
    return revisions


def _issues_behind(metas: Metas, versions: Sequence[Meta]) -> list[list[_Revision]]:
    """Return the history of each issue that the card has named.

    A moved issue is named by two paths, so duplicates are recognised by their first commit.
    """
    paths = dict.fromkeys(version.fields["issue"] for version in versions if "issue" in version.fields)
    histories = (_history_of(metas, Address("issue", path)) for path in paths)
    return list(
        {(history[0].commit["seq"], history[0].commit["path"]): history for history in histories if history}.values()
    )


def _events(
    metas: Metas, history: Sequence[_Revision], cards: Collection[str]
) -> Iterator[tuple[int, Decision | Dispute]]:
    """Yield the decisions and disputes about these cards, each paired with its commit's sequence number.

    They are read from the issue's history, because a dispute removes the decision from the issue itself.
    """
    previous_issue: Meta | None = None
    for revision in history:
        if (issue := revision.meta) is None:
            continue
        commit = revision.commit
        earlier_fields = previous_issue.fields if previous_issue else {}
        decision = issue.fields.get("decision", {})
        # A decision's commit normally has a `Decision` trailer. One that was written by hand or restored by a revert
        # has none, and is recognised by a change in the chosen claim. Ids are not compared, since a sync may renumber
        # the positions.
        earlier_claim = _chosen_claim(previous_issue) if previous_issue else None
        is_new = trailer(commit, "Decision") is not None or _chosen_claim(issue) != earlier_claim
        if decision and is_new and decision.get("card") in (None, *cards):
            yield commit["seq"], _decision(issue, commit)
        disputed_cards = [card for card in issue.fields.get("disputes", []) if card in cards]
        was_disputed = any(card in cards for card in earlier_fields.get("disputes", []))
        if disputed_cards and (not was_disputed or commit["subject"].startswith("[issue] dispute ")):
            claim = _challenge(issue, previous_issue, _body_at(metas, revision.snapshot, disputed_cards[0]))
            yield commit["seq"], Dispute(issue=issue.path, claim=claim, by=credit_for(commit), date=commit["date"])
        previous_issue = issue


def _chosen_claim(issue: Meta) -> str | None:
    chosen = issue.fields.get("decision", {}).get("position")
    return next((each.claim for each in issue.positions or () if each.id == chosen), None)


def _decision(issue: Meta, commit: Any) -> Decision:
    decided = issue.fields["decision"]
    return Decision(
        issue=issue.path,
        position=decided["position"],
        claim=_chosen_claim(issue) or "",
        verdict=decided.get("verdict", ""),
        by=credit_for(commit),
        date=commit["date"],
    )


def _challenge(issue: Meta, before: Meta | None, fact: str) -> str:
    """Return the claim that a dispute added or argued for, other than `fact`, which is the disputed card's text."""
    earlier_arguments = {each.claim: each.arguments for each in (before.positions if before else None) or ()}
    touched_claims = (
        each.claim for each in issue.positions or () if earlier_arguments.get(each.claim) != each.arguments
    )
    return next((claim for claim in touched_claims if fold(claim) != fold(fact)), "")


def _body_at(metas: Metas, snapshot: Snapshot, path: str) -> str:
    card = Address("card", path)
    return (metas.view(snapshot, card, rev="").body.strip() if snapshot.has(card) else "") or card.title


def _debate(issue: Meta) -> Debate:
    _, rejected = outcome_of(issue.path, issue.fields, issue.positions or ())
    return Debate(
        issue=issue.path,
        question=issue.fields.get("question", issue.title),
        chosen=issue.fields.get("decision", {}).get("position"),
        rejected=[each.id for each in rejected],
        positions=issue.positions or [],
    )


def _cited_in(issues: Sequence[Meta]) -> list[str]:
    return [citation for issue in issues for text in issue.files.values() for citation in _CITATION.findall(text)]


def _version(revision: _Revision) -> Version:
    commit = revision.commit
    return Version(
        rev=commit["sha"],
        path=commit["path"],
        subject=CommitMessage.parse(commit["subject"]).summary,
        reason=trailer(commit, "Reason") or "",
        by=credit_for(commit),
        date=commit["date"],
    )
