"""Pull requests, through the user's own `gh` or `glab`."""

import json
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from memorytalk.base.commands import run_command
from memorytalk.base.masking import sanitized
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import shorten
from memorytalk.base.values.delivery import PullState
from memorytalk.errors import PlatformFailure

_SECONDS, _MOST_BYTES = 60, 8_000_000
_FAILED = {"FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"}
_TEAM = {"OWNER", "MEMBER", "COLLABORATOR"}


@dataclass(frozen=True)
class Seen:
    state: PullState
    head: str
    # Comments and failed checks, each under a key that stays the same.
    news: dict[str, str]


@dataclass(frozen=True)
class Forge(ABC):
    folder: Path
    environment: Mapping[str, str]

    program = ""

    @abstractmethod
    def open(self, branch: str, base: str, title: str, body: str) -> str:
        """Gives its address. One that is open for the branch is updated."""

    @abstractmethod
    def look(self, url: str) -> Seen: ...

    def _run(self, *arguments: str) -> str:
        ended = run_command(
            [self.program, *arguments], self.folder, self.environment, seconds=_SECONDS, kept_bytes=_MOST_BYTES
        )
        if ended.code != 0:
            said = shorten(sanitized(ended.errors), 500) if ended.code else f"no answer in {_SECONDS} seconds"
            raise PlatformFailure(
                Phrase("`{}` failed: {}", self.program, said), hint=f"Try `{self.program} auth status` on the server."
            )
        return ended.output

    def _json(self, *arguments: str) -> Any:
        try:
            return json.loads(self._run(*arguments))
        except ValueError as error:
            raise PlatformFailure(Phrase("`{}` did not answer in JSON.", self.program), hint="Update it.") from error

    def _created(self, *arguments: str) -> str:
        if urls := re.findall(r"https?://\S+/\d+", self._run(*arguments)):
            return str(urls[-1])
        raise PlatformFailure(
            Phrase("`{}` printed no address.", self.program), hint="Look whether it was opened, and run this again."
        )


class GitHub(Forge):
    program = "gh"

    def open(self, branch: str, base: str, title: str, body: str) -> str:
        for found in self._json("pr", "list", "--head", branch, "--state", "open", "--json", "url,isCrossRepository"):
            if not found.get("isCrossRepository"):
                self._run("pr", "edit", found["url"], "--body", body)
                return str(found["url"])
        return self._created("pr", "create", "--head", branch, "--base", base, "--title", title, "--body", body)

    def look(self, url: str) -> Seen:
        found = self._json("pr", "view", url, "--json", "state,headRefOid,statusCheckRollup,reviews,comments")
        checks = (
            each
            for each in found["statusCheckRollup"] or ()
            if (each.get("conclusion") or each.get("state")) in _FAILED
        )
        links = {
            each.get("name") or each["context"]: each.get("detailsUrl") or each.get("targetUrl") for each in checks
        }
        failed = {
            f"{found['headRefOid']} {name}": f"The check {name} failed: {link or url}" for name, link in links.items()
        }
        address = urlsplit(url)
        route = f"repos{address.path.replace('/pull/', '/pulls/')}/comments?per_page=100&sort=created&direction=desc"
        on_lines = self._json("api", "--hostname", address.netloc, route)[::-1]
        said = {
            str(each["id"]): _comment(each)
            for each in (*found["reviews"], *found["comments"], *on_lines)
            if each["body"]
        }
        states: dict[str, PullState] = {"MERGED": "merged", "CLOSED": "closed"}
        return Seen(states.get(found["state"], "failing" if failed else "open"), found["headRefOid"], failed | said)


class GitLab(Forge):
    program = "glab"

    def open(self, branch: str, base: str, title: str, body: str) -> str:
        for found in self._json("mr", "list", "--source-branch", branch, "--output", "json"):
            if found["source_project_id"] == found["target_project_id"]:
                self._run("mr", "update", str(found["iid"]), "--description", body)
                return str(found["web_url"])
        branches = ["--source-branch", branch, "--target-branch", base]
        return self._created("mr", "create", *branches, "--title", title, "--description", body, "--yes")

    def look(self, url: str) -> Seen:
        number = url.rpartition("/")[2]
        found = self._json("mr", "view", number, "--output", "json")
        pipeline = found.get("head_pipeline") or {}
        failed = (
            {f"pipeline {pipeline['id']}": f"The pipeline failed: {pipeline['web_url']}"}
            if pipeline.get("status") == "failed"
            else {}
        )
        notes = [
            each
            for each in self._json("api", f"projects/:id/merge_requests/{number}/notes?per_page=100")[::-1]
            if not each["system"]
        ]
        team = (
            {each["username"] for each in self._json("api", "projects/:id/members/all?per_page=100")}
            if notes
            else set()
        )
        said = {
            str(each["id"]): _said(name, name in team, (each.get("position") or {}).get("new_path"), each["body"])
            for each in notes
            for name in [each["author"]["username"]]
        }
        states: dict[str, PullState] = {"merged": "merged", "closed": "closed"}
        return Seen(states.get(found["state"], "failing" if failed else "open"), found["sha"], failed | said)


def forge_for(remote: str, folder: Path, environment: Mapping[str, str]) -> Forge | None:
    """A host whose name does not tell gets whichever program is there."""
    host = remote.partition("/")[0]
    kinds = [GitLab] if "gitlab" in host else [GitHub] if "github" in host else [GitHub, GitLab]
    return next(
        (kind(folder, environment) for kind in kinds if shutil.which(kind.program, path=environment["PATH"])), None
    )


def address_to_open(remote: str, branch: str, base: str) -> str:
    if "gitlab" in remote.partition("/")[0]:
        branches = f"merge_request%5Bsource_branch%5D={quote(branch)}&merge_request%5Btarget_branch%5D={quote(base)}"
        return f"https://{remote}/-/merge_requests/new?{branches}"
    return f"https://{remote}/compare/{quote(base)}...{quote(branch)}?expand=1"


def _comment(comment: Mapping[str, Any]) -> str:
    """`gh pr view` and `gh api` spell the same things differently."""
    name = (comment.get("author") or comment.get("user") or {}).get("login", "someone")
    is_of_team = (comment.get("authorAssociation") or comment.get("author_association")) in _TEAM
    place = comment.get("path") and f"{comment['path']}:{comment.get('line') or comment.get('original_line')}"
    return _said(name, is_of_team, place, comment["body"])


def _said(name: str, is_of_team: bool, place: str | None, text: str) -> str:
    """On a public repository anyone can comment, and the text would wake an agent."""
    if not is_of_team:
        return f"{name}, who is not of the repository's team, has commented. A person should read it there."
    return f"{name} commented{f' on {place}' if place else ''}: {text[:4000]}"
