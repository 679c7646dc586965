"""Manage the embedding model for the server: prepare it once, run it in a worker process, and retry after failures.

The worker stays loaded, unless MEMORY_TALK_EMBEDDINGS_IDLE is set to stop it when it is idle.
"""

import logging
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Literal

from memorytalk.base.background import Signal
from memorytalk.base.phrases import Phrase, combined
from memorytalk.base.settings import Settings
from memorytalk.errors import MemoryTalkError, PlatformFailure
from memorytalk.knowledge.recall.embedding.cache import Prepared, cache_folder, find_source
from memorytalk.knowledge.recall.embedding.process import Child
from memorytalk.knowledge.recall.embedding.worker import Worker

log = logging.getLogger(__name__)

State = Literal["ready", "loading", "off"]

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_DEFAULT_WINDOW = 128
_NEVER = sys.maxsize
# After a failure, the next attempt waits for a pause, in seconds, that doubles each time.
_FIRST_PAUSE, _LONGEST_PAUSE = 10.0, 1800.0


class Embedder:
    """An embedder turns texts into float32 vectors of unit length, as bytes. `changed` fires when `state` changes."""

    def __init__(self, settings: Settings) -> None:
        self.changed = Signal()
        self._settings = settings
        self._choice = settings.text("EMBEDDINGS", DEFAULT_MODEL)
        self._idle_seconds = settings.number("EMBEDDINGS_IDLE", _NEVER, least=1)
        self._prepared: Prepared | None = None
        self._preparer: Child | None = None
        self._worker: Worker | None = None
        self._children_lock, self._maintenance_lock = threading.Lock(), threading.Lock()
        self._retry_at = 0.0
        self._pause = _FIRST_PAUSE
        self._stopped = self._choice.lower() == "off"
        self._state: State = "off" if self._stopped else "loading"
        self._detail: str = (
            Phrase(
                "index.switched_off",
                "MEMORY_TALK_EMBEDDINGS is `off`. Unset it and restart the server to search by meaning.",
            )
            if self._stopped
            else Phrase("index.preparing", "preparing {}", self._choice)
        )

    @property
    def state(self) -> State:
        return self._state

    @property
    def detail(self) -> str:
        """Return the progress while loading, the model's name when ready, or why it is off and what to do."""
        return self._detail

    @property
    def model(self) -> str | None:
        """Return the identity of the prepared model. Vectors are comparable only if they come from the same model."""
        return self._prepared.identity if self._prepared else None

    @property
    def window(self) -> int:
        """Return about how many tokens of a text the model reads."""
        return self._prepared.usage.window if self._prepared else _DEFAULT_WINDOW

    @property
    def is_awake(self) -> bool:
        """Return whether a worker is running and has loaded the model."""
        worker = self._worker
        return worker is not None and worker.is_awake

    def maintain(self) -> None:
        """Stop a worker that is idle or has failed.

        If the model is not ready, prepare it and start a worker. Preparing may take minutes, so a background job calls
        this.
        """
        with self._maintenance_lock:
            self._stop_idle_worker()
            if self._stopped or self._state == "ready" or time.monotonic() < self._retry_at:
                return
            try:
                self._prepared = self._prepare()
            except MemoryTalkError as error:
                self._fail(combined("{} {}", error.message, error.hint))
            except (OSError, RuntimeError) as error:
                self._fail(
                    Phrase(
                        "index.model_unreadable",
                        "{} cannot be read: {} Check MEMORY_TALK_EMBEDDINGS.",
                        self._choice,
                        error,
                    )
                )
            else:
                self._report("ready", self._choice)
                with suppress(PlatformFailure):  # The next query tries again.
                    self._ensure_worker()

    def query(self, text: str) -> bytes | None:
        """Return the text's vector, starting the worker if necessary.

        Return None if the model is not ready or does not answer quickly, because an agent's hook may be waiting.
        """
        try:
            return self._ensure_worker().query(text)
        except PlatformFailure:
            return None

    def documents(self, texts: Sequence[str]) -> list[bytes]:
        """Embed texts at low priority, and block until all are done."""
        return self._ensure_worker().documents(texts) if texts else []

    def close(self) -> None:
        with self._children_lock:
            self._stopped = True
            self._state, self._detail = "off", "The server is stopping."
            for child in (self._preparer, self._worker):
                if child:
                    child.end()

    def _prepare(self) -> Prepared:
        source = find_source(self._choice)
        folder = cache_folder(self._settings, source)
        if not Prepared.read(folder):
            self._run_preparer(source, folder)
        if prepared := Prepared.read(folder):
            return prepared
        raise PlatformFailure(
            Phrase("index.cut_short", "Preparing {} was cut short.", source),
            hint=Phrase("index.check_memory", "Check the free memory; it is tried again."),
        )

    def _run_preparer(self, source: Path | str, folder: Path) -> None:
        messages, child_end = Pipe(duplex=False)
        with child_end, self._children_lock:
            if self._stopped:
                return
            descriptor, environment = child_end.fileno(), self._settings.environment
            self._preparer = Child("prepare", source, folder, descriptor, environment=environment, share=[descriptor])
        try:
            with messages, suppress(EOFError):
                # The child sends progress as strings and a failure as an exception. On success it closes the pipe.
                while isinstance(message := messages.recv(), str):
                    self._report("loading", message)
                raise message
        finally:
            self._preparer.end()

    def _ensure_worker(self) -> Worker:
        with self._children_lock:
            if self._state != "ready" or not self._prepared:
                raise PlatformFailure("The embedding model is not ready.", hint=self._detail)
            # A worker that failed to load the model is not replaced until `maintain` has reported the failure.
            # Otherwise every query would start another worker.
            if not self._worker or not (self._worker.is_running or self._worker.load_failure):
                if self._worker:
                    self._worker.end()
                try:
                    self._worker = Worker(self._prepared, self._settings.environment)
                except OSError as error:
                    raise PlatformFailure(f"The embedding worker cannot start: {error}", hint="Try again.") from error
            self._worker.used_at = time.monotonic()
            return self._worker

    def _stop_idle_worker(self) -> None:
        with self._children_lock:
            worker = self._worker
            if not worker or worker.is_busy:
                return
            if worker.is_awake and time.monotonic() - worker.used_at < self._idle_seconds:
                return
            self._worker = None
        worker.end()
        if worker.load_failure:
            self._fail(worker.load_failure)

    def _fail(self, detail: str) -> None:
        self._retry_at = time.monotonic() + self._pause
        self._pause = min(self._pause * 2, _LONGEST_PAUSE)
        if detail != self._detail and not self._stopped:
            log.warning("Search by meaning is off. %s", detail)
        self._report("off", detail)

    def _report(self, state: State, detail: str) -> None:
        with self._children_lock:
            if self._stopped:
                return
            before = self._state
            self._state, self._detail = state, detail
        if state != before:
            self.changed.fire()
