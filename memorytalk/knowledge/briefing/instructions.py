"""Choose which of people's instructions an agent is given, and correct it when one of them changes.

An instruction is a rule that a person stated to an agent. It is general if it is not limited to certain paths. The top
few general instructions are given whatever the prompt is about.
"""

from collections.abc import Collection, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from memorytalk.base.actor import Actor
from memorytalk.base.phrases import Phrase
from memorytalk.base.rules import globs
from memorytalk.base.text import fold, tokens_in
from memorytalk.base.text_comparison import gist
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.recall import BriefItem
from memorytalk.base.values.standing import Standing
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.budget import BriefSection
from memorytalk.knowledge.recall.kinds.kind import Entry
from memorytalk.knowledge.recall.kinds.memories import instruction_item, instruction_text
from memorytalk.knowledge.recall.kinds.metas import card_text
from memorytalk.knowledge.recall.ranker import Question, Ranker, Retriever
from memorytalk.knowledge.recall.relevance import clearly_relevant
from memorytalk.knowledge.recall.scope import MEMORIES, Scope, label

_HEADING = "What people have told agents here\nFollow the person's words, unless you are now told otherwise."
# The general instructions that are given whatever the prompt is about share this budget.
_GENERAL_TOKENS = 300
_PER_PROMPT = 3
# Only this many of the top general instructions are tried against their budget.
_MOST_GENERAL = 50


@dataclass(frozen=True)
class _Selection:
    """A selection has the instructions that one audience may be given, whatever the prompt is."""

    ranked: list[Memory]

    @cached_property
    def distinct(self) -> list[Memory]:
        return _without_duplicates(self.ranked)

    @cached_property
    def general(self) -> list[Memory]:
        return _first_that_fit([each for each in self.distinct if not each.paths])

    @cached_property
    def versions(self) -> dict[str, str]:
        return {each.id: instruction_item(each).version for each in self.distinct}


