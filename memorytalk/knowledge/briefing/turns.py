"""What we remember of each conversation's present turn. A restart forgets it, and receipts still keep repeats out."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from memorytalk.knowledge.briefing.receipts import Recipient
from memorytalk.knowledge.recall.subjects import subject_of

_MOST_CONVERSATIONS = 2000


@dataclass(frozen=True)
class ProjectFile:
    project: str
    # From the top of its repository.
    path: str


@dataclass
class Turn:
    recipient: Recipient
    projects: Sequence[str]
    prompt: str = ""
    # An earlier prompt of the conversation has named a subject.
    is_follow_up: bool = False
    tokens: int = 0
    files: set[ProjectFile] = field(default_factory=set)
    # Those that have not been answered, since the agent took no text then or its hook had given up.
    new_files: list[ProjectFile] = field(default_factory=list)
    # How many changes the server had seen when nothing was last owed.
    level_at: int = -1
    running_subagents: int = 0
    was_continued: bool = False
    finish_was_refused: bool = False
    # On a full disk: what was told although it left no receipt, so that each tool call does not tell it again.
    unrecorded: set[str] = field(default_factory=set)
    # On a full disk, private text cannot be marked to be kept out of a work's rounds, so none is given.
    without_private: bool = False
    # Shared by a conversation's turns, since its hooks may run in parallel: tools', or a start's and a prompt's.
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
        last = self._turns.pop((recipient.user, recipient.conversation), None)
        turn = self.current(recipient, projects, prompt)
        turn.is_follow_up = last is not None and (last.is_follow_up or bool(subject_of(last.prompt)))
        return turn

    def current(self, recipient: Recipient, projects: Sequence[str], prompt: str = "") -> Turn:
        key = recipient.user, recipient.conversation
        with self._making_lock:
            turn = self._turns.get(key)
            # A conversation that has moved into a work, or out of one, begins a new turn.
            if turn is None or turn.recipient.work != recipient.work:
                lock = self._locks.setdefault(key, threading.Lock())
                turn = self._turns[key] = Turn(recipient, projects, prompt[:2000], lock=lock)
        if len(self._turns) > _MOST_CONVERSATIONS:
            self._turns.popitem(last=False)
        return turn
