"""Extract from a document or a commit message the few sentences that an agent is given.

Throughout, `wanted` maps the stem of each word in the prompt to its weight.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from memorytalk.base.outline import Outline, outline_of
from memorytalk.base.terms import topic_terms
from memorytalk.base.text import tokens_in
from memorytalk.knowledge.recall.excerpts import Excerpt, best_excerpt, opening
from memorytalk.knowledge.recall.stems import stem, stems_in
from memorytalk.knowledge.sources.analysis import REVERTS
from memorytalk.knowledge.sources.records import decision_of, is_prose, plain_words

_DECISION_TOKENS, _EXCERPT_TOKENS, _SENTENCE_TOKENS, _SHORT_COMMIT_TOKENS = 140, 110, 50, 170
# An extra sentence is quoted only if it adds words of the prompt that weigh this much in total.
_WORTH_A_SENTENCE = 0.9
# This matches short last lines that introduce something which is not quoted, such as code.
_LAST_LEAD_INS = re.compile(r"(\n[^\n.。]{0,80}[:：]){1,3}\Z")


def decision_in(outline: Outline) -> Excerpt:
    """Quote the decision of a decision record, such as an ADR. The headings of its subsections are quoted too."""
    if not (sections := decision_of(outline)):
        return Excerpt()
    blocks = _without_table_heads(sections[0].prose)
    for section in sections[1:]:
        first = _without_table_heads(section.prose)[:1]
        blocks += [f"{section.heading.rstrip(':：')}:", *first] if first else [section.heading]
    text = opening(map(plain_words, blocks), _DECISION_TOKENS)
    return Excerpt(sections[0].heading, _LAST_LEAD_INS.sub("", text))


def decision_for(outline: Outline, title: str, wanted: Mapping[str, float]) -> Excerpt:
    """Quote a record's decision.

    The sentence that matched is added if it has words of the prompt that the title and the decision lack.
    """
    decision = decision_in(outline)
    covered_stems = stems_in(f"{title} {decision.text}", wanted)
    missing_stems = {each: rarity for each, rarity in wanted.items() if each not in covered_stems}
    if decision.text and sum(missing_stems.values()) >= _WORTH_A_SENTENCE:
        matching = best_excerpt(outline.sections, missing_stems, _SENTENCE_TOKENS, may_quote=is_prose)
        if sum(missing_stems[each] for each in stems_in(matching.text, missing_stems)) >= _WORTH_A_SENTENCE:
            return replace(decision, text=f"{decision.text}\n({matching.heading}) {plain_words(matching.text)}")
    return decision


def passage_in(outline: Outline, wanted: Mapping[str, float]) -> Excerpt:
    """Return the sentences that match, or the opening of a document that matches by its title or its meaning."""
    matching = best_excerpt(outline.sections, wanted, _EXCERPT_TOKENS, may_quote=is_prose)
    if matching.text:
        return matching
    first = next((each for each in outline.sections if any(map(is_prose, each.prose))), None)
    return Excerpt(first.heading, opening(filter(is_prose, first.prose), _EXCERPT_TOKENS)) if first else matching


def naming(outline: Outline, file: str) -> Excerpt:
    """Return the sentences of a document that name a file."""
    wanted = dict.fromkeys(map(stem, topic_terms(file)), 1.0)
    return best_excerpt(
        outline.sections, wanted, _SENTENCE_TOKENS, may_quote=lambda each: file in each and is_prose(each)
    )


def reason_in(message: str, wanted: Mapping[str, float]) -> Excerpt:
    """Quote a commit message's body: all of it if the message is short, and otherwise the sentences that match."""
    body = outline_of(REVERTS.sub("", message).partition("\n")[2]).sections
    matching = best_excerpt(body, wanted, _EXCERPT_TOKENS).text if tokens_in(message) > _SHORT_COMMIT_TOKENS else ""
    return Excerpt(text=matching or opening((each for part in body for each in part.prose), _SHORT_COMMIT_TOKENS))


def _without_table_heads(blocks: list[str]) -> list[str]:
    """Remove the first row of each table, which only names its columns."""
    return [each for before, each in pairwise(["", *blocks]) if each[:1] != "|" or before[:1] == "|"]
