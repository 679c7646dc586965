"""What every run of the `git` program has in common."""

import os
import signal
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from memorytalk.base.phrases import Phrase
from memorytalk.base.settings import PREFIX
from memorytalk.errors import PlatformFailure

OLDEST_GIT = "2.34"
# A server started from a git hook inherits these, and they would aim each command at that repository.
_LOCATING = {
    f"GIT_{name}"
    for name in ("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "NAMESPACE", "PREFIX")
}


def git_environment(environment: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Without our settings too: they hold secrets, and git runs filters and helpers that are not ours."""
    return {name: value for name, value in environment.items() if name not in _LOCATING and not name.startswith(PREFIX)}


def git_command(*arguments: str, settings: Iterable[str] = ()) -> list[str]:
    return ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]


def cannot_run_git(error: OSError) -> PlatformFailure:
    return PlatformFailure(
        Phrase("git.cannot_run", "Cannot run git: {}.", error.strerror), hint=f"Install git {OLDEST_GIT} or later."
    )


def end_group(process: subprocess.Popen[bytes]) -> None:
    """With the hooks and helpers that it started. Gently first, so that git removes its lock files."""
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(process.pid, ending)
            process.wait(2)


def main_folder(internals: Path) -> Path:
    """From a repository's common git directory: its working folder, or itself if it is bare."""
    return internals.parent if internals.name == ".git" else internals
