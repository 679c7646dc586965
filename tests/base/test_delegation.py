"""An agent counts as started by another only if that other runs hooks too."""

import subprocess
import sys

import pytest

from tests.support import ROOT

# Each process takes the first role and starts the next one as its child. The last prints what its hook would learn.
PROCESS = """
import os, subprocess, sys
from pathlib import Path
from memorytalk.base.agent_processes import AgentProcesses

folder, role, *rest = sys.argv[1:]
processes = AgentProcesses(Path(folder))
if role == "run":
    processes.add("claude", os.getpid())
elif role == "agent":
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as hook:
        processes.add_from_hook("claude", hook.pid)
        if not rest:
            print(processes.is_delegated(hook.pid))
if rest:
    subprocess.run([sys.executable, Path(folder, "run" if rest[0] == "run" else "claude"), folder, *rest], check=True)
"""


@pytest.mark.parametrize(
    ("chain", "is_delegated"), [("run launcher agent", False), ("agent agent", True), ("agent run agent", True)]
)
def test_a_launcher_is_not_another_agent_but_a_direct_parent_can_be(tmp_path, chain, is_delegated):
    for name in ("run", "claude"):
        (tmp_path / name).write_text(PROCESS)
    first = tmp_path / ("run" if chain.startswith("run") else "claude")
    printed = subprocess.check_output([sys.executable, first, tmp_path, *chain.split()], cwd=ROOT, text=True)
    assert printed.strip() == str(is_delegated)
