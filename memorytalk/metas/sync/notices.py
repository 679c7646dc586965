"""Telling other homes what was held back. The merge that takes a commit's files off the branch says why.

Its author's home cannot work that out: there the commit was valid, under the definition that the layer then had.
"""

import re
from collections.abc import Iterable, Iterator

from pygit2 import Oid

from memorytalk.metas.sync.graph import MERGE, Graph
from memorytalk.models.sync import HeldBack
from memorytalk.text import shorten

_TRAILER = "Held-Back-"


def notices_of(held: Iterable[HeldBack]) -> dict[str, str]:
    """As trailers."""
    return {f"{_TRAILER}{one.sha}": shorten(one.cause, 500) for one in held}


def held_back_elsewhere(graph: Graph, commits: Iterable[Oid]) -> Iterator[tuple[Oid, str]]:
    """Each commit that the merges among these give notice of, with the cause."""
    for merge in commits:
        message = graph.message(merge)
        for name, cause in message.trailers.items() if message.summary == MERGE else ():
            if (named := re.fullmatch(f"{_TRAILER}([0-9a-f]{{40}})", name)) and graph.has(held := Oid(hex=named[1])):
                yield held, f"The home of {graph.author(merge).name} refused it: {shorten(cause, 500)}"
