"""Run the full set-up that `connect` does when it has no AGENT argument, and undo it for `disconnect`.

A step that fails is recorded as a problem and the others continue, so one unreadable file does not block the rest.
"""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from memorytalk.agents import known_agents
from memorytalk.base.repositories import top_of
from memorytalk.base.server_start.last_start import last_start
from memorytalk.base.text import printable
from memorytalk.base.values.imports import ImportReport
from memorytalk.cli.base import client, session
from memorytalk.cli.commands.imports import import_from_agent
from memorytalk.cli.commands.projects import learn_repository
from memorytalk.cli.connect import programs
from memorytalk.cli.connect.instance import connect_program, link_for, remote_url
from memorytalk.cli.connect.outcomes import Failure, ProgramOutcome, SetupOutcome, UndoOutcome
from memorytalk.cli.connect.record import SetupRecord
from memorytalk.cli.server_control import ensure_running, stop_server
from memorytalk.errors import MemoryTalkError, Unauthorized
from memorytalk.laptop.hook_key import leave
from memorytalk.laptop.link import ServerLink


class GuidedSetup:
    """The set-up reaches the server, connects agents and learns the repository, then offers to import and share."""

    def __init__(self, projects: Sequence[str]) -> None:
        self._projects = projects
        self._home = client().connection.home
        self._remote_url = remote_url()
        self._record = SetupRecord.read(self._home.path)
        self._can_ask = sys.stdin.isatty() and sys.stderr.isatty()
        self._outcome = SetupOutcome(is_remote=bool(self._remote_url))

    def run(self) -> SetupOutcome:
        try:
            self._reach_server()
            self._connect_agents()
            with _noting_failure("repository", self._outcome.problems):
                self._learn_repository()
            if self._can_ask and any(each.connected for each in self._outcome.agents):
                self._offer_import()
                with _noting_failure("instructions", self._outcome.problems):
                    self._offer_sharing()
        finally:  # Save the record even after Ctrl-C, so that `disconnect` can undo the steps that were done.
            self._record.save(self._home.path)
        return self._outcome

    def _reach_server(self) -> None:
        if self._remote_url and not client().connection.token:
            raise Unauthorized(
                f"You are not signed in to {self._remote_url}.",
                hint=f"Run `memory.talk --server {self._remote_url} login NAME`, and connect again.",
            )
        if not self._remote_url and ensure_running(self._home):
            self._outcome.started_server = self._record.started_server = True
            del session().client  # Drop the cached client, which was made before the server had an address.
        self._outcome.server = self._remote_url or client().info().url
        client().projects()  # This request fails for a lapsed sign-in or an unknown user, before settings change.

    def _connect_agents(self) -> None:
        pending: dict[str, list[Path]] = {}
        for name in filter(_is_present, programs.connectable()):
            with _noting_failure(name, self._outcome.problems):
                pending[name] = programs.pending_changes(name, link_for(name), os.environ)
        is_allowed = self._may_change({name: files for name, files in pending.items() if files})
        for name, files in pending.items():
            if files and not is_allowed:
                self._outcome.agents.append(ProgramOutcome(name, connected=False))
                continue
            with _noting_failure(name, self._outcome.problems):
                self._record.note_missing(files)
                changed_files = connect_program(name, projects=self._projects or None)
                outcome = ProgramOutcome(name, connected=True, changed=list(map(str, changed_files)))
                if link := self._laptop_link():
                    outcome.only_in = link.agents.get(name, [])
                self._outcome.agents.append(outcome)
                if name in known_agents():
                    outcome.switched_off = known_agents()[name].switched_off(os.environ)

    def _may_change(self, pending: dict[str, list[Path]]) -> bool:
        """Ask the user for permission to edit these settings files. Without a terminal, assume that it is given."""
        if not (pending and self._can_ask):
            return True
        lines = ["memory.talk will add its hooks and tools to these settings, and leave the rest as it is:"]
        lines += [f"  {name}: {', '.join(map(str, files))}" for name, files in pending.items()]
        if self._remote_url:
            lines.append(
                f"Their prompts, tool calls and transcripts will go to {self._remote_url}, with secrets masked."
            )
        return _confirm(*lines, f"Connect {', '.join(pending)}?", default=True)

    def _learn_repository(self) -> None:
        top = None
        with suppress(OSError):  # The directory may have been removed.
            top = top_of(Path.cwd())
        if top is None:
            return
        self._outcome.repository = str(top)
        if self._remote_url and not self._may_send(top):
            return
        self._outcome.project = learned = learn_repository(top)
        self._outcome.share_instructions = client().instructions.of_project(learned.project).share_instructions

    def _may_send(self, top: Path) -> bool:
        """Decide whether this repository's documents and history may go to a remote server, asking if possible."""
        link = self._laptop_link()
        repository = client().connection.repository
        if link and not all(link.covers(agent, repository) for agent in link.agents):
            return False
        # The `--project` limit is saved with each connected agent. If there is none, the check above could not apply
        # the limit, so send nothing.
        if self._projects and not (link and link.agents):
            return False
        question = (
            f"Send the pushed documents and commit messages of {top} to {self._remote_url}, for the team to recall?"
        )
        return not self._can_ask or _confirm(question, default=True)

    def _offer_import(self) -> None:
        # An import covers all projects, so it is not offered for an agent that `--project` has limited to a few.
        agent_names = [
            each.agent
            for each in self._outcome.agents
            if each.connected and each.agent in known_agents().keys() - self._record.imported and not each.only_in
        ]
        audience_text = f"They go to {self._remote_url}, where only you" if self._remote_url else "Only you"
        question = (
            f"Import the past conversations and memories of {', '.join(agent_names)}? {audience_text} can read them."
        )
        if not (agent_names and _confirm(question, default=not self._remote_url)):
            return
        total = ImportReport()
        for name in agent_names:
            with _noting_failure(f"import from {name}", self._outcome.problems):
                report, _memory_count = import_from_agent(known_agents()[name].reader.past.kind, may_be_empty=True)
                total += report
                self._record.imported.append(name)
        self._outcome.imported = total

    def _offer_sharing(self) -> None:
        if self._outcome.project is None or self._outcome.share_instructions:
            return
        project = self._outcome.project.project
        question = f"Share with the team what you tell agents to remember in {project}? Conversations stay private."
        if _confirm(question, default=False):
            client().instructions.share(project)
            self._record.shared.append(project)
            self._outcome.share_instructions = True

    def _laptop_link(self) -> ServerLink | None:
        return ServerLink.read(self._home.path) if self._remote_url else None


