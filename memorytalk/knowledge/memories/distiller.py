"""Use a language model to turn a conversation into memories, a summary, or a brief for the next chat."""

import hashlib
import logging
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any, get_args

from memorytalk.base.actor import Actor
from memorytalk.base.masking import MASK, sanitized
from memorytalk.base.settings import Settings
from memorytalk.base.text import fold, one_line, tidy
from memorytalk.base.values.memories import Memory, MemoryType
from memorytalk.errors import Invalid, ModelFailure, NoModel
from memorytalk.knowledge.memories.drafts import CONTENT_CHARACTERS, Draft, checked_values
from memorytalk.knowledge.memories.handoff import both_ends, quoted_brief
from memorytalk.knowledge.memories.store import Memories
from memorytalk.llm.exchange import strict_object
from memorytalk.llm.model import Model

log = logging.getLogger(__name__)

_MAX_TAGS = 5
_TAG_CHARACTERS = 50
_HANDOFF_CHARACTERS = 60_000


_MEMORY_SCHEMA = strict_object(
    content={"type": "string"},
    type={"type": "string", "enum": list(get_args(MemoryType))},
    tags={"type": "array", "items": {"type": "string"}},
)
_EXTRACTION_SCHEMA = strict_object(memories={"type": "array", "items": _MEMORY_SCHEMA})


class Distiller:
    def __init__(self, settings: Settings, memories: Memories) -> None:
        self._settings, self._memories = settings, memories

    def extract(
        self, transcript: str, *, tool: str, provider: str | None = None, api_key: str | None = None, by: Actor
    ) -> list[Memory]:
        """Extract memories from a transcript, and store and return those not already extracted for this user."""
        _check(transcript, tool)
        model = Model(self._settings, provider=provider, api_key=api_key)
        extracted = model.json(_prompt("extract"), _enclosed(transcript), _EXTRACTION_SCHEMA).value["memories"]
        drafts = [_draft(memory, tool) for memory in extracted]
        with self._memories.db.write():
            return [
                self._memories.add(draft, by=by)
                for draft in drafts
                if draft.content and not self._memories.has_fingerprint(draft.fingerprint or "", by=by)
            ]

    def compress(
        self, transcript: str, *, tool: str, provider: str | None = None, api_key: str | None = None, by: Actor
    ) -> Memory:
        """Summarize a transcript, and store the summary as one memory."""
        _check(transcript, tool)
        model = Model(self._settings, provider=provider, api_key=api_key)
        summary = sanitized(model.text(_prompt("compress"), _enclosed(transcript)).value)[:CONTENT_CHARACTERS]
        draft = Draft(content=summary, type="episodic", tags=["session-summary"], source={"tool": tool})
        return self._memories.add(draft, by=by)

    def handoff(
        self,
        messages: Sequence[Mapping[str, str]],
        *,
        topic: str,
        source_model: str,
        target_model: str,
        provider: str | None = None,
        api_key: str | None = None,
    ) -> str:
        """Write a brief with which another assistant can continue a chat.

        If no model answers, quote the chat instead.
        """
        messages = [{"role": message["role"], "content": sanitized(message["content"])} for message in messages]
        topic, source_model = sanitized(topic), sanitized(source_model)
        turns = "\n\n".join(f"{message['role']}: {message['content']}" for message in messages)
        heading = f"Topic: {topic}\nEarlier assistant: {source_model}\nNew assistant: {target_model}"
        try:
            model = Model(self._settings, provider=provider, api_key=api_key)
            if messages:
                transcript = _enclosed(f"{heading}\n\n{both_ends(turns, _HANDOFF_CHARACTERS)}")
                return sanitized(model.text(_prompt("handoff"), transcript).value)
        except NoModel:
            pass
        except ModelFailure as failure:
            log.warning("A handoff was written without the model. %s", failure.message)
        return quoted_brief(messages, topic=topic, source_model=source_model)


def _check(transcript: str, tool: str) -> None:
    """Validate the input before any tokens are spent on it."""
    if not tidy(transcript).strip():
        raise Invalid("The transcript is empty.", hint="Send the conversation's text.")
    checked_values(Draft(content="-", source={"tool": tool}))  # This raises if the tool's name is invalid.


def _prompt(task: str) -> str:
    folder = files("memorytalk.knowledge.memories") / "prompts"
    return "\n".join((folder / f"{name}.md").read_text(encoding="utf-8") for name in (task, "transcript"))


def _enclosed(transcript: str) -> str:
    """Wrap a transcript in `<transcript>` tags and escape such tags in it, so it is not read as our instructions."""
    escaped = re.sub(r"<(?=/?transcript\b)", "&lt;", sanitized(transcript), flags=re.IGNORECASE)
    return f"<transcript>\n{escaped}\n</transcript>"


def _draft(extracted: Mapping[str, Any], tool: str) -> Draft:
    content = sanitized(extracted["content"])[:CONTENT_CHARACTERS]
    tags = dict.fromkeys(one_line(sanitized(tag)).lower()[:_TAG_CHARACTERS] for tag in extracted["tags"])
    return Draft(
        content=content,
        type=extracted["type"],
        tags=[tag for tag in tags if tag and tag.isprintable() and MASK not in tag][:_MAX_TAGS],
        source={"tool": tool},
        fingerprint="extracted:" + hashlib.sha256(fold(one_line(content)).encode()).hexdigest(),
    )
