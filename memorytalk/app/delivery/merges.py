"""Run the project's check before a work is finished or merged, and merge the work's change.

A work is one task, with its own git worktree. The check is the project's test command. A trial merge builds the merged
commit without moving the base branch. To insist is to merge despite an objection such as a failed check.
"""

from dataclasses import dataclass, field, replace
from itertools import takewhile
from threading import Event, Thread

from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.base.background import NamedLocks, in_background
from memorytalk.base.git import Git
from memorytalk.base.permissions import Permission, may
from memorytalk.base.phrases import Phrase
from memorytalk.base.quotes import quoted
from memorytalk.base.values.delivery import Progress, Run
from memorytalk.base.values.works import WorkMerge
from memorytalk.errors import Busy, Conflict, Forbidden, Unsafe
from memorytalk.knowledge.approval.rules import Rules
from memorytalk.users.accounts import Accounts
from memorytalk.worklets.worktrees.checkouts import Worktree
from memorytalk.worklets.worktrees.checks import Checker
from memorytalk.worklets.worktrees.layout import common_directory
from memorytalk.worklets.worktrees.merger import MergeTerms, how_to_insist
from memorytalk.worklets.worktrees.merges import WorktreeMerges
from memorytalk.worklets.worktrees.publisher import Publisher
from memorytalk.worklets.worktrees.runs import CHECKS, Runs, output_tail
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.projects import Projects
from memorytalk.works.tree import Works

# An agent may try this many times in a row to finish a work whose check fails.
_TRIES_AT_FINISH = 3
_WAIT_SECONDS_AT_FINISH = 45  # Agents give up on a tool call after a minute.


