"""Explain why good matches were left out of a brief, for `--explain`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memorytalk.base.phrases import Phrase, combined
from memorytalk.base.values.recall import Brief, Omission
from memorytalk.knowledge.briefing import selection
from memorytalk.knowledge.briefing.material import BriefMaterial
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.ranker import Retriever

_MOST_EXPLAINED = 20


@dataclass(frozen=True)
class Explanations:
    _material: BriefMaterial
    _retriever: Retriever

    def explained(self, brief: Brief, wanted: Sequence[Match], query: str, audience: Audience) -> Brief:
        """Return the brief with a list of the best matches that it does not show in full, each with the reason."""
        question = self._retriever.question(query)
        scope = selection.with_memories(self._material.scope(audience))
        # Search without the audience's filters too, to find the good matches that those filters excluded.
        unfiltered_scope = replace(scope, hidden_folders=(), projects=(), labels=(), held_back=())
        best_matches = self._retriever.query(lambda ranker: ranker.ranked(question, unfiltered_scope, _MOST_EXPLAINED))
        ids_in_scope = {
            match.id for match in self._retriever.query(lambda r: r.among([m.id for m in best_matches], scope))
        }
        shown_keys = {item.path or item.id for item in brief.items if item.shown == "full"}
        shown_keys |= {item.path or item.id for item in brief.weaker}

        def cause(match: Match) -> str:
            if any(match.id == other.id for other in wanted):
                return Phrase("reason.over_budget", "no room in the budget")
            if match.id in ids_in_scope:
                return Phrase("reason.weak_match", "far below the best match")
            return Phrase("reason.filtered_out", "belongs to another project or work, or lacks the tag")

        passed_over = [
            Omission(
                kind=match.kind if match.is_memory else match.layer,
                id=match.key,
                why=combined("{}; {}", cause(match), match.why),
            )
            for match in selection.distinct(best_matches, wanted)
            if match.key not in shown_keys
        ]
        return replace(brief, passed_over=passed_over[:_MOST_EXPLAINED], mode_used=question.mode)
