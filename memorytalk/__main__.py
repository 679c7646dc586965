import sys


def main() -> None:
    command, *arguments = sys.argv[1:] or [""]
    if command == "hook" and arguments and not {"-h", "--help"} & set(arguments):
        from memorytalk.laptop import hook_command  # An agent is waiting, so click is not even loaded.

        hook_command.main(arguments)
    else:
        from memorytalk import cli

        cli.main()


if __name__ == "__main__":
    main()
