"""Ask a model by running the user's signed-in `claude` or `codex` program once, with its tools and our hooks off."""

import atexit
import json
import os
import re
import signal
import subprocess
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from memorytalk.agents.common import folder_from
from memorytalk.base.environment import is_withheld
from memorytalk.llm.choice import ModelChoice
from memorytalk.llm.exchange import Cause, ModelReply, ModelRequest

_OUTPUT_BYTES = 4_000_000
_ERROR_PATTERNS = {
    Cause.TOO_LONG: r"too long|context (length|window)",
    Cause.QUOTA: r"quota|(usage|rate|weekly|session|hour)[ _]limit|hit your .{0,20}limit|credit balance|\b429\b",
    Cause.SIGNED_OUT: r"log ?in\b|logged in|sign in|api key|unauthorized|\b401\b",
    Cause.OVERLOADED: r"overloaded|high demand|\b(500|502|503|529)\b",
}
# Codex has no single switch for its tools. We turn them off as settings, because `--disable` rejects the name of a
# feature that the installed version lacks.
_CODEX_FEATURES_OFF = [
    *("hooks", "plugins", "apps", "memories", "goals", "multi_agent", "tool_suggest", "sleep_tool"),
    *("shell_tool", "shell_snapshot", "unified_exec", "browser_use", "computer_use", "view_image", "image_generation"),
    "unbounded_connection_retries",
]
_CODEX_SETTINGS = [
    *("notify=[]", "project_doc_max_bytes=0", "agents.enabled=false", 'web_search="disabled"'),
    'approval_policy="never"',
    *(f"features.{name}=false" for name in _CODEX_FEATURES_OFF),
]


@dataclass(frozen=True)
class _Run:
    status: int
    output: str
    errors: str

    def events(self, kind: str) -> list[dict[str, Any]]:
        found: list[Any] = []
        for line in self.output.split("\n"):
            with suppress(ValueError, RecursionError):
                value = json.loads(line)
                # Claude prints one JSON list when it is configured to be verbose.
                found += value if isinstance(value, list) else [value]
        return [event for event in found if isinstance(event, dict) and event.get("type") == kind]


def ask_claude(choice: ModelChoice, request: ModelRequest, environment: Mapping[str, str]) -> ModelReply:
    options = ["-p", "--safe-mode", "--no-session-persistence", "--strict-mcp-config", "--tools", ""]
    options += ["--output-format", "json", "--system-prompt", request.system]
    if request.schema:
        options += ["--json-schema", json.dumps(request.schema)]
    run = _run(choice, options, request.user, environment)
    if not (results := run.events("result")):
        return _failed(run.output + run.errors)
    result = results[-1]
    text = str(result.get("result") or "")
    structured = result.get("structured_output")
    tokens = _tokens(result, "input", "cache_creation_input", "cache_read_input", "output")
    # A text that cost no tokens is an error message from the program, not the model's answer.
    if run.status or result.get("is_error") or (structured is None and not tokens and _cause_in(text)):
        return _failed(text + run.errors, tokens)
    fault = {"max_tokens": Cause.TRUNCATED, "refusal": Cause.REFUSED}.get(str(result.get("stop_reason")))
    return ModelReply(text=text if structured is None else json.dumps(structured), tokens=tokens, fault=fault)


def ask_codex(choice: ModelChoice, request: ModelRequest, environment: Mapping[str, str]) -> ModelReply:
    with TemporaryDirectory(prefix="memorytalk-") as folder:
        instructions_file, schema_file = Path(folder, "instructions.md"), Path(folder, "schema.json")
        instructions_file.write_text(request.system, encoding="utf-8")
        settings = [
            *_CODEX_SETTINGS,
            f"model_instructions_file={_quoted(instructions_file)}",
            _setting_to_disable_mcp(environment),
        ]
        options = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
        options += [part for setting in settings for part in ("-c", setting)]
        if request.schema:
            schema_file.write_text(json.dumps(request.schema))
            options += ["--output-schema", str(schema_file)]
        run = _run(choice, options, request.user, environment)
    turns = run.events("turn.completed")
    tokens = sum(_tokens(turn, "input", "output") for turn in turns)
    if run.status or not turns:
        return _failed(str(run.events("turn.failed") or run.output + run.errors), tokens)
    items = [event.get("item") for event in run.events("item.completed")]
    messages = [item.get("text") for item in items if isinstance(item, dict) and item.get("type") == "agent_message"]
    text = str(messages[-1] or "") if messages else ""
    # A text that cost no tokens is an error message from the program, not the model's answer.
    return _failed(text) if not tokens and _cause_in(text) else ModelReply(text=text, tokens=tokens)


def _setting_to_disable_mcp(environment: Mapping[str, str]) -> str:
    """Return a setting that disables each of the user's MCP servers, which Codex can do only by name.

    An unreadable config file is ignored here, because Codex reports it.
    """
    servers = {}
    with suppress(OSError, ValueError):
        config = folder_from(environment, "CODEX_HOME", ".codex") / "config.toml"
        servers = tomllib.loads(config.read_text(encoding="utf-8-sig")).get("mcp_servers", {})
    return "mcp_servers={" + ",".join(f"{_quoted(name)}={{enabled=false}}" for name in servers) + "}"


def _quoted(value: object) -> str:
    return json.dumps(str(value), ensure_ascii=False)


def _tokens(event: Mapping[str, Any], *kinds: str) -> int:
    usage = event.get("usage")
    counts = [usage.get(f"{kind}_tokens") for kind in kinds] if isinstance(usage, dict) else []
    return sum(count for count in counts if isinstance(count, int))


def _cause_in(text: str) -> Cause | None:
    return next((cause for cause, pattern in _ERROR_PATTERNS.items() if re.search(pattern, text, re.IGNORECASE)), None)


def _failed(messages: str, tokens: int = 0) -> ModelReply:
    return ModelReply(text="", tokens=tokens, fault=_cause_in(messages) or Cause.CRASHED)


def _run(choice: ModelChoice, options: list[str], text: str, environment: Mapping[str, str]) -> _Run:
    """Run the provider's program in an empty folder, with `text` on stdin.

    The three standard streams are files, because a child process that outlived the program would hold a pipe open.
    """
    variables = {name: value for name, value in environment.items() if not is_withheld(name)}
    with (
        TemporaryDirectory(prefix="memorytalk-", ignore_cleanup_errors=True) as empty_folder,
        TemporaryFile() as stdin,
        TemporaryFile() as stdout,
        TemporaryFile() as stderr,
    ):
        stdin.write(text.encode(errors="replace"))
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                [choice.provider, *options, *([f"--model={choice.model}"] if choice.model else [])],
                env=variables | {"MEMORY_TALK_NO_HOOKS": "1"},
                cwd=empty_folder,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            raise Cause.MISSING.failure(choice.provider, error.strerror or "") from None

        @atexit.register  # The server may stop while a background job still waits here.
        def end_group() -> None:
            # The process group may already be empty, which macOS reports as a PermissionError.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)

        try:
            status = process.wait(choice.seconds)
        except subprocess.TimeoutExpired:
            raise Cause.SLOW.failure(choice.provider) from None
        finally:
            end_group()
            atexit.unregister(end_group)
            process.wait()
        output, errors = (os.pread(f.fileno(), _OUTPUT_BYTES, 0).decode(errors="replace") for f in (stdout, stderr))
    return _Run(status, output, errors)
