"""Count the tokens and model calls that extraction uses each day, for its daily budget."""

from dataclasses import asdict, dataclass

from memorytalk.base.clock import timestamp
from memorytalk.base.sql import Database
from memorytalk.knowledge.memories.tables import capture_spending as spending


@dataclass(frozen=True)
class Spent:
    day: str
    tokens: int = 0
    calls: int = 0
    failed_calls: int = 0


def spent_today(db: Database) -> Spent:
    day = timestamp()[:10]
    row = db.row(spending.select().filter_by(day=day))
    return Spent(*row) if row else Spent(day)


def spend(db: Database, tokens: int, *, failed: bool) -> None:
    with db.write():
        before = spent_today(db)
        after = Spent(
            day=before.day,
            tokens=before.tokens + tokens,
            calls=before.calls + 1,
            failed_calls=before.failed_calls + failed,
        )
        db.execute(spending.delete().filter_by(day=after.day))
        db.insert(spending, **asdict(after))
