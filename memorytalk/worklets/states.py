"""Work out whether a running worklet is starting, idle, busy or blocked.

No single signal is reliable, so an agent's hook events are combined with what its adapter reads from its screen, its
terminal title and its transcript.

A *worklet* is an agent or a shell that runs in a tmux pane, on the server or on a *host*, which is another machine.
*Blocked* means that it shows a dialog and waits for a person.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from memorytalk.agents import Activity, Agent, Sight, known_agents
from memorytalk.agents.common import last_lines, shows_dialog
from memorytalk.agents.events import Event
from memorytalk.base.background import Signal
from memorytalk.base.values.works import WorkletState
from memorytalk.worklets.machines.hosts import Hosts
from memorytalk.worklets.machines.tmux import Pane, Tmux
from memorytalk.works.tables import WorkletRecord
from memorytalk.works.trace.conversations import Conversations

# All times are in seconds.
_SCREEN_LAG = 1.5  # A hook fires before the screen shows the event.
_TRANSCRIPT_LAG = 10.0  # A prompt's hook fires before the transcript shows the new turn.
_FINAL_WRITE_LAG = 2.0  # The transcript is written a moment after the last hook.
_INPUT_LAG = 1.0  # An input box is drawn a moment before it takes input.
_SLOWEST_START = 45.0  # An agent may take this long to show its input box.
_SLOWEST_TOOLS = 10.0  # An agent may take this much longer to list our MCP tools.
_DIALOG_LINES = 8  # A dialog is looked for in this many of the last lines of the screen.


@dataclass
class _CachedScreen:
    """A pane's text is cached until its program prints something more."""

    printed_at: int
    noticed_at: float = field(default_factory=time.monotonic)
    text: str | None = None


@dataclass
class AgentRuntime:
    """The hook events and timings of one launch of an agent are tracked here, in memory only.

    After a restart of the server, the agent's state comes from its screen and transcript until the next hook fires.
    """

    # This is false for an agent that was already running when the server started.
    launched: bool = False
    began_at: float = field(default_factory=time.time)
    event: Event | None = None  # This is the latest hook event.
    heard_at: float = 0.0  # The latest hook event arrived at this time.
    prompts: int = 0  # The agent's hooks have reported this many prompts.
    tools_listed_at: float | None = None  # The agent first listed our MCP tools at this time.
    ready_at: float | None = None  # The agent's input box first appeared at this time.
    unrecognized_since: float | None = None  # The agent's screen has been unrecognized since this time.
    unready_at: float = 0.0  # The agent was last seen to be anything but idle at this time.
    # For an agent on a host, this is the state at the last poll, or the one that a hook has reported since.
    observed: WorkletState = "starting"
    screen: _CachedScreen | None = None
    # Before typing a prompt, we hold this lock from checking the agent's state until pressing Enter. The hook for a
    # permission request waits for the lock, so that no dialog opens in between and takes the Enter as its answer.
    keyboard: threading.Lock = field(default_factory=threading.Lock)
    # We hold this lock while delivering a prompt, until the agent has confirmed the prompt.
    delivery: threading.Lock = field(default_factory=threading.Lock)

    def had_recent_event(self, *events: Event, within: float = _SCREEN_LAG) -> bool:
        return self.event in events and time.time() - self.heard_at < within


