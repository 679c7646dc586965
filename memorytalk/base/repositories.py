"""Telling which repository a directory belongs to, on whichever machine can see it.

A laptop's hook nearly always finds the answer in its cache, so what runs git is imported only where it is needed.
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
from urllib.parse import quote, unquote

from memorytalk.base.files import write_atomically
from memorytalk.errors import MemoryTalkError

_LOCAL_CLONE_HOPS = 8
_ROOTS_SECONDS = 3
# Gives the lines that git prints in a directory, and none if it fails.
AskGit = Callable[..., list[str]]


@dataclass(frozen=True)
class Identity:
    git: bool
    # The main working folder, or that of the local repository which it was cloned from. Outside git, the directory.
    directory: str
    # Its own main folder.
    clone: str = ""
    # `host/owner/name`, or the path of a bare repository. `origin` first.
    remotes: list[str] = field(default_factory=list, hash=False)
    # Its first commits, unless it is shallow.
    roots: list[str] = field(default_factory=list, hash=False)

    @property
    def remote(self) -> str | None:
        return next(iter(self.remotes), None)

    @property
    def names(self) -> list[str]:
        """`api`, then `shop-api`: ever more qualified."""
        parts = (self.remote or self.directory).removesuffix(".git").strip("/").split("/")
        return ["-".join(parts[-count:]) for count in (1, 2)]

    def is_same_as(self, other: "Identity") -> bool:
        """Whether the two are worktrees or clones of one repository."""
        return self.directory == other.directory or not set(self.remotes).isdisjoint(other.remotes)

    def on(self, machine: str) -> "Identity":
        """As another machine names it, so that its paths are taken for none of that one's."""
        remotes = [f"{machine}:{each}" if each.startswith("/") else each for each in self.remotes]
        return replace(
            self,
            directory=f"{machine}:{self.directory}",
            clone=self.clone and f"{machine}:{self.clone}",
            remotes=remotes,
        )


def is_local_path(place: str) -> bool:
    """Return whether a stored or reported place is a path on this machine. No other kind may be opened."""
    return place.startswith("/")


def names_a_machine(place: str) -> bool:
    """Return whether a place is written as `Identity.on` writes it."""
    return re.match(r"[^/]+:/", place) is not None


def identify(directory: Path, cache: Path | None = None) -> Identity:
    """Git is asked again only when the repository's settings have changed. `cache` is a folder that outlasts us."""
    file = cache and cache / f"{zlib.crc32(os.fsencode(directory)):08x}.json"
    known = _known.get(directory)
    if file and not known:
        with suppress(OSError, ValueError, TypeError):
            stamp, config, fields = json.loads(file.read_bytes())
            known = stamp, config, Identity(**fields)
    if known and known[0] == _stamp(directory, *known[1:]):
        return known[2]
    identity, config = (
        identify_with(_git_here, directory),
        _git_here(directory, "rev-parse", "--path-format=absolute", "--git-path", "config"),
    )
    if config and _git_here(
        directory, "rev-parse", "--verify", "HEAD"
    ):  # Until its first commit, it has no roots to keep.
        _known[directory] = _stamp(directory, config[0], identity), config[0], identity
        if file:
            with suppress(OSError):
                write_atomically(file, json.dumps([*_known[directory][:2], asdict(identity)]), durable=False)
    return identity


def identify_with(git: AskGit, directory: Path, hops: int = _LOCAL_CLONE_HOPS) -> Identity:
    from memorytalk.base.git import main_folder
    from memorytalk.base.remotes import network_remote

    found = git(
        directory,
        "rev-parse",
        "--path-format=absolute",
        "--git-common-dir",
        "--is-bare-repository",
        "--is-shallow-repository",
    )
    if len(found) != 3:
        return Identity(git=False, directory=str(directory))
    main, is_bare, is_shallow = main_folder(Path(found[0])), found[1] == "true", found[2] == "true"
    listed = (line.partition("\t") for line in git(directory, "remote", "--verbose") if " (fetch)" in line)
    urls = [rest.partition(" (fetch)")[0] for _, _, rest in sorted(listed, key=lambda line: line[0] != "origin")]
    remotes = list(dict.fromkeys(filter(None, map(network_remote, urls))))
    # With no remote it is known by its roots alone, so an amended first commit or an orphan branch must not hide them.
    starts = ["HEAD"] if remotes else ["HEAD", "--branches", "--reflog"]
    roots = [] if is_shallow else git(directory, "rev-list", "--max-parents=0", "--first-parent", *starts, "--")
    own = Identity(True, str(main), str(main), remotes, roots)
    if not urls:
        return replace(own, remotes=[str(main)] * is_bare)
    if network_remote(urls[0]):
        return own
    source = Path(
        os.path.normpath(
            main / (unquote(urls[0].removeprefix("file://")) if urls[0].startswith("file://") else urls[0])
        )
    )
    if hops and (cloned := identify_with(git, source, hops - 1)).git:
        return replace(cloned, clone=own.clone, remotes=[*cloned.remotes, *own.remotes], roots=roots)
    return replace(own, remotes=[str(source), *own.remotes])


def top_of(directory: Path) -> Path | None:
    """Of the working folder that it is in."""
    return next((folder for folder in (directory, *directory.parents) if os.path.lexists(folder / ".git")), None)


_known: dict[Path, tuple[str, str, Identity]] = {}


def _stamp(directory: Path, config: str, identity: Identity) -> str:
    # With no remote it is asked about daily, so that a new root is seen while the reflog still has the old one.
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


def as_told_to_a_server(directory: Path, home: Path) -> Identity | None:
    """None outside git."""
    top = top_of(directory)
    identity = top and identify(top, home / "repositories")
    return identity.on(os.uname().nodename) if identity and identity.git else None


def header_for(identity: Identity | None) -> dict[str, str]:
    return {"X-Memory-Talk-Repository": quote(json.dumps(asdict(identity)))} if identity else {}
