"""Find the agent, the prompt and the work that wrote some lines or a commit.

A work is one task, and a round is one entry of a conversation. A receipt records the items that an agent was given from
the team's memory.
"""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from memorytalk.agents.stored_edits import stored_edits
from memorytalk.app.projects.sources import Sources
from memorytalk.app.why.attribution import Attribution, StoredEdit
from memorytalk.base.actor import Actor
from memorytalk.base.clock import timestamp
from memorytalk.base.forge_text import stated_goal
from memorytalk.base.permissions import Permission, may
from memorytalk.base.prompts import HOW_TO_END
from memorytalk.base.text import shorten
from memorytalk.base.values.agents import Receipt
from memorytalk.base.values.origins import AgentEdit, Origin, Prompt, Told, Written, WrittenFile
from memorytalk.base.values.recall import BriefItem
from memorytalk.errors import NotFound
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.memories.store import Memories
from memorytalk.worklets.worktrees.ownership import OwnCommits
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.trace.edits import EditRounds
from memorytalk.works.trace.rounds import ERASED, is_visible_to
from memorytalk.works.tree import Works

_MOST_ORIGINS, _MOST_TOLD, _PROMPT_CHARACTERS, _TEXT_CHARACTERS = 5, 40, 1000, 300
# These kinds of receipt are written after a tool call. If one has the same second as an edit, the agent most likely got
# its items only after making the edit.
_GIVEN_AFTER_A_CALL = ("file", "correction", "message")


