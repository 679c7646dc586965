"""Merge values, lists, texts and documents three ways. Swapping the two sides never changes a result."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import pygit2
from pygit2.enums import FileMode

from memorytalk.base.text import plain
from memorytalk.knowledge.metas import front_matter
from memorytalk.knowledge.metas.layer import Document

T = TypeVar("T")
ALSO_WRITTEN = "Written at the same time in another home"


def three_way(base: T, ours: T, theirs: T, both_changed: Callable[[Any, Any], T]) -> T:
    """Return the side that changed, or call `both_changed`. None means absent, and an edit beats a removal."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    if ours is None or theirs is None:
        return theirs if ours is None else ours
    return both_changed(ours, theirs)


def merge_list(base: list[T], ours: list[T], theirs: list[T]) -> list[T]:
    """Merge lists, adding the items that either side added and dropping those that either side removed."""

    def union(*sides: list[T]) -> list[T]:
        first, second = sorted(sides, key=repr)
        before, one, other = (Counter(map(repr, side)) for side in (base, first, second))
        # Count the copies of each item to output: those that both sides retained, and those that either side added.
        remaining = (before & one & other) + ((one - before) | (other - before))
        merged = []
        for item in first + second:
            if remaining[repr(item)] > 0:
                remaining[repr(item)] -= 1
                merged.append(item)
        return merged

    return three_way(base, ours, theirs, union)


def merge_lines(git: pygit2.Repository, base: str, ours: str, theirs: str) -> str | None:
    """Merge texts by line, as git does. Return None if both sides changed the same lines."""
    if base in (ours, theirs) or ours == theirs:
        return theirs if ours == base else ours
    texts = (base, *sorted((ours, theirs)))
    entries = [pygit2.IndexEntry("text", git.create_blob(f"{text}\n".encode()), FileMode.BLOB) for text in texts]
    merged = git.merge_file_from_index(entries[0], entries[1], entries[2])
    if isinstance(merged, pygit2.index.MergeFileResult) and merged.automergeable:
        return str(merged.contents).removesuffix("\n")
    return None


@dataclass(frozen=True)
class Merged:
    """Merging two versions of a document gives this result.

    `primary` has everything that merged cleanly, and one side of each conflict. `other_fields` and `other_body` have
    the other side of each conflict.
    """

    primary: Document
    other_fields: dict[str, Any]
    other_body: str | None

    @property
    def clashed(self) -> bool:
        return bool(self.other_fields) or self.other_body is not None

    def text(self) -> str:
        return front_matter.render(self.primary.fields, self.primary.body)

    def other_text(self) -> str:
        body = self.primary.body if self.other_body is None else self.other_body
        return front_matter.render(self.primary.fields | self.other_fields, body)

    def with_both(self) -> Document:
        """Return the merged document with the other side of each conflict appended to its body."""
        if not self.clashed:
            return self.primary
        parts = [self.primary.body, f"**{ALSO_WRITTEN}:**", describe_fields(self.other_fields), self.other_body]
        return Document(self.primary.fields, "\n\n".join(filter(None, parts)))


def describe_fields(fields: dict[str, Any]) -> str:
    return "\n".join(f"{name}: {plain(value)}" for name, value in fields.items())


def merge_documents(git: pygit2.Repository, base: Document, ours: Document, theirs: Document) -> Merged:
    # Order the sides by content, so that both homes choose the same primary. An empty body goes last.
    first, second = sorted((ours, theirs), key=lambda side: (not side.body, side.body, repr(side.fields)))
    fields, other_fields = {}, {}
    for name in first.fields | second.fields:
        base_value, first_value, second_value = (side.fields.get(name) for side in (base, first, second))
        if isinstance(first_value or second_value, list):
            value = (
                merge_list(base_value if isinstance(base_value, list) else [], first_value or [], second_value or [])
                or None
            )
        else:
            value = three_way(base_value, first_value, second_value, both_changed=lambda primary, _: primary)
            if second_value not in (None, base_value, value):
                other_fields[name] = second_value
        if value is not None:
            fields[name] = value
    if (body := merge_lines(git, base.body, first.body, second.body)) is None:
        return Merged(Document(fields, first.body), other_fields, other_body=second.body or None)
    return Merged(Document(fields, body), other_fields, other_body=None)
