"""Type text into a worklet's terminal for a user, another agent or the server.

A worklet is an agent or a shell that runs in tmux. An agent is normally sent text only when idle, and its prompt hook
confirms that the text arrived. A worklet's `AgentRuntime` counts those hooks, and has the locks that typing must take.
"""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from memorytalk.agents import known_agents
from memorytalk.agents.events import Event
from memorytalk.app.agent_control.wakeups import Wakeups
from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.base.clock import poll_until
from memorytalk.base.phrases import Phrase
from memorytalk.base.prompts import as_relayed
from memorytalk.base.text import typeable
from memorytalk.base.values.agents import Sent
from memorytalk.base.values.works import WorkletState
from memorytalk.errors import Blocked, Busy, CutOff, HostUnreachable, Invalid, PlatformFailure
from memorytalk.worklets.states import AgentRuntime, States
from memorytalk.worklets.terminals import Terminals
from memorytalk.works.tables import WorkletRecord

_START_SECONDS = 30.0
_PASTE_SECONDS = 0.3  # An agent treats an Enter that comes right after a paste as part of the paste.
_CONFIRM_SECONDS = 20.0
_SECOND_ENTER_SECONDS = 6.0
_START_POLL_SECONDS = 0.02
_SLASH_COMMAND = re.compile(r"/[a-z][\w-]*")


class Driver:
    def __init__(self, terminals: Terminals, states: States, wakeups: Wakeups) -> None:
        self._terminals, self._states, self._wakeups = terminals, states, wakeups

    def send(
        self,
        work: str,
        ref: str,
        text: str,
        *,
        submit: bool = True,
        paste: bool = False,
        force: bool = False,
        by: Actor,
    ) -> Sent:
        """Type `text` into a worklet, and with `submit` press Enter.

        An agent must be idle, unless `force` is set. Nothing is ever typed into an agent that shows a dialog.
        """
        record, _ = self._terminals.live(work, ref)
        if record.scheme not in known_agents():
            delivery = self._terminals.send(work, record.id, text, submit=submit, paste=paste, by=by)
            return Sent(**vars(delivery), confirmed=False)
        if not (text := as_relayed(typeable(text), by)).strip():
            raise Invalid(
                Phrase("input.empty", "There is no text to send."),
                hint="To press Enter alone, use `memory.talk work key`.",
            )
        # Text that looks like a command is run as one only if it is pasted or is a bare `/name`.
        is_command = text.lstrip().startswith(("/", "!")) and (paste or _SLASH_COMMAND.fullmatch(text.strip()))
        text_to_type = text if is_command or not submit else _as_prompt(text)
        runtime = self._states.runtime_of(record.id)
        start_deadline = time.monotonic() + (0 if force else _START_SECONDS)
        with runtime.delivery:
            with self._keyboard_once_started(record, runtime, start_deadline) as state:
                _require_ready(record, state, force)
                prompts_before = runtime.prompts
                with _typing_into(record):
                    delivery = self._terminals.send(work, record.id, text_to_type, submit=False, paste=True, by=by)
                    if submit:
                        time.sleep(_PASTE_SECONDS)
                        self._press_enter(record)
            if submit and is_command:
                self._states.hear(record.id, Event.COMMAND)
            # A slash command fires no hook, and a busy agent may queue a prompt until its turn ends.
            expects_hook = submit and not is_command and state == "idle"
            if expects_hook:
                with _typing_into(record):
                    self._await_confirmation(record, runtime, prompts_before)
        # Only so many automatic wake-ups are allowed between a person's prompts, so a person's text resets the count.
        if not by.is_agent and by != SYSTEM:
            self._wakeups.reset(work)
        return Sent(
            input_id=delivery.input_id,
            state="busy" if expects_hook else state,
            confirmed=runtime.prompts > prompts_before,
        )

    def _state(self, record: WorkletRecord) -> WorkletState:
        return self._states.now(*self._terminals.live(record.work, record.id))

    @contextmanager
    def _keyboard_once_started(
        self, record: WorkletRecord, runtime: AgentRuntime, deadline: float
    ) -> Iterator[WorkletState]:
        """Wait until the agent has started or the deadline has passed, then yield its state with the keyboard locked.

        The caller must use that state and not read it again: a slow agent can seem idle, and then be starting again.
        """
        while True:
            with runtime.keyboard:
                if (state := self._state(record)) != "starting" or time.monotonic() >= deadline:
                    yield state
                    return
            time.sleep(_START_POLL_SECONDS)

    def _press_enter(self, record: WorkletRecord) -> None:
        """Press Enter, unless that would approve a dialog. The caller must hold the keyboard lock."""
        record, pane = self._terminals.live(record.work, record.id)
        if self._states.now(record, pane) == "blocked":
            raise _blocked(record, "The text was not submitted", kind=CutOff)
        self._terminals.tmux_of(record).press(pane, ["Enter"])

    def _await_confirmation(self, record: WorkletRecord, runtime: AgentRuntime, prompts_before: int) -> None:
        """Wait for the agent's prompt hook to fire, pressing Enter a second time if the hook is late."""
        if poll_until(lambda: runtime.prompts > prompts_before, _SECOND_ENTER_SECONDS):
            return
        with runtime.keyboard:  # On a loaded machine the first Enter can still be taken for part of the paste.
            if self._state(record) == "idle":
                self._press_enter(record)
        if not poll_until(lambda: runtime.prompts > prompts_before, _CONFIRM_SECONDS - _SECOND_ENTER_SECONDS):
            raise PlatformFailure(
                Phrase(
                    "input.unconfirmed", "{} did not confirm the text, which may still be in its input box.", record.id
                ),
                hint="Look with `memory.talk work screen` before you send it again.",
            )


@contextmanager
def _typing_into(record: WorkletRecord) -> Iterator[None]:
    """Report a lost link to a host as an error that must not be retried, because the text may have arrived."""
    try:
        yield
    except HostUnreachable as error:
        raise PlatformFailure(
            Phrase(
                "input.link_lost",
                "The link to host {} was lost while typing into {}. The text may have arrived.",
                record.host,
                record.id,
            ),
            hint="When it is back, look with `memory.talk work screen` before you send it again.",
        ) from error


def _as_prompt(text: str) -> str:
    """Adjust the text so that the agent takes it as an ordinary prompt.

    The agent would run text that starts with `!` in a shell, and text that starts with `/` as a command, so such text
    gets a prefix. After a trailing `\\`, `@word` or `$word`, Enter would not submit, so such text gets a final space.
    """
    text = f"Message: {text}" if text.lstrip().startswith(("!", "/")) else text
    # The pattern matches at most 201 characters, so only the end of the text is searched.
    return f"{text} " if re.search(r"(\\|[@$]\S{0,200})\Z", text[-202:]) else text


def _require_ready(record: WorkletRecord, state: WorkletState, force: bool) -> None:
    if state == "blocked":
        raise _blocked(record, "Nothing was typed")
    if state != "idle" and not force:
        raise Busy(
            Phrase("input.wrong_state", "{} is {}.", record.id, state),
            hint="Use `memory.talk work wait` first, or add --force.",
        )


def _blocked(record: WorkletRecord, consequence: str, kind: type[Blocked] = Blocked) -> Blocked:
    return kind(
        f"{record.id} shows a dialog that needs a person. {consequence}.",
        hint="See it with `memory.talk work screen`, and answer with `work enter` or `work key`.",
    )
