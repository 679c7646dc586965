from types import SimpleNamespace

import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.base.files import write_atomically
from memorytalk.knowledge.memories.drafts import Draft
from tests.app.backup.homes import LAYER, write_card
from tests.support import git


@pytest.fixture
def team(bench, tmp_path):
    """A little of everything that a home holds, and an archive of it."""
    alice = bench.accounts.owner(bench.accounts.add("alice", password="correct horse", by=SYSTEM).name)
    token = bench.accounts.keys.create(tool=None, by=alice).token
    child = bench.works.create("重试 the payments", by=alice).id
    parent = bench.works.create("Ship the shop", by=alice).id
    bench.works.update(child, parent=parent, by=alice)  # A row that refers to a later one.
    read = bench.works.tell(parent, "Read", by=alice)
    bench.works.tell(parent, "Unread", by=alice)
    bench.inbox.acknowledge(parent, [read.id])
    bench.memories.add(Draft(content="Prefers tabs", tags=["style"]), by=alice)
    bench.metas.layers.add(LAYER, by=alice)
    write_atomically(bench.settings.home.path / "prompts/extract.md", "Keep it short.")
    for name in ("retries", "edited", "removed"):
        write_card(bench, f"shop/{name}", f"Page the walrus about {name}.")
    bench.router.catch_up()
    write_card(bench, "shop/not routed yet", "Later.")
    metas = bench.metas.repository.folder
    (metas / "shop/edited.card/readme.md").write_text("By hand.\n")
    (metas / "shop/removed.card/readme.md").unlink()
    (metas / "shop/新.bin").write_bytes(bytes(range(256)))
    git(metas, "remote", "add", "origin", tmp_path / "remote.git")
    git(metas, "update-ref", "refs/remotes/origin/stack", "stack~1")
    bench.backups.create(archive := tmp_path / "team.tar", by=SYSTEM)
    return SimpleNamespace(archive=archive, token=token, parent=parent, child=child)
