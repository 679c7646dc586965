import os

import pytest
import sqlalchemy as sa

from memorytalk.agents.reading import transcripts
from memorytalk.agents.reading.values import ROUND_CHARACTERS
from memorytalk.errors import Invalid
from memorytalk.works.trace import conversations
from memorytalk.works.trace.store import END_REASON
from tests.support import all_at_once
from tests.works.trace.conftest import follow


@pytest.fixture
def restart(bench):
    def restart():
        bench.conversations = conversations.Conversations(
            bench.trace, bench.settings.home.path / "worklets", bench.projects.containing
        )

    return restart


def test_good_rounds_load_once_and_the_last_when_it_is_complete(chat, texts):
    chat.append(b"\xef\xbb\xbf")
    chat.ask("one\u2028line \ud800\0")
    chat.append(b'{"type": "from-the-future"}\r\nnot json\n[]\n\xff\xfe\n' + b"[" * 100_000 + b"\n")
    chat.result("start " + "x" * 5_000_000 + " end")
    last = chat.line("user", {"content": "最后"}, origin={"kind": "human"})
    chat.append(last[:-35])
    first, result = texts()
    assert first == "one\u2028line \ufffd\ufffd"
    assert (result[:5], result[-3:]) == ("start", "end")
    assert len(result) < ROUND_CHARACTERS + 100
    chat.append(last[-35:])
    assert texts() == [first, result, "最后"]


def test_a_line_too_long_to_hold_is_skipped(chat, texts, monkeypatch):
    monkeypatch.setattr(transcripts, "LINE_BYTES", 1000)
    chat.result("x" * 5000)
    chat.ask("Still here")
    assert texts() == ["Still here"]


def test_twenty_callers_at_once_store_each_round_once(bench, place, transcript, texts):
    chat, said = transcript("chat"), [f"Answer {number}" for number in range(300)]
    for text in said:
        chat.answer(text)

    def stop_hook(number):
        chat.follow(bench, place)
        bench.conversations.catch_up("chat" if number % 2 else None)
        return bench.conversations.unread_bytes()

    assert all_at_once(20, stop_hook) == [0] * 20
    assert texts() == said


def test_what_was_said_while_the_server_was_down_is_caught_up(bench, chat, texts, spans, restart):
    chat.ask("Before")
    bench.conversations.catch_up()
    restart()
    chat.answer("Meanwhile")
    assert bench.conversations.unread_bytes() > 0
    bench.conversations.catch_up()
    assert bench.conversations.unread_bytes() == 0
    assert texts() == ["Before", "Meanwhile"]
    assert [span.attributes[END_REASON] for span in spans("agent.turn")] == ["completed"]


def test_a_batch_that_cannot_commit_is_read_again(bench, chat, texts, spans):
    bench.trace.db.execute(sa.text("ALTER TABLE cursors RENAME TO away"))
    chat.ask("Hello")
    assert texts() == []
    bench.trace.db.execute(sa.text("ALTER TABLE away RENAME TO cursors"))
    assert texts() == ["Hello"]
    assert len(spans("agent.turn")) == 1


def test_a_file_that_is_replaced_truncated_or_deleted_repeats_nothing(chat, texts):
    chat.ask("One")
    assert texts() == ["One"]
    old = chat.path.read_bytes()
    chat.path.unlink()
    assert texts() == ["One"]
    chat.append(b"{}\n" + old)
    chat.ask("Two")
    assert texts() == ["One", "Two"]
    chat.path.write_bytes(b"")
    chat.ask("Three")
    assert texts() == ["One", "Two", "Three"]


@pytest.mark.slow
@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to(path)])
def test_what_is_not_a_file_holds_up_nobody(bench, transcript, chat, texts, make):
    make(transcript("odd").follow(bench, None).path)
    chat.ask("Hello")
    bench.conversations.catch_up()
    assert (texts(), bench.conversations.latest_turn("odd")) == (["Hello"], None)


def test_an_agent_without_a_reader_is_not_captured(bench, place, transcript, texts):
    (chat := transcript("chat")).ask("Hello")
    follow(bench, "other", "chat", chat.path, place=place, user="alice", project=None)
    assert texts() == []


def test_idle_conversations_cost_no_sql(bench, place, chat):
    chat.ask("Hello")
    bench.conversations.catch_up()
    statements = []
    with bench.trace.db.read() as connection:
        sa.event.listen(connection.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    chat.follow(bench, place)
    bench.conversations.catch_up()
    assert bench.conversations.latest_turn("chat").ended_ns is None
    assert statements == []


def test_a_silent_conversation_is_left_until_it_is_named_again(bench, place, chat, restart):
    chat.ask("Long ago")
    os.utime(chat.path, (0, 0))
    restart()
    bench.conversations.catch_up()
    chat.ask("Today")
    assert bench.conversations.unread_bytes() == 0
    chat.follow(bench, place)
    assert bench.conversations.unread_bytes() > 0


def test_a_resumed_conversation_goes_on_under_the_new_span(bench, place, chat, spans):
    chat.ask("Start")
    bench.conversations.catch_up()
    bench.trace.end(place, "exited", by=None)
    chat.call(command="read after the end")
    bench.conversations.catch_up()
    assert [span.name for span in spans() if span.end_ns is None] == ["work"]
    bench.trace.begin(place, {}, within=None, by="alice")
    chat.follow(bench, place).ask("Go on")
    bench.conversations.catch_up()
    assert [span.parent for span in spans("agent.session")] == [span.id for span in spans("worklet")]
    assert [span.parent for span in spans("agent.turn")] == [span.id for span in spans("agent.session")]


def test_a_new_conversation_in_a_worklet_ends_the_last_ones_session(bench, place, chat, transcript, spans, texts):
    chat.ask("Old")
    transcript("cleared").follow(bench, place).ask("New")
    assert texts() == ["Old", "New"]
    assert [span.attributes.get(END_REASON) for span in spans("agent.session")] == ["replaced", None]


def test_an_interruption_ends_the_turn_and_its_tool(bench, chat, spans):
    chat.ask("Start")
    chat.call(command="sleep 100")
    chat.append(chat.line("user", {"content": [{"type": "text", "text": "[Request interrupted by user]"}]}))
    assert bench.conversations.latest_turn("chat").ended_ns
    assert [span.attributes[END_REASON] for span in spans("agent.turn") + spans("agent.tool")] == ["interrupted"] * 2


def test_rounds_page_in_both_directions(bench, place, chat):
    for text in "abcde":
        chat.ask(text)

    def page(**cursor):
        return {round.text: round.id for round in bench.conversations.rounds(place.worklet, limit=2, **cursor)}

    earlier = page(before=page()["d"])
    assert (list(page()), list(earlier), list(page(after=earlier["b"]))) == (["d", "e"], ["b", "c"], ["c", "d"])
    with pytest.raises(Invalid, match="not a round's id"):
        page(after="9" * 30)
