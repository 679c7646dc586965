"""Find a clone's default branch, and tell whether it is up to date. Nothing is fetched.

A project can have several clones, on the server and on laptops. The server records the newest commit that any of them
has shown it, as a `Tip`. Comparing a clone with that tip prevents an outdated clone from replacing newer data.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from memorytalk.base.git import branch_ref
from memorytalk.base.history.commits import offline
from memorytalk.base.values.sources import RECENT_COMMITS, Tip

_USUAL_NAMES = ("main", "master", "trunk", "develop")


class DefaultBranch:
    """The default branch is the branch whose files and commits stand for the project, such as `main`.

    `commit` is the branch's latest commit. With `pushed_only`, a clone that has a remote ignores its unpushed commits.
    """

    def __init__(self, folder: Path, *, pushed_only: bool = False) -> None:
        self.git = offline(folder)
        self._remotes = sorted(self.git.run("remote").splitlines(), key=lambda name: name != "origin")
        local, self._pushed = self._find(_USUAL_NAMES) or self._find(self._first_checked_out()) or (None, None)
        self.commit = self._pushed if pushed_only and self._remotes else self._with_local_commits(local)

    @cached_property
    def tip(self) -> Tip:
        assert self.commit
        recent_commits = self.git.run("rev-list", f"--max-count={RECENT_COMMITS}", self.commit, "--").split()
        return Tip(commit=self.commit, date=self._date_of(self.commit), recent=[each[:12] for each in recent_commits])

    def has_reached(self, recorded: Tip | None) -> bool:
        """Return whether the branch is at the tip that the server has recorded, or at a later commit."""
        if self.commit is None:
            return False
        if recorded is None or self.commit == recorded.commit:
            return True
        if self.git.commit_at(recorded.commit):
            if self.git.is_ancestor(recorded.commit, self.commit):
                return True
            is_recorded_tip_pushed = self._pushed and self.git.is_ancestor(recorded.commit, self._pushed)
            is_behind = is_recorded_tip_pushed or self.git.is_ancestor(self.commit, recorded.commit)
            # Unless the clone is behind, the two histories have diverged, and the later date wins.
            return not is_behind and self.tip.date >= recorded.date
        # The clone lacks the recorded commit. Either the clone is behind, or it is ahead but shallow, or the history
        # was rewritten. So the clone counts as ahead if its commit is not among the recorded tip's ancestors, and has
        # a later date. The last pushed commit is used, because a clone that is behind may have a recent unpushed one.
        pushed_or_tip = self._pushed or self.commit
        return not recorded.comes_after(pushed_or_tip) and self._date_of(pushed_or_tip) > recorded.date

    def pushed_progress(self) -> tuple[int, int, bool]:
        """Return a sort key that is greater for a clone which has more of the remote's branch.

        It is the date of the last pushed commit, the number of commits up to it (at most `RECENT_COMMITS`), and whether
        `self.commit` includes it.
        """
        if (pushed_or_tip := self._pushed or self.commit) is None or self.commit is None:
            return 0, 0, False
        count = self.git.run("rev-list", "--count", f"--max-count={RECENT_COMMITS}", pushed_or_tip, "--")
        return self._date_of(pushed_or_tip), int(count), self.git.is_ancestor(pushed_or_tip, self.commit)

    def _find(self, names: Iterable[str]) -> tuple[str | None, str | None] | None:
        """Return the default branch's local commit and its pushed commit, or None if no such branch is found.

        The default branch is the branch that a remote's HEAD points to, or else the first of `names` that exists.
        """
        prefixes = [f"refs/remotes/{remote}/" for remote in self._remotes]
        ref_names = [prefix + name for name in ("HEAD", *names) for prefix in (branch_ref(""), *prefixes)]
        output = self.git.run("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *ref_names)
        rows = [line.split(" ") for line in output.splitlines()]
        commits = {ref: commit for ref, commit, _ in rows}
        symref_targets = {ref: target for ref, _, target in rows}
        for prefix in prefixes:
            target = symref_targets.get(f"{prefix}HEAD", "")
            if target.startswith(prefix) and not self._was_renamed(target.removeprefix(prefix), prefix, commits):
                return self.git.commit_at(branch_ref(target.removeprefix(prefix))), commits[f"{prefix}HEAD"]
        for name in names:
            local, *remote_commits = (commits.get(prefix + name) for prefix in (branch_ref(""), *prefixes))
            if local or any(remote_commits):
                return local, next(filter(None, remote_commits), None)
        return None

    def _was_renamed(self, name: str, prefix: str, commits: Mapping[str, str]) -> bool:
        """Tell whether the branch `name`, which a remote's HEAD points to, is a `master` since renamed to `main`.

        A fetch does not update the clone's copy of the remote's HEAD, so the copy still points to the old name.
        """
        main = commits.get(f"{prefix}main") or commits.get(branch_ref("main"))
        master = commits[f"{prefix}HEAD"]
        if name != "master" or main is None:
            return False
        if main == master:  # Neither is ahead, so the only sign of a rename is that the local `master` is gone.
            return branch_ref("master") not in commits
        return self.git.is_ancestor(master, main)

    def _first_checked_out(self) -> list[str]:
        """Return the branches that have been checked out here, oldest first. A clone starts on its default branch."""
        reflog = self.git.attempt("reflog", "--format=%gs", "HEAD", "--").stdout.decode(errors="replace")
        # The reflog lists the newest entry first.
        branches_left = re.findall(r"^checkout: moving from (\S+)", reflog, re.MULTILINE)[::-1]
        return [*list(dict.fromkeys(branches_left))[:20], *filter(None, [self.git.current_branch()])]

    def _with_local_commits(self, local: str | None) -> str | None:
        """Prefer the local branch, unless it is merely behind the remote's."""
        if local and self._pushed and local != self._pushed:
            return self._pushed if self.git.is_ancestor(local, self._pushed) else local
        return local or self._pushed or self.git.commit_at("HEAD")

    def _date_of(self, commit: str) -> int:
        seconds = self.git.run("log", "-1", "--format=%ct", commit, "--")
        return int(seconds) if seconds.isdecimal() else 0


def newest(branches: Iterable[DefaultBranch], recorded: Tip | None = None) -> DefaultBranch | None:
    """Return the branch that has got furthest, or None if all are behind the recorded tip."""
    best, candidates = None, list(branches)
    if len({each.commit for each in candidates}) > 1:
        # Each branch is compared with the best so far. Start with the clone whose pushed history is newest, so that
        # an outdated clone does not win because of a recent unpushed commit.
        candidates.sort(key=DefaultBranch.pushed_progress, reverse=True)
    for branch in candidates:
        if branch.has_reached(best.tip if best else recorded) and not (best and best.commit == branch.commit):
            best = branch
    return best
