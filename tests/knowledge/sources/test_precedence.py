"""The newer of a conversation, an instruction and a card on one matter is given, and the older is not."""

from dataclasses import replace

import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.metas.moves import move
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Write

PROMPT, OLD, NEW = (
    "how often do we retry failed payments",
    "Retry failed payments three times.",
    "Retry failed payments five times.",
)
REPLY = "That is how often we must retry failed payments."
CARD = "shop/Payment retries"
# `say` counts days from September 2001.
LONG_AGO, NEXT_CENTURY, SAID_AT = 1, 40_000, "2020-01-01T00:00:00.000Z"


@pytest.fixture
def shop(make_project):
    (project := make_project("shop")).commit({"main.py": ""})
    return project


@pytest.fixture
def bob(bench):
    return bench.accounts.owner(bench.accounts.add("bob", by=SYSTEM).name)


@pytest.fixture
def card(bench, alice):
    def write(path=CARD, body=NEW, by=alice, **fields):
        create = not bench.metas.repository.head.has(address := Address("card", path))
        return bench.metas.write(address, Write(body=body, fields=fields), create=create, by=by)

    return write


@pytest.fixture
def instruct(bench, alice):
    def add(text=OLD, by=alice, **more):
        draft = Draft(**{"content": text, "quote": text, "said_at": SAID_AT, "namespace": "project:shop"} | more)
        return bench.memories.add(draft, by=by).id

    return add


@pytest.fixture
def overtaker(bench, alice):
    return lambda instruction: bench.memories.get(instruction, by=alice).overtaken_by


def is_given(shop, prompt=PROMPT):
    return "shop:conversation" in shop.told(prompt, user="alice")


@pytest.mark.parametrize(
    ("said", "prompt", "title", "text"),
    [
        (OLD, PROMPT, "Payment retries", NEW),
        ("支付失败重试三次就够了", "支付失败的重试次数", "支付重试", "支付失败重试五次。"),
    ],
)
def test_a_newer_card_silences_the_conversation_until_it_is_deleted(
    bench, alice, shop, card, said, prompt, title, text
):
    shop.say("c1", LONG_AGO, said, REPLY if said == OLD else "好的，支付失败的重试次数必须是三次。")
    assert is_given(shop, prompt)
    card(f"shop/{title}", text)
    assert not is_given(shop, prompt)
    bench.metas.remove(Address("card", f"shop/{title}"), by=alice)
    assert is_given(shop, prompt)


def test_a_card_silences_although_it_is_not_given_and_spares_the_other_exchanges(shop, card):
    shop.say("c1", LONG_AGO, f"The Stripe webhook handler hammers the gateway. {OLD}", "OK.")
    shop.say("c1", LONG_AGO, "Invoice printer margins are twelve millimetres", "OK.")
    assert is_given(shop, prompt := "Stripe webhook handler hammers the gateway")
    card()
    assert shop.told(prompt, user="alice") == "" and is_given(shop, "invoice printer margins")


def test_only_a_settled_card_of_this_project_on_this_matter_counts(alice, shop, make_project, card):
    make_project("bank").commit({"bank.py": ""})
    shop.say("c1", LONG_AGO, OLD, REPLY)
    card(by=replace(alice, through_agent=True))
    card("bank/Payment retries")
    card("shop/Email retries", "Retry failed emails five times.")
    assert is_given(shop)


def test_an_exchange_newer_than_the_card_is_given_but_growth_elsewhere_revives_nothing(shop, card):
    shop.say("c1", LONG_AGO, OLD, REPLY)
    card()
    shop.say("c1", NEXT_CENTURY, "Darken the sidebar colours of the theme", "OK.")
    assert not is_given(shop)
    shop.say("c2", NEXT_CENTURY, "Retry failed payments nine times.", REPLY)
    assert "nine" in (told := shop.told(PROMPT, user="alice")) and "three" not in told


