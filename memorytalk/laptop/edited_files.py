"""Describe the files that an agent is editing, so that a remote server can check the edit against the rules.

A rule is a pattern that new code must not match. In the names here, a "top" is the top folder of a git checkout.
"""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from memorytalk.base import limits
from memorytalk.base.file_edits import edits_in
from memorytalk.base.masking import mask
from memorytalk.base.repositories import identify_for_server, top_of

# Masking the secrets in a longer text and sending it could exceed the hook's time limit. The edit would then go ahead
# unchecked.
_MOST_CHARACTERS_SENT = 200_000


def describe_files(payload: dict[str, Any], directory: Path, home: Path) -> dict[str, Any]:
    """Return the fields to add to a hook's payload: the top folders of the checkouts, and the text to be replaced."""
    if (top := top_of(directory)) is None:
        return {}
    if payload["hook_event_name"] != "PreToolUse":
        return {"top": str(top)}
    tops = {top}
    overwritten_texts = []
    for edit in edits_in(payload.get("tool_input")):
        file = Path(os.path.normpath(directory / edit.file))
        file_top = top_of(file.parent) or top
        if file_top not in tops and is_same_project(file_top, top, home):
            tops.add(file_top)
        # A rule applies only to new lines, so the server needs the current text of a file that is being overwritten.
        if edit.old is None and file.is_file() and any(file.resolve().is_relative_to(each.resolve()) for each in tops):
            with suppress(OSError), file.open(encoding="utf-8", errors="replace") as opened:
                old = edit.part_of(opened.read(limits.ORIGIN_FILE_BYTES))
                overwritten_texts.append(old if len(old) <= _MOST_CHARACTERS_SENT else _kept_lines(old, edit.new))
    return {"top": str(top), "other_tops": sorted(map(str, tops - {top})), "file_text": "\n".join(overwritten_texts)}


def _kept_lines(old: str, new: str) -> str:
    """Return the lines of `old` that are also in `new`, with secrets masked.

    They are sent in place of a long `old`, and are enough for the server to tell which lines of `new` are added.
    """
    kept = Counter(map(str.strip, new.split("\n"))) & Counter(map(str.strip, old.split("\n")))
    # A line from the middle of a private key does not look secret by itself. So mask `new` as a whole, and send only
    # the lines that also appear in that masked text.
    sent_lines = set(map(str.strip, mask(new).split("\n")))
    masked_lines = (line if line in sent_lines else mask(line) for line in kept.elements())
    return "\n".join(line for line in masked_lines if line in sent_lines)


def is_same_project(one: Path, other: Path, home: Path) -> bool:
    first, second = identify_for_server(one, home), identify_for_server(other, home)
    return bool(first and second and first.is_same_as(second))
