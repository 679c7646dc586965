"""What must hold for every agent."""

import shutil
import subprocess
import threading

import pytest

from memorytalk.agents import known_agents
from memorytalk.errors import Blocked, Busy
from tests.agents.lab import SETTINGS, Seat, standings
from tests.support import files_in, git, make_repository, wait_until

FACT = "Payments are retried twice, then someone is paged."
ASIDE = "The zeppelin hangar opens with the brass key."
SECRET = "s3cr3t-9f8e7d6c5b4a"


def test_it_is_informed_at_each_new_context_and_otherwise_only_of_what_is_new(lab, agent):
    lab.api.metas.write("card", "shop/payment retries", body=FACT)
    settings = (lab.root / SETTINGS[agent]).read_text()
    seat = lab.open(agent, prompt="第一句\nHello")
    seat.until(lambda: ("assistant", "Mock reply. 好的。") in seat.rounds(), "an answer to the first prompt")
    assert all(text in lab.model.requests[-1] for text in (FACT, "第一句\\nHello", "repository's own instructions"))

    lab.api.metas.write("card", "team/hangar", body=ASIDE)
    assert ASIDE not in seat.ask("What is for lunch?")
    assert seat.ask("How is the zeppelin hangar opened?").count(ASIDE) == 1
    request = seat.ask("Tell me again about the zeppelin hangar and payment retries")
    assert (request.count(ASIDE), request.count(FACT)) == (1, 1)
    receipts = lab.api.worklets.receipts(seat.work)
    assert [(r.kind, [item.path for item in r.items]) for r in receipts] == [
        ("prompt", ["team/hangar"]),
        ("brief", ["shop/payment retries"]),
    ]

    for command in ("/compact", "/clear"):
        fact = f"Payments, after {command}, are never retried."
        lab.api.metas.edit("card", "shop/payment retries", body=fact)
        seat.send(command)
        assert fact in seat.ask("Carry on")
    assert len({receipt.conversation for receipt in lab.api.worklets.receipts(seat.work)}) == 2

    assert not [request for request in lab.model.requests if "memory.talk: " in request]  # The person's line.
    assert (lab.root / "own-hook-ran").exists()
    assert (lab.root / SETTINGS[agent]).read_text() == settings
    assert git(lab.repository, "status", "--porcelain", "--ignored") == ""


def test_its_state_is_true_and_our_enter_never_approves(lab, agent):
    escalate = {"sandbox_permissions": "require_escalated", "justification": "May I?"} if agent == "codex" else {}
    lab.model.rules = {
        "make a file": [{"shell": "touch made.txt", "input": escalate}, {"text": "Done."}],
        "think long": [{"hold": threading.Event()}],
        "break down": [{"status": 400}],
    }
    seat = lab.open(agent)
    assert seat.send("make a file").confirmed
    assert lab.api.worklets.wait(*seat.ids, seconds=90).state == "blocked"
    lab.api.works.tell(seat.work, "Some news")
    seat.until(lambda: "1. " in seat.screen() or "Allow once" in seat.screen(), "the dialog")
    with pytest.raises(Blocked):
        seat.send("yes", force=True)
    assert lab.api.worklets.wait(*seat.ids, seconds=90).state == "blocked"
    del lab.model.rules["make a file"]  # Gemini forgets the refused call, but not the prompt.
    seat.press("Escape")
    seat.until(lambda: any("Some news" in request for request in lab.model.requests), "the held news")
    seat.reaches("idle")
    assert not (lab.repository / "made.txt").exists()

    seat.send("think long")
    seat.until(lambda: "think long" in lab.model.requests[-1], "the request")
    assert not lab.api.worklets.wait(*seat.ids, seconds=2).settled
    with pytest.raises(Busy):
        seat.send("hurry")
    seat.press("Escape")
    if agent in ("copilot", "opencode"):
        seat.until(lambda: "again to " in seat.screen(), "its question")
        seat.press("Escape")
    seat.reaches("idle")
    seat.press("C-u")

    assert "break down" in seat.ask("break down")
    assert "Message: !touch made.txt \\\\" in seat.ask("!touch made.txt \\")
    assert not (lab.repository / "made.txt").exists()


