"""Turn the events of one transcript into spans and rounds.

A round is one message of a conversation: a prompt, a piece of an answer, a tool call or a tool's result. A span records
a period: a session contains turns, and a turn contains tool calls. A turn runs from a prompt to the end of its answer.

Spans are recorded only in a work, which is a task that the team can watch. There, a session's parent is the span of the
worklet (terminal) in which the agent runs. Outside a work, each turn is stored as a *private turn* instead.
"""

import secrets
from dataclasses import dataclass, field

from memorytalk.agents.reading.events import (
    Event,
    Said,
    TokensUsed,
    ToolCalled,
    ToolReturned,
    TurnEnded,
    TurnStarted,
)
from memorytalk.agents.tool_calls import is_editing_call
from memorytalk.base.values.trace import Role
from memorytalk.works.trace.private_turns import PrivateTurns
from memorytalk.works.trace.rounds import Provenance, Rounds
from memorytalk.works.trace.store import END_REASON, Attributes, Place, Trace
from memorytalk.works.trace.withheld import in_works


@dataclass
class RecorderState:
    """The recorder saves this state between batches: the ids of its current spans, and the latest turn's times."""

    # The work in which the last batch took place, if any.
    work: str | None = None
    # The next three fields are ids of spans.
    worklet: str | None = None
    session: str | None = None
    turn: str | None = None
    # This maps each tool call that has not returned yet to its span's id, which is None outside a work.
    tools: dict[str, str | None] = field(default_factory=dict)
    # This maps each editing call that has not returned yet to its round's id.
    edits: dict[str, int] = field(default_factory=dict)
    turn_started_ns: int | None = None
    turn_ended_ns: int | None = None

    @property
    def in_turn(self) -> bool:
        return self.turn_started_ns is not None and self.turn_ended_ns is None


