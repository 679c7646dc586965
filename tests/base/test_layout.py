import subprocess
import sys

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from memorytalk.base.sql import Database, SqliteFile
from memorytalk.errors import UnusableHome
from memorytalk.knowledge.memories import tables as memory_tables
from memorytalk.users import stores
from memorytalk.works import tables as work_tables
from memorytalk.works.trace import tables as trace_tables

STORES = {"users": stores.metadata, "works": work_tables.metadata, "trace": trace_tables.metadata}
STORES["memories"] = memory_tables.metadata


def modules_loaded_by(code):
    script = f"import sys; from memorytalk.cli import cli; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_the_cli_loads_no_server_code():
    loaded = modules_loaded_by("[getattr(command, 'commands', None) for command in cli.commands.values()]")
    assert "click" in loaded
    assert not loaded & {"fastapi", "pydantic", "sqlalchemy", "pygit2", "uvicorn", "yaml", "rich"}


@pytest.mark.parametrize("store", STORES)
def test_migrations_build_the_tables_that_the_code_expects(store, tmp_path):
    with Database(store, SqliteFile(tmp_path / "store.db")).read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": f"{store}_version"})
        assert compare_metadata(context, STORES[store]) == []


@pytest.mark.parametrize("store", STORES)
def test_a_newer_database_is_refused(store, tmp_path):
    Database(store, SqliteFile(tmp_path / "store.db")).execute(
        sa.text(f"UPDATE {store}_version SET version_num = '9999'")
    )
    with pytest.raises(UnusableHome, match="format 9999, written by a newer"):
        Database(store, SqliteFile(tmp_path / "store.db"))
