from dataclasses import replace

import pytest

from tests.support import git, make_repository


class Shop:
    def __init__(self, bench, by, root):
        self.bench, self.by, self.folder, self.remote = bench, by, make_repository(root / "shop"), root / "shop.git"
        self.commit({".gitignore": ".env\ndeps/\nother.log\n", ".worktreeinclude": ".env\nloose\n"})
        git(root, "init", "--bare", "-b", "main", self.remote)
        git(self.folder, "remote", "add", "origin", self.remote)
        git(self.folder, "push", "-u", "origin", "main")
        self.name = bench.projects.at(self.folder)

    def commit(self, files):
        for name, text in files.items():
            (self.folder / name).write_text(text)
        git(self.folder, "add", ".")
        git(self.folder, "commit", "-m", "Change")

    def set(self, **settings):
        self.bench.projects.change(self.name, **settings, by=self.by)

    def work(self, files=(), *, goal="Add the soup", under=None, after=()):
        work = self.bench.work_actions.create(goal, parent=under, after=after, by=self.by).id
        directory = self.path(under) if under else self.folder
        self.bench.worklets.open(work, f"true://{directory}", worktree=True, by=self.by)
        for name, text in dict(files).items():
            (self.path(work) / name).write_text(text)
        return work

    def path(self, work):
        return self.bench.worktrees.find(work).path

    def agent(self, work):
        return replace(self.by, work=work, through_agent=True)

    def finish(self, work, **options):
        return self.bench.work_actions.update(work, outcome="done", **{"by": self.by} | options)


@pytest.fixture
def shop(bench, alice, instance):
    return Shop(bench, alice, instance.root)
