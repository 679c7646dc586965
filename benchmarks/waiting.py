"""How long one person waits while another's huge transcript is read, or their huge worktree is checked out."""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.harness import Prose, Server, machine, serving, verdict
from memorytalk import Client
from memorytalk.base.clock import timestamp
from memorytalk.hook import hook_command

Probes = Mapping[str, Callable[[], object]]
Times = dict[str, list[float]]

_TIMES_IDLE, _ALWAYS_FINE_MS = 5, 200
_PAUSE_SECONDS = 0.05
_PATIENCE_SECONDS = 3600


def write_transcript(file: Path, megabytes: float) -> None:
    """Claude Code's: each turn is a prompt, a tool call with a long result, and an answer."""
    prose = Prose(seed=4)

    def turn(number: int) -> Iterator[tuple[str, dict[str, Any]]]:
        call = {"type": "tool_use", "id": f"call{number}", "name": "Bash", "input": {"command": prose(8)}}
        result = {"type": "tool_result", "tool_use_id": f"call{number}", "content": prose(600)}
        answer = {"type": "text", "text": prose(150)}
        yield "user", {"content": prose(30)}
        yield "assistant", {"id": f"m{number}a", "content": [call], "stop_reason": "tool_use"}
        yield "user", {"content": [result]}
        yield "assistant", {"id": f"m{number}b", "content": [answer], "stop_reason": "end_turn"}

    with file.open("wb") as out:
        for number in count():
            for role, message in turn(number):
                record = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": file.stem, "timestamp": timestamp()}
                line = json.dumps(record | {"message": {"role": role, **message}}, ensure_ascii=False)
                out.write(f"{line}\n".encode())
            if out.tell() >= megabytes * 2**20:
                return


def make_repository(folder: Path, files: int) -> None:
    """Its own files are never checked out, which would only double the wait."""
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", str(folder)], check=True)
    prose = Prose(seed=5)
    commit = "commit refs/heads/main\ncommitter Bench <bench@example.com> 0 +0000\ndata <<END\nStart\nEND\n"
    contents = (f"M 644 inline part{n % 500}/file{n}.txt\ndata <<END\n{prose(100)}\nEND\n" for n in range(files))
    stream = commit + "".join(contents)
    subprocess.run(["git", "-C", str(folder), "fast-import", "--quiet"], input=stream.encode(), check=True)


def read_transcript(server: Server, transcript: Path) -> None:
    """As when an agent resumes a long conversation. Returns once the server has stored all of it."""
    payload = {"hook_event_name": "SessionStart", "session_id": transcript.stem, "transcript_path": str(transcript)}
    hook = hook_command(server.environment["MEMORY_TALK_HOME"], "claude")
    subprocess.check_output(hook, shell=True, input=json.dumps(payload).encode(), env=server.environment)
    while (capture := server.client.info().capture).unread_bytes or capture.missed_hooks:
        time.sleep(0.5)
    if not server.client.search(Prose(seed=4)(8)).hits:
        sys.exit("The transcript was not stored.")


def teammates_probes(server: Server) -> Probes:
    """Each has a connection of its own, so that one which waits holds up no other."""
    server.client.users.add("bob", password="correct horse")
    url = server.client.info().url
    token = Client(server=url).auth.login("bob", "correct horse").token
    searching, reporting, watching = clients = [Client(server=url, token=token) for _ in range(3)]
    for client in clients:
        client.connection.timeout = _PATIENCE_SECONDS
    work, prose = watching.works.create("Watch a shell").id, Prose(seed=6)
    shell = watching.worklets.attach(work, "bash://~").id
    return {
        "search": lambda: searching.search(prose(3)),
        "report": reporting.report,
        "screen": lambda: watching.worklets.screen(work, shell),
    }


def time_during(probes: Probes, job: Callable[[], object]) -> Times:
    """In milliseconds."""
    with ThreadPoolExecutor(len(probes) + 1) as pool:
        running = pool.submit(job)

        def repeat(probe: Callable[[], object]) -> list[float]:
            times: list[float] = []
            while not (times and running.done()):
                began = time.perf_counter()
                probe()
                times.append((time.perf_counter() - began) * 1000)
                time.sleep(_PAUSE_SECONDS)
            return times

        found = dict(zip(probes, pool.map(repeat, probes.values()), strict=True))
        running.result()
        return found


def p95(times: list[float]) -> float:
    return sorted(times)[math.ceil(len(times) * 0.95) - 1]


def compare(title: str, probes: Probes, idle: Times, job: Callable[[], object]) -> None:
    """One long stall is a single sample, which a p95 would hide. So most of the time must go to quick answers too."""
    began = time.monotonic()
    busy = time_during(probes, job)
    seconds = time.monotonic() - began
    for name, times in busy.items():
        limit = max(_TIMES_IDLE * p95(idle[name]), _ALWAYS_FINE_MS)
        stalled = sum(taken - limit for taken in times if taken > limit) / 1000 / seconds
        figures = " | ".join(f"{each:,.0f} ms" for each in (p95(idle[name]), p95(times), max(times), limit))
        reached = verdict(p95(times) <= limit and stalled <= 0.05)
        print(f"| {title}, {seconds:.0f} s | {name} | {len(times)} | {figures} | {reached} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=200, help="of transcript; 0 leaves it out")
    parser.add_argument("--files", type=int, default=50_000, help="in the worktree; 0 leaves it out")
    parser.add_argument("--cards", type=int, default=1000)
    parser.add_argument("--idle-seconds", type=float, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, serving(options.cards, settled=False) as server:
        repository, transcript = Path(folder, "project"), Path(folder, f"{uuid.uuid4()}.jsonl")
        make_repository(repository, options.files)
        write_transcript(transcript, options.megabytes)
        owner, probes = server.client, teammates_probes(server)
        owner.connection.timeout = _PATIENCE_SECONDS
        idle = time_during(probes, lambda: time.sleep(options.idle_seconds))
        print(f"{machine()}\n\n| While | Call | Calls | Idle p95 | p95 | Slowest | Limit | |\n{'|---' * 8}|")
        if options.files:
            work = owner.works.create("Check out").id
            title = f"{options.files:,} files are checked out"
            compare(title, probes, idle, lambda: owner.worklets.attach(work, f"bash://{repository}", worktree=True))
        if options.megabytes:
            compare(f"{options.megabytes:g} MB are read", probes, idle, lambda: read_transcript(server, transcript))


if __name__ == "__main__":
    main()
