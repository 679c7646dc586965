import json
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import pytest

from memorytalk.app.backup.archive import reading, writing
from memorytalk.app.backup.locks import holding_all
from memorytalk.app.backup.restore import restore
from memorytalk.app.backup.rows import dump
from memorytalk.app.home.stores import open_stores
from memorytalk.base.actor import SYSTEM
from memorytalk.base.sql import Database, SqliteFile
from memorytalk.knowledge.metas.sync.ledger import Ledger
from memorytalk.works.tables import hosts
from tests.app.backup.homes import everything_in, write_card
from tests.support import git, wait_until


def test_everything_goes_from_files_to_postgresql_to_sqlite_and_back(bench, team, make_instance, postgres_url):
    original = everything_in(bench)
    for variables in (
        {"MEMORY_TALK_DATABASE_URL": postgres_url},
        {"MEMORY_TALK_STORE": "sqlite"},
        {"MEMORY_TALK_STORE": "fs"},
    ):
        copy = make_instance(**variables)
        restore(copy.settings, team.archive)
        with copy.workbench() as restored:
            assert everything_in(restored) == original
            restored.backups.create(team.archive, by=SYSTEM)

            assert restored.accounts.sign_in("alice", "correct horse", address="").user.name == "alice"
            assert restored.accounts.bearer(team.token).name == "alice"
            restored.router.catch_up()
            assert restored.inbox.count_unread(None) == 4  # One for each card.
            assert restored.works.tell(team.parent, "Next", by=SYSTEM).id == len(original["works", "inbox"]) + 2
            assert len(restored.metas.checkout.edited_files()) == 3
            assert len(restored.metas.catalog.history(restored.metas.address("card", "shop/retries"))) == 1
            assert {finding.status for finding in restored.storage_checks.check(by=SYSTEM)} == {"ok"}


def test_a_backup_among_writers_is_of_one_moment(bench, make_instance, tmp_path):
    done = threading.Event()

    def in_step():
        for number in count():
            write_card(bench, f"steps/{number}", "One more.")
            bench.router.catch_up()
            work = bench.works.create(f"Step {number}", by=SYSTEM).id
            bench.accounts.keys.issue("admin", "personal", work=work)
            if done.is_set():
                return

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(in_step)
        try:
            wait_until(lambda: bench.inbox.count_unread(None))
            archives = [bench.backups.create(tmp_path / f"{number}.tar", by=SYSTEM) for number in range(3)]
        finally:
            done.set()
        writer.result()
    for number, archive in enumerate(archives):
        restore((copy := make_instance()).settings, tmp_path / f"{number}.tar")
        with copy.workbench() as restored:
            cards = len(restored.metas.repository.head.entry("steps"))
            told, works = restored.inbox.count_unread(None), len(restored.works.created_by(SYSTEM.name))
            assert cards >= told >= works >= len(restored.stores.accounts.load_keys()) >= cards - 1
            restored.router.catch_up()
            assert (restored.inbox.count_unread(None), archive.hand_edits) == (cards, 0)
            assert git(restored.metas.repository.folder, "status", "--short") == ""


def test_all_locks_are_had_even_when_a_writer_takes_them_the_other_way_round():
    first, second = threading.Lock(), threading.Lock()

    def backwards():
        wait_until(first.locked)
        with first:
            second.release()

    second.acquire()
    with ThreadPoolExecutor() as pool:
        pool.submit(backwards)
        with holding_all([first, second]):
            assert first.locked() and second.locked()


def test_an_archive_from_an_older_migration_is_upgraded(team, make_instance, tmp_path):
    db = Database("trace", SqliteFile(tmp_path / "old.db"), version="0001")
    with db.write() as connection:
        connection.exec_driver_sql("INSERT INTO points VALUES (99, NULL, 'old', 'w', NULL, 'ancient', 7, '{}')")
    with reading(team.archive) as new, writing(tmp_path / "old.tar") as old, db.snapshot() as snapshot:
        manifest = json.load(new.open("manifest.json")) | {"hand_edits": {}}
        manifest["versions"]["trace"], manifest["rows"]["trace"] = "0001", dump("trace", snapshot, old)
        others = [f"records/{name}" for name in new.names_under("records") if not name.startswith("trace/")]
        for name in ("metas.pack", *others):
            old.add(name, new.open(name))
        old.add("manifest.json", [json.dumps(manifest).encode()])
    restore((copy := make_instance()).settings, tmp_path / "old.tar")
    with copy.workbench() as restored:
        assert (restored.trace.touched_by("ancient"), restored.conversations.stored.count("c")) == ({"w": 7}, 0)


@pytest.mark.slow
@pytest.mark.parametrize("shares_socket", [False, True])
def test_a_restored_home_leaves_the_originals_sessions_alone(bench, instance, make_instance, tmp_path, shares_socket):
    work = bench.works.create("Keep running", by=(admin := bench.accounts.owner(None))).id
    worklet = bench.worklets.open(work, f"bash://{tmp_path}", by=admin).id
    bench.backups.create(tmp_path / "live.tar", by=SYSTEM)
    copy = make_instance(**{"MEMORY_TALK_TMUX_SOCKET": instance.settings.tmux_socket} if shares_socket else {})
    restore(copy.settings, tmp_path / "live.tar")
    with copy.workbench() as restored:
        assert restored.worklets.get(work, worklet).state == "exited"
        assert restored.accounts.keys.visible_to(admin) == []
        assert restored.worklets.reenter(work, worklet, by=admin).alive
        restored.worklets.close(work, worklet, by=admin)
    assert bench.worklets.get(work, worklet).alive


@pytest.mark.slow
def test_the_commands_work_with_the_server_running_or_stopped(server, make_instance):
    server.client().metas.write("card", "shop/retries", body="Page the walrus.")
    running = server.json("backup", "running.tar")
    assert stat.S_IMODE((server.root / "running.tar").stat().st_mode) == 0o600
    refused = server.run("restore", "running.tar")
    assert (refused.returncode, "already runs" in refused.stderr) == (1, True)
    server.kill()
    assert server.json("backup", "stopped.tar")["revision"] == running["revision"]

    copy = make_instance(MEMORY_TALK_WORKS_DB=str(server.root / "elsewhere/works.db"))
    assert "server start" in copy.cli("restore", server.root / "stopped.tar")
    assert (server.root / "elsewhere/works.db").exists()
    assert [hit.id for hit in copy.start().client().search("walrus").hits] == ["shop/retries"]


def test_a_restored_home_keeps_its_hosts_and_what_sync_knows_but_not_its_folder_on_a_host(
    bench, make_instance, tmp_path
):
    host = {"name": "box", "destination": "127.0.0.1", "port": 9, "options": ["A=b"], "instance": "original"}
    bench.stores.databases["works"].execute(hosts.insert().values(host))
    (ledger := Ledger(stand_ins={"card": {"held": "stand-in"}})).save(bench.metas.repository.git.path)
    git(bench.metas.repository.folder, "config", "memorytalk.remote", tmp_path)
    bench.backups.create(tmp_path / "hosts.tar", by=SYSTEM)
    restore((copy := make_instance()).settings, tmp_path / "hosts.tar")
    with closing(open_stores(copy.settings)) as stores:
        row = stores.databases["works"].row(hosts.select())
    assert [name for name, value in host.items() if getattr(row, name) != value] == ["instance"]
    assert Ledger.load(str(copy.home / "metas/.git")) == ledger
    assert git(copy.home / "metas", "config", "memorytalk.remote") == str(tmp_path)
