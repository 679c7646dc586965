"""What a push sends, and where. The remote is a bare repository."""

import pytest

from memorytalk.errors import Unsafe
from tests.support import git
from tests.support.confidential import CARD, KEY, PRIVATE, add_card, tell_private_memory
from tests.support.forge import add_remote
from tests.support.worktrees import branches, commit, hook, write

LEAK = {"settings.py": f'TOKEN = "{KEY}"\n'}


def refused(shop, work, match):
    """Neither an agent who insists nor a person who does not gets anything onto the remote."""
    before = git(shop.remote, "count-objects"), git(shop.remote, "show-ref", check=False).stdout
    for options in ({"by": shop.agent(work), "insist": True}, {"by": shop.by}):
        with pytest.raises(Unsafe, match=match) as refusal:
            shop.bench.pull_requests.push(work, **options)
        assert KEY not in str(refusal.value)
    assert (git(shop.remote, "count-objects"), git(shop.remote, "show-ref", check=False).stdout) == before


def test_a_refused_file_is_not_committed_so_deleting_it_is_enough(bench, alice, shop):
    work = shop.work({"id_rsa": "key", "menu": "soup"}, goal="Add the 汤, $(now)")
    refused(shop, work, "Pushing would publish what looks like a secret in id_rsa")
    (shop.path(work) / "id_rsa").unlink()
    pushed = bench.pull_requests.push(work, by=alice)
    assert (pushed.remote, pushed.branch) == ("origin", f"add-the-汤-now-{work[-6:]}")
    assert git(shop.remote, "show", f"{pushed.branch}:menu") == "soup"


def test_a_secret_in_a_parents_branch_is_refused(shop):
    commit(shop.path(parent := shop.work()), LEAK)
    refused(shop, shop.work({"menu": "soup"}, under=parent), "secret in settings.py:1")


def test_a_secret_that_local_main_added_and_removed_is_refused_unless_a_person_insists(bench, alice, shop):
    shop.commit(LEAK)
    shop.commit({"settings.py": ""})
    refused(shop, work := shop.work({"menu": "soup"}), r"settings.py:1 \(in an earlier commit\)")
    assert bench.pull_requests.push(work, insist=True, by=alice).branch in branches(shop.remote)


def test_a_secret_in_a_commit_message_is_refused(shop):
    git(shop.path(work := shop.work({"menu": "soup"})), "commit", "--allow-empty", "-m", "Try", "-m", f"With {KEY}")
    refused(shop, work, "secret in the message of " + git(shop.path(work), "log", "-1", "--format=%h"))


@pytest.mark.parametrize(("name", "content"), [("keys.ps1", f'$t = "{KEY}"'.encode("utf-16")), (f"{KEY}.txt", b"")])
def test_a_secret_in_a_wide_file_or_in_a_name_is_refused(shop, name, content):
    (shop.path(work := shop.work()) / name).write_bytes(content)
    refused(shop, work, "secret in")


def test_a_secret_that_only_a_merge_commit_adds_is_refused(shop):
    commit(path := shop.path(work := shop.work()), {"menu": "soup"})
    shop.commit({"wine": "red"})
    git(path, "merge", "--no-commit", "main")
    commit(path, LEAK)
    commit(path, {"settings.py": ""})
    refused(shop, work, "secret in settings.py:1")


def test_what_a_hook_adds_to_the_message_is_checked(shop):
    hook(shop.folder, "commit-msg", f'echo "Signed with {KEY}" >> "$1"')
    refused(shop, shop.work({"menu": "soup"}), "secret in the message of")


def test_what_the_remote_has_is_not_held_against_a_push_even_after_it_moved_on(bench, shop, instance):
    shop.commit(LEAK)
    git(shop.folder, "push")
    git(instance.root, "clone", shop.remote, other := instance.root / "other")
    commit(other, {"wine": "red"})
    git(other, "push")
    work = shop.work({"menu": "soup"})
    assert bench.pull_requests.push(work, by=shop.agent(work)).branch in branches(shop.remote)


@pytest.mark.slow
def test_after_a_person_has_insisted_an_agent_can_push_what_is_new(bench, alice, shop):
    branch = bench.pull_requests.push(work := shop.work(LEAK), insist=True, by=alice).branch
    write(shop.path(work), {"menu": "soup"})
    bench.pull_requests.push(work, by=shop.agent(work))
    assert git(shop.remote, "show", f"{branch}:menu") == "soup"


def test_a_secret_that_was_removed_from_the_remote_is_not_sent_again(shop):
    shop.commit(LEAK)
    git(shop.folder, "push")
    git(shop.remote, "update-ref", "refs/heads/main", "main^")
    refused(shop, shop.work({"menu": "soup"}), "secret in settings.py")


def test_each_push_address_is_asked_what_it_has(shop):
    shop.commit(LEAK)
    git(shop.folder, "push")
    for address in (shop.remote, mirror := add_remote(shop.folder, "mirror")):
        git(shop.folder, "remote", "set-url", "--add", "--push", "origin", address)
    refused(shop, shop.work({"menu": "soup"}), "secret in settings.py")
    assert branches(mirror) == []


