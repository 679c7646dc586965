from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from memorytalk.client.connection import Connection, encoded_id
from memorytalk.models.recall import Brief
from memorytalk.models.works import (
    Acknowledged,
    Column,
    Delivery,
    InboxItem,
    Outcome,
    SchemeInfo,
    Screen,
    Viewers,
    Work,
    Worklet,
    WorkManager,
    WorkNode,
    WorkStatus,
    WorkTrace,
)


def _work(work: str, rest: str = "") -> str:
    return f"/works/{encoded_id(work)}{rest}"


def _worklet(work: str, worklet: str, rest: str = "") -> str:
    return _work(work, f"/worklets/{encoded_id(worklet)}{rest}")


@dataclass(frozen=True)
class WorksClient:
    _api: Connection

    def create(self, goal: str, *, parent: str | None = None) -> Work:
        return self._api.send(Work, "POST", "/works", goal=goal, parent=parent)

    def forest(
        self, *, root: str | None = None, created_by: str | None = None, status: WorkStatus | None = None
    ) -> list[WorkNode]:
        return self._api.get(list[WorkNode], "/works", root=root, created_by=created_by, status=status)

    def get(self, work: str) -> Work:
        return self._api.get(Work, _work(work))

    def update(
        self,
        work: str,
        *,
        goal: str | None = None,
        status: WorkStatus | None = None,
        parent: str | None = None,
        outcome: Outcome | None = None,
        reason: str | None = None,
    ) -> Work:
        """An empty `parent` makes the work a root."""
        changes = {"goal": goal, "status": status, "parent": parent, "outcome": outcome, "reason": reason}
        return self._api.send(Work, "PATCH", _work(work), **changes)

    def recall(self, work: str, *, query: str | None = None, budget: int | None = None) -> Brief:
        return self._api.get(Brief, _work(work, "/recall"), q=query, budget=budget)

    def trace(
        self, work: str, *, subtree: bool = False, worklet: str | None = None, after: str | None = None, wait: float = 0
    ) -> WorkTrace:
        return self._api.get(WorkTrace, _work(work, "/trace"), subtree=subtree, worklet=worklet, after=after, wait=wait)

    def inbox(
        self,
        work: str,
        *,
        unread: bool = False,
        wait: float = 0,
        limit: int | None = None,
        after: int | None = None,
        before: int | None = None,
    ) -> list[InboxItem]:
        page = {"limit": limit, "after": after, "before": before}
        return self._api.get(list[InboxItem], _work(work, "/inbox"), unread=unread, wait=wait, **page)

    def acknowledge(self, work: str, ids: Sequence[int] | None = None) -> Acknowledged:
        return self._api.send(Acknowledged, "POST", _work(work, "/inbox/ack"), ids=ids)

    def tell(self, work: str, text: str) -> InboxItem:
        return self._api.send(InboxItem, "POST", _work(work, "/inbox"), text=text)

    def manager(self, work: str) -> WorkManager:
        return self._api.get(WorkManager, _work(work, "/manager"))

    def set_manager(self, work: str, manager: str | None) -> WorkManager:
        return self._api.send(WorkManager, "PUT", _work(work, "/manager"), work=manager)

    def viewers(self, work: str) -> Viewers:
        return self._api.get(Viewers, _work(work, "/users"))

    def touch(self, work: str) -> Viewers:
        return self._api.send(Viewers, "POST", _work(work, "/users/touch"))

    def leave(self, work: str) -> Viewers:
        return self._api.send(Viewers, "POST", _work(work, "/users/leave"))

    def columns(self, work: str) -> list[Column]:
        return self._api.get(list[Column], _work(work, "/columns"))

    def add_column(
        self, work: str, alias: str = "", *, beside: str | None = None, side: Literal["left", "right"] = "right"
    ) -> list[Column]:
        return self._api.send(list[Column], "POST", _work(work, "/columns"), alias=alias, beside=beside, side=side)

    def update_column(
        self, work: str, column: str, *, alias: str | None = None, collapsed: bool | None = None
    ) -> list[Column]:
        route = _work(work, f"/columns/{encoded_id(column)}")
        return self._api.send(list[Column], "PATCH", route, alias=alias, collapsed=collapsed)

    def remove_column(self, work: str, column: str) -> list[Column]:
        return self._api.request(list[Column], "DELETE", _work(work, f"/columns/{encoded_id(column)}"))


@dataclass(frozen=True)
class WorkletsClient:
    _api: Connection

    def schemes(self) -> list[SchemeInfo]:
        return self._api.get(list[SchemeInfo], "/works/servers")

    def all(self, work: str) -> list[Worklet]:
        return self._api.get(list[Worklet], _work(work, "/worklets"))

    def get(self, work: str, worklet: str) -> Worklet:
        return self._api.get(Worklet, _worklet(work, worklet))

    def attach(self, work: str, uri: str, *, column: str | None = None) -> Worklet:
        return self._api.send(Worklet, "POST", _work(work, "/worklets"), uri=uri, column=column)

    def resume(self, work: str, worklet: str) -> Worklet:
        """Start it again if it has ended."""
        return self._api.send(Worklet, "POST", _worklet(work, worklet, "/attach"))

    def detach(self, work: str, worklet: str) -> None:
        self._api.request(object, "DELETE", _worklet(work, worklet))

    def move(self, work: str, worklet: str, column: str, *, index: int | None = None) -> list[Worklet]:
        return self._api.send(list[Worklet], "POST", _worklet(work, worklet, "/move"), column=column, index=index)

    def collapse(self, work: str, worklet: str, *, collapsed: bool = True) -> list[Worklet]:
        return self._api.send(list[Worklet], "PATCH", _worklet(work, worklet), collapsed=collapsed)

    def send(
        self, work: str, worklet: str, text: str, *, submit: bool = True, paste: bool = False, force: bool = False
    ) -> Delivery:
        body = {"kind": "paste" if paste else "text", "text": text, "submit": submit, "force": force}
        return self._api.send(Delivery, "POST", _worklet(work, worklet, "/input"), **body)

    def press(self, work: str, worklet: str, *keys: str) -> Delivery:
        return self._api.send(Delivery, "POST", _worklet(work, worklet, "/input"), kind="keys", keys=keys)

    def screen(self, work: str, worklet: str, *, history: int = 0) -> Screen:
        return self._api.get(Screen, _worklet(work, worklet, "/screen"), history=history)
