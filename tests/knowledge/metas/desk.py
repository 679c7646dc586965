"""The metas of an in-process workbench, in few words."""

from contextlib import contextmanager

import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.knowledge.metas import hand_edits, history
from memorytalk.knowledge.metas.check import check
from memorytalk.knowledge.metas.moves import move
from memorytalk.knowledge.metas.revert import revert
from memorytalk.knowledge.metas.store import Write
from tests.support import git


class Desk:
    def __init__(self, bench, by=SYSTEM):
        self.bench, self.metas, self.by = bench, bench.metas, by
        self.folder = bench.metas.repository.folder
        self.address = bench.metas.address

    def put(self, layer, path, *, create=True, **write):
        return self.metas.write(self.address(layer, path), Write(**write), create=create, by=self.by)

    def write(self, layer, path, body=None, **fields):
        return self.put(layer, path, body=body, fields=fields)

    def edit(self, layer, path, body=None, *, base_rev=None, **fields):
        return self.put(layer, path, create=False, body=body, fields=fields, base_rev=base_rev)

    def origin(self, path, content=b"Outside text."):
        return self.put("origin", path, content=content)

    def read(self, layer, path, rev=None):
        return self.metas.read(self.address(layer, path), rev=rev)

    def remove(self, layer, path, **options):
        self.metas.remove(self.address(layer, path), by=self.by, **options)

    def move(self, layer, path, to):
        return move(self.metas, self.address(layer, path), to, by=self.by)

    def act(self, action, path, **fields):
        layer = "card" if action == "dispute" else "issue"
        return self.bench.actions.act(self.address(layer, path), action, fields, by=self.by)

    def log(self, layer, path, limit=1000, before=None):
        return history.history(self.metas, self.address(layer, path), limit=limit, before=before)

    def revert(self, rev):
        return revert(self.metas, rev, by=self.by)

    def status(self):
        return hand_edits.status(self.metas, by=self.by)

    def commit(self):
        return hand_edits.commit(self.metas, by=self.by)

    def problems(self):
        return [(problem.kind, problem.path) for problem in check(self.metas).problems]

    def add_layer(self, text):
        return self.metas.layers.add(text, by=self.by)

    def manage(self, path, work=None):
        """Gives the folder to a work, by default a new one."""
        work = work or self.bench.works.create("Look after it", by=self.by).id
        return self.bench.inboxes.set_meta_manager(path, work, reason="", by=self.by).work

    def inbox(self, work):
        return [(item.layer, item.path) for item in self.bench.inboxes.read(work, limit=1000)]

    def found(self, query):
        return [hit.id for hit in self.bench.search(query, limit=20).hits]

    def by_hand(self, file, data):
        (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / file).write_bytes(data.encode() if isinstance(data, str) else data)

    def git(self, *arguments, **options):
        return git(self.folder, *arguments, **options)

    def files(self, branch="stack"):
        return set(files_on(self.folder, branch))

    @contextmanager
    def refused(self, error, cause=None):
        before = self.metas.repository.head.commit
        with pytest.raises(error, match=cause):
            yield
        assert self.metas.repository.head.commit == before


def files_on(folder, branch):
    """Each file but metas.json, with its blob."""
    entries = (line.split("\t") for line in git(folder, "ls-tree", "-rz", branch).split("\0") if line)
    return {file: blob for blob, file in entries if file != "metas.json"}


def assert_sound(folder):
    """As plain git sees it: nothing is damaged, and `stack` is exactly the union of the layers."""
    git(folder, "fsck", "--strict")
    branches = git(folder, "for-each-ref", "--format=%(refname)", "refs/heads/layer").split()
    layered = [entry for branch in branches for entry in files_on(folder, branch).items()]
    assert sorted(layered) == sorted(files_on(folder, "stack").items())
    assert git(folder, "rev-list", *branches, "^stack") == ""
    assert git(folder, "rev-list", "--no-merges", "stack", "--not", *branches) == ""
    assert not list((folder / ".git").rglob("*.lock"))
