"""This child process runs the model. It answers each JSON list of texts with their vectors, concatenated as bytes."""

import json
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path

from memorytalk.knowledge.recall.embedding.cache import Prepared
from memorytalk.knowledge.recall.embedding.child.encoder import Encoder, Vectors
from memorytalk.knowledge.recall.embedding.process import die_with_parent

_MOST_THREADS = 4


def serve(folder: Path, queries: Connection, documents: Connection) -> None:
    """Load the model, and answer queries and documents on separate threads.

    The first message on `documents` is empty if the model has loaded, and is otherwise the error.
    """
    try:
        if not (prepared := Prepared.read(folder)):
            raise FileNotFoundError("Some of its files are missing.")
        encoder = Encoder(folder, prepared.usage)
    except Exception as error:  # noqa: BLE001 - `tokenizers` raises nothing narrower.
        documents.send_bytes(f"The model does not load: {error} Delete {folder} to have it prepared again.".encode())
        return
    documents.send_bytes(b"")
    threading.Thread(target=_answer, args=(queries, lambda texts: encoder.query(texts[0])), daemon=True).start()
    # On Linux this affects only this thread and those that it starts, so queries still run at normal priority.
    os.nice(10)
    threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    _answer(documents, lambda texts: encoder.documents(texts, threads))


def _answer(pipe: Connection, embed: Callable[[list[str]], Vectors]) -> None:
    try:
        while True:
            pipe.send_bytes(embed(json.loads(pipe.recv_bytes())).tobytes())
    finally:
        # End the whole process, or the server would think it healthy while one pipe is dead.
        os._exit(1)


if __name__ == "__main__":
    die_with_parent()
    serve(Path(sys.argv[1]), Connection(int(sys.argv[2])), Connection(int(sys.argv[3])))
