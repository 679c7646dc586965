import socket

import pytest

from memorytalk.base.settings import Settings
from memorytalk.knowledge.recall.embedding import Embedder
from tests.support.models import model_variables


@pytest.fixture
def make_embedder(tmp_path):
    made = []

    def make(model=None, **variables):
        chosen = model_variables(str(model)) if model else model_variables()
        made.append(Embedder(Settings({"HOME": str(tmp_path), **chosen, **variables})))
        return made[-1]

    yield make
    for embedder in made:
        embedder.close()


@pytest.fixture
def embedder(make_embedder):
    """The small model, ready."""
    embedder = make_embedder()
    embedder.maintain()
    assert embedder.state == "ready", embedder.detail
    return embedder


@pytest.fixture
def port():
    """Held for the test. It refuses connections unless the test listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        held.settimeout(30)
        yield held


@pytest.fixture
def offline(port):
    return {"HF_ENDPOINT": f"http://127.0.0.1:{port.getsockname()[1]}", "no_proxy": "127.0.0.1"}
