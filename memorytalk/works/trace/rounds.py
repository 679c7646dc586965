"""Store and query rounds. A round is a prompt, a piece of an answer, a tool call or a tool's result.

A round belongs either to a work, which is a task that the whole team can watch, or privately to one user. A worklet is
a terminal in a work.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from memorytalk.base.actor import Actor
from memorytalk.base.clock import timestamp
from memorytalk.base.prompts import AUTOMATIC_PREFIX
from memorytalk.base.sql import Database
from memorytalk.base.values.trace import Role, Round
from memorytalk.errors import Invalid
from memorytalk.works.trace.tables import IS_SPOKEN, rounds, spans

ERASED = "[erased]"
_NUMBER = re.compile(r"[0-9]{1,18}")
_LAST_ID = sa.select(sa.func.max(rounds.c.id))
_INSERT = rounds.insert()
_WITH_CALLS = sa.select(rounds, spans.c.start_ns, spans.c.attributes, spans.c.failed).outerjoin(
    spans, sa.and_(spans.c.id == rounds.c.span, rounds.c.role == "tool")
)


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """A round's provenance says whose it is and where it happened."""

    work: str | None
    worklet: str | None
    user: str | None
    project: str | None
    conversation: str | None = None
    subagent: str | None = None


def is_visible_to(row: Any, actor: Actor) -> bool:
    """Return whether an actor may read a round.

    A work's rounds are the team's, and any other round is private to its user.
    """
    return row.work is not None or (row.user is not None and row.user == actor.private_owner)


def is_private_to(user: str | None) -> sa.ColumnElement[bool]:
    """Select a user's rounds outside works.

    With a plain `work IS NULL`, SQLite would search the index on `work`, where most rounds have that value.
    """
    if not user:
        return sa.false()
    return (sa.func.coalesce(rounds.c.work, "") == "") & (rounds.c.user == user)


