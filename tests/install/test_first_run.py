import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, git


def test_the_readme_example_works(first_run):
    first_run(Path(sys.executable).parent)


@pytest.mark.installs
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_readme_example_works_when_installed_elsewhere(first_run, source, tmp_path, make_environment):
    clone = tmp_path / "clone"
    for name in git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (ROOT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)
    for command in (["init"], ["add", "."], ["commit", "-m", "A copy"]):
        git(clone, *command)
    requirement = f"git+file://{clone}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, clone], check=True)
        (requirement,) = tmp_path.glob("*.whl")

    programs = make_environment(requirement, "-c", ROOT / "constraints.txt")
    shutil.rmtree(clone)
    first_run(programs)
