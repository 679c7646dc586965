import pytest

from memorytalk.errors import Conflict, NotFound

PAGE = "https://example.invalid"


def test_columns_keep_their_order_and_never_reuse_an_id(bench, alice, work):
    bench.columns.add(work, alias="审阅", beside=None, side="right", by=alice)
    bench.columns.remove(work, "审阅", by=alice)
    bench.columns.add(work, alias="", beside="1", side="left", by=alice)
    bench.columns.update(work, "c3", alias="Docs", collapsed=True, by=alice)
    found = [(c.id, c.position, c.alias, c.collapsed) for c in bench.columns.all(work)]
    assert found == [("c3", 0, "Docs", True), ("c1", 1, "", False)]


def test_the_last_column_and_one_that_holds_worklets_stay(bench, alice, work):
    with pytest.raises(Conflict, match="at least one"):
        bench.columns.remove(work, "c1", by=alice)
    bench.columns.add(work, alias="", beside=None, side="right", by=alice)
    bench.worklets.open(work, PAGE, column="c2", by=alice)
    with pytest.raises(Conflict, match="holds worklets"):
        bench.columns.remove(work, "c2", by=alice)


@pytest.mark.slow
def test_moving_and_closing_worklets_leaves_no_gaps(bench, alice, work):
    bench.columns.add(work, alias="", beside=None, side="right", by=alice)
    for _ in range(4):
        bench.worklets.open(work, PAGE, by=alice)
    bench.columns.move(bench.worklets.record(work, "w1"), "c2", 99, by=alice)
    bench.columns.move(bench.worklets.record(work, "w4"), "c1", 0, by=alice)
    bench.worklets.close(work, "w2", by=alice)
    found = [(w.id[-2:], w.column, w.position) for w in bench.worklets.all(work)]
    assert found == [("w4", "c1", 0), ("w3", "c1", 1), ("w1", "c2", 0)]


def test_an_unknown_column_opens_nothing(bench, alice, work):
    with pytest.raises(NotFound, match="c9"):
        bench.worklets.open(work, PAGE, column="c9", by=alice)
    assert bench.worklets.all(work) == []
