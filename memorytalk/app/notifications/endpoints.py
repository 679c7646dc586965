"""Manage the URLs to which each person's notifications go, and deliver to them.

An endpoint is one such URL. There is no queue: each endpoint is sent the notifications that apply now, except those
that it has already been sent. The Apprise library knows the URLs of most chat services.
"""

import json
import re
import secrets
import sys
import threading
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from memorytalk.app.notifications.notices import Notice
from memorytalk.app.privacy.outbound import OutboundCheck
from memorytalk.base.actor import ADMIN, Actor
from memorytalk.base.background import Signal, in_background
from memorytalk.base.commands import run_command
from memorytalk.base.files import write_atomically
from memorytalk.base.ids import resolve_id
from memorytalk.base.masking import MASK, sanitized
from memorytalk.base.permissions import Permission, may, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import printable, shorten
from memorytalk.base.values.notifications import Endpoint, NotifyEvent
from memorytalk.errors import Invalid, PlatformFailure
from memorytalk.users.accounts import Accounts

_BATCH_SECONDS = 5
_SEND_SECONDS = 30
_LONGEST_PAUSE_SECONDS = 900
# The sender runs as a subprocess and is not imported, so that the server does not load Apprise.
_SENDER = "memorytalk.app.notifications.send"
_MOST_LINES = 10
_MOST_ENDPOINTS = 20
_SUBJECT_CHARACTERS = 100


@dataclass
class _SavedEndpoint:
    user: str
    url: str
    on: list[NotifyEvent]
    # These are the keys of the current notifications that the endpoint has already been sent.
    told: list[str]
    failure: str | None = None
    # After a restore from a backup, the notifications that apply at first are skipped. The original home sent them.
    is_restored: bool = False


