"""The `import` command reads another tool's data with a reader from `cli.importers`, and sends it to the server."""

import re
import sys
import time
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from memorytalk.agents import known_agents
from memorytalk.base.settings import Settings
from memorytalk.base.values.imports import ImportReport, MemoryFolder, PastTranscript, SkippedRecord
from memorytalk.cli.base import REFUSED, Group, client
from memorytalk.cli.importers import agent_memories, batches, chatgpt, claude_ai, claude_mem, markdown, omp, transcripts
from memorytalk.cli.importers.markdown import default_folder
from memorytalk.cli.output import show, warn
from memorytalk.errors import Conflict, Invalid, NotFound, TooLarge

commands = Group()

# Each kind of import, with the other spellings that are accepted for it. Case and punctuation are ignored.
_SPELLINGS = {
    "omp": ("openmemory", "openmemoryprotocol"),
    "chatgpt": ("openai", "gpt"),
    "claude-ai": ("claudeweb", "claudeexport"),
    "claude-code": ("cc",),
    "codex": ("codexcli",),
    "gemini": ("geminicli",),
    "kimi": ("kimicode", "kimicli"),
    "claude-mem": (),
    "markdown": ("md",),
    "memorytalk": (),
}
_LOG_SECONDS = 2  # When stderr is not a terminal, progress is printed at most this often.


def _agent_by_kind() -> dict[str, str]:
    """Map each import kind, such as `claude-code`, to the name of the agent whose transcripts it reads."""
    return {agent.reader.past.kind: name for name, agent in known_agents().items()}


def _all_kinds() -> list[str]:
    return list(dict.fromkeys([*_SPELLINGS, *sorted(_agent_by_kind())]))


def _parse_kind(_context: click.Context, _param: click.Parameter, spelling: str) -> str:
    """Return the import kind that the user meant, accepting its common spellings."""
    letters = re.sub(r"[\W_]", "", spelling.lower())
    for kind, other_spellings in _SPELLINGS.items():
        if letters in (kind.replace("-", ""), *other_spellings):
            return kind
    if spelling in _agent_by_kind():
        return spelling
    if letters == "claude":
        raise click.BadParameter("give claude-ai for the data export, or claude-code for transcripts and memories.")
    raise click.BadParameter(f"{spelling!r} is not one of {', '.join(_all_kinds())}.")


@commands.command("import")
@click.argument(
    "kind", callback=_parse_kind, shell_complete=lambda _c, _p, typed: [k for k in _all_kinds() if typed in k]
)
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option(
    "--into",
    metavar="FOLDER",
    help="For markdown: the folder of the metas to put the files in. By default, the project's.",
)
@click.option(
    "--insist",
    is_flag=True,
    help="For markdown: also import files that seem to contain secrets, and import PATH even if git ignores it.",
)
@click.option("--share", is_flag=True, help="For transcripts: let them be recalled for the whole team.")
@click.option("--memories-only", is_flag=True, help="For claude-code and codex: leave the transcripts out.")
@click.option("--project", metavar="NAME", help="For the memory files in PATH: the project that they belong to.")
def import_(
    kind: str, path: Path | None, into: str | None, insist: bool, share: bool, memories_only: bool, project: str | None
) -> None:
    """Import conversations, memories or documents from another tool. A second run adds only what has changed.

    \b
    omp                       an Open Memory Protocol export
    chatgpt, claude-ai        a data export: its zip, folder or conversations.json
    claude-code, codex        memory files and transcripts: a file or a folder; by default all
    copilot, kimi             transcripts: a file or a folder; by default all
    gemini, opencode, qwen    the same
    claude-mem                its database; by default the one in ~/.claude-mem
    markdown                  a file or a folder, stored unchanged as origin files
    memorytalk                a home of memorytalk 5.2, on the server's machine

    Memories, chats and transcripts are private to you. The whole team can read origin files.
    """
    if (into is not None or insist) and kind != "markdown":
        raise click.UsageError("--into and --insist are for markdown only.")
    if share and kind not in _agent_by_kind():
        raise click.UsageError("--share is for agents' transcripts only.")
    if (memories_only or project is not None) and kind not in agent_memories.KINDS:
        raise click.UsageError("--memories-only and --project are for claude-code and codex only.")
    if project is not None and not (path and project.strip()):
        raise click.UsageError("--project needs a name, and the PATH of the memory files that belong to it.")
    if share and memories_only:
        raise click.UsageError("--share is for transcripts only. Share a memory with `memory.talk memory share ID`.")
    # A memorytalk home is on the server's machine, so its path cannot be checked here.
    path = _existing(path.expanduser()) if path and kind != "memorytalk" else path
    if kind in _agent_by_kind():
        report, memory_count = import_from_agent(kind, path, share=share, memories_only=memories_only, project=project)
        remark = f"\nMemories among them: {memory_count:,}. See `memory.talk memory list --tag {kind}`."
        _finish(report, remark if memory_count else "")
        return
    path = path.expanduser() if path else _default_path(kind)
    if kind == "memorytalk":
        _import_old_home(path)
    elif kind == "markdown":
        into = _default_folder(path) if into is None else into
        _finish(_with_progress(_import_markdown(path, into, insist)), f" The folder is {into!r}." if into else "")
    elif kind == "omp":
        _finish(_with_progress(_import_omp(path)), may_be_empty=True)
    else:
        _finish(_with_progress(_import_memories(kind, _existing(path))))


