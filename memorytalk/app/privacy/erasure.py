"""Erase a text from every record that contains it, and report the other places where it remains.

A round is one entry of a conversation. A work is one task, and a worklet is an agent or a shell that runs in it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import sqlalchemy as sa

from memorytalk.app.agent_control.spawner import Spawner
from memorytalk.app.home.stores import Stores
from memorytalk.app.privacy.remnants import Remnants
from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.sql.text_replacement import Rewording, reword, rows_to_reword
from memorytalk.base.text import checked
from memorytalk.base.values.erasure import Erasure, PlaceKind, TextPlace
from memorytalk.errors import Gone, HostUnreachable, Invalid
from memorytalk.knowledge.index import Index
from memorytalk.knowledge.memories import tables as memories
from memorytalk.knowledge.memories.filters import readable_by
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.history_search import commits_containing
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.sources.learner import Learner
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.works import tables as works
from memorytalk.works.trace import tables as trace
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.trace.rounds import ERASED
from memorytalk.works.trace.store import Trace

_SHORTEST_BYTES = 6
_SCROLLBACK_LINES = 10_000


@dataclass(frozen=True)
class _TextTable:
    """This describes a table that has text from people or agents in `columns`."""

    kind: PlaceKind
    store: str
    table: sa.Table
    columns: tuple[str, ...]
    # The report names a row by the first of these columns that is set.
    named_by: tuple[str, ...]
    # If this is set, only the rows that meet it are searched, because the caller may not see the others.
    visible: sa.ColumnElement[bool] | None = None


@dataclass(frozen=True)
class Eraser:
    _conversations: Conversations
    _trace: Trace
    _metas: Metas
    _stores: Stores
    _worklets: Worklets
    _memories: Memories
    _spawner: Spawner
    _index: Index
    _learner: Learner
    _remnants: Remnants

    def erase(self, text: str, *, dry_run: bool = False, by: Actor) -> Erasure:
        """Erase a text, in any letter case, from the records that the caller may see."""
        require(by, Permission.ERASE)
        text = checked(text, Phrase("field.text", "text"), required=True)
        if len(text.encode()) < _SHORTEST_BYTES or text.casefold() in ERASED:
            raise Invalid(
                Phrase("erase.too_short", "That text is too short to erase safely."),
                hint="Give at least 6 letters, or 2 Chinese ones.",
            )
        # `hide` replaces the text, whatever white space separates its words.
        hide = partial(re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE).sub, ERASED)
        self._conversations.catch_up()

        def find() -> list[tuple[_TextTable, Any]]:
            return [(target, row) for target in _text_tables(by) for row in self._rows(target, hide)]

        matches = find()
        screens = list(self._screens(hide))
        if not dry_run:
            # Agents and terminals still have the text, so mask it if they show it again.
            works_and_conversations = {
                row["work"] or row["conversation"] for target, row in matches if target.kind == "round"
            }
            for place in works_and_conversations | {work for work, _ in screens}:
                self._trace.withheld.add(place, [text])
            self._rewrite(matches, hide)
            self._rewrite(find(), hide)  # Search again: a round may have been copied into a note meanwhile.
        counts = Counter((target.kind, _name(target, row)) for target, row in matches)
        conversation_ids = {row["conversation"] for target, row in matches if target.kind == "round"}
        return Erasure(
            erased=not dry_run,
            places=[TextPlace(kind=kind, of=name, records=count) for (kind, name), count in counts.items()],
            commits=list(commits_containing(self._metas.repository, hide)),
            screens=[worklet for _, worklet in screens],
            remnants=self._remnants.find(text, conversation_ids, by=by),
        )

    def _rows(self, target: _TextTable, hide: Rewording) -> Iterator[Any]:
        query = target.table.select() if target.visible is None else target.table.select().where(target.visible)
        return rows_to_reword(self._stores.databases[target.store], query, target.columns, hide)

    def _screens(self, hide: Rewording) -> Iterator[tuple[str, str]]:
        for record, pane in self._worklets.live():
            with suppress(Gone, HostUnreachable):
                if hide(shown := self._worklets.tmux_of(record).screen(pane, history=_SCROLLBACK_LINES)) != shown:
                    yield record.work, record.id

    def _rewrite(self, matches: list[tuple[_TextTable, Any]], hide: Rewording) -> None:
        if not matches:
            return
        for store in {target.store for target, _ in matches}:
            db = self._stores.databases[store]
            with db.write():
                for target, row in matches:
                    if target.store != store:
                        continue
                    reword(db, target.table, row, target.columns, hide)
                    if target.kind == "memory":
                        self._memories.reindex(row["id"])
                    elif target.kind == "queued_prompt":
                        self._spawner.spoil_prompt(row["work"])
            db.scrub()  # Otherwise the old text would remain in the database's log.
        self._index.discard()  # The search index does not notice a changed round, so it must be rebuilt.
        self._learner.start_again()


def _text_tables(by: Actor) -> list[_TextTable]:
    rounds, memory_table, chats = trace.rounds, memories.memories, memories.chats
    return [
        _TextTable(
            "work",
            "works",
            works.works,
            columns=("goal", "reason", "answer", "issue_url", "issue_title", "issue_text"),
            named_by=("id",),
        ),
        _TextTable("work", "works", works.runs, columns=("command", "output"), named_by=("work",)),
        _TextTable("column", "works", works.columns, columns=("alias",), named_by=("work",)),
        _TextTable("worklet", "works", works.worklets, columns=("uri", "url", "last_screen"), named_by=("id",)),
        _TextTable("inbox", "works", works.inbox, columns=("subject", "phrase", "path"), named_by=("work",)),
        _TextTable("queued_prompt", "works", works.launches, columns=("prompt", "uri"), named_by=("work",)),
        _TextTable(
            "round",
            "trace",
            rounds,
            columns=("text",),
            named_by=("worklet", "conversation"),
            visible=rounds.c.work.is_not(None) | (rounds.c.user == by.name),
        ),
        _TextTable("proposal", "works", works.proposals, columns=("commits",), named_by=("id",)),
        _TextTable("trace", "trace", trace.spans, columns=("attributes",), named_by=("work",)),
        _TextTable("trace", "trace", trace.points, columns=("attributes",), named_by=("work",)),
        _TextTable(
            "memory",
            "memories",
            memory_table,
            columns=("content", "quote", "tags", "source", "metadata", "namespace", "kept_version", "paths", "claim"),
            named_by=("id",),
            visible=readable_by(by),
        ),
        _TextTable(
            "saved_conversation",
            "memories",
            chats,
            columns=("topic", "messages", "model", "source_url"),
            named_by=("id",),
            visible=chats.c.owner == by.name,
        ),
    ]


def _name(target: _TextTable, row: Any) -> str:
    return next((str(row[column]) for column in target.named_by if row[column]), "")
