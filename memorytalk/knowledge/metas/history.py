"""Read the metas' history: an object's revisions, recent changes and diffs.

The metas are the team's knowledge, stored in git. A `row` is one commit as recorded by the catalog, which is the SQLite
index of that history.

Each layer (type of object) has its own branch, and every commit on it is merged into the main branch, `stack`. A row
therefore has two commit ids. `sha` is the commit on the layer's branch, which users see as a revision. `stack` is the
merge commit, whose tree has the files of all layers. A row's `seq` numbers the commits in order.
"""

import json
import re
from collections.abc import Iterable
from typing import Any

import pygit2

from memorytalk.base.names import clean_folder
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.metas import CurrentPath, Diff, MetasConfig, RecentItem, RecentPage, Revision, byline
from memorytalk.base.values.users import CommitLine
from memorytalk.errors import Invalid
from memorytalk.knowledge.metas.catalog import LATEST
from memorytalk.knowledge.metas.change import not_found
from memorytalk.knowledge.metas.messages import CommitMessage
from memorytalk.knowledge.metas.paths import Address, name_of
from memorytalk.knowledge.metas.renames import former_names
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.subjects import body_phrase, subject_phrase


def trailer(row: Any, name: str) -> str | None:
    """Return the value of a `Name: value` line in a commit's message, or None."""
    # `parse` takes the first line for the subject, which the row stores separately, so begin with an empty line.
    return CommitMessage.parse(f"\n{row['body']}").trailers.get(name)


def credit_for(row: Any) -> str:
    """Return the author of a commit for display, naming the agent or the proposer if there was one."""
    return byline(row["author"], trailer(row, "Agent"), trailer(row, "Proposed-By"))


def revision(row: Any, path: str | None = None) -> Revision:
    return Revision(
        path=path,
        agent=trailer(row, "Agent"),
        proposed_by=trailer(row, "Proposed-By"),
        **{name: row[name] for name in ("sha", "author", "date")},
        body=body_phrase(row["body"]),
        subject=subject_phrase(row["subject"]),
    )


def history(metas: Metas, address: Address, *, limit: int, before: str | None = None) -> list[Revision]:
    """List an object's revisions, newest first, including those before a move or a deletion.

    `before` is the last revision of the previous page.
    """
    rows = metas.catalog.history(address, before=metas.catalog.commit(before)["seq"] if before else None, limit=limit)
    if not rows and not before:
        raise not_found(address)
    return [revision(row, row["path"]) for row in rows]


def locate(metas: Metas, address: Address, *, rev: str | None) -> CurrentPath:
    """Return where an object is now, given the address that it had at `rev`.

    Without `rev`, the object is the last one that had the address.
    """
    return CurrentPath(path=metas.catalog.moved_to(address, at=metas.catalog.commit(rev)["seq"] if rev else None).path)


def recent(
    metas: Metas,
    *,
    layer: str | None,
    path: str,
    limit: int,
    before: str | None,
    work: str | None = None,
    author: str | None = None,
) -> RecentPage:
    """List each object once, at its latest change. An object that has moved is listed only under its new path."""
    # A row of `changes` is one commit's change to one object. The changes to an object share a `lineage`, even across
    # moves.
    is_latest = (
        "NOT EXISTS (SELECT 1 FROM changes later WHERE later.lineage = changes.lineage AND later.id > changes.id)"
    )
    conditions = [is_latest]
    values: list[object] = []
    if layer:
        conditions.append("objects.layer = ?")
        values.append(metas.layers.get(layer).name)
    if folder := clean_folder(path):
        conditions.append("(objects.path = ? OR (objects.path > ? AND objects.path < ?))")
        values += [folder, f"{folder}/", f"{folder}0"]  # "0" sorts just after "/", so this range is the whole folder.
    if work:
        # Match a whole line of the commit's message. `char(10)` is a newline.
        conditions.append("instr(char(10) || body || char(10), ?)")
        values.append(f"\nWork: {work}\n")
    if author:
        conditions.append("author = ? COLLATE NOCASE")
        values.append(author)
    if before:
        conditions.append("objects.change < ?")
        values.append(_change_before(metas, before))
    sql = f"SELECT * FROM {LATEST} WHERE {' AND '.join(conditions)} ORDER BY objects.change DESC LIMIT ?"
    # Ask for one extra row, to learn whether there is another page.
    rows = metas.catalog.rows(sql, *values, limit + 1)
    items = [
        RecentItem(
            title=name_of(row["path"]),
            files=json.loads(row["files"]),
            deleted=not row["alive"],
            agent=trailer(row, "Agent"),
            proposed_by=trailer(row, "Proposed-By"),
            work=trailer(row, "Work"),
            **{name: row[name] for name in ("layer", "path", "sha", "author", "date")},
            subject=subject_phrase(row["subject"]),
        )
        for row in rows[:limit]
    ]
    return RecentPage(items=items, next=f"change-{rows[limit - 1]['change']}" if len(rows) > limit else None)


