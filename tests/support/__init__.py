"""What the scenarios share."""

import fnmatch
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Barrier

from memorytalk.errors import MemoryTalkError

ROOT = Path(__file__).parents[2]


def wait_until(condition, what="the condition", timeout=30):
    """Returns the first true value."""
    deadline, pause = time.monotonic() + timeout, 0.005
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout}s for {what() if callable(what) else what}"
        time.sleep(pause)
        pause = min(2 * pause, 0.1)  # Asking often would slow down what takes long anyway.
    return value


def files_in(folder, pattern="*"):
    """Read the files below a folder in which running programs may be creating and deleting others."""
    contents = {}
    for parent, _, names in os.walk(folder):
        for file in (Path(parent, name) for name in fnmatch.filter(names, pattern)):
            with suppress(FileNotFoundError):
                if file.is_file():
                    contents[file] = file.read_bytes()
    return contents


def has_ended(pid):
    """A zombie has."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid.strip()], capture_output=True, text=True)
    return state.stdout.strip()[:1] in ("", "Z")


def all_at_once(count, job):
    """Run `job(number)` on that many threads, released together. Gives each one's result, or its refusal."""
    barrier = Barrier(count)

    def run(number):
        barrier.wait()
        try:
            return job(number)
        except MemoryTalkError as error:
            return error

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def git(folder, *arguments, check=True):
    """The real program, free of the developer's own configuration."""
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    result = subprocess.run(
        ["git", *identity, "-C", str(folder), *map(str, arguments)], capture_output=True, text=True, env=environment
    )
    assert result.returncode == 0 or not check, result.stderr
    return result.stdout.strip() if check else result


def make_repository(folder, remote=None):
    folder.mkdir(parents=True)
    git(folder, "init")
    (folder / "README").write_text("A project.\n")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start", "-m", f"In {folder}")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def join_all(threads):
    for thread in threads:
        thread.join()
