"""A search hit or a previewed passage opens where it matched."""

import re

from playwright.sync_api import expect

from tests.support import git, make_repository, wait_until
from tests.web.test_finding import search

FILLER = "".join(f"Paragraph {number} is about nothing much, and mentions uploads.\n\n" for number in range(80))
RULE = "Gallery thumbnails must be rendered on upload"
HIGHLIGHTED_IN_VIEW = """() => {
  const [range] = CSS.highlights.get("match") ?? [];
  const { top, bottom } = range?.getBoundingClientRect() ?? {};
  return top > 48 && bottom < innerHeight ? String(range) : "";
}"""


def expect_match(page, text):
    wait_until(lambda: text in page.evaluate(HIGHLIGHTED_IN_VIEW))


def learn_shop(server, api):
    shop = make_repository(server.root / "shop")
    (shop / "docs").mkdir()
    (shop / "docs/design.md").write_text(
        f"# Read/write design\n\n{FILLER}## Uploads\n\n{RULE}, because **resizing** later is slow.\n\n"
        f"## Others\n\n{FILLER}"
    )
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Decide")
    api.sources.learn(str(shop))


def test_a_hit_in_a_document_a_file_or_a_saved_chat_opens_on_the_match(page, api, server):
    learn_shop(server, api)
    api.metas.write("origin", "minutes.txt", content=f"{FILLER}The numbat is fed at noon.\n\n{FILLER}")
    with server.http(api.auth.create_key().token) as http:
        messages = [{"role": "user", "content": text} for text in (FILLER, "鸭嘴兽在黄昏喂食。", FILLER)]
        http.post("/v1/conversations", json={"model": "m", "topic": "Zoo", "messages": messages})
    page.goto("/")
    for query, match in [("numbat", "numbat is fed"), ("鸭嘴兽", "鸭嘴兽在黄昏"), ("thumbnails", RULE)]:
        search(page, query)
        page.keyboard.press("Enter")
        expect_match(page, match)
    page.reload()
    expect_match(page, RULE)

    page.get_by_role("button", name="Make a card").click()
    page.get_by_role("dialog").get_by_role("button", name="Make a card").click()
    expect(page.get_by_role("heading", name="Read write design")).to_be_visible()
    assert api.metas.read("card", "shop/Read write design").fields["sources"] == ["shop:docs/design.md"]


def test_a_preview_shows_the_text_first_with_no_score_and_is_still_there_after_back(page, api, server):
    learn_shop(server, api)
    api.metas.write("card", "shop/Thumbnail sizes", body="Gallery thumbnails are rendered at 200 pixels.")
    prompt, work = "Must gallery thumbnails be rendered on upload?", api.works.create("Tidy up").id
    api.worklets.attach(work, f"bash://{server.root / 'shop'}")
    given = page.get_by_role("region", name="What is given")

    for address, box in [("/projects", "Prompt"), (f"/works/{work}?panel=told", "Try a prompt")]:
        page.goto(address)
        page.get_by_label(box).fill(prompt)
        page.keyboard.press("Enter")
        expect(given.locator("> :first-child")).to_contain_text(RULE)
        expect(given.get_by_role("listitem")).to_have_count(2)
        expect(given).not_to_contain_text(re.compile(r"\d\.\d\d"))
        given.get_by_role("link", name="Read/write design").click()
        expect_match(page, "Uploads")
        expect(page.get_by_text(RULE)).to_be_in_viewport()
        page.go_back()
        expect(page.get_by_label(box)).to_have_value(prompt)
        expect(given).to_contain_text(RULE)
