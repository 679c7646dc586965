import json
import subprocess

from playwright.sync_api import expect

from memorytalk.hook import hook_command
from tests.support import make_repository, wait_until
from tests.support.fixed_history import FIX_REASON, UNDOING, commit_a_fix


def test_a_warning_from_history_is_shown_with_a_link_to_its_commit(page, api, server):
    fix = commit_a_fix(shop := make_repository(server.root / "shop"))
    api.sources.learn(str(shop))
    work = api.works.create("Simplify the split").id
    edit = {"hook_event_name": "PostToolUse", "session_id": "s1", "tool_name": "Edit", "tool_input": UNDOING}
    command, variables = hook_command(str(server.home), "claude", user="alice"), server.env | {"MEMORY_TALK_WORK": work}
    payload = json.dumps(edit | {"cwd": str(shop)})
    wait_until(
        lambda: "undoes" in subprocess.check_output(command, shell=True, input=payload, text=True, env=variables)
    )

    why = "an edit of split.py undoes “Fix the crash on an empty party”"
    assert all(each in server.cli("work", "receipts", work) for each in (f"shop:commit {fix}", why))
    page.goto(f"/works/{work}?panel=told")
    row = page.get_by_role("listitem").filter(has_text=why).last
    expect(row.get_by_role("button", name="Mark as wrong")).to_be_visible()
    row.get_by_role("link", name=f"commit {fix}").click()
    expect(page.get_by_role("main")).to_contain_text(FIX_REASON)
