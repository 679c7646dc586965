"""Track where a conversation has run, which decides who may read each part of it.

A conversation can be resumed in another directory, or move into or out of a work, which is a task that the whole team
can watch. The agent's hooks report each move, and the period between two moves is a stay. A worklet is a terminal that
is open in a work.

The server and a laptop's sender both assign a transcript's events to stays by their times, so it does not matter how
late the transcript is read. An event that falls in no stay in a work is private to the conversation's user.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memorytalk.base.repositories import top_of

# A conversation's first prompt may be written to the transcript this long before its first hook runs.
_LEAD_NS = 5 * 10**9
# Any prompt may be written to the transcript this long after the hook for that prompt has run.
_LAG_NS = 2 * 10**9
_MOST_STAYS = 200
# The value of `Stay.process` when we learn of a hook too late to find its agent. It matches no running process.
GONE = "gone"


@dataclass(frozen=True, kw_only=True)
class Stay:
    """A stay is a period in which a conversation had the same user, work, worklet and directory."""

    user: str
    work: str | None = None
    worklet: str | None = None
    project: str | None = None
    # The agent's working directory. It is None on another machine, whose paths say nothing about projects here.
    directory: str | None = None
    since_ns: int = 0
    # A turn that starts later than this does not belong to the work.
    until_ns: int | None = None
    # The time of the last hook, for an agent that acts in a work but has no worklet of its own. Such an agent gives no
    # signal when it leaves the work, so its stay is taken to end at this time.
    heard_ns: int | None = None
    # The key of such an agent's process, if it was found. See `AgentProcesses`.
    process: str | None = None

    @property
    def readers(self) -> tuple[str, str | None, str | None]:
        """Return the fields that decide who may read this part of the conversation."""
        return self.user, self.work, self.worklet

    def outside_work(self) -> "Stay":
        return Stay(user=self.user, project=self.project, directory=self.directory, since_ns=self.since_ns)

    def ended(self, at_ns: int | None = None) -> "Stay":
        """Return a copy of the stay for an agent that has gone.

        If the agent had no worklet of its own, the copy ends at its last hook. Otherwise it ends at `at_ns`, if given.
        """
        if self.heard_ns is not None:
            at_ns = self.heard_ns
        until_ns = self.until_ns if at_ns is None else at_ns
        return replace(self, until_ns=until_ns, heard_ns=None, process=None)

    def holds(self, directory: str) -> bool:
        """Tell whether a directory is the stay's own, or a folder of the same repository below it."""
        own, other = Path(self.directory or ""), Path(directory)
        return bool(self.directory) and other.is_relative_to(own) and top_of(other) == top_of(own)


@dataclass(frozen=True, kw_only=True)
class HookLocation:
    """A location says where a conversation was running when one of its hooks ran."""

    stay: Stay
    at_ns: int
    # The hook's event, as Claude Code spells it.
    event: str = ""
    # Why a session started, as Claude Code spells it, such as `startup` or `resume`.
    source: str = ""
    # The worklet was opened for this agent, so the stay begins and ends with it.
    has_own_worklet: bool = False

    @property
    def starts_session(self) -> bool:
        return self.event == "SessionStart" and self.source != "compact"

    @property
    def has_history(self) -> bool:
        """Tell whether the session continues a conversation that already has earlier turns."""
        return self.event == "SessionStart" and self.source not in ("", "startup", "new", "clear")


def after(location: HookLocation, stays: Sequence[Stay]) -> list[Stay]:
    """Return a conversation's stays as they are after one more hook."""
    new_stay = replace(location.stay, since_ns=location.at_ns)
    if new_stay.work and not location.has_own_worklet:
        lag_ns = _LAG_NS if location.event == "UserPromptSubmit" else 0
        new_stay = replace(new_stay, heard_ns=location.at_ns + lag_ns)
    else:
        new_stay = replace(new_stay, process=None)
    if not stays:
        return _first_stays(location, new_stay)
    *earlier_stays, last_stay = stays
    new_stay = replace(new_stay, since_ns=max(new_stay.since_ns, last_stay.since_ns))
    is_another_run = (last_stay.work and location.starts_session) or last_stay.until_ns not in (None, new_stay.until_ns)
    if last_stay.readers != new_stay.readers or is_another_run:
        return [*earlier_stays, last_stay.ended(), new_stay][-_MOST_STAYS:]
    new_stay = replace(new_stay, process=last_stay.process if new_stay.process in (None, GONE) else new_stay.process)
    # The readers are the same. Extend the last stay, unless the conversation has moved to another directory.
    if (last_stay.project, last_stay.directory) == (new_stay.project, new_stay.directory):
        return [*earlier_stays, replace(new_stay, since_ns=last_stay.since_ns)]
    return [*earlier_stays, replace(last_stay, heard_ns=None, process=None), new_stay][-_MOST_STAYS:]


def _first_stays(location: HookLocation, new: Stay) -> list[Stay]:
    if location.has_history:
        # The conversation was resumed, and only its transcript can say in which projects the earlier part took place.
        return [Stay(user=new.user, directory=None if new.directory is None else ""), new]
    # The stay covers the whole conversation, unless the conversation may have begun privately before it joined the
    # work. In that case the stay reaches back only far enough to include the prompt that ran this hook.
    if not new.work or location.has_own_worklet or (location.starts_session and location.source):
        return [replace(new, since_ns=0)]
    return [replace(new, since_ns=location.at_ns - _LEAD_NS)]
