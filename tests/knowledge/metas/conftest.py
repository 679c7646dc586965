import pytest

from tests.knowledge.metas.desk import Desk
from tests.support.instance import Instance


@pytest.fixture
def desk(bench, alice):
    return Desk(bench, alice)


@pytest.fixture
def issue(desk):
    """The path of an issue with the positions p1 and p2."""
    desk.write("issue", "shop/retries", question="How often do we retry?")
    for claim in ("Twice", "Never"):
        desk.act("position", "shop/retries", claim=claim)
    return "shop/retries"


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    """One server for a file's tests, each of which keeps to a folder of its own."""
    instance = Instance(tmp_path_factory.mktemp("i"))
    try:
        yield instance.start()
    finally:
        instance.close()
