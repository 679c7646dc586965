"""Pair the deleted files of a diff with the added files that they became."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import product

# Like git, call a file renamed if at least half of it remains, and compare only a limited number of pairs.
_LEAST_SIMILARITY = 0.5
_MOST_PAIRS = 400
_WORD = re.compile(r"[A-Za-z0-9]+|\S")


def former_names(deleted: Mapping[str, bytes], added: Mapping[str, bytes]) -> dict[str, str]:
    """Return the former name of each added file that has the same content as a deleted one, or similar content."""
    by_content = defaultdict[bytes, list[str]](list)
    for old in sorted(deleted):
        by_content[deleted[old]].append(old)
    found = {new: by_content[added[new]].pop(0) for new in sorted(added) if by_content[added[new]]}

    olds, news = deleted.keys() - found.values(), added.keys() - found.keys()
    if not 0 < len(olds) * len(news) <= _MOST_PAIRS:
        return found
    words = {old: _words(deleted[old]) for old in olds} | {new: _words(added[new]) for new in news}
    scored = [(_similarity(words[old], words[new]), old, new) for old, new in product(olds, news)]
    for similarity, old, new in sorted(scored, reverse=True):
        if similarity >= _LEAST_SIMILARITY and old in olds and new not in found:
            found[new] = old
            olds.remove(old)
    return found


def _words(data: bytes) -> Counter[str]:
    """Count the words of a text. A binary file has none, so it is paired only with an exact copy."""
    return Counter() if b"\0" in data else Counter(_WORD.findall(data.decode(errors="replace")))


def _similarity(old: Counter[str], new: Counter[str]) -> float:
    return (old & new).total() / max(old.total(), new.total(), 1)
