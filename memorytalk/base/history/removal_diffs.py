"""Read from commits' diffs which declarations and files they removed, and what they renamed them to.

When run as a program in a clone, this module prints the result of `taken_out` as JSON, for the commits in its
arguments.
"""

import io
import json
import os
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from memorytalk.base.git import Git
from memorytalk.base.history.commits import PLAIN_DIFF, offline
from memorytalk.base.history.names import declared_by, declared_in, is_code

# Git takes a larger file for binary, and prints none of its lines.
_SETTINGS = {"core.bigFileThreshold": "1m"}
_COMMIT = re.compile(r"[0-9a-f]{40,64}$")
# To recognise a rename, this many removed lines are compared, starting at the declaration.
_BODY_LINES = 8
_GIT_SECONDS, _MOST_ATTEMPTS, _FEW_NAMES = 120, 20, 50


class ChangedLines(NamedTuple):
    file: str
    removed: list[str]
    added: list[str]


@dataclass(frozen=True)
class Removal:
    """A declaration or a file was removed from `file`, or renamed to `new_name`."""

    file: str
    new_name: str | None = None


def taken_out(git: Git, commits: Sequence[str]) -> dict[str, list[str]]:
    """Return the keys that each commit removed: the names of declarations, and the `path_key`s of files.

    A path has a key for each of its suffixes, because people may write `b/c.py` or `c.py` for `a/b/c.py`.
    """
    keys = defaultdict(list, {commit: [*_dropped_names(hunks)] for commit, hunks in _code_hunks(git, commits)})
    for commit, files in _deleted_files(git, commits).items():
        for parts in (file.split("/") for file in files):
            keys[commit] += (path_key("/".join(parts[at:])) for at in range(len(parts)))
    return keys


def path_key(path: str) -> str:
    """Mark a path, so that it cannot be taken for an identifier."""
    return f"/{path}"


def removal_of_name(git: Git, commit: str, name: str) -> Removal | None:
    hunks = [hunk for _, commit_hunks in _code_hunks(git, [commit]) for hunk in commit_hunks]
    for hunk in hunks:
        for at, line in enumerate(hunk.removed):
            if name in line and declared_by(line) == name:
                return Removal(hunk.file, _new_name(name, hunk.removed[at : at + _BODY_LINES], hunk, hunks))
    return None


def removal_of_file(git: Git, commit: str, path: str) -> Removal | None:
    """Return how a commit removed or renamed a file, if it did. `path` may be only the end of the file's path."""
    if not (files := [each for each in _deleted_files(git, [commit])[commit] if f"/{each}".endswith(f"/{path}")]):
        return None
    file = min(files, key=len)
    options = ["-r", "-z", "--no-commit-id", "--name-status", "--find-renames", "-l1000", "--diff-filter=R"]
    fields = git.attempt("diff-tree", *options, commit).stdout.decode(errors="replace").split("\0")
    # Each rename is three fields: its status, the old path and the new path.
    return Removal(file, dict(zip(fields[1::3], fields[2::3], strict=False)).get(file))


def _code_hunks(git: Git, commits: Sequence[str]) -> Iterator[tuple[str, list[ChangedLines]]]:
    """Yield each commit with its changes to code files.

    Git fails at a file that a partial clone lacks. It is then started again, on the commits that remain.
    """
    git = git.with_settings(_SETTINGS)
    options = ["--stdin", "-r", "-p", "-U0", "--no-renames", *PLAIN_DIFF]
    for _ in range(_MOST_ATTEMPTS):
        last_commit = commits[0]
        with tempfile.TemporaryFile() as file, io.TextIOWrapper(file, "utf-8", "replace", newline="\n") as patch:
            exit_code = git.attempt("diff-tree", *options, feed=_lines(commits), into=file).returncode
            patch.seek(0)
            for last_commit, hunks in _parsed(patch):
                yield last_commit, hunks
        # After a failure, continue with the commits that follow the last one printed.
        if not (exit_code and (commits := commits[commits.index(last_commit) + 1 :])):
            return


