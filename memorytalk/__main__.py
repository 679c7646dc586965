import gc
import sys


def main() -> None:
    command, *arguments = sys.argv[1:] or [""]
    if command == "hook" and arguments and not {"-h", "--help"} & set(arguments):
        from memorytalk import hook  # An agent is waiting, so click is not even loaded.

        hook.main(arguments)
    else:
        gc.disable()  # What the imports make stays for good, so no collection need look at it, not even the last.
        from memorytalk import cli

        gc.freeze()
        gc.enable()
        cli.main()


if __name__ == "__main__":
    main()
