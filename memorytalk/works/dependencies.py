from memorytalk.records import Database
from memorytalk.works.tree import Works


class Dependencies:
    def __init__(self, db: Database, works: Works) -> None:
        self._db = db

    def waiting_on(self, work: str) -> list[str]:
        return []
