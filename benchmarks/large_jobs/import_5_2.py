"""Importing a large home in the format of memorytalk 5.2."""

import json
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.large_jobs.homes import Prose, serving, watch
from benchmarks.servers import card_path
from memorytalk.app.import_5_2.old_home import DATABASES
from memorytalk.knowledge.metas.layers import render_config

_DATE, _SECONDS = "2026-01-01T00:00:00Z", 1_767_225_600
_ROUNDS_A_TURN = 10
_INDEXES = {
    "works.db": ["work_columns (work_id)", "worklets (id)", "inbox (seq)"],
    "worktrace.db": ["spans (worklet_id)", "points (seq)"],
}


def history(cards: int) -> Iterator[str]:
    """Yield the commits, as `git fast-import` reads them."""
    prose = Prose(seed=1)

    def commit(branch: str, mark: int, subject: str, parents: str, file: str, text: str) -> str:
        return (
            f"commit refs/heads/{branch}\nmark :{mark}\ncommitter admin <admin@memory.talk> {_SECONDS + mark} +0000\n"
            f"data <<END\n{subject}\nEND\n{parents}M 644 inline {file}\ndata <<END\n{text}\nEND\n"
        )

    yield commit("stack", 1, "[origin] metas: init", "", "metas.json", render_config().decode().strip())
    yield from (f"reset refs/heads/layer/{layer}\nfrom :1\n" for layer in ("origin", "issue", "card"))
    for number in range(1, cards + 1):
        subject, file, text = f"[card] write {card_path(number)}", f"{card_path(number)}.card/readme.md", prose(60)
        yield commit("layer/card", 2 * number, subject, "", file, text)
        yield commit("stack", 2 * number + 1, subject, f"merge :{2 * number}\n", file, text)


def records(works: int, rounds: int) -> Iterator[tuple[str, list[object]]]:
    """Yield each row's table and values, in the order of `DATABASES`."""
    prose, at = Prose(seed=2), _SECONDS * 10**9
    said = json.dumps([{"key": "memorytalk.message.role", "value": {"stringValue": "assistant"}}])
    yield "users", ["admin", '{"name": "admin"}']
    for number in range(works):
        work = f"work_{number:018}"
        yield "works", [work, None, prose(8), "archived", "admin", _DATE, _DATE, None, 2, 2]
        yield "work_columns", [work, 1, "", 0, 0]
        yield "worklets", [f"{work}-w1", work, "claude:///gone", "/gone", _DATE, _DATE, 1, 0, 0]
        yield "inbox", [number + 1, work, _DATE, "work", work, prose(8), None, "admin", "parent"]
    for number in range(rounds):
        work, span = f"work_{number * works // rounds:018}", f"{number // _ROUNDS_A_TURN:016x}"
        if number % _ROUNDS_A_TURN == 0:
            yield "spans", [span, None, work, f"{work}-w1", None, "agent.turn", at, at, 1, "[]"]
        yield "points", [number + 1, span, work, f"{work}-w1", None, "agent.message", at, prose(200), said]


def write_home(home: Path, *, cards: int, works: int, rounds: int) -> None:
    subprocess.run(["git", "init", "-q", home / "metas"], check=True)
    commits = "".join(history(cards)).encode()
    subprocess.run(["git", "-C", home / "metas", "fast-import", "--quiet"], input=commits, check=True)
    with closing(sqlite3.connect(":memory:")) as db:
        for file, tables in DATABASES.items():
            db.execute(f"ATTACH ? AS {Path(file).stem}_db", [str(home / file)])
            for table, columns in tables.items():
                db.execute(f"CREATE TABLE {Path(file).stem}_db.{table} ({columns})")
            for number, index in enumerate(_INDEXES.get(file, [])):
                db.execute(f"CREATE INDEX {Path(file).stem}_db.index_{number} ON {index}")
        for table, row in records(works, rounds):
            db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        db.commit()


def measure(scale: float) -> Iterator[tuple[str, ...]]:
    cards, works, rounds = (int(size * scale) for size in (10_000, 2000, 200_000))
    with tempfile.TemporaryDirectory() as folder, serving(0) as server:
        write_home(Path(folder), cards=cards, works=works, rounds=rounds)

        def run() -> None:
            report = server.client.imports.memorytalk(folder)
            assert [report.carried[kind] for kind in ("commits", "works", "rounds")] == [cards, works, rounds], report
            assert not report.problems, report

        figures = watch(server.client.info().pid, run, server.megabytes())
    yield f"Importing a 5.2 home of {cards:,} cards, {works:,} works and {rounds:,} rounds", *figures
