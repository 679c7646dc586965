"""A large change is refused, shown and kept without being held in memory."""

import tracemalloc

import pytest

from memorytalk.base.limits import MB
from memorytalk.errors import Unsafe
from memorytalk.knowledge.metas.store import Write
from tests.support import git
from tests.support.worktrees import commit

pytestmark = pytest.mark.slow


def peak_of(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def fill(file, megabytes):
    with file.open("w") as out:
        for _ in range(megabytes):
            out.write((" " * 1023 + "\n") * 1024)


def test_a_large_file_is_refused_and_kept_without_being_read_whole(bench, alice, work, repository, tree):
    rule = Write(body="No floats.", fields={"forbid": r"\bfloat\("})
    bench.metas.write(bench.metas.address("card", "money"), rule, create=True, by=alice)
    fill(tree / "dump", 60)
    git(tree, "add", "dump")
    commit(tree, {"notes": "1\n"})
    commit(repository, {"theirs": "1\n"})

    def refuse_and_archive():
        with pytest.raises(Unsafe, match="large file dump"):
            bench.delivery.merge(work, by=alice)
        assert bench.work_actions.update(work, outcome="done", by=alice).kept

    assert peak_of(refuse_and_archive) < 30 * MB


def test_only_the_start_of_a_long_diff_is_read(bench, work, tree):
    for number in range(10):
        fill(tree / f"part{number}", 6)
    assert peak_of(lambda: bench.worktrees.diff(work)) < 40 * MB
    assert bench.worktrees.diff(work).truncated


def test_a_long_text_file_is_scanned_in_parts_and_its_secret_is_named_by_line(bench, alice, work, tree):
    token = "ghp_" + "q7Rm2KxV9bTz4LcW8nHs5YdF3gJp6AeU1oNi"
    (tree / "rows").write_text("12\n" * 600_000 + f"{token}\n")

    def refuse():
        with pytest.raises(Unsafe, match="secret in rows:600001"):
            bench.delivery.merge(work, by=alice)

    assert peak_of(refuse) < 25 * MB
