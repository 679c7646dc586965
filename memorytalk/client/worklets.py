from dataclasses import dataclass

from memorytalk.client.connection import Connection, encoded_id
from memorytalk.client.works import work_route
from memorytalk.models.works import (
    Delivery,
    SchemeInfo,
    Screen,
    Worklet,
)


def _worklet(work: str, worklet: str, rest: str = "") -> str:
    return work_route(work, f"/worklets/{encoded_id(worklet)}{rest}")


@dataclass(frozen=True)
class WorkletsClient:
    _api: Connection

    def schemes(self) -> list[SchemeInfo]:
        return self._api.get(list[SchemeInfo], "/works/servers")

    def all(self, work: str) -> list[Worklet]:
        return self._api.get(list[Worklet], work_route(work, "/worklets"))

    def get(self, work: str, worklet: str) -> Worklet:
        return self._api.get(Worklet, _worklet(work, worklet))

    def attach(self, work: str, uri: str, *, column: str | None = None) -> Worklet:
        return self._api.send(Worklet, "POST", work_route(work, "/worklets"), uri=uri, column=column)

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
