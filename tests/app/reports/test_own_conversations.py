"""Conversations outside works are their owner's in full. Everyone else learns who, which project and how many."""

import json
import time
from contextlib import closing
from dataclasses import asdict, replace

import pytest

from memorytalk.agents.reading.events import Said, TokensUsed, TurnEnded, TurnStarted
from memorytalk.base.actor import SYSTEM
from memorytalk.base.sql import Database
from memorytalk.base.sql.sqlite import SqliteFile
from memorytalk.base.values.conversations import ConversationCount
from memorytalk.base.values.report import Effort
from memorytalk.errors import Forbidden, Invalid, NotFound
from memorytalk.knowledge.metas.store import Write
from memorytalk.works.trace.private_turns import PrivateTurns
from memorytalk.works.trace.recorder import Recorder, RecorderState
from memorytalk.works.trace.rounds import Provenance
from memorytalk.works.trace.store import Place
from memorytalk.works.trace.tables import rounds
from tests.support import ROOT, make_repository
from tests.support.worktrees import commit
from tests.works.trace.conftest import Transcript, follow, read_transcripts

PROMPT, OLD = "Plan the zeppelin surprise party", "Amounts are cents."
ALICES_ONE = [ConversationCount(user="alice", project="shop", conversations=1)]
SECOND = 10**9


@pytest.fixture
def bob(bench):
    return bench.accounts.owner(bench.accounts.add("bob", by=SYSTEM).name)


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "shop")


@pytest.fixture
def card(bench, alice):
    def write(body, *, create=False):
        address = bench.metas.address("card", "money")
        bench.metas.write(address, Write(body=body, fields={"pinned": True}), create=create, by=alice)

    write(OLD, create=True)
    return write


@pytest.fixture
def talk(bench, shop, tmp_path, card):
    """Start or resume a conversation, and have one turn in it."""

    def talk(name, prompt, *, by, edit=None):
        chat = Transcript(tmp_path / f"{name}.jsonl")
        place = {"session_id": name, "cwd": str(shop), "transcript_path": str(chat.path)}
        source = "resume" if chat.path.exists() else "startup"
        bench.hooks.handle("claude", place | {"hook_event_name": "SessionStart", "source": source}, by=by)
        bench.hooks.handle("claude", place | {"hook_event_name": "UserPromptSubmit", "prompt": prompt}, by=by)
        chat.ask(prompt)
        if edit:
            call = {"type": "tool_use", "id": "w", "name": "Write", "input": {"file_path": str(shop / edit)}}
            chat.append(chat.line("assistant", {"content": [call]}))
        chat.answer("Done.")
        bench.conversations.catch_up()

    return talk


def strangers(bench, alice, bob):
    work = bench.works.create("Ship", by=alice).id
    return [bob, bench.accounts.owner("admin"), bench.accounts.actor_in_work(replace(alice, through_agent=True), work)]


def says_nothing_private(value):
    return not any(word in json.dumps(value, default=asdict) for word in ("zeppelin", "chat-one", "party.py"))


def test_a_person_lists_and_reads_their_own(bench, alice, bob, talk):
    talk("chat-one", PROMPT, by=alice)
    talk("chat-two", "修一下重试", by=alice)
    talk("chat-bob", "Mine", by=bob)
    talk("chat-one", "And the cake", by=alice)
    own = bench.own_conversations

    listed = [(each.id, each.title, each.turns, each.projects) for each in own.latest(by=alice)]
    assert listed == [("chat-one", PROMPT, 2, ["shop"]), ("chat-two", "修一下重试", 1, ["shop"])]
    assert [each.id for each in own.latest(project="shop", limit=1, offset=1, by=alice)] == ["chat-two"]
    first, *rest = own.rounds("-one", limit=10, by=alice)
    assert [first.text, *(each.text for each in rest)] == [PROMPT, "Done.", "And the cake", "Done."]
    assert own.rounds("chat-one", limit=10, after=first.id, by=alice) == rest
    assert own.receipts("chat-one", limit=10, by=alice)[-1].items[0].path == "money"
    with pytest.raises(Invalid, match=r"matches chat-one, chat-two\.$"):
        own.rounds("chat", limit=10, by=alice)
    for odd in ("", "%", "a\0b", "chat-bob"):
        with pytest.raises(NotFound):
            own.receipts(odd, limit=10, by=alice)


