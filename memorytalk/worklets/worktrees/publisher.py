"""Push a work's branch, open its pull request, and report that request's comments and checks to an inbox.

A *work* is one task, and its *base* is the branch that it merges into. The news goes to the work's own inbox while the
work is running, and afterwards to the inbox of the work that manages it.
"""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import cast

import sqlalchemy as sa

from memorytalk.base.actor import SYSTEM
from memorytalk.base.background import NamedLocks
from memorytalk.base.git import Git, revisions_between
from memorytalk.base.masking import sanitized
from memorytalk.base.phrases import Phrase, combined, term
from memorytalk.base.sql import Database
from memorytalk.base.values.delivery import Published
from memorytalk.errors import Conflict, MemoryTalkError
from memorytalk.worklets.worktrees.checkouts import Worktree
from memorytalk.worklets.worktrees.forges.forge import Branch
from memorytalk.worklets.worktrees.forges.hosts import address_to_open, forge_at, forge_of
from memorytalk.worklets.worktrees.forges.issues import closing_line
from memorytalk.worklets.worktrees.forges.remotes import Remotes
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.inbox import Inbox, News
from memorytalk.works.tables import pull_requests, work_commits, worktrees
from memorytalk.works.tree import Works

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Publisher:
    _db: Database
    _works: Works
    _worktrees: Worktrees
    _inbox: Inbox
    _environment: Mapping[str, str]
    _locks: NamedLocks = field(default_factory=NamedLocks)

    def of(self, work: str) -> Published | None:
        """Return where the work was pushed, with its pull request if it has one, or None if it was never pushed."""
        row = self._db.row(worktrees.select().filter_by(work=work))
        if not (row and row.remote_branch and (worktree := self._worktrees.find(work))):
            return None
        pull_request = self._db.row(pull_requests.select().filter_by(work=work))
        pushed = Published(remote=sanitized(self.remotes_of(worktree).for_push), branch=row.remote_branch)
        return replace(pushed, url=pull_request.url, state=pull_request.state) if pull_request else pushed

    def remotes_of(self, worktree: Worktree) -> Remotes:
        return Remotes(worktree.repository, [worktree.branch, *self._bases_of(worktree)])

    def works_behind(self, git: Git, tip: str, held: Sequence[str]) -> set[str]:
        """Return the works whose commits are reachable from `tip` but not from the commits in `held`."""
        commits = set(git.run("rev-list", "--stdin", feed=revisions_between(held, tip)).split())
        tips = git.run("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads").splitlines()
        branches = (branch for commit, branch in (line.split(" ", 1) for line in tips) if commit in commits)
        recorded = self._db.rows(sa.select(work_commits.c.work, work_commits.c.id))
        # A commit made a moment ago is not recorded yet, but is on its work's branch.
        return {row.work for row in recorded if row.id in commits} | {
            work for branch in branches if (work := self._worktrees.work_on(branch))
        }

    def push(self, work: str, tip: str, branch: str) -> Published:
        """Push a commit to `branch` on the remote. The caller must already have checked its content."""
        worktree = self._worktrees.get_own(work)
        if Git(worktree.repository).is_ancestor(tip, worktree.base_tip()):
            raise Conflict(
                Phrase("push.nothing_new", "Work {} has nothing that {} lacks.", work, worktree.base_branch),
                hint="There is nothing to push.",
            )
        self.remotes_of(worktree).push(tip, branch)
        self._db.execute(worktrees.update().filter_by(work=work).values(remote_branch=branch))
        self._worktrees.refresh(work)
        return cast("Published", self.of(work))

    def open(self, work: str, pushed: Published, title: str, body: str) -> Published:
        """Open or update the pull request. Without a usable `gh` or `glab`, return a URL for opening it by hand."""
        remotes = self.remotes_of(worktree := self._worktrees.get_own(work))
        if (source := remotes.repository(remotes.for_push, pushing=True)) is None:
            return pushed
        head = Branch(source, pushed.branch)
        remote, base_name = self._target(worktree)
        base = Branch(remotes.repository(remote) or source, base_name)
        if (forge := forge_at(source.host, self._environment)) is None:
            return replace(pushed, url=address_to_open(head, base), state=None)
        if issue := self._works.get(work).issue:
            # The line that closes the issue goes first, where no markup in the body can hide it.
            body = f"{closing_line(issue, base.repository)}\n\n{body}"
        url = forge.open(head, base, title, body)
        with self._db.write():
            if url != pushed.url:
                self._db.execute(pull_requests.delete().filter_by(work=work))
                self._db.insert(pull_requests, work=work, url=url, state="open", head="", told=[])
        self._follow(work)
        return self.of(work) or pushed

    def follow(self) -> None:
        """Poll every open pull request for news."""
        for row in self._db.rows(pull_requests.select().where(pull_requests.c.state.in_(["open", "failing"]))):
            self._follow(row.work)

    def _follow(self, work: str) -> None:
        try:
            with self._locks.held(work):
                self._poll(work)
        except (MemoryTalkError, OSError, LookupError, TypeError) as error:
            log.warning("The pull request of %s could not be read: %s", work, type(error).__name__)

    def _poll(self, work: str) -> None:
        row = self._db.row(pull_requests.select().filter_by(work=work))
        worktree = self._worktrees.get_own(work)
        status = forge_of(row.url, self._environment).pull_status(row.url)
        news = dict(status.news)
        if status.state in ("merged", "closed"):
            news[status.state] = Phrase("news.pull_request_ended", "It was {}.", term("pull_request", status.state))
        # The `told` column lists the keys of the news that has already been delivered.
        if (status.state, status.head) == (row.state, row.head) and news.keys() <= set(row.told):
            return
        with self._db.write():
            recipient = work if self._works.status_of(work) == "running" else self._works.manager(work)
            for text in (text for key, text in news.items() if key not in row.told):
                item = News(
                    layer="work",
                    path=work,
                    subject=combined(
                        "{}: {}", sanitized(row.url), text if isinstance(text, Phrase) else sanitized(text)
                    ),
                    by=SYSTEM.name,
                    routed_by="pull request",
                )
                self._inbox.deliver(recipient, item)
            delivered_keys = sorted({*row.told, *news})
            self._db.execute(
                pull_requests.update()
                .filter_by(work=work)
                .values(state=status.state, head=status.head, told=delivered_keys)
            )
        # Fetch the merge, so that the change is seen to have landed.
        if status.state == "merged":
            with suppress(Conflict):
                remote, _ = self._target(worktree)
                self.remotes_of(worktree).fetch(remote)
            self._worktrees.refresh(work)
            if self._works.status_of(work) == "archived":
                self._worktrees.remove_if_safe(work)

    def _bases_of(self, worktree: Worktree) -> list[str]:
        """Return the worktree's base branch and, if that belongs to a parent work, the parent's bases too."""
        parent = self._worktrees.work_on(worktree.base_branch)
        return [worktree.base_branch, *(self._bases_of(self._worktrees.get_own(parent)) if parent else ())]

    def _target(self, worktree: Worktree) -> tuple[str, str]:
        """Return the remote and branch that the pull request targets.

        That is the branch of the nearest ancestor work that was pushed, or else the top ancestor's base.
        """
        remotes = self.remotes_of(worktree)
        *parent_branches, base = self._bases_of(worktree)
        for branch in parent_branches:
            if remote_branch := self._db.value(sa.select(worktrees.c.remote_branch).filter_by(branch=branch)):
                return remotes.for_push, remote_branch
        remote = remotes.for_pull_request
        return remote, remotes.name_on(remote, base)
