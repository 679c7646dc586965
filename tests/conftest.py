import os
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from memorytalk.actor import SYSTEM
from tests.support.instance import Instance

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_outer_instance(monkeypatch, tmp_path):
    """The tests may themselves be run in a worklet."""
    for name in [name for name in os.environ if name.startswith("MEMORY_TALK_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import Cluster  # psycopg is slow to import.

    with closing(Cluster()) as cluster:
        yield cluster


@pytest.fixture
def postgres_url(postgres):
    """An empty database."""
    return postgres.new_database()


@pytest.fixture
def make_instance(tmp_path_factory):
    made = []

    def make(**variables):
        made.append(Instance(tmp_path_factory.mktemp("i"), **variables))
        return made[-1]

    yield make
    for instance in made:
        instance.close()


@pytest.fixture
def instance(make_instance):
    """An empty home, with no server yet."""
    return make_instance()


@pytest.fixture
def server(instance):
    """The same, with its server running."""
    return instance.start()


@pytest.fixture
def bench(instance):
    """The core in this process. Edge cases are tested here, since it starts quickly."""
    with instance.workbench() as opened:
        yield opened


@pytest.fixture
def alice(bench):
    return bench.accounts.owner(bench.accounts.add("alice", email="alice@example.com", by=SYSTEM).name)
