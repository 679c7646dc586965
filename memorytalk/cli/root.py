"""Define the top-level `memory.talk` command, with its `version` and `completion` subcommands.

The other subcommands are in `cli.commands`, and are imported on demand. `cli.command_modules` says where each one is.
"""

import click
from click.shell_completion import get_completion_class

from memorytalk import __version__
from memorytalk.cli.base import Group
from memorytalk.cli.output import show

_CONVENTIONS = """The options above may also follow a command. To read a text argument from a file, give @FILE, or
@- for standard input. An id may be shortened to any unique prefix or suffix. The exit code is 0 for success, 1 if the
request was refused or failed, 2 for wrong usage, and 3 if the server cannot be reached."""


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
