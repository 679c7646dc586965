"""What goes into the search index."""

import calendar
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from memorytalk import limits
from memorytalk.clock import timestamp
from memorytalk.memories.drafts import PROJECT_PREFIX
from memorytalk.memories.store import Memories
from memorytalk.metas.catalog import LATEST
from memorytalk.metas.issues import ARGUMENTS_HEADING, claim_in_name
from memorytalk.metas.paths import ORIGIN, Address, parent_of
from memorytalk.metas.snapshot import Snapshot
from memorytalk.metas.store import Metas
from memorytalk.models.memories import Memory
from memorytalk.models.works import Work
from memorytalk.recall.documents import Document
from memorytalk.recall.scope import DROPPED, LOST, MEMORY_PLACES, ROUNDS, label
from memorytalk.text import decode, fold, tidy
from memorytalk.trace.conversations import Conversations
from memorytalk.works.projects import Projects
from memorytalk.works.tree import Works

# An issue's and a card's bookkeeping, which would match a query such as `p1` in every one of them.
_BOOKKEEPING = {"id", "position", "card", "by", "date", "disputes", "anchored", "issue", "links", "pinned", "rank"}


class MetaSource:
    name = "metas"

    def __init__(self, metas: Metas) -> None:
        self._metas = metas

    def changes(self, cursor: int) -> tuple[Iterable[Document], int]:
        def read(db: sqlite3.Connection, head: Snapshot) -> tuple[Iterable[Document], int]:
            sql = f"SELECT objects.*, sha FROM {LATEST} WHERE objects.change > ? ORDER BY objects.change"
            rows = db.execute(sql, [cursor]).fetchall()
            documents = (document for row in rows for document in self._documents(db, head, row))
            return documents, rows[-1]["change"] if rows else cursor

        return self._metas.catalog.query(read)

    def _documents(self, db: sqlite3.Connection, head: Snapshot, row: Any) -> Iterator[Document]:
        yield (document := self._document(head, row))
        if document.layer != "issue":
            return
        sql = "SELECT key FROM documents WHERE kind = 'position' AND layer = ? AND key > ?2 || '#' AND key < ?2 || '$'"
        for (key,) in db.execute(sql, [LOST, document.key]).fetchall():
            if key.rpartition("#")[0] == document.key:
                yield Document(kind="position", layer=LOST, key=key, removed=True)
        if document.status == "decided":
            issue = Address("issue", document.key)
            files = head.files(issue)
            won = self._metas.layers.known["issue"].read("readme.md", files["readme.md"]).fields["decision"]["position"]
            lost = replace(document, kind="position", layer=LOST, title="", context=document.title, status="")
            for position in self._metas.positions(issue, files):
                if position.id != won:
                    yield replace(lost, key=f"{issue.path}#{position.id}", text=position.claim)

    def _document(self, head: Snapshot, row: Any) -> Document:
        address = Address(row["layer"], row["path"])
        document = Document(
            kind="meta",
            layer=address.layer,
            key=address.path,
            title=address.title,
            context=parent_of(address.path),
            folder=fold(parent_of(address.path).partition("/")[0]),
            rev=row["sha"],
            removed=not row["alive"],
        )
        if document.removed:
            return document
        if address.layer == ORIGIN:
            return replace(
                document, text=tidy(decode(head.read(address.path) or b"") or "")[: limits.INDEXED_CHARACTERS]
            )
        layer = self._metas.layers.known[address.layer]
        parts = {file: layer.read(file, text) for file, text in head.files(address).items()}
        main = parts.pop(layer.main_file or "", None)
        fields = main.fields if main else {}
        skip = _BOOKKEEPING if layer.builtin else ()
        texts = [main.body, *_words(fields, skip)] if main else []
        for file, part in parts.items():
            texts += [
                "" if "claim" in part.fields else claim_in_name(file),
                *_words(part.fields, skip),
                part.body.replace(ARGUMENTS_HEADING, ""),
            ]
        return replace(
            document,
            text="\n".join(filter(None, texts))[: limits.INDEXED_CHARACTERS],
            labels=[label("tag", str(tag)) for tag in tags] if isinstance(tags := fields.get("tags"), list) else (),
            pinned=fields.get("pinned") is True,
            status=("decided" if "decision" in fields else "open") if address.layer == "issue" else "",
        )


