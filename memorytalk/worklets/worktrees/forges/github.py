"""Open and read pull requests, and read issues, on GitHub through `gh`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from memorytalk.base.phrases import Phrase
from memorytalk.base.values.delivery import PullState
from memorytalk.errors import Invalid, PlatformFailure
from memorytalk.worklets.worktrees.forges.forge import Branch, Forge, PullStatus, remark

_FAILED = {"FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE", "ACTION_REQUIRED"}
_TEAM = {"OWNER", "MEMBER", "COLLABORATOR"}
_VERDICTS = {"APPROVED": "approved it", "CHANGES_REQUESTED": "asked for changes"}
_ENDINGS: dict[str, PullState] = {"MERGED": "merged", "CLOSED": "closed"}
_FIELDS = "state,author,headRefOid,statusCheckRollup,reviews,comments"

Record = Mapping[str, Any]


class GitHub(Forge):
    program, brand, host_variables = "gh", "github", ("GH_HOST",)

    def open(self, head: Branch, base: Branch, title: str, body: str) -> str:
        repo_option, owner = ["--repo", f"{self.host}/{base.repository.path}"], head.repository.owner
        is_fork = head.repository != base.repository
        fields = "url,isCrossRepository,headRepositoryOwner"
        for pull in self._json("pr", "list", *repo_option, "--head", head.name, "--state", "open", "--json", fields):
            # Someone else's fork may have a branch of the same name.
            if is_fork:
                is_ours = _login(pull.get("headRepositoryOwner")).lower() == owner
            else:
                is_ours = not pull["isCrossRepository"]
            if is_ours:
                # Before 2.82, `gh pr edit` asks for classic projects, which GitHub now refuses.
                self._send("PATCH", _route(pull["url"]), {"body": body})
                return str(pull["url"])
        branch_options = ["--head", f"{owner}:{head.name}" if is_fork else head.name, "--base", base.name]
        printed = self._run("pr", "create", *repo_option, *branch_options, "--title", title, "--body", body)
        if urls := re.findall(r"https?://\S+/\d+", printed):
            return str(urls[-1])
        raise PlatformFailure(
            Phrase("forge.no_address", "`{}` printed no address.", self.program),
            hint="Look whether it was opened, and run this again.",
        )

    def pull_status(self, url: str) -> PullStatus:
        pull = self._json("pr", "view", url, "--json", _FIELDS)
        failure_news = {
            f"{pull['headRefOid']} {_name(check)} {_link(check)}": (
                f"The check {_name(check)} failed: {_link(check) or url}"
            )
            for check in self._failed_checks(pull["statusCheckRollup"] or (), url)
        }
        state = _ENDINGS.get(pull["state"], "failing" if failure_news else "open")
        return PullStatus(state, pull["headRefOid"], failure_news | self._remarks(pull, url))

    def issue(self, repository: str, number: int) -> tuple[str, str, str]:
        issue = self._json("api", f"repos/{repository}/issues/{number}")
        if issue.get("pull_request"):  # Pull requests share their numbers and this route with issues.
            raise Invalid(
                Phrase("forge.pull_request_not_issue", "That is a pull request, not an issue."),
                hint="Give the address of an issue.",
            )
        return issue["title"] or "", issue.get("body") or "", issue.get("html_url") or ""

    def _failed_checks(self, checks: Sequence[Record], url: str) -> Iterator[Record]:
        """Yield the checks whose latest run failed. GitHub lists the earlier runs too."""
        for check in checks:
            if (check.get("conclusion") or check.get("state")) in _FAILED:
                later = (each for each in checks if _is_later_run(each, check))
                # A workflow may run both for a push and for the pull request, under one name. Those are separate
                # checks, so a later run replaces this one only if it had the same trigger.
                if not any(self._trigger_of(each, url) == self._trigger_of(check, url) for each in later):
                    yield check

    def _trigger_of(self, check: Record, url: str) -> str | None:
        """Return the event, such as "push", that started a check's workflow run, or None if that is unknown."""
        if run := re.search(r"/actions/runs/\d+", _link(check)):
            with suppress(PlatformFailure, TypeError):  # The token may not be allowed to read workflow runs.
                return str(self._json("api", _route(url).rpartition("/pulls/")[0] + run[0])["event"])
        return None

    def _remarks(self, pull: Record, url: str) -> dict[str, str]:
        """Describe the pull request's comments and reviews by their ids, except those from our own account."""
        reviews = [each for each in pull["reviews"] if each.get("state") != "PENDING"]
        comments = [*reviews, *pull["comments"], *self._list(f"{_route(url)}/comments?per_page=100")]
        reportable = [each for each in comments if each["body"] or each.get("state") in _VERDICTS]
        account = self._account(pull) if reportable else None
        return {
            str(each["id"]): _remark(each)
            for each in reportable
            if not each.get("viewerDidAuthor") and _author(each) != account
        }

    def _account(self, pull: Record) -> str:
        """Return the account that `gh` is signed in to. Agents comment under the same account."""
        try:
            return str(self._json("api", "user")["login"])
        except (PlatformFailure, TypeError):  # An app's token has no user, but the app opened the pull request.
            return _login(pull.get("author"))


def _route(url: str) -> str:
    repository, _, number = urlsplit(url).path.rpartition("/pull/")
    return f"repos{repository}/pulls/{number}"


def _name(check: Record) -> str:
    return str(check.get("name") or check["context"])


def _link(check: Record) -> str:
    return check.get("detailsUrl") or check.get("targetUrl") or ""


def _is_later_run(other: Record, check: Record) -> bool:
    is_same_check = all(other.get(field) == check.get(field) for field in ("workflowName", "name", "context"))
    return is_same_check and (other.get("startedAt") or "") > (check.get("startedAt") or "")


def _login(account: Record | None) -> str:
    """Return an account's name without the marks that different parts of the API add to an app's name."""
    return str((account or {}).get("login") or "").removeprefix("app/").removesuffix("[bot]")


def _author(comment: Record) -> str:
    """Return a comment's author, which `gh pr view` and `gh api` put in different fields."""
    return _login(comment.get("author") or comment.get("user")) or "someone"


def _remark(comment: Record) -> str:
    action = _VERDICTS.get(comment.get("state", ""), "commented")
    if path := comment.get("path"):
        line = comment.get("line") or comment.get("original_line")
        action = f"commented on {path}:{line}" if line else f"commented on {path}"
    is_on_team = (comment.get("authorAssociation") or comment.get("author_association")) in _TEAM
    return remark(_author(comment), action, comment["body"], is_on_team=is_on_team)
