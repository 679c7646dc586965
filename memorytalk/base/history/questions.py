"""Answer `why` for a `FILE`, `FILE:LINE`, `FILE:LINE-LINE` or `COMMIT`, on whichever machine has the clone.

The `why` command explains where code came from. This module supplies the part that git knows: the commits that wrote
the lines, and the decision records (such as ADRs) that those commits or lines cite.
"""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from memorytalk.base.history.blame import IGNORE_FILE, Blamer, Trail, ranges_of
from memorytalk.base.history.commits import offline, read_commits
from memorytalk.base.history.written import read_written
from memorytalk.base.masking import mask
from memorytalk.base.phrases import Phrase
from memorytalk.base.repositories import Identity, identify, identify_for_server, top_of
from memorytalk.base.sources.citations import citations_in, is_filed_as_record, labels_of
from memorytalk.base.sources.documents import is_document
from memorytalk.base.text import printable, shorten
from memorytalk.base.values.blame import Authorship, Blame, Line
from memorytalk.base.values.origins import Written
from memorytalk.errors import Invalid, NotFound

MOST_PARTS, MOST_LINES, MOST_FILES, MOST_RECORDS = 10, 40, 100, 8
_COMMAND_SECONDS = 30
_LINE_CHARACTERS = 300
_WITH_LINES = re.compile(r"(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?", re.DOTALL)
# A hash, a branch or a tag, perhaps with `~2` or `^` after it.
_REVISION = re.compile(r"\w[\w./+-]*(?:[~^][0-9]*)*")


@dataclass(frozen=True, kw_only=True)
class LocalBlame:
    """A caller read this blame from its own clone. The server uses `repository` only to find the clone's project."""

    blame: Blame
    repository: Identity | None = None


def unknown_target(target: str) -> NotFound:
    return NotFound(
        Phrase("why.not_found", "There is no card, file or commit {!r}.", shorten(target)),
        hint="Give a card's path, or from inside a clone FILE, FILE:LINE, FILE:LINE-LINE or a commit.",
    )


def read_here(target: str, *, laptop_home: Path | None) -> LocalBlame | None:
    """Answer from the clone that contains the target, or else from the clone that contains the current directory.

    If the server is on another machine, `laptop_home` is this machine's data folder.
    """
    try:
        directory = Path.cwd()
        tops = [top_of(Path(os.path.realpath((directory / target).parent))), top_of(directory)]
    except (OSError, ValueError):  # The directory is gone, or the target cannot be a path.
        return None
    for top in filter(None, dict.fromkeys(tops)):
        if blame := CloneHistory(top).answer(target, directory):
            repository = identify_for_server(top, laptop_home) if laptop_home else identify(top)
            return LocalBlame(blame=blame, repository=repository)
    return None


