"""From a goal to landed changes, with real agents."""

from tests.agents.lab import Seat
from tests.support import git, wait_until
from tests.support.webhook import Webhook


def tool(name, **arguments):
    return {"tool": f"mcp__memory_talk__{name}", "input": arguments}


def test_three_children_are_checked_and_land_and_a_webhook_hears_of_a_blocked_one(lab):
    api, hook, finish = lab.api, Webhook(), tool("finish", outcome="done", summary="Made.")
    git(lab.root, "init", "--bare", "remote.git")
    git(lab.repository, "remote", "add", "origin", lab.root / "remote.git")
    git(lab.repository, "push", "-u", "origin", "HEAD")
    api.sources.learn(str(lab.repository))
    api.set_project(api.projects()[0].name, setup="true", check="! grep -rs --exclude=.git salty .")
    api.delivery.add_endpoint(hook.url, ["blocked"])
    lab.model.rules = {
        "job-1": [{"shell": "echo salty > soup"}, finish, {"shell": "echo mild > soup"}, finish],
        "job-2": [{"shell": "echo red > wine"}, finish],
        "job-3": [{"shell": "cat soup wine > menu"}, finish],
        "split it": [
            tool("spawn", goal="Cook", prompt="job-1", agent="codex", worktree=True),
            tool("spawn", goal="Pour", prompt="job-2", agent="claude", worktree=True),
            tool("spawn", goal="Print it", prompt="job-3", agent="codex", worktree=True, after=["Cook", "Pour"]),
        ],
    }
    parent = lab.open("claude", prompt="split it")
    children = parent.until(
        lambda: len(found := api.works.forest(root=parent.work)[0].children) == 3 and found, "children"
    )

    pouring = Seat(lab, parent.until(lambda: api.worklets.all(children[1].id), "the second agent")[0])
    assert children[1].id in pouring.until(lambda: hook.messages, "the webhook")[0]
    assert any("is blocked" in item.subject for item in api.works.inbox(parent.work))
    pouring.press("Enter")
    wait_until(
        lambda: api.works.get(children[2].id).outcome == "done", lambda: str(api.works.inbox(parent.work)), timeout=180
    )

    assert any("the check failed" in request and "salty" in request for request in lab.model.requests)
    for child in children:
        assert api.works.merge(child.id).check == "passed"
    git(lab.repository, "push")
    assert git(lab.root / "remote.git", "show", "main:menu") == "mild\nred"
    assert {each.changes for each in api.works.forest(root=parent.work)[0].children} == {"landed"}