def _change_before(metas: Metas, cursor: str) -> int:
    """Return the id that all of a page's changes must be below, given a `change-N` cursor or a commit id.

    Cursors count changes rather than commits, because a page may end in the middle of a commit.
    """
    number = cursor.removeprefix("change-")
    # The length limit ensures that the number fits in an SQLite integer.
    if number != cursor and number.isdecimal() and len(number) < 18:
        return int(number)
    seq = metas.catalog.commit(cursor)["seq"]
    earlier = metas.catalog.rows("SELECT id FROM changes WHERE seq < ? ORDER BY id DESC LIMIT 1", seq)
    return earlier[0]["id"] + 1 if earlier else 0


def config(metas: Metas) -> MetasConfig:
    """Return the content of `metas.json`, with the first commit and each later one that added or changed a layer."""
    rows = metas.catalog.rows("SELECT * FROM commits WHERE changes_config ORDER BY seq DESC")
    return MetasConfig(config=metas.layers.config(), history=[revision(row) for row in rows])


def commits_by(metas: Metas, author: str, *, limit: int) -> tuple[int, list[CommitLine]]:
    """Return the number of an author's commits, and the latest of them."""
    total = metas.catalog.rows("SELECT count(*) FROM commits WHERE author = ?", author)[0][0]
    rows = metas.catalog.rows("SELECT * FROM commits WHERE author = ? ORDER BY seq DESC LIMIT ?", author, limit)
    return total, [CommitLine(sha=row["sha"], date=row["date"], subject=row["subject"]) for row in rows]


def diff_of_commit(metas: Metas, rev: str) -> Diff:
    commit = metas.repository.describe(pygit2.Oid(hex=metas.catalog.commit(rev)["stack"]))

    def data(blob: pygit2.Oid | None) -> bytes | None:
        return None if blob is None else metas.repository.git[blob].peel(pygit2.Blob).data

    return diff((change.file, data(change.old), data(change.new)) for change in commit.changes)


def diff_of_object(metas: Metas, address: Address, *, since: str | None, until: str | None) -> Diff:
    """Return an object's diff between two revisions, by default that of its latest change."""
    exclusive_end = metas.catalog.commit(until)["seq"] + 1 if until else None
    if not (rows := metas.catalog.history(address, before=exclusive_end, limit=2)):
        raise not_found(address)
    older_rows = (
        metas.catalog.history(address, before=metas.catalog.commit(since)["seq"] + 1, limit=1) if since else rows[1:]
    )
    if older_rows and older_rows[0]["seq"] > rows[0]["seq"]:
        raise Invalid(
            Phrase("revision.wrong_order", "The revisions are in the wrong order."), hint="Give the older one first."
        )

    def files_at(row: Any) -> dict[str, bytes]:
        """Return the object's files at a commit, under its current address, so that a move is no difference."""
        address_then = Address(address.layer, row["path"])
        snapshot = metas.repository.snapshot(pygit2.Oid(hex=row["stack"]))
        return {
            address.location + f.removeprefix(address_then.location): blob.data
            for f, blob in snapshot.walk(address_then.location)
        }

    old = files_at(older_rows[0]) if older_rows else {}
    new = files_at(rows[0])
    return diff((file, old.get(file), new.get(file)) for file in sorted(old | new))


def diff(versions: Iterable[tuple[str, bytes | None, bytes | None]]) -> Diff:
    """Return the diff of files, each given with its old and new content. A moved file is listed under its new name."""
    changed = {file: (old, new) for file, old, new in versions if old != new}
    deleted = {file: old for file, (old, new) in changed.items() if old is not None and new is None}
    added = {file: new for file, (old, new) in changed.items() if old is None and new is not None}
    renamed = former_names(deleted, added)
    for file, former in renamed.items():
        old_content, _ = changed.pop(former)
        changed[file] = old_content, added[file]
    patches = (_patch(renamed.get(file, file), file, old, new) for file, (old, new) in changed.items())
    return Diff(files=list(changed), patch="".join(patches))


def _patch(former: str, file: str, old: bytes | None, new: bytes | None) -> str:
    data = pygit2.Patch.create_from(old, new, old_as_path=former, new_as_path=file).data
    patch = _readable_names(data.decode(errors="replace"))
    if former == file:
        return patch
    # Replace the patch's first line with the header that git writes for a rename.
    changes = patch.partition("\n")[2] if old != new else ""
    return f"diff --git a/{former} b/{file}\nrename from {former}\nrename to {file}\n{changes}"


def _readable_names(patch: str) -> str:
    """Decode the octal escapes that libgit2 writes for non-ASCII file names in a patch's header."""

    def unescape(run: re.Match[str]) -> str:
        return bytes(int(octal, 8) for octal in run[0].split("\\")[1:]).decode(errors="replace")

    header, mark, hunks = patch.partition("\n@@")
    return re.sub(r"(\\[23][0-7]{2})+", unescape, header) + mark + hunks
