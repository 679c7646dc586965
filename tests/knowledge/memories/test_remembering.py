from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorytalk.app.memories.actions import expiry
from memorytalk.base.actor import SYSTEM
from memorytalk.base.clock import instant
from memorytalk.errors import Conflict, Exists, Forbidden, Invalid, NotFound
from memorytalk.knowledge.memories.drafts import Draft
from tests.support import make_repository


@pytest.fixture
def bob(bench):
    return bench.accounts.owner(bench.accounts.add("bob", by=SYSTEM).name)


def lifetime(expires_at):
    return (datetime.fromisoformat(expires_at) - datetime.now(UTC)).total_seconds()


@pytest.mark.parametrize(("ttl", "seconds"), [("900s", 900), ("30m", 1800), ("12h", 43_200), ("2w", 1_209_600)])
def test_a_ttl_counts_from_now(ttl, seconds):
    assert lifetime(expiry(ttl)) == pytest.approx(seconds, abs=60)


@pytest.mark.parametrize("ttl", ["", "7", "0d", "-1d", "1.5h", "3M", "999999999w"])
def test_a_ttl_that_would_need_a_guess_is_refused(ttl):
    with pytest.raises(Invalid, match="ttl"):
        expiry(ttl)


@given(st.text() | st.from_regex(r"\d{1,12}[smhdw]", fullmatch=True))
def test_any_ttl_is_refused_or_lies_ahead(ttl):
    before = instant()
    with suppress(Invalid):
        assert (expiry(ttl) or "never") > before


def test_the_project_is_the_named_one_else_the_directorys(bench, alice, tmp_path):
    shop = str(make_repository(tmp_path / "shop"))
    for named, meant in {None: "shop", "": None, "SHOP": "shop", "blog": "blog"}.items():
        assert bench.memory_actions.remember("A fact.", project=named, directory=shop, by=alice).project == meant


def test_a_memory_is_private_until_its_owner_shares_it(bench, alice, bob):
    memory = bench.memory_actions.remember("I like tabs.", by=alice)
    for attempt in (
        lambda: bench.memory_actions.edit(memory.id, shared=True, by=bob),
        lambda: bench.memory_actions.promote(memory.id, "a", by=bob),
    ):
        with pytest.raises(NotFound):
            attempt()
    assert bench.search.memories("tabs", limit=5, by=bob).memories == []
    bench.memory_actions.edit(memory.id, shared=True, by=alice)
    assert [each.id for each in bench.search.memories("tabs", limit=5, by=bob).memories] == [memory.id]
    with pytest.raises(Forbidden):
        bench.memory_actions.edit(memory.id, shared=False, by=bob)
    bench.memory_actions.edit(memory.id, shared=False, by=alice)
    assert bench.search.memories("tabs", limit=5, by=bob).memories == []


def test_a_note_is_the_teams_and_lasts_a_week(bench, alice, bob):
    work = bench.works.create("Debug", by=alice)
    noted = bench.memories.get(bench.memory_actions.note(work.id, "Halfway.", by=alice).id, by=bob)
    assert (noted.is_note, noted.work) == (True, work.id)
    assert lifetime(noted.expires_at) == pytest.approx(7 * 86_400, abs=60)


def test_only_an_agents_text_is_masked(bench, alice):
    memory = bench.memory_actions.remember("password: hunter2", by=alice)
    assert memory.content == "password: hunter2"
    agent = replace(alice, proof="tool", through_omp=True)
    assert bench.memory_actions.edit(memory.id, content="password: hunter3", by=agent).content == "password: [masked]"


def test_pruning_spares_what_was_used_and_what_is_anothers(bench, alice, bob):
    old = Draft(content="Old.", shared=True, created_at=instant(datetime.now(UTC) - timedelta(days=100)))
    unused, recalled, edited, _bobs = (bench.memories.add(old, by=by) for by in (alice, alice, alice, bob))
    bench.memories.mark_recalled([recalled.id])
    bench.memory_actions.edit(edited.id, tags=["kept"], by=alice)
    for dry_run, left in ((True, 4), (False, 3)):
        assert bench.memory_actions.prune(days=90, dry_run=dry_run, by=alice).memories == [unused]
        assert bench.memories.page(limit=10, by=alice).total == left


def test_a_promoted_memory_becomes_a_card_that_cites_it(bench, alice):
    memory, other = (
        bench.memory_actions.remember(text, tags=["pay"], by=alice) for text in ("---\nRetry twice.", "Never.")
    )
    card = bench.memory_actions.promote(memory.id, "shop/retries", by=alice)
    assert (card.body.strip(), card.fields) == (memory.content, {"tags": ["pay"], "sources": [f"memory:{memory.id}"]})
    with pytest.raises(Exists):
        bench.memory_actions.promote(other.id, "shop/retries", by=alice)
    assert [bench.memories.get(each.id, by=alice).card for each in (memory, other)] == ["shop/retries", None]


def test_an_edit_from_an_older_revision_is_refused_and_the_editor_is_credited(bench, alice):
    admin = bench.accounts.owner(None)
    seen = bench.memories.add(Draft(content="Deploy on Tuesdays.", shared=True), by=alice)
    edited = bench.memories.update(seen.id, content="Deploy on Mondays.", base_rev=seen.rev, by=admin)
    assert (edited.owner, edited.edited_by) == ("alice", "admin")

    with pytest.raises(Conflict, match="admin"):
        bench.memories.update(seen.id, content="Deploy on Fridays.", base_rev=seen.rev, by=alice)
    assert bench.memories.get(seen.id, by=alice).content == "Deploy on Mondays."
