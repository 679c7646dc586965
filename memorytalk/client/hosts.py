"""`Client.hosts` manages the machines on which the server starts agents over SSH."""

from collections.abc import Sequence
from dataclasses import dataclass

from memorytalk.base.values.hosts import Host
from memorytalk.client.connection import Connection, encoded_id


@dataclass(frozen=True)
class HostsClient:
    _api: Connection

    def all(self) -> list[Host]:
        return self._api.get(list[Host], "/hosts")

    def add(
        self,
        name: str,
        destination: str,
        *,
        port: int | None = None,
        config: str | None = None,
        options: Sequence[str] = (),
    ) -> Host:
        body = {"name": name, "destination": destination, "port": port, "config": config, "options": options}
        return self._api.send(Host, "POST", "/hosts", **body)

    def remove(self, name: str) -> None:
        self._api.request(object, "DELETE", f"/hosts/{encoded_id(name)}")
