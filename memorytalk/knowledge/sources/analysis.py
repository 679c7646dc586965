"""Compute what the index stores for a source: its searchable text, its links and its outline.

A source is one of a project's documents, commits, files of code or conversations, or a saved chat. The analysis needs
no database, so readers of the index do not wait for it.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from memorytalk.base.names import top_folder
from memorytalk.base.outline import Outline, outline_of
from memorytalk.base.priority import give_way
from memorytalk.base.sources.citations import citations_in, labels_of
from memorytalk.base.sources.documents import files_named_in
from memorytalk.base.text import shorten
from memorytalk.base.values.sources import Source
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX
from memorytalk.knowledge.recall.documents import IndexedText, Terms, terms_of
from memorytalk.knowledge.recall.scope import CHATS, COMMITS, CONVERSATIONS, DOCUMENTS, RECORDS, REFERENCE
from memorytalk.knowledge.sources.exchanges import ConversationText
from memorytalk.knowledge.sources.genres import genre_of
from memorytalk.knowledge.sources.records import decision_of, is_prose, status_of, title_of

# This matches the line that `git revert` writes, and captures the start of the reverted commit's hash.
REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{7})[^\n]*\n?", re.MULTILINE)
_LAYERS = {"record": RECORDS, "document": DOCUMENTS, "reference": REFERENCE}
_SQUASH = re.compile(r"^(\* .*\n\n|Squashed commit of)", re.MULTILINE)
# A document's gist is its decision if it is a decision record, and otherwise its opening prose. The gist is indexed in
# the `context` column.
_GIST_CHARACTERS = 1500
_OPENING_SECTIONS = 4

# A link is a role, such as "cites" or "file", and its target.
Link = tuple[str, str]


@dataclass(frozen=True)
class Analysis:
    """An analysis is everything that `store.save` writes for one source."""

    source: Source
    links: list[Link]
    # This is None for a file of code, which is indexed only for its links.
    document: IndexedText | None = None
    terms: Terms = ()
    # These are a document's sections as JSON. Reference material has none, since it is never recalled.
    sections: str | None = None


def analysed(sources: Iterable[Source]) -> list[Analysis]:
    """Analyse sources. This runs on the server, so that the current rules also apply to what was uploaded long ago."""
    return [_analysis(source) for source in sources]


def _analysis(source: Source) -> Analysis:
    give_way()
    if source.kind == "code":
        return Analysis(source, list(_links("cites", source.files)))
    sections = None
    if source.kind == "document":
        outline = outline_of(source.text, source.name)
        document, links = _from_outline(source, outline)
        if document.layer != REFERENCE:
            sections = json.dumps([(s.heading, s.level, s.prose) for s in outline.sections], ensure_ascii=False)
    elif source.kind == "commit":
        # A squashed commit may include a revert among its steps. It then undoes the reverted commit, but is not itself
        # treated as a revert.
        role = "undoes" if _SQUASH.search(source.text) else "reverts"
        links = [*_links(role, REVERTS.findall(source.text)), *_links("cites", citations_in(source.text))]
        links += _links("file", source.files)
        document = _document(source, COMMITS)
    elif isinstance(source, ConversationText):
        links = [*_links("file", source.files), *_links("exchange", (f"{at} {time}" for at, time in source.starts))]
        document = _document(source, CONVERSATIONS)
    else:
        document, links = _document(source, CHATS), []
    return Analysis(source, links, document, terms_of(document), sections)


def _document(source: Source, layer: str) -> IndexedText:
    return IndexedText(
        kind="chat" if source.kind == "chat" else "passage",
        key=source.name if source.kind == "chat" else f"{source.project}:{source.name}",
        layer=layer,
        title=source.title,
        text=source.text,
        namespace=PROJECT_PREFIX + source.project if source.project else None,
        owner=source.owner,
        status=source.standing,
        rev=source.version,
    )


def _from_outline(source: Source, outline: Outline) -> tuple[IndexedText, list[Link]]:
    """Build the index entry and the links for a project's document, according to its genre."""
    path = source.name
    genre = genre_of(path, source.text, outline)
    status = status_of(outline, path)
    links = list(_links("file", files_named_in(source.text, path)))
    if genre == "record":
        gist = _gist(block for section in decision_of(outline) for block in (section.heading, *section.prose))
        links += [*_links("label", labels_of(path)), *_links("replaces", status.replaces)]
        links += _links("replaced by", status.replaced_by)
    else:
        gist = _gist(
            block for section in outline.sections[:_OPENING_SECTIONS] for block in section.prose if is_prose(block)
        )
    headings = (section.heading for section in outline.sections)
    document = replace(
        _document(source, _LAYERS[genre]),
        title=shorten(title_of(outline, path), 200),
        context=" ".join([gist, *headings, PurePosixPath(path).stem]),
        folder="" if source.project else top_folder(path),
        status=status.standing,
        reviewed=not status.is_undecided,
    )
    return document, links


def _gist(blocks: Iterable[str]) -> str:
    """Join the first blocks, up to the length of a gist, without consuming the rest."""
    taken, length = [], 0
    for block in blocks:
        taken.append(block)
        length += len(block) + 1
        if length > _GIST_CHARACTERS:
            break
    return " ".join(taken)[:_GIST_CHARACTERS]


def _links(role: str, targets: Iterable[str]) -> Iterator[Link]:
    return ((role, target) for target in targets)
