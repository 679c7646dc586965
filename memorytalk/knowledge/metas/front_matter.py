"""Parse and render an object's files, which consist of optional YAML front matter and a body."""

import re
from collections.abc import Sequence
from typing import Any

from memorytalk.base.phrases import Phrase
from memorytalk.base.text import tidy
from memorytalk.errors import Invalid
from memorytalk.knowledge.metas import plain_yaml

_OPENING = re.compile(r"(?:[ \t\xa0]*\n)*+---[ \t\xa0]*(\n|\Z)")
_CLOSING = re.compile(r"^---[ \t\xa0]*(\n|\Z)", re.MULTILINE)


def split(text: str) -> tuple[str, str]:
    """Return the YAML between the `---` lines, and the body without its surrounding blank lines."""
    text = tidy(text)  # A file that was committed with plain git has not been normalized.
    if not (opening := _OPENING.match(text)):
        return "", text.strip("\n")
    if not (closing := _CLOSING.search(text, opening.end())):
        raise Invalid(
            Phrase("front_matter.unclosed", "the front matter is never closed"),
            hint="End it with a line that holds only `---`.",
        )
    return text[opening.end() : closing.start()], text[closing.end() :].strip("\n")


def parse(text: str) -> tuple[dict[str, Any], str]:
    header, body = split(text)
    fields = (plain_yaml.load(header, first_line=_first_line(text), is_prose=_is_prose) if header else None) or {}
    if not isinstance(fields, dict):
        raise Invalid(
            Phrase(
                "front_matter.not_fields", "the front matter, from line {}, is not a set of fields", _first_line(text)
            ),
            hint="Write one `name: value` on each line.",
        )
    return fields, body


def line_of(text: str, path: Sequence[str | int]) -> int | None:
    """Return the line number of a field, in text that `parse` accepts."""
    return plain_yaml.line_of(split(text)[0], path, first_line=_first_line(text))


def _is_prose(key: str) -> bool:
    """Return whether a field may have free text, in which `#12` is part of the value and not a comment."""
    return key not in ("id", "position")


def _first_line(text: str) -> int:
    """Return the number of the line after the opening `---`, counting from 1."""
    return text.count("\n", 0, max(text.find("---"), 0)) + 2


def join(header: str, body: str) -> str:
    body = body.strip("\n")
    # A body that itself begins with `---` needs an empty header, or it would be read as front matter.
    fenced = f"---\n{header}---\n" if header or _OPENING.match(body) else ""
    return f"{fenced}{body}\n" if body else fenced


def render(fields: dict[str, Any], body: str) -> str:
    return join(plain_yaml.dump(fields) if fields else "", body)
