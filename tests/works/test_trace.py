import re

import pytest

from memorytalk.works.trace.store import Place


def read(bench, work, **options):
    page = {"subtree": True, "worklet": None, "after": 0, "limit": 1000} | options
    trace = bench.work_actions.read_trace(work, **page)
    spans = trace.traces["resourceSpans"][0]["scopeSpans"][0]["spans"]
    return spans, trace.logs["resourceLogs"][0]["scopeLogs"][0]["logRecords"], int(trace.seq)


def attributes(entry):
    return {pair["key"]: pair["value"] for pair in entry["attributes"]}


def test_spans_nest_in_one_trace_for_each_tree(bench, alice, work):
    child = bench.works.create("Child", parent=work, by=alice).id
    bench.worklets.open(child, "https://example.invalid", by=alice)
    top, middle, leaf = spans = read(bench, work)[0]
    assert [span["name"] for span in spans] == ["work", "work", "worklet"]
    assert [span.get("parentSpanId") for span in spans] == [None, top["spanId"], middle["spanId"]]
    assert {span["traceId"] for span in spans + read(bench, child)[0]} == {top["traceId"]}
    assert re.fullmatch("[0-9a-f]{32} [0-9a-f]{16} [0-9]{19}", "{traceId} {spanId} {startTimeUnixNano}".format(**leaf))
    assert attributes(leaf)["user.id"] == {"stringValue": "alice"}
    assert read(bench, work, subtree=False)[0] == [top]
    assert read(bench, child, worklet="w1")[0] == [leaf]


def test_a_moved_work_joins_its_new_trees_trace(bench, alice, work):
    other = bench.works.create("Other", by=alice).id
    bench.works.update(other, parent=work, by=alice)
    (top, moved), points, _ = read(bench, work)
    assert (moved["parentSpanId"], [point["eventName"] for point in points]) == (top["spanId"], ["work.moved"])


def test_archiving_ends_a_span_and_reopening_begins_another(bench, alice, work):
    for status in ("archived", "running"):
        bench.works.update(work, status=status, by=alice)
    assert [span["endTimeUnixNano"] > span["startTimeUnixNano"] for span in read(bench, work)[0]] == [True, False]


def test_a_program_that_fails_marks_its_span_and_typed_text_is_not_kept(instance, bench, alice, work, ended):
    instance.program("fail", "read line; exit 3")
    worklet = bench.worklets.open(work, "fail://", by=alice)
    bench.terminals.send(work, "w1", "a password", submit=True, paste=False, by=alice)
    ended(worklet)
    (_, span), (point,), _ = trace = read(bench, work)
    assert (span["status"], attributes(span)["process.exit.code"]) == ({"code": 2}, {"intValue": "3"})
    assert (point["eventName"], point["spanId"]) == ("worklet.input", span["spanId"])
    assert "a password" not in str(trace)


def test_pages_give_each_entry_once_and_a_span_again_when_it_ends(bench, alice, work):
    for number in range(5):
        bench.works.update(work, goal=f"Goal {number}", by=alice)
    seen, after = [], 0
    for _ in range(4):
        spans, points, after = read(bench, work, after=after, limit=2)
        seen.append([attributes(entry)["memorytalk.work.goal"]["stringValue"][-1] for entry in spans + points])
    assert seen == [["e", "0"], ["1", "2"], ["3", "4"], []]
    bench.works.update(work, outcome="done", by=alice)
    (span,) = read(bench, work, after=after)[0]
    assert attributes(span)["memorytalk.work.outcome"] == {"stringValue": "done"}


@pytest.mark.slow
def test_a_span_that_a_crash_left_behind_is_mended_at_the_next_start(instance):
    with instance.workbench() as bench:
        work = bench.works.create("Running", by=bench.accounts.owner(None)).id
        bench.trace.end(Place(work), "archived", by=None)
    with instance.workbench() as bench:
        assert bench.trace.open_places() == {Place(work)}
