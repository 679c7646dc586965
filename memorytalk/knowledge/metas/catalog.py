"""The catalog indexes the metas' history, links and card properties in SQLite, so that no request has to walk git.

The metas are the team's knowledge, stored in git, and `stack` is their main branch. An object is one card, issue or
other entry, and its layer is its type. The catalog's tables are derived data in `index.db`. Every query first indexes
any new commits, so results are never stale.

In the `commits` table, `seq` numbers the commits in order. `sha` is a commit's id on its layer's own branch, and
`stack` is the id of the commit that merged it into the main branch. `action` is an id that the commits of one change
share, if that change touched several layers. An *unfit* object is one that fails its layer's schema.
"""

import json
import sqlite3
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from memorytalk.base.phrases import Phrase
from memorytalk.base.rules import globs
from memorytalk.base.values.metas import Problem
from memorytalk.errors import NotFound
from memorytalk.knowledge.index import Index, cursor_of, move_cursor
from memorytalk.knowledge.metas.change import link_target
from memorytalk.knowledge.metas.file_scope import fixed_start, globs_of, may_apply_to_files
from memorytalk.knowledge.metas.issues import evidence_in
from memorytalk.knowledge.metas.layers import Layers
from memorytalk.knowledge.metas.paths import (
    LAYERS_FOLDER,
    MANAGER_FILE,
    ORIGIN,
    Address,
    address_of,
    is_control,
    name_of,
    parent_of,
)
from memorytalk.knowledge.metas.repository import LayerCommit, Repository
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.standing import unreviewed_mark
from memorytalk.knowledge.metas.text_links import targets_in
from memorytalk.knowledge.metas.validation import why_unfit

T = TypeVar("T")

# Any edit to this text, even to one of its comments, makes every server rebuild its index.
SCHEMA = """
CREATE TABLE commits (
    seq INTEGER PRIMARY KEY, sha TEXT NOT NULL, stack TEXT NOT NULL, author TEXT NOT NULL, date TEXT NOT NULL,
    subject TEXT NOT NULL, body TEXT NOT NULL, action TEXT, changes_config INTEGER NOT NULL
);
CREATE INDEX commits_by_sha ON commits (sha);
CREATE INDEX commits_by_stack ON commits (stack);
CREATE INDEX commits_by_author ON commits (author);
CREATE INDEX commits_by_action ON commits (action) WHERE action IS NOT NULL;
CREATE INDEX commits_of_config ON commits (seq) WHERE changes_config;
-- One row for each object that a commit touched. A lineage follows an object through its moves.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY, seq INTEGER NOT NULL, layer TEXT NOT NULL, path TEXT NOT NULL, lineage INTEGER NOT NULL,
    kind TEXT NOT NULL, files TEXT NOT NULL
);
CREATE INDEX changes_by_path ON changes (layer, path);
CREATE INDEX changes_by_lineage ON changes (lineage);
-- Every object that there has ever been, with its latest change.
CREATE TABLE objects (
    layer TEXT, path TEXT, change INTEGER NOT NULL, alive INTEGER NOT NULL, PRIMARY KEY (path, layer)
) WITHOUT ROWID;
CREATE INDEX objects_by_change ON objects (change);
CREATE INDEX objects_by_layer ON objects (layer, change);
-- `field` is empty for a link in an object's text.
CREATE TABLE links (layer TEXT, path TEXT, field TEXT, target_layer TEXT, target TEXT);
CREATE INDEX links_by_source ON links (layer, path);
CREATE INDEX links_by_target ON links (target_layer, target);
CREATE INDEX links_by_field ON links (field);
CREATE TABLE unfit (layer TEXT, path TEXT, cause TEXT, PRIMARY KEY (layer, path));
CREATE TABLE managed_folders (folder TEXT PRIMARY KEY);
-- Cards, and issues' decisions, that an agent made and no person has kept.
CREATE TABLE unreviewed (layer TEXT, path TEXT, PRIMARY KEY (layer, path));
CREATE TABLE anchored_cards (path TEXT PRIMARY KEY);
-- Cards that are about files, with a row for each way in which such a file's path can start.
CREATE TABLE placed_cards (path TEXT, start TEXT, globs TEXT, forbids INTEGER, PRIMARY KEY (path, start));
CREATE INDEX placed_cards_by_start ON placed_cards (start);
CREATE INDEX forbidding_cards ON placed_cards (path) WHERE forbids;
"""
# This SQL joins each object to its latest change and to that change's commit.
LATEST = "objects JOIN changes ON changes.id = objects.change JOIN commits USING (seq)"


