"""Provide what all commands share: the global options, the client, text arguments, and the reporting of errors."""

import json
import re
import sys
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from memorytalk import __version__
from memorytalk.base import limits
from memorytalk.base.text import decode_with_warnings, printable, shorten, tidy
from memorytalk.cli.command_modules import COMMAND_MODULES
from memorytalk.cli.help_sections import SECTIONS, UNSORTED
from memorytalk.client import Client
from memorytalk.errors import MemoryTalkError, TooLarge, Unreachable

REFUSED = 1  # The exit code when a request was refused or failed.
UNREACHABLE = 3  # The exit code when the server cannot be reached.


@dataclass
class Session:
    """A session holds the global options of one run of the CLI, and the client that is built from them."""

    json: bool = False
    server: str | None = None
    user: str | None = None
    token: str | None = None
    work: str | None = None
    restart_advice: str = ""

    @cached_property
    def client(self) -> Client:
        api = Client(self.server, token=self.token, user=self.user, work=self.work)
        home = api.connection.home
        if api.connection.is_local and (record := home.server()) and _is_older(record.version) and home.in_use():
            self.advise_restart(record.version)
        return api

    def advise_restart(self, server_version: str) -> None:
        """Advise a restart if the server's version is older than this command's.

        The advice is printed when the command ends. If the command fails, it is added to the error's hint instead.
        """
        if _is_older(server_version) and not self.restart_advice:
            self.restart_advice = (
                f"The server still runs {server_version}, and this command is {__version__}. "
                "Restart it with `memory.talk server restart`, or through its service manager."
            )
            click.get_current_context().find_root().call_on_close(self._print_restart_advice)

    def _print_restart_advice(self) -> None:
        if self.restart_advice:
            click.echo(printable(f"warning: {self.restart_advice}"), err=True)


def _is_older(version: str) -> bool:
    """Return whether a version is older than this command's own."""
    theirs, ours = ([int(number) for number in re.findall(r"\d+", each)] for each in (version, __version__))
    return theirs < ours


def session() -> Session:
    return click.get_current_context().find_root().ensure_object(Session)


def client() -> Client:
    return session().client


def _shared_options(*, hidden: bool) -> list[click.Option]:
    """Build the global options, which every command accepts and which store their values in the `Session`."""

    def store(context: click.Context, option: click.Parameter, value: object) -> None:
        if value:
            setattr(context.find_root().ensure_object(Session), str(option.name), value)

    settings: dict[str, Any] = {"expose_value": False, "callback": store}
    return [
        click.Option(["--json"], is_flag=True, help="Print the result as JSON.", **settings),
        click.Option(["--server"], metavar="URL", help="Use the server at this address.", hidden=hidden, **settings),
        click.Option(["--user"], metavar="NAME", help="Act as this user.", hidden=hidden, **settings),
        click.Option(["--token"], metavar="TOKEN", help="Sign in with this key or token.", hidden=hidden, **settings),
        click.Option(["--work"], metavar="ID", help="Act within this work.", hidden=hidden, **settings),
    ]


class _FullSummaryCommand(click.Command):
    def get_short_help_str(self, limit: int = 0) -> str:
        """Return the whole first sentence of the help. Click would truncate it to fit one line of the command list."""
        return super().get_short_help_str(sys.maxsize)


