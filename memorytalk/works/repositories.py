"""Telling which repository a directory belongs to, across its worktrees, subfolders and clones."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pygit2

from memorytalk.base.git_program import main_folder

_SCP_STYLE = re.compile(r"(?:[^@/]+@)?([^:/]+):(?!//)(.*)")
_LOCAL_CLONE_HOPS = 8


@dataclass(frozen=True)
class Identity:
    git: bool
    # The main working folder; outside git, the directory itself.
    directory: str
    # `host/owner/name`, or the path of a bare repository.
    remote: str | None = None

    @property
    def names(self) -> list[str]:
        """`api`, then `shop-api`: ever more qualified."""
        parts = (self.remote or self.directory).removesuffix(".git").strip("/").split("/")
        return ["-".join(parts[-count:]) for count in (1, 2)]


def identify(directory: Path, hops: int = _LOCAL_CLONE_HOPS) -> Identity:
    try:
        repository = pygit2.Repository(str(directory))
    except (pygit2.GitError, KeyError):
        return Identity(git=False, directory=str(directory))
    main = _main_folder_of(repository)
    remotes = sorted(repository.remotes, key=lambda remote: remote.name != "origin")
    if not remotes or not (url := remotes[0].url):
        return Identity(git=True, directory=str(main), remote=str(main) if repository.is_bare else None)
    if remote := network_remote(url):
        return Identity(git=True, directory=str(main), remote=remote)
    source = (main / (unquote(url.removeprefix("file://")) if url.startswith("file://") else url)).resolve()
    if hops and source.is_dir() and (cloned := identify(source, hops - 1)).git:
        return cloned
    return Identity(git=True, directory=str(main), remote=str(source))


def clone_at(directory: Path) -> Path:
    """The main folder of the clone that a directory in git belongs to."""
    return _main_folder_of(pygit2.Repository(str(directory)))


def _main_folder_of(repository: pygit2.Repository) -> Path:
    internals = Path(repository.path).resolve()
    if (pointer := internals / "commondir").is_file():  # A linked worktree.
        internals = (internals / pointer.read_text().strip()).resolve()
    return main_folder(internals)


def network_remote(url: str) -> str | None:
    """The same for a repository's SSH and HTTPS addresses, and free of any password."""
    if match := _SCP_STYLE.fullmatch(url):
        host, path = match.groups()
    else:
        try:
            host, path = urlsplit(url).hostname, urlsplit(url).path
        except ValueError:
            return None
    return f"{host}/{path.strip('/').removesuffix('.git')}".lower() if host else None