def _existing(path: Path) -> Path:
    if not path.exists():
        raise NotFound(f"There is no {path}.", hint="Give the path of the file or folder to import.")
    return path


def _finish(report: ImportReport, remark: str = "", *, may_be_empty: bool = False) -> None:
    """Print the report, and exit with 1 if no record was imported, changed or already there.

    With `may_be_empty`, an empty report is a success, provided that it lists no problems.
    """
    problems = [f"{each.record}: {each.reason}" for each in report.problems]
    show(report, "\n".join([*problems, f"{_counts(report)}.{remark}"]))
    warn(*dict.fromkeys(report.warnings))
    has_records = report.imported or report.skipped or report.updated or report.removed
    if not has_records and (problems or not may_be_empty):
        click.get_current_context().exit(REFUSED)


def import_from_agent(
    kind: str,
    path: Path | None = None,
    *,
    share: bool = False,
    memories_only: bool = False,
    project: str | None = None,
    may_be_empty: bool = False,
) -> tuple[ImportReport, int]:
    """Import an agent's memory files and transcripts. Return the report, and how many of its records are memories.

    It is an error if the agent has neither, unless `may_be_empty` is set.
    """
    agent = _agent_by_kind()[kind]
    settings = Settings()
    folders = agent_memories.read(kind, path, settings)
    # The server takes one folder per request, so each batch has exactly one.
    running_totals = batches.send_in_batches(folders, lambda batch: _send_folder(batch[0], project), most=1)
    memory_report = _with_progress(running_totals) if folders else ImportReport()
    has_memories = memory_report != ImportReport()
    if not has_memories and (memories_only or project):
        raise NotFound(
            f"{path} holds no memories." if path else f"{known_agents()[agent].description} has no memory files.",
            hint="Give the path of a memory folder, or of one file in it.",
        )
    report = memory_report
    if not memories_only:
        # Some agents write no transcript files. Unless a path was given, export theirs to the default folder first.
        problems = [] if path else transcripts.prepare(agent, settings)
        report += ImportReport(problems=problems)
        path = path or transcripts.default_path(agent, settings)
        transcripts_are_optional = has_memories or may_be_empty
        # If the export failed and so made no folder, its problems already say why there are no transcripts.
        is_absence_explained = bool(problems) and not path.exists()
        if not is_absence_explained and (not transcripts_are_optional or transcripts.holds_any(agent, path)):
            report += _with_progress(_import_transcripts(agent, _existing(path), share))
    return report, memory_report.imported + memory_report.skipped + memory_report.updated


def _send_folder(folder: MemoryFolder, project: str | None) -> ImportReport:
    api = client()
    folder = folder if api.connection.is_local else agent_memories.for_a_server(folder, api.connection.home.path)
    try:
        return api.imports.memory_folder(replace(folder, project=project))
    except TooLarge as error:
        return ImportReport(problems=[SkippedRecord(folder.path, f"{error.message} Import its files one by one.")])


def _default_path(kind: str) -> Path:
    if kind == "claude-mem":
        return claude_mem.default_path(Settings().environment)
    if kind == "memorytalk":
        return Path.home() / ".memory.talk"
    raise click.UsageError(f"Give the PATH to import: {kind} has no usual place.")


