"""Store the chats that other applications save through the Open Memory Protocol. Only its owner can read a chat.

A new chat belongs to the caller, `by.name`. Reads use `by.private_owner` instead, which is None by default for an agent
or a shell in a work (a task that the whole team can watch). Such a caller can save a chat, but finds none to read.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from memorytalk.base.actor import Actor
from memorytalk.base.background import Signal
from memorytalk.base.clock import instant
from memorytalk.base.masking import mask
from memorytalk.base.phrases import Phrase
from memorytalk.base.sql import Database
from memorytalk.base.text import shorten
from memorytalk.base.values.exchange import Chat
from memorytalk.errors import Invalid, NotFound
from memorytalk.knowledge.memories.drafts import checked_time, new_id
from memorytalk.knowledge.memories.tables import chats
from memorytalk.works.trace.withheld import Withheld

_TOPIC_CHARACTERS = 200

Messages = Sequence[Mapping[str, str]]


class Chats:
    def __init__(self, db: Database, withheld: Withheld) -> None:
        self._db, self._withheld = db, withheld
        self.changed = db.signal_on_write(chats)
        self.deleted = Signal()

    def save(
        self, model: str, messages: Messages, *, topic: str | None = None, source_url: str | None = None, by: Actor
    ) -> Chat:
        """Save a chat, replacing any with the same `source_url`, because a browser posts a chat again as it grows."""
        spoken = spoken_messages(messages)
        values: dict[str, Any] = {"model": mask(model), "topic": topic_of(spoken, topic), "messages": spoken}
        values["updated_at"] = instant()
        if source_url:
            source_url = mask(source_url)
        with self._db.write():
            id = None
            if source_url:
                id = self._db.value(sa.select(chats.c.id).filter_by(owner=by.name, source_url=source_url))
            if id:
                self._db.execute(chats.update().filter_by(id=id).values(values))
            else:
                id = new_id("conv")
                values |= {"id": id, "owner": by.name, "source_url": source_url, "created_at": values["updated_at"]}
                self._db.insert(chats, **values)
            return _chat(self._db.row(chats.select().filter_by(id=id)))

    def get(self, id: str, *, by: Actor) -> Chat:
        if row := self._db.row(chats.select().filter_by(id=id, owner=by.private_owner)):
            return self._chats_for([row], by)[0]
        raise NotFound(
            Phrase("conversation.not_found", "There is no conversation {!r}.", shorten(id)),
            hint="`GET /v1/conversations` lists yours.",
        )

    def recent(
        self,
        *,
        model: str | None = None,
        exclude_model: str | None = None,
        since: str | None = None,
        limit: int,
        offset: int = 0,
        by: Actor,
    ) -> list[Chat]:
        """List the caller's chats, the most recently saved first."""
        query = chats.select().filter_by(owner=by.private_owner).order_by(chats.c.updated_at.desc(), chats.c.id)
        if model:
            query = query.where(chats.c.model == model)
        if exclude_model:
            query = query.where(chats.c.model != exclude_model)
        if since:
            query = query.where(chats.c.updated_at >= _checked_since(since))
        return self._chats_for(self._db.rows(query.limit(limit).offset(offset)), by)

    def versions(self) -> dict[str, str]:
        """Return when each chat was last saved, by its id."""
        return dict(self._db.rows(sa.select(chats.c.id, chats.c.updated_at)))

    def with_owners(self, ids: Sequence[str]) -> list[tuple[str, Chat]]:
        return [(row.owner, _chat(row)) for row in self._db.rows(chats.select().where(chats.c.id.in_(ids)))]

    def delete(self, id: str, *, by: Actor) -> None:
        self._db.execute(chats.delete().filter_by(id=self.get(id, by=by).id))
        self._db.scrub()  # The deleted text is otherwise still in the database's write-ahead log.
        self.deleted.fire()

    def _chats_for(self, rows: list[Any], by: Actor) -> list[Chat]:
        """Convert rows to chats for a caller.

        If the caller is in a work, record the chats' text, so that it is masked if the work's conversation repeats it.
        """
        self._withheld.add_for_reader(
            by, (text for row in rows for text in (row.topic, *(m["content"] for m in row.messages)))
        )
        return [_chat(row) for row in rows]


def spoken_messages(messages: Messages) -> list[dict[str, str]]:
    """Return the messages that have text, with secrets masked.

    The client `omp save` can send a message that has a role but no text.
    """
    if spoken := [{"role": m["role"], "content": mask(m["content"])} for m in messages if m["content"].strip()]:
        return spoken
    raise Invalid(
        Phrase("conversation.empty", "The conversation has no text."),
        hint="Give at least one message with some `content`.",
    )


def topic_of(spoken: Messages, given: str | None) -> str:
    return (mask(given or "").strip() or spoken[0]["content"])[:_TOPIC_CHARACTERS]


def _checked_since(since: str) -> str:
    try:
        return checked_time(since, "since")
    except Invalid as error:
        hint = "Give one such as 2031-02-03T09:30:00Z. In an address, write + as %2B."
        raise Invalid(
            Phrase("conversation.bad_since", "`since` is {!r}, which is not a time.", shorten(since)), hint=hint
        ) from error


def _chat(row: Any) -> Chat:
    values = {name: value for name, value in row._mapping.items() if name != "owner"}
    return Chat(**values, message_count=len(row.messages))
