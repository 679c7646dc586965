"""Importing homes that `memorytalk` 5.2, another project, writes during the test."""

import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from types import SimpleNamespace

import pytest

from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.errors import Forbidden, Invalid, NotFound, Unauthorized
from memorytalk.knowledge.metas.store import Write
from tests.install import home_5_2
from tests.install.home_5_2 import BINARY, LAYER, PASSWORD, SECRET
from tests.support import git

pytestmark = pytest.mark.installs


@pytest.fixture(scope="module")
def written(programs_5_2, tmp_path_factory):
    root = tmp_path_factory.mktemp("o")
    works, inbox = home_5_2.write(programs_5_2, root)
    return SimpleNamespace(home=root / ".memory.talk", inbox=inbox, **works)


@pytest.fixture
def old(written, tmp_path_factory):
    """A copy that the test may change."""
    home = tmp_path_factory.mktemp("o") / ".memory.talk"
    shutil.copytree(written.home, home, ignore=shutil.ignore_patterns("*.sock", "tmuxd", "node"))
    return SimpleNamespace(**vars(written) | {"home": home})


def move_in(bench, home):
    return bench.home_importer.merge(home, by=bench.accounts.owner(None))


def reasons(report):
    return "\n".join(f"{problem.record}: {problem.reason}" for problem in report.problems)


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def inbox(bench, work, **options):
    return bench.inboxes.read(work, limit=1000, **options)


def rounds(bench, worklet):
    return [(each.role, each.text) for each in bench.conversations.rounds(worklet, limit=1000)]


def everything(bench, old):
    spans, points = bench.trace.read([old.shop, old.part, old.finished, old.watcher], worklet=None, after=0, limit=1000)
    return {
        "works": [(work.id, len(work.children)) for work in bench.works.forest()],
        "inboxes": bench.inbox.tallies(),
        # A restart begins a span for each running work that has none yet.
        "spans": sorted((span.name, span.end_ns) for span in spans if span.name != "work"),
        "open": sorted(span.work for span in spans if span.end_ns is None),
        "points": len(points),
        "rounds": [rounds(bench, f"{old.shop}-w{number}") for number in range(1, 6)],
        "metas": git(bench.metas.repository.folder, "ls-tree", "-r", "stack"),
    }


def test_the_hint_for_its_home_moves_a_team_in_as_typed(make_instance, old):
    instance = make_instance(HOME=str(old.home.parent))
    del instance.env["MEMORY_TALK_HOME"]
    before = contents(old.home)
    (commands,) = re.findall(r"`(export .*?)`", instance.run("server", "start").stderr)
    instance.home = old.home.with_name(".memory.talk-new")
    shell = ["bash", "-c", commands.replace("server start", "server start --port 0")]
    environment, instance.env["MEMORY_TALK_HOME"] = dict(instance.env), str(instance.home)
    moved = subprocess.run(shell, env=environment, capture_output=True, text=True)

    assert (moved.returncode, "Carried: users 3, layers 1" in moved.stdout) == (0, True), moved.stdout + moved.stderr
    assert contents(old.home) == before
    api = instance.client()
    assert [each.author for each in api.metas.history("card", "shop/重试")] == ["alice", "bob"]
    assert api.metas.read("incident", "ops/Outage").fields == {"severity": "high"}
    assert {hit.kind for hit in api.search("zebra42").hits} == {"round"}
    assert "shop/重试" in [hit.id for hit in api.search("thrice").hits]
    assert api.metas.status() == []
    assert not any(instance.json("import", "memorytalk")["carried"].values())
    with instance.http(api.auth.login("bob", PASSWORD).token) as bob:
        assert bob.post("/api/imports/memorytalk", json={"directory": str(old.home)}).status_code == 403


def test_metas_arrive_with_their_history_beside_those_that_are_here(bench, alice, old):
    for title, fact in (("Timeout", "Ten seconds"), ("Mine", "Already here")):
        bench.metas.write(bench.metas.address("card", title), Write(body=fact), create=True, by=alice)
    (old.home / "metas/shop/loose.md").write_text("Never committed")
    report = move_in(bench, old.home)

    folder = bench.metas.repository.folder
    for file in ("shop/notes.md", "shop/logo.png", "shop/manager.json", "draft.md", "shop/重试.card/readme.md"):
        assert (folder / file).read_bytes() == (old.home / "metas" / file).read_bytes()
    assert (folder / "shop/scan.pdf").read_bytes() == BINARY
    assert "Because" in (folder / "shop/How often.issue/positions/Twice.md").read_text()
    assert ((folder / "Mine.card").exists(), (folder / "shop/Gone.card").exists()) == (True, False)
    log = git(folder, "log", "stack", "--format=%an %s %b")
    for entry in ("admin [card] delete shop/Gone", f"alice [issue] write shop/How often Work: {old.part}"):
        assert entry in log
    assert [clash.path for clash in report.clashes] == ["Timeout"]
    assert {file.stem for file in folder.glob("Timeout.issue/positions/*")} == {"Ten seconds", "Thirty seconds"}
    assert [p.record for p in report.problems if "thinking" not in p.record] == ["metas/shop/loose.md"]
    git(folder, "fsck", "--strict")


