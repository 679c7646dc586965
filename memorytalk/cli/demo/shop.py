"""Create the example's git repository, a tiny checkout service, and make its later commits."""

import os
from pathlib import Path

from memorytalk.base.git import Git

NAME = "example-shop"

_FILES = {
    ".gitignore": "__pycache__/\n",
    "README.md": "# Example shop\n\nA made-up checkout service, for trying memory.talk.\n",
    "docs/adr/0001-idempotency.md": (
        "# The order id is the idempotency key\n\nStatus: accepted\n\nA charge that timed out may have been made, "
        "so retries of a charge must send the same order id. A random key for each try charged customers twice.\n"
    ),
    "config.py": 'CURRENCY = "EUR"\nTIMEOUT_SECONDS = 10\n',
    "payments.py": '''\
"""Charging an order through the payment provider."""

from config import CURRENCY, TIMEOUT_SECONDS


def charge(provider, order, cents):
    """Returns the provider's receipt."""
    return provider(order, cents, CURRENCY, timeout=TIMEOUT_SECONDS)
''',
    "test_payments.py": """\
import unittest
from unittest.mock import Mock

from payments import charge


class Charging(unittest.TestCase):
    def test_a_charge_gives_a_receipt(self):
        self.assertEqual(charge(Mock(return_value="paid"), "order-1", 1250), "paid")

    def test_two_timeouts_are_retried(self):
        provider = Mock(side_effect=[TimeoutError, TimeoutError, "paid"])
        self.assertEqual(charge(provider, "order-2", 900), "paid")
""",
}


def create(folder: Path) -> Path:
    folder.mkdir(parents=True)
    for name, text in _FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    _git(folder, "init", "--initial-branch=main")
    _git(folder, "add", ".")
    _git(folder, "commit", "-m", "Charge orders through the provider")
    return folder


def shorten_the_timeout(folder: Path) -> None:
    """Commit a shorter timeout, so that the example's card (a note for agents) about the timeout goes stale."""
    (folder / "config.py").write_text(_FILES["config.py"].replace("10", "4"))
    _git(folder, "commit", "-am", "Give up on the provider sooner")


def commit_refunds(folder: Path) -> None:
    reason = "Support refunded by hand in the provider's console, which left no trace in our logs."
    _git(folder, "add", ".")
    _git(
        folder,
        "commit",
        "-m",
        "Refund orders through the provider",
        "-m",
        reason,
        "--author",
        "admin <admin@example.com>",
    )


def _git(folder: Path, *arguments: str) -> None:
    # Ignore the user's own git settings, which may sign commits or run hooks.
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    Git(folder, {"user.name": "example-dev", "user.email": "example-dev@example.com"}, environment=environment).run(
        *arguments
    )
