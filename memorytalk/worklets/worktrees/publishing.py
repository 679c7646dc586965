"""Pushing a work's branch, and following its pull request."""

import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from memorytalk.base.actor import SYSTEM
from memorytalk.base.background import NamedLocks
from memorytalk.base.git import Git, branch_ref
from memorytalk.base.masking import sanitized
from memorytalk.base.phrases import Phrase
from memorytalk.base.remotes import network_remote
from memorytalk.base.sql import Database
from memorytalk.base.text import shorten
from memorytalk.base.values.delivery import Published
from memorytalk.errors import Conflict, MemoryTalkError
from memorytalk.worklets.worktrees.checkouts import Worktree
from memorytalk.worklets.worktrees.forges import Forge, address_to_open, forge_for
from memorytalk.worklets.worktrees.store import Terms, Worktrees
from memorytalk.works.inbox import Inbox, News
from memorytalk.works.tables import pull_requests, worktrees
from memorytalk.works.tree import Works

log = logging.getLogger(__name__)

_NETWORK_SECONDS = 300


@dataclass(frozen=True)
class Publishing:
    _db: Database
    _works: Works
    _worktrees: Worktrees
    _inbox: Inbox
    _environment: Mapping[str, str]
    _turns: NamedLocks = field(default_factory=NamedLocks)

    def of(self, work: str) -> Published | None:
        row, worktree = self._db.row(worktrees.select().filter_by(work=work)), self._worktrees.find(work)
        if not (worktree and row.remote_branch):
            return None
        request = self._db.row(pull_requests.select().filter_by(work=work))
        pushed = Published(remote=_remote_of(worktree), branch=row.remote_branch)
        return replace(pushed, url=request.url, state=request.state) if request else pushed

    def push(self, work: str, terms: Terms) -> Published:
        """What a merge would refuse as unsafe is refused here too, since a remote cannot forget either."""
        worktree = self._worktrees.get_own(work)
        remote, tip = _remote_of(worktree), self._worktrees.commit(work, by=terms.by, vetted=terms)
        if (git := Git(worktree.repository, seconds=_NETWORK_SECONDS)).is_ancestor(tip, worktree.base_tip()):
            raise Conflict(
                Phrase("Work {} has nothing that {} lacks.", work, worktree.base_branch),
                hint="There is nothing to push.",
            )
        pushed = self.of(work) or Published(remote=remote, branch=_readable_name(self._works.get(work).goal, work))
        git.run("push", "--quiet", "--", remote, f"{tip}:{branch_ref(pushed.branch)}")
        self._db.execute(worktrees.update().filter_by(work=work).values(remote_branch=pushed.branch))
        self._worktrees.refresh(work)
        return pushed

    def open(self, work: str, body: str, terms: Terms) -> Published:
        pushed, worktree = self.push(work, terms), self._worktrees.get_own(work)
        base, address = self._base_on_remote(worktree), _address_of(worktree)
        if (forge := self._forge(worktree)) is None:
            return replace(pushed, url=address and address_to_open(address, pushed.branch, base))
        url = forge.open(pushed.branch, base, shorten(self._works.get(work).goal, 72), body)
        with self._db.write():
            if url != pushed.url:
                self._db.execute(pull_requests.delete().filter_by(work=work))
                self._db.execute(pull_requests.insert().values(work=work, url=url, state="open", head="", told=[]))
        self._follow(work)
        return self.of(work) or pushed

    def follow(self) -> None:
        for row in self._db.rows(pull_requests.select().where(pull_requests.c.state.in_(["open", "failing"]))):
            self._follow(row.work)

    def _follow(self, work: str) -> None:
        try:
            with self._turns.held(work):
                self._look(work)
        except (MemoryTalkError, OSError, LookupError, TypeError) as error:
            log.warning("The pull request of %s could not be read: %s", work, type(error).__name__)

    def _look(self, work: str) -> None:
        row, worktree = self._db.row(pull_requests.select().filter_by(work=work)), self._worktrees.get_own(work)
        if (forge := self._forge(worktree)) is None:
            return
        seen = forge.look(row.url)
        news = seen.news | (
            {seen.state: Phrase("It was {}.", Phrase(seen.state))} if seen.state in ("merged", "closed") else {}
        )
        if (seen.state, seen.head) == (row.state, row.head) and news.keys() <= set(row.told):
            return
        with self._db.write():
            to = work if self._works.status_of(work) == "running" else self._works.manager(work)
            for text in (text for key, text in news.items() if key not in row.told):
                item = News(
                    layer="work",
                    path=work,
                    subject=Phrase("{}: {}", sanitized(row.url), text if isinstance(text, Phrase) else sanitized(text)),
                    by=SYSTEM.name,
                    routed_by="pull request",
                )
                self._inbox.deliver(to, item)
            told = sorted({*row.told, *news})
            self._db.execute(
                pull_requests.update().filter_by(work=work).values(state=seen.state, head=seen.head, told=told)
            )
        if seen.state == "merged":
            with suppress(Conflict):
                Git(worktree.repository, seconds=_NETWORK_SECONDS).run("fetch", "--quiet", "--", _remote_of(worktree))
            self._worktrees.refresh(work)
            if self._works.status_of(work) == "archived":
                self._worktrees.tidy(work)

    def _forge(self, worktree: Worktree) -> Forge | None:
        return forge_for(_address_of(worktree) or "", worktree.repository, self._environment)

    def _base_on_remote(self, worktree: Worktree) -> str:
        """A child's goes onto its parent's pushed branch, or else onto the base of that."""
        if (parent := self._worktrees.work_on(worktree.base_branch)) is None:
            return worktree.base_branch
        return pushed.branch if (pushed := self.of(parent)) else self._base_on_remote(self._worktrees.get_own(parent))


def _remote_of(worktree: Worktree) -> str:
    git = Git(worktree.repository)
    upstream, remotes = git.upstream_of(worktree.base_branch), git.run("remote").split()
    if not remotes:
        raise Conflict(
            Phrase("{} has no remote.", worktree.repository), hint="Add one with `git remote add origin URL`."
        )
    return upstream[0] if upstream else "origin" if "origin" in remotes else remotes[0]


def _address_of(worktree: Worktree) -> str | None:
    return network_remote(Git(worktree.repository).ask("config", f"remote.{_remote_of(worktree)}.url") or "")


def _readable_name(goal: str, work: str) -> str:
    return "-".join([*re.findall(r"[^\W_]+", goal.lower()[:40]), work[-6:]])
