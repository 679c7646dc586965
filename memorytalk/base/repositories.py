"""Identify the git repository that a directory belongs to.

`identify` runs git on this machine. `identify_with` is given the function that runs git, so it can also identify a
directory on another machine. `works/project_identity.py` matches the resulting identity to a project.

A hook on a user's own machine must start quickly, and nearly always finds the answer in its cache. So the modules that
run git are imported only inside the functions that need them.
"""

import json
import os
import re
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from memorytalk.base.files import write_atomically
from memorytalk.errors import MemoryTalkError

_LOCAL_CLONE_HOPS = 8
_ROOTS_SECONDS = 3  # The time limit for finding a repository's root commits.
# A function that runs git in a directory and returns its output lines, or no lines if it fails.
AskGit = Callable[..., list[str]]


@dataclass(frozen=True)
class Identity:
    """An identity has the facts by which clones and worktrees are recognised as the same repository."""

    git: bool
    # The main working folder. For a clone of a local repository, this is the source's folder. Outside git, it is the
    # directory that was asked about.
    directory: str
    # This clone's own main working folder.
    clone: str = ""
    # Each is `host/owner/name`, or the path of a bare repository. `origin` comes first.
    remotes: list[str] = field(default_factory=list, hash=False)
    # The root commits. A shallow clone has none.
    roots: list[str] = field(default_factory=list, hash=False)

    @property
    def remote(self) -> str | None:
        return next(iter(self.remotes), None)

    @property
    def names(self) -> list[str]:
        """Return candidate names for the project, shortest first, such as `api` and then `shop-api`."""
        parts = (self.remote or self.directory).removesuffix(".git").strip("/").split("/")
        return ["-".join(parts[-count:]) for count in (1, 2)]

    def is_same_as(self, other: "Identity") -> bool:
        """Tell whether the two are worktrees or clones of one repository, judging by folder and remotes only."""
        return self.directory == other.directory or not set(self.remotes).isdisjoint(other.remotes)

    def on(self, machine: str) -> "Identity":
        """Prefix each path with this machine's name, so that another machine does not mistake it for a local path."""
        remotes = [f"{machine}:{each}" if each.startswith("/") else each for each in self.remotes]
        return replace(
            self,
            directory=f"{machine}:{self.directory}",
            clone=self.clone and f"{machine}:{self.clone}",
            remotes=remotes,
        )


def is_local_path(place: str) -> bool:
    """Return whether a repository's location is a path on this machine. Only such a location may be opened."""
    return place.startswith("/")


def names_a_machine(place: str) -> bool:
    """Return whether a repository's location has the form `MACHINE:/path`, which `Identity.on` writes."""
    return re.match(r"[^/]+:/", place) is not None


def identify(directory: Path, cache: Path | None = None) -> Identity:
    """Identify a directory's repository.

    The result is cached until the repository's git config changes: in memory, and also in the folder `cache` if one is
    given.
    """
    cache_file = cache and cache / f"{zlib.crc32(os.fsencode(directory)):08x}.json"
    cached = _identity_cache.get(directory)
    if cache_file and not cached:
        with suppress(OSError, ValueError, TypeError):
            stamp, config, fields = json.loads(cache_file.read_bytes())
            cached = _CacheEntry(stamp, config, Identity(**fields))
    if cached and cached.stamp == _stamp(directory, cached.config_file, cached.identity):
        return cached.identity
    identity = identify_with(_git_here, directory)
    config_lines = _git_here(directory, "rev-parse", "--path-format=absolute", "--git-path", "config")
    # Do not cache a repository with no commit. Its first commit gives it a root, but does not change the stamp.
    if config_lines and _git_here(directory, "rev-parse", "--verify", "HEAD"):
        config = config_lines[0]
        stamp = _stamp(directory, config, identity)
        _identity_cache[directory] = _CacheEntry(stamp, config, identity)
        if cache_file:
            with suppress(OSError):
                write_atomically(cache_file, json.dumps([stamp, config, asdict(identity)]), durable=False)
    return identity


