import json

import pytest

from memorytalk.base.files import write_atomically
from memorytalk.base.missed_hook import MISSED_HOOKS
from memorytalk.errors import DatabaseDown, PlatformFailure
from tests.support import all_at_once, wait_until
from tests.support.postgres import PASSWORD
from tests.works.trace.conftest import chat, place, texts, transcript, work  # noqa: F401


def test_the_server_names_a_dead_database_and_goes_on_when_it_is_back(server, postgres):
    api = server.client()
    kept = api.works.create("Before the crash").id
    with server.http(api.auth.create_key().token) as http:
        with postgres.down():
            with pytest.raises(PlatformFailure, match="Cannot reach the PostgreSQL database"):
                api.works.create("During the outage")
            for reply in (http.get("/api/works"), http.get("/v1/memories")):
                assert reply.status_code >= 500
                assert "Cannot reach the PostgreSQL database" in reply.json()["message"]
            assert http.get("/api/works", headers={"Authorization": "Bearer wrong"}).status_code == 401
            wait_until(lambda: "will be tried again" in server.settings.home.log.read_text(), "the log to tell")
        later = api.works.create("After the crash").id
        assert [each["id"] for each in http.get("/api/works").json()["data"]] == [kept, later]
        assert PASSWORD not in http.get("/api/system/info").text + server.settings.home.log.read_text()


def test_a_start_on_a_dead_database_fails_with_the_cause(instance, postgres):
    with postgres.down():
        result = instance.run("server", "start", "--port", "0")
    assert result.returncode != 0
    assert "Cannot reach the PostgreSQL database" in result.stderr
    assert PASSWORD not in result.stdout + result.stderr


def test_a_write_that_is_cut_off_leaves_nothing_behind(bench, alice, postgres):
    with pytest.raises(PlatformFailure, match="Cannot reach"), bench.works.changing():
        bench.works.create("Half done", by=alice)
        with postgres.down():
            bench.works.create("The other half", by=alice)
    assert bench.works.forest() == []


def test_a_conversation_is_stored_once_across_an_outage_and_a_lost_answer(bench, postgres, chat, texts):  # noqa: F811
    def lose_the_answer():
        raise DatabaseDown("The connection broke after the commit.")

    chat.ask("Said in the outage")
    with postgres.down():
        bench.conversations.catch_up(chat.path.stem)
    with bench.trace.changed.connected(lose_the_answer):
        bench.conversations.catch_up(chat.path.stem)
    assert texts() == ["Said in the outage"]


def test_a_crowd_of_readers_shares_a_few_connections(bench, postgres):
    db, backends = bench.stores.databases["works"], "SELECT count(*) FROM pg_stat_activity WHERE query = 'SELECT 42'"

    def read(_):
        with db.read() as connection:
            connection.exec_driver_sql("SELECT 42")
            return postgres.sql(backends)[0][0]

    assert 1 <= max(all_at_once(30, read)) <= 8


def test_a_worklet_never_sees_the_password(bench, alice, instance):
    instance.program("dump", 'env > "$HOME/seen.part"; mv "$HOME/seen.part" "$HOME/seen"; exec sleep 60')
    bench.worklets.open(bench.works.create("Look", by=alice).id, f"dump://{instance.root}", by=alice)
    wait_until((instance.root / "seen").exists, "the worklet to start")
    assert PASSWORD not in (instance.root / "seen").read_text() + instance.tmux("show-environment", "-g")


def test_a_hooks_note_is_kept_through_an_outage(bench, alice, instance, postgres, transcript):  # noqa: F811
    said = transcript("late")
    said.ask("Said in the outage")
    payload = {"hook_event_name": "SessionStart", "session_id": "late", "transcript_path": str(said.path)}
    note = {"agent": "claude", "worklet": None, "work": None, "user": alice.name, "payload": payload}
    write_atomically(instance.home / MISSED_HOOKS / "note.json", json.dumps(note))
    with postgres.down(), pytest.raises(DatabaseDown):
        bench.registry.replay_missed()
    bench.watcher.poll()
    assert (bench.registry.missed(), bench.conversations.stored.count("late")) == ([], 1)


def test_a_change_from_before_an_outage_is_announced_after_it(bench, alice, postgres, work):  # noqa: F811
    with bench.feed.listening():
        bench.detectors.catch_up(bench.feed)
        [start] = bench.feed.after(None)
        bench.works.tell(work, "Hello", by=alice)
        with postgres.down(), pytest.raises(DatabaseDown):
            bench.detectors.catch_up(bench.feed)
        bench.detectors.catch_up(bench.feed)
    assert [(event.change.topic, event.change.work) for event in bench.feed.after(start.id)] == [("inbox", work)]
