"""The git program, run on a user's own repository, where their filters and merge drivers must apply."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from memorytalk.errors import Conflict
from memorytalk.git_program import cannot_run_git, git_command, git_environment
from memorytalk.text import one_line, printable

# Nobody is there to answer a hook, or to see it fail.
_SETTINGS = [f"core.hooksPath={os.devnull}", "core.quotePath=false"]


def branch_ref(branch: str) -> str:
    """In full, since a tag may have the same name."""
    return f"refs/heads/{branch}"


@dataclass(frozen=True)
class Git:
    folder: Path

    def attempt(self, *arguments: str | Path, **variables: str) -> subprocess.CompletedProcess[bytes]:
        environment = git_environment() | variables
        command = git_command("--no-optional-locks", "-C", str(self.folder), *map(str, arguments), settings=_SETTINGS)
        try:
            return subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        except OSError as error:
            raise cannot_run_git(error) from error

    def run(self, *arguments: str | Path, **variables: str) -> str:
        result = self.attempt(*arguments, **variables)
        if result.returncode:
            raise self.refusal(result)
        return os.fsdecode(result.stdout).removesuffix("\n")

    def ask(self, *arguments: str | Path) -> str | None:
        """For a command that answers no by exiting with 1."""
        result = self.attempt(*arguments)
        if result.returncode not in (0, 1):
            raise self.refusal(result)
        return None if result.returncode else os.fsdecode(result.stdout).removesuffix("\n")

    def entries(self, command: str, *arguments: str) -> list[str]:
        return self.run(command, "-z", *arguments).split("\0")[:-1]

    def refusal(self, result: subprocess.CompletedProcess[bytes]) -> Conflict:
        said = one_line(result.stderr.decode(errors="replace"))[:2000]
        return Conflict(printable(f"In {self.folder}, git says: {said}"), hint="Put that right, then try again.")

    def commit_at(self, ref: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", f"{ref}^{{commit}}")

    def current_branch(self) -> str | None:
        ref = self.ask("symbolic-ref", "--quiet", "HEAD")
        return ref and ref.removeprefix(branch_ref(""))

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", older, newer) is not None

    def changed_files(self, old: str, new: str) -> list[str]:
        return self.entries("diff-tree", "-r", "--name-only", old, new)

    def status(self, *options: str) -> list[tuple[str, str]]:
        """Each file that is not as committed, after its two-letter code."""
        entries = self.entries("status", "--porcelain", "--no-renames", "--untracked-files=all", *options)
        return [(entry[:2], entry[3:]) for entry in entries]
