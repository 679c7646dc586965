"""The path that most people take: `connect` once, and then their agent as they always have."""

import re
import shlex
import shutil
import sys

from tests.agents.lab import remembering, standings
from tests.agents.test_own_terminal import command, in_terminal
from tests.support import git

DECISION = "Retry a failed payment exactly twice, and then page the on-call engineer."
RECORD = f"""# 7. Retry payments twice

## Status

Accepted

## Context

The payment gateway drops about one call in a hundred, and a third retry once charged a customer again.

## Decision

{DECISION}
"""


def test_an_agent_is_told_a_decision_and_told_again_after_the_server_is_killed(lab, agent):
    instance, home = lab.instance, lab.instance.settings.home
    instance.cli("server", "stop")  # The lab comes with a server, and this person has none yet.
    shutil.rmtree(instance.home)
    (record := lab.repository / "docs/adr/0007-retry-payments-twice.md").parent.mkdir(parents=True)
    record.write_text(RECORD)
    git(lab.repository, "add", ".")
    git(lab.repository, "commit", "-m", "Add a record")

    def launch():
        """Return all that the agent sent to its model."""
        lab.model.requests.clear()
        in_terminal(lab, *command(agent, "How many times should we retry a failed payment?"))
        return "\n".join(lab.model.requests)

    def tools_in(sent):
        return set(re.findall(r"memory[-_]talk[-_]+\w+", sent))

    instance.cli("connect", cwd=lab.repository)
    assert DECISION in (first := launch())
    killed = home.server()
    instance.kill()
    assert DECISION in (second := launch())
    assert tools_in(second) >= tools_in(first)
    assert instance.client().info().pid != killed.pid
    assert home.server().url == killed.url


def test_codex_gets_its_tools_though_it_asks_for_them_before_any_hook(lab):
    lab.instance.cli("connect", "codex", MEMORY_TALK_USER="alice")
    lab.instance.kill()
    said = "Always keep amounts in cents."
    # Codex does not hold its first request for its tools. Its handshake takes three messages, so wait for as many.
    request = '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}'
    wait_for_tools = {"shell": f"echo '{request}' | {shlex.quote(sys.executable)} -m memorytalk mcp"}
    remember = remembering(said) | {"tool": "mcp__memorytalk__remember"}
    lab.model.rules = {said: [*[wait_for_tools] * 3, remember, {"text": "Noted."}]}
    in_terminal(lab, *command("codex", said))
    assert said in standings(lab.api)
