"""Load another program's JSON or TOML settings, edit them as plain data, and save them with their layout intact."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

from tomlkit.exceptions import TOMLKitError

from memorytalk.agents.settings import json_text, toml_text
from memorytalk.base.files import write_atomically
from memorytalk.errors import Invalid, PlatformFailure

Container = TypeVar("Container", dict[str, Any], list[Any])
_BOM = "\ufeff"


class SettingsFile:
    """This is one settings file, parsed into `data`. A missing file reads as empty.

    To change the file, edit `data` in place, and then pass this object to `save_together`.
    """

    def __init__(self, path: Path, dialect: json_text.JsonDialect = json_text.JSON) -> None:
        self.path = path
        # Write to a symlink's target, so that a link into someone's dotfiles is not replaced by a plain file.
        self._target = Path(os.path.realpath(path))
        self._syntax = toml_text if path.suffix == ".toml" else dialect
        try:
            self._saved: bytes | None = self._target.read_bytes()
        except FileNotFoundError:
            self._saved = None
        except OSError as error:
            raise self._refusal(str(error.strerror)) from error
        try:
            text = (self._saved or b"").decode()
            self._bom = _BOM if text.startswith(_BOM) else ""
            self._line_end = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
            self._text = text.removeprefix(_BOM).replace(self._line_end, "\n")
            self.saved_data = self._syntax.parse(self._text)
        except (ValueError, RecursionError) as error:
            raise self._refusal(str(error)) from error
        if not isinstance(self.saved_data, dict):
            raise self._refusal("it does not hold an object")
        self.data: dict[str, Any] = deepcopy(self.saved_data)

    @property
    def changed(self) -> bool:
        return bool(self.data != self.saved_data)

    def value_at(self, *keys: str) -> Any:
        """Return the saved value under these nested keys, or None."""
        value: Any = self.saved_data
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    @contextmanager
    def editing(self, parent: dict[str, Any], key: str, kind: type[Container]) -> Iterator[Container]:
        """Yield the table or list under a key.

        It is created if the edit fills it, and removed if the edit empties it.
        """
        section = parent.get(key, kind())
        if not isinstance(section, kind):
            raise self._refusal(f"`{key}` is not {'a list' if kind is list else 'a table'}")
        was_empty = not section
        yield section
        if section:
            parent[key] = section
        elif not was_empty:
            del parent[key]

    def rewritten(self) -> bytes:
        """Return the file's new content, after checking that it parses back to `data`."""
        try:
            text: str = self._syntax.rewrite(self._text, self.data)
            if self._syntax.parse(text) != self.data:
                raise ValueError("its layout is one that cannot be edited safely")
            return (self._bom + text.replace("\n", self._line_end)).encode()
        except (ValueError, TOMLKitError) as error:
            raise self._refusal(str(error)) from error

    def write(self, content: bytes) -> None:
        try:
            mode = 0o600 if self._saved is None else stat.S_IMODE(self._target.stat().st_mode)
            write_atomically(self._target, content, mode=mode)
        except OSError as error:
            raise PlatformFailure(
                f"Cannot write {self._target}: {error.strerror}.", hint="Mend that, and try again. Nothing was changed."
            ) from error

    def restore(self) -> None:
        if self._saved is None:
            self._target.unlink()
        else:
            self.write(self._saved)

    def _refusal(self, cause: str) -> Invalid:
        return Invalid(f"Cannot use {self.path}: {cause}.", hint="Mend that file, and try again. Nothing was changed.")


def save_together(files: Sequence[SettingsFile]) -> list[Path]:
    """Save all the changed files, or none if one fails. Return the paths of those that were saved."""
    contents = {file: file.rewritten() for file in files if file.changed}
    with ExitStack() as undo:
        for file, content in contents.items():
            file.write(content)
            undo.callback(file.restore)
        undo.pop_all()
    return [file.path for file in contents]
