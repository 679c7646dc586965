"""Compare an unsaved edit with what someone else saved meanwhile, so that its author can combine the two.

The texts are merged as when two servers sync, but each conflict is returned for the author to resolve.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from tempfile import TemporaryDirectory
from typing import Any

import pygit2
from pygit2.enums import FileMode

from memorytalk.base.phrases import Phrase
from memorytalk.base.values.edit_conflicts import Difference, MergedLines
from memorytalk.errors import Invalid
from memorytalk.knowledge.metas.layer import Document, Layer
from memorytalk.knowledge.metas.sync.discussions import README, merge_position
from memorytalk.knowledge.metas.sync.texts import merge_lines, merge_list

Documents = Mapping[str, Document]
NO_LAYER = Layer("")


def differences(base: Documents, mine: Documents, theirs: Documents, layer: Layer = NO_LAYER) -> list[Difference]:
    """List what `theirs` changed since `base`, and whether each change applies, combines or conflicts with `mine`."""
    # Git merges only blobs. Use a temporary repository, so that unsaved text leaves no blob in the metas.
    with TemporaryDirectory() as folder:
        merge = _EditMerge(pygit2.init_repository(folder, bare=True), layer)
        try:
            return [
                difference
                for file in {**mine, **theirs}
                for difference in merge.compare(file, base.get(file), mine.get(file), theirs.get(file))
            ]
        finally:
            merge.git.free()


@dataclass(frozen=True)
class _EditMerge:
    git: pygit2.Repository
    layer: Layer

    def compare(self, file: str, *versions: Document | None) -> Iterator[Difference]:
        base, mine, theirs = (version and self._as_stored(file, version) for version in versions)
        if mine is None or theirs is None:
            if theirs != base:
                outcome: Any = "theirs" if mine == base else "clash"
                yield Difference(file=file, part="file", mine=mine, theirs=theirs, outcome=outcome)
            return
        base = base or Document()
        for name in mine.fields | theirs.fields:
            base_value, my_value, their_value = (side.fields.get(name) for side in (base, mine, theirs))
            if their_value not in (base_value, my_value):
                difference = Difference(
                    file=file, part="field", name=name, mine=my_value, theirs=their_value, outcome="theirs"
                )
                yield difference if my_value == base_value else self._field(base_value, difference)
        if theirs.body not in (base.body, mine.body):
            difference = Difference(file=file, part="body", mine=mine.body, theirs=theirs.body, outcome="theirs")
            yield difference if mine.body == base.body else self._body(base.body, difference)

    def _as_stored(self, file: str, document: Document) -> Document:
        """Convert form input to the types that are stored. A form sends 42 as text, and no value as a blank."""
        fields = self.layer.fields_of(file).typed(document.fields)
        if any("\0" in text for text in (document.body, *fields.values()) if isinstance(text, str)):
            raise Invalid(
                Phrase("meta.cannot_merge_binary", "A text holds a NUL character, so it cannot be merged."),
                hint="Remove it.",
            )
        return Document({name: value for name, value in fields.items() if value not in (None, "", [])}, document.body)

    def _field(self, before: Any, difference: Difference) -> Difference:
        sides = [value for value in (before, difference.mine, difference.theirs) if value is not None]
        if all(isinstance(value, list) for value in sides):
            return _combined(difference, merge_list(before or [], difference.mine or [], difference.theirs or []))
        if all(isinstance(value, str) for value in sides) and any("\n" in value for value in sides):
            return self._text(before or "", difference)
        return replace(difference, outcome="clash")

    def _body(self, before: str, difference: Difference) -> Difference:
        if self.layer.name == "issue" and difference.file != README:
            versions = (Document({}, text) for text in (before, difference.mine, difference.theirs))
            merged, clashed = merge_position(self.git, *versions)
            if not clashed:
                return _combined(difference, merged.body)
        return self._text(before, difference)

    def _text(self, before: str, difference: Difference) -> Difference:
        texts = before, difference.mine or "", difference.theirs or ""
        if (merged := merge_lines(self.git, *texts)) is not None:
            return _combined(difference, merged)
        return replace(difference, outcome="clash", passages=_passages(self.git, *texts))


def _combined(difference: Difference, value: Any) -> Difference:
    return replace(difference, outcome="combined", combined=value)


def _passages(git: pygit2.Repository, *texts: str) -> list[MergedLines]:
    """Split a conflicted merge into runs of agreeing and conflicting lines, by parsing git's conflict markers.

    Each line is indented first, so that no line of the texts can look like a marker.
    """
    blobs = (git.create_blob("".join(f" {line}\n" for line in text.split("\n")).encode()) for text in texts)
    base, mine, theirs = (pygit2.IndexEntry("text", blob, FileMode.BLOB) for blob in blobs)
    merged = git.merge_file_from_index(base, mine, theirs, use_deprecated=False)
    passages = [MergedLines(mine=[], theirs=[])]
    # This is the last marker that was read. After "<" the lines are mine, after "=" theirs, and after ">" both sides'.
    marker = ">"
    for line in str(merged.contents).split("\n")[:-1]:
        if line[0] == " ":
            if marker != "=":
                passages[-1].mine.append(line[1:])
            if marker != "<":
                passages[-1].theirs.append(line[1:])
        elif (marker := line[0]) != "=":
            passages.append(MergedLines(mine=[], theirs=[]))
    return [passage for passage in passages if passage.mine or passage.theirs]
