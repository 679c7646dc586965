from memorytalk.records import Database


class Chats:
    def __init__(self, db: Database) -> None:
        self._db = db