def test_tags_are_not_sent_along(bench, alice, shop):
    git(shop.folder, "config", "push.followTags", "true")
    git(shop.folder, "tag", "-m", KEY, "v1")
    bench.pull_requests.push(shop.work({"menu": "soup"}), by=alice)
    assert git(shop.remote, "tag") == ""


@pytest.mark.slow
@pytest.mark.parametrize("text", [KEY, PRIVATE, CARD, "password=hunter2hunter2"])
@pytest.mark.parametrize("lead", ["Use", "Rewrite the menu so that it can be shown together with"])
def test_the_branch_and_the_commit_made_from_a_goal_are_masked(bench, shop, lead, text):
    add_card(shop)
    tell_private_memory(shop, parent := shop.work())
    work = shop.work({"menu": "soup"}, goal=f"{lead} {text}", under=parent)
    bench.pull_requests.push(work, by=shop.agent(work))
    sent = git(shop.remote, "log", "--all", "--format=%D %B").lower()
    assert [word for word in ("r8kq", "interview", "supplier", "hunter") if word in sent] == []
    assert lead[:20].lower() in sent


@pytest.mark.slow
@pytest.mark.parametrize("text", [PRIVATE, CARD])
def test_private_text_and_cards_text_are_refused_in_files_and_messages(shop, text):
    add_card(shop)
    tell_private_memory(shop, work := shop.work({"notes.md": f"Mind this: {text.upper()}\n"}))
    refused(shop, work, "a card or a private memory in notes.md")
    write(shop.path(work), {"notes.md": "Nothing"})
    git(shop.path(work), "commit", "--allow-empty", "-m", text)
    refused(shop, work, "a card or a private memory in the message of")


@pytest.mark.slow
def test_private_text_that_another_work_merged_into_local_main_is_refused(bench, alice, shop):
    tell_private_memory(shop, first := shop.work({"notes.md": PRIVATE}))
    bench.delivery.merge(first, by=alice)
    shop.finish(first)
    refused(shop, shop.work({"menu": "soup"}), "private memory in notes.md")


def test_what_gives_nothing_away_is_pushed(bench, shop):
    shop.commit({"README": CARD})
    git(shop.folder, "push")
    code = "hash_file(path, algorithm=sha256, block_size=4096, follow_links=False)"
    add_card(shop, f"{CARD} Always call `{code}`.")
    work = shop.work({"copy.md": CARD, "menu.py": f"{code}  # yes\n"})
    for text in ("yes", "My laptop's disk is checked with sha256"):
        tell_private_memory(shop, work, text)
    assert bench.pull_requests.push(work, by=shop.agent(work)).branch in branches(shop.remote)


def test_a_card_that_repeats_its_works_goal_does_not_hide_the_goal(bench, alice, shop):
    work = shop.work({"menu": "soup"}, goal="Serve the soup before the fish")
    add_card(shop, "Serve the soup before the fish.", by=shop.agent(work))
    assert bench.pull_requests.push(work, by=alice).branch.startswith("serve-the-soup-before-the-fish")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "origin"),
        ({"branch.main.remote": "fork"}, "fork"),
        ({"branch.main.remote": "."}, "origin"),
        ({"remote.pushDefault": "fork"}, "fork"),
        ({"remote.pushDefault": "origin", "branch.main.pushRemote": "fork"}, "fork"),
    ],
)
def test_a_push_goes_where_git_would_send_it_and_so_does_a_childs(bench, alice, shop, settings, expected):
    remotes = {"origin": shop.remote, "fork": add_remote(shop.folder, "fork")}
    for name, value in settings.items():
        git(shop.folder, "config", name, value)
    pushed = bench.pull_requests.push(shop.work({"menu": "soup"}, under=shop.work()), by=alice)
    assert (
        [name for name, folder in remotes.items() if pushed.branch in branches(folder)] == [pushed.remote] == [expected]
    )


@pytest.mark.slow
def test_a_squash_on_the_remote_counts_as_landed(bench, alice, shop, instance):
    work = shop.work({"menu": "soup"})
    branch = bench.pull_requests.push(work, by=alice).branch
    assert bench.works.get(work).changes == "unlanded"
    git(instance.root, "clone", shop.remote, other := instance.root / "other")
    for command in (["merge", "--squash", f"origin/{branch}"], ["commit", "-m", "Squashed"], ["push"]):
        git(other, *command)
    git(shop.folder, "fetch")
    assert ((ended := shop.finish(work)).changes, ended.kept, shop.path(work).exists()) == ("landed", None, False)


@pytest.mark.slow
@pytest.mark.parametrize("tag", ["<Private>", '<private access="team">'])
def test_a_private_tag_in_code_is_no_secret_and_hides_none(bench, alice, shop, tag):
    bench.pull_requests.push(shop.work({"page.jsx": f"{tag}\nconst build = 'release-20270102';\n"}), by=alice)
    with pytest.raises(Unsafe, match=r"page\.jsx:2"):
        bench.pull_requests.push(shop.work({"page.jsx": f"{tag}\nconst key = 'ghp_{'Zq8rT2vLx9Kd' * 3}';\n"}), by=alice)
