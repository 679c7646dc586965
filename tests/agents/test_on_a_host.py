import shutil

import pytest

from tests.agents.lab import Seat
from tests.support import git, make_repository
from tests.support.box import Box

FACT = "Payments are retried twice, then someone is paged."
SETTINGS = (
    ".claude.json",
    ".codex/config.toml",
    ".kimi-code/config.toml",
    ".copilot/config.json",
    ".gemini/settings.json",
    ".gemini/trustedFolders.json",
    ".config/opencode/opencode.json",
)


@pytest.fixture
def box(lab, tmp_path_factory):
    """Its user has set the agents up as the lab's has."""
    if lab is None:
        yield None
        return
    made = Box(tmp_path_factory.mktemp("b"), lab.instance)
    make_repository(made.disk / "shop", "git@example.invalid:team/till")
    (made.disk / "tmp").mkdir(mode=0o700)
    for name in SETTINGS:
        (made.disk / name).parent.mkdir(parents=True, exist_ok=True)
        (made.disk / name).write_text((lab.root / name).read_text().replace(str(lab.root), str(made.home)))
        (lab.root / name).unlink()
    shutil.rmtree(lab.repository)
    theirs = {name: value for name, value in lab.instance.env.items() if not name.startswith("MEMORY_TALK_")}
    made.export(**{name: value.replace(str(lab.root), str(made.home)) for name, value in theirs.items()})
    yield made
    made.close()


def test_on_a_host_it_is_briefed_uses_its_tools_and_is_captured(lab, box, agent):
    lab.api.hosts.add(**box.address)
    lab.api.metas.write("card", "till/payment retries", body=FACT)
    work = lab.api.works.create("Tune the payment retries").id
    tell = {
        "tool": "mcp__memory_talk__tell",
        "input": {"work": (other := lab.api.works.create("Listen").id), "text": "你好"},
    }
    lab.model.rules = {"pass it on": [tell, {"text": "Passed on."}]}
    seat = Seat(lab, lab.api.worklets.attach(work, f"{agent}://~/shop", host="box", prompt="pass it on"))
    if agent == "kimi":
        seat.until(lambda: "Trust this folder" in seat.screen(), "the trust dialog")
        seat.press("Enter")
    seat.approve_tool()
    seat.until(lambda: ("assistant", "Passed on.") in seat.rounds(), "the answer")
    assert any(FACT in request for request in lab.model.requests)
    assert "你好" in lab.api.works.inbox(other)[0].subject
    assert seat.reaches("idle")


def test_codexs_subagents_are_captured_there_too(lab, box):
    lab.api.hosts.add(**box.address)
    spawn = {
        "tool": "spawn_agent",
        "input": {"task_name": "count", "message": "count the quokkas", "fork_turns": "none"},
    }
    lab.model.rules = {
        "count the quokkas": [{"text": "Seven."}],
        "delegate it": [spawn, {"tool": "wait_agent", "input": {}}, {"text": "Delegated."}],
    }
    work = lab.api.works.create("Count").id
    seat = Seat(lab, lab.api.worklets.attach(work, "codex://~/shop", host="box", prompt="delegate it"))
    seat.until(lambda: any(each.subagent for each in seat.worklets.rounds(*seat.ids)), "the subagent's rounds")


def test_a_rule_holds_in_another_worktree_there_too(lab, box):
    lab.api.hosts.add(**box.address)
    lab.api.metas.write("card", "till/money", body="Cents.", fields={"paths": "/billing/**", "forbid": "float"})
    git(box.disk / "shop", "worktree", "add", ".worktrees/vat")
    link = box.disk / "shop/.worktrees/vat/.git"
    link.write_text(link.read_text().replace(str(box.disk), str(box.home)))
    write = {"file_path": f"{box.home}/shop/.worktrees/vat/billing/tax.py", "content": "float(7)"}
    lab.model.rules = {"add the tax": [{"tool": "Write", "input": write}, {"text": "Refused."}]}
    work = lab.api.works.create("Tax").id
    seat = Seat(lab, lab.api.worklets.attach(work, "claude://~/shop", host="box", prompt="add the tax"))
    seat.until(lambda: any("refused this edit" in request for request in lab.model.requests), "the refusal")
