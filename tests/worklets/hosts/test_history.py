from dataclasses import replace

from tests.support import git, make_repository, wait_until
from tests.support.fixed_history import FIX_REASON, UNDOING, commit_a_fix

REMOTE = "git@example.invalid:team/shop"


def test_an_agent_on_a_host_is_warned_from_the_servers_clone(bench, instance, box, work, owner):
    commit_a_fix(clone := make_repository(instance.root / "ours", REMOTE))
    bench.projects.at(clone)
    git(box.disk, "clone", "--depth=1", clone.as_uri(), "shop")
    git(box.disk / "shop", "remote", "set-url", "origin", REMOTE)
    shell = bench.worklets.open(work, "bash://~/shop", host="box", by=owner)

    def hook(**tool):
        payload = {"hook_event_name": "PostToolUse", "session_id": "s1", "cwd": str(box.home / "shop"), **tool}
        return bench.hooks.handle("claude", payload, by=replace(owner, work=work, worklet=shell.id))

    at_once = hook(tool_name="Edit", tool_input=UNDOING)
    wait_until(lambda: FIX_REASON in at_once + hook())
