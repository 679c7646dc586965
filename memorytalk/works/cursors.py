"""How far a follower has read."""

import sqlalchemy as sa

from memorytalk.base.sql import Database
from memorytalk.works.tables import cursors


class Cursor:
    """Move it in the transaction that stores what was read: a crash between the two would lose or repeat that."""

    def __init__(self, db: Database, follower: str) -> None:
        self._db, self._follower = db, follower
        self._position = sa.select(cursors.c.position).filter_by(follower=follower)

    def position(self) -> str | None:
        return next((row.position for row in self._db.rows(self._position)), None)

    def move(self, position: object) -> None:
        with self._db.write():
            self._db.execute(cursors.delete().filter_by(follower=self._follower))
            self._db.execute(cursors.insert().values(follower=self._follower, position=str(position)))
