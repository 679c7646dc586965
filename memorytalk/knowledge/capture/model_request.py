"""What the model is asked, and what is made of its answer."""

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
ASKED_FOR = strict_object(memories={"type": "array", "items": _FINDING})
# One malformed finding should not cost the others.
ACCEPTED = {"type": "object", "properties": {"memories": {"type": "array"}}, "required": ["memories"]}


@dataclass(frozen=True)
class ExtractedMemory:
    saying: Utterance
    quote: str
    content: str
    kind: str | None
    repeats: Known | None
    # What it replaces or contradicts. Which of the two follows from whether that is a card.
    overturns: Known | None


def window_of(sayings: list[Utterance]) -> list[Utterance]:
    """As many from the start as fit, and share an audience."""
    window, room = list[Utterance](), _WINDOW_CHARACTERS
    for saying in sayings:
        text = both_ends(saying.text, _WINDOW_CHARACTERS)
        if window and (len(text) > room or saying.audience != window[0].audience):
            break
        window.append(replace(saying, text=text))
        room -= len(text)
    return window


def instructions(override: Path) -> str:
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
    items = "".join(f"id: {item.id}\n{shorten(mask(item.text), 300)}\n\n" for item in known)
    said = "\n\n".join(f"{'Person' if each.role == 'human' else 'Agent'}: {each.text}" for each in window)
    return f"<known>\n{items}</known>\n\n<conversation>\n{said}\n</conversation>"


def findings_in(answer: dict[str, Any], window: list[Utterance], known: list[Known]) -> list[ExtractedMemory]:
    """Only those whose quote is there. A relation counts only to something that the model was shown."""
    findings = []
    for given in answer["memories"][:_MOST_FINDINGS]:
        quote, content, kind, relation, other = (_field(given, name) for name in _FINDING["properties"])
        quote = quote.removeprefix("Person: ").removeprefix("Agent: ")
        saying = next((each for each in window if quotes(quote, each.text)), None)
        if saying and content and len(words(quote)) > 1:
            item, relation = next((each for each in known if each.id == other), None), relation.lower()
            repeats = item if relation == "repeats" else None
            overturns = item if relation in ("replaces", "contradicts") else None
            tag = kind.lower() if kind.lower() in _KINDS else None
            findings.append(ExtractedMemory(saying, quote, content, tag, repeats, overturns))
    return findings


def _field(given: object, name: str) -> str:
    value = given.get(name) if isinstance(given, dict) else None
    return mask(printable(one_line(value)))[:_FINDING_CHARACTERS] if isinstance(value, str) else ""
