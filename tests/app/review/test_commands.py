import pytest

from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Write


def test_a_script_reviews_the_queue_and_asks_why(instance):
    with instance.workbench() as bench:
        admin = bench.accounts.owner("")
        work = bench.works.create("Mend the checkout", by=admin).id
        bench.metas.write(Address("card", "retries"), Write(body="Retry twice."), create=True, by=admin)
        for content in ("Never retry.", "Two.", "Three.", "Four.", "Five.", "Six."):
            draft = Draft(content=content, review="pending", quote="so I said", work=work, contradicts="retries")
            last = bench.memories.add(draft, by=admin).id
    client = instance.start().client()
    assert "[pending] [contradicts retries] Never retry." in instance.cli("memory", "list")

    shown = instance.cli("memory", "review", stdin="\ufeffd\r\ne\r\nSecond.\r\npromote a/三 b\r\nx\r\ns\r\n")
    for told in ("so I said", "Mend the checkout", "retries: Retry twice.", "Wrote card a/三 b", "2 left to review."):
        assert told in shown
    assert instance.run("memory", "review", stdin="kepe\nx\n").returncode == 1
    assert instance.json("memory", "review", last, "issue", "six")["issue"] == "six"
    assert [memory["content"] for memory in instance.json("memory", "review")] == ["Five."]
    assert "came from no round" in instance.run("memory", "delete", last, "--with-round").stderr
    assert "admin claimed: Never retry." in instance.cli("why", "retries")
    assert client.metas.why("retries").standing == "disputed"


@pytest.mark.slow
def test_both_commands_take_any_action_that_an_item_lists(server):
    server.cli("meta", "write", "card", "Ovens", "--body", "Hot.", CLAUDECODE="1")
    for text in ("One.", "Two.", "Three."):
        server.cli("memory", "add", text, CLAUDECODE="1")
    card, one, *_ = server.json("review")
    assert [action["name"] for action in card["actions"]] == ["keep", "discard"]
    assert {action["name"]: action["needs"] for action in one["actions"]} == {
        "keep": [],
        "edit": ["text"],
        "promote": ["path"],
        "issue": ["path"],
        "dispute": ["path"],
        "erase": [],
    }
    assert "Choose one of: keep, discard" in server.run("review", card["id"], "promote", "a/b").stderr
    assert server.json("review", one["id"][-6:], "promote", "shop/One", "--text", "Only one.")["card"] == "shop/One"
    assert "1 left to review" in server.cli("review", stdin="yes\nedit Second.\n")
    assert [memory["content"] for memory in server.json("memory", "review")] == ["Three."]

    with server.http(server.json("key", "create", "--user", "admin")["token"]) as http:
        (three,) = http.get("/api/review/items").json()["data"]["items"]
        assert http.post(f"/api/review/items/{three['id']}", json={"ruling": "keep"}).is_success
    assert server.run("review", three["id"], "discard").returncode == 1
    assert server.json("memory", "show", three["id"])["review"] == "kept"
