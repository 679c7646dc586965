"""Choose which of a project's sources recall gives to an agent, and how much of each.

The sources are decision records (such as ADRs), other documents, commits and past conversations. A task's first prompt
usually names its subject. A follow-up usually does not, so it needs stronger evidence.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from memorytalk.knowledge.recall.excerpts import Excerpt
from memorytalk.knowledge.recall.scope import COMMITS, CONVERSATIONS, DOCUMENTS, RECORDS
from memorytalk.knowledge.sources import evidence, quotations
from memorytalk.knowledge.sources.exchanges import PromptAndReplies, are_about_the_same
from memorytalk.knowledge.sources.finder import Found, SourceFinder


@dataclass(frozen=True)
class Thresholds:
    """These are the lowest scores from `evidence` at which each kind of source is given."""

    records: float
    conversation: float
    commit: float
    document: float


_FIRST_PROMPT = Thresholds(records=0.95, conversation=0.9, commit=0.88, document=1.02)
_FOLLOW_UP = Thresholds(records=1.6, conversation=1.1, commit=1.06, document=1.18)
_MOST_RECORDS, _MOST_AT_A_FILE = 5, 3
# Only this many of the best sources of each kind are scored for evidence.
_TOP_CANDIDATES = 3
# A record is listed beside the best record if it has this fraction of the best score.
_NEAR_THE_BEST = 0.5
# A weaker match that shares no word with the query is listed only if it has at least this cosine.
_WEAK_MEANING = 0.35
# These are the thresholds for a source that is linked to a file which the agent touches.
_RECORD_AT_A_FILE, _COMMIT_AT_A_FILE = 0.8, 0.7
# A document that names more files than this is an overview, and says little about any one file.
_FEW_FILES = 5


@dataclass(frozen=True)
class Passage:
    """A passage is a source that was chosen for an agent.

    Without an excerpt, it is only listed as one line. `evidence` is its score from the module of that name, or None if
    it was listed without being scored.
    """

    found: Found
    evidence: float | None
    excerpt: Excerpt | None = None
    # This is set on the later of two conversations that are given on the same matter.
    overrides: bool = False


def for_prompt(finder: SourceFinder, *, is_follow_up: bool) -> list[Passage]:
    """Choose the passages for a prompt.

    A kind of source is searched only if an upper bound on its score reaches its threshold. For most follow-ups, no
    bound does.
    """
    if not finder.subject:
        return []
    thresholds = _FOLLOW_UP if is_follow_up else _FIRST_PROMPT
    may_have_records = evidence.of_record_at_most(finder) >= thresholds.records
    records = _records(finder, thresholds.records, is_follow_up=is_follow_up) if may_have_records else []
    # If a record was chosen, commits and documents must meet the stricter thresholds. They are also scored without
    # asking the model for a cosine, which saves time.
    other_thresholds = _FOLLOW_UP if records else thresholds
    chosen = list(records)
    upper_bound = evidence.of_excerpt_at_most(finder)
    if upper_bound >= thresholds.conversation:
        chosen += _conversations(finder, thresholds.conversation)
    if upper_bound >= other_thresholds.commit:
        chosen += _commit(finder, other_thresholds.commit, records)
    if upper_bound >= other_thresholds.document:
        chosen += _best_text(finder, finder.best(DOCUMENTS), other_thresholds.document, asks_model=not records)
    return chosen


def at_files(finder: SourceFinder, project: str, files: Sequence[str], told: Set[str]) -> list[Passage]:
    """Choose the records that are linked to these files or, if none qualifies, one linked commit or document.

    `told` has the ids of the sources that the agent has already been given.
    """
    graph = finder.graph
    # This is how strongly each record is linked to the files. A link counts for less when it is one of many.
    link_strength = defaultdict[int, float](float)
    linked = graph.linking(project, "file", files)
    cited = [
        (record, len(records)) for records in (graph.cited_in(project, file) for file in files) for record in records
    ]
    if not (linked or cited):
        return []
    weighted_commits = [(row, 1 / math.sqrt(len(graph.targets(row)))) for row in linked if row["kind"] == "commit"]
    for record, vote in graph.votes(weighted_commits).items():
        link_strength[record] = min(vote, 1) / 2
    for row in (each for each in linked if each["layer"] == RECORDS):
        link_strength[row["document"]] += 1 / math.sqrt(len(graph.targets(row)))
    for record, count in cited:
        link_strength[record] += 1 / math.sqrt(count)
    scored = [(found, link_strength[found.match.id] + found.score) for found in finder.among(link_strength)]
    scored.sort(key=lambda pair: -pair[1])
    best = [Passage(found, score) for found, score in scored if score >= _RECORD_AT_A_FILE]
    if not best:
        others = [row for row in linked if row["layer"] != RECORDS and row["key"] not in told]
        return list(islice(_others_at_files(finder, others, files), 1))
    unseen = [each for each in best[: 2 * _MOST_AT_A_FILE] if each.found.match.key not in told][:_MOST_AT_A_FILE]
    # If the agent has been given no source yet, quote the best record's decision. The others are listed as lines.
    return [
        replace(each, excerpt=finder.excerpt(each.found)) if each is unseen[0] and not told else each for each in unseen
    ]


def weaker(finder: SourceFinder) -> Iterator[Passage]:
    """Yield the best few of each kind as lines, if they have anything to do with the query."""
    for layer, most in ((RECORDS, 8), (DOCUMENTS, 3), (CONVERSATIONS, 2), (COMMITS, 3)):
        for found in finder.best(layer)[:most]:
            has_words = finder.rarities.subject_in(found.match.title) or evidence.of_own_words(finder, found)
            if has_words or (finder.meaning(found) or 0) >= _WEAK_MEANING:
                yield Passage(found, evidence=None)


def _records(finder: SourceFinder, threshold: float, *, is_follow_up: bool) -> list[Passage]:
    """Return the best decision record with its decision quoted, and other good records to list as one line each.

    Nothing is returned unless one of the top candidates reaches the threshold.
    """
    best = finder.best(RECORDS)[:_MOST_RECORDS]
    least_score = _NEAR_THE_BEST * max((each.score for each in best), default=0)
    # Reorder the top candidates, adding how well each one's best passage matches.
    best[:_TOP_CANDIDATES] = sorted(
        best[:_TOP_CANDIDATES], key=lambda each: -each.score - evidence.of_own_words(finder, each) / 2
    )
    convincing = (
        Passage(each, evidence_score)
        for each in best[:_TOP_CANDIDATES]
        if (evidence_score := evidence.of_record(finder, each)) >= threshold
    )
    # At a follow-up, each record must be convincing by itself. At a first prompt one is enough, and those that
    # score near the best are listed with it.
    if not (chosen := list(islice(convincing, None if is_follow_up else 1))):
        return []
    if not is_follow_up:
        near = (each for each in best if each is chosen[0].found or (each.score >= least_score and each.match.words))
        chosen = [chosen[0] if each is chosen[0].found else Passage(each, evidence=None) for each in near]
    first, *others = chosen
    # If the best record was superseded, quote its successor, and list the old one as a line.
    if (successor := finder.graph.successor(first.found.row)) and (newer := finder.among([successor["document"]])):
        others = [first, *(each for each in others if each.found.match.id != successor["document"])]
        first = replace(first, found=newer[0])
    return [replace(first, excerpt=finder.excerpt(first.found)), *others][:_MOST_RECORDS]


def _commit(finder: SourceFinder, threshold: float, records: Sequence[Passage]) -> list[Passage]:
    """Return the best commit, if it reaches the threshold."""
    quoted_record_files = {each.found.row["name"] for each in records if each.excerpt}
    # The commit that wrote a record would only repeat it.
    commits = [
        each
        for each in finder.best(COMMITS)[:_TOP_CANDIDATES]
        if quoted_record_files.isdisjoint(finder.graph.targets(each.row))
    ]
    if all(evidence.of_excerpt_at_most(finder, each) < threshold for each in commits):
        return []
    return _best_text(finder, commits, threshold, asks_model=not records)


def _best_text(
    finder: SourceFinder, candidates: Sequence[Found], threshold: float, *, asks_model: bool = True
) -> list[Passage]:
    """Return the candidate whose excerpt has most of the prompt's rare words, if it reaches the threshold."""
    excerpts = [(found, finder.excerpt(found)) for found in candidates[:_TOP_CANDIDATES]]
    if not excerpts:
        return []
    found, excerpt = max(excerpts, key=lambda each: evidence.of_words(finder, *each))
    evidence_score = evidence.of_excerpt(finder, found, excerpt, threshold=threshold, asks_model=asks_model)
    return [Passage(found, evidence_score, excerpt)] if evidence_score >= threshold else []


