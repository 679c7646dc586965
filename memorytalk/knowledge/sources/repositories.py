"""Index each project's documents and commits, from a clone on the server or from what laptops have sent.

A laptop is any machine with a clone that the server cannot read. A repository is read in steps, each of which is a
batch of changed sources, and a tip is the commit that the last step reached.
"""

import json
import logging
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial

from memorytalk.base.background import Signal
from memorytalk.base.default_branch import DefaultBranch, newest
from memorytalk.base.phrases import Phrase, combined
from memorytalk.base.sources.exclusions import Exclusions
from memorytalk.base.sources.repository import SKIP_CAUSES, Clone, in_batches
from memorytalk.base.values.laptops import ReadPosition
from memorytalk.base.values.sources import SourceKind, Step, Tip
from memorytalk.errors import Conflict
from memorytalk.knowledge.index import Index, cursor_of, move_cursor
from memorytalk.knowledge.sources import store
from memorytalk.knowledge.sources.analysis import Analysis, analysed
from memorytalk.knowledge.sources.choices import Choices
from memorytalk.knowledge.sources.sent import SentSnapshot, SentSources, is_later
from memorytalk.works.projects import Projects

log = logging.getLogger(__name__)

# An error about the whole repository is listed among the skipped files under this name.
_WHOLE_REPOSITORY = Phrase("skipped.repository", "The repository")
_KINDS: tuple[SourceKind, ...] = ("document", "code", "commit")


@dataclass(frozen=True, kw_only=True)
class RepositoryCursor:
    """A cursor records how far the index has followed a project's repository."""

    tip: Tip | None = None
    exclude: list[str] = field(default_factory=list)
    # This is False if the exclusions have changed since the repository was read, so that the index may lack files which
    # are no longer excluded.
    is_complete: bool = False
    # This is the revision of the laptops' sources that was last indexed.
    sent: str | None = None


