"""What the hooks tell an agent of git's history."""

import subprocess
import threading
import time

import pytest

from memorytalk.app.agent_control import history_hooks
from memorytalk.base.history import removal_diffs
from memorytalk.base.history.lookups import Lookups
from tests.support import git, wait_until
from tests.support.fixed_history import (
    FIX_REASON,
    GUARDED,
    PLAIN,
    REMOVAL_REASON,
    UNDOING,
    commit_a_fix,
    commit_file,
    make_history,
)

PATCH = "*** Begin Patch\n*** Update File: split.py\n@@\n-    if not people:\n-        raise EmptyParty(amount)\n"


@pytest.fixture(autouse=True)
def history(shop, monkeypatch):
    monkeypatch.setattr(history_hooks, "_WAIT_SECONDS", 30)  # However busy this machine is.
    return make_history(shop)


@pytest.fixture
def fire(hook, worker):
    def call(event, prompt="Hello", **more):
        return hook(event, prompt, **{"by": worker} | more)

    call("SessionStart")
    call("UserPromptSubmit")
    return call


@pytest.fixture
def edit(fire):
    def call(arguments=UNDOING, name="Edit", events=("PreToolUse", "PostToolUse"), **more):
        *before, after = (fire(event, tool_name=name, tool_input=arguments, **more) for event in events)
        assert not any(before)
        return after

    return call


@pytest.fixture
def held_lookup(released, monkeypatch):
    """Makes the history a large one."""
    monkeypatch.setattr(history_hooks, "_SMALL_HISTORY", 1)
    return released


@pytest.fixture
def released(monkeypatch):
    """Lookups of undone fixes end only once this event is set."""
    released, undone_by = threading.Event(), Lookups.undone_by
    monkeypatch.setattr(Lookups, "undone_by", lambda *given: released.wait(30) and undone_by(*given))
    yield released
    released.set()


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("Edit", UNDOING),
        ("MultiEdit", {"file_path": "split.py", "edits": [UNDOING]}),
        ("Write", {"file_path": "split.py", "content": f"def split_bill(amount, people):\n{PLAIN}"}),
        ("apply_patch", {"command": f"{PATCH} {PLAIN}*** End Patch"}),
    ],
)
def test_an_undone_fix_is_told_once_with_a_receipt(bench, work, history, edit, fire, name, arguments):
    told = edit(arguments, name)
    assert history.fix in told and FIX_REASON in told
    receipt = bench.receipts.of_work(work, limit=1)[0]
    assert (receipt.kind, [(item.path, item.why) for item in receipt.items]) == (
        "history",
        [(f"shop:commit {history.fix}", "an edit of split.py undoes “Fix the crash on an empty party”")],
    )
    assert receipt.tokens < 130
    assert (edit(arguments, name), fire("Stop"), fire("UserPromptSubmit"), edit()) == ("", "", "", "")


def test_an_edit_is_told_of_only_once_it_has_succeeded(edit, fire):
    assert (edit(events=["PreToolUse", "PostToolUseFailure"]), fire("Stop")) == ("", "")
    assert FIX_REASON in edit()


def test_the_hook_before_an_edit_is_not_needed(edit):
    assert FIX_REASON in edit(events=["PostToolUse"])


def test_lines_that_one_call_moves_bring_nothing(edit):
    moved = {"old_string": "def split_bill(amount, people):\n", "new_string": f"def check(amount, people):\n{GUARDED}"}
    assert edit({"file_path": "split.py", "edits": [UNDOING, moved]}, "MultiEdit") == ""


def test_a_removed_name_is_told_at_a_prompt_or_an_edit(history, edit, fire):
    assert history.removal in fire("UserPromptSubmit", "Add compact_ledger()")
    adding = {"file_path": "new.py", "content": "def compact_ledger(rows):\n    pass\n"}
    assert edit(adding, "Write") == ""
    assert REMOVAL_REASON in edit(adding, "Write", session_id="s2")


def test_a_prompt_does_not_wait_for_a_long_history_to_be_indexed(history, fire, monkeypatch):
    released, taken_out = threading.Event(), removal_diffs.taken_out
    monkeypatch.setattr(history_hooks, "FEW_COMMITS", 1)
    monkeypatch.setattr(removal_diffs, "taken_out", lambda *given: released.wait(20) and taken_out(*given))
    assert fire("UserPromptSubmit", "Add compact_ledger()") == ""
    released.set()
    assert history.removal in wait_until(lambda: fire("Stop"))