@dataclass(frozen=True)
class ObjectChange:
    address: Address
    kind: Literal["added", "changed", "removed"]
    files: list[str]


def object_changes(repository: Repository, commit: LayerCommit) -> list[ObjectChange]:
    """Group a commit's changed files by the object that they belong to, leaving out control files."""
    files: dict[Address, list[str]] = {}
    for change in commit.changes:
        if not is_control(change.file):
            address = address_of(change.file, [commit.message.layer])
            files.setdefault(address, []).append(change.file.removeprefix(address.location).lstrip("/"))
    if not files or commit.previous is None:
        return []
    before, after = repository.snapshot(commit.previous), repository.snapshot(commit.stack)

    def kind_of(address: Address) -> Literal["added", "changed", "removed"]:
        if not after.has(address):
            return "removed"
        return "changed" if before.has(address) else "added"

    return [
        ObjectChange(address, kind_of(address), [name for name in names if name]) for address, names in files.items()
    ]


def moves_in(changes: Collection[ObjectChange]) -> dict[Address, Address]:
    """Map the new address of an object that one commit moved to its old address.

    Only a move, or its revert, adds one object and removes another in the same commit.
    """
    added, removed = ([change.address for change in changes if change.kind == kind] for kind in ("added", "removed"))
    return {added[0]: removed[0]} if len(added) == len(removed) == 1 else {}


