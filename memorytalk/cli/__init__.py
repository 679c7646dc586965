"""The `memory.talk` command parses arguments, calls the server's API and prints the result. It has no rules itself."""

from memorytalk.cli.root import cli


def main() -> None:
    cli(prog_name="memory.talk")
