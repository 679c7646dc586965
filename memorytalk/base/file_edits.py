"""Parse the arguments of agents' editing tools into edits.

A laptop's hook uses this, so it imports only the standard library.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

# This maps OpenCode's and Copilot's argument names to Claude Code's.
_CLAUDE_NAMES = {
    "filePath": "file_path",
    "oldString": "old_string",
    "newString": "new_string",
    "patchText": "command",
    "old_str": "old_string",
    "new_str": "new_string",
    "file_text": "content",
    "input": "command",
}
# This matches a file's header in an `apply_patch` patch. Its groups are the action, the path and any new path.
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+?)\r?$(?:\n\*\*\* Move to: (.+?)\r?$)?", re.MULTILINE)
_NAMED_FILE = r"(?m)^(?:file_path|filePath|notebook_path|path): (.+)"


@dataclass(frozen=True)
class Edit:
    """An edit replaces `old` with `new` in one file."""

    file: str
    # None when `new` is the whole file, or a whole cell of a notebook.
    old: str | None
    new: str
    # Whether every occurrence of `old` is replaced, and not only the first.
    everywhere: bool = False
    # In a notebook: the id of the cell that is replaced, or `cell-N` for the one at that position.
    cell: str | None = None

    def part_of(self, file_text: str) -> str:
        """Return the text that this edit applies to: the whole file's, or one cell's."""
        if self.cell is None:
            return file_text
        try:
            cells = json.loads(file_text)["cells"]
            by_position = {f"cell-{position}": cell for position, cell in enumerate(cells)}
            by_id = {cell.get("id"): cell for cell in cells}
            return "".join((by_position | by_id)[self.cell]["source"])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return ""

    def applied(self, text: str) -> tuple[str, str]:
        """Return the text before and after the edit. If `old` is not in the text, return just `old` and `new`."""
        if self.old is None:
            return text, self.new
        if self.old and self.old in text:
            return text, text.replace(self.old, self.new, -1 if self.everywhere else 1)
        return self.old, self.new


def text_arguments(tool_input: object) -> dict[str, str]:
    """Return a tool's string arguments under Claude Code's names. A bare string is taken as a command or a patch."""
    arguments = tool_input if isinstance(tool_input, dict) else {"command": tool_input}
    renamed = {_CLAUDE_NAMES[key]: value for key, value in arguments.items() if key in _CLAUDE_NAMES}
    return {key: value for key, value in (renamed | arguments).items() if isinstance(value, str)}


def file_in(arguments: Mapping[str, str]) -> str | None:
    return next((arguments[key] for key in ("file_path", "notebook_path", "path") if key in arguments), None)


def files_in_transcript(call: str) -> list[str]:
    """Return the files that a stored call to an editing tool names.

    `call` is the tool's name, followed by a `name: value` line for each argument.
    """
    patched_files = [file for _, *files in _PATCHED_FILE.findall(call) for file in files if file]
    return patched_files if "*** Begin Patch" in call and patched_files else re.findall(_NAMED_FILE, call)[:1]


def has_patch(arguments: Mapping[str, str]) -> bool:
    return "*** Begin Patch" in arguments.get("command", "")


def edits_in(tool_input: object) -> list[Edit]:
    """Return the edits that an editing tool's arguments describe."""
    if has_patch(arguments := text_arguments(tool_input)):
        return list(_edits_in_patch(arguments["command"]))
    if not (isinstance(tool_input, dict) and (file := file_in(arguments))):
        return []
    parts = tool_input["edits"] if isinstance(tool_input.get("edits"), list) else [tool_input]
    return [_edit(file, part) for part in parts if isinstance(part, dict)]


def _edit(file: str, part: dict[str, Any]) -> Edit:
    texts = text_arguments(part)
    if "content" in texts:
        return Edit(file, old=None, new=texts["content"])
    if "new_source" in texts:
        return _cell_edit(file, part, texts["new_source"])
    new = texts.get("new_string", "")
    return Edit(
        file, texts.get("old_string", ""), new, everywhere=part.get("replace_all", part.get("replaceAll")) is True
    )


def _cell_edit(file: str, part: dict[str, Any], source: str) -> Edit:
    match part.get("edit_mode"):
        case "insert":
            return Edit(file, old="", new=source)
        case "delete":
            return Edit(file, old="", new="")
        case _:  # An older Claude gives the cell's number.
            return Edit(
                file, old=None, new=source, cell=str(part.get("cell_id") or f"cell-{part.get('cell_number', 0)}")
            )


def _edits_in_patch(patch: str) -> Iterator[Edit]:
    parts = _PATCHED_FILE.split(patch)
    # `split` returns the text before the first header, and then each header's three groups and the text after it.
    for kind, file, moved_to, body in zip(*(parts[start::4] for start in range(1, 5)), strict=True):
        # The old text is the context and the `-` lines, and the new text is the context and the `+` lines.
        old, new = ("\n".join(line[1:] for line in body.split("\n") if line[:1] in (" ", sign)) for sign in "-+")
        yield Edit(moved_to or file, None if kind == "Add" else old, new)
