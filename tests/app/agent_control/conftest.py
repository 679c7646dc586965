import json
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from memorytalk.knowledge.metas.store import Write
from tests.support import make_repository
from tests.support.notices import split_output


@pytest.fixture
def instance(make_instance):
    made = make_instance(MEMORY_TALK_WAKE_LIMIT="2")
    stand_in = shlex.join([sys.executable, "-I", "-S", str(Path(__file__).with_name("stand_in.py"))])
    made.program("claude", f'exec {stand_in} "$@"')
    return made


@pytest.fixture
def shop(instance):
    return make_repository(instance.root / "shop")


@pytest.fixture
def work(bench, alice):
    return bench.works.create("Ship the release", by=alice).id


@pytest.fixture
def card(bench, alice):
    def write(path, body, by=alice, **fields):
        address = bench.metas.address("card", path)
        bench.metas.write(
            address, Write(body=body, fields=fields), create=not bench.metas.repository.head.has(address), by=by
        )

    return write


@pytest.fixture
def hook(bench, alice, shop):
    """Gives the text that would reach the model."""

    def fire(event, prompt="Hello", *, agent="claude", by=alice, deadline=None, **more):
        prompt = [{"type": "text", "text": prompt}] if agent == "kimi" else prompt
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(shop), "prompt": prompt, **more}
        if not (printed := split_output(bench.hooks.handle(agent, payload, deadline=deadline, by=by))[1]):
            return ""
        answer = json.loads(printed)
        output = answer.get("hookSpecificOutput", {"hookEventName": event})
        assert output["hookEventName"] == event
        assert ("permissionDecision" in output) == (event == "PreToolUse" or (agent, event) == ("kimi", "Stop"))
        told = answer | output
        return next(
            told[key] for key in ("message", "reason", "additionalContext", "permissionDecisionReason") if key in told
        )

    return fire


@pytest.fixture
def worker(alice, work):
    return replace(alice, work=work)