@dataclass(frozen=True)
class Origins:
    _conversations: Conversations
    _edits: EditRounds
    _receipts: Receipts
    _works: Works
    _commits: OwnCommits
    _memories: Memories
    _sources: Sources

    def of(self, project: str | None, written: Written, *, by: Actor) -> list[Origin]:
        """Return the origins of some written code, as far as the reader may see them.

        Each origin is the edits that answered one prompt, and those that wrote the most lines come first. After them
        come the works that made the commit but have no edit listed.

        `written` comes from `base.history.written.read_written`, and `origin_text.render_origin` formats each result.
        """
        if not may(by, Permission.READ_WORKS):
            return []
        self._conversations.catch_up()
        works = self._commits.works_behind(written)
        line_counts: Counter[tuple[int, str]] = Counter()
        rows_by_id = {}
        for file in written.files:
            for edit in self._writers(project, file, written.committed_at, works):
                line_counts[edit.row.id, file.path] += 1
                rows_by_id[edit.row.id] = edit.row

        line_counts_by_prompt: dict[object, Counter[tuple[int, str]]] = {}
        for (round_id, path), line_count in line_counts.items():
            if is_visible_to(row := rows_by_id[round_id], by):
                prompt = self._edits.prompt_before(row)
                key = row.conversation, row.work, prompt and prompt.id
                line_counts_by_prompt.setdefault(key, Counter())[round_id, path] = line_count
        origins = []
        for group in sorted(line_counts_by_prompt.values(), key=Counter.total, reverse=True)[:_MOST_ORIGINS]:
            last_round_id, _ = max(group)
            last_row = rows_by_id[last_round_id]
            origins.append(self._origin(last_row.work, self._edit(last_row, group, by)))
        shown_works = {origin.work for origin in origins}
        return [*origins, *(self._origin(work, edit=None) for work in works if work not in shown_works)][:_MOST_ORIGINS]

    def _writers(
        self, project: str | None, file: WrittenFile, until: int, works: Collection[str]
    ) -> Iterator[StoredEdit]:
        name = posixpath.basename(file.path)
        rows = self._edits.naming(name, project, before_ns=(until + 1) * 10**9)
        # Agents in several works may have written the same line, so the commit's own works come first.
        rows.sort(key=lambda row: row.work not in works)
        edits = [
            StoredEdit(row, edit)
            for row in rows
            for edit in reversed(stored_edits(row.text))
            if _may_be_same_file(edit.file, file.path)
        ]
        return Attribution(file, edits, lambda edit: self._edits.outputs_about(name, before=edit.row)).writers()

    def _origin(self, work: str | None, edit: AgentEdit | None) -> Origin:
        if work is None:
            return Origin(work=None, goal=None, summary=None, edit=edit)
        found = self._works.get(work)
        return Origin(work=work, goal=stated_goal(found), summary=found.answer or None, edit=edit)

    def _edit(self, row: Any, line_counts: Counter[tuple[int, str]], by: Actor) -> AgentEdit:
        prompt_row, first_prompt_row = self._edits.prompt_before(row), self._edits.first_prompt(row)
        has_earlier_prompt = prompt_row and first_prompt_row and first_prompt_row.id != prompt_row.id
        return AgentEdit(
            agent=row.agent,
            user=row.user,
            conversation=row.conversation,
            worklet=row.worklet,
            round=str(row.id),
            date=timestamp(row.time_ns // 10**9),
            files=sorted({path for _, path in line_counts}),
            lines=line_counts.total(),
            prompt=self._prompt(prompt_row, by),
            first_prompt=self._prompt(first_prompt_row, by) if has_earlier_prompt else None,
            told=self._items_given(row, by),
        )

    def _prompt(self, row: Any, by: Actor) -> Prompt | None:
        """Return a prompt if the reader may see it. It may be private, if the conversation entered its work later."""
        if row is None or row.text == ERASED or not is_visible_to(row, by):
            return None
        # A prompt from outside a work is private, so it must be masked in the reader's work, if there is one.
        self._conversations.withheld.add_for_reader(by, [] if row.work else [row.text])
        return Prompt(round=str(row.id), text=shorten(row.text.replace(HOW_TO_END, ""), _PROMPT_CHARACTERS))

    def _items_given(self, row: Any, by: Actor) -> list[Told]:
        """Return the items that the agent had been given before this round, as far as the reader may see them."""
        moment = timestamp(row.time_ns // 10**9)
        latest: dict[object, tuple[Receipt, BriefItem]] = {}
        for receipt in self._receipts.of_conversation(row.conversation, row.subagent, until=moment):
            if is_visible_to(receipt, by) and not (receipt.ts == moment and receipt.kind in _GIVEN_AFTER_A_CALL):
                for item in receipt.items:
                    key = item.kind, item.path or item.id
                    if item.shown != "title" or key not in latest:
                        latest[key] = receipt, item
        # If there are too many, drop first the items of which only the title was given.
        chosen = sorted(latest.values(), key=lambda pair: pair[1].shown != "title")[-_MOST_TOLD:]
        readable_items = (
            self._if_readable(receipt, item, by) for receipt, item in sorted(chosen, key=lambda pair: pair[0].id)
        )
        return list(filter(None, readable_items))

    def _if_readable(self, receipt: Receipt, item: BriefItem, by: Actor) -> Told | None:
        ref, text = item.path or item.id or "", None
        if item.kind in ("memory", "note"):
            if (memory := self._memories.by_ids([ref], by=by).get(ref)) is None:
                return None
            text = shorten(memory.quote or memory.content, _TEXT_CHARACTERS)
        elif item.kind in ("inbox", "chat") or (item.kind == "passage" and not self._may_read(ref, by)):
            return None
        return Told(
            kind=item.kind,
            ref=ref,
            rev=item.rev,
            standing=item.standing,
            title_only=item.shown == "title",
            date=receipt.ts,
            text=text,
        )

    def _may_read(self, source: str, by: Actor) -> bool:
        try:
            self._sources.read(source, by=by)
        except NotFound:
            return False
        return True


def _may_be_same_file(named: str, path: str) -> bool:
    """Return whether `named`, which is absolute or relative to an unknown folder, could be the repository's `path`."""
    named = posixpath.normpath(named)
    return f"/{named}".endswith(f"/{path}") or f"/{path}".endswith("/" + named.rpartition("../")[2])
