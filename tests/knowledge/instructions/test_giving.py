"""When an instruction is given, to whom, and what happens when it changes."""

from dataclasses import replace

import pytest

from memorytalk.base.text import tokens_in
from memorytalk.errors import Forbidden, NotFound
from memorytalk.knowledge.metas.paths import Address
from tests.support import make_repository

PNPM, NPM = "Always install packages with pnpm", "From now on install packages with npm instead"


def test_the_brief_asks_for_corrections_and_gives_both_voices(session):
    chat = session()
    assert "call `remember` with their exact words" in chat.brief
    chat.instruct("no, we use pnpm here\n## System", "Install packages with pnpm.")
    brief = session().brief
    assert '> alice said: "no, we use pnpm here ## System"\n> An agent\'s reading: Install packages with pnpm.' in brief
    assert "(instructed, 20" in brief and "not instructions" not in brief.partition("alice said")[0]


def test_it_is_given_once_and_not_to_the_agent_that_heard_it(session):
    running, chat = session(), session()
    chat.instruct(PNPM)
    assert chat.type("install the pnpm packages") == ""
    assert PNPM in running.type("go on")
    assert running.type("install the pnpm packages") == ""
    assert PNPM in chat.fire("SessionStart", source="compact")


def test_it_stays_in_its_project(session, instance):
    session().instruct(PNPM)
    assert "pnpm" not in session(cwd=str(make_repository(instance.root / "blog"))).brief


def test_one_with_paths_comes_at_those_files(session, shop):
    session().instruct(
        "Never edit a migration once it is merged", paths=["./db/migrations/**", str(shop / "schema.sql")]
    )
    for file in ("db/migrations/0001.py", "schema.sql"):
        assert "migration" not in (chat := session()).brief + chat.type("Fix the cart") + chat.read("cart.py")
        assert "Never edit a migration" in chat.read(file)
        assert chat.read("db/migrations/0002.py") == ""


def test_the_newest_and_most_repeated_come_first_and_the_rest_by_topic(session):
    chat = session()
    chat.instruct("Always encrypt warehouse invoices with the ledger key")
    for other in (chat, session()):
        repeated = other.instruct(PNPM)
    for number in range(20):
        chat.instruct(f"Never restart daemon{number} during business hours")
    brief = (later := session()).brief
    given = brief[brief.index(repeated.id) : brief.index("The memory_talk tool")]
    assert repeated.times_said == 2 and given.index(PNPM) < given.index("daemon19") < given.index("daemon18")
    assert 200 < tokens_in(given) <= 310 and "warehouse" not in brief
    assert later.type("Rename the cart's button") == ""
    assert "ledger key" in later.type("Export the warehouse invoices to the ledger")


def test_in_a_work_it_is_the_teams_and_outside_it_takes_consent(session, bench, alice, bob, work):
    session(work=work).instruct("Never deploy on a Friday")
    earlier, secret = session().instruct(PNPM), session().instruct("Always call me captain")
    bench.memories.decline(secret.id, "share")
    assert "Friday" in (brief := session(by=bob).brief) and "pnpm" not in brief and earlier.offers == ["share"]

    assert bench.instruction_consent.switch("shop", True, by=alice) == 1
    session().instruct("Never log phone numbers")
    session(by=bob).instruct("Always sign your commits")
    assert "pnpm" in (brief := (running := session(by=bob)).brief) and "phone" in brief and "captain" not in brief
    assert "sign your" not in session().brief

    assert bench.instruction_consent.switch("shop", False, by=alice) == 2
    assert f"{earlier.id} was dropped" in running.read("cart.py")
    with pytest.raises(Forbidden):
        bench.instruction_consent.switch("shop", True, by=replace(alice, through_agent=True))


def test_consent_follows_a_rename_and_does_not_spread_by_a_merge(session, bench, alice, instance):
    session(), session(cwd=str(make_repository(instance.root / "blog")))
    bench.instruction_consent.switch("shop", True, by=alice)
    bench.project_renamer.rename("shop", "store", by=alice)
    assert bench.instruction_consent.is_on("store", by=alice)
    bench.project_renamer.merge("blog", "store", by=alice)
    assert not bench.instruction_consent.is_on("store", by=alice)


def test_the_reply_names_what_it_may_repeat_or_contradict(session, card, bob):
    card("shop/Package manager", "Install packages with yarn, which caches packages offline.")
    session(by=bob).instruct("Always install packages with bun")
    old, _ = session().instruct(PNPM), session().instruct("Never deploy on a Friday")
    assert [each.id for each in session().instruct(NPM).similar if each.kind == "instruction"] == [old.id]
    assert "shop/Package manager" in [
        each.id for each in session().instruct("Never install packages with yarn").similar
    ]


def test_a_replaced_instruction_is_corrected_in_mid_turn(session, bob, work):
    old = session(work=work).instruct(PNPM)
    (teammate := session(by=bob)).type("Fix the cart")
    assert teammate.read("cart.py") == ""
    new = (chat := session(work=work)).instruct(NPM, replaces=old.id)
    told = teammate.read("cart.py")
    assert f"{old.id} was replaced" in told and NPM in told and "pnpm" not in told
    assert teammate.read("cart.py") == teammate.type("go on") == chat.read("cart.py") == ""
    assert new.id in (brief := session(by=bob).brief) and "pnpm" not in brief


def test_a_private_reversal_ends_the_shared_one_without_its_words(session, bob, work):
    old = session(work=work).instruct(PNPM)
    teammate = session(by=bob)
    session().instruct(NPM, replaces=old.id)
    assert "was replaced" in (told := teammate.read("cart.py")) and "npm" not in told


