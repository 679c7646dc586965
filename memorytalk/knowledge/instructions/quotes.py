"""Check that the words which an agent attributes to a person are in a prompt, and that they state an instruction."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memorytalk.base.masking.values import Span
from memorytalk.base.prompts import own_stretches, without_quotations
from memorytalk.base.terms import is_mostly_unspaced
from memorytalk.base.text import one_line
from memorytalk.base.text_comparison import LIST_MARK, NEGATIONS, gist, places_of, sentences_around, words
from memorytalk.knowledge.recall.stems import stem
from memorytalk.knowledge.recall.subjects import subject_of

QUOTE_CHARACTERS = 800
# A quote that the agent has translated cannot be compared with its sentence, so it must have this many terms.
_LEAST_TRANSLATED_TERMS = 4
_LIST_ITEM = re.compile(LIST_MARK)
_CODE = re.compile(r"`[^`\n]+`")
# "So should we always use pnpm?" is no instruction, although "Can you always use pnpm?" is one.
_OPEN_QUESTION = re.compile(r".{0,12}(\b(should|shall) (we|i)\b|要不要|该不该).*[?？]", re.IGNORECASE)
# These words state a rule. They let a quote count even if the agent's sentence shares no word with it. The lookarounds
# leave out lookalikes: 以后再 (later), 先不要 (not yet), and 别 inside a word such as 特别 (especially).
_DIRECTIVE = re.compile(
    r"""\b(always|never(?!\ mind)|don['’]?t(?!\ worry)|do\ not|stop|quit|avoid|prefer|rather|instead
    |should(n['’]t)?|must|only|keep(?!\ going)|use
    |make\ sure|no\ (more|longer)|any\ ?more|from\ now\ on|going\ forward|in\ (the\ )?future|(every|each|next)\ time)\b
    |以后(?!再)|今后|一律|总是|永远|始终|每次|下次|必须|务必|一定要|都要|统一|改用|优先
    |(?<!先)(不要|不许|不准|不能|不用|不再|(?<![特区分类级识个差告性])别|禁止)""",
    re.VERBOSE | re.IGNORECASE,
)
# With these words alone, a person only agrees to or refuses something that the agent said. `t` and `s` are what is
# left of contractions such as "don't" and "it's".
_ANSWER_WORDS = frozenset(
    gist("""yes yeah yep no nope not ok okay sure fine good great right please thanks t s i you we do doing it that
    this them so the a an and to of then just like way again go ahead ever sounds exactly now on let
    好 的 是 对 行 可 以 嗯 吧 了 啊 呀 就 这 那 样 么 个 做 干 办 再 都 也 请 你 我 按 照 来 继 续""")
)


@dataclass(frozen=True)
class Quotation:
    """A quotation is the whole sentences around a quote, so that a "never" or an "unless" next to it is not lost."""

    text: str
    # This is the sentences' position in the prompt.
    span: Span


def quotations_of(quote: str, prompt: str) -> Iterator[Quotation]:
    """Yield each place where the quote is in the person's own words, and not in something that they pasted or cited."""
    for stretch in own_stretches(prompt):
        for place in places_of(quote, stretch):
            start, end = sentences_around(stretch, place)
            sentences = one_line(stretch[start:end]).strip()
            text = one_line(f"{_heading(stretch, start)} {sentences}").strip()
            if _is_own_wording(stretch, place) and not any(map(_OPEN_QUESTION.fullmatch, (sentences, text))):
                offset = prompt.index(stretch)
                yield Quotation(text, (offset + start, offset + end))


def states_instruction(quote: str, sentence: str) -> bool:
    """Return whether a person's words could themselves be the instruction that the agent's sentence sums up.

    A text's terms are its meaningful words. Its subject is those terms that are not everyday words of programming.
    """
    terms = set(gist(_DIRECTIVE.sub(" ", quote))) - _ANSWER_WORDS
    if len(words(quote)) < 2 or not terms:
        return False
    if not _DIRECTIVE.search(quote):
        # With no word that states a rule, the quote must share a subject with the sentence. A correction such as "no
        # comments" has only everyday words, and so no subject. It counts if the sentence refuses the same thing.
        is_same_refusal = terms <= set(gist(sentence)) and all(
            NEGATIONS & set(words(each)) for each in (quote, sentence)
        )
        return is_same_refusal or bool(subject_stems(quote) & subject_stems(sentence))
    # The quote sounds like a rule, but one without a subject may only steer the task at hand. Such a quote counts only
    # if the sentence has at least half of its terms, or is in another language and so cannot be compared by its terms.
    is_translated = is_mostly_unspaced(quote) != is_mostly_unspaced(sentence) and len(terms) >= _LEAST_TRANSLATED_TERMS
    return bool(subject_of(quote) or is_translated or 2 * len(terms & set(gist(sentence))) >= len(terms))


def subject_stems(text: str) -> set[str]:
    return set(map(stem, subject_of(text)))


def _is_own_wording(text: str, place: Span) -> bool:
    """Return whether a part of a text is mostly outside quotation marks, or states a rule outside them."""
    # Both texts below have the ignored parts replaced by spaces, so `place` still selects the same part of each.
    unquoted = without_quotations(text)[slice(*place)]
    # A command in backticks can be longer than the sentence around it, so its words are left out of the total, unless
    # they state a rule themselves.
    prose = _CODE.sub(lambda code: code[0] if _DIRECTIVE.search(code[0]) else " " * len(code[0]), text)[slice(*place)]
    return 2 * len(words(unquoted)) >= max(len(words(prose)), 1) or bool(_DIRECTIVE.search(unquoted))


def _heading(text: str, at: int) -> str:
    """Return what introduces the line or the list that this position is in, such as "Never do these:"."""
    *lines_above, line_start = text[:at].split("\n")
    if not _LIST_ITEM.match(text, at - len(line_start)):
        # Outside a list, only the line just above can introduce the words, and only if they begin their own line.
        lines_above = [] if line_start.strip() else lines_above[-1:]
    heading = next((each for each in reversed(lines_above) if each.strip() and not _LIST_ITEM.match(each)), "").strip()
    if not heading.endswith((":", "：")):
        return ""
    last_sentence_start, _ = sentences_around(heading, (len(heading) - 1, len(heading)))
    return heading[last_sentence_start:]
