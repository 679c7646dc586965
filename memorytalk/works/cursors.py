"""Store how far a background job has read in the log that it follows."""

import sqlalchemy as sa

from memorytalk.base.sql import Database
from memorytalk.works.tables import cursors


class Cursor:
    """A cursor is one job's saved position.

    Move the cursor in the transaction that stores the entries read. Otherwise a crash between the two would lose or
    repeat those entries.
    """

    def __init__(self, db: Database, follower: str) -> None:
        self._db, self._follower = db, follower
        query = sa.select(cursors.c.position).filter_by(follower=follower)
        self._position = db.memoized(lambda: next((row.position for row in db.rows(query)), None), cursors)

    def position(self) -> str | None:
        return self._position()

    def move(self, position: object) -> None:
        with self._db.write():
            self._db.execute(cursors.delete().filter_by(follower=self._follower))
            self._db.insert(cursors, follower=self._follower, position=str(position))