class CloneHistory:
    """Read the history of a clone's working files, or of its files at one commit. Nothing outside the clone is read."""

    def __init__(self, top: Path, commit: str | None = None) -> None:
        self._top, self._commit = top.resolve(), commit
        self.git = offline(top, _COMMAND_SECONDS)

    def answer(self, target: str, directory: Path | None = None) -> Blame | None:
        """Return the history of a file, some lines or a commit, or None if the clone has no such target.

        A path is tried relative to `directory` first, and then relative to the repository's root.
        """
        if "\0" in target or len(target) > os.pathconf("/", "PC_PATH_MAX"):
            return None
        # A file's name may itself end in `:12`, so try the whole target as a path before reading it as `FILE:LINE`.
        readings: list[tuple[str, int | None, int | None]] = [(target, None, None)]
        if lines := _WITH_LINES.fullmatch(target):
            readings.append((lines[1], int(lines[2]), int(lines[3] or lines[2])))
        for name, first, last in readings:
            for folder in dict.fromkeys([directory or self._top, self._top]):
                if (file := self._inside(folder / name)) and (blame := self._of_file(file, first, last)):
                    return blame
        return self._of_commit(target) if _REVISION.fullmatch(target) else None

    def _inside(self, path: Path) -> str | None:
        """Return a path relative to the repository's root, or None if it is outside.

        For working files, symlinked folders are resolved first, so that no link can lead out of the repository. When a
        commit is read, no link is followed at all.
        """
        path = Path(os.path.normpath(path if self._commit else Path(os.path.realpath(path.parent), path.name)))
        return path.relative_to(self._top).as_posix() if self._top in path.parents else None

    def _of_file(self, file: str, first: int | None, last: int | None) -> Blame | None:
        working_text = self._working_text(file)
        if (text := self._committed_text(file) if working_text is None else working_text) is None:
            return None
        line_texts = text.removesuffix("\n").split("\n") if text else []
        if first is not None and last is not None:
            if not 1 <= first <= min(last, len(line_texts)):
                raise Invalid(
                    Phrase(
                        "why.no_such_lines",
                        "There are no such lines in {}, which has {:,}.",
                        _displayable(file),
                        len(line_texts),
                    ),
                    hint="Count from 1, and give the first line before the last.",
                )
            last = min(last, len(line_texts))
        line_numbers = range(first or 1, (last or len(line_texts)) + 1)
        blamer = Blamer(self.git, self._working_text(IGNORE_FILE) or self._committed_text(IGNORE_FILE) or "")
        # A file that git tracks can be blamed. An untracked one can only have lines that were moved into it.
        if working_text is None or (self._head and self._is_listed(file, "--cached")):
            trails = blamer.follow(self._head if working_text is None else None, file, line_numbers)
        else:
            trails = blamer.follow_new(file, line_numbers)
        # Each part of the answer is the lines that one commit wrote. Only the largest parts are returned.
        groups: defaultdict[tuple[str, str | None], list[Trail]] = defaultdict(list)
        for trail in trails:
            groups[trail.end, trail.commit].append(trail)
        largest_first = sorted(groups.values(), key=lambda group: (-len(group), min(trail.line for trail in group)))
        shown_groups = largest_first[:MOST_PARTS]
        masked_lines = _masked_lines(text)
        return Blame(
            file=_displayable(file),
            first=first,
            last=last,
            parts=[self._authorship(group, masked_lines, cites_lines=first is not None) for group in shown_groups],
            more=len(largest_first) - len(shown_groups),
            evidence=[self._evidence(group, line_texts) for group in shown_groups],
        )

    def _evidence(self, trails: list[Trail], line_texts: list[str]) -> Written | None:
        """Describe the lines as their commit wrote them, before anything moved or reformatted them."""
        first_trail = trails[0]
        lines_by_file: dict[str, list[str]] = {}
        if first_trail.end in ("shallow", "partial"):
            return None
        for file in dict.fromkeys(trail.place.file for trail in trails):
            # For uncommitted lines, the `line_texts` that were passed in are already the right version.
            if first_trail.commit:
                blob = self.git.attempt("cat-file", "blob", f"{first_trail.commit}:{file}").stdout
                line_texts = blob.decode(errors="replace").split("\n")
            numbers = sorted({trail.place.line for trail in trails if trail.place.file == file})
            lines_by_file[file] = [line_texts[number - 1] for number in numbers if number <= len(line_texts)]
        return read_written(self.git, first_trail.commit, lines_by_file)

    def _authorship(self, trails: list[Trail], line_texts: list[str], *, cites_lines: bool) -> Authorship:
        first_trail = trails[0]
        numbers = sorted({trail.line for trail in trails})
        commit = self._last_change(first_trail) if first_trail.end == "partial" else first_trail.commit
        passed_commits = list(dict.fromkeys(each for trail in trails for each in trail.passed))[:MOST_PARTS]
        notes = read_commits(self.git, filter(None, [commit, *passed_commits]))
        lines = [
            Line(number=number, text=_displayable(line_texts[number - 1].rstrip()[:_LINE_CHARACTERS]))
            for number in numbers[:MOST_LINES]
            if number <= len(line_texts)
        ]
        texts_to_search = [line.text for line in lines if cites_lines]
        return Authorship(
            state=first_trail.end,
            commit=notes.get(commit or ""),
            ranges=ranges_of(numbers),
            lines=lines,
            written_in=_displayable(first_trail.place.file),
            passed=[notes[each] for each in passed_commits if each in notes],
            records=self._records(commit if first_trail.end == "committed" else None, "\n".join(texts_to_search)),
        )

    def _of_commit(self, name: str) -> Blame | None:
        commit = self.git.attempt("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}").stdout.decode().strip()
        if (note := read_commits(self.git, filter(None, [commit])).get(commit)) is None:
            return None
        part = Authorship(state="committed", commit=note, records=self._records(commit, lines=""))
        files = [_displayable(file) for file in self._files_of(commit)[:MOST_FILES]]
        return Blame(files=files, parts=[part], evidence=[read_written(self.git, commit) if files else None])

    def _files_of(self, commit: str) -> list[str]:
        """Return the files that a commit changed. There are none for the commit at which a shallow clone ends."""
        parent = re.search(r"\Atree \w+\nparent (\w+)", self.git.run("cat-file", "commit", commit))
        revisions = [parent[1], commit] if parent else ["--root", commit]
        return self._entries("diff-tree", "-r", "--name-only", "--no-commit-id", "--no-renames", *revisions)

    def _records(self, commit: str | None, lines: str) -> list[str]:
        """Return the paths of the decision records that some lines or a commit's message (with its trailers) cite."""
        message = self.git.run("cat-file", "commit", commit).partition("\n\n")[2] if commit else ""
        if not (labels := set(citations_in(text := f"{message}\n{lines}"))):
            return []
        cited = (
            path
            for path in self._documents
            if (labels.intersection(labels_of(path)) if is_filed_as_record(path) else "/" in path and path in text)
        )
        return [_displayable(path) for path in cited][:MOST_RECORDS]

    def _last_change(self, trail: Trail) -> str | None:
        result = self.git.attempt(
            "rev-list", "--max-count=1", trail.commit or "HEAD", "--", f":(literal){trail.place.file}"
        )
        return result.stdout.decode().strip() or None

    def _working_text(self, file: str) -> str | None:
        """Return a working file's text, or None.

        Ignored files, which often have secrets, and the files in `.git` are never read.
        """
        path = self._top / file
        if self._commit or os.path.islink(path) or not os.path.isfile(path):  # noqa: PTH113, PTH114 (they never raise)
            return None
        is_listed = self._is_listed(file, "--cached", "--others", "--exclude-standard")
        return path.read_bytes().decode(errors="replace") if is_listed and os.access(path, os.R_OK) else None

    def _committed_text(self, file: str) -> str | None:
        entries = self._entries("ls-tree", self._head, "--", f":(literal){file}") if self._head else []
        if not entries:
            return None
        _mode, kind, blob_id, *_ = entries[0].split()
        if kind != "blob":
            return None
        if (blob := self.git.attempt("cat-file", "blob", blob_id)).returncode:
            raise NotFound(
                Phrase(
                    "why.partial_clone",
                    "This partial clone has not fetched {}, so its history is unknown.",
                    _displayable(file),
                ),
                hint="Check the file out, or ask in a full clone.",
            )
        return blob.stdout.decode(errors="replace")

    def _is_listed(self, file: str, *options: str) -> bool:
        return file in self._entries("ls-files", *options, "--", f":(literal){file}")

    def _entries(self, command: str, *arguments: str) -> list[str]:
        """Return a command's NUL-separated entries. There are none if the clone lacks an object that it needs."""
        return os.fsdecode(self.git.attempt(command, "-z", *arguments).stdout).split("\0")[:-1]

    @cached_property
    def _head(self) -> str | None:
        return self._commit or self.git.commit_at("HEAD")

    @cached_property
    def _documents(self) -> list[str]:
        return list(filter(is_document, self._entries("ls-tree", "-r", "--name-only", self._head or "HEAD")))


def _masked_lines(text: str) -> list[str]:
    """Return a text's lines with their secrets masked, and with their numbering unchanged.

    The text is masked as a whole, since a private key spans lines. If that joins lines, each changed line is blanked.
    """
    lines = text.split("\n")
    masked = [] if "\0" in text else mask(text).split("\n")
    unchanged = set(masked)
    return masked if len(masked) == len(lines) else [line if line in unchanged else "" for line in lines]


def _displayable(text: str) -> str:
    return printable(os.fsencode(text).decode(errors="replace"))
