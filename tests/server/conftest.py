import pytest

from tests.support.instance import Instance


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One server for a whole file, whose tests make their own works in it."""
    instance = Instance(tmp_path_factory.mktemp("s"), MEMORY_TALK_ALLOWED_HOSTS="talk.test, https://Proxy.test:8443/")
    try:
        yield instance.start()
    finally:
        instance.close()


@pytest.fixture
def http(shared):
    """As admin, over TCP."""
    with shared.http(shared.client().auth.create_key().token) as client:
        yield client


@pytest.fixture
def operations(http):
    paths = http.get("/openapi.json").json()["paths"]
    found = [(method.upper(), path, about) for path, methods in paths.items() for method, about in methods.items()]
    assert len(found) > 50
    return found
