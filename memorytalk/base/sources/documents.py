"""Decide which of a repository's files are documents, and turn them into sources (texts to be indexed)."""

import posixpath
import re

from memorytalk.base.masking import mask
from memorytalk.base.text import tidy
from memorytalk.base.values.sources import Source

_DOCUMENT = re.compile(r"\.(md|mdx|mdc|markdown|rst|adoc|asciidoc|txt)$|(^|/)\.(cursor|windsurf|cline)rules(/|$)", re.I)
# This pattern matches a path in a folder of third-party code or test data.
THIRD_PARTY_OR_TEST_DATA = (
    r"(^|/)(node_modules|vendor(ed)?|third[-_]?party|site-packages|fixtures?|testdata|(__)?snapshots(__)?)/"
)
_THIRD_PARTY_OR_BOILERPLATE = re.compile(
    rf"{THIRD_PARTY_OR_TEST_DATA}"
    r"|(^|/)(licen[cs]e|copying|notice|authors|requirements|constraints|cmakelists|robots)([-_.][^/]*)?\.txt$"
    r"|(^|/)(licen[cs]e|code_of_conduct)\.\w+$",
    re.I,
)
_LANGUAGE = re.compile(r"(?:^|[/._-])(?:zh|ja|ko|en|fr|de|es|pt|ru|cn)(?:[-_][a-z]{2,4})?(?=[/.])", re.I)
_NAMED_FILE = re.compile(r"(?<![\w./:-])(?:[\w.-]+/)+[\w-]+(?:\.\w+)+", re.ASCII)


def is_document(path: str) -> bool:
    return bool(_DOCUMENT.search(path)) and not _THIRD_PARTY_OR_BOILERPLATE.search(path)


def without_language(path: str) -> str:
    """Remove the language code from a path, so that a document and its translations get the same one."""
    return _LANGUAGE.sub("", path).lstrip("/")


def files_named_in(text: str, document: str = "") -> list[str]:
    """Return the paths in a text. A path that starts with `../` is resolved from the document's folder."""
    with_slashes = " ".join(word for word in text.split() if "/" in word) if "/" in text else ""
    folder = posixpath.dirname(document)
    named = _NAMED_FILE.findall(with_slashes)
    paths = (posixpath.normpath(posixpath.join(folder, each) if each.startswith("../") else each) for each in named)
    return list(dict.fromkeys(paths))[:50]


def read_document(project: str, path: str, version: str, text: str) -> Source:
    return Source(project=project, kind="document", name=path, version=version, text=mask(tidy(text)))
