"""The command's entry point. It sends `hook` down a fast path, and every other command to the CLI."""

import atexit
import gc
import sys

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    command, *arguments = sys.argv[1:] or [""]
    if command == "hook" and arguments and not {"-h", "--help"} & set(arguments):
        from memorytalk.laptop import hook_command  # An agent is waiting, so click is not even loaded.

        hook_command.main(arguments)
    else:
        # Nearly all that a command allocates is imported code, so garbage collection would only slow it down.
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        from memorytalk import cli

        cli.main()


if __name__ == "__main__":
    main()
