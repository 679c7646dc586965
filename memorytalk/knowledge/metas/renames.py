"""Pair the deleted files of a diff with the added files that they became."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import product

# Like git, call two files a rename if they share half of the larger one, and compare only a limited number of pairs.
_LEAST_SIMILARITY = 0.5
_MOST_PAIRS = 400
_WORD = re.compile(r"[A-Za-z0-9]+|\S")


def former_names(deleted: Mapping[str, bytes], added: Mapping[str, bytes]) -> dict[str, str]:
    """Return the former name of each added file that has the same content as a deleted one, or similar content."""
    by_content = defaultdict[bytes, list[str]](list)
    for old in sorted(deleted):
        by_content[deleted[old]].append(old)
    old_by_new = {}
    for new in sorted(added):
        if identical_files := by_content[added[new]]:
            old_by_new[new] = identical_files.pop(0)

    unpaired_old, unpaired_new = deleted.keys() - old_by_new.values(), added.keys() - old_by_new.keys()
    if not 0 < len(unpaired_old) * len(unpaired_new) <= _MOST_PAIRS:
        return old_by_new
    word_counts = {old: _words(deleted[old]) for old in unpaired_old}
    word_counts |= {new: _words(added[new]) for new in unpaired_new}
    scored = [
        (_similarity(word_counts[old], word_counts[new]), old, new) for old, new in product(unpaired_old, unpaired_new)
    ]
    for similarity, old, new in sorted(scored, reverse=True):
        if similarity >= _LEAST_SIMILARITY and old in unpaired_old and new not in old_by_new:
            old_by_new[new] = old
            unpaired_old.remove(old)
    return old_by_new


def _words(data: bytes) -> Counter[str]:
    """Count the words of a text. A binary file has none, so it is paired only with an exact copy."""
    return Counter() if b"\0" in data else Counter(_WORD.findall(data.decode(errors="replace")))


def _similarity(old: Counter[str], new: Counter[str]) -> float:
    return (old & new).total() / max(old.total(), new.total(), 1)
