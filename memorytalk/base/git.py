"""Run the git program, always with a time limit and without a terminal to prompt on.

A user's repository is handled with the git program and not with a library, because their filters, merge drivers and
hooks must apply. Our own repository of the team's knowledge (the metas) is read and written through pygit2, and needs
the program only to fetch, push, pack and verify.
"""

import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, Self

from memorytalk.base.limits import MB
from memorytalk.base.phrases import Phrase
from memorytalk.base.process_groups import end_group
from memorytalk.base.settings import PREFIX
from memorytalk.base.stored_phrases import start_sentence
from memorytalk.base.text import one_line, printable, shorten
from memorytalk.errors import Conflict, PlatformFailure

OLDEST_GIT = "2.34"
# Each work (a task with its own worktree) has a branch whose name starts with this prefix.
BRANCH_PREFIX = "memory.talk/"
# The default time limit for one command, which may check out a large repository or wait for a hook's tests.
SECONDS = 15 * 60
# This limit is for a command that reads or copies a whole repository.
WHOLE_REPOSITORY_SECONDS = 2 * 3600
# A server started from a git hook inherits these variables, which would aim each command at that hook's repository.
_REPOSITORY_VARIABLES = {
    f"GIT_{name}"
    for name in ("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "NAMESPACE", "PREFIX")
}
_STDERR_CHARACTERS = 2000
_FILES_NAMED = 50


def branch_ref(branch: str) -> str:
    """Return a branch's full ref name, because a tag may have the same short name."""
    return f"refs/heads/{branch}"


def revisions_between(excluded: Iterable[str], tip: str) -> str:
    """Build the input for `rev-list --stdin` that selects the commits which `tip` has and all of `excluded` lack."""
    return "".join([f"{tip}\n", *(f"^{commit}\n" for commit in excluded)])


def listed(files: Iterable[str]) -> str:
    """Join file names for an error message, and shorten a long list."""
    names = sorted(files)
    named = printable(", ".join(names[:_FILES_NAMED]))
    return and_more(named, f"{len(names) - _FILES_NAMED:,}") if len(names) > _FILES_NAMED else named


def and_more(named: str, count: str) -> Phrase:
    return Phrase("files.and_more", "{} and {} more", named, count)


def main_folder(git_dir: Path) -> Path:
    """Return the working folder that a common git directory belongs to, or the directory itself if it is bare."""
    return git_dir.parent if git_dir.name == ".git" else git_dir


def require_usable_git() -> None:
    def numbers(version: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", version)[:2]]

    if numbers(version := Git(Path("/")).run("version")) < numbers(OLDEST_GIT):
        raise PlatformFailure(
            Phrase("git.too_old", "The server has {}, which is too old for worktrees.", version),
            hint=f"Install git {OLDEST_GIT} or later.",
        )


@dataclass(frozen=True)
class Git:
    """Run git commands in one folder, with the given `-c` settings, environment variables and time limit."""

    folder: Path
    settings: Mapping[str, str] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)
    seconds: float | None = None
    # Git inherits this environment, with `variables` added to it.
    environment: Mapping[str, str] = field(default_factory=lambda: os.environ, repr=False)
    low_priority: bool = False

    @classmethod
    def at_git_dir(
        cls, git_dir: Path, settings: Mapping[str, str], *, seconds: float = WHOLE_REPOSITORY_SECONDS
    ) -> Self:
        """Use exactly this git directory. If it is damaged, git fails instead of finding a repository above it."""
        return cls(git_dir, settings, {"GIT_DIR": str(git_dir.absolute())}, seconds)

    def with_settings(self, settings: Mapping[str, str]) -> Self:
        return replace(self, settings={**self.settings, **settings})

    def with_variables(self, **variables: str) -> Self:
        return replace(self, variables={**self.variables, **variables})

    def without_hooks(self) -> Self:
        return self.with_settings({"core.hooksPath": os.devnull})

    def attempt(
        self, *arguments: str | Path, feed: str = "", into: IO[bytes] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Run git and return its result, whatever the exit code. Raise `Conflict` only if it runs out of time.

        `feed` is written to git's stdin. Output that may not fit in memory can go `into` a file.
        """
        # Stderr is a file and not a pipe. Git's hooks print to it, so a program that a hook leaves running would hold a
        # pipe open, and we would wait for that program.
        with tempfile.TemporaryFile() as stderr:
            with self._start(arguments, stdout=into or subprocess.PIPE, stderr=stderr) as process:
                try:
                    output, _ = process.communicate(os.fsencode(feed), timeout=self.seconds or SECONDS)
                except subprocess.TimeoutExpired:
                    end_group(process)
                    raise Conflict(
                        _timed_out(printable(str(self.folder)), arguments[0], str(self.seconds or SECONDS)),
                        hint="Run it there to see which hook or filter it waits for, then try again.",
                    ) from None
            stderr.seek(0)
            return subprocess.CompletedProcess(process.args, process.returncode, output, stderr.read())

    def stream(self, *arguments: str, feed: Iterable[bytes] = ()) -> Iterator[bytes]:
        """Yield git's output in chunks, and raise `PlatformFailure` if it fails or runs out of time.

        The command must read all of `feed` before it writes much, or both pipes fill up.
        """
        seconds, began = self.seconds or SECONDS, time.monotonic()
        with tempfile.TemporaryFile() as stderr:
            with self._start(arguments, stdout=subprocess.PIPE, stderr=stderr) as process:
                assert process.stdin is not None and process.stdout is not None
                (timer := threading.Timer(seconds, end_group, [process])).start()
                try:
                    with suppress(BrokenPipeError), process.stdin:  # Its stderr says why it stopped reading.
                        process.stdin.writelines(feed)
                    yield from iter(partial(process.stdout.read, MB), b"")
                finally:
                    timer.cancel()
            if process.returncode < 0 and time.monotonic() - began >= seconds:
                raise PlatformFailure(
                    Phrase("git.stream_timed_out", "`git {}` was ended after {} seconds.", arguments[0], seconds),
                    hint="Check the disk.",
                )
            if process.returncode:
                stderr.seek(0)
                cause = shorten(stderr.read(_STDERR_CHARACTERS).decode(errors="replace"), 300)
                raise PlatformFailure(
                    Phrase(
                        "git.stream_failed",
                        "`git {}` failed with status {}. {}",
                        arguments[0],
                        process.returncode,
                        cause,
                    ),
                    hint="Check the disk, and run `memory.talk doctor`.",
                )

    def _start(
        self, arguments: Iterable[str | Path], *, stdout: IO[bytes] | int, stderr: IO[bytes]
    ) -> subprocess.Popen[bytes]:
        command = ["nice", "git"] if self.low_priority else ["git"]
        for name, value in {"core.quotePath": "false", **self.settings}.items():
            command += ["-c", f"{name}={value}"]
        command += ["--no-optional-locks", "-C", str(self.folder), *map(str, arguments)]
        # Our `MEMORY_TALK_*` settings are left out because they hold secrets, and git runs other people's filters and
        # helpers.
        inherited = {
            name: value
            for name, value in self.environment.items()
            if name not in _REPOSITORY_VARIABLES and not name.startswith(PREFIX)
        }
        try:
            # In a session of its own, git has no terminal to prompt on, and its hooks can be ended with it.
            return subprocess.Popen(
                command,
                env={**inherited, "GIT_TERMINAL_PROMPT": "0", **self.variables},
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            raise PlatformFailure(
                Phrase("git.cannot_run", "Cannot run git: {}.", error.strerror),
                hint=f"Install git {OLDEST_GIT} or later.",
            ) from error

    def output(self, *arguments: str | Path, feed: str = "") -> bytes:
        """Run git and return its stdout. Raise `Conflict` if it fails. `run` does the same, but returns text."""
        result = self.attempt(*arguments, feed=feed)
        if result.returncode:
            raise self.refusal(result)
        return result.stdout

    def run(self, *arguments: str | Path, feed: str = "") -> str:
        return os.fsdecode(self.output(*arguments, feed=feed)).removesuffix("\n")

    def ask(self, *arguments: str | Path, feed: str = "") -> str | None:
        """Run a command for which exit code 1 means no. Return None in that case, and otherwise its output."""
        result = self.attempt(*arguments, feed=feed)
        if result.returncode not in (0, 1):
            raise self.refusal(result)
        return None if result.returncode else os.fsdecode(result.stdout).removesuffix("\n")

    def entries(self, command: str, *arguments: str, feed: str = "") -> list[str]:
        """Run a command with `-z`, and return its NUL-separated entries."""
        return self.run(command, "-z", *arguments, feed=feed).split("\0")[:-1]

    def refusal(self, result: subprocess.CompletedProcess[bytes]) -> Conflict:
        """Build the error for a command that failed."""
        return Conflict(_failed(printable(str(self.folder)), printable(stderr_excerpt(result))), hint=_put_that_right())

    def own_path(self, name: str) -> Path:
        """Return the path of a file in this folder's git directory, such as `index`, `hooks` or `objects`."""
        return Path(self.run("rev-parse", "--path-format=absolute", "--git-path", name))

    def commit_at(self, ref: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", f"{ref}^{{commit}}")

    def current_branch(self) -> str | None:
        ref = self.ask("symbolic-ref", "--quiet", "HEAD")
        return ref and ref.removeprefix(branch_ref(""))

    def upstream_of(self, branch: str) -> tuple[str, str] | None:
        """Return a branch's remote and its remote-tracking ref, or None if it tracks no remote."""
        remote, _, ref = self.run(
            "for-each-ref", "--format=%(upstream:remotename) %(upstream)", branch_ref(branch)
        ).partition(" ")
        return (remote, ref) if ref.startswith("refs/remotes/") else None

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", older, newer) is not None

    def changed_files(self, old: str, new: str) -> list[str]:
        return [change.path for change in self.changes(old, new)]

    def files_in_patch(self, old: str, new: str) -> list[str]:
        """Return the changed files as a person counts them: a renamed file appears once, under its new name."""
        return [change.path for change in self.changes("--find-renames", old, new)]

    def paths_changed_since(self, old: str, new: str | None = None) -> Iterator[tuple[str, str]]:
        """Yield the old and the new path of each file that differs between the commits `old` and `new`.

        Without `new`, compare `old` with the working files, including the untracked ones.
        """
        fields = iter(self.entries("diff", "--name-status", "--find-renames", old, *filter(None, [new]), "--"))
        for status in fields:
            old_path = next(fields)
            new_path = next(fields) if status.startswith(("R", "C")) else old_path  # A rename or a copy has two paths.
            yield old_path, new_path
        if not new:
            yield from ((file, file) for file in self.entries("ls-files", "--others", "--exclude-standard"))

    def changes(self, *arguments: str, feed: str = "") -> list["DiffEntry"]:
        """Run `diff-tree` with these arguments, and return an entry for each changed file."""
        options = ["-r", "--raw", "--no-abbrev", "--no-commit-id", "--ignore-submodules=none"]
        entries = iter(self.entries("diff-tree", *options, *arguments, feed=feed))
        changes = []
        for entry in entries:
            # An entry is `:OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS`, and the path is the next entry.
            *fields, status = entry.split()
            parent_count = entry.count(":")  # With -c, a merge has a mode and a blob for each parent.
            mode, old, *other_olds, new = fields[parent_count:]
            if status.startswith("R") and parent_count == 1:
                next(entries)  # Skip the old path.
            changes.append(DiffEntry(next(entries), status[0], mode, old, new, tuple(other_olds)))
        return changes

    def changes_in_commits(self, *revisions: str, options: Iterable[str] = (), feed: str = "") -> list["DiffEntry"]:
        """Return the changes of every commit that `rev-list` selects, given `revisions` and `feed` as its stdin."""
        commits = self.run("rev-list", *revisions, "--", feed=feed)
        return self.changes("--stdin", "--root", *options, feed=commits + "\n")

    def status(self, *options: str) -> list[tuple[str, str]]:
        """Return the two-letter status code and the path of each file that is modified or untracked."""
        entries = self.entries("status", "--porcelain", "--no-renames", "--untracked-files=all", *options)
        return [(entry[:2], entry[3:]) for entry in entries]


@dataclass(frozen=True)
class DiffEntry:
    """A diff entry is one changed file. `mode` is its new mode, and `old` and `new` are blob ids."""

    path: str
    # Git's letter: A, D, M, R or T.
    status: str
    mode: str
    old: str
    new: str
    # In a merge, the file's blob ids in the other parents.
    other_olds: tuple[str, ...] = ()

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")  # A regular file's mode is 100644 or 100755.

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"


def stderr_excerpt(result: subprocess.CompletedProcess[bytes]) -> str:
    """Return the end of git's stderr, where a hook gives its verdict.

    It is masked, because a hook may print a secret.
    """
    from memorytalk.base.masking import mask  # Slow to import, and each command on a laptop runs git.

    stderr = one_line(mask(result.stderr.decode(errors="replace")))
    return printable(stderr[-_STDERR_CHARACTERS:]) or f"nothing, and ends with {result.returncode}."


@start_sentence
def _failed(folder: str, output: str) -> Phrase:
    return Phrase("git.failed", "In {}, git says: {}", folder, output)


@start_sentence
def _put_that_right() -> Phrase:
    return Phrase("git.failed_hint", "Put that right, then try again.")


@start_sentence
def _timed_out(folder: str, command: str, seconds: str) -> Phrase:
    return Phrase("git.timed_out", "In {}, `git {}` was ended after {} seconds.", folder, command, seconds)
