import click
from click.shell_completion import get_completion_class

from memorytalk import __version__
from memorytalk.cli import (
    agents,
    backup,
    connect,
    handoff,
    hosts,
    imports,
    mcp,
    memories,
    meta_history,
    meta_sync,
    metas,
    recall,
    report,
    review,
    server,
    users,
    why,
    worklets,
    works,
)
from memorytalk.cli.base import Group
from memorytalk.cli.output import show


@click.group(
    "memory.talk", cls=Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, "-V", "--version", message="memory.talk %(version)s")
def cli() -> None:
    """A workbench for coding agents, with memory as the by-product.

    \b
    Start with:
      memory.talk server start
      memory.talk open
      memory.talk work create --goal 'What to get done'

    The options below may also follow a subcommand. Text takes @FILE, or @- for standard input. An id may be cut
    to any unique prefix or suffix. Exit codes: 0 done, 1 refused, 2 usage, 3 server unreachable.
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


def _adopt(group: click.Group, *parts: click.Group) -> None:
    """A large group's commands are written in several modules."""
    for part in parts:
        group.commands.update(part.commands)


_adopt(works.work, worklets.commands, agents.commands, memories.work_commands, handoff.commands)
_adopt(memories.memory, review.commands)
_adopt(metas.meta, meta_history.commands, meta_sync.commands)
_adopt(
    cli,
    users.commands,
    recall.commands,
    connect.commands,
    mcp.commands,
    memories.commands,
    hosts.commands,
    imports.commands,
    why.commands,
    report.commands,
    backup.commands,
)
for group in (server.server, works.work, metas.meta):
    cli.add_command(group)
cli.add_command(Group("metas", metas.meta.commands, help=metas.meta.help, hidden=True))