class Catalog:
    def __init__(self, index: Index, repository: Repository, layers: Layers) -> None:
        self._index, self._repository, self._layers = index, repository, layers
        self._indexed_commit = index.run(lambda db: cursor_of(db, "catalog"))
        self._backlog = 0

    def query(self, job: Callable[[sqlite3.Connection, Snapshot], T]) -> T:
        """Bring the tables up to date, then run a job on them and on the snapshot that they describe."""
        return self._index.read(lambda db: job(db, self._catch_up(db)))

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self.query(lambda db, _: db.execute(sql, values).fetchall())

    def pending(self) -> int:
        """Return how many commits are not indexed yet. This does not block, even during a rebuild."""
        return self._backlog or len(self._repository.since(self._indexed_commit, self._repository.head.commit))

    def latest(self, address: Address) -> tuple[Snapshot, str | None]:
        """Return the current snapshot, and the id of the commit that last changed this object."""

        def look_up(db: sqlite3.Connection, head: Snapshot) -> tuple[Snapshot, str | None]:
            sql = f"SELECT sha FROM {LATEST} WHERE objects.path = ? AND objects.layer = ?"
            row = db.execute(sql, [address.path, address.layer]).fetchone()
            return head, row["sha"] if row else None

        return self.query(look_up)

    def history(self, address: Address, *, before: int | None = None, limit: int = -1) -> list[Any]:
        """Return a row for each commit that changed an object, newest first, with the object's `path` at the time."""
        # A move has two changes in one commit. `max` makes SQLite take the other columns from the change that is not
        # the removal, which has the new path. To SQLite, a limit of -1 means no limit.
        sql = """
            SELECT commits.*, changes.path, files, max(kind != 'removed') FROM changes JOIN commits USING (seq)
            WHERE changes.id IN (
                SELECT id FROM changes WHERE layer = ?1 AND path = ?2
                UNION SELECT id FROM changes WHERE lineage = (
                    SELECT lineage FROM changes WHERE layer = ?1 AND path = ?2 ORDER BY id DESC LIMIT 1)
            ) AND (?3 IS NULL OR seq < ?3) GROUP BY seq ORDER BY seq DESC LIMIT ?4"""
        return self.rows(sql, address.layer, address.path, before, limit)

    def commit(self, rev: str) -> Any:
        """Return a commit's row, given its id on its layer's branch or on `stack`."""
        sha = str(self._repository.resolve(rev))
        rows = self.rows("SELECT * FROM commits WHERE sha = ?1 OR stack = ?1", sha)
        if not rows:
            raise NotFound(
                Phrase("revision.not_in_stack", "Revision {!r} is not part of `stack`.", rev),
                hint="`memory.talk meta log` lists revisions.",
            )
        return rows[0]

    def files_by_age(self, address: Address) -> list[str]:
        """Return the names of all the files that an object has had, in the order in which they were added."""
        return list(dict.fromkeys(file for row in self.history(address)[::-1] for file in json.loads(row["files"])))

    def linking_to(self, target: Address) -> list[Address]:
        """Return the objects that link to the target, or to a part of it as `path#part`, sorted by layer and path."""
        # "$" sorts just after "#", so the range is every link that starts with `path#`.
        sql = """SELECT layer, path, target FROM links WHERE target_layer = ?1
                 AND (target = ?2 OR (target >= ?2 || '#' AND target < ?2 || '$')) ORDER BY layer, path"""

        def look_up(db: sqlite3.Connection, head: Snapshot) -> list[Address]:
            # `path#part` links into the target, unless another object has exactly that path.
            sources = (
                Address(layer, path)
                for layer, path, link in db.execute(sql, [target.layer, target.path])
                if link == target.path or link_target(head, Address(target.layer, link)) == target
            )
            return list(dict.fromkeys(sources))

        return self.query(look_up)

    def unfit(self) -> list[Problem]:
        """List the objects that do not match their layer's schema, which a sync can bring in."""
        rows = self.rows("SELECT * FROM unfit ORDER BY layer, path")
        return [Problem(kind="invalid", layer=layer, path=path, message=cause) for layer, path, cause in rows]

    def why_unfit(self, address: Address) -> str | None:
        rows = self.rows("SELECT cause FROM unfit WHERE layer = ? AND path = ?", address.layer, address.path)
        return rows[0][0] if rows else None

    def cards(self) -> list[str]:
        """Return the path of every card, starting with the card that has gone unchanged the longest."""
        return [
            path for (path,) in self.rows("SELECT path FROM objects WHERE layer = 'card' AND alive ORDER BY change")
        ]

    def cards_written_in(self, work: str) -> set[str]:
        sql = "SELECT path FROM changes JOIN commits USING (seq) WHERE layer = 'card' AND body LIKE ?"
        return {path for (path,) in self.rows(sql, f"%Work: {work}%")}

    def disputes(self) -> list[tuple[str, str]]:
        """Return each disputed card with the issue that disputes it, ordered by card."""
        sql = "SELECT target, path FROM links WHERE field = 'disputes' AND layer = 'issue' ORDER BY target"
        return [(card, issue) for card, issue in self.rows(sql)]

    def disputed_cards(self) -> set[str]:
        return {card for card, _ in self.disputes()}

    def successors(self) -> dict[str, str]:
        """Map each superseded card to the card that replaces it."""
        return dict(self.rows("SELECT path, target FROM links WHERE field = 'superseded_by' AND layer = 'card'"))

    def unreviewed(self) -> set[Address]:
        return {Address(*row) for row in self.rows("SELECT layer, path FROM unreviewed")}

    def with_issue(self, cards: Collection[str]) -> set[str]:
        """Return those of the cards that name an issue."""
        sql = """SELECT path FROM links INDEXED BY links_by_source
                 WHERE layer = 'card' AND path IN (SELECT value FROM json_each(?)) AND field = 'issue'"""
        return {row[0] for row in self.rows(sql, json.dumps(list(cards)))}

    def moved_to(self, address: Address, *, at: int | None = None) -> Address:
        """Follow an object through its moves, and return its last address.

        The object is the one that had this path at commit number `at` or, without `at`, most recently.
        """
        last = self._last_change(address, at)
        return Address(address.layer, last["path"]) if last else address

    def living_at(self, address: Address, *, at: int | None = None) -> Address | None:
        """Return the same as `moved_to`, or None if that object was deleted or never existed."""
        last = self._last_change(address, at)
        return Address(address.layer, last["path"]) if last and last["kind"] != "removed" else None

    def was_removed(self, address: Address) -> bool:
        return bool(
            self.rows("SELECT 1 FROM objects WHERE path = ? AND layer = ? AND NOT alive", address.path, address.layer)
        )

    def cards_about(self, file: str) -> list[str]:
        """Return the cards whose paths or anchors match a file, those with the most specific folder first."""
        parts = file.split("/")
        sql = "SELECT path, globs FROM placed_cards WHERE start IN (SELECT value FROM json_each(?)) ORDER BY start DESC"
        rows = self.rows(sql, json.dumps(["/".join(parts[:depth]) for depth in range(len(parts))]))
        return list(dict.fromkeys(path for path, paths in rows if globs(*json.loads(paths)).match_file(file)))

    def forbidding_cards(self) -> set[str]:
        """Return the cards that have a `forbid` pattern."""
        return {row[0] for row in self.rows("SELECT path FROM placed_cards WHERE forbids")}

    def anchored_cards(self) -> tuple[Snapshot, list[str]]:
        """Return the current snapshot, and the cards in it that may have recorded anchors."""
        return self.query(lambda db, head: (head, [row[0] for row in db.execute("SELECT path FROM anchored_cards")]))

    def _last_change(self, address: Address, at: int | None) -> Any:
        sql = """SELECT path, kind FROM changes WHERE lineage = (
                     SELECT lineage FROM changes WHERE layer = ?1 AND path = ?2 AND (?3 IS NULL OR seq <= ?3)
                     ORDER BY id DESC LIMIT 1) ORDER BY id DESC LIMIT 1"""
        return next(iter(self.rows(sql, address.layer, address.path, at)), None)

    def _catch_up(self, db: sqlite3.Connection) -> Snapshot:
        head = self._repository.head
        if (cursor := cursor_of(db, "catalog")) == str(head.commit):
            return head
        touched: set[Address] = set()
        pending_commits = self._repository.since(cursor, head.commit)
        for done, stack in enumerate(pending_commits):
            self._backlog = len(pending_commits) - done
            touched |= self._index_commit(db, self._repository.describe(stack))
        self._index_objects(db, head, touched)
        move_cursor(db, "catalog", str(head.commit))
        self._indexed_commit, self._backlog = str(head.commit), 0
        return head

    def _index_commit(self, db: sqlite3.Connection, commit: LayerCommit) -> set[Address]:
        """Index one commit, and return the objects whose links or validity it may have changed."""
        message = commit.message
        redefined_layers = [
            name_of(c.file).removesuffix(".yaml") for c in commit.changes if parent_of(c.file) == LAYERS_FOLDER
        ]
        row: list[object] = [commit.sha, str(commit.stack), commit.author, commit.date, message.subject, message.body]
        row += [message.trailers.get("Action"), bool(redefined_layers) or commit.previous is None]
        seq = db.execute("INSERT INTO commits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        for change in commit.changes:
            if name_of(change.file) == MANAGER_FILE:
                db.execute("DELETE FROM managed_folders WHERE folder = ?", [parent_of(change.file)])
                if change.new:
                    db.execute("INSERT INTO managed_folders VALUES (?)", [parent_of(change.file)])

        changes = object_changes(self._repository, commit)
        moved_from = moves_in(changes)
        # Removals go first, so that the latest change of a moved object is the one at its new path.
        for item in sorted(changes, key=lambda item: item.kind != "removed"):
            address = item.address
            predecessor = moved_from.get(address) if item.kind == "added" else address
            values = [seq, address.layer, address.path, _lineage(db, predecessor), item.kind, json.dumps(item.files)]
            change_id = db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?)", values).lastrowid
            values = [address.layer, address.path, change_id, item.kind != "removed"]
            db.execute("INSERT OR REPLACE INTO objects VALUES (?, ?, ?, ?)", values)
        redefined_objects = (
            db.execute("SELECT layer, path FROM objects WHERE layer = ?", [layer]) for layer in redefined_layers
        )
        return {item.address for item in changes} | {Address(*row) for rows in redefined_objects for row in rows}

    def _index_objects(self, db: sqlite3.Connection, head: Snapshot, addresses: Collection[Address]) -> None:
        """Recompute the links, validity, review state and file scope of these objects."""
        for address in addresses:
            if address.layer != ORIGIN:
                for table in ("links", "unfit", "unreviewed"):
                    db.execute(f"DELETE FROM {table} WHERE layer = ? AND path = ?", [address.layer, address.path])
                layer, files = self._layers.known[address.layer], head.files(address)
                if cause := why_unfit(layer, head, address):
                    db.execute("INSERT INTO unfit VALUES (?, ?, ?)", [address.layer, address.path, cause])
                links = layer.links(files)
                db.executemany(
                    "INSERT INTO links VALUES (?, ?, ?, ?, ?)",
                    [(address.layer, address.path, link.field, link.target.layer, link.target.path) for link in links],
                )
                text_targets = {
                    each for text in files.values() for each in targets_in(text, address, self._layers.known)
                }
                db.executemany(
                    "INSERT INTO links VALUES (?, ?, '', ?, ?)",
                    [(address.layer, address.path, target.layer, target.path) for target in text_targets],
                )
                if unreviewed_mark(layer, files):
                    db.execute("INSERT INTO unreviewed VALUES (?, ?)", [address.layer, address.path])
                if address.layer == "issue":
                    cited = [(address.path, each) for each in evidence_in(layer, files)]
                    db.executemany("INSERT INTO links VALUES ('issue', ?, 'evidence', 'origin', ?)", cited)
                if address.layer == "card":
                    db.execute("DELETE FROM anchored_cards WHERE path = ?", [address.path])
                    if "anchored:" in files.get("readme.md", ""):
                        db.execute("INSERT INTO anchored_cards VALUES (?)", [address.path])
                    db.execute("DELETE FROM placed_cards WHERE path = ?", [address.path])
                    if may_apply_to_files(files) and not cause:
                        _index_file_scope(db, address.path, layer.read("readme.md", files["readme.md"]).fields)


