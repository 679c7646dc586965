"""Small things that a user expects to work without thinking about them."""

import shutil
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.support import git, make_repository, wait_until
from tests.support.browser import PHONE
from tests.support.worktrees import hook


def test_errors_and_alerts_name_a_work_by_its_goal(page, api, server):
    parent = api.works.create("Open the shop").id
    soup, bread = (api.works.create(goal, parent=parent).id for goal in ("Cook soup", "Bake bread"))
    api.works.update(bread, after=[soup])
    server.client().works.update(soup, outcome="dropped")
    page.goto(f"/works/{parent}?panel=inbox")
    expect(page.get_by_text("waits on “Cook soup”, which was dropped")).to_be_visible()

    page.goto(f"/works/{bread}?panel=inbox")
    page.get_by_role("button", name="Open a worklet").first.click()
    api.works.update(bread, outcome="done")
    page.get_by_role("dialog").get_by_role("button", name="Open", exact=True).click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Work “Bake bread” is archived.")


def test_k_and_j_move_among_proposals(page, api, server):
    for card in ("Ovens", "Pans"):
        api.metas.write("card", card, body="Hot.")
        server.run("meta", "edit", "card", card, "--body", "Cold.", "--user", "alice", MEMORY_TALK_AGENT="claude")
    page.goto("/memory/review")
    shown = page.get_by_role("article", name="Proposal").get_by_role("heading").first
    for card, key in [("Ovens", "j"), ("Pans", "k"), ("Ovens", "k")]:
        expect(shown).to_contain_text(card)
        page.keyboard.press(key)


def test_a_tag_may_be_typed_with_a_hash(page, api):
    api.memories.add("Ovens are hot")
    page.goto("/memory")
    page.get_by_role("button", name="Add a memory").click()
    page.get_by_role("dialog").get_by_label("Text").fill("Refunds are idempotent")
    page.get_by_role("dialog").get_by_label("Tags").fill("#billing #api, C#")
    page.keyboard.press("Enter")
    listed = page.get_by_role("list", name="Memories").get_by_role("listitem")
    expect(listed).to_have_count(2)
    page.get_by_role("searchbox", name="Tag").fill("#billing")
    expect(listed).to_have_count(1)
    expect(listed).to_contain_text("#billing #api #C#")


def test_the_start_of_a_word_finds_memories_and_documents(page, api, server):
    shop = make_repository(server.root / "shop")
    (shop / "gallery.md").write_text("# Gallery\n\nThumbnails are rendered on upload.\n")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Describe")
    api.sources.learn(str(shop))
    api.memories.add("Refunds are idempotent")
    api.memories.add("Ovens are hot")
    page.goto("/memory?q=idempo")
    expect(page.get_by_role("list", name="Memories").get_by_role("listitem")).to_contain_text(["Refunds"])
    page.keyboard.press("Control+k")
    page.get_by_role("combobox", name="Search and commands").fill("thumbn")
    expect(page.get_by_role("option", name="Gallery")).to_be_visible()


def test_a_name_with_a_trailing_space_signs_in(new_page, api):
    (page := new_page(None)).goto("/")
    page.get_by_label("Name").fill("alice ")
    page.get_by_label("Password").fill("correct horse")
    page.keyboard.press("Enter")
    expect(page.get_by_role("navigation").get_by_role("button", name="alice")).to_be_visible()


def test_a_renamed_file_counts_once(page, api, server):
    shop, work = make_repository(server.root / "shop"), api.works.create("Rename the menu").id
    (shop / "menu").write_text("Soup\nStew\n")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Add the menu")
    git(server.root / api.worklets.attach(work, f"bash://{shop}", worktree=True).cwd, "mv", "menu", "carte")
    page.goto(f"/works/{work}?panel=diff")
    expect(page.get_by_text("1 file", exact=True)).to_be_visible()


def test_a_wrong_folder_marks_the_folder_and_a_taken_name_the_name(page, api):
    api.metas.write("card", "Ovens", body="Hot.")
    page.goto("/knowledge/card/new")
    title, folder = page.get_by_label("Title"), page.get_by_role("combobox", name="Folder")
    title.fill("Ovens")
    for text, wrong, right in [("shop/.git", folder, title), ("", title, folder)]:
        folder.fill(text)
        page.keyboard.press("Control+Enter")
        expect(wrong).to_have_attribute("aria-invalid", "true")
        expect(right).to_have_attribute("aria-invalid", "false")


def test_progress_is_shown_while_a_worktree_is_being_made_again(page, api, server):
    shop, work = make_repository(server.root / "shop"), api.works.create("Cook soup").id
    folder = server.root / api.worklets.attach(work, f"true://{shop}", worktree=True).cwd
    api.set_project("shop", check="true")
    api.delivery.check(work)
    shutil.rmtree(folder)
    started, may_end = server.root / "started", server.root / "may-end"
    hook(shop, "post-checkout", f"touch {started}; until [ -e {may_end} ]; do sleep 0.05; done")
    with ThreadPoolExecutor() as pool:
        pool.submit(api.worklets.attach, work, f"true://{shop}", worktree=True)
        try:
            wait_until(started.exists)
            assert not api.delivery.progress(work).check_is_current
        finally:
            may_end.touch()
    page.goto(f"/works/{work}?panel=diff")
    expect(page.get_by_text("Passed", exact=True)).to_be_visible()


def test_a_memory_that_is_erased_while_it_is_open_is_not_named_by_its_id(page, api):
    memory = api.memories.add("Ovens are hot")
    page.goto(f"/memory?id={memory.id}")
    expect(page.get_by_role("complementary")).to_contain_text("Ovens are hot")
    api.memories.delete(memory.id)
    expect(page.get_by_role("complementary")).to_contain_text("It has been erased, or it is private")
    expect(page.get_by_role("main")).not_to_contain_text("mem_")


def test_an_inbox_words_a_change_and_leaves_a_message_as_it_was_sent(page, api, server):
    work, teammate = api.works.create("Open the shop").id, server.client()
    api.metas.set_manager("shop", work)
    teammate.metas.write("card", "shop/Ovens", body="Hot.")
    server.cli("work", "tell", work, "[card] write more of these")
    for address in (f"/works/{work}?panel=inbox", "/"):
        page.goto(address)
        expect(page.get_by_text("Wrote shop/Ovens", exact=True)).to_be_visible()
        expect(page.get_by_text("[card] write more of these")).to_be_visible()


def test_a_phone_shows_the_chosen_tab_and_whole_titles(new_page, api):
    title = "The provider gets ten seconds to answer"
    api.metas.write("card", f"shop/{title}", body="No more.")
    (phone := new_page(**PHONE)).goto("/settings/erase")
    expect(phone.get_by_role("tab", name="Erase")).to_be_in_viewport(ratio=1)
    phone.goto("/knowledge")
    for text in (phone.get_by_role("heading", name="Knowledge"), phone.get_by_role("main").get_by_text(title)):
        assert text.evaluate("text => text.scrollWidth <= text.clientWidth")


def test_a_worklets_key_names_its_work(page, api):
    api.worklets.attach(api.works.create("Cook soup").id, "bash://")
    page.goto("/settings/keys")
    expect(page.get_by_role("listitem").filter(has_text="Worklet's key").get_by_role("link")).to_have_text("Cook soup")
