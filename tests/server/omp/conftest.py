from contextlib import ExitStack, closing
from itertools import count

import pytest

from tests.support.instance import Instance

_NUMBERS = count()


@pytest.fixture(scope="package", params=["sqlite", "postgresql"])
def shared(request, tmp_path_factory):
    """One server, with no model, on which each test has users of its own."""
    with ExitStack() as made:
        url = made.enter_context(request.getfixturevalue("postgres").database()) if request.param != "sqlite" else ""
        variables = {"OMP_API_KEY": "from-the-environment", "MEMORY_TALK_DATABASE_URL": url}
        yield made.enter_context(closing(Instance(tmp_path_factory.mktemp("o"), **variables))).start()


@pytest.fixture
def new_tool(shared):
    """Makes a user, and gives a client that holds a tool's key of theirs."""
    with ExitStack() as clients:

        def make():
            user = shared.client().users.add(f"user{next(_NUMBERS)}").name
            client = clients.enter_context(shared.http(shared.client(user=user).auth.create_key(tool="editor").token))
            # As the protocol's clients do, even with no body.
            client.headers["Content-Type"] = "application/json"
            return client

        yield make


@pytest.fixture
def omp(new_tool):
    return new_tool()
