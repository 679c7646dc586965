"""Save and restore the changes in each task's git worktree that are not on its base branch yet.

A restored home recreates each worktree when it is first needed.
"""

from pathlib import Path

from memorytalk.app.backup.archive import ArchiveReader, ArchiveWriter, chunks_of, extract, is_safe
from memorytalk.app.backup.manifest import UNMERGED, Manifest
from memorytalk.base.text import printable, shorten
from memorytalk.errors import Conflict, PlatformFailure
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.worklets.worktrees.unmerged import FILES, Unmerged

# A backup does not include these kinds of content in a worktree, so each gets a warning.
_KINDS_LEFT_OUT = ("ignored", "hidden", "repository", "submodule", "unpushed", "commits")


def add_unmerged(worktrees: Worktrees, archive: ArchiveWriter, warnings: list[str]) -> dict[str, Unmerged]:
    added = {}
    for work in worktrees.works():
        try:
            if changes := worktrees.unmerged(work):
                unmerged, folder, leftovers = changes
                added[work] = _add(work, unmerged, folder, archive, warnings)
                left_out = [each.text for each in leftovers if each.kind in _KINDS_LEFT_OUT]
                warnings += [f"Left out of the worktree of {work}: {text}." for text in left_out]
        except (Conflict, PlatformFailure) as error:
            warnings.append(f"The worktree of {work} is left out. {error.message}")
    return added


def restore_unmerged(home: Path, archive: ArchiveReader, manifest: Manifest) -> None:
    for work, unmerged in manifest.unmerged.items():
        for name in (work, *unmerged.files, *unmerged.links, *unmerged.removed):
            if not is_safe(name):
                raise ValueError(f"{shorten(name)!r} is not a safe name")
        for name in unmerged.files:
            extract(archive, f"{UNMERGED}/{work}/{name}", home / UNMERGED / work / FILES / name)
        unmerged.write(home / UNMERGED / work)


def _add(work: str, unmerged: Unmerged, folder: Path, archive: ArchiveWriter, warnings: list[str]) -> Unmerged:
    """Archive one worktree's files, and return `unmerged` without those that could not be added."""
    files = {}
    for name, is_executable in unmerged.files.items():
        try:
            if not is_safe(name):
                raise FileNotFoundError(0, "its name cannot stand in an archive")
            opened = (folder / name).open("rb")
        except OSError as error:  # An agent may have removed or changed the file since it was listed.
            warnings.append(printable(f"Left out of the worktree of {work}: {name} ({error.strerror})."))
            continue
        with opened:
            archive.add(f"{UNMERGED}/{work}/{name}", chunks_of(opened))
        files[name] = is_executable
    links = {name: target for name, target in unmerged.links.items() if is_safe(name)}
    return Unmerged(commits=unmerged.commits, files=files, links=links, removed=list(filter(is_safe, unmerged.removed)))
