"""Convert spans and points to OTLP/JSON, which any OpenTelemetry collector accepts.

A span covers a period, and a point is a single event, which becomes a log record. Each tree of works (the team's tasks)
is one trace.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

from memorytalk import __version__
from memorytalk.base.values.works import WorkTrace

_RESOURCE = {"attributes": [{"key": "service.name", "value": {"stringValue": "memory.talk"}}]}
_SCOPE = {"name": "memorytalk.work", "version": __version__}
# OTLP's code for the kind of span.
_INTERNAL = 1
# OTLP's codes for a span's status.
_UNSET, _OK, _ERROR = 0, 1, 2


def to_otlp(root_work: str, spans: Sequence[Any], points: Sequence[Any], *, after: int) -> WorkTrace:
    # The trace's id is derived here and not stored, so that a subtree which moves joins its new tree's trace.
    trace_id = hashlib.sha256(root_work.encode()).hexdigest()[:32]
    span_list = [_span(trace_id, span) for span in sorted(spans, key=lambda span: span.start_ns)]
    records = [_record(trace_id, point) for point in points]
    return WorkTrace(
        traces={"resourceSpans": [{"resource": _RESOURCE, "scopeSpans": [{"scope": _SCOPE, "spans": span_list}]}]},
        logs={"resourceLogs": [{"resource": _RESOURCE, "scopeLogs": [{"scope": _SCOPE, "logRecords": records}]}]},
        seq=str(max((row.seq for row in (*spans, *points)), default=after)),
    )


def _span(trace_id: str, span: Any) -> dict[str, Any]:
    is_open = span.end_ns is None
    if span.failed:
        status = _ERROR
    elif is_open:
        status = _UNSET
    else:
        status = _OK
    return {
        "traceId": trace_id,
        "spanId": span.id,
        **({"parentSpanId": span.parent} if span.parent else {}),
        "name": span.name,
        "kind": _INTERNAL,
        "startTimeUnixNano": str(span.start_ns),
        # The protocol requires an end time, so an open span is marked by `memorytalk.open` instead.
        "endTimeUnixNano": str(span.start_ns if is_open else span.end_ns),
        # `_attributes` omits None, so a span that has ended has no such attribute.
        "attributes": _attributes(span, {"memorytalk.open": is_open or None}),
        "status": {"code": status},
    }


def _record(trace_id: str, point: Any) -> dict[str, Any]:
    return {
        "timeUnixNano": str(point.time_ns),
        "observedTimeUnixNano": str(point.time_ns),
        "eventName": point.name,
        "traceId": trace_id,
        **({"spanId": point.span} if point.span else {}),
        "attributes": _attributes(point, extra={}),
    }


def _attributes(row: Any, extra: dict[str, Any]) -> list[dict[str, Any]]:
    place = {"memorytalk.work.id": row.work, "memorytalk.worklet.id": row.worklet, "user.id": row.user}
    pairs = (place | row.attributes | extra).items()
    return [{"key": key, "value": _value(value)} for key, value in pairs if value is not None]


def _value(value: object) -> dict[str, object]:
    match value:
        case bool():
            return {"boolValue": value}
        case int():
            return {"intValue": str(value)}
        case float():
            return {"doubleValue": value}
    return {"stringValue": str(value)}
