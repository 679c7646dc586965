"""Record how a person last started the home's server, or why it must stay down.

An agent's hook uses the record to restart the server. The record is a file in the home, which is the server's data
folder. Its settings may contain keys, so only the home's owner can read the file, no backup includes it, and stopping
the server erases the settings.
"""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from memorytalk.base.environment import inherited
from memorytalk.base.files import write_atomically
from memorytalk.base.home import Home

# These files are in the home. The first is the record, and the second lists hooks' recent attempts to restart.
LAST_START, REVIVALS = "server.last-start", "server.revivals"
# Why hooks must not restart the server: a person stopped it, a service manager runs it, or there is no usable record.
StaysDown = Literal["stopped", "managed", "unknown"]

_SETTING = re.compile(r"(MEMORY_TALK|OMP)_.*")
# These variables describe the command that started the server, and are not settings of the server, so none is saved.
_CALLERS_OWN = re.compile(r"MEMORY_TALK_(SERVER|TOKEN|USER|WORK|PASSWORD|WORKLET|AGENT|LAUNCHED|SPOOL|NO_HOOKS)")
_PATH_SETTING = re.compile(r"MEMORY_TALK_(SQLITE|\w+_DB|WORKSPACE|MODELS|\w+_PROJECTS|\w+_SESSIONS)")
_SECRET_NAME = re.compile(r".*(KEY|TOKEN|SECRET|PASS|CREDENTIAL|COOKIE)", re.IGNORECASE)
# The credentials that are needed by the server, or by the agents, `gh` and `glab` that it runs.
_OUR_SECRET = re.compile(
    r"(ANTHROPIC|OPENAI|CLAUDE|CODEX|COPILOT|GEMINI|GOOGLE|KIMI|OPENCODE|QWEN|GH|GITHUB|GITLAB|HF)_.*|PG.*|.*_PROXY",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class LastStart:
    home: str
    host: str
    port: int
    umask: int
    environment: dict[str, str]


def remember_start(home: Home, environment: Mapping[str, str]) -> None:
    """Record how the server that has just started is to be started again."""
    if record := home.server():
        umask = os.umask(0o077)  # The only way to read the umask is to set it.
        os.umask(umask)
        start = LastStart(str(home.path.resolve()), record.host, record.port, umask, _environment_to_save(environment))
        _replace(home, asdict(start))


def prevent_restart(home: Home, reason: StaysDown) -> None:
    """Record that hooks must not restart the server, and why."""
    if home.is_claimed:
        _replace(home, reason)


def last_start(home: Home) -> LastStart | StaysDown:
    with suppress(OSError, ValueError, TypeError):
        saved = json.loads((home.path / LAST_START).read_bytes())
        if saved in ("stopped", "managed"):
            return "stopped" if saved == "stopped" else "managed"
        # Ignore a record that was made for another path. If this home is a copy, the settings may name the original's
        # databases.
        if (start := LastStart(**saved)).home == str(home.path.resolve()):
            return start
    return "unknown"


def _replace(home: Home, content: object) -> None:
    """Replace the record.

    The old record is deleted first, so a full disk leaves no record and the server stays down.
    """
    with suppress(OSError):
        (home.path / REVIVALS).unlink(missing_ok=True)
        (home.path / LAST_START).unlink(missing_ok=True)
        write_atomically(home.path / LAST_START, json.dumps(content))


def _environment_to_save(environment: Mapping[str, str]) -> dict[str, str]:
    """Select the server's settings and what its agents and shells inherit, leaving out other programs' secrets."""
    from memorytalk.base.masking import mask  # Its patterns are slow to compile.

    saved_variables = {
        name: value
        for name, value in inherited(environment).items()
        if _OUR_SECRET.fullmatch(name) or not (_SECRET_NAME.match(name) or mask(value) != value)
    }
    for name, value in environment.items():
        if _SETTING.fullmatch(name) and not _CALLERS_OWN.fullmatch(name):
            saved_variables[name] = _independent_of_directory(name, value)
    return saved_variables


def _independent_of_directory(name: str, value: str) -> str:
    """Make a setting absolute if it is a path, because the server is restarted from another directory."""
    path = value.strip()
    is_path = (
        _PATH_SETTING.fullmatch(name)
        or (name == "MEMORY_TALK_TMUX_SOCKET" and "/" in path)
        or (name == "MEMORY_TALK_EMBEDDINGS" and path.lower() != "off" and Path(path).is_dir())
    )
    return str(Path(path).expanduser().absolute()) if path and is_path else value