class Recorder:
    """Record a run of events that all happened in one place, within one transaction.

    The recorder updates `progress` in place, and the caller saves it for the next recorder of the same transcript.
    """

    def __init__(self, trace: Trace, agent: str, provenance: Provenance, progress: RecorderState) -> None:
        self._trace, self._rounds, self._private_turns = trace, Rounds(trace.db), PrivateTurns(trace.db)
        self._agent, self._provenance, self._progress = agent, provenance, progress
        self._place = Place(provenance.work, provenance.worklet) if provenance.work else None
        self._worklet_span = trace.latest_span(self._place) if self._place else None
        self._forget_deleted_spans()
        if provenance.work not in (None, progress.work) and (conversation := provenance.conversation):
            # The conversation has just entered this work. The agent still knows what the person told it outside works,
            # and may repeat that where the team can read it, so mask those prompts from now on.
            trace.withheld.add(in_works(conversation), self._rounds.private_prompts(conversation))
        progress.work = provenance.work

    def record(self, event: Event) -> None:
        """Store one event of a transcript, as spans (turns and tool calls) and rounds (messages)."""
        progress = self._progress
        at = event.at_ns
        if at < self._trace.horizon_ns() and not isinstance(event, TurnEnded):
            # The event is older than the retention period, so it is not stored. Still record that a turn took place,
            # which shows that there is a conversation to resume.
            if progress.turn_started_ns is None:
                progress.turn_started_ns = progress.turn_ended_ns = at
            return
        # A worklet gets a new span each time it is started, and a session cannot continue across two of them.
        if self._worklet_span and self._worklet_span.id != progress.worklet:
            self.end_session(at, "resumed")
            progress.worklet = self._worklet_span.id
        match event:
            case TurnStarted():
                self._start_turn(at)
            case TurnEnded():
                if progress.in_turn and event.reason == "completed":
                    self._extend_private_turn(at)
                self._end_turn(at, event.reason)
                # A subagent's session lasts for one turn.
                if self._provenance.subagent:
                    self.end_session(at, event.reason)
            case Said():
                if event.role == "human" and not progress.in_turn:
                    self._start_turn(at)
                self._add_round(at, event.role, event.text, self._turn(at))
                if event.role == "assistant":
                    self._extend_private_turn(at)
            case ToolCalled():
                tool = {"gen_ai.tool.name": event.name, "gen_ai.tool.call.id": event.call}
                span = self._begin("agent.tool", self._turn(at), at, {"gen_ai.operation.name": "execute_tool", **tool})
                # If an earlier call with the same id never returned, close its span before replacing it.
                self._end(progress.tools.get(event.call), at, "interrupted")
                progress.tools[event.call] = span
                text = f"{event.name}\n{event.arguments}".strip()
                if is_editing_call(event.name, event.arguments):
                    progress.edits[event.call] = self._rounds.add_edit(
                        self._provenance, at, self._masked(text), span=span
                    )
                else:
                    self._add_round(at, "tool", text, span)
            case ToolReturned():
                span = progress.tools.pop(event.call, None)
                self._end(span, at, "error" if event.failed else "completed")
                if (edit := progress.edits.pop(event.call, None)) and event.failed:
                    self._rounds.mark_failed(edit)
                self._add_round(at, "tool", event.output, span)
            case TokensUsed():
                # Usage that is reported after the turn's end must add tokens but no time. Passing a time of 0 does
                # that, because a turn's end only ever moves forward.
                self._extend_private_turn(at if progress.in_turn else 0, input=event.input, output=event.output)
                self._add_tokens(event)

    def end_session(self, at: int, reason: str) -> None:
        """End the session's span, and those of its turn and tool calls.

        Spans that have already ended are not changed.
        """
        progress = self._progress
        for span in (*progress.tools.values(), progress.turn, progress.session):
            if span and self._trace.span(span).end_ns is None:
                self._end(span, at, reason)
        if progress.in_turn:
            progress.turn_ended_ns = at
        progress.session, progress.turn, progress.tools = None, None, {}

    def _add_round(self, at: int, role: Role, text: str, span: str | None) -> None:
        """Store a round. Unless a person typed the round, mask any private text that it repeats.

        A person's prompt is not masked, because they chose to type those words here. A subagent's prompt also has the
        role "human", but an agent wrote it, so it is masked.
        """
        is_typed = role == "human" and not self._provenance.subagent
        self._rounds.add(self._provenance, at, role, text if is_typed else self._masked(text), span=span)

    def _masked(self, text: str) -> str:
        """Mask the private text that the agent knows but that the round's readers may not see.

        `Withheld` has that text in named lists: the work's, the conversation's, and one that applies only in works.
        """
        provenance = self._provenance
        list_names = [provenance.work, provenance.conversation]
        if provenance.work:
            list_names.append(in_works(provenance.conversation or ""))
        for name in filter(None, list_names):
            text = self._trace.withheld.without(name, text)
        return text

    def _forget_deleted_spans(self) -> None:
        """Remove from `progress` the ids of spans that can no longer be updated.

        That means every span once the conversation has left its work, and any span that was deleted for its age.
        """
        progress = self._progress
        progress.session, progress.turn = self._if_stored(progress.session), self._if_stored(progress.turn)
        progress.tools = {call: self._if_stored(span) for call, span in progress.tools.items()}

    def _if_stored(self, span: str | None) -> str | None:
        return span if span and self._place and self._trace.span(span) else None

    def _session(self, at: int) -> str | None:
        """Return the id of the session's span, starting the session if necessary. Outside a work, return None."""
        if self._progress.session is None:
            attributes = {"gen_ai.agent.name": self._agent, "memorytalk.subagent.id": self._provenance.subagent}
            self._progress.session = self._begin("agent.session", self._progress.worklet, at, attributes)
        return self._progress.session

    def _turn(self, at: int) -> str | None:
        """Return the current turn's span, starting or reopening the turn if necessary.

        An agent can continue after its final answer, as when a hook tells it to, and that is still the same turn.
        """
        progress = self._progress
        if progress.turn_started_ns is None or (self._place and progress.turn is None):
            self._start_turn(at)
        elif not progress.in_turn:
            progress.turn_ended_ns = None
            if progress.turn and self._worklet_span and self._worklet_span.end_ns is None:
                self._trace.amend(progress.turn, {END_REASON: None}, end_ns=None, failed=False)
        return progress.turn

    def _start_turn(self, at: int) -> None:
        self._end_turn(at, "interrupted")
        self._progress.edits = {}
        attributes = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": self._agent}
        self._progress.turn = self._begin("agent.turn", self._session(at), at, attributes)
        self._progress.turn_started_ns, self._progress.turn_ended_ns = at, None
        if self._place is None:
            self._private_turns.start(self._provenance, at)

    def _extend_private_turn(self, at: int, **tokens: int) -> None:
        if self._place is None and (started := self._progress.turn_started_ns) is not None:
            self._private_turns.extend(self._provenance, started, until_ns=at, **tokens)

    def _end_turn(self, at: int, reason: str) -> None:
        progress = self._progress
        if progress.in_turn:
            for span in progress.tools.values():
                self._end(span, at, "interrupted")
            self._end(progress.turn, at, reason)
            progress.tools, progress.turn_ended_ns = {}, at

    def _add_tokens(self, used: TokensUsed) -> None:
        """Add token usage to the open turn, or else to the session.

        Only one span gets the tokens, so that a sum over the trace does not count them twice.
        """
        span = self._progress.turn if self._progress.in_turn else self._session(used.at_ns)
        if span:
            attributes = self._trace.span(span).attributes
            counts = {
                "gen_ai.usage.input_tokens": used.input,
                "gen_ai.usage.output_tokens": used.output,
                "gen_ai.usage.cache_read.input_tokens": used.cache_read,
                "gen_ai.usage.cache_creation.input_tokens": used.cache_creation,
            }
            totals = {name: attributes.get(name, 0) + count for name, count in counts.items()}
            self._trace.amend(span, {"gen_ai.response.model": used.model or None, **totals})

    def _begin(self, name: str, parent: str | None, at: int, attributes: Attributes) -> str | None:
        """Start a span and return its id. Outside a work, store nothing and return None."""
        if self._place is None:
            return None
        span = secrets.token_hex(8)
        end_ns = None
        attributes = {"gen_ai.conversation.id": self._provenance.conversation, **attributes}
        # A worklet's end also ends the open spans inside it. If that has already happened, store this span as ended,
        # or it might stay open for ever.
        if self._worklet_span and self._worklet_span.end_ns:
            end_ns = max(at, self._worklet_span.end_ns)
            attributes[END_REASON] = self._worklet_span.attributes.get(END_REASON)
        user = self._provenance.user
        self._trace.add(self._place, name, attributes, id=span, parent=parent, user=user, start_ns=at, end_ns=end_ns)
        return span

    def _end(self, span: str | None, at: int, reason: str) -> None:
        if span:
            end_ns = max(at, self._trace.span(span).start_ns)
            self._trace.amend(span, {END_REASON: reason}, end_ns=end_ns, failed=reason == "error")
