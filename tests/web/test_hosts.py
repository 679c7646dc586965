import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.box import Box
from tests.support.browser import assert_accessible


@pytest.fixture
def box(instance, tmp_path_factory):
    with closing(Box(tmp_path_factory.mktemp("b"), instance)) as made:
        made.program("claude", "exec cat")
        yield made


def test_a_host_is_offered_once_it_is_added_runs_worklets_and_shows_when_it_is_down(box, page, api, server):
    work = api.works.create("Build it elsewhere").id
    page.goto(f"/works/{work}?panel=children")
    dialog, shell = page.get_by_role("dialog"), page.get_by_role("article", name="bash w1")
    host = dialog.get_by_label("Host")
    with page.expect_response("**/api/hosts"):
        page.get_by_role("button", name="Open a worklet").click()
    server.client().hosts.add(**box.address)
    host.select_option("box")
    expect(dialog.get_by_label("Directory")).to_have_accessible_description(re.compile("path on box"))
    expect(dialog.get_by_role("checkbox")).to_have_count(0)
    dialog.get_by_label("First command").fill('echo "at:$(basename $HOME)"')
    dialog.get_by_role("button", name="Open").click()
    expect(shell).to_contain_text(f"at:{box.home.name}")
    expect(shell.get_by_title("Host")).to_have_text("box")

    page.get_by_role("button", name="Spawn an agent").click()
    expect(host).to_have_value("box")
    dialog.get_by_label("Goal").fill("Test it there")
    dialog.get_by_label("Agent").select_option("claude")
    dialog.get_by_role("button", name="Spawn").click()
    expect(dialog).to_be_hidden()
    [child] = api.works.forest()[0].children
    assert [(each.host, each.cwd) for each in api.worklets.all(child.id)] == [("box", api.worklets.get(work, "w1").cwd)]

    box.cable.cut()
    expect(shell.get_by_text("Unreachable", exact=True)).to_be_visible()
    page.get_by_role("button", name="Spawn an agent").click()
    expect(host).to_contain_text("box (Unreachable)")
    assert_accessible(page)
    box.cable.restore()
    expect(host).not_to_contain_text("Unreachable", timeout=90_000)
