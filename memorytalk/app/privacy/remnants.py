"""Find a text in the places that `erase` cannot change, so that it can report them."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from memorytalk.base.actor import Actor
from memorytalk.base.git import Git
from memorytalk.base.permissions import Permission, may
from memorytalk.base.sql import Database
from memorytalk.base.text import printable
from memorytalk.base.values.erasure import Remnant, RemnantKind
from memorytalk.errors import Conflict
from memorytalk.knowledge.index import Index
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.sources.sent import SentSources
from memorytalk.works.projects import Projects
from memorytalk.works.trace.tables import conversations

# The globs are relative to the home, which is the server's data folder. The whole team may read these files.
_TEAM_FILES = ("layers/*", "prompts/*", "unmerged/**/*")
# These files may contain anyone's private words, so they are searched only for a user who may back up the home.
_OWNERS_FILES = ("server.log*", "notify.json", "missed-hooks/*", "worklets/**/*")
# These arguments limit `git log` to the commits that are only on the branches of works (tasks).
_ONLY_WORK_COMMITS = ("--not", "--exclude=memory.talk/*", "--branches", "--")
_CHUNK_CHARACTERS = 1 << 20


@dataclass(frozen=True)
class Remnants:
    _home: Path
    _source_index: Index
    _sent: SentSources
    _projects: Projects
    _metas: Metas
    _trace: Database

    def find(self, text: str, spoken_in: Collection[str], *, by: Actor) -> list[Remnant]:
        """Return the places that still contain `text`.

        `spoken_in` names the conversations in which the caller could see a message with that text.
        """
        pattern = _in_any_spelling(text)

        def containing(files: Iterable[Path]) -> Iterator[str]:
            return (str(file) for file in files if _contains(file, pattern))

        globs = (*_TEAM_FILES, *(_OWNERS_FILES if may(by, Permission.BACK_UP) else ()))
        names_by_kind: dict[RemnantKind, Iterable[str]] = {
            "source": self._sources(pattern),
            "transcript": containing(self._transcripts(spoken_in, by)),
            "host_transcript": containing(self._home.glob("hosts/*/*/files/**/*")),
            "worktree": containing(self._worktree_files()),
            "project": (each.name for each in self._projects.all() if pattern.search(f"{each.setup}\0{each.check}")),
            "file": containing([*(file for glob in globs for file in self._home.glob(glob)), *self._hand_edits()]),
        }
        return [
            Remnant(kind=kind, name=printable(name))
            for kind, names in names_by_kind.items()
            for name in sorted(set(names))
        ]

    def _sources(self, pattern: re.Pattern[str]) -> Iterator[str]:
        """Yield the ids of the projects' documents and commits that match.

        Origin files (outside material stored in the metas) and conversations are left out, since `erase` reports them.
        """

        def matching(rows: Iterable[tuple[str, str, str]]) -> list[str]:
            return [f"{project}:{name}" for project, name, text in rows if pattern.search(f"{name}\0{text}")]

        def indexed(db: sqlite3.Connection) -> list[str]:
            sql = """SELECT project, name, text FROM sources JOIN texts ON texts.id = document
                     WHERE project != '' AND kind != ?"""
            return matching(db.execute(sql, ["conversation"]))

        yield from self._source_index.run(indexed)
        yield from matching(self._sent.texts())

    def _transcripts(self, spoken_in: Collection[str], by: Actor) -> Iterator[Path]:
        """Yield the transcript files to search.

        A teammate's transcript may have private parts. So it is searched only if the text is in a message of that
        conversation which the caller may read.
        """
        for row in self._trace.rows(sa.select(conversations).where(conversations.c.transcript != "")):
            file = Path(row.transcript)
            if (row.user == by.name or row.id in spoken_in) and not file.is_relative_to(self._home / "hosts"):
                yield file
                yield from file.with_suffix("").glob("**/*.jsonl")  # Its subagents' files.

    def _worktree_files(self) -> Iterator[Path]:
        """Yield the files that works have changed or added. The rest belong to the project's repository."""
        for folder in self._home.glob("worktrees/*/"):
            with suppress(Conflict):
                git = Git(folder)
                unmerged = git.entries("log", "--name-only", "--format=", "HEAD", *_ONLY_WORK_COMMITS)
                yield from (folder / file for file in {*unmerged, *(file for _, file in git.status())})

    def _hand_edits(self) -> list[Path]:
        with suppress(Conflict):
            return [self._metas.checkout.folder / file for file in self._metas.checkout.edited_files()]
        return []


def _in_any_spelling(text: str) -> re.Pattern[str]:
    """Return a pattern that matches the text both as it is and escaped as JSON, since transcripts are JSON."""

    def spellings(character: str) -> str:
        cases = {character, character.lower(), character.upper()}
        escaped = {json.dumps(each)[1:-1] for each in cases} - cases
        return f"(?:{'|'.join(map(re.escape, [character, *escaped]))})" if escaped else re.escape(character)

    return re.compile(r"(?:\s|\\[nrt])+".join("".join(map(spellings, word)) for word in text.split()), re.IGNORECASE)


def _contains(file: Path, pattern: re.Pattern[str]) -> bool:
    with suppress(OSError):
        if file.is_file() and not file.is_symlink():
            with file.open(encoding="utf-8", errors="replace") as opened:
                tail = ""
                while chunk := opened.read(_CHUNK_CHARACTERS):
                    if pattern.search(tail + chunk):
                        return True
                    # Carry over the end of the chunk, so that a match which spans two chunks is found.
                    tail = chunk[-2 * len(pattern.pattern) :]
    return False
