import gc
import os
import shutil
from contextlib import ExitStack, closing

import pytest
from hypothesis import HealthCheck, settings

from memorytalk.base.actor import SYSTEM
from tests.support.instance import Instance

pytest_plugins = ["tests.tiers"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# These run on both databases. With --postgres, every test that makes its own instance runs on PostgreSQL alone.
STORAGE_SCENARIOS = (
    "capture/test_without_a_model.py",
    "memories/test_filters.py",
    "memories/test_remembering.py",
    "orchestration/test_claims.py",
    "orchestration/test_dependencies.py",
    "privacy/test_erasing.py",
    "report/test_own_conversations.py",
    "report/test_report.py",
    "trace/test_following.py",
    "works/test_columns.py",
    "works/test_inboxes.py",
    "works/test_trace.py",
    "works/test_tree.py",
)


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Keep each test's records in PostgreSQL.")


def pytest_collection_finish():
    gc.freeze()  # Otherwise every full collection walks all the modules and tests again.


def pytest_generate_tests(metafunc):
    if "engine" not in metafunc.fixturenames:
        return
    if metafunc.config.getoption("--postgres"):
        metafunc.parametrize("engine", ["postgresql"])
    elif any(map(metafunc.definition.path.match, STORAGE_SCENARIOS)):
        metafunc.parametrize("engine", ["sqlite", "postgresql"])


@pytest.fixture(autouse=True)
def no_outer_instance(monkeypatch, tmp_path):
    """The tests may themselves be run in a worklet, or by an agent."""
    for name in [name for name in os.environ if name.startswith(("MEMORY_TALK_", "CLAUDECODE", "CODEX_"))]:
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
    with postgres.database() as url:
        yield url


@pytest.fixture
def engine():
    return "sqlite"


@pytest.fixture
def make_instance(request, tmp_path_factory, engine):
    with ExitStack() as made:

        def make(**variables):
            if engine == "postgresql":
                url = made.enter_context(request.getfixturevalue("postgres").database())
                variables = {"MEMORY_TALK_DATABASE_URL": url} | variables
            return made.enter_context(closing(Instance(tmp_path_factory.mktemp("i"), **variables)))

        yield make


@pytest.fixture
def instance(make_instance):
    """An empty home, with no server yet."""
    return make_instance()


@pytest.fixture(scope="session")
def empty_databases(tmp_path_factory):
    """Migrating them takes longer than most tests do."""
    with closing(Instance(tmp_path_factory.mktemp("empty"))) as empty, empty.workbench():
        return [empty.home / name for name in ("works.db", "worktrace.db", "memories.db")]


@pytest.fixture
def migrated(instance, empty_databases, engine):
    if engine == "sqlite" and not instance.home.exists():
        instance.home.mkdir()
        instance.settings.home.claim(instance.settings.store)
        for file in empty_databases:
            shutil.copy(file, instance.home)
    return instance


@pytest.fixture
def server(migrated):
    """A home with its server running."""
    return migrated.start()


@pytest.fixture
def bench(migrated):
    """The core in this process. Edge cases are tested here, since it starts quickly."""
    with migrated.workbench() as opened:
        yield opened


@pytest.fixture
def alice(bench):
    return bench.accounts.owner(bench.accounts.add("alice", email="alice@example.com", by=SYSTEM).name)


@pytest.fixture(scope="session")
def program():
    def find(name):
        found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return found

    return find
