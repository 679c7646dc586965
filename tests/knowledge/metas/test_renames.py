"""A diff shows a moved file once, as renamed."""

from memorytalk.knowledge.metas.history import diff


def test_the_diff_of_a_move_is_a_rename_also_when_it_is_proposed(server):
    api = server.client()
    api.metas.write("card", "重试 twice", body="Retry twice.")
    server.cli("meta", "mv", "card", "重试 twice", "shop/")
    patch = server.cli("meta", "diff", next(api.metas.history("card", "shop/重试 twice")).sha)
    assert "rename from 重试 twice.card/readme.md\nrename to shop/重试 twice.card/readme.md" in patch
    assert "Retry twice." not in patch

    server.run("meta", "mv", "card", "shop/重试 twice", "billing/", MEMORY_TALK_AGENT="claude")
    (proposal,) = api.metas.review_queue()
    assert "rename to billing/重试 twice.card/readme.md" in proposal.text
    assert "deleted file" not in proposal.text


def test_a_file_that_changed_as_it_moved_shows_only_the_change():
    text = "退款一律原路退回，不得转入余额。\n见 [规则]({})\n".format
    found = diff([("a.md", text("b").encode(), None), ("x/a.md", None, text("../b").encode())])
    assert found.files == ["x/a.md"]
    assert [line for line in found.patch.splitlines() if line.startswith(("+", "-", "rename"))] == [
        *("rename from a.md", "rename to x/a.md", "--- a/a.md", "+++ b/x/a.md"),
        *("-见 [规则](b)", "+见 [规则](../b)"),
    ]


def test_unrelated_files_and_extra_copies_are_not_renames():
    found = diff(
        [("a", b"one", None), ("b", None, b"one"), ("c", None, b"one"), ("d", b"two", None), ("e", None, b"3")]
    )
    assert (found.files, found.patch.count("rename from")) == (["b", "c", "d", "e"], 1)
