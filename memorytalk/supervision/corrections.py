from memorytalk.metas.store import Metas
from memorytalk.recall.receipts import Receipts
from memorytalk.recall.standings import Standings
from memorytalk.records import Database
from memorytalk.works.inbox import Inbox


class Corrections:
    def __init__(self, db: Database, metas: Metas, standings: Standings, receipts: Receipts, inbox: Inbox) -> None:
        self._db = db

    def catch_up(self) -> None:
        return None
