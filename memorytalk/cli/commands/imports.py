"""The readers are imported where they are used, so that other commands do not wait for them."""

import re
import sys
import time
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from memorytalk.agents import known_agents
from memorytalk.base.settings import Settings
from memorytalk.base.values.imports import ImportReport, PastTranscript, Problem
from memorytalk.cli.base import REFUSED, Group, client
from memorytalk.cli.importers import batches, chatgpt, claude_ai, claude_mem, markdown, omp, transcripts
from memorytalk.cli.importers.markdown import default_folder
from memorytalk.cli.output import show, warn
from memorytalk.errors import Conflict, Invalid, NotFound

commands = Group()

_SPELLINGS = {
    "omp": ("openmemory", "openmemoryprotocol"),
    "chatgpt": ("openai", "gpt"),
    "claude-ai": ("claudeweb", "claudeexport"),
    "claude-code": ("cc",),
    "codex": ("codexcli",),
    "kimi": ("kimicode", "kimicli"),
    "claude-mem": (),
    "markdown": ("md",),
    "memorytalk": (),
}
_LOG_SECONDS = 2


def _agents() -> dict[str, str]:
    """By the kind that their transcripts are imported as."""
    return {agent.reader.past.kind: name for name, agent in known_agents().items()}


def _kind(_context: click.Context, _param: click.Parameter, given: str) -> str:
    letters = re.sub(r"[\W_]", "", given.lower())
    for kind, others in _SPELLINGS.items():
        if letters in (kind.replace("-", ""), *others):
            return kind
    if given in _agents():
        return given
    if letters == "claude":
        raise click.BadParameter("give claude-ai for the data export, or claude-code for transcripts.")
    raise click.BadParameter(f"{given!r} is not one of {', '.join(_SPELLINGS)}.")


@commands.command("import")
@click.argument("kind", callback=_kind, shell_complete=lambda _c, _p, typed: [k for k in _SPELLINGS if typed in k])
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--into", metavar="FOLDER", help="For markdown: the folder of the metas; by default the project's.")
@click.option(
    "--insist", is_flag=True, help="For markdown: take files with secrets, and PATH itself if git ignores it."
)
@click.option("--share", is_flag=True, help="For transcripts: let them be recalled for the whole team.")
def import_(kind: str, path: Path | None, into: str | None, insist: bool, share: bool) -> None:
    """Bring in what another tool has kept. Running it again adds only what is new.

    \b
    omp                       an Open Memory Protocol export
    chatgpt, claude-ai        a data export: its zip, folder or conversations.json
    claude-code, codex, kimi  transcripts: a file or a folder; by default all of them
    copilot, opencode, qwen   the same
    claude-mem                its database; by default the one in ~/.claude-mem
    markdown                  a file or a folder, kept verbatim as origin
    memorytalk                a home of memorytalk 5.2, on the server's machine

    Memories, chats and transcripts are private to you. The whole team can read origin.
    """
    if (into is not None or insist) and kind != "markdown":
        raise click.UsageError("--into and --insist are for markdown only.")
    if share and kind not in _agents():
        raise click.UsageError("--share is for agents' transcripts only.")
    unread = transcripts.prepare(_agents()[kind], Settings()) if kind in _agents() and not path else []
    path = path.expanduser() if path else _default_path(kind)
    if kind == "memorytalk":
        _move_in(path)
        return
    if not (path.exists() or unread):
        raise NotFound(f"There is no {path}.", hint="Give the path of the file or folder to import.")
    if kind == "markdown":
        into = _default_folder(path) if into is None else into
        totals = _markdown(path, into, insist)
    elif kind in _agents():
        totals = _transcripts(_agents()[kind], path, share) if path.exists() else iter(())
    else:
        totals = _omp(path) if kind == "omp" else _memories(kind, path)
    report = ImportReport(problems=unread) + _with_progress(totals)
    summary = f"{_counts(report)}." + (f" The folder is {into!r}." if into else "")
    show(report, "\n".join([*(f"{each.record}: {each.reason}" for each in report.problems), summary]))
    warn(*report.warnings)
    is_empty_export = kind == "omp" and not report.problems
    if not (report.imported or report.skipped or is_empty_export):
        click.get_current_context().exit(REFUSED)


