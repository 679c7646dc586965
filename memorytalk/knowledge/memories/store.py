"""Store, query, edit and erase memories. A memory is private to its owner until it is shared.

An instruction is a memory of what a person told an agent to do from now on. A memory is an instruction if it has
`said_at`, the time when the person said it, and is not pending review. To keep a memory is to approve it in review.

"Replaced" and "retired" both mean that `replaced_by` names a newer memory. "Superseded" is wider: it also covers an
instruction that a newer card has overtaken (`overtaken_by`), or that was promoted to a card.

Three methods change a memory, and each calls the next: `update` checks permissions and validates, `renew` sets the
update time, and `mark` writes the columns. Three remove it in the same way: `delete` checks permissions and restores
what the memory had replaced, `withdraw` notifies the `on_withdrawal` listeners, and `erase` destroys the data.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import sqlalchemy as sa

from memorytalk.base.actor import Actor
from memorytalk.base.background import Signal
from memorytalk.base.clock import instant
from memorytalk.base.disk import if_there_is_room
from memorytalk.base.ids import resolve_id
from memorytalk.base.phrases import Phrase
from memorytalk.base.sql import Database
from memorytalk.base.text import fold, printable
from memorytalk.base.values.memories import Memory, MemoryPage, Offer
from memorytalk.errors import Conflict, Exists
from memorytalk.knowledge.memories.columns import RESTORED_FIELDS, TEXT_FIELDS, columns_after_edit, columns_of_new
from memorytalk.knowledge.memories.drafts import (
    PROJECT_PREFIX,
    Draft,
)
from memorytalk.knowledge.memories.edit_checks import check_base, require_may_edit
from memorytalk.knowledge.memories.filters import (
    ANY,
    IS_INSTRUCTION,
    ORDERS,
    Filter,
    Order,
    matching,
    readable_by,
    unexpired,
    visible_to,
)
from memorytalk.knowledge.memories.rows import memory_from, memory_in
from memorytalk.knowledge.memories.tables import erasures, memories, memory_tags
from memorytalk.works.trace.withheld import Withheld

_ID_IF_TAKEN = sa.select(memories.c.id).where(memories.c.id == sa.bindparam("id"))


class Memories:
    def __init__(self, db: Database, withheld: Withheld) -> None:
        self.db, self._withheld = db, withheld
        self.changed = Signal()
        # This fires after text is erased or replaced. Each listener must destroy its copies of the text before
        # returning.
        self.erased = Signal()
        # After a memory is deleted or its text is edited, these are called with the old memory and any new text.
        self.on_withdrawal: list[Callable[[Memory, str], None]] = []
        self._revision: int = max(db.value(sa.select(sa.func.max(t.c.revision))) or 0 for t in (memories, erasures))
        # The instructions are cached, because they are compared with the team's cards after every commit.
        self._instructions = db.memoized(self._read_instructions, memories)

    def get(self, ref: str, *, by: Actor, exact: bool = False) -> Memory:
        """Return a memory by its id or, unless `exact`, by a unique prefix or suffix of it.

        Another user's private memory is reported as not found.
        """
        ref = printable(ref[:100])
        query = memories.select().where(visible_to(by))
        rows = self.db.rows(query.where(memories.c.id == ref))
        if not rows and not exact:
            similar = memories.c.id.startswith(ref, autoescape=True) | memories.c.id.endswith(ref, autoescape=True)
            rows = self.db.rows(query.where(similar).limit(6))
        candidates = {row.id: row for row in rows}
        id = resolve_id(ref, candidates, Phrase("noun.memory", "memory"), hint="See `memory.talk memory list`.")
        return self._memories_for([candidates[id]], by)[0]

    def by_ids(self, ids: Collection[str], *, by: Actor) -> dict[str, Memory]:
        rows = self.db.rows(memories.select().where(memories.c.id.in_(ids), visible_to(by))) if ids else []
        return {memory.id: memory for memory in self._memories_for(rows, by)}

    def exists(self, memory: str) -> bool:
        return self.db.row(sa.select(memories.c.id).where(memories.c.id == memory, unexpired())) is not None

    def visible_ids(self, by: Actor) -> list[str]:
        """Return the ids of the memories that `by` may see, oldest first."""
        query = sa.select(memories.c.id).where(visible_to(by)).order_by(*ORDERS["created_at_asc"])
        with self.db.read() as connection:
            return list(connection.scalars(query))

    def page(
        self, wanted: Filter = ANY, *, order: Order = "created_at_desc", limit: int, offset: int = 0, by: Actor
    ) -> MemoryPage:
        conditions = [visible_to(by), *matching(wanted)]
        rows = self.db.rows(memories.select().where(*conditions).order_by(*ORDERS[order]).limit(limit).offset(offset))
        total = self.db.value(sa.select(sa.func.count()).select_from(memories).where(*conditions))
        return MemoryPage(memories=self._memories_for(rows, by), total=total)

    def unused_since(self, moment: str, *, by: Actor) -> list[Memory]:
        """Return the caller's own memories that have not been edited or recalled since `moment`, oldest first."""
        unused = (memories.c.updated_at <= moment) & (sa.func.coalesce(memories.c.recalled_at, "") <= moment)
        query = memories.select().where(memories.c.owner == by.name, unused, visible_to(by))
        return self._memories_for(self.db.rows(query.order_by(memories.c.updated_at, memories.c.number)), by)

    def has_fingerprint(self, fingerprint: str, *, by: Actor) -> bool:
        """Return whether the caller has, or once had and erased, a memory with this fingerprint."""
        queries = (
            sa.select(t.c.revision).filter_by(owner=by.name, fingerprint=fingerprint) for t in (memories, erasures)
        )
        return any(map(self.db.row, queries))

    def instructions(self) -> list[Memory]:
        """Return all users' unexpired instructions, including superseded ones.

        This does not check permissions, so read an instruction through `by_ids` before showing it.
        """
        return [each for each in self._instructions() if each.expires_at is None or each.expires_at > instant()]

    def with_offers(self, *, by: Actor) -> list[Memory]:
        """Return the instructions that review should offer to share, or to turn into cards, for this person."""
        offered = self.by_ids([each.id for each in self.instructions() if each.offers], by=by)
        return sorted(offered.values(), key=lambda each: each.created_at)

    def projects(self, *, by: Actor) -> list[str]:
        """Return the project names in the memories that the caller may read, whether or not those projects exist."""
        query = sa.select(memories.c.namespace).where(readable_by(by), memories.c.namespace.startswith(PROJECT_PREFIX))
        return sorted(row.namespace.removeprefix(PROJECT_PREFIX) for row in self.db.rows(query.distinct()))

    def changed_since(self, revision: int, limit: int) -> tuple[list[Memory | str], int]:
        """Return the next changes after `revision`, in order, and the revision from which to continue.

        A changed memory is returned as a `Memory`, and an erased one as its id.
        """
        if revision == self._revision:
            return [], revision
        with self.db.read() as connection:
            changed, erased = (
                connection.execute(t.select().where(t.c.revision > revision).order_by(t.c.revision).limit(limit)).all()
                for t in (memories, erasures)
            )
        entries = [(row.revision, memory_in(row)) for row in changed] + [(row.revision, row.memory) for row in erased]
        page = sorted(entries, key=lambda entry: entry[0])[:limit]
        if not page:
            return [], revision
        last_revision, _ = page[-1]
        return [entry for _, entry in page], last_revision

    def add(self, draft: Draft, *, by: Actor) -> Memory:
        """Validate and store a memory.

        This joins the caller's transaction, if any, so that an import can batch many.
        """
        values = columns_of_new(draft, by)
        with self._changing() as revision, self.db.write() as connection:
            if draft.id and connection.scalar(_ID_IF_TAKEN, {"id": draft.id}):
                raise Exists(
                    Phrase("memory.exists", "Memory {} exists.", draft.id), hint="Leave the id out, or overwrite it."
                )
            connection.execute(memories.insert(), values | {"number": revision, "revision": revision})
            self._index_tags(values["id"], values["tags"])
        return memory_from(dict.fromkeys(memories.c.keys()) | values)

    def update(self, ref: str, *, base_rev: str | None = None, by: Actor, **changes: Any) -> Memory:
        """Edit a memory, given fields of `Draft`. None clears a namespace or an expiry, and `source` may be partial."""
        with self.db.write():
            old = self._get_for_edit(ref, by, base_rev)
            values = columns_after_edit(old, changes, by)
            if "content" in values:
                self._notify_withdrawal(old, values["content"])
            if values.keys() & TEXT_FIELDS:
                self.db.after_commit(self.destroy_copies)
            if "tags" in values:
                self.db.execute(memory_tags.delete().filter_by(memory=old.id))
                self._index_tags(old.id, values["tags"])
            self.renew(old.id, **values)
            return memory_in(self.db.row(memories.select().filter_by(id=old.id)))

    def restore(self, ref: str, *, base_rev: str | None = None, by: Actor) -> Memory:
        """Undo the edits that another application made, restoring the version that a person wrote or kept."""
        with self.db.write():
            memory = self._get_for_edit(ref, by, base_rev)
            if memory.earlier_content is None:
                raise Conflict(
                    Phrase("memory.no_earlier_text", "Memory {} has no earlier text.", memory.id),
                    hint="Edit it instead.",
                )
            kept_version = self.db.value(sa.select(memories.c.kept_version).filter_by(id=memory.id))
            self.mark(memory.id, review="kept", kept_version=None)
            self.update(memory.id, by=by, **{name: kept_version[name] for name in RESTORED_FIELDS})
            self.mark(memory.id, quote=kept_version.get("quote"))  # `update` drops the quote, so put it back.
            return self.get(memory.id, by=by)

    def renew(self, memory: str, **values: Any) -> None:
        """Set columns and the update time, without erasing copies of the old text.

        Call this directly for a working note, which is the memory of a work's progress. A note changes at every turn,
        which is too often to erase its old text each time, so that is left to the background purge.
        """
        self.mark(memory, updated_at=instant(), **values)

    def mark(self, memory: str, **marks: Any) -> None:
        """Set status columns, such as `review` or `replaced_by`, without changing the memory's update time."""
        with self._changing() as revision:
            self.db.execute(memories.update().filter_by(id=memory).values(revision=revision, **marks))

    def mark_promoted(self, memory: str, card: str) -> None:
        self.mark(memory, card=card, review="kept")

    def mark_recalled(self, ids: Collection[str]) -> None:
        """Record that these memories were given to an agent, so that they do not count as unused.

        To save writes, each memory's time is updated at most once a day.
        """
        not_recalled_today = memories.c.id.in_(ids) & (sa.func.coalesce(memories.c.recalled_at, "") < instant()[:10])
        if ids and self.db.row(sa.select(memories.c.id).where(not_recalled_today)):
            with if_there_is_room():
                self.db.execute(memories.update().where(not_recalled_today).values(recalled_at=instant()))

    def decline(self, memory: str, offer: Offer) -> None:
        """Record that review should not make this offer for an instruction again."""
        with self.db.write():
            answered = self.db.value(sa.select(memories.c.answered_offers).filter_by(id=memory))
            self.mark(memory, answered_offers=[*(answered or ()), offer])

    def move_project(self, old: str, new: str) -> None:
        for row in self.db.rows(sa.select(memories.c.id).filter_by(namespace=PROJECT_PREFIX + old)):
            self.mark(row.id, namespace=PROJECT_PREFIX + new)

    def follow_cards(self, present_path: Callable[[str], str]) -> None:
        """Update memories' references to cards that have moved. `present_path` maps an old path to the current one."""
        for column in (memories.c.card, memories.c.contradicts, memories.c.overtaken_by):
            for memory, path in self.db.rows(sa.select(memories.c.id, column).where(column.is_not(None))):
                if (new_path := present_path(path)) != path:
                    self.mark(memory, **{column.name: new_path})

    def reindex(self, memory: str) -> None:
        """Rebuild a memory's tag rows and search entry after its row was changed directly."""
        with self.db.write():
            self.db.execute(memory_tags.delete().filter_by(memory=memory))
            self._index_tags(memory, self.db.value(sa.select(memories.c.tags).filter_by(id=memory)) or ())
            self.mark(memory)  # This only gives it a new revision, which makes the search index read it again.

    def delete(self, ref: str, *, base_rev: str | None = None, by: Actor) -> None:
        """Erase a memory, and restore the older memories that it had replaced, which may have been right after all.

        The older memories are not restored if the erased memory is a person's instruction or is itself superseded. If
        the erased memory has a replacement, they are marked as replaced by that replacement.
        """
        with self.db.write():
            memory = self._get_for_edit(ref, by, base_rev)
            for row in self.db.rows(sa.select(memories.c.id).filter_by(replaced_by=memory.id)):
                if memory.replaced_by or not (memory.is_instruction or memory.standing == "superseded"):
                    self.mark(row.id, replaced_by=memory.replaced_by)
            self.withdraw([memory])

    def withdraw(self, unwanted: Collection[Memory]) -> None:
        """Erase memories, and notify the `on_withdrawal` listeners."""
        with self.db.write():
            for memory in unwanted:
                self._notify_withdrawal(memory, remaining="")
            self.erase([memory.id for memory in unwanted])

    def erase(self, ids: Collection[str]) -> None:
        """Erase memories permanently, including from the database's free pages and write-ahead log."""
        if not ids:
            return
        with self.db.write():
            for memory in ids:
                with self._changing() as revision:
                    source = (memories.c.owner, memories.c.fingerprint)
                    if deleted := self.db.row(memories.delete().filter_by(id=memory).returning(*source)):
                        self.db.insert(erasures, revision=revision, memory=memory, **deleted._mapping)
            self.db.after_commit(self.destroy_copies)

    def erase_expired(self) -> None:
        """Erase the expired memories, which queries have already hidden since they expired."""
        self.erase([row.id for row in self.db.rows(sa.select(memories.c.id).where(memories.c.expires_at <= instant()))])

    def erase_quotes_of(self, round: str) -> None:
        """Erase the words that memories quote from one round (entry) of a conversation."""
        with self.db.write():
            for row in self.db.rows(memories.select().filter_by(round=round)):
                # Without the person's words, an instruction is only an agent's sentence, so it now needs review.
                self.mark(row.id, quote=None, review=row.review or ("pending" if row.said_at else None))
            self.db.after_commit(self.destroy_copies)

    def destroy_copies(self) -> None:
        """Remove what remains of erased text from the database's files, and have the `erased` listeners do likewise."""
        self.db.scrub()
        self.erased.fire()

    @contextmanager
    def _changing(self) -> Iterator[int]:
        """Open a transaction, yield the next revision number, and fire `changed` after the commit."""
        with self.db.write():
            self.db.after_commit(self.changed.fire)
            self._revision += 1
            yield self._revision

    def _read_instructions(self) -> list[Memory]:
        return list(map(memory_in, self.db.rows(memories.select().where(IS_INSTRUCTION))))

    def _notify_withdrawal(self, memory: Memory, remaining: str) -> None:
        for listener in self.on_withdrawal:
            self.db.after_commit(partial(listener, memory, remaining))

    def _memories_for(self, rows: Iterable[Any], by: Actor) -> list[Memory]:
        """Convert rows to memories for a caller.

        If the caller is in a work, record any private text, so that it is masked if the work's conversation repeats it.
        """
        found = [memory_in(row) for row in rows]
        self._withheld.add_for_reader(by, (text for each in found if not each.shared for text in texts_of(each)))
        return found

    def _get_for_edit(self, ref: str, by: Actor, base_rev: str | None) -> Memory:
        """Return a memory, or raise if the caller may not change it or it has changed since `base_rev`."""
        memory = self.get(ref, by=by)
        require_may_edit(memory, by)
        check_base(memory, base_rev)
        return memory

    def _index_tags(self, memory: str, tags: Collection[str]) -> None:
        if rows := [{"memory": memory, "tag": tag} for tag in set(map(fold, tags))]:
            with self.db.write() as connection:
                connection.execute(memory_tags.insert(), rows)


def texts_of(memory: Memory) -> list[str]:
    """Return the forms in which a conversation might repeat a memory."""
    return [memory.content, memory.quote or "", " ".join([memory.content, *memory.tags]), memory.earlier_content or ""]
