import pytest

from tests.support import git, make_repository, wait_until
from tests.support.fixed_history import FIX_REASON, REMOVAL_REASON, UNDOING, commit_a_fix, make_history

SECRET = "s3cr3t-9f8e7d6c5b4a"


def test_a_laptop_looks_up_its_own_history_and_a_later_hook_tells_it(laptop):
    make_history(laptop.shop)
    git(laptop.shop, "commit", "--amend", "-m", f"Fix the crash\n\n{FIX_REASON} It had SHOP_TOKEN={SECRET} in it.")
    commit_a_fix(diary := make_repository(laptop.instance.root / "diary"))
    laptop.cli("connect", "claude")

    def hooks(*events, **more):
        """Return what these hooks are told, and the one that follows their lookups."""
        told = "".join(laptop.hook(event, **more) for event in events)
        wait_until(lambda: not list(laptop.instance.home.glob("lookups/*/*.asked")), "the lookups")
        return told + laptop.hook("PostToolUse", tool_name="Bash", tool_input={"command": "make"})

    def edit(file, events=("PreToolUse", "PostToolUse")):
        return hooks(*events, tool_name="Edit", tool_input=UNDOING | {"file_path": str(file)})

    assert hooks("UserPromptSubmit", prompt="Add compact_ledger()").count(REMOVAL_REASON) == 1
    commit_a_fix(laptop.shop, "own.py")
    assert (edit("own.py"), edit(diary / "split.py"), edit("split.py", ["PreToolUse"])) == ("", "", "")
    told = edit("split.py")
    assert told.count(FIX_REASON) == 1 and SECRET not in told and "deny" not in told
    assert (edit("split.py"), laptop.hook("Stop")) == ("", "")


@pytest.mark.slow
def test_the_history_of_an_excluded_path_stays_on_the_laptop(laptop):
    commit_a_fix(laptop.shop)
    commit_a_fix(laptop.shop, "secret.py")
    laptop.cli("connect", "claude")
    laptop.hook("SessionStart")
    laptop.server.cli("project", "set", "shop", "--exclude", "secret.py")
    for file in ("secret.py", "split.py"):
        laptop.hook("PreToolUse", tool_name="Edit", tool_input=UNDOING | {"file_path": file})
    wait_until(lambda: not list(laptop.instance.home.glob("lookups/*/*.asked")), "the lookups")
    to_be_sent = "".join(file.read_text() for file in laptop.instance.home.glob("lookups/*/*.found"))
    assert "split.py" in to_be_sent and "secret.py" not in to_be_sent
