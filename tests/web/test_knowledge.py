import base64
import re

import pytest
from playwright.sync_api import expect

from memorytalk.errors import NotFound
from tests.support import git, make_repository
from tests.support.browser import PHONE, ROOT, assert_accessible

PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
BINARY = bytes(range(256))


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def line(page, name):
    return page.get_by_role("treeitem", name=name, exact=True)


def choose(scope, item):
    button(scope, "More").click()
    scope.page.get_by_role("menuitem", name=item).click()


def submit(page, name, fields=()):
    dialog = page.get_by_role("dialog")
    for label, text in dict(fields).items():
        dialog.get_by_label(label, exact=True).fill(text)
    button(dialog, name).click()
    expect(dialog).to_have_count(0)


@pytest.mark.smoke
def test_an_issue_is_raised_argued_and_decided_into_a_card_that_says_why(page, api):
    api.works.create("Tame the retries")
    page.goto("/knowledge?path=shop")
    page.get_by_role("link", name="New issue").click()
    page.get_by_role("textbox").first.fill("How often do we retry?")
    button(page, "Create").click()
    for claim in ("Retry for ever", "Retry twice"):
        button(page, "Add position").click()
        submit(page, "Add", {"Claim": claim})
    forever, twice = (page.get_by_role("article", name=claim) for claim in ("Retry for ever", "Retry twice"))

    button(forever, "Argue against").click()
    forever.get_by_role("textbox", name="Argue against").fill("It charged twice.")
    forever.get_by_label("Evidence").fill("logs/march.txt")
    button(forever, "Add").click()
    expect(forever.get_by_role("list", name="Against")).to_contain_text(re.compile("twice.*logs/march.txt.*alice"))
    choose(twice, "Rank")
    page.get_by_role("spinbutton").fill("1")
    submit(page, "Save")
    expect(page.get_by_role("article").first).to_contain_text("Retry twice")
    choose(twice, "Gather evidence")
    page.get_by_label("Under the work").select_option(label="Tame the retries")
    submit(page, "Start work", {"Goal (optional)": "Count the failures"})
    expect(twice.get_by_role("link", name="Count the failures")).to_be_visible()

    button(page, "Decide").click()
    submit(page, "Decide", {"Card": "shop/Retries", "Why (optional)": "A third try never helped."})
    expect(twice).to_contain_text("Chosen")
    assert_accessible(page)
    page.get_by_role("region", name="Decision").get_by_role("link", name="Retries").click()
    expect(page.get_by_role("region", name="Linked from")).to_contain_text("How often do we retry?")
    page.get_by_role("tab", name="Why").click()
    expect(page.get_by_role("tabpanel")).to_contain_text(re.compile("A third try never helped.*It charged twice"))
    assert_accessible(page)

    page.get_by_role("tab", name="Card").click()
    button(page, "Dispute").click()
    submit(page, "Dispute", {"What is true instead": "Retry once"})
    choose(page.get_by_role("article", name="Retry once"), "Decide")
    submit(page, "Decide")
    assert api.metas.read("card", "shop/Retries").body.strip() == "How often do we retry? Retry once"


def test_an_issue_is_linked_to_another_but_not_to_itself(page, api):
    for name in ("Retries", "Timeouts"):
        api.metas.write("issue", f"shop/{name}")
    page.goto("/knowledge/issue?path=shop/Retries")
    button(page, "Link an issue").click()
    dialog = page.get_by_role("dialog", name="Link an issue")
    dialog.get_by_label("This issue").select_option("specializes")
    dialog.get_by_label("Other issue").fill("shop/Retries")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("cannot link to itself")

    dialog.get_by_label("Other issue").fill("shop/Ti")
    page.get_by_role("option", name="shop/Timeouts").click()
    submit(page, "Add")
    expect(button(page, "Link an issue")).to_be_focused()
    assert api.metas.read("issue", "shop/Retries").fields["links"] == [
        {"type": "specializes", "target": "shop/Timeouts"}
    ]
    page.get_by_role("tabpanel").get_by_role("link", name="Timeouts").click()
    expect(page.get_by_role("region", name="Linked from")).to_contain_text("Retries")


def test_a_card_whose_file_changes_comes_up_at_home_and_is_confirmed(page, api, server):
    shop = make_repository(server.root / "shop")
    api.imports.project_at(str(shop))
    api.metas.write("card", "shop/About", body="A project.", fields={"anchors": ["README"]})
    page.goto("/")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    (shop / "README").write_text("The same project.\n")
    git(shop, "commit", "-am", "Reword")

    page.get_by_role("link", name=re.compile("^About.*README")).click()
    expect(page.get_by_role("note")).to_contain_text("README")
    assert_accessible(page)
    button(page, "It still holds").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("Settled")
    expect(page.get_by_text("Changed", exact=True)).to_have_count(0)
    assert api.metas.read("card", "shop/About").standing == "settled"


