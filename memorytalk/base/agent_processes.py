"""Record which processes on this machine are agents that have run a home's hooks.

Some agents set no environment variable for the commands that they run, and a command can clear its environment, so an
agent's command is also recognised by its ancestors. Each home (an installation's data folder) has its own list. So if
an agent creates a temporary home, for example in a test, that home's list does not mark its commands as an agent's.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PurePath

import psutil

from memorytalk.base.files import write_atomically
from memorytalk.base.home import AGENT_PROCESSES

_SHELLS = re.compile(r"(ba|da|z|k|fi|a)?sh")
_INTERPRETERS = re.compile(rf"node(js)?|bun|deno|python[\d.]*|{_SHELLS.pattern}", re.IGNORECASE)


class AgentProcesses:
    """A home's list of agent processes, used to tell an agent's commands from a person's, who is permitted more.

    Each process has a file that contains the agent's name. The file is named by the process's key, which is its pid and
    its start time, because pids are reused.
    """

    def __init__(self, home: Path) -> None:
        self._folder = home / AGENT_PROCESSES
        # One agent can be several processes, such as a launcher and its program, but only one of them runs its hooks.
        self._hook_runners = self._folder / ".hook-runners"

    def add(self, agent: str, pid: int) -> str:
        """Record that this process is the agent, and return its key."""
        return _record(self._folder, agent, psutil.Process(pid))

    def add_from_hook(self, agent: str, hook_pid: int) -> str | None:
        """Record the agent that started a hook, and return its key.

        A script, a test or a person may run a hook too. So the hook's parent counts as the agent only if it is named
        like the agent, or if `memory.talk run` has recorded the agent already. Otherwise, return None.
        """
        with suppress(psutil.Error):
            ancestors = _ancestors(hook_pid)
            parent = next(ancestors)
            # Step over the `sh -c` through which the agent ran the hook.
            if not _is_named(parent, agent) and _is_shell_with_command(parent):
                parent = next(ancestors)
            if _is_named(parent, agent):
                _record(self._hook_runners, agent, parent)
                # Some agents have a launcher that starts the real program under the same name. Record the outermost.
                launchers = list(takewhile(lambda process: _is_named(process, agent), ancestors))
                outermost = launchers[-1] if launchers else parent
                return self.add(agent, outermost.pid)
            # The parent is not named like the agent. Accept it only if an ancestor of the hook is already recorded as
            # this agent, and return the nearest such ancestor's key.
            if key := next((key for key, name in _recorded_above(self._folder, hook_pid) if name == agent), None):
                _record(self._hook_runners, agent, parent)
            return key
        return None

    def agent_above(self, pid: int) -> str | None:
        """Return the name of the nearest recorded agent that this process descends from."""
        return next((agent for _, agent in _recorded_above(self._folder, pid)), None)

    def is_delegated(self, hook_pid: int) -> bool:
        """Tell whether the agent that ran a hook was itself started by an agent, as `claude -p` can be."""
        return len(list(_recorded_above(self._hook_runners, hook_pid))) > 1


def is_running(key: str) -> bool:
    with suppress(psutil.Error, ValueError):
        process = psutil.Process(int(key.partition("-")[0]))
        return _key(process) == key and process.status() != psutil.STATUS_ZOMBIE
    return False


def _record(folder: Path, agent: str, process: psutil.Process) -> str:
    """Write a process's file if it has none, and return its key. The files of ended processes are removed first."""
    file = folder / _key(process)
    if not file.exists():
        for ended in (each for each in folder.glob("[!.]*") if not is_running(each.name)):
            ended.unlink(missing_ok=True)
        # A full disk must not fail the hook, which still has to give the agent the team's knowledge.
        with suppress(OSError):
            write_atomically(file, agent, durable=False)
    return file.name


def _recorded_above(folder: Path, pid: int) -> Iterator[tuple[str, str]]:
    """Yield the key and the agent's name for each recorded ancestor of a process, nearest first."""
    if recorded := {file.name: file for file in folder.glob("[!.]*")}:
        with suppress(psutil.Error, FileNotFoundError):
            for key in map(_key, _ancestors(pid)):
                if key in recorded:
                    yield key, recorded[key].read_text()


def _key(process: psutil.Process) -> str:
    return f"{process.pid}-{process.create_time():.2f}"


def _ancestors(pid: int) -> Iterator[psutil.Process]:
    """Yield a process's ancestors, nearest first, and raise `psutil.Error` after the last."""
    while pid := psutil.Process(pid).ppid():
        yield psutil.Process(pid)
    raise psutil.NoSuchProcess(pid)


def _is_shell_with_command(process: psutil.Process) -> bool:
    program, *arguments = process.cmdline() or [""]
    return bool(_SHELLS.fullmatch(PurePath(program).name)) and any(re.fullmatch(r"-\w*c", each) for each in arguments)


def _is_named(process: psutil.Process, agent: str) -> bool:
    """Tell whether the program, or the script that an interpreter runs, has the agent's name or is in its package."""
    name_pattern = re.compile(rf"\.?{re.escape(agent)}(-code|-cli|-ai)?(\.\w+)?")
    program, *arguments = process.cmdline() or [""]
    if _INTERPRETERS.fullmatch(PurePath(program).name) and not _is_shell_with_command(process):
        program = next((each for each in arguments if not each.startswith("-")), "")
    package_path_parts = program.partition("/node_modules/")[2].split("/")
    return any(map(name_pattern.fullmatch, [process.name(), PurePath(program).name, *package_path_parts]))
