"""Read folders of Markdown memory files and split them into sections, for the Claude Code and Codex readers."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from textwrap import dedent

from memorytalk.base import limits
from memorytalk.base.masking import sanitized
from memorytalk.base.repositories import top_of
from memorytalk.base.text import decode_with_warnings, printable, tidy
from memorytalk.base.values.imports import AgentNote, MemoryFolder, SkippedRecord
from memorytalk.cli.importers.records import Unreadable, moment, pieces

_FILE_BYTES = 2 * limits.MB
_BULLET = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+")
_UNUSUAL_SPACE = re.compile(r"^(#{1,6}|[ ]*[-*+])[\xa0\u3000]", re.MULTILINE)


@dataclass(frozen=True)
class NoteSection:
    # The headings that the section is under, outermost first, and then its own.
    headings: tuple[str, ...]
    # The section's paragraphs, code blocks and outermost list items, each as it is written.
    blocks: list[str] = field(default_factory=list)


def read_folder(
    tool: str,
    folder: Path,
    files: Sequence[Path],
    notes_in: Callable[[Path, str], Iterable[AgentNote]],
    *,
    is_complete: bool,
) -> Iterator[MemoryFolder | SkippedRecord]:
    """Read some or all of a folder's files into a `MemoryFolder`.

    An unreadable file makes the result incomplete, so that the server does not treat that file as deleted.
    """
    notes: dict[str, list[AgentNote]] = {}
    for file in files:
        try:
            file_notes = notes_in(file, text_of(file))
            notes[printable(str(file.relative_to(folder)))] = list(_storable(file_notes, moment(file.stat().st_mtime)))
        except (OSError, Unreadable) as error:
            is_complete = False
            reason = f"It cannot be read: {error.strerror}." if isinstance(error, OSError) else str(error)
            yield SkippedRecord(printable(str(file)), reason)
    path = printable(str(folder))
    yield MemoryFolder(tool=tool, machine=os.uname().nodename, path=path, files=notes, is_complete=is_complete)


def text_of(file: Path) -> str:
    if file.stat().st_size > _FILE_BYTES:
        raise Unreadable(f"It is larger than {_FILE_BYTES // limits.MB} MB.")
    text, _ = decode_with_warnings(file.read_bytes(), file.name)
    if text is None:
        raise Unreadable("It is not text.")
    return tidy(text)


def sections_of(text: str) -> list[NoteSection]:
    """Split Markdown at its headings. Secrets are masked first, because one may span several blocks."""
    from markdown_it import MarkdownIt  # Slow to import, and most commands read no document.

    text = _UNUSUAL_SPACE.sub(r"\1 ", sanitized(text))
    lines = text.split("\n")
    tokens = MarkdownIt("commonmark").disable(["inline", "text_join"]).parse(text)
    sections = [NoteSection(headings=())]
    headings_by_tag: dict[str, str] = {}  # The headings that the current token is under, by their tags, such as `h2`.
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0:
            outer_headings = {tag: each for tag, each in headings_by_tag.items() if tag < token.tag}
            headings_by_tag = outer_headings | {token.tag: tokens[index + 1].content}
            sections.append(NoteSection(tuple(headings_by_tag.values())))
        # A list's outermost items are at level 1, inside the list's own token. Other outermost blocks are at level 0.
        elif token.map and token.level == (1 if token.type == "list_item_open" else 0):
            block = dedent("\n".join(lines[slice(*token.map)])).strip()
            if not (token.type.endswith(("list_open", "hr")) or (block.startswith("<!--") and block.endswith("-->"))):
                sections[-1].blocks.append(block)
    return sections


def without_bullet(block: str) -> str:
    return _BULLET.sub("", block)


def is_directory(path: str | Path) -> bool:
    return os.path.isabs(path) and os.path.isdir(path)  # noqa: PTH112, PTH117 (These never raise.)


def repository_around(directory: Path) -> Path | None:
    """Return the top folder of the repository around a directory, which need not exist any more.

    A repository whose top is the user's home directory does not count.
    """
    top = top_of(directory) if directory.is_absolute() else None
    return None if top == Path.home().resolve() else top


def _storable(notes: Iterable[AgentNote], changed_at: str | None) -> Iterator[AgentNote]:
    """Mask the notes and split long ones, giving each piece a unique key."""
    pieces_by_key = Counter[str]()
    for note in notes:
        directory = note.directory
        if directory and not is_directory(directory):  # It may be a removed worktree inside its repository.
            directory = str(repository_around(Path(directory)) or directory)
        for piece in pieces(sanitized(note.content)):
            pieces_by_key[note.key] += 1
            yield replace(
                note,
                key=printable(f"{note.key} {pieces_by_key[note.key]}"),
                content=piece,
                written_at=note.written_at or changed_at,
                directory=directory and printable(directory),
            )
