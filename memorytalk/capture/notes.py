"""A work's one working note, built from its rounds."""

import hashlib
import re
from datetime import UTC, datetime, timedelta

from memorytalk.actor import SYSTEM
from memorytalk.capture.speech import Saying, Speech
from memorytalk.capture.wording import sentences
from memorytalk.memories.drafts import Draft, instant
from memorytalk.memories.store import Filter, Memories
from memorytalk.models.memories import Memory
from memorytalk.text import shorten

_TOOL = "memory.talk capture"
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "WriteFile", "StrReplaceFile", "apply_patch")
_PATH_ARGUMENT = re.compile(r"^(?:file_path|notebook_path|path): (.+)", re.MULTILINE)
_PATCHED_PATH = re.compile(r"^(?:\*\*\* (?:Add|Update|Delete) File: (.+)|(/.+?): \w+: )", re.MULTILINE)
_LOOKS_AHEAD = re.compile(r"\W*(next\b|to-?do\b|remaining\b|still to\b|下一步|接下来|待办)", re.IGNORECASE)
_LABEL = re.compile(r"^\W*(next( steps?)?|下一步)\W*[:：,]\W*", re.IGNORECASE)
_PROMPTS, _FILES = 3, 8


class Notes:
    def __init__(self, speech: Speech, memories: Memories, days: int) -> None:
        self._speech, self._memories, self._days = speech, memories, days

    def compose(self, work: str) -> tuple[Saying, str] | None:
        """The note's text, with the latest thing said in the work."""
        prompts = self._speech.latest(work, "human", limit=_PROMPTS)
        answers = self._speech.latest(work, "assistant", limit=1)
        done, ahead = _done_and_ahead(answers[0].text if answers else "")
        if prompts and (not answers or answers[0].id < prompts[-1].id):
            ahead = "The last request has no answer yet."
        parts = {
            "Asked": " → ".join(dict.fromkeys(shorten(prompt.text, 120) for prompt in prompts)),
            "Done": shorten(done, 300),
            "Files": self._files(work),
            "Next": shorten(ahead, 160),
        }
        text = "\n".join(f"{name}: {part}" for name, part in parts.items() if part)
        return (max(prompts + answers, key=lambda saying: saying.id), text) if text else None

    def save(self, latest: Saying, text: str) -> None:
        notes = self._memories.page(Filter(work=latest.work, is_note=True, tool=_TOOL), limit=1, by=SYSTEM).memories
        expiry, metadata = instant(datetime.now(UTC) + timedelta(days=self._days)), {"digest": digest(text)}
        if not notes or _was_edited(notes[0]):
            draft = Draft(
                content=text,
                type="episodic",
                source={"tool": _TOOL},
                namespace=latest.namespace,
                expires_at=expiry,
                metadata=metadata,
                shared=True,
                work=latest.work,
                is_note=True,
            )
            self._memories.add(draft, by=latest.actor)
        elif (note := notes[0]).content != text:  # Each edit makes the index purge the old text.
            self._memories.renew(note.id, content=text, expires_at=expiry, metadata=metadata)

    def _files(self, work: str) -> str:
        paths = dict.fromkeys(
            path for call in self._speech.tool_calls(work, _EDITORS, limit=200) for path in _edited(call)
        )
        names = [shorten("/".join(path.split("/")[-3:]), 60) for path in paths]
        return ", ".join(names[:_FILES]) + (f" and {len(names) - _FILES} more" if len(names) > _FILES else "")


def _edited(call: str) -> list[str]:
    if call.startswith("apply_patch"):
        return [in_patch or in_changes for in_patch, in_changes in _PATCHED_PATH.findall(call)]
    return _PATH_ARGUMENT.findall(call)[:1]


def _done_and_ahead(answer: str) -> tuple[str, str]:
    said = sentences(answer)
    turn = next((at for at, sentence in enumerate(said) if _LOOKS_AHEAD.match(sentence)), len(said))
    return " ".join(said[:turn]), _LABEL.sub("", " ".join(said[turn:]))


def _was_edited(note: Memory) -> bool:
    return note.metadata.get("digest") != digest(note.content)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
