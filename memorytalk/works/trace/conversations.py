"""Track agents' conversations, and copy what is new in their transcripts into the trace.

Each watched conversation has a `Follower`, which reads its files. A *stay* (see `base.stays`) is a period that a
conversation spent in one place, such as a worklet (a terminal in a work, one of the team's tasks). The stay decides who
owns and who may read the *rounds*, or messages, of that period.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import sqlalchemy as sa

from memorytalk.agents import known_agents
from memorytalk.agents.reading.transcripts import TranscriptPosition
from memorytalk.base.background import Signal
from memorytalk.base.disk import if_there_is_room
from memorytalk.base.priority import in_bulk
from memorytalk.base.stays import HookLocation, Stay, after
from memorytalk.base.text import shorten
from memorytalk.base.values.trace import Round
from memorytalk.errors import Conflict, NotFound, PlatformFailure
from memorytalk.works.trace.commands import Commands
from memorytalk.works.trace.follower import Conversation, Follower, Part
from memorytalk.works.trace.private_turns import PrivateTurns
from memorytalk.works.trace.rounds import Rounds
from memorytalk.works.trace.store import Trace
from memorytalk.works.trace.tables import conversations, cursors, private_turns, rounds

# A conversation that is neither written to nor asked for in this time is no longer watched, until it is next asked for.
SILENCE_SECONDS = 3600
# A conversation with more than this left to read is read by a background job, and not during a request.
_BACKLOG_BYTES = 256 * 1024


@dataclass(frozen=True)
class LatestTurn:
    """The start and end of a conversation's latest turn, from its main transcript. A running turn has no end."""

    started_ns: int
    ended_ns: int | None


