"""Play a fixed conversation in a worklet, which is a terminal that is open in one of the team's tasks.

No model runs, and the conversation says so. The commands do run, so their output and the diff are real.
"""

import json
import os
import subprocess
import sys
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from memorytalk.base.environment import OUR_MARKER
from memorytalk.cli.demo.shop import NAME
from memorytalk.client import Client
from memorytalk.errors import Proposed
from memorytalk.hook import hook_command

AGENT = "example-agent"
DISCLAIMER = "(This conversation is a scripted example. No model ran.)"

_PROMPT = "Charges fail when the provider times out. Add retries, and make the tests pass."
_OLD = "    return provider(order, cents, CURRENCY, timeout=TIMEOUT_SECONDS)\n"
_NEW = """\
    for retries_left in (2, 1, 0):
        try:
            # The order id is the idempotency key, so a retry cannot charge twice.
            return provider(order, cents, CURRENCY, timeout=TIMEOUT_SECONDS)
        except TimeoutError:
            if not retries_left:
                raise
"""
_SUMMARY = """\
`charge` now retries twice, as the card **Payments retry twice** says.

- Only a timeout is retried. A declined card fails at once.
- Each try sends the same order id, so nobody is charged twice.

Both tests pass. The change is in this work's worktree, not yet committed."""
_FINDINGS = [
    "The provider treats the order id as an idempotency key for 24 hours.",
    "Run the shop's tests with `python3 -m unittest` from the top of the repository.",
    "Should a retry wait before it calls the provider again?",
    "支付超时后，订单页应显示“处理中”，而不是“失败”。",
]


class ScriptedConversation:
    """A scripted conversation prints each step, writes Claude Code's transcript, and runs our hook as Claude would."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._id = str(uuid.uuid4())
        self._transcript = home / "example" / f"{self._id}.jsonl"

    def ask(self, prompt: str) -> None:
        print(f"\n> {prompt}")
        self._append_record("user", {"content": prompt}, origin={"kind": "human"})
        self._run_hook("UserPromptSubmit", prompt=prompt)

    def say(self, text: str, *, last: bool = False) -> None:
        """Record the agent's answer. With `last`, the answer ends the turn."""
        print(f"\n{text}")
        ending = "end_turn" if last else None
        self._append_record("assistant", {"content": [{"type": "text", "text": text}], "stop_reason": ending})
        if last:
            self._run_hook("Stop")

    def run(self, command: str) -> None:
        result = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self._record_tool_call("Bash", {"command": command}, result.stdout, failed=result.returncode != 0)

    def edit(self, file: Path, old: str, new: str) -> None:
        file.write_text(file.read_text().replace(old, new))
        self._record_tool_call(
            "Edit", {"file_path": str(file), "old_string": old, "new_string": new}, f"Updated {file}."
        )

    def create(self, file: Path, content: str) -> None:
        file.write_text(content)
        self._record_tool_call("Write", {"file_path": str(file), "content": content}, f"Created {file}.")

    def remember(self, api: Client, text: str, *, quote: str) -> None:
        stored = api.memories.add(text, quote=quote, tags=["example"], project=NAME)
        self._record_tool_call("remember", {"text": text, "quote": quote}, f"Stored {stored.id} ({stored.standing}).")

    def may_run(self, command: str) -> bool:
        """Ask for permission to run a command, and wait for the answer. An empty line means yes."""
        self._run_hook("PermissionRequest", tool_name="Bash", tool_input={"command": command})
        return not input(f"\nMay I run `{command}`?\nEnter to confirm, or type no: ")

    def _record_tool_call(self, tool: str, arguments: dict[str, str], output: str, *, failed: bool = False) -> None:
        print(f"  {tool}: {next(iter(arguments.values()))}")
        call = str(uuid.uuid4())
        self._append_record(
            "assistant", {"content": [{"type": "tool_use", "id": call, "name": tool, "input": arguments}]}
        )
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        self._append_record("user", {"content": [result]})
        self._run_hook("PostToolUse", tool_name=tool, tool_input=arguments)

    def _append_record(self, kind: str, message: dict[str, Any], **more: object) -> None:
        record = {"type": kind, "timestamp": datetime.now(UTC).isoformat(), "message": message, **more}
        with self._transcript.open("a") as file:
            print(json.dumps(record), file=file)

    def _run_hook(self, event: str, **more: object) -> None:
        place = {"session_id": self._id, "transcript_path": str(self._transcript), "cwd": str(Path.cwd())}
        payload = json.dumps({"hook_event_name": event, **place, **more}).encode()
        subprocess.run(hook_command(str(self._home), "claude"), shell=True, input=payload, stdout=subprocess.DEVNULL)


def add_retries(api: Client) -> None:
    conversation = ScriptedConversation(api.connection.home.path)
    conversation.ask(_PROMPT)
    conversation.say(f"{DISCLAIMER} I will start with the failing test.")
    conversation.run("python3 -m unittest")
    conversation.run("cat payments.py")
    conversation.say("`charge` calls the provider once, so the first timeout reaches the customer.")
    conversation.edit(Path("payments.py"), _OLD, _NEW)
    conversation.run("python3 -m unittest")
    conversation.say(_SUMMARY, last=True)
    for finding in _FINDINGS:
        # The client has a worklet's API key, so the memory counts as an agent's and waits for a person's review.
        api.memories.add(finding, tags=["example"])
    print("\nYour turn: this is a real shell.")


def ask_permission(api: Client) -> None:
    conversation = ScriptedConversation(api.connection.home.path)
    command = "git --no-pager grep -n receipt"
    conversation.ask("Move receipts to the new template.")
    conversation.say(f"{DISCLAIMER} First I need to find the receipts.")
    # An agent may not change this card directly, so the edit becomes a proposal that waits for review.
    with suppress(Proposed):
        api.metas.edit("card", f"{NAME}/Money is counted in cents", body="Amounts are cents, except on receipts.")
    if conversation.may_run(command):
        conversation.run(command)
    conversation.say("The script ends here.", last=True)


if __name__ == "__main__":
    os.environ[OUR_MARKER] = AGENT
    if sys.argv[1:]:  # It was run as `example-agent ask`.
        ask_permission(Client())
    else:
        add_retries(Client())
