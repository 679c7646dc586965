"""Import the spans, points and rounds of a memorytalk 5.2 home.

These make up the trace, which records what happened in each work (task). A span is something that lasted, a point is
a single event, and a round is one entry of a conversation. A worklet is an agent or a shell in a work.

5.2 stores the rounds of Claude Code and of shells as points, and other agents' rounds in a table of their own.
"""

from collections.abc import Iterator, Mapping
from datetime import datetime

import sqlalchemy as sa

from memorytalk.agents.reading.values import storable
from memorytalk.app.import_5_2.attributes import read_attributes
from memorytalk.app.import_5_2.old_home import OldHome, Row, text_of
from memorytalk.app.import_5_2.tally import ImportTally
from memorytalk.app.import_5_2.users import UserNames
from memorytalk.app.import_5_2.worklets import ImportedWorklet
from memorytalk.base.values.trace import Role
from memorytalk.works.trace.store import END_REASON, Trace
from memorytalk.works.trace.tables import moved_in, points, rounds, spans
from memorytalk.works.tree import Works

_OTLP_STATUS_ERROR = 2
_ROLES: dict[str, Role] = {"user": "human", "human": "human", "system": "human", "assistant": "assistant"}
_LAST_ACTIVITY = """
    SELECT max(coalesce(end_time_unix_nano, start_time_unix_nano)) AS at FROM spans
    WHERE work_id = ?1 AND (?2 IS NULL OR worklet_id = ?2)
"""


