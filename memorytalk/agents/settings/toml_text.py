"""Change the data in a TOML text while preserving its comments and layout."""

import tomllib
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from tomlkit.items import AoT


def parse(text: str) -> Any:
    return tomllib.loads(text)


def rewrite(text: str, data: Any) -> str:
    """Return the text, changed to represent `data`. An array may lose any item, but gains items only at its end."""
    document = tomlkit.parse(text)
    _remove_unwanted(document, data)
    retained_text = _with_comments_of(text, document.as_string()).rstrip("\n")
    final_newlines = text[len(text.rstrip("\n")) :] if text else "\n"
    if not (additions := _missing(parse(retained_text), data)):
        return retained_text + final_newlines if retained_text else ""
    # New tables go at the end of the file, so that they never come between a comment and what it describes. But text at
    # the end cannot extend an inline table. So the result is checked, and if it is wrong the additions go in place.
    separator = "\n\n" if retained_text else ""
    appended_text = retained_text + separator + tomlkit.dumps(additions).strip("\n") + final_newlines
    with suppress(tomllib.TOMLDecodeError):
        if parse(appended_text) == data:
            return appended_text
    document = tomlkit.parse(retained_text + "\n")
    _insert(document, additions)
    return document.as_string().rstrip("\n") + final_newlines


def _remove_unwanted(table: Any, wanted: dict[str, Any]) -> None:
    for key, old in table.unwrap().items():
        new = wanted.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            _remove_unwanted(table[key], new)
        elif isinstance(old, list) and isinstance(new, list) and any(item in old for item in new):
            for index in reversed(_indexes_to_remove(old, new)):
                del table[key][index]
        elif old != new:
            del table[key]


def _indexes_to_remove(items: list[Any], wanted: list[Any]) -> list[int]:
    """Return the indexes of the items that must be removed for the rest to be a prefix of `wanted`."""
    indexes: list[int] = []
    for index, item in enumerate(items):
        # Compare the item with the next wanted one. The slice is empty once `wanted` has run out.
        if wanted[index - len(indexes) :][:1] != [item]:
            indexes.append(index)
    return indexes


def _with_comments_of(before: str, after: str) -> str:
    """Restore the comment lines that an edit has lost.

    tomlkit attaches the comments above a table to the previous table, and deletes them with that previous table.
    """
    old, new = before.split("\n"), after.split("\n")
    lines = []
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change != "equal":
            lines += [line for line in old[start:end] if line.lstrip().startswith("#")]
        lines += new[new_start:new_end]
    return "\n".join(lines)


def _missing(present: dict[str, Any], wanted: dict[str, Any]) -> dict[str, Any]:
    missing = {}
    for key, value in wanted.items():
        if key not in present:
            missing[key] = value
        elif value != present[key]:
            missing[key] = _missing(present[key], value) if isinstance(value, dict) else value[len(present[key]) :]
    return missing


def _insert(table: Any, additions: dict[str, Any]) -> None:
    for key, value in additions.items():
        if key not in table:
            table[key] = _inline(value)
        elif isinstance(value, dict):
            _insert(table[key], value)
        else:
            table[key].extend(value if isinstance(table[key], AoT) else map(_inline, value))


def _inline(value: Any) -> Any:
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(inner) for key, inner in value.items()})
        return table
    return value
