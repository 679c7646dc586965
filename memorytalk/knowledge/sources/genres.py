"""Classify a document as a decision record, a general document or reference material.

The genre decides whether and how recall gives the document to an agent.
"""

import re
from pathlib import PurePosixPath
from typing import Literal

from memorytalk.base.outline import Outline
from memorytalk.base.sources.citations import is_filed_as_record
from memorytalk.knowledge.sources.records import is_built_as_record

# Reference material is found by a search, but is never given unasked.
Genre = Literal["record", "document", "reference"]

_REFERENCE_FOLDER = re.compile(
    r"(^|/)[._]*((\w+[-_])?(tests|fixtures)|test|e2e|test(ing)?[-_]data|samples?|examples?|demos?"
    r"|templates?|\w+_template|archetypes|blog|posts|i18n|locales?|versioned_docs|versions|archived?(_\w+)?"
    r"|changesets?|changelogs?(\.d)?|changes|news(fragments)?(\.d)?|release[-_]?notes|releases|whatsnew"
    r"|api[-_]?(docs?|reference)|apidocs?|generated|dist|build)_*/"
    # A coding agent loads these folders by itself when it needs them.
    r"|(^|/)\.(claude|gemini|codex|agents|opencode|qwen|cursor|github)/(commands?|skills?|agents?|prompts|workflows)/"
    r"|(^|/)docs?/(v|version-)?\d+\.[\dx.]+/",
    re.IGNORECASE,
)
_REFERENCE_FILE = re.compile(
    r"(changelog|release[-_ ]?notes|更新日志)([-_.].*)?|.*\.(sample|example|tmpl)"
    # These may be followed by a version or a language. Before another word, as in `news-feed`, they name a topic.
    r"|(changes|history|news|releases|summary|toc|_sidebar|_navbar|contributors|authors|skill|llms(-full)?)"
    r"([-_.](v?\d.*|[a-z]{2}([-_]([a-z]{2}|han[st]))?))?"
    # A numbered file with "template" in its name is a record about templates, and not a template.
    r"|(?![^1-9]*[1-9])((.*[-_. ])?template|.*模板)([-_.](bare|minimal|short|long|full|[a-z]{2}))*",
    re.IGNORECASE,
)
_INDEX_FILE = re.compile(r"_?(readme|index)([-_.].*)?", re.IGNORECASE)
_GENERATED = re.compile(r"\b(auto-?generated|generated (by|from|with)|do not edit)\b|自动生成", re.IGNORECASE)
_LINK_ITEM = re.compile(r"[-*+|\d. ]*[*_`]*\[[^\]]*\]\(")
_OPTION = re.compile(r"^\W{0,6}--?[a-z][\w-]*\b|^\.\. auto\w+::|^::: \w", re.MULTILINE)
# A generated file says so within this many characters of its start.
_HEADER_CHARACTERS = 300


def genre_of(path: str, text: str, outline: Outline) -> Genre:
    file = PurePosixPath(path)
    if _REFERENCE_FILE.fullmatch(file.stem):
        return "reference"
    if is_filed_as_record(path) and not _is_in_reference_folder(path, is_record=True):
        # A README in a numbered folder is itself a record, such as a proposal that has its own folder for its pictures.
        # Any other README among records only lists them.
        is_list = _INDEX_FILE.fullmatch(file.stem) and not re.search(r"\d", file.parent.name)
        return "reference" if is_list or file.parent.name.lower() in ("template", "templates") else "record"
    if _is_in_reference_folder(path, is_record=False):
        return "reference"
    if is_built_as_record(outline) and not _INDEX_FILE.fullmatch(file.stem):
        return "record"
    return "reference" if _GENERATED.search(text[:_HEADER_CHARACTERS]) or _is_listing(text, outline) else "document"


def _is_in_reference_folder(path: str, *, is_record: bool) -> bool:
    """Return whether a path is in a folder of reference material.

    Records may be sorted into subfolders by topic, and a topic such as `tests` would look like reference material. So
    for a record, the folders below the folder of records are ignored.
    """
    parts = path.split("/")
    if is_record:
        depth = next(count for count in range(1, len(parts) + 1) if is_filed_as_record("/".join(parts[:count]) + "/"))
        parts = parts[:depth]
    return bool(_REFERENCE_FOLDER.search("/".join(parts)))


def _is_listing(text: str, outline: Outline) -> bool:
    """Return whether a document consists mostly of links, or of a program's options."""
    blocks = [block for section in outline.sections for block in section.prose]
    link_count = sum(bool(_LINK_ITEM.match(block)) for block in blocks)
    return (link_count > 4 and link_count > 0.6 * len(blocks)) or len(_OPTION.findall(text)) > max(20, len(blocks) / 3)
