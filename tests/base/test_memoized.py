"""A memoized read runs again exactly when its tables have changed."""

import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from memorytalk.base.sql import Database
from memorytalk.base.sql.sqlite import SqliteFile
from memorytalk.works.cursors import Cursor
from memorytalk.works.tables import cursors, projects


@pytest.fixture
def db(tmp_path):
    with closing(Database("works", SqliteFile(tmp_path / "works.db"))) as opened:
        yield opened


def test_it_runs_again_only_after_a_change_to_its_tables(db):
    runs = []
    read = db.memoized(runs.append, cursors)
    read("first")
    db.execute(projects.insert().values(name="shop", git=False, directory="/shop"))
    read("first")
    assert runs == ["first"]
    Cursor(db, "reader").move(1)
    read("first")
    assert runs == ["first", "first"]


@pytest.mark.parametrize(("is_undone", "after"), [(False, "2"), (True, "1")])
def test_only_the_writer_sees_what_is_not_committed(db, is_undone, after):
    (cursor := Cursor(db, "reader")).move(1)
    assert cursor.position() == "1"
    with ThreadPoolExecutor(1) as other, suppress(InterruptedError), db.write():
        cursor.move(2)
        assert (cursor.position(), other.submit(cursor.position).result()) == ("2", "1")
        if is_undone:
            raise InterruptedError
    assert cursor.position() == after


def test_an_outdated_answer_is_let_go(db):
    read = db.memoized(set, cursors)
    first = weakref.ref(read())
    assert first() is not None
    Cursor(db, "reader").move(1)
    read()
    assert first() is None