def test_a_link_to_a_work_does_not_count_as_looking_at_it(page, api, server):
    admin = server.client()
    work = admin.works.create("Keep it running").id
    admin.metas.write("card", "ops/Disks", body="Watch them.", fields={"sources": [work]})
    page.goto("/knowledge/card?path=ops/Disks")
    expect(page.get_by_role("tabpanel").get_by_role("link", name="Keep it running")).to_be_visible()
    assert "alice" not in admin.works.viewers(work).current


def test_a_card_with_an_odd_title_opens_and_its_edits_and_deletion_revert(page, api):
    path = "shop/100% done #12?"
    api.metas.write("card", path, body="Ship on Monday.")
    api.metas.edit("card", path, body="Ship on Friday.", reason="Moved the date")
    page.goto("/knowledge")
    line(page, "shop").click()
    line(page, "100% done #12?").click()
    page.reload()
    panel = page.get_by_role("tabpanel")
    expect(panel).to_contain_text("Ship on Friday.")

    page.get_by_role("tab", name="History").click()
    panel.get_by_role("button", name="Wrote shop").click()
    page.get_by_role("link", name="View this revision").click()
    expect(panel).to_contain_text(re.compile("how it stood.*Ship on Monday"))
    page.go_back()
    panel.get_by_role("button", name="Moved the date").click()
    expect(panel).to_contain_text(re.compile(r"-Ship on Monday.*\+Ship on Friday"))
    assert_accessible(page)
    button(panel, "Revert").click()
    submit(page, "Revert")
    assert api.metas.read("card", path).body.strip() == "Ship on Monday."

    page.get_by_role("tab", name="Card").click()
    choose(page.locator("main header"), "Move")
    submit(page, "Save", {"New path": "plans/Release"})
    expect(line(page, "Release")).to_have_attribute("aria-selected", "true")
    choose(page.locator("main header"), "Delete")
    submit(page, "Delete")
    expect(panel).to_contain_text("Nothing is at this path")
    with pytest.raises(NotFound):
        api.metas.read("card", "plans/Release")
    page.get_by_role("list", name="History").get_by_role("button").first.click()
    button(panel, "Revert").click()
    submit(page, "Revert")
    expect(panel.get_by_role("heading", name="Release")).to_be_visible()


def test_dropped_files_become_origin_and_are_shown_inertly(page, api, server):
    # Every address is this server's, so that a failure of the test reaches nobody else.
    bait = f"{server.url}/bait"
    markup = f'<img src="{bait}" onerror="window.ran = 1"><script>window.ran = 1</script>'
    text = f"# Notes\n\n{markup}\n\n[run](javascript:window.ran=1) ![remote]({bait})"
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><image href="{bait}"/></svg>'
    files = {"taken.txt": b"New", "a.md": text.encode(), "a.html": markup.encode(), "a.svg": svg.encode()}
    files |= {"a.gif": PIXEL, "a.bin": BINARY, "empty.txt": b""}
    api.metas.write("origin", "in/taken.txt", content="Old")
    api.metas.write("card", "in/Baited", body=text)
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    page.goto("/knowledge?path=in")
    dragged = page.evaluate_handle(
        """files => {
            const dragged = new DataTransfer();
            for (const [name, bytes] of files) dragged.items.add(new File([new Uint8Array(bytes)], name));
            return dragged;
        }""",
        [[name, list(data)] for name, data in files.items()],
    )
    page.get_by_text("Recent changes").dispatch_event("drop", {"dataTransfer": dragged})
    uploads = page.get_by_role("list", name="Add files")
    expect(uploads.get_by_text("Added", exact=True)).to_have_count(len(files) - 1)
    expect(uploads.get_by_role("listitem").first).to_contain_text("exists")
    assert_accessible(page)

    panel = page.get_by_role("tabpanel")
    for name in ("Baited", "a.md", "a.html"):
        line(page, name).click()
        expect(panel.get_by_role("heading", name=name)).to_be_visible()
        expect(panel.get_by_role("heading", name="Notes")).to_have_count(0 if name == "a.html" else 1)
        expect(panel).to_contain_text("<script>")
        expect(panel.locator("img, script, iframe, [href^=javascript]")).to_have_count(0)
    for name, width in (("a.svg", 9), ("a.gif", 1)):
        line(page, name).click()
        expect(panel.get_by_alt_text(name)).to_have_js_property("naturalWidth", width)
    line(page, "a.bin").click()
    expect(panel).to_contain_text("No preview")
    with page.expect_download() as download:
        button(page, "Download").click()
    assert download.value.path().read_bytes() == BINARY
    assert bait not in requested
    assert page.evaluate("window.ran") is None


