"""Handle each call from an agent's hook: record the event, and choose what to give the agent in reply.

To give an agent something is to add it to the agent's context, and a receipt records that. A turn is one prompt and all
that the agent does to answer it. A worklet is an agent or a shell that the server runs for a work, which is one task.
"""

import json
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from memorytalk.agents import Agent
from memorytalk.agents.events import Event, HookCall, read_call
from memorytalk.app.agent_control.files import AgentCheckout
from memorytalk.app.agent_control.history_hooks import HistoryHooks
from memorytalk.app.agent_control.registry import Registry, agent_named
from memorytalk.app.agent_control.tool_hooks import ToolHooks
from memorytalk.app.agent_control.wakeups import Wakeups
from memorytalk.base.actor import Actor
from memorytalk.base.disk import if_there_is_room
from memorytalk.base.notice import can_show, with_notice
from memorytalk.base.prompts import AUTOMATIC_PREFIX, is_from_a_person
from memorytalk.errors import Conflict, Invalid
from memorytalk.knowledge.briefing.context_injection import ContextInjector, HookReply
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.briefing.terminal_notices import TerminalNotices
from memorytalk.knowledge.briefing.turns import Turn, Turns
from memorytalk.knowledge.instructions.claims import Claims
from memorytalk.worklets.states import States
from memorytalk.works.tables import WorkletRecord

# A reply that is ready less than this long before the hook's deadline might not reach the hook in time.
_SECONDS_TO_ANSWER = 0.05
_BEFORE_STOPPING = f"{AUTOMATIC_PREFIX} Before you stop: check your work against this, and mend what it bears on."


