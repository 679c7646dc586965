"""Recognise a decision record, such as an ADR or an RFC, and read its title, its status and its decision."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from memorytalk.base.outline import Outline, Section
from memorytalk.base.sources.citations import citations_in, is_filed_as_record, place_of
from memorytalk.base.text import one_line
from memorytalk.base.values.standing import Standing

# Only this much of a line or a block is parsed.
_MOST_CHARACTERS = 2000
# A document with more decision headings than this is a log of decisions, and is treated as a general document.
_MOST_DECISIONS = 3
_SHORTEST_PROSE_BYTES = 25
_NUMBERING = re.compile(r"^[\W\d_]*([一二三四五六七八九十]+[、.])?\s*")
# These match the headings under which a decision is written, the likeliest first.
_DECISION_HEADINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(the |final )?(decisions?( outcome| made| summary)?|d[ée]cisi[oó]n|entscheidung|decisão|chosen \w+)"
        r"\W*($|[(（:：—–]| -)|(最终|架构|技术)?(决[策定议](结果|内容)?|決定(事項)?|결정)\W*($|[(（:：])",
        r"(resolution|conclusion|outcome|tl;?dr|abstract|summary|结论|摘要|概要|概述)\W*$",
        r"(proposal|propos\w+ (solution|change|design|approach)s?|solution|\w{0,2}方案|提案)\W*$",
        r"((high.level |detailed )?design|approach|overview|goals?|\w{0,2}设计|目标)\W*$",
        r"(introduction|简介|引言)\W*$",
    )
]
_DECISION_FIELD = re.compile(r"[\W_]*(decision|决[策定]|结论)[*_]*[:：][*_ ]*\S", re.IGNORECASE)
_PROBLEM_HEADING = re.compile(
    r"(the )?(contexte?|contexto|kontext|problems?|motivation|background)( ?(and |&|/|statement).*)?\W*$"
    r"|\w{0,2}(背景|问题|动机)([与和及]\w+|描述|陈述)?\W*$|(上下文|语境|コンテキスト)([与和及と]\w+)?\W*$",
    re.IGNORECASE,
)
# This matches the heading of a section that weighs alternatives or consequences, and so does not state the decision.
_WEIGHING_HEADING = re.compile(
    r"(considered |rejected |other )?(alternatives?|options)|rationale|drawbacks|trade.?offs|rejected ideas"
    r"|(positive |negative )?cons[ée]quences|\w{0,2}(备选|替代|候选|可选|其他)的?方案|方案(对比|比较)|权衡|后果",
    re.IGNORECASE,
)

_STATUS = r"status|statut|stato|estado|state|状态|狀態|ステータス|状態|상태"
_STATUS_HEADING = re.compile(rf"({_STATUS})\W*$", re.IGNORECASE)
# This captures the value of a field such as `**Status:** Accepted`, at the start of a line or after a separator.
_STATUS_FIELD = re.compile(rf"(?:^[^\w\n]*|[·|•] *[*_]*)(?:{_STATUS})[*_ \xa0]*[:：=][*_ \xa0]*(.+)", re.I | re.M)
# This matches text to ignore: struck through, commented out or not ticked, or a template's list of choices.
_UNSEEN = re.compile(r"~~.*?~~|<(del|s|strike)>.*?</\1>|<!--.*?-->|\[ \].*|[{\[][^|\n\]}]*\|.*\|.*", re.IGNORECASE)
_CLAUSE_END = re.compile(
    r"\n(?![a-z])|[.;](?:\s|$)|[。；→·]|->| [—–] |"
    r"(?:[,，(（]| -| but| and)\s*(?=[*_]*(?:now |later )?super|已?被|取代|替代)",
    re.IGNORECASE,
)
# Only a line with one of these words is parsed for a notice such as "This ADR was superseded".
_MAY_BE_NOTICE = re.compile(r"super[sc]ed|rem?plac|obsol|deprec|retired|withdrawn|rejected|abandon|[代换換弃废]|否决")
# This matches the opening of a sentence about the record itself, such as "Note: this ADR has been ...".
_NOTICE = re.compile(
    r"(?:(?:note|warning)\W+)?(?:this (?:adr|rfc|\wep|decision|document|proposal|record|design) "
    r"(?:is|was|has been) (?:previously \w+, but )?|本(?:文档?|决策|方案|提案| ?ADR ?)(?=已))",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(r"[\W\d_]*(?:(?:now|later|since|fully|note|warning)\b[\W_]*)*", re.IGNORECASE)
# This matches "superseded by X" in several languages. Each language has one group, which captures X.
_REPLACED_BY = re.compile(
    r"(?:super[sc]eded|replaced|obsoleted|retired|deprecated)(?: on)?[\W\d_]*(?:by|in favou?r of)\b(.*)"
    r"|remplac[ée]e? par(.*)|ersetzt durch(.*)|reemplazad[oa] por(.*)|已?[被由](.*)(?:取代|替代|代替)"
    r"|(.*)(?:に|で|によって|により)置き?換",
    re.IGNORECASE,
)
# These match the statuses of a record that no longer applies, by the standing that each gives it.
_ENDED: dict[Standing, re.Pattern[str]] = {
    "superseded": re.compile(
        r"super[sc]eded|deprecated|obsolete|replaced|retired|remplac[ée]|dépréci|obsol[èe]t|ersetzt|veraltet|reemplazad"
        r"|已?(废弃|弃用|作废|过时|失效)|(已被?|被)[取替]代|廃止|非推奨|置き?換|폐기|대체",
        re.IGNORECASE,
    ),
    "dropped": re.compile(
        r"rejected|declined|withdrawn|abandoned|dropped|reverted|rejet[ée]|refus[ée]|abgelehnt|rechazad"
        r"|已?被?(否决|拒绝|驳回|撤回|放弃)|却下|否決|거부",
        re.IGNORECASE,
    ),
}
_UNDECIDED = re.compile(r"propos|draft|deferred|postponed|provisional|提议|草案|草稿|待定|提案", re.IGNORECASE)
_ACCEPTED = re.compile(r"accepted|approved|adopted|implemented|已?(接受|采纳|通过|批准)", re.IGNORECASE)
# These words suggest that a record was replaced only in part, or not at all.
_IN_PART = re.compile(
    r"(?<![\w-])(part(s|ly|ial|ially)?|clauses?|sections?|portions?|only|nothing|none|n/a)\b|-in-part|'s\b|§|部分|一部",
    re.IGNORECASE,
)
# This matches "supersedes X", and captures X. The replaced record must come right after the verb, because "replaces the
# cache of ADR 3" replaces no record.
_SUPERSEDES = re.compile(
    r"(?:super[sc]edes|replaces|obsoletes|(?:本 ?ADR ?|本决策)?[取替]代了?)[*_:： ]*"
    r"((?:[`\[\d-]|\w{3}\W*\d|\S+\.md).*)",
    re.IGNORECASE,
)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\(([^)]{0,500})\)")
# This matches reStructuredText markup: a reference to a PEP or an RFC, any other role's name, or a link's address.
_ROLE = re.compile(r":(pep|rfc):`(\d+)[^`]*`|:[\w:]+:(?=`)|(?<=\S) <http[^>]*>(?=`_)")
# This matches inline code, bold marks, inline HTML tags and comments, and a heading's `{#id}`.
_MARKS = re.compile(
    r"(``?)(?!`).{1,500}?\1|\*\*|</?(?:a|b|i|br|em|img|span|strong|su[bp])\b[^>]*>|<!--.*?-->|\{#[\w-]+\}"
)


@dataclass(frozen=True)
class Status:
    """A status is what a record says about whether it still applies."""

    standing: Standing = "documented"
    is_undecided: bool = False
    # These are the labels (file names or numbers) by which the record cites its successor.
    replaced_by: tuple[str, ...] = ()
    # These are the labels of the records that it replaces.
    replaces: tuple[str, ...] = ()


def is_built_as_record(outline: Outline) -> bool:
    """Return whether a document has the sections of a record: a problem or a status, and a decision or its options."""
    headings = [_name_of(section) for section in outline.sections]
    decision_count = sum(bool(_DECISION_HEADINGS[0].match(heading)) for heading in headings)
    has_problem, has_options = (any(map(pattern.match, headings)) for pattern in (_PROBLEM_HEADING, _WEIGHING_HEADING))
    if decision_count > _MOST_DECISIONS:
        return False
    return (has_problem and has_options) or bool(
        decision_count and (has_problem or has_options or any(_status_lines(outline)))
    )


def title_of(outline: Outline, path: str) -> str:
    """Return a document's title. If it opens with a stock heading such as "Summary", its file's name is used."""
    heading = next((section.heading for section in outline.sections[:2] if section.heading), "")
    name = _NUMBERING.sub("", heading)
    stock_headings = (*_DECISION_HEADINGS[:2], _PROBLEM_HEADING, _STATUS_HEADING)
    if any(pattern.fullmatch(name) for pattern in stock_headings) or _NOTICE.match(name):
        heading = ""
    title = plain_words(outline.fields.get("title") or heading)
    return title or re.sub("[-_]", " ", place_of(path).name or PurePosixPath(path).stem)


def decision_of(outline: Outline) -> list[Section]:
    """Return the section that holds a record's decision, with its subsections; or else its first one with prose."""
    # If all other sections are nested under the first heading, that heading is the title. It must be skipped, because a
    # title such as "Decision: use queues" looks like the heading of the decision.
    has_title = len(outline.sections) > 2 and len(outline.under(outline.sections[1])) == len(outline.sections) - 2
    # Skip the text before the first heading and, if there is one, the title's section.
    named = [(_name_of(section), section) for section in outline.sections[2 if has_title else 1 :]]
    for pattern in _DECISION_HEADINGS:
        for section in (each for name, each in named if pattern.match(name) and not _WEIGHING_HEADING.match(name)):
            parts = [section, *(each for each in outline.under(section) if not _WEIGHING_HEADING.match(_name_of(each)))]
            if any(each.prose for each in parts):
                return parts
    for is_wanted in (_DECISION_FIELD.match, is_prose):
        for section in (each for each in outline.sections if not _STATUS_HEADING.match(_name_of(each))):
            if blocks := [block for block in section.prose if is_wanted(block)]:
                return [Section(section.heading, section.level, blocks)]
    return []


