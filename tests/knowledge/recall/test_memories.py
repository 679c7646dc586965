from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.base.clock import instant
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.memories.drafts import Draft
from tests.knowledge.recall.test_search import CARDS


@pytest.fixture
def remember(bench, alice):
    return lambda content, by=alice, **more: bench.memories.add(Draft(content=content, **more), by=by).id


def ranked(bench, query, by):
    return [memory.id for memory in bench.search.memories(query, limit=10, by=by).memories]


def test_a_brief_draws_on_cards_memories_and_notes_that_its_reader_may_see(bench, alice, card, remember):
    bob = bench.accounts.owner(bench.accounts.add("bob", by=SYSTEM).name)
    work = bench.works.create("Tune the cache", by=alice).id
    card("cache", "The cache holds an hour", tags=["Infra"])
    mine, shared = remember("I like a small cache", tags=["infra"]), remember("The cache is slow", by=bob, shared=True)
    note = remember("Halfway through", is_note=True, work=work, shared=True)
    remember("Bob's own thoughts on the cache", by=bob)
    remember("user: what is a cache?", tags=["chat"])
    bench.memories.mark_promoted(remember("The cache holds an hour"), "cache")

    brief = bench.brief_requests.for_work(work, by=alice)
    assert {(item.kind, item.path or item.id, item.standing) for item in brief.items} == {
        ("card", "cache", "settled"),
        ("memory", mine, "unreviewed"),
        ("memory", shared, "unreviewed"),
        ("note", note, "unreviewed"),
    }
    assert bench.additions.for_prompt("Halfway through", Audience("alice", work=work), (), budget=800).items == []
    assert f"{shared} (memory, unreviewed, by bob, " in brief.text
    tagged = bench.brief_requests.for_work(work, tags=["INFRA"], by=alice)
    assert ({item.path or item.id for item in tagged.items}, tagged.omitted) == ({"cache", mine}, 0)
    assert {(hit.id, hit.standing) for hit in bench.search("cache", limit=9, tags=["infra"], by=alice).hits} == {
        ("cache", "settled"),
        (mine, "unreviewed"),
    }
    assert mine not in [hit.id for hit in bench.search("cache", limit=9, by=bob).hits]


def test_a_memory_of_a_project_is_recalled_only_there(bench, alice, remember):
    ids = {name: remember("Deploys need a ticket", namespace=name) for name in ("project:shop", "project:bank", None)}
    given = bench.additions.for_prompt("do deploys need a ticket?", Audience("alice", ["Shop"]), (), budget=800)
    assert {item.id for item in given.items} == {ids["project:shop"], ids[None]}
    assert len(ranked(bench, "ticket", alice)) == 3


def test_a_memory_fades_until_it_is_recalled_and_a_card_never_does(bench, alice, card, remember):
    card("ports", "The port is open")
    fresh = remember("The port is 8080")
    old = remember("The port is 9090", created_at=instant(datetime.now(UTC) - timedelta(days=365)))
    hits = {hit.id: hit for hit in bench.search("port", limit=9, by=alice).hits}
    assert hits[old].score < hits[fresh].score * 0.7
    assert [key for key, hit in hits.items() if "faded" in hit.why] == [old]

    assert ranked(bench, "port", alice) == [old, fresh]
    bench.index.discard()
    assert ranked(bench, "port", alice) == [old, fresh]


def test_neighbours_in_a_session_raise_a_memory_but_do_not_find_it(instance, bench, alice, remember):
    session = {"session_id": "one"}
    question = remember("Which zeppelin did we book?", source=session)
    answer = remember("We booked the red one", source=session)
    for filler in ("We booked the big one", "Lunch is at noon", "It rains", "The door is open", "Tea is hot"):
        remember(filler)
    assert ranked(bench, "zeppelin", alice) == [question]
    assert ranked(bench, "zeppelin booked", alice)[:2] == [question, answer]

    bench.memories.delete(question, by=alice)
    assert not [file.name for file in instance.home.glob("*.db*") if b"zeppelin" in file.read_bytes()]


def test_an_explanation_says_why_each_match_was_left_out(bench, alice, card):
    card("short", "The cache is small")
    card("long", "cache " * 2000)
    brief = bench.brief_requests.for_work(bench.works.create("cache", by=alice).id, budget=200, explain=True)
    assert [(item.id, item.why.partition(";")[0]) for item in brief.passed_over] == [("long", "no room in the budget")]
    assert all("words" in item.why for item in brief.items) and brief.mode_used == "keyword"


def test_a_memory_is_found_in_any_script_and_by_its_literals(bench, alice, remember):
    ids = {title: remember(body) for title, body in CARDS.items()}
    queries = {"缓存用什么": "zh", "Ｒｅｄｉｓ": "zh", "ｷｬｯｼｭ": "ja", "캐시": "ko", "can't": "apostrophe"}
    queries |= {"lib/io.py": "file", "dry-run": "flag", "a:b": "colon", "C++": "cpp", '"': "symbols", "*": "symbols"}
    assert {query: ranked(bench, query, alice)[:1] for query in queries} == {q: [ids[t]] for q, t in queries.items()}
    assert ids["keyword"] in ranked(bench, "NOT", alice)


def test_an_agent_in_a_teams_work_is_given_no_private_memory(bench, alice, remember):
    work, mine = bench.works.create("Tune the cache", by=alice).id, remember("I like a small cache")

    def given():
        agent = bench.accounts.actor_in_work(replace(alice, through_agent=True), work)
        briefs = (
            bench.brief_requests.for_work(work, by=agent),
            bench.brief_requests.for_query("small cache", directory=None, by=agent),
        )
        return [[item.id for item in brief.items] for brief in briefs]

    assert given() == [[mine], [mine]]
    bench.accounts.add("bob", by=SYSTEM)
    assert given() == [[], []]
