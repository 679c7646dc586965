import asyncio
import queue
import threading
from contextlib import suppress

import pytest

from memorytalk.app.events.feed import Feed
from memorytalk.base.values.changes import Change
from memorytalk.errors import Unauthorized, Unreachable
from memorytalk.knowledge.briefing.receipts import Recipient
from memorytalk.server.http import events as route
from memorytalk.server.long_polls import LongPolls
from memorytalk.works.viewers import Presence
from tests.knowledge.metas.desk import Desk
from tests.support import git, make_repository


class Listener:
    def __init__(self, client, after=None):
        self._events = queue.Queue()
        threading.Thread(target=self._read, args=[client.events(after)], daemon=True).start()

    def _read(self, events):
        with suppress(Unreachable):  # The fixture kills the server.
            for event in events:
                self._events.put(event)
            self._events.put(None)

    def next(self):
        return self._events.get(timeout=30)

    def until(self, topic, **wanted):
        while not (vars((event := self.next()).change).items() >= {"topic": topic, **wanted}.items()):
            pass
        return event

    def until_the_end(self):
        return list(iter(self.next, None))


@pytest.fixture
def gather(bench):
    """Gives the changes since it was last called."""
    last = None

    def changes():
        nonlocal last
        bench.detectors.catch_up(bench.feed)
        events = bench.feed.after(last)
        last = events[-1].id if events else last
        return [event.change for event in events]

    with bench.feed.listening():
        changes()
        yield changes


def test_a_script_hears_of_commits_news_and_a_shells_life(server):
    api = server.client()
    work, listener = api.works.create("Ship").id, Listener(api)
    assert listener.next().change == Change(topic="reset")
    rev = server.json("meta", "write", "card", "shop/重试")["rev"]
    assert listener.until("metas").change == Change(topic="metas", layer="card", path="shop/重试", sha=rev)
    api.works.tell(work, "Hello")
    listener.until("inbox", work=work)
    shell = api.worklets.attach(work, "bash://").id
    listener.until("worklets", work=work, worklet=shell, state="idle")
    api.worklets.send(work, shell, "cat; exit")
    listener.until("worklets", worklet=shell, state="busy")
    server.tmux("send-keys", "-t", f"={shell}:", "C-d")
    listener.until("worklets", worklet=shell, state="exited")


@pytest.mark.slow
def test_a_stream_goes_on_from_an_id_but_not_across_a_restart(server):
    api = server.client()
    start = next(api.events()).id
    server.cli("meta", "write", "card", "Missed")
    listener = Listener(api, start)
    assert listener.until("metas").change.path == "Missed"
    server.cli("server", "restart")
    assert "reset" not in [event.change.topic for event in listener.until_the_end()]
    assert next(server.client().events(start)).change.topic == "reset"
    assert "ERROR" not in server.cli("server", "logs")


@pytest.mark.slow
def test_a_stream_is_unbuffered_documented_and_ends_with_its_key(server):
    key = server.client().auth.create_key()
    with server.http(key.token) as http, http.stream("GET", "/api/events") as reply:
        assert reply.headers["x-accel-buffering"] == "no"
        assert "topic" in http.get("/openapi.json").json()["components"]["schemas"]["Change"]["properties"]
        lines = reply.iter_lines()
        assert next(lines) == 'data: {"topic": "reset"}'
        server.cli("key", "revoke", key.id)
        assert "users" not in "".join(lines)
    with pytest.raises(Unauthorized):
        next(server.client(token=key.token).events())


def test_a_quiet_stream_is_pinged_and_a_burst_comes_in_one_piece(bench, alice, monkeypatch):
    monkeypatch.setattr(route, "_PING_SECONDS", 0.01)

    async def listen():
        pieces = (await route.stream_events(bench.feed, bench.accounts, alice, LongPolls())).body_iterator
        _, quiet = await anext(pieces), await anext(pieces)
        with bench.feed.listening():
            bench.feed.gather(lambda: [Change(topic="works"), Change(topic="inbox")])
        return quiet, await anext(pieces), await anext(pieces)

    quiet, burst, after = asyncio.run(listen())
    assert quiet == after == b": ping\n\n"
    assert burst.decode().splitlines()[::3] == ['data: {"topic": "works"}', 'data: {"topic": "inbox"}']


def test_each_kind_of_change_has_its_topic_and_reading_has_none(bench, alice, gather, tmp_path):
    work = bench.works.create("Ship", by=alice).id
    page = bench.worklets.open(work, "https://example.invalid", by=alice).id
    assert Change(topic="trace", work=work) in gather()
    for topic, change in [
        ("works", lambda: bench.columns.update(work, "c1", alias=None, collapsed=True, by=alice)),
        ("works", lambda: bench.works.set_manager(work, None, by=alice)),
        ("works", lambda: bench.works.viewers.touch(work, "admin")),
        ("works", lambda: bench.works.viewers.leave(work, "admin")),
        ("worklets", lambda: bench.worklets.set_collapsed(work, page, True)),
        ("worklets", lambda: bench.worklets.close(work, page, by=alice)),
        ("inbox", lambda: bench.works.tell(work, "Hello", by=alice)),
        ("inbox", lambda: bench.inbox.acknowledge(work, None)),
        ("users", lambda: bench.accounts.update("alice", display_name="Alice", by=alice)),
        ("users", lambda: bench.accounts.keys.create(tool=None, by=alice)),
        ("system", lambda: bench.projects.at(tmp_path)),
    ]:
        change()
        assert topic in [each.topic for each in gather()]
    bench.works.viewers.touch(work, "alice")
    bench.inbox.acknowledge(work, None)
    bench.watcher.poll()
    assert gather() == []


def test_a_look_that_expires_is_a_change(bench, alice, gather, monkeypatch):
    work = bench.works.create("Ship", by=alice).id
    gather()
    monkeypatch.setattr(Presence, "SECONDS", 0)
    assert gather() == [Change(topic="works", work=work)]


def test_a_card_that_goes_stale_is_a_change(bench, alice, gather, tmp_path):
    shop = make_repository(tmp_path / "shop")
    bench.projects.at(shop)
    Desk(bench, alice).write("card", "shop/About", "A project.", anchors="README")
    bench.anchors.check()
    gather()
    (shop / "README").write_text("Another project.")
    git(shop, "commit", "-am", "Change")
    bench.anchors.check()
    assert Change(topic="metas", layer="card", path="shop/About") in gather()


def test_a_receipt_names_its_work(bench, alice, gather):
    work = bench.works.create("Ship", by=alice).id
    gather()
    bench.receipts.resumed(Recipient(agent="claude", conversation="c", user="alice", work=work, worklet=None))
    assert gather() == [Change(topic="trace", work=work)]


def test_a_private_conversation_gives_the_bare_topic(bench, alice, gather):
    bench.chats.save("a model", [{"role": "user", "content": "Private"}], by=alice)
    assert [change for change in gather() if change.topic != "users"] == [Change(topic="memories")]


def test_repeats_come_once_and_an_id_that_cannot_be_followed_resets():
    feed, works, inbox = Feed(), Change(topic="works"), Change(topic="inbox")
    start = feed.after(None)[0].id
    feed.gather(lambda: [works])
    assert feed.after(start) == [], "nobody was listening"
    with feed.listening():
        feed.gather(lambda: [works, inbox, works])
        assert [event.change for event in feed.after(start)] == [inbox, works]
        feed.gather(lambda: [works] * Feed.KEPT)
    for last_id in (start, f"{start}99999", f"{start}²", start + "9" * 5000, "other-3", "-"):
        assert [event.change.topic for event in feed.after(last_id)] == ["reset"]
