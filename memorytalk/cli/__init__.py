"""The `memory.talk` command parses arguments, calls the server's API and prints the result.

The business logic is in the server, and not here.
"""

from memorytalk.cli.root import cli


def main() -> None:
    cli(prog_name="memory.talk")
