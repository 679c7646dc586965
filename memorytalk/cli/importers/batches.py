"""Send the records that a reader yields to the server, in batches that each fit in one request."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from memorytalk.base import limits
from memorytalk.base.values.imports import ImportReport, SkippedRecord

T = TypeVar("T")
_BATCH_RECORDS = 250
# One character may take up to six bytes as JSON. Dividing by eight, not six, leaves room for the rest of the request.
_BATCH_CHARACTERS = limits.REQUEST_BYTES // 8


def send_in_batches(
    records: Iterable[T | SkippedRecord], send: Callable[[Sequence[T]], ImportReport], *, most: int = _BATCH_RECORDS
) -> Iterator[ImportReport]:
    """Send the records, and yield the running totals after each request and at the end.

    `most` is the largest number of records in one request.
    """
    total = ImportReport()
    batch_characters = 0
    batch: list[T] = []
    for record in records:
        if isinstance(record, SkippedRecord):
            total.problems.append(record)
            continue
        record_characters = len(repr(record))
        if batch and (len(batch) == most or batch_characters + record_characters > _BATCH_CHARACTERS):
            total += send(batch)
            batch, batch_characters = [], 0
            yield total
        batch.append(record)
        batch_characters += record_characters
    if batch:
        total += send(batch)
    yield total
