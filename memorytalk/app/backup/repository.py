"""Save and restore the metas: one git pack, the refs, the remotes, and uncommitted edits made by hand.

The metas are the team's knowledge, stored as Markdown in a git repository.
"""

import re
from collections.abc import Iterable
from contextlib import closing
from fnmatch import fnmatchcase
from pathlib import Path

import pygit2

from memorytalk.app.backup import git
from memorytalk.app.backup.archive import ArchiveReader, ArchiveWriter, chunks_of, extract, is_safe
from memorytalk.app.backup.manifest import HAND_EDITS, PACK, PLAIN_FILES, Manifest
from memorytalk.base.settings import Settings
from memorytalk.base.text import printable, shorten
from memorytalk.errors import Conflict
from memorytalk.knowledge.index import Index
from memorytalk.knowledge.metas.layers import render_config
from memorytalk.knowledge.metas.repository import STACK, Repository
from memorytalk.knowledge.metas.storage import Storage
from memorytalk.knowledge.metas.store import Metas

# No other git setting is saved or restored, since many of them name a program for git to run.
_SAVED_CONFIG = re.compile(r"remote\.[^\n]+\.(url|pushurl|fetch|push)|memorytalk\.[^\n]+")


def refs_of(repository: Repository) -> dict[str, str]:
    refs = repository.git.references.iterator()
    return {ref.name: str(ref.target) for ref in refs if isinstance(ref.target, pygit2.Oid)}


def config_of(repository: Repository) -> list[tuple[str, str]]:
    entries = pygit2.Config(str(Path(repository.git.path, "config")))
    return [(entry.name, entry.value or "") for entry in entries if _SAVED_CONFIG.fullmatch(entry.name)]


def add_history(repository: Repository, tips: Iterable[str], archive: ArchiveWriter) -> None:
    wanted = (f"{tip}\n".encode() for tip in tips)
    # With no window, git reuses the existing deltas and spends no time or memory on finding more.
    options = ["--revs", "--stdout", "--quiet", "--delta-base-offset", "--window=0"]
    archive.add(PACK, git.stream(repository.folder, "pack-objects", *options, stdin=wanted))


def add_plain_files(home: Path, archive: ArchiveWriter) -> None:
    for archive_folder, (home_folder, pattern) in PLAIN_FILES.items():
        for file in sorted(filter(Path.is_file, (home / home_folder).glob(pattern))):
            with file.open("rb") as opened:
                archive.add(f"{archive_folder}/{file.name}", chunks_of(opened))


def add_hand_edits(metas: Metas, archive: ArchiveWriter, warnings: list[str]) -> dict[str, bool]:
    """Archive the uncommitted edits. Return each edited file's name, with False for one that was deleted."""
    try:
        files = metas.checkout.edited_files()
    except Conflict as error:
        warnings.append(f"No hand edits are included. {error.message}")
        return {}
    exists_by_file = {}
    for file in files:
        path = metas.checkout.folder / file
        if not is_safe(file) or metas.checkout.is_link(file):
            warnings.append(printable(f"{file!r} in metas/ is left out: it is a link, or another repository."))
        elif path.is_file():
            with path.open("rb") as opened:
                archive.add(f"{HAND_EDITS}/{file}", chunks_of(opened))
            exists_by_file[file] = True
        else:
            exists_by_file[file] = False
    return exists_by_file


def restore_metas(settings: Settings, archive: ArchiveReader, manifest: Manifest) -> None:
    home = settings.home.path
    _restore_history(Repository(home / "metas", settings.committer, render_config()), archive, manifest)
    for archive_folder, (home_folder, pattern) in PLAIN_FILES.items():
        for name in archive.names_under(archive_folder):
            if "/" in name or not fnmatchcase(name, pattern):
                raise ValueError(f"{shorten(name)!r} does not belong in {archive_folder}/")
            extract(archive, f"{archive_folder}/{name}", home / home_folder / name)
    with closing(Index(home / "index.db")) as index:
        # Opening the metas checks their format, and checks out their files.
        checkout = Storage(home, index, settings.committer).checkout
        checkout.refresh_git_index()
        index.discard()
    # Deleted files sort first and are removed first, as a file may take the place of a folder.
    for file, exists in sorted(manifest.hand_edits.items(), key=lambda edit: edit[1]):
        if not is_safe(file):
            raise ValueError(f"{shorten(file)!r} is not a safe name")
        if exists:
            extract(archive, f"{HAND_EDITS}/{file}", checkout.folder / file)
        else:
            _remove(checkout.folder, file)


def _restore_history(repository: Repository, archive: ArchiveReader, manifest: Manifest) -> None:
    """Load the pack, refs and remotes into a new repository, whose hooks and other settings are this version's."""
    git.run(repository.folder, "index-pack", "--stdin", stdin=chunks_of(archive.open(PACK)))
    for name, tip in manifest.refs.items():
        if not (name.startswith("refs/") and pygit2.reference_is_valid_name(name) and tip in repository.git):
            raise ValueError(f"the ref {shorten(name)!r} is not valid")
        repository.git.references.create(name, pygit2.Oid(hex=tip), force=True)
    git.run(repository.folder, "rev-list", "--objects", "--all", "--quiet")  # Fails if an object is missing.
    for file, _ in repository.snapshot(pygit2.Oid(hex=manifest.refs[STACK])).walk(""):
        if not is_safe(file):
            raise ValueError(f"{shorten(file)!r} is not a safe name")
    for name, value in manifest.git_config:
        if not _SAVED_CONFIG.fullmatch(name):
            raise ValueError(f"it sets git's {shorten(name)!r}")
        git.run(repository.folder, "config", "--local", "--add", "--", name, value)


def _remove(folder: Path, file: str) -> None:
    """Delete a file, and each of its parent folders inside `folder` that this leaves empty."""
    (folder / file).unlink(missing_ok=True)
    for parent in (folder / file).parents[: file.count("/")]:
        if parent.is_dir() and not any(parent.iterdir()):
            parent.rmdir()
