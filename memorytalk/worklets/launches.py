"""Turn a worklet's URI into a running program, and manage its directory, its key and its files.

A *worklet* is an agent, a shell or a web page that is open in a *work*, which is one task. A worklet's *key* is the
token with which its program calls the server. A *host* is another machine, reached over SSH.
"""

import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memorytalk.agents import known_agents
from memorytalk.base.actor import Actor
from memorytalk.base.phrases import Phrase
from memorytalk.errors import HostUnreachable, Invalid, NotFound
from memorytalk.users.keys import Keys
from memorytalk.worklets.machines.hosts import Hosts
from memorytalk.worklets.schemes import Page, Program
from memorytalk.worklets.uris import Uri
from memorytalk.worklets.worktrees.setup import WorktreeSetup
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.projects import Projects
from memorytalk.works.tables import WorkletRecord


class Launches:
    def __init__(
        self, hosts: Hosts, keys: Keys, worktrees: Worktrees, worktree_setup: WorktreeSetup, projects: Projects
    ) -> None:
        self.worktree_setup, self._projects = worktree_setup, projects
        self.hosts, self._keys, self.worktrees = hosts, keys, worktrees

    def validate_uri(self, uri: Uri, host: str | None, *, needs_terminal: bool, worktree: bool) -> Path | None:
        """Raise any error that opening the URI would, leaving nothing behind.

        Return the directory that the program would run in, or None for a web page or a program on a host.
        """
        if worktree and host:
            raise Invalid(
                Phrase("worklet.no_worktree_on_host", "A worklet on a host cannot have a worktree made for it."),
                hint="Make one there with `git worktree add`, and open that directory.",
            )
        # Planning validates the URI, but may write files, so use a throwaway id and remove its files afterwards.
        launcher, temporary_id = self.hosts.launcher(host), f"validation-{secrets.token_hex(8)}"
        try:
            plan = launcher.plan(uri, temporary_id)
        finally:
            launcher.remove_files(temporary_id)
        if isinstance(plan, Page):
            if needs_terminal or worktree or host:
                raise Invalid(
                    Phrase("worklet.web_page_takes_no_options", "A web page takes no prompt, worktree or host."),
                    hint="Open an agent or a shell.",
                )
        elif worktree:
            self.worktrees.check(plan.cwd)
        return None if host or isinstance(plan, Page) else plan.cwd

    def plan(self, work: str, worklet: str, uri: Uri, host: str | None, *, worktree: bool, by: Actor) -> Program | Page:
        """Return what to run or show for a URI. With `worktree`, first create and set up the work's worktree."""
        plan = self.hosts.launcher(host).plan(uri, worklet)
        if isinstance(plan, Page) or host:
            return plan
        self.worktrees.refuse_if_in_another_home(plan.cwd)
        if not worktree:
            return plan
        folder = self.worktrees.ensure(work, plan.cwd, base=self._projects.get(self._projects.at(plan.cwd)).base)
        self.worktree_setup.require(work, for_agent=uri.scheme in known_agents(), by=by)
        return replace(plan, cwd=folder)

    def plan_again(self, record: WorkletRecord, conversation: str | None, by: Actor) -> Program | Page:
        """Plan a restart in the worklet's former directory, recreating its worktree if that was removed."""
        directory_existed = bool(record.host or not record.cwd or Path(record.cwd).exists())
        self.worktrees.restore(record.work)
        if not directory_existed:
            self.worktree_setup.require(record.work, for_agent=record.scheme in known_agents(), by=by)
        plan = self.hosts.launcher(record.host).plan(Uri.parse(record.uri), record.id, conversation)
        return replace(plan, cwd=Path(record.cwd)) if record.cwd and isinstance(plan, Program) else plan

    def start(self, record: WorkletRecord, program: Program, by: Actor) -> None:
        """Issue the worklet's key and start its program. Environment variables pass it the key and the worklet's id."""
        launcher = self.hosts.launcher(record.host)
        key = self._keys.issue(by.name, "worklet", work=record.work, worklet=record.id)
        variables = {"WORK": record.work, "WORKLET": record.id, "USER": by.name, "TOKEN": key.token}
        if by.is_agent:  # Without this, an agent could open a shell and be taken for a person there.
            variables["AGENT"] = by.program
        try:
            if record.ended_at:
                launcher.machine.tmux.kill(record.id)  # A crash during an earlier restart may have left a session.
            launcher.start(record.id, program, {f"MEMORY_TALK_{name}": value for name, value in variables.items()})
        except BaseException:
            self._keys.revoke_where(lambda other: other.id == key.id)
            raise

    def stop(self, record: WorkletRecord) -> None:
        """Kill the program and revoke its key. On an unreachable host, the program is killed once the host is back."""
        with suppress(HostUnreachable):
            self.hosts.launcher(record.host).machine.tmux.kill(record.id)
        self._keys.revoke_where(lambda key: key.worklet == record.id)

    def remove_files(self, worklet: str, host: str | None) -> None:
        self.hosts.local.remove_files(worklet)
        if host:
            with suppress(HostUnreachable, NotFound):
                self.hosts.launcher(host).remove_files(worklet)

    def prompt_file(self, worklet: str) -> Path:
        """Return the file that holds a pending first prompt.

        The prompt is not stored in the database, because it may contain a secret and a database retains deleted bytes.
        """
        return self.hosts.local.folder_of(worklet) / "first-prompt.txt"
