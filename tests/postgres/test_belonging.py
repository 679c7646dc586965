"""A home and its database belong together, and a wrong setting never looks like an empty instance."""

import shutil
import sys
from contextlib import closing

import pytest

from memorytalk.app.home.stores import open_stores
from memorytalk.base.settings import Settings
from memorytalk.errors import DatabaseDown, HomeInUse, Invalid, UnusableHome
from tests.support.postgres import PASSWORD


@pytest.fixture
def open_home(tmp_path):
    def open_home(url, name="home"):
        (tmp_path / name).mkdir(exist_ok=True)
        return open_stores(Settings({"MEMORY_TALK_HOME": str(tmp_path / name), "MEMORY_TALK_DATABASE_URL": url}))

    return open_home


def test_each_spelling_of_the_url_reaches_the_database_and_leaves_no_records_in_the_home(
    open_home, postgres_url, tmp_path
):
    for scheme in ("postgres", "postgresql", "postgresql+psycopg"):
        with closing(open_home(postgres_url.replace("postgresql", scheme, 1))) as stores:
            assert set(stores.databases) == {"users", "works", "trace", "memories"}
    assert [file.name for file in (tmp_path / "home").iterdir()] == ["home.json"]


def test_a_home_is_refused_on_the_other_engine(open_home, postgres_url):
    for name, first, then in (("sqlite", "", postgres_url), ("postgresql", postgres_url, "")):
        open_home(first, name).close()
        with pytest.raises(UnusableHome, match=f"(?i)its records in {name}") as refusal:
            open_home(then, name)
        assert "memory.talk backup" in refusal.value.hint
        open_home(first, name).close()


def test_a_home_is_refused_on_an_empty_database_that_is_not_its_own(open_home, postgres, postgres_url):
    open_home(postgres_url).close()
    with postgres.database() as other, pytest.raises(UnusableHome, match="they are not in"):
        open_home(other)


def test_a_second_home_is_refused_even_while_the_first_is_stopped(open_home, postgres_url):
    open_home(postgres_url).close()
    with pytest.raises(UnusableHome, match="records of another home"):
        open_home(postgres_url, "second")


def test_a_copy_of_the_home_gets_in_only_once_the_original_has_stopped(open_home, postgres_url, tmp_path):
    with closing(open_home(postgres_url)):
        shutil.copytree(tmp_path / "home", tmp_path / "copy")
        with pytest.raises(HomeInUse, match="Another server"):
            open_home(postgres_url, "copy")
    open_home(postgres_url, "copy").close()


def test_a_wrong_password_is_named_as_the_cause_and_binds_the_home_to_nothing(open_home, postgres_url):
    with pytest.raises(DatabaseDown, match="password authentication failed") as refusal:
        open_home(postgres_url.replace(PASSWORD, "mistyped"))
    assert "mistyped" not in refusal.value.message
    with closing(open_home("")) as stores:
        assert stores.kind == "fs"


@pytest.mark.parametrize("password", ["se@cret", "se/cret", "12/cret", "se%cret", "se?cret@"])
def test_a_malformed_url_is_refused_without_being_quoted(open_home, postgres_url, password):
    with pytest.raises(Invalid, match="not a PostgreSQL URL") as refusal:
        open_home(postgres_url.replace(PASSWORD, password))
    assert "cret" not in refusal.value.message
    assert refusal.value.__context__ is None


def test_a_database_that_cannot_hold_all_of_unicode_is_refused(open_home, postgres):
    with postgres.database("ENCODING 'LATIN1'") as url, pytest.raises(UnusableHome, match="encoding LATIN1"):
        open_home(url)


def test_a_missing_driver_is_named(open_home, postgres_url, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "memorytalk.base.sql.postgres", raising=False)
    with pytest.raises(UnusableHome, match=r"psycopg.* is not installed"):
        open_home(postgres_url)
