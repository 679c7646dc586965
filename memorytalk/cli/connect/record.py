"""`connect.json` records what `connect` did besides editing settings, so that `disconnect` can undo exactly that."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from memorytalk.base.files import write_atomically

_FILE = "connect.json"


@dataclass
class SetupRecord:
    started_server: bool = False
    # The settings files and folders that did not exist before.
    created: list[str] = field(default_factory=list)
    # The agents whose past conversations were imported.
    imported: list[str] = field(default_factory=list)
    # The projects in which the sharing of instructions was switched on.
    shared: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, home: Path) -> Self:
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads((home / _FILE).read_bytes()))
        return cls()

    def save(self, home: Path) -> None:
        if self == SetupRecord():
            (home / _FILE).unlink(missing_ok=True)
        else:
            write_atomically(home / _FILE, json.dumps(asdict(self), indent=2))

    def note_missing(self, files: Iterable[Path]) -> None:
        """Record which of these files and their parent folders do not exist yet. Call this before writing them."""
        missing = {path for file in files for path in (file, *file.parents) if not (path.exists() or path.is_symlink())}
        self.created = sorted({*self.created, *map(str, missing)})

    def remove_created(self) -> None:
        """Delete the files and folders that `connect` created, unless something else has been written to them since."""
        # In reverse order, a folder's contents come before the folder. `rmdir` fails on one that is not empty.
        for path in map(Path, sorted(self.created, reverse=True)):
            with suppress(OSError):
                if path.is_dir():
                    path.rmdir()
                elif not path.is_symlink() and path.read_bytes().strip() in (b"", b"{}"):
                    path.unlink()
        self.created = []
