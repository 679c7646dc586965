"""A work, while its files change and teammates act on it."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from memorytalk.errors import Unauthorized
from tests.support import git, make_repository, wait_until
from tests.support.asking import ASKING_AGENT


def test_a_comment_keeps_its_line_and_each_change_is_labelled_as_a_command_runs(page, api, server):
    shop, work = make_repository(server.root / "shop"), api.works.create("Soup").id
    for name in ("old", "gone", "run"):
        (shop / name).write_text(f"{name}\n" * 5)
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Files")
    shell = api.worklets.attach(work, f"bash://{shop}", worktree=True, prompt="cat")
    wait_until(lambda: api.worklets.all(work)[0].state == "busy")
    (menu := Path(shell.cwd, "menu")).write_text("leek\nsalt\n")
    page.goto(f"/works/{work}?panel=diff")
    page.get_by_role("button", name="Comment on menu, line 2").click()
    page.get_by_role("textbox", name="Comment").fill("Less")
    menu.write_text("water\nleek\nsalt\n")
    menu.with_name("old").rename(menu.with_name("new"))
    menu.with_name("gone").unlink()
    menu.with_name("run").chmod(0o755)
    menu.with_name("photo").write_bytes(b"\0\1")
    expect(page.locator("summary")).to_contain_text(["Deleted", "New", "Renamed from old", "Binary", "644 → 755"])
    page.get_by_role("textbox", name="Comment").press("Enter")
    assert wait_until(lambda: api.works.inbox(work))[-1].subject == "On menu:3: Less\n> salt"


def test_a_waiting_work_says_for_what_and_its_waits_and_parent_can_be_changed(page, api):
    root, schema = api.works.create("Release").id, api.works.create("Change the schema").id
    child = api.worklets.spawn(root, "bash://", "Migrate", after=[schema]).id
    page.goto(f"/works/{child}")
    expect(page.get_by_role("note")).to_contain_text("Waits onChange the schema Then bash starts.")
    page.get_by_role("note").get_by_role("button", name="Edit").click()
    page.get_by_label("Parent", exact=True).select_option("")
    page.get_by_role("button", name="Remove Change the schema").click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("article", name="bash w1")).to_be_visible()
    assert (api.works.get(child).parent, api.works.get(child).after) == (None, [])


def test_answer_unfolds_the_agent_and_a_teammates_moving_leaves_the_focus(new_page, api, server):
    server.program("claude", ASKING_AGENT)
    page, work = new_page(viewport={"width": 1280, "height": 720}), api.works.create("Ship").id
    second = api.works.add_column(work, "Right")[-1].id
    agent, shell = api.worklets.attach(work, "claude://").id, api.worklets.attach(work, "bash://", column=second).id
    api.works.update_column(work, "c1", collapsed=True)
    page.goto("/")
    page.get_by_role("region", name="Agents waiting for you").get_by_role("link").click()
    terminal = page.get_by_role("article", name="claude w1").get_by_role("textbox")
    terminal.focus()
    expect(page.get_by_role("region", name="Right")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("tab", name="Diff")).to_be_in_viewport(ratio=1)
    api.worklets.move(work, shell, "c1")
    api.worklets.move(work, agent, second)
    expect(page.get_by_role("region", name="Right").get_by_role("article", name="claude w1")).to_be_visible()
    expect(terminal).to_be_focused()

    page.get_by_role("button", name="Add a column").dblclick(delay=100)
    api.works.update(work, status="archived")
    page.get_by_role("button", name="Reopen").wait_for()
    page.get_by_role("button", name="Work actions").click()
    expect(page.get_by_role("menuitem")).to_have_text(["Copy the id"])
    assert len(api.works.columns(work)) == 3


def test_sign_ins_are_told_apart_and_a_person_can_be_disabled(new_page, api, server):
    hers, admins = new_page(None), new_page("admin")
    hers.goto("/settings/keys")
    hers.get_by_label("Name").fill("alice")
    hers.get_by_label("Password").fill("correct horse")
    hers.keyboard.press("Enter")
    expect(hers.get_by_role("listitem").filter(has_text="This browser")).to_contain_text("Linux, 127.0.0.1")
    admins.goto("/settings/people")
    admins.get_by_role("listitem").filter(has_text="alice").get_by_role("button").click()
    admins.get_by_role("menuitem", name="Disable").click()
    admins.get_by_role("dialog").get_by_role("button", name="Disable").click()
    expect(hers.get_by_text("Your sign-in has ended")).to_be_visible()
    with pytest.raises(Unauthorized, match="disabled"):
        server.client().auth.login("alice", "correct horse")
    server.cli("user", "set", "alice", "--enable")
    assert server.client().auth.login("alice", "correct horse").token
