"""Read commits from a user's repository, without fetching and regardless of their git settings."""

import re
from collections.abc import Iterable
from pathlib import Path

from memorytalk.base.clock import timestamp
from memorytalk.base.git import Git
from memorytalk.base.text import one_line, printable, tidy
from memorytalk.base.values.history import CommitNote

# These options make `log`, `diff-tree` and `diff` compare the stored bytes and print git's default form of patch,
# whatever the user has configured.
PLAIN_DIFF = (
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--no-relative",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "--diff-algorithm=myers",
    "--inter-hunk-context=0",
)
# This matches the lines that `git revert` writes into its message.
REVERTS = re.compile(r"^(This reverts commit|changes made to) [0-9a-f]{7}.*", re.MULTILINE)
# This trailer names the work (task) that made a commit. It may be anywhere in the message, since a squash indents the
# messages that it gathers, or adds text after them.
WORK_TRAILER = re.compile(r"^[ \t]*Work: (work_[0-9a-f]+)[ \t\r]*$", re.MULTILINE)
_TRAILER = re.compile(r"^(?:[A-Z][a-z]+(?:-[A-Za-z]+)+: .*|\(cherry picked from .*)\n?", re.MULTILINE)
_MESSAGE_CHARACTERS = 8000
_SETTINGS = {
    "protocol.allow": "never",
    "log.showSignature": "false",
    "log.follow": "false",
    "log.showRoot": "true",
    "i18n.logOutputEncoding": "UTF-8",
    "color.ui": "never",
}


def offline(folder: Path, seconds: float | None = None) -> Git:
    """Return a git that never fetches, even in a partial clone. `seconds` limits each command."""
    return Git(folder, _SETTINGS, {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}, seconds)


def read_commits(git: Git, ids: Iterable[str]) -> dict[str, CommitNote]:
    """Return the commits by their full ids, with one git process. Those that the clone lacks are left out."""
    if not (feed := "".join(f"{each}\n" for each in ids)):
        return {}
    options = ["--no-walk=unsorted", "--ignore-missing", "--no-notes", "--format=%H %at %an%n%B%x00"]
    notes = {}
    for entry in git.output("rev-list", *options, "--stdin", feed=feed).decode(errors="replace").split("\0")[:-1]:
        # `rev-list` prints a `commit ID` line before each formatted entry.
        _, header, message = entry.lstrip("\n").split("\n", 2)
        commit, seconds, author = header.split(" ", 2)
        notes[commit] = commit_note(commit, seconds, author, message)
    return notes


def commit_note(commit: str, seconds: str, author: str, message: str) -> CommitNote:
    """Make a note from what git prints for `%H`, `%at`, `%an` and `%B`."""
    subject, _, reason = printable(tidy(clean_message(message))).partition("\n")
    return CommitNote(
        id=commit, subject=one_line(subject), reason=reason.strip(), author=printable(author), date=date_of(seconds)
    )


def clean_message(message: str) -> str:
    """Drop the trailers of a commit's message, and mask its secrets."""
    from memorytalk.base.masking import mask  # Slow to import, and most lookups find no commit.

    return mask(_TRAILER.sub("", WORK_TRAILER.sub("", message[:_MESSAGE_CHARACTERS])).strip())


def date_of(seconds: str) -> str:
    """Turn git's seconds into a timestamp. A date before 1970, or a broken one, becomes empty."""
    return timestamp(int(seconds)) if seconds.isdecimal() and len(seconds) < 12 else ""
