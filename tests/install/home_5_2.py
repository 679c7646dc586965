"""Has `memorytalk` 5.2, another project, write a home, through its own server."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx

from tests.support import ROOT, git, wait_until

SAMPLES = ROOT / "tests/works/trace/samples"
PASSWORD = "ｃorrect horse 密码"
SECRET = "sk-0123456789abcdefghijklmn"
BINARY = b"%PDF" + bytes(range(256))
LAYER = r"""layer: incident
description: Something that broke
files:
  - pattern: ^readme\.md$
    required: true
    format:
      body: markdown
      fields:
        severity: {type: enum, values: [low, high], required: true}
"""

# Each leaves a recorded transcript where the real agent would, and waits.
_CLAUDE = """
import json, pathlib, re, subprocess
option = lambda name: sys.argv[sys.argv.index(name) + 1]
session, settings = option("--session-id"), option("--settings")
file = pathlib.Path.home() / ".claude/projects" / re.sub(r"\\W|_", "-", os.getcwd()) / f"{session}.jsonl"
file.parent.mkdir(parents=True, exist_ok=True)
(sample,) = pathlib.Path(SAMPLES, "claude").glob("*.jsonl")
file.write_text(sample.read_text().replace(sample.stem, session))
hooks = json.loads(settings if settings.startswith("{") else pathlib.Path(settings).read_text())["hooks"]
for event in ("SessionStart", "Stop"):
    call = {"hook_event_name": event, "session_id": session, "transcript_path": str(file), "source": "startup"}
    subprocess.run(hooks[event][0]["hooks"][0]["command"], shell=True, input=json.dumps(call), text=True)
"""
_CODEX = """
import json, pathlib, time
sample = min(pathlib.Path(SAMPLES, "codex").rglob("*.jsonl"))
first, *rest = sample.read_text().splitlines()
meta = json.loads(first)
meta["payload"]["cwd"] = os.getcwd()
file = pathlib.Path.home() / time.strftime(".codex/sessions/%Y/%m/%d") / sample.name
file.parent.mkdir(parents=True, exist_ok=True)
file.write_text("\\n".join([json.dumps(meta), *rest, ""]))
"""


@contextmanager
def serving(programs, root, **variables):
    """5.2's server on `root/.memory.talk`. Gives a function that calls it as a user."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment = {"HOME": str(root), "TMUX_TMPDIR": str(root), "PATH": f"{root}/bin:{os.defpath}", "LANG": "C.UTF-8"}
    environment |= {"MEMORY_TALK_SERVER": f"http://127.0.0.1:{port}", **variables}

    def run(*command):
        return subprocess.run(command, env=environment, cwd=root, capture_output=True, text=True)

    started = run(programs / "memory.talk", "server", "start", "--port", str(port))
    try:
        assert started.returncode == 0, started.stdout + started.stderr
        with httpx.Client(base_url=f"http://127.0.0.1:{port}/api", trust_env=False, timeout=60) as http:
            tokens = {}

            def call(method, path, user="admin", within="", **body):
                if user not in tokens:
                    http.post("/auth/setup", json={"password": PASSWORD})
                    login = http.post("/auth/login", json={"name": user, "password": PASSWORD})
                    tokens[user] = login.json()["data"]["token"]
                headers = {"Authorization": f"Bearer {tokens[user]}", "X-Memory-Talk-Work": within}
                reply = http.request(method, path, json=body or None, headers=headers)
                assert reply.is_success, (path, reply.text)
                return reply.json()["data"]

            yield call
    finally:
        run(programs / "memory.talk", "server", "stop")
        run(programs / "memory.talk", "node", "stop")
        for tmux in root.glob("tmux-*/*"):
            run("tmux", "-S", tmux, "kill-server")


