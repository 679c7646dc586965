"""`Client.delivery` sets up, checks, pushes and merges works' changes, and manages notification addresses.

A work is one task, with a git worktree and branch of its own.
"""

from collections.abc import Sequence
from copy import copy
from typing import Any

from memorytalk.base.values.delivery import ChildMerge, HandedBack, Progress, Published, Run
from memorytalk.base.values.notifications import Endpoint
from memorytalk.client.connection import Connection, encoded_id
from memorytalk.client.works import LONG_SECONDS, work_route


class DeliveryClient:
    def __init__(self, api: Connection) -> None:
        self._api = api
        self._long_timeout_api = copy(api)
        self._long_timeout_api.timeout = LONG_SECONDS

    def progress(self, work: str) -> Progress:
        return self._api.get(Progress, work_route(work, "/progress"))

    def set_up(self, work: str) -> Run | None:
        """Run the project's set-up command in the work's worktree. Return None if there was nothing to run."""
        run_or_none: Any = Run | None  # `send` is typed to take a class, which a union is not.
        run: Run | None = self._long_timeout_api.send(run_or_none, "POST", work_route(work, "/setup"))
        return run

    def check(self, work: str) -> Run:
        return self._long_timeout_api.send(Run, "POST", work_route(work, "/check"))

    def resolve(self, work: str) -> HandedBack:
        """Hand the work's merge conflict to its agent. This does not wait for the agent."""
        return self._long_timeout_api.send(HandedBack, "POST", work_route(work, "/resolve"))

    def merge_children(self, work: str, *, insist: bool = False) -> list[ChildMerge]:
        """Merge the finished children in order.

        A failure raises nothing. Merging stops at the child that failed, and that child's `result` is `failed`.
        """
        return self._long_timeout_api.send(list[ChildMerge], "POST", work_route(work, "/merge-children"), insist=insist)

    def cancel_merging_children(self, work: str) -> bool:
        return bool(self._api.request(bool, "DELETE", work_route(work, "/merge-children")))

    def push(self, work: str, *, insist: bool = False) -> Published:
        return self._long_timeout_api.send(Published, "POST", work_route(work, "/push"), insist=insist)

    def pull_request(self, work: str, *, insist: bool = False) -> Published:
        return self._long_timeout_api.send(Published, "POST", work_route(work, "/pr"), insist=insist)

    def endpoints(self) -> list[Endpoint]:
        return self._api.get(list[Endpoint], "/notify")

    def add_endpoint(self, url: str, on: Sequence[str] | None = None) -> Endpoint:
        return self._api.send(Endpoint, "POST", "/notify", url=url, on=on)

    def test_endpoint(self, endpoint: str) -> Endpoint:
        return self._api.send(Endpoint, "POST", f"/notify/{encoded_id(endpoint)}/test")

    def remove_endpoint(self, endpoint: str) -> None:
        self._api.request(object, "DELETE", f"/notify/{encoded_id(endpoint)}")