class Repositories:
    """This class updates the index from each project's repository.

    It has no lock, because `Learner` serialises its calls.
    """

    def __init__(self, index: Index, choices: Choices, projects: Projects, sent: SentSources, learned: Signal) -> None:
        self._index, self._choices, self._projects, self._sent = index, choices, projects, sent
        self._learned = learned

    def follow(self, project: str) -> None:
        """Bring the index to the newest commit that a clone or a laptop has. The index never moves back."""
        choice = self._choices.of(project)
        if not choice.enabled:
            self._index.run(partial(_forget, project))
            if (sent := self._sent.snapshot(project)) and sent.tip:
                self._sent.forget_tip(project)
            return
        try:
            progress = self._follow_stored(project, choice.exclude)
            if branch := newest(self._branches(project), progress.tip):
                since = progress.tip.commit if progress.tip and progress.is_complete else None
                self._index_steps(project, Clone(project, branch).steps(since, choice.exclude), progress)
                self._index.run(lambda db: store.remove(db, project, [_WHOLE_REPOSITORY]))
        except Conflict as error:
            log.warning("The repository of %s could not be read: %s", project, error.message)
            self._index.run(partial(_skip, project, {_WHOLE_REPOSITORY: error.message}))
        except Exception as error:  # One project's fault must stop no other.
            log.exception("A repository could not be read")
            cause = f"reading it failed with {type(error).__name__}; the server's log has more"
            self._index.run(partial(_skip, project, {_WHOLE_REPOSITORY: cause}))

    def problem(self, project: str) -> str | None:
        """Return why the project's repository cannot be read now. It only reads, so it needs no lock."""
        if self._sent.snapshot(project):
            return None
        if not (folders := self._projects.clones().get(project)):
            return Phrase(
                "project.no_clone", "The server's machine has no clone of it. Run `memory.talk project learn` in one."
            )
        try:
            commits = [branch.commit for branch in self._branches(project)]
        except Conflict as error:
            return error.message
        if not commits:
            return Phrase(
                "project.moved",
                "The repository is no longer at {}. If it has moved, add its new folder. If not, remove the project.",
                ", ".join(folders),
            )
        if not any(commits):
            return Phrase("project.no_commit", "The repository has no commit yet. It is read once it has one.")
        if _WHOLE_REPOSITORY in self._index.read(partial(_skipped, project)):
            return Phrase("project.unreadable", "Reading the repository failed. The server's log has the details.")
        return None

    def reading(self, project: str) -> ReadPosition:
        """Tell a laptop what the server has, and whether it wants more."""
        choice = self._choices.of(project)
        sent = self._sent.snapshot(project)
        tip = server_branch = None
        if choice.enabled:
            tip = self._follow_stored(project, choice.exclude).tip if sent and sent.tip else None
            with suppress(Conflict):  # The server's clone cannot be read, so a laptop's is welcome.
                server_branch = newest(self._branches(project), tip)
        can_resume = sent is not None and (sent.tip, sent.exclude) == (tip, choice.exclude)
        known_tip = tip if sent else self._index.run(partial(progress_of, project)).tip
        return ReadPosition(
            project=project,
            is_wanted=choice.enabled and server_branch is None,
            tip=known_tip,
            commit=tip.commit if tip and can_resume else None,
            exclude=choice.exclude,
        )

    def receive(self, reading: ReadPosition, steps: Iterable[Step]) -> None:
        """Store a laptop's steps, unless the server's position has changed since it sent the laptop `reading`."""
        if self.reading(reading.project) != reading:
            raise Conflict(
                Phrase("source.changed_during_upload", "The project's sources changed while these were on their way."),
                hint="Run `project learn` again.",
            )
        self._sent.apply(reading.project, steps, reading.exclude)
        self._follow_stored(reading.project, reading.exclude)

    def move(self, old: str, new: str) -> None:
        self._choices.move(old, new)
        self._sent.move(old, new)
        sent = self._sent.snapshot(new)
        self._index.run(partial(_move, old, new, sent))

    def _index_steps(self, project: str, steps: Iterable[Step], progress: RepositoryCursor) -> None:
        """Index a clone's steps.

        The `learned` signal fires only at the end. Otherwise the jobs that it wakes, such as embedding, would compete
        with the indexing.
        """
        has_changed = False
        try:
            for step in steps:
                self._index.run(partial(_index_step, project, step, analysed(step.sources), progress))
                has_changed = True
        finally:
            if has_changed:
                self._learned.fire()

    def _branches(self, project: str) -> Iterable[DefaultBranch]:
        return map(DefaultBranch, self._projects.clones_of(project))

    def _follow_stored(self, project: str, exclude: list[str]) -> RepositoryCursor:
        """Update the index from the sources that laptops have sent and from the project's exclusions.

        Neither needs a clone. Return the updated cursor.
        """
        progress = self._index.run(partial(progress_of, project))
        sent = self._sent.snapshot(project)
        exclusions_changed = progress.exclude != exclude
        # Load the sent sources if they are new, or if the index came from them and other files are now excluded.
        if sent and (sent.revision != progress.sent or (exclusions_changed and sent.tip == progress.tip)):
            self._load(project, sent, Exclusions(exclude))
            progress = RepositoryCursor(
                tip=sent.tip, exclude=exclude, is_complete=sent.exclude == exclude, sent=sent.revision
            )
        elif exclusions_changed:
            self._index.run(partial(_remove_excluded, project, Exclusions(exclude)))
            progress = replace(progress, exclude=exclude, is_complete=False)
        else:
            return progress
        if progress.tip or progress.sent:
            self._index.run(partial(_save, project, progress))
            self._learned.fire()
        return progress

    def _load(self, project: str, sent: SentSnapshot, exclusions: Exclusions) -> None:
        """Make the index match the sources that laptops have sent, without the excluded ones."""
        rows = (row for row in self._sent.listing(project) if not exclusions.has_source(row.kind, row.name, row.files))
        sent_versions = {row.name: row.version for row in rows}
        indexed_versions = self._index.run(partial(_indexed, project))
        self._index.run(lambda db: store.remove(db, project, indexed_versions.keys() - sent_versions.keys()))
        changed = [name for name, version in sent_versions.items() if indexed_versions.get(name) != version]
        for names in in_batches(changed):
            self._index.run(partial(store.save, analyses=analysed(self._sent.read(project, names))))
        self._index.run(lambda db: db.execute("DELETE FROM skipped WHERE project = ?", [project]))
        skipped = {name: cause for name, cause in sent.skipped.items() if not exclusions.has_file(name)}
        self._index.run(partial(_skip, project, skipped))


