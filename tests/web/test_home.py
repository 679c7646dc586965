import re

from playwright.sync_api import expect

from tests.support import wait_until
from tests.support.asking import ASKING_AGENT
from tests.support.browser import assert_accessible

# A headless browser shows no notifications, so note those that the page makes.
NOTE_NOTIFICATIONS = """
window.notified = [];
window.Notification = class extends Notification {
  static permission = "default";
  static requestPermission = async () => (this.permission = "granted");
  constructor(title, options) { super(title, options); notified.push(this); }
};
"""


def test_news_arrives_in_every_tab_by_one_stream_and_without_polling(page, api, server):
    page.clock.install()
    asked = []
    page.context.on("request", lambda request: asked.append(request.url))
    page.goto("/")
    expect(page.get_by_role("heading", name="Get started")).to_be_visible()
    second = page.context.new_page()
    second.goto("/")
    expect(second.get_by_role("heading", name="Get started")).to_be_visible()

    work = api.works.create("Ship <b>it</b>").id
    server.client().works.tell(work, "The build is green")
    api.works.tell(work, "My own words")
    for tab in (page, second):
        expect(tab.get_by_role("link", name="The build is green")).to_be_visible()
        expect(tab.get_by_role("treeitem", name="Ship <b>it</b>").get_by_label("1 unread")).to_be_visible()
    assert len([url for url in asked if url.endswith("/api/events")]) == 1

    page.close()
    second.get_by_role("button", name="Mark as read").click()
    expect(second.get_by_role("link", name="Open the work")).to_be_visible()
    assert "The build is green" in api.works.recall(work).text
    api.works.update(work, goal="Renamed")
    expect(second.get_by_role("treeitem", name="Renamed")).to_be_visible()

    def an_hour_passes_with_no_request():
        asked.clear()
        second.clock.run_for("01:00:00")
        second.evaluate("fetch('/api/system/health').then(() => {})")
        return len(asked) == 1

    wait_until(an_hour_passes_with_no_request)


def test_a_blocked_agent_shows_notifies_and_is_one_click_away(page, api, server):
    server.program("claude", ASKING_AGENT)
    page.add_init_script(NOTE_NOTIFICATIONS)
    page.goto("/")
    expect(page.get_by_role("heading", name="Get started")).to_be_visible()
    page.get_by_role("button", name="Notify me").click()
    work = api.works.create("Ship the release").id
    agent = api.worklets.attach(work, "claude://").id

    waiting = page.get_by_role("region", name="Agents waiting for you")
    expect(waiting.get_by_role("link")).to_have_attribute("href", f"/works/{work}?worklet={agent}")
    expect(page.get_by_role("treeitem").get_by_label("Needs you")).to_be_visible()
    expect(page).to_have_title(re.compile(r"^\(1\) "))
    assert page.evaluate("notified.map((each) => [each.title, each.body])") == [
        ["claude needs you", "Ship the release"]
    ]
    assert_accessible(page)

    server.tmux("send-keys", "-t", f"={agent}:", "Enter")
    expect(waiting).to_be_hidden()
    expect(page).to_have_title(re.compile(r"^[^(]"))


def test_the_tree_folds_and_grows_by_keyboard(page, api):
    root = api.works.create("Release").id
    build = api.works.create("Build", parent=root).id
    api.works.update(api.works.create("Old").id, status="archived")
    page.goto("/")
    lines = page.get_by_role("treeitem")
    expect(lines).to_have_count(2)
    lines.first.press("ArrowDown")
    expect(lines.last).to_be_focused()
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowLeft")
    expect(lines).to_have_count(1)

    page.keyboard.press("+")
    page.get_by_label("Waits on").select_option(build)
    assert_accessible(page)
    page.get_by_label("Goal").fill("发布")
    page.keyboard.press("Enter")
    expect(page.get_by_role("treeitem", name="发布")).to_have_attribute("aria-selected", "true")
    made = api.works.get(page.url.rpartition("/")[2].partition("?")[0])
    assert (made.goal, made.parent, made.after) == ("发布", root, [build])
    page.get_by_role("button", name="Show archived works").click()
    expect(lines).to_have_count(4)
