import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorytalk.agents.reading.events import TokensUsed, TurnEnded, TurnStarted
from memorytalk.app.reports.period import parse_since
from memorytalk.base.values.report import Effort
from memorytalk.errors import Invalid
from memorytalk.knowledge.metas.moves import move
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Write
from memorytalk.works.trace.recorder import Recorder, RecorderState
from memorytalk.works.trace.rounds import Provenance
from memorytalk.works.trace.store import Place
from tests.works.trace.conftest import follow

NOW = 1_800_000_000


def test_decisions_new_cards_and_disputes_are_each_listed_once(bench, alice):
    for path in ("retries", "prices", "gone"):
        bench.metas.write(Address("card", path), Write(body="As it was"), create=True, by=alice)
    for path in ("retries", "prices"):
        bench.actions.act(Address("card", path), "dispute", {"claim": "Otherwise"}, by=alice)
    bench.actions.act(Address("issue", "retries"), "decide", {"position": "p2"}, by=alice)
    move(bench.metas, Address("card", "retries"), "billing/retries", by=alice)
    bench.metas.remove(Address("card", "gone"), by=alice)

    found = bench.reports.report("24h", by=alice)
    assert [(d.issue, d.claim, d.by) for d in found.decisions] == [("retries", "Otherwise", "alice")]
    assert [card.path for card in found.new_cards] == ["billing/retries", "prices"]
    assert [dispute.card for dispute in found.disputes] == ["prices"]


def test_a_changed_card_is_listed_once_where_it_is_now(bench, alice):
    def write(path, body, create=False):
        bench.metas.write(Address("card", path), Write(body=body), create=create, by=alice)

    for path in ("retries", "gone"):
        write(path, "As it was", create=True)
        write(path, "Otherwise")
    move(bench.metas, Address("card", "retries"), "billing/retries", by=alice)
    write("billing/retries", "Otherwise again")
    bench.metas.remove(Address("card", "gone"), by=alice)

    assert [card.path for card in bench.reports.report("24h", by=alice).changed_cards] == ["billing/retries"]


def test_a_subagent_adds_tokens_but_no_time_and_older_turns_are_left_out(bench, alice, tmp_path):
    work = bench.works.create("Ship", by=alice).id
    follow(bench, "claude", "c", tmp_path / "c.jsonl", place=Place(work), user="alice", project="shop")
    for subagent, hours_ago in [(None, 50), (None, 2), ("helper", 2)]:
        start = time.time_ns() - hours_ago * 3600 * 10**9
        source = Provenance(conversation="c", subagent=subagent, work=work, worklet=None, user="alice", project="shop")
        recorder = Recorder(bench.trace, "claude", source, RecorderState())
        end = TurnEnded(start + 90 * 10**9, "completed")
        for event in (TurnStarted(start), TokensUsed(start, "m", 100, 10, 60, 0), end):
            recorder.record(event)

    found, totals = (
        bench.reports.report("1d", by=alice),
        {"turns": 1, "seconds": 90, "input_tokens": 200, "output_tokens": 20},
    )
    assert (found.projects, found.people) == ([Effort(name="shop", **totals)], [Effort(name="alice", **totals)])


def test_a_work_that_was_archived_without_an_outcome_counts_as_finished(bench, alice):
    archived, dropped, running = (bench.works.create(goal, by=alice).id for goal in ("Ship", "Try", "Plan"))
    bench.works.update(archived, status="archived", by=alice)
    bench.works.update(dropped, outcome="dropped", by=alice)

    found = bench.reports.report("24h", by=alice)
    sections = [[work.id for work in section] for section in (found.finished, found.dropped, found.running)]
    assert sections == [[archived], [dropped], [running]]


@pytest.mark.slow
def test_the_digest_gives_outcomes_with_reasons(server):
    works = server.client().works
    done, dropped = (works.create(goal).id for goal in ("Ship it", "Try\n# Memcached"))
    works.update(done, outcome="done")
    works.update(dropped, outcome="dropped", reason="It evicts")

    digest = server.cli("report")
    assert f"## Finished\n\n- Ship it (`{done}`)\n\n## Dropped\n\n- Try # Memcached (`{dropped}`): It evicts" in digest
    assert server.json("report", "--since", "2020-01-31")["since"] == "2020-01-31T00:00:00Z"


@pytest.mark.parametrize(("text", "ago"), [("24h", 86_400), ("2W", 1_209_600), ("2027-01-15", 28_800)])
def test_since_is_a_length_or_a_date(text, ago):
    assert parse_since(text, now=NOW) == NOW - ago


@pytest.mark.parametrize("text", ["", "7", "-1d", "soon", "2026-02-30", "9999-01-01"])
def test_anything_else_is_refused_with_examples(text):
    with pytest.raises(Invalid, match="neither a length"):
        parse_since(text, now=NOW)


@given(st.text() | st.from_regex(r"\d+[hdw]", fullmatch=True) | st.datetimes().map(str))
def test_any_text_is_a_past_moment_or_a_refusal(text):
    with suppress(Invalid):
        assert 0 <= parse_since(text, now=NOW) <= NOW
