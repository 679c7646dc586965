"""Fetch from and push to a sync remote by running git, so that the user's credentials and configuration apply."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import pygit2
from pygit2 import Oid

from memorytalk.base.git import Git
from memorytalk.base.text import one_line, printable
from memorytalk.errors import Conflict, Invalid, PlatformFailure
from memorytalk.knowledge.metas.sync.intake import Branches

_NEVER_PROMPT = {
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_SETTINGS = {
    "protocol.ext.allow": "never",
    "core.fsync": "all",
    "gc.auto": "0",
    "maintenance.auto": "false",
    # The sync refuses a bad path itself, after the fetch. If git checked, one bad commit would fail every fetch.
    "fetch.fsckObjects": "false",
    "pack.threads": "1",
    "pack.windowMemory": "32m",
    "core.deltaBaseCacheLimit": "16m",
    "core.bigFileThreshold": "8m",
}
# This matches a URL's credentials and query. A password may contain a slash, but `host:port/...` is no password.
_CREDENTIALS = re.compile(r"(?<=://)(?:[^/\s:@\[]*:(?!\d+/)\S*|[^/\s]*)@|(?<=\S)\?[^\s'\"]*=[^\s'\"]*")
_LOST_RACE = re.compile(r"fetch first|non-fast-forward|cannot lock ref|failed to (update|lock)|transaction failed")
_HINT = "Nothing here is lost. Check that `git ls-remote` reaches it with no prompt, then sync again."


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


def checked_remote(text: str) -> str:
    """Return the stripped remote. Raise if it is empty or unprintable, or could be an option or a remote helper."""
    text = text.strip()
    if not text or text.startswith("-") or re.match(r"[\w+.-]*::", text) or not text.isprintable():
        raise Invalid("That cannot be a git remote.", hint="Give a URL, a path, or the name of a remote.")
    return text


class _Result(NamedTuple):
    output: str
    failure: str | None


@dataclass(frozen=True)
class Remote:
    git_dir: str
    location: str
    environment: Mapping[str, str]
    seconds: int

    def __str__(self) -> str:
        return printable(without_credentials(self.location))

    def fetch(self, namespace: str) -> Branches:
        """Fetch the remote's branches into refs under `namespace`, and return their tips.

        Only branches that have moved are requested. If an unchanged branch were requested too, git would walk our
        history back to the date of that branch's tip.
        """
        listing = self._read("ls-remote", "--heads", "--", self.location, "refs/heads/stack", "refs/heads/layer/*")
        tips = {branch: tip for tip, branch in re.findall(r"(\w+)\trefs/heads/(stack|layer/.+)\n", listing)}
        known_tips = self._fetched(namespace)
        if moved_branches := [branch for branch, tip in tips.items() if known_tips.get(branch) != tip]:
            self._fetch(namespace, moved_branches)
        if self._fetched(namespace) != tips:  # A branch is gone, or someone pushed between the two calls.
            self._fetch(namespace, ["stack*", "layer/*"])
            tips = self._fetched(namespace)
        commits = {branch: Oid(hex=tip) for branch, tip in tips.items()}
        layers = {name.removeprefix("layer/"): tip for name, tip in commits.items() if name.startswith("layer/")}
        return Branches(commits.get("stack"), layers)

    def push(self, ours: Branches) -> bool:
        """Push all branches atomically, without force. Return False if someone else has pushed since the fetch."""
        refspecs = [f"{ours.stack}:refs/heads/stack"]
        refspecs += [f"{tip}:refs/heads/layer/{layer}" for layer, tip in ours.layers.items()]
        options = ["--quiet", "--atomic", "--no-follow-tags", "--no-signed", "--no-verify", "--recurse-submodules=no"]
        failure = self._run("push", *options, "--", self.location, *refspecs).failure
        if failure and not _LOST_RACE.search(failure):
            raise PlatformFailure(f"Cannot push to {self}: {failure}", hint=_HINT)
        return not failure

    def _fetch(self, namespace: str, branches: Iterable[str]) -> None:
        refspecs = [f"+refs/heads/{branch}:{namespace}{branch}" for branch in branches]
        options = ["--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--refmap="]
        self._read("fetch", *options, "--", self.location, *refspecs)

    def _fetched(self, namespace: str) -> dict[str, str]:
        refs = pygit2.Repository(self.git_dir).references
        return {ref.removeprefix(namespace): str(refs[ref].target) for ref in refs if ref.startswith(namespace)}

    def _read(self, *arguments: str) -> str:
        output, failure = self._run(*arguments)
        if failure:
            raise PlatformFailure(f"Cannot fetch from {self}: {failure}", hint=_HINT)
        return output

    def _run(self, *arguments: str) -> _Result:
        git = Git.at_git_dir(Path(self.git_dir), _SETTINGS, seconds=self.seconds)
        git = replace(git, environment=self.environment).with_variables(**_NEVER_PROMPT, LC_ALL="C")
        try:
            result = git.attempt(*arguments)
        except Conflict:  # `attempt` raises this on a timeout.
            return _Result(output="", failure=f"no answer within {self.seconds} seconds.")
        if not result.returncode:
            return _Result(result.stdout.decode(errors="replace"), failure=None)
        stderr = result.stderr.decode(errors="replace").replace(self.location, str(self))
        stderr = printable(one_line(without_credentials(stderr)))[:2000]
        return _Result(output="", failure=stderr or f"git ended with {result.returncode}.")
