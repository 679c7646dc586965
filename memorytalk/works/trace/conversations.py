"""Capture: which conversations there are, and bringing what is new in them into the trace."""

import threading
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import sqlalchemy as sa

from memorytalk.agents import known_agents
from memorytalk.agents.reading.transcripts import Batch, Position
from memorytalk.base.background import Signal
from memorytalk.base.text import shorten
from memorytalk.base.values.trace import Round
from memorytalk.errors import Conflict, NotFound, PlatformFailure
from memorytalk.works.trace.commands import Commands
from memorytalk.works.trace.follower import Conversation, Follower
from memorytalk.works.trace.rounds import Rounds
from memorytalk.works.trace.store import Place, Trace
from memorytalk.works.trace.tables import conversations, cursors, rounds

# After this long without a write or a mention, a conversation is not watched until it is next named.
SILENCE_SECONDS = 3600
_BACKLOG_BYTES = 256 * 1024


@dataclass(frozen=True)
class Turn:
    """A conversation's latest turn, as its main transcript has it."""

    started_ns: int
    ended_ns: int | None


class Conversations:
    def __init__(self, trace: Trace, worklets_folder: Path) -> None:
        self._trace, self.db = trace, trace.db
        self.stored, self.withheld = Rounds(trace.db), trace.withheld
        # Fires when a conversation has more to read than a request should wait for.
        self.fell_behind = Signal()
        self._commands = Commands(trace, worklets_folder / "commands")
        self._readers = {name: agent.reader for name, agent in known_agents().items()}
        # Held to change who is watched: two followers of one conversation would each store its rounds.
        self._lock = threading.RLock()
        self._watched: dict[str, Follower] = {}
        self._has_looked_at_all = False

    def follow(
        self, agent: str, conversation: str, transcript: Path, *, place: Place | None, user: str, project: str | None
    ) -> None:
        """The file need not exist yet. An agent that has no reader is not captured."""
        if agent not in self._readers:
            return
        work, worklet = (place.work, place.worklet) if place else (None, None)
        wanted = Conversation(conversation, agent, str(transcript), work, worklet, user, project)
        known = self._follower(conversation)
        if known and known.conversation == wanted:
            return
        if known and (known.conversation.work, known.conversation.worklet) != (work, worklet):
            self._leave(known, "moved")
        if worklet:  # As after `/clear`, which starts another conversation in the same place.
            for earlier in self._watching():
                if earlier.conversation.worklet == worklet and earlier.conversation.id != conversation:
                    self._drain([earlier])
                    # In a turn it is no predecessor: it has started this agent as one of its commands.
                    is_over = not earlier.progress.in_turn
                    earlier.end_sessions("replaced")
                    if is_over:
                        self._take_out_of_work(earlier)
        self._register(wanted)

    def leave(self, worklet: str, *, at: float) -> None:
        """Its program has ended. Whoever resumes one of its conversations elsewhere is not speaking to the team."""
        self._commands.catch_up()
        for follower in self._followers_in(conversations.c.worklet == worklet):
            follower.until_ns = int(at * 1e9)
            self._drain([follower])
            self._take_out_of_work(follower)

    def move_project(self, old: str, new: str) -> None:
        with self._lock:
            for follower in (each for each in self._watching() if each.conversation.project == old):
                self._register(replace(follower.conversation, project=new))
            for table in (conversations, rounds):
                self.db.execute(table.update().filter_by(project=old).values(project=new))

    def take(self, sent: Conversation, file: str, start: Position, batch: Batch | None) -> Position:
        """Store what another machine has read of a transcript, if it began where we have got to. Gives that place."""
        if sent.agent not in self._readers:
            raise NotFound(f"There is no reader for {shorten(sent.agent)!r}.", hint="Upgrade the server.")
        with self._lock:
            known = self._follower(sent.id)
            if known and (known.conversation.user != sent.user or known.conversation.transcript):
                raise Conflict("That conversation is already captured from elsewhere.", hint="It need not be sent.")
            if not known or (batch and known.conversation != sent):
                self._register(sent)
            follower = self._watched[sent.id]
        return follower.take(file, start, batch)

    def unknown_records(self) -> dict[str, int]:
        """By agent, how many records of its transcripts no reader understood."""
        counts: Counter[str] = Counter()
        query = sa.select(conversations.c.agent, cursors.c.position).join(
            cursors, cursors.c.conversation == conversations.c.id
        )
        for agent, position in self.db.rows(query):
            counts[agent] += position.get("unknown", 0)
        return dict(+counts)

    def worklet_of(self, conversation: str) -> str | None:
        follower = self._follower(conversation)
        return follower.conversation.worklet if follower else None

    def adopt(
        self, agent: str, conversation: str, transcript: Path, *, user: str, project: str | None
    ) -> tuple[int, int]:
        """Store a past conversation. One that is known keeps its file, user and work, and is only brought up to date.

        Returns how many rounds it had before, and has now.
        """
        if agent not in self._readers:
            raise NotFound(f"There is no reader for {shorten(agent)!r}.", hint=f"Give {', '.join(self._readers)}.")
        with self._lock:
            before, was_watched = self.stored.count(conversation), conversation in self._watched
            if self.db.row(conversations.select().filter_by(id=conversation)) is None:
                self.follow(agent, conversation, transcript, place=None, user=user, project=project)
            follower = self._follower(conversation)
        if follower:
            follower.is_past = not was_watched
            self._drain([follower])
            follower.is_past = False
            if follower.is_failing:
                raise PlatformFailure(f"{transcript} could not be stored.", hint="See `memory.talk server logs`.")
            if not was_watched:  # Or thousands of old files would be looked at each second, for an hour.
                follower.heard_at = transcript.stat().st_mtime
        return before, self.stored.count(conversation)

    def catch_up(self, conversation: str | None = None) -> None:
        """Store what is new in one conversation; or in all that are watched, and in the shells.

        Like every call that others' requests make, it leaves a long backlog to `read_backlog`.
        """
        if conversation is not None:
            self._glance(filter(None, [self._follower(conversation)]))
            return
        self._watch_all_once()
        self._glance(self._watching())
        self._commands.catch_up()
        with self._lock:
            for follower in self._watching():
                if follower.heard_at < time.time() - SILENCE_SECONDS:
                    self._unwatch(follower.conversation.id)

    def read_backlog(self) -> None:
        """One batch of each, so that its caller can rest or stop in between."""
        if [follower for follower in self._watching() if _is_behind(follower) and follower.advance()]:
            self.fell_behind.fire()

    def latest_turn(self, conversation: str) -> Turn | None:
        if (follower := self._follower(conversation)) is None:
            return None
        self._glance([follower])
        progress = follower.progress
        return Turn(progress.turn_started_ns, progress.turn_ended_ns) if progress.turn_started_ns else None

    def rounds(self, worklet: str, *, limit: int, after: str | None = None, before: str | None = None) -> list[Round]:
        """Oldest first. With no cursor, the latest page."""
        self._glance(self._followers_in(conversations.c.worklet == worklet))
        self._commands.catch_up()
        return self.stored.page(worklet, limit=limit, after=after, before=before)

    def last_answer(self, work: str) -> str | None:
        self._drain(self._followers_in(conversations.c.work == work))
        return self.stored.last_answer(work)

    def unread_bytes(self) -> int:
        self._watch_all_once()
        return sum(follower.unread_bytes() for follower in self._watching())

    def _register(self, conversation: Conversation) -> None:
        with self._lock:
            self._unwatch(conversation.id)
            with self.db.write():
                self.db.execute(conversations.delete().filter_by(id=conversation.id))
                self.db.execute(conversations.insert().values(**vars(conversation)))
            self._follower(conversation.id)

    def _take_out_of_work(self, follower: Follower) -> None:
        self._register(replace(follower.conversation, work=None, worklet=None))

    def _followers_in(self, place: sa.ColumnElement[bool]) -> list[Follower]:
        rows = self.db.rows(sa.select(conversations.c.id).where(place))
        return list(filter(None, [self._follower(row.id) for row in rows]))

    def _glance(self, followers: Iterable[Follower]) -> None:
        for follower in followers:
            while not (is_behind := _is_behind(follower)) and follower.advance():
                pass
            if is_behind:
                self.fell_behind.fire()

    def _drain(self, followers: Iterable[Follower]) -> None:
        """A batch of each in turn, so that a long one does not keep the others waiting."""
        while followers := [follower for follower in followers if follower.advance()]:
            pass

    def _leave(self, follower: Follower, reason: str) -> None:
        self._drain([follower])
        follower.end_sessions(reason)

    def _follower(self, conversation: str) -> Follower | None:
        """Naming a conversation keeps it watched."""
        with self._lock:
            if conversation not in self._watched:
                self._watch(conversations.c.id == conversation)
            if follower := self._watched.get(conversation):
                follower.heard_at = time.time()
            return follower

    def _watching(self) -> list[Follower]:
        with self._lock:
            return list(self._watched.values())

    def _watch_all_once(self) -> None:
        """Any of them may have gone on while the server was down."""
        with self._lock:
            if not self._has_looked_at_all:
                self._watch(sa.true())
                self._has_looked_at_all = True

    def _watch(self, which: sa.ColumnElement[bool]) -> None:
        for row in self.db.rows(conversations.select().where(which, conversations.c.agent.in_(list(self._readers)))):
            if row.id not in self._watched:
                self._watched[row.id] = Follower(self._trace, self._readers[row.agent], Conversation(**row._asdict()))

    def _unwatch(self, conversation: str) -> None:
        if follower := self._watched.pop(conversation, None):
            follower.retire()


def _is_behind(follower: Follower) -> bool:
    return follower.unread_bytes() > _BACKLOG_BYTES
