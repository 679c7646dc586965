"""Score how relevant a source (a project's document, commit or past conversation) is to a prompt.

A score of about 1 is convincing; `selection` has the thresholds. The weights were fitted with `benchmarks.decisions`,
on some of that benchmark's repositories; its results cover the other repositories too.
"""

import math
import re
from collections.abc import Mapping

from memorytalk.knowledge.recall.excerpts import Excerpt
from memorytalk.knowledge.recall.relevance import ACROSS_SCRIPTS_THRESHOLD
from memorytalk.knowledge.recall.scope import COMMITS, DOCUMENTS
from memorytalk.knowledge.sources.finder import Found, SourceFinder

# "Meaning" is the cosine of two texts' embeddings. This cosine is assumed when there is no model.
_USUAL_MEANING = 0.35
# This is the lowest cosine that counts as close.
_CLOSE_MEANING = 0.45
# This is the highest cosine that is expected.
_BEST_MEANING = 0.7
_COMPARED_CHARACTERS = 300
# This many of the best commits may lend their word score to a record.
_TOP_COMMITS = 3
# An excerpt gets this bonus if it states a rule.
_RULE_BONUS = 0.05
# An excerpt gets this bonus if it shares an identifier with the prompt.
_IDENTIFIER_BONUS = 0.18
_GIVES_A_RULE = re.compile(
    r"\b(we|must|never|always|should|do not|don't|only|because|so that|instead of|to avoid)\b"
    r"|我们|必须|不要|禁止|不得|只能|因为|以免",
    re.IGNORECASE,
)
# This matches an identifier such as `SaveContext` or `API_KEY`.
_NAME_IN_CODE = re.compile(r"\b[A-Za-z][a-z0-9]{2,}[A-Z][a-z]{2}\w*|\b[A-Za-z0-9]+_\w+", re.ASCII)


def of_record(finder: SourceFinder, record: Found) -> float:
    """Score a decision record by its cosine, the words of its best paragraph, and the matching commits that cite it.

    A task seldom uses the words of the record that governs it. So if one of the best commits matches the prompt's words
    better than the record does, that commit's word score is used instead. Such a commit shows that the prompt is about
    this project, and then the project's best record is likely to be relevant.
    """
    cosine = finder.meaning(record)
    words_score = of_own_words(finder, record)
    passage = finder.best_passage(record)
    # A record in another script can share no words, so its cosine alone decides.
    if cosine and not words_score and finder.is_only_in_another_script(record):
        return cosine / ACROSS_SCRIPTS_THRESHOLD
    if (cosine or 0) < _CLOSE_MEANING and not finder.rarities.subject_in(f"{record.match.title} {passage.text}"):
        return 0
    words_score = max(
        [words_score, *(of_words(finder, each, finder.excerpt(each)) for each in finder.best(COMMITS)[:_TOP_COMMITS])]
    )
    return _record_score(finder, words_score, cosine, cited=min(finder.votes[record.match.id], 1))


def of_record_at_most(finder: SourceFinder) -> float:
    """Return an upper bound on any record's score. It is low if the prompt's subject has only common words."""
    if finder.question.has_absolute_cosines:
        return math.inf
    return _record_score(finder, _of_words_at_most(finder), meaning=None, cited=1)


def _record_score(finder: SourceFinder, words: float, meaning: float | None, *, cited: float) -> float:
    """Combine a record's cosine, word score and citations, less a penalty for a long subject."""
    return 0.95 * (meaning or _USUAL_MEANING) + 2.15 * words + 0.3 * cited - 0.1 * math.log(len(finder.subject))


def of_own_words(finder: SourceFinder, found: Found) -> float:
    """Score the words of a source's best-matching passage."""
    return of_words(finder, found, finder.best_passage(found))


def of_words(finder: SourceFinder, found: Found, excerpt: Excerpt) -> float:
    """Score the rare words of the prompt's subject that an excerpt, its heading and its source's title have.

    The score is 0 if fewer than two words are shared, unless the excerpt's `_label` has the whole subject.
    """
    shared_stems = finder.rarities.subject_in(f"{found.match.title} {excerpt.heading} {excerpt.text}")
    return _shared_words_score(finder, shared_stems, in_label=len(finder.rarities.subject_in(_label(found, excerpt))))


def _of_words_at_most(finder: SourceFinder, commit: Found | None = None) -> float:
    """Return an upper bound on `of_words`, for the given commit or else for any source."""
    title = commit.match.title if commit else " ".join(finder.subject)
    shared = finder.rarities.subject_in(f"{title} {finder.text(commit)}" if commit else title)
    return _shared_words_score(finder, shared, in_label=len(finder.rarities.subject_in(title)))


def _shared_words_score(finder: SourceFinder, shared: Mapping[str, float], *, in_label: int) -> float:
    """Score shared words by their total rarity, their share of the subject, and the number that are in the `_label`.

    `shared` maps each shared stem to its rarity. The weights are fitted.
    """
    if len(shared) < 2 and in_label < len(finder.subject):
        return 0
    weight = sum(shared.values())
    return 0.12 * min(weight, 2.5) + 0.3 * finder.rarities.share(weight) + 0.05 * min(in_label, 3)


def of_excerpt(finder: SourceFinder, found: Found, excerpt: Excerpt, *, threshold: float, asks_model: bool) -> float:
    """Score an excerpt by its words, its cosine, and whether it states a rule or shares an identifier with the prompt.

    The model is asked for the cosine only if the score could then reach the threshold.
    """
    if not (words_score := of_words(finder, found, excerpt)):
        is_in_another_script = excerpt.text and finder.is_only_in_another_script(found)
        return (finder.meaning(found) or 0) / ACROSS_SCRIPTS_THRESHOLD if is_in_another_script else 0
    bonus = _RULE_BONUS * gives_a_rule(excerpt) + _IDENTIFIER_BONUS * _shares_a_name(finder.question.text, excerpt)
    if words_score + bonus + _BEST_MEANING < threshold:
        return words_score
    text = f"{_label(found, excerpt)}. {excerpt.text}"[:_COMPARED_CHARACTERS]
    cosine = finder.question.cosine_with(text) if asks_model else None
    return words_score + bonus + (_meaning_guessed_from(words_score) if cosine is None else cosine)


def of_excerpt_at_most(finder: SourceFinder, commit: Found | None = None) -> float:
    """Return an upper bound on `of_excerpt`, for the given commit or else for any source, without making an excerpt."""
    if finder.question.has_absolute_cosines:
        return math.inf
    words_score = _of_words_at_most(finder, commit)
    bonus = _RULE_BONUS + _IDENTIFIER_BONUS * bool(_NAME_IN_CODE.search(finder.question.text))
    return words_score + bonus + _meaning_guessed_from(words_score)


def _meaning_guessed_from(words: float) -> float:
    """Estimate an excerpt's cosine from its word score, for when the model is not asked or cannot answer."""
    return 0.2 + 0.55 * words


def gives_a_rule(excerpt: Excerpt) -> bool:
    return _GIVES_A_RULE.search(excerpt.text) is not None


def _shares_a_name(prompt: str, excerpt: Excerpt) -> bool:
    return not set(_NAME_IN_CODE.findall(excerpt.text)).isdisjoint(_NAME_IN_CODE.findall(prompt))


def _label(found: Found, excerpt: Excerpt) -> str:
    """Return an excerpt's title. A general document is about many things, so there the section's heading is used."""
    return excerpt.heading if found.match.layer == DOCUMENTS else found.match.title
