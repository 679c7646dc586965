"""Run the history lookups that one agent's hooks need, on the server or on a laptop.

A lookup finds history warnings: that an edit undoes an earlier fix, or that a text names code which was removed.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from memorytalk.base.file_edits import Edit
from memorytalk.base.git import Git
from memorytalk.base.history.removals import Removals
from memorytalk.base.history.undone import undone_fixes
from memorytalk.base.values.history import HistoryFinding, OwnWork

# The time limit for each git command.
GIT_SECONDS = 20
_MOST_FILES = 20


@dataclass(frozen=True)
class Start:
    """A start records when an agent's session began, and which commit the working folder was at."""

    commit: str | None
    seconds: int

    @classmethod
    def at(cls, git: Git, seconds: int) -> "Start":
        options = ["--max-count=1", "--first-parent", "--ignore-missing", f"--min-age={seconds}"]
        return cls(git.run("rev-list", *options, "HEAD", "--") or git.commit_at("HEAD"), seconds)

    def last_commit_of_others(self, git: Git) -> str | None:
        """Return the last commit before the agent's own commits.

        That is the start commit, unless a pushed commit that was written before the session has been pulled since. Such
        a commit is not the agent's, so the newest one is returned.
        """
        if self.commit is None:
            return None
        since_start = ["--ignore-missing", "HEAD", f"^{self.commit}"]
        if not (new_commits := git.run("rev-list", "--no-commit-header", "--format=%H %at", *since_start, "--")):
            return self.commit
        unpushed = set(git.run("rev-list", *since_start, "--not", "--remotes", "--").split())
        for commit, _, authored_at in (line.partition(" ") for line in new_commits.splitlines()):
            if commit not in unpushed and authored_at.isdecimal() and int(authored_at) < self.seconds:
                return commit
        return self.commit


@dataclass(frozen=True)
class Lookups:
    """Find history warnings in one working folder, ignoring the agent's own commits."""

    git: Git
    cache_folder: Path
    # A function that returns the last commit by others. Later commits are the agent's own, and cause no warning. It
    # returns None if every commit is the agent's.
    find_last_of_others: Callable[[Git], str | None]

    @cached_property
    def _last_of_others(self) -> str | None:
        """Find the commit lazily: most prompts name nothing, and then no git command needs to run."""
        return self.find_last_of_others(self.git)

    def undone_by(self, edits: Iterable[Edit]) -> list[HistoryFinding]:
        """Return the fixes that these edits undo. Their paths are relative to the top of the working folder."""
        if self._last_of_others is None:
            return []
        own = OwnWork(start_commit=self._last_of_others)
        file_edits = _by_file(edit for edit in edits if edit.cell is None)
        return [
            found for edit in file_edits for found in undone_fixes(self.git, edit.file, edit.old, edit.new, own=own)
        ]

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
    """Join the edits of each file, so that lines which one edit removes and another adds count as moved."""
    joined: dict[str, Edit] = {}
    for edit in edits:
        # An edit whose `old` is None writes the whole file, and so supersedes the earlier edits.
        if (earlier := joined.get(edit.file)) is None or edit.old is None:
            joined[edit.file] = edit
        elif earlier.old is None:
            _, text_after = edit.applied(earlier.new)
            joined[edit.file] = Edit(edit.file, old=None, new=text_after)
        else:
            joined[edit.file] = Edit(edit.file, f"{earlier.old}\n{edit.old}", f"{earlier.new}\n{edit.new}")
    return list(joined.values())[:_MOST_FILES]
