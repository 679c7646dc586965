"""Track the current turn of each conversation in memory.

A restart loses this state. But the stored receipts, which record what each agent was given, still prevent an item from
being given twice.
"""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from memorytalk.knowledge.briefing.receipts import Recipient
from memorytalk.knowledge.recall.subjects import subject_of

_MOST_CONVERSATIONS = 2000
_PROMPT_CHARACTERS = 2000


@dataclass(frozen=True)
class ProjectFile:
    project: str
    # The path is relative to the repository's root.
    path: str


@dataclass
class Turn:
    """A turn is the state that hooks share between one prompt and the next."""

    recipient: Recipient
    projects: Sequence[str]
    prompt: str = ""
    # This is true if an earlier prompt of the conversation named a subject. A prompt such as "go ahead" names none.
    is_follow_up: bool = False
    # The agent has been given this many tokens for the turn's prompt and files.
    tokens: int = 0
    # The agent has touched these files in this turn.
    files: set[ProjectFile] = field(default_factory=set)
    # Nothing has been given for these files yet, because the hook could not carry text or had timed out.
    new_files: list[ProjectFile] = field(default_factory=list)
    # This is `ContextInjector`'s version when it last found no correction or message to give.
    last_checked_version: int = -1
    running_subagents: int = 0
    # This is true once a hook has stopped the agent from ending the turn in order to give it something. That is done
    # only once.
    was_continued: bool = False
    # This is true once the agent was refused when it tried to finish its work with news still unread. That too is done
    # only once.
    finish_was_refused: bool = False
    # On a full disk, this has the texts that were given without a receipt, so that tool calls do not repeat them.
    unrecorded: set[str] = field(default_factory=set)
    # This is set when the disk is full. Private text then cannot be masked in the work's record, which the team can
    # read, so the agent is given none.
    without_private: bool = False
    # All of a conversation's turns share this lock, since its hooks may run in parallel.
    lock: threading.Lock = field(default_factory=threading.Lock)

    def touch(self, files: Sequence[ProjectFile]) -> None:
        self.new_files += [file for file in dict.fromkeys(files) if file not in self.files]
        self.files.update(files)


class Turns:
    def __init__(self) -> None:
        self._turns: OrderedDict[tuple[str, str], Turn] = OrderedDict()
        self._locks: WeakValueDictionary[tuple[str, str], threading.Lock] = WeakValueDictionary()
        self._making_lock = threading.Lock()

    def find(self, user: str, conversation: str) -> Turn | None:
        return self._turns.get((user, conversation))

    def begin(self, recipient: Recipient, projects: Sequence[str], prompt: str) -> Turn:
        """Start a new turn at a prompt, replacing the conversation's previous one."""
        last = self._turns.pop((recipient.user, recipient.conversation), None)
        turn = self.current(recipient, projects, prompt)
        turn.is_follow_up = last is not None and (last.is_follow_up or bool(subject_of(last.prompt)))
        return turn

    def current(self, recipient: Recipient, projects: Sequence[str], prompt: str = "") -> Turn:
        """Return the conversation's current turn, creating one if there is none."""
        key = recipient.user, recipient.conversation
        with self._making_lock:
            turn = self._turns.get(key)
            # A conversation that has moved into a work, or out of one, begins a new turn.
            if turn is None or turn.recipient.work != recipient.work:
                lock = self._locks.setdefault(key, threading.Lock())
                turn = self._turns[key] = Turn(recipient, projects, prompt[:_PROMPT_CHARACTERS], lock=lock)
        if len(self._turns) > _MOST_CONVERSATIONS:
            self._turns.popitem(last=False)
        return turn
