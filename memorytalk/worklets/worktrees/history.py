"""Reading commits, and what git's reflogs remember about where they came from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from memorytalk.base.clock import timestamp
from memorytalk.base.git import DiffEntry, Git
from memorytalk.base.history.written import fingerprint_of
from memorytalk.base.text import printable
from memorytalk.base.values.fallout import Commit

# How a reflog describes a new commit, and a copy of an existing one. Its other entries only move a branch.
_WRITTEN = re.compile(r"(commit( \((amend|merge|initial)\))?|revert|am): ")
_COPIED = re.compile(r"(cherry-pick|.*?\((cherry-pick|pick|reword|squash|fixup|edit|continue)\)): (?!fast-forward$)")


@dataclass(frozen=True, kw_only=True)
class LoggedCommit:
    id: str
    subject: str
    committed_at: str
    # A merge has only the files in which it adds something of its own, such as the resolution of a conflict.
    files: list[str]
    # Of its author's date and its subject, which a rebase or a cherry-pick leaves as they are.
    fingerprint: str

    @property
    def summary(self) -> Commit:
        return Commit(id=self.id[:10], subject=self.subject)


class Originals:
    """A set of commits that also contains their copies. A copy may change fewer files than its original did."""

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
    action: Literal["written", "copied", "moved"]


def reflog(git: Git, *refs: str) -> list[ReflogEntry]:
    """Return the entries of existing refs, oldest first."""
    log = git.run("log", "--walk-reflogs", "--no-show-signature", "--format=%gD %H %gs", *refs, "--") if refs else ""
    lines = (line.split(" ", 2) for line in reversed(log.split("\n")) if line)
    return [
        ReflogEntry(
            selector.partition("@{")[0],
            commit,
            "written" if _WRITTEN.match(message) else "copied" if _COPIED.match(message) else "moved",
        )
        for selector, commit, message in lines
    ]


def rev_list(git: Git, tips: Iterable[str], without: Iterable[str], *options: str) -> list[str]:
    """Return git's lines, parents before children. Commits that git has pruned are passed over."""
    feed = "".join([*(f"{tip}\n" for tip in tips), *(f"^{tip}\n" for tip in without)])
    found = git.run("rev-list", "--ignore-missing", "--topo-order", "--reverse", *options, "--stdin", "--", feed=feed)
    return found.split("\n") if found else []


def read_commits(git: Git, ids: Iterable[str]) -> list[LoggedCommit]:
    """Return those that git still has, in the order given."""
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
    """For a merge they are relative to its first parent."""
    files, parent = set(commit.files), git.commit_at(f"{commit.id}^")
    changes = git.changes(parent, commit.id) if parent else git.changes("--root", commit.id)
    return [change for change in changes if change.path in files]


def _files_by_commit(git: Git, commits: list[str]) -> dict[str, list[str]]:
    options = ["--stdin", "--root", "--always", "-r", "--raw", "-c", "--ignore-submodules=none"]
    entries = iter(git.entries("diff-tree", *options, feed="".join(f"{commit}\n" for commit in commits)))
    files: dict[str, list[str]] = {commit: [] for commit in commits}
    commit = ""
    for entry in entries:
        if not entry.startswith(":"):
            commit = entry
            continue
        path, is_merge = next(entries), entry.startswith("::")
        if not is_merge or b"\n@@@" in git.output("diff-tree", "--cc", "-U0", commit, "--", f":(top,literal){path}"):
            files[commit].append(path)
    return files
