"""Peak memory of backing up and restoring a large home, against the idle server's."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from benchmarks.harness import Prose, Server, family_megabytes, serving
from memorytalk.app.wiring import Workbench
from memorytalk.base.limits import MB
from memorytalk.base.settings import Settings
from memorytalk.knowledge.metas.store import Write
from memorytalk.works.trace.store import Place

_FILE_MEGABYTES = 5


def grow(server: Server, megabytes: int) -> None:
    """Half in the trace, and half in origin files that do not compress."""
    settings, prose, noise = Settings(server.environment), Prose(seed=4), random.Random(5)
    texts = [prose(2000).encode()[:4096].decode(errors="ignore") for _ in range(256)]  # One megabyte.
    server.cli("server", "stop")
    with settings.home.locked(), Workbench(settings, "") as bench:
        admin = bench.accounts.owner(None)
        place = Place(bench.works.create("Grow", by=admin).id)
        for _ in range(megabytes // 2):
            with bench.trace.recording():
                for text in texts:
                    bench.trace.point(place, "note", {"text": text}, by=admin.name)
        for number in range(megabytes // 2 // _FILE_MEGABYTES):
            content = Write(content=noise.randbytes(_FILE_MEGABYTES * MB))
            bench.metas.write(bench.metas.address("origin", f"files/{number}.bin"), content, create=True, by=admin)
    server.cli("server", "start", "--port", "0")
    server.settle()


def watch(root: int, job: Callable[[], object]) -> tuple[float, float]:
    """The job's seconds, and the peak of the memory, sampled every 20 ms."""
    began, peak = time.perf_counter(), 0.0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(job)
        while wait([running], timeout=0.02).not_done:
            peak = max(peak, family_megabytes(root))
        running.result()
    return time.perf_counter() - began, peak


def watch_command(environment: dict[str, str], *arguments: str) -> tuple[float, float]:
    command = [sys.executable, "-m", "memorytalk", *arguments]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        measured = watch(process.pid, process.wait)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=10_000)
    parser.add_argument("--megabytes", type=int, default=1000, help="of trace and origin files")
    parser.add_argument("--database-url", help="an unused PostgreSQL database, to restore into and back up too")
    options = parser.parse_args()
    with serving(options.cards) as server, tempfile.TemporaryDirectory() as folder:
        grow(server, options.megabytes)
        archive, pid = f"{folder}/home.tar", server.client.info().pid
        idle = family_megabytes(pid)
        results = {"backup, by the server": watch(pid, lambda: server.client.storage.backup(archive))}
        print(f"The archive has {Path(archive).stat().st_size / MB:,.0f} MB. The idle server takes {idle:.0f} MB.\n")
        targets = {"SQLite": ""} | ({"PostgreSQL": options.database_url} if options.database_url else {})
        for name, url in targets.items():
            copy = {**server.environment, "MEMORY_TALK_HOME": f"{folder}/{name}", "MEMORY_TALK_DATABASE_URL": url}
            results[f"restore to {name}"] = watch_command(copy, "restore", archive)
            results[f"backup of {name}, with no server"] = watch_command(copy, "backup", archive)
    print("| | time | peak, with git | above the idle server |\n|---|---|---|---|")
    for name, (seconds, peak) in results.items():
        print(f"| {name} | {seconds:.1f} s | {peak:.0f} MB | {peak - idle:+.0f} MB |")


if __name__ == "__main__":
    main()
