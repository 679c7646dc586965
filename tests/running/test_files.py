import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="this system has no systemd")
def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    unit = (ROOT / "deploy/memory-talk.service").read_text()
    (file := tmp_path / "memory-talk.service").write_text(unit.replace("=/opt/memory.talk/", f"={sys.prefix}/"))
    result = subprocess.run(["systemd-analyze", "verify", file], capture_output=True, text=True)
    assert (result.returncode, file.name in result.stderr) == (0, False), result.stderr
    assert "\nKillMode=process\n" in unit
