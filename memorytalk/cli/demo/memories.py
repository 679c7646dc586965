"""Write the example's memories, and a conversation that a chat tool has saved.

A memory is a short fact or preference that agents can recall. The memories that wait for review are not written here,
but by `scripted_agent`.
"""

import json
from urllib.request import ProxyHandler, Request, build_opener

from memorytalk.cli.demo.shop import NAME
from memorytalk.cli.demo.team import Team
from memorytalk.client import Client

_CONVERSATION = [
    ("user", "(A made-up conversation.) How should checkout word a payment that is still being retried?"),
    ("assistant", "Say that it is under way, and that they need do nothing: **We are confirming your payment.**"),
    ("user", "And if it takes more than a minute?"),
    ("assistant", "Let them leave. Promise a mail either way, and keep the pay button off so that nobody pays twice."),
]


def write(team: Team) -> None:
    yours = team.you.memories
    tags = ["example"]
    # With `project=""`, a memory applies in every project.
    yours.add("I like small commits, each with its test.", type="procedural", tags=[*tags, "style"], project="")
    yours.add("回复客服同事时请用中文，并附上订单号。", type="procedural", tags=[*tags, "客服"], project="")
    yours.add("The provider's sandbox is slow this week, while they move it.", type="episodic", tags=tags, ttl="7d")
    team.dev.memories.add(
        "In the sandbox, a charge of 408 cents always times out.", tags=tags, project=NAME, shared=True
    )
    team.reviewer.memories.add("Refunds over 200 euros need a second approval.", tags=tags, project=NAME, shared=True)
    _save_conversation(team.you)


def _save_conversation(you: Client) -> None:
    """Save the conversation as a chat tool would: over the Open Memory Protocol, with an API key for that tool."""
    key = you.auth.create_key(tool="example-chat")
    messages = [{"role": role, "content": content} for role, content in _CONVERSATION]
    body = {"model": "example-chat", "topic": "Example: wording for a slow payment", "messages": messages}
    headers = {"Authorization": f"Bearer {key.token}", "Content-Type": "application/json"}
    request = Request(f"{you.connection.url}/v1/conversations", json.dumps(body).encode(), headers)
    build_opener(ProxyHandler({})).open(request).close()
