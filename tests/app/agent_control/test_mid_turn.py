from dataclasses import replace

import pytest

from memorytalk.errors import Conflict, Invalid
from memorytalk.knowledge.metas.paths import Address
from tests.support import git

MONEY = "Amounts are whole cents."
RULE = {"paths": "billing/**", "forbid": r"\bfloat\("}
PATCH = "*** Begin Patch\n*** Update File: billing/tax.py\n@@\n rate = float(x)\n-a = 1\n+{}\n*** End Patch"


@pytest.fixture
def tool(hook, worker, shop):
    """Of an agent in the middle of a turn."""
    (shop / "billing").mkdir()
    (shop / "billing/tax.py").write_text("rate = float(x)\na = 1\n")
    hook("UserPromptSubmit", by=worker)

    def call(name="Bash", event="PostToolUse", more=None, **arguments):
        return hook(event, by=worker, tool_name=name, tool_input=arguments, **more or {})

    return call


@pytest.fixture
def edit(tool):
    return lambda old, new, file="billing/tax.py": tool(
        "Edit", "PreToolUse", file_path=file, old_string=old, new_string=new
    )


@pytest.mark.parametrize(
    "arguments",
    [
        {"file_path": "billing/tax.py"},
        {"path": "./src/../billing/新.py"},
        {"command": "cd billing && sed -n 1,9p 'tax.py'|head"},
        {"command": "bash -lc 'cat billing/tax.py'"},
        {"command": PATCH.format("a = 2")},
    ],
)
def test_a_files_card_is_given_once_however_the_file_is_reached(card, tool, arguments):
    card("shop/money", MONEY, paths="billing/**")
    assert tool(command="ls -l src/billing.py ../billing/tax.py") == ""
    assert (MONEY in tool(**arguments), tool(**arguments), tool(file_path="billing/other.py")) == (True, "", "")


def test_an_anchor_places_a_card_and_another_projects_card_stays_away(bench, card, tool, shop):
    git(shop.parent, "init", "bank")
    bench.projects.at(shop.parent / "bank")
    card("bank/money", "Amounts are decimals.", paths="billing/**")
    card("shop/money", MONEY, anchors="billing")
    assert MONEY in (told := tool(file_path=str(shop / "billing/tax.py"))) and "decimals" not in told


def test_a_document_that_names_the_file_is_given_at_it(bench, alice, tool, shop):
    (shop / "adr.md").write_text("# Rounding\n\nIn billing/tax.py we round half to even.\n")
    git(shop, "add", "adr.md")
    git(shop, "commit", "-m", "Decide")
    bench.sources.learn(shop, by=alice)
    assert (tool(file_path="billing/other.py"), "half to even" in tool(file_path="billing/tax.py")) == ("", True)


def test_whoever_writes_a_deleted_card_again_is_told_who_holds_it(bench, alice, work, card, tool):
    card("shop/money", MONEY, paths="billing/**")
    tool(file_path="billing/tax.py")
    bench.metas.remove(address := Address("card", "shop/money"), by=alice)
    card("shop/money", "Use decimals.")
    [remark] = bench.meta_writer.with_remarks(bench.metas.read(address), is_new=True, by=alice).warnings
    assert f"alice's claude in {work}" in remark


def test_a_correction_and_a_message_follow_the_next_tool_call(bench, alice, work, card, tool, hook, worker):
    card("shop/money", MONEY, paths="billing/**")
    tool(file_path="billing/tax.py")
    assert bench.meta_writer.holders_of("shop/money") == [f"alice's claude in {work}"]
    bench.actions.act(Address("card", "shop/money"), "dispute", {"claim": "Use decimals"}, by=alice)
    bench.works.tell(work, "Mind the freeze", by=alice)
    assert tool(more={"deadline": 1}) == ""
    assert "Use decimals" in (told := tool()) and "Mind the freeze" in told
    assert (tool(), hook("Stop", by=worker)) == ("", "")


def test_a_missed_brief_follows_the_first_tool_call(card, hook):
    card("shop/money", MONEY, pinned=True)
    assert (hook("SessionStart", deadline=1), MONEY in hook("PostToolUse"), hook("PostToolUse")) == ("", True, "")


def test_kimi_hears_once_before_it_stops_and_its_subagents_do_not(card, hook):
    hook("UserPromptSubmit", agent="kimi")
    card("shop/money", MONEY, paths="billing/**")
    assert hook("PostToolUse", agent="kimi", tool_input={"path": "billing/tax.py"}) == ""
    assert [hook(event, agent="kimi") for event in ("SubagentStart", "Stop", "SubagentStop")] == [""] * 3
    assert MONEY in hook("Stop", agent="kimi")
    card("shop/money", "Amounts are decimals.")
    assert hook("Stop", agent="kimi") == ""


def test_a_subagent_has_its_own_brief_and_file_cards(card, hook, tool, worker):
    card("shop/style", "Be brief.", pinned=True)
    assert "Be brief." in hook("SubagentStart", by=worker, agent_id="a1")
    card("shop/money", MONEY, paths="billing/**")
    assert all(MONEY in tool(file_path="billing/tax.py", more=who) for who in ({"agent_id": "a1"}, {}))