@pytest.mark.slow
@pytest.mark.parametrize("event", ["PostToolUse", "UserPromptSubmit", "Stop"])
def test_a_late_answer_comes_at_the_next_hook_but_never_as_a_refusal(held_lookup, edit, fire, event):
    fire("UserPromptSubmit", "Go on")
    assert edit() == ""
    held_lookup.set()
    assert fire("PreToolUse", tool_name="Write", tool_input={"file_path": "a.py", "content": "a"}) == ""
    assert FIX_REASON in wait_until(lambda: fire(event))


def test_an_edit_does_not_wait_in_a_history_of_a_few_hundred_commits(released, shop, edit, fire):
    branch, commit = git(shop, "symbolic-ref", "HEAD"), "committer a <a@example.com> 1 +0000\ndata 0\n"
    stream = f"reset {branch}\nfrom {branch}^0\n" + f"commit {branch}\n{commit}" * 250
    subprocess.run(["git", "fast-import", "--quiet"], cwd=shop, input=stream.encode(), check=True)
    later = {"session_id": "s2"}
    fire("UserPromptSubmit", **later)
    assert edit(**later) == ""
    released.set()
    assert FIX_REASON in fire("Stop", **later)


def test_an_answer_that_nobody_listened_to_is_told_again(edit, fire):
    assert edit(deadline=time.time() - 1) == ""
    assert FIX_REASON in fire("Stop")


def test_a_subagent_is_told_of_its_own_edit(edit, fire):
    fire("SubagentStart", agent_id="a1")
    assert FIX_REASON in edit(agent_id="a1")
    assert fire("Stop") == ""


def test_what_is_late_for_a_subagent_goes_to_its_parent(held_lookup, edit, fire):
    assert FIX_REASON not in edit(agent_id="a1")
    held_lookup.set()
    assert FIX_REASON in fire("Stop")


def test_kimi_is_told_at_its_stop(edit, fire):
    kimi = {"agent": "kimi", "session_id": "k1"}
    fire("UserPromptSubmit", **kimi)
    assert edit(**kimi) == ""
    assert FIX_REASON in fire("Stop", **kimi)


def test_the_agents_own_commits_bring_nothing(shop, edit, fire):
    commit_a_fix(shop, "own.py")
    commit_file(shop, "tips.py", "def round_tips(tips):\n    return tips\n", "Round tips")
    commit_file(shop, "tips.py", "", "Remove round_tips\n\nIt lost cents.")
    assert edit(UNDOING | {"file_path": "own.py"}) == ""
    assert "was removed" not in fire("UserPromptSubmit", "Add round_tips()")
    assert FIX_REASON in edit()


def test_an_older_fix_that_was_pulled_during_the_session_is_not_its_own(shop, edit):
    commit_a_fix(shop, "theirs.py")
    git(shop, "commit", "--amend", "--no-edit", "--date=2020-01-01")
    git(shop, "update-ref", "refs/remotes/origin/main", "HEAD")
    assert FIX_REASON in edit(UNDOING | {"file_path": "theirs.py"})


def test_a_works_branch_is_its_own_in_a_later_session_too(bench, work, shop, edit, fire):
    worktree = bench.worktrees.ensure(work, shop)
    commit_a_fix(worktree, "own.py")
    later = {"session_id": "s2", "cwd": str(worktree)}
    fire("UserPromptSubmit", **later)
    assert "undoes" not in edit(UNDOING | {"file_path": "own.py"}, **later)
    assert FIX_REASON in edit(**later)


@pytest.mark.parametrize("choice", ["enabled", "exclude", "muted"])
def test_what_the_project_leaves_out_is_not_told(bench, history, edit, fire, choice):
    muted = [f"commit {history.fix}", f"commit {history.removal}"]
    bench.choices.change("shop", **{choice: {"enabled": False, "exclude": ["*.py"], "muted": muted}[choice]})
    assert (edit(), fire("UserPromptSubmit", "Add compact_ledger()")) == ("", "")


@pytest.mark.slow
@pytest.mark.parametrize("findings", ["text", [1], [{"found": [{"kind": "undoes"}]}], [{"found": None}]])
def test_findings_that_cannot_be_read_are_passed_over(fire, findings):
    assert fire("PostToolUse", findings=findings) == ""
