"""What a merge refuses, whose hooks it runs, and whom it credits."""

import subprocess
from dataclasses import replace
from urllib.parse import quote

import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.errors import Conflict, Unsafe
from tests.support import git, make_repository
from tests.support.worktrees import commit, hook, state, write

KEY = "ghp_" + "q7Rm2KxV9bTz4LcW8nHs5YdF3gJp6AeU1oNi"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({".env.local": "DEBUG=1\n"}, r"secret in \.env\.local"),
        ({"deploy/id_rsa": "1\n"}, "secret in deploy/id_rsa"),
        ({"src/app.py": f'one\nTOKEN = "{KEY}"\n'}, r"secret in src/app\.py:2"),
        ({"config.yml": "db:\n  password: Tr0ub4dor9xQ\n"}, r"secret in config\.yml:2"),
        ({"README": "<<<<<<< ours\n1\n=======\n2\n>>>>>>> theirs\n"}, "conflict markers in README:1"),
        ({"web/node_modules/pad/index.js": "1\n"}, "installed packages in web/node_modules/"),
        ({"dump": "\0" * 26 * 2**20}, r"large file dump \(2\d MB\)"),
        pytest.param({f"out/{n}": "" for n in range(2001)}, "many new files or bytes in out/", marks=pytest.mark.slow),
    ],
    ids=["env", "ssh", "key", "password", "markers", "packages", "large", "many"],
)
def test_what_git_could_not_forget_is_refused_until_a_person_insists(
    bench, alice, work, repository, tree, files, named
):
    write(tree, files)
    before = state(repository, tree), git(repository, "count-objects")
    with pytest.raises(Unsafe, match=named) as refusal:
        bench.delivery.merge(work, by=alice)
    assert KEY not in str(refusal.value)
    bench.projects.change(bench.projects.at(repository), agents_merge=True, by=alice)
    with pytest.raises(Unsafe):
        bench.delivery.merge(work, insist=True, by=replace(alice, through_agent=True))
    assert (state(repository, tree), git(repository, "count-objects")) == before
    assert set(bench.delivery.merge(work, insist=True, by=alice).files) == set(files)


def test_a_secret_that_a_later_commit_removed_is_refused(bench, alice, work, tree):
    commit(tree, {"notes": KEY})
    commit(tree, {"notes": "Gone.\n"})
    with pytest.raises(Unsafe, match=r"notes:1 \(in an earlier commit\)"):
        bench.delivery.merge(work, by=alice)


def test_ordinary_files_land_and_so_does_an_edit_beside_an_old_secret(bench, alice, work, repository):
    commit(repository, {"old": f"{KEY}\n"})
    files = {
        "old": f"{KEY}\nMore.\n",
        ".env.example": "API_KEY=your-key-here\n",
        "src/login.py": 'password = request.form["password"]\ntoken = sha256_of(secret_key)\n',
        "tests/test_login.py": 'login(password="Tr0ub4dor9xQ")\n',
        "guide.rst": "Install\n=======\n",
        "logo.png": "\x89PNG\0\0",
    }
    write(bench.worktrees.ensure(work, repository), files)
    assert set(bench.delivery.merge(work, by=alice).files) == set(files)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pre-commit", "commit-msg", "pre-merge-commit"])
def test_a_hook_that_refuses_is_quoted_and_leaves_both_sides_alone(bench, alice, work, repository, tree, name):
    commit(repository, {"theirs": "1\n"})
    write(tree, {"new": "1\n"})
    hook(repository, name, "test -f new && echo 'No new files today'; exit 1")
    before = state(repository, tree), git(repository, "worktree", "list")
    with pytest.raises(Conflict, match="No new files today"):
        bench.delivery.merge(work, insist=True, by=alice)
    assert (state(repository, tree), git(repository, "worktree", "list")) == before


def test_hooks_in_an_ignored_folder_of_the_clone_run_and_what_they_format_lands(bench, alice, work, repository, tree):
    hook(repository, "pre-commit", "echo formatted > new; git add new")
    hook(repository, "post-merge", "touch merged-here")
    (repository / ".git/hooks").rename(repository / ".hooks")
    git(repository, "config", "core.hooksPath", ".hooks")
    write(tree, {"new": "untidy\n"})
    bench.delivery.merge(work, by=alice)
    assert ((repository / "new").read_text(), git(tree, "status", "--porcelain")) == ("formatted\n", "")
    assert (repository / "merged-here").exists()


