"""YAML in which every scalar is the text that was typed: a schema says what it means, never a guess."""

from collections.abc import Iterator
from typing import Any

import yaml

from memorytalk import limits
from memorytalk.errors import Invalid

_Loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def load(text: str, *, first_line: int = 1) -> Any:
    """Strings, lists and dicts; None for an empty document."""
    try:
        return _Builder(yaml.parse(text, Loader=_Loader)).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + first_line if error.problem_mark else first_line
        raise Invalid(f"bad YAML on line {line}: {error.problem}", hint=_HINT) from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise Invalid(f"bad YAML: {str(error).splitlines()[0]}", hint=_HINT) from error


def dump(value: dict[str, Any]) -> str:
    return yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)


_HINT = "Mend the YAML. Put quotes around a value that holds `: ` or starts with a symbol."


class _Builder:
    """Builds from the parser's events, so that a bomb is refused before it has grown."""

    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0

    def document(self) -> Any:
        documents = [self._node(next(self._events), 0) for e in self._events if isinstance(e, yaml.DocumentStartEvent)]
        if len(documents) > 1:
            raise yaml.YAMLError("it holds more than one document")
        return documents[0] if documents else None

    def _node(self, event: Any, depth: int) -> Any:
        if depth > limits.YAML_DEPTH:
            raise _problem(event, f"nested more than {limits.YAML_DEPTH} deep")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _problem(event, f"unknown alias *{event.anchor}")
            value, size = self._anchors[event.anchor]
            self._grow(event, size)
            return value
        before = self._size
        self._grow(event, 1)
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
            self._grow(event, len(value) // 100)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._node(child, depth + 1) for child in self._children()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - before)
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in self._children():
            key = self._node(event, depth)
            if not isinstance(key, str):
                raise _problem(event, "a key must be text")
            if key in mapping:
                raise _problem(event, f"duplicate key {key!r}")
            mapping[key] = self._node(next(self._events), depth)
        return mapping

    def _children(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _grow(self, event: Any, size: int) -> None:
        self._size += size
        if self._size > limits.YAML_NODES:
            raise _problem(event, f"more than {limits.YAML_NODES:,} values, counting each use of an alias")


def _problem(event: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Only double quotes bring characters such as U+0085 back unchanged.
        style = '"' if not text.replace("\n", "").isprintable() else "|" if "\n" in text.strip("\n") else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=style)


_Dumper.add_representer(str, _Dumper.represent_text)
