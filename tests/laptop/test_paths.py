"""Nothing that a laptop says is a path on the server."""

import json
import os
from urllib.parse import quote

from tests.support import make_repository
from tests.support.worktrees import commit


def test_no_header_or_payload_makes_the_server_read_its_own_disk(laptop):
    commit(secret := make_repository(laptop.server.root / "secret"), {"pay.md": "# Salaries\n\nThey are secret.\n"})
    laptop.cli("connect", "claude")
    token = json.loads((laptop.instance.home / "laptop.json").read_text())["token"]
    payload = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(secret)}

    def naming(clone):
        identity = {"git": True, "directory": clone, "clone": clone, "remotes": ["example.invalid/team/shop"]}
        return {"X-Memory-Talk-Repository": quote(json.dumps(identity)), "X-Memory-Talk-Directory": str(secret)}

    with laptop.server.http(token) as http:
        for clone in ("secret", "../secret", os.path.relpath(secret, "/"), str(secret), "./a:/../secret"):
            assert http.post("/api/hooks/claude", json=payload, headers=naming(clone)).status_code in (400, 422)
        assert http.post("/api/hooks/claude", json=payload, headers=naming(f"laptop:{secret}")).status_code == 200
    with laptop.server.http(laptop.api.auth.login("alice", "correct horse").token) as http:
        http.get("/api/rules", headers={"X-Memory-Talk-Directory": "../secret"})
    assert [project.name for project in laptop.api.projects()] == ["shop"]
    assert "on this machine" in laptop.instance.run("project", "learn", secret / "missing").stderr
