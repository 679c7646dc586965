"""Agents' changes that wait for a person. They stay out of git, which would keep a refused one for ever."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

import pygit2

from memorytalk.base.actor import Actor, credit
from memorytalk.base.clock import instant
from memorytalk.base.phrases import Phrase
from memorytalk.base.sql import Database
from memorytalk.base.values.metas import Diff
from memorytalk.errors import Conflict
from memorytalk.knowledge.metas.change import Change
from memorytalk.knowledge.metas.guard import Draft
from memorytalk.knowledge.metas.history import diff
from memorytalk.knowledge.metas.paths import ORIGIN, Address, address_of
from memorytalk.knowledge.metas.repository import Repository
from memorytalk.works.tables import proposals


class Proposals:
    def __init__(self, db: Database, repository: Repository) -> None:
        self._db, self._repository = db, repository

    def add(self, change: Change, drafts: Sequence[Draft], by: Actor) -> str:
        """The same change, tried again, is the same proposal."""
        commits = [
            {
                "layer": draft.message.layer,
                "summary": draft.message.summary,
                "trailers": {
                    name: text for name, text in draft.message.trailers.items() if name not in ("Action", "Agent")
                },
                "files": {file: _stored(draft.message.layer, data) for file, data in draft.files.items()},
            }
            for draft in drafts
        ]
        proposal = "prop_" + hashlib.sha256(json.dumps([by.name, commits]).encode()).hexdigest()[:12]
        author = {"user": by.name, "agent": by.program, "work": by.work, "worklet": by.worklet}
        with self._db.write():
            self.remove(proposal)
            base = str(change.base.commit)
            self._db.execute(
                proposals.insert().values(id=proposal, created_at=instant(), base=base, commits=commits, **author)
            )
        return proposal

    def all(self) -> list[Any]:
        return self._db.rows(proposals.select())

    def remove(self, proposal: str) -> None:
        self._db.execute(proposals.delete().filter_by(id=proposal))

    def addresses(self, row: Any) -> list[Address]:
        """Cards first."""
        found = {address_of(file, [commit["layer"]]) for commit in row.commits for file in commit["files"]}
        return sorted(found, key=lambda address: (address.layer != "card", address.path))

    def diff(self, row: Any) -> Diff:
        base = self._repository.snapshot(pygit2.Oid(hex=row.base))
        return diff((file, base.read(file), data) for _, file, data in self._files(row))

    def stage(self, row: Any, change: Change) -> None:
        base = self._repository.snapshot(pygit2.Oid(hex=row.base))
        for layer, file, data in self._files(row):
            if change.base.id_of(file) != base.id_of(file):
                raise Conflict(
                    Phrase("{!r} has changed since this was proposed.", file),
                    hint="Discard it, and make the change yourself.",
                )
            change.put_any_file(layer, file, data, "keep", "")
        for commit in row.commits:
            change.summarize(commit["layer"], commit["summary"])
            change.trailers |= commit["trailers"] | {"Proposed-By": credit(row.user, row.agent)}

    def _files(self, row: Any) -> list[tuple[str, str, bytes | None]]:
        def data(layer: str, stored: str | None) -> bytes | None:
            if stored is None:
                return None
            return self._repository.git[stored].read_raw() if layer == ORIGIN else stored.encode()

        return [
            (each["layer"], file, data(each["layer"], text))
            for each in row.commits
            for file, text in each["files"].items()
        ]


def _stored(layer: str, data: bytes | None) -> str | None:
    """An origin file is here only because it moves or comes back, so git has it."""
    if data is None:
        return None
    return str(pygit2.hash(data)) if layer == ORIGIN else data.decode()