def indexed_commits(db: sqlite3.Connection) -> list[str]:
    """Return the commits of `stack` that the tables hold, oldest first, without catching up."""
    return [stack for (stack,) in db.execute("SELECT stack FROM commits ORDER BY seq")]


def indexed_objects(db: sqlite3.Connection) -> set[tuple[str, str]]:
    """Return the layer and path of each existing object that the tables hold, without catching up."""
    return {(layer, path) for layer, path in db.execute("SELECT layer, path FROM objects WHERE alive")}


def objects_changed_after(db: sqlite3.Connection, change: int) -> set[tuple[str, str]]:
    """Return the layer and path of each object, existing or removed, whose latest change has a higher id."""
    return {(layer, path) for layer, path in db.execute("SELECT layer, path FROM objects WHERE change > ?", [change])}


def _index_file_scope(db: sqlite3.Connection, card: str, fields: Mapping[str, Any]) -> None:
    paths = globs_of(fields)
    rows = [(card, start, json.dumps(paths), bool(fields.get("forbid"))) for start in set(map(fixed_start, paths))]
    db.executemany("INSERT INTO placed_cards VALUES (?, ?, ?, ?)", rows)


def _lineage(db: sqlite3.Connection, predecessor: Address | None) -> int:
    """Return the lineage id of the object that was last at `predecessor`, or a new id if there was none."""
    if predecessor:
        sql = "SELECT lineage FROM changes WHERE layer = ? AND path = ? ORDER BY id DESC LIMIT 1"
        if row := db.execute(sql, [predecessor.layer, predecessor.path]).fetchone():
            return int(row[0])
    return int(db.execute("SELECT coalesce(max(id), 0) + 1 FROM changes").fetchone()[0])
