"""Backing up a large home, and restoring it."""

import random
import subprocess
from collections.abc import Iterator

from benchmarks.large_jobs.homes import Prose, serving, watch
from benchmarks.servers import PROGRAM, Server
from memorytalk.app.wiring import Workbench
from memorytalk.base.limits import MB
from memorytalk.base.settings import Settings
from memorytalk.knowledge.metas.store import Write
from memorytalk.works.trace.store import Place

_FILE_MEGABYTES = 5


def grow(server: Server, megabytes: int) -> None:
    """Add half of the megabytes to the trace, and half as origin files that do not compress."""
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
    server.start()
    server.settle()


def measure(scale: float) -> Iterator[tuple[str, ...]]:
    with serving(int(10_000 * scale)) as server:
        grow(server, int(1000 * scale))
        archive, idle = server.folder / "home.tar", server.megabytes()
        figures = watch(server.client.info().pid, lambda: server.client.storage.backup(str(archive)), idle)
        yield f"A backup of {archive.stat().st_size / MB:,.0f} MB", *figures
        elsewhere = server.environment | {"MEMORY_TALK_HOME": str(server.folder / "restored")}
        with subprocess.Popen([PROGRAM, "restore", archive], env=elsewhere, stdout=subprocess.DEVNULL) as process:
            figures = watch(process.pid, process.wait, idle)
        assert process.returncode == 0
        yield "Restoring it", *figures
