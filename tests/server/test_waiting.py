from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection


def test_waiting_readers_wake_for_messages_commits_and_trace_points(shared):
    api = shared.client()
    told, managing = (api.works.create(goal).id for goal in ("Told", "Managing"))
    shared.cli("meta", "manager", "shop", "--set", managing)
    seq = api.works.trace(told).seq
    with ThreadPoolExecutor() as pool:
        inboxes = [pool.submit(api.works.inbox, work, wait=60) for work in (told, managing)]
        trace = pool.submit(api.works.trace, told, after=seq, wait=60)
        shared.cli("meta", "write", "card", "shop/retries")
        api.works.tell(told, "Hello")
        api.works.update(told, goal="Renamed")
        assert [inbox.result(30)[0].layer for inbox in inboxes] == ["message", "card"]
        assert "work.renamed" in str(trace.result(30).logs)


def test_a_wait_that_runs_out_gives_nothing_new(shared):
    api = shared.client()
    work = api.works.create("Quiet").id
    seq = api.works.trace(work).seq
    assert api.works.inbox(work, wait=0.05) == []
    assert api.works.trace(work, after=seq, wait=0.05).seq == seq


def test_a_stopping_server_answers_those_who_wait(server):
    api = server.client()
    work, token = api.works.create("Quiet").id, api.auth.create_key().token
    with closing(HTTPConnection(server.url.removeprefix("http://"), timeout=60)) as waiter:
        waiter.request("GET", f"/api/works/{work}/inbox?wait=600", headers={"Authorization": f"Bearer {token}"})
        server.cli("server", "stop")
        assert waiter.getresponse().status == 200
    assert "ERROR" not in server.cli("server", "logs")
