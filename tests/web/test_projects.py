import json

from playwright.sync_api import expect

from tests.support import git, make_repository, wait_until
from tests.support.browser import assert_accessible
from tests.support.webhook import Webhook


def test_a_first_run_learns_a_repository_and_shows_what_an_agent_would_be_told(page, api, server):
    shop = make_repository(server.root / "shop")
    (shop / "adr.md").write_text("# Thumbnails\n\nGallery thumbnails are rendered on upload.\n")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Decide")
    api.metas.write("card", "shop/money", body="Cents.", fields={"paths": "billing/**", "forbid": "float"})
    page.goto("/projects")
    page.get_by_role("button", name="Add a repository").click()
    page.get_by_label("Folder").fill(str(shop))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Up to commit")).to_be_visible()
    expect(page.get_by_role("region", name="Rules")).to_contain_text("billing/**")

    page.get_by_label("Prompt").fill("When are gallery thumbnails rendered?")
    page.get_by_label("Files that").fill("billing/tax.py")
    told = page.get_by_role("region", name="What is given").get_by_role("listitem")
    expect(told.filter(has_text="money")).to_contain_text("about a file")
    assert_accessible(page)
    told.filter(has_text="adr.md").get_by_role("button", name="Mark as wrong").click()
    page.get_by_role("dialog").get_by_role("button", name="Mark as wrong").click()
    expect(told).to_have_count(1)


def test_a_preview_shows_the_hooks_own_text_and_weaker_matches_apart(page, api, server):
    shop = make_repository(server.root / "shop")
    (shop / "docs/adr").mkdir(parents=True)
    (shop / "docs/adr/0001-thumbnails.md").write_text(
        "# Gallery thumbnails\n\n## Status\n\nAccepted\n\n## Decision\n\nGallery thumbnails are rendered on upload.\n"
    )
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Decide")
    assert api.sources.learn(str(shop)).records == 1
    api.metas.write("issue", "shop/sizes", fields={"question": "How large are gallery thumbnails?"})
    prompt, work = "When are gallery thumbnails rendered?", api.works.create("Tidy up").id
    api.worklets.attach(work, f"bash://{shop}")
    session = {"session_id": "s1", "cwd": str(shop)}
    server.cli("hook", "SessionStart", "--user", "alice", stdin=json.dumps(session), cwd=shop)
    asked = json.dumps(session | {"prompt": prompt})
    told = json.loads(server.cli("hook", "UserPromptSubmit", "--user", "alice", stdin=asked, cwd=shop))
    given = page.get_by_role("region", name="What is given")

    for address, box in [("/projects", "Prompt"), (f"/works/{work}?panel=told", "Try a prompt")]:
        page.goto(address)
        page.get_by_label(box).fill(prompt)
        page.keyboard.press("Enter")
        expect(given.locator("pre")).to_have_text(told["hookSpecificOutput"]["additionalContext"])
        expect(given).to_contain_text("rendered on upload")
        expect(page.get_by_role("figure", name="Weaker matches").get_by_role("link")).to_have_text(["sizes"])
        assert_accessible(page)
        page.get_by_label(box).fill("Thanks, continue")
        page.keyboard.press("Enter")
        expect(given).to_contain_text("would be given nothing")
    page.goto("/projects")
    expect(page.get_by_text("decision records: 1")).to_be_visible()


def test_a_failed_check_shows_on_home_and_can_be_run_again(page, api, server):
    shop, work = make_repository(server.root / "shop"), api.works.create("Soup").id
    folder = server.root / api.worklets.attach(work, f"bash://{shop}", worktree=True).cwd
    page.goto("/projects")
    page.get_by_label("Check", exact=True).fill("cat menu")
    page.keyboard.press("Enter")
    wait_until(lambda: api.projects()[0].check)
    api.delivery.check(work)
    page.goto("/")
    page.get_by_role("region", name="Failed checks").get_by_role("link").click()
    expect(page.get_by_text("It exited with 1")).to_be_visible()
    (folder / "menu").touch()
    page.get_by_role("button", name="Run again").click()
    expect(page.get_by_text("Passed", exact=True)).to_be_visible()


def test_a_reversed_card_shows_its_fallout_and_makes_a_work(page, api, server):
    api.metas.write("card", "money", body="Cents.", fields={"pinned": True})
    work = api.works.create("Tax").id
    server.cli("hook", "SessionStart", "--work", work, stdin='{"session_id": "s1"}')
    api.metas.edit("card", "money", body="Decimals.")
    page.goto("/knowledge/card?path=money")
    expect(page.get_by_role("region", name="given an earlier version")).to_contain_text("Cents.")
    page.get_by_role("button", name="Make a work to revisit them").click()
    expect(page.get_by_text("Fallout of money")).to_be_visible()


def test_a_webhook_is_added_and_tried(page):
    hook = Webhook()
    page.goto("/settings/notifications")
    page.get_by_role("button", name="Add").click()
    page.get_by_label("URL").fill(hook.url)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Test").click()
    assert "This is a test" in wait_until(lambda: hook.messages)[0]


def test_a_project_is_renamed_and_an_agent_started_from_its_page(page, api, server):
    server.program("claude", "exec cat")
    api.sources.learn(str(make_repository(server.root / "shop")))
    page.goto("/projects")
    page.get_by_role("button", name="More").click()
    page.get_by_role("menuitem", name="Rename").click()
    page.get_by_role("dialog").get_by_label("Project").fill("store")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="store")).to_be_visible()
    page.get_by_label("Prompt").fill("Add a basket")
    page.get_by_role("button", name="Start an agent").click()
    page.get_by_role("dialog").get_by_role("button", name="Start an agent").click()
    expect(page.get_by_role("article", name="claude w1")).to_contain_text("store")
    assert [work.goal for work in api.works.forest()] == ["Add a basket"]