def _deleted_files(git: Git, commits: Sequence[str]) -> dict[str, list[str]]:
    """Return the paths that each commit deleted or moved away. This needs no file's content."""
    options = ["--stdin", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=D"]
    output = git.attempt("diff-tree", *options, feed=_lines(commits)).stdout.decode(errors="replace")
    deleted: defaultdict[str, list[str]] = defaultdict(list)
    commit = ""
    for entry in output.split("\0")[:-1]:
        if entry in commits:
            commit = entry
        else:
            deleted[commit].append(entry)
    return deleted


def _dropped_names(hunks: Sequence[ChangedLines]) -> set[str]:
    """Return the names whose declarations were taken out, and neither rewritten nor moved."""
    removed = {line for hunk in hunks for line in hunk.removed}
    added = {line for hunk in hunks for line in hunk.added}
    names = declared_in(removed - added)
    # Reading a declaration is slow, so while the names are few, only the lines that hold one of them are read.
    if len(names) > _FEW_NAMES:
        return names - declared_in(added)
    return {name for name in names if not any(declared_by(line) == name for line in added if name in line)}


def _new_name(name: str, block: list[str], hunk: ChangedLines, hunks: Sequence[ChangedLines]) -> str | None:
    """Return a declaration's new name, if it was renamed.

    `block` is the declaration and the lines that were removed with it.
    """
    old_names = declared_in(line for each in hunks for line in each.removed)
    new_names_in_hunk = declared_in(hunk.added) - old_names
    opens_a_body = "(" in block[0] and block[0].rstrip().endswith(("{", ":", "(", ")", ","))
    # If only a function's first line changed, and it now declares one new name, the function was renamed in place.
    if len(block) == 1 and opens_a_body and len(new_names_in_hunk) == 1 and len(declared_in(hunk.removed)) == 1:
        return new_names_in_hunk.pop()
    block_lines = [line.strip() for line in block if re.search(r"\w", line)]
    # One or two lines could match elsewhere by chance, so such a short block is looked for only in its own hunk.
    hunks_to_search = hunks if len(block_lines) > 2 else [hunk]
    added_lines = {line.strip() for each in hunks_to_search for line in each.added}
    new_names = declared_in(line for each in hunks_to_search for line in each.added) - old_names
    # Otherwise try each new name, those in the same hunk first. It is a rename if substituting that name turns the
    # declaration, and three quarters of the removed block, into lines that the commit added.
    for candidate in sorted(new_names, key=lambda each: (each not in new_names_in_hunk, each)):
        if block_lines[0].replace(name, candidate) not in added_lines:
            continue
        surviving_lines = sum(re.sub(rf"\b{name}\b", candidate, line) in added_lines for line in block_lines)
        if surviving_lines >= 0.75 * len(block_lines):
            return candidate
    return None


def _parsed(patch: Iterable[str]) -> Iterator[tuple[str, list[ChangedLines]]]:
    """Parse the output of `git diff-tree --stdin -p`, and yield each commit's id with its hunks in code files.

    `hunk` is None while a file's header is being read, which is how the header `--- a/x` is told from a removed line.
    `file` is empty in a file that is not code, and its lines are then skipped.
    """
    commit, file, hunks = "", "", list[ChangedLines]()
    hunk: ChangedLines | None = None
    for line in patch:
        if hunk and line[0] in "-+":
            if file:
                (hunk.removed if line[0] == "-" else hunk.added).append(line[1:].rstrip("\r\n"))
        elif (line := line.rstrip("\r\n")).startswith("@@"):
            hunk = ChangedLines(file, removed=[], added=[])
            if file:
                hunks.append(hunk)
        elif line.startswith("diff "):
            hunk, file = None, ""
        elif line.startswith(("--- ", "+++ ")) and line[4:] != "/dev/null":
            path = line[4:].rstrip("\t").strip('"')[2:]  # The last slice drops `a/` or `b/`.
            file = path if is_code(path) else ""
        elif _COMMIT.match(line):
            if commit:
                yield commit, hunks
            commit, hunks = line, []
    if commit:
        yield commit, hunks


def _lines(commits: Iterable[str]) -> str:
    return "".join(f"{commit}\n" for commit in commits)


if __name__ == "__main__":
    os.nice(10)
    print(json.dumps(taken_out(offline(Path.cwd(), _GIT_SECONDS), sys.argv[1:])))