def test_commits_are_signed_where_the_repository_asks(bench, alice, work, repository, tree, tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    commit(repository, {"theirs": "1\n"})
    for name, value in {"commit.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": tmp_path / "key"}.items():
        git(repository, "config", name, value)
    write(tree, {"new": "1\n"})
    bench.delivery.merge(work, by=alice)
    assert all("SSH SIGNATURE" in git(repository, "cat-file", "commit", each) for each in ("main", "main^2"))


def test_the_author_is_who_did_the_work(bench, alice, work, repository, tree):
    bob = bench.accounts.owner(bench.accounts.add("bob", email="bob@example.com", by=SYSTEM).name)
    bench.worklets.open(work, f"cat://{quote(str(tree))}", by=bob)
    write(tree, {"new": "1\n"})
    bench.delivery.merge(work, by=alice)
    assert git(repository, "log", "-1", "--format=%an %ae, %cn") == "bob bob@example.com, alice"


@pytest.mark.slow
def test_a_merge_with_a_diffs_rev_lands_that_or_nothing(bench, alice, work, repository, tree):
    write(tree, {"shown": "1\n"})
    rev = bench.worktrees.diff(work).rev
    write(tree, {"unseen": "1\n"})
    with pytest.raises(Conflict, match="changed since that diff"):
        bench.delivery.merge(work, rev=rev, insist=True, by=alice)
    (tree / "unseen").unlink()
    commit(repository, {"theirs": "1\n"})
    assert bench.delivery.merge(work, rev=rev, by=alice).files == ["shown"]


def test_a_nested_repository_never_lands_as_a_pointer(bench, alice, work, repository, tree):
    make_repository(tree / "web")
    write(tree, {"new": "1\n"})
    assert [each.names for each in bench.worktrees.diff(work).left_out] == [["web/"]]
    with pytest.raises(Unsafe, match="repositories of their own: web/"):
        bench.delivery.merge(work, by=alice)
    merged = bench.delivery.merge(work, insist=True, by=alice)
    assert (merged.files, merged.left_out[0].names) == (["new"], ["web/"])
    git(tree, "add", "web")
    with pytest.raises(Conflict, match="web would land as an empty folder"):
        bench.delivery.merge(work, insist=True, by=alice)


def test_a_submodules_change_lands_only_once_others_can_fetch_it(bench, alice, work, repository, library, tree):
    write(tree, {"lib/notes": "1\n"})
    with pytest.raises(Unsafe, match="in submodules: lib/notes"):
        bench.delivery.merge(work, by=alice)
    commit(tree / "lib", {"notes": "1\n"})
    with pytest.raises(Conflict, match="lib is at a commit that its remote lacks"):
        bench.delivery.merge(work, insist=True, by=alice)
    git(tree / "lib", "push", "origin", "HEAD:refs/heads/notes")
    assert bench.delivery.merge(work, by=alice).files == ["lib"]
    assert git(repository, "rev-parse", "main:lib") == git(library, "rev-parse", "notes")


def test_a_submodule_pushes_to_its_own_remote_whatever_that_is_named(bench, work, repository, library):
    git(repository / "lib", "remote", "rename", "origin", "upstream")
    copy = bench.worktrees.ensure(work, repository) / "lib"
    assert (git(copy, "remote"), git(copy, "remote", "get-url", "upstream")) == ("upstream", str(library))


@pytest.mark.parametrize("goal", [f"Use {KEY} to deploy", f"{'Deploy the shop ' * 4}{KEY}"], ids=["whole", "cut"])
def test_a_secret_in_the_goal_reaches_no_commit_message(bench, alice, repository, goal):
    work = bench.works.create(goal, by=alice).id
    write(bench.worktrees.ensure(work, repository), {"new": "1\n"})
    commit(repository, {"theirs": "1\n"})
    bench.delivery.merge(work, by=alice)
    assert "ghp_" not in git(repository, "log", "--format=%B", "main")
