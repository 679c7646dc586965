import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

from memorytalk.errors import Unreachable
from tests.metas.desk import Desk, assert_sound, files_on
from tests.support import git, wait_until


def test_a_killed_server_keeps_each_acknowledged_write_and_no_half_decision(server):
    client, folder = server.client(), server.home / "metas"
    work = client.works.create("Look after the shop").id
    client.metas.set_manager("shop", work)
    written, decided = [], []

    def write(name):
        for path in (f"shop/{name}-{n}" for n in count()):
            written.append(client.metas.write("card", path, body=path).path)

    def decide(name):
        for path in (f"shop/{name}-{n}" for n in count()):
            client.metas.write("issue", path, files={"positions/Yes.md": ""})
            decided.append(client.metas.act("issue", "decide", path, {"position": "p1", "card": path}).card)

    for crash in range(2):
        enough = len(decided) + 5
        with ThreadPoolExecutor() as pool:
            jobs = [pool.submit(write, f"w{crash}"), *(pool.submit(decide, f"d{crash}{n}") for n in range(2))]
            try:
                wait_until(lambda enough=enough: len(decided) >= enough, "some decisions")
            finally:
                server.kill()
        for job in jobs:
            with suppress(Unreachable):
                job.result()
        server.start()

    assert all(client.metas.read("card", path).body == path for path in written)
    files = files_on(folder, "stack")
    issues = [file.removesuffix(".issue/readme.md") for file in files if file.endswith(".issue/readme.md")]
    with_decision = {path for path in issues if "decision" in client.metas.read("issue", path).fields}
    assert with_decision == {path for path in issues if f"{path}.card/readme.md" in files} >= set(decided)
    commits = git(folder, "rev-list", "layer/issue", "layer/card", "^layer/origin").split()
    assert sorted(item.sha for item in client.works.inbox(work, limit=1000)) == sorted(commits)
    assert client.metas.status() == []
    assert client.metas.check().ok
    assert_sound(folder)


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
    for lock in ("index.lock", "refs/heads/stack.lock", "refs/heads/layer/issue.lock"):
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
