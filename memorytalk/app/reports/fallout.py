"""Report a card's fallout: the works and conversations that were given an outdated version, and what they changed.

A card is a statement in the team's knowledge, and a work is one task. A receipt records that an agent was given a
version of the card, and a correction tells the agent that the card has changed since.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from memorytalk.app.reports.own_conversations import OwnConversations
from memorytalk.base import limits
from memorytalk.base.actor import Actor
from memorytalk.base.clock import nanoseconds
from memorytalk.base.default_branch import DefaultBranch
from memorytalk.base.forge_text import stated_goal
from memorytalk.base.phrases import Phrase, combined, joined
from memorytalk.base.quotes import inline, quoted
from memorytalk.base.terms import is_mostly_unspaced
from memorytalk.base.text import shorten
from memorytalk.base.values.agents import Receipt
from memorytalk.base.values.conversations import ConversationCount, count_conversations
from memorytalk.base.values.fallout import Changes, Fallout, ToldConversation, ToldWork
from memorytalk.base.values.works import Work
from memorytalk.errors import Conflict
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.briefing.versions import wording
from memorytalk.knowledge.metas.change import not_found
from memorytalk.knowledge.metas.store import Metas
from memorytalk.worklets.worktrees.shared_checkout import SharedCheckout
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.projects import Projects
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.trace.edits import EditRounds
from memorytalk.works.trace.rounds import is_visible_to
from memorytalk.works.tree import Works

_LISTED = 30
# A use is a receipt for the card, paired with the text that was given if that text is now outdated, or else with None.
_Use = tuple[Receipt, str | None]
_Checkouts = Callable[[str], SharedCheckout]


@dataclass(frozen=True)
class _OutdatedBrief:
    """This is the first outdated text that one work or conversation was given, with its receipt."""

    receipt: Receipt
    text: str
    # There may have been several outdated texts. This is when the last of them was corrected, if it has been.
    corrected_at: str | None


@dataclass(frozen=True)
class Fallouts:
    _metas: Metas
    _receipts: Receipts
    _works: Works
    _worktrees: Worktrees
    _projects: Projects
    _conversations: Conversations
    _own: OwnConversations

    def of(self, path: str, *, by: Actor | None) -> Fallout:
        """Return a card's fallout as `by` may see it. With no actor, return only what the whole team may read."""
        card, current_text, uses = self._uses(path)
        by_work, by_conversation = defaultdict[str, list[_Use]](list), defaultdict[str, list[_Use]](list)
        hidden_conversations = []
        for receipt, text in uses:
            if receipt.work:
                by_work[receipt.work].append((receipt, text))
                if text is None:  # A conversation may be corrected after it has moved into a work.
                    by_conversation[receipt.main_conversation].append((receipt, text))
            elif by and is_visible_to(receipt, by):
                by_conversation[receipt.main_conversation].append((receipt, text))
            elif text is not None:
                hidden_conversations.append((receipt.user, receipt.project, receipt.main_conversation))
        work_briefs, own_briefs = _outdated_briefs(by_work), _outdated_briefs(by_conversation)
        earliest_given_at = min((each.receipt.ts for each in (*work_briefs.values(), *own_briefs.values())), default="")

        @cache
        def checkout(directory: str) -> SharedCheckout:
            return SharedCheckout(Path(directory), DefaultBranch(Path(directory)).commit, earliest_given_at)

        fallout = Fallout(
            card=card,
            now=current_text,
            works=list(self._told_works(work_briefs, checkout)),
            conversations=list(self._told_conversations(own_briefs, checkout, by)) if by and own_briefs else [],
            other_conversations=count_conversations(hidden_conversations),
        )
        return replace(fallout, text=joined("\n", list(_lines(fallout))))

    def revisit(self, path: str, *, by: Actor) -> Work:
        """Create a work to revisit a card's fallout, with the report in its inbox.

        The whole team can read that inbox, so even the caller's own conversations are only counted there.
        """
        if (fallout := self.of(path, by=None)).is_empty:
            raise Conflict(
                Phrase("recall.no_outdated_version", "No work was told a version that no longer holds."),
                hint="There is nothing to revisit.",
            )
        with self._works.changing():
            is_chinese = is_mostly_unspaced(fallout.now or fallout.card)
            goal = "复查 {} 改动之前完成的内容" if is_chinese else "Revisit what was built before {} changed"
            work = self._works.create(goal.format(fallout.card), by=by)
            # The text is a translatable `Phrase`. Slicing makes it a plain string, so avoid that if it fits.
            fits = len(fallout.text) <= limits.TEXT_CHARACTERS
            self._works.tell(work.id, fallout.text if fits else fallout.text[: limits.TEXT_CHARACTERS], by=by)
        return work

    def _uses(self, path: str) -> tuple[str, str, list[_Use]]:
        """Return the card's present path, its present text, and each time that it was given, oldest first."""
        metas, repository = self._metas, self._metas.repository
        card = metas.catalog.moved_to(metas.address("card", path))
        if not (history := metas.catalog.history(card)):
            raise not_found(card)
        successor = metas.trust().successors.get(card.path)
        current_wording = wording(metas, repository.head, successor or card.path)
        # This maps each revision of the card to its commit on `stack`, the branch that has all the knowledge.
        stack_commit_of = {(row["path"], row["sha"]): row["stack"] for row in history}

        @cache
        def outdated_text(path: str, stack: str) -> str | None:
            old_wording = wording(metas, repository.snapshot(repository.resolve(stack)), path)
            # A wording is a pair of the card's fields and its body.
            return old_wording[1] if old_wording and old_wording != current_wording else None

        uses = []
        receipts = (
            use for former_path in {path for path, _ in stack_commit_of} for use in self._receipts.uses(former_path)
        )
        for receipt in sorted(receipts, key=lambda receipt: receipt.id):
            item = receipt.items[0]
            if stack := stack_commit_of.get((item.path, item.rev)):
                # An agent that was shown the card as superseded knew that it no longer applied.
                uses.append((receipt, None if item.standing == "superseded" else outdated_text(item.path, stack)))
        return card.path, current_wording[1] if current_wording else "", uses

    def _told_works(self, briefs: dict[str, _OutdatedBrief], checkout: _Checkouts) -> Iterator[ToldWork]:
        self._worktrees.refresh_all(among=briefs)
        for work, brief in briefs.items():
            given_at = brief.receipt.ts
            if not (changes := self._worktrees.changes_since(work, given_at)):
                clones = [directory for _, directory in self._projects.directories_of(work)]
                changes = _changes(sorted(self._receipts.edited_since(work, given_at)), given_at, clones, checkout)
            yield ToldWork(
                work=work,
                goal=stated_goal(self._works.get(work)),
                told=brief.text,
                told_at=given_at,
                corrected_at=brief.corrected_at,
                changes=changes,
            )

    def _told_conversations(
        self, briefs: dict[str, _OutdatedBrief], checkout: _Checkouts, by: Actor
    ) -> Iterator[ToldConversation]:
        self._conversations.catch_up()
        titles, edits = self._own.titles(briefs, by=by), EditRounds(self._conversations.db)
        clones_of = cache(self._projects.clones_of)
        for conversation, brief in briefs.items():
            receipt = brief.receipt
            paths = set(map(Path, edits.files_edited(conversation, by.name, since_ns=nanoseconds(receipt.ts))))
            # A laptop's files are in none of the server's clones, so they keep their whole paths.
            clones = [
                clone
                for clone in (clones_of(receipt.project) if receipt.project and paths else ())
                if any(not path.is_absolute() or path.is_relative_to(clone) for path in paths)
            ]
            files = {
                path.relative_to(clones[0]) if clones and path.is_relative_to(clones[0]) else path for path in paths
            }
            yield ToldConversation(
                conversation=conversation,
                title=titles.get(conversation, ""),
                agent=receipt.agent,
                project=receipt.project,
                told=brief.text,
                told_at=receipt.ts,
                corrected_at=brief.corrected_at,
                changes=_changes(sorted(map(str, files)), receipt.ts, list(map(str, clones)), checkout),
            )