def test_a_user_of_the_same_name_keeps_what_they_have_here_and_others_their_password(bench, old):
    bench.accounts.add("Alice", display_name="New Alice", password="another one", by=SYSTEM)
    report = move_in(bench, old.home)

    assert bench.accounts.sign_in("alice", "another one", address="").user.display_name == "New Alice"
    assert "user alice: They have a password here" in reasons(report)
    assert bench.works.get(old.shop).created_by == "Alice"
    for name, password in (("alice", PASSWORD), ("bob", "a wrong one"), ("carol", "")):
        with pytest.raises(Unauthorized):
            bench.accounts.sign_in(name, password, address="")
    for _ in ("with its hash", "with ours"):
        assert bench.accounts.sign_in("bob", PASSWORD, address="").user.display_name == "鲍勃"
    assert "==" not in (bench.settings.home.path / "users/bob.json").read_text()
    assert bench.accounts.sign_in("admin", PASSWORD, address="").user.role == "admin"


def test_works_keep_their_ids_columns_and_managers_and_worklets_start_again(bench, alice, old):
    move_in(bench, old.home)

    (shop, _) = bench.works.forest()
    assert [(work.id, work.status) for work in shop.children] == [(old.part, "running"), (old.finished, "archived")]
    assert bench.works.manager(old.part) == old.watcher
    columns = [(column.id, column.alias, column.collapsed) for column in bench.columns.all(old.shop)]
    assert columns == [("c3", "Agents", False), ("c1", "", True)]
    placed = [(worklet.scheme, worklet.column, worklet.state) for worklet in bench.worklets.all(old.shop)]
    assert placed == [(s, "c3", "exited") for s in ("claude", "codex", "http")] + [("bash", "c1", "exited")]
    assert bench.worklets.record(old.shop, "w4", closed_too=True).closed_at
    assert {place.worklet for place in bench.trace.open_places()} == {None}
    assert bench.worklets.reenter(old.shop, "w1", by=alice).alive
    assert bench.worklets.open(old.shop, "cat://", by=alice).id == f"{old.shop}-w6"


def test_inboxes_arrive_once_and_read_and_later_changes_are_routed(bench, alice, old):
    move_in(bench, old.home)

    assert [(item.subject, item.by) for item in inbox(bench, old.shop)] == [(i["subject"], i["by"]) for i in old.inbox]
    assert inbox(bench, old.shop, unread=True) == inbox(bench, None, unread=True) == []
    assert all(bench.metas.repository.resolve(item.sha) for item in inbox(bench, old.shop) if item.sha)
    bench.metas.write(bench.metas.address("card", "shop/New"), Write(body="News"), create=True, by=alice)
    assert [item.path for item in inbox(bench, old.shop, unread=True)] == ["shop/New"]


def test_rounds_arrive_with_secrets_masked_and_are_not_captured_as_news(bench, old):
    move_in(bench, old.home)

    assert rounds(bench, f"{old.shop}-w4") == [
        ("tool", "$ echo zebra$((6 * 7)) [masked]"),
        ("tool", "zebra42 [masked]"),
    ]
    asked, answered, called, *_ = bench.conversations.rounds(f"{old.shop}-w2", limit=1000)
    assert (asked.role, "cart total" in asked.text, answered.role, called.tool) == ("human", True, "assistant", "Bash")
    assert rounds(bench, f"{old.shop}-w3")
    bench.documents.catch_up()
    bench.capture.take_notes()
    assert bench.search.memories("cart total", limit=10, by=bench.accounts.owner("bob")).memories == []
    assert not [
        path for path, (_, data) in contents(bench.settings.home.path).items() if data and SECRET.encode() in data
    ]


def test_an_import_that_is_cut_short_ends_the_same_when_run_again(make_instance, old):
    with make_instance().workbench() as bench:
        move_in(bench, old.home)
        whole = everything(bench, old)

    def cut_short():
        raise KeyboardInterrupt

    for signal in (lambda b: b.works.changed, lambda b: b.trace.changed, lambda b: b.metas.repository.moved):
        instance = make_instance()
        with instance.workbench() as bench, pytest.raises(KeyboardInterrupt):
            signal(bench).connect(cut_short)
            move_in(bench, old.home)
        with instance.workbench() as bench:
            move_in(bench, old.home)
            bench.router.catch_up()
            assert everything(bench, old) == whole


