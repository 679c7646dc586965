"""Quote stored text for an agent, so that it cannot be mistaken for our own words or for the agent program's."""

import re
import unicodedata

from memorytalk.base.tags import GAP, INVISIBLE, LESS, SLASH
from memorytalk.base.text import one_line, printable, tidy, without_colours

_TAG = re.compile(rf"{LESS}{GAP}(?P<closing>{SLASH})?{GAP}(?P<name>[^\W\d](?:[{INVISIBLE}]*+[\w:.－＿-]){{0,80}})")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
# Agents wrap a hook's text and a tool's result in tags such as these.
_WRAPPER = re.compile(
    r"system([-_].*)?|.*[-_]?(reminder|instructions)|(hook|tool|function|pasted|task|user)[-_].*", re.IGNORECASE
)


def quoted(text: str) -> str:
    """Format text as an escaped block quote, with no trailing newline."""
    return "\n".join(f"> {line}".rstrip() for line in _inert(text).splitlines())


def inline(text: str) -> str:
    """Escape a name or a title for use within one of our own lines."""
    return one_line(_inert(text))


def _inert(text: str) -> str:
    """Remove control characters, and escape the tags that could break out of the quote.

    Two kinds of tag are escaped: those that agents use as wrappers, and any closing tag that the text did not open,
    because it might close the element around the quote. Other markup remains, so a card about HTML is still readable.
    """
    opened: set[str] = set()

    def escaped(tag: re.Match[str]) -> str:
        name = unicodedata.normalize("NFKC", _INVISIBLE.sub("", tag["name"]))
        if not tag["closing"]:
            opened.add(name)
        return tag[0] if name in opened and not _WRAPPER.fullmatch(name) else f"&lt;{tag[0][1:]}"

    return _TAG.sub(escaped, printable(without_colours(tidy(text))))
