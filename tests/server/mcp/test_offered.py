"""Which tools an agent is offered, and that nothing sends it to another."""

import re
from dataclasses import replace

import pytest

from memorytalk.errors import Invalid, NotFound
from memorytalk.server.mcp.tool import Call
from memorytalk.server.mcp.tools import TOOLS, instructions_for, tools_for
from tests.support import ROOT

NAMES = {tool.name for tool in TOOLS}
FOR_WORKS = {"note", "inbox", "tell", "spawn", "wait", "finish"}
COVERED = {"search", "list", "decide"}


@pytest.fixture
def calls(bench, alice):
    work = bench.works.create("Ship", by=alice).id
    callers = {"outside": alice, "in a work": replace(alice, work=work), "tool": replace(alice, proof="tool")}
    return {where: Call(by) for where, by in callers.items()}


def offered(call):
    return {tool.name for tool in tools_for(call)}


def tools_named_in(text):
    return NAMES & set(re.findall(r"`(\w+)`", text))


def test_the_tools_of_works_are_offered_only_in_one_and_those_that_overlap_nowhere(calls):
    assert offered(calls["in a work"]) == NAMES - COVERED
    assert offered(calls["outside"]) == NAMES - COVERED - FOR_WORKS


def test_descriptions_and_instructions_name_only_what_is_offered(calls):
    for where, call in calls.items():
        said = " ".join([instructions_for(call), *(tool.description for tool in tools_for(call))])
        assert {"recall", "remember"} <= tools_named_in(said) <= offered(call), where


def test_no_brief_hint_or_refusal_names_a_tool_that_is_never_offered():
    files = (file for file in (ROOT / "memorytalk").rglob("*.py") if "cli" not in file.relative_to(ROOT).parts)
    for file in files:
        code = re.sub(r'""".*?"""|# [^\n]*', "", file.read_text(encoding="utf-8"), flags=re.DOTALL)
        assert not tools_named_in(code) & COVERED, file


def test_recall_everywhere_finds_what_search_does(bench, alice, use):
    work = bench.works.create("Count the airships", by=alice).id
    assert work not in use("recall", query="airships")
    assert work in use("recall", query="airships", everywhere=True)


def test_record_decision_settles_an_open_issue_and_a_dispute(bench, use):
    use("raise_issue", path="cache", question="Which cache?", positions=["Redis", "None"])
    use("record_decision", path="cache", choose="Redis")
    issue = bench.metas.address("issue", "cache")
    assert bench.metas.read(issue).fields["decision"]["position"] == "p1"
    use("dispute", card="cache", claim="None")
    use("record_decision", path="cache", choose="None")
    assert bench.metas.read(issue).fields["decision"]["position"] == "p2"


def test_why_offers_target_and_still_takes_card(use):
    use("write_card", path="retries", body="Twice.")
    assert "Twice." in use("why", target="retries")
    assert use("why", card="retries") == use("why", target="retries")
    with pytest.raises(NotFound):
        use("why", target="absent")
    with pytest.raises(Invalid, match="target: Field required") as refused:
        use("why")
    assert refused.value.hint == "`why` takes target, offset."
