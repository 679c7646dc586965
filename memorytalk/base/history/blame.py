"""Find the commit that really wrote a line.

`git blame` names the last commit that touched a line. If that commit only moved or reformatted the line, the search
goes on from the commit's parent, at the place where the line was before.
"""

import os
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from memorytalk.base.git import Git
from memorytalk.base.history.commits import PLAIN_DIFF
from memorytalk.base.history.moves import CONTEXT_LINES, LineLocation, Moves, unquoted

IGNORE_FILE = ".git-blame-ignore-revs"
_SECONDS = 20
# An entry of `git blame --incremental` starts with the commit, the line's number in that commit, its number now and the
# count of lines. It ends with the file's name in that commit.
_ENTRY = re.compile(r"^([0-9a-f]{40,64}) (\d+) (\d+) (\d+)\n(?:.*\n)*?filename (.*)$", re.MULTILINE)
_IGNORED_COMMIT = re.compile(r"^[ \t\ufeff]*([0-9a-f]{7,64})\b", re.MULTILINE)
_PATCH = ("-p", "--find-renames", f"--unified={CONTEXT_LINES}", "--ignore-submodules", *PLAIN_DIFF)


@dataclass(frozen=True)
class Trail:
    """A trail records how far one line has been followed back. `commit` is None for an uncommitted line."""

    # The line's number where the search began.
    line: int
    commit: str | None
    # Where the line is in `commit`.
    place: LineLocation
    # The commits that were passed over, because they only moved or reformatted the line.
    passed: tuple[str, ...] = ()
    # `shallow` and `partial` mean that a clone of that kind lacks what is needed to go further.
    end: Literal["committed", "uncommitted", "shallow", "partial"] = "committed"


