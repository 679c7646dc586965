"""The `memory.talk` command: a client of the API, with no rules of its own."""

from memorytalk.cli.root import cli


def main() -> None:
    cli(prog_name="memory.talk")
