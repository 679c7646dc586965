"""This child process downloads or copies a model, converts it to ONNX, and stores it in the cache.

It sends progress messages to the server through a pipe as strings, and a failure as an exception object.
"""

import fcntl
import hashlib
import os
import shutil
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

import onnx

from memorytalk.base.phrases import Phrase
from memorytalk.errors import Invalid, MemoryTalkError, PlatformFailure
from memorytalk.knowledge.recall.embedding.cache import CHOOSE_ANOTHER, GRAPH, TOKENIZER, WEIGHTS, Prepared, Usage
from memorytalk.knowledge.recall.embedding.child import bert, hub
from memorytalk.knowledge.recall.embedding.child.encoder import Encoder
from memorytalk.knowledge.recall.embedding.child.layout import SAFETENSORS, choose_weights, read_json, read_usage
from memorytalk.knowledge.recall.embedding.child.memory import return_free_memory
from memorytalk.knowledge.recall.embedding.process import die_with_parent


def prepare(source: str, folder: Path, report: Callable[[str], None]) -> None:
    """Put a model into the cache, unless it is there already.

    The model is built in a draft folder and renamed into place, so a killed process leaves only drafts, which the next
    run removes.
    """
    lock, downloads, draft = (folder.with_name(f".{folder.name}.{end}") for end in ("lock", "downloads", "draft"))
    folder.parent.mkdir(parents=True, exist_ok=True)
    with lock.open("w") as lock_file:
        fcntl.flock(lock_file, fcntl.LOCK_EX)
        if Prepared.read(folder):
            return
        is_local = Path(source).is_absolute()
        if not is_local:
            hub.download(source, downloads, report)
        report(Phrase("index.preparing", "preparing {}", source))
        shutil.rmtree(draft, ignore_errors=True)
        try:
            _build(Path(source) if is_local else downloads, draft, Path(source).name)
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
        finally:
            for leftover in (draft, downloads):
                shutil.rmtree(leftover, ignore_errors=True)


def _build(source: Path, draft: Path, name: str) -> None:
    files = [str(path.relative_to(source)) for path in (*source.glob("*"), *source.glob("onnx/*"))]
    weights = source / choose_weights(files)
    usage = read_usage(source)
    draft.mkdir()
    shutil.copyfile(source / TOKENIZER, draft / TOKENIZER)
    _write_graph(weights, draft)
    return_free_memory()
    # Run the model once, so that a broken model raises an error here and is never cached.
    Encoder(draft, usage).query("Only a model that runs is worth keeping.")
    Prepared(draft, f"{name}@{_digest(draft, usage)}", usage).write()


def _write_graph(weights: Path, draft: Path) -> None:
    if weights.name == SAFETENSORS:
        config = read_json(weights.with_name("config.json"))
        bert.check_convertible(config)
        graph = bert.convert(weights, config)
    else:
        graph = onnx.load(weights)
    # Weights in a separate file are memory-mapped, so the rows of unused words cost no memory.
    onnx.save(graph, draft / GRAPH, save_as_external_data=True, location=WEIGHTS)


def _digest(folder: Path, usage: Usage) -> str:
    digest = hashlib.sha256(repr(usage).encode())
    for name in (GRAPH, WEIGHTS, TOKENIZER):
        with (folder / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]


def main(source: str, folder: Path, server_pipe: Connection) -> None:
    try:
        prepare(source, folder, server_pipe.send)
    except MemoryTalkError as error:
        server_pipe.send(error)
    except OSError as error:
        hint = Phrase(
            "index.check_space", "Check the free space and permissions, or set MEMORY_TALK_MODELS to another folder."
        )
        server_pipe.send(
            PlatformFailure(Phrase("index.not_prepared", "{} could not be prepared: {}.", source, error), hint=hint)
        )
    except Exception as error:  # noqa: BLE001 - Each library has its own errors for a damaged file.
        server_pipe.send(
            Invalid(
                Phrase("index.unusable_model", "{} is not a usable model: {}.", source, repr(error)[:300]),
                hint=CHOOSE_ANOTHER,
            )
        )


if __name__ == "__main__":
    die_with_parent()
    os.nice(10)
    main(sys.argv[1], Path(sys.argv[2]), Connection(int(sys.argv[3]), readable=False))
