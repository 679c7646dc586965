"""The server runs on a small tmpfs in a mount namespace of its own, which the test reaches through /proc."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from memorytalk import Client
from memorytalk.errors import PlatformFailure
from tests.support import git, has_ended, make_repository, wait_until

pytestmark = pytest.mark.slow

PAGE = 4096
UNSHARE = ["unshare", "--map-root-user", "--mount", "sh", "-c"]


class SmallDisk:
    def __init__(self, pid, home):
        self.home = Path(f"/proc/{pid}/root{home}")
        self._filler = self.home.with_name("filler")

    def fill(self, *, but=0):
        with self._filler.open("ab", buffering=0) as file:
            with pytest.raises(OSError, check=lambda error: error.errno == errno.ENOSPC):
                while True:
                    file.write(bytes(16 * PAGE))
            file.truncate(file.tell() - but)

    def make_room(self):
        self._filler.unlink()


@pytest.fixture
def disk(instance):
    (folder := instance.root / "disk").mkdir()
    mount = f"mount -t tmpfs -o size=24m small '{folder}'"
    if sys.platform != "linux" or subprocess.run([*UNSHARE, mount], capture_output=True).returncode:
        pytest.skip("this system allows no mount namespace")
    command = [*UNSHARE, f"{mount} && exec '{sys.executable}' -m memorytalk server daemon --port 0"]
    environment = instance.env | {"MEMORY_TALK_HOME": str(folder / "home")}
    with subprocess.Popen(command, env=environment, stderr=(log := instance.root / "stderr").open("w")) as server:
        try:
            wait_until(lambda: "Serving" in log.read_text() or server.poll(), "the server", timeout=120)
            assert server.poll() is None, log.read_text()
            disk = SmallDisk(server.pid, folder / "home")
            disk.url, disk.pid = log.read_text().split()[-1], server.pid
            yield disk
        finally:
            server.terminate()


@pytest.fixture
def token(disk):
    with httpx.Client(transport=httpx.HTTPTransport(uds=str(next(disk.home.glob("server.sock"))))) as owner:
        return owner.post("http://localhost/api/auth/keys").json()["data"]["token"]


@pytest.fixture
def api(disk, token):
    return Client(disk.url, token=token)


def test_a_full_disk_refuses_writes_keeps_reading_and_recovers(disk, api):
    writes = {
        "cards": lambda text: api.metas.write("card", text, body=text).path,
        "memories": lambda text: api.memories.add(text).id,
        "works": lambda text: api.works.create(text).id,
    }
    kept = {kind: [write("zeppelin first")] for kind, write in writes.items()}

    def read_everything():
        assert [api.metas.read("card", path).body.strip() for path in kept["cards"]] == kept["cards"]
        assert [api.memories.get(memory).id for memory in kept["memories"]] == kept["memories"]
        assert {work.id for work in api.works.forest()} == set(kept["works"])
        assert len(api.search("zeppelin", limit=100).hits) == sum(map(len, kept.values()))
        assert "zeppelin" in api.recall("zeppelin").text
        assert int(api.works.trace(kept["works"][0]).seq)
        assert api.info().pid == disk.pid

    # With a little more room each time, a write fails at a later step, until one just fits and its index does not.
    for pages in [0, 1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 32]:
        for kind, write in writes.items():
            disk.fill(but=pages * PAGE)
            try:
                kept[kind].append(write(f"zeppelin {pages}"))
            except PlatformFailure as error:
                assert "disk is full" in error.message
            else:
                assert pages, f"{kind} were written with no room"
        disk.fill()
        read_everything()
    assert all(len(each) > 1 for each in kept.values())

    disk.make_room()
    for kind, write in writes.items():
        kept[kind].append(write("zeppelin last"))
    read_everything()
    wait_until(lambda: all(int(api.works.trace(work).seq) for work in kept["works"]), "each work's span")
    assert (api.metas.status(), api.metas.check().ok) == ([], True)
    copy = shutil.copytree(disk.home / "metas", Path(os.environ["HOME"], "copy"))
    git(copy, "fsck", "--strict")


def test_briefs_and_rules_go_on_while_the_disk_is_full(instance, disk, api, token):
    shop = make_repository(instance.root / "shop", "git@example.invalid:team/shop.git")
    api.sources.learn(str(shop))
    clone = make_repository(instance.root / "another clone", "git@example.invalid:team/shop.git")
    work = api.works.create("Count the money").id
    api.memories.add("My money is under the mattress", project="", shared=False)
    api.metas.write("card", "shop/money", body="Money is in cents.", fields={"paths": "*.py", "forbid": "float"})
    disk.fill()

    def hook(event, session, cwd, headers, **more):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(cwd), **more}
        payload["transcript_path"] = str(instance.root / f"{session}.jsonl")
        headers = {"Authorization": f"Bearer {token}", **headers}
        reply = httpx.post(f"{disk.url}/api/hooks/claude", json=payload, headers=headers, trust_env=False)
        return reply.raise_for_status().text

    edit = {"tool_name": "Write", "tool_input": {"file_path": "tax.py", "content": "float(1)"}}
    listing = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
    for place in [("own", shop, {}), ("cloned", clone, {}), ("working", shop, {"X-Memory-Talk-Work": work})]:
        assert "money" in hook("SessionStart", *place, source="resume")
        told = hook("UserPromptSubmit", *place, prompt="Where is the money kept?")
        assert "in cents" in told
        assert ("mattress" in told) == (place[0] != "working")
        assert '"deny"' in hook("PreToolUse", *place, **edit)
        assert [hook("PostToolUse", *place, **listing), hook("Stop", *place)] == ["", ""]
        hook("PostToolUse", *place, **edit)
    assert "shop/" not in hook("SessionStart", "new", make_repository(instance.root / "bank"), {})


def test_doctor_fails_while_the_disk_is_full(instance, disk, token):
    def doctor():
        result = instance.run("--json", "doctor", MEMORY_TALK_SERVER=disk.url, MEMORY_TALK_TOKEN=token)
        return result.returncode, {each["check"]: each["status"] for each in json.loads(result.stdout)["checks"]}[
            "disk"
        ]

    disk.fill()
    assert doctor() == (1, "broken")
    disk.make_room()
    assert doctor() == (0, "warning")  # It is a very small one.


def test_a_change_to_a_work_is_refused_only_if_it_was_not_made(instance, disk, api):
    changes = [
        (api.works.claim, lambda work: work.claimed_by is not None),
        (lambda work: api.works.update(work, goal="Renamed"), lambda work: work.goal == "Renamed"),
        (lambda work: api.works.update(work, outcome="done"), lambda work: work.status == "archived"),
    ]
    work = api.works.create("Fill up").id
    instance.program("stay", "echo $$; exec cat")
    worklets = [api.worklets.attach(work, "stay://").id for _ in range(2)]
    programs = [wait_until(lambda one=one: api.worklets.screen(work, one).text) for one in worklets]

    # The first amount of room that fits a change leaves none for what follows it.
    for change, is_made in changes:
        for pages in range(100):
            disk.fill(but=pages * PAGE)
            try:
                change(work)
                break
            except PlatformFailure:
                assert not is_made(api.works.get(work))
        assert is_made(api.works.get(work))
    wait_until(lambda: all(map(has_ended, programs)), "its programs to end")

    disk.make_room()
    assert [worklet.alive for worklet in api.worklets.all(work)] == [False, False]
    wait_until(lambda: "memorytalk.work.outcome" in str(api.works.trace(work)), "the end of its span")
