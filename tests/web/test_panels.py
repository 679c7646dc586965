"""What stands beside a work's terminals."""

import json
import re
import shlex
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import files_in, git, make_repository, wait_until
from tests.support.browser import ROOT, assert_accessible


@pytest.fixture
def instance(make_instance):
    made = make_instance()
    stand_in = shlex.join([sys.executable, "-I", "-S", str(ROOT / "tests/app/agent_control/stand_in.py")])
    made.program("claude", f'exec {stand_in} "$@"')
    return made


@pytest.fixture
def shop(instance):
    return make_repository(instance.root / "shop")


@pytest.fixture
def work(api):
    return api.works.create("Retry a charge that timed out").id


def start_agent(api, work, shop, **options):
    agent = api.worklets.attach(work, f"claude://{shop}", **options)
    wait_until(lambda: api.worklets.get(work, agent.id).state == "idle")
    return agent


def append(instance, records):
    (transcript,) = (file for file in files_in(instance.root, "*.jsonl") if file.parent.name == ".claude")
    with transcript.open("a") as file:
        for kind, block in records:
            message = {"id": str(block), "content": [block], "usage": {"input_tokens": 10, "output_tokens": 1}}
            print(json.dumps({"type": kind, "timestamp": datetime.now(UTC).isoformat(), "message": message}), file=file)


def said(text):
    return "assistant", {"type": "text", "text": text}


def ran(command, output, *, failed=False):
    yield "assistant", {"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}
    yield "user", {"type": "tool_result", "tool_use_id": command, "content": output, "is_error": failed}


def test_5000_rounds_keep_few_nodes_and_reach_both_ends(page, api, instance, work, shop):
    agent = start_agent(api, work, shop).id
    api.worklets.send(work, agent, "Count")
    wait_until(lambda: len(api.worklets.rounds(work, agent)) == 2)
    append(instance, [said(f"Round **{number}** of many") for number in range(5000)])
    wait_until(lambda: "4999" in api.worklets.rounds(work, agent, limit=1)[0].text)
    latest = api.worklets.rounds(work, agent, limit=1000)

    page.goto(f"/works/{work}?worklet={agent}&panel=conversation")
    rounds = page.get_by_role("region", name="Rounds")
    expect(rounds.get_by_text("Round 4999 of many")).to_be_in_viewport()
    asked = []
    page.on("request", lambda request: asked.append(request.url) if "/rounds" in request.url else None)
    append(instance, [said("One more")])
    expect(rounds.get_by_text("One more")).to_be_in_viewport()
    assert asked and all("after=" in url for url in asked)

    def at_the_start():
        rounds.press("Home")
        return rounds.get_by_text("Count", exact=True).is_visible()

    wait_until(at_the_start, timeout=90)
    assert rounds.get_by_role("article").count() < 60
    page.get_by_role("button", name="Latest").click()
    expect(rounds.get_by_text("One more")).to_be_in_viewport()

    page.goto(f"/works/{work}?worklet={agent}&round={latest[0].id}")
    expect(rounds.locator("[aria-current]")).to_contain_text("Round 4000 of many")
    expect(rounds.locator("[aria-current]")).to_be_in_viewport()


def test_a_message_is_sent_and_its_answer_becomes_knowledge_that_cites_it(page, api, instance, work, shop):
    api.metas.write("card", "shop/Charges", body="Charges carry an order id.", fields={"pinned": True})
    api.memories.add("Prefers small commits")
    agent = start_agent(api, work, shop).id
    page.goto(f"/works/{work}?worklet={agent}&panel=conversation")
    box, rounds = page.get_by_role("textbox", name="Message"), page.get_by_role("region", name="Rounds")
    box.fill("Retry <b>twice</b>")
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    page.reload()
    expect(box).to_have_value("Retry <b>twice</b>")
    box.press("Enter")
    answer = rounds.get_by_role("article").filter(has_text="Answer to: Retry <b>twice</b>")
    expect(answer).to_be_visible()
    expect(box).to_have_value("")

    append(instance, [*ran("make lint", "All clean"), *ran("make test", "1 of 9 broke", failed=True)])
    rounds.get_by_role("button", name=re.compile(r"2 tool calls.*1 failed")).click()
    rounds.get_by_role("button", name="Bash make test").click()
    expect(rounds.get_by_text("1 of 9 broke")).to_be_visible()
    assert_accessible(page)

    dialog = page.get_by_role("dialog")
    answer.get_by_role("button", name="Save as knowledge").click()
    dialog.get_by_label("Folder and title").fill("shop/Retries")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_be_hidden()
    assert [(each.kind, each.text) for each in api.metas.why("shop/Retries").sources] == [
        ("round", "Answer to: Retry <b>twice</b>")
    ]

    answer.get_by_role("button", name="Save as knowledge").click()
    dialog.get_by_role("tab", name="Issue").click()
    dialog.get_by_label("Folder and question").fill("shop/How often?")
    dialog.get_by_label("Text").press("Control+Enter")
    expect(dialog).to_be_hidden()
    [citation] = api.metas.read("card", "shop/Retries").fields["sources"]
    assert api.metas.read("issue", "shop/How often?").body.strip() == f"Answer to: Retry <b>twice</b>\n\n({citation})"

    api.metas.act("issue", "position", "shop/How often?", {"claim": "Twice"})
    answer.get_by_role("paragraph").select_text()
    answer.get_by_role("button", name="Save as knowledge").click()
    dialog.get_by_role("tab", name="Argument").click()
    dialog.get_by_role("tabpanel").get_by_label("Issue", exact=True).fill("shop/How often?")
    expect(dialog.get_by_label("Position")).to_have_value("p1")
    dialog.get_by_label("Text").press("Control+Enter")
    expect(dialog).to_be_hidden()
    (argument,) = api.metas.read("issue", "shop/How often?").positions[0].arguments
    assert argument.evidence == [citation]

    page.get_by_role("tab", name="Given").click()
    expect(page.get_by_role("region", name="What the agent was given")).to_contain_text("shop · pinned")
    expect(page.get_by_role("link", name="Prefers small commits").first).to_be_visible()
    page.get_by_role("tab", name="Timeline").click()
    page.get_by_label("Failures (1)").check()
    expect(page.get_by_role("region", name="Timeline").get_by_text("Bash", exact=True)).to_have_count(1)
    expect(page.get_by_text("20 tokens in, 2 out")).to_be_visible()
    assert_accessible(page)


def test_a_diff_comment_goes_to_the_agent_or_the_inbox_and_never_to_a_shell(page, api, work, shop):
    page.goto(f"/works/{work}?panel=diff")
    expect(page.get_by_text("This work has no worktree")).to_be_visible()
    shell = api.worklets.attach(work, f"bash://{shop}", worktree=True)
    Path(shell.cwd, "retry.py").write_text("TRIES = 9\n")

    def comment(text, goes):
        page.get_by_role("button", name="Comment on retry.py, line 1").click()
        expect(page.get_by_text(goes)).to_be_visible()
        page.get_by_role("textbox", name="Comment").fill(text)
        page.keyboard.press("Enter")
        expect(page.get_by_role("textbox", name="Comment")).to_be_hidden()

    page.goto(f"/works/{work}?worklet={shell.id}&panel=diff")
    comment("Too many", goes="goes to this work's inbox")
    assert [item.subject for item in api.works.inbox(work)] == ["On retry.py:1: Too many\n> TRIES = 9"]
    api.works.acknowledge(work)
    agent = start_agent(api, work, shop, worktree=True).id
    comment("Make it 2", goes="Goes to claude")
    assert api.worklets.rounds(work, agent)[0].text == "On retry.py:1: Make it 2\n> TRIES = 9"

    page.get_by_role("button", name="Merge").click()
    page.get_by_role("dialog").get_by_role("button", name="Merge").click()
    expect(page.get_by_text("No changes")).to_be_visible()
    assert "TRIES = 9" in git(shop, "show", "HEAD:retry.py")


@pytest.mark.smoke
def test_a_merge_lands_what_the_diff_showed_or_asks_again(page, api, work, shop):
    tree = Path(api.worklets.attach(work, f"bash://{shop}", worktree=True).cwd)
    (tree / "shown.py").write_text("SHOWN = 1\n")
    page.goto(f"/works/{work}?panel=diff")
    page.get_by_role("button", name="Merge").click()
    (tree / ".env.local").write_text("TOKEN=x\n")
    dialog, tip = page.get_by_role("dialog"), git(shop, "rev-parse", "HEAD")
    dialog.get_by_role("button", name="Merge").click(force=True)
    expect(dialog.get_by_text("read the new one")).to_be_visible()
    assert git(shop, "rev-parse", "HEAD") == tip

    dialog.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("2 files", exact=True)).to_be_visible()
    page.get_by_role("button", name="Merge").click()
    dialog.get_by_role("button", name="Merge").click()
    expect(page.get_by_role("alert")).to_contain_text(".env.local")
    page.get_by_role("button", name="Go on all the same").click()
    expect(page.get_by_text("No changes")).to_be_visible()
    assert git(shop, "diff", "--name-only", tip, "HEAD").split() == [".env.local", "shown.py"]


