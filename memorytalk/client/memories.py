from dataclasses import dataclass

from memorytalk.client.connection import Connection


@dataclass(frozen=True)
class MemoriesClient:
    _api: Connection
