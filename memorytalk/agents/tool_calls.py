"""Work out which files a tool call is about, and what it would write to them."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from memorytalk.base.file_edits import Edit, edits_in, file_in, has_patch, text_arguments

# These tools edit files. The names are those of Claude Code, Codex and Kimi, and our hooks use them too.
_EDIT_TOOL_NAMES = ("Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch")
# This maps the other agents' names for those tools to the names above.
RENAMED_EDITORS = {
    "copilot": {"edit": "Edit", "create": "Write"},
    "gemini": {"replace": "Edit", "write_file": "Write"},
    "opencode": {"edit": "Edit", "write": "Write"},
    "qwen": {"edit": "Edit", "write_file": "Write", "notebook_edit": "NotebookEdit"},
}
# The hook before a tool call matches only these, so that other tools do not wait for it.
EDITING_TOOLS = f"^({'|'.join(_EDIT_TOOL_NAMES)})$"

_MOST_FILES = 40
_COMMAND_CHARACTERS = 4000


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    """A tool call lists the files that it reads or edits. Paths are as the agent wrote them."""

    name: str = ""
    arguments: Mapping[str, str] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    # These are the words of a shell command, any of which may be a file.
    words: list[str] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)


def read_tool_call(name: object, tool_input: object) -> ToolCall:
    arguments = text_arguments(tool_input)
    edits = edits_in(tool_input) if has_patch(arguments) or re.match(EDITING_TOOLS, str(name)) else []
    command = "" if has_patch(arguments) else arguments.get("command", "")
    files = dict.fromkeys([*filter(None, [file_in(arguments)]), *(edit.file for edit in edits)])
    words = dict.fromkeys(_possible_paths(command[:_COMMAND_CHARACTERS]))
    return ToolCall(
        name=str(name),
        arguments=arguments,
        files=list(files)[:_MOST_FILES],
        words=list(words)[:_MOST_FILES],
        edits=edits,
    )


def is_editing_call(name: str, arguments: str) -> bool:
    """Tell whether a call in a transcript edits a file. An older Codex applies its patches through its shell."""
    if name == "shell":
        return arguments.startswith("command: apply_patch ")
    return name in _EDIT_TOOL_NAMES or any(name in names for names in RENAMED_EDITORS.values())


def _possible_paths(command: str) -> Iterator[str]:
    """Yield the words of a shell command that may be paths.

    This follows `cd` and looks inside `sh -c`, but does not expand variables or substitutions.
    """
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    folder = previous = ""
    with suppress(ValueError):  # An unclosed quote, as a here-document may have, ends the parsing.
        for word in lexer:
            if previous == "cd":
                folder = posixpath.join(folder, word)
            elif re.fullmatch(r"-l?c", previous) and " " in word:
                yield from (posixpath.join(folder, inner) for inner in _possible_paths(word))
            elif word and word[0] not in "-();<>|&" and "\n" not in word:
                yield posixpath.join(folder, word)
            previous = word
