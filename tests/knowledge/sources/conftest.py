import json
from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from memorytalk.base.actor import Actor
from memorytalk.base.values.sources import Step
from memorytalk.base.working_copy import ReportedCopy
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.laptop.repository import report_anchors, send_sources
from memorytalk.works.trace.rounds import Provenance
from tests.knowledge.sources import made_up_project as made_up
from tests.support import git


class Repository:
    def __init__(self, bench, by, folder):
        self.bench, self.by, self.folder = bench, by, folder
        git(folder.parent, "init", "-b", "main", folder.name)

    def commit(self, files, message="Change"):
        for name, text in files.items():
            (file := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            file.unlink() if text is None else file.write_bytes(text if isinstance(text, bytes) else text.encode())
        git(self.folder, "add", "-A")
        git(self.folder, "commit", "-m", message)
        return self.learn()

    def learn(self):
        return self.bench.sources.learn(self.folder, by=self.by)

    def say(self, conversation, day, *turns, user="alice"):
        said_by = Provenance(conversation=conversation, work=None, worklet=None, user=user, project="shop")
        for number, text in enumerate(turns):
            self.bench.conversations.stored.add(
                said_by, 10**18 + day * 10**14, ("human", "assistant")[number % 2], text, span=None
            )
        return self.learn()

    def told(self, prompt="When should gallery thumbnails be rendered?", **audience):
        return self.bench.additions.for_prompt(
            prompt, Audience(**{"projects": ["shop"]} | audience), (), budget=1500
        ).text


class InProcessApi:
    """A laptop's connection, which calls a workbench in this process instead of a server."""

    def __init__(self, bench, home):
        self.bench, self.home, self.repository, self.sent = bench, home, None, []

    @property
    def by(self):
        return replace(Actor("alice", proof="personal"), repository=self.repository)

    def get(self, _, route):
        laptops = self.bench.laptops
        return (laptops.reading if route == "/sources/reading" else laptops.anchored_files)(by=self.by)

    def send(self, _, __, ___, step=None, report=None):
        self.sent.append(body := json.dumps(step or report))
        if step:
            self.bench.laptops.learn(TypeAdapter(Step).validate_json(body), by=self.by)
        else:
            self.bench.laptops.report_copy(TypeAdapter(ReportedCopy).validate_json(body), by=self.by)


class Team:
    """A remote, and clones of it on laptops and on the server."""

    def __init__(self, bench, root):
        self.bench, self.root, self.remote = bench, root, root / "shop.git"
        self.api, self.said = InProcessApi(bench, bench.settings.home), []
        git(root, "init", "--bare", self.remote)

    def clone(self, name, *options):
        git(self.root, "clone", *options, self.remote.as_uri(), name)
        git(folder := self.root / name, "remote", "set-url", "--push", "origin", self.remote)
        git(folder, "remote", "set-url", "origin", "https://git.example.invalid/team/shop.git")
        return folder

    def fetch(self, folder):
        git(folder, "fetch", self.remote, "+refs/heads/*:refs/remotes/origin/*")

    def commit(self, folder, files, message="Change", *, push=True):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        git(folder, "add", ".")
        git(folder, "commit", "-m", message)
        if push:
            git(folder, "push", "origin", "HEAD")

    def send(self, folder):
        return send_sources(self.api, folder, self.said.append)

    def report(self, folder):
        self.send(folder)
        report_anchors(self.api, folder)

    def text(self, source="shop:adr.md"):
        return self.bench.sources.read(source, by=self.api.by).text.strip()

    def state(self):
        return self.bench.sources.state("shop", by=self.api.by)

    def choose(self, *, enabled=None, exclude=None):
        return self.bench.sources.set("shop", enabled=enabled, exclude=exclude, share=False, by=self.api.by)


@pytest.fixture
def make_project(bench, alice, tmp_path):
    return lambda name: Repository(bench, alice, tmp_path / name)


@pytest.fixture
def parcels(make_project):
    (project := make_project("shop")).commit(made_up.FILES)
    for message in made_up.COMMITS:
        git(project.folder, "commit", "--allow-empty", "-m", message)
    project.learn()
    return project


@pytest.fixture
def team(bench, alice, tmp_path):
    return Team(bench, tmp_path)


@pytest.fixture
def make_team(tmp_path):
    """For a test that opens its workbench more than once."""
    return lambda bench: Team(bench, tmp_path)
