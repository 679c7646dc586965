"""Choose what to add to an agent's context at a prompt, or when it touches files.

The additions are instructions, cards, memories, and passages (quoted parts of a project's documents, commits and past
conversations). `given` has the items that the agent already has in its context.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from memorytalk.base.phrases import Phrase
from memorytalk.base.quotes import inline
from memorytalk.base.text import tokens_in
from memorytalk.base.values.recall import Brief
from memorytalk.knowledge.briefing import selection
from memorytalk.knowledge.briefing.instructions import Instructions
from memorytalk.knowledge.briefing.material import MOST_MISSES, NOTICE, BriefMaterial, Given
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.budget import BriefSection, clipped
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.kinds import Kinds
from memorytalk.knowledge.recall.kinds.kind import Entry
from memorytalk.knowledge.recall.ranker import Ranker, Retriever
from memorytalk.knowledge.recall.relevance import clearly_relevant
from memorytalk.knowledge.recall.scope import MEMORIES
from memorytalk.knowledge.sources.passages import Passages

PROMPT_TOKENS = 1500
# At most this many of the best cards and memories are considered for one prompt.
_PER_PROMPT = 3
# The passages of one turn share this budget, between its prompt and its files.
_PASSAGE_TOKENS = 700


@dataclass(frozen=True)
class Additions:
    _material: BriefMaterial
    _retriever: Retriever
    _kinds: Kinds
    _metas: Metas
    _passages: Passages
    _instructions: Instructions

    def for_prompt(
        self,
        prompt: str,
        audience: Audience,
        given: Given,
        *,
        budget: int,
        is_follow_up: bool = False,
        with_general: bool = False,
    ) -> Brief:
        """Choose the few items that are clearly relevant to a prompt and new to the agent.

        Usually there are none. `with_general` adds the general instructions that the agent has not had, whatever the
        prompt is about.
        """
        question = self._material.question(prompt)
        instruction_section = self._instructions.for_prompt(
            question, audience, given, room=budget, with_general=with_general
        )
        if not question.text:
            return self._with_instructions(instruction_section, self._material.finish("", sections=[], omitted=0))
        card_scope = self._material.scope(audience)
        budget -= instruction_section.tokens
        # Notes are left out, because a working note changes at every turn, and would give the agent its own words back
        # each time.
        scope = replace(card_scope, layers=[*card_scope.layers, MEMORIES])

        def find(ranker: Ranker) -> list[Match]:
            relevant = clearly_relevant(ranker, question, ranker.ranked(question, scope, _PER_PROMPT))
            return selection.warnings(ranker, question, scope) + relevant

        passages = self._material.passages_for(question, audience, is_follow_up=is_follow_up)
        cards_in_full = self._material.in_full(self._retriever.query(find), audience, abridged_for=prompt, room=budget)
        heading = "What may bear on this prompt"
        reference = self._fit_into_brief(
            heading, cards_in_full, passages, given, budget, passage_budget=_PASSAGE_TOKENS
        )
        return self._with_instructions(instruction_section, reference)

    def for_files(
        self,
        files: Sequence[str],
        prompt: str,
        audience: Audience,
        get_given: Callable[[], Given],
        *,
        budget: int,
        spent: int = 0,
    ) -> Brief:
        """Choose the instructions and cards that are about these files, then the passages that are linked to them.

        Usually there are none. `spent` is the number of tokens that the agent has been given so far in this turn.
        `get_given` is called only if something is about the files, since it may query the database.
        """
        card_paths = list(dict.fromkeys(card for file in files for card in self._metas.catalog.cards_about(file)))
        matches = (
            self._retriever.query(lambda r: r.cards_at(card_paths, self._material.scope(audience)))
            if card_paths
            else []
        )
        has_passages = audience.projects and spent < _PASSAGE_TOKENS and self._passages.are_linked(files)
        if not ((instructions := self._instructions.about(files, audience)) or matches or has_passages):
            return self._material.finish("", sections=[], omitted=0)
        given_items = get_given()
        passages: list[Entry] = []
        instruction_section = self._instructions.for_files(instructions, audience, given_items, room=budget)
        if has_passages:
            given_sources = {item.path for item in given_items if item.kind == "passage" and item.path}
            passages = self._passages.at_files(
                files, self._material.question(prompt), audience.source_access, given_sources
            )
        heading = f"What is known about {clipped(inline(', '.join(files)), 60)}"
        in_full = self._material.in_full(matches, audience, abridged_for=prompt, room=budget)
        card_entries = (
            (text, replace(item, why=Phrase("reason.about_a_file", "about a file"))) for text, item in in_full
        )
        budget -= instruction_section.tokens
        reference = self._fit_into_brief(
            heading,
            card_entries,
            passages,
            given_items,
            budget,
            passage_budget=_PASSAGE_TOKENS - spent,
            is_one_section=True,
        )
        return self._with_instructions(instruction_section, reference)

    def _with_instructions(self, instructions: BriefSection, brief: Brief) -> Brief:
        """Put the instructions before the brief, whose opening notice says that what follows is not instructions."""
        if not instructions.items:
            return brief
        combined = self._material.finish(
            "\n".join(filter(None, [instructions.text.lstrip(), brief.text])), [instructions], omitted=0
        )
        return replace(combined, items=combined.items + brief.items, omitted=brief.omitted)

    def _fit_into_brief(
        self,
        heading: str,
        cards: Iterable[Entry],
        passages: Iterable[Entry],
        given: Given,
        budget: int,
        passage_budget: int,
        *,
        is_one_section: bool = False,
    ) -> Brief:
        """Fit the cards and passages that the agent has not had into their budgets, and return them as a brief."""
        section = BriefSection(heading)
        room = budget - tokens_in(NOTICE)
        omitted = 0
        given_versions = {item.version for item in given}
        for text, item in cards:
            if item.version not in given_versions and not section.add(text, item, room=room):
                omitted += 1
            if omitted > MOST_MISSES:
                break
        sections = [section] if is_one_section else [section, BriefSection(self._kinds.passages.section)]
        # Passages go into the last section, which may already hold cards. `room` is a limit on a whole section, so add
        # the tokens that the section already has.
        room = min(room - section.tokens, passage_budget - tokens_in(NOTICE)) + sections[-1].tokens
        given_revisions = {(item.path, item.rev) for item in given}
        for text, item in passages:
            # Do not list a source by title if the agent has had any part of this revision.
            is_needless_title = item.shown == "title" and (item.path, item.rev) in given_revisions
            if item.version not in given_versions and not is_needless_title:
                sections[-1].add(text, item, room=room)
        text = "".join(each.text for each in sections)
        return self._material.finish(NOTICE + text if text else "", sections, omitted=omitted)