class Command(_FullSummaryCommand):
    """This command class adds the global options to a command. The command's own option of the same name wins."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        own_flags = {name for param in self.params for name in param.opts}
        self.params += [option for option in _shared_options(hidden=True) if option.opts[0] not in own_flags]


class Group(_FullSummaryCommand, click.Group):
    """A group imports its commands on demand, lists them under headings, and turns errors into exit codes."""

    command_class = Command

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += _shared_options(hidden=self.name != "memory.talk")

    @property
    def commands(self) -> MutableMapping[str, click.Command]:
        for source in COMMAND_MODULES.get(str(self.name), {}):
            self._load(source)
        return self._loaded

    @commands.setter
    def commands(self, commands: MutableMapping[str, click.Command]) -> None:
        self._loaded = commands

    def add_command(self, cmd: click.Command, name: str | None = None) -> None:
        self._loaded[name or str(cmd.name)] = cmd

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for source, names in COMMAND_MODULES.get(str(self.name), {}).items():
            if cmd_name in names.split():
                self._load(source)
        return self._loaded.get(cmd_name)

    def _load(self, source: str) -> None:
        """Import a module's commands into this group. `source` is a `MODULE.GROUP` key from `COMMAND_MODULES`."""
        module, _, group = source.partition(".")
        self._loaded.update(getattr(import_module(f"memorytalk.cli.commands.{module}"), group).commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        summaries = {name: each.get_short_help_str() for name, each in sorted(self.commands.items()) if not each.hidden}
        width = max(map(len, summaries), default=0)
        sections = {heading: names.split() for heading, names in SECTIONS.get(str(self.name), {}).items()}
        # Each command is popped as it is listed, so the last section gets only those that no other section names.
        for heading, names in (sections | {UNSORTED: list(summaries)}).items():
            if rows := [(name.ljust(width), summaries.pop(name)) for name in names if name in summaries]:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MemoryTalkError as error:
            run_session = ctx.find_root().ensure_object(Session)
            hint = f"{error.hint} {run_session.restart_advice}".strip()
            run_session.restart_advice = ""  # The advice is in the hint, so do not print it again as the command ends.
            if run_session.json:
                envelope = {"data": None, "error": error.code, "message": error.message, "hint": hint}
                click.echo(json.dumps(envelope, ensure_ascii=False), err=True)
            else:
                hint = f"\nhint: {hint}" if hint else ""
                click.echo(printable(f"error ({error.code}): {error.message}{hint}"), err=True)
            ctx.exit(UNREACHABLE if isinstance(error, Unreachable) else REFUSED)


def _names_a_file(value: str) -> bool:
    return value.startswith("@") and not value.startswith("@@")


def bytes_from(value: str) -> bytes:
    """Return an argument's bytes. `@FILE` reads a file, `@-` reads stdin, and `@@` stands for a leading `@`."""
    if not _names_a_file(value):
        return value.removeprefix("@").encode(errors="surrogateescape")
    try:
        with sys.stdin.buffer if value == "@-" else Path(value[1:]).expanduser().open("rb") as file:
            data = file.read(limits.ORIGIN_FILE_BYTES + 1)
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise click.UsageError(f"Cannot read {value[1:]!r}: {cause}. For text that starts with @, write @@.") from error
    if len(data) > limits.ORIGIN_FILE_BYTES:
        raise TooLarge(f"{value[1:]} is larger than 25 MB.", hint="Split it, or store it elsewhere and link to it.")
    return data


def text_from(value: str) -> str:
    """Return an argument's text, reading `@FILE` and `@-` as `bytes_from` does. Binary data is a usage error."""
    if not _names_a_file(value):
        if re.search(r"[\ud800-\udfff]", value):  # A surrogate is a byte that the locale could not decode.
            raise click.UsageError(f"{shorten(value)!a} is not text in this locale. Save it, and give it as @FILE.")
        return tidy(value.removeprefix("@"))
    text, warnings = decode_with_warnings(bytes_from(value), "Standard input" if value == "@-" else value[1:])
    if text is None:
        raise click.UsageError(f"{shorten(value)!r} is not text. Add a binary file as origin, with --content.")
    for warning in warnings:
        click.echo(printable(f"warning: {warning}"), err=True)
    return tidy(text)


class _TextArgument(click.ParamType[str]):
    """This parameter type accepts a text, or `@FILE` or `@-` to read the text from a file or from stdin."""

    name = "text"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        text = text_from(value)
        return text.rstrip("\n") if value.startswith("@") else text


TEXT = _TextArgument()
# These context settings are for a command whose text may start with a dash, such as `-n x` or `--dry-run`.
ANY_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def _completer(choices: Callable[[Client], dict[str, str]]) -> Callable[..., list[CompletionItem]]:
    """Build a shell completion callback that asks the server for the choices, and offers none if that fails."""

    def complete(_context: click.Context, _param: click.Parameter, typed: str) -> list[CompletionItem]:
        try:
            descriptions = choices(Client())
        except MemoryTalkError:
            return []
        return [
            CompletionItem(value, help=shorten(description, 50))
            for value, description in descriptions.items()
            if value.startswith(typed)
        ]

    return complete


def _running_works(api: Client) -> dict[str, str]:
    """Map the ids of the running works (tasks), and of their ancestors, to their goals."""
    works = api.works.forest(status="running")
    for work in works:  # The list grows as the loop runs, so every descendant is included.
        works += work.children
    return {work.id: work.goal for work in works}


work_argument = click.argument("work_id", metavar="ID", shell_complete=_completer(_running_works))
layer_argument = click.argument(
    "layer", shell_complete=_completer(lambda api: {layer.name: layer.description for layer in api.metas.layers()})
)
reason_option = click.option("--reason", type=TEXT, help="The reason, which is recorded with the change.")
