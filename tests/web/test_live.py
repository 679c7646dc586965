"""How changes reach the page."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support import wait_until


def add_a_memory(page):
    page.get_by_role("button", name="Add a memory").click()
    page.get_by_role("dialog").get_by_label("Text").fill("Staging resets on Mondays")
    page.keyboard.press("Control+Enter")


def test_ones_own_change_reads_again_only_what_it_touched(page, api):
    page.clock.install()
    with page.expect_response("**/api/events"):
        page.goto("/memory")
    # The first load and the stream's opening `reset` may show two of these. They are over by the third.
    for goal in ("First", "Second", "Third"):
        api.works.create(goal)
        expect(page.get_by_role("treeitem", name=goal)).to_be_visible()
    asked, held = [], []
    page.on("request", lambda request: asked.append(urlsplit(request.url).path))
    # The reply is held until the event has come, however slow this machine is.
    page.route("**/api/memories", lambda route: held.append(route))

    add_a_memory(page)
    [route] = wait_until(lambda: page.title() and held)  # Playwright calls a handler only during a call of its own.
    response = route.fetch()
    expect(page.locator("main li")).to_contain_text("Mondays")
    route.fulfill(response=response)
    expect(page.get_by_role("complementary", name="Memory")).to_contain_text("Mondays")
    page.clock.run_for("01:00")
    page.evaluate("fetch('/api/system/health').then(() => {})")
    assert "/api/memories" in asked
    assert "/api/auth/status" not in asked


@pytest.mark.parametrize("trouble", [lambda route: route.abort(), lambda route: None], ids=["cut", "hanging"])
def test_ones_own_change_shows_without_the_stream(page, trouble):
    page.route("**/api/events", trouble)
    page.goto("/memory")
    expect(page.get_by_text("No memories yet")).to_be_visible()
    add_a_memory(page)
    expect(page.get_by_role("list", name="Memories")).to_contain_text("Mondays")
