"""Find a clone's default branch, and compare it with the newest commit seen of the project. Nothing is fetched."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from memorytalk.base.git import branch_ref
from memorytalk.base.history.commits import offline
from memorytalk.base.values.sources import RECENT_COMMITS, Tip

_USUAL_NAMES = ("main", "master", "trunk", "develop")


class DefaultBranch:
    """The default branch is the one from which a project is read.

    With `pushed_only`, a clone that has a remote is read only as far as the remote is known to have it.
    """

    def __init__(self, folder: Path, *, pushed_only: bool = False) -> None:
        self.git = offline(folder)
        self._remotes = sorted(self.git.run("remote").splitlines(), key=lambda name: name != "origin")
        local, self._pushed = self._find(_USUAL_NAMES) or self._find(self._first_checked_out()) or (None, None)
        self.commit = self._pushed if pushed_only and self._remotes else self._with_local_commits(local)

    @cached_property
    def tip(self) -> Tip:
        assert self.commit
        listed = self.git.run("rev-list", f"--max-count={RECENT_COMMITS}", self.commit, "--").split()
        return Tip(commit=self.commit, date=self._date_of(self.commit), recent=[each[:12] for each in listed])

    def has_reached(self, seen: Tip | None) -> bool:
        """Return whether the branch is at a commit that has been seen, or at a later one."""
        if self.commit is None or seen is None or self.commit == seen.commit:
            return self.commit is not None
        if self.git.commit_at(seen.commit):
            if self.git.is_ancestor(seen.commit, self.commit):
                return True
            lacks_what_was_pushed = self._pushed and self.git.is_ancestor(seen.commit, self._pushed)
            is_behind = lacks_what_was_pushed or self.git.is_ancestor(self.commit, seen.commit)
            return not is_behind and self.tip.date >= seen.date
        # The clone is behind or shallow, or the history was rewritten. Its unpushed commits cannot tell which.
        shared = self._pushed or self.commit
        return not seen.comes_after(shared) and self._date_of(shared) > seen.date

    def pushed_progress(self) -> tuple[int, int, bool]:
        """Return a key that is greater for a clone which has more of the remote's branch."""
        if (shared := self._pushed or self.commit) is None or self.commit is None:
            return 0, 0, False
        count = self.git.run("rev-list", "--count", f"--max-count={RECENT_COMMITS}", shared, "--")
        return self._date_of(shared), int(count), self.git.is_ancestor(shared, self.commit)

    def _find(self, names: Iterable[str]) -> tuple[str | None, str | None] | None:
        """Return the local and the pushed commit of the branch that the remote names, or else of the first name."""
        places = [f"refs/remotes/{remote}/" for remote in self._remotes]
        wanted = [place + name for name in ("HEAD", *names) for place in (branch_ref(""), *places)]
        listed = self.git.run("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *wanted)
        refs = {ref: (commit, target) for ref, commit, target in (line.split(" ") for line in listed.splitlines())}
        for place in places:
            pushed, target = refs.get(f"{place}HEAD", (None, ""))
            if target.startswith(place) and not self._was_renamed(target.removeprefix(place), place, refs):
                return self.git.commit_at(branch_ref(target.removeprefix(place))), pushed
        for name in names:
            local, *remote = (refs.get(place + name, (None,))[0] for place in (branch_ref(""), *places))
            if local or any(remote):
                return local, next(filter(None, remote), None)
        return None

    def _was_renamed(self, name: str, place: str, refs: Mapping[str, tuple[str, str]]) -> bool:
        """Detect a rename of `master` to `main`.

        A fetch does not update the remote's HEAD, so that still has the old name.
        """
        new = refs.get(f"{place}main") or refs.get(branch_ref("main"))
        old = refs[f"{place}HEAD"][0]
        if name != "master" or new is None:
            return False
        return branch_ref(name) not in refs if new[0] == old else self.git.is_ancestor(old, new[0])

    def _first_checked_out(self) -> list[str]:
        """Return the branches that have been checked out here, oldest first. The default one was there at the start."""
        moves = self.git.attempt("reflog", "--format=%gs", "HEAD", "--").stdout.decode(errors="replace")
        left = re.findall(r"^checkout: moving from (\S+)", moves, re.MULTILINE)[::-1]
        return [*list(dict.fromkeys(left))[:20], *filter(None, [self.git.current_branch()])]

    def _with_local_commits(self, local: str | None) -> str | None:
        """Prefer the local branch, unless it is merely behind the remote's."""
        if local and self._pushed and local != self._pushed:
            return self._pushed if self.git.is_ancestor(local, self._pushed) else local
        return local or self._pushed or self.git.commit_at("HEAD")

    def _date_of(self, commit: str) -> int:
        seconds = self.git.run("log", "-1", "--format=%ct", commit, "--")
        return int(seconds) if seconds.isdecimal() else 0


def newest(branches: Iterable[DefaultBranch], seen: Tip | None = None) -> DefaultBranch | None:
    """Return the branch that has got furthest, or None if all are behind what has been seen."""
    best, candidates = None, list(branches)
    if len({each.commit for each in candidates}) > 1:
        # A stale clone with a fresh commit of its own must not be the baseline for the comparison.
        candidates.sort(key=DefaultBranch.pushed_progress, reverse=True)
    for branch in candidates:
        if branch.has_reached(best.tip if best else seen) and not (best and best.commit == branch.commit):
            best = branch
    return best
