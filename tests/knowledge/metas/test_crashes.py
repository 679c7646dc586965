import shutil

from tests.knowledge.metas.desk import Desk, assert_sound


def test_what_lags_behind_stack_after_a_crash_catches_up(instance, tmp_path):
    with instance.workbench() as bench:
        desk = Desk(bench)
        work = desk.manage("shop")
        desk.put("issue", "shop/why", files={"positions/Yes.md": ""})
        assert desk.inbox(work) == [("issue", "shop/why")]
        shutil.copytree(desk.folder, tmp_path / "before")
        desk.act("decide", "shop/why", position="p1", card="shop/fact")
    # The moment after `stack` moved: the objects and that one ref are new, and nothing else.
    refs = desk.git("show-ref")
    shutil.copytree(desk.folder / ".git/objects", tmp_path / "objects")
    shutil.rmtree(tmp_path / "before/.git/objects")
    (tmp_path / "objects").rename(tmp_path / "before/.git/objects")
    shutil.copy(desk.folder / ".git/refs/heads/stack", tmp_path / "before/.git/refs/heads/stack")
    shutil.rmtree(desk.folder)
    shutil.move(tmp_path / "before", desk.folder)
    for lock in (
        "index.lock",
        "refs/heads/stack.lock",
        "refs/heads/layer/issue.lock",
        "objects/info/commit-graph.lock",
    ):
        (desk.folder / ".git" / lock).touch()

    with instance.workbench() as bench:
        desk = Desk(bench)
        assert desk.git("show-ref") == refs
        assert (desk.folder / "shop/fact.card/readme.md").is_file()
        assert desk.inbox(work) == [("issue", "shop/why"), ("issue", "shop/why"), ("card", "shop/fact")]
        desk.edit("card", "shop/fact", "Still writable.")
    assert_sound(desk.folder)


def test_check_names_a_lost_branch_and_a_restart_brings_it_back(instance):
    with instance.workbench() as bench:
        desk = Desk(bench)
        rev = desk.write("card", "fact").rev
        desk.git("branch", "-D", "layer/card")
        assert desk.problems() == [("branch", "")]
    with instance.workbench():
        assert desk.git("rev-parse", "layer/card") == rev