def undo_setup() -> UndoOutcome:
    """Disconnect every program, and take back what `connect` switched on. Nothing that was stored is deleted."""
    home = client().connection.home
    is_remote = bool(remote_url())
    record = SetupRecord.read(home.path)
    outcome = UndoOutcome(data=remote_url() or str(home.path))
    for name in programs.connectable():
        with _noting_failure(name, outcome.problems):
            if changed := programs.disconnect(name, os.environ):
                outcome.agents.append(ProgramOutcome(name, connected=False, changed=list(map(str, changed))))
    record.remove_created()
    with _noting_failure("the hooks' key", outcome.problems):
        leave(home.path)
    was_running = home.in_use()
    for project in list(record.shared):
        with _noting_failure(f"instructions in {project}", outcome.problems):
            if not is_remote:
                ensure_running(home)
            client().instructions.share(project, on=False)
            record.shared.remove(project)
            outcome.unshared.append(project)
    with _noting_failure("server", outcome.problems):
        # A server is "managed" if it was last run in the foreground, as by systemd. `disconnect` never stops it.
        was_started_by_connect = record.started_server and last_start(home) != "managed"
        # Call `stop_server` even if the server is down, because it also turns off the automatic restart. Otherwise a
        # running agent, which still has our hooks loaded, would start the server again. Also stop a server that the
        # loop above started only to make the instructions private.
        if was_started_by_connect or (home.in_use() and not was_running):
            stop_server(home)
            outcome.stopped_server = was_running
        record.started_server = False
        record.imported = []
    outcome.is_server_running = home.in_use()
    record.save(home.path)
    return outcome


def _is_present(program: str) -> bool:
    """Return whether a program is an installed agent, or was connected before and may need its entries renewed."""
    if program in known_agents() and shutil.which(program):
        return True
    with suppress(MemoryTalkError):
        return programs.installed_link(program, os.environ) is not None
    return False


def _confirm(*lines: str, default: bool) -> bool:
    return click.confirm(printable("\n".join(lines)), default=default, err=True)


@contextmanager
def _noting_failure(step: str, problems: list[Failure]) -> Iterator[None]:
    """Catch an error from the block and add it to `problems`, so that the next steps still run."""
    try:
        yield
    except MemoryTalkError as error:
        problems.append(Failure(step, error.message, error.hint))
