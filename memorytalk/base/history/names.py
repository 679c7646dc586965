"""Find the names that code declares and that a text mentions, using patterns that fit most languages."""

import re
from collections.abc import Iterable

from memorytalk.base.sources.documents import THIRD_PARTY_OR_TEST_DATA, is_document

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
# Lisps and shells allow hyphens, and no other language puts a hyphen right after a declared name.
_DECLARED = rf"({_NAME}(?:-{_NAME})*)"
_MODIFIERS = r"(?:(?:pub\([\w ]+\)|extern \"C\"|@?[a-z]+) +){0,4}?"
_KEYWORDS = (
    r"\(?def(?:p|n|un|ine|macro|module)?|func|function\*?|fun|fn|sub|proc|procedure|method|macro|macro_rules!|rpc|message|"
    r"(?:data |enum )?class|struct|union|enum|trait|interface|protocol|object|record|module|type|# *define"
)
# Each pattern has one group, which is the name. The first pattern that matches is used.
_DECLARATIONS = (
    # After a keyword, and perhaps a receiver or an owner. `struct point origin;` declares no type.
    rf"\s*{_MODIFIERS}(?:{_KEYWORDS}) +(?:\([^()]*\) *|<[^<>]*> *)?(?:\w+[.:])*{_DECLARED}[?!]?"
    r"(?: *(?:$|[(<\[{:=])| +(?:struct|interface|extends|implements|where|do|func|[\d\"'-]|[a-z]\w*$))",
    # A signature that starts with its type, or with its name, and opens a body.
    rf"\s*(?!(?:return|await|else|new|if|for|while|switch|match|case|go|defer|throw|catch|with|when)\b)"
    rf"(?:[\w<>\[\],.?]+[ *&]+)*(?:\w+::)*({_NAME}) ?\((?:[^()\"'=]|= )*\)[\w\s:<>\[\],.|?]*\{{(?:.*\}})?\s*$",
    # The same, where the body opens on a later line.
    rf"(?:[\w<>\[\]]+[ *&]+)+(?:\w+::)*({_NAME}) ?\([^;]*$",
    rf"({_NAME}) ?\([\w *,\[\]]*\w[ *]+\w[^;\"]*$",
    rf"\s+(?:public|private|protected|internal|static) [\w<>\[\],.? ]*?({_NAME})\(",
    # A value at the top level of a file.
    rf"(?:(?:export|pub|pub\(\w+\)|const|let|var|val|static|readonly) +)*(?:(?:module\.)?exports\.)?({_NAME}) *"
    r"(?::[^=]+)?(?:=(?!=)|<-|::\s|:=)",
    # A constant, however it is indented.
    r"\s+(?:[\w<>\[\]]+ +){0,4}([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+) *(?::[^=]+)?=(?!=)",
    rf"(?i:\s*create +(?:or +replace +)?(?:table|view|function|procedure) +(?:if +not +exists +)?\W?({_NAME}))",
)
_DECLARATION = re.compile("|".join(f"(?:{pattern})" for pattern in _DECLARATIONS))
_LONGEST_LINE, _SHORTEST_NAME = 300, 3
# This matches a whole comment line, a comment at the end of a line, or a name in backticks, as in a docstring.
# `#define`, `#if`, `#include` and `#[` are code.
_COMMENT = re.compile(
    r"^\s*(?:\*\s|;;|%\s|<!--).*|(?:^|\s)(?://|/\*|#(?!\s*(?:define|if|include)|\[)|--\s).*|`\w+(?:\(\))?`"
)
_NOT_CODE = re.compile(
    rf"{THIRD_PARTY_OR_TEST_DATA}"
    r"|(^|/)(change(s|log)|news|history|readme|todo|\d*-?release-?notes)(\.\d+)?$"
    r"|\.(lock|sum|snap|svg|map|csv|jsonl|patch|diff|po|pod|\d|min\.js)$",
    re.IGNORECASE,
)
_URL = re.compile(r"\b[a-z]+://[!-~]+", re.ASCII)
_WORD = re.compile(rf"(?<![A-Za-z0-9_]){_NAME}")
_HYPHENATED = re.compile(r"(?<![\w-])[a-z]+(?:-[a-z]+)+", re.ASCII)
# These shapes occur in identifiers but not in ordinary words: `a_b`, `aB`, `HTTPServer` and `_name`.
_COMPOUND = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|^_+[A-Za-z]+$")
# Prose marks a name as code with backticks, with a call's bracket (but not the plural in "file(s)"), or as in "the
# Parser class".
_MARKED_AS_CODE = re.compile(
    rf"`(?:\w+(?:\.|::))*{_DECLARED}`|(?<![\w-]){_DECLARED}[(（](?!e?s\))|\b([A-Z][a-z]+) (?:class|struct|interface)\b",
    re.ASCII,
)
# This matches a name that the code binds itself: a variable, a parameter, a key or a loop variable.
_ASSIGNED = re.compile(rf"({_NAME})[\"']? *(?::=|=(?![=>])|:(?!:)|,[\w, ]*:?=| in )")
# This matches a file name with an extension, and any folders before it. A bracket after it makes it a method call.
_PATH = re.compile(r"(?<![\w./-])/?(?:[\w.-]+/)*[\w.-]*\w\.[A-Za-z][A-Za-z0-9]{0,9}(?![\w(/-])", re.ASCII)
_QUOTED_PATH = re.compile(r"`([^`\s]{1,200}[./][^`\s()]{1,100})`")
_TEXT_CHARACTERS = 100_000