class Hooks:
    def __init__(
        self,
        registry: Registry,
        states: States,
        injector: ContextInjector,
        tools: ToolHooks,
        receipts: Receipts,
        wakeups: Wakeups,
        claims: Claims,
        history: HistoryHooks,
        notices: TerminalNotices,
    ) -> None:
        self._registry, self._states, self._injector, self._tools = registry, states, injector, tools
        self._receipts, self._wakeups, self._turns = receipts, wakeups, Turns()
        self._claims, self._history, self._notices = claims, history, notices

    def handle(self, name: str, payload: Mapping[str, Any], *, deadline: float | None = None, by: Actor) -> str:
        """Handle one hook call, and return the text that the hook should print.

        After `deadline` the hook has stopped waiting, so nothing is returned and nothing is recorded as given.
        """
        agent = agent_named(name)
        call = read_call(payload := agent.translated(payload))
        if call.event == Event.STOP and _accepts_context(agent, call):
            # A history warning would make the turn continue. So wait for the lookups before recording the stop, or the
            # agent would seem idle in the meantime.
            self._history.wait_for(self._history.due(by.name, str(payload.get("session_id"))), deadline)
        own_worklet = None if call.event.is_within_turn else self._registry.own_worklet(agent, by)
        if own_worklet:
            self._update_worklet(call, own_worklet)
        elif by.worklet and call.event == Event.PERMISSION:
            # The agent was started by hand in a shell worklet, so its permission dialog blocks that worklet.
            self._states.hear(by.worklet, call.event)
        if call.event == Event.SUBAGENT_START:
            self._registry.copy_subagent(agent, payload, by)
        if call.subagent and not call.event.is_within_turn:
            return ""
        turn = self._turn(agent, call, payload, by)
        if call.generated_prompt:
            self._claims.hear_generated(turn.recipient, call.generated_prompt)
        if not (call.subagent or call.event.is_within_turn):
            self._claims.hear_prompt(turn.recipient, call.prompt, is_delegated=self._registry.is_delegated(call, by))
        elif call.event.follows_tool:
            self._claims.hear_tool(call.tool, turn.recipient)
        with turn.lock:
            checkout = self._observe(call, turn, by)
            # A prompt is looked up in git's history while the reply is chosen. An edit is looked up afterwards, so
            # that the lookup does not delay a refusal of the edit.
            find_checkout = partial(self._registry.checkout, call, turn.recipient, by)
            start_lookups = partial(self._history.start_lookups, call, turn.recipient, find_checkout)
            lookups = start_lookups() if call.event == Event.PROMPT else []
            reply = None
            with if_there_is_room():
                reply = self._choose(agent, call, turn, checkout)
            if reply is None:
                # The disk is full, so we could not store which private text to mask in the work's shared record.
                # Choose again, without anything private.
                turn.without_private = True
                reply = self._choose(agent, call, turn, checkout)
            if call.event != Event.PROMPT:
                lookups = start_lookups()
            answered_lookups = []
            # Before a tool call nothing is added, because any text in the reply would refuse the call.
            if call.event != Event.BEFORE_TOOL and _accepts_context(agent, call, turn):
                self._history.wait_for(lookups, deadline)
                answered_lookups = self._history.add_to(reply, turn, call.event)
            if deadline is not None and time.time() > deadline - _SECONDS_TO_ANSWER:
                return ""
            self._injector.record_delivery(turn, reply)
            self._history.forget(turn.recipient, answered_lookups)
            self._notices.note_told(turn.recipient, reply.parts)
            notice = self._notices.take(turn.recipient) if can_show(agent.name, payload) else ""
        return with_notice(agent.name, payload, notice, self._output(agent, call, turn, reply, own_worklet))

    def _output(self, agent: Agent, call: HookCall, turn: Turn, reply: HookReply, record: WorkletRecord | None) -> str:
        """Format a reply in the way that the agent expects. At a stop event, a reply makes the turn continue."""
        if not reply.parts:
            return ""
        if call.event != Event.STOP:
            return agent.hook_output(call.name, reply.text)
        turn.was_continued = True
        if record:
            self._states.hear(record.id, Event.TURN_START)
        return agent.hook_output(call.name, f"{_BEFORE_STOPPING}\n{reply.text}")

    def refuse_finish_if_uninformed(self, by: Actor) -> None:
        """Refuse to let an agent finish its work while it has corrections or messages that it has not been given.

        The error contains those corrections and messages. An agent is refused at most once in a turn.
        """
        if not by.is_agent or (recipient := self._receipts.latest_recipient(by)) is None:
            return
        turn = self._turns.current(recipient, [recipient.project] if recipient.project else [])
        with turn.lock:
            if not turn.finish_was_refused and (reply := self._injector.pending(turn)).parts:
                turn.finish_was_refused = True
                self._injector.record_delivery(turn, reply)
                raise Conflict(
                    f"Not finished, since you have not heard this yet.\n\n{reply.text}\n",
                    hint="Change what it bears on, if anything. Then finish again.",
                )

    def _update_worklet(self, call: HookCall, record: WorkletRecord) -> None:
        """Update a worklet's state from an event, and reset its count of wake-ups if a person typed the prompt."""
        # While the `delivery` lock is held, the server itself is typing the prompt.
        if _is_from_a_person(call) and not self._states.runtime_of(record.id).delivery.locked():
            self._wakeups.reset(record.work)
        if call.event == Event.PROMPT:
            self._wakeups.confirm(record.work, call.prompt)
        if not call.subagent or call.event == Event.PERMISSION:
            self._states.hear(record.id, call.event)

    def _turn(self, agent: Agent, call: HookCall, payload: Mapping[str, Any], by: Actor) -> Turn:
        """Return the turn that an event belongs to, starting a new one at a prompt or when the context is reset.

        A turn may have hundreds of tool calls, so their events reuse the turn and skip registering the conversation.
        """
        turn = self._turns.find(by.name, str(payload.get("session_id")))
        if not (turn and call.event.is_within_turn):
            recipient, projects = self._registry.register(agent, payload, by)
            if call.event == Event.PROMPT or call.resets_context:
                # After a compaction, the earlier prompt still describes the task, so the new turn reuses it.
                # A prompt that was typed outside a work must not appear in that work's receipts.
                earlier_prompt = turn.prompt if turn and turn.recipient.work == recipient.work else ""
                prompt = call.prompt if _is_from_a_person(call) else earlier_prompt
                turn = self._turns.begin(recipient, projects, prompt)
            else:
                turn = self._turns.current(recipient, projects)
        if not call.subagent:
            return turn
        subagent = replace(turn.recipient, conversation=f"{turn.recipient.conversation}/{call.subagent}")
        return self._turns.current(subagent, turn.projects, turn.prompt)

    def _observe(self, call: HookCall, turn: Turn, by: Actor) -> AgentCheckout | None:
        """Note what the event adds to the turn, and return the checkout that a tool's files are in."""
        event, directory = call.event, call.directory or ""
        may_name_files = call.tool.files or call.tool.words
        checkout = self._registry.checkout(call, turn.recipient, by) if may_name_files else None
        if event.follows_tool:
            self._tools.after(turn, call.tool, checkout, directory, failed=event == Event.TOOL_FAILED)
        elif event in (Event.SUBAGENT_START, Event.SUBAGENT_STOP) and not call.subagent:
            # Some agents, such as Kimi, do not mark subagents' events, so the next stop may be a subagent's.
            turn.running_subagents += 1 if event == Event.SUBAGENT_START else -1
        return checkout

    def _choose(self, agent: Agent, call: HookCall, turn: Turn, checkout: AgentCheckout | None) -> HookReply:
        """Choose the reply to an event, apart from history warnings."""
        event, directory = call.event, call.directory or ""
        if not _accepts_context(agent, call, turn):
            return HookReply()
        if event == Event.BEFORE_TOOL:
            return self._tools.before(call.tool, checkout, directory) if checkout else HookReply()
        if event == Event.STOP or event.is_within_turn:
            reply = self._injector.within_turn(turn)
            # At a stop, any reply costs another turn of the model, so a reply with no items is dropped.
            return HookReply() if event == Event.STOP and not any(brief.items for _, brief in reply.parts) else reply
        reply = self._injector.at_prompt(turn, call.prompt if _is_from_a_person(call) else "")
        if _is_from_a_person(call) and not reply.parts:
            self._receipts.found_nothing(turn.recipient)
        return reply


def _accepts_context(agent: Agent, call: HookCall, turn: Turn | None = None) -> bool:
    """Return whether the agent can be given text at this hook.

    Text at a stop makes the turn continue, and that is allowed only once in a turn. Some agents do not mark their
    subagents' events. While such a subagent runs, no text is given at a stop or after a tool call, because the text
    might go to the subagent.
    """
    if turn is not None and turn.running_subagents > 0 and (call.event == Event.STOP or call.event.follows_tool):
        return False
    must_stop = call.was_continued or (turn is not None and turn.was_continued)
    return call.name in agent.informing_events and not (call.event == Event.STOP and must_stop)


def _is_from_a_person(call: HookCall) -> bool:
    return call.event == Event.PROMPT and is_from_a_person(call.prompt)


def parse_payload(body: bytes, event: str | None) -> dict[str, Any]:
    """Parse a hook's JSON more leniently than other requests, because a prompt may contain half a surrogate pair."""
    try:
        payload = dict(json.loads(body))
    except (ValueError, TypeError, RecursionError) as error:
        raise Invalid("The hook's payload is not a JSON object.", hint="Send the agent's payload unchanged.") from error
    return {"hook_event_name": event} | payload
