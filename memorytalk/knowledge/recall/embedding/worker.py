"""Talk to the child process that runs the embedding model, from the server's side."""

import json
import threading
import time
from collections.abc import Mapping, Sequence
from multiprocessing import Pipe

from memorytalk.errors import PlatformFailure
from memorytalk.knowledge.recall.embedding.cache import Prepared
from memorytalk.knowledge.recall.embedding.process import Child

# A query gives up if the worker has not answered within this time.
_QUERY_SECONDS = 0.3
# Queries wait for a loading worker until this many seconds after its start. With a longer wait, the hook that an agent
# runs at each prompt would time out.
_LOAD_SECONDS = 0.75
_TEXTS_PER_REQUEST = 512
# A text is cut to this many characters for each token that the model reads. The model would ignore the rest, and
# tokenising all of a huge text would cost time and memory.
_CHARACTERS_PER_TOKEN = 24


class Worker:
    """A worker is the server's handle on the child process.

    Queries and documents use separate pipes, so that a query never waits for a batch of documents.
    """

    def __init__(self, model: Prepared, environment: Mapping[str, str]) -> None:
        self._longest_text = model.usage.window * _CHARACTERS_PER_TOKEN
        self._queries, child_queries = Pipe()
        self._documents, child_documents = Pipe()
        with child_queries, child_documents:
            descriptors = child_queries.fileno(), child_documents.fileno()
            self._child = Child("serve", model.folder, *descriptors, environment=environment, share=descriptors)
        self._query_lock, self._documents_lock = threading.Lock(), threading.Lock()
        self._answer_is_late = False
        self._loaded = False
        self._load_ended = threading.Event()
        self.load_failure = ""
        self.used_at = self._started_at = time.monotonic()
        threading.Thread(target=self._await_loading, name="embedding worker", daemon=True).start()

    @property
    def is_running(self) -> bool:
        return self._child.is_running

    @property
    def is_awake(self) -> bool:
        return self._loaded and self.is_running

    @property
    def is_busy(self) -> bool:
        return not self._load_ended.is_set() or self._documents_lock.locked()

    def query(self, text: str) -> bytes | None:
        """Return a text's vector, or None if the worker is still loading, answers too slowly or has died."""
        self._load_ended.wait(self._started_at + _LOAD_SECONDS - time.monotonic())
        deadline = time.monotonic() + _QUERY_SECONDS
        if not self._loaded or not self._query_lock.acquire(timeout=_QUERY_SECONDS):
            return None
        try:
            # If the previous query timed out, its answer is still to come, and must be discarded first.
            if self._answer_is_late and self._answer_by(deadline) is None:
                return None
            self._queries.send_bytes(self._request([text]))
            return self._answer_by(deadline)
        except (EOFError, OSError):
            return None
        finally:
            self._query_lock.release()

    def documents(self, texts: Sequence[str]) -> list[bytes]:
        vectors: list[bytes] = []
        with self._documents_lock:
            self._load_ended.wait()
            try:
                for start in range(0, len(texts), _TEXTS_PER_REQUEST):
                    part = texts[start : start + _TEXTS_PER_REQUEST]
                    self._documents.send_bytes(self._request(part))
                    answer = self._documents.recv_bytes()
                    size = len(answer) // len(part)
                    vectors += [answer[at : at + size] for at in range(0, len(answer), size)]
            except (EOFError, OSError):
                self.end()
                raise PlatformFailure(
                    "The embedding worker stopped.", hint="Try again. If it keeps stopping, check the free memory."
                ) from None
            self.used_at = time.monotonic()
        return vectors

    def end(self) -> None:
        self._child.end()

    def _await_loading(self) -> None:
        try:
            # The child's first message is empty if the model has loaded, and is otherwise the error.
            self.load_failure = self._documents.recv_bytes().decode()
            self._loaded = not self.load_failure
        except (EOFError, OSError):
            self.end()
        finally:
            self.used_at = time.monotonic()
            self._load_ended.set()

    def _answer_by(self, deadline: float) -> bytes | None:
        """Return the next answer to a query, or None if it has not arrived by the deadline."""
        # Remember a timeout, so that the late answer is not mistaken for the next query's.
        self._answer_is_late = not self._queries.poll(max(deadline - time.monotonic(), 0))
        return None if self._answer_is_late else self._queries.recv_bytes()

    def _request(self, texts: Sequence[str]) -> bytes:
        # The tokenizer refuses lone surrogates.
        return json.dumps([text[: self._longest_text] for text in texts], ensure_ascii=False).encode(errors="replace")