def _outdated_briefs(uses_by_holder: dict[str, list[_Use]]) -> dict[str, _OutdatedBrief]:
    """Return an entry for each work or conversation that was given an outdated text."""
    briefs = {}
    for holder, uses in uses_by_holder.items():
        if outdated := [(receipt, text) for receipt, text in uses if text is not None]:
            last_outdated, _ = outdated[-1]
            corrected_at = next((receipt.ts for receipt, _ in uses if receipt.id > last_outdated.id), None)
            briefs[holder] = _OutdatedBrief(*outdated[0], corrected_at)
    return briefs


def _changes(files: list[str], moment: str, clones: Sequence[str], checkout: _Checkouts) -> Changes:
    """Return the edited files, and the commits that have changed them since `moment`. Only the first clone is read."""
    if files and clones:
        with suppress(Conflict):  # Its repository may be gone.
            return checkout(clones[0]).changes_to(files, moment)
    return Changes(files=files)


def _lines(fallout: Fallout) -> Iterator[str]:
    yield Phrase("fallout.title", "# Fallout of {}\n", inline(fallout.card))
    if fallout.now:
        yield Phrase("fallout.now", "What holds now:\n\n{}", quoted(shorten(fallout.now, 600)))
    else:
        yield Phrase("fallout.deleted", "The card has been deleted.")
    if fallout.is_empty:
        yield Phrase("fallout.none", "\nNo agent was told a version that no longer holds.")
    if fallout.other_conversations:
        yield Phrase("fallout.private", "\n## Private conversations that were told an earlier version\n")
        yield from map(_count_line, fallout.other_conversations)
        yield Phrase(
            "fallout.see_own", "\nEach of these people sees their own by running `memory.talk fallout` outside a work."
        )
    landed = Phrase("fallout.landed", "have landed")
    for work in fallout.works:
        yield f"\n## {inline(shorten(work.goal, 100))} ({work.work})\n"
        yield from _told_lines(work, landed if work.changes.landed else Phrase("fallout.unlanded", "have not landed"))
    for conversation in fallout.conversations:
        about = ", ".join(filter(None, [conversation.agent, conversation.project, conversation.conversation]))
        title = f": {inline(shorten(conversation.title, 100))}" if conversation.title else ""
        yield Phrase("fallout.own", "\n## Your conversation{} ({})\n", title, inline(about))
        maybe_landed = Phrase("fallout.maybe_landed", "are not known to have landed")
        yield from _told_lines(conversation, landed if conversation.changes.landed else maybe_landed)


