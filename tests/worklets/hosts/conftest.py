import shutil

import pytest

from tests.support import ROOT
from tests.support.box import Box


@pytest.fixture
def box(instance, tmp_path_factory):
    made = Box(tmp_path_factory.mktemp("b"), instance)
    shutil.copy(ROOT / "tests/app/agent_control/stand_in.py", made.disk)
    made.program("claude", 'exec python3 -I -S "$HOME/stand_in.py" "$@"')
    yield made
    made.close()


@pytest.fixture
def owner(bench):
    return bench.accounts.owner(None)


@pytest.fixture
def work(bench, box, owner):
    """With the box added."""
    bench.hosts.add(**box.address, by=owner)
    return bench.works.create("Build it elsewhere", by=owner).id
