from memorytalk.background import Signal
from memorytalk.metas.store import Metas
from memorytalk.records import Database
from memorytalk.works.inbox import Inbox
from memorytalk.works.projects import Projects
from memorytalk.works.tree import Works


class Anchors:
    def __init__(self, db: Database, metas: Metas, works: Works, projects: Projects, inbox: Inbox) -> None:
        self.changed = Signal()

    def stale(self) -> dict[str, list[str]]:
        return {}

    def look(self) -> None:
        return None
