"""Which files a tool call is about, and what it would write to them."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

# For the hook before a call, which no other tool needs to wait for.
EDITING_TOOLS = "^(Edit|MultiEdit|Write|NotebookEdit|apply_patch)$"

_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+?)\r?$(?:\n\*\*\* Move to: (.+?)\r?$)?", re.MULTILINE)
_MOST_FILES, _COMMAND_CHARACTERS = 40, 4000


@dataclass(frozen=True)
class Edit:
    file: str
    # None when `new` is the whole file.
    old: str | None
    new: str
    everywhere: bool = False

    def applied(self, text: str) -> tuple[str, str]:
        """Before and after. Where `old` is not in the text, only the two parts can be compared."""
        if self.old is None:
            return text, self.new
        if self.old and self.old in text:
            return text, text.replace(self.old, self.new, -1 if self.everywhere else 1)
        return self.old, self.new


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    """Paths are as the agent wrote them."""

    name: str = ""
    arguments: Mapping[str, str] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    # The words of a shell command, any of which may be a file.
    words: list[str] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)


def read_tool_call(name: object, given: object) -> ToolCall:
    arguments = _texts(given)
    file = next((arguments[key] for key in ("file_path", "notebook_path", "path") if key in arguments), None)
    command, edits = arguments.get("command", ""), []
    if "*** Begin Patch" in command:
        command, edits = "", list(_patched(command))
    elif file and isinstance(given, dict) and re.match(EDITING_TOOLS, str(name)):
        parts = given["edits"] if isinstance(given.get("edits"), list) else [given]
        edits = [_edit(file, part) for part in parts if isinstance(part, dict)]
    files = dict.fromkeys([*filter(None, [file]), *(edit.file for edit in edits)])
    words = dict.fromkeys(_words(command[:_COMMAND_CHARACTERS]))
    return ToolCall(
        name=str(name),
        arguments=arguments,
        files=list(files)[:_MOST_FILES],
        words=list(words)[:_MOST_FILES],
        edits=edits,
    )


def _texts(given: object) -> dict[str, str]:
    return {key: value for key, value in given.items() if isinstance(value, str)} if isinstance(given, dict) else {}


def _edit(file: str, part: dict[str, Any]) -> Edit:
    texts = _texts(part)
    if "content" in texts:
        return Edit(file, None, texts["content"])
    new = texts.get("new_string", texts.get("new_source", ""))
    return Edit(file, texts.get("old_string", ""), new, everywhere=part.get("replace_all") is True)


def _patched(patch: str) -> Iterator[Edit]:
    parts = _PATCHED_FILE.split(patch)
    for kind, file, moved, body in zip(*(parts[start::4] for start in range(1, 5)), strict=True):
        old, new = ("\n".join(line[1:] for line in body.split("\n") if line[:1] in (" ", sign)) for sign in "-+")
        yield Edit(moved or file, None if kind == "Add" else old, new)


def _words(command: str) -> Iterator[str]:
    """It follows `cd`, and looks into `sh -c`. What a command computes is beyond it."""
    lexer, folder, previous = shlex.shlex(command, posix=True, punctuation_chars=True), "", ""
    lexer.whitespace_split = True
    with suppress(ValueError):  # An open quote, as in a here-document.
        for word in lexer:
            if previous == "cd":
                folder = posixpath.join(folder, word)
            elif re.fullmatch(r"-l?c", previous) and " " in word:
                yield from (posixpath.join(folder, inner) for inner in _words(word))
            elif word and word[0] not in "-();<>|&" and "\n" not in word:
                yield posixpath.join(folder, word)
            previous = word