def progress_of(project: str, db: sqlite3.Connection) -> RepositoryCursor:
    stored = json.loads(cursor_of(db, project) or "{}")
    return RepositoryCursor(**stored | {"tip": Tip(**stored["tip"]) if stored.get("tip") else None})


def describe_skipped(project: str, db: sqlite3.Connection) -> list[str]:
    """List what was not read, each with its cause. The index stores plain text, so the phrases are looked up again."""
    phrases = {str(phrase): phrase for phrase in (_WHOLE_REPOSITORY, *SKIP_CAUSES)}
    return [combined("{}: {}", *(phrases.get(text, text) for text in row)) for row in _skipped(project, db).items()]


def _skipped(project: str, db: sqlite3.Connection) -> dict[str, str]:
    return dict(db.execute("SELECT name, cause FROM skipped WHERE project = ? ORDER BY name", [project]))


def _save(project: str, progress: RepositoryCursor, db: sqlite3.Connection) -> None:
    move_cursor(db, project, json.dumps(asdict(progress)))


def _indexed(project: str, db: sqlite3.Connection) -> dict[str, str]:
    return {name: version for kind in _KINDS for name, version in store.versions(db, project, kind).items()}


def _index_step(
    project: str, step: Step, analyses: list[Analysis], before: RepositoryCursor, db: sqlite3.Connection
) -> None:
    if step.afresh:
        # A shallow clone lacks the older commits and could not supply them again, so the indexed commits are not
        # removed.
        _forget(project, db, kinds=("document", "code") if step.is_shallow else _KINDS)
    store.remove(db, project, step.removed)
    store.save(db, analyses)
    _skip(project, step.skipped, db)
    if step.tip:
        _save(project, replace(before, tip=step.tip, is_complete=True), db)


def _skip(project: str, causes: Mapping[str, str], db: sqlite3.Connection) -> None:
    """Remove these files from the index, and record why each was skipped."""
    store.remove(db, project, causes)
    db.executemany("INSERT INTO skipped VALUES (?, ?, ?)", [(project, *each) for each in causes.items()])


def _remove_excluded(project: str, exclusions: Exclusions, db: sqlite3.Connection) -> None:
    sql = """SELECT kind, name, (SELECT json_group_array(target) FROM links WHERE source = id AND role = 'file')
             FROM sources
             WHERE project = ?1 UNION ALL SELECT 'document', name, '[]' FROM skipped WHERE project = ?1"""
    rows = db.execute(sql, [project]).fetchall()
    store.remove(
        db, project, [name for kind, name, files in rows if exclusions.has_source(kind, name, json.loads(files))]
    )


def _forget(project: str, db: sqlite3.Connection, kinds: Sequence[SourceKind] = _KINDS) -> None:
    store.remove(db, project, [name for kind in kinds for name in store.versions(db, project, kind)])
    db.execute("DELETE FROM skipped WHERE project = ?", [project])
    db.execute("DELETE FROM cursors WHERE follower = ?", [project])


def _move(old: str, new: str, sent: SentSnapshot | None, db: sqlite3.Connection) -> None:
    """Merge one project's indexed sources into another's.

    The newer set is retained, so that neither must be read again.
    """
    old_progress, new_progress = progress_of(old, db), progress_of(new, db)
    if is_later(old_progress.tip, new_progress.tip):
        outdated_project, newer_progress = new, old_progress
    else:
        outdated_project, newer_progress = old, new_progress
    _forget(outdated_project, db)
    store.move(db, old, new)
    for table, column in (("skipped", "project"), ("cursors", "follower")):
        db.execute(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?", [new, old])
    if sent and is_later(newer_progress.tip, sent.tip):
        _save(new, replace(newer_progress, sent=sent.revision), db)
