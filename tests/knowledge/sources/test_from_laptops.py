"""What laptops send: only what was pushed, never older than what the server has, and kept as a record."""

import sqlite3
from contextlib import closing

import pytest

from memorytalk.app.backup.restore import restore
from memorytalk.base.actor import SYSTEM
from memorytalk.base.values.sources import Step, Tip
from memorytalk.errors import Conflict, NotFound
from memorytalk.works.tables import clones, sent_snapshots, sent_sources
from tests.support import git, make_repository

REASON = "Render on upload, because the gallery must open at once"


@pytest.fixture
def laptop(team):
    team.commit(folder := team.clone("laptop"), {"adr.md": "On upload."}, REASON)
    team.send(folder)
    return folder


def test_only_what_was_pushed_is_sent(team, laptop):
    team.commit(laptop, {"adr.md": "Quokka.", "plan.md": "Quokka."}, "Quokka, because I say so", push=False)
    team.send(laptop)
    assert "Quokka" not in str(team.api.sent)
    git(laptop, "push", "origin", "main")
    team.send(laptop)
    assert (team.text(), team.state().documents, team.state().commits) == ("Quokka.", 2, 2)


@pytest.mark.slow
@pytest.mark.parametrize(("remote", "branch"), [("origin", "trunk"), ("gitea", "main"), ("origin", "live")])
def test_nothing_is_sent_before_the_first_push_and_never_a_feature_branch(team, remote, branch):
    git(folder := team.clone("laptop"), "checkout", "-b", branch)
    team.commit(folder, {"adr.md": "On upload."}, push=False)
    if remote != "origin":
        git(folder, "remote", "rename", "origin", remote)
    team.send(folder)
    assert (team.api.sent, "no commit that was pushed" in team.said[0]) == ([], True)
    git(folder, "push", remote, branch)
    git(folder, "checkout", "-b", "idea")
    team.commit(folder, {"adr.md": "Lazily."}, push=False)
    git(folder, "push", remote, "idea")
    team.send(folder)
    assert team.text() == "On upload."


def test_a_repository_with_no_remote_is_sent_as_it_is(team):
    team.commit(folder := make_repository(team.root / "shop"), {"adr.md": "On upload."}, push=False)
    team.send(folder)
    assert team.text() == "On upload."


def test_an_exclusion_holds_at_once_and_nothing_excluded_leaves_the_laptop(team, laptop):
    team.commit(laptop, {"hr/pay.md": "Salaries."}, "Note salaries, because we must")
    team.send(laptop)
    state = team.choose(exclude=["hr/"])
    assert (state.documents, state.commits) == (1, 1)
    assert team.choose(exclude=[]).documents == 2

    team.choose(exclude=["hr/"])
    team.commit(laptop, {"hr/new.md": "Bonuses.", "code.py": ""})
    team.api.sent.clear()
    team.send(laptop)
    assert team.api.sent and "hr/" not in str(team.api.sent)
    team.choose(exclude=[])
    team.send(laptop)
    assert team.text("shop:hr/new.md") == "Bonuses."


@pytest.mark.parametrize("has_own_commit", [False, True])
def test_a_laptop_that_is_behind_rolls_nothing_back(team, laptop, has_own_commit):
    behind = team.clone("behind")
    team.commit(laptop, {"adr.md": "In a queue."})
    team.send(laptop)
    if has_own_commit:
        team.commit(behind, {"notes.md": "Mine."}, push=False)
    team.send(behind)
    assert (team.text(), "newer commit" in team.said[-1]) == ("In a queue.", True)


def test_a_rewritten_history_is_followed_and_the_old_one_does_not_come_back(team, laptop):
    old = team.clone("old")
    (laptop / "adr.md").write_text("In a queue.")
    git(laptop, "commit", "--amend", "-am", "Queue")
    git(laptop, "push", "--force", "origin", "main")
    for folder in (laptop, old):
        team.send(folder)
        assert (team.text(), team.state().commits) == ("In a queue.", 0)


def test_a_shallow_clone_keeps_the_history_that_it_lacks(team, laptop):
    team.commit(laptop, {"adr.md": "In a queue."})
    team.send(laptop)
    team.choose(exclude=["hr/"])  # So that everything is sent again.
    team.send(team.clone("shallow", "--depth=1"))
    assert (team.text(), team.state().commits) == ("In a queue.", 1)