def is_prose(block: str) -> bool:
    """Return whether a block is a sentence, and not a field such as the status, a row of badges or a directive."""
    words = plain_words(block[:_MOST_CHARACTERS])
    is_field = re.match(r"[\W_]*[\w -]{2,20}[*_ ]*[:：]", words) and not re.search(r"\w{2}[.。](\s|$)|。", words)
    is_markup = block.startswith(("|", "..", "<", "import ", "[![")) or words.startswith(":")
    return not (is_field or is_markup or len(words.encode()) < _SHORTEST_PROSE_BYTES)


def status_of(outline: Outline, path: str) -> Status:
    """Work out a record's status from its fields, its status section, its opening notices and its folder.

    A later statement about the whole record overrides an earlier one. A statement about only a part of it is ignored.
    """
    status_clauses = _clauses(_status_lines(outline))
    blocks = [
        *(block for each in _opening(outline) for block in each.prose),
        *(each.heading for each in outline.sections[:3]),
    ]
    lines = (line for block in blocks for line in re.split(r"\n(?![a-z\[])", block))
    opening_clauses = [first for line in lines if _MAY_BE_NOTICE.search(line.lower()) for first in _clauses([line])[:1]]
    notices = [_bare(each[notice.end() :]) for each in opening_clauses if (notice := _NOTICE.match(each))]
    field_clauses = _clauses(
        f"{name} {value}" for name, value in outline.fields.items() if name.startswith(("super", "replace", "obsolete"))
    )
    replaced_mentions = (
        found[1] for each in (*field_clauses, *status_clauses, *opening_clauses) if (found := _SUPERSEDES.match(each))
    )
    replaces = tuple(
        dict.fromkeys(label for each in replaced_mentions if not _IN_PART.search(each) for label in _cited(each))
    )

    for clause in (*field_clauses, *status_clauses, *notices, *opening_clauses):
        found = None if _IN_PART.search(clause) else _REPLACED_BY.match(clause)
        # A clause counts only if it names the replacing record, or is the first clause of the status. Otherwise it may
        # be about something else that was replaced.
        if found and ((successor_labels := _cited(found[found.lastindex or 0])) or clause in status_clauses[:1]):
            return Status("superseded", replaced_by=successor_labels, replaces=replaces)
    # The clauses after the first are either remarks or steps in the history of the record, such as "Rejected on
    # 2024-03-01". Only steps count. To recognise them, strip the date, and check below that only a status word is left.
    steps = (re.sub(r"( on)?[\W\d_]+$", "", each) for each in status_clauses[1:])
    folders = PurePosixPath(path).parts[:-1] if not status_clauses and is_filed_as_record(path) else ()
    lone_words = [*steps, *folders]
    leading_clauses = [each for each in (*status_clauses[:1], *notices) if not _IN_PART.search(each[:40])]
    for standing, pattern in _ENDED.items():
        if any(map(pattern.match, leading_clauses)) or any(map(pattern.fullmatch, lone_words)):
            return Status(standing, replaces=replaces if standing == "superseded" else ())
    if status_clauses and _UNDECIDED.match(status_clauses[0]) and not any(map(_ACCEPTED.fullmatch, lone_words)):
        return Status(is_undecided=True)
    return Status(replaces=replaces)


