"""What follows a sync, and what happens when one fails."""

import shutil
import socket
from dataclasses import replace

import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.errors import Forbidden, Invalid, PlatformFailure
from memorytalk.knowledge.metas.sync.remote import without_credentials
from tests.support import git, wait_until
from tests.support.instance import Instance


def test_incoming_commits_reach_history_inbox_and_search_once(team, ann):
    bob = team.join("bob", Instance.workbench)
    bob.sync()
    work = bob.manage("shop")
    bob.inbox(work)
    ann.act("decide", "shop/how", position="p1", card="shop/twice", body="Zebras retry twice")
    ann.edit("card", "shop/retries", "Later")
    team.settle()
    assert bob.log("card", "shop/twice") == ann.log("card", "shop/twice")
    assert sorted(bob.inbox(work)) == [("card", "shop/retries"), ("card", "shop/twice"), ("issue", "shop/how")]
    assert "shop/twice" in bob.found("zebras")
    subjects = bob.git("log", "--first-parent", "--reverse", "--format=%s", "stack").splitlines()
    assert subjects[subjects.index("[issue] decide shop/how") + 1] == "[card] decide shop/twice"


def test_layer_branches_are_repaired_after_a_crash_at_the_end_of_a_long_sync(team, ann, bob):
    before = bob.git("show-ref", "--heads").splitlines()
    ann.write("issue", "early")
    for number in range(70):
        ann.write("card", f"card {number}")
    ann.sync()
    bob.sync()
    for sha, ref in (line.split() for line in before if "/layer/" in line):
        bob.git("update-ref", ref, sha)
    bob.restart()
    team.assert_sound()


def test_a_hand_edit_is_not_overwritten(team, ann, bob):
    bob.by_hand("shop/retries.card/readme.md", "Half written")
    ann.edit("card", "shop/retries", "From Ann")
    team.settle()
    assert (bob.folder / "shop/retries.card/readme.md").read_text() == "Half written"
    assert bob.read("card", "shop/retries").body == "From Ann"


def test_a_lost_race_is_merged_and_pushed_again(team, ann, bob):
    ann.write("card", "first")
    ann.git("push", team.remote, "stack:refs/waiting/stack", "layer/card:refs/waiting/card")
    bob.write("card", "second")
    # Ann's push lands just after Bob's merge.
    moves = [("refs/heads/stack", "refs/waiting/stack"), ("refs/heads/layer/card", "refs/waiting/card")]
    team.clone("layer/origin").push({"by hand.md": "Gives Bob something to merge"})
    with bob.metas.repository.moved.connected(lambda: [git(team.remote, "update-ref", *move) for move in moves]):
        report = bob.sync()
    assert (report.merged, report.pushed) == (2, True)
    assert {"first.card/readme.md", "second.card/readme.md"} <= bob.files()
    team.settle()


def test_a_remote_that_is_gone_loses_nothing_and_says_so(team, ann):
    ann.write("card", "new", "Kept")
    shutil.rmtree(team.remote)
    with ann.refused(PlatformFailure, "Cannot fetch from .*remote.git"):
        ann.bench.sync.run(by=ann.by)
    assert "Cannot fetch" in ann.bench.sync.info().error
    git(team.folder, "init", "--bare", team.remote)
    assert ann.sync().pushed
    assert team.clone().git("show", "HEAD:new.card/readme.md") == "Kept"


@pytest.mark.slow
def test_a_silent_remote_times_out_without_showing_its_password(make_instance):
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        make_instance(MEMORY_TALK_SYNC_TIMEOUT="1").workbench() as bench,
    ):
        with pytest.raises(PlatformFailure, match="no answer within 1") as refusal:
            bench.sync.run(f"http://ann:hunter2@127.0.0.1:{silent.getsockname()[1]}/metas.git", by=SYSTEM)
        assert "hunter2" not in refusal.value.message + repr(bench.status.info())
        assert bench.status.info().sync.remote is None


def test_a_password_with_a_slash_is_not_shown():
    assert without_credentials("https://ann:ab/cd+ef@example.com/metas.git") == "https://example.com/metas.git"
    assert without_credentials("ssh://example.com:22/a@b/metas.git") == "ssh://example.com:22/a@b/metas.git"


@pytest.mark.parametrize("remote", ["", "--upload-pack=true", "ext::true", "a\nb"])
def test_text_that_git_would_run_is_no_remote(bench, remote):
    with pytest.raises(Invalid, match="cannot be a git remote"):
        bench.sync.run(remote, by=SYSTEM)


def test_a_teammate_syncs_but_names_no_remote_and_an_agent_does_neither(team, ann):
    teammate = replace(ann.by, proof="session")
    assert ann.bench.sync.run(by=teammate).remote == str(team.remote)
    for remote, by in ((str(team.remote), teammate), (None, replace(ann.by, proof="worklet"))):
        with pytest.raises(Forbidden):
            ann.bench.sync.run(remote, by=by)


def test_taking_in_a_repository_leaves_it_untouched_and_unremembered(team, ann):
    bob, before = team.join("bob"), ann.git("show-ref")
    assert [bob.bench.sync.take_in(ann.folder / ".git", by=bob.by).merged for _ in range(2)] == [4, 0]
    assert (ann.git("show-ref"), bob.bench.sync.info().remote) == (before, None)
    assert bob.text() == ann.text()


def test_a_changed_origin_file_moves_in_and_then_syncs_like_any_other(team, ann, bob):
    clone = team.clone("layer/origin")
    sha = clone.commit({"shop/notes.md": "Second version"})
    clone.commit({"later.md": "Text"})
    reports = [bob.bench.sync.take_in(clone.folder / ".git", by=bob.by) for _ in range(2)]
    assert [(report.merged, report.held_back) for report in reports] == [(2, []), (0, [])]
    team.settle()
    notes = ann.read("origin", "shop/notes.md")
    assert (notes.content, notes.rev, ann.bench.sync.held_back()) == ("Second version", sha, [])


def test_the_cli_takes_a_relative_path_and_the_server_goes_on_by_itself(team, ann, make_instance):
    server = make_instance(MEMORY_TALK_SYNC_SECONDS="1").start()
    assert "no remote yet" in server.run("meta", "sync").stderr
    bad = team.clone().push({"odd.card/stray.txt": "Text", ".gitignore": "*.tmp"})
    said = server.cli("meta", "sync", "remote.git", cwd=team.folder)
    assert "took in 5 commits, pushed" in said
    assert f"Held back from {bad}" in said
    assert "Not recalled until it is mended: card odd" in said
    assert [held["sha"] for held in server.json("meta", "sync", "--held-back")] == [bad]
    ann.write("card", "later", "Unasked")
    ann.sync()
    client = server.client()
    wait_until(lambda: "later" in [item.path for item in client.metas.recent().items])
    assert client.info().sync.remote == str(team.remote)
