import json
from dataclasses import asdict, replace

import pytest

from memorytalk.base.actor import Actor
from memorytalk.base.clock import instant
from memorytalk.base.history.questions import CloneHistory
from memorytalk.base.repositories import identify
from memorytalk.errors import Invalid, NotFound
from memorytalk.knowledge.memories.drafts import Draft
from tests.base.history.test_blame import CHARGE, commit
from tests.support import git, make_repository

RECORD = "# Keys for every charge\n\nStatus: accepted\n\n## Decision\n\nEach charge has a key.\n"
MESSAGE = "Send a key with each charge\n\nA retry charged people twice. See ADR-7."


def make_shop(folder, remote=None):
    make_repository(folder, remote)
    commit(folder, "Record", {"docs/adr/0007-keys.md": RECORD})
    commit(folder, MESSAGE, {"src/pay.py": CHARGE})
    return folder


@pytest.fixture
def shop(bench, alice, tmp_path):
    bench.sources.learn(folder := make_shop(tmp_path / "shop"), by=alice)
    return folder


def test_the_command_explains_a_line_and_a_commit_and_a_card_wins(server):
    shop = make_shop(server.root / "till")
    server.cli("project", "learn", cwd=shop)
    server.cli("meta", "write", "card", "till/keys", "--body", "Never drop the key.", "--field", "paths=src/**")
    for target in ("pay.py:2", "HEAD"):
        told = server.cli("why", target, cwd=shop / "src")
        assert "> A retry charged people twice." in told
        assert "Cites `docs/adr/0007-keys.md` (documented): Keys for every charge" in told
        assert "Card `till/keys` (settled): Never drop the key." in told
    assert server.client().why_code("src/pay.py:2-3", project="till").parts[0].written.ranges == [[2, 3]]
    server.cli("meta", "write", "card", "README", "--body", "A card.")
    assert server.json("why", "README", cwd=shop)["body"] == "A card."
    assert server.json("why", "./README", cwd=shop)["file"] == "README"
    for target in ("nothing.py:3", "../../x", "src"):
        assert f"There is no card, file or commit {target!r}" in server.run("why", target, cwd=shop).stderr


@pytest.mark.slow
def test_a_laptop_reads_its_own_clone_for_the_command_and_the_tool(make_instance):
    server, laptop = make_instance().start(), make_instance()
    shop = make_shop(laptop.root / "shop", "git@example.invalid:team/shop.git")
    server.client().users.add("alice", password="correct horse")
    laptop.cli("login", "--server", server.url, "alice", "--password", "correct horse")
    laptop.cli("recall", "keys", cwd=shop)
    server.cli("meta", "write", "card", "shop/keys", "--body", "Never drop the key.", "--field", "paths=src/**")
    answers = [laptop.cli("why", "src/pay.py:2", cwd=shop)]
    for argument in ("target", "card"):
        call = {"name": "why", "arguments": {argument: "src/pay.py:2"}}
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
        answers.append(laptop.cli("mcp", stdin=request, cwd=shop))
    for told in answers:
        assert all(part in told for part in ("charged people twice", "0007-keys.md", "Never drop the key.")), told


def test_instructions_about_the_file_are_shown_to_those_who_may_read_them(bench, alice, shop):
    said = bench.memories.add(Draft(content="Keep the key.", namespace="project:shop", paths=["src/*"]), by=alice)
    bench.memories.mark(said.id, said_at=instant(), quote="no, leave it", shared=False)
    told = bench.code_stories.why("src/pay.py:2", by=alice).text
    assert "Instruction from alice: Keep the key.\n  - in their words: “no, leave it”" in told
    assert bench.code_stories.why("README", by=alice).notes == []
    assert bench.code_stories.why("src/pay.py:2", by=Actor("bob")).notes == []


def test_a_tools_key_reads_only_the_default_branch_and_no_code(bench, alice, shop):
    git(shop, "switch", "--create", "draft")
    draft = commit(shop, "Draft", {"draft.py": "1\n"})
    tool = replace(alice, proof="tool", directory=str(shop))
    told = bench.code_stories.why("src/pay.py:2", by=tool).text
    assert "charged people twice" in told
    assert "idempotency_key" not in told
    for target in (draft, "draft.py"):
        assert "Draft" in bench.code_stories.why(target, by=replace(alice, directory=str(shop))).text
        with pytest.raises(NotFound):
            bench.code_stories.why(target, by=tool)


def test_the_server_opens_no_repository_that_is_not_a_project(bench, alice, shop, tmp_path):
    other = make_repository(tmp_path / "other")
    commit(other, "Private", {"private.py": "1\n"})
    callers = (alice, replace(alice, directory=str(other)), replace(alice, repository=identify(other).on("laptop")))
    for by in callers:
        for target in ("private.py", f"{other}/private.py", "../other/private.py"):
            with pytest.raises(NotFound):
                bench.code_stories.why(target, by=by)


def test_a_file_that_two_projects_have_needs_a_project(bench, alice, shop, tmp_path):
    bench.projects.at(make_repository(tmp_path / "other"))
    with pytest.raises(Invalid, match="several projects: other, shop"):
        bench.code_stories.why("README", by=alice)
    assert bench.code_stories.why("README", project="shop", by=alice).project == "shop"


def test_a_callers_commit_must_be_an_id(server, tmp_path):
    blame = asdict(CloneHistory(make_shop(tmp_path / "shop")).answer("HEAD"))
    blame["parts"][0]["commit"]["id"] = "--all"
    with pytest.raises(Invalid):
        server.client().connection.send(object, "POST", "/why/code", blame=blame)
