"""A mock of GitHub's and GitLab's APIs, for the real `gh` and `glab`.

It is an HTTPS proxy on loopback that answers every request itself, so nothing that they send goes further.

    with closing(Forge(instance, "gh")) as forge:  # Or "debian-gh", or "glab".
        forge.host_remote(clone)  # Its `origin`, a bare repository on disk, now has an address on the forge.
        ...
        assert "secret" not in forge.received()
"""

import json
import re
import shlex
import shutil
import ssl
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import graphql
import pytest

from tests.support import ROOT, git

# The account that the programs are signed in to.
ACCOUNT = "workbench"
PROGRAMS = {
    "gh": ROOT / ".tools/forges/bin/gh",
    "debian-gh": ROOT / ".tools/debian-gh/usr/bin/gh",
    "glab": ROOT / ".tools/forges/bin/glab",
}


@dataclass
class PullRequest:
    """A test adds checks and comments to it, in the shapes of the forge's API."""

    number: int
    repository: str
    base: str
    head_repository: str
    head: str
    title: str
    body: str
    state: str = "open"
    checks: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    reviews: list = field(default_factory=list)
    line_comments: list = field(default_factory=list)
    pipeline: dict | None = None


class Refusal(Exception):
    pass


class Forge(ThreadingHTTPServer):
    def __init__(self, instance, program="gh", host=None):
        """Put the program on the instance's PATH, signed in to `host`. The test is skipped if it is not installed."""
        name = program.removeprefix("debian-")
        path = PROGRAMS[program] if PROGRAMS[program].exists() else shutil.which(program)
        if not path or sys.platform != "linux":  # Elsewhere, Go does not read SSL_CERT_FILE.
            pytest.skip(f"needs {program} on Linux")
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = host or ("github.example.invalid" if name == "gh" else "gitlab.example.invalid")
        self.requests, self.repositories, self.pulls, self.members, self.workflow_runs = [], {}, [], [], []
        # Each issue's title and text, by its repository and number.
        self.issues = {}
        self.api = (_GitHub if name == "gh" else _GitLab)(self)
        (home := instance.root / f"{name}-home").mkdir()
        self.tls = _self_signed(home, self.host.partition(":")[0])
        self._sign_in(home)
        proxy = f"http://127.0.0.1:{self.server_port}"
        variables = [f"HOME={home}", f"HTTPS_PROXY={proxy}", f"HTTP_PROXY={proxy}", f"SSL_CERT_FILE={home}/cert.pem"]
        quiet = [
            "GH_NO_UPDATE_NOTIFIER=1",
            "GH_TELEMETRY=false",
            "GLAB_CHECK_UPDATE=false",
            "GLAB_SEND_TELEMETRY=false",
        ]
        instance.program(name, f'exec env {shlex.join([*variables, *quiet, str(path)])} "$@"')
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def host_remote(self, clone, remote="origin", name="team/shop"):
        """Give a clone's remote an address here. Git still reaches the same folder."""
        self.repositories[name] = folder = git(clone, "remote", "get-url", remote)
        git(clone, "remote", "set-url", remote, url := f"https://{self.host}/{name}.git")
        git(clone, "config", f"url.{folder}.insteadOf", url)

    def received(self):
        """Every request's address and body, with their escapes undone."""
        return "\n".join(self.requests)

    def open_pull(self, repository, base, head_repository, head, title, body):
        if not (self.tip(repository, base) and self.tip(head_repository, head)):
            raise Refusal(f"{repository} has no {base}, or {head_repository} has no {head}")
        self.pulls.append(PullRequest(len(self.pulls) + 1, repository, base, head_repository, head, title, body))
        return self.pulls[-1]

    def pull(self, repository, number):
        return {(pull.repository, pull.number): pull for pull in self.pulls}[repository, int(number)]

    def open_pulls(self, repository, head):
        return [pull for pull in self.pulls if (pull.repository, pull.head, pull.state) == (repository, head, "open")]

    def tip(self, repository, branch):
        return git(self.repositories[repository], "for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}")

    def close(self):
        self.shutdown()
        self.server_close()

    def _sign_in(self, home):
        settings = {
            "gh/hosts.yml": f"{self.host}:\n  oauth_token: dummy\n  user: {ACCOUNT}\n",
            "glab-cli/config.yml": f"hosts:\n  {self.host}:\n    token: dummy\n    git_protocol: https\n",
        }
        for name, text in settings.items():
            (file := home / ".config" / name).parent.mkdir(parents=True)
            file.write_text(text)
            file.chmod(0o600)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *args):
        pass

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        self.setup()
        self.close_connection = False

    def finish(self):
        super().finish()
        self.request.close()

    def answer(self):
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.requests.append(f"{self.command} {unquote(self.path)} {json.dumps(sent, ensure_ascii=False)}")
        address, status = urlsplit(self.path), 200
        query = dict(parse_qsl(address.query))
        try:
            found = self.server.api.answer(self.command, address.path, query | sent)
        except LookupError:
            status, found = 404, {"message": "Not Found"}
        except Refusal as refusal:
            status, found = 422, {"message": str(refusal)}
        self.send_response(status)
        if isinstance(found, list):
            page, size = int(query.get("page", 1)), min(int(query.get("per_page", 20)), 100)
            if len(found) > page * size:
                following = f"https://{self.headers['Host']}{address.path}?{urlencode(query | {'page': page + 1})}"
                self.send_header("Link", f'<{following}>; rel="next"')
            found = found[(page - 1) * size : page * size]
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body := json.dumps(found).encode())))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = answer


