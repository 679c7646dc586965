"""Parse file edits out of a stored tool call, which has the tool's name on one line and then `name: value` lines."""

import re
from collections.abc import Iterator

from memorytalk.base.file_edits import Edit, edits_in

# Agents have several names for each argument. If a text seems to contain more than one, the first listed is used.
_ARGUMENTS = {
    "file_path": ("file_path", "filePath", "notebook_path", "path"),
    "old_string": ("old_string", "oldString", "old_str"),
    "new_string": ("new_string", "newString", "new_str"),
    "content": ("file_text", "new_source", "content"),
}
# This matches a tool's other arguments, which would otherwise be taken for part of the value before them.
_OPTION = re.compile(r"\n(?:replace_all|replaceAll|cell_id|cell_type|edit_mode|insert_line|mode|command): \S*(?=\s|$)")
_PATCH = re.compile(r"\A(?:\w+: )?.{0,200}?(\*\*\* Begin Patch\n.*)", re.DOTALL)
# Codex reports each file of a patch as `PATH: type: KIND`, and then its `unified_diff` or its `content`.
_CHANGED_FILE = re.compile(r"^(\S.*?): (?:type: )?(add|update|delete)(?:\n|: )", re.MULTILINE)
_MOVED = re.compile(r"\nmove_path: ?(.*)\n?\Z")


def stored_edits(call: str) -> list[Edit]:
    name, _, arguments = call.partition("\n")
    if name.lower() not in ("apply_patch", "shell", "bash"):
        return _replacements(arguments)
    if patch := _PATCH.match(arguments):
        return edits_in(patch[1])
    return list(_reported_changes(arguments))


def _replacements(arguments: str) -> list[Edit]:
    if edit_list := re.search(r"^edits: (?=(old|new)_string: )", arguments, re.MULTILINE):
        # The call has a list of edits. When it was stored, the list's items were joined by spaces.
        file = _fields(arguments).get("file_path", "")
        items = re.split(rf" (?={edit_list[1]}_string: )", arguments[edit_list.end() :])
        return [edit for item in items for edit in edits_in(_fields(item) | {"file_path": file})]
    return edits_in(_fields(arguments))


def _fields(arguments: str) -> dict[str, str]:
    """Split the arguments into fields.

    A value may have lines that look like arguments, so only the first occurrence of each name counts.
    """
    text = "\n" + arguments
    # This maps each field to the position and the length of its label.
    labels = {}
    for field_name, names in _ARGUMENTS.items():
        if name := next((name for name in names if f"\n{name}: " in text), None):
            labels[field_name] = text.index(f"\n{name}: "), len(f"\n{name}: ")
    # A call either replaces text or writes a whole file. A label of the other kind is only part of a value.
    is_replacement = labels.keys() >= {"old_string", "new_string"} or "content" not in labels
    for unwanted in ["content"] if is_replacement else ["old_string", "new_string"]:
        labels.pop(unwanted, None)
    fields = {}
    for field_name, (start, length) in labels.items():
        end = min((other for other, _ in labels.values() if other > start), default=len(text))
        value = text[start + length : end]
        fields[field_name] = value.partition("\n")[0] if field_name == "file_path" else _OPTION.sub("", value)
    return fields


def _reported_changes(arguments: str) -> Iterator[Edit]:
    """Yield the edits in Codex's report of a patch. See `_CHANGED_FILE` for its format."""
    parts = _CHANGED_FILE.split(arguments)
    # `split` returns the text before the first match, and then each match's two groups and the text after it.
    files, kinds, bodies = parts[1::3], parts[2::3], parts[3::3]
    for file, kind, body in zip(files, kinds, bodies, strict=True):
        if kind == "update":
            move = _MOVED.search(body)
            lines = body.removeprefix("unified_diff: ").split("\n")
            # The old text is the diff's context and `-` lines, and the new text is its context and `+` lines.
            old, new = ("\n".join(line[1:] for line in lines if line[:1] in (" ", sign)) for sign in "-+")
            new_path = move[1] if move else ""
            yield Edit(new_path or file, old, new)
        else:
            yield Edit(file, None, body.removeprefix("content: ") if kind == "add" else "")
