"""Work out which notifications apply now, such as for a blocked agent or a failed check.

A notification has a link to the web page, and never any text from a conversation.

An agent is blocked while it shows a dialog that needs a person. A work is one task, and a worklet is its agent or
shell.
"""

import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from urllib.parse import quote

from memorytalk.base.actor import SYSTEM
from memorytalk.base.clock import timestamp
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.notifications import NotifyEvent
from memorytalk.base.values.works import Work
from memorytalk.errors import Gone
from memorytalk.knowledge.approval.proposals import Proposals
from memorytalk.knowledge.metas.store import Metas
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.worklets.worktrees.runs import CHECKS, Runs
from memorytalk.works.tables import WorkletRecord
from memorytalk.works.tree import Works

_RECENT_SECONDS = 86_400
# A dialog that is answered within this time causes no notification.
_BLOCKED_SECONDS = 3


@dataclass(frozen=True)
class Notice:
    event: NotifyEvent
    # The key identifies this occurrence, so that it is sent only once.
    key: str
    # This says what has happened, such as "The check failed".
    what: str
    # This is a task's goal or a card's path. Secrets and private text in it are masked only when it is sent.
    subject: str
    link: str
    # These are the recipients. If there are none, the notification goes to everyone.
    people: Collection[str | None] = ()
    work: str | None = None

    def is_for(self, user: str) -> bool:
        return not self.people or user in self.people


@dataclass
class PendingNotifications:
    _works: Works
    _worklets: Worklets
    _runs: Runs
    _metas: Metas
    _proposals: Proposals
    _url: str
    _blocked_since: dict[str, float] = field(default_factory=dict)
    _blocked: dict[str, WorkletRecord] = field(default_factory=dict)

    def watch_agents(self) -> None:
        """Track which agents have stayed blocked, and report each newly blocked one to its work's manager."""
        blocked_now = {record.id: record for record in self._now_blocked()}
        now = time.monotonic()
        self._blocked_since = {worklet: self._blocked_since.get(worklet, now) for worklet in blocked_now}
        still_blocked = {
            worklet: record
            for worklet, record in blocked_now.items()
            if now - self._blocked_since[worklet] >= _BLOCKED_SECONDS
        }
        for record in (record for worklet, record in still_blocked.items() if worklet not in self._blocked):
            self._works.report(
                record.work,
                Phrase("news.blocked", "is blocked: {} shows a dialog that needs a person.", record.id),
                by=SYSTEM,
            )
        self._blocked = still_blocked

    def current(self) -> list[Notice]:
        return [*self._of_works(), *self._of_knowledge()]

    def _now_blocked(self) -> Iterator[WorkletRecord]:
        states = self._worklets.states
        # Reading a screen is slow, so skip the agents whose turn has ended: they cannot be showing a dialog.
        candidate_ids = {record.id for record in self._worklets.running() if states.may_be_asking(record)}
        for record, pane in self._worklets.live() if candidate_ids else ():
            if record.id in candidate_ids:
                try:
                    if states.last_known(record, pane) == "blocked":
                        yield record
                except Gone:
                    continue

    def _of_works(self) -> Iterator[Notice]:
        for record in self._blocked.values():
            yield self._about(
                self._works.get(record.work), "blocked", record.id, f"{record.scheme} is blocked", record.created_by
            )
        for work in self._works.running_or_ended_since(timestamp(time.time() - _RECENT_SECONDS)):
            if work.status == "archived":
                what = ", ".join(filter(None, [f"Finished as {work.outcome or 'done'}", work.delivery]))
                yield self._about(work, "finished", f"{work.id} {work.archived_at}", what)
            if work.stage == "setup_failed" and (run := self._runs.latest(work.id, ["setup"])):
                yield self._about(work, "check", str(run.id), "Set-up failed")
            if work.stage == "check_failed" and (run := self._runs.latest(work.id, CHECKS, status="failed")):
                yield self._about(work, "check", str(run.id), "The check failed")
            if work.stage == "pull_request_failing":
                yield self._about(work, "check", work.id, "The pull request's checks failed")

    def _of_knowledge(self) -> Iterator[Notice]:
        for card in sorted(self._metas.catalog.disputed_cards()):
            link = f"{self._url}/knowledge/card?path={quote(card)}"
            yield Notice("disputed", f"disputed {card}", "Disputed", card, link)
        review_link = f"{self._url}/memory/review"
        for address in self._metas.catalog.unreviewed():
            yield Notice("review", f"review {address}", "To review", f"{address.layer} {address.path}", review_link)
        for proposal in self._proposals.all():
            yield Notice("review", f"review {proposal.id}", "To review", "a change that an agent proposes", review_link)

    def _about(self, work: Work, event: NotifyEvent, key: str, what: str, *other_recipients: str) -> Notice:
        people = {work.created_by, work.claimed_by, *other_recipients}
        return Notice(event, f"{event} {key}", what, work.goal, f"{self._url}/works/{work.id}", people, work.id)