class Blamer:
    def __init__(self, git: Git, ignored: str = "") -> None:
        """`ignored` is the text of `.git-blame-ignore-revs`. Any line in it that names no commit is skipped."""
        self._git = git.with_variables(GIT_LITERAL_PATHSPECS="1")
        self._ignored = tuple(_IGNORED_COMMIT.findall(ignored.lower()))

    def follow(self, start: str | None, file: str, lines: Collection[int]) -> list[Trail]:
        """Follow lines back to the commits that wrote them, from the commit `start` or else from the working file.

        A line that was made by joining several older lines gets a trail for each. If the time runs out, each unfinished
        trail ends at the commit that it has reached.
        """
        return self._to_the_end(
            list(self._blame(start, [Trail(line, start, LineLocation(file, line)) for line in lines]))
        )

    def follow_new(self, file: str, lines: Collection[int]) -> list[Trail]:
        """Follow lines of a file that git does not track yet. They may have been moved there."""
        trails = [Trail(line, None, LineLocation(file, line), end="uncommitted") for line in lines]
        new_file_patch = self._git.attempt("diff", "--no-index", *PLAIN_DIFF, "--", os.devnull, file).stdout
        written_here, moved_trails = self._step_back(
            commit=None, trails=trails, extra_patch=os.fsdecode(new_file_patch)
        )
        return written_here + self._to_the_end(moved_trails)

    def _to_the_end(self, new_trails: list[Trail]) -> list[Trail]:
        """Step each trail back until it reaches the commit that wrote its line, or the time is up.

        Trails at the same commit share one diff. The commit with the most trails goes first, so that as many lines as
        possible are resolved in time.
        """
        deadline = time.monotonic() + _SECONDS
        finished_trails: list[Trail] = []
        trails_by_commit: defaultdict[str | None, list[Trail]] = defaultdict(list)
        while True:
            for trail in new_trails:
                (finished_trails if trail.end == "partial" else trails_by_commit[trail.commit]).append(trail)
            if not trails_by_commit or time.monotonic() > deadline:
                return finished_trails + [trail for trails in trails_by_commit.values() for trail in trails]
            commit = max(trails_by_commit, key=lambda each: len(trails_by_commit[each]))
            written_here, new_trails = self._step_back(commit, trails_by_commit.pop(commit))
            finished_trails += written_here

    def _step_back(
        self, commit: str | None, trails: list[Trail], extra_patch: str = ""
    ) -> tuple[list[Trail], list[Trail]]:
        """Return the trails whose lines this commit wrote, and the other trails, moved back to older commits.

        `extra_patch` counts as part of the commit.
        """
        if (parent := self._parent_of(commit)) is None:
            return trails, []
        patch = self._patch(parent, commit, {trail.place.file for trail in trails})
        # The parent is missing: either a shallow clone ends here, or the repository has no commit yet.
        if not (patch or self._git.commit_at(parent)):
            if commit:
                trails = [replace(trail, end="shallow") for trail in trails]
            return trails, []
        moves = Moves(patch + extra_patch)
        passed_commits = (commit,) if commit else ()
        written_here, moved_trails = [], []
        for trail in trails:
            sources = moves.sources_of(trail.place)
            moved_trails += [replace(trail, place=source, passed=trail.passed + passed_commits) for source in sources]
            if not sources:
                written_here.append(trail)
        older_trails = list(self._blame(parent, dict.fromkeys(moved_trails)))
        # The project lists this commit as one to ignore, so let git guess the sources of the lines that remain.
        if commit and commit.startswith(self._ignored):
            guessed_trails = list(self._blame(commit, written_here, "--ignore-rev", commit))
            written_here = [trail for trail in guessed_trails if trail.commit == commit]
            older_trails += [
                replace(trail, passed=trail.passed + passed_commits)
                for trail in guessed_trails
                if trail.commit != commit
            ]
        return written_here, older_trails

    def _blame(self, start: str | None, trails: Iterable[Trail], *options: str) -> Iterator[Trail]:
        """Run `git blame` from `start`, and move each trail to the commit that last touched its line.

        Git reports an uncommitted line with an id of all zeros.
        """
        by_file: defaultdict[str, list[Trail]] = defaultdict(list)
        for trail in trails:
            by_file[trail.place.file].append(trail)
        for file, group in by_file.items():
            ranges = [f"-L{first},{last}" for first, last in ranges_of(trail.place.line for trail in group)]
            # In a partial clone git stops at the first missing object. The output up to that point is still valid.
            blame_options = ["--incremental", "--root", "--no-textconv", "--no-ignore-revs-file", *options, *ranges]
            output = os.fsdecode(self._git.attempt("blame", *blame_options, *filter(None, [start]), "--", file).stdout)
            origin_by_line = {
                int(line_now) + offset: (
                    commit if commit.strip("0") else None,
                    LineLocation(unquoted(name), int(line_in_commit) + offset),
                )
                for commit, line_in_commit, line_now, count, name in _ENTRY.findall(output)
                for offset in range(int(count))
            }
            for trail in group:
                if trail.place.line in origin_by_line:
                    commit, place = origin_by_line[trail.place.line]
                    yield replace(trail, commit=commit, place=place, end="committed" if commit else "uncommitted")
                else:
                    yield replace(trail, commit=start, end="partial")

    def _parent_of(self, commit: str | None) -> str | None:
        """Return a commit's first parent.

        It is read from the commit object, which names the parent even where a shallow clone ends.
        """
        if commit is None:
            return "HEAD"
        header = self._git.run("cat-file", "commit", commit).partition("\n\n")[0]
        return next(iter(re.findall(r"^parent (\w+)$", header, re.MULTILINE)), None)

    def _patch(self, parent: str, commit: str | None, files: Collection[str]) -> str:
        command = ("diff-tree", *_PATCH, parent, commit) if commit else ("diff-index", *_PATCH, parent)
        whole_diff = self._git.attempt(*command, "--")
        # The whole diff fails if a partial clone lacks one of the commit's files. In that case, diff only `files`.
        return os.fsdecode((self._git.attempt(*command, "--", *files) if whole_diff.returncode else whole_diff).stdout)


def ranges_of(lines: Iterable[int]) -> list[list[int]]:
    """Return the first and the last of each run of consecutive lines."""
    ranges: list[list[int]] = []
    for line in sorted(set(lines)):
        if ranges and ranges[-1][1] == line - 1:
            ranges[-1][1] = line
        else:
            ranges.append([line, line])
    return ranges