class TraceImporter:
    def __init__(
        self,
        old: OldHome,
        trace: Trace,
        works: Works,
        worklets: Mapping[str, ImportedWorklet],
        names: UserNames,
        tally: ImportTally,
    ) -> None:
        self._old, self._trace, self._works, self._worklets = old, trace, works, worklets
        self._names, self._tally = names, tally
        # Records from before this time are past the retention period, and are not imported.
        self._horizon_ns = trace.horizon_ns()
        self._expired_count = 0

    def run(self) -> None:
        self._import_spans()
        thinking_count = 0
        for batch in self._new_batches("points"):
            events, round_rows = [], []
            for row in batch:
                attributes = read_attributes(row["attributes"])
                if row["body"] is None:
                    events.append(self._point(row, attributes))
                elif attributes.get("memorytalk.message.kind") == "thinking":
                    thinking_count += 1
                else:
                    round_rows.append(self._round_of_point(row, attributes))
            self._store("points", batch, events, round_rows)
        for batch in self._new_batches("rounds"):
            round_rows = [self._round(row, _nanoseconds(row["timestamp"]), row["role"], row["text"]) for row in batch]
            self._store("rounds", batch, events=[], round_rows=round_rows)
        if thinking_count:
            self._tally.report_skipped(
                f"agents' thinking ({thinking_count:,})", "The trace here holds only what was said and done."
            )
        if self._expired_count:
            self._tally.report_skipped(
                f"old parts of the trace ({self._expired_count:,})", "They are past this home's retention period."
            )
        # Give every running work an open span, and end the spans of works that are not running.
        self._works.spans.mend()

    def _import_spans(self) -> None:
        open_works = {place.work for place in self._trace.open_places() if place.worklet is None}
        for batch in self._old.batches("SELECT * FROM spans ORDER BY rowid"):
            query = sa.select(spans.c.id).where(spans.c.id.in_([text_of(row["span_id"]) for row in batch]))
            imported_ids = {row.id for row in self._trace.db.rows(query)}
            new_spans = [self._span(row, open_works) for row in batch if text_of(row["span_id"]) not in imported_ids]
            with self._trace.recording():
                self._insert(spans, [span | {"seq": self._trace.next_seq()} for span in new_spans])

    def _span(self, row: Row, open_works: set[str]) -> Row:
        attributes = read_attributes(row["attributes"])
        end_ns = row["end_time_unix_nano"]
        work = row["work_id"]
        # Every open span is closed, except one span for each work that is still running.
        if not end_ns and (row["name"] != "work" or work in open_works or self._works.status_of(work) != "running"):
            end_ns = next(self._old.rows(_LAST_ACTIVITY, work, row["worklet_id"]))["at"] or 0
            attributes[END_REASON] = "moved in"
        return self._place(row) | {
            "id": text_of(row["span_id"]),
            "parent": text_of(row["parent_span_id"]) or None,
            "name": text_of(row["name"]),
            "start_ns": row["start_time_unix_nano"] or 0,
            "end_ns": end_ns,
            "failed": row["status_code"] == _OTLP_STATUS_ERROR,
            "attributes": attributes,
        }

    def _point(self, row: Row, attributes: Row) -> Row:
        details = {"name": text_of(row["event_name"]), "time_ns": row["time_unix_nano"] or 0, "attributes": attributes}
        return self._place(row) | details | {"span": text_of(row["span_id"]) or None}

    def _round_of_point(self, row: Row, attributes: Row) -> Row:
        role, text = attributes.get("memorytalk.message.role"), row["body"]
        if row["event_name"] == "agent.tool.input":
            text = f"{attributes.get('gen_ai.tool.name', '')}\n{text}"
        if (worklet := self._worklets.get(row["worklet_id"])) and worklet.is_shell:
            if role == "user":
                text = f"$ {text}"
            role = "tool"
        return self._round(row, row["time_unix_nano"] or 0, role, text)

    def _round(self, row: Row, at_ns: int, role: str | None, text: object) -> Row:
        """Build a round's row. The row names no conversation, so that old rounds are not sent to a model."""
        worklet = self._worklets.get(row["worklet_id"])
        return self._place(row) | {
            "project": worklet.project if worklet else None,
            "span": text_of(row.get("span_id")) or None,
            "time_ns": at_ns,
            "role": _ROLES.get(role or "", "tool"),
            "automatic": role == "system",
            "text": storable(str(text or "")),
        }

    def _place(self, row: Row) -> Row:
        worklet = self._worklets.get(row["worklet_id"])
        return {
            "work": text_of(row["work_id"]),
            "worklet": worklet.id if worklet else text_of(row["worklet_id"]) or None,
            "user": self._names(row.get("user_id")) or (worklet.user if worklet else None),
        }

    def _new_batches(self, table: str) -> Iterator[list[Row]]:
        last_imported_seq = self._trace.db.value(
            sa.select(moved_in.c.position).filter_by(log=self._old.log_name(table))
        )
        return self._old.batches(f"SELECT * FROM {table} WHERE seq > ? ORDER BY seq", last_imported_seq or 0)

    def _store(self, table: str, batch: list[Row], events: list[Row], round_rows: list[Row]) -> None:
        log = self._old.log_name(table)
        # Rows and cursor commit together: a crash between them would lose or repeat rows.
        with self._trace.recording():
            self._insert(points, [event | {"seq": self._trace.next_seq()} for event in events])
            self._insert(rounds, [each for each in round_rows if each["text"]])
            self._trace.db.execute(moved_in.delete().filter_by(log=log))
            self._trace.db.insert(moved_in, log=log, position=batch[-1]["seq"])

    def _insert(self, table: sa.Table, rows: list[Row]) -> None:
        unexpired = [row for row in rows if not self._is_expired(row)]
        self._expired_count += len(rows) - len(unexpired)
        if unexpired:
            with self._trace.db.write() as connection:
                connection.execute(table.insert(), unexpired)
            self._tally.imported[table.name] += len(unexpired)

    def _is_expired(self, row: Row) -> bool:
        never_expires = row.get("name") in ("work", "worklet")
        return not never_expires and (row.get("time_ns") or row.get("end_ns") or 0) < self._horizon_ns


def _nanoseconds(stamp: object) -> int:
    """Parse a time, or return 0 if it is invalid. Agents write ISO 8601, or seconds or milliseconds since 1970."""
    try:
        if str(stamp).replace(".", "", 1).isdecimal():
            number = float(str(stamp))
            # A number above 10**11 is taken for milliseconds. The upper limit makes the result fit a 64-bit column.
            return min(int(number * (10**6 if number > 10**11 else 10**9)), 2**62)
        return int(datetime.fromisoformat(str(stamp)).timestamp() * 10**6) * 1000
    except (ValueError, OverflowError):
        return 0