def test_only_an_instruction_that_the_reader_may_see_silences(shop, bob, instruct):
    shop.say("c1", LONG_AGO, OLD, REPLY)
    instruct(NEW, by=bob)
    assert is_given(shop)
    instruct(NEW, by=bob, shared=True)
    assert not is_given(shop)


@pytest.mark.parametrize("end", ["none", "replaced", "dropped", "edited"])
def test_an_instructions_own_exchange_never_comes_back(bench, alice, shop, instruct, end):
    shop.say("c1", LONG_AGO, "Retry failed payments", REPLY, "No, thrice", "OK.")
    assert is_given(shop)
    instruction = instruct("Three attempts are enough.", quote="No, thrice", round="3")
    if end == "replaced":
        bench.memories.mark(instruction, replaced_by=instruct("Five attempts."))
    elif end == "dropped":
        bench.memories.delete(instruction, by=alice)
    elif end == "edited":
        bench.memory_actions.edit(instruction, content="Five attempts.", by=alice)
    assert not is_given(shop)


@pytest.mark.parametrize("namespace", ["project:shop", None])
def test_dropping_an_instruction_silences_each_time_that_it_was_said(bench, alice, shop, instruct, namespace):
    for conversation in ("c1", "c2"):
        shop.say(conversation, LONG_AGO, OLD, REPLY)
    bench.memories.mark(instruction := instruct(round="3", namespace=namespace), sessions=["c1", "c2"])
    bench.memories.delete(instruction, by=alice)
    assert not is_given(shop)


def test_a_card_overtakes_an_instruction_and_is_followed_until_it_is_deleted(
    bench, alice, shop, card, instruct, overtaker
):
    instruction, other = instruct(), instruct("Retry failed emails three times.")
    assert any(instruction in warning and OLD in warning for warning in card().warnings)
    assert (overtaker(instruction), overtaker(other)) == (CARD, None)
    assert "five" in (told := shop.told(PROMPT, user="alice")) and OLD not in told
    move(bench.metas, Address("card", CARD), "shop/billing/Retries", by=alice)
    assert overtaker(instruction) == "shop/billing/Retries"
    bench.metas.remove(Address("card", "shop/billing/Retries"), by=alice)
    assert overtaker(instruction) is None


def test_an_agents_card_overtakes_once_a_person_keeps_it(bench, alice, shop, card, instruct, overtaker):
    instruction = instruct()
    card(by=replace(alice, through_agent=True))
    assert overtaker(instruction) is None
    (item,) = (each for each in bench.review.page(limit=9, by=alice).items if each.title == CARD)
    kept = bench.review.act(item.id, "keep", by=alice)
    assert overtaker(instruction) == CARD and any(instruction in warning for warning in kept.warnings)


def test_a_private_instruction_is_not_named_to_a_teammate(shop, bob, card, instruct, overtaker):
    instruction = instruct()
    assert "three" not in str(card(by=bob).warnings) and overtaker(instruction) == CARD


def test_a_card_for_another_project_or_other_files_overtakes_nothing(make_project, shop, card, instruct, overtaker):
    make_project("bank").commit({"bank.py": ""})
    instruction = instruct(paths=["billing/**"])
    card("bank/Payment retries")
    card(paths=["legacy/**"])
    assert overtaker(instruction) is None


def test_an_edited_instruction_holds_again_until_the_cards_text_changes(bench, alice, shop, card, instruct, overtaker):
    instruction = instruct()
    card()
    bench.memory_actions.edit(instruction, shared=True, by=alice)
    assert overtaker(instruction) == CARD
    bench.memory_actions.edit(instruction, content="Retry failed payments four times.", by=alice)
    card(tags=["billing"])
    bench.precedence.recover()
    assert overtaker(instruction) is None
    card(body="Retry failed payments six times.")
    assert overtaker(instruction) == CARD


def test_marks_that_a_crash_lost_are_made_at_the_next_start(bench, shop, card, instruct, overtaker):
    instruction = instruct(created_at=SAID_AT)
    card()
    bench.memories.mark(instruction, overtaken_by=None)
    bench.precedence.recover()
    assert overtaker(instruction) == CARD
