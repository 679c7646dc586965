from pathlib import Path

from memorytalk.records import Database
from memorytalk.works.tree import Works


class Worktrees:
    def __init__(self, db: Database, works: Works, folder: Path) -> None:
        self._db = db

    def check(self, directory: Path) -> None:
        return None

    def ensure(self, work: str, directory: Path) -> Path:
        return directory

    def tidy(self, work: str) -> None:
        return None
