"""Export and import memories in the format of the Open Memory Protocol (OMP)."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa

from memorytalk import __version__
from memorytalk.base.actor import Actor
from memorytalk.base.clock import instant
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import printable, shorten
from memorytalk.base.values.exchange import OMP_VERSION, Imported, OnConflict
from memorytalk.base.values.memories import Memory
from memorytalk.errors import Invalid, NotFound
from memorytalk.knowledge.memories.drafts import MEMORY_ID, Draft, InvalidField, checked_time, checked_values
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.memories.tables import memories as table

T = TypeVar("T")

_OMP_FIELDS = ("content", "type", "source", "tags", "namespace", "expires_at", "metadata")
_TIMES = ("created_at", "updated_at")
_BATCH_SIZE = 500
_LISTED_ERRORS = 10_000
# This query is built once, because building it costs more than running it.
_CLASHES = sa.select(table.c.id, table.c.owner, table.c.shared, table.c.content).where(
    (table.c.id == sa.bindparam("id"))
    | ((table.c.owner == sa.bindparam("owner")) & (table.c.fingerprint == sa.bindparam("fingerprint")))
)


def as_omp(memory: Memory) -> dict[str, Any]:
    """Convert a memory to an OMP object, leaving out our own fields, which the protocol's schema forbids."""
    return {name: getattr(memory, name) for name in ("id", *_OMP_FIELDS, *_TIMES)}


def export(memories: Memories, *, by: Actor) -> Iterator[Memory]:
    """Yield every memory that `by` may see, oldest first.

    The ids are read first, so that writes cannot shift a page.
    """
    for page in _batches(memories.visible_ids(by)):
        found = memories.by_ids(page, by=by)
        yield from (found[id] for id in page if id in found)


def export_json(memories: Memories, *, by: Actor) -> Iterator[str]:
    """Yield the text of an OMP export file in chunks."""
    head = {"omp_version": OMP_VERSION, "exported_at": instant(), "server": f"memory.talk {__version__}"}
    # Leave the object open, so that the memories can be streamed into it.
    yield json.dumps(head).removesuffix("}") + ', "memories": ['
    for number, page in enumerate(_batches(export(memories, by=by))):
        lines = (json.dumps(as_omp(memory), ensure_ascii=False) for memory in page)
        yield (",\n" if number else "\n") + ",\n".join(lines)
    yield "\n]}\n"


def import_memories(
    memories: Memories, records: Iterable[object], *, conflict: OnConflict = "skip", by: Actor
) -> Imported:
    """Import OMP records, with one transaction per batch. An interrupted import can be finished by running it again."""
    imported = skipped = failed = 0
    errors: list[str] = []
    for batch in _batches(enumerate(records, 1)):
        with memories.db.write():
            for number, record in batch:
                try:
                    was_stored = _import_one(memories, _draft(record), conflict, by)
                except (Invalid, NotFound) as error:
                    failed += 1
                    if failed <= _LISTED_ERRORS:
                        errors.append(printable(f"{_name(number, record)}: {error.message}"))
                else:
                    if was_stored:
                        imported += 1
                    else:
                        skipped += 1
    if failed > len(errors):
        errors.append(f"{failed - len(errors):,} more records could not be read.")
    return Imported(imported=imported, skipped=skipped, errors=errors)


def _draft(record: object) -> Draft:
    if not isinstance(record, Mapping):
        raise Invalid("A memory must be an object.")
    omp_fields: dict[str, Any] = {name: record[name] for name in _OMP_FIELDS if record.get(name) is not None}
    for name in ("content", "type", "source"):
        if name not in omp_fields:
            raise InvalidField(name, Phrase("memory_field.missing", "is missing"))
    values = checked_values(Draft(**omp_fields))
    times: dict[str, Any] = {name: checked_time(record[name], name) for name in _TIMES if record.get(name) is not None}
    id = record.get("id")
    # The fingerprint lets a later import recognize this record even if it had to be given a new id.
    identity = json.dumps(id or [omp_fields, times], sort_keys=True, default=str)
    return Draft(
        **values | times,
        id=id if isinstance(id, str) and MEMORY_ID.fullmatch(id) else None,
        fingerprint="omp:" + hashlib.sha256(identity.encode()).hexdigest()[:32],
    )


def _import_one(memories: Memories, draft: Draft, conflict: OnConflict, by: Actor) -> bool:
    """Store one imported memory, and return False if it was skipped. Another user's memory is never overwritten."""
    if draft.expires_at and draft.expires_at <= instant():
        return False
    with memories.db.read() as connection:
        clashes = connection.execute(
            _CLASHES, {"id": draft.id, "owner": by.name, "fingerprint": draft.fingerprint}
        ).all()
    own_id = next((row.id for row in clashes if row.owner == by.name), None)
    if own_id and conflict == "overwrite":
        memories.update(own_id, by=by, **{name: getattr(draft, name) for name in _OMP_FIELDS})
        if times := {name: time for name in _TIMES if (time := getattr(draft, name))}:
            memories.db.execute(table.update().filter_by(id=own_id).values(times))
        return True
    # An export also contains teammates' shared memories, which need no second copy.
    if conflict != "duplicate" and (own_id or any(row.shared and row.content == draft.content for row in clashes)):
        return False
    # The copy needs a new id. If the caller already has this record, the fingerprint remains with that first copy.
    if clashes:
        draft = replace(draft, id=None, fingerprint=None if own_id else draft.fingerprint)
    memories.add(draft, by=by)
    return True


def _name(number: int, record: object) -> str:
    id = record.get("id") if isinstance(record, Mapping) else None
    return f"Record {number} ({shorten(id)})" if id and isinstance(id, str) else f"Record {number}"


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, _BATCH_SIZE)):
        yield batch
