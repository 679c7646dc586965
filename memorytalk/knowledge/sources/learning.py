"""Following each project's repository and conversations, and the origin files."""

import json
import sqlite3
import threading
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from memorytalk.base.background import Signal
from memorytalk.base.sources.documents import is_document, read_document
from memorytalk.base.sources.repository import Clone, in_steps
from memorytalk.base.sql import Database
from memorytalk.base.text import decode
from memorytalk.base.values.sources import Source, SourceKind, Step
from memorytalk.errors import Conflict
from memorytalk.knowledge.index import Index, cursor_of, move_cursor
from memorytalk.knowledge.metas.catalog import LATEST
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.sources import conversations, store
from memorytalk.knowledge.sources.choices import Choices
from memorytalk.works.projects import Projects

# Origin files stand under this in the place of a project.
ORIGIN_FILES = ""


class Learner:
    def __init__(
        self,
        index: Index,
        choices: Choices,
        projects: Projects,
        metas: Metas,
        trace: Database,
        told: Callable[[str], list[str]],
    ) -> None:
        self._index, self._choices, self._projects, self._metas = index, choices, projects, metas
        self._trace, self._told = trace, told
        self._lock = threading.RLock()
        self.emptied, self.learned = index.emptied, Signal()

    def follow_repositories(self) -> None:
        for project in self._projects.clones():
            self.learn(project)

    def learn(self, project: str) -> None:
        with self._lock:
            folders = [Path(each) for each in self._projects.clones().get(project, ()) if Path(each).is_dir()]
            try:
                if not self._choices.of(project).enabled:
                    self._index.run(partial(_forget_repository, project))
                elif folders:
                    self._read(project, Clone(project, folders[0]))
            except Conflict as error:
                self._index.run(partial(_skip, project, {"The repository": error.message}))

    def read_up_to(self, project: str) -> str | None:
        """None if it must be read afresh."""
        commit, excluded = self._index.run(partial(reached, project))
        return commit if excluded == self._choices.of(project).exclude else None

    def take(self, project: str, step: Step) -> None:
        self._index.run(partial(_take, project, step, self._choices.of(project).exclude))
        self.learned.fire()

    def move_project(self, old: str, new: str) -> None:
        with self._lock:
            self._choices.move(old, new)
            self._index.run(partial(_move, old, new))

    def follow_origin(self) -> None:
        with self._lock:
            rows = self._metas.catalog.rows(
                f"SELECT objects.path, sha FROM {LATEST} WHERE objects.layer = 'origin' AND alive"
            )
            present, head = {path: sha for path, sha in rows if is_document(path)}, self._metas.repository.head

            def read(path: str) -> Source:
                return read_document(
                    ORIGIN_FILES, path, present[path], decode((head.read(path) or b"")[:1_000_000]) or ""
                )

            self._bring_up_to(ORIGIN_FILES, "document", present, read)
            self._index.run(lambda db: move_cursor(db, ORIGIN_FILES, str(head.commit)))

    def follow_conversations(self) -> None:
        with self._lock:
            found = conversations.stretches(self._trace, self._choices.shared())

            def read(project: str, name: str) -> Source:
                return conversations.read_conversation(self._trace, name, *found[project, name], self._told)

            for project in (each.name for each in self._projects.all()):
                is_on = self._choices.of(project).enabled
                present = {
                    name: conversations.version_of(*each)
                    for (its, name), each in found.items()
                    if is_on and its == project
                }
                self._bring_up_to(project, "conversation", present, partial(read, project))

    def share(self, user: str, *, project: str | None = None, conversation: str | None = None) -> None:
        for (its, _), (stretch, owner) in conversations.stretches(self._trace, {}, only=conversation).items():
            if owner == user and project in (None, its):
                self._choices.share(stretch.conversation, user, its, stretch.last)

    def start_again(self) -> None:
        """After rounds were reworded or deleted, so that no copy of their text is left."""
        with self._lock:
            self._index.discard()
            self._index.run(lambda _: None)  # Opening it anew wakes those who fill it.

    def _bring_up_to(
        self, project: str, kind: SourceKind, present: Mapping[str, str], read: Callable[[str], Source]
    ) -> None:
        known = self._index.run(lambda db: store.versions(db, project, kind))
        self._index.run(lambda db: store.remove(db, project, known.keys() - present.keys()))
        for names in in_steps([name for name, version in present.items() if known.get(name) != version]):
            self._index.run(partial(store.save, sources=[read(name) for name in names]))
        if known != present:
            self.learned.fire()

    def _read(self, project: str, clone: Clone) -> None:
        for step in clone.steps(self.read_up_to(project), self._choices.of(project).exclude):
            self.take(project, step)


def reached(project: str, db: sqlite3.Connection) -> tuple[str | None, list[str]]:
    """The commit that has been read, and what was excluded from it."""
    commit, excluded = json.loads(cursor_of(db, project) or "[null, []]")
    return commit, excluded


def _take(project: str, step: Step, exclude: list[str], db: sqlite3.Connection) -> None:
    if step.afresh:
        _forget_repository(project, db)
    store.remove(db, project, ["The repository", *step.removed])
    store.save(db, step.sources)
    _skip(project, step.skipped, db)
    sql = "UPDATE sources SET standing = 'dropped' WHERE project = ? AND name = ?"
    db.executemany(sql, [(project, name) for name in step.reverted])
    if step.commit:
        move_cursor(db, project, json.dumps([step.commit, exclude]))


def _skip(project: str, causes: Mapping[str, str], db: sqlite3.Connection) -> None:
    store.remove(db, project, causes)
    db.executemany("INSERT INTO skipped VALUES (?, ?, ?)", [(project, *each) for each in causes.items()])


def _forget_repository(project: str, db: sqlite3.Connection) -> None:
    store.remove(db, project, [*store.versions(db, project, "document"), *store.versions(db, project, "commit")])
    db.execute("DELETE FROM skipped WHERE project = ?", [project])
    db.execute("DELETE FROM cursors WHERE follower = ?", [project])


def _move(old: str, new: str, db: sqlite3.Connection) -> None:
    """What has been read is kept, since only a laptop may have the clone."""
    if cursor_of(db, new):
        _forget_repository(old, db)
    for table, column in (("sources", "project"), ("skipped", "project"), ("cursors", "follower")):
        db.execute(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?", [new, old])