class States:
    def __init__(self, hosts: Hosts, conversations: Conversations) -> None:
        self._hosts, self._conversations = hosts, conversations
        self._runtimes: dict[str, AgentRuntime] = {}
        self.hook_fired = Signal()

    def runtime_of(self, worklet: str) -> AgentRuntime:
        return self._runtimes.setdefault(worklet, AgentRuntime())

    def expect(self, worklet: str) -> None:
        """Start a new runtime record for a program that is about to be launched."""
        self._runtimes[worklet] = AgentRuntime(launched=True)

    def tools_listed(self, worklet: str) -> None:
        """Record that the agent has fetched the list of our MCP tools."""
        runtime = self.runtime_of(worklet)
        runtime.tools_listed_at = runtime.tools_listed_at or time.time()

    def forget(self, worklet: str, *, found_dead: bool = False, died_at: float | None = None) -> None:
        """Drop the worklet's runtime record, and record when it left its conversation.

        Call this after the program has ended and before its trace span is ended. `found_dead` means that the program
        exited by itself. If it was launched before the server last started, that may have been long ago. Its end is
        then dated by `died_at`, or by its last hook if tmux no longer knows, as after a reboot.
        """
        runtime, ended_at = self.runtime_of(worklet), time.time()
        if found_dead and not runtime.launched:
            ended_at = (died_at or runtime.heard_at) + _FINAL_WRITE_LAG
        self._conversations.leave(worklet, at=ended_at)
        self._runtimes.pop(worklet, None)

    def resumable(self, record: WorkletRecord) -> str | None:
        """Return the conversation to resume, if any. An agent refuses to resume one that never had a turn."""
        if record.conversation is None:
            return None
        return record.conversation if self._conversations.latest_turn(record.conversation) else None

    def hear(self, worklet: str, event: Event) -> None:
        """Record a hook event from the worklet's agent, and wake the jobs that wait on `hook_fired`."""
        runtime = self.runtime_of(worklet)
        if event == Event.PERMISSION:
            with runtime.keyboard:
                runtime.event, runtime.heard_at = event, time.time()
        else:
            runtime.event, runtime.heard_at = event, time.time()
        if event.opens_turn or event in (Event.COMMAND, Event.PERMISSION):
            runtime.observed = "blocked" if event == Event.PERMISSION else "busy"
        if event == Event.PROMPT:
            runtime.prompts += 1
        self.hook_fired.fire()

    def of(self, record: WorkletRecord, pane: Pane) -> WorkletState:
        """Return the state that users are shown. An idle worklet whose first prompt is pending counts as starting."""
        state = self.last_known(record, pane)
        return "starting" if state == "idle" and record.prompt_pending else state

    def last_known(self, record: WorkletRecord, pane: Pane) -> WorkletState:
        """Return the state without waiting for a host. For an agent on a host, that is the last observed state."""
        if record.host and record.scheme in known_agents():
            return self.runtime_of(record.id).observed
        return self.now(record, pane)

    @contextmanager
    def observing(self, record: WorkletRecord, pane: Pane) -> Iterator[None]:
        """Read the state before the block, and make it the `last_known` state after the block.

        If a hook fires in between, the state that was read is out of date, and is discarded.
        """
        runtime = self.runtime_of(record.id)
        heard_at, state = runtime.heard_at, self.now(record, pane)
        yield
        if runtime.heard_at == heard_at:
            runtime.observed = state

    def may_be_asking(self, record: WorkletRecord) -> bool:
        """Return whether the worklet may be showing a dialog.

        That is false if it is not an agent, or if its hooks show that it is between turns.
        """
        if record.scheme not in known_agents():
            return False
        runtime = self.runtime_of(record.id)
        if runtime.event in (None, Event.SESSION_START):  # An agent's start-up dialogs fire no hook.
            return runtime.launched and (runtime.ready_at is None or time.time() - runtime.began_at < _SLOWEST_START)
        return runtime.event not in (Event.STOP, Event.FAILURE, Event.INTERRUPT)

    def reset_observed_state(self, worklet: str) -> None:
        """Discard the last observed state of an agent on a host."""
        self.runtime_of(worklet).observed = "starting"

    def now(self, record: WorkletRecord, pane: Pane) -> WorkletState:
        """Work out the current state. `pane` must be fresh, because it tells whether the screen has changed."""
        if (agent := known_agents().get(record.scheme)) is None:
            return self._of_a_shell(record, pane) if record.scheme == "bash" else "idle"
        runtime, now = self.runtime_of(record.id), time.time()
        if runtime.had_recent_event(Event.PERMISSION):
            return "blocked"
        activity = self._activity_of(agent, record, pane, runtime)
        if activity != "idle":
            runtime.unready_at = now
        if activity is None:
            return _state_of_unknown_screen(runtime, pane)
        runtime.unrecognized_since = None
        if activity == "blocked":
            # A dialog before the first prompt is part of start-up, so the input box is not ready after all.
            if not runtime.prompts:
                runtime.ready_at = None
            return activity
        is_just_launched = not runtime.prompts and runtime.launched and now - pane.started_at < _SLOWEST_START
        if activity == "busy" and is_just_launched:
            runtime.ready_at = None
            return "starting"  # For example, Codex looks busy while it connects to its MCP servers.
        # An idle agent is not polled, so it may have become ready long ago. Estimate when that was.
        runtime.ready_at = runtime.ready_at or min(now, max(runtime.unready_at, pane.started_at) + _SLOWEST_TOOLS)
        if activity == "busy" or runtime.had_recent_event(Event.TURN_START, Event.PROMPT, Event.COMMAND):
            return "busy"
        if runtime.prompts or not runtime.launched:
            return "idle"
        # The agent was just launched and has had no prompt. It counts as starting until its screen is ready, it has
        # loaded its tools, and a short delay for accepting input has passed.
        usable_at = runtime.ready_at
        if agent.starts_before_its_tools:
            usable_at = max(usable_at, runtime.tools_listed_at or runtime.ready_at + _SLOWEST_TOOLS)
        return "idle" if now >= usable_at + _INPUT_LAG else "starting"

    def _of_a_shell(self, record: WorkletRecord, pane: Pane) -> WorkletState:
        # The shell itself is in the foreground, or `env` is about to start it.
        if pane.command in ("bash", "sh", "env"):
            return "idle"
        # An agent that was started by hand in this shell is blocked if its last hook asked for permission and a dialog
        # is still showing.
        has_asked = self.runtime_of(record.id).event == Event.PERMISSION and not record.host
        screen = self._hosts.local.machine.tmux.screen(pane) if has_asked else ""
        return "blocked" if shows_dialog(last_lines(screen, _DIALOG_LINES)) else "busy"

    def _activity_of(self, agent: Agent, record: WorkletRecord, pane: Pane, runtime: AgentRuntime) -> Activity | None:
        def in_turn() -> bool:
            turn = self._conversations.latest_turn(record.conversation) if record.conversation else None
            # A turn from before this launch was cut short by a crash, and will never end.
            if turn and turn.ended_ns is None and turn.started_ns / 1e9 >= pane.started_at:
                return True
            ended_since_last_hook = turn is not None and (turn.ended_ns or 0) / 1e9 >= runtime.heard_at
            return (
                runtime.had_recent_event(Event.PROMPT, Event.TURN_START, within=_TRANSCRIPT_LAG)
                and not ended_since_last_hook
            )

        machine = self._hosts.launcher(record.host).machine
        sight = Sight(
            environment=machine.environment,
            system=machine.system,
            pid=pane.pid,
            title=pane.title,
            screen=lambda: _screen_of(pane, machine.tmux, runtime),
            in_turn=in_turn,
        )
        return agent.activity(sight)


