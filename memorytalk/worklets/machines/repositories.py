"""Telling which repository a directory on a host belongs to."""

from pathlib import Path

from memorytalk.base.git_program import main_folder
from memorytalk.worklets.machines.machine import Machine
from memorytalk.works.repositories import Identity, network_remote


def identify_on(host: str, machine: Machine, directory: Path) -> Identity:
    """A repository is the same project on every machine if it has a remote on the network."""
    program = machine.system.which("git", machine.environment["PATH"])

    def git(*arguments: str) -> list[str]:
        code, output, _ = machine.system.run([program, "-C", str(directory), *arguments]) if program else (1, "", "")
        return [] if code else output.splitlines()

    if not (found := git("rev-parse", "--git-common-dir")):
        return Identity(git=False, directory=f"{host}:{directory}")
    internals = Path(machine.system.resolve(directory / found[0]) or directory)
    main = main_folder(internals)
    remotes = sorted(git("remote"), key=lambda remote: remote != "origin")
    urls = git("remote", "get-url", "--", remotes[0]) if remotes else []
    return Identity(git=True, directory=f"{host}:{main}", remote=network_remote(urls[0]) if urls else None)
