"""Read the sources on a clone's default branch, without ever fetching.

A source is a text to be indexed: a document, a commit message, or the list of decision records (such as ADRs) that a
code file cites. Sources are delivered in batches, which are called steps. A source whose `weight` is 0 is stored, but
is never given to an agent.
"""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TypeVar

from memorytalk.base.default_branch import DefaultBranch
from memorytalk.base.history.commits import REVERTS, clean_message, date_of
from memorytalk.base.phrases import Phrase
from memorytalk.base.sources.citations import CITING, citations_in, is_filed_as_record
from memorytalk.base.sources.documents import is_document, read_document
from memorytalk.base.sources.exclusions import Exclusions
from memorytalk.base.text import decode, printable, tokens_in
from memorytalk.base.values.sources import Source, Step

_MOST_BYTES, _MOST_COMMITS, _MOST_FILES = 1_000_000, 20_000, 100
# A commit's body of at least this many tokens is assumed to give a reason.
_REASON_TOKENS = 12
# The sizes of a batch. They are small, because an agent's prompt may have to wait while a batch is stored.
_FILES_PER_STEP, _COMMITS_PER_STEP = 50, 400
T = TypeVar("T")
_GIVES_A_REASON = re.compile(r"\b(because|so that|instead of|otherwise|to avoid)\b|因为|否则|以免|避免", re.I)
# This matches an author that is a bot. Coding agents are exempt, because their commits give reasons as a person's do.
_BOT = re.compile(
    r"(?!claude|copilot|codex|devin|cursor)(.*\[bot\]|.*[-_ ]bot$|dependabot|renovate|github.actions)", re.I
)
_VERSION_BUMP = re.compile(r"(\w+\(deps[\w-]*\): (bump|update)|(\w+(\(.*\))?: )?bump \S+ from) ", re.IGNORECASE)
_SYMBOLIC_LINK = "120000"

_ABSENT = Phrase("skipped.absent", "this partial clone lacks it")
_TOO_LARGE = Phrase("skipped.too_large", "it is over 1 MB, or missing")
_NOT_TEXT = Phrase("skipped.not_text", "it is not text")
SKIP_CAUSES = (_ABSENT, _TOO_LARGE, _NOT_TEXT)


