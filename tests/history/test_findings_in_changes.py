import json
from pathlib import Path

import pytest

from memorytalk.base.git import Git
from memorytalk.base.history.changes import findings_since
from tests.support import git, make_repository
from tests.support.fixed_shop import FIXED, GUARD, UNFIXED, commit_as, shop_with_history
from tests.support.worktrees import write


@pytest.mark.slow
def test_work_diff_and_check_list_the_same_findings_and_do_not_fail(server):
    shop, api = server.root / "findings", server.client()
    fix, removal = shop_with_history(shop)
    work = api.works.create("Simplify").id
    folder = Path(api.worklets.attach(work, f"bash://{shop}", worktree=True).cwd)
    # The work's own fix, which it then undoes, is nobody else's business.
    commit_as(folder, "Fix the empty cart", {"cart.py": "def size(cart):\n    return len(cart.items or [])\n"})
    write(folder, {"cart.py": "def size(cart):\n    return len(cart.items)\n"})
    git(folder, "mv", "pay.py", "付款.py")
    write(folder, {"付款.py": UNFIXED, "jobs.py": "def purge_orders(db):\n    db.clear()\n"})

    diff = server.run("work", "diff", work)
    assert (diff.returncode, diff.stdout) == (0, api.works.diff(work).patch)
    as_json = json.loads(server.cli("work", "diff", work, "--json"))["history"]
    assert [(each["kind"], each["commit"]["id"]) for each in as_json] == [("undoes", fix), ("removed", removal)]
    assert f"付款.py:2 undoes commit {fix[:12]}" in diff.stderr
    assert "> The bank calls again after a timeout." in diff.stderr

    listed = diff.stderr.split("warning: ")[1:]
    for options in ([], ["--base", "main"]):
        checked = server.run("check", *options, cwd=folder)
        assert checked.returncode == 0
        assert checked.stdout.split("\n\n")[1:] == [listed[0].strip(), listed[1]]
    checked = server.run("check", "--json", cwd=folder)
    assert (checked.returncode, json.loads(checked.stdout), checked.stderr) == (0, [], diff.stderr)

    git(folder, "add", ".")
    git(folder, "commit", "-m", "Simplify")
    assert server.run("work", "diff", work).stderr == diff.stderr
    assert api.works.merge(work).files


def test_lines_that_moved_to_another_file_undo_nothing(tmp_path):
    shop_with_history(shop := tmp_path / "shop")
    write(shop, {"pay.py": UNFIXED, "checks.py": "def check(order):\n" + GUARD})
    assert findings_since(Git(shop), git(shop, "rev-parse", "HEAD"), cache_folder=tmp_path / "cache") == []


def test_an_index_that_cannot_be_written_loses_only_the_removals(tmp_path):
    fix, _ = shop_with_history(shop := tmp_path / "shop")
    write(shop, {"pay.py": UNFIXED + "purge_orders(db)\n", "logo.png": "\0"})
    (tmp_path / "cache").touch()
    found = findings_since(Git(shop), git(shop, "rev-parse", "HEAD"), cache_folder=tmp_path / "cache")
    assert [finding.commit.id for finding in found] == [fix]


def test_a_repository_with_no_commit_has_no_findings(tmp_path):
    git(shop := make_repository(tmp_path / "shop"), "update-ref", "-d", "HEAD")
    write(shop, {"pay.py": FIXED})
    empty_tree = Git(shop).run("hash-object", "-t", "tree", "--stdin")
    assert findings_since(Git(shop), empty_tree, cache_folder=tmp_path / "cache") == []
