"""Run capture's two jobs: writing working notes, and extracting memories with a language model.

Both read rounds, the stored messages of conversations. A working note sums up the progress of one work (a task). Each
job has its own thread and backlog, so that a slow model does not delay the notes.
"""

import threading

from memorytalk.base.settings import PREFIX, Settings
from memorytalk.base.values.capture import ExtractionInfo
from memorytalk.base.values.memories import Memory
from memorytalk.knowledge.capture import extraction
from memorytalk.knowledge.capture.backlog import Backlog, Stretch
from memorytalk.knowledge.capture.knowledge import Knowledge
from memorytalk.knowledge.capture.notes import Notes
from memorytalk.knowledge.capture.saver import Saver
from memorytalk.knowledge.capture.speech import Speech
from memorytalk.knowledge.instructions.store import InstructionStore
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.search import Search
from memorytalk.llm.choice import is_turned_on
from memorytalk.works.projects import Projects
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.tree import Works

_BATCH = 500


class Capture:
    def __init__(
        self,
        settings: Settings,
        conversations: Conversations,
        memories: Memories,
        works: Works,
        metas: Metas,
        search: Search,
        projects: Projects,
        instructions: InstructionStore,
    ) -> None:
        self._instructions = instructions
        self._db, self._works = memories.db, works
        self._speech = Speech(conversations.db)
        knowledge = Knowledge(memories, metas, search, projects)
        self._saver = Saver(memories, knowledge)
        self._notes = Notes(self._speech, memories, conversations.withheld, settings.note_days)
        self._backlog = Backlog("notes", self._db, self._speech)
        self._notes_lock = threading.Lock()
        memories.on_withdrawal.append(self._withdraw)
        self._extraction = None
        if settings.extracts and is_turned_on(settings):
            self._extraction = extraction.Extraction(settings, self._db, self._speech, knowledge, self._saver)
        else:
            Backlog.abandon(extraction.JOB, self._db)

    def take_notes(self) -> None:
        """Read the rounds that are due: store the instructions in their prompts, and update their works' notes."""
        # Besides the background job, handing a work over to another agent calls this, and a backlog is not thread-safe.
        with self._notes_lock:
            while due := self._backlog.due():
                for stretch in due:
                    self._take_note(stretch)

    def conclude(self, work: str, summary: str) -> None:
        """Put a work's final summary in its note.

        An agent that calls the `finish` tool is stopped before it can answer, so the summary is in none of its replies.
        """
        with self._notes_lock, self._db.write():
            self._notes.conclude(work, summary)

    def extract(self) -> None:
        if self._extraction:
            self._extraction.catch_up()

    def info(self) -> ExtractionInfo:
        if self._extraction:
            return self._extraction.info()
        return ExtractionInfo(hint=f"To extract findings, set {PREFIX}LLM_PROVIDER and leave {PREFIX}LLM_CAPTURE on.")

    def _withdraw(self, memory: Memory, remaining: str) -> None:
        with self._notes_lock:
            self._notes.withdraw(memory, remaining)

    def _take_note(self, stretch: Stretch) -> None:
        # Read inside the transaction, so that text which is erased meanwhile is not written back.
        with self._db.write():
            utterances = self._speech.between(stretch.conversation, stretch.first, stretch.last, limit=_BATCH)
            read_to = utterances[-1].id if len(utterances) == _BATCH else stretch.last
            for utterance in utterances:
                if utterance.role == "human":
                    self._instructions.read_round(utterance.id)
            for work in self._speech.works_of(stretch.conversation, stretch.first, read_to):
                status = self._works.status_of(work)
                # A work's last rounds may be read after it has ended. They still count, unless its note is final.
                needs_note = status == "running" or (status and not self._notes.is_concluded(work))
                if needs_note and (note := self._notes.compose(work)):
                    self._notes.save(*note)
            self._backlog.advance(stretch, read_to)
