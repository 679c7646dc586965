import json

import pytest

from memorytalk.errors import Conflict
from tests.support import all_at_once


@pytest.mark.slow
def test_of_sixteen_processes_claiming_as_one_user_one_wins(server):
    work = server.client().works.create("Wanted").id
    results = all_at_once(16, lambda _: server.run("--json", "work", "claim", work))
    [winner] = [json.loads(result.stdout) for result in results if result.returncode == 0]
    refusals = [json.loads(result.stderr) for result in results if result.returncode]
    assert {(each["error"], each["message"]) for each in refusals} == {
        ("conflict", f"Work {work} is already claimed by {winner['claimed_by']}.")
    }
    assert server.json("work", "claim", work, "--release")["claimed_by"] is None


def test_a_claimed_work_is_not_ready_until_someone_releases_it(bench, alice):
    work, admin = bench.work_actions.create("Wanted", by=alice).id, bench.accounts.owner(None)
    assert bench.works.claim(work, by=alice).claimed_by == "alice"
    assert bench.works.forest(ready=True) == []
    bench.works.release(work, by=admin)
    assert [each.id for each in bench.works.forest(ready=True)] == [work]
    assert bench.works.claim(work, by=admin).claimed_by == "admin"


def test_a_waiting_or_archived_work_cannot_be_claimed(bench, alice):
    first = bench.work_actions.create("First", by=alice).id
    second = bench.work_actions.create("Second", after=[first], by=alice).id
    with pytest.raises(Conflict, match=f"waits on {first}"):
        bench.works.claim(second, by=alice)
    bench.work_actions.update(first, outcome="done", by=alice)
    with pytest.raises(Conflict, match="archived"):
        bench.works.claim(first, by=alice)


def test_a_claim_outlasts_edits_and_archiving_but_not_reopening(bench, alice):
    work = bench.works.claim(bench.work_actions.create("Wanted", by=alice).id, by=alice).id
    changes = [{"goal": "Renamed"}, {"outcome": "done"}, {"status": "running"}]
    assert [bench.work_actions.update(work, by=alice, **change).claimed_by for change in changes] == [
        "alice",
        "alice",
        None,
    ]