@dataclass(frozen=True)
class WorkDelivery:
    _works: Works
    _worktrees: Worktrees
    _merges: WorktreeMerges
    _projects: Projects
    _runs: Runs
    _checker: Checker
    _publisher: Publisher
    _rules: Rules
    _accounts: Accounts
    _merge_queues: NamedLocks = field(default_factory=NamedLocks)
    # This maps each work that an agent is trying to finish to the thread that runs its check.
    _finishing: dict[str, Thread] = field(default_factory=dict)
    # This maps the cancellation event of each merge in progress to its work.
    _merging: dict[Event, str] = field(default_factory=dict)

    def progress(self, work: str) -> Progress:
        """Return the state of a work's set-up, its latest check and its pull request."""
        check = self._runs.latest(work, CHECKS)
        return Progress(
            setup=self._runs.latest(work, ["setup"]),
            check=check,
            check_is_current=check is not None and self._checker.current(work) is not None,
            has_check=self._checker.place_of(work) is not None,
            published=self._publisher.of(work),
        )

    def require_passing(self, work: str, *, by: Actor) -> None:
        """Raise unless the project's check passes on the work's files. An agent needs this to finish a work as done."""
        if self._checker.place_of(work) is None:
            return
        # The check runs on a thread that outlasts this call, so that the agent's next try can wait for the same run.
        if work not in self._finishing:
            if (current_run := self._checker.current(work)) and current_run.status == "passed":
                return
            self._refuse_after_many_tries(work)
            self._finishing[work] = in_background(f"checking {work}", lambda: self._checker.run(work, "finish", by=by))
        thread = self._finishing[work]
        thread.join(_WAIT_SECONDS_AT_FINISH)
        if thread.is_alive():
            raise Busy(
                Phrase("finish.check_running", "Not finished: the project's check is still running."),
                hint="Change nothing, and finish again.",
            )
        self._finishing.pop(work, None)
        if (run := self._runs.latest(work, ["finish"])) and run.status != "passed":
            if self._failed_tries(work) == _TRIES_AT_FINISH:
                self._works.alert(
                    work,
                    Phrase("news.cannot_finish", "cannot finish: its check has failed {} times.", _TRIES_AT_FINISH),
                    by=SYSTEM,
                )
            raise Conflict(
                Phrase("finish.check_failed", "Not finished: the check failed.\n{}\n", quoted(output_tail(run))),
                hint="Mend that, and finish again.",
            )
        # The check did not fail, but its result counts only if the files have not changed since it started.
        if self._checker.current(work) is None:
            raise Conflict(
                Phrase("finish.files_changed", "Not finished: the files changed while they were checked."),
                hint="Finish again.",
            )

    def merge(self, ref: str, *, insist: bool = False, rev: str | None = None, by: Actor) -> WorkMerge:
        """Merge a work into its base branch. If the project has a check, the merged result must pass it first."""
        work = self._works.get(ref).id
        worktree = self._worktrees.get_own(work)
        self._require_right_to_merge(work, worktree, by)
        terms = replace(self.terms(worktree, insist, by), rev=rev)
        cancelled = Event()
        self._merging[cancelled] = work
        try:
            if self._checker.command_for(worktree):
                return self._check_and_merge(work, worktree, terms, cancelled)
            return self._merges.merge(work, terms, approve=lambda _: self._end_cancellation_window(cancelled))
        finally:
            self._merging.pop(cancelled, None)

    def cancel_merge(self, work: str, *, by: Actor) -> bool:
        """Stop the work's merges, and their checks. Return False if there is none that can still be stopped."""
        self._require_right_to_merge(work, self._worktrees.get_own(work), by)
        # Only a merge whose entry this call pops can still be cancelled: see `_end_cancellation_window`.
        cancellations = [
            event
            for event, merged_work in list(self._merging.items())
            if merged_work == work and self._merging.pop(event, "")
        ]
        for event in cancellations:
            event.set()
        return bool(cancellations)

    def _end_cancellation_window(self, cancelled: Event) -> None:
        """Make the merge impossible to cancel, or raise if it has been cancelled.

        Both this method and `cancel_merge` pop the merge's entry, so only one of them can succeed.
        """
        if self._merging.pop(cancelled, None) is None:
            raise _cancellation()

    def _check_and_merge(self, work: str, worktree: Worktree, terms: MergeTerms, cancelled: Event) -> WorkMerge:
        by, git = terms.by, Git(worktree.repository)
        may_override = terms.insist and may(by, Permission.INSIST)
        check_runs: list[Run] = []

        def check(commit: str) -> None:
            # The same files are not checked twice.
            if check_runs and check_runs[-1].tree == git.run("rev-parse", f"{commit}^{{tree}}"):
                return
            if not cancelled.is_set():
                check_runs.append(
                    self._checker.check_merged(work, commit, rerun=not may_override, stop=cancelled, by=by)
                )
            if cancelled.is_set():
                raise _cancellation()
            if check_runs[-1].status != "passed" and not may_override:
                raise Unsafe(
                    Phrase(
                        "merge.check_failed",
                        "The merged result fails the check. Nothing was changed.\n{}\n",
                        output_tail(check_runs[-1]),
                    ),
                    hint=f"Mend that. {how_to_insist(by)}",
                )

        def approve(commit: str) -> None:
            check(commit)  # A git hook may have rewritten files since the trial.
            self._end_cancellation_window(cancelled)

        with self._merge_queues.held(str(common_directory(worktree.repository))):
            # The check may take long, so it runs on a trial merge, while the work is not locked.
            if (trial := self._merges.try_merge(work, terms)).commit:
                check(trial.commit)
            merged = self._merges.merge(work, terms, trial=trial, approve=approve)
        if not check_runs:
            return merged
        run = check_runs[-1] if check_runs[-1].status == "passed" else self._runs.override(check_runs[-1], by=by)
        return replace(merged, check=run.status)

    def _failed_tries(self, work: str) -> int:
        """Count the latest consecutive failures of the check at finishing. A check run on request resets the count."""
        latest = self._runs.of(work, CHECKS, limit=_TRIES_AT_FINISH)
        return len(list(takewhile(lambda run: (run.kind, run.status) == ("finish", "failed"), latest)))

    def _refuse_after_many_tries(self, work: str) -> None:
        if self._failed_tries(work) == _TRIES_AT_FINISH:
            raise Conflict(
                Phrase(
                    "finish.too_many_failures",
                    "Not finished: the check has failed {} times, and the work's manager has been told.",
                    _TRIES_AT_FINISH,
                ),
                hint="Stop here and say what is in the way, or finish as dropped.",
            )

    def _require_right_to_merge(self, work: str, worktree: Worktree, by: Actor) -> None:
        project = self._projects.get(self._projects.at(worktree.repository))
        target_work = self._worktrees.work_on(worktree.base_branch)
        # An agent may merge into the branch of its own work or of one below it. For a branch that belongs to no work,
        # the project's setting decides.
        agent_may_merge = target_work in self._works.subtree(by.work or "") if target_work else project.agents_merge
        if not (agent_may_merge or may(by, Permission.MERGE_ANYWHERE)):
            other_way = "" if target_work else f", or to run `memory.talk project set {project.name} --agents-merge`"
            raise Forbidden(
                Phrase("merge.agent_not_allowed", "An agent may not merge {} into {}.", work, worktree.base_branch),
                hint=f"Ask a person to merge it{other_way}.",
            )

    def terms(self, worktree: Worktree, insist: bool, by: Actor) -> MergeTerms:
        """Return what a merge or a push needs to know: who asks for it, the project's rules, and users' emails."""
        emails = {user.name: user.email for user in self._accounts.all()}
        rules = self._rules.of(self._projects.at(worktree.repository))
        return MergeTerms(by, insist, rules=rules, person=lambda name: Actor(name, emails.get(name, "")))


def _cancellation() -> Conflict:
    return Conflict(
        Phrase("merge.cancelled", "The merge was cancelled. Nothing was changed."),
        hint="Merge again when you are ready.",
    )
