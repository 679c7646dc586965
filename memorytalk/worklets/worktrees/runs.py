"""Run a project's set-up and check commands, and record each run's status and output.

Each run belongs to a *work*, which is one task.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any

from memorytalk.base.actor import Actor
from memorytalk.base.clock import timestamp
from memorytalk.base.commands import run_command
from memorytalk.base.environment import OUR_MARKER
from memorytalk.base.masking import sanitized
from memorytalk.base.phrases import Phrase, combined, joined
from memorytalk.base.sql import Database
from memorytalk.base.stored_phrases import START_SENTENCES, with_phrase
from memorytalk.base.values.delivery import Run, RunKind
from memorytalk.errors import MemoryTalkError
from memorytalk.works.tables import runs

CHECKS: tuple[RunKind, ...] = ("check", "finish", "merge")
_MAX_OUTPUT_BYTES = 32_000


class StepFailed(Exception):
    """A command in a run failed or was cancelled. The run's output says why."""


class ActiveRun:
    """An active run executes the steps of one run and collects their output, which can be read meanwhile."""

    def __init__(self, run_id: int, environment: Mapping[str, str], seconds: float, stop: Event) -> None:
        self.id, self._environment, self._seconds, self._stop = run_id, environment, seconds, stop
        self._finished_output = self._current_output = ""

    @property
    def output(self) -> str:
        return sanitized(self._finished_output + self._current_output)

    def say(self, line: str) -> None:
        self._finished_output += f"{line}\n"

    def shell(self, command: str, folder: Path) -> None:
        """Run a shell command in `folder`, and raise `StepFailed` unless it succeeds."""

        def watch(text: str) -> None:
            # Drop the first line of truncated output: it may hold the end of a secret that masking cannot recognize.
            if len(text.encode()) >= _MAX_OUTPUT_BYTES:
                text = "…\n" + text.partition("\n")[2]
            self._current_output = text

        self.say(f"$ {command}")
        result = run_command(
            ["/bin/sh", "-c", command],
            folder,
            self._environment,
            seconds=self._seconds,
            kept_bytes=_MAX_OUTPUT_BYTES,
            watch=watch,
            stop=self._stop,
        )
        self._finished_output, self._current_output = f"{self._finished_output}{self._current_output.rstrip()}\n", ""
        if self._stop.is_set():
            self.say(_cancelled())
            raise StepFailed
        if result.code != 0:
            self.say(_timed_out(f"{self._seconds:g}") if result.code is None else _exited(str(result.code)))
            raise StepFailed


class Runs:
    def __init__(self, db: Database, environment: Mapping[str, str], seconds: float) -> None:
        # These commands run code that agents wrote, so they get only an agent's permissions.
        self._db, self._environment, self._seconds = db, {**environment, OUR_MARKER: "agent"}, seconds
        self._running: dict[int, ActiveRun] = {}
        self.changed = db.signal_on_write(runs)
        # A run that is still recorded as running was cut short when the server last stopped.
        if db.row(runs.select().filter_by(status="running")):
            db.execute(runs.update().filter_by(status="running").values(status="interrupted"))

    @contextmanager
    def recording(
        self, work: str, kind: RunKind, command: str, *, tree: str | None = None, stop: Event | None = None, by: Actor
    ) -> Iterator[ActiveRun]:
        """Record a run around the block. Setting `stop` interrupts it.

        A failed step, a `MemoryTalkError` or an `OSError` in the block fails the run, and is not raised.
        """
        stop = stop or Event()
        row = {"work": work, "kind": kind, "command": command, "tree": tree, "by": by.credit, "started_at": timestamp()}
        with self._db.write():
            run_id = self._db.insert(runs, **row, status="running", output="")
        self._running[run_id] = running = ActiveRun(run_id, self._environment, self._seconds, stop)
        status = "failed"
        try:
            yield running
            status = "passed"
        except StepFailed:
            if stop.is_set():
                status = "interrupted"
        except MemoryTalkError as error:
            running.say(f"{error.message}\n{error.hint}".rstrip())
        except OSError as error:
            running.say(str(error))
        finally:
            self._db.execute(runs.update().filter_by(id=run_id).values(status=status, output=running.output))
            del self._running[run_id]

    def get(self, run_id: int) -> Run:
        return self._run(self._db.row(runs.select().filter_by(id=run_id)))

    def latest(self, work: str, kinds: Collection[RunKind], **having: str) -> Run | None:
        return next(iter(self.of(work, kinds, limit=1, **having)), None)

    def of(self, work: str, kinds: Collection[RunKind], *, limit: int, **having: str) -> list[Run]:
        """Return a work's runs of these kinds, newest first. `having` filters on other columns."""
        query = runs.select().filter_by(work=work, **having).where(runs.c.kind.in_(kinds))
        return [self._run(row) for row in self._db.rows(query.order_by(runs.c.id.desc()).limit(limit))]

    def override(self, run: Run, *, by: Actor) -> Run:
        """Record that `by` chose to go ahead although this run did not pass."""
        self._db.execute(runs.update().filter_by(id=run.id).values(status="overridden", overridden_by=by.name))
        return self.get(run.id)

    def _run(self, row: Any) -> Run:
        run = Run(**row._mapping)
        running = self._running.get(run.id)
        return replace(run, output=_translatable(running.output if running else run.output))


def output_tail(run: Run, characters: int = 4000) -> str:
    """Return the last `characters` of a run's output, after an ellipsis if the start was cut off."""
    return run.output if len(run.output) <= characters else _with_translatable_failure(f"…{run.output[-characters:]}")


def _translatable(output: str) -> str:
    """Return the same output, with the lines that memory.talk wrote marked so that the web page can translate them.

    Output is stored as plain English, so those lines are recognized and turned back into `Phrase` objects. They are the
    set-up's messages before the first command, and the line that says why a command failed.
    """
    first_command = re.search(r"^\$ ", output, re.MULTILINE)
    start = first_command.start() if first_command else len(output)
    our_lines = [with_phrase(line, *START_SENTENCES) for line in output[:start].split("\n")]
    return combined("{}{}", joined("\n", our_lines), _with_translatable_failure(output[start:]))


def _with_translatable_failure(output: str) -> str:
    """Return the same output, with the line that says why a command failed turned into a translatable `Phrase`."""
    return with_phrase(output, _exited, _timed_out, _cancelled)


def _exited(code: str) -> Phrase:
    return Phrase("run.exited", "It exited with {}.", code)


def _timed_out(seconds: str) -> Phrase:
    return Phrase("run.timed_out", "It was ended after {} seconds.", seconds)


def _cancelled() -> Phrase:
    return Phrase("run.cancelled", "It was cancelled.")
