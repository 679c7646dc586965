"""Tools with which agents split up a work and send each other messages.

A work is one task, and works form a tree. Each has an inbox, which receives messages and the results of the works that
it manages, by default its children. Each tool's docstring is sent to the model as the tool's description.
"""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from anyio.to_thread import run_sync
from pydantic import Field

from memorytalk.app.works.delegation import Delegation
from memorytalk.app.works.inboxes import Inboxes
from memorytalk.base.background import Signal
from memorytalk.base.values.works import Outcome
from memorytalk.server.long_polls import LongPolls
from memorytalk.server.mcp.tool import Call
from memorytalk.server.mcp.views import inbox_entry
from memorytalk.server.parts import Part
from memorytalk.works.inbox import Inbox
from memorytalk.works.tree import Works

_INBOX_PAGE = 20
_LONGEST_WAIT = 50  # Agents give up on a tool call after a minute.


def inbox(call: Call, inboxes: Part[Inboxes]) -> str:
    """Read your work's unread messages, children's results and changes to metas that it manages. Marks them read."""
    items, remaining_count = inboxes.take_unread(call.work, limit=_INBOX_PAGE)
    if not items:
        return "Nothing unread."
    lines = list(map(inbox_entry, items))
    if remaining_count:
        lines.append(f"{remaining_count} more: call `inbox` again.")
    return "\n".join(lines)


def tell(call: Call, works: Part[Works], work: str, text: str) -> str:
    """Send a message to another work's inbox, such as your parent's or a child's."""
    recipient = works.get(work).id
    works.tell(recipient, text, by=call.by)
    return f"Sent to {recipient}."


def spawn(
    call: Call,
    delegation: Part[Delegation],
    goal: str,
    agent: str | None = None,
    directory: str | None = None,
    prompt: str | None = None,
    after: Sequence[str] = (),
    worktree: bool = False,
) -> str:
    """Make a child work and start an agent on it; its result comes to your inbox. It sees none of your conversation.
    `agent` (such as claude) and `directory` default to yours. `after`: works that must be done first.
    `worktree` gives it its own git branch."""
    child = delegation.spawn_agent(
        call.work, goal, agent=agent, directory=directory, prompt=prompt, after=after, worktree=worktree, by=call.by
    )
    return f"Spawned {delegation.describe(child.id)}"


async def wait(
    call: Call,
    inbox: Part[Inbox],
    delegation: Part[Delegation],
    work_tree: Part[Works],
    long_polls: Part[LongPolls],
    works: Sequence[str] = (),
    seconds: Annotated[float, Field(ge=0)] = _LONGEST_WAIT,
) -> str:
    """Wait, 50 seconds at most, until your inbox has news or all these `works` are finished."""
    own_work = call.work
    anything_changed = Signal()

    def report() -> str:
        # Only count the unread items. If they were returned and marked as read here, an agent that is interrupted
        # during the wait would never see them.
        unread_count = inbox.count_unread(own_work)
        lines = map(delegation.describe, works)
        return "\n".join([*lines, f"{unread_count} unread: call `inbox`." if unread_count else "Nothing unread."])

    with inbox.arrived.connected(anything_changed.fire), work_tree.changed.connected(anything_changed.fire):
        await long_polls.until(
            anything_changed,
            partial(delegation.is_wait_over, own_work, works),
            seconds=min(seconds, _LONGEST_WAIT),
            is_ready=bool,
        )
    return await run_sync(report)


def finish(call: Call, delegation: Part[Delegation], outcome: Outcome, summary: str, work: str | None = None) -> str:
    """Check and archive your work, or a `work` below it, and send `summary` to its manager. Ends its agent."""
    finished = delegation.finish(call.work, work, outcome, summary, by=call.by)
    return f"Archived {finished.id} as {outcome}."
