"""Refuse a change to the metas that adds what looks like a secret.

The metas are the team's knowledge, stored in git. Git would retain the secret for ever, and masking the secret would
alter what someone wrote.
"""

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

# Quotes and backslashes are not tokens, because they appear and disappear when YAML is rewritten.
_WORD = re.compile(r"""\w+|[^\w\s'"\\]""")
_MAX_PLACES_SHOWN = 10


@dataclass(frozen=True)
class _ScannedText:
    # This tells the writer where the text is, such as "the commit's subject".
    place: str
    text: str
    # The text comes from the file at this path in the repository. Both are empty for a commit's message.
    path: str = ""
    # This is the file's name within its card or issue, so that a form can show the fault beside that file.
    file: str = ""
    # Line numbers are reported only for a file's whole text.
    has_lines: bool = False


def refuse_secrets(drafts: Sequence[PendingCommit], stored: Iterable[tuple[str, str, bytes]], *, by: Actor) -> None:
    """Raise `Unsafe` if the commits add a secret in a file, a path or a commit message.

    `stored` has the layer, path and content of each committed file that the change uses. A secret that is already in
    one of those is allowed.
    """
    suspects = [(scanned, lines) for scanned in _texts_to_scan(drafts) if (lines := secret_lines(scanned.text))]
    if not suspects:
        return
    stored_words = {word for entry in stored for scanned in _parts(*entry) for word in _secret_words(scanned.text)}
    faults: list[Fault] = []
    reported_paths = set()
    for scanned, lines in suspects:
        # A position's file is named after the start of its claim, so a prefix of a stored secret is not new either.
        new_words = {
            word
            for word in _secret_words(scanned.text) - stored_words
            if not any(old.startswith(word) for old in stored_words)
        }
        # A file is scanned in several forms, so report it only for the first form that has a new secret.
        if new_words and not (scanned.path and scanned.path in reported_paths):
            reported_paths.add(scanned.path)
            places = [
                Phrase("secret.on_line", "{}, line {}", scanned.place, line)
                for line in _lines_containing(new_words, scanned.text, lines)
            ]
            faults += [
                Fault(message=place, file=scanned.file) for place in (places if scanned.has_lines else [scanned.place])
            ]
    if faults:
        raise _refusal(list(dict.fromkeys(faults)), by)


def _texts_to_scan(drafts: Sequence[PendingCommit]) -> Iterator[_ScannedText]:
    for draft in drafts:
        for file, data in draft.files.items():
            if data is not None:
                yield from _parts(draft.message.layer, file, data)
        yield _ScannedText(Phrase("secret.in_subject", "the commit's subject"), draft.message.summary)
        yield _ScannedText(Phrase("secret.in_reason", "the reason"), draft.message.trailers.get("Reason", ""))


def _parts(layer: str, file: str, data: bytes) -> Iterator[_ScannedText]:
    """Yield the forms in which a file is scanned: its text, its parsed fields if they may differ, and its path."""
    address = address_of(file, [layer])
    text = tidy(decode(data) or "")
    shown_path = repr(mask(file))
    name = file.removeprefix(address.location).lstrip("/")
    yield _ScannedText(shown_path, text, file, name, has_lines=True)
    if layer != ORIGIN and ("''" in text or "\\" in text):  # YAML's escapes can hide a secret.
        for field, value in Document.read(text, NO_FIELDS).fields.items():
            yield _ScannedText(
                Phrase("secret.in_field", "the field {!r} of {}", mask(field), shown_path),
                "\n".join(_strings(value)),
                file,
                name,
            )
    words_of_path = f"{address.path}\n{name.removesuffix('.md')}"
    yield _ScannedText(Phrase("secret.in_path", "the path {}", shown_path), words_of_path, file, name)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
    else:
        yield str(value)


def _secret_words(text: str) -> set[str]:
    """Return the words that masking removes from a text.

    Secrets are compared by word rather than by line, because a stored one may since have been quoted or moved.
    """
    return set(Counter(_WORD.findall(text)) - Counter(_WORD.findall(mask(text))))


def _lines_containing(words: set[str], text: str, starts: Sequence[int]) -> list[int]:
    """Return the lines among `starts` that contain one of the words.

    If none does, return them all, because a secret may continue below the line on which it starts.
    """
    lines = text.split("\n")
    return [start for start in starts if not words.isdisjoint(_WORD.findall(lines[start - 1]))] or list(starts)


def _refusal(places: Sequence[Fault], by: Actor) -> Unsafe:
    listed_places = joined("; ", [place.message for place in places[:_MAX_PLACES_SHOWN]])
    overflow_note = (
        Phrase("secret.more_places", "; and {} more", len(places) - _MAX_PLACES_SHOWN)
        if len(places) > _MAX_PLACES_SHOWN
        else ""
    )
    override_advice = "add --insist" if may(by, Permission.INSIST) else "ask a person to write it"
    return Unsafe(
        Phrase(
            "meta.holds_secret",
            "This looks like a secret, and git would store it for good: {}{}. Nothing was written.",
            listed_places,
            overflow_note,
        ),
        hint=f"Take it out, or say where it is stored instead. If it is no secret, {override_advice}.",
        faults=[
            Fault(message=Phrase("secret.here", "This looks like a secret: {}.", fault.message), file=fault.file)
            for fault in places[:_MAX_PLACES_SHOWN]
        ],
    )