def _words(value: Any, skip: Collection[str]) -> Iterator[str]:
    if isinstance(value, dict):
        value = [inner for name, inner in value.items() if name not in skip]
    if isinstance(value, list):
        yield from (word for inner in value for word in _words(inner, skip))
    else:
        yield str(value)


class WorkSource:
    name = "works"

    def __init__(self, works: Works, projects: Projects) -> None:
        self._works, self._projects = works, projects

    def changes(self, cursor: int) -> tuple[Iterable[Document], int]:
        works, reached = self._works.changed_since(cursor)
        return (document for work in works for document in self._documents(work)), reached

    def _documents(self, work: Work) -> Iterator[Document]:
        yield Document(kind="work", key=work.id, title=work.goal, text=work.reason, status=work.status)
        lesson = Document(kind="work", layer=DROPPED, key=work.id, text=work.goal, rev=work.archived_at or "")
        if work.outcome != "dropped":
            yield replace(lesson, removed=True)
            return
        projects = self._projects.of_work(work, self._works.ancestors(work))
        yield replace(lesson, namespace=PROJECT_PREFIX + projects[0] if projects else None)


class MemorySource:
    name = "memories"
    _STEP = 2000

    def __init__(self, memories: Memories) -> None:
        self._memories = memories

    def changes(self, cursor: int) -> tuple[Iterable[Document], int]:
        entries, reached = self._memories.changed_since(cursor, self._STEP)
        return [document for entry in entries for document in self._documents(entry)], reached

    def _documents(self, memory: Memory | str) -> list[Document]:
        if isinstance(memory, str):
            return [Document(kind=kind, layer=layer, key=memory, removed=True) for kind, layer in MEMORY_PLACES]
        kind, layer = MEMORY_PLACES[memory.is_note]
        facts = {"type": memory.type, "tool": memory.source["tool"], "owner": memory.owner, "work": memory.work or ""}
        session, when = memory.source.get("session_id"), datetime.fromisoformat(memory.source["timestamp"])
        document = Document(
            kind=kind,
            layer=layer,
            key=memory.id,
            text=memory.content,
            context=" ".join(memory.tags),
            date=f"{when.day} {calendar.month_name[when.month]} {when.year}",
            # Neighbours lend each other their words, so they must be visible to the same people.
            thread=session and repr((session, memory.owner, memory.shared, memory.namespace)),
            position=memory.source["timestamp"] + memory.created_at,
            namespace=memory.namespace,
            owner=None if memory.shared else memory.owner,
            labels=[*(label(*fact) for fact in facts.items()), *(label("tag", tag) for tag in memory.tags)],
            status=_status(memory),
            reviewed=memory.review == "kept",
            held_by=None if memory.review == "kept" else memory.work,
            expires_at=memory.expires_at,
            warm_at=max(memory.updated_at, memory.recalled_at or ""),
            rev=memory.updated_at,
        )
        return [document]


def _status(memory: Memory) -> str:
    """With any status, it is found by a search but never recalled unasked."""
    return "promoted" if memory.card else "retired" if memory.replaced_by else "chat" if "chat" in memory.tags else ""


class RoundSource:
    name = "rounds"
    _STEP = 32  # A recall may have to wait for one step.

    def __init__(self, conversations: Conversations) -> None:
        self._rounds = conversations.stored

    def changes(self, cursor: int) -> tuple[Iterable[Document], int]:
        rows, reached = self._rounds.since(cursor, self._STEP)
        return (self._document(row) for row in rows if not row.automatic), reached

    def count_since(self, cursor: int, *, but_for: str | None, most: int) -> int:
        return self._rounds.count_since(cursor, but_for=but_for, most=most)

    def _document(self, row: Any) -> Document:
        key = f"{row.worklet or row.conversation}#{row.id}"
        return Document(
            kind="round",
            layer=ROUNDS,
            key=key,
            text=row.text,
            status=row.role,
            owner=None if row.work else row.user,
            position=timestamp(row.time_ns // 10**9),
        )