class Conversations:
    def __init__(self, trace: Trace, worklets_folder: Path, project_at: Callable[[Path], str | None]) -> None:
        self._trace, self.db, self._project_at = trace, trace.db, project_at
        self.stored = Rounds(trace.db)
        self.private_turns = PrivateTurns(trace.db)
        self.withheld = trace.withheld
        # Fires when a conversation has more to read than a request should wait for.
        # It wakes the job that calls `read_backlog`.
        self.fell_behind = Signal()
        self._commands = Commands(trace, worklets_folder / "commands")
        self.ran_command = self._commands.stored
        self._readers = {name: agent.reader for name, agent in known_agents().items()}
        # This lock guards `_watched`, because two followers of one conversation would each store its rounds.
        self._lock = threading.RLock()
        self._watched: dict[str, Follower] = {}
        self._has_loaded_all = False

    def follow(self, agent: str, conversation: str, transcript: Path, sighting: HookLocation) -> None:
        """Record where a conversation is taking place, and watch its transcript.

        The file need not exist yet. An agent that has no reader is ignored.
        """
        if agent not in self._readers:
            return
        with self._lock:
            known_follower = self._follower(conversation)
            previous = known_follower.conversation if known_follower else None
            stays: Sequence[Stay]
            if previous is None:
                stays = []
            elif previous.transcript:
                stays = previous.stays
            else:
                # A laptop has been sending this conversation, and only the laptop knows where the unsent part took
                # place. That part is therefore treated as private.
                stays = [Stay(user=previous.now.user, directory="")]
            updated = Conversation(conversation, agent, str(transcript), after(sighting, stays))
            if updated == previous:
                return
            follower = self._register(updated)
        # If the conversation has the same user, work and worklet as before, its session spans stay open.
        if previous and previous.now.readers == updated.now.readers:
            return
        if previous:
            self._drain([follower], until_ns=sighting.at_ns)
            with if_there_is_room():
                follower.end_sessions("moved", previous.stays[-1])
        # This conversation may replace another in the same worklet, as it does after `/clear`.
        if worklet := updated.now.worklet:
            for earlier in self._watching():
                if earlier.conversation.now.worklet == worklet and earlier is not follower:
                    self._replace(earlier, worklet, sighting.at_ns)

    def leave(self, worklet: str, *, at: float) -> None:
        """End the stays in a worklet whose program has ended.

        If such a conversation is resumed elsewhere, its new rounds are private.
        """
        self._commands.catch_up()
        for follower in self._followers_in(conversations.c.worklet == worklet):
            self._end_stays(follower, worklet, int(at * 1e9))
            self._drain([follower])

    def read_to_end(self, folder: Path) -> bool:
        """Store the rest of every transcript in a folder before its removal, and return whether that succeeded."""
        followers = self._followers_in(conversations.c.transcript.startswith(f"{folder}/", autoescape=True))
        self._drain(followers)
        return not any(follower.is_failing for follower in followers)

    def move_project(self, old: str, new: str) -> None:
        with self._lock:
            for row in self.db.rows(conversations.select()):
                if any(stay["project"] == old for stay in row.stays) and (follower := self._follower(row.id)):
                    previous = follower.conversation
                    stays = [replace(stay, project=new) if stay.project == old else stay for stay in previous.stays]
                    follower.update(replace(previous, stays=stays))
            for table in (conversations, rounds, private_turns):
                self.db.execute(table.update().filter_by(project=old).values(project=new))

    def take(
        self,
        agent: str,
        conversation: str,
        file: str,
        start: TranscriptPosition,
        end: TranscriptPosition | None,
        parts: Sequence[Part],
        *,
        user: str,
    ) -> TranscriptPosition:
        """Store the events that a laptop has read from a transcript, and return the position to send from next.

        The events are stored only if `start` is the position that the server has reached.
        """
        if agent not in self._readers:
            raise NotFound(f"There is no reader for {shorten(agent)!r}.", hint="Upgrade the server.")
        with self._lock:
            follower = self._follower(conversation)
            previous = follower.conversation if follower else None
            if previous and (previous.now.user != user or (previous.transcript and previous.now.worklet)):
                raise Conflict("That conversation is already captured from elsewhere.", hint="It need not be sent.")
            latest_stay = Stay(user=user)
            if parts:
                latest_stay, _ = parts[-1]
            sent_conversation = Conversation(conversation, agent, transcript="", stays=[latest_stay])
            if not follower or (parts and previous != sent_conversation):
                follower = self._register(sent_conversation)
        return follower.take(file, start, end, parts)

    def unknown_records(self) -> dict[str, Counter[str]]:
        """Count the transcript records that the readers did not understand, by agent and by kind of record."""
        counts: dict[str, Counter[str]] = {}
        query = sa.select(conversations.c.agent, cursors.c.position).join(
            cursors, cursors.c.conversation == conversations.c.id
        )
        for agent, position in self.db.rows(query):
            if unknown := TranscriptPosition(**position).unknown_by_kind():
                counts.setdefault(agent, Counter()).update(unknown)
        return counts

    def adopt(self, agent: str, conversation: str, transcript: Path, stay: Stay) -> tuple[int, int]:
        """Import a past conversation, and return its number of rounds before and after.

        A conversation that is already known is only brought up to date: its file, user and work do not change.
        """
        if agent not in self._readers:
            raise NotFound(f"There is no reader for {shorten(agent)!r}.", hint=f"Give {', '.join(self._readers)}.")
        with self._lock:
            rounds_before = self.stored.count(conversation)
            was_watched = conversation in self._watched
            if self.db.row(conversations.select().filter_by(id=conversation)) is None:
                self._register(Conversation(conversation, agent, str(transcript), [stay]))
            follower = self._follower(conversation)
        if follower:
            follower.is_past = not was_watched
            with in_bulk():
                self._drain([follower])
            follower.is_past = False
            if follower.is_failing:
                raise PlatformFailure(f"{transcript} could not be stored.", hint="See `memory.talk server logs`.")
            # Date the conversation by its file, so that the watch on an old one ends at once. Otherwise an import
            # would leave thousands of old files to be polled every second for an hour.
            if not was_watched:
                follower.last_active_at = transcript.stat().st_mtime
        return rounds_before, self.stored.count(conversation)

    def catch_up(self, conversation: str | None = None) -> None:
        """Store what is new in one conversation or, by default, in all watched conversations and in the shells.

        Requests call this, so it leaves a long backlog to `read_backlog`.
        """
        if conversation is not None:
            self._read_unless_behind(filter(None, [self._follower(conversation)]))
            return
        self._watch_all_once()
        self._read_unless_behind(self._watching())
        self._commands.catch_up()
        with self._lock:
            for follower in self._watching():
                if follower.last_active_at < time.time() - SILENCE_SECONDS and not follower.is_unsaved:
                    self._unwatch(follower.conversation.id)

    @in_bulk()
    def read_backlog(self) -> None:
        """Read one batch of each conversation that is far behind. The caller can pause or stop between calls."""
        has_more = [follower.advance() for follower in self._watching() if _is_behind(follower)]
        if any(has_more):
            self.fell_behind.fire()

    def latest_turn(self, conversation: str) -> LatestTurn | None:
        if (follower := self._follower(conversation)) is None:
            return None
        self._read_unless_behind([follower])
        progress = follower.progress
        return LatestTurn(progress.turn_started_ns, progress.turn_ended_ns) if progress.turn_started_ns else None

    def rounds(
        self,
        worklet: str,
        *,
        limit: int,
        after: str | None = None,
        before: str | None = None,
        only_spoken: bool = False,
    ) -> list[Round]:
        """Return a page of a worklet's rounds, oldest first. With no cursor, return the latest page."""
        self._read_unless_behind(self._followers_in(conversations.c.worklet == worklet))
        self._commands.catch_up()
        return self.stored.page(worklet, limit=limit, after=after, before=before, only_spoken=only_spoken)

    def last_answer(self, work: str) -> str | None:
        self._drain(self._followers_in(conversations.c.work == work))
        return self.stored.last_answer(work)

    def unread_bytes(self) -> int:
        self._watch_all_once()
        return sum(follower.unread_bytes() for follower in self._watching())

    def _register(self, conversation: Conversation) -> Follower:
        with self._lock:
            follower = self._watched.get(conversation.id) or self._start_watching(conversation)
            follower.last_active_at = time.time()
            follower.update(conversation)
            return follower

    def _replace(self, earlier: Follower, worklet: str, at_ns: int) -> None:
        """End the sessions of a conversation after a newer one has appeared in its worklet."""
        self._drain([earlier], until_ns=at_ns)
        # An earlier agent that is in mid-turn is still in the worklet: it has started the new agent with a command.
        # Its stay therefore continues.
        is_over = not earlier.progress.in_turn
        with if_there_is_room():
            earlier.end_sessions("replaced", earlier.conversation.stays[-1])
        if is_over:
            self._end_stays(earlier, worklet, at_ns)

    def _end_stays(self, follower: Follower, worklet: str, at_ns: int) -> None:
        with self._lock:
            stays = [
                stay.ended(at_ns) if stay.worklet == worklet and stay.until_ns is None else stay
                for stay in follower.conversation.stays
            ]
            follower.update(replace(follower.conversation, stays=stays))

    def _followers_in(self, place: sa.ColumnElement[bool]) -> list[Follower]:
        rows = self.db.rows(sa.select(conversations.c.id).where(place))
        return list(filter(None, [self._follower(row.id) for row in rows]))

    def _read_unless_behind(self, followers: Iterable[Follower]) -> None:
        for follower in followers:
            while not (is_behind := _is_behind(follower)) and follower.advance():
                pass
            if is_behind:
                self.fell_behind.fire()

    def _drain(self, followers: Iterable[Follower], until_ns: int | None = None) -> None:
        """Read each conversation to its end. They take turns by batch, so that a long one does not delay the others."""
        while followers := [follower for follower in followers if follower.advance(until_ns)]:
            pass

    def _follower(self, conversation: str) -> Follower | None:
        """Return a known conversation's follower. Asking for it starts or prolongs the watch on the conversation."""
        with self._lock:
            if conversation not in self._watched:
                self._watch(conversations.c.id == conversation)
            if follower := self._watched.get(conversation):
                follower.last_active_at = time.time()
            return follower

    def _watching(self) -> list[Follower]:
        with self._lock:
            return list(self._watched.values())

    def _watch_all_once(self) -> None:
        """Watch every known conversation on first use, since any may have continued while the server was down."""
        with self._lock:
            if not self._has_loaded_all:
                self._watch(sa.true())
                self._has_loaded_all = True

    def _watch(self, which: sa.ColumnElement[bool]) -> None:
        for row in self.db.rows(conversations.select().where(which, conversations.c.agent.in_(list(self._readers)))):
            if row.id not in self._watched:
                self._start_watching(Conversation.from_row(row))

    def _start_watching(self, conversation: Conversation) -> Follower:
        follower = Follower(self._trace, self._readers[conversation.agent], conversation, self._project_at)
        self._watched[conversation.id] = follower
        return follower

    def _unwatch(self, conversation: str) -> None:
        if follower := self._watched.pop(conversation, None):
            follower.retire()


def _is_behind(follower: Follower) -> bool:
    return follower.unread_bytes() > _BACKLOG_BYTES