class Clone:
    """Read one clone's documents, citations and commit messages as sources."""

    def __init__(self, project: str, branch: DefaultBranch) -> None:
        self._project, self._branch, self.git = project, branch, branch.git

    def steps(self, old: str | None, exclude: Sequence[str]) -> Iterator[Step]:
        """Yield what is new since the commit `old` in batches, documents first.

        Without a usable `old`, yield everything.
        """
        if (commit := self._branch.commit) is None or commit == old:
            return
        old = old if old and self.git.commit_at(old) and self.git.is_ancestor(old, commit) else None
        exclusions = Exclusions(exclude)
        files = {
            path: mode_and_blob
            for path, mode_and_blob in self.changed_files(old, commit).items()
            if not exclusions.has_file(path)
        }
        regular_files = {path: blob for path, (mode, blob) in files.items() if mode.startswith("100")}
        document_blobs = {path: blob for path, blob in regular_files.items() if is_document(path)}
        absent_blobs = self.absent(commit)
        is_shallow = self.git.run("rev-parse", "--is-shallow-repository") == "true"
        yield Step(
            afresh=old is None,
            is_shallow=is_shallow,
            # Drop every changed path that is not a document now. That covers deleted files, and code files and
            # symlinks, which are added again below if they still yield a source.
            removed=sorted(files.keys() - document_blobs.keys()) if old else (),
        )
        for paths in in_batches(document_blobs):
            sources, skipped = self.documents(
                {path: document_blobs[path] for path in paths if document_blobs[path] not in absent_blobs}
            )
            yield Step(
                sources=sources,
                skipped=skipped | {path: _ABSENT for path in paths if document_blobs[path] in absent_blobs},
            )
        code_blobs = {
            path: blob
            for path, blob in regular_files.items()
            if path not in document_blobs and blob not in absent_blobs
        }
        # Without `old`, `document_blobs` has every document. If none is a decision record, the code has nothing to
        # cite, so it is not searched.
        may_cite = old or any(map(is_filed_as_record, document_blobs))
        # In a partial clone, a search of the whole tree would stop at the first file that is absent.
        batches = (
            ({path: code_blobs[path] for path in paths} for paths in in_batches(code_blobs))
            if absent_blobs
            else [code_blobs]
        )
        citing_sources = [source for batch in batches for source in self.citing(commit, batch)] if may_cite else []
        link_sources = self.links({path: blob for path, (mode, blob) in files.items() if mode == _SYMBOLIC_LINK})
        for batch_of_sources in in_batches(
            chain(link_sources, citing_sources, self.commits(old, commit, exclusions)), _COMMITS_PER_STEP
        ):
            yield Step(sources=batch_of_sources)
        yield Step(tip=self._branch.tip)

    def changed_files(self, old: str | None, new: str) -> dict[str, tuple[str, str]]:
        """Return the new mode and the new blob of each path that has changed."""
        old = old or self.git.run("hash-object", "-t", "tree", "--stdin")  # This is the id of the empty tree.
        entries = self.git.entries("diff-tree", "-r", "--no-renames", old, new)
        changes = ((path, fields.split()) for fields, path in zip(entries[::2], entries[1::2], strict=True))
        # The fields are `:OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS`.
        return {printable(path): (fields[1], fields[3]) for path, fields in changes}

    def citing(self, commit: str, code: Mapping[str, str]) -> Iterator[Source]:
        """Yield a source for each file that cites a decision record. `code` maps the files' paths to their blobs."""
        # Naming the paths makes the search quicker, but many paths would make the command line too long.
        paths = [f":(literal){path}" for path in code] if len(code) <= _MOST_FILES else []
        labels_by_path: defaultdict[str, dict[str, None]] = defaultdict(dict)
        options = ["-I", "--null", "--no-line-number", "--no-column", "--no-color", "--fixed-strings"]
        with tempfile.TemporaryFile() as matches:
            if code:
                self.git.attempt(
                    "grep", *options, *(f"-e{each}" for each in CITING), commit, "--", *paths, into=matches
                )
            matches.seek(0)
            for line in matches:
                # A line is `COMMIT:PATH`, a NUL and the text. Only the start of a very long line is read.
                path, _, text = line[len(commit) + 1 : 2000].decode(errors="replace").partition("\0")
                labels_by_path[path] |= dict.fromkeys(citations_in(text) if path in code else ())
        for path in filter(labels_by_path.get, code):
            yield Source(
                project=self._project, kind="code", name=path, version=code[path], files=[*labels_by_path[path]][:50]
            )

    def links(self, blobs: Mapping[str, str]) -> Iterator[Source]:
        """Yield a source for each top-level symlink that is named like a document, such as CLAUDE.md.

        The link is not followed. Its text is `@TARGET`, the syntax with which an agent's instruction file imports
        another file.
        """
        for path in (each for each in blobs if is_document(each) and "/" not in each):
            if target := self.git.ask("cat-file", "blob", blobs[path]):
                yield replace(read_document(self._project, path, blobs[path], f"@{target}"), weight=0)

    def absent(self, commit: str) -> set[str]:
        """Return the ids of the blobs that a partial clone lacks."""
        if not self.git.ask("config", "--get-regexp", r"\.promisor$|^extensions\.partialclone$"):
            return set()
        listed = self.git.run("rev-list", "--objects", "--no-walk", "--missing=print", commit)
        return {line[1:] for line in listed.splitlines() if line.startswith("?")}

    def documents(self, blobs: Mapping[str, str]) -> tuple[list[Source], dict[str, str]]:
        """Read documents from their blobs. Also return the reason for each one that was skipped."""
        sizes = self.git.run(
            "cat-file", "--batch-check=%(objectsize)", feed="".join(f"{blob}\n" for blob in blobs.values())
        )
        readable_sizes = {
            path: int(size)
            for path, size in zip(blobs, sizes.splitlines(), strict=True)
            if size.isdecimal() and int(size) <= _MOST_BYTES
        }
        skipped: dict[str, str] = dict.fromkeys(blobs.keys() - readable_sizes.keys(), _TOO_LARGE)
        data = self.git.output("cat-file", "--batch=", feed="".join(f"{blobs[path]}\n" for path in readable_sizes))
        at = 1  # The first blob follows an empty header line.
        sources = []
        for path, size in readable_sizes.items():
            if (text := decode(data[at : at + size])) is None:
                skipped[path] = _NOT_TEXT
            else:
                sources.append(read_document(self._project, path, blobs[path], text))
            at += size + 2  # A line end before each blob, and one after it.
        return sources, skipped

    def commits(self, old: str | None, new: str, exclusions: Exclusions) -> Iterator[Source]:
        """Yield the commits after `old`, oldest first. Only a commit that gives a reason can have a weight above 0."""
        # Some of these options are there so that the user's git settings cannot change the output.
        options = [
            "--no-merges",
            "--no-renames",
            "--name-only",
            "--reverse",
            "--root",
            "--encoding=UTF-8",
            "--no-notes",
        ]
        options += [f"--max-count={_MOST_COMMITS}", "--format=%x00%H %at %an%n%B%x00"]
        output = self.git.output("log", *options, f"{old}..{new}" if old else new, "--").decode(errors="replace")
        parts = output.split("\0")
        for description, file_lines in zip(parts[1::2], parts[2::2], strict=True):
            header, _, message = description.partition("\n")
            sha, seconds, author = header.split(" ", 2)
            text = clean_message(message)
            subject, _, body = text.partition("\n")
            files = [name for name in file_lines.split("\n") if name]
            if exclusions.has_all(files):
                continue
            files = [name for name in files if not exclusions.has_file(name)]
            # Git's own line "This reverts commit ..." is not a reason, so remove it. In a revert, even a few other
            # words count as a reason.
            body, revert_count = REVERTS.subn("", body)
            tokens_needed = 2 if revert_count else _REASON_TOKENS
            has_reason = tokens_in(body.strip()) >= tokens_needed or _GIVES_A_REASON.search(text)
            yield Source(
                project=self._project,
                kind="commit",
                name=f"commit {sha[:12]}",
                version=sha,
                title=subject[:200],
                text=text,
                date=date_of(seconds),
                weight=1 if has_reason and not (_BOT.match(author) or _VERSION_BUMP.match(subject)) else 0,
                # A commit to very many files says nothing about any one of them.
                files=files if len(files) <= _MOST_FILES else (),
            )


def in_batches(items: Iterable[T], size: int = _FILES_PER_STEP) -> Iterator[list[T]]:
    rest = iter(items)
    while step := list(islice(rest, size)):
        yield step