def test_nobody_else_reads_them(bench, alice, bob, talk):
    talk("chat-one", PROMPT, by=alice)
    own, (_, admin, agent) = bench.own_conversations, (others := strangers(bench, alice, bob))
    assert own.latest(by=bob) == own.latest(by=admin) == []
    for refused in (agent, replace(alice, proof="tool")):
        with pytest.raises(Forbidden):
            own.latest(by=refused)
    for reader in (own.rounds, own.receipts):
        with pytest.raises(Forbidden):
            reader("chat-one", limit=10, by=replace(alice, proof="tool"))
        for other in others:
            with pytest.raises(NotFound):
                reader("chat-one", limit=10, by=other)


def test_what_an_allowed_agent_reads_is_masked_in_its_work(bench, alice, talk):
    talk("chat-one", PROMPT, by=alice)
    work = bench.works.create("Ship", by=alice).id
    agent = replace(alice, through_agent=True, work=work, private_in_works=True)
    assert bench.own_conversations.rounds("chat-one", limit=10, by=agent)[0].text == PROMPT
    assert "zeppelin" not in bench.trace.withheld.without(work, PROMPT)


def test_of_one_that_moved_a_teammate_reads_only_the_works_part(bench, alice, bob, talk, card):
    work, own = bench.works.create("Ship", by=alice).id, bench.own_conversations
    talk("chat", PROMPT, by=alice)
    card("Amounts are decimals.")
    talk("chat", "Inside", by=replace(alice, work=work))
    talk("chat", "The zeppelin again", by=alice)

    assert [each.text for each in own.rounds("chat", limit=10, by=bob)] == ["Inside", "Done."]
    assert {each.work for each in own.receipts("chat", limit=10, by=bob)} == {work}
    assert len(own.rounds("chat", limit=10, by=alice)) == 6
    assert [each.turns for each in own.latest(by=alice)] == [2]
    assert [(each.turns, each.private_turns) for each in bench.reports.report("1d", by=bob).people] == [(3, 2)]
    assert bench.fallouts.of("money", by=alice).conversations[0].corrected_at


def test_a_report_has_them_in_full_for_their_owner_and_counts_them_for_others(bench, alice, bob, talk):
    talk("chat-one", PROMPT, by=alice)
    talk("chat-one", "And the zeppelin cake", by=alice)
    mine = bench.reports.report("1d", by=alice)
    assert [(each.title, each.turns) for each in mine.conversations] == [(PROMPT, 2)]
    assert (mine.other_conversations, mine.people[0].turns) == ([], 2)
    assert "And the zeppelin cake" in mine.helping.unanswered
    for other in strangers(bench, alice, bob):
        theirs = bench.reports.report("1d", by=other)
        assert (theirs.other_conversations, theirs.projects[0].turns) == (ALICES_ONE, 2)
        assert says_nothing_private(theirs)


