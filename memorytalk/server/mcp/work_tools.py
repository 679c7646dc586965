"""Tools with which agents split work, and hear from each other."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from anyio.to_thread import run_sync
from pydantic import Field

from memorytalk.agents import known_agents
from memorytalk.app.search.descriptions import work_line
from memorytalk.base.background import Signal
from memorytalk.base.text import shorten
from memorytalk.base.values.works import Outcome
from memorytalk.errors import Forbidden, Invalid
from memorytalk.server.mcp.tool import Call
from memorytalk.server.mcp.views import inbox_entry

_INBOX_PAGE = 20
_LONGEST_WAIT = 50  # Agents give up on a tool call after a minute.


def inbox(call: Call) -> str:
    """Your work's unread messages, children's results and changes to metas that it manages. Marks them read."""
    items = call.bench.news.read(call.work, unread=True, limit=_INBOX_PAGE)
    if not items:
        return "Nothing unread."
    call.bench.news.acknowledge(call.work, [item.id for item in items])
    left = call.bench.inbox.count_unread(call.work)
    return "\n".join([*map(inbox_entry, items), *([f"{left} more: call `inbox` again."] if left else [])])


def tell(call: Call, work: str, text: str) -> str:
    """Send a message to another work's inbox, such as your parent's or a child's."""
    told = call.bench.works.get(work).id
    call.bench.works.tell(told, text, by=call.by)
    return f"Sent to {told}."


def spawn(
    call: Call,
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
    bench, parent = call.bench, call.work
    own = bench.worklets.record(parent, call.by.worklet) if call.by.worklet else None
    agent = agent or (own.scheme if own else "")
    # Any other scheme would run as a command, and nobody is asked before this tool is used.
    if agent not in (agents := known_agents()):
        cause = f"{shorten(agent)!r} is not an agent." if agent else "No agent is named."
        raise Invalid(cause, hint=f"Set `agent` to one of: {', '.join(agents)}.")
    uri = f"{agent}://{quote(_folder(directory, own.cwd if own else call.by.directory))}"
    host = own.host if own else None
    child = bench.spawner.spawn(parent, uri, goal, prompt=prompt, after=after, worktree=worktree, host=host, by=call.by)
    return f"Spawned {work_line(bench.worklets, child)}"


async def wait(call: Call, works: Sequence[str] = (), seconds: Annotated[float, Field(ge=0)] = _LONGEST_WAIT) -> str:
    """Wait, 50 seconds at most, until your inbox has news or all these `works` are finished."""
    bench, own, news = call.bench, call.work, Signal()

    def is_over() -> bool:
        statuses = {bench.works.get(work).status for work in works}
        return statuses == {"archived"} or bool(bench.news.read(own, unread=True, limit=1))

    def report() -> str:
        # Nothing is marked read here: an agent that was interrupted would never see it.
        unread = bench.inbox.count_unread(own)
        lines = [work_line(bench.worklets, bench.works.get(work)) for work in works]
        return "\n".join([*lines, f"{unread} unread: call `inbox`." if unread else "Nothing unread."])

    with bench.inbox.arrived.connected(news.fire), bench.works.changed.connected(news.fire):
        await call.waiting.until(news, is_over, min(seconds, _LONGEST_WAIT), bool)
    return await run_sync(report)


def finish(call: Call, outcome: Outcome, summary: str, work: str | None = None) -> str:
    """Check and archive your work, or a `work` below it, and send `summary` to its manager. Ends its agent."""
    works, own = call.bench.works, call.work
    ending = works.get(work or own)
    if own not in (each.id for each in (ending, *works.ancestors(ending))):
        raise Forbidden(f"Work {ending.id} is not yours, nor below yours.", hint="Use `tell` to ask it to finish.")
    works.running(ending.id)
    call.bench.work_actions.update(ending.id, outcome=outcome, answer=summary, by=call.by)
    return f"Archived {ending.id} as {outcome}."


def _folder(given: str | None, own: str | None) -> str:
    """A relative one starts from the caller's. None at all means the workspace."""
    if given and own and not given.startswith("~"):
        return str(Path(own, given))
    return given or own or ""
