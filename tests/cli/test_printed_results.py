"""Check the wording of results that a person could otherwise misread."""

from tests.support import git, make_repository, wait_until


def test_receipts_tell_a_card_from_its_rejected_positions(server):
    api, prompt = server.client(), "Cache prices for a day or for a week"
    lost = {"Cache prices for a day": "Sales would show late", "Cache prices for a week": "Stock would be wrong"}
    api.metas.decide("shop/Price cache", "For one minute", question="How long do we cache prices?", reject=lost)
    work = api.works.create(prompt).id
    server.run("hook", "SessionStart", "--work", work, stdin='{"session_id": "s1"}')

    [receipt] = wait_until(lambda: api.worklets.receipts(work))
    positions = [item.id for item in receipt.items if item.kind == "position"]
    printed = server.cli("work", "receipts", work)
    assert positions and printed.count("  shop/Price cache ") == 1
    assert all(f"position shop/Price cache#{position} " in printed for position in positions)


def test_a_pull_request_to_a_folder_says_that_there_can_be_none(server):
    shop, remote = make_repository(server.root / "shop"), server.root / "shop.git"
    git(server.root, "init", "--bare", "-b", "main", remote)
    git(shop, "remote", "add", "origin", remote)
    git(shop, "push", "-u", "origin", "main")
    api = server.client()
    work = api.works.create("Add the soup").id
    opened = api.worklets.attach(work, f"bash://{shop}", worktree=True)
    (shop / opened.cwd / "menu").write_text("soup")

    printed = server.cli("work", "pr", work)
    branch = f"add-the-soup-{work[-6:]}"
    assert f"Pushed {branch} to origin. No pull request was opened" in printed and "yourself" not in printed
    assert git(remote, "show", f"{branch}:menu") == "soup"


def test_excluding_more_paths_leaves_the_earlier_ones_excluded(server):
    server.cli("project", "learn", make_repository(server.root / "shop"))

    def excluded_after(*patterns):
        return server.json("project", "set", "shop", *(f"--exclude={each}" for each in patterns))["exclude"]

    assert excluded_after("private/") == ["private/"]
    assert excluded_after("drafts/", "private/") == ["drafts/", "private/"]
    assert excluded_after("old/") == ["drafts/", "private/", "old/"]
    assert excluded_after("", "new/") == ["new/"]
    assert excluded_after("") == []
