"""Each module defines some of the CLI's commands. `cli.command_modules` lists which, so that they load on demand."""
