import re
import subprocess
import sys

from tests.support import wait_until


def run_demo(environment):
    return subprocess.run(
        [sys.executable, "-m", "memorytalk.cli.demo"], env=environment, capture_output=True, text=True
    )


def test_the_demo_fills_an_empty_home_and_no_other(server):
    unnamed = {name: value for name, value in server.env.items() if name != "MEMORY_TALK_HOME"}
    assert "MEMORY_TALK_HOME does not name" in run_demo(unnamed).stderr
    result = run_demo(server.env)
    assert result.returncode == 0, result.stderr
    assert "needs an empty home" in run_demo(server.env).stderr

    api = server.client()
    assert {user.name for user in api.users.all()} == {"admin", "example-dev", "example-reviewer"}
    cards = [api.metas.read("card", card.path) for card in api.metas.recent(layer="card").items]
    assert {"stale", "disputed"} < {card.standing for card in cards}
    assert len(api.memories.review_queue()) == 4

    (work,) = (child.id for root in api.works.forest() for child in root.children if child.goal.startswith("Retry"))
    agent, _checks = api.worklets.all(work)
    assert "retries_left" in str(api.works.diff(work))
    assert api.works.inbox(work, unread=True)
    wait_until(lambda: "Both tests pass" in str(api.worklets.rounds(work, agent.id)), "the conversation")
    assert all(words in str(api.worklets.rounds(work, agent.id)) for words in ("No model ran", "FAILED", "\\nOK"))

    (instruction,) = api.instructions.of_project("example-shop").instructions
    assert (instruction.standing, instruction.shared) == ("instructed", True)
    refunds, correction = api.conversations.list()
    assert instruction.round in {each.id for each in api.conversations.rounds(correction.id)}
    assert {refunds.id, work} < {use.work or use.conversation for use in api.memories.uses(instruction.id).uses}
    line = re.search(r"type (\S+) to see", result.stdout)[1]
    (origin,) = api.why_code(line, project="example-shop").parts[0].origins
    assert origin.edit.conversation == refunds.id
    assert instruction.id in {each.ref for each in origin.edit.told}

    needs = api.attention()
    assert [len(each) for each in (needs.blocked, needs.failing, needs.to_land)] == [1, 1, 1]
    assert needs.changes_to_review == 1
    assert "passage" in {item.kind for receipt in api.worklets.receipts(work) for item in receipt.items}
