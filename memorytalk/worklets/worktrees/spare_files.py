"""Copy ignored files into a worktree, and track the ignored files that its set-up creates.

These *spare* files can be created again, so they do not prevent the worktree's removal unless they have been edited.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memorytalk.base.files import write_atomically
from memorytalk.base.git import Git
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import decode, tidy
from memorytalk.errors import Conflict

_PATTERNS_FILE = ".worktreeinclude"
_RECORD_FILE = "memory-talk-spare.json"


def included(source: Path) -> list[str]:
    """Return the ignored files that match a checkout's `.worktreeinclude`."""
    if not (file := source / _PATTERNS_FILE).is_file():
        return []
    if (text := decode(file.read_bytes())) is None:
        raise Conflict(
            Phrase("worktree.not_a_text_file", "{} is not a text file.", file),
            hint="Save it as UTF-8, with one pattern on each line.",
        )
    git = Git(source)
    # Git reads only UTF-8, and does not take a lone CR for the end of a line.
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as patterns:
        print(tidy(text), file=patterns, flush=True)
        matching = git.entries("ls-files", "--others", "--ignored", f"--exclude-from={patterns.name}")
    ignored = git.ask("check-ignore", "-z", "--stdin", feed="".join(f"{name}\0" for name in matching)) or ""
    return [name for name in ignored.split("\0") if name and not name.endswith("/")]


def copy_in(names: list[str], source: Path, folder: Path) -> list[str]:
    """Copy the named files from `source` into `folder`, unless they are there already.

    Return the names of those that are broken symlinks in `source` itself.
    """
    copied = []
    for name in names:
        if not os.path.lexists(copy := folder / name) and copy.parent.resolve().is_relative_to(folder.resolve()):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / name, copy, follow_symlinks=False)
            copied.append(name)
    for name in (name for name in copied if (source / name).is_symlink() and (source / name).exists()):
        # A copied symlink is left as it is only if it resolves to a file inside the worktree. Any other is pointed at
        # the absolute path of its original target.
        if not ((copy := folder / name).exists() and copy.resolve().is_relative_to(folder.resolve())):
            copy.unlink()
            copy.symlink_to((source / name).resolve())
    return [name for name in names if not (source / name).exists()]


@contextmanager
def recorded_as_spare(folder: Path) -> Iterator[None]:
    """Record the ignored files that the block creates as spare. A user's earlier files are not recorded."""
    users_files = _ignored(folder).keys() - spare_in(folder)
    try:
        yield
    finally:
        spare = {name: stamp for name, stamp in _ignored(folder).items() if name not in users_files}
        write_atomically(Git(folder).own_path(_RECORD_FILE), json.dumps(spare), durable=False)


def spare_in(folder: Path) -> set[str]:
    """Return the recorded spare files whose size and mtime have not changed."""
    with suppress(OSError, ValueError):
        recorded = json.loads(Git(folder).own_path(_RECORD_FILE).read_bytes())
        return {name for name, stamp in recorded.items() if _stamp(folder / name) == stamp}
    return set()


def _ignored(folder: Path) -> dict[str, list[int] | None]:
    names = Git(folder).entries("ls-files", "--others", "--ignored", "--exclude-standard")
    return {name: _stamp(folder / name) for name in names}


def _stamp(file: Path) -> list[int] | None:
    with suppress(OSError):
        status = file.lstat()
        return [status.st_size, status.st_mtime_ns]
    return None
