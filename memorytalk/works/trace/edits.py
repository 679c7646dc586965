"""Query the rounds in which agents edited files, and the prompts and tool results that led up to them.

A round is one message of a conversation: a prompt, a piece of an answer, a tool call or a tool's result.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import sqlalchemy as sa

from memorytalk.base.file_edits import files_in_transcript
from memorytalk.base.sql import Database
from memorytalk.works.trace.rounds import is_private_to
from memorytalk.works.trace.tables import conversations, rounds

_MOST_EDITS = 1000
# `outputs_about` looks back through this many rounds.
_ROUNDS_BEFORE = 400
# An agent may make several calls at once, so a call's result may be any of this many tool rounds that follow the call.
_CALLS_AT_ONCE = 8
# A call names a file if the name is within this many characters of the call's start.
_CALL_START_CHARACTERS = 1000


@dataclass(frozen=True)
class EditRounds:
    _db: Database

    def naming(self, name: str, project: str | None, *, before_ns: int) -> list[Any]:
        """Return the edits that mention a file's name, newest first.

        Edits that were made outside any project are included too, because they may be to any project's files.
        """
        query = sa.select(rounds, conversations.c.agent).join(
            conversations, conversations.c.id == rounds.c.conversation
        )
        query = query.where(
            rounds.c.is_edit,
            rounds.c.time_ns < before_ns,
            (rounds.c.project == project) | rounds.c.project.is_(None),
            rounds.c.text.contains(name, autoescape=True),
        )
        return self._db.rows(query.order_by(rounds.c.time_ns.desc(), rounds.c.id.desc()).limit(_MOST_EDITS))

    def files_edited(self, conversation: str, user: str, *, since_ns: int) -> set[str]:
        """Return the files that a user's agent has edited outside works, as the agent named them."""
        query = sa.select(rounds.c.text).where(rounds.c.conversation == conversation, is_private_to(user))
        edits = self._db.rows(query.where(rounds.c.is_edit.is_(True), rounds.c.time_ns >= since_ns))
        return {file for edit in edits for file in files_in_transcript(edit.text)}

    def prompt_before(self, edit: Any) -> Any:
        """Return the last prompt before an edit.

        A subagent's rounds are stored out of order with its parent's, so a subagent's edit is placed by time alone.
        """
        earlier_prompts = _prompts(edit).where(rounds.c.time_ns <= edit.time_ns)
        earlier_prompts = earlier_prompts if edit.subagent else earlier_prompts.where(rounds.c.id < edit.id)
        return self._db.row(earlier_prompts.order_by(rounds.c.id.desc()).limit(1))

    def first_prompt(self, edit: Any) -> Any:
        return self._db.row(_prompts(edit).order_by(rounds.c.id).limit(1))

    def outputs_about(self, name: str, *, before: Any) -> list[str]:
        """Return what tools told the agent just after calls that name a file, as when it read that file."""
        query = sa.select(rounds.c.text, rounds.c.is_edit, rounds.c.role).where(rounds.c.id < before.id)
        query = query.filter_by(conversation=before.conversation, subagent=before.subagent)
        rows = self._db.rows(query.order_by(rounds.c.id.desc()).limit(_ROUNDS_BEFORE))[::-1]
        outputs = []
        # How many more of the tool rounds that follow in a row may be the result of a call that named the file.
        results_left = 0
        for previous, row in pairwise(rows):
            if previous.role == "tool" and previous.is_edit is None and name in previous.text[:_CALL_START_CHARACTERS]:
                results_left = _CALLS_AT_ONCE
            # `is_edit` is None unless the round is an editing call. An editing call or a message ends the results.
            results_left = results_left - 1 if row.role == "tool" and row.is_edit is None else -1
            if results_left >= 0:
                outputs.append(row.text)
        return outputs


def _prompts(edit: Any) -> sa.Select[Any]:
    return rounds.select().filter_by(conversation=edit.conversation, role="human", subagent=None)
