"""Learn a project's sources, choose which of them are used, and read or mute one.

A source is a document, a commit message or a conversation. To learn sources is to index them, and a muted source is no
longer given to agents.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, may, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.repositories import identify
from memorytalk.base.values.sources import LearnedSources, SourceText
from memorytalk.base.values.works import Project
from memorytalk.errors import Invalid
from memorytalk.knowledge.index import Index
from memorytalk.knowledge.recall.scope import RECORDS
from memorytalk.knowledge.sources import store
from memorytalk.knowledge.sources.choices import Choices, checked_patterns
from memorytalk.knowledge.sources.learner import Learner
from memorytalk.knowledge.sources.passages import Passages, SourceAccess
from memorytalk.knowledge.sources.repositories import describe_skipped, progress_of
from memorytalk.works.projects import Projects


@dataclass(frozen=True)
class Sources:
    _index: Index
    _choices: Choices
    _learner: Learner
    _passages: Passages
    _projects: Projects

    def learn(self, directory: Path, *, wait: bool = True, by: Actor) -> LearnedSources:
        with suppress(RuntimeError):  # The path starts with `~name`, and there is no such user.
            directory = directory.expanduser()
        if not directory.is_absolute() or not directory.is_dir() or not identify(directory).git:
            raise Invalid(
                Phrase("source.not_in_repository", "{} is not in a git repository on the server's machine.", directory),
                hint="Name a clone there.",
            )
        project = self._projects.at(directory)
        self._restore_if_removed(project)
        if wait:
            self._learner.learn(project)
            self._learner.follow_conversations()
        return self.state(project, by=by)

    def state(self, name: str, *, by: Actor) -> LearnedSources:
        """Return how many sources of each kind have been learned from a project, and its settings for them."""
        project = self._projects.get_listed(name).name
        reads_repository = self._choices.of(project).enabled and self._projects.get(project).git
        problem = self._learner.problem(project) if reads_repository else None

        def read(db: sqlite3.Connection) -> LearnedSources:
            def count(kind: str, owner: str | None = None) -> int:
                sql = """SELECT count(*) FROM sources JOIN documents ON documents.id = document
                         WHERE project = ? AND sources.kind = ? AND owner IS ? AND is_told"""
                return int(db.execute(sql, [project, kind, owner]).fetchone()[0])

            return LearnedSources(
                project=project,
                commit=tip.commit if (tip := progress_of(project, db).tip) else None,
                problem=problem,
                documents=count("document"),
                records=store.sizes(db, [project])[RECORDS],
                commits=count("commit"),
                conversations=count("conversation"),
                private_conversations=count("conversation", owner=by.name),
                skipped=describe_skipped(project, db),
                look_alikes=self._projects.look_alikes(project),
                addresses=self._projects.addresses(project),
                **vars(self._choices.of(project)),
            )

        return self._index.run(read)

    def set(
        self, name: str, *, enabled: bool | None, exclude: Sequence[str] | None, share: bool, by: Actor
    ) -> LearnedSources:
        """Change which of a project's sources are used, and reindex.

        With `share`, also share the caller's conversations in that project with the team.
        """
        require(by, Permission.CHOOSE_SOURCES)
        project = self._projects.get(name).name
        if enabled:
            self._restore_if_removed(project)
        self._projects.get_listed(project)  # This raises if the project has been removed.
        if enabled is not None:
            self._choices.change(project, enabled=enabled)
        if exclude is not None:
            self._choices.change(project, exclude=checked_patterns(exclude))
        if share:
            self._learner.share(by.name, project=project)
        self._learner.learn(project)
        self._learner.follow_conversations()
        return self.state(project, by=by)

    def remove(self, name: str, *, by: Actor) -> Project:
        """Stop listing a project, and forget what was learned from it. Its cards and memories still belong to it."""
        require(by, Permission.CHANGE_PROJECTS)
        project = self._projects.get_listed(name)
        self._choices.change(project.name, enabled=False)
        self._projects.mark_removed(project.name, is_removed=True)
        # With its sources disabled, learning the project removes them from the index.
        self._learner.learn(project.name)
        self._learner.follow_conversations()
        return project

    def _restore_if_removed(self, project: str) -> None:
        if project in self._projects.removed():
            self._projects.mark_removed(project, is_removed=False)
            self._choices.change(project, enabled=True)

    def read(self, source: str, *, by: Actor) -> SourceText:
        return self._passages.read(source, _reader(by))

    def mute(self, source: str, muted: bool, *, by: Actor) -> SourceText:
        require(by, Permission.CHOOSE_SOURCES)
        source_text = self.read(source, by=by)
        project, _, name = source_text.id.partition(":")
        self._choices.mute(project, name, muted)
        return source_text


def _reader(by: Actor) -> SourceAccess:
    return SourceAccess(
        user=by.private_owner, sees_conversations=may(by, Permission.READ_WORKS), work=by.visible_in_work
    )
