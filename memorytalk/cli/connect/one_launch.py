"""Run an agent once with our hooks and tools, without changing its settings. This implements `memory.talk run`."""

import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from memorytalk.agents import LAUNCHED, Setup, known_agents
from memorytalk.agents.settings.link import BRIDGE
from memorytalk.base.environment import OUR_MARKER
from memorytalk.errors import CommandNotFound, Invalid, PlatformFailure


def run_agent(command: Sequence[str], hook: str, environment: Mapping[str, str]) -> int:
    """Run the agent in the foreground, and return its exit code as a shell would report it."""
    program, *arguments = command
    if not (agent := known_agents().get(Path(program).name)):
        raise Invalid(f"{program!r} is not an agent that we know.", hint=f"Run one of {', '.join(known_agents())}.")
    if not (executable := shutil.which(program, path=environment.get("PATH"))):
        raise CommandNotFound(f"`{program}` is not installed.", hint=f"Install {agent.description}, or put it on PATH.")
    with TemporaryDirectory(prefix="memorytalk-run-", ignore_cleanup_errors=True) as folder:
        try:
            setup = Setup(environment=environment, folder=Path(folder), hook=hook, mcp=BRIDGE, arguments=arguments)
            launch = agent.launch(setup)
            # Our options go first, since every agent expects them before a subcommand.
            argv = [executable, *launch.argv[1:], *(arguments if launch.arguments is None else launch.arguments)]
            return _in_the_foreground(
                argv, {**environment, **launch.environment, LAUNCHED: "1", OUR_MARKER: Path(program).name}
            )
        except OSError as error:
            raise PlatformFailure(f"Cannot start {program}: {error}.", hint="Mend that, and try again.") from error


def _in_the_foreground(argv: Sequence[str], environment: Mapping[str, str]) -> int:
    # The terminal sends these signals to the agent too. Ignore them here, so that we outlive the agent and can tidy up.
    for number in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, lambda *_: None)
    with subprocess.Popen(argv, env=environment) as process:
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda received, _: process.send_signal(received))
        code = process.wait()
    return code if code >= 0 else 128 - code  # For signal N, Python returns -N and a shell reports 128 + N.