def _count_line(count: ConversationCount) -> str:
    where = (
        Phrase("fallout.in_project", "in {}", inline(count.project))
        if count.project
        else Phrase("fallout.no_project", "outside any project")
    )
    number = (
        Phrase("fallout.one_conversation", "1 conversation")
        if count.conversations == 1
        else Phrase("fallout.conversations", "{:,} conversations", count.conversations)
    )
    return combined("- {}, {}: {}", inline(count.user), where, number)


def _told_lines(told: ToldWork | ToldConversation, landing_phrase: str) -> Iterator[str]:
    changes = told.changes
    corrected = (
        Phrase("fallout.corrected", "corrected on {}", told.corrected_at)
        if told.corrected_at
        else Phrase("fallout.not_corrected", "not corrected")
    )
    yield Phrase("fallout.told", "It was told this on {}, and {}:", told.told_at, corrected)
    yield f"\n{quoted(shorten(told.told, 300))}\n"
    if changes.files:
        yield Phrase("fallout.changes", "Afterwards it made these changes, which {}:\n", landing_phrase)
    else:
        yield Phrase("fallout.no_changes", "No later change is known.")
    yield from (f"- {inline(file)}" for file in changes.files[:_LISTED])
    for commit in changes.commits[:_LISTED]:
        yield Phrase("fallout.commit", "- commit {}: {}", commit.id, inline(commit.subject))
