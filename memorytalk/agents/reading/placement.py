"""Assign a transcript's events to stays.

A stay (see `base.stays`) is a period that a conversation spent in one place, such as a terminal in a work, which is
a task that the team can watch. The stay decides who may read an event.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from memorytalk.agents.reading.events import Event, Moved, starts_turn
from memorytalk.agents.reading.transcripts import TranscriptPosition
from memorytalk.base.stays import Stay


def as_of_now(stays: Sequence[Stay]) -> Sequence[Stay]:
    """Return the stays, with the last one ended if its agent has exited.

    Call this after reading the transcript. Otherwise the agent could exit between this check and the read, and events
    that were written after its exit would be assigned to its stay.
    """
    if not (stays and stays[-1].process):
        return stays
    from memorytalk.base.agent_processes import is_running  # psutil is slow to import.

    return stays if is_running(stays[-1].process) else [*stays[:-1], stays[-1].ended()]


def split(
    events: Sequence[Event], start: TranscriptPosition, stays: Sequence[Stay]
) -> Iterator[tuple[Stay, str | None, list[Event]]]:
    """Group the events that were read from `start` by their stay, and by the directory that the transcript names.

    A group's directory is None if it is unknown, or is within the stay's own directory.
    """

    def placed() -> Iterator[tuple[tuple[Stay, str | None], Event]]:
        directory = start.reported_directory
        turn_ns = start.turn_ns
        for event in events:
            if isinstance(event, Moved):
                directory = event.directory
                continue
            if starts_turn(event):
                turn_ns = event.at_ns
            yield (_stay_at(event.at_ns, turn_ns or event.at_ns, stays), directory), event

    for (stay, directory), group in groupby(placed(), lambda pair: pair[0]):
        is_elsewhere = directory and stay.directory is not None and not stay.holds(directory)
        yield stay, directory if is_elsewhere else None, [event for _, event in group]


def _stay_at(at_ns: int, turn_ns: int, stays: Sequence[Stay]) -> Stay:
    """Return an event's stay. If the event's turn began after that stay ended, the event is outside any work."""
    stay = next((each for each in reversed(stays) if each.since_ns <= at_ns), stays[0].outside_work())
    return stay.outside_work() if stay.until_ns is not None and turn_ns > stay.until_ns else stay
