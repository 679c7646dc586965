"""From a URI to a running program: its plan, its directory, its key and its files."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from memorytalk.actor import Actor
from memorytalk.errors import Invalid
from memorytalk.users.keys import Keys
from memorytalk.worklets.launcher import Launcher
from memorytalk.worklets.schemes import Opening, Page, Program
from memorytalk.worklets.uris import Uri
from memorytalk.works.worktrees import Worktrees


class Launching:
    def __init__(self, launcher: Launcher, keys: Keys, worktrees: Worktrees, workspace: Path) -> None:
        self._launcher, self._keys, self._worktrees, self._workspace = launcher, keys, worktrees, workspace
        self.schemes, self.tmux, self.page_url = launcher.schemes, launcher.tmux, launcher.page_url

    def rehearse(self, uri: Uri, *, needs_terminal: bool, worktree: bool) -> None:
        """Raise whatever opening it would, and leave nothing behind."""
        with tempfile.TemporaryDirectory() as folder:
            plan = self._plan(uri, Path(folder), None)
        if isinstance(plan, Page):
            if needs_terminal or worktree:
                raise Invalid("A web page takes no prompt and no worktree.", hint="Open an agent or a shell.")
        elif worktree:
            self._worktrees.check(plan.cwd)

    def plan(self, work: str, worklet: str, uri: Uri, *, worktree: bool) -> Program | Page:
        plan = self._plan(uri, self._launcher.folder_of(worklet), None)
        return (
            replace(plan, cwd=self._worktrees.ensure(work, plan.cwd))
            if worktree and isinstance(plan, Program)
            else plan
        )

    def plan_again(self, record: Any, conversation: str | None) -> Program | Page:
        """In the directory that it had, which may be a worktree that was tidied away."""
        self._worktrees.restore(record.work)
        plan = self._plan(Uri.parse(record.uri), self._launcher.folder_of(record.id), conversation)
        return replace(plan, cwd=Path(record.cwd)) if isinstance(plan, Program) else plan

    def start(self, record: Any, program: Program, by: Actor) -> None:
        key = self._keys.issue(by.name, "worklet", work=record.work, worklet=record.id)
        identity = {"WORK": record.work, "WORKLET": record.id, "USER": by.name, "TOKEN": key.token}
        try:
            if record.ended_at:
                self.tmux.kill(record.id)  # In case a crash left its last start half recorded.
            self._launcher.start(record.id, program, {f"MEMORY_TALK_{name}": value for name, value in identity.items()})
        except BaseException:
            self._keys.revoke_where(lambda other: other.id == key.id)
            raise

    def stop(self, worklet: str) -> None:
        self.tmux.kill(worklet)
        self._keys.revoke_where(lambda key: key.worklet == worklet)

    def remove_files(self, worklet: str) -> None:
        shutil.rmtree(self._launcher.folder_of(worklet), ignore_errors=True)

    def prompt_file(self, worklet: str) -> Path:
        """Not a column: a prompt may hold a secret, and a database keeps deleted bytes."""
        return self._launcher.folder_of(worklet) / "first-prompt.txt"

    def _plan(self, uri: Uri, folder: Path, resume: str | None) -> Program | Page:
        plan = self.schemes.serving(uri.scheme).open(Opening(uri, self._workspace, folder, resume))
        if isinstance(plan, Program):
            self._launcher.check(plan)
        return plan
