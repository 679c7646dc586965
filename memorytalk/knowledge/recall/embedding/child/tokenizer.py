"""Load a model's tokenizer in little memory.

The `tokenizers` library takes 280 MB and over a second to load a multilingual Unigram vocabulary. But only the pieces
that occur in a text can affect how it is split. So the vocabulary is stored as a sorted array, and for each text the
library is given only those pieces. The resulting tokens are the same.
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
    """Return a function from a text to its first `window` tokens. The array is saved in `folder` at the first load."""
    with suppress(OSError, EOFError, ValueError, BadZipFile), (folder / _VOCABULARY).open("rb") as file:
        return _UnigramTokenizer(np.load(file), window).tokenize
    whole = _limited(Tokenizer.from_file(str(folder / TOKENIZER)), window)
    if not (arrays := _vocabulary_arrays(whole)):
        # Unlike `encode`, this lets other threads run meanwhile.
        return lambda text: list(whole.encode_batch([text])[0].ids)
    with suppress(OSError):  # The cache may be read-only.
        np.savez(draft := folder / f".{os.getpid()}.npz", **arrays)
        draft.replace(folder / _VOCABULARY)
    return _UnigramTokenizer(arrays, window).tokenize


def _limited(tokenizer: Tokenizer, window: int) -> Tokenizer:
    tokenizer.no_padding()
    tokenizer.enable_truncation(window)
    return tokenizer


def _vocabulary_arrays(whole: Tokenizer) -> dict[str, Any] | None:
    """Export a Unigram tokenizer as arrays.

    Return None for any other kind, or if it has tokens outside its vocabulary.
    """
    if not isinstance(whole.model, Unigram):
        return None
    config = json.loads(whole.to_str())
    model = config["model"]
    vocabulary, added = model["vocab"], [token["id"] for token in config["added_tokens"]]
    if model.get("byte_fallback") or model["unk_id"] is None or max(added, default=0) >= len(vocabulary):
        return None
    pieces, scores = np.array([piece.encode() for piece, _ in vocabulary]), np.array([score for _, score in vocabulary])
    # Every text needs these. The rarest piece is among them because it sets the score of an unknown character.
    always = list(dict.fromkeys([model["unk_id"], *added, int(scores.argmin())]))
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
        self._always: Tokens = arrays["always"].tolist()
        self._longest = int(arrays["longest"])
        config = arrays["config"].item().decode()
        self._words, self._tokens = (_limited(Tokenizer.from_str(config), window) for _ in range(2))
        self._words.model = self._model_of(self._always[:1])  # A model with no pieces leaves each word whole.
        self._lock = threading.Lock()

    def tokenize(self, text: str) -> Tokens:
        ids = list(dict.fromkeys(self._always + self._pieces_in(text)))
        with self._lock:
            self._tokens.model = self._model_of(ids)
            encoding = self._tokens.encode(text)
        # The special tokens that the library puts around a text already have their real ids.
        marked = zip(encoding.ids, encoding.special_tokens_mask, strict=True)
        return [token if is_special else ids[token] for token, is_special in marked]

    def _pieces_in(self, text: str) -> Tokens:
        parts = {
            word[start:end]
            for word in set(self._words.encode(text).tokens)
            for start in range(len(word))
            for end in range(start + 1, min(start + self._longest, len(word)) + 1)
        }
        wanted = np.array([part.encode() for part in parts], self._pieces.dtype)
        nearest = self._order[np.searchsorted(self._pieces, wanted, side="right", sorter=self._order) - 1]
        found: Tokens = nearest[self._pieces[nearest] == wanted].tolist()
        return found

    def _model_of(self, ids: Tokens) -> Unigram:
        return Unigram([(self._pieces[each].decode(), float(self._scores[each])) for each in ids], 0, False)
