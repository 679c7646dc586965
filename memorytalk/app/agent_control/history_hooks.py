"""Look up an agent's prompts and edits in git's history, to warn it of undoing a fix or naming removed code.

Lookups run in the background. A hook waits for them only briefly, and a result that comes too late is reported by a
later hook. A session here is a main conversation together with its subagents.
"""

import logging
import threading
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from subprocess import CompletedProcess
from typing import IO

from pydantic import TypeAdapter, ValidationError

from memorytalk.agents.events import Event, HookCall
from memorytalk.app.agent_control.files import AgentCheckout
from memorytalk.base.default_branch import DefaultBranch, newest
from memorytalk.base.file_edits import Edit
from memorytalk.base.git import Git, branch_ref
from memorytalk.base.history.commits import offline
from memorytalk.base.history.lookups import GIT_SECONDS, Lookups, Start
from memorytalk.base.history.removals import FEW_COMMITS, IndexBehind
from memorytalk.base.prompts import is_from_a_person
from memorytalk.base.values.history import HistoryFinding
from memorytalk.errors import MemoryTalkError
from memorytalk.knowledge.briefing.context_injection import HookReply
from memorytalk.knowledge.briefing.history_notes import Findings, HistoryNotes
from memorytalk.knowledge.briefing.receipts import Receipts, Recipient
from memorytalk.knowledge.briefing.turns import Turn
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.projects import Projects

log = logging.getLogger(__name__)

# A hook waits at most this long for its lookups.
_WAIT_SECONDS = 0.6
# A hook stops waiting this long before its deadline, to leave time for the reply.
_SPARE_SECONDS = 0.2
# With more commits than this, a lookup would noticeably delay the agent, so the hook after an edit does not wait.
_SMALL_HISTORY = 200
# In a large history a lookup starts this much later, so that it does not compete for the interpreter with the hooks
# before and after the edit.
_LAG_SECONDS = 0.15
_MAX_SESSIONS = 2000
_MAX_LOOKUPS = 100
# With fewer tokens than this left in a reply's budget, findings wait for the next hook.
_MIN_TOKENS = 600
_DAY_SECONDS = 86_400
_SENT_FINDINGS = TypeAdapter(list[Findings])


@dataclass(eq=False)
class PendingLookup:
    """A lookup is pending, whether it has finished or not, until the agent has been given its result."""

    answer: Future[list[Findings]]
    # The result is for this conversation. A subagent has its own, with the id `PARENT/SUBAGENT`.
    conversation: str
    # A lookup about an edit starts before the edit is made, and must not be reported unless the edit succeeds. Until
    # then, this is the edit's hash. Otherwise it is None.
    awaited_edit: int | None = None


@dataclass
class ConversationLookups:
    """A conversation and its subagents share one list of pending lookups, which lasts across prompts."""

    # This is when the conversation began, in seconds since 1970.
    began: int
    # This has each repository's state at the conversation's start, to tell the agent's own commits from other people's.
    starts: dict[Path, Start] = field(default_factory=dict)
    lookups: list[PendingLookup] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class StoppableGit(Git):
    """This runs no more git commands once the server is stopping, so that a long lookup cannot delay the stop."""

    stopping: threading.Event

    def attempt(self, *arguments: str | Path, feed: str = "", into: IO[bytes] | None = None) -> CompletedProcess[bytes]:
        if self.stopping.is_set():
            raise CancelledError
        return super().attempt(*arguments, feed=feed, into=into)


