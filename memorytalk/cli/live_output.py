"""Print the output of a work's set-up or check command while the request that runs it is still waiting.

A work is a task with its own git worktree. The project's set-up command prepares that worktree, and its check command
tests the changes in it.
"""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from threading import Thread
from typing import TypeVar

import click

from memorytalk.cli.base import client

T = TypeVar("T")


def with_output(work: str, request: Callable[[], T]) -> T:
    """Make the request in a thread and return its result. Meanwhile, poll for output and print it to stderr."""
    api = client().delivery
    answer = Future[T]()

    def outputs() -> dict[int, list[str]]:
        progress = api.progress(work)
        lines_by_run = {}
        for run in filter(None, [progress.setup, progress.check]):
            lines = run.output.splitlines()
            # The last line of a running command may be half written.
            lines_by_run[run.id] = lines[:-1] if run.status == "running" else lines
        return lines_by_run

    def ask() -> None:
        try:
            answer.set_result(request())
        except Exception as error:  # noqa: BLE001 - `answer.result()` raises it again, in the main thread.
            answer.set_exception(error)

    printed_lines = outputs()  # The output of earlier runs counts as printed, so that it is not repeated.
    Thread(target=ask, daemon=True).start()
    while True:
        is_done = bool(wait([answer], timeout=1).done)
        if is_done and answer.exception():  # The error already quotes the output.
            return answer.result()
        for run, lines in outputs().items():
            for line in lines[_first_new_line(printed_lines.get(run, []), lines) :]:
                click.echo(line, err=True)
            printed_lines[run] = lines
        if is_done:
            return answer.result()


def _first_new_line(shown: list[str], lines: list[str]) -> int:
    """Return the index of the first line that has not been printed.

    Usually `lines` starts with the `shown` lines. But once an output is long, the server drops its start, so the lines
    no longer line up. In that case, continue after the last occurrence of the last line that was shown.
    """
    if lines[: len(shown)] == shown:
        return len(shown)
    with suppress(ValueError):
        return len(lines) - lines[::-1].index(shown[-1])
    return 0