def test_an_interrupted_or_overtaken_run_changes_nothing(bench, team, laptop):
    by = team.api.by
    held = bench.laptops.reading(by=by).tip
    bench.laptops.learn(Step(afresh=True), by=by)
    assert team.text() == "On upload."

    team.commit(other := team.clone("other"), {"adr.md": "In a queue."})
    team.send(other)
    with pytest.raises(Conflict, match="changed while"):
        bench.laptops.learn(Step(tip=held), by=by)
    assert team.text() == "In a queue."
    with pytest.raises(ValueError, match="not a commit"):
        bench.laptops.learn(Step(tip=Tip(commit="--output=x", date=0, recent=[])), by=by)


def test_an_older_clone_on_the_server_waits_until_it_has_caught_up(bench, alice, team, laptop):
    own = team.clone("server")
    team.commit(laptop, {"adr.md": "In a queue."})
    team.send(laptop)
    bench.sources.learn(own, by=alice)
    assert team.text() == "In a queue."
    team.commit(laptop, {"adr.md": "Lazily."})
    team.fetch(own)
    bench.sources.learn(own, by=alice)
    assert (team.text(), bench.learner.reading("shop").is_wanted) == ("Lazily.", False)


def test_they_survive_erase_a_lost_index_and_being_turned_off(bench, alice, team, laptop, instance):
    bench.works.create("The code is quokkafjord", by=alice)
    assert bench.eraser.erase("quokkafjord", by=alice).places
    assert (team.text(), team.state().commits) == ("On upload.", 1)
    (instance.home / "sources.db").unlink()
    bench.learner.follow_repositories()
    assert (team.text(), team.state().commits) == ("On upload.", 1)
    assert (team.choose(enabled=False).documents, team.choose(enabled=True).documents) == (0, 1)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_they_survive_a_restore_and_a_rename(bench, alice, team, laptop, make_instance, tmp_path, engine):
    behind = team.clone("behind")
    team.commit(laptop, {"adr.md": "In a queue."})
    team.send(laptop)
    bench.project_renamer.rename("shop", "store", by=alice)
    bench.backups.create(tmp_path / "team.tar", by=SYSTEM)
    restore((copy := make_instance()).settings, tmp_path / "team.tar")
    with copy.workbench() as restored:
        team.bench = team.api.bench = restored
        restored.learner.follow_repositories()
        team.send(behind)
        assert (team.text("store:adr.md"), team.state().commits) == ("In a queue.", 1)


EARLIER_INDEX = """
CREATE TABLE cursors (follower, position);
CREATE TABLE sources (id, project, kind, name, version, title, standing, date, weight);
CREATE TABLE texts (id, text);
CREATE TABLE files (source, file);
CREATE TABLE skipped (project, name, cause);
INSERT INTO cursors VALUES ('shop', '["{tip}", []]');
INSERT INTO sources VALUES (1, 'shop', 'document', 'adr.md', 'blob', 'adr', 'documented', '', 1),
    (2, 'shop', 'commit', 'commit {first:.12}', '{first}', 'Render', 'documented', '2024-05-06T07:08:09Z', 1);
INSERT INTO texts VALUES (1, 'In a queue.'), (2, 'Render on upload, because the gallery was slow.');
INSERT INTO files VALUES (2, 'adr.md');
PRAGMA user_version = 1;
"""


@pytest.mark.parametrize("clone", ["laptop:/home/alice/shop", "../secret"])
def test_what_an_earlier_release_kept_in_the_index_alone_is_carried_over(migrated, tmp_path, make_team, clone):
    with migrated.workbench() as bench:
        team = make_team(bench)
        team.commit(laptop := team.clone("laptop"), {"adr.md": "On upload."}, REASON)
        behind = team.clone("behind")
        team.commit(laptop, {"adr.md": "In a queue."})
        team.send(laptop)
        db = bench.stores.databases["works"]
        for table in (sent_sources, sent_snapshots):
            db.execute(table.delete())
        db.execute(clones.update().values(directory=clone))
    for file in migrated.home.glob("sources.db*"):
        file.unlink()
    with closing(sqlite3.connect(migrated.home / "sources.db")) as old, old:
        old.executescript(
            EARLIER_INDEX.format(tip=git(laptop, "rev-parse", "HEAD"), first=git(behind, "rev-parse", "HEAD"))
        )

    for _ in range(2):
        with migrated.workbench() as bench:
            team.bench = team.api.bench = bench
            bench.learner.follow_repositories()
            if clone == "../secret":  # That text was read on the server's own disk.
                with pytest.raises(NotFound):
                    team.text()
            else:
                team.send(behind)
                assert (team.text(), team.state().commits) == ("In a queue.", 1)
        (migrated.home / "sources.db").unlink()
