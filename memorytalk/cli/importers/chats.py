"""Convert a chat from another app into memories, one for each message, in order."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from memorytalk.base.values.imports import ForeignMemory, SkippedRecord
from memorytalk.cli.importers.records import MALFORMED, label, moment, reason, storable


@dataclass(frozen=True)
class ImportedMessage:
    role: Literal["user", "assistant"]
    text: str
    time: object


@dataclass(frozen=True, kw_only=True)
class ImportedChat:
    tool: str
    id: str
    title: object
    started: object
    # The chat's location in the export, for the report of skipped records.
    where: str

    def memories(
        self, messages: Iterable[tuple[str, Any]], read: Callable[[Any], ImportedMessage | None]
    ) -> Iterator[ForeignMemory | SkippedRecord]:
        """Yield the memories for `messages`, which are pairs of an id and a raw message.

        `read` parses a raw message, and returns None if that message is to be left out.
        """
        title = label(self.title)
        time = self.started  # A message with no time of its own gets that of the previous message.
        for name, raw in messages:
            record = f"{self.where} ({label(title, 40)!r}), message {label(name)}"
            try:
                if (message := read(raw)) is None:
                    continue
                memory = ForeignMemory(
                    record=record,
                    fingerprint=f"{self.id}/{name}",
                    content=message.text,
                    type="episodic",
                    tool=self.tool,
                    session=self.id,
                    created_at=moment(message.time or time),
                    tags=[self.tool, "chat"],
                    metadata={"role": message.role, "title": title},
                )
                time = memory.created_at
                yield from storable(memory)
            except MALFORMED as error:
                yield SkippedRecord(record, reason(error))
