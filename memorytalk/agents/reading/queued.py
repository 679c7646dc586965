"""Recover the messages that a person typed while the agent was busy.

The agent queues such a message, and writes a record of that to the transcript. When it gets to the message, it usually
writes it again as an ordinary message, and we read it there. Sometimes it does not, and then the record that queued the
message is the only copy.

Our copy of the queue is saved in the reader's notes (its state between lines). Secrets in the notes are not masked, so
the queue stores no text, only each record's offset in the file and a digest of its message.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from memorytalk.agents.reading.events import Event, Said, ToolCalled, TurnEnded, TurnStarted
from memorytalk.agents.reading.values import Notes

_MOST_MESSAGES = 100


@dataclass(frozen=True)
class QueueChange:
    """A reader yields a queue change for each record about the queue. These are its actions:

    queued: the message was put in the queue.
    dequeued: it was taken out to start a turn.
    absorbed: it was taken into the turn that is under way.
    withdrawn: the person took it back.
    written: the transcript has it as an ordinary message.
    """

    at_ns: int
    action: Literal["queued", "dequeued", "absorbed", "withdrawn", "written"]
    # The text is empty if the record does not name a message. The action then applies to the oldest queued message.
    text: str
    # Notifications and commands wait in the same queue, but are not stored as a person's messages.
    is_typed: bool = True


@dataclass(frozen=True)
class Unwritten:
    """This locates the record that queued a message which the transcript never repeats as an ordinary message."""

    offset: int
    directory: str | None


class MessageQueue:
    """The message queue mirrors the agent's own queue, and stores its state in the reader's notes.

    A message's `place` is the last action that moved it. Its `state` is `unread` until we recover its text (`read`) or
    the transcript repeats it (`written`). A message that nobody typed is `ignored`.
    """

    def __init__(self, notes: Notes) -> None:
        self._notes = notes

    @property
    def _messages(self) -> list[dict[str, Any]]:
        messages: list[dict[str, Any]] = self._notes.get("queue", [])
        return messages

    def apply(self, change: QueueChange, offset: int, directory: str | None) -> bool:
        """Update the queue, and return whether the record only repeats a message that we have already recovered."""
        digest = zlib.crc32(change.text.strip().encode(errors="replace"))
        if change.action == "queued":
            message = {"digest": digest, "offset": offset, "directory": directory, "place": "queued"}
            message["state"] = "unread" if change.is_typed else "ignored"
            self._notes["queue"] = [*self._messages, message][-_MOST_MESSAGES:]
            return False
        if change.action == "written":
            return self._mark_written(digest)
        queued_messages = (each for each in self._messages if each["place"] == "queued")
        if taken := next((each for each in queued_messages if not change.text or each["digest"] == digest), None):
            taken["place"] = change.action
        return False

    def due_before(self, event: Event) -> Iterator[Unwritten]:
        """Yield the unwritten messages that the agent has evidently acted on by the time of this event."""
        if isinstance(event, ToolCalled) or (isinstance(event, Said) and event.role == "assistant"):
            yield from self._take_unread("dequeued", "absorbed")
            # The agent has answered, so the messages that have left the queue need no more tracking.
            if self._messages:
                self._notes["queue"] = [each for each in self._messages if each["place"] == "queued"]
        elif isinstance(event, TurnStarted | TurnEnded):
            yield from self._take_unread("absorbed")

    def remaining(self) -> Iterator[Unwritten]:
        """Yield all the messages that are still unread. Call this when the conversation is over."""
        return self._take_unread("queued", "dequeued", "absorbed")

    def _mark_written(self, digest: int) -> bool:
        for message in self._messages:
            if message["digest"] == digest and message["state"] != "written" and message["place"] != "withdrawn":
                was_read = message["state"] == "read"
                message["state"] = "written"
                return bool(was_read)
        # No digest matched. Several messages that start a turn together are written as one, and a paste may have been
        # expanded, so assume that this record covers every dequeued message.
        for message in self._messages:
            if message["place"] == "dequeued":
                message["state"] = "written"
        return False

    def _take_unread(self, *places: str) -> Iterator[Unwritten]:
        for message in self._messages:
            if message["place"] in places and message["state"] == "unread":
                message["state"] = "read"
                yield Unwritten(message["offset"], message["directory"])
