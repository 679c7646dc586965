"""Resolve the paths in an agent's tool calls to files of projects."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from memorytalk.agents.events import HookCall
from memorytalk.base import limits
from memorytalk.base.file_edits import Edit
from memorytalk.base.on_host.system import System
from memorytalk.base.repositories import identify_with
from memorytalk.base.text import decode, printable, tidy
from memorytalk.knowledge.briefing.turns import ProjectFile
from memorytalk.worklets.machines.hosts import Hosts
from memorytalk.works.projects import Projects

# An edited file's path is stored as a key, and PostgreSQL cannot index a much longer one.
_PATH_BYTES = 2000


@dataclass(frozen=True)
class AgentCheckout:
    """An agent works in a git checkout, which may be on the server, on an SSH host or on a user's laptop."""

    # This is the checkout's top folder.
    top: Path
    project: str
    # This returns the project of another checkout, given its top folder, or None if it is unknown.
    project_at: Callable[[Path], str | None]
    # This reads files on the agent's machine. It is None for a laptop, whose files the server cannot reach.
    system: System | None
    # A laptop's hook sends the top folders of the checkouts that contain the edited files.
    sent_tops: Sequence[str] = ()
    # A laptop's hook sends the text that the edit would replace.
    sent_text: str = ""
    is_on_server: bool = False

    @classmethod
    def on_laptop(cls, call: HookCall, project: str) -> "AgentCheckout":
        return cls(
            top=Path(call.top),
            project=project,
            project_at=lambda _top: project,
            system=None,
            sent_tops=call.other_tops,
            sent_text=call.file_text,
        )

    @classmethod
    def around(
        cls, directory: Path, project: str | None, host: str | None, hosts: Hosts, projects: Projects
    ) -> "AgentCheckout | None":
        """Return the checkout that contains `directory`, or None if it has no project.

        `project` is the project that the agent started in. The agent may since have moved to another project.
        """
        machine = hosts.launcher(host).machine
        ((real_path, git_top),) = machine.system.working_folders([str(directory)])
        top = Path(git_top or real_path)

        def project_on_server(folder: Path) -> str | None:
            return projects.at(folder) if projects.is_known(folder) else None

        identity_of = lru_cache(maxsize=16)(partial(identify_with, machine.ask_git))

        def project_on_host(folder: Path) -> str | None:
            # A folder on a host has a project only if it is a checkout of the agent's own repository.
            return project if identity_of(folder).is_same_as(identity_of(top)) else None

        if host:
            current_project, project_at = project, project_on_host
        else:
            current_project, project_at = project_on_server(top) or project, project_on_server
        return cls(top, current_project, project_at, machine.system, is_on_server=not host) if current_project else None

    def without_other_projects(self) -> "AgentCheckout":
        """Return a copy that treats the checkouts of other projects as unknown."""
        return replace(self, project_at=lambda top: self.project if self.project_at(top) == self.project else None)

    def files(self, paths: Iterable[str], directory: str) -> list[ProjectFile]:
        """Return each path relative to the checkout that contains it, leaving out those in no known project."""
        return [file for _, file in self.located(paths, directory)]

    def located(self, paths: Iterable[str], directory: str) -> list[tuple[Path, ProjectFile]]:
        """Return the same files as the method `files`, each paired with the top folder of its checkout."""
        usable_paths = (path for path in paths if printable(path) == path and len(path.encode()) <= _PATH_BYTES)
        absolute_paths = [_absolute(path, directory) for path in usable_paths]
        folders_and_tops = (
            self._working_folders([str(absolute.parent) for absolute in absolute_paths]) if absolute_paths else []
        )
        project_by_top = {top: self._project_of(Path(top)) for top in {top for _, top in folders_and_tops} if top}
        files = []
        for absolute, (folder, top) in zip(absolute_paths, folders_and_tops, strict=True):
            real_path = Path(folder, absolute.name)
            if top and (project := project_by_top[top]):
                files.append((Path(top), ProjectFile(project, real_path.relative_to(top).as_posix())))
            elif path_in_checkout := next((each for each in (absolute, real_path) if self.top in each.parents), None):
                files.append((self.top, ProjectFile(self.project, path_in_checkout.relative_to(self.top).as_posix())))
        return files

    def text_before(self, edit: Edit, directory: str) -> str:
        """Return the text of the file that an edit is about to change, or "" if it cannot be read."""
        if self.system is None:
            return self.sent_text
        with suppress(OSError):
            content = self.system.read(_absolute(edit.file, directory), 0, limits.ORIGIN_FILE_BYTES)
            return edit.part_of(tidy(decode(content) or ""))
        return ""

    def _project_of(self, top: Path) -> str | None:
        return self.project if top == self.top else self.project_at(top)

    def _working_folders(self, folders: list[str]) -> Sequence[tuple[str, str | None]]:
        """Return each folder's real path, with the top folder of the checkout that contains it, if there is one."""
        if self.system:
            return self.system.working_folders(folders)
        innermost_first = sorted(self.sent_tops, key=len, reverse=True)
        return [(each, next(filter(Path(each).is_relative_to, innermost_first), None)) for each in folders]


def _absolute(path: str, directory: str) -> Path:
    return Path(posixpath.normpath(posixpath.join(directory, path)))