def plain_words(markup: str) -> str:
    """Return a line as a reader sees it, without links' addresses or the marks of emphasis. Code stays as it is."""
    text = _ROLE.sub(lambda role: f"{role[1].upper()} {role[2]}" if role[1] else "", _LINK.sub(r"\1", one_line(markup)))
    return one_line(_MARKS.sub(lambda mark: mark[0] if mark[1] else "", text))


def _clauses(lines: Iterable[str]) -> list[str]:
    """Split lines into clauses.

    A link to a document is replaced by its target, which identifies the document better than the link's text does.
    """

    def target(link: re.Match[str]) -> str:
        return f"`{link[2]}`" if re.search(r"\.(mdx?|rst|adoc)\b", link[2]) else link[1].replace(". ", ": ")

    visible = (_LINK.sub(target, _UNSEEN.sub("", line[:_MOST_CHARACTERS]).replace("[x]", "")) for line in lines)
    return [clause for line in visible for each in _CLAUSE_END.split(line) if (clause := _bare(each))]


def _bare(clause: str) -> str:
    """Strip what may come before a clause's first significant word: punctuation, a date, or a word such as "now"."""
    # A Japanese clause names the successor before "replaced", so nothing is stripped from it.
    return one_line(clause if "置" in clause else _LEAD_IN.sub("", clause, count=1))


