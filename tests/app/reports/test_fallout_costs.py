"""`fallout` asks git the same few questions, however many works were told."""

from dataclasses import replace

import pytest

from memorytalk.base.git import Git
from memorytalk.knowledge.metas.store import Write
from tests.support import git, make_repository
from tests.support.worktrees import commit


@pytest.mark.slow
@pytest.mark.parametrize("in_worktrees", [False, True])
def test_git_is_not_run_for_each_work(bench, alice, tmp_path, monkeypatch, in_worktrees):
    shop, card = make_repository(tmp_path / "shop"), bench.metas.address("card", "money")
    attempt, commands, counts = Git.attempt, [], []
    monkeypatch.setattr(Git, "attempt", lambda *given, **named: commands.append(given) or attempt(*given, **named))
    bench.metas.write(card, Write(body="Amounts are cents.", fields={"pinned": True}), create=True, by=alice)
    for round_number, names in enumerate(["ab", "cdef"]):
        for name in names:
            work = bench.works.create(name, by=alice).id
            start = {"hook_event_name": "SessionStart", "session_id": name, "cwd": str(shop)}
            bench.hooks.handle("claude", start, deadline=None, by=replace(alice, work=work))
            if in_worktrees:
                commit(bench.worktrees.ensure(work, shop), {name: "1\n"})
                git(shop, "merge", f"memory.talk/{work}")
            else:
                bench.worklets.open(work, f"true://{shop}", by=alice)
                bench.receipts.edited(work, [name])
                commit(shop, {name: "1\n"})
            bench.work_actions.update(work, outcome="done", by=alice)
        bench.metas.write(card, Write(body=f"Amounts are decimals, take {round_number}."), create=False, by=alice)
        bench.worktrees.refresh_all()
        commands.clear()
        found = bench.fallouts.of("money", by=alice).works
        counts.append(len(commands))
    assert [(each.changes.files, each.changes.landed) for each in found] == [([name], True) for name in "abcdef"]
    assert counts[0] == counts[1]