def test_time_and_tokens_are_the_owners_and_a_killed_turn_does_not_run_on(bench, alice, bob, tmp_path):
    follow(bench, "claude", "c", tmp_path / "c.jsonl", place=None, user="alice", project="shop")
    start, long_ago = time.time_ns() - 7200 * SECOND, time.time_ns() - 200_000 * SECOND
    for subagent in (None, "helper"):
        of = Provenance(conversation="c", subagent=subagent, work=None, worklet=None, user="alice", project="shop")
        recorder = Recorder(bench.trace, "claude", of, RecorderState())
        for at in (long_ago, start, start + 3600 * SECOND):
            for event in (TurnStarted(at), Said(at, "human", "Go"), TokensUsed(at + 10 * SECOND, "m", 100, 10, 60, 0)):
                recorder.record(event)
        recorder.record(TurnEnded(at + 30 * SECOND, "completed"))

    mine = Effort(name="shop", turns=2, seconds=40, input_tokens=400, output_tokens=40)
    assert bench.reports.report("1d", by=alice).projects == [mine]
    counted = replace(mine, seconds=0, input_tokens=0, output_tokens=0, private_turns=2)
    assert bench.reports.report("1d", by=bob).projects == [counted]
    bench.conversations.move_project("shop", "store")
    assert bench.own_conversations.latest(by=alice)[0].projects == ["store"]


def test_fallout_and_why_follow_the_same_rule(bench, alice, bob, talk, card, shop):
    talk("chat-one", PROMPT, by=alice, edit="party.py")
    commit(shop, {"party.py": "cents = 1\n"})
    assert bench.fallouts.of("money", by=bob).is_empty
    card("Amounts are decimals.")

    mine = bench.fallouts.of("money", by=alice)
    (told,) = mine.conversations
    assert (told.conversation, told.title, told.told, told.corrected_at) == ("chat-one", PROMPT, OLD, None)
    assert (told.changes.files, told.changes.landed, mine.other_conversations) == (["party.py"], True, [])
    assert [use.conversation for use in bench.stories.why("money", by=alice).uses] == ["chat-one"]
    for other in strangers(bench, alice, bob):
        theirs, story = bench.fallouts.of("money", by=other), bench.stories.why("money", by=other)
        assert theirs.other_conversations == story.other_conversations == ALICES_ONE
        assert theirs.conversations == story.uses == []
        assert "alice, in shop: 1 conversation" in theirs.text and "alice, in shop: 1 conversation" in story.text
        assert says_nothing_private([theirs, story])

    (news,) = bench.inboxes.read(bench.fallouts.revisit("money", by=alice).id, limit=1)
    assert "alice, in shop: 1 conversation" in news.subject and says_nothing_private(news)


def test_turns_from_before_an_upgrade_are_counted(tmp_path):
    said = [("human", None, 0), ("assistant", None, 5), ("human", "w", 10), ("human", None, 20), ("tool", None, 27)]
    with closing(Database("trace", SqliteFile(tmp_path / "trace.db"), version="0006")) as db:
        for role, work, second in said:
            place = {"conversation": "c", "user": "alice", "project": "shop", "work": work}
            db.execute(rounds.insert().values(role=role, time_ns=second * SECOND, automatic=False, text="x", **place))
        db.upgrade()
        assert [(row.turns, row.ms) for row in PrivateTurns(db).totals_since(0)] == [(2, 12_000)]


@pytest.mark.slow
@pytest.mark.parametrize("sample", ["claude/*.jsonl", "codex/*/*/*/*51-34*.jsonl", "kimi/*/agents/main/wire.jsonl"])
def test_a_real_transcript_counts_the_same_outside_a_work_as_in_one(bench, alice, sample):
    (path,) = (ROOT / "tests/works/trace/samples").glob(sample)
    work = Place(bench.works.create("Ship", by=alice).id)
    for name, place in (("inside", work), ("outside", None)):
        follow(bench, sample.partition("/")[0], name, path, place=place, user="alice", project=name)
    read_transcripts(bench)
    one, other = (
        (each.turns, each.input_tokens, each.output_tokens)
        for each in bench.reports.report("999999d", by=alice).projects
    )
    assert one == other and all(one)


def test_retention_takes_them_with_their_rounds(bench, alice, talk, monkeypatch):
    talk("chat-one", PROMPT, by=alice)
    horizon = time.time_ns()
    monkeypatch.setattr(bench.trace, "horizon_ns", lambda: horizon)
    while bench.retention.step():
        pass
    assert bench.own_conversations.latest(by=alice) == []
