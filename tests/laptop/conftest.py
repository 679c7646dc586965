import json
import subprocess

import pytest

from tests.support import git, make_repository, wait_until

PASSWORD = "correct horse"


class Laptop:
    """Another home, with no server, and a Claude that is played by hand."""

    def __init__(self, instance, server):
        self.instance, self.server = instance, server
        self.shop = make_repository(instance.root / "shop", "git@example.invalid:team/shop.git")
        self.transcript = instance.root / "s1.jsonl"
        server.client().users.add("alice", password=PASSWORD)
        self.api = server.client(user="alice")
        instance.cli("login", "--server", server.url, "alice", "--password", PASSWORD)

    def cli(self, *arguments):
        return self.instance.cli(*arguments, cwd=self.shop)

    def commit(self, name, text):
        (self.shop / name).write_text(text)
        git(self.shop, "add", ".")
        git(self.shop, "commit", "-m", "Change")
        git(self.shop, "update-ref", "refs/remotes/origin/main", "HEAD")  # As a push would.

    def hook(self, event, *, cwd=None, variables=(), **more):
        command = json.loads((self.instance.root / ".claude/settings.json").read_text())["hooks"][event][0]["hooks"][0]
        place = {"session_id": "s1", "cwd": str(cwd or self.shop), "transcript_path": str(self.transcript)}
        payload = json.dumps({"hook_event_name": event, **place, **more})
        return subprocess.check_output(
            command["command"], shell=True, input=payload, text=True, env=self.instance.env | dict(variables)
        )

    def say(self, text, at="2026-03-02T09:00:00Z"):
        with self.transcript.open("a") as file:
            print(
                json.dumps(
                    {
                        "type": "user",
                        "timestamp": at,
                        "cwd": str(self.shop),
                        "sessionId": "s1",
                        "message": {"content": text},
                    }
                ),
                file=file,
            )

    def until_sent(self):
        wait_until(lambda: not list(self.instance.home.glob("outbox/*.due")), "the sender")


@pytest.fixture
def laptop(make_instance):
    return Laptop(make_instance(), make_instance().start())
