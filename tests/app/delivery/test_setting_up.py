import pytest

from memorytalk.base.commands import run_command
from memorytalk.errors import Forbidden
from memorytalk.knowledge.briefing.selection import Audience
from tests.support import git, make_repository, wait_until
from tests.support.worktrees import write

SETUP = "mkdir -p deps && cp .env deps/lib && echo installed"


@pytest.mark.parametrize("edited", [None, ".env", "deps/lib"])
def test_a_worktree_gets_its_files_and_set_up_which_keep_it_only_if_edited(bench, shop, edited):
    for name in (".env", "other.log", "loose"):
        (shop.folder / name).write_text("PORT=1\n")
    shop.set(setup=SETUP)
    folder = shop.path(work := shop.work())
    assert [name for name in (".env", "other.log", "loose", "deps/lib") if (folder / name).exists()] == [
        ".env",
        "deps/lib",
    ]
    assert "installed" in bench.delivery.progress(work).setup.output
    (shop.folder / ".env").write_text("PORT=2\n")
    if edited:
        (folder / edited).write_text("Mine\n")
    assert (bool(shop.finish(work).kept), folder.exists()) == (bool(edited), bool(edited))


def test_only_a_person_sets_a_command(bench, shop):
    with pytest.raises(Forbidden):
        bench.projects.change(shop.name, check="true", by=shop.agent(None))


def test_a_worktree_starts_from_the_projects_base_and_says_when_that_is_behind(bench, shop):
    shop.commit({"newer": ""})
    git(shop.folder, "push")
    git(shop.folder, "reset", "--hard", "HEAD^")
    git(shop.folder, "switch", "-c", "idea")
    shop.set(base="main")
    work = shop.work()
    assert bench.worktrees.diff(work).base_branch == "main"
    assert "main is behind origin by 1 commit." in bench.delivery.progress(work).setup.output


def test_a_queued_agent_waits_for_a_failed_set_up_to_be_run_again(bench, alice, shop, instance):
    instance.program("claude", "exec cat")
    shop.set(setup="echo no registry; exit 3")
    parent = bench.works.create("Ship", by=alice).id
    child = bench.spawner.spawn(parent, f"claude://{shop.folder}", "Soup", worktree=True, by=alice).id
    for thread in bench.spawner.start_ready():
        thread.join()
    assert "no registry" in bench.inbox.items(parent, limit=1)[0].subject
    assert (bench.worklets.all(child), bench.spawner.start_ready()) == ([], [])
    shop.set(setup="true")
    assert bench.worktree_setup.run(child, by=alice).status == "passed"
    bench.spawner.start_ready()
    assert wait_until(lambda: bench.worklets.all(child))[0].cwd == str(shop.path(child))


@pytest.mark.slow
def test_a_dependent_builds_on_uncommitted_changes_and_all_land(bench, alice, shop):
    first, second = shop.work({"menu": "soup\n"}), shop.work({"wine": "red\n"})
    for work in (first, second):
        shop.finish(work, answer=f"Result of {work}.")
    third = shop.work(after=[first, second])
    assert ((shop.path(third) / "menu").read_text(), (shop.path(third) / "wine").exists()) == ("soup\n", True)
    assert f"Result of {second}." in bench.start_briefs.for_work(bench.works.get(third), Audience()).text
    (shop.path(third) / "menu").write_text("stew\n")
    for work in (first, second, third):
        bench.delivery.merge(work, by=alice)
    assert (shop.folder / "menu").read_text() == "stew\n"
    assert {bench.works.get(work).changes for work in (first, second, third)} == {"landed"}


@pytest.mark.slow
def test_a_conflict_between_dependencies_goes_to_the_manager(bench, alice, shop, instance):
    instance.program("claude", "exec cat")
    parent, earlier = bench.works.create("Ship", by=alice).id, [shop.work({"menu": dish}) for dish in ("soup", "stew")]
    bench.spawner.spawn(parent, f"claude://{shop.folder}", "Print it", after=earlier, by=alice)
    for work in earlier:
        shop.finish(work)
    for thread in bench.spawner.start_ready():
        thread.join()
    assert "conflict with those that this work already has, in menu" in bench.inbox.items(parent, limit=1)[0].subject


def test_a_command_is_bounded_in_time_and_output(tmp_path):
    endless = run_command(["yes"], tmp_path, {}, seconds=0.3, kept_bytes=100)
    assert (endless.code, len(endless.output)) == (None, 100)
    assert run_command(["sh", "-c", "sleep 600 & echo on"], tmp_path, {}, seconds=500, kept_bytes=9).output == "on\n"


@pytest.mark.slow
def test_a_restart_ends_a_set_up_and_runs_it_again(make_instance):
    instance = make_instance().start()
    api, clone, gate = instance.client(), make_repository(instance.root / "shop"), instance.root / "gate"
    instance.program("claude", "exec cat")
    api.sources.learn(str(clone))
    instance.cli(
        "project", "set", "shop", "--setup", f"echo begun; until [ -e {gate} ]; do sleep 0.1; done; echo x >> {gate}"
    )
    child = api.worklets.spawn(api.works.create("Ship").id, f"claude://{clone}", "Soup", worktree=True).id
    wait_until(lambda: (run := api.delivery.progress(child).setup) and "\nbegun" in run.output)
    instance.kill()
    api = instance.start().client()
    gate.touch()
    wait_until(lambda: api.worklets.all(child))
    assert gate.read_text() == "x\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line_end", "encoding"), [("\r", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\n", "utf-8")]
)
def test_an_include_file_is_read_however_it_was_saved(shop, line_end, encoding):
    (shop.folder / ".worktreeinclude").write_bytes(line_end.join([".env", "# 配置", "other.log"]).encode(encoding))
    write(shop.folder, {".env": "1\n", "other.log": "1\n"})
    assert {".env", "other.log"} <= {file.name for file in shop.path(shop.work()).iterdir()}


@pytest.mark.slow
@pytest.mark.parametrize("target", ["../shops.env", "other.log", "README", "nowhere"])
def test_an_included_link_can_be_read_in_the_worktree_or_is_named(bench, shop, target):
    if target != "nowhere":
        write(shop.folder, {target: "OVEN=north\n"})
    (shop.folder / ".env").symlink_to(target)
    link = shop.path(work := shop.work()) / ".env"
    if target == "nowhere":
        assert "lead nowhere" in bench.delivery.progress(work).setup.output
    else:
        assert link.samefile((link.parent if target == "README" else shop.folder) / target)