class _GitHub:
    def __init__(self, forge):
        self.forge = forge

    def answer(self, method, path, given):
        match method, path.removeprefix("/api").removeprefix("/v3").strip("/").split("/"):
            case "POST", ["graphql"]:
                return self._graphql(given["query"], given.get("variables") or {})
            case "GET", ["user" | ""]:
                return {"login": ACCOUNT}
            case "GET", ["meta"]:
                return {"installed_version": "3.17.0"}
            case "GET", ["repos", _, _, "actions", "runs", run]:
                return {str(each["id"]): each for each in self.forge.workflow_runs}[run]
            case "GET", ["repos", owner, name, "issues", number]:
                if (found := self.forge.issues.get((f"{owner}/{name}", int(number)))) is None:
                    return {"title": self.forge.pull(f"{owner}/{name}", number).title, "pull_request": {"url": path}}
                url = f"https://{self.forge.host}/{owner}/{name}/issues/{number}"
                return {"title": found[0], "body": found[1], "html_url": url}
            case "GET", ["repos", owner, name, "pulls", number, "comments"]:
                return self.forge.pull(f"{owner}/{name}", number).line_comments
            case "PATCH", ["repos", owner, name, "pulls", number]:
                self.forge.pull(f"{owner}/{name}", number).body = given["body"]
                return {"number": int(number)}
        raise LookupError(path)

    def _graphql(self, query, variables):
        definitions = graphql.parse(query).definitions
        fragments = {each.name.value: each for each in definitions if each.kind == "fragment_definition"}
        (operation,) = (each for each in definitions if each.kind == "operation_definition")

        def select(value, node):
            if isinstance(value, list):
                return [select(each, node) for each in value]
            if value is None or not node.selection_set:
                return value
            found = {}
            for part in node.selection_set.selections:
                if part.kind != "field":
                    found |= select(value, fragments[part.name.value] if part.kind == "fragment_spread" else part)
                    continue
                if part.name.value == "projectCards":
                    raise Refusal("Projects (classic) is being deprecated")
                if callable(inner := value.get(part.name.value)):
                    given = {a.name.value: graphql.value_from_ast_untyped(a.value, variables) for a in part.arguments}
                    inner = inner(given)
                found[(part.alias or part.name).value] = select(inner, part)
            return found

        root = {
            "viewer": {"login": ACCOUNT},
            "repository": lambda given: self._repository(f"{given['owner']}/{given['name']}"),
            "createPullRequest": lambda given: {"pullRequest": self._create(given["input"])},
        }
        try:
            return {"data": select(root, operation)}
        except Refusal as refusal:
            return {"errors": [{"message": str(refusal)}]}

    def _repository(self, name):
        return {
            "id": name,
            "name": name.partition("/")[2],
            "owner": {"login": name.partition("/")[0]},
            "viewerPermission": "WRITE",
            "defaultBranchRef": {"name": "main"},
            "pullRequest": lambda given: self._pull(self.forge.pull(name, given["number"])),
            "pullRequests": lambda given: {
                "nodes": [self._pull(pull) for pull in self.forge.open_pulls(name, given["headRefName"])]
            },
        }

    def _create(self, given):
        repository, (owner, _, head) = given["repositoryId"], given["headRefName"].rpartition(":")
        fork = next(name for name in self.forge.repositories if name.startswith(f"{owner}/")) if owner else repository
        return self._pull(
            self.forge.open_pull(repository, given["baseRefName"], fork, head, given["title"], given["body"])
        )

    def _pull(self, pull):
        commit = {"statusCheckRollup": {"contexts": {"nodes": pull.checks}}}
        return {
            "id": f"PR_{pull.number}",
            "number": pull.number,
            "url": f"https://{self.forge.host}/{pull.repository}/pull/{pull.number}",
            "state": pull.state.upper(),
            "author": {"login": ACCOUNT},
            "baseRefName": pull.base,
            "headRefName": pull.head,
            "headRefOid": self.forge.tip(pull.head_repository, pull.head),
            "headRepositoryOwner": {"login": pull.head_repository.partition("/")[0]},
            "isCrossRepository": pull.head_repository != pull.repository,
            "commits": {"nodes": [{"commit": commit}]},
            "comments": {"nodes": pull.comments},
            "reviews": {"nodes": pull.reviews},
        }


