"""Open and read merge requests, and read issues, on GitLab through `glab api`.

`glab mr create` is not used, because it guesses which remotes to use and may add some.
"""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlsplit

from memorytalk.base.values.delivery import PullState
from memorytalk.worklets.worktrees.forges.forge import Branch, Forge, PullStatus, remark

# This is GitLab's access level Reporter, the lowest that counts as the team. The lower levels, Guest and Planner, take
# no part in the code.
_REPORTER = 20
# GitLab records a review's verdict as a note of its own.
_VERDICTS = {"approved this merge request": "approved it", "requested changes": "asked for changes"}
_ENDINGS: dict[str, PullState] = {"merged": "merged", "closed": "closed"}


class GitLab(Forge):
    program, brand, host_variables = "glab", "gitlab", ("GITLAB_HOST", "GITLAB_URI", "GL_HOST")

    def open(self, head: Branch, base: Branch, title: str, body: str) -> str:
        source_id, target_id = (self._json("api", _project(each.repository.path))["id"] for each in (head, base))
        requests_route = f"projects/{target_id}/merge_requests"
        for existing in self._list(f"{requests_route}?state=opened&source_branch={quote(head.name, safe='')}"):
            if existing["source_project_id"] == source_id:
                return str(self._send("PUT", f"{requests_route}/{existing['iid']}", {"description": body})["web_url"])
        branches = {"source_branch": head.name, "target_branch": base.name, "target_project_id": target_id}
        fields = {**branches, "title": title, "description": body}
        return str(self._send("POST", f"projects/{source_id}/merge_requests", fields)["web_url"])

    def pull_status(self, url: str) -> PullStatus:
        path, _, number = urlsplit(url).path.rpartition("/merge_requests/")
        project = _project(path.removesuffix("/-").strip("/"))
        route = f"{project}/merge_requests/{number}"
        merge_request = self._json("api", route)
        pipeline = merge_request.get("head_pipeline") or {}
        failure_news = {}
        if pipeline.get("status") == "failed":
            # A retried pipeline has the same id, so the key includes its finishing time.
            key = f"pipeline {pipeline['id']} {pipeline.get('finished_at')}"
            failure_news[key] = f"The pipeline failed: {pipeline['web_url']}"
        state = _ENDINGS.get(merge_request["state"], "failing" if failure_news else "open")
        return PullStatus(state, merge_request["sha"], failure_news | self._remarks(project, route))

    def issue(self, repository: str, number: int) -> tuple[str, str, str]:
        issue = self._json("api", f"{_project(repository)}/issues/{number}")
        return issue["title"] or "", issue.get("description") or "", issue.get("web_url") or ""

    def _remarks(self, project: str, request: str) -> dict[str, str]:
        notes = self._list(f"{request}/notes?per_page=100&sort=asc")
        if not (notes := [each for each in notes if not each["system"] or each["body"] in _VERDICTS]):
            return {}
        account = self._json("api", "user")["username"]  # Agents comment under this account, so its notes are skipped.
        members = self._list(f"{project}/members/all?per_page=100")
        team = {each["username"] for each in members if each["access_level"] >= _REPORTER}
        return {str(each["id"]): _remark(each, team) for each in notes if each["author"]["username"] != account}


def _project(path: str) -> str:
    return f"projects/{quote(path, safe='')}"


def _remark(note: Mapping[str, Any], team: set[str]) -> str:
    name, path = note["author"]["username"], (note.get("position") or {}).get("new_path")
    if note["system"]:
        return remark(name, _VERDICTS[note["body"]], "", is_on_team=name in team)
    return remark(name, f"commented on {path}" if path else "commented", note["body"], is_on_team=name in team)
