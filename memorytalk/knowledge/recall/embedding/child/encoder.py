"""Load a prepared model into ONNX Runtime, and embed texts with it."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from itertools import groupby
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray

from memorytalk.knowledge.recall.embedding.cache import GRAPH, Usage
from memorytalk.knowledge.recall.embedding.child.memory import return_free_memory
from memorytalk.knowledge.recall.embedding.child.tokenizer import Tokens, load_tokenizer

Vectors = NDArray[np.float32]

# A batch has at most this many tokens in total, unless it is a single longer text.
_BATCH_TOKENS = 256


class Encoder:
    def __init__(self, folder: Path, usage: Usage) -> None:
        self._usage = usage
        self._tokenizer = load_tokenizer(folder, usage.window)
        return_free_memory()
        options = onnxruntime.SessionOptions()
        # With one thread, inference runs on the caller's thread, and so has that thread's priority.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        return_free_memory()

    def query(self, text: str) -> Vectors:
        return self._run([self._tokenize(self._usage.query_prefix, text)])

    def documents(self, texts: Sequence[str], threads: Executor) -> Vectors:
        tokenized = [self._tokenize(self._usage.document_prefix, text) for text in texts]
        order = np.argsort([len(each) for each in tokenized], kind="stable")
        vectors = np.concatenate(list(threads.map(self._run, _batches([tokenized[at] for at in order]))))
        return vectors[np.argsort(order)]  # Undo the sort by length.

    def _tokenize(self, prefix: str, text: str) -> Tokens:
        return self._tokenizer(prefix + (text.lower() if self._usage.lower_case else text))

    def _run(self, batch: Sequence[Tokens]) -> Vectors:
        ids = np.array(batch, dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0].astype(np.float32)
        # Three dimensions mean a vector for each token. Otherwise the model has already pooled them.
        vectors = self._pool(output) if output.ndim == 3 else output
        unit: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
        return unit

    def _pool(self, tokens: Vectors) -> Vectors:
        match self._usage.pooling:
            case "cls":
                return tokens[:, 0]
            case "last":
                return tokens[:, -1]
            case "max":
                return np.asarray(tokens.max(axis=1))
            case "mean":
                return np.asarray(tokens.mean(axis=1))


def _batches(by_length: Sequence[Tokens]) -> Iterator[Sequence[Tokens]]:
    """Group texts of the same length into batches, so that no time is spent on padding.

    With int8 quantisation, a text's vector varies slightly with the other texts in its batch, but not enough to affect
    the quality of a ranking.
    """
    for length, group in groupby(by_length, len):
        alike = list(group)
        size = max(_BATCH_TOKENS // length, 1)
        yield from (alike[start : start + size] for start in range(0, len(alike), size))
