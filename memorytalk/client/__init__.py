"""This package is the typed Python client of the HTTP API. It imports its parts on demand, to start quickly."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

from memorytalk.client.connection import Connection, encoded
from memorytalk.client.decoder import decode
from memorytalk.errors import BadPath, NotFound

if TYPE_CHECKING:  # Defining dataclasses is slow, so each sub-client and its types are imported when first used.
    from memorytalk.base.values.attention import Attention
    from memorytalk.base.values.changes import ChangeEvent
    from memorytalk.base.values.code_stories import CodeStory
    from memorytalk.base.values.erasure import Erasure
    from memorytalk.base.values.recall import Brief, FoundText, Mode, SearchResult
    from memorytalk.base.values.report import Report
    from memorytalk.base.values.system import Info
    from memorytalk.base.values.why import Story
    from memorytalk.base.values.works import OpenWorklet, Project
    from memorytalk.client.conversations import ConversationsClient
    from memorytalk.client.delivery import DeliveryClient
    from memorytalk.client.hosts import HostsClient
    from memorytalk.client.imports import ImportsClient
    from memorytalk.client.instructions import InstructionsClient
    from memorytalk.client.memories import MemoriesClient
    from memorytalk.client.metas import MetasClient
    from memorytalk.client.rules import RulesClient
    from memorytalk.client.sources import SourcesClient
    from memorytalk.client.storage import StorageClient
    from memorytalk.client.users import AuthClient, UsersClient
    from memorytalk.client.worklets import WorkletsClient
    from memorytalk.client.works import WorksClient


class Client:
    """A client calls one memory.talk server. Each argument defaults to its `MEMORY_TALK_` environment variable.

    `home` is the folder that holds an installation's data. If no server is named, the client calls that folder's own
    server as the folder's owner, and needs no token. `work` is the id of the task to act in, if any. An error from the
    server is raised as the matching class from `memorytalk.errors`.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        user: str | None = None,
        work: str | None = None,
        home: str | PathLike[str] | None = None,
    ) -> None:
        self.connection = Connection(server, token=token, user=user, work=work, home=home)

    @cached_property
    def auth(self) -> "AuthClient":
        from memorytalk.client.users import AuthClient

        return AuthClient(self.connection)

    @cached_property
    def users(self) -> "UsersClient":
        from memorytalk.client.users import UsersClient

        return UsersClient(self.connection)

    @cached_property
    def works(self) -> "WorksClient":
        from memorytalk.client.works import WorksClient

        return WorksClient(self.connection)

    @cached_property
    def worklets(self) -> "WorkletsClient":
        from memorytalk.client.worklets import WorkletsClient

        return WorkletsClient(self.connection)

    @cached_property
    def conversations(self) -> "ConversationsClient":
        from memorytalk.client.conversations import ConversationsClient

        return ConversationsClient(self.connection)

    @cached_property
    def hosts(self) -> "HostsClient":
        from memorytalk.client.hosts import HostsClient

        return HostsClient(self.connection)

    @cached_property
    def memories(self) -> "MemoriesClient":
        from memorytalk.client.memories import MemoriesClient

        return MemoriesClient(self.connection)

    @cached_property
    def imports(self) -> "ImportsClient":
        from memorytalk.client.imports import ImportsClient

        return ImportsClient(self.connection)

    @cached_property
    def metas(self) -> "MetasClient":
        from memorytalk.client.metas import MetasClient

        return MetasClient(self.connection)

    @cached_property
    def storage(self) -> "StorageClient":
        from memorytalk.client.storage import StorageClient

        return StorageClient(self.connection)

    @cached_property
    def instructions(self) -> "InstructionsClient":
        from memorytalk.client.instructions import InstructionsClient

        return InstructionsClient(self.connection)

    @cached_property
    def sources(self) -> "SourcesClient":
        from memorytalk.client.sources import SourcesClient

        return SourcesClient(self.connection)

    @cached_property
    def rules(self) -> "RulesClient":
        from memorytalk.client.rules import RulesClient

        return RulesClient(self.connection)

    @cached_property
    def delivery(self) -> "DeliveryClient":
        from memorytalk.client.delivery import DeliveryClient

        return DeliveryClient(self.connection)

    def info(self) -> "Info":
        from memorytalk.base.values.system import Info

        return self.connection.get(Info, "/system/info")

    def attention(self) -> "Attention":
        """Return what needs the user's attention, as `memory.talk status` lists it."""
        from memorytalk.base.values.attention import Attention

        return self.connection.get(Attention, "/attention")

    def open_worklets(self) -> "list[OpenWorklet]":
        from memorytalk.base.values.works import OpenWorklet

        return self.connection.get(list[OpenWorklet], "/worklets")

    def events(self, after: str | None = None) -> Iterator["ChangeEvent"]:
        """Yield each change as it happens, until the server stops or the key is revoked.

        To resume an earlier stream, pass the id of its last event as `after`.
        """
        from memorytalk.base.values.changes import Change, ChangeEvent

        fields: dict[str, str] = {}
        for line in self.connection.stream("/events", {"Last-Event-ID": encoded(after)} if after else {}):
            if line:
                name, _, value = line.partition(": ")
                fields[name] = value
            elif data := fields.pop("data", None):  # An empty line ends an event.
                yield ChangeEvent(id=fields["id"], change=decode(Change, json.loads(data)))

    def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        layer: str | None = None,
        tags: Sequence[str] = (),
        mode: "Mode | None" = None,
    ) -> "SearchResult":
        from memorytalk.base.values.recall import SearchResult

        return self.connection.get(SearchResult, "/search", q=query, limit=limit, layer=layer, tag=tags, mode=mode)

    def read(self, id: str, kind: str | None = None) -> "FoundText":
        """Read anything that a search found, by the hit's id."""
        from memorytalk.base.values.recall import FoundText

        return self.connection.get(FoundText, "/read", id=id, kind=kind)

    def why(self, target: str) -> "Story | CodeStory":
        """Return the history of the card at that path or, if there is none, of a file, some lines or a commit."""
        with suppress(NotFound, BadPath):
            return self.metas.why(target)
        return self.why_code(target)

    def why_code(self, target: str, *, project: str | None = None) -> "CodeStory":
        """Return the history of `FILE[:LINE[-LINE]]` or of a commit.

        It is read from the clone that this process runs in. If that is not possible, or if `project` is given, it is
        read from the server's clone.
        """
        from memorytalk.base.history.questions import read_here
        from memorytalk.base.values.code_stories import CodeStory

        api = self.connection
        if project is None and (local := read_here(target, laptop_home=None if api.is_local else api.home.path)):
            return api.send(CodeStory, "POST", "/why/code", **asdict(local))
        return api.get(CodeStory, "/why/code", target=target, project=project)

    def recall(
        self,
        query: str,
        *,
        budget: int | None = None,
        directory: str | None = None,
        tags: Sequence[str] = (),
        explain: bool = False,
    ) -> "Brief":
        """Return what an agent would be given for a prompt. A `directory` on the server selects the project."""
        from memorytalk.base.values.recall import Brief

        options = {"budget": budget, "directory": directory, "tag": tags, "explain": explain}
        return self.connection.get(Brief, "/recall", q=query, **options)

    def report(self, since: str = "7d") -> "Report":
        from memorytalk.base.values.report import Report

        return self.connection.get(Report, "/report", since=since)

    def erase(self, text: str, *, dry_run: bool = False) -> "Erasure":
        from memorytalk.base.values.erasure import Erasure

        return self.connection.send(Erasure, "POST", "/erase", text=text, dry_run=dry_run)

    def projects(self) -> "list[Project]":
        from memorytalk.base.values.works import Project

        return self.connection.get(list[Project], "/projects")

    def set_project(
        self,
        project: str,
        *,
        agents_settle: bool | None = None,
        agents_merge: bool | None = None,
        setup: str | None = None,
        check: str | None = None,
        base: str | None = None,
    ) -> "Project":
        from memorytalk.base.values.works import Project

        settings = {
            "agents_settle": agents_settle,
            "agents_merge": agents_merge,
            "setup": setup,
            "check": check,
            "base": base,
        }
        return self.connection.request(Project, "PUT", f"/projects/{encoded(project)}", body=settings)

    def rename_project(self, project: str, to: str) -> "Project":
        from memorytalk.base.values.works import Project

        return self.connection.send(Project, "POST", f"/projects/{encoded(project)}/rename", to=to)

    def merge_project(self, project: str, into: str) -> "Project":
        from memorytalk.base.values.works import Project

        return self.connection.send(Project, "POST", f"/projects/{encoded(project)}/merge", to=into)

    def link_folder(self, folder: str, project: str, *, linked: bool = True) -> "Project":
        """Assign a top-level folder of the metas to a project, or undo that."""
        from memorytalk.base.values.works import Project

        return self.connection.send(
            Project, "PUT", f"/projects/{encoded(project)}/folders", folder=folder, linked=linked
        )
