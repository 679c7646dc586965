"""Build a restored home in a temporary folder inside the empty home, and move it up only when it is complete.

A home is the folder that contains all of one installation's data. A folder counts as a home (`is_claimed`) only once it
has a marker file, so the marker is moved up last.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memorytalk.app.home.stores import erase_database
from memorytalk.base.files import flush_folder, write_atomically
from memorytalk.base.home import MARKER, RESTORING
from memorytalk.base.settings import PREFIX, Settings
from memorytalk.errors import Exists, MemoryTalkError

_JOURNAL = "moved.json"
_FILE_SETTINGS = {PREFIX + name for name in ("SQLITE", "WORKS_DB", "WORKTRACE_DB")}


@contextmanager
def staged(settings: Settings, store: str) -> Iterator[Settings]:
    """Yield the settings of the temporary home, and move it into place afterwards.

    The caller must hold the real home's lock.
    """
    folder = settings.home.path / RESTORING
    environment = {name: value for name, value in settings.environment.items() if name not in _FILE_SETTINGS}
    staging = Settings(environment | {f"{PREFIX}HOME": str(folder), f"{PREFIX}STORE": store})
    if folder.exists() and not settings.home.is_claimed:
        _undo(settings, staging)
    _refuse_data(settings)
    folder.mkdir(mode=0o700)
    try:
        yield staging
        _move_up(settings, staging)
    except BaseException:
        if not settings.home.is_claimed:
            with suppress(MemoryTalkError, OSError):  # What cannot be undone now is undone by the next restore.
                _undo(settings, staging)
        raise
    shutil.rmtree(folder)


def _refuse_data(settings: Settings) -> None:
    if names := settings.home.contents():
        raise Exists(
            f"{settings.home.path} is not empty: it holds {min(names)!r}.",
            hint="Set MEMORY_TALK_HOME to a new folder, or move this one away. Nothing was changed.",
        )
    # Settings can put the SQLite files outside the home. With PostgreSQL they are not used.
    for file in () if settings.database_url else settings.sqlite_files.values():
        if file.exists():
            raise Exists(f"{file} exists.", hint="Move it away, or unset what names it. Nothing was changed.")


def _move_up(settings: Settings, staging: Settings) -> None:
    """Move the restored files into the home, first listing them in a journal so that `_undo` can remove them."""
    home, folder = settings.home.path, staging.home.path
    restored_paths = [
        *(folder / "layers").glob("*"),
        *(e for e in folder.iterdir() if e.name not in ("layers", MARKER)),
    ]
    database_targets = {staging.sqlite_files[store]: file for store, file in settings.sqlite_files.items()}
    moves: dict[Path, Path] = {}
    for source in restored_paths:
        target = database_targets.get(source, home / source.relative_to(folder))
        if target not in moves.values() and not target.exists():
            moves[source] = target
        # A layer's file may be there already, if it is identical to the archive's.
        elif not (target.is_file() and source.parent.name == "layers" and target.read_bytes() == source.read_bytes()):
            raise Exists(f"{target} is in the way of the archive's own.", hint="Move it away. Nothing was changed.")
    write_atomically(folder / _JOURNAL, json.dumps([str(target) for target in moves.values()]))
    for source, target in moves.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, target)
    home.chmod(0o700)
    os.sync()  # The files that were checked out of git have not been flushed to the disk yet.
    (folder / MARKER).rename(home / MARKER)  # The marker makes the folder a home, so the restore is now complete.
    flush_folder(home)


def _undo(settings: Settings, staging: Settings) -> None:
    """Remove everything that an unfinished restore has written."""
    folder = staging.home.path
    if settings.database_url and staging.home.is_claimed:
        try:
            erase_database(staging)
        except MemoryTalkError:
            if staging.home.has_database:
                raise
    if (folder / _JOURNAL).exists():
        for path in map(Path, json.loads((folder / _JOURNAL).read_bytes())):
            # Delete only this home's files. If the folder was copied from elsewhere, its journal names another home's.
            if path.parent in (folder.parent, folder.parent / "layers") or path in settings.sqlite_files.values():
                if path.is_dir():
                    shutil.rmtree(path)
                path.unlink(missing_ok=True)
    shutil.rmtree(folder)
