"""From a URI to a running program: its plan, its directory, its key and its files."""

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

    def rehearse(self, uri: Uri, host: str | None, *, needs_terminal: bool, worktree: bool) -> Path | None:
        """Raise whatever opening it would, and leave nothing behind. Gives its directory, if that is local."""
        if worktree and host:
            raise Invalid(
                Phrase("worklet.no_worktree_on_host", "A worklet on a host cannot have a worktree made for it."),
                hint="Make one there with `git worktree add`, and open that directory.",
            )
        launcher, stand_in = self.hosts.launcher(host), f"rehearsal-{secrets.token_hex(8)}"
        try:
            plan = launcher.plan(uri, stand_in)
        finally:
            launcher.remove_files(stand_in)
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
        plan = self.hosts.launcher(host).plan(uri, worklet)
        if isinstance(plan, Page) or host:
            return plan
        self.worktrees.refuse_if_anothers(plan.cwd)
        if not worktree:
            return plan
        folder = self.worktrees.ensure(work, plan.cwd, base=self._projects.get(self._projects.at(plan.cwd)).base)
        self.worktree_setup.require(work, for_agent=uri.scheme in known_agents(), by=by)
        return replace(plan, cwd=folder)

    def plan_again(self, record: WorkletRecord, conversation: str | None, by: Actor) -> Program | Page:
        """In the directory that it had, which may be a worktree that was tidied away."""
        was_there = bool(record.host or not record.cwd or Path(record.cwd).exists())
        self.worktrees.restore(record.work)
        if not was_there:
            self.worktree_setup.require(record.work, for_agent=record.scheme in known_agents(), by=by)
        plan = self.hosts.launcher(record.host).plan(Uri.parse(record.uri), record.id, conversation)
        return replace(plan, cwd=Path(record.cwd)) if record.cwd and isinstance(plan, Program) else plan

    def start(self, record: WorkletRecord, program: Program, by: Actor) -> None:
        launcher = self.hosts.launcher(record.host)
        key = self._keys.issue(by.name, "worklet", work=record.work, worklet=record.id)
        identity = {"WORK": record.work, "WORKLET": record.id, "USER": by.name, "TOKEN": key.token}
        if by.is_agent:  # Or it could open a shell, and pass for a person there.
            identity["AGENT"] = by.program
        try:
            if record.ended_at:
                launcher.machine.tmux.kill(record.id)  # In case a crash left its last start half recorded.
            launcher.start(record.id, program, {f"MEMORY_TALK_{name}": value for name, value in identity.items()})
        except BaseException:
            self._keys.revoke_where(lambda other: other.id == key.id)
            raise

    def stop(self, record: WorkletRecord) -> None:
        """On a host that cannot be reached, the program is ended at the next look."""
        with suppress(HostUnreachable):
            self.hosts.launcher(record.host).machine.tmux.kill(record.id)
        self._keys.revoke_where(lambda key: key.worklet == record.id)

    def remove_files(self, worklet: str, host: str | None) -> None:
        self.hosts.local.remove_files(worklet)
        if host:
            with suppress(HostUnreachable, NotFound):
                self.hosts.launcher(host).remove_files(worklet)

    def prompt_file(self, worklet: str) -> Path:
        """Not a column: a prompt may hold a secret, and a database keeps deleted bytes."""
        return self.hosts.local.folder_of(worklet) / "first-prompt.txt"