def test_a_parent_shows_its_children_and_hears_from_them(page, api, work, shop):
    measure = api.works.create("Measure the timeouts", parent=work).id
    page.goto(f"/works/{work}")
    panel = page.get_by_role("tabpanel", name="Children")
    panel.get_by_role("button", name="Spawn an agent").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Goal").fill("Add the retry")
    dialog.get_by_label("Directory").fill(str(shop))
    dialog.get_by_label("Measure the timeouts").check()
    dialog.get_by_role("button", name="Spawn").click()
    retry = panel.get_by_role("link", name="Add the retry")
    expect(retry).to_contain_text("Waits on: Measure the timeouts")

    api.works.update(measure, status="archived", outcome="done", answer="2 in 100")
    expect(panel).to_contain_text("1 of 2 done")
    expect(retry).to_contain_text("Idle")
    assert_accessible(page)

    page.get_by_role("tab", name="Inbox").click()
    news = page.get_by_role("tabpanel").get_by_role("listitem").filter(has_text="2 in 100")
    news.get_by_role("button", name="Mark as read").click()
    wait_until(lambda: [item.read for item in api.works.inbox(work) if "2 in 100" in item.subject] == [True])
    page.get_by_role("textbox", name="Tell this work something").fill("Ship on Monday")
    page.keyboard.press("Enter")
    expect(page.get_by_role("tabpanel").get_by_role("listitem").filter(has_text="Ship on Monday")).to_be_visible()