def identify_with(git: AskGit, directory: Path, hops: int = _LOCAL_CLONE_HOPS) -> Identity:
    """Identify a repository through `git`, following a clone of a local repository back to its source."""
    from memorytalk.base.git import main_folder
    from memorytalk.base.remotes import network_remote

    answers = git(
        directory,
        "rev-parse",
        "--path-format=absolute",
        "--git-common-dir",
        "--is-bare-repository",
        "--is-shallow-repository",
    )
    if len(answers) != 3:
        return Identity(git=False, directory=str(directory))
    git_dir, bare, shallow = answers
    main_directory = main_folder(Path(git_dir))
    is_bare, is_shallow = bare == "true", shallow == "true"
    remote_lines = (line.partition("\t") for line in git(directory, "remote", "--verbose") if " (fetch)" in line)
    urls = [rest.partition(" (fetch)")[0] for _, _, rest in sorted(remote_lines, key=lambda line: line[0] != "origin")]
    remotes = list(dict.fromkeys(filter(None, map(network_remote, urls))))
    # A repository with no remote is matched to its project by its folder and its root commits. Search all branches and
    # the reflog, so that an amended first commit or an orphan branch does not hide a root.
    starts = ["HEAD"] if remotes else ["HEAD", "--branches", "--reflog"]
    roots = [] if is_shallow else git(directory, "rev-list", "--max-parents=0", "--first-parent", *starts, "--")
    own_identity = Identity(
        git=True, directory=str(main_directory), clone=str(main_directory), remotes=remotes, roots=roots
    )
    if not urls:
        # A bare repository lists itself as a remote, so that it matches its clones.
        return replace(own_identity, remotes=[str(main_directory)] if is_bare else [])
    if network_remote(urls[0]):
        return own_identity
    # The first remote is a local path, so this is a clone of another repository on this machine.
    source_path = unquote(urls[0].removeprefix("file://")) if urls[0].startswith("file://") else urls[0]
    source = Path(os.path.normpath(main_directory / source_path))
    if hops and (source_identity := identify_with(git, source, hops - 1)).git:
        return replace(
            source_identity,
            clone=own_identity.clone,
            remotes=[*source_identity.remotes, *own_identity.remotes],
            roots=roots,
        )
    return replace(own_identity, remotes=[str(source), *own_identity.remotes])


def top_of(directory: Path) -> Path | None:
    """Return the top of the git working folder that contains a directory, or None outside git."""
    return next((folder for folder in (directory, *directory.parents) if os.path.lexists(folder / ".git")), None)


class _CacheEntry(NamedTuple):
    stamp: str
    config_file: str
    identity: Identity


_identity_cache: dict[Path, _CacheEntry] = {}


def _stamp(directory: Path, config: str, identity: Identity) -> str:
    """Return a text that changes whenever a cached identity may be out of date. `config` is git's config file."""
    # Amending the first commit replaces the root, which could make a repository with no remote look like a new project.
    # So its entry expires daily. The next identity then has both the new root and, from the reflog, the old one. The
    # old root finds the project, and the new root is recorded for that project.
    day = "" if identity.remotes else time.strftime("%F")
    with suppress(OSError):
        status = Path(config).stat()
        return f"{directory} {top_of(directory)} {status.st_ino} {status.st_ctime_ns} {status.st_size} {day}"
    return ""


def _git_here(directory: Path, *arguments: str) -> list[str]:
    from memorytalk.base.git import Git

    with suppress(MemoryTalkError, ValueError):
        return Git(directory, seconds=_ROOTS_SECONDS if "rev-list" in arguments else None).run(*arguments).splitlines()
    return []


def identify_for_server(directory: Path, home: Path) -> Identity | None:
    """Return the identity to send to a remote server for this directory, or None outside git."""
    top = top_of(directory)
    identity = top and identify(top, home / "repositories")
    return identity.on(os.uname().nodename) if identity and identity.git else None


def header_for(identity: Identity | None) -> dict[str, str]:
    return {"X-Memory-Talk-Repository": quote(json.dumps(asdict(identity)))} if identity else {}
