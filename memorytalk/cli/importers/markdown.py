"""Find the Markdown files to import as origin files, leaving out private, hidden and third-party ones.

An origin file is an outside document that is stored unchanged in the metas, the git repository of the team's knowledge.
The whole team can read it, and it cannot be erased from git's history.
"""

import base64
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from memorytalk.base import limits
from memorytalk.base.text import printable
from memorytalk.base.values.imports import OriginFile, SkippedRecord
from memorytalk.cli.importers.ignored import ignored, is_linked_worktree, is_repository
from memorytalk.errors import Invalid

_SUFFIXES = (".md", ".markdown", ".mdx", ".mdc", ".mdown", ".mkd")
_DEPENDENCY_FOLDERS = ("node_modules", "vendor", "venv", "site-packages")
_AGENTS = "agents amazonq augment claude clinerules codex continue cursor gemini github junie kilocode kimi kiro"
# These hidden folders hold coding agents' rules, so they are searched although other hidden folders are not.
_AGENTS_FOLDERS = tuple(f".{name}" for name in f"{_AGENTS} opencode roo trae windsurf".split())
_RULE_FILES = (".clinerules", ".cursorrules", ".goosehints", ".roorules", ".rules", ".windsurfrules")
_HOW_TO_IMPORT = "Import it by its own path."
_FILE_BYTES = 4 * limits.MB  # A file must fit into one request after it is encoded as base64.


def default_folder(path: Path, project_at: Callable[[str], str | None]) -> str:
    """Return the folder of the metas to import into by default.

    In a repository, that is the project's name followed by the path within the repository. Outside git, it is the name
    of the folder that is being imported.
    """
    folder = path.resolve() if path.is_dir() else path.parent.resolve()
    if root := next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None):
        return Path(project_at(str(root)) or root.name, folder.relative_to(root)).as_posix()
    return folder.name.lstrip(".") or "imported"


def read(path: Path, into: str, *, insist: bool = False) -> Iterator[OriginFile | SkippedRecord]:
    """Yield the Markdown files at a path, and a skipped record for each that is left out.

    `insist` imports `path` itself even if it is private. It does not extend to a folder's other private files.
    """
    is_folder = path.is_dir()
    top = path.resolve() if is_folder else path.parent.resolve() / path.name
    left_out: dict[Path, str] = {}
    files: list[Path] = []
    if is_folder:
        files = _walk(top, left_out)
    elif _is_markdown(top):
        files = [top]
    if not files and not left_out:
        raise Invalid(
            f"{path} {'holds no' if is_folder else 'is not a'} Markdown file.",
            hint="Add any other file with `memory.talk meta write origin PATH --content @FILE`.",
        )
    places_by_file = {file: _places(file, top) for file in files}
    private_reasons = _private_reasons({place for each in places_by_file.values() for place in each}, top, insist)
    for file in files:
        if place := next((place for place in places_by_file[file] if place in private_reasons), None):
            left_out[place if file.is_relative_to(place) else file] = private_reasons[place]
        elif is_folder and not Path(os.path.realpath(file)).is_relative_to(top):
            # An import cannot be erased from git, and a cloned repository's link can point at any private file.
            left_out[file] = f"It links to a file outside the folder. {_HOW_TO_IMPORT}"
        else:
            name = file.relative_to(top).as_posix() if is_folder else file.name
            yield _file(file, printable(f"{into.strip('/')}/{name}".removeprefix("./").removeprefix("/")))
    yield from (SkippedRecord(printable(str(place)), reason) for place, reason in sorted(left_out.items()))


def _places(file: Path, top: Path) -> list[Path]:
    """Return the paths within `top` that could make a file private: the file, its link target and their folders.

    Outer folders come first, so that a private folder is reported once and not for each of its files.
    """
    ends = (file, Path(os.path.realpath(file)))
    return [place for end in ends for place in (*reversed(end.parents), end) if place.is_relative_to(top)]


def _private_reasons(places: set[Path], top: Path, insist: bool) -> dict[Path, str]:
    """Map each of the places that git ignores, or that is named as personal, to the reason for leaving it out."""
    # If `top` is a repository, do not ask an outer one about it. A repository in ~ may well ignore everything.
    reasons = ignored(places - {top} if is_repository(top) else places)
    reasons |= {place: "Its name marks it as personal." for place in places if place.name.endswith(".local.md")}
    if insist and top in reasons:
        # The user insists on `top`. Git reports everything inside an ignored folder as ignored too, so those reasons
        # are dropped as well. Only the reasons within a nested repository remain, as it has ignore rules of its own.
        reasons = {place: why for place, why in reasons.items() if place != top and _is_nested(place, top)}
    return {
        place: f"{why} To share it with the team, import its own path with --insist." for place, why in reasons.items()
    }


def _is_nested(place: Path, top: Path) -> bool:
    return any(is_repository(folder) for folder in place.parents if folder.is_relative_to(top))


def _walk(top: Path, left_out: dict[Path, str]) -> list[Path]:
    """Return the Markdown files under `top`. Add each skipped file or folder to `left_out`, with the reason."""

    def report(error: OSError) -> None:
        left_out[Path(error.filename)] = f"{error.strerror}."

    files = []
    for folder, folders, names in os.walk(top, onerror=report):
        for inner in [Path(folder, name) for name in folders]:
            if why := _reason_to_skip(inner):
                folders.remove(inner.name)  # This stops `os.walk` from entering it.
                if inner.name != ".git" and _holds_markdown(inner):
                    left_out[inner] = f"{why} {_HOW_TO_IMPORT}"
        for file in filter(_is_markdown, (Path(folder, name) for name in names)):
            if not file.name.startswith(".") or file.name in _RULE_FILES:
                files.append(file)
            else:
                left_out[file] = f"It is hidden. {_HOW_TO_IMPORT}"
    return sorted(files)


def _reason_to_skip(folder: Path) -> str | None:
    if folder.is_symlink():
        return "It is a link to a folder."
    if folder.name in _DEPENDENCY_FOLDERS:
        return "It holds other people's packages."
    if folder.name.startswith(".") and folder.name not in _AGENTS_FOLDERS:
        return "It is hidden."
    return "It is a git worktree, so a second copy of a repository." if is_linked_worktree(folder) else None


def _holds_markdown(top: Path) -> bool:
    return any(_is_markdown(Path(folder, name)) for folder, _, names in os.walk(top) for name in names)


def _is_markdown(file: Path) -> bool:
    """Return whether a file is Markdown. Agents' rule files count, even with another extension."""
    # A text file counts only in an agent's folder of rules, such as `.roo/rules`.
    if file.suffix.lower() == ".txt":
        return "rules" in file.parent.name and any(name in _AGENTS_FOLDERS for name in file.parts[-3:-1])
    return file.suffix.lower() in _SUFFIXES or file.name in _RULE_FILES


def _file(file: Path, path: str) -> OriginFile | SkippedRecord:
    where = printable(str(file))
    if not file.is_file():
        return SkippedRecord(where, "It is not a regular file.")
    try:
        if file.stat().st_size > _FILE_BYTES:
            return SkippedRecord(
                where, "It is over 4 MB. Add it with `memory.talk meta write origin PATH --content @FILE`."
            )
        data = file.read_bytes()
    except OSError as error:
        return SkippedRecord(where, f"{error.strerror}.")
    return OriginFile(path=path, content_base64=base64.b64encode(data).decode())