def _cited(text: str) -> tuple[str, ...]:
    """Return the labels (file names or numbers) of the records that a text cites."""
    labels = citations_in(text, bare_numbers=True)
    # Two records may have the same number, so prefer file names. A numbered label has a space, and a file name has
    # none.
    file_names = [each for each in labels if " " not in each]
    return tuple(file_names or labels)


def _name_of(section: Section) -> str:
    return _NUMBERING.sub("", section.heading)


def _opening(outline: Outline) -> list[Section]:
    """Return the sections before the first heading and under the title, where a document's fields are."""
    return outline.sections[: 1 if outline.fields.get("title") and outline.sections[0].prose else 2]


def _status_lines(outline: Outline) -> Iterator[str]:
    """Yield each text that states the record's status, from its front matter, a table, a field or a section."""
    if status := outline.fields.get("status"):
        yield status
    for section in _opening(outline):
        rows = [[cell.strip(" *_") for cell in row.strip("|").split("|")] for row in section.prose if "|" in row[:1]]
        for row, following in zip(rows, [*rows[1:], []], strict=False):
            for column in (at for at, cell in enumerate(row) if _STATUS_HEADING.match(cell)):
                # In a table of two columns, or of many rows, each row names a field. Otherwise each column does.
                is_header = row is rows[0] and len(rows) == 2 and (len(row) > 2 or column or _is_field_name(row[-1]))
                if is_header:
                    yield from following[column : column + 1]
                elif column == 0:
                    yield from row[1:2]
        yield from _STATUS_FIELD.findall("\n".join(section.prose))
    levels = [each.level for each in outline.sections if _STATUS_HEADING.match(_name_of(each))]
    # Several status headings at one level mean a log of decisions, where no status applies to the whole file.
    if levels.count(min(levels, default=0)) >= 2:
        return
    for section in outline.sections[:6]:
        if _STATUS_HEADING.match(_name_of(section)):
            yield from section.prose[:4]
        elif field := _STATUS_FIELD.match(section.heading):
            yield field[1]


def _is_field_name(cell: str) -> bool:
    return bool(re.fullmatch(r"date|authors?|deciders?|owners?|日期|作者", cell, re.IGNORECASE))
