"""Search git's history for one edit or prompt on a laptop, in a detached process that `laptop.lookups` starts.

A finding is a warning that the edit undoes an earlier fix, or that the edit or prompt names code which was removed. The
search runs on the laptop, the user's own machine, because the server may have no clone of the repository.
"""

import json
import os
import shutil
import sys
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from memorytalk.agents.events import read_call
from memorytalk.base.file_edits import Edit
from memorytalk.base.files import write_atomically
from memorytalk.base.git import Git
from memorytalk.base.history.commits import offline
from memorytalk.base.history.lookups import GIT_SECONDS, Lookups, Start
from memorytalk.base.home import Home
from memorytalk.base.prompts import is_from_a_person
from memorytalk.base.repositories import identify_for_server, top_of
from memorytalk.base.sources.exclusions import Exclusions
from memorytalk.base.values.history import HistoryFinding
from memorytalk.base.values.laptops import LeftOut
from memorytalk.client.connection import Connection
from memorytalk.laptop.edited_files import is_same_project
from memorytalk.laptop.link import ServerLink

_RETENTION_SECONDS = 86_400
_SERVER_SECONDS = 20
_MOST_FINDINGS = 10


def answer(home: Path, question_file: Path) -> None:
    """Answer the question in a `.asked` file by writing its `.found` file, and delete the lookups older than a day."""
    question = json.loads(question_file.read_bytes())
    findings: list[HistoryFinding] = []
    try:
        findings = _sendable(_look_up(question, home, question_file.parent), Path(question["directory"]), home)
    finally:
        result = {"found": list(map(asdict, findings[:_MOST_FINDINGS])), "in_prompt": "prompt" in question}
        write_atomically(question_file.with_suffix(".found"), json.dumps(result), durable=False)
        question_file.unlink()
    for conversation_folder in question_file.parent.parent.iterdir():
        if conversation_folder.stat().st_mtime < time.time() - _RETENTION_SECONDS:
            shutil.rmtree(conversation_folder, ignore_errors=True)


def _look_up(question: dict[str, Any], home: Path, folder: Path) -> list[HistoryFinding]:
    def lookups_in(top: Path) -> Lookups:
        git = offline(top, GIT_SECONDS)
        return Lookups(
            git, Home(home).history_cache, _conversation_start(git, folder, question["seconds"]).last_commit_of_others
        )

    directory = Path(question["directory"])
    if (own_top := top_of(directory.resolve())) is None:
        return []
    if "prompt" in question:
        prompt = read_call({"hook_event_name": "UserPromptSubmit", **question}).prompt
        return lookups_in(own_top).named_in_prompt(prompt if is_from_a_person(prompt) else "")
    edits_by_top: dict[Path, list[Edit]] = defaultdict(list)
    for edit in (Edit(**each) for each in question["edits"]):
        file = (directory / edit.file).resolve()
        # Nothing of another project's history may be sent.
        if (top := top_of(file.parent)) and (top == own_top or is_same_project(top, own_top, home)):
            edits_by_top[top].append(replace(edit, file=file.relative_to(top).as_posix()))
    findings = []
    for top, edits in edits_by_top.items():
        lookups = lookups_in(top)
        findings += [*lookups.undone_by(edits), *lookups.named_by(edits)]
    return findings


def _sendable(findings: list[HistoryFinding], directory: Path, home: Path) -> list[HistoryFinding]:
    """Drop the findings in files that the project excludes, so that their commit messages never leave this machine."""
    if not (findings and (link := ServerLink.read(home))):
        return []
    api = Connection(link.server, token=link.token, user=None, work=None, home=home)
    api.repository = identify_for_server(directory, home)
    api.work = None
    api.timeout = _SERVER_SECONDS
    excluded = api.get(LeftOut, "/capture/left-out")
    return [each for each in findings if not (excluded.everything or Exclusions(excluded.paths).has_file(each.file))]


def _conversation_start(git: Git, folder: Path, now: int) -> Start:
    """Return the repository's state when the conversation began, which is taken to be the time of its first lookup."""
    file = folder / "starts.json"
    starts = {}
    with suppress(OSError, ValueError):
        starts = {top: Start(**start) for top, start in json.loads(file.read_bytes()).items()}
    if (top := str(git.folder)) not in starts:
        # A repository that the conversation enters later gets the time of the conversation's earliest start.
        starts[top] = Start.at(git, min((start.seconds for start in starts.values()), default=now))
        write_atomically(file, json.dumps(starts, default=asdict), durable=False)
    return starts[top]


if __name__ == "__main__":
    os.nice(5)  # Run at a lower priority than the agent.
    answer(Path(sys.argv[1]), Path(sys.argv[2]))
