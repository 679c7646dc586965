"""`Client.sources` manages the documents, commit messages and conversations that are indexed for each project."""

from collections.abc import Sequence

from memorytalk.base.values.sources import LearnedSources, SourceText
from memorytalk.base.values.works import Project
from memorytalk.client.connection import Connection, encoded


class SourcesClient:
    def __init__(self, api: Connection) -> None:
        self._api = api

    def learn(self, directory: str, *, now: bool = True) -> LearnedSources:
        """Index the repository at a directory on the server's machine. With `now=False`, do not wait for that."""
        return self._api.send(LearnedSources, "POST", "/sources/learn", directory=directory, now=now)

    def state(self, project: str) -> LearnedSources:
        return self._api.get(LearnedSources, f"/projects/{encoded(project)}/sources")

    def set(
        self,
        project: str,
        *,
        enabled: bool | None = None,
        exclude: Sequence[str] | None = None,
        share_conversations: bool = False,
    ) -> LearnedSources:
        route = f"/projects/{encoded(project)}/sources"
        return self._api.send(
            LearnedSources, "PUT", route, enabled=enabled, exclude=exclude, share_conversations=share_conversations
        )

    def remove(self, project: str) -> Project:
        """Stop listing a project, and forget what was learned from it. Its cards and memories are not deleted."""
        return self._api.request(Project, "DELETE", f"/projects/{encoded(project)}")

    def read(self, source: str) -> SourceText:
        return self._api.get(SourceText, "/sources", id=source)

    def mute(self, source: str, *, muted: bool = True) -> SourceText:
        return self._api.send(SourceText, "POST", "/sources/mute", id=source, muted=muted)
