"""Build the request that asks a language model to extract memories, and validate its answer.

An utterance is one message from a person or an agent, and a window is the utterances that one request covers.
"""

from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from memorytalk.base.masking import mask
from memorytalk.base.text import decode, one_line, printable, shorten, tidy
from memorytalk.base.text_comparison import quotes, words
from memorytalk.errors import Invalid
from memorytalk.knowledge.capture.knowledge import Known
from memorytalk.knowledge.capture.speech import Utterance
from memorytalk.knowledge.memories.handoff import both_ends
from memorytalk.llm.exchange import strict_object

WINDOW_ROUNDS, _WINDOW_CHARACTERS = 40, 6000
_KINDS = ["decision", "convention", "preference", "layout", "question"]
_MOST_FINDINGS, _FINDING_CHARACTERS = 12, 1000
_TEXT = {"type": "string"}


_FINDING = strict_object(
    quote=_TEXT,
    content=_TEXT,
    kind=_TEXT | {"enum": _KINDS},
    relation=_TEXT | {"enum": ["new", "repeats", "replaces", "contradicts"]},
    known=_TEXT,
)
# The model is asked to answer in this schema.
ASKED_FOR = strict_object(memories={"type": "array", "items": _FINDING})
# The answer is validated against this looser schema, so that one malformed finding does not cost the others.
ACCEPTED = {"type": "object", "properties": {"memories": {"type": "array"}}, "required": ["memories"]}


@dataclass(frozen=True)
class ExtractedMemory:
    """This is a memory that the model proposed, also called a finding. Its `quote` was found in `utterance`."""

    utterance: Utterance
    quote: str
    content: str
    kind: str | None
    # The model says that the new memory only repeats this item.
    repeats: Known | None
    # The new memory contradicts this item if the item is a card, and replaces the item otherwise.
    overturns: Known | None


def window_of(utterances: list[Utterance]) -> list[Utterance]:
    """Return as many of the first utterances as fit in one request and have the same user, work and project."""
    window: list[Utterance] = []
    characters_left = _WINDOW_CHARACTERS
    for utterance in utterances:
        text = both_ends(utterance.text, _WINDOW_CHARACTERS)
        if window and (len(text) > characters_left or not utterance.has_same_audience(window[0])):
            break
        window.append(replace(utterance, text=text))
        characters_left -= len(text)
    return window


def instructions(override: Path) -> str:
    """Return the system prompt: the file `override` if it exists, or else the built-in prompt."""
    try:
        text = tidy(decode(override.read_bytes()) or "").strip()
    except FileNotFoundError:
        return files("memorytalk.knowledge.capture").joinpath("prompts/extract.md").read_text(encoding="utf-8")
    except OSError as error:
        raise Invalid(f"{override} cannot be read: {error.strerror}.", hint="Mend it, or delete it.") from error
    if not text:
        raise Invalid(f"{override} holds no text.", hint="Write a prompt in it, or delete it.")
    return text


def material(window: list[Utterance], known: list[Known]) -> str:
    """Return the user message, which has the existing knowledge and then the conversation."""
    items = "".join(f"id: {item.id}\n{shorten(mask(item.text), 300)}\n\n" for item in known)
    conversation = "\n\n".join(f"{'Person' if each.role == 'human' else 'Agent'}: {each.text}" for each in window)
    return f"<known>\n{items}</known>\n\n<conversation>\n{conversation}\n</conversation>"


def findings_in(answer: dict[str, Any], window: list[Utterance], known: list[Known]) -> list[ExtractedMemory]:
    """Parse the model's answer, dropping each finding whose quote is not in the conversation.

    A claim that a finding repeats, replaces or contradicts an item is ignored unless that item is in `known`.
    """
    findings = []
    for raw_finding in answer["memories"][:_MOST_FINDINGS]:
        quote, content, kind, relation, known_id = (_field(raw_finding, name) for name in _FINDING["properties"])
        # The model may copy the speaker's label, which `material` added, into its quote.
        quote = quote.removeprefix("Person: ").removeprefix("Agent: ")
        utterance = next((each for each in window if quotes(quote, each.text)), None)
        if utterance and content and len(words(quote)) > 1:
            related_item = next((each for each in known if each.id == known_id), None)
            relation = relation.lower()
            repeats = related_item if relation == "repeats" else None
            overturns = related_item if relation in ("replaces", "contradicts") else None
            tag = kind.lower() if kind.lower() in _KINDS else None
            findings.append(ExtractedMemory(utterance, quote, content, kind=tag, repeats=repeats, overturns=overturns))
    return findings


def _field(raw_finding: object, name: str) -> str:
    """Return one of a finding's fields as a masked line of text, or "" if it is missing or not a string."""
    value = raw_finding.get(name) if isinstance(raw_finding, dict) else None
    return mask(printable(one_line(value)))[:_FINDING_CHARACTERS] if isinstance(value, str) else ""
