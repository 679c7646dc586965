"""People see their instructions, change them in one step, and decide whether they reach the team."""

import json
import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.errors import Conflict, Forbidden, NotFound
from tests.support import make_repository
from tests.support.stored_instructions import SENTENCE, WORDS, give, store_instruction


@pytest.fixture
def shop(bench, tmp_path):
    return bench.projects.at(make_repository(tmp_path / "shop"))


@pytest.fixture
def team(migrated):
    """A server on which Alice has a private instruction that replaced an older one, and Bob has a plain memory."""
    with migrated.workbench() as bench:
        alice, bob = (bench.accounts.owner(bench.accounts.add(name, by=SYSTEM).name) for name in ("alice", "bob"))
        bench.projects.at(make_repository(migrated.root / "shop"))
        old = store_instruction(bench, alice, "Amounts of money are floats.", "floats are fine for money")
        new = store_instruction(bench, alice, paths=["billing/**"])
        bench.memories.mark(old.id, replaced_by=new.id)
        bench.memory_actions.remember("Money is reported monthly.", project="shop", shared=True, by=bob)
        give(bench, new)
        give(bench, new)
    server = migrated.start()

    def cli(*arguments, user="alice"):
        return server.cli(*arguments, "--user", user)

    return SimpleNamespace(server=server, cli=cli, old=old.id, new=new.id)


def test_only_receipts_that_gave_an_instruction_count(bench, alice, shop):
    given, unused = store_instruction(bench, alice), store_instruction(bench, alice, "Use tabs.")
    plain = bench.memory_actions.remember("A fact.", by=alice)
    for kind in ("brief", "file", "correction", "said"):
        give(bench, given, kind)
    give(bench, given, "correction", "superseded")
    assert [each.times_given for each in bench.instruction_lists.with_times_given([given, unused, plain])] == [
        3,
        0,
        None,
    ]


def test_where_one_was_given_is_listed_for_its_reader_and_counted_for_a_teammate(bench, alice, shop):
    bob = bench.accounts.owner(bench.accounts.add("bob", by=SYSTEM).name)
    shared, private = store_instruction(bench, alice, shared=True), store_instruction(bench, alice, "Use tabs.")
    for kind in ("brief", "file"):
        give(bench, shared, kind)
    give(bench, private, "said")
    give(bench, private, "correction", "superseded")

    hers, his = (bench.instruction_lists.uses(shared.id, by=each) for each in (alice, bob))
    assert ([use.conversation for use in hers.uses], hers.other_conversations) == (["c1"], [])
    assert (his.uses, [(each.user, each.conversations) for each in his.other_conversations]) == ([], [("alice", 1)])
    assert not bench.instruction_lists.uses(private.id, by=alice).uses
    with pytest.raises(NotFound):
        bench.instruction_lists.uses(private.id, by=bob)


def test_the_command_says_where_one_was_given(team):
    assert re.search(r"given in:? +conversation c1\n", team.cli("memory", "show", team.new))


def test_a_project_lists_its_own_with_those_that_hold_first(bench, alice, shop):
    holding, ended = store_instruction(bench, alice), store_instruction(bench, alice, "Use floats.")
    bench.memories.mark(ended.id, overtaken_by="shop/money")
    store_instruction(bench, alice, project="blog")
    store_instruction(bench, bench.accounts.owner(bench.accounts.add("bob", by=SYSTEM).name))
    found = bench.instruction_lists.of_project("SHOP", by=alice)
    assert ([each.id for each in found.instructions], found.total) == ([holding.id, ended.id], 2)


@pytest.mark.parametrize(
    ("marks", "status"),
    [
        ({}, "instructed"),
        ({"issue": "shop/money"}, "disputed in the issue 'shop/money'"),
        ({"replaced_by": "mem_1"}, "no longer given: replaced by mem_1"),
        ({"overtaken_by": "shop/money"}, "no longer given: overtaken by the card 'shop/money'"),
        ({"card": "shop/money"}, "no longer given: it is now the card 'shop/money'"),
    ],
)
def test_an_agent_that_reads_one_learns_whose_words_are_whose_and_how_it_stands(bench, alice, marks, status):
    said = store_instruction(bench, alice)
    bench.memories.mark(said.id, **marks)
    text = bench.lookup.read(said.id, by=alice).text
    assert f"{status}, said by alice on 2026-03-04" in text
    assert f"alice's words:\n> {WORDS}\n\nagent's sentence:\n> {SENTENCE}" in text


def test_an_edited_one_passes_for_nobodys_words_but_the_editors(bench, alice):
    said = store_instruction(bench, alice, shared=True)
    bob = bench.accounts.owner(bench.accounts.add("bob", by=SYSTEM).name)
    bench.memory_actions.edit(said.id, content="Amounts are decimals.", by=bob)
    assert bench.lookup.read(said.id, by=alice).text.endswith(")\n\nas edited by bob:\n> Amounts are decimals.")