def _conversations(finder: SourceFinder, threshold: float) -> list[Passage]:
    """Return the best conversation and another on the same matter, if there is one, with the later first.

    The conversation that set a rule usually matches better than the one that amended it, so both are needed.
    """
    found = finder.best(CONVERSATIONS)
    if not (chosen := _best_text(finder, found, threshold)):
        return []
    best = chosen[0]
    others = (each for each in found if each is not best.found)
    on_same_matter = (each for each in others if are_about_the_same(finder.matter(best.found), finder.matter(each)))
    both = [best, *(Passage(each, best.evidence, finder.excerpt(each)) for each in islice(on_same_matter, 1))]
    later, *earlier = sorted(both, key=lambda each: _when(finder.core(each.found)[-1]), reverse=True)
    return [replace(later, overrides=bool(earlier)), *earlier]


def _when(exchange: PromptAndReplies) -> tuple[str, int]:
    return exchange.time, exchange.round


def _others_at_files(finder: SourceFinder, linked: Sequence[Any], files: Sequence[str]) -> Iterator[Passage]:
    """Yield the passages for files that have no qualifying decision record, best first.

    First comes a commit that changed the files and matches the task. Then come documents that name few files, and that
    state a rule about one of these.
    """
    found = sorted(finder.among([row["document"] for row in linked]), key=lambda each: -each.score)
    commits = [each for each in found if each.match.layer == COMMITS and each.score]
    yield from _best_text(finder, commits, _COMMIT_AT_A_FILE)
    for document in (each for each in found if each.match.layer == DOCUMENTS and each.row["name"] not in files):
        if len(named_files := finder.graph.targets(document.row)) <= _FEW_FILES:
            excerpt = quotations.naming(finder.outline(document), next(file for file in files if file in named_files))
            if evidence.gives_a_rule(excerpt):
                yield Passage(document, evidence=1, excerpt=excerpt)
