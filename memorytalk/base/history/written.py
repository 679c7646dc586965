"""Describe what a commit wrote, so that the server can tell which agent or work wrote it.

A work is one task that the team gave to agents. Its commits name it in a `Work:` trailer.
"""

import hashlib
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from memorytalk.base.git import Git
from memorytalk.base.history.commits import PLAIN_DIFF, WORK_TRAILER
from memorytalk.base.masking import sanitized
from memorytalk.base.text import printable
from memorytalk.base.values.origins import Written, WrittenFile
from memorytalk.errors import Conflict

_MOST_FILES, _MOST_WORKS, _EARLIER_COMMITS = 12, 50, 30
# These limits apply to each list of lines.
_MOST_LINES, _MOST_CHARACTERS = 3000, 100_000
_FIRST_PARENT = ("--root", "--diff-merges=first-parent")
_PATCH = ("--patch", "--unified=0", "--no-renames", *PLAIN_DIFF)


def fingerprint_of(authored_at: str, subject: str) -> str:
    """Identify a commit by its author's date and its subject, which a rebase or a cherry-pick leaves as they are."""
    return hashlib.sha256(os.fsencode(f"{authored_at} {subject}")).hexdigest()[:32]


def read_written(git: Git, commit: str | None, lines: Mapping[str, Sequence[str]] | None = None) -> Written:
    """Describe a commit, or the uncommitted changes if `commit` is None, for `Origins.of`.

    `lines` maps a file's path to the lines whose author is wanted. Both the path and the lines are as they were in that
    commit. Without `lines`, the author of every added line is wanted.
    """
    if commit is None:
        files = [_file(git, None, path, asked) for path, asked in (lines or {}).items()]
        return Written(commit=None, committed_at=int(time.time()), files=files)
    log = git.output("rev-list", "--no-walk", "--format=%ct %at %s%n%B", commit, "--").decode(errors="replace")
    _, header, message = log.split("\n", 2)
    committed_at, authored_at, subject = header.split(" ", 2)
    asked_lines_by_path = lines or dict.fromkeys(
        each.path for each in git.changes(*_FIRST_PARENT, commit) if each.is_file
    )
    return Written(
        commit=commit,
        committed_at=int(committed_at) if committed_at.isdecimal() else 0,
        fingerprint=fingerprint_of(authored_at, subject),
        works=list(dict.fromkeys(WORK_TRAILER.findall(message)))[:_MOST_WORKS],
        files=[_file(git, commit, path, asked) for path, asked in list(asked_lines_by_path.items())[:_MOST_FILES]],
    )


def _file(git: Git, commit: str | None, path: str, asked: Sequence[str] | None) -> WrittenFile:
    """Describe what a commit changed in one file, and when an earlier commit last added each of the `asked` lines."""
    pathspec = ("--", f":(top,literal){path}")
    diff_command = ("diff-tree", *_FIRST_PARENT, commit) if commit else ("diff-index", "HEAD")
    patch = _output(git, *diff_command, *_PATCH, *pathspec)
    added, removed = (_masked(list(_changed_lines(patch, sign))) for sign in "+-")
    asked = added if asked is None else _masked(asked)

    parent = f"{commit}^" if commit else "HEAD"
    log = _output(git, "log", f"--max-count={_EARLIER_COMMITS}", "--format=%x00%ct", *_PATCH, parent, *pathspec)
    asked_by_stripped_text = {line.strip(): line for line in asked}
    added_before: dict[str, int] = {}
    for seconds, _, earlier_patch in (entry.partition("\n") for entry in log.split("\0")):
        if seconds.isdecimal():
            for line in asked_by_stripped_text.keys() & map(str.strip, _changed_lines(earlier_patch, "+")):
                added_before.setdefault(asked_by_stripped_text[line], int(seconds))
    return WrittenFile(
        path=printable(path), asked=asked, added=added or asked, removed=removed, added_before=added_before
    )


def _output(git: Git, *arguments: str) -> str:
    """Return git's output, or "" if it fails, as when a partial clone lacks a file or a repository has no HEAD."""
    with suppress(Conflict):
        return git.output(*arguments).decode(errors="replace")
    return ""


def _changed_lines(patch: str, sign: str) -> Iterator[str]:
    """Yield the added or the removed lines of a patch."""
    for file in patch.split("\ndiff --git "):
        yield from (line[1:] for line in file.partition("\n@@")[2].split("\n") if line.startswith(sign))


def _masked(lines: Sequence[str]) -> list[str]:
    """Mask lines in the same way as agents' stored edits, so that the server can still match them with those edits."""
    text = "\n".join(line.rstrip("\r\n") for line in lines[:_MOST_LINES])
    if len(text) > _MOST_CHARACTERS:
        text = text[:_MOST_CHARACTERS].rpartition("\n")[0]
    return sanitized(text).split("\n") if text else []
