"""Homes that share one remote."""

from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace

from memorytalk.base.actor import Actor
from memorytalk.knowledge.index import Index
from memorytalk.knowledge.metas import catalog
from memorytalk.knowledge.metas.actions import Actions
from memorytalk.knowledge.metas.storage import Storage
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.sync.exchange import Sync
from tests.knowledge.metas.desk import Desk, assert_sound, files_on
from tests.support import git
from tests.support.instance import Instance

ONLY_PEOPLE = SimpleNamespace(judge=lambda *_: None, reopen=lambda *_: None)
NO_ANCHORS = SimpleNamespace(record=lambda *_: None, stale=dict)


@contextmanager
def metas_alone(instance):
    """Opens many times faster than a workbench, with its databases."""
    instance.home.mkdir(exist_ok=True)
    with closing(Index(instance.home / "index.db", catalog.SCHEMA)) as index:
        metas = Metas(Storage(instance.home, index, instance.settings.committer), NO_ANCHORS, ONLY_PEOPLE)
        yield SimpleNamespace(metas=metas, actions=Actions(metas), sync=Sync(metas, instance.settings))


class Home(Desk):
    def __init__(self, instance, name, remote, opener):
        self.instance, self._name, self._remote, self._opener = instance, name, remote, opener
        self._open = ExitStack()
        self.restart()

    def restart(self):
        self.close()
        super().__init__(self._open.enter_context(self._opener(self.instance)), Actor(self._name))

    def close(self):
        self._open.close()

    def sync(self):
        return self.bench.sync.run(str(self._remote), by=self.by)

    def text(self):
        """Everything in the checked-out folder."""
        return "\n".join(f"{file}\n{(self.folder / file).read_text()}" for file in sorted(self.files()))

    def claims(self, issue):
        return {position.id: position.claim for position in self.read("issue", issue).positions}


class Team:
    def __init__(self, folder):
        self.folder, self.remote, self.homes = folder, folder / "remote.git", []
        git(folder, "init", "--bare", self.remote)

    def join(self, name, opener=metas_alone):
        self.homes.append(Home(Instance(self.folder / name), name, self.remote, opener))
        return self.homes[-1]

    def settle(self, *, held_back=(), unfit=()):
        """Sync until all agree, and see that they do. Returns the clashes."""
        reports = [home.sync() for home in [*self.homes, *self.homes[:-1]]]
        for home in self.homes if held_back else ():  # Each takes note of the commit that keeps those files.
            home.sync()
        refs = self.refs()
        assert not any(report.pushed or report.merged for report in (home.sync() for home in self.homes))
        assert self.refs() == refs
        for home in self.homes:
            here, there = (files_on(folder, "stack").items() for folder in (home.folder, self.remote))
            assert {file for file, _ in here ^ there} == set(held_back)
            assert [problem[1] for problem in home.problems() if problem[0] != "dangling"] == list(unfit)
        return [(clash.layer, clash.path) for report in reports for clash in report.clashes]

    def assert_sound(self):
        for home in self.homes:
            assert_sound(home.folder)
            assert home.problems() == []
            assert home.status() == []

    def refs(self):
        return [git(folder, "show-ref", "--heads") for folder in [self.remote, *(home.folder for home in self.homes)]]

    def clone(self, branch="stack"):
        git(self.folder, "clone", "--branch", branch, self.remote, "clone")
        return Clone(self.folder / "clone")

    def close(self):
        for home in self.homes:
            home.close()


class Clone:
    """Someone with plain git."""

    def __init__(self, folder):
        self.folder = folder

    def git(self, *arguments):
        return git(self.folder, *arguments)

    def commit(self, files, message="Edit by hand"):
        for file, text in files.items():
            (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / file).write_bytes(text if isinstance(text, bytes) else text.encode())
        self.git("add", "--all")
        self.git("commit", "-m", message)
        return self.git("rev-parse", "HEAD")

    def push(self, files, message="Edit by hand"):
        sha = self.commit(files, message)
        self.git("push")
        return sha
