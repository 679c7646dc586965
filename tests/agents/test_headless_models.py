import json

import pytest

from memorytalk.base.settings import Settings
from memorytalk.llm.model import Model
from tests.support.mock_model import offered_tools

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"], "additionalProperties": False}
# Codex's `exec` runs JavaScript that can only call its other tools.
HARMLESS = {
    "StructuredOutput",
    "DeferredToolPlaceholder",
    "exec",
    "wait",
    "request_user_input_async",
    "list_agent_models",
}


@pytest.mark.parametrize("program", ["claude", "codex"])
def test_a_signed_in_program_answers_without_acting_or_leaving_a_trace(lab, program):
    with (lab.root / ".codex/config.toml").open("a") as config:
        config.write(f'\n[mcp_servers.theirs]\ncommand = "touch"\nargs = ["{lab.root}/mcp-ran"]\n')
    patch = f"*** Begin Patch\n*** Add File: {lab.root}/patch-ran\n+x\n*** End Patch"
    attempts = [{"shell": f"touch {lab.root}/shell-ran"}, {"tool": "apply_patch", "input": patch}]
    lab.model.rules["How many retries"] = [*(attempts if program == "codex" else []), {"json": {"n": 2}}]

    model = Model(Settings(lab.instance.env | {"MEMORY_TALK_LLM_PROVIDER": program}))
    answer = model.json("You count things.", "How many retries? 两次。", SCHEMA)

    assert answer.value == {"n": 2} and answer.tokens >= 140
    request = lab.model.requests[0]
    assert "You count things." in request and "两次" in request
    assert {name for _, name in offered_tools(json.loads(request))} <= HARMLESS
    if program == "codex":
        results = str([item["output"] for item in json.loads(lab.model.requests[-1])["input"] if "output" in item])
        assert "exec_command is not a function" in results and "patch rejected" in results, results
    traces = ("*-ran", ".claude/projects/**/*.jsonl", ".codex/sessions/**/*.jsonl")
    assert [path for pattern in traces for path in lab.root.glob(pattern)] == []
