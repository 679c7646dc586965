"""Store people's settings for a project's sources: which are enabled, excluded, muted or shared.

Sources are a project's documents, commits and conversations. Unlike their index, these settings cannot be rebuilt, so
they are stored in a permanent database.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pathspec import GitIgnoreSpec

from memorytalk.base.phrases import Phrase
from memorytalk.base.sql import Database
from memorytalk.base.text import checked_line
from memorytalk.errors import Invalid
from memorytalk.knowledge.sources.exchange_ids import whole_source
from memorytalk.works.tables import conversation_shares, source_choices


@dataclass(frozen=True)
class SourceChoice:
    """These are one project's settings for its sources."""

    enabled: bool = True
    # These patterns are written as in `.gitignore`.
    exclude: list[str] = field(default_factory=list)
    # These are the names of the sources, or of the parts of conversations, that are never given to an agent.
    muted: list[str] = field(default_factory=list)


class Choices:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.changed = db.signal_on_write(conversation_shares)
        self._by_project = db.memoized(self._read, source_choices)

    def of(self, project: str) -> SourceChoice:
        return self._by_project().get(project, SourceChoice())

    def _read(self) -> dict[str, SourceChoice]:
        rows = self._db.rows(source_choices.select())
        return {row.project: SourceChoice(row.enabled, row.exclude, row.muted) for row in rows}

    def muted(self) -> set[str]:
        """Return the ids of all muted sources."""
        return {f"{project}:{name}" for project, choice in self._by_project().items() for name in choice.muted}

    def change(self, project: str, **changes: Any) -> None:
        with self._db.write():
            values = vars(self.of(project)) | changes
            self._db.execute(source_choices.delete().filter_by(project=project))
            self._db.insert(source_choices, project=project, **values)

    def mute(self, project: str, name: str, muted: bool) -> None:
        """Mute or unmute a source.

        For a whole conversation, this also replaces the settings of its single exchanges.
        """
        with self._db.write():
            others = [each for each in self.of(project).muted if name not in (each, whole_source(each))]
            self.change(project, muted=[*others, name] if muted else others)

    def move(self, old: str, new: str) -> None:
        """Merge one project's settings into another's.

        Whatever either of them disabled, excluded or muted remains so.
        """
        with self._db.write():
            old_choice, new_choice = self.of(old), self.of(new)
            exclude = list(dict.fromkeys(new_choice.exclude + old_choice.exclude))
            muted = list(dict.fromkeys(new_choice.muted + old_choice.muted))
            self.change(new, enabled=old_choice.enabled and new_choice.enabled, exclude=exclude, muted=muted)
            self._db.execute(source_choices.delete().filter_by(project=old))
            for row in self._db.rows(conversation_shares.select().filter_by(project=old)):
                self.share(row.conversation, row.user, new, row.last_round)
            self._db.execute(conversation_shares.delete().filter_by(project=old))

    def shared(self) -> dict[tuple[str, str, str], int]:
        """Return the id of the last shared round (message), by conversation, user and project.

        A conversation that continues past that round is private again.
        """
        rows = self._db.rows(conversation_shares.select())
        return {(row.conversation, row.user, row.project): row.last_round for row in rows}

    def share(self, conversation: str, user: str, project: str, last_round: int) -> None:
        part = {"conversation": conversation, "user": user, "project": project}
        with self._db.write():
            self._db.execute(conversation_shares.delete().filter_by(**part))
            self._db.insert(conversation_shares, last_round=last_round, **part)


def checked_patterns(patterns: Sequence[str]) -> list[str]:
    checked = [
        pattern for pattern in (checked_line(each, Phrase("field.pattern", "pattern")) for each in patterns) if pattern
    ]
    try:
        GitIgnoreSpec.from_lines(checked)
    except (ValueError, re.error) as error:
        raise Invalid(
            Phrase("source.bad_pattern", "A pattern cannot be read: {}.", error), hint="Write it as in `.gitignore`."
        ) from error
    return checked
