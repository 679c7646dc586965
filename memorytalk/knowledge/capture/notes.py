"""Maintain each work's working note: what was asked, what was done, which files changed, and what comes next.

A work is a task that agents run on. Its note is built from its rounds (stored messages), without a language model.
"""

import hashlib
import re
from datetime import UTC, datetime, timedelta

from memorytalk.agents.stored_edits import stored_edits
from memorytalk.base.actor import SYSTEM
from memorytalk.base.clock import instant
from memorytalk.base.masking import mask
from memorytalk.base.prompts import HOW_TO_END
from memorytalk.base.text import shorten
from memorytalk.base.text_comparison import sentences
from memorytalk.base.values.memories import Memory
from memorytalk.knowledge.capture.speech import Speech, Utterance
from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.memories.filters import Filter
from memorytalk.knowledge.memories.store import Memories, texts_of
from memorytalk.works.trace.rounds import ERASED
from memorytalk.works.trace.withheld import Withheld, notes_of

_TOOL = "memory.talk capture"
_LOOKS_AHEAD = re.compile(r"\W*(next\b|to-?do\b|remaining\b|still to\b|下一步|接下来|待办)", re.IGNORECASE)
_LABEL = re.compile(r"^\W*(next( steps?)?|下一步)\W*[:：,]\W*", re.IGNORECASE)
# This splits a note back into the pieces that it was built from. It splits at each line's label, at the arrows between
# prompts, and after each sentence.
_PART_BOUNDARY = re.compile(r"^(?:Asked|Done|Next): | → |(?<=[.!?] )|(?<=[。！？])", re.MULTILINE)
_FILES_LINE = re.compile(r"^Files: .*", re.MULTILINE)
# A note quotes at most this many of the latest prompts, and names at most this many files.
_MOST_PROMPTS, _MOST_FILES = 3, 8
# The files are taken from this many of the work's latest edits.
_LATEST_EDITS = 200


class Notes:
    def __init__(self, speech: Speech, memories: Memories, withheld: Withheld, days: int) -> None:
        self._speech, self._memories, self._withheld, self._days = speech, memories, withheld, days

    def compose(self, work: str, summary: str = "") -> tuple[Utterance, str] | None:
        """Return the work's latest utterance and the text of its note, or None if nothing has been said."""
        prompts = self._speech.latest(work, "human", limit=_MOST_PROMPTS)
        answers = self._speech.latest(work, "assistant", limit=1)
        quotable_prompts = [prompt for prompt in prompts if self._may_repeat(work, prompt.text)]
        # The answer to an erased prompt is likely to repeat that prompt, so such an answer is left out.
        answer_sentences = []
        if answers:
            earlier_prompts = [prompt for prompt in prompts if prompt.id < answers[0].id]
            if not earlier_prompts or earlier_prompts[-1] in quotable_prompts:
                answer_sentences = sentences(answers[0].text)
        done, next_steps = _done_and_next(
            [sentence for sentence in answer_sentences if self._may_repeat(work, sentence)]
        )
        if prompts and (not answers or answers[0].id < prompts[-1].id):
            next_steps = "The last request has no answer yet."
        if summary:
            done, next_steps = summary, ""
        # `HOW_TO_END` is an instruction that the server appends to an agent's task. Nobody asked it, so it is removed.
        parts = {
            "Asked": " → ".join(
                dict.fromkeys(shorten(prompt.text.replace(HOW_TO_END, ""), 120) for prompt in quotable_prompts)
            ),
            "Done": shorten(done, 1000 if summary else 300),
            "Files": self._files(work),
            "Next": shorten(next_steps, 160),
        }
        text = "\n".join(f"{name}: {part}" for name, part in parts.items() if part)
        return (max(prompts + answers, key=lambda utterance: utterance.id), text) if prompts or answers else None

    def conclude(self, work: str, summary: str) -> None:
        """Save the note as final, with this summary of what was done."""
        # Mask any private text that the work's agents were shown, because the summary may repeat it. `Withheld` stores
        # that text under the work's id. Under `notes_of(work)` it has a separate list, of the text that people removed
        # from notes and memories.
        if note := self.compose(work, self._withheld.without(work, mask(summary))):
            self.save(*note, is_final=True)

    def is_concluded(self, work: str) -> bool:
        return (note := self._current(work)) is not None and "final" in note.metadata

    def withdraw(self, memory: Memory, remaining: str) -> None:
        """Remove from the working note any text that someone has deleted from a memory or a note.

        `memory` is the old version, and `remaining` is the text that is left. The deleted text is also put on a list of
        withheld text, so that composing the note again from the rounds does not bring it back.
        """
        if memory.work is None:
            return
        is_generated_note = memory.source["tool"] == _TOOL
        texts = _PART_BOUNDARY.split(_FILES_LINE.sub("", memory.content)) if is_generated_note else texts_of(memory)
        self._withheld.add(notes_of(memory.work), texts, but_for=remaining)
        # If the text was removed from another memory, the generated note may still repeat it, so compose that again. If
        # it was removed from the note itself, the person's edit or deletion has already dealt with the note.
        if not is_generated_note and (old := self._current(memory.work)) and (new := self.compose(memory.work)):
            latest, text = new
            self.save(latest, text)
            if old.content != text:
                # Saving leaves the note's old text in the database's files and the search index. Purge it now.
                self._memories.destroy_copies()

    def save(self, latest: Utterance, text: str, *, is_final: bool = False) -> None:
        note = self._current(latest.work)
        expiry = instant(datetime.now(UTC) + timedelta(days=self._days))
        metadata = {"digest": digest(text)}
        if is_final:
            metadata["final"] = "yes"
        if not text:
            self._memories.erase([note.id] if note else [])
        elif note is None:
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
        # Skip the write if the text is unchanged, because each write makes the search index purge the old text.
        elif note.content != text:
            self._memories.renew(note.id, content=text, expires_at=expiry, metadata=metadata)

    def _current(self, work: str | None) -> Memory | None:
        """Return the work's generated note, or None if there is none or someone has edited it.

        An edited note no longer matches its stored digest. It then belongs to its editor, and is never overwritten.
        """
        notes = self._memories.page(Filter(work=work, is_note=True, tool=_TOOL), limit=1, by=SYSTEM).memories
        return next((note for note in notes if note.metadata.get("digest") == digest(note.content)), None)

    def _may_repeat(self, work: str, text: str) -> bool:
        """Return whether a text may go into the note, because no part of it was erased or withdrawn."""
        return text != ERASED and self._withheld.without(notes_of(work), text) == text

    def _files(self, work: str) -> str:
        """List the files that the work edited most recently, each by the last three parts of its path."""
        paths = dict.fromkeys(
            edit.file for call in self._speech.edits(work, limit=_LATEST_EDITS) for edit in stored_edits(call)
        )
        names = [shorten("/".join(path.split("/")[-3:]), 60) for path in paths]
        return ", ".join(names[:_MOST_FILES]) + (
            f" and {len(names) - _MOST_FILES} more" if len(names) > _MOST_FILES else ""
        )


def _done_and_next(answer_sentences: list[str]) -> tuple[str, str]:
    """Split an answer's sentences into what was done and what comes next."""
    split_at = next(
        (at for at, sentence in enumerate(answer_sentences) if _LOOKS_AHEAD.match(sentence)), len(answer_sentences)
    )
    return " ".join(answer_sentences[:split_at]), _LABEL.sub("", " ".join(answer_sentences[split_at:]))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
