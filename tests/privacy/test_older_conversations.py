"""A home from before rounds had their own readers is put right when it is first opened."""

import time

import sqlalchemy as sa

from memorytalk.base.clock import timestamp
from memorytalk.works.tables import conversation_shares, receipts
from memorytalk.works.trace.tables import conversations, rounds


def store_as_before(bench, conversation, said, *, work=None):
    """Each of `said` is a prompt, the minutes from now at which it was typed, and its project."""
    place = {"work": work, "user": "alice"}
    row = conversations.insert().values(id=conversation, agent="claude", transcript="/gone.jsonl", **place)
    bench.trace.db.execute(row.values(stays=sa.null()))
    for text, minutes, project in said:
        values = {
            "time_ns": (int(time.time()) + 60 * minutes) * 10**9,
            "role": "human",
            "automatic": False,
            "text": text,
        }
        bench.trace.db.execute(rounds.insert().values(conversation=conversation, project=project, **place, **values))


def mark(bench, conversation, work, kind, minutes):
    values = {
        "agent": "claude",
        "user": "alice",
        "ts": timestamp(int(time.time()) + 60 * minutes),
        "tokens": 0,
        "in_context": True,
    }
    bench.stores.databases["works"].execute(
        receipts.insert().values(conversation=conversation, work=work, kind=kind, **values)
    )


def found(bench, user):
    hits = bench.search("zeppelin", limit=20, by=bench.accounts.owner(user)).hits
    return {hit.snippet.removeprefix("zeppelin ") for hit in hits if hit.kind == "round"}


def test_rounds_that_were_spoken_outside_a_work_are_taken_out_of_it(instance):
    with instance.workbench() as bench:
        alice = bench.accounts.owner(bench.accounts.add("alice", by=bench.accounts.owner(None)).name)
        work = bench.works.create("Ship it", by=alice).id
        said = [("zeppelin before", 5, "shop"), ("zeppelin inside", 11, "shop"), ("zeppelin after", 20, "shop")]
        store_as_before(bench, "resumed", said, work=work)
        for kind, minutes in [("resumed", 10), ("brief", 10), ("nothing", 11)]:
            mark(bench, "resumed", work, kind, minutes)
        # The server was down when this one began, so its first receipt came late.
        store_as_before(bench, "fresh", [("zeppelin early", 1, "shop")], work=work)
        mark(bench, "fresh", work, "brief", 9)
        assert found(bench, None) == {"before", "inside", "after", "early"}

    with instance.workbench() as bench:
        assert found(bench, None) == {"inside", "early"}
        assert found(bench, "alice") == {"before", "inside", "after", "early"}


def test_a_share_is_kept_only_where_it_meant_one_project(instance):
    with instance.workbench() as bench:
        store_as_before(bench, "stayed", [("One", 0, "shop")])
        store_as_before(bench, "moved", [("Two", 0, "shop"), ("Three", 1, "bank")])
        for conversation in ("stayed", "moved"):
            share = conversation_shares.insert().values(conversation=conversation, user="", project="", last_round=3)
            bench.stores.databases["works"].execute(share)

    with instance.workbench() as bench:
        assert bench.choices.shared() == {("stayed", "alice", "shop"): 3}
