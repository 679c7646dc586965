"""For a moment, an agent's screen can lack the input box that it has already shown."""

import time
from types import SimpleNamespace

import pytest

from memorytalk.agents.events import Event
from memorytalk.worklets.states import AgentRuntime, _state_of_unknown_screen


@pytest.mark.parametrize(
    ("event", "lost_for", "state"),
    [(None, 0, "starting"), (Event.SESSION_START, 0, "starting"), (Event.STOP, 0, "busy"), (None, 60, "blocked")],
)
def test_an_agent_that_was_asked_nothing_is_not_busy(event, lost_for, state):
    now = time.time()
    runtime = AgentRuntime(launched=True, event=event, ready_at=now, unrecognized_since=now - lost_for)
    assert _state_of_unknown_screen(runtime, SimpleNamespace(started_at=now)) == state
