from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.works.trace.tables import rounds


def test_a_hit_names_its_worklet_and_round(bench, place, chat):
    chat.ask("Where is the zeppelin?")
    chat.ask("[memory.talk] News of the zeppelin")
    asked, woken = bench.conversations.rounds(place.worklet, limit=10)
    assert (asked.automatic, woken.automatic) == (False, True)
    (hit,) = bench.search("zeppelin", limit=10).hits
    assert (hit.kind, hit.id, hit.snippet, hit.layer) == ("round", f"{place.worklet}#{asked.id}", asked.text, None)
    bench.index.discard()
    assert bench.search("zeppelin", limit=10).hits == [hit]


def test_a_conversation_outside_the_workbench_is_kept_and_found_by_its_user(bench, alice, transcript):
    (chat := transcript("mine").follow(bench, None)).ask("Where is the zeppelin?")
    chat.call(command="ls")
    chat.result("hangar")
    chat.answer("Here")
    assert bench.conversations.latest_turn("mine").ended_ns
    assert [hit.id for hit in bench.search("zeppelin", limit=10, by=alice).hits] == ["mine#1"]
    assert bench.search("zeppelin", limit=10, by=bench.accounts.owner(None)).hits == []
    assert {(row.work, row.user, row.project) for row in bench.trace.db.rows(rounds.select())} == {
        (None, "alice", "shop")
    }


def test_rounds_neither_crowd_a_search_nor_reach_a_brief(bench, alice, chat):
    for number in range(10):
        bench.works.create(f"Paint the zeppelin in colour number {number}", by=alice)
        chat.ask("zeppelin zeppelin")
    bench.conversations.catch_up()
    assert [hit.kind for hit in bench.search("zeppelin", limit=10).hits] == ["work"] * 8 + ["round"] * 2
    assert bench.query_briefs.for_query("zeppelin", Audience()).items == []
