"""List the objects that link to a given object."""

import sqlite3
from itertools import islice

from memorytalk.base.values.metas import Backlink
from memorytalk.knowledge.metas.change import link_target
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.store import Metas

_CANDIDATES = """
    SELECT layer, path, target FROM links
    WHERE target_layer = ?1 AND (target = ?2 OR (target >= ?2 || '#' AND target < ?2 || '$')) ORDER BY layer, path"""


def backlinks(metas: Metas, target: Address, *, limit: int) -> list[Backlink]:
    def look_up(db: sqlite3.Connection, head: Snapshot) -> list[Backlink]:
        # `path#part` links into this object, unless another object has exactly that path.
        sources = dict.fromkeys(
            Address(layer, path)
            for layer, path, written in db.execute(_CANDIDATES, [target.layer, target.path])
            if written == target.path or link_target(head, Address(target.layer, written)) == target
        )
        return [Backlink(layer=source.layer, path=source.path) for source in islice(sources, limit)]

    return metas.catalog.query(look_up)
