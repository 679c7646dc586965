import json
import random
import sqlite3
from contextlib import closing

import pytest

from memorytalk.base.actor import SYSTEM
from tests.app.backup.homes import write_card
from tests.support import git


def broken(bench):
    findings = [finding for finding in bench.storage_checks.check(by=SYSTEM) if finding.status == "broken"]
    assert all(finding.hint for finding in findings)
    return {finding.check: finding.detail for finding in findings}


def searchable(bench):
    sql = "SELECT key FROM documents JOIN texts USING (id) WHERE kind = 'meta' AND text != ''"
    return bench.documents.query(lambda db: [row[0] for row in db.execute(sql)])


def overwrite(file, start):
    with file.open("r+b") as opened:
        opened.seek(start)
        opened.write(random.Random(0).randbytes(max(file.stat().st_size - start, 0)))


DAMAGE = {
    "deleted": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "cut": lambda file: file.write_bytes(file.read_bytes()[:10_000]),
    "overwritten": lambda file: overwrite(file, 0),
    "garbled within": lambda file: overwrite(file, 8192),
}


@pytest.mark.parametrize("running", [False, True])
def test_a_lost_or_damaged_index_heals_by_itself(instance, running):
    with instance.workbench() as bench:
        write_card(bench, "shop/retries", "Page the walrus.")
    for name, damage in DAMAGE.items():
        with instance.workbench() as bench:
            assert (searchable(bench), broken(bench)) == (["shop/retries"], {}), f"before: {name}"
            if running:
                bench.index.scrub()
                damage(bench.index.path)
                bench.index.run(lambda db: db.execute("PRAGMA shrink_memory"))
                assert searchable(bench) == ["shop/retries"], name
        if not running:
            damage(bench.index.path)
    with instance.workbench() as bench:
        assert searchable(bench) == ["shop/retries"]


@pytest.mark.parametrize("table", ["commits", "objects", "documents"])
def test_an_index_that_disagrees_with_the_history_is_found_and_rebuilt(bench, table):
    write_card(bench, "shop/retries", "Page the walrus.")
    bench.documents.catch_up()
    write_card(bench, "shop/later", "To be behind is no fault.")
    assert broken(bench) == {}
    bench.index.run(lambda db: db.execute(f"DELETE FROM {table}"))
    assert list(broken(bench)) == ["index"]
    assert bench.storage_checks.rebuild_index(by=SYSTEM).status == "ok"
    assert sorted(searchable(bench)) == ["shop/later", "shop/retries"]


def test_damage_to_the_repository_and_to_each_database_is_named(bench):
    write_card(bench, "shop/retries", "Page the walrus.")
    metas, home = bench.metas.repository.folder, bench.settings.home.path
    git(metas, "branch", "--force", "layer/card", "layer/card~1")
    assert "layer/card" in broken(bench)["repository"]

    blob = git(metas, "rev-parse", "stack:shop/retries.card/readme.md")
    (metas / ".git/objects" / blob[:2] / blob[2:]).unlink()
    (home / "memories.db").unlink()
    bench.trace.db.scrub()
    overwrite(home / "worktrace.db", 8192)
    with closing(sqlite3.connect(home / "works.db")) as db, db:
        db.execute("UPDATE works_version SET version_num = '9999'")
    found = broken(bench)
    assert set(found) == {"repository", "works database", "trace database", "memories database"}
    assert blob in found["repository"] and "9999" in found["works database"]


@pytest.mark.slow
def test_doctor_rebuilds_while_the_server_runs_and_checks_when_it_does_not(server):
    server.client().metas.write("card", "shop/retries", body="Page the walrus.")
    assert server.client().search("walrus").hits
    with closing(sqlite3.connect(server.home / "index.db")) as db, db:
        db.execute("DELETE FROM documents")
    assert server.run("doctor").returncode == 1
    assert server.json("doctor", "--rebuild-index")["ok"] and server.client().search("walrus").hits

    server.kill()
    (server.home / "works.db").unlink()
    result = server.run("doctor", "--json")
    assert (result.returncode, "works.db is missing" in json.loads(result.stdout)["checks"][-1]["detail"]) == (1, True)
    assert not (server.home / "works.db").exists()
