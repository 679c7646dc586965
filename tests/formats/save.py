"""Saves a small home, and its backup, for later versions to open: `python -m tests.formats.save NAME`.

Never change or remove one that is saved. When a format changes, add another.
"""

import json
import shlex
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support import ROOT, wait_until
from tests.support.instance import Instance

SAVED = Path(__file__).with_name("saved")
PASSWORD = "an example password"
BINARY = bytes(range(256))
CONVERSATION = {"model": "chatgpt", "topic": "Refunds", "messages": [{"role": "user", "content": "How do refunds go?"}]}
_KEPT = ("home.json", "metas", "layers", "users", "auth", "works.db", "worktrace.db", "memories.db")
_NEUTRAL_ROOT = "/home/example"


def fill(instance):
    """Returns what a test cannot know beforehand."""
    instance.client().users.add("alice", email="alice@example.com", password=PASSWORD)
    alice = instance.client(user="alice")
    works, metas = alice.works, alice.metas
    token = alice.auth.create_key().token

    parent = works.create("Ship the shop").id
    done = works.create("Measure the retries", parent=parent).id
    waiting = works.create("写文档", parent=parent, after=[done]).id
    works.add_column(parent, "Review")
    works.tell(parent, "Read already")
    works.acknowledge(parent)
    works.tell(parent, "Still unread")

    worklet = alice.worklets.attach(done, "claude://", prompt="Count the timeouts").id
    wait_until(lambda: len(alice.worklets.rounds(done, worklet)) == 2, "the agent's answer")
    works.update(done, outcome="done", reason="Measured")

    metas.add_layer((ROOT / "layers/examples/incident.yaml").read_text())
    metas.set_manager("shop", parent)
    metas.write("origin", "shop/logo.bin", content=BINARY)
    metas.write("incident", "shop/Checkout down", fields={"severity": "high"})
    metas.write("card", "shop/配置", body="配置只来自环境变量", fields={"tags": ["config"]})
    metas.act("card", "dispute", "shop/配置", {"claim": "Secrets come from files"})
    metas.write("issue", "shop/retries", fields={"question": "How often do we retry?"})
    metas.act("issue", "position", "shop/retries", {"claim": "Retry twice"})
    metas.act("issue", "argue", "shop/retries", {"position": "p1", "stance": "for", "text": "Most blips pass"})
    metas.act("issue", "decide", "shop/retries", {"position": "p1", "card": "shop/Retries"})

    alice.memories.add("Staging is reset on Mondays", tags=["staging"], project="", shared=True)
    alice.memories.add("I prefer short subjects", project="", shared=False)
    old = instruct(instance, token, "Always install packages with npm")
    instruction = instruct(instance, token, "Use pnpm from now on", paths=["web/**"], replaces=old)
    with instance.http(token) as http:
        conversation = http.post("/v1/conversations", json=CONVERSATION).raise_for_status().json()["id"]
    inbox = [[item.subject, item.read] for item in works.inbox(parent)]
    ids = {"parent": parent, "done": done, "waiting": waiting, "worklet": worklet, "conversation": conversation}
    return {"token": token, "inbox": inbox, "instruction": instruction, **ids}


def instruct(instance, token, words, **more):
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "own-terminal", "prompt": words}
    with instance.http(token) as http:
        http.post("/api/hooks/claude", json=prompt).raise_for_status()
    return instance.client(user="alice").memories.add(f"{words}.", quote=words, project="", **more).id


def replace_root(database, root):
    with closing(sqlite3.connect(database, isolation_level=None)) as db:
        columns = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        for table, column in db.execute(columns).fetchall():
            change = f'UPDATE "{table}" SET "{column}" = replace("{column}", :old, :new) WHERE instr("{column}", :old)'
            db.execute(change, {"old": str(root), "new": _NEUTRAL_ROOT})
        db.execute("VACUUM")


def check_anonymous(instance, files):
    git = ["git", "-C", instance.home / "metas", "cat-file", "--batch-all-objects", "--batch"]
    contents = {"git objects": subprocess.check_output(git)} | {file: file.read_bytes() for file in files}
    for name, content in contents.items():
        for path in (instance.root.name, ROOT, sys.prefix):
            assert str(path).encode() not in content, f"{name} names {path}"


def save(folder, instance):
    (instance.root / "workspace").mkdir()
    stand_in = shlex.join([sys.executable, "-I", "-S", str(ROOT / "tests/app/agent_control/stand_in.py")])
    instance.program("claude", f'exec {stand_in} "$@"')
    facts = fill(instance.start())
    instance.cli("server", "stop")
    for database in instance.home.glob("*.db"):
        if database.name in _KEPT:
            replace_root(database, instance.root)
    instance.cli("backup", backup := instance.root / "backup.tar")

    marker = instance.home / "home.json"
    marker.write_text(marker.read_text().replace(str(instance.root), _NEUTRAL_ROOT))
    paths = sorted(path for name in _KEPT for path in (instance.home / name, *(instance.home / name).rglob("*")))
    check_anonymous(instance, [backup, *filter(Path.is_file, paths)])
    folder.mkdir(parents=True)
    with tarfile.open(folder / "home.tar.xz", "w:xz") as archive:
        for path in paths:
            archive.add(path, path.relative_to(instance.home), recursive=False, filter=_without_owner)
    (folder / "backup.tar").write_bytes(backup.read_bytes())
    (folder / "facts.json").write_text(json.dumps(facts, indent=2) + "\n")


def _without_owner(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


if __name__ == "__main__":
    # A backup records the tmux socket, so that gets a name in place of a path.
    with (
        tempfile.TemporaryDirectory() as root,
        closing(Instance(root, MEMORY_TALK_TMUX_SOCKET="example", TMUX_TMPDIR=root)) as made,
    ):
        save(SAVED / sys.argv[1], made)