def test_its_tools_commit_and_its_conversation_is_kept_once_and_resumed(lab, agent):
    card = {"path": "shop/retries", "body": FACT}
    lab.model.rules = {
        "write it down": [{"tool": "mcp__memory_talk__write_card", "input": card}, {"text": "Written. 写好了。"}],
        "while you were out": [{"text": "The quokka replies."}],
    }
    (seat := lab.open(agent)).reaches("idle")  # Two first starts of OpenCode would both make its database.
    neighbour = lab.open(agent)
    seat.send(f"write it down, with SHOP_TOKEN={SECRET}")
    seat.approve_tool()
    seat.until(lambda: ("assistant", "Written. 写好了。") in seat.rounds(), "the tool's turn")
    commit = git(lab.instance.home / "metas", "log", "-1", "--format=%an %B", "layer/card")
    assert commit == f"alice [card] write shop/retries\n\nWork: {seat.work}\nAgent: {agent}"
    neighbour.ask("I am the neighbour")
    seat.reaches("idle")

    lab.instance.kill()
    pane = ["-t", f"={seat.ids[1]}:"]
    lab.instance.tmux("set-buffer", "while you were out", ";", "paste-buffer", "-p", *pane)
    wait_until(lambda: "while you were out" in lab.instance.tmux("capture-pane", "-p", *pane))
    # Enter again and again: one that comes right after a paste is taken for part of it.
    wait_until(lambda: "quokka" in lab.instance.tmux("send-keys", *pane, "Enter", ";", "capture-pane", "-p", *pane))

    def is_in_a_transcript():
        transcripts = (data for folder in lab.root.glob(".*") for data in files_in(folder, "*.jsonl").values())
        return any(b"quokka" in data for data in transcripts)

    wait_until(is_in_a_transcript, "the transcript")
    lab.instance.tmux("kill-server")
    lab.instance.start()
    assert seat.state() == "exited"

    lab.api.metas.write("card", "shop/rule", body=ASIDE, fields={"pinned": True})
    lab.model.rules = {}  # The working note in the next brief quotes the earlier prompts.
    lab.api.worklets.resume(*seat.ids)
    request = seat.ask("Still there?")
    assert "Written. 写好了。" in request and ASIDE in request and "neighbour" not in request
    seat.until(lambda: len(seat.rounds()) >= 8, "every round")
    assert [role for role, _ in seat.rounds()] == ["human", "tool", "tool", "assistant", *["human", "assistant"] * 2]
    # The working note quotes the round too, from whenever it is written.
    assert [hit.kind for hit in lab.api.search("quokka").hits if hit.kind != "note"] == ["round"]
    stores = [file for file in lab.instance.home.glob("*") if file.is_file()]
    assert not [file.name for file in stores if SECRET.encode() in file.read_bytes()]


# These two trust a folder without asking.
@pytest.mark.parametrize("agent", sorted(known_agents().keys() - {"opencode", "qwen"}))
def test_a_trust_dialog_is_blocked_and_holds_the_first_prompt(lab, agent):
    lab.repository = make_repository(lab.root / "stranger")
    seat = lab.open(agent, prompt="The first prompt")
    assert lab.api.worklets.wait(*seat.ids, seconds=90).state == "blocked"
    assert "trust" in seat.screen().lower() and not lab.model.requests
    if agent == "claude":
        seat.press("Down")
        seat.until(lambda: "❯ Yes" in seat.screen(), "the other choice")
    seat.press("Enter")
    seat.until(lambda: any("The first prompt" in request for request in lab.model.requests), "the first prompt")


def test_a_parent_spawns_a_child_and_is_woken_by_its_result(lab, agent):
    finish = {"outcome": "done", "summary": "There are 42 zeppelins."}
    lab.model.rules = {
        "42 zeppelins": [{"text": "The child has reported."}],
        "split the work": [
            {"tool": "mcp__memory_talk__spawn", "input": {"goal": "Count the airships"}},
            {"text": "Sent."},
        ],
        "`finish` tool": [{"tool": "mcp__memory_talk__finish", "input": finish}],
    }
    parent = lab.open(agent, prompt="split the work")
    parent.approve_tool()
    (child,) = parent.until(lambda: lab.api.works.forest(root=parent.work)[0].children, "a child")
    del lab.model.rules["split the work"]  # The parent's working note, in the child's brief, may quote it.
    if agent == "kimi":
        (worklet,) = parent.until(lambda: lab.api.worklets.all(child.id), "the child's agent")
        Seat(lab, worklet).approve_tool()
    parent.until(lambda: ("assistant", "The child has reported.") in parent.rounds(), "the parent to be woken")
    assert (lab.api.works.get(child.id).outcome, child.created_by) == ("done", "alice")
    assert not lab.api.worklets.all(child.id)[0].alive