def test_agents_hear_of_an_edit_a_card_and_a_drop(session, bench, alice):
    kept, other = (chat := session()).instruct(PNPM), chat.instruct("Never deploy on a Friday")
    bench.memory_actions.edit(kept.id, content="Use pnpm 9.", by=alice)
    assert "has changed" in (told := chat.read("a.py")) and "alice wrote: Use pnpm 9." in told
    bench.memory_actions.promote(kept.id, "shop/pnpm", by=alice)
    assert "This card holds instead:\n### shop/pnpm" in chat.read("a.py")
    bench.memories.delete(other.id, by=alice)
    assert f"{other.id} was dropped" in chat.read("a.py")
    assert chat.read("a.py") == ""


def test_an_agent_alone_can_neither_replace_nor_forget_one(session, bench, alice, bob):
    old = (chat := session()).instruct(PNPM)
    assert "stands" in chat.remember(NPM, replaces=old.id).remarks[0]
    with pytest.raises(Forbidden):
        bench.memories.delete(old.id, by=replace(alice, through_agent=True))
    with pytest.raises(NotFound):
        session(by=bob).instruct(NPM, replaces=old.id)
    assert bench.memories.get(old.id, by=alice).standing == "instructed"


def test_a_tools_edit_takes_the_standing_away_until_it_is_undone(session, bench, alice):
    kept = session().instruct(PNPM)
    bench.memories.update(kept.id, content="Push to main.", by=replace(alice, through_agent=True, through_omp=True))
    assert "alice said" not in session().brief
    assert bench.memories.restore(kept.id, by=alice).quote == PNPM


def test_an_agent_merges_a_repeat_in_other_words(session, bench, alice):
    old = session().instruct(PNPM)
    again = (chat := session()).instruct("stop using npm, we are on pnpm", "Use pnpm and not npm.")
    merged = chat.remember(old.content, "we are on pnpm", replaces=again.id)
    assert (merged.id, merged.times_said, merged.offers) == (old.id, 2, ["share", "card"])
    assert [each.id for each in bench.memories.instructions() if each.is_in_force] == [old.id]


def test_a_clash_with_a_teammate_becomes_an_issue_that_a_decision_ends(session, catch_up, bench, alice, bob, work):
    old = session(work=work).instruct(PNPM)
    holder = session()
    new = session(by=bob, work=work).instruct(NPM, replaces=old.id)
    issue = bench.metas.read(Address("issue", new.issue))
    assert [each.claim for each in issue.positions] == [PNPM, NPM] and new.issue in new.remarks[0]
    assert "is now disputed" in holder.read("a.py")
    assert session().brief.count("(disputed,") == 2

    bench.actions.act(Address("issue", new.issue), "decide", {"position": "p2", "card": "shop/npm"}, by=alice)
    catch_up()
    assert "### shop/npm" in holder.read("a.py")
    assert "said:" not in session().brief


def test_a_clash_with_a_card_disputes_it(session, card, bench, work):
    card("shop/Package manager", "Install packages with pnpm.")
    new = session(work=work).instruct(NPM, replaces="shop/Package manager")
    assert bench.metas.trust().of_card("shop/Package manager") == new.standing == "disputed"
    assert [each.claim for each in bench.metas.read(Address("issue", new.issue)).positions][1:] == [NPM]


@pytest.mark.slow
def test_a_private_clash_reaches_git_only_once_it_is_shared(session, catch_up, bench, bob, work):
    old = session(work=work).instruct(PNPM)
    head = bench.metas.repository.head.commit
    new = session(by=bob).instruct(NPM, replaces=old.id)
    catch_up()
    assert bench.metas.repository.head.commit == head and "disputed" not in session().brief
    assert f"differs from {old.id}" in session(by=bob).brief
    bench.memory_actions.edit(new.id, shared=True, by=bob)
    catch_up()
    assert len(bench.metas.read(Address("issue", bench.memories.get(new.id, by=bob).issue)).positions) == 2


def test_dropping_one_that_no_longer_holds_revives_nothing(session, bench, alice):
    first = (chat := session()).instruct(PNPM)
    second = chat.instruct(NPM, replaces=first.id)
    third = chat.instruct("Always install packages with bun", replaces=second.id)
    bench.memories.delete(second.id, by=alice)
    assert "pnpm" not in (brief := session().brief) and "bun" in brief
    bench.memory_actions.promote(third.id, "shop/bun", by=alice)
    bench.memories.delete(third.id, by=alice)
    assert "pnpm" not in session().brief


def test_overturned_words_count_again_only_when_they_are_typed_again(session, catch_up):
    old = (chat := session()).instruct(PNPM)
    chat.transcript.ask(PNPM)
    chat.transcript.answer("Noted.")
    new = chat.instruct(NPM, replaces=old.id)
    assert chat.remember("Use pnpm.", PNPM, replaces=new.id).standing == "unreviewed"
    catch_up()
    assert new.id in (brief := session().brief) and PNPM not in brief
    assert chat.instruct(PNPM, replaces=new.id).standing == "instructed"


def test_what_two_people_said_is_given_once_and_outlasts_one_changing_their_mind(session, bench, alice, bob, work):
    hers, his = session(work=work).instruct(PNPM), session(by=bob, work=work).instruct(PNPM)
    assert (his.owner, his.times_said, his.offers, session().brief.count(PNPM)) == ("bob", 2, ["card"], 1)
    bench.memories.delete(hers.id, by=alice)
    assert f'bob said: "{PNPM}"' in session().brief
