"""Enforce the rules that every commit to the metas must meet, whoever makes it.

The metas are the team's knowledge, stored in git, and a layer is one type of object in them, such as cards. A commit
touches only its own layer, uses valid paths that do not collide, and stays within the size limits. It never changes an
origin file, which is outside material that is stored as it came.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import pygit2

from memorytalk.base import limits
from memorytalk.base.names import clean_path
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import fold
from memorytalk.errors import BadPath, Exists, Guarded, TooLarge
from memorytalk.knowledge.metas.messages import CommitMessage
from memorytalk.knowledge.metas.paths import ORIGIN, address_of, is_control, parse_address, prefixes
from memorytalk.knowledge.metas.snapshot import Snapshot


@dataclass(frozen=True)
class PendingCommit:
    """A pending commit has the changes to one layer, before they are committed.

    A file whose content is None is removed.
    """

    message: CommitMessage
    files: Mapping[str, bytes | None]
    # These are the control files, such as `manager.json`, that this commit is allowed to change.
    control: Collection[str] = ()


def guard(base: Snapshot, drafts: Sequence[PendingCommit], layers: Collection[str]) -> None:
    """Raise if the pending commits, applied to `base`, break any of the rules."""
    for draft in drafts:
        for file, data in draft.files.items():
            _check_ownership(file, draft.message.layer, layers, may_change_control=file in draft.control)
            if data is not None:
                _check_content(base, file, data, draft.message.layer)
    _check_collisions(base, {file: data for draft in drafts for file, data in draft.files.items()})


def guard_paths(base: Snapshot, changes: Mapping[str, Mapping[str, object]], layers: Collection[str]) -> None:
    """Check only the paths of changes from a sync, given by layer.

    Their contents may be too large to load at once, so the sync checks those one by one.
    """
    for layer, files in changes.items():
        for file in files:
            _check_ownership(file, layer, layers, may_change_control=is_control(file))
    _check_collisions(base, {file: blob for files in changes.values() for file, blob in files.items()})


def check_size(file: str, size: int, layer: str) -> None:
    limit = limits.ORIGIN_FILE_BYTES if layer == ORIGIN else limits.OBJECT_FILE_BYTES
    if size > limit:
        raise TooLarge(
            Phrase(
                "meta.file_too_large",
                "{!r} has {:,} bytes; a file of the {} layer may have {} MB.",
                file,
                size,
                layer,
                limit // limits.MB,
            ),
            hint="Split it, or store it elsewhere and link to it.",
        )


def origin_is_verbatim(file: str) -> Guarded:
    return Guarded(
        Phrase("origin.immutable", "Origin file {!r} cannot be changed: origin is stored as it came.", file),
        hint="Add the new version under another name, or remove this one first.",
    )


def _check_ownership(file: str, layer: str, layers: Collection[str], *, may_change_control: bool) -> None:
    if clean_path(file) != file:
        raise BadPath(
            Phrase("path.not_normalized", "Path {!r} has stray spaces or decomposed letters.", file),
            hint=f"Name it {clean_path(file)!r}.",
        )
    owner = address_of(file, layers)
    if owner.layer != layer:
        raise Guarded(
            Phrase(
                "meta.file_of_another_layer",
                "A [{}] commit cannot touch {!r}, which belongs to {}.",
                layer,
                file,
                owner.layer,
            ),
            hint=f"Change it through the {owner.layer} layer.",
        )
    if may_change_control:
        return
    if is_control(file):
        raise Guarded(
            Phrase("path.control_file", "{!r} is a control file.", file),
            hint="`memory.talk meta manager` and `memory.talk meta layers` change control files.",
        )
    if (normalized := parse_address(owner.layer, owner.location, layers)) != owner:
        raise BadPath(
            Phrase("path.title_ends_in_space", "The title of {!r} ends in a space.", owner.location),
            hint=f"Name it {normalized.location!r}.",
        )
    if owner.location == file and layer != ORIGIN:
        raise BadPath(
            Phrase("meta.file_not_folder", "{!r} is a file, but a {} is a folder.", file, layer),
            hint=f"Put it in the folder {file!r}.",
        )


def _check_content(base: Snapshot, file: str, data: bytes, layer: str) -> None:
    check_size(file, len(data), layer)
    if layer == ORIGIN and not is_control(file) and isinstance(base.entry(file), pygit2.Blob):
        raise origin_is_verbatim(file)


def _check_collisions(base: Snapshot, files: Mapping[str, object]) -> None:
    """Raise if a file would replace a folder or lie under a file, or if two names would differ only in case."""

    def has_remaining_files(location: str) -> bool:
        return any(files.get(file, b"") is not None for file, _ in base.walk(location))

    # This maps each case-folded location that the change writes to its spelling, and to whether it is a file.
    claimed: dict[str, tuple[str, bool]] = {}
    for file in (file for file, data in files.items() if data is not None):
        for location in prefixes(file):
            is_file = location == file
            if fold(location) in claimed:
                if claimed[fold(location)] != (location, is_file):
                    raise _path_taken(file, f"{claimed[fold(location)][0]!r} is written by the same change")
                continue
            claimed[fold(location)] = (location, is_file)
            if (entry := base.entry(location)) is None:
                if (twin := base.twin_of(location)) and has_remaining_files(twin):
                    raise _path_taken(
                        file, Phrase("path.differs_in_case", "{!r} exists, and differs only in letter case", twin)
                    )
            elif isinstance(entry, pygit2.Blob) != is_file and has_remaining_files(location):
                raise _path_taken(
                    file,
                    Phrase("path.is_a_folder", "{!r} is a folder", location)
                    if is_file
                    else Phrase("path.is_a_file", "{!r} is a file", location),
                )


def _path_taken(file: str, cause: str) -> Exists:
    return Exists(
        Phrase("meta.cannot_write", "Cannot write {!r}: {}.", file, cause),
        hint="Use the existing name, or choose another.",
    )
