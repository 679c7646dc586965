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
