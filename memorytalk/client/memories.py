"""`Client.memories` manages memories, instructions and works' notes, and imports and exports them.

A memory is something that was noticed but that the team has not agreed on, unlike a card. An instruction is a memory
that quotes what a person told an agent. A note is a short-lived memory of the progress of a work, which is one task.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from memorytalk.base.values.exchange import Imported, OnConflict
from memorytalk.base.values.memories import Erased, Memory, MemoryPage, MemoryType, Remembered
from memorytalk.base.values.metas import Meta
from memorytalk.base.values.recall import FoundMemories
from memorytalk.base.values.review import ActionName, Reviewed
from memorytalk.base.values.why import Uses
from memorytalk.client.connection import Connection, encoded_id
from memorytalk.client.metas import MetasClient
from memorytalk.client.works import work_route
from memorytalk.errors import Invalid, TooLarge

_BATCH_RECORDS = 200


def _route(memory: str, rest: str = "") -> str:
    return f"/memories/{encoded_id(memory, beside=('export', 'projects', 'search'))}{rest}"


@dataclass(frozen=True)
class MemoriesClient:
    _api: Connection

    def add(
        self,
        content: str,
        *,
        type: MemoryType | None = None,
        tags: Sequence[str] = (),
        project: str | None = None,
        directory: str | None = None,
        ttl: str | None = None,
        shared: bool | None = None,
        quote: str | None = None,
        paths: Sequence[str] = (),
        replaces: str | None = None,
    ) -> Remembered:
        """Save a memory.

        `project` defaults to the work's, or else to that of `directory` on the server's machine. "" means no project.
        """
        fields = {"type": type, "tags": tags, "project": project, "directory": directory, "ttl": ttl, "shared": shared}
        instruction = {"quote": quote, "paths": paths or None, "replaces": replaces}
        return self._api.send(Remembered, "POST", "/memories", content=content, **fields, **instruction)

    def page(
        self,
        *,
        type: MemoryType | None = None,
        tags: Sequence[str] = (),
        project: str | None = None,
        is_instruction: bool | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> MemoryPage:
        filters = {"type": type, "tag": tags, "project": project, "is_instruction": is_instruction}
        return self._api.get(MemoryPage, "/memories", limit=limit, offset=offset, **filters)

    def search(
        self,
        query: str,
        *,
        type: MemoryType | None = None,
        tags: Sequence[str] = (),
        project: str | None = None,
        is_instruction: bool | None = None,
        limit: int | None = None,
    ) -> FoundMemories:
        filters = {"type": type, "tag": tags, "project": project, "is_instruction": is_instruction}
        return self._api.get(FoundMemories, "/memories/search", q=query, limit=limit, **filters)

    def get(self, memory: str) -> Memory:
        return self._api.get(Memory, _route(memory))

    def uses(self, memory: str) -> Uses:
        """List the works and conversations whose agents were given a memory."""
        return self._api.get(Uses, _route(memory, "/uses"))

    def edit(
        self,
        memory: str,
        *,
        content: str | None = None,
        type: MemoryType | None = None,
        tags: Sequence[str] | None = None,
        project: str | None = None,
        ttl: str | None = None,
        shared: bool | None = None,
        paths: Sequence[str] | None = None,
        base_rev: str | None = None,
    ) -> Memory:
        """Change the given fields. Pass `project=""`, `ttl="never"` or `paths=[]` to clear that field."""
        fields = {"content": content, "type": type, "tags": tags, "project": project, "ttl": ttl, "shared": shared}
        return self._api.send(Memory, "PATCH", _route(memory), paths=paths, base_rev=base_rev, **fields)

    def delete(self, memory: str, *, with_round: bool = False) -> Erased:
        return self._api.request(Erased, "DELETE", _route(memory), query={"with_round": with_round or None})

    def review_queue(self) -> list[Memory]:
        """List the memories in the review queue, oldest first."""
        items = MetasClient(self._api).review_queue(kind="memory", context=False)
        return [item.memory for item in items if item.memory]

    def review(
        self,
        memory: str,
        action: ActionName,
        path: str | None = None,
        text: str | None = None,
        *,
        base_rev: str | None = None,
        insist: bool = False,
    ) -> Reviewed:
        """Take a review action. `path` names the card or issue to write; `text` is new wording or a question."""
        return MetasClient(self._api).review(memory, action, path, text, base_rev=base_rev, insist=insist)

    def prune(self, days: int, *, dry_run: bool = False) -> MemoryPage:
        return self._api.send(MemoryPage, "POST", "/memories/prune", days=days, dry_run=dry_run)

    def promote(
        self,
        memory: str,
        card: str | None = None,
        *,
        text: str | None = None,
        forbid: Sequence[str] = (),
        paths: Sequence[str] | None = None,
        insist: bool = False,
    ) -> Meta:
        """Make a card from a memory, named by its first words unless `card` is given. `forbid` adds a rule."""
        fields = {"card": card, "text": text, "forbid": forbid or None, "paths": paths, "insist": insist or None}
        return self._api.send(Meta, "POST", _route(memory, "/promote"), **fields)

    def note(self, work: str, text: str) -> Memory:
        return self._api.send(Memory, "POST", work_route(work, "/notes"), text=text)

    def notes(self, work: str, *, limit: int | None = None, offset: int = 0) -> MemoryPage:
        return self._api.get(MemoryPage, work_route(work, "/notes"), limit=limit, offset=offset)

    def export(self) -> dict[str, Any]:
        return self._api.get(dict[str, Any], "/memories/export")

    def import_records(self, records: Iterable[object], conflict: OnConflict = "skip") -> Imported:
        """Import any number of Open Memory Protocol objects. Error messages number the records from 1."""
        results = list(self.import_in_batches(records, conflict))
        return Imported(
            imported=sum(result.imported for result in results),
            skipped=sum(result.skipped for result in results),
            errors=[error for result in results for error in result.errors],
        )

    def import_in_batches(self, records: Iterable[object], conflict: OnConflict = "skip") -> Iterator[Imported]:
        """Do what `import_records` does, and yield the result of each request as it comes."""
        unsent_records = iter(records)
        offset = 0
        while batch := list(islice(unsent_records, _BATCH_RECORDS)):
            yield from self._import_batch(batch, offset, conflict)
            offset += len(batch)

    def _import_batch(self, batch: Sequence[object], offset: int, conflict: OnConflict) -> Iterator[Imported]:
        """Import a batch. If it is too large or is not strict JSON, halve it until the bad record is isolated."""
        try:
            result = self._api.send(Imported, "POST", "/memories/import", memories=batch, conflict=conflict)
        except (Invalid, TooLarge, UnicodeEncodeError) as error:
            if half := len(batch) // 2:
                yield from self._import_batch(batch[:half], offset, conflict)
                yield from self._import_batch(batch[half:], offset + half, conflict)
                return
            cause = "It holds half of a surrogate pair." if isinstance(error, UnicodeEncodeError) else error.message
            result = Imported(imported=0, skipped=0, errors=[f"Record 1: {cause}"])
        # The server numbers the records within this batch, so add the number of records that came before it.
        errors = [re.sub(r"(?<=^Record )\d+", lambda n: str(int(n[0]) + offset), error) for error in result.errors]
        yield Imported(imported=result.imported, skipped=result.skipped, errors=errors)
