import json
import subprocess

import pytest

from tests.support import wait_until
from tests.trace.conftest import Transcript

RULE = "Releases are cut on Tuesdays"
ANSWER = {"type": "result", "structured_output": {"memories": [{"quote": RULE, "content": RULE}]}}
HANG = 'sleep 600 & echo $! > "$HOME/child"; wait'


@pytest.fixture
def served(instance, tmp_path):
    """A server whose model is a `claude` script, with one paused conversation to read."""

    def serve(script, **variables):
        instance.program("claude", f'export HOME="{tmp_path}"\n{script}')
        instance.env.update(MEMORY_TALK_LLM_PROVIDER="claude", **variables)
        with instance.workbench() as bench:
            Transcript(tmp_path / "chat.jsonl").follow(bench, None).answer(RULE)
            bench.conversations.catch_up()
        return instance.start().client()

    return serve


def has_ended(child):
    state = subprocess.run(["ps", "-o", "stat=", "-p", child.read_text().strip()], capture_output=True, text=True)
    return state.stdout.strip()[:1] in ("", "Z")


def test_a_quota_notice_stalls_capture_until_the_program_answers(served, instance, tmp_path):
    client = served("echo 'You have hit your usage limit'")
    wait_until(lambda: "quota" in client.info().extraction.cause)
    assert client.info().extraction.provider == "claude"
    instance.program("claude", f'echo "$MEMORY_TALK_NO_HOOKS" >> "{tmp_path}/runs"; echo \'{json.dumps(ANSWER)}\'')
    wait_until(lambda: client.info().extraction.waiting == 0)
    assert (client.info().extraction.state, (tmp_path / "runs").read_text()) == ("on", "1\n")


def test_a_program_that_hangs_does_not_outlive_the_server(served, instance, tmp_path):
    served(HANG)
    child = tmp_path / "child"
    wait_until(lambda: child.exists() and child.read_text())
    instance.cli("server", "stop")
    wait_until(lambda: has_ended(child))
