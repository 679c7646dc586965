import re
import shlex
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.support import ROOT, git, make_repository

_REAL_HOME = str(Path.home())


# The card that each README's walk-through ends with, and what the next agent is told of it.
DECISIONS = {
    "README.md": ("config/environment-only", "A config file, or environment variables? Environment variables only"),
    "README.zh.md": ("配置/配置只来自环境变量", "配置该走文件还是环境变量? 只用环境变量"),
}


def readme_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def first_run(instance):
    """Runs the README's examples with the programs in a folder, and checks what they leave behind."""

    def run(programs, page="README.md"):
        card, decision = DECISIONS[page]
        instance.program("codex", "exec cat")
        repository = make_repository(instance.root / "memory.talk")
        (script,) = (block for block in readme_blocks(page, "bash") if "work create" in block)
        # The two things that belong to the reader's machine.
        script = script.replace("/home/alice/memory.talk", shlex.quote(str(repository)))
        script = script.replace("server start", "server start --port 0")
        options = {"env": instance.env | {"PATH": f"{programs}:{instance.env['PATH']}"}, "cwd": instance.root}
        subprocess.run(["bash", "-euo", "pipefail", "-c", script], check=True, **options)

        (work,) = instance.client().works.forest()
        assert (work.status, work.created_by) == ("archived", "alice")
        assert git(instance.home / "metas", "log", "-1", "--format=%an %s", "layer/card") == (
            f"alice [card] decide memory.talk/{card}"
        )
        brief = subprocess.check_output(
            [programs / "python", "-c", readme_blocks(page, "python")[0]], text=True, **options
        )
        assert f"> {decision}" in brief

    return run


def install(folder, *requirements):
    """Installs into a new virtual environment, and gives its `bin`."""
    programs = folder / "venv/bin"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    subprocess.run([programs / "python", "-m", "pip", "install", "-q", "--no-compile", *requirements], check=True)
    return programs


@pytest.fixture
def make_environment(tmp_path):
    return partial(install, tmp_path)


@pytest.fixture(scope="session")
def programs_5_2(tmp_path_factory):
    return install(tmp_path_factory.mktemp("5.2"), "memorytalk==5.2.0")


@pytest.fixture(autouse=True)
def pips_own_configuration(no_outer_instance, monkeypatch):
    """pip finds its index and its cache through the real HOME."""
    monkeypatch.setenv("HOME", _REAL_HOME)
