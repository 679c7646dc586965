"""Changing the data in a JSON text while everything else in it stays as it was typed."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

_DECODER = json.JSONDecoder()
_BEFORE_KEY = re.compile(r"\s*,?\s*")
_BEFORE_VALUE = re.compile(r"\s*:\s*")


@dataclass(frozen=True)
class _Member:
    """An object's member, or an array's item, as it is written."""

    gap: str  # Before it, with the comma if it has one.
    label: str  # `"key": `, or nothing in an array.
    text: str
    key: str | None
    value: Any


def parse(text: str) -> Any:
    return json.loads(text.strip() or "{}")


def rewrite(text: str, data: Any) -> str:
    text = text if text.strip() else "{}\n"
    step = match[1] if (match := re.search(r"\n([ \t]+)\S", text)) else "  "
    return text.replace(text.strip(), _patched(text.strip(), data, "\n", step), 1)


def _patched(text: str, new: Any, margin: str, step: str) -> str:
    """`margin` starts a line at this depth, and is empty in a container that is written on one line."""
    old = json.loads(text)
    if old == new:
        return text
    if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
        return _written(new, margin, step)
    members, closing = _split(text)
    space = members[-1].gap.rpartition(",")[2]
    margin = space[space.rindex("\n") :] if "\n" in space else ""
    changed = _changed_object if isinstance(new, dict) else _changed_array
    written: list[str] = []
    for member, key, value in changed(members, new):
        if member is None:
            label = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
            member = _Member(f",{space}", label, _written(value, margin, step), key, value)
        elif member.value != value:
            member = replace(member, text=_patched(member.text, value, margin, step))
        gap = members[0].gap if not written else member.gap if "," in member.gap else f",{space}"
        written.append(gap + member.label + member.text)
    return text[0] + "".join(written) + closing


# What is to be written, each with the member that it comes from, if any.
_Plan = list[tuple[_Member | None, str | None, Any]]


def _changed_object(members: list[_Member], new: Any) -> _Plan:
    counting = {member.key: member for member in members}  # Of a repeated key, the last one counts.
    kept: _Plan = [(m, m.key, new[m.key] if counting[m.key] is m else m.value) for m in members if m.key in new]
    return kept + [(None, key, value) for key, value in new.items() if key not in counting]


def _changed_array(members: list[_Member], new: Any) -> _Plan:
    unused = list(members)
    plan: _Plan = []
    for value in new:
        if same := next((member for member in unused if member.value == value), None):
            unused.remove(same)
        plan.append((same, None, value))
    return plan


def _split(container: str) -> tuple[list[_Member], str]:
    """Its members, and the text after the last one."""
    members: list[_Member] = []
    end, last = 1, len(container[:-1].rstrip())
    while end < last:
        key, start = None, _past(_BEFORE_KEY, container, end)
        gap, value_start = container[end:start], start
        if container[0] == "{":
            key, key_end = _DECODER.raw_decode(container, start)
            value_start = _past(_BEFORE_VALUE, container, key_end)
        value, end = _DECODER.raw_decode(container, value_start)
        members.append(_Member(gap, container[start:value_start], container[value_start:end], key, value))
    return members, container[end:]


def _past(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _written(value: Any, margin: str, step: str) -> str:
    return json.dumps(value, ensure_ascii=False, indent=step if margin else None).replace("\n", margin)
