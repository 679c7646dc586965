"""Rescue the documents and commits that users' laptops uploaded to earlier releases.

Those releases stored them only in the disposable index `sources.db`. This module moves them to a permanent database.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime

from memorytalk.base.repositories import is_local_path, names_a_machine
from memorytalk.base.values.sources import RECENT_COMMITS, Source, Step, Tip
from memorytalk.knowledge.index import Index, is_damage
from memorytalk.knowledge.sources.sent import SentSources
from memorytalk.works.projects import Projects

# Those releases stored each cursor as a JSON list of a commit and the exclusions.
_OLD_CURSORS = "SELECT follower, position FROM cursors WHERE position LIKE '[%'"
_SOURCES_PER_STEP = 50
_SOURCES = """
    SELECT project, kind, name, version, title, text, standing, date, weight,
           (SELECT json_group_array(file) FROM files WHERE source = id) AS files
    FROM sources JOIN texts USING (id) WHERE project = ? AND kind != 'conversation' ORDER BY id"""


def carry_over(index: Index, sent: SentSources, projects: Projects) -> None:
    """Copy laptops' sources out of an old index, and discard that index.

    Call this before the index is first used. `Index` discards a file in an older format, and the sources would be lost.
    """
    if not index.path.exists():
        return
    try:
        with closing(sqlite3.connect(index.path)) as old:
            old.row_factory = sqlite3.Row
            cursors = old.execute(_OLD_CURSORS).fetchall()
            for project, position in cursors:
                if _came_from_laptops(project, projects) and not sent.snapshot(project):
                    commit, exclude = json.loads(position)
                    sent.apply(project, _steps(old, project, commit), exclude)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        index.discard()
    else:
        if cursors:
            index.discard()


def _came_from_laptops(project: str, projects: Projects) -> bool:
    """Return whether a project's sources came from a laptop, and are safe to copy.

    They are not safe if a clone was recorded with a relative path. Earlier releases mistakenly read such a path on the
    server's own disk, so the text may not be the laptop's, and must not be stored.
    """
    folders = projects.folders_seen(project)
    has_no_relative_path = all(is_local_path(each) or names_a_machine(each) for each in folders)
    return has_no_relative_path and any(map(names_a_machine, folders))


def _steps(old_index: sqlite3.Connection, project: str, commit: str) -> Iterator[Step]:
    recent_commits, date = [], 0
    rows = old_index.execute(_SOURCES, [project])
    while batch := [
        Source(**dict(row) | {"files": json.loads(row["files"])}) for row in rows.fetchmany(_SOURCES_PER_STEP)
    ]:
        for each in (each for each in batch if each.kind == "commit"):
            recent_commits.append(each.version[:12])
            with suppress(ValueError):
                date = int(datetime.fromisoformat(each.date).timestamp())
        yield Step(sources=batch)
    skipped = dict(map(tuple, old_index.execute("SELECT name, cause FROM skipped WHERE project = ?", [project])))
    try:
        tip = Tip(commit=commit, date=date, recent=recent_commits[-RECENT_COMMITS:])
    except ValueError:  # Earlier releases did not validate the commit that a laptop sent.
        tip = None
    yield Step(skipped=skipped, tip=tip)
