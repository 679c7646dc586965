"""`Client.worklets` opens and controls the agents, shells and pages in a work.

A work is one task. A round is one message of a conversation, and a receipt records what an agent was given.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from memorytalk.base.values.agents import HandedOff, Receipt, Sent, Spawned, Waited
from memorytalk.base.values.trace import Round
from memorytalk.base.values.works import SchemeInfo, Screen, Worklet
from memorytalk.client.connection import Connection, encoded_id
from memorytalk.client.works import work_route


def _worklet_route(work: str, worklet: str, rest: str = "") -> str:
    return work_route(work, f"/worklets/{encoded_id(worklet)}{rest}")


@dataclass(frozen=True)
class WorkletsClient:
    _api: Connection

    def schemes(self) -> list[SchemeInfo]:
        return self._api.get(list[SchemeInfo], "/works/servers")

    def all(self, work: str, *, closed: bool = False) -> list[Worklet]:
        """Return a work's open worklets, or with `closed`, its closed ones."""
        return self._api.get(list[Worklet], work_route(work, "/worklets"), closed=closed or None)

    def get(self, work: str, worklet: str) -> Worklet:
        return self._api.get(Worklet, _worklet_route(work, worklet))

    def attach(
        self,
        work: str,
        uri: str,
        *,
        column: str | None = None,
        prompt: str | None = None,
        worktree: bool = False,
        host: str | None = None,
    ) -> Worklet:
        body = {"uri": uri, "column": column, "prompt": prompt, "worktree": worktree, "host": host}
        return self._api.send(Worklet, "POST", work_route(work, "/worklets"), **body)

    def spawn(
        self,
        parent: str,
        uri: str,
        goal: str,
        *,
        prompt: str | None = None,
        after: Sequence[str] = (),
        worktree: bool = False,
        host: str | None = None,
    ) -> Spawned:
        body = {"uri": uri, "goal": goal, "prompt": prompt, "after": after, "worktree": worktree, "host": host}
        return self._api.send(Spawned, "POST", work_route(parent, "/spawn"), **body)

    def hand_off(self, work: str, uri: str) -> HandedOff:
        return self._api.send(HandedOff, "POST", work_route(work, "/handoff"), uri=uri)

    def wait(self, work: str, worklet: str | None = None, *, seconds: float) -> Waited:
        return self._api.get(Waited, work_route(work, "/wait"), worklet=worklet, wait=seconds)

    def rounds(
        self, work: str, worklet: str, *, limit: int | None = None, after: str | None = None, before: str | None = None
    ) -> list[Round]:
        return self._api.get(
            list[Round], _worklet_route(work, worklet, "/rounds"), limit=limit, after=after, before=before
        )

    def receipts(self, work: str, *, limit: int | None = None, before: int | None = None) -> list[Receipt]:
        return self._api.get(list[Receipt], work_route(work, "/receipts"), limit=limit, before=before)

    def resume(self, work: str, worklet: str) -> Worklet:
        """Start a worklet again if it has ended."""
        return self._api.send(Worklet, "POST", _worklet_route(work, worklet, "/attach"))

    def detach(self, work: str, worklet: str) -> None:
        self._api.request(object, "DELETE", _worklet_route(work, worklet))

    def move(self, work: str, worklet: str, column: str, *, index: int | None = None) -> list[Worklet]:
        return self._api.send(list[Worklet], "POST", _worklet_route(work, worklet, "/move"), column=column, index=index)

    def collapse(self, work: str, worklet: str, *, collapsed: bool = True) -> list[Worklet]:
        return self._api.send(list[Worklet], "PATCH", _worklet_route(work, worklet), collapsed=collapsed)

    def send(
        self, work: str, worklet: str, text: str, *, submit: bool = True, paste: bool = False, force: bool = False
    ) -> Sent:
        body = {"kind": "paste" if paste else "text", "text": text, "submit": submit, "force": force}
        return self._api.send(Sent, "POST", _worklet_route(work, worklet, "/input"), **body)

    def press(self, work: str, worklet: str, *keys: str) -> Sent:
        return self._api.send(Sent, "POST", _worklet_route(work, worklet, "/input"), kind="keys", keys=keys)

    def screen(self, work: str, worklet: str, *, history: int = 0) -> Screen:
        return self._api.get(Screen, _worklet_route(work, worklet, "/screen"), history=history)
