"""Load a model's tokenizer in little memory.

The `tokenizers` library takes 280 MB and over a second to load a multilingual Unigram vocabulary, which is a list of
pieces of words with their scores. But only the pieces that occur in a text can affect how that text is split. So the
vocabulary is stored as NumPy arrays, and for each text the library is given only the pieces that occur in it. The
resulting tokens are the same.
"""

import json
import os
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.models import Unigram

from memorytalk.knowledge.recall.embedding.cache import TOKENIZER

Tokens = list[int]

_VOCABULARY = "vocabulary.npz"


def load_tokenizer(folder: Path, window: int) -> Callable[[str], Tokens]:
    """Return a function from a text to its first `window` tokens.

    The first load of a Unigram tokenizer saves its vocabulary in `folder` as arrays, and later loads read only those.
    Any other tokenizer is loaded in full each time.
    """
    with suppress(OSError, EOFError, ValueError, BadZipFile), (folder / _VOCABULARY).open("rb") as file:
        return _UnigramTokenizer(np.load(file), window).tokenize
    full_tokenizer = _truncating(Tokenizer.from_file(str(folder / TOKENIZER)), window)
    if not (arrays := _vocabulary_arrays(full_tokenizer)):
        # Unlike `encode`, `encode_batch` lets other threads run meanwhile.
        return lambda text: list(full_tokenizer.encode_batch([text])[0].ids)
    with suppress(OSError):  # The cache may be read-only.
        np.savez(draft := folder / f".{os.getpid()}.npz", **arrays)
        draft.replace(folder / _VOCABULARY)
    return _UnigramTokenizer(arrays, window).tokenize


def _truncating(tokenizer: Tokenizer, window: int) -> Tokenizer:
    tokenizer.no_padding()
    tokenizer.enable_truncation(window)
    return tokenizer


def _vocabulary_arrays(tokenizer: Tokenizer) -> dict[str, Any] | None:
    """Export a Unigram tokenizer as arrays.

    Return None for any other kind, or if it has tokens outside its vocabulary.
    """
    if not isinstance(tokenizer.model, Unigram):
        return None
    config = json.loads(tokenizer.to_str())
    model = config["model"]
    vocabulary = model["vocab"]
    added_ids = [token["id"] for token in config["added_tokens"]]
    if model.get("byte_fallback") or model["unk_id"] is None or max(added_ids, default=0) >= len(vocabulary):
        return None
    pieces = np.array([piece.encode() for piece, _ in vocabulary])
    scores = np.array([score for _, score in vocabulary])
    # Every text needs the pieces with these ids: the unknown token, which comes first, the added tokens, and the rarest
    # piece, from whose score the library derives the score of an unknown character.
    always = list(dict.fromkeys([model["unk_id"], *added_ids, int(scores.argmin())]))
    model.update(unk_id=0, vocab=[vocabulary[each] for each in always])
    return {
        "config": np.array(json.dumps(config).encode()),
        "longest": np.array(max(len(piece) for piece, _ in vocabulary)),
        "always": np.array(always),
        "pieces": pieces,
        "scores": scores,
        "order": np.argsort(pieces, kind="stable"),
    }


class _UnigramTokenizer:
    """This tokenizer builds a tiny Unigram model for each text, from the vocabulary pieces that occur in it."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], window: int) -> None:
        self._pieces, self._scores, self._order = arrays["pieces"], arrays["scores"], arrays["order"]
        self._always_needed: Tokens = arrays["always"].tolist()
        self._longest_piece = int(arrays["longest"])
        config = arrays["config"].item().decode()
        # The word splitter's model has only the unknown token, so it normalises a text but leaves each word whole.
        self._word_splitter = _truncating(Tokenizer.from_str(config), window)
        self._word_splitter.model = self._model_of(self._always_needed[:1])
        # This tokenizer gets a new model for each text, under the lock.
        self._tokenizer = _truncating(Tokenizer.from_str(config), window)
        self._lock = threading.Lock()

    def tokenize(self, text: str) -> Tokens:
        ids = list(dict.fromkeys(self._always_needed + self._pieces_in(text)))
        with self._lock:
            self._tokenizer.model = self._model_of(ids)
            encoding = self._tokenizer.encode(text)
        # The tiny model numbers its tokens by their position in `ids`, so map them back to the full vocabulary. The
        # special tokens that the library puts around a text already have their real ids.
        marked = zip(encoding.ids, encoding.special_tokens_mask, strict=True)
        return [token if is_special else ids[token] for token, is_special in marked]

    def _pieces_in(self, text: str) -> Tokens:
        """Return the ids of the vocabulary's pieces that occur within the text's words."""
        substrings = {
            word[start:end]
            for word in set(self._word_splitter.encode(text).tokens)
            for start in range(len(word))
            for end in range(start + 1, min(start + self._longest_piece, len(word)) + 1)
        }
        wanted = np.array([substring.encode() for substring in substrings], self._pieces.dtype)
        # `_order` lists the ids in the sorted order of their pieces. For each substring, a binary search finds the last
        # piece that does not sort after it. The substring is in the vocabulary only if that piece equals it.
        nearest_ids = self._order[np.searchsorted(self._pieces, wanted, side="right", sorter=self._order) - 1]
        piece_ids: Tokens = nearest_ids[self._pieces[nearest_ids] == wanted].tolist()
        return piece_ids

    def _model_of(self, ids: Tokens) -> Unigram:
        vocabulary = [(self._pieces[each].decode(), float(self._scores[each])) for each in ids]
        return Unigram(vocabulary, unk_id=0, byte_fallback=False)
