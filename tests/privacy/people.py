"""People who run a scripted Claude in their own terminals, on the server's machine or on a laptop."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

from tests.support import ROOT, make_repository, wait_until

PASSWORD = "correct horse"
PROJECTS = ("shop", "bank")


class Terminal:
    def __init__(self, machine, user):
        self.machine, self.user = machine, user
        self.env = machine.env | {"HOME": str(machine.root / user), "MEMORY_TALK_USER": user}
        self.folders = {
            name: make_repository(machine.root / user / name, f"git@example.invalid:team/{name}.git")
            for name in PROJECTS
        }
        script = (ROOT / "tests/support/scripted_claude.py").read_text()
        (machine.bin / "claude").write_text(f"#!{sys.executable} -S\n{script}")
        (machine.bin / "claude").chmod(0o755)

    def cli(self, *arguments, project="shop"):
        return self.machine.cli(*arguments, cwd=self.folders[project], **self.env)

    def transcript(self, conversation):
        return self.machine.root / self.user / f"{conversation}.jsonl"

    def claude(self, conversation, *steps, project="shop", work=None, hooks=True):
        """Run one session, and return what its commands printed. A step that is text is a prompt."""
        steps = [{"ask": step} if isinstance(step, str) else step for step in steps]
        script = {"transcript": str(self.transcript(conversation)), "steps": steps, "hooks": hooks}
        command = [sys.executable, "-m", "memorytalk", "run", "--work", work, "--", "claude"] if work else ["claude"]
        return subprocess.check_output(
            command, input=json.dumps(script), text=True, env=self.env, cwd=self.folders[project]
        )

    def until_sent(self):
        wait_until(lambda: not list(self.machine.home.glob("outbox/*.due")), "the sender")


def on_the_server(server, user):
    (terminal := Terminal(server, user)).cli("connect", "claude")
    return terminal


def on_a_laptop(laptop, server, user):
    terminal = Terminal(laptop, user)
    terminal.cli("login", "--server", server.url, user, "--password", PASSWORD)
    terminal.cli("connect", "claude")
    return terminal


def stored_prompts(server):
    """Return the user, the work and the project of each stored prompt, by its text."""
    with closing(sqlite3.connect(server.home / "worktrace.db")) as db:
        rows = db.execute("SELECT text, user, work, project FROM rounds WHERE role = 'human'").fetchall()
    assert len(rows) == len({text for text, *_ in rows}), "A prompt was stored twice."
    return {text: tuple(place) for text, *place in rows}


def until_stored(server, *prompts):
    wait_until(lambda: stored_prompts(server).keys() >= set(prompts), lambda: f"{prompts} in {stored_prompts(server)}")
    return stored_prompts(server)
