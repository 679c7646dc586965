"""Schemathesis's hooks. They keep each request signed in, brief and within the test's folder, and aim most at things
that exist. It runs as a program of its own, since importing it changes how Hypothesis behaves for every other test.
"""

import os
from collections import Counter
from functools import cache
from itertools import count
from pathlib import Path

import httpx
import schemathesis

_owner = httpx.Client(transport=httpx.HTTPTransport(uds=os.environ["OWNER_SOCKET"]), base_url="http://home", timeout=60)
_numbers, _sent = count(), Counter()


def _make(route, **body):
    reply = _owner.post(route, json=body).raise_for_status().json()
    return reply.get("data", reply)


def _work():
    work = _make("/api/works", goal="Ship the release")["id"]
    _make(f"/api/works/{work}/columns")
    return work


def _issue():
    path = f"shop/retries {next(_numbers)}"
    _make(f"/api/metas/issue/{path}")
    _make(f"/api/metas/act/issue/position/{path}", fields={"claim": "Twice"})
    _make(f"/api/metas/act/issue/decide/{path}", fields={"position": "p1", "card": path})
    return path


_MAKERS = {
    "work_id": _work,
    "column_id": lambda: "c2",
    "path": _issue,
    "layer": lambda: "issue",
    "action": lambda: "position",
    "rev": lambda: _make(f"/api/metas/card/fact {next(_numbers)}")["rev"],
    "memory_id": lambda: _make("/api/memories", content=f"Release {next(_numbers)} is on a Tuesday")["id"],
    "conversation_id": lambda: _make("/v1/conversations", model="m", messages=[{"role": "user", "content": "Hi"}])[
        "id"
    ],
    "key_id": lambda: _make("/api/auth/keys")["id"],
    "user": lambda: _make("/api/users", name=f"user{next(_numbers)}")["name"],
}
_SAME_AS = dict.fromkeys(["parent", "root", "work"], "work_id")


@cache
def _real(_operation, name):
    """Each operation has its own, so that one that deletes leaves the others something to find."""
    return _MAKERS[_SAME_AS.get(name, name)]()


@cache
def _token():
    return _make("/api/auth/keys")["token"]


def _confine(inputs):
    inputs.pop("wait", None)
    inputs.pop("api_key", None)  # With one, the server would ask that provider's model.
    if "directory" in inputs:
        inputs["directory"] = str(Path.cwd())


@schemathesis.hook
def before_call(_context, case, _options):
    operation = case.operation.label
    _sent[operation] += 1
    for inputs in (case.path_parameters, case.query, case.body):
        if isinstance(inputs, dict):
            _confine(inputs)
            if _sent[operation] % 4:
                inputs |= {name: _real(operation, name) for name in inputs if name in _MAKERS | _SAME_AS}
    if case.path.startswith("/api/users/{name}") and _sent[operation] % 4:
        case.path_parameters["name"] = _real(operation, "user")
    case.headers["Authorization"] = f"Bearer {_token()}"


@schemathesis.hook
def after_call(_context, case, response):
    if case.path.startswith(("/api/auth", "/api/users")):
        _token.cache_clear()  # It may have signed itself out.
    with Path("statuses").open("a") as statuses:
        print(response.status_code, case.operation.label, file=statuses)
