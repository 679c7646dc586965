"""This value describes an endpoint, which is a URL to which a person's notifications are sent."""

from dataclasses import dataclass
from typing import Literal

NotifyEvent = Literal["blocked", "finished", "disputed", "review", "check"]


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    id: str
    # Only the URL's scheme, since the rest of the URL is a secret.
    service: str
    on: list[NotifyEvent]
    # Why the latest message did not arrive.
    failure: str | None = None
    user: str
    # Whether the endpoint is the caller's. The user `admin` also sees everyone else's.
    mine: bool
    # Whether the user's account is disabled, in which case nothing is sent.
    disabled: bool
