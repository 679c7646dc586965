"""Describe what `connect` or `disconnect` did when it was run with no AGENT argument.

Each outcome is printed as it is for `--json`, and through its `describe` method for a person.
"""

import shlex
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from memorytalk.agents import known_agents
from memorytalk.base.values.imports import ImportReport
from memorytalk.base.values.sources import LearnedSources
from memorytalk.cli.output import table


@dataclass(frozen=True)
class Failure:
    step: str
    message: str
    hint: str


@dataclass
class ProgramOutcome:
    agent: str
    connected: bool
    changed: list[str] = field(default_factory=list)
    # With a remote server: the addresses of the only projects whose conversations are sent. Empty means all projects.
    only_in: list[str] = field(default_factory=list)
    # The program's own setting, if any, that prevents it from loading our hooks or tools.
    switched_off: str | None = None

    def describe(self) -> str:
        if not self.connected:
            return "left as it was"
        state = f"connected, in {_short_paths(self.changed)}" if self.changed else "already connected"
        limit = f"; only for {', '.join(self.only_in)}" if self.only_in else ""
        return state + limit + (f"; but it will not load this, since {self.switched_off}" if self.switched_off else "")


@dataclass
class SetupOutcome:
    is_remote: bool
    server: str = ""
    started_server: bool = False
    agents: list[ProgramOutcome] = field(default_factory=list)
    repository: str | None = None
    project: LearnedSources | None = None
    # This is None if no import was attempted.
    imported: ImportReport | None = None
    share_instructions: bool = False
    problems: list[Failure] = field(default_factory=list)

    def describe(self) -> str:
        command = _command()
        is_connected = any(each.connected for each in self.agents)
        rows = [("server", f"{'started' if self.started_server else 'running'} at {self.server}")]
        rows += [(each.agent, each.describe()) for each in self.agents]
        rows += [(each.step, f"failed: {each.message} {each.hint}") for each in self.problems]
        if not (self.agents or any(each.step in known_agents() for each in self.problems)):
            rows.append(("agents", f"none found on PATH; install one of {', '.join(known_agents())} and connect again"))
        rows += self._repository_rows()
        if is_connected:
            rows.append(("conversations", self._conversations()))
        ending = []
        if is_connected:
            ending.append("Start your agent as you always do. One that is running needs a restart.")
        if is_connected and self.is_remote:
            ending.append(
                f"Its prompts, tool calls and transcripts are sent to {self.server}, with secrets masked. "
                "Only you can read them there."
            )
        return "\n".join([table([], rows), "", *ending, f"To undo this: {command} disconnect"])

    def _repository_rows(self) -> list[tuple[str, str]]:
        if self.repository is None:
            return [("repository", "none here; run `memory.talk connect` in one to learn it")]
        if (project := self.project) is None:
            has_failed = any(each.step == "repository" for each in self.problems)
            return [] if has_failed else [("repository", "not sent; `memory.talk project learn` sends it")]
        summary = (
            f"{_count(project.documents, 'document')} ({_count(project.records, 'decision record')}), "
            f"{_count(project.commits, 'commit')} with a reason"
        )
        if not project.enabled:
            summary = f"learning is off; `memory.talk project set {shlex.quote(project.project)} --learn` turns it on"
        private_text = (
            f"private; `memory.talk project set {shlex.quote(project.project)} --share-instructions` shares them"
        )
        return [
            ("repository", f"{project.project}: {summary}"),
            ("instructions", "shared with the team" if self.share_instructions else private_text),
        ]

    def _conversations(self) -> str:
        if (report := self.imported) is None:
            names = [each.agent for each in self.agents if each.agent in known_agents()] or list(known_agents())
            kind = known_agents()[names[0]].reader.past.kind
            return f"private; `memory.talk import {kind}` brings in past ones"
        left_out_text = (
            f", {len(report.problems):,} left out (`memory.talk import` says why)" if report.problems else ""
        )
        return f"private; {report.imported:,} imported, {report.skipped + report.updated:,} already here{left_out_text}"


@dataclass
class UndoOutcome:
    # The path of the data folder, or the URL of the server, that stores what was learned and captured.
    data: str
    agents: list[ProgramOutcome] = field(default_factory=list)
    unshared: list[str] = field(default_factory=list)
    stopped_server: bool = False
    is_server_running: bool = False
    problems: list[Failure] = field(default_factory=list)

    def describe(self) -> str:
        rows = [(each.agent, f"disconnected, in {_short_paths(each.changed)}") for each in self.agents]
        rows += [("instructions", f"private again in {project}") for project in self.unshared]
        if self.stopped_server:
            rows.append(("server", "stopped"))
        rows += [(each.step, f"failed: {each.message} {each.hint}") for each in self.problems]
        if not rows:
            return "Nothing was connected."
        if self.is_server_running and not any(each.step == "server" for each in self.problems):
            rows.append(("server", f"left running, as `connect` did not start it; `{_command()} server stop` stops it"))
        return f"{table([], rows)}\n\nWhat was learned, imported and captured stays in {self.data}."


def _command() -> str:
    """Return the command with which the user can run this program: `memory.talk`, or its path if it is not on PATH."""
    program = Path(sys.executable).with_name("memory.talk")
    return "memory.talk" if shutil.which("memory.talk") or not program.exists() else shlex.quote(str(program))


def _short_paths(files: list[str]) -> str:
    home = Path.home()
    return " and ".join(f"~/{Path(each).relative_to(home)}" if home in Path(each).parents else each for each in files)


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
