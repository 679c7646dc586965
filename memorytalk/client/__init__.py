"""The typed Python client. Standard library only, so that it starts quickly."""

from collections.abc import Sequence
from os import PathLike

from memorytalk.client.connection import Connection, encoded
from memorytalk.client.imports import ImportsClient
from memorytalk.client.memories import MemoriesClient
from memorytalk.client.metas import MetasClient
from memorytalk.client.users import AuthClient, UsersClient
from memorytalk.client.worklets import WorkletsClient
from memorytalk.client.works import WorksClient
from memorytalk.models.recall import Brief, Mode, SearchResult
from memorytalk.models.report import Report
from memorytalk.models.system import Info
from memorytalk.models.works import Project


class Client:
    """Each argument defaults to its `MEMORY_TALK_` variable.

    Without a server it talks to the home's own, as the home's owner, and needs no token. A refusal is
    raised as the matching class from `memorytalk.errors`.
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
        self.auth = AuthClient(self.connection)
        self.users = UsersClient(self.connection)
        self.works = WorksClient(self.connection)
        self.worklets = WorkletsClient(self.connection)
        self.memories = MemoriesClient(self.connection)
        self.imports = ImportsClient(self.connection)
        self.metas = MetasClient(self.connection)

    def info(self) -> Info:
        return self.connection.get(Info, "/system/info")

    def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        layer: str | None = None,
        tags: Sequence[str] = (),
        mode: Mode | None = None,
    ) -> SearchResult:
        return self.connection.get(SearchResult, "/search", q=query, limit=limit, layer=layer, tag=tags, mode=mode)

    def recall(
        self,
        query: str,
        *,
        budget: int | None = None,
        directory: str | None = None,
        tags: Sequence[str] = (),
        explain: bool = False,
    ) -> Brief:
        options = {"budget": budget, "directory": directory, "tag": tags, "explain": explain}
        return self.connection.get(Brief, "/recall", q=query, **options)

    def report(self, since: str = "7d") -> Report:
        return self.connection.get(Report, "/report", since=since)

    def projects(self) -> list[Project]:
        return self.connection.get(list[Project], "/projects")

    def link_folder(self, folder: str, project: str, *, linked: bool = True) -> Project:
        return self.connection.send(
            Project, "PUT", f"/projects/{encoded(project)}/folders", folder=folder, linked=linked
        )
