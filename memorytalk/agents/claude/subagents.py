"""Find the transcripts of a Claude Code conversation's subagents."""

import json
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

# A subagent's session id is looked for in this many lines at the start of its file.
_OPENING_LINES = 10


def subagent_files(transcript: Path, session: str | None) -> dict[str, Path]:
    """Return the files of a transcript's subagents, by name.

    They are in a folder named after the transcript. Older versions of Claude put them beside the transcript, where
    other conversations' subagents are too, so each file there is checked for this conversation's session id.
    """
    files = list((transcript.with_suffix("") / "subagents").rglob("agent-*.jsonl"))
    if not transcript.name.startswith("agent-"):  # The files beside a subagent's own transcript are its siblings.
        for file in transcript.parent.glob("agent-*.jsonl"):
            with suppress(OSError, LookupError):
                if _session_of(file) == (session or transcript.stem):
                    # These go first, so that a file of the same name in the folder wins.
                    files.insert(0, file)
    return {file.stem: file for file in files}


@lru_cache(maxsize=20_000)
def _session_of(file: Path) -> object:
    """Return the session that a subagent's file names. Raise if it has none yet, so that the miss is not cached."""
    with file.open("rb") as lines:
        for line in islice(lines, _OPENING_LINES):
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                return json.loads(line)["sessionId"]
    raise LookupError(file)
