"""Run the history lookups that one agent's hooks need, on the server or on a laptop."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from memorytalk.base.file_edits import Edit
from memorytalk.base.git import Git
from memorytalk.base.history.removals import Removals
from memorytalk.base.history.undone import undone_fixes
from memorytalk.base.values.history import HistoryFinding, OwnWork

# For each git command.
GIT_SECONDS = 20
_MOST_FILES = 20


@dataclass(frozen=True)
class Start:
    """This is the commit that a working folder was at when an agent's session began, and the time of that."""

    commit: str | None
    seconds: int

    @classmethod
    def at(cls, git: Git, seconds: int) -> "Start":
        options = ["--max-count=1", "--first-parent", "--ignore-missing", f"--min-age={seconds}"]
        return cls(git.run("rev-list", *options, "HEAD", "--") or git.commit_at("HEAD"), seconds)

    def last_commit_of_others(self, git: Git) -> str | None:
        """Return the commit after which all are the agent's own. Older commits that it has pulled since are not."""
        if self.commit is None:
            return None
        since = ["--ignore-missing", "HEAD", f"^{self.commit}"]
        if not (listed := git.run("rev-list", "--no-commit-header", "--format=%H %at", *since, "--")):
            return self.commit
        unpushed = set(git.run("rev-list", *since, "--not", "--remotes", "--").split())
        for commit, _, written in (line.partition(" ") for line in listed.splitlines()):
            if commit not in unpushed and written.isdecimal() and int(written) < self.seconds:
                return commit
        return self.commit


@dataclass(frozen=True)
class Lookups:
    """This finds history warnings in one working folder, ignoring the agent's own commits."""

    git: Git
    cache_folder: Path
    # This returns the last commit by others. Later ones are the agent's own and cause no warning. With None, all are.
    find_last_of_others: Callable[[Git], str | None]

    @cached_property
    def _last_of_others(self) -> str | None:
        """Find the commit lazily: most prompts name nothing, and then no git command needs to run."""
        return self.find_last_of_others(self.git)

    def undone_by(self, edits: Iterable[Edit]) -> list[HistoryFinding]:
        """Return the fixes that these edits undo. Their paths are relative to the top of the working folder."""
        if self._last_of_others is None:
            return []
        own, whole_edits = OwnWork(start_commit=self._last_of_others), _by_file(e for e in edits if e.cell is None)
        return [found for e in whole_edits for found in undone_fixes(self.git, e.file, e.old, e.new, own=own)]

    def named_by(self, edits: Iterable[Edit]) -> list[HistoryFinding]:
        """Return the removed identifiers and files that these edits name."""
        removals = Removals(self.git, self.cache_folder)
        named = (removals.named_in(edit.new, is_prompt=False, file=edit.file) for edit in _by_file(edits))
        return self._by_others(found for findings in named for found in findings)

    def named_in_prompt(self, prompt: str, *, at_most: int | None = None) -> list[HistoryFinding]:
        """Return the removed identifiers and files that a prompt names. See `Removals.named_in` for `at_most`."""
        return self._by_others(Removals(self.git, self.cache_folder).named_in(prompt, is_prompt=True, at_most=at_most))

    def _by_others(self, findings: Iterable[HistoryFinding]) -> list[HistoryFinding]:
        return [
            found
            for found in findings
            if (last := self._last_of_others) and self.git.is_ancestor(found.commit.id, last)
        ]


def _by_file(edits: Iterable[Edit]) -> list[Edit]:
    """Join the edits of each file, so that lines which one takes out and another puts in are seen as moved."""
    joined: dict[str, Edit] = {}
    for edit in edits:
        if (earlier := joined.get(edit.file)) is None or edit.old is None:
            joined[edit.file] = edit
        elif earlier.old is None:
            joined[edit.file] = Edit(edit.file, None, edit.applied(earlier.new)[1])
        else:
            joined[edit.file] = Edit(edit.file, f"{earlier.old}\n{edit.old}", f"{earlier.new}\n{edit.new}")
    return list(joined.values())[:_MOST_FILES]
