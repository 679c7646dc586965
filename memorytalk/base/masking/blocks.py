"""Find the blocks that are masked whole: text in `<private>` tags, and private keys."""

import re
from collections.abc import Iterator

from memorytalk.base.masking.values import Span
from memorytalk.base.tags import GAP, GREATER, INVISIBLE, LESS, SLASH, spelled

# JSON and HTML may escape the brackets.
_OPEN, _CLOSE = rf"(?:{LESS}|\\u003c|&lt;)", rf"(?:{GREATER}|\\{{1,4}}u003e|&gt;)"
# This matches `<private>` or `</private>`, with any attributes. It allows look-alike and invisible characters.
_TAG = re.compile(
    rf"""{_OPEN} {GAP} (?P<closes>{SLASH})? {GAP} {spelled("private")} [{INVISIBLE}]*+
        (?: \s++ (?P<attributes> (?: =\s?"[^"]{{0,500}}+" | =\s?'[^']{{0,500}}+' | (?!{_CLOSE})[^<] ){{0,500}}+ ) )?
        {_CLOSE}""",
    re.VERBOSE,
)
# The next five patterns recognise a tag that is only talked about: one that is a placeholder, is in quotes, or has
# words around it as in "wrap it in <private> tags".
_NO_ATTRIBUTES_OR_NAMED_ONES = re.compile(rf"{GAP}(?:\Z|[\w:-]++\s*+[=＝:：])")
_QUOTED = re.compile(r"""([`'"“「])[^>]++>\\?[`'"”」]""")
_CALLED_A_TAG_AFTER = re.compile(r" ?(?:标签|标记)| (?:tags|markers)\b|[.,;)。，](?:\s|\Z)")
_MENTION_BEFORE = re.compile(
    r"(?:\b(?:an?|the|in|between|after|inside|with|of|uses?|using|unclosed|nested|opening) |[用在] ?)\Z"
)
_MENTION_AFTER = re.compile(r" (?:tag|block|marker|element|section|to|and|or|for|so|if|when|is|around)\b| ?[包来里中]")
# A block that contains only an ellipsis is an example of the syntax, and is not masked.
_ELLIPSIS = re.compile(r"\s?(?:…|\.\.\.)\s?")

# A header counts only when key material follows. A header alone is a mention, or a program's test for a key.
_KEY = re.compile(
    r"""-----BEGIN\ [A-Z0-9\ ]{0,40}PRIVATE\ KEY[A-Z\ ]{0,10}-----
        (?= (?: [\s"'+,>\#*] | \\{1,4}[nr] | \d{1,6}[\t→:|] ){0,80}+
            (?: [A-Za-z0-9+/]{16} | MII | [A-Z][\w-]{3,12}:\  ) )
        .*? (?: -----END[A-Z0-9\ ]{0,60}----- | \Z )""",
    re.VERBOSE | re.DOTALL,
)


def with_tags_broken(code: str) -> str:
    """Remove the opening bracket of each `<private>` tag, so that source code can be searched for secrets.

    In code, such a tag is ordinary markup, and must not count as the start of a private block.
    """
    return re.sub(_TAG.pattern, lambda tag: tag[0][1:], code, flags=re.VERBOSE | re.IGNORECASE)


def find(text: str, lower: str) -> Iterator[Span]:
    if "private" in lower or not lower.isascii():
        yield from _private(lower)
    if "private" in lower:
        yield from (key.span() for key in _KEY.finditer(text))


def _private(lower: str) -> Iterator[Span]:
    """Yield the private blocks.

    An unclosed block runs to the end of the text, and a spare closing tag extends the last block.

    `opened` is the stack of tags that are still open, `mention` is the latest opening tag that seemed to be only talked
    about, and `last_start` is where the latest block began.
    """
    opened: list[re.Match[str]] = []
    mention: re.Match[str] | None = None
    last_start: int | None = None
    for tag in _TAG.finditer(lower):
        is_quoted = _QUOTED.match(lower, max(tag.start() - 1, 0), tag.end() + 2)
        if not tag["closes"]:
            if not is_quoted and not _is_mention(lower, tag):
                opened.append(tag)
            elif not opened:
                mention = tag
            continue
        if opened:
            opening: re.Match[str] | None = opened.pop()
        else:  # A tag that seemed to be only mentioned opens a block after all, if a closing tag follows.
            opening = None if is_quoted else mention
        if opening:
            mention = None
            if not _ELLIPSIS.fullmatch(lower, opening.end(), tag.start()):
                last_start = opening.start()
                yield last_start, tag.end()
        elif last_start is not None and not is_quoted:
            yield last_start, tag.end()
    if opened:
        yield opened[0].start(), len(lower)


def _is_mention(lower: str, tag: re.Match[str]) -> bool:
    """Tell whether the sentence only talks about the tag, as in "wrap it in <private> tags"."""
    if not _NO_ATTRIBUTES_OR_NAMED_ONES.match(tag["attributes"] or ""):  # A placeholder, as in `ssh -i <private key>`.
        return True
    if _CALLED_A_TAG_AFTER.match(lower, tag.end()):
        return True
    return bool(
        _MENTION_AFTER.match(lower, tag.end()) and _MENTION_BEFORE.search(lower, max(tag.start() - 10, 0), tag.start())
    )
