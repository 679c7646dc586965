"""Decide which of the server's environment variables a worklet, or any agent that we start, inherits.

A worklet is an agent or a shell that the server runs in tmux for a team's task.
"""

import re
from collections.abc import Mapping

# We set this variable, to an agent's name, for a process whose commands must count as an agent's.
OUR_MARKER = "MEMORY_TALK_AGENT"
# Each agent sets one of these variables for the commands that it runs.
_AGENT_MARKERS = {
    "CLAUDECODE": "claude",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "COPILOT_CLI": "copilot",
    "OPENCODE": "opencode",
    "QWEN_CODE": "qwen",
    "GEMINI_CLI": "gemini",
}
_WITHHELD = re.compile(
    # Our secrets and settings, and another worklet's identity if the server was started from one.
    r"MEMORY_TALK_.*|OMP_(API_KEY|AI_.*)"
    # Markers that make an agent believe it runs inside another.
    r"|CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID|CHILD_SESSION)|CODEX_(SANDBOX.*|THREAD_ID)"
    r"|COPILOT_CLI|OPENCODE|QWEN_CODE|GEMINI_CLI(_IN_SHELL|_NESTED_SESSION|_NO_RELAUNCH)?"
    # The terminal and the shell that started the server.
    r"|TMUX|TMUX_PANE|STY|TERM|TERM_PROGRAM.*|COLUMNS|LINES|PWD|OLDPWD|SHLVL|_"
    # Read-only where /bin/sh is bash: setting one would end the launch script.
    r"|SHELLOPTS|BASHOPTS|BASH_VERSINFO|E?UID|PPID"
)


def agent_in(environment: Mapping[str, str]) -> str | None:
    """Return the name of the agent that a process with this environment runs under, if any."""
    marked = (agent for marker, agent in _AGENT_MARKERS.items() if environment.get(marker))
    return environment.get(OUR_MARKER) or next(marked, None)


def is_withheld(name: str) -> bool:
    return _WITHHELD.fullmatch(name) is not None


def inherited(environment: Mapping[str, str]) -> dict[str, str]:
    """Return the variables to pass on. Names that a shell cannot export, such as a function's, are left out too."""
    return {name: value for name, value in environment.items() if _is_shell_name(name) and not is_withheld(name)}


def _is_shell_name(name: str) -> bool:
    return name.isascii() and name.isidentifier()
