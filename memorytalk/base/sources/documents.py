"""Which files are documents, and what each says of itself."""

import re
from pathlib import PurePosixPath

from memorytalk.base.masking import mask
from memorytalk.base.text import shorten, tidy
from memorytalk.base.values.sources import Source
from memorytalk.base.values.standing import Standing

_DOCUMENT = re.compile(r"\.(md|mdx|mdc|markdown|rst|adoc|asciidoc|txt)$|(^|/)\.(cursor|windsurf|cline)rules(/|$)", re.I)
_NOT_THEIRS = re.compile(
    r"(^|/)(node_modules|vendor(ed)?|third[-_]?party|site-packages|fixtures?|testdata|(__)?snapshots(__)?)/"
    r"|(^|/)(licen[cs]e|copying|notice|authors|requirements|constraints|cmakelists|robots)([-_.][^/]*)?\.txt$"
    r"|(^|/)(licen[cs]e|code_of_conduct)\.\w+$",
    re.I,
)
_CHANGELOG = re.compile(r"(^|/)\.?(change(log|s|sets?)|history|news|release[-_ ]?notes|releases)([-_./]|$)", re.I)
_LANGUAGE = re.compile(r"(?:^|[/._-])(?:zh|ja|ko|en|fr|de|es|pt|ru|cn)(?:[-_][a-z]{2,4})?(?=[/.])", re.I)
_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(?:#.*\n)*[\w-]+ *[:=](?s:.*?)\n\1 *(?:\n|$)")
_TITLE_FIELD = re.compile(r"^title *[:=] *[\"']?(.*[^\s\"'])", re.MULTILINE)
_TITLE = re.compile(r"^(?:[#=]+ +(\S.*)|title: *(.+)|(.+)\n[=-]{3,} *$)", re.MULTILINE)
# As a field, a table's row, or the first line under a heading.
_STATUS = re.compile(r"^[^\w\n]*(?:status|状态)[*_ ]*(?:[:：|=]|$)[\W_]*(.+)", re.I | re.MULTILINE)
_STANDINGS: dict[str, Standing] = {
    r"superseded|superceded|deprecated|obsolete|replaced|已?废弃|已?被.*(取代|替代)|已取代": "superseded",
    r"rejected|declined|withdrawn|abandoned|已?否决|已?拒绝": "dropped",
}
_NAMED_FILE = re.compile(r"(?<![\w./:-])(?:[\w.-]+/)+[\w-]+(?:\.\w+)+")


def is_document(path: str) -> bool:
    return bool(_DOCUMENT.search(path)) and not _NOT_THEIRS.search(path)


def without_language(path: str) -> str:
    """The same for a document and its translations."""
    return _LANGUAGE.sub("", path).lstrip("/")


def files_named_in(text: str) -> list[str]:
    return list(dict.fromkeys(_NAMED_FILE.findall(text)))[:50]


def split_front_matter(text: str) -> tuple[str, str]:
    end = found.end() if (found := _FRONT_MATTER.match(text)) else 0
    return text[:end], text[end:]


def read_document(project: str, path: str, version: str, text: str) -> Source:
    text = mask(tidy(text))
    fields, body = split_front_matter(text)
    heading, status = _TITLE_FIELD.search(fields[:2000]) or _TITLE.search(body[:2000]), _STATUS.search(text[:2000])
    standings = (standing for words, standing in _STANDINGS.items() if status and re.match(words, status[1], re.I))
    return Source(
        project=project,
        kind="document",
        name=path,
        version=version,
        title=shorten(heading[heading.lastindex or 0].strip() if heading else PurePosixPath(path).stem, 200),
        text=text,
        standing=next(standings, "documented"),
        weight=0.4 if _CHANGELOG.search(path) else 1,
        files=files_named_in(text),
    )
