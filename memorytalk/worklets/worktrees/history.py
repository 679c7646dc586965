"""Read commits from git, and read the reflogs that tell where they came from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from memorytalk.base.clock import timestamp
from memorytalk.base.git import DiffEntry, Git
from memorytalk.base.history.written import fingerprint_of
from memorytalk.base.text import printable
from memorytalk.base.values.fallout import Commit

# A reflog entry writes a new commit, copies a commit, or only moves a branch to an existing commit.
ReflogAction = Literal["written", "copied", "moved"]
# A reflog entry with this message records a newly written commit.
_WRITTEN = re.compile(r"(commit( \((amend|merge|initial)\))?|revert|am): ")
# A reflog entry with this message records a copy of another commit.
_COPIED = re.compile(r"(cherry-pick|.*?\((cherry-pick|pick|reword|squash|fixup|edit|continue)\)): (?!fast-forward$)")


@dataclass(frozen=True, kw_only=True)
class LoggedCommit:
    id: str
    subject: str
    committed_at: str
    # For a merge, these are only the files that it changes itself, for example to resolve a conflict.
    files: list[str]
    # The fingerprint is derived from the author date and the subject, which a rebase or a cherry-pick preserves.
    fingerprint: str

    @property
    def summary(self) -> Commit:
        return Commit(id=self.id[:10], subject=self.subject)


class Originals:
    """This is a set of commits, in which `in` also finds their rebased or cherry-picked copies.

    A copy has the same fingerprint as its original, and changes the same files or fewer.
    """

    def __init__(self, commits: Iterable[LoggedCommit]) -> None:
        self._files: dict[str, list[set[str]]] = {}
        for commit in commits:
            self._files.setdefault(commit.fingerprint, []).append(set(commit.files))

    def __contains__(self, commit: LoggedCommit) -> bool:
        return any(files.issuperset(commit.files) for files in self._files.get(commit.fingerprint, ()))


@dataclass(frozen=True)
class ReflogEntry:
    ref: str
    commit: str
    action: ReflogAction


def reflog(git: Git, *refs: str) -> list[ReflogEntry]:
    """Return the entries of existing refs, oldest first."""
    log = git.run("log", "--walk-reflogs", "--no-show-signature", "--format=%gD %H %gs", *refs, "--") if refs else ""
    lines = (line.split(" ", 2) for line in reversed(log.split("\n")) if line)
    return [
        ReflogEntry(selector.partition("@{")[0], commit, _action_of(message)) for selector, commit, message in lines
    ]


def _action_of(message: str) -> ReflogAction:
    if _WRITTEN.match(message):
        return "written"
    return "copied" if _COPIED.match(message) else "moved"


def rev_list(git: Git, tips: Iterable[str], without: Iterable[str], *options: str) -> list[str]:
    """Return the lines of `git rev-list`, parents before children. Commits that git has pruned are skipped."""
    feed = "".join([*(f"{tip}\n" for tip in tips), *(f"^{tip}\n" for tip in without)])
    output = git.run("rev-list", "--ignore-missing", "--topo-order", "--reverse", *options, "--stdin", "--", feed=feed)
    return output.split("\n") if output else []


def read_commits(git: Git, ids: Iterable[str]) -> list[LoggedCommit]:
    """Read the commits in the order given, skipping any that git no longer has."""
    if not (ids := list(dict.fromkeys(ids))):
        return []
    options = ["--ignore-missing", "--no-walk=unsorted", "--no-commit-header", "--encoding=UTF-8"]
    feed = "".join(f"{commit}\n" for commit in ids)
    log = git.output("rev-list", *options, "--format=%H %ct %at %s", "--stdin", "--", feed=feed)
    rows = [line.split(" ", 3) for line in log.decode(errors="replace").split("\n") if line]
    files = _files_by_commit(git, [row[0] for row in rows])
    return [
        LoggedCommit(
            id=commit,
            subject=printable(subject),
            committed_at=timestamp(int(committed or 0)),
            files=files[commit],
            fingerprint=fingerprint_of(authored, subject),
        )
        for commit, committed, authored, subject in rows
    ]


def edits_of(git: Git, commit: LoggedCommit) -> list[DiffEntry]:
    """Return the commit's edits. For a merge, they are relative to its first parent."""
    files, parent = set(commit.files), git.commit_at(f"{commit.id}^")
    changes = git.changes(parent, commit.id) if parent else git.changes("--root", commit.id)
    return [change for change in changes if change.path in files]


def _files_by_commit(git: Git, commits: list[str]) -> dict[str, list[str]]:
    options = ["--stdin", "--root", "--always", "-r", "--raw", "-c", "--ignore-submodules=none"]
    entries = iter(git.entries("diff-tree", *options, feed="".join(f"{commit}\n" for commit in commits)))
    files: dict[str, list[str]] = {commit: [] for commit in commits}
    commit = ""
    for entry in entries:
        # An entry is a commit's id, or a status that is followed by a path. A merge's status begins with two colons.
        if not entry.startswith(":"):
            commit = entry
            continue
        path, is_merge = next(entries), entry.startswith("::")
        # A combined diff has a hunk, marked `@@@`, only where the merge differs from all of its parents.
        if not is_merge or b"\n@@@" in git.output("diff-tree", "--cc", "-U0", commit, "--", f":(top,literal){path}"):
            files[commit].append(path)
    return files
