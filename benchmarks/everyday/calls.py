"""Timing the operations on one home, through each interface, in turns with their floors."""

import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path

import pygit2

from benchmarks.everyday.homes import NARROW, NATURAL, Home, Recipe, Sample, Stock, copy_of
from benchmarks.everyday.interfaces import Hook, Http, Mcp, Request, mcp_session
from benchmarks.everyday.laptop import ROUND_TRIP_MS, Laptop, connected_laptop
from benchmarks.everyday.operations import OPERATIONS, Operation
from benchmarks.everyday.peer import Peer, running_peer
from benchmarks.everyday.report import BARE_PYTHON, BARE_REQUEST, PEER, Row
from benchmarks.everyday.timing import Job, medians, timed, whole
from memorytalk.knowledge.metas.snapshot import edit_tree

HOMES_WITH_A_PEER = (NATURAL, NARROW)
# How many times its floor each interface should take.
_HTTP_AIM, _MCP_AIM, _CLI_AIM, _HOOK_AIM, _LAPTOP_AIM, _WRITE_AIM = 20, 25, 8, 2, 4, 2
_NO_HITS = re.compile(r'"hits": ?\[\]|^Nothing matches')


def measure_calls(stock: Stock, recipe: Recipe, is_wanted: Callable[[str], bool]) -> Iterator[Row]:
    with ExitStack() as stack:
        calls = Calls(stock, recipe, stack)
        for operation in (each for each in OPERATIONS if recipe in each.homes):
            for interface, is_offered, measure in (
                ("HTTP", operation.http, calls.over_http),
                ("MCP", operation.mcp, calls.over_mcp),
                ("CLI", operation.cli, calls.through_cli),
                ("hook", operation.hook, calls.through_hook),
                ("laptop", operation.is_timed_on_a_laptop and not recipe.has_model, calls.from_laptop),
            ):
                if is_offered and is_wanted(f"{operation.name} {interface} {recipe.name}"):
                    yield from measure(operation, partial(Row, operation.name, interface, recipe.name))


class Calls:
    """Each server and connection is started when it is first needed, so that a part of the benchmark runs quickly."""

    def __init__(self, stock: Stock, recipe: Recipe, stack: ExitStack) -> None:
        self._stock, self._recipe, self._stack = stock, recipe, stack

    @cached_property
    def home(self) -> Home:
        return self._stack.enter_context(self._stock.running(self._recipe))

    @cached_property
    def peer(self) -> Peer:
        return self._stack.enter_context(running_peer(self._stock, self._recipe))

    @cached_property
    def mcp(self) -> Mcp:
        return self._stack.enter_context(mcp_session(self.home))

    @cached_property
    def laptop(self) -> Laptop:
        return self._stack.enter_context(connected_laptop(self.home))

    @cached_property
    def http(self) -> Http:
        api = self.home.server.client
        return Http(api.info().url, api.auth.create_key().token)

    @property
    def bare_request(self) -> Job:
        return whole(partial(self.http, Request("/system/health")))

    def over_http(self, operation: Operation, row: Callable[..., Row]) -> Iterator[Row]:
        request = operation.http
        assert request
        floors = {BARE_REQUEST: (self.bare_request, float(_HTTP_AIM))}
        if operation.lead_over_peer and self._recipe in HOMES_WITH_A_PEER:
            peer = self.peer
            floors[PEER] = self._job(operation, lambda s: peer.http(request(s))), 1 / operation.lead_over_peer
        if operation.writes_a_card:
            floors["two bare commits"] = self._bare_commits(), _WRITE_AIM
        yield from _beside(floors, self._job(operation, lambda sample: self.http(request(sample))), row)

    def over_mcp(self, operation: Operation, row: Callable[..., Row]) -> Iterator[Row]:
        call = operation.mcp
        assert call
        mcp, floors = self.mcp, {BARE_REQUEST: (self.bare_request, float(_MCP_AIM))}
        yield from _beside(floors, self._job(operation, lambda sample: mcp(*call(sample))), row)

    def through_cli(self, operation: Operation, row: Callable[..., Row]) -> Iterator[Row]:
        arguments = operation.cli
        assert arguments
        floors = {BARE_PYTHON: (whole(Hook.of(self.home).bare_python), float(_CLI_AIM))}
        if operation.is_in_peer_cli and self._recipe in HOMES_WITH_A_PEER:
            peer = self.peer
            floors[PEER] = self._job(operation, lambda sample: peer.cli(arguments(sample))), 1 / 2
        cli = partial(self.home.server.cli, directory=self.home.directory)
        yield from _beside(floors, self._job(operation, lambda sample: cli(*arguments(sample))), row)

    def through_hook(self, operation: Operation, row: Callable[..., Row]) -> Iterator[Row]:
        hook = Hook.of(self.home)
        yield from _beside({BARE_PYTHON: (whole(hook.bare_python), _HOOK_AIM)}, self._hook_job(operation, hook), row)

    def from_laptop(self, operation: Operation, row: Callable[..., Row]) -> Iterator[Row]:
        far, near = medians(*(self._hook_job(operation, hook) for hook in (self.laptop.hook, Hook.of(self.home))))
        remark = f"This is on top of the {near:.0f} ms that it takes on the server"
        yield row(far - near, "a round trip", ROUND_TRIP_MS, _LAPTOP_AIM, remark)
        self.home.server.settle()  # The laptop goes on sending its sessions for a moment.

    def _job(self, operation: Operation, call: Callable[[Sample], str]) -> Job:
        def job() -> float:
            milliseconds, answer = timed(partial(call, sample := self.home.sample()))
            _check(operation, sample, answer)
            return milliseconds

        return job

    def _hook_job(self, operation: Operation, hook: Hook) -> Job:
        def job() -> float:
            assert operation.hook
            session, sample = str(uuid.uuid4()), self.home.sample()
            milliseconds, answer = [timed(partial(hook, session, event)) for event in operation.hook(sample)][-1]
            _check(operation, sample, answer)
            return milliseconds

        return job

    def _bare_commits(self) -> Job:
        """Return what no write can do without: a card's two commits and their refs, flushed by libgit2."""
        metas = self._stack.enter_context(copy_of(Path(self.home.server.client.info().metas)))
        pygit2.option(pygit2.enums.Option.ENABLE_FSYNC_GITDIR, True)
        git, author = pygit2.Repository(metas), pygit2.Signature("admin", "admin@memory.talk")

        def write(sample: Sample) -> None:
            blobs = {f"{sample.new_card}.card/readme.md": git.create_blob(sample.new_text.encode())}
            merged: list[pygit2.Oid] = []
            for ref in ("refs/heads/layer/card", "refs/heads/stack"):
                tip = git.references[ref].peel(pygit2.Commit)
                tree = edit_tree(git, tip.tree, blobs)
                assert tree
                merged = [git.create_commit(ref, author, author, "[card] write", tree, [tip.id, *merged])]

        return lambda: timed(partial(write, self.home.sample()))[0]


def _beside(floors: dict[str, tuple[Job, float]], ours: Job, row: Callable[..., Row]) -> Iterator[Row]:
    """`floors` has each floor's job and our aim, by the floor's name."""
    taken, *references = medians(ours, *(job for job, _ in floors.values()))
    for (name, (_, aim)), reference in zip(floors.items(), references, strict=True):
        yield row(taken, name, reference, aim)


def _check(operation: Operation, sample: Sample, answer: str) -> None:
    if operation.expected(sample) not in answer or _NO_HITS.search(answer):
        raise AssertionError(f"`{operation.name}` gave a wrong answer for {sample}: {answer}")
