"""What the hooks around a tool call cost: `python -m benchmarks.tool_hooks`. Linux only, since it reads /proc."""

import json
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.agents import processor_seconds
from benchmarks.harness import Prose, machine, medians, serving
from benchmarks.prompting import make_repository
from memorytalk.hook import hook_command

AGENTS, SECONDS = 20, 20


def main() -> None:
    prose = Prose(1)
    documents = {f"docs/{number}.md": "\n\n".join(prose(60) for _ in range(20)) for number in range(100)}
    history = [(10**9 + n, f"{prose(6)}\n\n{prose(30)}", {f"src/{n % 997}.py": str(n)}) for n in range(2000)]
    with serving(10_000) as server:
        clone = make_repository(Path(server.environment["HOME"], "shop"), [(10**9, "Begin", documents), *history])
        server.client.sources.learn(str(clone))
        for number in range(200):
            fields = {"paths": f"area{number}/**", "forbid": f"word{number}"}
            server.client.metas.write("card", f"shop/rule {number}", body=prose(20), fields=fields)
        hook = hook_command(server.environment["MEMORY_TALK_HOME"], "claude")

        def run(event: str, agent: int = 0, command: str = hook, **more: object) -> None:
            payload = json.dumps({"hook_event_name": event, "session_id": f"s{agent}", "cwd": str(clone), **more})
            subprocess.check_output(command, shell=True, input=payload.encode(), env=server.environment)

        def edit(event: str, file: int, agent: int = 0) -> None:
            run(event, agent, tool_name="Edit", tool_input={"file_path": f"src/{file}.py", "new_string": "x"})

        for agent in range(AGENTS):
            run("UserPromptSubmit", agent, prompt=prose(12))
        server.settle()
        jobs = {
            "`python -c pass`": lambda _: run("", command=shlex.join([sys.executable, "-c", "pass"])),
            "After a command": lambda _: run("PostToolUse", tool_name="Bash", tool_input={"command": "make test"}),
            "After a file that is new to the turn": lambda turn: edit("PostToolUse", turn),
            "Before an edit": lambda turn: edit("PreToolUse", turn),
        }
        print(f"{machine()}\n")
        for name, taken in (times := medians(jobs, 150)).items():
            print(f"| {name} | {taken:.1f} ms | {taken / times['`python -c pass`']:.1f}× |")

        def work(agent: int) -> None:
            """A tool call a second, each at a new file, and every third an edit."""
            for call in range(SECONDS):
                time.sleep(max(began + call + agent / AGENTS - time.monotonic(), 0))
                for event in ["PreToolUse"] * (call % 3 == 0) + ["PostToolUse"]:
                    edit(event, 200 + agent * SECONDS + call, agent)

        pid = server.client.info().pid
        before, began = processor_seconds(pid), time.monotonic()
        with ThreadPoolExecutor(AGENTS) as pool:
            list(pool.map(work, range(AGENTS)))
        print(f"| {AGENTS} busy agents | {(processor_seconds(pid) - before) / SECONDS:.0%} of a core | |")


if __name__ == "__main__":
    main()