class Endpoints:
    """The endpoints are stored in a file that only the home's owner can read, and never in a database."""

    def __init__(
        self,
        file: Path,
        environment: Mapping[str, str],
        notices: Callable[[], list[Notice]],
        accounts: Accounts,
        outbound: OutboundCheck,
    ) -> None:
        self._accounts, self._outbound = accounts, outbound
        self._file, self._environment, self._notices = file, environment, notices
        self._saved = (
            {key: _SavedEndpoint(**each) for key, each in json.loads(file.read_bytes()).items()}
            if file.exists()
            else {}
        )
        self._lock, self.changed = threading.RLock(), Signal()
        # These have, for each endpoint, the time of its next delivery and the wait to use after its next failure.
        self._due: dict[str, float] = {}
        self._pauses: dict[str, float] = {}

    def add(self, url: str, on: Collection[NotifyEvent], *, by: Actor) -> Endpoint:
        if len(self._own(by)) >= _MOST_ENDPOINTS:
            raise Invalid(
                Phrase("notification.too_many_endpoints", "One person may have {} addresses.", _MOST_ENDPOINTS),
                hint="Remove one first.",
            )
        url = url.strip()
        # With an empty body, `_send` only validates the URL, and returns the cause if it is not valid.
        if printable(url) != url or "://" not in url or self._send(url, body=""):
            raise Invalid(
                Phrase("notification.bad_url", "That is not a URL that Apprise knows."),
                hint="Give one such as ntfys://TOPIC, or a webhook's address.",
            )
        with self._lock:
            key = secrets.token_hex(4)
            # The current notifications count as sent, so that a new endpoint gets only later ones.
            self._saved[key] = _SavedEndpoint(
                user=by.name, url=url, on=sorted(set(on)), told=[each.key for each in self._notices()]
            )
            self._save()
        return self._view(key, by)

    def of(self, by: Actor) -> list[Endpoint]:
        """Return the caller's endpoints. The user `admin` gets everyone's, to see where the team's news goes."""
        require(by, Permission.GET_NOTIFICATIONS)
        sees_all = by.name == ADMIN and may(by, Permission.MANAGE_USERS)
        with self._lock:
            return [self._view(key, by) for key, saved in self._saved.items() if sees_all or saved.user == by.name]

    def remove(self, ref: str, *, by: Actor) -> None:
        with self._lock:
            del self._saved[self._find(ref, self.of(by))]
            self._save()

    def test(self, ref: str, *, by: Actor) -> Endpoint:
        key = self._find(ref, self._own(by))
        saved = self._saved[key]
        saved.failure = self._send(saved.url, "This is a test. Notifications reach you here.")
        self._save()
        if saved.failure:
            raise PlatformFailure(
                Phrase("notification.test_failed", "The test did not arrive. {}", saved.failure),
                hint="Check the URL, and add it again.",
            )
        return self._view(key, by)

    def catch_up(self) -> None:
        """Start sending each endpoint its new notifications, after a short delay that lets them be batched."""
        notices = self._notices() if self._saved else []
        now = time.monotonic()
        enabled_users = self._enabled_users()
        with self._lock:
            for key, saved in self._saved.items():
                if saved.user not in enabled_users:
                    continue
                current_by_key = {
                    each.key: each for each in notices if each.event in saved.on and each.is_for(saved.user)
                }
                if saved.is_restored:
                    saved.told = list(current_by_key)
                    saved.is_restored = False
                    self._save()
                if (sent_keys := [each for each in saved.told if each in current_by_key]) != saved.told:
                    # Forget the notifications that no longer apply, so that they are sent again if they recur.
                    saved.told = sent_keys
                    self._save()
                unsent = [notice for notice_key, notice in current_by_key.items() if notice_key not in sent_keys]
                if unsent and now >= self._due.setdefault(key, now + _BATCH_SECONDS):
                    self._due[key] = float("inf")  # Nothing more is due until this delivery has ended.
                    in_background("notifying", partial(self._deliver, key, saved, unsent))

    def _deliver(self, key: str, saved: _SavedEndpoint, notices: list[Notice]) -> None:
        """Send one message. After a failure, the wait before the next try doubles, up to a limit."""
        overflow_line = [f"And {len(notices) - _MOST_LINES} more."] if len(notices) > _MOST_LINES else []
        failure = self._send(saved.url, "\n".join([*map(self._line, notices[:_MOST_LINES]), *overflow_line]))
        with self._lock:
            saved.failure = failure
            pause = self._pauses.pop(key, _BATCH_SECONDS)
            if failure:
                self._due[key] = time.monotonic() + pause
                self._pauses[key] = min(pause * 2, _LONGEST_PAUSE_SECONDS)
            else:
                saved.told += [each.key for each in notices]
                del self._due[key]
            self._save()

    def _line(self, notice: Notice) -> str:
        subject = self._outbound.redacted(notice.subject, notice.work)
        # A card's link has the card's path in its query, which would reveal what was masked in the subject.
        link = notice.link.partition("?")[0] if MASK in subject else notice.link
        return f"{notice.what}: {_without_markup(shorten(subject, _SUBJECT_CHARACTERS))} {link}"

    def _send(self, url: str, body: str) -> str | None:
        """Send a message from a subprocess, and return the cause if it fails.

        An empty `body` only validates the URL.
        """
        environment = {**self._environment, "NOTIFY_URL": url, "NOTIFY_BODY": body}
        command = [sys.executable, "-P", "-m", _SENDER]
        try:
            ended = run_command(command, self._file.parent, environment, seconds=_SEND_SECONDS, kept_bytes=1000)
        except OSError as error:
            return Phrase("notification.nothing_sent", "Nothing could be sent: {}.", error.strerror)
        if ended.code is None:
            return Phrase("notification.no_answer", "The service gave no answer.")
        if output := shorten(sanitized(ended.output), 200):
            return Phrase("notification.refused", "The service refused it: {}", output)
        return Phrase("notification.failed", "The service refused it, or cannot be reached.") if ended.code else None

    def _find(self, ref: str, among: list[Endpoint]) -> str:
        return resolve_id(
            ref, [each.id for each in among], Phrase("noun.endpoint", "address"), hint="See `memory.talk notify list`."
        )

    def _own(self, by: Actor) -> list[Endpoint]:
        return [each for each in self.of(by) if each.mine]

    def _view(self, key: str, by: Actor) -> Endpoint:
        saved = self._saved[key]
        return Endpoint(
            id=key,
            service=saved.url.partition("://")[0][:20],
            on=saved.on,
            failure=saved.failure,
            user=saved.user,
            mine=saved.user == by.name,
            disabled=saved.user not in self._enabled_users(),
        )

    def _enabled_users(self) -> set[str]:
        return {user.name for user in self._accounts.all() if not user.disabled}

    def _save(self) -> None:
        with self._lock:
            write_atomically(self._file, json.dumps({key: asdict(saved) for key, saved in self._saved.items()}))
        self.changed.fire()


def _without_markup(text: str) -> str:
    """Break the mentions and links that a chat would act on, such as `@everyone`, `<at …>` and `<!channel>`."""
    return re.sub(r"(?<=@)(?=\S)|(?<=\])(?=\()", "\N{ZERO WIDTH SPACE}", text).replace(
        "<", "\N{FULLWIDTH LESS-THAN SIGN}"
    )
