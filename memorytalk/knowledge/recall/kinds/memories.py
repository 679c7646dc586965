"""Index memories, instructions and working notes, and render them for a brief.

A brief is the text that an agent is given about its task. An instruction is a memory of a rule that a person stated. A
standing, such as "settled" or "disputed", tells the agent how far to trust an item.
"""

import calendar
import hashlib
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from memorytalk.base.actor import Actor
from memorytalk.base.phrases import Phrase
from memorytalk.base.quotes import inline
from memorytalk.base.text import one_line, shorten
from memorytalk.base.text_comparison import quotes
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.recall import BriefItem
from memorytalk.base.values.standing import Standing
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.standing import Trust
from memorytalk.knowledge.recall.documents import IndexedText
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.kinds.kind import Entry, Kind, item_for, quoted_lines
from memorytalk.knowledge.recall.scope import MEMORY_PLACES, label

# These two tables map a memory's status in the index to its standing.
_INSTRUCTION_STANDINGS: dict[str, Standing] = {
    "instruction": "instructed",
    "edited instruction": "settled",
    "disputed instruction": "disputed",
    "former instruction": "superseded",
}
_STANDINGS: dict[str, Standing] = {"retired": "superseded", "disputing": "disputed", **_INSTRUCTION_STANDINGS}


class MemoryKind(Kind):
    name, section = "memories", "Memories"
    # One call of `changes` reads at most this many changed memories.
    _STEP = 2000

    def __init__(self, memories: Memories) -> None:
        self._memories = memories

    def changes(self, cursor: int) -> tuple[Iterable[IndexedText], int]:
        entries, reached = self._memories.changed_since(cursor, self._STEP)
        return [document for entry in entries for document in self._documents(entry)], reached

    def standing(self, match: Match, trust: Trust) -> Standing:
        return _STANDINGS.get(match.status) or ("settled" if match.reviewed else "unreviewed")

    def entry(self, match: Match, trust: Trust, reader: Actor) -> Entry | None:
        if (memory := self._memories.by_ids([match.key], by=reader).get(match.key)) is None:
            return None
        if memory.is_instruction:
            return instruction_text(memory), replace(instruction_item(memory), why=match.why)
        standing = self.standing(match, trust)
        notes = [match.kind, standing, f"by {memory.owner}", memory.updated_at[:10]]
        if memory.contradicts:
            notes.append(f"disagrees with card {inline(memory.contradicts)}")
        text = f"\n{memory.id} ({', '.join(notes)})\n{quoted_lines(memory.content.splitlines())}"
        return text, item_for(match, standing, id=memory.id).titled(shorten(memory.content))

    def _documents(self, memory: Memory | str) -> list[IndexedText]:
        """Return the changes to the index for a memory. A bare id stands for a memory that was deleted."""
        if isinstance(memory, str):
            return [IndexedText(kind=kind, layer=layer, key=memory, removed=True) for kind, layer in MEMORY_PLACES]
        kind, layer = MEMORY_PLACES[memory.is_note]  # The second pair is for notes.
        label_values = {
            "type": memory.type,
            "tool": memory.source["tool"],
            "owner": memory.owner,
            "work": memory.work or "",
        }
        if memory.is_in_force:
            label_values["kind"] = "instruction"
        quote = [memory.quote] if memory.is_instruction and memory.quote else []
        is_endorsed = memory.review == "kept" or memory.is_instruction
        session = memory.source.get("session_id")
        when = datetime.fromisoformat(memory.source["timestamp"])
        document = IndexedText(
            kind=kind,
            layer=layer,
            key=memory.id,
            text=memory.content,
            context=" ".join([*memory.tags, *quote]),
            date=f"{when.day} {calendar.month_name[when.month]} {when.year}",
            # A memory is also indexed under its neighbours' words. So memories share a thread only if the same people
            # can see them, or a search could match on private words.
            thread=session and repr((session, memory.owner, memory.shared, memory.namespace)),
            position=memory.source["timestamp"] + memory.created_at,
            namespace=memory.namespace,
            owner=None if memory.shared else memory.owner,
            labels=[*(label(*fact) for fact in label_values.items()), *(label("tag", tag) for tag in memory.tags)],
            status=_status(memory),
            reviewed=memory.review == "kept",
            held_by=None if is_endorsed else memory.work,
            expires_at=memory.expires_at,
            warm_at=None if memory.is_in_force else max(memory.updated_at, memory.recalled_at or ""),
            rev=memory.updated_at,
        )
        return [document]


def _status(memory: Memory) -> str:
    """Return a memory's status in the index, which is empty for an ordinary memory.

    A memory with any other status can be searched for, but is not recalled as an ordinary memory.
    """
    if memory.is_instruction:
        return next(status for status, standing in _INSTRUCTION_STANDINGS.items() if standing == memory.standing)
    if memory.replaced_by:
        return "retired"
    # Once a person keeps a memory that contradicts a card, the memory is a position (a proposed answer) in an issue,
    # and is shown with the disputed card.
    if memory.contradicts and memory.review == "kept":
        return "disputing"
    if memory.card:
        return "promoted"
    return "chat" if "chat" in memory.tags else ""


def instruction_text(memory: Memory) -> str:
    """Render an instruction for an agent, marking which words are the person's and which are an agent's summary."""
    notes = [memory.standing, (memory.said_at or "")[:10]]
    if memory.paths:
        notes.append(f"for {', '.join(memory.paths)}")
    if memory.issue:
        notes.append(f"the team has yet to decide the issue {memory.issue}")
    elif memory.challenges:
        notes.append(f"it differs from {memory.challenges}, which the team holds")
    if memory.quote is None:
        lines = [f"{memory.edited_by or memory.owner} wrote: {one_line(memory.content)}"]
    else:
        lines = [f'{memory.owner} said: "{one_line(memory.quote)}"']
        if not quotes(memory.content, memory.quote):
            lines.append(f"An agent's reading: {one_line(memory.content)}")
    return f"\n{memory.id} ({inline(', '.join(notes))})\n{quoted_lines(lines)}"


def instruction_item(memory: Memory) -> BriefItem:
    """Return the receipt item for an instruction.

    An agent is sent a correction when the revision of an item changes. So the revision is a hash of only the content
    and the paths, and stays the same when the instruction is shared or said again.
    """
    rev = hashlib.blake2s(repr((memory.content, memory.paths)).encode(), digest_size=6).hexdigest()
    why = Phrase("reason.instruction", "an instruction")
    item = BriefItem(kind="memory", id=memory.id, rev=rev, standing=memory.standing, shown="full", why=why)
    return item.titled(shorten(memory.content))
