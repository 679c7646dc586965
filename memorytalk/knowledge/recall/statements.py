"""Parse an English or Chinese sentence into its topic, and what it chooses, forbids or counts.

The `matters` module compares rules by these parts. A word here is an English stem, or a run of Chinese characters.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from memorytalk.base.terms import STOP_WORDS, is_unspaced, normal
from memorytalk.knowledge.recall.stems import stem

_LONGEST_SENTENCE = 400
# This matches a reason or a remark in parentheses, neither of which is part of the rule.
_ASIDE = re.compile(r"(\b(because|since|so|otherwise)\b|因为|以免|否则).*|\([^)]*\)")
# A clause ends at punctuation, at "but", or before a contrast such as "instead of". It also ends before "not", as in
# "use tabs not spaces", unless that follows a verb such as "do", "must" ("ust") or "should" ("uld").
_CLAUSE_END = re.compile(
    r"""[,;:—] | \s-\s | \bbut\b | 但是? | (?=\binstead\ of\b | \brather\ than\b | \bover\b | 而不是 | 而非)
    | (?<!\bdo\ )(?<!\bis\ )(?<!are\ )(?<!ust\ )(?<!uld\ )(?<!oes\ )(?<!may\ )(?=\bnot\b)""",
    re.VERBOSE,
)
# The lookarounds exclude Chinese words that contain a negating character but negate nothing, such as 不同 and 区别.
_NEGATION = re.compile(
    r"""\b(no|not|never|avoid|stop(ped)?|cannot|\w+n['’]t|instead\ of|rather\ than|over|banned|forbidden|dropped)\b
    | 而不是 | 而非 | 不(?!同)[要再能得许准是]? | 禁止 | 严禁
    | (?<![类级区分识特性个告])别 | 勿 | 无需 | 避免 | [弃停禁](?=用)""",
    re.VERBOSE,
)
# This matches a number and its unit. A Chinese numeral counts only before a unit, and never in 统一 or 唯一.
_NUMBER = re.compile(
    r"""\b(\d[\d.]*(?:m?s|[kmg]b?)?|once|twice|one|two|three|four|five|six|seven|eight|nine|ten)\b
      (?:[ -](?:times?|attempts?|(?:milli)?seconds?|minutes?|hours?|days?|weeks?|months?|years?)\b
      | \ ?(?:次|个月|个|秒|分钟|小时|天|周|年|位|行|条))?
    | ((?<![统唯])[一二两三四五六七八九十百]+)(?:次|个月|个|秒|分钟|小时|天|周|年|位|行|条)""",
    re.VERBOSE | re.ASCII,
)
# A marker is a word such as "with" or "for", after which comes the choice or the scope. Each named group holds markers
# that are interchangeable, such as "use", "with" and "via".
_MARKER = re.compile(
    r"""(?P<scope>\b(?:for|when|inside|within)\b | 对于 | 来?做(?=.{2,4}$))
    | (?P<with>\b(?:us(?:e[sd]?|ing)|prefer|with|via|by|through|(?:switch|mov)\w*\ (?:back\ )?to)\b
      | [使采改换]?(?<![调引应费作复])用(?![户例]) | 通过 | [改换]成)
    | (?P<as>\b(?:as|(?:is|are|be)(?!\ +(?:\w+\ )?(?:\w+e[dn]|kept|sent|built)\b))\b
      | [改设存换定]?(?<![生集完合组行作])[为成](?![功本员]) | 是)
    | (?P<in>\b(?:in|into|under)\b | [放存]在 | 保留)
    | (?P<to>\bto\b | [改发放存]*到)
    | (?P<on>\b(?:on|at|after)\b | \b(?=\w{3,}(?<![pb])ly\b))""",
    re.VERBOSE,
)
# This matches words that say nothing about what a rule is about, such as "always" and "from now on".
_FILLER = re.compile(
    r"""\b(from\ now\ on|going\ forward|(in\ |for\ )?(this|the|our)\ (project|repo|repository|codebase)|at\ (most|least)
    |(up|needs?|have|has|want)\ to|make\ sure|always|please|now|only|every(where|thing)?|any(more)?|again|longer|instead
    |must|may|needs?|ok(ay)?|fine|allowed|let'?s|remember|writ(e|ten|ing)|keep|kept|put|go(es)?|run|make|made|add|send
    |lives?|here|new|decided|rules?|policy|conventions?|still|back|get|set|want|like|think|code|files?|max(imum)?)\b
    |以后|今后|从现在起|从现在开始|现在|一律|统一|全部|所有|必须|应该|应当|需要|要求|可以|允许|记住|记得|我们|咱们|最多|至少
    |[这本]个?(项目|仓库)[里中]?|总是|始终|一定|怎么|如何|什么|时候|进行|决定|规范|规则|约定|策略|方式|新?代码|文件|编写|之(?=[前后])
    |(?<![小超])时(?![间区])|中(?![文间心])|(?<![放存])在|[的了吗呢吧啊请都要只就也还再把里和与写先]""",
    re.VERBOSE,
)
_LANGUAGE = re.compile(r"english|chinese|[中英][文语]")
_WORD = re.compile(r"[\u3400-\u9fff]+|[^\W_\u3400-\u9fff]+[+#]*")


@dataclass
class Statement:
    """A statement is one parsed sentence.

    In "store money as cents", "store money" is the topic and "cents" the choice.
    """

    topic: list[str] = field(default_factory=list)
    choice: list[str] = field(default_factory=list)
    # These are the words of the topic that say where the rule applies, as in "for tests".
    scope: list[str] = field(default_factory=list)
    # These are the words, of topic or choice, whose clause is not negated.
    wanted: list[str] = field(default_factory=list)
    # These are the words whose clause is negated.
    refused: list[str] = field(default_factory=list)
    # These name the groups of `_MARKER`, such as "with" or "as", that introduced a choice.
    markers: set[str] = field(default_factory=set)
    numbers: set[str] = field(default_factory=set)
    names_a_language: bool = False
    # This is true if the only topic is a place, as in "use semicolons in JavaScript". Many unrelated rules apply in one
    # place, so sharing it does not put two rules on the same matter.
    is_only_placed: bool = False

    @property
    def words(self) -> list[str]:
        return self.topic + self.choice


@lru_cache(maxsize=4096)
def statement_in(sentence: str) -> Statement:
    text = _ASIDE.sub("", normal(sentence[:_LONGEST_SENTENCE]).casefold())
    statement = Statement(names_a_language=_LANGUAGE.search(text) is not None)
    for clause in _CLAUSE_END.split(text):
        statement.numbers.update(found[1] or found[2] for found in _NUMBER.finditer(clause))
        rest, negation_count = _NEGATION.subn(" ", _NUMBER.sub(" ", clause))
        for part, words in _parts(_FILLER.sub(" ", rest), statement):
            (statement.choice if part == "choice" else statement.topic).extend(words)
            (statement.refused if negation_count else statement.wanted).extend(words)
            if part == "scope":
                statement.scope += words
    return statement


def size(words: Sequence[str]) -> float:
    """Count distinct words. Chinese has no spaces, so each character counts as half a word."""
    characters = {character for word in words if is_unspaced(word) for character in word}
    return len(characters) / 2 + len({word for word in words if not is_unspaced(word)})


def share(words: Sequence[str], among: Sequence[str]) -> float:
    """Return the fraction of `words` that is also in `among`."""
    return size(list(_shared_pieces(words, among))) / size(words) if words else 1


def overlap(words: Sequence[str], among: Sequence[str]) -> bool:
    return any(_shared_pieces(words, among))


def pieces_of(words: Iterable[str]) -> Iterator[str]:
    """Yield each English word, and each adjacent pair of Chinese characters. A lone character is yielded by itself."""
    for word in words:
        if is_unspaced(word):
            yield from (word[at : at + 2] for at in range(max(len(word) - 1, 1)))
        else:
            yield word


def pieces_in(words: Sequence[str]) -> set[str]:
    """Return the `pieces_of` these words, and also each of their Chinese characters by itself."""
    return {*pieces_of(words), *(character for word in words if is_unspaced(word) for character in word)}


def _parts(clause: str, so_far: Statement) -> Iterator[tuple[str, list[str]]]:
    """Split a clause at its markers, and yield the words of each part with its role: "topic", "choice" or "scope".

    The words before the first marker are the topic. But if earlier clauses gave a choice or a topic of at least two
    words, they add to the choice. This also updates `markers` and `is_only_placed` in `so_far`.
    """
    part = "choice" if so_far.choice or size(so_far.topic) >= 2 else "topic"
    start = 0
    for marker in _MARKER.finditer(clause):
        yield part, _words(clause[start : marker.start()])
        kind = marker.lastgroup or ""
        start = marker.end()
        # "In" names a choice in "write comments in English", but a place in "use tabs in makefiles".
        is_scope = kind == "scope" or (kind in ("in", "to", "on") and (part == "scope" or not so_far.topic))
        if is_scope and kind in ("in", "on") and not so_far.topic:
            so_far.is_only_placed = bool(so_far.choice)
        part = "scope" if is_scope else "choice"
        if not is_scope:
            so_far.markers.add(kind)
    yield part, _words(clause[start:])


def _words(text: str) -> list[str]:
    return [word if is_unspaced(word) else stem(word) for word in _WORD.findall(text) if word not in STOP_WORDS]


def _shared_pieces(words: Iterable[str], among: Sequence[str]) -> Iterator[str]:
    for piece in pieces_of(words):
        if any(piece in other for other in among) if is_unspaced(piece) else piece in among:
            yield piece