class HistoryHooks:
    def __init__(
        self, notes: HistoryNotes, receipts: Receipts, projects: Projects, worktrees: Worktrees, cache_folder: Path
    ) -> None:
        self._notes, self._receipts, self._projects, self._worktrees = notes, receipts, projects, worktrees
        self._cache_folder = cache_folder
        # Lookups of removed names have their own threads, since the first such lookup may index the whole history.
        self._name_pool = ThreadPoolExecutor(2, "history of names")
        self._fix_pool = ThreadPoolExecutor(2, "history of fixes")
        self._prompt_pool = ThreadPoolExecutor(2, "history of prompts")
        self._sessions: OrderedDict[tuple[str, str], ConversationLookups] = OrderedDict()
        # For each project, this says whether its history is large.
        self._is_large: dict[str | None, bool] = {}
        self._lock = threading.RLock()
        self._closing = threading.Event()

    def close(self) -> None:
        self._closing.set()
        for pool in (self._prompt_pool, self._fix_pool, self._name_pool):
            pool.shutdown(cancel_futures=True)

    def start_lookups(
        self, call: HookCall, recipient: Recipient, checkout: Callable[[], AgentCheckout | None]
    ) -> list[PendingLookup]:
        """Start the lookups that an event calls for, and return those that its hook should wait for."""
        session = self._session(recipient)
        self._add_laptop_findings(call, recipient, session)
        if call.top:  # Only a laptop's hook sends `top`, and a laptop looks up its own history.
            return []
        if call.event in (Event.SESSION_START, Event.PROMPT):
            # Even with no prompt, this notes where the session starts and how large the history is.
            prompt = call.prompt if is_from_a_person(call.prompt) else ""
            job = partial(self._look_up_prompt, prompt, checkout, recipient, session)
            prompt_lookup = self._start(self._prompt_pool if prompt else self._fix_pool, job, recipient, session)
            return [prompt_lookup] if prompt else []
        if not (edits := tuple(edit for edit in call.tool.edits if edit.old != edit.new)):
            return []
        edit_hash = hash((call.directory, edits))
        has_large_history = self._is_large.get(recipient.project)
        not_before = time.monotonic() + (_LAG_SECONDS if has_large_history else 0)
        with self._lock:
            edit_lookups = [each for each in session.lookups if each.awaited_edit == edit_hash]
            if not edit_lookups and call.event in (Event.BEFORE_TOOL, Event.AFTER_TOOL):
                for pool, ask in ((self._fix_pool, Lookups.undone_by), (self._name_pool, Lookups.named_by)):
                    job = partial(self._look_up_edits, ask, edits, call.directory or "", checkout, recipient, session)
                    edit_lookups.append(
                        self._start(pool, partial(self._run_later, not_before, job), recipient, session, edit_hash)
                    )
            # The results are reported only once the edit has succeeded.
            if call.event != Event.AFTER_TOOL:
                return []
            for lookup in edit_lookups:
                lookup.conversation = recipient.conversation
                lookup.awaited_edit = None
        return [] if has_large_history else edit_lookups

    def wait_for(self, lookups: Sequence[PendingLookup], deadline: float | None) -> None:
        seconds = _WAIT_SECONDS if deadline is None else min(_WAIT_SECONDS, deadline - _SPARE_SECONDS - time.time())
        if lookups and seconds > 0:
            wait([lookup.answer for lookup in lookups], seconds)

    def due(self, user: str, conversation: str) -> list[PendingLookup]:
        """Return the lookups, finished or not, that have yet to be reported to a conversation and its subagents."""
        with self._lock:
            session = self._sessions.get((user, conversation.partition("/")[0]))
            return [each for each in session.lookups if each.awaited_edit is None] if session else []

    def add_to(self, reply: HookReply, turn: Turn, event: Event) -> list[PendingLookup]:
        """Add the results of finished lookups to a reply. Return those lookups, to `forget` once the reply is sent."""
        conversation = turn.recipient.conversation
        answered: list[PendingLookup] = []
        for lookup in self.due(turn.recipient.user, conversation):
            # A result that came too late for a subagent is given to its parent, at the parent's next stop or prompt.
            is_for_this_conversation = lookup.conversation == conversation or not event.is_within_turn
            if is_for_this_conversation and lookup.answer.done() and not lookup.answer.cancelled():
                for findings in filter(lambda each: each.found, lookup.answer.result()):
                    if reply.room < _MIN_TOKENS:
                        return answered
                    if (brief := self._notes.brief(findings, conversation, reply.items)).text not in turn.unrecorded:
                        reply.add("history", brief)
                answered.append(lookup)
        return answered

    def forget(self, recipient: Recipient, lookups: Sequence[PendingLookup]) -> None:
        with self._lock:
            session = self._session(recipient)
            session.lookups = [each for each in session.lookups if each not in lookups]

    def _session(self, recipient: Recipient) -> ConversationLookups:
        key = recipient.user, recipient.main_conversation
        with self._lock:
            if key not in self._sessions:
                # The conversation may be older than this server process, so its start is taken from its first receipt
                # (a record of what its agent was given) of the last day.
                now = int(time.time())
                began = self._receipts.first_since(recipient.main_conversation, now - _DAY_SECONDS) or now
                self._sessions[key] = ConversationLookups(began=began)
                if len(self._sessions) > _MAX_SESSIONS:
                    self._sessions.popitem(last=False)
            self._sessions.move_to_end(key)
            return self._sessions[key]

    def _start(
        self,
        pool: ThreadPoolExecutor,
        job: Callable[[], list[Findings]],
        recipient: Recipient,
        session: ConversationLookups,
        awaited_edit: int | None = None,
    ) -> PendingLookup:
        return self._add_lookup(
            session, PendingLookup(pool.submit(_logging_errors, job), recipient.conversation, awaited_edit)
        )

    def _run_later(self, not_before: float, job: Callable[[], list[Findings]]) -> list[Findings]:
        self._closing.wait(not_before - time.monotonic())
        return job()

    def _add_lookup(self, session: ConversationLookups, lookup: PendingLookup) -> PendingLookup:
        with self._lock:
            session.lookups.append(lookup)
            if len(session.lookups) > _MAX_LOOKUPS:
                dropped = next(filter(_found_nothing, session.lookups), session.lookups[0])
                session.lookups.remove(dropped)
                dropped.answer.cancel()
        return lookup

    def _add_laptop_findings(self, call: HookCall, recipient: Recipient, session: ConversationLookups) -> None:
        """Store the findings that a laptop's hook sent, as a lookup that has already finished."""
        if call.findings and recipient.project:
            with suppress(ValidationError):
                sent = _SENT_FINDINGS.validate_python(
                    [{**each, "project": recipient.project} for each in call.findings]
                )
                answer: Future[list[Findings]] = Future()
                answer.set_result(sent)
                self._add_lookup(session, PendingLookup(answer, recipient.conversation))

    def _look_up_prompt(
        self,
        prompt: str,
        find_checkout: Callable[[], AgentCheckout | None],
        recipient: Recipient,
        session: ConversationLookups,
    ) -> list[Findings]:
        if (checkout := find_checkout()) is None or not self._notes.is_wanted(checkout.project):
            return []
        lookups = self._lookups(checkout, checkout.top, recipient, session)
        if not lookups or not prompt:
            return []

        def find(at_most: int | None = None) -> list[Findings]:
            return [Findings(checkout.project, lookups.named_in_prompt(prompt, at_most=at_most), in_prompt=True)]

        try:
            return find(at_most=FEW_COMMITS)
        except IndexBehind:  # The hook does not wait for indexing. A later hook reports the result.
            self._start(self._name_pool, find, recipient, session)
            return []

    def _look_up_edits(
        self,
        ask: Callable[[Lookups, list[Edit]], list[HistoryFinding]],
        edits: Sequence[Edit],
        directory: str,
        find_checkout: Callable[[], AgentCheckout | None],
        recipient: Recipient,
        session: ConversationLookups,
    ) -> list[Findings]:
        if (checkout := find_checkout()) is None:
            return []
        edits_by_top: dict[Path, list[Edit]] = defaultdict(list)
        for edit in edits:
            for top, file in checkout.without_other_projects().located([edit.file], directory):
                if self._notes.is_wanted(checkout.project, file.path):
                    edits_by_top[top].append(replace(edit, file=file.path))
        return [
            Findings(checkout.project, ask(lookups, checkout_edits))
            for top, checkout_edits in edits_by_top.items()
            if (lookups := self._lookups(checkout, top, recipient, session))
        ]

    def _lookups(
        self, checkout: AgentCheckout, top: Path, recipient: Recipient, session: ConversationLookups
    ) -> Lookups | None:
        if (folder := self._repository(checkout, top)) is None:
            return None
        git = StoppableGit(**vars(offline(folder, GIT_SECONDS)), stopping=self._closing)
        if git.folder not in session.starts:
            start = Start.at(git, session.began)
            commit_count = git.run(
                "rev-list", "--count", f"--max-count={_SMALL_HISTORY + 1}", "--ignore-missing", "HEAD", "--"
            )
            self._is_large[checkout.project] = int(commit_count) > _SMALL_HISTORY
            session.starts.setdefault(git.folder, start)
        last_of_others = partial(self._last_commit_of_others, recipient.work, session.starts[git.folder])
        return Lookups(git, self._cache_folder, last_of_others)

    def _last_commit_of_others(self, work: str | None, start: Start, git: Git) -> str | None:
        """Return the newest commit that is not the agent's own. All commits on its work's branch count as its own."""
        worktree = self._worktrees.find(work) if work else None
        if worktree and worktree.path.resolve() == git.folder:
            return git.ask("merge-base", "HEAD", branch_ref(worktree.base_branch))
        return start.last_commit_of_others(git)

    def _repository(self, checkout: AgentCheckout, top: Path) -> Path | None:
        """Return the repository whose history to read. For an agent on a host, that is the server's own clone."""
        if checkout.is_on_server:
            return top if (top / ".git").exists() else None
        branch = newest(map(DefaultBranch, self._projects.clones_of(checkout.project)))
        return branch.git.folder if branch else None


def _found_nothing(lookup: PendingLookup) -> bool:
    answer = lookup.answer
    return answer.done() and not answer.cancelled() and not any(each.found for each in answer.result())


def _logging_errors(job: Callable[[], list[Findings]]) -> list[Findings]:
    """Run a lookup, and return no findings if it fails, so that the agent still gets the rest of the hook's reply."""
    try:
        with suppress(CancelledError):
            return job()
    except MemoryTalkError as error:
        log.warning("The history could not be looked up. %s", error.message)
    except Exception:
        log.exception("A lookup in the history failed")
    return []