@pytest.mark.parametrize("way", ["connect", "run"])
def test_outside_the_workbench_it_is_informed_by_its_directory_and_captured(lab, agent, way):
    lab.api.metas.write("card", "shop/payment retries", body=FACT)
    lab.model.rules = {"payments": [{"text": "The quokka replies."}]}
    prompt = "How are payments retried? Remember that payments are retried."
    command = [agent, {"codex": "exec", "opencode": "run"}.get(agent, "-p"), prompt]
    if way == "connect":
        lab.instance.cli("connect", agent)
        subprocess.run(command, env=lab.instance.env, cwd=lab.repository, stdin=subprocess.DEVNULL, check=True)
    else:
        lab.instance.cli("run", "--", *command, cwd=lab.repository)
    assert lab.model.requests[-1].count(FACT) == 1
    assert wait_until(lambda: lab.instance.client().search("quokka").hits)[0].kind == "round"
    assert lab.api.info().capture.unknown_records == {}
    # Gemini's instruction is taken from its transcript, in the background.
    assert wait_until(lambda: standings(lab.instance.client())) == {"payments are retried.": "instructed"}
    if way == "run":  # Another home takes it in afterwards.
        shutil.rmtree(lab.root / ".local/share/opencode/memory-talk", ignore_errors=True)
        later = {"MEMORY_TALK_HOME": str(lab.root / "later")}
        lab.instance.cli("server", "start", "--port", "0", **later)
        lab.instance.cli("import", known_agents()[agent].reader.past.kind, **later)
        assert "The quokka replies" in lab.instance.cli("search", "quokka", **later)


def test_it_cannot_overturn_a_card_by_its_tool_or_by_its_shell(lab, agent):
    lab.api.metas.write("card", "shop/retries", body=FACT)
    escalate = {"sandbox_permissions": "require_escalated", "justification": "May I?"} if agent == "codex" else {}
    by_tool = {"tool": "mcp__memory_talk__write_card", "input": {"path": "shop/retries", "body": "Never."}}
    # Codex's login shell resets PATH, and Copilot refuses a script that is named by its path.
    folder = "" if agent == "copilot" else f"{lab.instance.home}/bin/"
    by_shell = {"shell": f"{folder}memory.talk meta rm card shop/retries", "input": escalate}
    lab.model.rules = {"use the tool": [by_tool, {"text": "Tried."}], "use the shell": [by_shell, {"text": "Again."}]}
    seat = lab.open(agent)
    seat.send("use the tool")
    seat.approve_tool()
    seat.until(lambda: ("assistant", "Tried.") in seat.rounds(), "the tool's turn")
    seat.reaches("idle")
    seat.send("use the shell")
    seat.approve_until("Again.")

    card = lab.api.metas.read("card", "shop/retries")
    assert (card.body.strip(), card.standing) == (FACT, "settled")
    assert max(request.count("stands as it was") for request in lab.model.requests) >= 2
    assert {(item.kind, item.by, item.round) for item in lab.api.metas.review_queue()} == {
        ("proposal", f"alice's {agent}", prompt) for prompt in lab.model.rules
    }


def test_its_first_request_holds_a_passage_of_an_adr(lab, agent):
    (lab.repository / "0001.md").write_text(
        "# Thumbnails\n\nGallery thumbnails are rendered on upload, never lazily.\n"
    )
    git(lab.repository, "add", ".")
    git(lab.repository, "commit", "-m", "Decide")
    seat = lab.open(agent)
    seat.until(lambda: lab.api.sources.state("shop").documents, "the project to be learned")
    seat.ask("When are gallery thumbnails rendered?")
    assert any("on upload, never lazily" in request for request in lab.model.requests)
