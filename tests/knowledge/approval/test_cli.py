import pytest

from tests.support import git, wait_until


def test_deciding_and_reviewing(server, tmp_path):
    git(tmp_path, "init", "shop")
    here = {"cwd": tmp_path / "shop"}
    server.cli("decide", "缩略图", "--choose", "上传时生成", "--reject", "首次查看时", "太慢", **here)
    assert server.json("meta", "read", "shop/缩略图")["standing"] == "settled"
    assert "team-wide" in server.run("meta", "write", "card", "style", "--body", "Short.", **here).stderr
    server.cli("user", "add", "bob")
    assert "under the name admin" in server.run("meta", "edit", "card", "style", "--body", "Shorter.").stderr

    work = server.json("work", "create", "--goal", "Speed up the gallery")["id"]
    agent = {"CLAUDECODE": "1", "MEMORY_TALK_WORK": work, **here}
    assert "stands as it was" in server.run("decide", "缩略图", "--choose", "从不", **agent).stderr
    server.cli("decide", "Sizes", "--choose", "Three sizes", **agent)
    assert "admin's claude" in server.cli("meta", "recent", "--of", "gallery")
    assert "从不" in server.cli("review", stdin="s\ns\n")
    assert "Kept 2 of 2" in server.cli("review", "--of", "gallery", "--all", "keep")
    assert server.json("meta", "read", "shop/缩略图")["body"].strip() == "从不"


@pytest.mark.slow
def test_a_shell_is_a_persons_unless_an_agent_opened_it(server):
    work = server.json("work", "create", "--goal", "Write")["id"]
    for path, marker in (("typed", {}), ("relayed", {"CLAUDECODE": "1"})):
        server.cli(
            "work", "attach", work, "bash://", "--prompt", f"memory.talk meta write card {path} --body x", **marker
        )
    metas = server.client().metas
    wait_until(lambda: len(metas.recent().items) == 2)
    assert [metas.read("card", path).standing for path in ("typed", "relayed")] == ["settled", "unreviewed"]


@pytest.mark.slow
def test_a_proposal_is_discarded_restored_and_credited(server):
    server.cli("meta", "write", "card", "Money", "--body", "Whole cents.", "--field", "forbid=float")
    server.run("decide", "Money", "--choose", "Floats", CLAUDECODE="1")
    (item,) = server.json("review")
    assert f"review {item['id']} restore" in server.cli("review", stdin="x\n")
    assert "+Floats" in server.cli("review", "--discarded")
    server.cli("review", item["id"], "restore")
    assert "no longer forbids: float" in server.run("review", item["id"], "keep").stderr
    for command in (["meta", "log", "card", "Money"], ["meta", "recent"], ["why", "Money"], ["report"]):
        assert "admin's claude, kept by admin" in server.cli(*command)
