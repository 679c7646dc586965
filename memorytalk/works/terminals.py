"""Typing into a worklet and reading its screen."""

import secrets
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from memorytalk import limits
from memorytalk.actor import Actor
from memorytalk.errors import Conflict, Gone, Invalid, TooLarge
from memorytalk.models.works import Delivery, Screen
from memorytalk.text import printable, tidy
from memorytalk.trace.store import Place, Trace
from memorytalk.worklets.tmux import Pane
from memorytalk.works.worklets import Worklets


class Terminals:
    def __init__(self, worklets: Worklets, trace: Trace) -> None:
        self._worklets, self._tmux, self._trace = worklets, worklets.tmux, trace
        self._typists: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()

    def send(self, work: str, ref: str, text: str, *, submit: bool, paste: bool, by: Actor) -> Delivery:
        text = _typeable(text)
        record, pane = self._live(work, ref)
        with self._typists.setdefault(record.id, threading.Semaphore()):
            if text:
                # Typed, a line end would submit and a tab would complete.
                self._tmux.paste(pane, text, bracketed=paste or "\n" in text or "\t" in text)
            if submit:
                self._tmux.press(pane, ["Enter"])
        return self._delivered(record, "paste" if paste else "text", text, by)

    def press(self, work: str, ref: str, keys: Sequence[str], *, by: Actor) -> Delivery:
        if not keys:
            raise Invalid("No key was given.", hint="Name one, such as Enter, Escape or C-c.")
        record, pane = self._live(work, ref)
        with self._typists.setdefault(record.id, threading.Semaphore()):
            self._tmux.press(pane, keys)
        return self._delivered(record, "keys", " ".join(keys), by)

    def screen(self, work: str, ref: str, *, history: int = 0) -> Screen:
        with suppress(Gone):
            return Screen(
                text=self._tmux.screen(self._live(work, ref)[1], history=history), state="idle", exit_code=None
            )
        record = self._worklets.record(work, ref)
        return Screen(text=record.last_screen or "", state="exited", exit_code=record.exit_code)

    def _live(self, work: str, ref: str) -> tuple[Any, Pane]:
        panes = self._worklets.notice_exits(work)
        record = self._worklets.record(work, ref)
        if record.cwd is None:
            raise Conflict(f"Worklet {record.id} is a web page, with no terminal.", hint=f"Open {record.url}.")
        if record.id not in panes:
            code = "" if record.exit_code is None else f" with code {record.exit_code}"
            raise Gone(
                f"Worklet {record.id} is gone: its program has ended{code}.",
                hint="`memory.talk work screen` shows how, and `memory.talk work resume` starts it again.",
            )
        return record, panes[record.id]

    def _delivered(self, record: Any, kind: str, text: str, by: Actor) -> Delivery:
        """The text itself is not kept: it may be a password."""
        input_id = secrets.token_hex(8)
        attributes = {"memorytalk.input.id": input_id, "memorytalk.input.kind": kind}
        self._trace.point(
            Place(record.work, record.id),
            "worklet.input",
            {**attributes, "memorytalk.input.length": len(text)},
            by=by.name,
        )
        return Delivery(input_id=input_id, state="idle")


def _typeable(text: str) -> str:
    if len(text.encode()) > limits.INPUT_BYTES:
        raise TooLarge(f"Input is limited to {limits.INPUT_BYTES:,} bytes.", hint="Put the text in a file.")
    text = tidy(text)
    if printable(text) != text:  # An escape sequence could end the paste early and run the rest as keys.
        raise Invalid("The text holds control characters.", hint="Press keys with `memory.talk work key`.")
    return text
