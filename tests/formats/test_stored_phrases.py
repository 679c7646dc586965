"""The page still finds the Chinese of the phrases that earlier releases stored without an id."""

import re
import subprocess
from importlib import import_module

import pytest
import sqlalchemy as sa

from memorytalk.base.sql import Database, SqliteFile
from memorytalk.works.tables import inbox, receipt_items
from tests.formats.save import SAVED
from tests.server.test_phrases import CATALOGUE, count_fields

MIGRATION = import_module("memorytalk.base.sql.migrations.works.0017_phrase_ids")


def phrases_in(phrase):
    if isinstance(phrase, dict):
        yield phrase
        for argument in phrase["arguments"]:
            yield from phrases_in(argument)


def test_each_stored_template_has_chinese_that_fits_its_arguments():
    for template, id in MIGRATION._IDS.items():
        places = set(map(int, re.findall(r"\{(\d)\}", CATALOGUE[id]["chinese"])))
        assert places == set(range(count_fields(template))), id


@pytest.mark.parametrize("release", ["2", "3", "4"])
def test_every_phrase_of_a_saved_home_gets_its_id(tmp_path, release):
    subprocess.run(["tar", "-xf", SAVED / release / "home.tar.xz", "-C", tmp_path], check=True)
    db = Database("works", SqliteFile(tmp_path / "works.db"))
    rows = db.rows(sa.select(inbox.c.phrase)) + db.rows(sa.select(receipt_items.c.phrase))
    phrases = [each for row in rows for each in phrases_in(row.phrase)]
    assert {"news.created", "status.archived", "verb.write"} <= {each["id"] for each in phrases}
    untranslated = {each["code"] for each in phrases if each["id"] not in CATALOGUE and re.search(r"\w", each["code"])}
    assert untranslated == {"incident"}  # The name of a custom layer.


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request, tmp_path):
    if request.param == "sqlite":
        return SqliteFile(tmp_path / "works.db")
    from memorytalk.base.sql.postgres import Postgres  # psycopg is slow to import.

    return Postgres(request.getfixturevalue("postgres_url"))


def test_nested_phrases_get_ids_and_peoples_words_stay_as_they_are(place):
    error = {"code": "Work {} is archived.", "arguments": ["work_1"]}
    unknown = {"code": "No room in {this}.", "arguments": []}
    stored = {1: {"code": "could not start: {} {}", "arguments": [error, "done"]}, 999: None, 1000: unknown}
    db = Database("works", place, version=MIGRATION.down_revision)
    item = {"ts": "", "layer": "work", "path": "", "subject": "", "by": "", "routed_by": "", "read": False}
    for id, phrase in stored.items():
        db.execute(inbox.insert().values(id=id, phrase=phrase, **item))

    db.upgrade()

    assert [row.phrase for row in db.rows(sa.select(inbox.c.phrase).order_by(inbox.c.id))] == [
        {"id": "news.could_not_start", **stored[1], "arguments": [{"id": "work.archived", **error}, "done"]},
        None,
        {"id": None, **unknown},
    ]
    db.close()
