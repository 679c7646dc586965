from collections.abc import Iterator
from importlib import import_module

import click
from click.shell_completion import get_completion_class

from memorytalk import __version__
from memorytalk.cli.base import Group
from memorytalk.cli.output import show

_CONVENTIONS = """The options above may also follow a command. Text takes @FILE, or @- for standard input. An id may be
cut to any unique prefix or suffix. Exit codes: 0 done, 1 refused, 2 usage, 3 server unreachable."""


@click.group(
    "memory.talk",
    cls=Group,
    epilog=_CONVENTIONS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, "-V", "--version", message="memory.talk %(version)s")
def cli() -> None:
    """Tell your coding agents what your team has already decided, and run them side by side.

    To begin, run `memory.talk connect` in a repository, and use your agent as you always do. Add --help to any
    command to learn more about it.
    """


@cli.command()
def version() -> None:
    """Print the version."""
    show({"version": __version__}, f"memory.talk {__version__}")


@cli.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a shell's completion script.

    For example, put this in ~/.bashrc: eval "$(memory.talk completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer is not None
    script = completer(cli, {}, "memory.talk", "_MEMORY_TALK_COMPLETE").source()
    show({"script": script}, script)


def _group(name: str) -> Group:
    module, _, attribute = name.partition(".")
    group: Group = getattr(import_module(f"memorytalk.cli.commands.{module}"), attribute)
    return group


def _commands_of(*groups: str) -> Iterator[click.Command]:
    for name in groups:
        yield from _group(name).commands.values()


def _top_commands() -> Iterator[click.Command]:
    """The most used come first. A large group's commands are written in several modules."""
    yield _group("works.work").adopting(
        _commands_of(
            "worklets.commands",
            "agents.commands",
            "memories.work_commands",
            "handoff.commands",
            "delivery.work_commands",
        )
    )
    _group("recall.project").adopting(_commands_of("projects.commands"))
    yield from _commands_of("recall.commands")
    yield (meta := _group("metas.meta").adopting(_commands_of("meta_history.commands", "meta_sync.commands")))
    yield Group("metas", help=meta.help, hidden=True).adopting(_commands_of("metas.meta"))
    yield _group("server.server")
    yield from _commands_of("decide.commands", "review.commands")
    _group("memories.memory").adopting(_commands_of("review.memory_commands"))
    for module in (
        "memories",
        "mcp",
        "users",
        "connect",
        "hosts",
        "imports",
        "why",
        "rules",
        "delivery",
        "report",
        "conversations",
        "backup",
        "erasing",
    ):
        yield from _commands_of(f"{module}.commands")


cli.adopting(_top_commands())