def write(programs, root):
    """A home with some of everything. Returns its works' ids by name, and the inbox of the first."""
    (root / ".memory.talk/layers").mkdir(parents=True)
    (root / ".memory.talk/layers/incident.yaml").write_text(LAYER)
    (root / "bin").mkdir()
    for name, script in (("claude", _CLAUDE), ("codex", _CODEX)):
        text = f"#!{sys.executable}\nimport os, sys\nSAMPLES = {str(SAMPLES)!r}\n{script}\nsys.stdin.read()\n"
        (root / "bin" / name).write_text(text)
        (root / "bin" / name).chmod(0o755)
    with serving(programs, root) as call:
        call("POST", "/users", name="alice", display_name="Old Alice", password=PASSWORD)
        call("POST", "/users", name="bob", display_name="鲍勃", email="bob@example.com", password=PASSWORD)
        call("POST", "/users", name="carol")
        works = _write_works(call, root)
        _write_metas(call, works, root / ".memory.talk/metas")
        return works, call("GET", f"/works/{works['shop']}/inbox")


def _write_works(call, root):
    shop = call("POST", "/works", "alice", goal="调整重试")["id"]
    works = {"shop": shop}
    for name, parent in (("part", shop), ("finished", shop), ("watcher", None)):
        works[name] = call("POST", "/works", "bob", goal=f"The {name}", parent=parent)["id"]
    call("PUT", f"/works/{works['part']}/manager", work=works["watcher"])
    call("POST", f"/works/{shop}/columns", alias="Removed")
    call("POST", f"/works/{shop}/columns", alias="Agents", beside="c1", side="left")
    call("DELETE", f"/works/{shop}/columns/c2")
    call("PATCH", f"/works/{shop}/columns/c1", collapsed=True)
    for scheme, column in (("bash", "c1"), ("claude", "c3"), ("codex", "c3"), ("bash", "c1")):
        call("POST", f"/works/{shop}/worklets", "bob", uri=f"{scheme}://{root}", column=column)
    call("POST", f"/works/{works['finished']}/worklets", uri=f"bash://{root}")
    call("POST", f"/works/{shop}/worklets", uri="http://127.0.0.1/page")
    for worklet in (1, 4):
        text = f"echo zebra$((6 * 7)) {SECRET}"
        call("POST", f"/works/{shop}/worklets/{shop}-w{worklet}/input", kind="text", text=text, submit=True, force=True)
    for worklet, sign in ((1, "zebra42"), (4, "zebra42"), (2, "agent.tool")):
        path = f"/works/{shop}/trace?worklet={shop}-w{worklet}&agent=1&bodies=1"
        wait_until(lambda path=path, sign=sign: sign in json.dumps(call("GET", path)), f"5.2 to record {sign}")
    wait_until(lambda: call("GET", f"/works/{shop}/worklets/{shop}-w3/rounds"), "5.2 to read Codex's transcript")
    call("DELETE", f"/works/{shop}/worklets/{shop}-w4")
    call("PATCH", f"/works/{works['finished']}", status="archived")
    return works


def _write_metas(call, works, folder):
    call("POST", "/metas/origin/shop/manager.json", content=json.dumps({"work": works["shop"]}))
    call("POST", "/metas/origin/shop/notes.md", "bob", content="Verbatim\r\n", reason="From the provider")
    call("POST", "/metas/origin/shop/logo.png", content="PNG\0\1\2")
    call("POST", "/metas/origin/draft.md", content="First")
    call("PUT", "/metas/origin/draft.md", content="Second")
    issue = {"readme.md": "Why", "positions/Twice.md": "Because"}
    call("POST", "/metas/issue/shop/How often", "alice", works["part"], files=issue)
    call("POST", "/metas/card/shop/重试", "bob", files={"readme.md": "Retry twice"})
    call("PUT", "/metas/card/shop/重试", "alice", files={"readme.md": "---\ncontext: shop\n---\nRetry thrice"})
    call("POST", "/metas/card/shop/Gone", files={"readme.md": "Not for long"})
    call("DELETE", "/metas/card/shop/Gone")
    # Its API takes only text, so other files come by plain git.
    (folder / "shop/scan.pdf").write_bytes(BINARY)
    git(folder, "add", "shop/scan.pdf")
    git(folder, "commit", "-m", "Add a scan")
    call("POST", "/metas/card/Timeout", "bob", files={"readme.md": "Thirty seconds"})
    call("POST", "/metas/incident/ops/Outage", files={"readme.md": "---\nseverity: high\n---\nIt broke"})
