import itertools
from dataclasses import replace

import pytest

from memorytalk.base.actor import SYSTEM
from tests.app.agent_control.conftest import card, hook, shop, work  # noqa: F401
from tests.works.trace.conftest import Transcript, read_transcripts


@pytest.fixture
def bob(bench, alice):
    return bench.accounts.owner(bench.accounts.add("bob", by=SYSTEM).name)


@pytest.fixture
def session(bench, alice, hook, shop, tmp_path):  # noqa: F811
    """Start an agent's session. `brief` is what it was told at the start."""
    numbers = itertools.count()

    class Session:
        def __init__(self, by=alice, work=None, **start):  # noqa: F811
            self.by, self.id = replace(by, work=work), f"session{next(numbers)}"
            self.transcript = Transcript(tmp_path / f"{self.id}.jsonl")
            self.brief = self.fire("SessionStart", source="startup", **start)

        def fire(self, event, prompt="", **more):
            return hook(
                event, prompt, by=self.by, session_id=self.id, transcript_path=str(self.transcript.path), **more
            )

        def type(self, prompt):
            return self.fire("UserPromptSubmit", prompt)

        def read(self, file):
            return self.fire("PostToolUse", tool_name="Read", tool_input={"file_path": str(shop / file)})

        def remember(self, text, quote=None, **more):
            agent = bench.accounts.actor_in_work(replace(self.by, through_agent=True), self.by.work)
            return bench.memory_actions.remember(text, quote=quote, directory=str(shop), by=agent, **more)

        def instruct(self, words, text=None, **more):
            self.type(words)
            return self.remember(text or words, words, **more)

    return Session


@pytest.fixture
def catch_up(bench):
    """Do what the server's background jobs do."""

    def catch_up():
        read_transcripts(bench)
        bench.claims.check_open()
        bench.capture.take_notes()
        bench.replacements.follow_issues()

    return catch_up