class _GitLab:
    def __init__(self, forge):
        self.forge = forge

    def answer(self, method, path, given):
        if path == "/api/v4/user":
            return {"id": 1, "username": ACCOUNT}
        if not (found := re.fullmatch(r"/api/v4/projects/([^/]+)/?(.*)", path)):
            raise LookupError(path)
        if found[2].startswith("issues/"):
            title, text = self.forge.issues[unquote(found[1]), int(found[2].removeprefix("issues/"))]
            url = f"https://{self.forge.host}/{unquote(found[1])}/-/{found[2]}"
            return {"title": title, "description": text, "web_url": url}
        project = self._named(unquote(found[1]))
        match method, found[2].split("/"):
            case "GET", [""]:
                return self._project(project)
            case "GET", ["members", "all"]:
                return self.forge.members
            case "GET", ["merge_requests"]:
                return [self._request(pull) for pull in self.forge.open_pulls(project, given["source_branch"])]
            case "POST", ["merge_requests"]:
                target = self._named(given.get("target_project_id") or project), given["target_branch"]
                source = project, given["source_branch"]
                return self._request(self.forge.open_pull(*target, *source, given["title"], given["description"]))
            case "GET", ["merge_requests", number]:
                return self._request(self.forge.pull(project, number))
            case "PUT", ["merge_requests", number]:
                (pull := self.forge.pull(project, number)).body = given["description"]
                return self._request(pull)
            case "GET", ["merge_requests", number, "notes"]:
                return self.forge.pull(project, number).comments[:: 1 if given.get("sort") == "asc" else -1]
        raise LookupError(path)

    def _named(self, reference):
        names = self.forge.repositories
        return {key: name for name in names for key in (name, str(self._id(name)))}[str(reference)]

    def _id(self, name):
        return list(self.forge.repositories).index(name) + 1

    def _project(self, name):
        address = f"https://{self.forge.host}/{name}"
        return {
            "id": self._id(name),
            "path_with_namespace": name,
            "default_branch": "main",
            "merge_requests_enabled": True,
            "merge_requests_access_level": "enabled",
            "web_url": address,
            "http_url_to_repo": f"{address}.git",
        }

    def _request(self, pull):
        return {
            "id": pull.number,
            "iid": pull.number,
            "web_url": f"https://{self.forge.host}/{pull.repository}/-/merge_requests/{pull.number}",
            "state": "opened" if pull.state == "open" else pull.state,
            "author": {"username": ACCOUNT},
            "sha": self.forge.tip(pull.head_repository, pull.head),
            "source_branch": pull.head,
            "source_project_id": self._id(pull.head_repository),
            "target_project_id": self._id(pull.repository),
            "head_pipeline": pull.pipeline,
        }


def add_remote(clone, name):
    """Make an empty bare repository beside the clone, and return its folder."""
    git(clone, "init", "--bare", folder := clone.with_name(f"{name}.git"))
    git(clone, "remote", "add", name, folder)
    return folder


def _self_signed(folder, host):
    key, certificate = folder / "key.pem", folder / "cert.pem"
    command = ["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    names = ["-subj", "/CN=forge", "-addext", f"subjectAltName=DNS:{host}"]
    subprocess.run([*command, *names, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context