def _default_path(kind: str) -> Path:
    if kind in _agents():
        return transcripts.default_path(_agents()[kind], Settings())
    if kind == "claude-mem":
        return claude_mem.default_path(Settings().environment)
    if kind == "memorytalk":
        return Path.home() / ".memory.talk"
    raise click.UsageError(f"Give the PATH to import: {kind} has no usual place.")


def _move_in(path: Path) -> None:
    if sys.stderr.isatty():
        click.echo("Importing. A large home takes minutes.", err=True)
    report = client().imports.memorytalk(path)
    carried = ", ".join(f"{kind.replace('_', ' ')} {count:,}" for kind, count in report.carried.items() if count)
    lines = [
        *(f"Mended layer {layer}, which was ahead of `stack`." for layer in report.mended),
        *(f"Clash in {clash.layer} {clash.path}: {clash.outcome}" for clash in report.clashes),
        *(f"Not carried: {each.record}: {each.reason}" for each in report.problems),
        f"Carried: {carried}." if carried else "Nothing was new.",
    ]
    show(report, "\n".join(lines))


def _default_folder(path: Path) -> str:
    return default_folder(path, client().imports.project_at if client().connection.is_local else lambda _: None)


def _omp(path: Path) -> Iterator[ImportReport]:
    def send(batch: Sequence[tuple[int, object]]) -> ImportReport:
        result = client().memories.import_records(record for _, record in batch)
        # Each batch's errors count from 1, as in `Record 3 (mem_a): cause`.
        errors = (re.sub(r"(?<=^Record )\d+", lambda n: str(batch[int(n[0]) - 1][0]), each) for each in result.errors)
        problems = [Problem(*error.partition(": ")[::2]) for error in errors]
        return ImportReport(imported=result.imported, skipped=result.skipped, problems=problems)

    try:
        with path.open("rb") as file:
            yield from batches.send_in_batches(enumerate(omp.read(file), 1), send)
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror or error}.", hint="Give the export's JSON file.") from error


def _memories(kind: str, path: Path) -> Iterator[ImportReport]:
    read = {"chatgpt": chatgpt.read, "claude-ai": claude_ai.read, "claude-mem": claude_mem.read}[kind]
    return batches.send_in_batches(read(path), client().imports.memories)


def _transcripts(agent: str, path: Path, share: bool) -> Iterator[ImportReport]:
    send = client().imports.transcript if client().connection.is_local else _send_from_here
    return batches.send_in_batches(
        transcripts.read(agent, path), lambda one: send(replace(one[0], share=share)), most=1
    )


def _send_from_here(past: PastTranscript) -> ImportReport:
    from memorytalk.base.stays import Stay
    from memorytalk.laptop.sending import Places, send_transcript

    api = copy(client().connection)
    api.repository, api.work = None, None
    places = Places(api.home.path, [Stay(user=api.user or "", directory=past.directory or "")])
    try:
        is_new = send_transcript(api, past.agent, past.conversation, Path(past.path), places, is_past=True) > 0
    except (Conflict, Invalid) as error:
        return ImportReport(problems=[Problem(past.path, error.message)])
    if past.share:
        api.send(object, "POST", f"/conversations/{past.conversation}/share")
    return ImportReport(imported=int(is_new), skipped=int(not is_new))


def _markdown(path: Path, into: str, insist: bool) -> Iterator[ImportReport]:
    return batches.send_in_batches(
        markdown.read(path, into, insist=insist), partial(client().imports.origin, insist=insist)
    )


def _with_progress(totals: Iterator[ImportReport]) -> ImportReport:
    """A terminal gets one line that is redrawn; a log, a line now and then."""
    report, logged_at = ImportReport(), 0.0
    try:
        for report in totals:
            if sys.stderr.isatty():
                click.echo(f"\r{_counts(report)} so far", err=True, nl=False)
            elif time.time() > logged_at + _LOG_SECONDS:
                click.echo(f"{_counts(report)} so far", err=True)
                logged_at = time.time()
    finally:
        if sys.stderr.isatty():
            click.echo("\r\x1b[K", err=True, nl=False)
    return report


def _counts(report: ImportReport) -> str:
    return f"{report.imported:,} imported, {report.skipped:,} already here, {len(report.problems):,} left out"
