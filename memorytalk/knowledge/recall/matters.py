"""Decide whether a newer card or instruction is about the same matter as an older text, whether or not they agree.

A rule has a topic and a choice: in "store money as cents" they are "store money" and "cents". Two rules are on the same
matter when each has the other's topic, and they differ in one thing at most: the choice, a number, or a negation. Only
words are compared, so the answer is the same with or without a model. When in doubt, the answer is no.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from memorytalk.base.text_comparison import sentences
from memorytalk.knowledge.recall.statements import Statement, overlap, pieces_in, pieces_of, share, size, statement_in

_MOST_SENTENCES = 8
# These are thresholds on the fraction of one text's words that another text has.
_NEARLY_ALL, _MOST = 0.8, 0.6
# A topic needs this many words to be specific. A shorter one, such as "logs", covers many matters.
_CLEAR_TOPIC = 2
# Two texts may share fewer words than this by chance.
_MANY_WORDS = 5


@dataclass(frozen=True)
class Stance:
    """A stance is the text of a card or an instruction, parsed for comparison with older texts."""

    text: str
    title: str = ""

    @cached_property
    def _statements(self) -> list[Statement]:
        title = statement_in(self.title)
        body = list(map(statement_in, sentences(self.text)[:_MOST_SENTENCES]))
        if not body or title.choice:
            return [*body, title]
        if title.topic and body[0].words and size(body[0].words) <= _CLEAR_TOPIC:
            # The body is a bare answer, such as "Spaces" under the title "Indentation".
            markers = body[0].markers or {"with", "as", "in", "on", "to"}
            body.append(replace(body[0], topic=title.topic, choice=body[0].words, scope=[], markers=markers))
        return body

    @cached_property
    def _words(self) -> list[str]:
        return [word for each in (statement_in(self.title), *self._statements) for word in each.words]

    @cached_property
    def _pieces(self) -> set[str]:
        return pieces_in(self._words)

    def is_on_matter_of(self, older: str, *, is_talk: bool = False) -> bool:
        """Return whether this stance is on the same matter as an older text.

        By default the older text is a rule, and the stance must cover everything that the rule demands. With `is_talk`,
        the older text is part of a conversation, which may wander. Then it is enough that one of its sentences has the
        stance's topic, or that the whole text has most of the stance's words and at least `_MANY_WORDS` of them.
        """
        if not (is_talk or self._names_topic_of(older)):
            return False
        title = statement_in(self.title)
        new_statements, new_words = self._statements, self._words
        old_statements, old_words = _statements_in(older)
        if not overlap(new_words, old_words):
            return False

        def is_covered(old: Statement) -> bool:
            return any(_are_alike(old, new, title.words) for new in new_statements)

        if not is_talk:
            return all(map(is_covered, _demands(old_statements)))
        shared_fraction = share(new_words, old_words)
        if shared_fraction >= _MOST and shared_fraction * size(new_words) >= _MANY_WORDS:
            return True
        topics = _topics(title.topic, new_statements[0].topic)
        return any(is_covered(old) or any(_is_in(topic, old.words) for topic in topics) for old in old_statements)

    def _names_topic_of(self, older: str) -> bool:
        """Return whether this stance has nearly all the words of an older rule's first topic.

        This quick test rules out most rules, which matters because each new card is compared with every instruction.
        """
        pieces, topic_size = _first_topic_in(older)
        shared = pieces & self._pieces
        # A piece is an English word or a pair of Chinese characters, so its size is at most 1. The number of pieces is
        # thus an upper bound on their size, and that cheaper test usually decides.
        return bool(shared) and len(shared) / topic_size >= _NEARLY_ALL and size([*shared]) / topic_size >= _NEARLY_ALL


@lru_cache(maxsize=4096)
def _first_topic_in(rule: str) -> tuple[set[str], float]:
    """Return the topic of a rule's first sentence, as its `pieces_of` and its `size`.

    If the sentence has no topic, the words that it asks for or forbids are used instead.
    """
    old_statements, _ = _statements_in(rule)
    topic: list[str] = []
    if old_statements:
        first = old_statements[0]
        topic = first.topic or first.wanted or first.refused
    return set(pieces_of(topic)), size(topic)


@lru_cache(maxsize=1024)
def _statements_in(text: str) -> tuple[list[Statement], list[str]]:
    """Parse a text's sentences, and return the statements that have any words, with all their distinct words."""
    statements = [each for each in map(statement_in, sentences(text)) if each.words]
    return statements, list(dict.fromkeys(word for each in statements for word in each.words))


def _topics(title: list[str], opening: list[str]) -> list[list[str]]:
    """Return the lists of words that can name a stance's matter, given the topics of its title and first sentence.

    The candidates are both topics together, and each one alone. A topic of only two words does not count alone if the
    other topic has those words too, since they may only name a thing that many rules are about.
    """
    alone = (
        one for one, other in ((title, opening), (opening, title)) if size(one) > _CLEAR_TOPIC or not _is_in(one, other)
    )
    return [each for each in (title + opening, *alone) if size(each) >= _CLEAR_TOPIC]


def _demands(statements: Sequence[Statement]) -> list[Statement]:
    """Return the statements that demand something.

    The first statement always does. A later statement is taken for a reason, unless it chooses or forbids something.
    """
    return [statements[0], *(each for each in statements[1:] if "with" in each.markers or not each.wanted)]


def _are_alike(old: Statement, new: Statement, title: list[str]) -> bool:
    """Return whether two statements are on the same matter. `title` has the words of the newer text's title."""
    new_words = new.words + title
    if not (_is_in(old.topic, new_words) and _is_in(new.scope, old.words)):
        return False
    is_reversed = overlap(old.wanted, new.refused) or overlap(old.refused, new.wanted)
    if not old.topic:  # A rule such as "use pnpm" names its matter only by its choice.
        is_named = _is_in(old.wanted or old.refused, new_words)
        return is_named and (is_reversed or _is_in(new.words, old.words))
    has_topic = share(new.topic or title, old.words) >= (_MOST if is_reversed else _NEARLY_ALL)
    return has_topic and _differ_in_one_thing(old, new, is_reversed)


def _differ_in_one_thing(old: Statement, new: Statement, is_reversed: bool) -> bool:
    """Return whether two statements on one topic differ at most in their choice, a number or a negation."""
    if old.choice and _is_in(old.choice, new.words):
        return True
    if is_reversed and not old.choice:
        return True
    if not (old.wanted and new.wanted):  # Forbidding one choice says nothing about another.
        return not (old.choice or new.choice)
    if overlap(old.choice, new.choice) and (is_reversed or old.numbers == new.numbers):
        return True
    if old.numbers and new.numbers and old.numbers != new.numbers:
        return not (old.choice and new.choice) or _is_in(new.choice, old.words)
    if not (old.choice or new.choice):
        return bool(old.numbers) == bool(new.numbers)
    is_comparable = old.names_a_language == new.names_a_language and not old.is_only_placed
    return is_comparable and not old.markers.isdisjoint(new.markers)


def _is_in(words: Sequence[str], among: Sequence[str]) -> bool:
    """Return whether nearly all of `words` are in `among`."""
    return share(words, among) >= _NEARLY_ALL
