"""Showing a set-up's or a check's output while a request waits for it."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from threading import Thread
from typing import TypeVar

import click

from memorytalk.cli.base import client

T = TypeVar("T")


def with_output(work: str, request: Callable[[], T]) -> T:
    """The output goes to standard error."""
    api, answer = client().delivery, Future[T]()

    def outputs() -> dict[int, list[str]]:
        progress = api.progress(work)
        # The last line of one that is running may be half written.
        runs = filter(None, [progress.setup, progress.check])
        return {run.id: run.output.splitlines()[: -1 if run.status == "running" else None] for run in runs}

    def ask() -> None:
        try:
            answer.set_result(request())
        except Exception as error:  # noqa: BLE001 - It is raised below, in the command's own thread.
            answer.set_exception(error)

    shown = outputs()
    Thread(target=ask, daemon=True).start()
    while True:
        is_done = bool(wait([answer], timeout=1).done)
        if is_done and answer.exception():  # A refusal quotes the output itself.
            return answer.result()
        for run, lines in outputs().items():
            for line in lines[_after(shown.get(run, []), lines) :]:
                click.echo(line, err=True)
            shown[run] = lines
        if is_done:
            return answer.result()


def _after(shown: list[str], lines: list[str]) -> int:
    """Long output loses its start, so the place is found by the last line that was shown."""
    if lines[: len(shown)] == shown:
        return len(shown)
    with suppress(ValueError):
        return len(lines) - lines[::-1].index(shown[-1])
    return 0
