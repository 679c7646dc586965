"""Reading a clone's default branch, without ever fetching."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from memorytalk.base.clock import timestamp
from memorytalk.base.default_branch import DefaultBranch
from memorytalk.base.masking import mask
from memorytalk.base.sources.documents import is_document, read_document
from memorytalk.base.sources.exclusions import Exclusions
from memorytalk.base.text import decode, printable, tokens_in
from memorytalk.base.values.sources import Source, Step

_MOST_BYTES, _MOST_COMMITS, _MOST_FILES = 1_000_000, 20_000, 100
_REASON_TOKENS = 12
_STEP = 50  # A prompt may have to wait for one.
T = TypeVar("T")
_TRAILER = re.compile(
    r"^(?:[A-Z][a-z]+(?:-[A-Za-z]+)+: .*|\(cherry picked from .*|This reverts commit .*)\n?", re.MULTILINE
)
_GIVES_A_REASON = re.compile(r"\b(because|so that|instead of|otherwise|to avoid)\b|因为|否则|以免|避免", re.I)
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{12})", re.MULTILINE)


class Clone:
    def __init__(self, project: str, branch: DefaultBranch) -> None:
        self._project, self._branch, self.git = project, branch, branch.git

    def steps(self, old: str | None, exclude: Sequence[str]) -> Iterator[Step]:
        """From the commit that has been read, if any. Documents come first."""
        if (commit := self._branch.commit) is None or commit == old:
            return
        old = old if old and self.git.commit_at(old) and self.git.is_ancestor(old, commit) else None
        left_out = Exclusions(exclude)
        changed, absent = self.changed_documents(old, commit), self.absent(commit)
        changed = {path: blob for path, blob in changed.items() if not left_out.has_file(path)}
        blobs = {path: blob for path, blob in changed.items() if blob}
        is_shallow = self.git.run("rev-parse", "--is-shallow-repository") == "true"
        yield Step(afresh=old is None, is_shallow=is_shallow, removed=sorted(changed.keys() - blobs.keys()))
        for paths in in_steps(list(blobs)):
            read, skipped = self.documents({path: blobs[path] for path in paths if blobs[path] not in absent})
            yield Step(
                sources=read,
                skipped=skipped | {path: "this partial clone lacks it" for path in paths if blobs[path] in absent},
            )
        for some in in_steps(list(self.commits(old, commit, left_out))):
            yield Step(sources=[source for source, _ in some], reverted=[name for _, names in some for name in names])
        yield Step(tip=self._branch.tip)

    def changed_documents(self, old: str | None, new: str) -> dict[str, str | None]:
        """Each path's blob, or None where there is no longer a plain file."""
        old = old or self.git.run("hash-object", "-t", "tree", "--stdin")
        words = self.git.entries("diff-tree", "-r", "--no-renames", old, new)
        changes = ((path, about.split()) for about, path in zip(words[::2], words[1::2], strict=True))
        return {
            printable(path): about[3] if about[1].startswith("100") else None
            for path, about in changes
            if is_document(path)
        }

    def absent(self, commit: str) -> set[str]:
        """The blobs that a partial clone lacks."""
        if not self.git.ask("config", "--get-regexp", r"\.promisor$|^extensions\.partialclone$"):
            return set()
        listed = self.git.run("rev-list", "--objects", "--no-walk", "--missing=print", commit)
        return {line[1:] for line in listed.splitlines() if line.startswith("?")}

    def documents(self, blobs: Mapping[str, str]) -> tuple[list[Source], dict[str, str]]:
        """Also why each of the others was skipped."""
        sizes = self.git.run(
            "cat-file", "--batch-check=%(objectsize)", feed="".join(f"{blob}\n" for blob in blobs.values())
        )
        small = {
            path: int(size)
            for path, size in zip(blobs, sizes.splitlines(), strict=True)
            if size.isdecimal() and int(size) <= _MOST_BYTES
        }
        skipped = dict.fromkeys(blobs.keys() - small.keys(), "it is over 1 MB, or missing")
        data, at, read = (
            self.git.output("cat-file", "--batch=", feed="".join(f"{blobs[path]}\n" for path in small)),
            1,
            [],
        )
        for path, size in small.items():
            if (text := decode(data[at : at + size])) is None:
                skipped[path] = "it is not text"
            else:
                read.append(read_document(self._project, path, blobs[path], text))
            at += size + 2  # A line end before each blob, and one after it.
        return read, skipped

    def commits(self, old: str | None, new: str, left_out: Exclusions) -> Iterator[tuple[Source, list[str]]]:
        """Oldest first, each with the names of those that it reverts."""
        options = (
            "--no-merges",
            "--no-renames",
            "--name-only",
            "--reverse",
            f"--max-count={_MOST_COMMITS}",
            "--format=%x00%H %at%n%B%x00",
        )
        parts = (
            self.git.output("log", *options, f"{old}..{new}" if old else new, "--").decode(errors="replace").split("\0")
        )
        for about, names in zip(parts[1::2], parts[2::2], strict=True):
            header, _, message = about.partition("\n")
            (sha, seconds), reverted = header.split(), _REVERTS.findall(message)
            subject, _, body = (text := mask(_TRAILER.sub("", message[:8000]).strip())).partition("\n")
            files = [name for name in names.split("\n") if name]
            if left_out.has_all(files):
                continue
            files = [name for name in files if not left_out.has_file(name)]
            has_reason = reverted or tokens_in(body) >= _REASON_TOKENS or _GIVES_A_REASON.search(text)
            source = Source(
                project=self._project,
                kind="commit",
                name=f"commit {sha[:12]}",
                version=sha,
                title=subject[:200],
                text=text,
                standing="dropped" if reverted else "documented",
                date=timestamp(int(seconds)),
                weight=1 if has_reason else 0,
                files=files if len(files) <= _MOST_FILES else (),  # A sweep says nothing about any one file.
            )
            yield source, [f"commit {each}" for each in reverted]


def in_steps(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[at : at + _STEP] for at in range(0, len(items), _STEP))