def is_code(path: str) -> bool:
    """Tell whether a file is the project's own code. A name that only a document or a fixture has is not in use."""
    return not (is_document(path) or _NOT_CODE.search(path))


def without_comment(line: str) -> str:
    return _COMMENT.sub("", line)


def declared_by(line: str) -> str | None:
    """Return the function, type or top-level value that a line declares. A local variable does not count."""
    if len(line) > _LONGEST_LINE or not (match := _DECLARATION.match(line)):
        return None
    name = match[match.lastindex or 0]
    return name if len(name) >= _SHORTEST_NAME else None


def declared_in(lines: Iterable[str]) -> set[str]:
    return set(filter(None, map(declared_by, lines)))


def names_in_prose(text: str) -> list[str]:
    """Return the words that can only be identifiers, such as `snake_case`, `camelCase` or `called()`."""
    text = _URL.sub(" ", text[:_TEXT_CHARACTERS])
    marked = ("".join(groups) for groups in _MARKED_AS_CODE.findall(text))
    # Drop a path such as `src/old_name.py`, whose stem is not an identifier. A name with no slash stays, because it may
    # be an attribute such as `client.old_name`.
    words = _WORD.findall(_PATH.sub(lambda path: "" if "/" in path[0] else path[0], text))
    return _distinct([*marked, *filter(_COMPOUND.search, words)])


def names_in_code(text: str) -> list[str]:
    """Return what a piece of code declares, and the identifiers that it expects to find elsewhere."""
    lines = [without_comment(line[:_LONGEST_LINE]) for line in text[:_TEXT_CHARACTERS].splitlines()]
    code = "\n".join(lines)
    used_names = [*filter(_COMPOUND.search, _WORD.findall(code)), *_HYPHENATED.findall(code)]
    # A capitalised name is probably a type or a constant, and so is not counted as local.
    local_names = {name for name in _ASSIGNED.findall(code) if not name.lstrip("_")[:1].isupper()}
    return _distinct(
        [*filter(None, map(declared_by, lines)), *(name for name in used_names if name not in local_names)]
    )


def paths_in(text: str) -> list[str]:
    """Return what could be a file's name or path."""
    text = _URL.sub(" ", text[:_TEXT_CHARACTERS])
    paths = [*_PATH.findall(text), *_QUOTED_PATH.findall(text)]
    return _distinct(re.sub(r"^(\.\.?/)+", "", path) for path in paths if path.lower() not in ("e.g", "i.e"))


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for name in names if len(name) >= _SHORTEST_NAME))
