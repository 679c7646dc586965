import os
import pty
import subprocess
import sys
from dataclasses import replace

import pytest

from memorytalk.base.clock import instant
from memorytalk.errors import Conflict, Forbidden, NotFound
from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.metas.paths import Address

WORDS, SENTENCE = "no, always use pnpm here", "Use pnpm, not npm."


def instruct(bench, by, *, sessions=1, content=SENTENCE, **more):
    said = bench.memories.add(Draft(content=content, quote=WORDS, said_at=instant(), **more), by=by)
    bench.memories.mark(said.id, sessions=[f"session {number}" for number in range(sessions)])
    return said.id


def offers(bench, by):
    return [[action.name for action in item.actions] for item in bench.review.page(limit=50, by=by).items]


def test_a_private_instruction_is_offered_to_its_owner_alone(bench, alice, bob):
    said = instruct(bench, alice)
    assert (offers(bench, alice), offers(bench, bob)) == ([["share", "private", "edit", "drop"]], [])
    for ref in (said, said[-6:]):
        with pytest.raises(NotFound):
            bench.review.act(ref, "share", by=bob)
    with pytest.raises(Forbidden):
        bench.review.act(said, "share", by=replace(alice, through_agent=True))
    bench.review.act(said, "share", by=alice)
    assert (bench.memories.get(said, by=bob).quote, offers(bench, alice)) == (WORDS, [])


def test_each_offer_is_answered_once_and_the_instruction_still_holds(bench, alice):
    said = instruct(bench, alice, sessions=2)
    bench.review.act(said, "private", by=alice)
    assert offers(bench, alice) == [["promote", "leave", "edit", "drop"]]
    bench.review.act(said, "leave", by=alice)
    memory = bench.memories.get(said, by=alice)
    assert (offers(bench, alice), memory.standing, memory.shared) == ([], "instructed", False)


def test_an_edit_leaves_the_offer_and_a_share_of_the_older_text_is_refused(bench, alice):
    said = instruct(bench, alice)
    edited = bench.review.act(said, "edit", text="Use pnpm 9.", by=alice)
    with pytest.raises(Conflict, match="has changed"):
        bench.review.act(said, "share", base_rev=edited.rev, by=alice)
    assert [item.text for item in bench.review.page(limit=50, by=alice).items] == ["Use pnpm 9."]
    bench.review.act(said, "drop", by=alice)
    assert not bench.memories.exists(said)


def test_one_said_again_becomes_a_card_of_its_project_at_the_suggested_path(bench, alice, bob):
    instruct(bench, alice, content="Said once.", shared=True)
    said = instruct(bench, alice, sessions=2, shared=True, namespace="project:shop")
    (item,) = bench.review.page(limit=50, by=bob).items
    assert item.actions[0].suggested_path == bench.review.act(said, "promote", by=bob).card == "Use pnpm, not npm"
    card = bench.metas.read(Address("card", "Use pnpm, not npm"))
    assert (card.body.splitlines()[0], card.fields["project"], offers(bench, alice)) == (SENTENCE, "shop", [])


@pytest.mark.parametrize("ruling", ["keep", "discard"])
def test_no_ruling_shares_or_deletes_an_instruction(bench, alice, work, find, ruling):
    said = bench.memories.get(instruct(bench, alice, sessions=2, work=work), by=alice)
    find("A finding.")
    assert [item.kind for item in bench.review.page(work=work, limit=50, by=alice).items] == ["memory", "instruction"]
    rulings = bench.review.rule_on_all(work, ruling, by=alice)
    assert ([item.kind for item in rulings.done], rulings.refused) == (["memory"], [])
    with pytest.raises(Conflict, match="not an action"):
        bench.review.act(said.id, ruling, by=alice)
    assert bench.memories.get(said.id, by=alice) == said


def test_an_offer_does_not_ask_for_attention(bench, alice):
    before = bench.attention.needed_from(alice)
    instruct(bench, alice, sessions=2)
    assert bench.attention.needed_from(alice) == before


def test_the_command_shows_whose_words_are_whose_and_shares_only_when_told(instance):
    with instance.workbench() as bench:
        said = instruct(bench, bench.accounts.owner(""), sessions=2)
    client = instance.start().client()
    shown = instance.run("review", stdin="y\n").stdout
    assert shown.index("admin") < shown.index(WORDS) < shown.index("agent") < shown.index(SENTENCE)
    assert (client.memories.get(said).shared, instance.json("memory", "review")) == (False, [])
    assert "Shared" in instance.cli("review", stdin="t\n")
    assert "Wrote card Use pnpm, not npm" in instance.cli("review", stdin="p\n")
    assert instance.json("review") == []


def test_typing_private_at_a_terminal_does_not_press_the_key_that_shares(instance):
    with instance.workbench() as bench:
        said = instruct(bench, bench.accounts.owner(""))
    client = instance.start().client()
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"private\n")
    try:
        command = [sys.executable, "-m", "memorytalk", "review"]
        subprocess.run(command, stdin=terminal, env=instance.env, start_new_session=True, timeout=30, check=True)
    finally:
        os.close(keyboard)
        os.close(terminal)
    memory = client.memories.get(said)
    assert (memory.shared, memory.offers) == (False, [])
