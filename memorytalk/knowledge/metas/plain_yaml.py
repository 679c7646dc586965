"""Read and write YAML without guessing types: every scalar is loaded as text, and a schema converts it later.

The loader also tolerates common typing mistakes, limits size and depth, and gives errors with line numbers.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import yaml

from memorytalk.base import limits
from memorytalk.base.phrases import Phrase, cause_of
from memorytalk.base.text import fold, shorten
from memorytalk.errors import Invalid

_Loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def load(text: str, *, first_line: int = 1, is_prose: Callable[[str], bool]) -> Any:
    """Parse YAML into strings, lists and dicts, or None for an empty document.

    Under a key for which `is_prose` is true, `#12` is part of the value and does not start a comment.
    """
    text = _fix_spacing(text)
    lines = _LINE_END.split(text)
    if control := yaml.reader.Reader.NON_PRINTABLE.search(text):
        number = len(_LINE_END.findall(text, 0, control.start())) + first_line
        raise Invalid(
            Phrase(
                "yaml.control_character", "bad YAML on line {}: it holds the control character {!a}", number, control[0]
            ),
            hint="Remove it.",
        )
    try:
        return _ValueBuilder(yaml.parse(text, Loader=_Loader), lines, is_prose).document()
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line if error.problem_mark else 0
        if error.context_mark and ("flow" in str(error.context) or "scanning" in str(error.context)):
            number = error.context_mark.line  # The parser went on looking for an end, and gave up further down.
        line = lines[min(number, len(lines) - 1)]
        cause: str | None = next(
            (cause for pattern, cause in _COMMON_MISTAKES.items() if re.search(pattern, line[:1000])), None
        )
        cause = cause if cause and error.context else error.problem
        raise Invalid(
            Phrase("yaml.invalid_line", "bad YAML on line {}, {!r}: {}", number + first_line, shorten(line, 60), cause),
            hint=_HINT,
        ) from error
    except yaml.YAMLError as error:
        raise Invalid(Phrase("yaml.invalid", "bad YAML: {}", cause_of(error)), hint=_HINT) from error


def line_of(text: str, path: Sequence[str | int], *, first_line: int = 1) -> int | None:
    """Return the line number of the key or list entry at `path`, in text that `load` accepts."""
    node = yaml.compose(_fix_spacing(text), Loader=_Loader)
    line = None
    for step in path:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        found = [(key, value) for key, value in pairs if fold(key.value) == fold(str(step))]
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            found = [(entry, entry) for entry in node.value[step : step + 1]]
        if not found:
            break
        key_node, node = found[0]
        line = key_node.start_mark.line + first_line
    return line


def dump(value: dict[str, Any]) -> str:
    return yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)


_HINT = "Mend the YAML. Put quotes around a value that holds `: ` or starts with a symbol."
_LINE_END = re.compile(r"\r\n|[\n\r\x85\u2028\u2029]")
# Web pages and Chinese keyboards produce spaces that look ordinary, but that YAML treats as letters.
_WIDE_SPACES = str.maketrans("\xa0\u202f\u3000", "   ")
# This matches the spacing around a value, where such spaces are replaced. It also matches a block of text, to skip it.
_LAYOUT = re.compile(
    r"""
      (?P<block> ^(?P<indent>[ ]*+) \S.* [ ][|>][-+\d]*+ (?:\n++(?P=indent)[ ].*)++ )  # Text after `|` stays as it is.
    | ^(?:[^\S\n]|-(?=\s))*+ (?:\w++[^\S\n]*+:[^\S\n]*+)?  # Up to the value.
    | (?<!\s)[^\S\n]++$  # After it.
    """,
    re.MULTILINE | re.VERBOSE,
)
# This matches a top-level key whose colon has no space after it, or is a Chinese full-width colon.
_TIGHT_KEY = re.compile(r"^([A-Za-z_]++)(?:：|:(?=\S))", re.MULTILINE)
_HASH_WORD = re.compile(r"[ \t]+#[^\s#].*")
# These patterns recognize common mistakes for which the parser's own message is unhelpful.
_COMMON_MISTAKES = {
    r"^ *\t": Phrase("yaml.tab", "it is indented with a tab, where YAML takes only spaces"),
    r"""^[^\[{]*(\[.*\]|\{.*\}|["'])\s*,\s*$""": Phrase("yaml.trailing_comma", "it ends with a comma"),
    r"[\[,]\s*#": Phrase("yaml.hash_in_list", "a `#` in a list starts a comment, unless the entry is in quotes"),
}


def _fix_spacing(text: str) -> str:
    """Replace unusual spaces around values, and add a missing space after a top-level key. Line numbers stay valid."""
    text = _TIGHT_KEY.sub(r"\1: ", text)
    return _LAYOUT.sub(lambda found: found["block"] or found[0].translate(_WIDE_SPACES), text)


class _ValueBuilder:
    """Build a value from the parser's events, so that a YAML bomb is refused before it is expanded."""

    def __init__(self, events: Iterator[yaml.Event], lines: list[str], is_prose: Callable[[str], bool]) -> None:
        self._events, self._lines, self._is_prose = events, lines, is_prose
        self._key = ""
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0

    def document(self) -> Any:
        documents = [
            self._node(next(self._events), depth=0) for e in self._events if isinstance(e, yaml.DocumentStartEvent)
        ]
        if len(documents) > 1:
            raise yaml.YAMLError(Phrase("yaml.several_documents", "it holds more than one document"))
        return documents[0] if documents else None

    def _node(self, event: Any, depth: int) -> Any:
        if depth > limits.YAML_DEPTH:
            raise _problem(event, Phrase("yaml.too_deep", "nested more than {} deep", limits.YAML_DEPTH))
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _problem(event, Phrase("yaml.unknown_alias", "unknown alias *{}", event.anchor))
            value, size = self._anchors[event.anchor]
            self._grow(event, size)
            return value
        size_before = self._size
        self._grow(event, 1)
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
            self._grow(event, len(value) // 100)  # A long text counts as one more value for each 100 characters.
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._node(child, depth + 1) for child in self._children()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before)
        return value

    def _scalar(self, event: Any) -> str:
        """Return a scalar's text, including an ending such as the `#12` of `Fixed in PR #12`, which YAML would drop.

        A real comment is recognized by the space after its `#`.
        """
        if not event.style and self._is_prose(self._key) and event.end_mark.line < len(self._lines):
            hash_ending = _HASH_WORD.match(self._lines[event.end_mark.line], event.end_mark.column)
            return f"{event.value}{hash_ending[0]}".strip() if hash_ending else str(event.value)
        return str(event.value)

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in self._children():
            key = self._node(event, depth)
            if not isinstance(key, str):
                raise _problem(event, Phrase("yaml.key_not_text", "a key must be text"))
            if key in mapping:
                raise _problem(event, Phrase("yaml.duplicate_key", "duplicate key {!r}", key))
            self._key = key
            mapping[key] = self._node(next(self._events), depth)
        return mapping

    def _children(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _grow(self, event: Any, size: int) -> None:
        self._size += size
        if self._size > limits.YAML_NODES:
            raise _problem(
                event,
                Phrase(
                    "yaml.too_many_values", "more than {:,} values, counting each use of an alias", limits.YAML_NODES
                ),
            )


def _problem(event: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Only double quotes preserve characters such as U+0085.
        style = None
        if not text.replace("\n", "").isprintable():
            style = '"'
        elif "\n" in text.strip("\n"):
            style = "|"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=style)


_Dumper.add_representer(str, _Dumper.represent_text)