def test_finishing_is_refused_once_and_a_fetched_card_is_corrected(bench, work, worker, card, tool):
    agent = replace(worker, through_agent=True)
    card("shop/money", MONEY)
    bench.brief_requests.for_query("whole cents", directory=None, by=agent)
    card("shop/money", "Amounts are decimals.")
    with pytest.raises(Conflict, match="decimals"):
        bench.work_actions.update(work, outcome="done", by=agent)
    card("shop/money", "Amounts are fractions.")
    assert bench.work_actions.update(work, outcome="done", by=agent).outcome == "done"


def test_outside_a_work_the_hook_says_whose_fetch_it_was(bench, alice, card, hook):
    hook("UserPromptSubmit")
    card("shop/money", MONEY)
    bench.brief_requests.for_query("whole cents", directory=None, by=replace(alice, through_agent=True))
    hook("PostToolUse", tool_name="mcp__memory_talk__recall", tool_input={"query": "whole cents"})
    card("shop/money", "Amounts are decimals.")
    assert "decimals" in hook("PostToolUse")


def test_an_edit_is_refused_only_for_adding_a_match(bench, alice, card, tool, edit):
    card("shop/money", MONEY, **RULE)
    refused = [
        edit("a = 1", "a = float(1)"),
        edit("rate = float(x)", "total_due = float(y + 12)"),
        tool("Write", "PreToolUse", file_path="billing/new.py", content="float(2)"),
        tool("apply_patch", "PreToolUse", command=PATCH.format("a = float(1)")),
    ]
    allowed = [
        edit("a = 1", "a = float(1)", "src/a.py"),
        edit("rate = float(x)", "    rates = float(x)"),
        tool("Write", "PreToolUse", file_path="billing/tax.py", content="a = 2\r\nrate = float(x)\r\n"),
        tool("apply_patch", "PreToolUse", command=PATCH.format("a = 2")),
    ]
    assert all(MONEY in text for text in refused) and not any(allowed)
    assert [(each.path, each.times) for each in bench.recall_stats.since("", "shop", by=alice).stopped_edits] == [
        ("shop/money", 4)
    ]


def test_only_a_person_makes_or_suspends_a_rule(bench, alice, card, edit):
    agent, address = replace(alice, through_agent=True), Address("card", "shop/money")
    steps = [
        (lambda: card("shop/money", MONEY, by=agent, **RULE), False),
        (lambda: card("shop/money", "Cents only."), True),
        (lambda: bench.actions.act(address, "dispute", {"claim": "Floats are fine"}, by=agent), True),
        (lambda: bench.actions.act(address, "dispute", {"claim": "Not for rates"}, by=alice), False),
    ]
    for step, holds in steps:
        step()
        assert bool(edit("a = 1", "a = float(1)")) == holds


@pytest.mark.parametrize("fields", [{"forbid": "("}, {"forbid": "x*"}, {"forbid": "(a|aa)+$"}, {"paths": "a/**,b/**"}])
def test_a_bad_or_slow_pattern_is_refused_when_written(card, fields):
    with pytest.raises(Invalid):
        card("shop/money", MONEY, **fields)


def test_a_pattern_with_a_comma_stays_one(bench, card, edit):
    card("shop/keys", "No keys.", forbid="[A-Z]{3,5}-KEY")
    assert "No keys." in edit("a = 1", "a = 'ABC-KEY'")


def test_fallout_has_what_was_changed_after_the_old_version(bench, alice, work, worker, card, hook, shop):
    folder = bench.worktrees.ensure(work, shop)
    card("shop/money", MONEY, pinned=True)
    hook("SessionStart", by=worker)
    (folder / "pay.py").write_text("cents = 1\n")
    assert bench.fallouts.of("shop/money", by=alice).works == []
    card("shop/money", "Amounts are decimals.")
    (told,) = bench.fallouts.of("shop/money", by=alice).works
    assert (told.told, told.changes.files, told.changes.landed, told.corrected_at) == (MONEY, ["pay.py"], False, None)

    hook("PostToolUse", by=worker)
    bench.delivery.merge(work, by=alice)
    bench.work_actions.update(work, outcome="done", by=alice)
    (told,) = bench.fallouts.of("shop/money", by=alice).works
    assert (told.changes.files, len(told.changes.commits), told.changes.landed) == (["pay.py"], 1, True)
    assert told.corrected_at
    assert "pay.py" in bench.inboxes.read(bench.fallouts.revisit("shop/money", by=alice).id, limit=1)[0].subject


def test_what_was_given_and_never_is_counted_and_can_be_marked_wrong(bench, alice, card, tool, hook, worker):
    card("shop/money", MONEY, paths="billing/**")
    card("shop/hangar", "It opens with the brass key.")
    tool(file_path="billing/tax.py")
    hook("UserPromptSubmit", "What is for lunch?", by=worker)
    found = bench.recall_stats.since("", "shop", by=alice)
    assert ([each.path for each in found.most_given], found.never_given) == (["shop/money"], ["shop/hangar"])
    assert found.tokens > 0 and found.unanswered_count == 1
    assert bench.recall_stats.mark_wrong("shop/money", "", by=alice) == "disputed"
    assert "is now disputed" in tool()
