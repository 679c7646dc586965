"""What keeps learning quick, and out of the way of those who read the index."""

import sqlite3

import pytest

from memorytalk.base.values.sources import Source
from memorytalk.knowledge.recall import documents
from memorytalk.knowledge.sources import store
from memorytalk.knowledge.sources.analysis import analysed


def commit(number, text):
    return Source(project="shop", kind="commit", name=f"commit {number:012}", version="1", text=text, files=["a.py"])


@pytest.fixture
def db():
    connection = sqlite3.connect(":memory:")
    connection.row_factory = sqlite3.Row
    connection.executescript(documents.SCHEMA + store.SCHEMA)
    yield connection
    connection.close()


def found(db, word):
    sql = "SELECT name FROM commit_terms(?) JOIN sources ON document = commit_terms.rowid"
    return [name for (name,) in db.execute(sql, [word])]


def test_a_step_writes_one_segment_of_terms(db):
    with db:
        store.save(db, analysed(commit(number, f"Fix word{number}") for number in range(10)))
    assert db.execute("SELECT count(DISTINCT segid) FROM commit_terms_idx").fetchone()[0] == 1
    assert found(db, "word7") == ["commit 000000000007"]


def test_the_last_of_two_sources_with_one_name_is_kept(db):
    store.save(db, analysed([commit(1, "first")]))
    store.save(db, analysed([commit(1, "second"), commit(1, "third")]))
    assert [len(found(db, word)) for word in ("first", "second", "third")] == [0, 0, 1]


def test_the_jobs_that_follow_are_woken_once_and_only_by_news(make_project, bench):
    shop, woken = make_project("shop"), []
    with bench.learner.learned.connected(lambda: woken.append(True)):
        shop.commit({f"docs/{number}.md": "Retry twice." for number in range(60)})
        shop.learn()
    assert len(woken) == 1
