"""Sources as an agent is given them, and as they are read in full."""

import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import zip_longest
from typing import Any

from memorytalk.agents import known_agents
from memorytalk.base.names import top_folder
from memorytalk.base.phrases import Phrase
from memorytalk.base.quoting import inline
from memorytalk.base.text import shorten, tokens_in
from memorytalk.base.values.recall import BriefItem, Hit
from memorytalk.base.values.sources import SourceText
from memorytalk.errors import NotFound
from memorytalk.knowledge.index import Index, cursor_of
from memorytalk.knowledge.recall.budget import Section, clipped
from memorytalk.knowledge.recall.excerpts import excerpts
from memorytalk.knowledge.recall.kinds.kind import Entry, quoted_lines
from memorytalk.knowledge.recall.ranking import Question
from memorytalk.knowledge.sources.choices import Choices
from memorytalk.knowledge.sources.finding import Finder, Found
from memorytalk.knowledge.sources.learning import ORIGIN_FILES
from memorytalk.knowledge.sources.meanings import Meanings
from memorytalk.knowledge.sources.ranking import Ranking
from memorytalk.works.projects import Projects
from memorytalk.works.trace.withheld import Withheld

SECTION = "From the project's documents, history and conversations"
# In the place of a passage's id, for a document that was read whole.
WHOLE = "whole"
_COMMIT_TOKENS, _CONVERSATION_TOKENS = 300, 550
_WARNINGS = {"superseded": "This no longer holds.\n", "dropped": "This was rejected, or tried and dropped.\n"}


@dataclass(frozen=True, kw_only=True)
class Reader:
    # With none, it draws on all.
    projects: Collection[str] = ()
    # Whose private conversations are in.
    user: str | None = None
    sees_conversations: bool = True
    work: str | None = None
    agent: str = ""
    conversation: str | None = None


class Passages:
    def __init__(
        self, index: Index, meanings: Meanings, choices: Choices, projects: Projects, withheld: Withheld
    ) -> None:
        self._index, self._meanings, self._choices = index, meanings, choices
        self._projects, self._withheld = projects, withheld
        # A turn asks about the same prompt at each of its files.
        self._ranked = lru_cache(maxsize=64)(self._rank)

    def bearing_on(self, question: Question, reader: Reader, *, unasked: bool) -> list[Entry]:
        """The best of each kind, then the second best, and so on."""

        def find(db: sqlite3.Connection) -> list[Entry]:
            finder = self._finder(db, question.text, reader, question.vector if question.has_absolute_cosines else None)
            kinds = [self._entries(db, found, reader) for found in (finder.convincing() if unasked else finder.best())]
            return [entry for entries in zip_longest(*kinds) for entry in entries if entry]

        return self._index.run(find)

    def linked_to(self, files: Collection[str], prompt: str, reader: Reader) -> list[Entry]:
        def find(db: sqlite3.Connection) -> list[Entry]:
            sql = "SELECT 1 FROM files WHERE file IN (SELECT value FROM json_each(?))"
            is_known = db.execute(sql, [json.dumps(list(files))]).fetchone()
            found = self._finder(db, prompt, reader).linked_to(files) if is_known else []
            return [self._entry(db, each, "", reader) for each in found]

        return self._index.run(find)

    def hits(self, query: str, reader: Reader) -> list[Hit]:
        """Origin files are left to the main index."""
        found = self._index.run(lambda db: [each for kind in self._finder(db, query, reader).best() for each in kind])
        listed = sorted((each for each in found if each.row["project"]), key=lambda each: -each.evidence)
        return [
            Hit(
                kind="passage",
                id=_id(each.row),
                title=each.row["title"],
                snippet=shorten(each.text, 240),
                score=each.evidence,
                standing=each.row["standing"],
            )
            for each in listed
        ]

    def read(self, source: str, reader: Reader) -> SourceText:
        project, colon, name = source.partition(":")
        present = f"{self._projects.present_name(project)}{colon}{name}"
        found = self._index.run(lambda db: _look_up(db, present))
        if (
            not found
            or found.owner not in (None, reader.user)
            or (found.kind == "conversation" and not reader.sees_conversations)
        ):
            raise NotFound(
                Phrase("There is no source {!r}.", shorten(source)), hint="Find it with `memory.talk search`."
            )
        self._keep_private(found.owner, found.text, reader)
        return found

    def corrections(self, held: Sequence[BriefItem]) -> Iterator[Entry]:
        """For passages of documents that have since been changed or deleted."""
        for item in {(item.path, (item.id or "").partition(" ")[2]): item for item in held if item.id}.values():
            source, (digest, _, heading) = item.path or "", (item.id or "").partition(" ")
            now, is_learned = self._index.run(partial(_state_of, source))
            if now is None and is_learned and item.rev:
                yield (
                    f"\n{inline(source)} was deleted. Do not rely on it.\n",
                    replace(item, rev=None, standing="dropped", why=Phrase("was deleted")),
                )
            elif now and now.version != item.rev:
                parts = list(excerpts(now.text))
                if now.standing != item.standing or digest not in (_digest(part.text) for part in parts):
                    text = clipped("\n".join(part.text for part in parts if part.heading == heading) or now.text, 400)
                    told = f"\n{inline(source)} has changed. {_WARNINGS.get(now.standing, '')}It now says:\n"
                    told += quoted_lines(text.splitlines())
                    first = next((part.text for part in parts if part.heading == heading), "")
                    yield (
                        told,
                        replace(
                            item,
                            id=f"{_digest(first)} {heading}",
                            rev=now.version,
                            standing=now.standing,
                            why=Phrase("has changed"),
                        ),
                    )

    def text_of(self, source: str) -> str:
        found = self._index.run(lambda db: _look_up(db, source))
        return found.text if found else ""

    def _finder(self, db: sqlite3.Connection, query: str, reader: Reader, vector: bytes | None = None) -> Finder:
        # A turn that began before a rename still goes by the old name.
        named = list(map(self._projects.present_name, reader.projects)) or [each.name for each in self._projects.all()]
        choices = {project: self._choices.of(project) for project in (*named, ORIGIN_FILES)}
        hidden = self._projects.folders_hidden_from(named if reader.projects else ())

        def admits(row: Any) -> bool:
            if row["name"] in choices[row["project"]].muted:
                return False
            if row["kind"] == "conversation":
                return reader.sees_conversations and not row["name"].startswith(f"conversation {reader.conversation} ")
            if row["project"] == ORIGIN_FILES:
                return top_folder(row["name"]) not in hidden
            return row["name"] not in (
                known_agents()[reader.agent].instruction_files if reader.agent in known_agents() else ()
            )

        projects = tuple(project for project, choice in choices.items() if choice.enabled)
        return Finder(db, self._ranked(db, db.total_changes, query, projects, reader.user, vector), admits)

    def _rank(
        self,
        db: sqlite3.Connection,
        _changes: int,
        query: str,
        projects: Sequence[str],
        user: str | None,
        vector: bytes | None,
    ) -> Ranking:
        return Ranking(db, query, projects, user, self._meanings.cosines(db, vector, projects) if vector else {})

    def _entries(self, db: sqlite3.Connection, found: list[Found], reader: Reader) -> list[Entry]:
        notes = [""] * len(found)
        if len(found) == 2 and found[0].row["kind"] == "conversation":
            # The one that was amended tends to match better, since it shares more words with the fault.
            found = sorted(found, key=lambda each: (each.row["date"], each.row["id"]), reverse=True)
            notes = ["the later of two, which holds where they differ", "the earlier of two"]
        return [self._entry(db, each, note, reader) for each, note in zip(found, notes, strict=True)]

    def _entry(self, db: sqlite3.Connection, found: Found, note: str, reader: Reader) -> Entry:
        row, text, part = found.row, found.text, None
        if row["kind"] == "document":
            part = f"{_digest(text)} {found.heading}"
        else:
            text = clipped(text, _COMMIT_TOKENS) if row["kind"] == "commit" else _ending_of(text)
        self._keep_private(row["owner"], text, reader)
        titles = dict.fromkeys(filter(None, [row["title"], found.heading])) if part else ()
        notes = ", ".join(filter(None, [row["standing"], _date(db, row)[:10], note]))
        heading = inline(f"{_id(row)} ({notes})" + "".join(f" › {title}" for title in titles))
        item = BriefItem(
            kind="passage",
            path=_id(row),
            id=part,
            rev=row["version"],
            standing=row["standing"],
            shown="full",
            why=Phrase("words {}", f"{found.evidence:.2f}"),
        )
        return f"\n### {heading}\n{_WARNINGS.get(row['standing'], '')}{quoted_lines(text.splitlines())}", item

    def _keep_private(self, owner: str | None, text: str, reader: Reader) -> None:
        if owner is not None and reader.work:  # The team reads that work's rounds.
            self._withheld.add(reader.work, [line.partition(": ")[2] for line in text.splitlines()])


