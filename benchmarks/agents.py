"""What a prompt's hook costs an agent, and what idle agents cost the server. Linux only, since it reads /proc."""

import argparse
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.harness import Prose, Server, card_path, medians, serving
from memorytalk.hook import hook_command

# As an idle Claude Code: it has reported its start, and keeps a status file and a transcript.
_STAND_IN = """#!/bin/sh
mkdir -p ~/.claude/sessions
echo '{"status": "idle"}' > ~/.claude/sessions/$$.json
touch ~/.claude/$$.jsonl
printf '{"hook_event_name": "SessionStart", "session_id": "%s", "transcript_path": "%s"}' $$ ~/.claude/$$.jsonl | HOOK
exec cat
"""


def measure_hook(server: Server, hook: str, cards: int, repeats: int) -> None:
    """Prompts have 5 to 80 words, and every third quotes a card."""
    prose, pick = Prose(seed=2), random.Random(3)
    prompts = [prose(pick.choice([5, 10, 20, 40, 80])) for _ in range(repeats)]
    for turn in range(0, repeats, 3):
        prompts[turn] = server.client.metas.read("card", card_path(pick.randrange(cards))).body[:80]
    printed = []

    def run(command: str, event: str, turn: int) -> bytes:
        payload = {"hook_event_name": event, "session_id": "timed", "cwd": home, "prompt": prompts[turn]}
        return subprocess.check_output(command, shell=True, input=json.dumps(payload).encode(), env=server.environment)

    home = server.environment["HOME"]
    if not run(hook, "SessionStart", 0):
        sys.exit("The hook printed no brief.")
    jobs = {
        "prompt hook": lambda turn: printed.append(run(hook, "UserPromptSubmit", turn)),
        "`python -c pass`": lambda turn: run(shlex.join([sys.executable, "-c", "pass"]), "", turn),
    }
    for name, taken in medians(jobs, repeats).items():
        print(f"| {name} | {taken:.1f} ms |")
    print(f"| prompts that were given a card | {sum(map(bool, printed))} of {repeats} |")


def measure_idling(server: Server, agents: int, seconds: float) -> None:
    api = server.client
    works = [api.works.create(f"Idle {number}").id for number in range(agents)]
    for work in works:
        api.worklets.attach(work, "claude://~")
    deadline = time.monotonic() + 120
    while {api.worklets.get(work, "w1").state for work in works} != {"idle"}:
        if time.monotonic() > deadline:
            sys.exit("An agent did not become idle.")
        time.sleep(1)
    server.settle()
    pid = api.info().pid
    before = processor_seconds(pid)
    time.sleep(seconds)
    print(f"| server's share of a core, {agents} idle agents | {(processor_seconds(pid) - before) / seconds:.2%} |")
    tmux = subprocess.check_output(["tmux", "-S", api.info().tmux_socket, "display-message", "-p", "#{pid}"])
    names = Counter(_family(pid) + _family(int(tmux)))
    names.pop("cat", None)
    print(f"| processes besides the agents | {', '.join(f'{count} {name}' for name, count in names.items())} |")


def processor_seconds(pid: int) -> float:
    """User and system time, its own and that of the children it has reaped."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def _family(pid: int) -> list[str]:
    """The names of a process and of all below it."""
    listing = subprocess.check_output(["ps", "-eo", "pid=,ppid=,comm="], text=True)
    processes = [line.split(maxsplit=2) for line in listing.splitlines()]
    family = [str(pid)]
    for member in family:
        family += [child for child, parent, _ in processes if parent == member]
    return [name for member, _, name in processes if member in family]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=200)
    parser.add_argument("--agents", type=int, default=30)
    parser.add_argument("--seconds", type=float, default=60, help="how long to watch the idle server")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as programs,
        serving(options.cards, PATH=os.pathsep.join([programs, os.environ["PATH"]])) as server,
    ):
        hook = hook_command(server.environment["MEMORY_TALK_HOME"], "claude")
        stand_in = Path(programs, "claude")
        stand_in.write_text(_STAND_IN.replace("HOOK", hook))
        stand_in.chmod(0o755)
        print(f"| | {options.cards:,} cards |\n|---|---|")
        measure_hook(server, hook, options.cards, options.repeats)
        measure_idling(server, options.agents, options.seconds)


if __name__ == "__main__":
    main()
