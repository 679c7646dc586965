"""Change the data in a JSON text while preserving its comments and layout."""

import json
import re
from dataclasses import dataclass
from typing import Any

_DECODER = json.JSONDecoder()
# The two patterns below also match whole strings, so that they skip any `//` or comma inside a string. Only their
# first group is a real comment or trailing comma.
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*.*?\*/)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_BETWEEN_TOKENS = re.compile(r"[\s,:]*")


@dataclass(frozen=True)
class JsonDialect:
    """A dialect says what a program accepts beyond strict JSON."""

    comments: bool = False
    trailing_commas: bool = False

    def parse(self, text: str) -> Any:
        text = _blanked(_COMMENT, text) if self.comments else text
        text = _blanked(_TRAILING_COMMA, text) if self.trailing_commas else text
        return json.loads(text if text.strip() else "{}")

    def rewrite(self, text: str, data: Any) -> str:
        if not _blanked(_COMMENT, text).strip():
            text = f"{text.rstrip()}\n{{}}\n".lstrip()
        uncommented = _blanked(_COMMENT, text)
        start, end = len(uncommented) - len(uncommented.lstrip()), len(uncommented.rstrip())
        indent_step = match[1] if (match := re.search(r'\n([ \t]+)"', text)) else "  "
        return text[:start] + _patched(text[start:end], data, margin="\n", step=indent_step) + text[end:]


JSON = JsonDialect()
COMMENTED_JSON = JsonDialect(comments=True)
JSONC = JsonDialect(comments=True, trailing_commas=True)


@dataclass(frozen=True)
class _Member:
    """A member is an entry of an object or an array, with its position in the container's text."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Replace what the pattern's group matches with spaces, so that every position stays the same."""
    return pattern.sub(lambda match: re.sub(r"[^\n]", " ", match[0]) if match[1] else match[0], text)


def _patched(text: str, new: Any, margin: str, step: str) -> str:
    """Return the text of a JSON value, changed as little as possible to represent `new`.

    `margin` is the line break and indent at this depth, and is empty in a container that is written on one line. `step`
    is one level of indent.
    """
    old = JSONC.parse(text)
    if old == new:
        return text
    is_container = type(old) is type(new) and isinstance(new, dict | list)
    # Write the value afresh if there is no layout to preserve: it is a scalar, its type changes, or it is a container
    # without comments that is empty before or after.
    if not is_container or not ((old and new) or _comments(text)):
        return _comments(text, margin) + _serialized(new, margin, step)
    members = _members(text)
    space = _space_before(text, members[-1].start) if members else (margin or "\n") + step
    margin = space[space.rindex("\n") :] if "\n" in space else ""
    retained, added = _plan_object(members, new) if isinstance(new, dict) else _plan_array(members, new)
    for key, value in added:
        label = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
        text = _appended(text, space, label + _serialized(value, margin, step))
    for index, member in reversed(list(enumerate(members))):  # From the end, so that earlier positions still hold.
        if index not in retained:
            text = _removed(text, member, margin)
        elif retained[index] != member.value:
            value_text = _patched(text[member.value_start : member.end], retained[index], margin, step)
            text = text[: member.value_start] + value_text + text[member.end :]
    return text


# A plan says how to edit an object or an array. It has the new value of each member that stays, by that member's
# index, and then the keys and values to append. An array's keys are None.
_Plan = tuple[dict[int, Any], list[tuple[str | None, Any]]]


def _plan_object(members: list[_Member], new: Any) -> _Plan:
    effective = {member.key: member for member in members}  # Of a repeated key, the last one counts.
    retained = {i: new[m.key] if effective[m.key] is m else m.value for i, m in enumerate(members) if m.key in new}
    return retained, [(key, value) for key, value in new.items() if key not in effective]


def _plan_array(members: list[_Member], new: Any) -> _Plan:
    old = [member.value for member in members]
    retained: dict[int, Any] = {}
    for index, value in enumerate(old):
        wanted = new[len(retained) :]
        # Retain a member if it equals the next wanted value. Also retain it, and change it into that value, if the
        # member is not wanted later and no later member has that value.
        if wanted and (wanted[0] == value or (value not in wanted and wanted[0] not in old[index:])):
            retained[index] = wanted[0]
    return retained, [(None, value) for value in new[len(retained) :]]


def _members(container: str) -> list[_Member]:
    uncommented = _blanked(_TRAILING_COMMA, _blanked(_COMMENT, container))
    members, end = [], 1  # Start after the opening bracket.
    while (start := _next_token(uncommented, end)) < len(uncommented) - 1:
        key, value_start = None, start
        if uncommented[0] == "{":
            key, key_end = _DECODER.raw_decode(uncommented, start)
            value_start = _next_token(uncommented, key_end)
        value, end = _DECODER.raw_decode(uncommented, value_start)
        members.append(_Member(key, value, start, value_start, end))
    return members


def _appended(container: str, space: str, member: str) -> str:
    """Add a member after the last one and any comments that follow it, with a trailing comma if the last had one."""
    uncommented = _blanked(_COMMENT, container)[:-1].rstrip()
    body = container[:-1].rstrip()
    is_empty = len(uncommented) == 1  # Only the opening bracket is left.
    comma = "" if is_empty or uncommented.endswith(",") else ","
    if "\n" not in space and len(body) > len(uncommented):  # A comment may run to the end of its line.
        space = "\n"
    addition = space + member + ("," if uncommented.endswith(",") else "")
    return container[: len(uncommented)] + comma + body[len(uncommented) :] + addition + container[len(body) :]


def _removed(container: str, member: _Member, margin: str) -> str:
    """Remove a member and one comma, but leave the comments in and around it."""
    uncommented = _blanked(_COMMENT, container)
    before, after = container[: member.start], container[member.end :]
    previous_token_at = len(uncommented[: member.start].rstrip()) - 1
    text_from_next_token = uncommented[member.end :].lstrip()
    if text_from_next_token.startswith(","):
        comma_at = len(after) - len(text_from_next_token)
        after = after[:comma_at] + after[comma_at + 1 :]
    elif uncommented[previous_token_at] == ",":
        before = before[:previous_token_at] + before[previous_token_at + 1 :]
    if comments := _comments(container[member.start : member.end], margin):
        return before + comments.rstrip() + (after if after.startswith("\n") else (margin or "\n") + after)
    follows_comment = bool(container[previous_token_at + 1 : member.start].strip())
    # Remove the space before the member, unless that would pull what follows into a comment or up to the opening
    # bracket, which is at position 0.
    if after.startswith("\n") or not (follows_comment or previous_token_at == 0):
        return before.rstrip() + after
    return before + after.lstrip(" ")


def _comments(text: str, margin: str = "") -> str:
    """Return the comments in a text, each on its own line."""
    return "".join(comment + (margin or "\n") for comment in _COMMENT.findall(text) if comment)


def _space_before(text: str, position: int) -> str:
    return text[len(text[:position].rstrip()) : position]


def _next_token(uncommented: str, start: int) -> int:
    match = _BETWEEN_TOKENS.match(uncommented, start)
    return match.end() if match else start


def _serialized(value: Any, margin: str, step: str) -> str:
    return json.dumps(value, ensure_ascii=False, indent=step if margin else None).replace("\n", margin)
