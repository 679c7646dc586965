"""Git cannot forget, so a change that adds a secret is refused. Masking it would alter what someone wrote."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from memorytalk.base.actor import Actor
from memorytalk.base.masking import mask, secret_lines
from memorytalk.base.permissions import Permission, may
from memorytalk.base.phrases import Phrase, joined
from memorytalk.base.text import decode, tidy
from memorytalk.errors import Fault, Unsafe
from memorytalk.knowledge.metas.guard import PendingCommit
from memorytalk.knowledge.metas.layer import NO_FIELDS, Document
from memorytalk.knowledge.metas.paths import ORIGIN, address_of

# Without quotes and backslashes, which come and go as YAML is rewritten.
_WORD = re.compile(r"""\w+|[^\w\s'"\\]""")
_NAMED = 10


@dataclass(frozen=True)
class _ScannedText:
    place: str
    text: str
    # The file's name within its object, for a form to show the fault there.
    file: str = ""
    has_lines: bool = False


def refuse_secrets(drafts: Sequence[PendingCommit], stored: Iterable[tuple[str, str, bytes]], *, by: Actor) -> None:
    """`stored` has the layer, name and content of each file that the change draws on. What is in them is no news."""
    suspects = [(text, lines) for text in _written(drafts) if (lines := secret_lines(text.text))]
    if not suspects:
        return
    known = {word for entry in stored for text in _parts(*entry) for word in _hidden_words(text.text)}
    faults: list[Fault] = []
    for text, lines in suspects:
        # A claim is cut short to name its file, so the start of a stored word is no news either.
        new = {word for word in _hidden_words(text.text) - known if not any(old.startswith(word) for old in known)}
        if new and not (text.file and any(fault.file == text.file for fault in faults)):
            places = [
                Phrase("secret.on_line", "{}, line {}", text.place, line) for line in _holding(new, text.text, lines)
            ]
            faults += [Fault(message=place, file=text.file) for place in (places if text.has_lines else [text.place])]
    if faults:
        raise _refusal(list(dict.fromkeys(faults)), by)


def _written(drafts: Sequence[PendingCommit]) -> Iterator[_ScannedText]:
    for draft in drafts:
        for file, data in draft.files.items():
            if data is not None:
                yield from _parts(draft.message.layer, file, data)
        yield _ScannedText(Phrase("secret.in_subject", "the commit's subject"), draft.message.summary)
        yield _ScannedText(Phrase("secret.in_reason", "the reason"), draft.message.trailers.get("Reason", ""))


def _parts(layer: str, file: str, data: bytes) -> Iterator[_ScannedText]:
    address, text, shown = address_of(file, [layer]), tidy(decode(data) or ""), repr(mask(file))
    name = file.removeprefix(address.location).lstrip("/")
    yield _ScannedText(shown, text, name, has_lines=True)
    if layer != ORIGIN and ("''" in text or "\\" in text):  # YAML's escapes may disguise one.
        for field, value in Document.read(text, NO_FIELDS).fields.items():
            yield _ScannedText(
                Phrase("secret.in_field", "the field {!r} of {}", mask(field), shown), "\n".join(_strings(value)), name
            )
    yield _ScannedText(
        Phrase("secret.in_path", "the path {}", shown), f"{address.path}\n{name.removesuffix('.md')}", name
    )


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
    else:
        yield str(value)


def _hidden_words(text: str) -> set[str]:
    """Words, not lines, tell one secret from another: a stored one may be quoted, indented or moved anew."""
    return set(Counter(_WORD.findall(text)) - Counter(_WORD.findall(mask(text))))


def _holding(words: set[str], text: str, starts: Sequence[int]) -> list[int]:
    """A secret may begin on one line and go on below it."""
    lines = text.split("\n")
    return [start for start in starts if not words.isdisjoint(_WORD.findall(lines[start - 1]))] or list(starts)


def _refusal(places: Sequence[Fault], by: Actor) -> Unsafe:
    named = joined("; ", [place.message for place in places[:_NAMED]])
    more = Phrase("secret.more_places", "; and {} more", len(places) - _NAMED) if len(places) > _NAMED else ""
    otherwise = "add --insist" if may(by, Permission.INSIST) else "ask a person to write it"
    return Unsafe(
        Phrase(
            "meta.holds_secret",
            "This looks like a secret, and git would store it for good: {}{}. Nothing was written.",
            named,
            more,
        ),
        hint=f"Take it out, or say where it is stored instead. If it is no secret, {otherwise}.",
        faults=[
            Fault(message=Phrase("secret.here", "This looks like a secret: {}.", one.message), file=one.file)
            for one in places[:_NAMED]
        ],
    )
