"""Choose the remotes for a work's push and pull request, and find out which commits a remote already has.

A *work* is one task with its own branch, and its *base* is the branch that it merges into. A *forge* is a site that
hosts repositories, such as GitHub.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from memorytalk.base.git import Git, branch_ref
from memorytalk.base.phrases import Phrase
from memorytalk.base.remotes import network_remote
from memorytalk.errors import Conflict

_NETWORK_SECONDS = 300


@dataclass(frozen=True)
class ForgeRepository:
    """A repository on a forge is identified by the parts of its web address."""

    scheme: str
    # The host includes a port if the remote's HTTP URL has one.
    host: str
    path: str

    @classmethod
    def at(cls, url: str) -> "ForgeRepository | None":
        if (name := network_remote(url)) is None:
            return None
        host, _, path = name.partition("/")
        if not url.startswith(("http://", "https://")):
            return cls("https", host, path)
        address = urlsplit(url)
        return cls(address.scheme, f"{host}:{address.port}" if address.port else host, path)

    @property
    def owner(self) -> str:
        return self.path.partition("/")[0]

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.host}/{self.path}"


@dataclass(frozen=True)
class RemoteContents:
    """A remote has these branches and commits at the moment when it is asked."""

    branches: Collection[str]
    # These are the tips of its branches and tags, limited to commits that this clone also has.
    commits: Sequence[str]


class Remotes:
    def __init__(self, repository: Path, branches: Sequence[str]) -> None:
        """Read the repository's remotes. `branches` lists the work's branch, its base, the base of that, and so on."""
        self._git, self._branches = Git(repository, seconds=_NETWORK_SECONDS), branches
        self._names = self._git.run("remote").splitlines()
        entries = (entry.partition("\n") for entry in self._git.entries("config", "--list"))
        self._settings = {name: value for name, _, value in entries}
        if not self._names:
            raise Conflict(
                Phrase("push.no_remote", "{} has no remote.", repository),
                hint="Add one with `git remote add origin URL`.",
            )

    @property
    def for_push(self) -> str:
        """Choose the remote as `git push` does.

        A work's branch has few settings of its own, so it inherits its base's.
        """
        chosen = self._of_branch("pushremote") or self._settings.get("remote.pushdefault") or self._of_branch("remote")
        return chosen or ("origin" if "origin" in self._names else self._names[0])

    @property
    def for_pull_request(self) -> str:
        """Choose the remote that a pull request targets.

        That is the default remote set in `gh` or `glab`, or else `upstream`, which they also prefer, or else the remote
        that the branch or its base tracks. It must be on the same host as the push remote, which is the fallback.
        """
        default_remotes = [
            name
            for name in self._names
            if "base" in (self._settings.get(f"remote.{name}.{program}-resolved") for program in ("gh", "glab"))
        ]
        push_repository = self.repository(self.for_push, pushing=True)
        for name in (*default_remotes, "upstream", self._of_branch("remote")):
            if (
                push_repository
                and name in self._names
                and (found := self.repository(name))
                and found.host == push_repository.host
            ):
                return name
        return self.for_push

    def name_on(self, remote: str, branch: str) -> str:
        """Return what the remote calls a local branch, which may track one of another name."""
        tracks_remote = self._settings.get(f"branch.{branch}.remote") == remote
        tracked = self._settings.get(f"branch.{branch}.merge") if tracks_remote else None
        return (tracked or branch).removeprefix(branch_ref(""))

    def repository(self, remote: str, *, pushing: bool = False) -> ForgeRepository | None:
        """Return the forge repository that a remote points to, if any.

        Both the effective URL and the configured one are tried, because `insteadOf` may expand a short name into the
        forge's address, or replace that address with a folder.
        """
        push_url = self._settings.get(f"remote.{remote}.pushurl") if pushing else None
        configured_url = push_url or self._settings.get(f"remote.{remote}.url") or remote
        effective_url = self._urls(remote, pushing=pushing)[0]
        return ForgeRepository.at(effective_url) or ForgeRepository.at(configured_url)

    def contents(self) -> list[RemoteContents]:
        """Ask each URL that a push goes to which branches and commits it has.

        The local remote-tracking branches cannot tell, because they may be stale, or may follow another URL.
        """
        remote = self.for_push
        urls = self._urls(remote, pushing=True)
        # Prefer the remote's name to its URL, so that its other settings, such as a proxy, apply.
        places = [remote] if urls == self._urls(remote)[:1] else urls
        return [self._contents_of(place) for place in places]

    def push(self, commit: str, branch: str) -> None:
        """Push one commit to a branch. Tags and submodules are never sent, since their content has not been checked."""
        options = ["--quiet", "--no-follow-tags", "--recurse-submodules=no"]
        self._git.run("push", *options, "--", self.for_push, f"{commit}:{branch_ref(branch)}")

    def fetch(self, remote: str) -> None:
        self._git.run("fetch", "--quiet", "--", remote)

    def _contents_of(self, place: str) -> RemoteContents:
        listing = self._git.run("ls-remote", "--heads", "--tags", "--", place).splitlines()
        tips = {ref: commit for commit, ref in (line.split("\t") for line in listing)}
        known_tips = self._commits_among(tips.values())
        # If a remote branch has commits that we lack, fetch them: only their ancestry shows which of our commits the
        # remote has.
        tracked_branches = self._git.run("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes").splitlines()
        relevant_refs = {branch_ref(name) for name in (*tracked_branches, *self._branches)}
        if refs_to_fetch := [ref for ref, commit in tips.items() if ref in relevant_refs and commit not in known_tips]:
            options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="]
            self._git.run("fetch", *options, "--stdin", "--", place, feed="".join(f"{ref}\n" for ref in refs_to_fetch))
            known_tips = self._commits_among(tips.values())
        branches = {ref.removeprefix(branch_ref("")) for ref in tips if ref.startswith(branch_ref(""))}
        return RemoteContents(branches, sorted(known_tips))

    def _commits_among(self, objects: Collection[str]) -> set[str]:
        lines = self._git.run("cat-file", "--batch-check", feed="".join(f"{each}\n" for each in objects)).splitlines()
        # Each line is "<id> <type> <size>", or "<id> missing".
        return {facts[0] for facts in map(str.split, lines) if facts[1] == "commit"}

    def _urls(self, remote: str, *, pushing: bool = False) -> list[str]:
        if remote not in self._names:  # A setting may give an address in place of a name.
            return [remote]
        options = ["--all", "--push"] if pushing else ["--all"]
        return self._git.run("remote", "get-url", *options, "--", remote).splitlines()

    def _of_branch(self, setting: str) -> str:
        """Return a `branch.NAME.<setting>` value from the work's branch, or else from its nearest base that has one."""
        values = (self._settings.get(f"branch.{branch}.{setting}") for branch in self._branches)
        # Git writes "." for a branch that tracks another local branch.
        return next((value for value in values if value and value != "."), "")