class Instructions:
    def __init__(self, memories: Memories, retriever: Retriever, metas: Metas) -> None:
        self._memories, self._retriever, self._metas = memories, retriever, metas
        # Every hook needs the instructions, so each audience's are cached until a memory changes.
        self._changes = 0
        self._for_audience = lru_cache(maxsize=64)(self._select)
        memories.changed.connect(self._count_change)

    def in_force(self, audience: Audience) -> list[Memory]:
        """Return the instructions that an audience may be given: the most repeated first, and then the newest."""
        return list(self._selection(audience).ranked)

    def for_prompt(
        self, question: Question, audience: Audience, given: Collection[BriefItem], *, room: int, with_general: bool
    ) -> BriefSection:
        """Choose the instructions that are clearly relevant to a prompt and, `with_general`, the top general ones."""
        available = self._selection(audience)
        general = available.general if with_general else []
        given_versions = {item.version for item in given}
        general_ids = {each.id for each in general}
        candidates = [
            each
            for each in available.distinct
            if each.id not in general_ids and available.versions[each.id] not in given_versions
        ]
        relevant_ids = self.matching(question, audience, candidates)
        chosen = [(each, Phrase("reason.instruction", "an instruction")) for each in general]
        chosen += [
            (each, Phrase("reason.instruction_on_topic", "an instruction on this topic"))
            for each in candidates
            if each.id in relevant_ids
        ]
        return self._section(chosen, audience, given_versions, room)

    def about(self, files: Sequence[str], audience: Audience) -> list[Memory]:
        """Return the instructions whose path patterns match any of these files."""
        with_paths = (each for each in self.in_force(audience) if each.paths)
        return [each for each in with_paths if any(map(globs(*each.paths).match_file, files))]

    def for_files(
        self, found: list[Memory], audience: Audience, given: Collection[BriefItem], *, room: int
    ) -> BriefSection:
        chosen = [(each, Phrase("reason.about_a_file", "about a file")) for each in found]
        return self._section(chosen, audience, {item.version for item in given}, room)

    def matching(self, question: Question, audience: Audience, among: Sequence[Memory]) -> set[str]:
        """Return the ids of the instructions in `among` that are clearly relevant to a question."""
        if not (among and question.text):
            return set()
        ids, labels = {each.id for each in among}, [label("kind", "instruction")]
        scope = Scope([MEMORIES], projects=audience.projects, viewer=audience.user, labels=labels)

        def find(ranker: Ranker) -> set[str]:
            best = [match for match in ranker.ranked(question, scope, 5 * _PER_PROMPT) if match.key in ids]
            return {match.key for match in clearly_relevant(ranker, question, best[:_PER_PROMPT])}

        return self._retriever.query(find)

    def corrections(self, given: Sequence[BriefItem], audience: Audience, user: str) -> Iterator[Entry]:
        """Yield corrections for the instructions and settled memories that changed after the agent was given them."""
        given_by_id = {item.id: item for item in given if item.id and item.standing != "unreviewed"}
        current_by_id = self._memories.by_ids(given_by_id, by=Actor(user))
        for id, item in given_by_id.items():
            current = current_by_id.get(id)
            has_ended = item.standing in ("dropped", "superseded")
            if current is None and not has_ended:
                yield _ended(item, Phrase("correction.dropped", "was dropped"), "dropped")
            elif current and current.standing == "superseded" and not has_ended:
                yield _ended(item, Phrase("correction.replaced", "was replaced"), "superseded")
                yield from self._successor(current, given_by_id, audience)
            elif current and current.is_in_force and instruction_item(current).version != item.version:
                why = (
                    Phrase("correction.disputed", "is now disputed")
                    if current.standing == "disputed"
                    else Phrase("correction.changed", "has changed")
                )
                for text, changed in self._entries([(current, why)], audience):
                    yield f"\nThe instruction {id} {why}.{text}", changed

    def _successor(self, old: Memory, given_ids: Collection[str], audience: Audience) -> Iterator[Entry]:
        """Yield the instruction or card that now applies in the place of a replaced instruction."""
        instructions_by_id = {each.id: each for each in self._memories.instructions()}
        # Follow the chain of replacements to its end.
        while newer := instructions_by_id.get(old.replaced_by or ""):
            old = newer
        card = Address("card", old.card or old.overtaken_by or "")
        why = Phrase("reason.instruction", "an instruction")
        if old.is_in_force and old.id not in given_ids:
            for text, item in self._entries([(old, why)], audience):
                yield f"Follow this instead:{text}", item
        elif card.path and self._metas.repository.head.has(card):
            trust = self._metas.trust()
            _, rev = self._metas.catalog.latest(card)
            item = BriefItem(kind="card", path=card.path, rev=rev, standing=trust.of(card), shown="full", why=why)
            yield f"This card holds instead:{card_text(self._metas, card, trust)}", item

    def _count_change(self) -> None:
        self._changes += 1
        self._for_audience.cache_clear()

    def _selection(self, audience: Audience) -> _Selection:
        projects, tags = (frozenset(map(fold, names)) for names in (audience.projects, audience.tags))
        return self._for_audience(self._changes, audience.user, projects, tags)

    def _select(self, _changes: int, user: str | None, projects: Set[str], tags: Set[str]) -> _Selection:
        """Select an audience's instructions. `_changes` is there only as part of the cache key."""
        found = [
            each
            for each in self._memories.instructions()
            if each.is_in_force
            and (each.shared or each.owner == user)
            and not (projects and each.project and fold(each.project) not in projects)
            and tags <= set(map(fold, each.tags))
        ]
        return _Selection(sorted(found, key=lambda each: (each.times_said, each.said_at), reverse=True))

    def _section(
        self, chosen: Sequence[tuple[Memory, str]], audience: Audience, given_versions: Collection[str], room: int
    ) -> BriefSection:
        section = BriefSection(_HEADING)
        new = [(each, why) for each, why in chosen if instruction_item(each).version not in given_versions]
        for text, item in self._entries(new, audience):
            section.add(text, item, room=room)
        return section

    def _entries(self, chosen: Sequence[tuple[Memory, str]], audience: Audience) -> Iterator[Entry]:
        # Read the instructions again on the agent's behalf. That read has a side effect which is needed here: it has
        # the private instructions masked in the stored messages of the agent's work (task), which the whole team can
        # see.
        readable = self._memories.by_ids([each.id for each, _ in chosen], by=audience.reader)
        for each, why in chosen:
            if each.id in readable:
                yield instruction_text(each), replace(instruction_item(each), why=why)


def _without_duplicates(instructions: Sequence[Memory]) -> list[Memory]:
    """Remove duplicates, which arise when two people have said the same thing."""
    first_by_wording: dict[tuple[str, ...], Memory] = {}
    for each in instructions:
        first_by_wording.setdefault((*gist(each.content), *each.paths), each)
    return list(first_by_wording.values())


def _first_that_fit(ranked: Sequence[Memory]) -> list[Memory]:
    """Return the general instructions that fit their budget. The newest is always included, whatever its rank."""
    newest = max(ranked, key=lambda each: each.said_at or "", default=None)
    tokens_left, chosen_ids = _GENERAL_TOKENS, set[str]()
    for each in filter(None, [newest, *ranked[:_MOST_GENERAL]]):
        if each.id not in chosen_ids and (
            (needed := tokens_in(instruction_text(each))) <= tokens_left or not chosen_ids
        ):
            tokens_left -= needed
            chosen_ids.add(each.id)
    return [each for each in ranked if each.id in chosen_ids]


def _ended(item: BriefItem, why: str, standing: Standing) -> Entry:
    """Return the correction which tells an agent to stop following a memory."""
    text = f"\nWhat you were given as {item.id} {why}. Do not follow it any more.\n"
    return text, replace(item, standing=standing, why=why)
