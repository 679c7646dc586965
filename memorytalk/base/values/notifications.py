"""This value describes an endpoint, which is a URL to which a person's notifications are sent."""

from dataclasses import dataclass
from typing import Literal

NotifyEvent = Literal["blocked", "finished", "disputed", "review", "check"]


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    id: str
    # Only its scheme, since the rest of the URL is a secret.
    service: str
    on: list[NotifyEvent]
    # Why the latest message did not arrive.
    failure: str | None = None
    user: str
    # Whether it is the caller's. admin sees everyone's.
    mine: bool
    # Its user's account is disabled, so nothing is sent to it.
    disabled: bool
