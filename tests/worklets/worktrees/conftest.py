import os
from pathlib import Path

import pytest

from tests.support import git, make_repository
from tests.support.worktrees import GOAL, commit, submodule

OLDEST_GIT_FOLDER = Path(__file__).parents[3] / ".tools/oldest-git/bin"


@pytest.fixture(autouse=True, params=["installed", pytest.param("oldest", marks=pytest.mark.slow)])
def which_git(request, monkeypatch):
    if request.param == "oldest":
        if not (OLDEST_GIT_FOLDER / "git").exists():
            pytest.skip("The oldest git is not installed. scripts/test --all installs it with micromamba.")
        monkeypatch.setenv("PATH", str(OLDEST_GIT_FOLDER), prepend=os.pathsep)
    return request.param


@pytest.fixture
def repository(tmp_path):
    made = make_repository(tmp_path / "我的 'shop\" $HOME")
    commit(made, {".gitignore": ".env\n__pycache__/\n", "src/app.py": "one\n"})
    return made


@pytest.fixture
def work(bench, alice):
    return bench.works.create(GOAL, by=alice).id


@pytest.fixture
def tree(bench, work, repository):
    return bench.worktrees.ensure(work, repository)


@pytest.fixture
def library(repository, tmp_path):
    """The remote of the repository's submodule `lib`. Ask for it before `tree`."""
    made = make_repository(tmp_path / "library")
    submodule(repository, "add", made, "lib")
    git(repository, "commit", "-m", "Add the library")
    return made
