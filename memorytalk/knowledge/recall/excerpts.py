"""Extract from a long text the few sentences that are most relevant to a question. Sentences are left whole."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from memorytalk.base.outline import Section
from memorytalk.base.text import one_line, tokens_in
from memorytalk.knowledge.recall.budget import clipped
from memorytalk.knowledge.recall.stems import start_of, stems_in

# A sentence ends at a space after `.`, `!` or `?`, perhaps with a closing mark between them, unless a small letter
# follows. The dot of an abbreviation or after a digit does not count. Chinese punctuation needs no space.
_SENTENCE_END = re.compile(
    r" (?=[^a-z])(?:(?<=[.!?] )|(?<=[.!?][)*\"] )|(?<=\.\*\* ))"
    r"(?<!\be\.g\. )(?<!\bi\.e\. )(?<!\bvs\. )(?<!\d\. )"
    r"|(?<=[。！？])"
)
# A "sentence" of more than this many tokens is really a table or pasted text, and is cut short.
_LONGEST_SENTENCE = 220
# A sentence with such an ending introduces a list.
_LEAD_IN_ENDINGS = (":", "：", ":**", "：**")
_LIST_ITEM = re.compile(r"[-*+] |\||\d+[.)] ")


@dataclass(frozen=True)
class Excerpt:
    heading: str = ""
    text: str = ""


def sentences_of(block: str) -> list[str]:
    return [clipped(each, _LONGEST_SENTENCE) for each in _SENTENCE_END.split(one_line(block)) if each.strip()]


def opening(blocks: Iterable[str], tokens: int) -> str:
    """Return as many of the first sentences as fit in `tokens`, and at least one.

    A block is a paragraph or a list item. The sentences of each block are returned on one line.
    """
    lines: list[list[str]] = []
    previous: str | None = None
    for block in blocks:
        lines.append([])
        for sentence in sentences_of(block):
            tokens -= tokens_in(sentence)
            # A sentence that introduces a list is useless without the first item.
            if tokens < 0 and previous is not None and not previous.endswith(_LEAD_IN_ENDINGS):
                return "\n".join(_joined(line) for line in lines if line)
            lines[-1].append(sentence)
            previous = sentence
    return "\n".join(map(_joined, lines))


def best_excerpt(
    sections: Sequence[Section], rarities: Mapping[str, float], tokens: int, *, may_quote: Callable[[str], bool] = bool
) -> Excerpt:
    """Return about `tokens` tokens of whole sentences around the place that best matches a question.

    `rarities` maps the stem of each word in the question to its weight. Blocks that fail `may_quote` are skipped.
    """

    def score(text: str) -> float:
        return sum(rarities[each] for each in stems_in(text, rarities))

    blocks = [(section, at) for section in sections for at in range(len(section.prose))]
    bounds = _score_bounds([f"{section.heading} {section.prose[at]}".casefold() for section, at in blocks], rarities)
    best, best_score = Excerpt(), 0.0
    for bound, (section, at) in sorted(zip(bounds, blocks, strict=True), key=lambda pair: -pair[0]):
        # The blocks are sorted by their upper bounds, so no later one can do better.
        if bound <= best_score:
            break
        if not (may_quote(section.prose[at]) and (block_with_list := _with_its_list(section.prose[at:]))):
            continue
        text = _around_best_sentence(block_with_list, score, tokens)
        if (text_score := score(f"{section.heading} {text}")) > best_score:
            best, best_score = Excerpt(section.heading, text), text_score
    return best


def _score_bounds(texts: Sequence[str], rarities: Mapping[str, float]) -> list[float]:
    """Return an upper bound on each text's score, from a quick substring search for the start of each stem."""
    bounds = [0.0] * len(texts)
    whole = "\n".join(texts)
    for each, weight in rarities.items():
        if (start := start_of(each)) in whole:
            for at in [at for at, text in enumerate(texts) if start in text]:
                bounds[at] += weight
    return bounds


def _with_its_list(blocks: Sequence[str]) -> list[str]:
    """Return the first block, with the list that it introduces.

    Return nothing if the block is a single sentence that introduces a list, and no list follows.
    """
    if not blocks[0].endswith(_LEAD_IN_ENDINGS):
        return [blocks[0]]
    items = list(takewhile(_LIST_ITEM.match, blocks[1:]))
    return [blocks[0], *items] if items or len(sentences_of(blocks[0])) > 1 else []


def _around_best_sentence(blocks: Sequence[str], score: Callable[[str], float], tokens: int) -> str:
    """Return the best sentence and as many neighbours as fit.

    The following sentence is always included, since it often qualifies the best sentence.
    """
    if tokens_in(blocks[0]) <= tokens:
        return opening(blocks, tokens)
    sentences = sentences_of(blocks[0])
    start = max(range(len(sentences)), key=lambda at: score(sentences[at]))
    end = min(start + 2, len(sentences))
    while start and tokens_in(_joined(sentences[start - 1 : end])) <= tokens:
        start -= 1
    while end < len(sentences) and tokens_in(_joined(sentences[start : end + 1])) <= tokens:
        end += 1
    return _joined(sentences[start:end])


def _joined(sentences: Sequence[str]) -> str:
    """Join sentences with spaces, except after Chinese punctuation."""
    return re.sub("(?<=[。！？]) +", "", " ".join(sentences))
