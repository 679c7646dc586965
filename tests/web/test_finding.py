import json
import re

from playwright.sync_api import expect

from tests.server.test_search_and_read import learn_zoo
from tests.support import wait_until


def search(page, text):
    page.get_by_role("navigation").first.wait_for()
    page.keyboard.press("Control+k")
    page.get_by_role("combobox", name="Search and commands").fill(text)


def say(server, text, *options):
    record = {"type": "user", "timestamp": "2099-03-02T09:00:00Z", "message": {"content": text}}
    (file := server.root / f"{len(text)}.jsonl").write_text(json.dumps(record) + "\n")
    payload = json.dumps({"session_id": file.stem, "transcript_path": str(file)})
    server.cli("hook", "Stop", "--user", "alice", *options, stdin=payload)


def test_a_round_from_outside_a_work_opens_from_a_search_and_from_a_card(page, api, server, new_page):
    say(server, "The quokka is private")
    (hit,) = wait_until(lambda: api.search("quokka").hits)
    page.goto("/")
    search(page, "quokka")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Rounds")).to_contain_text("The quokka is private")
    api.metas.write("card", "Animals", body="Some.", fields={"sources": [f"round:{hit.id}"]})
    page.goto("/knowledge/card?path=Animals")
    page.get_by_role("link", name="A conversation").click()
    expect(page.get_by_role("region", name="Rounds")).to_contain_text("The quokka is private")
    (other := new_page("admin")).goto(page.url)
    expect(other.get_by_role("alert")).to_contain_text("There is no conversation")
    other.goto(f"/round?id={hit.id.rpartition('#')[2]}")
    expect(other.get_by_role("alert")).to_contain_text("not yours to read")


def test_a_closed_worklets_round_opens_its_own_conversation(page, api):
    work = api.works.create("Count").id
    closed, _ = (api.worklets.attach(work, "bash://", prompt=f"echo {word}").id for word in ("numbat", "emu"))
    wait_until(lambda: api.search("numbat").hits)
    api.worklets.detach(work, closed)
    page.goto("/")
    search(page, "numbat")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Rounds")).to_contain_text("echo numbat")


def test_search_finds_new_works_by_the_start_of_a_word_and_every_saved_conversation(page, api, server):
    with server.http(api.auth.create_key().token) as http:
        for number in range(51):
            messages = [{"role": "user", "content": "About 鸭嘴兽" if number == 0 else "Hello"}]
            http.post("/v1/conversations", json={"model": "m", "topic": f"Chat {number}", "messages": messages})
    page.goto("/conversations/saved")
    page.get_by_role("button", name="Show more").click()
    expect(page.get_by_role("list", name="Saved by chat tools").get_by_role("link")).to_have_count(51)
    search(page, "idempoten")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    api.works.create("Make refunds idempotent")
    expect(page.get_by_role("option")).to_contain_text("Make refunds")
    page.get_by_role("combobox", name="Search and commands").fill("鸭嘴")
    page.keyboard.press("Enter")
    expect(page.get_by_role("article", name="Chat 0")).to_be_visible()


def test_a_document_and_a_commit_are_told_apart_and_open_from_a_search(page, api, server):
    learn_zoo(server, api)
    page.goto("/")
    for kind, words in [("Document · zoo:feeding.md", "fed at dusk"), ("Commit · zoo", "it is nocturnal")]:
        search(page, "quokka")
        page.get_by_role("option").filter(has_text=kind).click()
        expect(page.get_by_role("article")).to_contain_text(words)


def test_memories_are_filtered_by_a_typed_project_and_a_hash_tag_and_no_page_is_empty(page, api):
    oldest = api.memories.add("Ovens are hot.", project="bakery", tags=["safety"])
    for number in range(50):
        api.memories.add(f"Fact {number}")
    rows = page.get_by_role("list", name="Memories").get_by_role("link")
    page.goto("/memory")
    page.get_by_label("Project").select_option("bakery")
    page.get_by_label("Tag").fill("#safety")
    expect(page).to_have_url(re.compile("tag="))
    expect(rows).to_contain_text(["Ovens"])
    page.goto("/memory?page=2")
    expect(rows).to_have_count(1)
    api.memories.delete(oldest.id)
    expect(rows).to_have_count(50)