def _screen_of(pane: Pane, tmux: Tmux, runtime: AgentRuntime) -> str:
    """Return the pane's text, from the cache if the program has printed nothing since it was read."""
    screen = runtime.screen
    if screen is None or screen.printed_at != pane.printed_at:
        screen = runtime.screen = _CachedScreen(pane.printed_at)
    # tmux reports output times in whole seconds, so more output may have come within the same second.
    if time.monotonic() - screen.noticed_at < 1:
        return tmux.screen(pane)
    if screen.text is None:
        screen.text = tmux.screen(pane)
    return screen.text


def _state_of_unknown_screen(runtime: AgentRuntime, pane: Pane) -> WorkletState:
    """Guess an agent's state from its hooks and from timing, when its adapter does not recognize its screen."""
    now = time.time()
    if runtime.ready_at is not None:  # An unknown screen has covered the agent's input box.
        runtime.unrecognized_since = runtime.unrecognized_since or now
        if now - runtime.unrecognized_since > _SCREEN_LAG:
            return "blocked"
        # An agent that has had no prompt is only redrawing its screen, and the first prompt should wait for that.
        return "starting" if runtime.launched and runtime.event in (None, Event.SESSION_START) else "busy"
    if runtime.had_recent_event(Event.SESSION_START, within=2 * _SCREEN_LAG) and not runtime.prompts:
        return "starting"
    if runtime.event:  # We do not recognize this version's screen, so rely on its hooks alone.
        if runtime.event == Event.PERMISSION:
            return "blocked"
        return "busy" if runtime.event.opens_turn else "idle"
    return "starting" if now - pane.started_at < _SLOWEST_START else "blocked"
