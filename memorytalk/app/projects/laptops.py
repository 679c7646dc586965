"""Receive conversations, sources and the state of anchored files from laptops, whose files the server cannot read.

A laptop is a user's own machine. Sources are a project's documents and commit messages, and an anchored file is one
that a card of the team's knowledge depends on. A round is one entry of a conversation, and a work is one task.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

from memorytalk.agents.reading.events import Event
from memorytalk.agents.reading.placement import split
from memorytalk.agents.reading.transcripts import TranscriptPosition, checked_event
from memorytalk.base.actor import Actor
from memorytalk.base.clock import nanoseconds
from memorytalk.base.permissions import Permission, require
from memorytalk.base.stays import Stay
from memorytalk.base.values.laptops import LeftOut, ReadPosition, SentPlace
from memorytalk.base.values.sources import Step
from memorytalk.base.working_copy import ReportedCopy
from memorytalk.errors import Invalid, NotFound
from memorytalk.knowledge.anchors.watcher import Anchors
from memorytalk.knowledge.sources.choices import Choices
from memorytalk.knowledge.sources.learner import Learner
from memorytalk.knowledge.sources.uploads import Uploads
from memorytalk.works.projects import Projects
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.trace.follower import Part
from memorytalk.works.tree import Works


@dataclass(frozen=True)
class Laptops:
    _projects: Projects
    _works: Works
    _conversations: Conversations
    _learner: Learner
    _uploads: Uploads
    _anchors: Anchors
    _choices: Choices

    def capture(
        self,
        agent: str,
        conversation: str,
        file: str,
        start: TranscriptPosition,
        end: TranscriptPosition | None,
        events: Sequence[tuple[SentPlace, Event]],
        *,
        by: Actor,
    ) -> TranscriptPosition:
        """Store the events that a laptop read between two positions of a transcript, and return where to continue.

        With no `end`, nothing is stored and only the position is returned.
        """
        try:
            checked_events = [(place, checked_event(event)) for place, event in events]
        except ValueError as error:
            raise Invalid(f"An event cannot be stored: {error}", hint="Send what the reader gave.") from error
        parts: list[Part] = []
        for place, group in groupby(checked_events, lambda pair: pair[0]):
            by_stay = split([event for _, event in group], TranscriptPosition(""), self._stays_at(place, by))
            parts += [(stay, stay_events) for stay, _, stay_events in by_stay]
        return self._conversations.take(agent, conversation, file, start, end, parts, user=by.name)

    def _stays_at(self, place: SentPlace, by: Actor) -> list[Stay]:
        """Return the user, project and work that rounds from this place belong to.

        Rounds that were spoken in a running work belong to it, even if they arrive after it was archived.
        """
        stay = Stay(user=by.name, project=self._projects.named(place.repository) if place.repository else None)
        with suppress(NotFound):
            if work := place.work and self._works.get(place.work):
                # `archived_at` is in whole seconds, so the stay lasts to the end of that second.
                until_ns = nanoseconds(work.archived_at) + 10**9 if work.archived_at else None
                return [replace(stay, work=work.id, until_ns=until_ns)]
        return [stay]

    def share(self, conversation: str, *, by: Actor) -> None:
        require(by, Permission.SHARE_CONVERSATIONS)
        self._learner.share(by.name, conversation=conversation)

    def reading(self, *, by: Actor) -> ReadPosition:
        """Return how far the server has read the caller's repository, and prepare for `learn` to receive the rest."""
        require(by, Permission.SEND_SOURCES)
        reading = self._learner.reading(self._project(by))
        if reading.is_wanted:
            self._uploads.begin(_sender(by), reading)
        return reading

    def learn(self, step: Step, *, by: Actor) -> None:
        """Accept one step of an upload of sources, and index the upload once it is complete."""
        require(by, Permission.SEND_SOURCES)
        if upload := self._uploads.add(_sender(by), step):
            self._learner.receive(*upload)

    def left_out(self, *, by: Actor) -> LeftOut:
        """Return what the project excludes from its sources, so that the laptop does not send it."""
        choice = self._choices.of(self._project(by))
        return LeftOut(everything=not choice.enabled, paths=choice.exclude)

    def anchored_files(self, *, by: Actor) -> list[str]:
        return self._anchors.files_of(self._project(by))

    def report_copy(self, report: ReportedCopy, *, by: Actor) -> None:
        """Store the state of the anchored files in the caller's clone."""
        project = self._project(by)
        assert by.repository
        self._anchors.copies.save_report(project, by.repository.clone, report)

    def _project(self, by: Actor) -> str:
        if by.repository is None:
            raise Invalid("The request names no repository.", hint="Run this in a git clone.")
        return self._projects.named(by.repository)


def _sender(by: Actor) -> tuple[str, str | None]:
    return by.name, by.repository.clone if by.repository else None