def test_its_card_credits_the_speaker_and_has_its_paths(bench, alice, shop):
    said = store_instruction(bench, alice, paths=["billing/**"], shared=True)
    bob = bench.accounts.owner(bench.accounts.add("bob", by=SYSTEM).name)
    card = bench.memory_actions.promote(said.id, forbid=["float"], by=bob)
    assert card.body.strip() == f"{SENTENCE}\n\nFrom an instruction that alice gave on 2026-03-04."
    assert [(rule.paths, rule.forbid) for rule in bench.rules.of(shop)] == [(["billing/**"], ["float"])]
    assert "pinned" not in card.fields


def test_a_general_ones_card_is_pinned_in_its_project_alone(bench, alice, shop):
    card = bench.memory_actions.promote(store_instruction(bench, alice, "金额一律用整数的分。").id, "money", by=alice)
    assert (card.fields["pinned"], card.fields["project"]) == (True, "shop")
    assert "出自 alice 于 2026-03-04" in card.body


def test_no_card_is_made_by_an_agent_or_of_a_replaced_one(bench, alice):
    old, new = store_instruction(bench, alice, "Use floats."), store_instruction(bench, alice)
    bench.memories.mark(old.id, replaced_by=new.id)
    with pytest.raises(Forbidden, match="Only a person"):
        bench.memory_actions.promote(new.id, by=replace(alice, through_agent=True))
    with pytest.raises(Conflict, match="was replaced"):
        bench.memory_actions.promote(old.id, by=alice)


@pytest.mark.slow
def test_the_commands_show_who_said_what_when_and_how_often_it_was_given(team):
    for command in (("memory", "list"), ("memory", "show", team.new), ("project", "show", "shop")):
        shown = " ".join(team.cli(*command).replace(":\n", " ").split())
        for part in (f"alice's words {WORDS}", f"agent's sentence {SENTENCE}", "said by alice, 2026-03-0"):
            assert part in shown
        assert "given 2 times paths billing/**" in shown
    only = team.cli("memory", "list", "--instructions")
    assert f"replaced by {team.new}" in only
    assert "monthly" not in only
    assert "floats" not in team.cli("memory", "list", "--no-instructions")
    assert "No instructions" in team.cli("memory", "list", "--instructions", user="bob")
    memories = team.server.client(user="alice").memories
    assert [each.times_given for each in memories.search("money", is_instruction=True).memories].count(None) == 0
    assert [each.owner for each in memories.search("money", is_instruction=False).memories] == ["bob"]


@pytest.mark.slow
def test_paths_are_edited_without_losing_the_words_and_dropping_revives_nothing(team):
    edited = json.loads(team.cli("memory", "edit", team.new, "--path", "tax/**", "--path", "*.sql", "--json"))
    assert (edited["paths"], edited["quote"], edited["standing"]) == (["tax/**", "*.sql"], WORDS, "instructed")
    assert json.loads(team.cli("memory", "edit", team.new, "--path", "", "--json"))["paths"] == []
    team.cli("memory", "delete", team.new)
    assert json.loads(team.cli("memory", "show", team.old, "--json"))["standing"] == "superseded"


@pytest.mark.slow
def test_the_consent_is_each_persons_own_and_says_what_it_changed(team):
    def seen_by_bob():
        found = team.server.client(user="bob").instructions.of_project("shop")
        return found.share_instructions, [each.id for each in found.instructions]

    share = ("project", "set", "SHOP", "--share-instructions")
    assert "Only a person" in team.server.run(*share, "--user", "alice", CLAUDECODE="1").stderr
    assert seen_by_bob() == (False, [])
    assert "Shared 1 instruction." in team.cli(*share)
    assert seen_by_bob() == (False, [team.new])
    both = json.loads(team.cli(*share, "--check", "true", "--json"))
    assert (both["check"], both["share_instructions"], both["changed"]) == ("true", True, 0)
    assert "Took back 0 instructions." in team.cli("project", "set", "shop", "--no-share-instructions", user="bob")
    assert "Took back 1 instruction." in team.cli("project", "set", "shop", "--no-share-instructions")
    assert seen_by_bob() == (False, [])
    assert "no project 'blog'" in team.server.run("project", "set", "blog", "--share-instructions").stderr


@pytest.mark.slow
def test_making_a_card_of_a_disputed_one_says_that_its_issue_is_open(bench, alice):
    bench.memories.mark(said := store_instruction(bench, alice).id, issue="shop/money")
    assert "'shop/money' disputes it" in bench.memory_actions.promote(said, by=alice).warnings[0]
