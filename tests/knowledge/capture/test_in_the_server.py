import json
import re
import shlex

import pytest

from memorytalk.hook import hook_command
from tests.support import has_ended, wait_until
from tests.works.trace.conftest import Transcript

pytestmark = pytest.mark.slow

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


def doctor_on_extraction(instance):
    checks = json.loads(instance.run("doctor", "--json").stdout)["checks"]
    return next(f"{check['status']}: {check['detail']}" for check in checks if check["check"] == "extraction")


def test_a_quota_notice_stalls_capture_until_the_program_answers(served, instance, tmp_path):
    client = served("echo 'You have hit your usage limit'")
    wait_until(lambda: "quota" in client.info().extraction.cause)
    assert client.info().extraction.provider == "claude"
    assert re.match(r"broken: Capture is stalled.*quota", doctor_on_extraction(instance))
    instance.program("claude", f'echo "$MEMORY_TALK_NO_HOOKS" >> "{tmp_path}/runs"; echo \'{json.dumps(ANSWER)}\'')
    wait_until(lambda: client.info().extraction.waiting == 0)
    assert (client.info().extraction.state, (tmp_path / "runs").read_text()) == ("on", "1\n")


def test_doctor_shows_that_the_daily_cap_is_reached(served, instance):
    client = served(f"echo '{json.dumps(ANSWER)}'", MEMORY_TALK_LLM_DAILY_TOKENS="10")
    wait_until(lambda: client.info().extraction.state == "capped")
    assert re.match(r"warning: Stopped at the daily cap.* 0 of 10 tokens today", doctor_on_extraction(instance))


def test_a_program_that_has_our_hooks_connected_is_not_captured(served, instance, tmp_path):
    def stop_hook(word):
        (chat := Transcript(tmp_path / f"{word}.jsonl")).answer(f"The {word} speaks.")
        payload = {"hook_event_name": "Stop", "session_id": word, "transcript_path": str(chat.path), "cwd": "/"}
        command = hook_command(str(instance.home), "claude", connected=True)
        return f"echo {shlex.quote(json.dumps(payload))} | {command}"

    # The second hook shows that the first would have been heard.
    hooks = [stop_hook("quokka"), "unset MEMORY_TALK_NO_HOOKS", stop_hook("wombat")]
    client = served("\n".join([*hooks, f"echo '{json.dumps(ANSWER)}'"]))
    wait_until(lambda: client.search("wombat").hits, "the conversation that was not kept quiet")
    assert client.search("quokka").hits == []


def test_a_program_that_hangs_does_not_outlive_the_server(served, instance, tmp_path):
    served(HANG)
    child = tmp_path / "child"
    wait_until(lambda: child.exists() and child.read_text())
    instance.cli("server", "stop")
    wait_until(lambda: has_ended(child.read_text()))
