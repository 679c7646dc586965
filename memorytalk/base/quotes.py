"""Stored text inside what we tell an agent. It must not pass for our own words, or for the agent program's."""

import re
import unicodedata

from memorytalk.base.tags import GAP, INVISIBLE, LESS, SLASH
from memorytalk.base.text import one_line, printable, tidy

_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_TAG = re.compile(rf"{LESS}{GAP}(?P<closing>{SLASH})?{GAP}(?P<name>[^\W\d](?:[{INVISIBLE}]*+[\w:.－＿-]){{0,80}})")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
# Agents wrap a hook's text and a tool's result in tags such as these.
_WRAPPER = re.compile(
    r"system([-_].*)?|.*[-_]?(reminder|instructions)|(hook|tool|function|pasted|task|user)[-_].*", re.IGNORECASE
)


def quoted(text: str) -> str:
    """As a block quote, with no line end after it."""
    return "\n".join(f"> {line}".rstrip() for line in _inert(text).splitlines())


def inline(text: str) -> str:
    """For a name or a title within a line of ours."""
    return one_line(_inert(text))


def _inert(text: str) -> str:
    """Markup of its own is kept, as in a card about HTML. A tag that it did not open may be the one around it."""
    opened: set[str] = set()

    def escaped(tag: re.Match[str]) -> str:
        name = unicodedata.normalize("NFKC", _INVISIBLE.sub("", tag["name"]))
        if not tag["closing"]:
            opened.add(name)
        return tag[0] if name in opened and not _WRAPPER.fullmatch(name) else f"&lt;{tag[0][1:]}"

    return _TAG.sub(escaped, printable(_COLOUR.sub("", tidy(text))))
