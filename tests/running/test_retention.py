import time

import pytest
import sqlalchemy as sa

from memorytalk.knowledge.metas.store import Write
from memorytalk.works.trace import retention
from memorytalk.works.trace.store import Place, Trace
from memorytalk.works.trace.tables import rounds

DAY = 24 * 3600


@pytest.fixture
def instance(make_instance):
    return make_instance(MEMORY_TALK_TRACE_DAYS="30")


@pytest.fixture
def later(bench, monkeypatch):
    """Lets days pass, and retention do its work. Gives how many steps that took."""

    def wait(days):
        bench.conversations.catch_up()
        bench.documents.catch_up()
        now, now_ns = time.time, time.time_ns
        monkeypatch.setattr(time, "time", lambda: now() + days * DAY)
        monkeypatch.setattr(time, "time_ns", lambda: now_ns() + days * DAY * 10**9)
        return len(list(iter(bench.retention.step, False)))

    return wait


def talk(chat, subject):
    chat.ask(f"Where is the {subject}?")
    chat.call(command="ls")
    chat.result("hangar")
    chat.answer("Here")


def found(bench, word):
    return [hit.snippet for hit in bench.search(word, limit=10).hits]


def test_by_default_nothing_is_ever_too_old(make_instance):
    with make_instance().workbench() as bench:
        assert (bench.trace.horizon_ns(), bench.retention.step()) == (0, False)


def test_what_is_old_leaves_the_trace_and_the_index(bench, instance, alice, work, chat, texts, spans, later):
    talk(chat, "zeppelin")
    bench.works.claim(work, by=alice)
    later(20)
    assert found(bench, "zeppelin")
    talk(chat, "glider")
    later(20)
    assert (len(texts()), found(bench, "zeppelin"), found(bench, "glider")) == (4, [], ["Where is the glider?"])
    assert [span.name for span in spans()] == ["work", "worklet", "agent.session", "agent.turn", "agent.tool"]
    assert bench.trace.read([work], worklet=None, after=0, limit=100)[1] == []
    assert [file.name for file in instance.home.glob("*.db*") if b"zeppelin" in file.read_bytes()] == []


def test_it_goes_a_batch_at_a_time(bench, chat, later, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    for number in range(5):
        talk(chat, number)
    assert later(40) > 10
    assert bench.trace.db.rows(sa.select(rounds.c.text)) == [("",)]


def test_a_conversation_goes_on_after_all_of_it_has_gone(bench, alice, work, place, chat, texts, spans, later):
    talk(chat, "zeppelin")
    last = bench.conversations.rounds(place.worklet, limit=1)[0].id
    bench.trace.end(place, "exited", by=None)
    seq = bench.work_actions.read_trace(work, subtree=True, worklet=None, after=0, limit=100).seq
    later(40)
    assert ([span.name for span in spans()], texts()) == (["work", "worklet"], [])
    assert Trace(bench.trace.db).next_seq() > int(seq)
    assert bench.conversations.latest_turn("chat").ended_ns
    bench.trace.begin(place, {}, within=Place(work), by="alice")
    talk(chat, "glider")
    assert int(bench.conversations.rounds(place.worklet, limit=10)[0].id) > int(last)
    assert found(bench, "glider")
    assert {span.parent for span in spans()} <= {None, *(span.id for span in spans())}


def test_an_open_turn_outlives_the_horizon_and_still_ends(chat, spans, texts, later):
    chat.ask("Take your time")
    chat.call(command="sleep")
    later(40)
    assert [span.end_ns for span in spans()] == [None] * 5
    chat.result("Awake")
    chat.answer("Done")
    assert texts() == ["Awake", "Done"]
    assert spans("agent.turn")[0].end_ns


def test_nothing_comes_back_from_a_rewritten_or_copied_transcript(bench, place, chat, transcript, texts, spans, later):
    talk(chat, "zeppelin")
    later(40)
    chat.path.write_bytes(b"\n" + chat.path.read_bytes())
    assert texts() == []
    (fork := transcript("fork")).append(chat.path.read_bytes())
    fork.follow(bench, place)
    assert (texts(), spans("agent.turn"), found(bench, "zeppelin")) == ([], [], [])
    assert bench.conversations.latest_turn("fork")


def test_why_says_that_a_cited_round_is_missing(bench, alice, chat, later):
    chat.ask("Where is the zeppelin?")
    chat.answer("Here")
    bench.conversations.catch_up()
    write = Write(fields={"sources": ["round:1", "round:2"]}, body="It is in the hangar.")
    bench.metas.write(bench.metas.address("card", "hangar"), write, create=True, by=alice)
    later(40)
    assert [source.state for source in bench.stories.why("hangar", by=alice).sources] == ["missing", "missing"]
