import pkgutil
import re
import subprocess
import sys
from collections import Counter
from importlib import import_module

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from memorytalk.base.sql import Database, SqliteFile
from memorytalk.cli import commands
from memorytalk.cli.base import Group
from memorytalk.cli.command_modules import COMMAND_MODULES
from memorytalk.errors import UnusableHome
from memorytalk.knowledge.memories import tables as memory_tables
from memorytalk.users import stores
from memorytalk.works import tables as work_tables
from memorytalk.works.trace import tables as trace_tables
from tests.support import ROOT

STORES = {"users": stores.metadata, "works": work_tables.metadata, "trace": trace_tables.metadata}
STORES["memories"] = memory_tables.metadata


def modules_loaded_by(code):
    script = f"import sys; from memorytalk.cli import cli; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_the_cli_loads_no_server_code():
    loaded = modules_loaded_by("[getattr(command, 'commands', None) for command in cli.commands.values()]")
    assert "click" in loaded
    assert not loaded & {"fastapi", "pydantic", "sqlalchemy", "pygit2", "uvicorn", "yaml", "rich"}


@pytest.mark.parametrize(("command", "module"), [("why", "why"), ("meta", "metas"), ("server", "server")])
def test_a_command_loads_no_other_commands_module(command, module):
    loaded = modules_loaded_by(f"cli.get_command(None, {command!r})")
    assert {name for name in loaded if ".cli.commands." in name} == {f"memorytalk.cli.commands.{module}"}


def test_the_meta_commands_load_neither_the_masking_rules_nor_the_values_of_works():
    loaded = modules_loaded_by("cli.get_command(None, 'meta')")
    assert not loaded & {"memorytalk.base.masking", "memorytalk.base.values.works"}


def test_every_command_is_listed_with_its_module():
    listed = {source: set(names.split()) for group in COMMAND_MODULES.values() for source, names in group.items()}
    written = {
        f"{module.name}.{name}": set(group.commands)
        for module in pkgutil.iter_modules(commands.__path__)
        for name, group in vars(import_module(f"{commands.__name__}.{module.name}")).items()
        if isinstance(group, Group) and group.name is None
    }
    assert listed == written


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


def test_a_class_name_means_one_thing():
    sources = [file.read_text() for file in (ROOT / "memorytalk").rglob("*.py")]
    names = Counter(name for source in sources for name in re.findall(r"^class ([A-Z]\w*)", source, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []
