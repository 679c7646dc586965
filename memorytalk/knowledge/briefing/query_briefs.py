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
        history_warnings: Sequence[Brief] = (),
        budget: int | None = None,
        explain: bool = False,
    ) -> Brief:
        """Show what an agent would be given for this prompt, and then when it touches `files`.

        Weaker matches follow in a section of their own. `history_warnings` are about names in the prompt that were
        removed or renamed in git. They may take half of the budget, in equal shares.
        """
        total_tokens = budget or self._default_budget
        warnings = [
            each for each in history_warnings if each.items and each.tokens * len(history_warnings) <= total_tokens // 2
        ]
        tokens_left = total_tokens - sum(each.tokens for each in warnings)
        # Without an explicit budget, apply the limit that a hook has for a prompt.
        prompt_budget = tokens_left if budget else min(tokens_left, PROMPT_TOKENS)
        prompt_brief = self._additions.for_prompt(query, audience, given=(), budget=prompt_budget)
        files_brief = self._additions.for_files(
            files,
            query,
            audience,
            get_given=lambda: prompt_brief.items,
            budget=tokens_left - prompt_brief.tokens,
            spent=prompt_brief.tokens,
        )
        parts = [prompt_brief, *warnings, files_brief]
        given_text = "\n".join(each.text for each in parts if each.text)
        items = [item for each in parts for item in each.items]
        # An explicit query uses all its words, even those too ordinary to count as a prompt's subject.
        question = self._retriever.question(without_boilerplate(query))
        scope = self._material.scope(audience)
        candidates = self._retriever.query(
            lambda ranker: selection.matching(ranker, [question], scope, entries_within(total_tokens))
        )
        matches = selection.distinct(
            candidates.warnings, candidates.cards, candidates.memories, candidates.issues, candidates.catalogue
        )
        # A tag filter excludes all passages, because they have no tags.
        passages = [] if audience.tags else self._passages.weaker(question, audience.source_access)
        text = given_text or _NOTHING
        shown_keys = {(item.kind, item.path or item.id) for item in items}
        weaker_section = BriefSection(_WEAKER)
        omitted = prompt_brief.omitted + max(len(matches) - _MOST_WEAKER, 0)
        # Leave room for the closing line, even with a large count.
        weaker_tokens = total_tokens - tokens_in(text + left_out({"match": 1000}))
        for line, item in chain(self._as_lines(matches[:_MOST_WEAKER], audience), passages):
            is_new = (item.kind, item.path or item.id) not in shown_keys
            if is_new and not weaker_section.add(line, item, room=weaker_tokens):
                omitted += 1
        text += weaker_section.text + left_out({"match": omitted})
        brief = Brief(
            text=text,
            tokens=tokens_in(text),
            items=items,
            given=given_text,
            weaker=weaker_section.items,
            omitted=omitted,
        )
        if explain:
            return self._explanations.explained(brief, wanted=[], query=query, audience=audience)
        return brief

    def _as_lines(self, matches: Sequence[Match], audience: Audience) -> Iterator[Entry]:
        """Render each weaker match as one line of a list."""
        trust = self._metas.trust()
        for match in matches:
            if match.layer == "issue":
                _, item = title_entry(match, "unreviewed")
                yield f"- {inline(match.key)} (issue, open)\n", item
            elif entry := self._kinds.of(match).entry(match, trust, audience.reader):
                _, item = entry
                text = self._retriever.query(partial(Ranker.text, match=match))
                line = f"{item.path or item.id} ({item.kind}, {item.standing}): {shorten(text, _LINE_CHARACTERS)}"
                yield f"- {inline(line)}\n", replace(item, shown="title")