def test_a_later_import_from_a_running_server_adds_only_what_is_new(bench, alice, old, programs_5_2):
    move_in(bench, old.home)
    ours = bench.worklets.open(old.shop, "cat://", by=alice)
    with home_5_2.serving(programs_5_2, old.home.parent) as call:
        later = call("POST", "/works", goal="Later", parent=old.shop)["id"]
        assert call("POST", f"/works/{old.shop}/worklets", uri="http://127.0.0.1/later")["id"] == ours.id
        call("PUT", "/metas/card/Timeout", files={"readme.md": "A minute"})
        assert (old.home / "works.db-wal").stat().st_size
        report = move_in(bench, old.home)

    assert [report.carried[kind] for kind in ("users", "commits", "works", "worklets", "rounds")] == [0, 1, 1, 1, 0]
    assert (report.clashes, bench.metas.repository.head.read("Timeout.card/readme.md")) == ([], b"A minute")
    assert [item.path for item in inbox(bench, old.shop)][len(old.inbox) :] == [later]
    assert {"cat://", "http://127.0.0.1/later"} <= {worklet.uri for worklet in bench.worklets.all(old.shop)}


def test_rows_that_are_only_in_a_write_ahead_log_arrive_and_it_stays_untouched(bench, old, tmp_path):
    crashed = tmp_path / "crashed"
    with closing(sqlite3.connect(old.home / "works.db", isolation_level=None)) as db:
        db.execute("UPDATE works SET goal = 'Only in the log', manager = ? WHERE id = ?", [old.part, old.shop])
        db.execute("UPDATE works SET manager = ? WHERE id = ?", [old.shop, old.watcher])
        shutil.copytree(old.home, crashed)
    before = contents(crashed)
    report = move_in(bench, crashed)

    assert bench.works.get(old.shop).goal == "Only in the log"
    assert contents(crashed) == before
    assert "would make a cycle" in reasons(report)


def test_a_layer_ahead_of_stack_is_mended_and_users_come_from_sqlite(bench, programs_5_2, tmp_path_factory):
    root = tmp_path_factory.mktemp("o")
    home = root / ".memory.talk"
    with home_5_2.serving(programs_5_2, root, MEMORY_TALK_STORE="sqlite") as call:
        call("POST", "/users", name="dave", password=PASSWORD)
        for path, is_lost in (("card/Buried", True), ("card/Kept", False), ("issue/Last", True)):
            call("POST", f"/metas/{path}", "dave", files={"readme.md": "Text"})
            if is_lost:
                git(home / "metas", "reset", "--hard", "stack~")
    before = contents(home)
    report = move_in(bench, home)

    assert (report.mended, report.problems, contents(home) == before) == (["card", "issue"], [], True)
    assert all(bench.metas.repository.head.entry(name) for name in ("Buried.card", "Kept.card", "Last.issue"))
    assert bench.accounts.sign_in("dave", PASSWORD, address="").user.name == "dave"
    assert not any(move_in(bench, home).carried.values())


def test_what_cannot_be_carried_is_listed_and_the_rest_arrives(bench, alice, old):
    bench.metas.layers.add(LAYER.replace("low, high", "minor, major"), by=alice)
    (old.home / "users/bob.json").write_text("{")
    (old.home / "users/me.json").write_text('{"name": "me"}')
    (old.home / "users/erin.json").write_text('{"name": "erin", "email": "none", "password": "md5$0"}')
    (old.home / "layers/broken.yaml").write_text("layer: [")
    (old.home / "worktrace.db").unlink()
    listed = reasons(move_in(bench, old.home))

    causes = "users/bob.json", "user me", "not an email", "unknown kind", "broken.yaml", "defined differently"
    assert [cause for cause in (*causes, "ops/Outage", "worktrace.db") if cause not in listed] == []
    assert bench.accounts.get("erin") and bench.metas.repository.head.entry("shop/重试.card")
    assert len(bench.worklets.all(old.shop)) == 4


@pytest.mark.parametrize("pattern", ["works.db", "worktrace.db", "metas/.git/objects/??/*", "metas/.git/refs/*/stack"])
def test_a_damaged_home_is_refused_before_anything_changes(bench, old, pattern):
    file = min(old.home.glob(pattern))
    file.chmod(0o600)
    os.truncate(file, file.stat().st_size // 2)
    with pytest.raises(Invalid, match="is damaged"):
        move_in(bench, old.home)
    assert ([user.name for user in bench.accounts.all()], bench.works.forest()) == (["admin"], [])
    assert list(bench.settings.home.path.glob(".draft-*")) == []


def test_only_a_home_of_its_kind_is_taken_and_only_from_admin(bench, old, tmp_path):
    with pytest.raises(NotFound, match="There is no"):
        move_in(bench, tmp_path / "nowhere")
    for path, cause in (
        (tmp_path, "not a home"),
        (old.home / "works.db", "not a home"),
        (bench.settings.home.path, "this"),
    ):
        with pytest.raises(Invalid, match=cause):
            move_in(bench, path)
    for actor in (Actor("alice", proof="session"), Actor("admin", proof="worklet"), Actor("admin", proof="tool")):
        with pytest.raises(Forbidden):
            bench.home_importer.merge(old.home, by=actor)