def _ending_of(conversation: str) -> str:
    """A matter is settled at the end. What matches best is often the first wrong guess."""
    lines = conversation.splitlines()
    kept = [clipped(lines.pop(), _CONVERSATION_TOKENS)]
    while lines and tokens_in("\n".join([lines[-1], *kept])) <= _CONVERSATION_TOKENS:
        kept.insert(0, lines.pop())
    return "\n".join(kept)


def _id(row: Any) -> str:
    return f"{row['project']}:{row['name']}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def _date(db: sqlite3.Connection, row: Any) -> str:
    sql = """SELECT max(date) FROM files CROSS JOIN sources ON id = source
             WHERE file = ? AND project = ? AND kind = 'commit'"""
    return row["date"] or db.execute(sql, [row["name"], row["project"]]).fetchone()[0] or ""


def _state_of(source: str, db: sqlite3.Connection) -> tuple[SourceText | None, bool]:
    """While its project is being read again, a document's absence means nothing."""
    project = source.partition(":")[0]
    return _look_up(db, source), cursor_of(db, project) is not None


def _look_up(db: sqlite3.Connection, source: str) -> SourceText | None:
    project, _, name = source.partition(":")
    row = db.execute(
        "SELECT * FROM sources JOIN texts USING (id) WHERE project = ? AND name = ?", [project, name]
    ).fetchone()
    if row is None:
        return None
    files = [each[0] for each in db.execute("SELECT file FROM files WHERE source = ?", [row["id"]])]
    named = {column: row[column] for column in ("kind", "title", "text", "standing", "version", "owner")}
    return SourceText(id=source, date=_date(db, row), files=files, **named)


def fitted(entries: Iterable[Entry], room: int) -> list[Entry]:
    """Taken in the order given, so that each kind gets its turn; then documents first, as they are trusted most."""
    section = Section(SECTION)
    taken = [entry for entry in entries if section.add(*entry, room=room)]
    return sorted(taken, key=lambda entry: (entry[1].id is None, entry[1].standing == "said"))
