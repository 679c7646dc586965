"""Build the brief that `recall` prints: what an agent would be given for a prompt, and then weaker matches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from memorytalk.base.quotes import inline
from memorytalk.base.text import shorten, tokens_in
from memorytalk.base.values.recall import Brief
from memorytalk.knowledge.briefing import selection
from memorytalk.knowledge.briefing.additions import PROMPT_TOKENS, Additions
from memorytalk.knowledge.briefing.explanations import Explanations
from memorytalk.knowledge.briefing.material import BriefMaterial, entries_within, left_out
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.budget import BriefSection
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.kinds import Kinds
from memorytalk.knowledge.recall.kinds.kind import Entry
from memorytalk.knowledge.recall.kinds.metas import title_entry
from memorytalk.knowledge.recall.ranker import Ranker, Retriever
from memorytalk.knowledge.recall.subjects import without_boilerplate
from memorytalk.knowledge.sources.passages import Passages

_NOTHING = "Nothing in the team's memory clearly bears on this, so an agent would be told nothing.\n"
_WEAKER = "Weaker matches, which an agent would not be given"
_LINE_CHARACTERS, _MOST_WEAKER = 160, 20


@dataclass(frozen=True)
class QueryBriefs:
    _material: BriefMaterial
    _additions: Additions
    _explanations: Explanations
    _retriever: Retriever
    _kinds: Kinds
    _metas: Metas
    _passages: Passages
    _default_budget: int

    def for_query(
        self,
        query: str,
        audience: Audience,
        *,
        files: Sequence[str] = (),
        history: Sequence[Brief] = (),
        budget: int | None = None,
        explain: bool = False,
    ) -> Brief:
        """Show what a hook would give for a prompt and at these files, and then list weaker matches apart.

        `history` has the warnings about names in the prompt that were removed or renamed in git. They may take half of
        the budget.
        """
        room = budget or self._default_budget
        history = [each for each in history if each.items and each.tokens * len(history) <= room // 2]
        left = room - sum(each.tokens for each in history)
        told = self._additions.for_prompt(query, audience, (), budget=left if budget else min(left, PROMPT_TOKENS))
        more = self._additions.for_files(
            files, query, audience, lambda: told.items, budget=left - told.tokens, spent=told.tokens
        )
        parts = [told, *history, more]
        given = "\n".join(each.text for each in parts if each.text)
        items = [item for each in parts for item in each.items]
        # An explicit query uses all its words, even those too ordinary to count as a prompt's subject.
        question = self._retriever.question(without_boilerplate(query))
        scope = self._material.scope(audience)
        found = self._retriever.query(
            lambda ranker: selection.matching(ranker, [question], scope, entries_within(room))
        )
        matches = selection.distinct(found.warnings, found.cards, found.memories, found.issues, found.catalogue)
        passages = [] if audience.tags else self._passages.weaker(question, audience.of_sources)
        text = given or _NOTHING
        shown = {(item.kind, item.path or item.id) for item in items}
        weaker = BriefSection(_WEAKER)
        omitted = told.omitted + max(len(matches) - _MOST_WEAKER, 0)
        # Leave room for the closing line, even with a large count.
        room_for_weaker = room - tokens_in(text + left_out({"match": 1000}))
        for line, item in chain(self._as_lines(matches[:_MOST_WEAKER], audience), passages):
            if (item.kind, item.path or item.id) not in shown and not weaker.add(line, item, room=room_for_weaker):
                omitted += 1
        text += weaker.text + left_out({"match": omitted})
        brief = Brief(text=text, tokens=tokens_in(text), items=items, given=given, weaker=weaker.items, omitted=omitted)
        return self._explanations.explained(brief, [], query, audience) if explain else brief

    def _as_lines(self, matches: Sequence[Match], audience: Audience) -> Iterator[Entry]:
        trust = self._metas.trust()
        for match in matches:
            if match.layer == "issue":
                yield title_entry(match, "unreviewed")
            elif entry := self._kinds.of(match).entry(match, trust, audience.reader):
                _, item = entry
                text = self._retriever.query(partial(Ranker.text, match=match))
                line = f"{item.path or item.id} ({item.kind}, {item.standing}): {shorten(text, _LINE_CHARACTERS)}"
                yield f"- {inline(line)}\n", replace(item, shown="title")
