"""Text that the page can word in its reader's language."""

from typing import Any, Self

# A phrase as JSON: its `code`, and its `arguments`, each a text or another of these.
Wording = dict[str, Any]


class Phrase(str):
    """English that remembers what it was made from. As in gettext, its code is its template."""

    wording: Wording

    def __new__(cls, template: str, *arguments: object) -> Self:
        if isinstance(template, cls):
            return template
        phrase = super().__new__(cls, template.format(*arguments) if arguments else template)
        phrase.wording = {"code": template, "arguments": [_argument(each) for each in arguments]}
        return phrase


def wording_of(text: str) -> Wording | None:
    return text.wording if isinstance(text, Phrase) else None


def joined(joint: str, parts: list[Phrase]) -> Phrase:
    return Phrase(joint.join(["{}"] * len(parts)), *parts)


def _argument(value: object) -> str | Wording:
    text = value if isinstance(value, str) else str(value)
    return wording_of(text) or text.encode(errors="replace").decode()  # JSON cannot hold half of a surrogate pair.
