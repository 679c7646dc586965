"""A script to run as `claude`. It waits for a person until a line is typed, and says so as Claude Code does."""

import shlex
import sys

from tests.support import ROOT

_LIST_TOOLS = "import runpy, sys; runpy.run_path(sys.argv[1])['list_tools'](sys.argv[3])"
_STAND_IN = str(ROOT / "tests/app/agent_control/stand_in.py")

# An agent that does not list its tools counts as starting, and not as idle, for ten more seconds.
ASKING_AGENT = f"""
{shlex.join([sys.executable, "-I", "-S", "-c", _LIST_TOOLS, _STAND_IN])} "$@"
mkdir -p ~/.claude/sessions
status() {{ printf '{{"pid": %s, "status": "%s"}}' $$ "$1" > ~/.claude/sessions/$$.json; }}
status waiting
read -r answer
status idle
exec cat
"""
