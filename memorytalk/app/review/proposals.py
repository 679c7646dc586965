"""List proposals in the review queue, and let a reviewer keep (approve), discard or restore them.

A proposal is an agent's change to something that a person wrote or approved. It is applied only if it is kept.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

from memorytalk.app.review.entries import ActionResult, Entry, Handler, Request, listed
from memorytalk.base.actor import credit
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.review import ActionName, ReviewItem
from memorytalk.knowledge.approval.proposals import Proposals
from memorytalk.knowledge.metas.decisions import warn_of_ended_rules
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.subjects import summary_phrase
from memorytalk.works.inbox import Inbox, News


@dataclass(frozen=True)
class ProposalEntries:
    _proposals: Proposals
    _metas: Metas
    _inbox: Inbox

    def ids(self, *, discarded: bool = False) -> list[str]:
        return [row.id for row in self._proposals.all(discarded=discarded)]

    def all(self, work: str | None, *, discarded: bool = False) -> list[Entry]:
        return [self._entry(row) for row in self._proposals.all(discarded=discarded) if work in (None, row.work)]

    def find(self, proposal: str) -> Entry | None:
        return self._entry(row) if (row := self._proposals.find(proposal)) else None

    def _entry(self, row: Any) -> Entry:
        handlers: dict[ActionName, Handler] = (
            {"restore": partial(self._restore, row)}
            if row.discarded_by
            else {"keep": partial(self._keep, row), "discard": partial(self._discard, row)}
        )
        item = ReviewItem(
            id=row.id,
            kind="proposal",
            title=summary_phrase(row.commits[0]["summary"]),
            text=self._proposals.diff(row).patch,
            by=credit(row.user, row.agent),
            date=row.created_at,
            rev=row.base,
            actions=listed(*handlers),
            work=row.work,
            discarded_by=row.discarded_by,
        )
        paths = list(dict.fromkeys(each.path for each in self._proposals.addresses(row)))
        return Entry(item, handlers, row.worklet, paths)

    def _keep(self, row: Any, request: Request) -> ActionResult:
        with self._metas.change(by=request.by) as change:
            self._proposals.stage(row, change)
            warn_of_ended_rules(change)
        # The commit is recorded so that reverting it puts the proposal back in the queue. If the proposal had nothing
        # left to change, there is no such commit. "" is stored then, because None would leave it in the queue.
        commit = str(self._metas.repository.head.commit) if change.commits else None
        self._proposals.mark(row.id, kept_in=commit or "")
        return {"commit": commit, "warnings": change.warnings()}

    def _discard(self, row: Any, request: Request) -> ActionResult:
        self._proposals.mark(row.id, discarded_by=request.by.name)
        self._notify_work(
            row,
            Phrase(
                "news.proposal_discarded", "Discarded the proposal of {}: {} ({}). It can be restored.", *_about(row)
            ),
            request,
        )
        return {"discarded_by": request.by.name}

    def _restore(self, row: Any, request: Request) -> ActionResult:
        self._proposals.mark(row.id, discarded_by=None)
        self._notify_work(
            row,
            Phrase("news.proposal_restored", "The proposal of {} waits for review again: {} ({}).", *_about(row)),
            request,
        )
        return {"discarded_by": None}

    def _notify_work(self, row: Any, subject: str, request: Request) -> None:
        news = News(layer="message", path="", subject=subject, by=request.by.name, routed_by="review")
        # The reviewer caused this news, so it is marked as seen by them. It is still unread for the work's agent.
        self._inbox.deliver(row.work, news, is_own_doing=True)


def _about(row: Any) -> tuple[str, str, str]:
    return credit(row.user, row.agent), summary_phrase(row.commits[0]["summary"]), row.id
