"""A phrase is English text that the web page can translate into its reader's language."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, Self

# A phrase as JSON: its `id`, its English template as `code`, and its `arguments`, each a string or a nested `Wording`.
Wording = dict[str, Any]


class Phrase(str):
    """A phrase is a string that also carries its id, its template and its arguments.

    The web page uses the id, such as `work.archived`, to look up the Chinese translation in
    `frontend/src/api/phrases/`. Leave the id unchanged when you reword the template.

    Some phrases are stored in the database: those in inboxes, and those in receipts (the records of what agents were
    told). If you change the id or the arguments of such a phrase, write a migration for the stored rows.
    """

    wording: Wording

    def __new__(cls, id: str | None, template: str, *arguments: object) -> Self:
        phrase = super().__new__(cls, template.format(*arguments) if arguments else template)
        phrase.wording = {"id": id, "code": template, "arguments": [_argument(each) for each in arguments]}
        return phrase

    def __getnewargs__(self) -> tuple[Any, ...]:
        """Let `copy` and `pickle` call the constructor. They restore `wording` afterwards."""
        return None, str(self)


def term(group: str, word: str) -> Phrase:
    """Make a phrase of a value that is known only at run time, such as a status. Its id is `group.word`."""
    return Phrase(f"{group}.{word}", word)


def as_phrase(text: str) -> Phrase:
    """Return a phrase as it is, and any other text as a phrase that has no translation."""
    return text if isinstance(text, Phrase) else Phrase(None, text)


def cause_of(error: Exception) -> str:
    """Return the phrase that an exception was made from, or else the first line of its text."""
    return next((each for each in error.args if isinstance(each, Phrase)), str(error).partition("\n")[0])


def wording_of(text: str) -> Wording | None:
    return text.wording if isinstance(text, Phrase) else None


def combined(template: str, *parts: object) -> Phrase:
    """Fill a template that has only punctuation, and so needs no id. The parts are still translated."""
    return Phrase(None, template, *parts)


def joined(joint: str, parts: Sequence[str]) -> Phrase:
    return combined(joint.join(["{}"] * len(parts)), *parts)


def phrases_in(value: object, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Wording]]:
    """Find the phrases in nested dataclasses, dicts and lists, and yield `(path, wording)` for each.

    The path is the keys and indexes that lead to the phrase in the value's JSON, such as `("items", 0, "why")`.
    """
    if isinstance(value, Phrase):
        yield path, value.wording
    elif isinstance(value, list | tuple):
        for index, entry in enumerate(value):
            yield from phrases_in(entry, (*path, index))
    elif isinstance(value, dict):
        for key, entry in value.items():
            yield from phrases_in(entry, (*path, key))
    elif is_dataclass(value):
        yield from phrases_in({field.name: getattr(value, field.name) for field in fields(value)}, path)


def _argument(value: object) -> str | Wording:
    text = value if isinstance(value, str) else str(value)
    return wording_of(text) or text.encode(errors="replace").decode()  # JSON cannot hold half of a surrogate pair.