def _import_old_home(path: Path) -> None:
    if sys.stderr.isatty():
        click.echo("Importing. A large home takes minutes.", err=True)
    report = client().imports.memorytalk(path)
    carried_counts = ", ".join(f"{kind.replace('_', ' ')} {count:,}" for kind, count in report.carried.items() if count)
    lines = [
        *(f"Mended layer {layer}, which was ahead of `stack`." for layer in report.mended),
        *(f"Clash in {clash.layer} {clash.path}: {clash.outcome}" for clash in report.clashes),
        *(f"Not carried: {each.record}: {each.reason}" for each in report.problems),
        f"Carried: {carried_counts}." if carried_counts else "Nothing was new.",
    ]
    show(report, "\n".join(lines))


def _default_folder(path: Path) -> str:
    # A remote server cannot tell which project a directory on this machine belongs to.
    return default_folder(path, client().imports.project_at if client().connection.is_local else lambda _: None)


def _import_omp(path: Path) -> Iterator[ImportReport]:
    total = ImportReport()
    try:
        with path.open("rb") as file:
            for result in client().memories.import_in_batches(omp.read(file)):
                errors = (error.partition(": ") for error in result.errors)
                problems = [SkippedRecord(record, reason) for record, _, reason in errors]
                total += ImportReport(imported=result.imported, skipped=result.skipped, problems=problems)
                yield total
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror or error}.", hint="Give the export's JSON file.") from error


def _import_memories(kind: str, path: Path) -> Iterator[ImportReport]:
    read = {"chatgpt": chatgpt.read, "claude-ai": claude_ai.read, "claude-mem": claude_mem.read}[kind]
    return batches.send_in_batches(read(path), client().imports.memories)


def _import_transcripts(agent: str, path: Path, share: bool) -> Iterator[ImportReport]:
    send = client().imports.transcript if client().connection.is_local else _upload_transcript
    # The server takes one transcript per request, so each batch has exactly one.
    return batches.send_in_batches(
        transcripts.read(agent, path), lambda batch: send(replace(batch[0], share=share)), most=1
    )


def _upload_transcript(past: PastTranscript) -> ImportReport:
    """Read a transcript on this machine and send its events, for a server that cannot open the file."""
    from memorytalk.base.stays import Stay
    from memorytalk.laptop.sender import Places, send_transcript

    api = copy(client().connection)
    # A past conversation does not belong to the repository or the work that this command happens to run in.
    api.repository, api.work = None, None
    places = Places(api.home.path, [Stay(user=api.user or "", directory=past.directory or "")])
    try:
        message_count = send_transcript(api, past.agent, past.conversation, Path(past.path), places, is_past=True)
    except (Conflict, Invalid) as error:
        return ImportReport(problems=[SkippedRecord(past.path, error.message)])
    if past.share:
        api.send(object, "POST", f"/conversations/{past.conversation}/share")
    is_new = message_count > 0
    return ImportReport(imported=int(is_new), skipped=int(not is_new))


def _import_markdown(path: Path, into: str, insist: bool) -> Iterator[ImportReport]:
    return batches.send_in_batches(
        markdown.read(path, into, insist=insist), partial(client().imports.origin, insist=insist)
    )


def _with_progress(totals: Iterator[ImportReport]) -> ImportReport:
    """Print the running totals to stderr, and return the final total.

    On a terminal, one line is redrawn. Otherwise a new line is printed every few seconds.
    """
    report = ImportReport()
    logged_at = 0.0
    try:
        for report in totals:
            if sys.stderr.isatty():
                click.echo(f"\r{_counts(report)} so far", err=True, nl=False)
            elif time.time() > logged_at + _LOG_SECONDS:
                click.echo(f"{_counts(report)} so far", err=True)
                logged_at = time.time()
    finally:
        if sys.stderr.isatty():
            click.echo("\r\x1b[K", err=True, nl=False)  # Clear the progress line.
    return report


def _counts(report: ImportReport) -> str:
    changes = (("updated", report.updated), ("removed", report.removed))
    changed = "".join(f"{count:,} {name}, " for name, count in changes if count)
    return f"{report.imported:,} imported, {changed}{report.skipped:,} already here, {len(report.problems):,} left out"