class Rounds:
    def __init__(self, db: Database) -> None:
        self._db = db
        # This is memoized because every search needs it.
        self._last_id = db.memoized(lambda: int(db.value(_LAST_ID) or 0), rounds)

    def add(self, provenance: Provenance, at_ns: int, role: Role, text: str, *, span: str | None) -> None:
        """Store a round, unless its text is empty.

        The caller must have masked and truncated the text with `storable`.
        """
        if text:
            values = {"time_ns": at_ns, "role": role, "text": text, "span": span, **vars(provenance)}
            values["automatic"] = role == "human" and text.startswith(AUTOMATIC_PREFIX)
            with self._db.write() as connection:
                connection.execute(_INSERT, values)

    def add_edit(self, provenance: Provenance, at_ns: int, text: str, *, span: str | None) -> int:
        """Store a call that edits files, and return its round's id."""
        values = {"time_ns": at_ns, "role": "tool", "text": text, "span": span, "automatic": False, "is_edit": True}
        with self._db.write() as connection:
            return int(connection.execute(_INSERT.returning(rounds.c.id), values | vars(provenance)).scalar_one())

    def mark_failed(self, edit: int) -> None:
        self._db.execute(rounds.update().filter_by(id=edit, is_edit=True).values(is_edit=False))

    def page(
        self, worklet: str, *, limit: int, after: str | None, before: str | None, only_spoken: bool = False
    ) -> list[Round]:
        which = (rounds.c.worklet == worklet) & (IS_SPOKEN if only_spoken else sa.true())
        return [_round(row) for row in self._page(which, limit, after, before)]

    def page_of_conversation(
        self, conversation: str, owner: str | None, *, limit: int, after: str | None = None, before: str | None = None
    ) -> tuple[list[Round], list[str]]:
        """Return a page of a conversation's rounds, and separately the texts of the private rounds on that page.

        The page has only the rounds that took place in a work, and the private rounds of the user `owner`.
        """
        is_readable = (sa.func.coalesce(rounds.c.work, "") != "") | is_private_to(owner)
        rows = self._page((rounds.c.conversation == conversation) & is_readable, limit, after, before)
        return [_round(row) for row in rows], [row.text for row in rows if not row.work]

    def _page(self, which: sa.ColumnElement[bool], limit: int, after: str | None, before: str | None) -> list[Any]:
        query = _WITH_CALLS.where(which).limit(limit)
        if before is not None:
            query = query.where(rounds.c.id < _number(before))
        if after is not None:
            return self._db.rows(query.where(rounds.c.id > _number(after)).order_by(rounds.c.id))
        return self._db.rows(query.order_by(rounds.c.id.desc()))[::-1]

    def around(self, row: Any, most: int) -> list[Round]:
        """Return a round with up to `most` neighbours on each side, from the rounds with the same readers."""
        place = {"worklet": row.worklet} if row.worklet else {"conversation": row.conversation, "user": row.user}
        query = _WITH_CALLS.where(rounds.c.work == row.work, *(rounds.c[name] == place[name] for name in place))
        earlier = self._db.rows(query.where(rounds.c.id < row.id).order_by(rounds.c.id.desc()).limit(most))
        later = self._db.rows(query.where(rounds.c.id >= row.id).order_by(rounds.c.id).limit(most + 1))
        return [_round(each) for each in (*earlier[::-1], *later)]

    def find(self, ref: str) -> Any:
        """Return a round's row, or None. The reference is its id, or WORKLET#NUMBER as search prints it."""
        number = ref.rpartition("#")[2]
        # When the newest round expires, its row is emptied and not deleted.
        unexpired = rounds.select().where(rounds.c.text != "")
        return self._db.row(unexpired.filter_by(id=int(number))) if _NUMBER.fullmatch(number) else None

    def blank(self, row: Any, *, others: Callable[[str], str]) -> None:
        """Erase a round's text, and rewrite the other rounds of its work or conversation with the function `others`.

        The row remains, so that its id is never reused.
        """
        in_same_place = rounds.c.work == row.work if row.work else rounds.c.conversation == row.conversation
        with self._db.snapshot() as connection:
            texts = connection.execute(sa.select(rounds.c.id, rounds.c.text).where(in_same_place))
            new_texts = {round_id: new for round_id, text in texts if (new := others(text)) != text}
        with self._db.write():
            for round_id, text in (new_texts | {row.id: ERASED}).items():
                self._db.execute(rounds.update().filter_by(id=round_id).values(text=text))
        self._db.scrub()  # SQLite's write-ahead log still holds the erased text.

    def last_prompt(self, worklet: str, *, before_ns: int) -> Any:
        prompts = (
            rounds.select().filter_by(worklet=worklet, role="human", subagent=None).where(rounds.c.time_ns < before_ns)
        )
        return self._db.row(prompts.order_by(rounds.c.id.desc()).limit(1))

    def private_prompts(self, conversation: str) -> list[str]:
        query = sa.select(rounds.c.text).filter_by(conversation=conversation, role="human", work=None, subagent=None)
        return [row.text for row in self._db.rows(query)]

    def count(self, conversation: str) -> int:
        return int(self._db.value(sa.select(sa.func.count()).where(rounds.c.conversation == conversation)))

    def last_answer(self, work: str) -> str | None:
        answers = sa.select(rounds.c.text).filter_by(work=work, role="assistant", subagent=None)
        answer: str | None = self._db.value(answers.order_by(rounds.c.time_ns.desc(), rounds.c.id.desc()).limit(1))
        return answer

    def count_since(self, cursor: int, *, but_for: str | None, most: int) -> int:
        """Count the rounds after a cursor, up to `most`, leaving out those of the user `but_for`."""
        if self._last_id() <= cursor:
            return 0
        later = sa.select(rounds.c.id).where(rounds.c.id > cursor, rounds.c.user.is_distinct_from(but_for or ""))
        return int(self._db.value(sa.select(sa.func.count()).select_from(later.limit(most).subquery())))

    def since(self, cursor: int, most: int | None = None) -> tuple[list[Any], int]:
        """Return the first rows that were added after a cursor, and the next cursor."""
        last_id = self._last_id()
        if last_id <= cursor:
            return [], last_id
        rows = self._db.rows(rounds.select().where(rounds.c.id.between(cursor + 1, last_id)).order_by("id").limit(most))
        # A full page may have more rows after it, so the next call continues from its last row.
        return rows, rows[-1].id if len(rows) == most else last_id


def _number(round_id: str) -> int:
    if not _NUMBER.fullmatch(round_id):
        raise Invalid(f"{round_id[:40]!r} is not a round's id.", hint="Give the `id` of a round from an earlier page.")
    return int(round_id)


def _round(row: Any) -> Round:
    tool = (row.attributes or {}).get("gen_ai.tool.name")
    # A tool's call and its result share one span. The call is at the span's start, and begins with the tool's name.
    is_the_call = row.time_ns == row.start_ns and row.text.partition("\n")[0] == tool
    return Round(
        id=str(row.id),
        timestamp=timestamp(row.time_ns // 10**9),
        role=row.role,
        text=row.text,
        automatic=row.automatic,
        subagent=row.subagent,
        call=row.span if tool else None,
        tool=tool if is_the_call else None,
        failed=bool(row.failed),
    )
