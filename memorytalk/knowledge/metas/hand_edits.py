"""List, diff and commit the edits that were made by hand in the metas' working folder.

The metas are the team's knowledge, stored in git. A hand edit passes through the same checks as any other write.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal

import pygit2

from memorytalk.base.actor import Actor
from memorytalk.base.names import clean_path
from memorytalk.base.text import decode, printable, tidy
from memorytalk.base.values.metas import Diff, HandCommit, HandEdit
from memorytalk.errors import BadPath, Guarded, Invalid, MemoryTalkError
from memorytalk.knowledge.metas.change import Transaction
from memorytalk.knowledge.metas.guard import check_size
from memorytalk.knowledge.metas.history import diff
from memorytalk.knowledge.metas.moves import stage_move
from memorytalk.knowledge.metas.paths import ORIGIN, Address, address_of, is_control
from memorytalk.knowledge.metas.store import Metas


def status(metas: Metas, *, by: Actor) -> list[HandEdit]:
    """List the hand edits, each with the reason for which a commit would refuse it, if there is one."""
    return list(_commit_each(metas, reason="", dry_run=True, by=by))


def commit(metas: Metas, *, reason: str = "", insist: bool = False, by: Actor) -> HandCommit:
    """Commit each edited object separately, so that an invalid one does not block the others."""
    edits = list(_commit_each(metas, reason=reason, insist=insist, dry_run=False, by=by))
    return HandCommit(committed=[e for e in edits if not e.problem], refused=[e for e in edits if e.problem])


def uncommitted_diff(metas: Metas) -> Diff:
    head, checkout = metas.repository.head, metas.checkout
    return diff(
        (file, head.read(file), checkout.read(file)) for file in checkout.edited_files() if printable(file) == file
    )


def _commit_each(metas: Metas, *, reason: str, insist: bool = False, dry_run: bool, by: Actor) -> Iterator[HandEdit]:
    with metas.repository.writer:
        metas.layers.refresh()
        files_by_object: dict[Address, list[str]] = {}
        for file in metas.checkout.edited_files():
            files_by_object.setdefault(address_of(file, metas.layers.known), []).append(file)
        edits = [(address, files, _describe(metas, address, files)) for address, files in files_by_object.items()]
        renamed = _renames(metas, edits)
    move_problems: dict[Address, str | None] = {}
    # Removals go first, because they may free a name that an addition needs.
    for address, files, edit in sorted(edits, key=lambda entry: entry[2].change != "removed"):
        if address in move_problems:  # This is the destination of a move that was already handled.
            yield replace(edit, problem=move_problems[address])
            continue
        # This is filled inside the transaction, so that a file which cannot be read is reported as this edit's problem.
        taken: dict[str, bytes | None] = {}
        destination = renamed.get(address)
        try:
            with metas.change(by=by, reason=reason, insist=insist, dry_run=dry_run, taken=taken) as change:
                taken |= {file: _read(metas, address, file) for file in files}
                if destination:
                    taken |= {file: _read(metas, destination, file) for file in files_by_object[destination]}
                    stage_move(metas, change, address, metas.address(destination.layer, destination.path))
                else:
                    _stage(metas, change, address, taken, edit)
        except MemoryTalkError as error:
            edit = replace(edit, problem=f"{error.message} {error.hint}".strip())
        if destination:
            move_problems[destination] = edit.problem
        yield edit


def _renames(metas: Metas, edits: Sequence[tuple[Address, list[str], HandEdit]]) -> dict[Address, Address]:
    """Pair each removed object with the one added object that has exactly its files."""
    by_content: defaultdict[object, dict[str, list[Address]]] = defaultdict(lambda: {"removed": [], "added": []})
    if not any(edit.change == "removed" for _, _, edit in edits):
        return {}
    for address, files, edit in edits:
        if edit.change == "changed" or is_control(address.location):
            continue
        with suppress(MemoryTalkError):
            read = metas.repository.head.read if edit.change == "removed" else partial(_read, metas, address)
            contents = frozenset(
                (file.removeprefix(address.location), pygit2.hash(read(file) or b"")) for file in files
            )
            by_content[address.layer, contents][edit.change].append(address)
    return {
        group["removed"][0]: group["added"][0]
        for group in by_content.values()
        if len(group["removed"]) == len(group["added"]) == 1
    }


def _describe(metas: Metas, address: Address, files: list[str]) -> HandEdit:
    stored = {file for file, _ in metas.repository.head.walk(address.location)}
    kind: Literal["added", "changed", "removed"]
    if not stored:
        kind = "added"
    elif stored - set(files) or any((metas.checkout.folder / file).is_file() for file in files):
        kind = "changed"
    else:
        kind = "removed"
    return HandEdit(
        layer=address.layer,
        path=printable(address.path),
        change=kind,
        files=[printable(file) for file in files],
    )


def _read(metas: Metas, address: Address, file: str) -> bytes | None:
    if clean_path(file) != file:
        raise BadPath(f"{file!r} has stray spaces or decomposed letters.", hint=f"Rename it {clean_path(file)!r}.")
    if metas.checkout.is_link(file):
        raise Invalid(f"{file!r} is a symbolic link.", hint="Put a copy of the file in its place.")
    if (path := metas.checkout.folder / file).is_file():
        check_size(file, path.stat().st_size, address.layer)
    return metas.checkout.read(file)


def _stage(
    metas: Metas, change: Transaction, address: Address, edited: dict[str, bytes | None], edit: HandEdit
) -> None:
    """Add one object's hand edit to a transaction, or raise if the edit is not allowed.

    `edited` maps each changed file to its new content, or to None if the file was deleted.
    """
    if edit.change == "removed" and not is_control(address.location):
        change.remove(address)
        return
    if control := next(filter(is_control, edited), None):
        raise Guarded(
            f"{control!r} is a control file.", hint="Undo the edit, and use `meta manager` or `meta layers` instead."
        )
    verb = "write" if edit.change == "added" else "edit"
    if address.layer == ORIGIN:
        change.put_file(ORIGIN, address.path, edited[address.path], f"{verb} {address.path}")
        return
    if address.location in edited:
        raise BadPath(f"A {address.layer} is a folder.", hint=f"Move the file to {address.location}/readme.md.")
    layer, files = metas.layers.get(address.layer), change.files(address)
    names = {file: file.removeprefix(f"{address.location}/") for file in edited}
    # Drop all the edited files first, so that a name which is still taken below is a real duplicate.
    for file in edited:
        files.pop(names[file], None)
    for file, data in edited.items():
        if data is None:
            continue
        if (text := decode(data)) is None:
            raise Invalid(f"{file!r} is not text.", hint="Store binary files outside the object, as origin.")
        if (name := layer.spelling_of(names[file])) in files:
            raise Invalid(f"{file!r} is a second {name}.", hint="Remove one of the two.")
        files[name] = tidy(text)
    change.put(address, files, verb)
