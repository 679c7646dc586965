from dataclasses import replace

import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.errors import Forbidden, NotFound
from tests.support import make_repository
from tests.support.stored_instructions import SENTENCE, WORDS, store_instruction


@pytest.fixture
def tool(alice):
    return replace(alice, proof="tool")


@pytest.fixture
def bob(bench):
    """An agent of bob's, in a work."""
    bob = bench.accounts.owner(bench.accounts.add("bob", by=SYSTEM).name)
    return replace(bob, work=bench.works.create("Debug", by=bob).id)


def id_in(reply):
    return reply.split("`")[1]


def test_a_tool_remembers_finds_reads_and_forgets_for_its_user_alone(use, tool, bob):
    memory = id_in(use("remember", by=tool, text="I indent with tabs.", tags=["style"]))
    assert f"memory `{memory}` (unreviewed)" in use("search", by=tool, query="tabs")
    for name, arguments in {"list": {}, "search": {"query": "tabs"}, "recall": {"query": "indent with tabs"}}.items():
        assert "I indent" in use(name, by=tool, tags=["style"], **arguments)
        assert "I indent" not in use(name, by=tool, tags=["other"], **arguments)
        assert "I indent" not in use(name, by=bob, **arguments)
    assert use("read", by=tool, id=memory).endswith("> I indent with tabs.")
    with pytest.raises(NotFound):
        use("read", by=bob, id=memory)
    use("forget", by=tool, id=memory)
    assert use("list", by=tool) == "No memories."


@pytest.mark.parametrize("name", ["remember", "note"])
def test_what_an_agent_keeps_in_a_work_is_masked_and_the_teams(use, tool, bob, name):
    memory = id_in(use(name, by=bob, text="Use API_KEY=abc123 here."))
    assert "(shared by bob" in use("list")
    assert use("read", id=memory).endswith("API_KEY=[masked] here.")
    with pytest.raises(Forbidden):
        use("forget", by=tool, id=memory)


def test_forgetting_takes_the_whole_id(use):
    use("remember", text="The only one.")
    with pytest.raises(NotFound):
        use("forget", id="mem_")


def test_a_long_list_says_how_to_go_on(use):
    for number in range(21):
        use("remember", text=f"Fact {number}.")
    assert use("list").endswith("1 more: list on with offset=20.")
    assert use("list", offset=20).endswith("Fact 0.")


def test_a_tools_directory_counts_only_once_its_project_is_known(bench, use, tool, tmp_path):
    shop = make_repository(tmp_path / "shop")
    use("recall", by=tool, cwd=str(shop), query="deploy")
    assert "project" not in use("remember", by=tool, cwd=str(shop), text="Deploy on Mondays.")
    assert bench.projects.all() == []
    bench.projects.at(shop)
    assert "project shop" in use("remember", by=tool, cwd=str(shop), text="Deploy on Tuesdays.")


def test_a_listed_instruction_says_whose_words_are_whose_and_when_it_has_ended(use, bench, alice):
    bench.memories.mark(store_instruction(bench, alice, paths=["billing/**"]).id, replaced_by="mem_1")
    listed = use("list", by=alice)
    for part in ("no longer given", "for billing/**", f"alice's words: {WORDS}", f"agent's sentence: {SENTENCE}"):
        assert part in listed
