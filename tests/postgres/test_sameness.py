"""Where PostgreSQL, left to itself, would differ from SQLite."""

import traceback
from contextlib import closing

import pytest
import sqlalchemy as sa

from memorytalk.app.home.stores import open_stores
from memorytalk.base.actor import SYSTEM
from memorytalk.works.inbox import News
from memorytalk.works.tables import cursors, inbox
from memorytalk.works.trace.store import Place
from tests.base.test_layout import STORES

NEWS = News(layer="message", path="", subject="Hello", by="alice", routed_by="tell")


@pytest.fixture(params=["sqlite", "postgresql"])
def instance(request, make_instance):
    url = request.getfixturevalue("postgres_url") if request.param == "postgresql" else ""
    return make_instance(MEMORY_TALK_DATABASE_URL=url)


@pytest.fixture
def db(bench):
    return bench.stores.databases["works"]


def test_the_migrations_build_the_columns_that_the_code_expects(bench):
    def columns(metadata):
        return {(table.name, c.name, c.nullable, c.primary_key) for table in metadata.tables.values() for c in table.c}

    for store in ("works", "trace", "memories"):
        with bench.stores.databases[store].read() as connection:
            (built := sa.MetaData()).reflect(connection, only=lambda name, _: not name.endswith("_version"))
        assert columns(built) == columns(STORES[store])


def test_text_sorts_by_code_point(db):
    names = ["_a", "a-b", "B", "ab", "é", "a b", "Z"]
    for name in names:
        db.execute(cursors.insert().values(follower=name, position="here"))
    query = sa.select(cursors.c.follower).filter_by(position="here").order_by(cursors.c.follower)
    assert [row.follower for row in db.rows(query)] == sorted(names)


def test_ids_have_64_bits_and_count_on_from_restored_rows(bench, db):
    db.execute(inbox.insert().values(id=2**40, read=False, **vars(NEWS)))
    db.upgrade()
    assert bench.inbox.deliver(None, NEWS).id == 2**40 + 1
    assert len(bench.inbox.items(None, limit=5, after=2**40, before=2**62)) == 1


def test_nul_breaks_neither_a_write_nor_a_report(bench, db):
    db.execute(cursors.insert().values(follower="a\0b", position="here"))
    assert db.value(sa.select(cursors.c.position).filter_by(follower="a\0b")) == "here"
    attributes = {"memorytalk.note": "a\0b\ud800", "gen_ai.usage.input_tokens": 7}
    bench.trace.add(Place("work"), "agent.turn", attributes, id="turn", user="alice", start_ns=2**62)
    assert bench.trace.span("turn").attributes == attributes
    assert [effort.input_tokens for effort in bench.reports.report("1d", by=SYSTEM).people] == [7]


def test_a_snapshot_does_not_see_later_writes(bench, db):
    bench.inbox.deliver(None, NEWS)
    with db.snapshot() as snapshot:
        bench.inbox.deliver(None, NEWS)
        assert len(snapshot.execute(inbox.select()).all()) == 1


def test_a_refused_row_is_not_quoted(db):
    row = vars(NEWS) | {"subject": "okka" + "fjord", "read": None}
    with pytest.raises(sa.exc.IntegrityError) as failure:
        db.execute(inbox.insert().values(row))
    assert "okkafjord" not in "".join(traceback.format_exception(failure.value))


def test_a_store_opened_at_an_old_migration_is_upgraded_with_its_rows(instance):
    with instance.settings.home.locked(), closing(open_stores(instance.settings, {"works": "0001"})) as stores:
        db = stores.databases["works"]
        db.execute(cursors.insert().values(follower="routing", position="here"))
        assert db.version == "0001"
        db.upgrade()
        assert db.version > "0001"
        assert db.rows(cursors.select()) == [("routing", "here")]
