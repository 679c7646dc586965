"""Markdown files, as origin."""

import base64
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from memorytalk import limits
from memorytalk.errors import Invalid
from memorytalk.models.imports import OriginFile, Problem
from memorytalk.text import printable

_SUFFIXES = (".md", ".markdown", ".mdx", ".mdc", ".mdown", ".mkd")
_OTHERS_FOLDERS = ("node_modules", "vendor", "venv", "site-packages")
_AGENTS_FOLDERS = (".agents", ".claude", ".codex", ".cursor", ".github")
_FILE_BYTES = 4 * limits.MB  # In base64, it must fit into one request.


def default_folder(path: Path, project_at: Callable[[str], str | None]) -> str:
    """In a git repository, the project and the place within it. Elsewhere, the name of the folder."""
    folder = path.resolve() if path.is_dir() else path.parent.resolve()
    if root := next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None):
        return Path(project_at(str(root)) or root.name, folder.relative_to(root)).as_posix()
    return folder.name.lstrip(".") or "imported"


def read(path: Path, into: str) -> Iterator[OriginFile | Problem]:
    problems: list[Problem] = []
    files = _walk(path, problems) if path.is_dir() else [path] * _is_markdown(path)
    if not files:
        raise Invalid(
            f"{path} {'holds no' if path.is_dir() else 'is not a'} Markdown file.",
            hint="Add any other file with `memory.talk meta write origin PATH --content @FILE`.",
        )
    yield from problems
    for file in files:
        name = file.relative_to(path).as_posix() if path.is_dir() else file.name
        if path.is_dir() and not Path(os.path.realpath(file)).is_relative_to(path.resolve()):
            # Git never forgets, and a cloned repository's link can point at any private file.
            yield Problem(printable(str(file)), "It links to a file outside the folder. Import it by its name.")
        else:
            yield _file(file, printable(f"{into.strip('/')}/{name}".removeprefix("./").removeprefix("/")))


def _walk(top: Path, problems: list[Problem]) -> list[Path]:
    def report(error: OSError) -> None:
        problems.append(Problem(printable(str(error.filename)), f"{error.strerror}."))

    found = []
    for folder, folders, names in os.walk(top, onerror=report):
        folders[:] = [name for name in folders if _is_worth_a_look(name)]
        found += [Path(folder, name) for name in names if not name.startswith(".")]
    return sorted(filter(_is_markdown, found))


def _is_worth_a_look(folder: str) -> bool:
    return folder in _AGENTS_FOLDERS or not (folder.startswith(".") or folder in _OTHERS_FOLDERS)


def _is_markdown(file: Path) -> bool:
    return file.suffix.lower() in _SUFFIXES


def _file(file: Path, path: str) -> OriginFile | Problem:
    where = printable(str(file))
    if not file.is_file():
        return Problem(where, "It is not a regular file.")
    try:
        if file.stat().st_size > _FILE_BYTES:
            return Problem(where, "It is over 4 MB. Add it with `memory.talk meta write origin PATH --content @FILE`.")
        data = file.read_bytes()
    except OSError as error:
        return Problem(where, f"{error.strerror}.")
    return OriginFile(path=path, content_base64=base64.b64encode(data).decode())