@pytest.fixture
def large_folder(instance):
    """Three pages of cards in one commit. Ask for it before the server, which locks the home."""
    with instance.workbench() as bench, bench.metas.change(by=bench.accounts.owner(None)) as change:
        for number in range(1200):
            change.put(bench.metas.address("card", f"flat/card {number:04}"), {"readme.md": f"Fact {number}."}, "write")


def test_a_large_folder_reveals_its_last_item_with_few_nodes_and_takes_keys(large_folder, page, api):
    api.metas.write("issue", "flat/the last")
    page.goto("/knowledge/issue?path=flat/the last")
    expect(line(page, "the last")).to_be_in_viewport()
    assert page.get_by_role("treeitem").count() < 80
    page.get_by_role("tree").focus()
    for key in ("Home", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("tabpanel")).to_contain_text("Fact 0.")
    page.get_by_label("Layer", exact=True).select_option("issue")
    expect(page.get_by_role("treeitem")).to_have_text(["flat", "the last"])


def test_a_phone_reaches_a_custom_object_through_the_tree_and_sets_a_manager(new_page, api):
    api.metas.add_layer((ROOT / "layers/examples/incident.yaml").read_text())
    api.metas.write("card", "ops/Watch the disk")
    fields = {"severity": "high", "lessons": ["ops/Watch the disk"]}
    api.metas.write("incident", "ops/Full disk", fields=fields, files={"updates/noon.md": "Space is back."})
    work = api.works.create("Keep it running")
    page = new_page(**PHONE)
    page.goto("/knowledge?path=ops")
    for label, manager in (("Keep it running", work.id), ("None of its own", None)):
        button(page, "Set manager").click()
        page.get_by_role("dialog").get_by_role("combobox").select_option(label=label)
        submit(page, "Save")
        assert api.metas.manager("ops").work == manager
        expect(page.get_by_text("Changes go to")).to_have_count(int(bool(manager)))

    button(page, "Show or hide the topics").click()
    line(page, "Full disk").click()
    expect(page.get_by_role("tabpanel")).to_contain_text(re.compile("high.*Watch the disk.*Space is back", re.DOTALL))
    assert_accessible(page)


def test_a_card_says_what_is_so_and_moves_into_a_folder(page, api):
    api.metas.write("card", "pay/Cents", body="Whole numbers.")
    fields = {"anchors": ["absent.py"], "links": ["pay/Cents"]}
    api.metas.write("card", "Refunds", body="In [cents](../pay/Cents.card/readme.md).", fields=fields)
    api.metas.set_manager("pay", work := api.works.create("Look after it").id)
    api.works.update(work, status="archived")
    page.goto("/knowledge?path=pay")
    expect(page.get_by_text("It is archived")).to_be_visible()
    page.goto("/knowledge/card?path=Refunds")
    expect(page.get_by_text("Not watched")).to_be_visible()
    page.get_by_role("link", name="cents", exact=True).click()
    page.get_by_text("Whole numbers.").wait_for()
    page.get_by_role("button", name="More").click()
    page.get_by_role("menuitem", name="Delete").click()
    expect(page.get_by_role("dialog").get_by_role("region", name="Linked from")).to_contain_text("Refunds")
    page.goto("/knowledge/card?path=Refunds")
    page.get_by_role("button", name="More").click()
    page.get_by_role("menuitem", name="Move or rename").click()
    page.get_by_label("New path").fill("pa")
    page.get_by_role("option", name="pay").click()
    expect(page.get_by_label("New path")).to_have_value("pay/Refunds")


def test_a_layer_kept_to_one_folder_is_reached_from_the_top_and_shows_its_labels(page, api):
    fields = "{fields: {eta: {type: string, label: Expected by}}}"
    files = f"[{{pattern: '^readme\\.md$', required: true, format: {fields}}}]"
    api.metas.add_layer(f"layer: outage\nobject: {{name: Headline, under: ops}}\nfiles: {files}\n")
    page.goto("/knowledge")
    page.get_by_role("link", name="New outage").click()
    for label, text in {"Folder": "ops", "Headline": "Checkout", "Expected by": "noon"}.items():
        page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("tabpanel")).to_contain_text(re.compile("Expected by.*noon"))
    assert api.metas.read("outage", "ops/Checkout").fields == {"eta": "noon"}


def test_why_has_each_positions_reasoning(page, api):
    api.metas.write("issue", "Retries", files={"positions/Twice.md": "The gateway drops one call in fifty."})
    api.metas.act("issue", "decide", "Retries", {"position": "p1", "card": "Retry twice"})
    page.goto("/knowledge/card?path=Retry twice")
    page.get_by_role("tab", name="Why").click()
    expect(page.get_by_role("listitem").filter(has_text="Chosen")).to_contain_text("drops one call in fifty")
