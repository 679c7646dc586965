import re

from playwright.sync_api import expect

from memorytalk.base.values.imports import PastTranscript
from tests.support import git
from tests.works.trace.conftest import Transcript


def test_an_exchange_is_marked_wrong_in_the_cli_and_brought_back_in_the_page(page, api, server, tmp_path):
    git(tmp_path, "init", shop := tmp_path / "shop")
    git(shop, "commit", "--allow-empty", "-m", "Begin")
    chat = Transcript(tmp_path / "c1.jsonl")
    chat.ask("Merge duplicate contacts")
    chat.answer("Duplicate contacts must merge into the fullest.")
    chat.ask("Invoice printer margins?")
    chat.answer("The invoice printer margins must be 12 mm.")
    api.imports.transcript(PastTranscript(agent="claude", conversation="c1", path=str(chat.path), directory=str(shop)))
    api.sources.learn(str(shop))

    def run(*arguments):
        return server.run(*arguments, cwd=shop, MEMORY_TALK_USER="alice").stdout

    exchange = re.search(r"shop:conversation c1 \d+ exchange \d+", run("recall", "merge duplicate contacts"))[0]
    assert "mute --unset" in run("wrong", exchange)
    assert "fullest" not in run("recall", "merge duplicate contacts")
    assert "12 mm" in run("recall", "invoice printer margins")

    page.goto(f"/source?id={exchange}")
    expect(page.get_by_role("article")).to_contain_text("fullest")
    expect(page.get_by_role("article")).not_to_contain_text("12 mm")
    page.get_by_role("button", name="Recall again").click()
    expect(page.get_by_role("button", name="Stop recalling")).to_be_visible()
    assert "fullest" in run("recall", "merge duplicate contacts")
    page.get_by_role("link", name="The whole conversation").click()
    expect(page.get_by_role("article")).to_contain_text("12 mm")
