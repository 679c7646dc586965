"""A proposal is an agent's change to the metas that waits for a person's review.

The metas are the team's knowledge, stored in git. A reviewer either keeps (approves) a proposal or discards it.
Proposals are stored in the database and not in git, so that a discarded proposal can still be erased.
"""

import hashlib
import json
from collections.abc import Collection, Sequence
from typing import Any

import pygit2

from memorytalk.base.actor import Actor, credit
from memorytalk.base.clock import instant
from memorytalk.base.phrases import Phrase
from memorytalk.base.sql import Database
from memorytalk.base.values.metas import Diff
from memorytalk.errors import Conflict
from memorytalk.knowledge.metas.change import Transaction
from memorytalk.knowledge.metas.guard import PendingCommit
from memorytalk.knowledge.metas.history import diff
from memorytalk.knowledge.metas.paths import ORIGIN, Address, address_of
from memorytalk.knowledge.metas.repository import Repository
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.works.tables import proposals


class Proposals:
    def __init__(self, db: Database, repository: Repository) -> None:
        self._db, self._repository = db, repository

    def add(self, change: Transaction, drafts: Sequence[PendingCommit], by: Actor) -> str:
        """Store a proposal and return its id. The id is a hash of the change, so a retry creates no duplicate."""
        # The `Action` and `Agent` trailers are left out, because the commit that applies the proposal sets its own.
        # `Action` is also random, so it would give a retry a different id.
        commits = [
            {
                "layer": draft.message.layer,
                "summary": draft.message.summary,
                "trailers": {
                    name: text for name, text in draft.message.trailers.items() if name not in ("Action", "Agent")
                },
                "files": {file: _encoded(draft.message.layer, data) for file, data in draft.files.items()},
            }
            for draft in drafts
        ]
        proposal_id = "prop_" + hashlib.sha256(json.dumps([by.name, commits]).encode()).hexdigest()[:12]
        author = {"user": by.name, "agent": by.program, "work": by.work, "worklet": by.worklet}
        with self._db.write():
            self._db.execute(proposals.delete().filter_by(id=proposal_id))
            base = str(change.base.commit)
            self._db.insert(proposals, id=proposal_id, created_at=instant(), base=base, commits=commits, **author)
        return proposal_id

    def all(self, *, discarded: bool = False) -> list[Any]:
        """Return the proposals that wait for review or, with `discarded`, those that were discarded."""
        is_listed = proposals.c.discarded_by.is_not(None) if discarded else proposals.c.discarded_by.is_(None)
        return self._db.rows(proposals.select().where(is_listed, proposals.c.kept_in.is_(None)))

    def find(self, proposal: str) -> Any:
        """Return a waiting or discarded proposal, or None."""
        return self._db.row(proposals.select().filter_by(id=proposal, kept_in=None))

    def mark(self, proposal: str, *, kept_in: str | None = None, discarded_by: str | None = None) -> None:
        """Record that a proposal was kept or discarded. With neither argument, it waits for review again."""
        self._db.execute(proposals.update().filter_by(id=proposal).values(kept_in=kept_in, discarded_by=discarded_by))

    def reopen(self, reverted: Collection[str], before: Snapshot) -> None:
        """Reopen the proposals that the reverted commits had applied. `before` is the state before the revert."""
        for row in self._db.rows(proposals.select().where(proposals.c.kept_in.in_(reverted))):
            as_kept = self._repository.snapshot(pygit2.Oid(hex=row.kept_in))
            # A revert may leave bookkeeping fields behind, which `stage` would mistake for a later edit. If nobody has
            # edited the files since the proposal was kept, base the proposal on the state after the revert instead.
            is_untouched = all(before.id_of(file) == as_kept.id_of(file) for _, file, _ in self._files(row))
            base = str(self._repository.head.commit) if is_untouched else row.base
            self._db.execute(proposals.update().filter_by(id=row.id).values(kept_in=None, base=base))

    def addresses(self, row: Any) -> list[Address]:
        """Return the objects that a proposal changes, cards first."""
        found = {address_of(file, [commit["layer"]]) for commit in row.commits for file in commit["files"]}
        return sorted(found, key=lambda address: (address.layer != "card", address.path))

    def diff(self, row: Any) -> Diff:
        base = self._repository.snapshot(pygit2.Oid(hex=row.base))
        return diff((file, base.read(file), data) for _, file, data in self._files(row))

    def stage(self, row: Any, change: Transaction) -> None:
        """Stage a proposal's edits in a transaction. Raise if one of its files has changed since it was proposed."""
        base = self._repository.snapshot(pygit2.Oid(hex=row.base))
        for layer, file, data in self._files(row):
            if change.base.id_of(file) != base.id_of(file) and change.base.read(file) != data:
                raise Conflict(
                    Phrase("review.changed_since_proposed", "{!r} has changed since this was proposed.", file),
                    hint="Discard it, and make the change yourself.",
                )
            change.put_any_file(layer, file, data, verb="keep", summary="")
        for commit in row.commits:
            change.summarize(commit["layer"], commit["summary"])
            change.trailers |= commit["trailers"] | {"Proposed-By": credit(row.user, row.agent)}

    def _files(self, row: Any) -> list[tuple[str, str, bytes | None]]:
        def decoded(layer: str, stored: str | None) -> bytes | None:
            if stored is None:
                return None
            return self._repository.git[stored].read_raw() if layer == ORIGIN else stored.encode()

        return [
            (each["layer"], file, decoded(each["layer"], text))
            for each in row.commits
            for file, text in each["files"].items()
        ]


def _encoded(layer: str, data: bytes | None) -> str | None:
    """Encode a file for the database, as its text or, for an origin file, as its blob id.

    An origin file is outside material, which may be binary. It is only proposed when it is moved or restored, so git
    already has the blob.
    """
    if data is None:
        return None
    return str(pygit2.hash(data)) if layer == ORIGIN else data.decode()
