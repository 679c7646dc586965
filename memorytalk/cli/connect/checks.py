"""`memory.talk doctor` runs these checks of the installation. To add one, list its function in `CHECKS`.

A home is the folder that holds an installation's data. Capture is the server's reading of agents' transcripts, and
extraction is the optional part of it in which a language model proposes memories.
"""

import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from memorytalk import __version__
from memorytalk.agents import Agent, known_agents
from memorytalk.agents.settings.link import Link
from memorytalk.base.git import OLDEST_GIT, Git
from memorytalk.base.home import RESTORING
from memorytalk.base.missed_hook import MISSED_HOOKS
from memorytalk.base.settings import Settings
from memorytalk.base.text import one_line, printable
from memorytalk.base.values.backup import CheckResult
from memorytalk.base.values.capture import ExtractionInfo
from memorytalk.base.values.system import IndexInfo
from memorytalk.cli.connect import programs
from memorytalk.client import Client
from memorytalk.client.connection import Connection
from memorytalk.errors import Forbidden, Invalid, MemoryTalkError, NotFound, Unauthorized, Unreachable
from memorytalk.hook import ALWAYS_PASS
from memorytalk.laptop.link import ServerLink
from memorytalk.laptop.outbox import Outbox
from memorytalk.laptop.sender import send_due
from memorytalk.llm import choice

_OLDEST_TMUX = "3.2"
_PROGRAM_SECONDS = 10
_SLOW_SECONDS = 1


def examine(client: Client) -> list[CheckResult]:
    """Run all the checks, in parallel where possible, and return their results."""
    client.connection.timeout = _PROGRAM_SECONDS
    with ThreadPoolExecutor() as pool:
        findings = [finding for results in pool.map(lambda check: list(check(client)), CHECKS) for finding in results]
    if any((finding.check, finding.status) == ("server", "broken") for finding in findings):
        return findings
    # Storage is checked last. When no server is running, the storage check locks the home. If the other checks ran at
    # the same time, they would see that lock and conclude that a server is running.
    return findings + _storage(client)


def _storage(client: Client) -> list[CheckResult]:
    home = client.connection.home
    # A home on which no server has run has no storage to check, unless a restore into it has begun.
    if client.connection.is_local and not home.is_claimed and not (home.path / RESTORING).exists():
        return []
    try:
        return client.storage.check()
    except MemoryTalkError as error:
        return [
            CheckResult("storage", "absent" if isinstance(error, Forbidden) else "broken", error.message, error.hint)
        ]


def _tools(client: Client) -> Iterator[CheckResult]:
    """Check that git and tmux are installed and recent enough."""
    programs = [("git", _git_version(), OLDEST_GIT)]
    # A laptop's light install has no libtmux. It cannot run a server, so it needs no tmux either.
    if find_spec("libtmux"):
        from memorytalk.cli.local_tmux import installed_version

        programs.append(("tmux", installed_version(), _OLDEST_TMUX))
    for name, version, oldest in programs:
        if version is None and not client.connection.is_local:
            yield CheckResult(name, "absent", "Not installed. Only the server's machine needs it.")
        elif version is None:
            yield CheckResult(name, "broken", "Not on PATH, or it does not run.", f"Install {name}.")
        elif _version_numbers(version) and _version_numbers(version) < _version_numbers(oldest):
            yield CheckResult(name, "broken", f"{version} is too old.", f"Install {name} {oldest} or later.")
        else:
            yield CheckResult(name, "ok", version or "It gives no version.")


def _server(client: Client) -> Iterator[CheckResult]:
    connection = client.connection
    try:
        info = client.info()
    except MemoryTalkError as error:
        is_stopped = isinstance(error, Unreachable) and connection.is_local and not connection.home.in_use()
        yield CheckResult("server", "warning" if is_stopped else "broken", error.message, error.hint)
        if connection.is_local:
            missed = len(list((connection.home.path / MISSED_HOOKS).glob("*.json")))
            yield _capture(unread_bytes=0, missed_hooks=missed, hint="It catches up once the server runs.")
        return
    if info.version == __version__:
        yield CheckResult("server", "ok", f"{info.version} at {info.url}")
    else:
        detail = f"It runs {info.version}, and this command is {__version__}."
        yield CheckResult("server", "warning", detail, "Run `memory.talk server restart` on its machine.")
    hint = "If this does not fall, see `memory.talk server logs`."
    yield _capture(info.capture.unread_bytes, info.capture.missed_hooks, hint)
    for agent, kinds in info.capture.unknown_kinds.items():
        kind_counts = ", ".join(f"{one_line(printable(kind))} ({count:,})" for kind, count in kinds.items())
        detail = (
            f"Its reader did not understand {sum(kinds.values()):,} of the records in its transcripts: {kind_counts}."
        )
        hint = "A newer memory.talk may know this version of the agent."
        yield CheckResult(f"{agent} transcripts", "warning", detail, hint)
    yield _extraction(info.extraction)
    yield _recall_by_meaning(info.index)


def _laptop(client: Client) -> Iterator[CheckResult]:
    """Check that a remote server can be reached with the hooks' key, and send any waiting conversations."""
    if (link := ServerLink.read(home := client.connection.home.path)) is None:
        return
    api = Connection(link.server, token=link.token, user=None, work=None, home=home)
    api.repository = None
    api.timeout = _PROGRAM_SECONDS
    began = time.monotonic()
    try:
        # This request names no repository, so the server may reject it as invalid. Even that shows that the key works.
        with suppress(Invalid):
            api.get(object, "/capture/anchors")
        seconds = time.monotonic() - began
        send_due(home)
    except MemoryTalkError as error:
        causes = {NotFound: "The server is too old to take laptops.", Unauthorized: "The hooks' key has been revoked."}
        waiting_text = f"Conversations waiting to be sent: {len(list(Outbox(home).due()))}."
        hint = "Run `memory.talk connect` again." if isinstance(error, Unauthorized) else "Agents go on without it."
        yield CheckResult("laptop", "broken", f"{causes.get(type(error), error.message)} {waiting_text}", hint)
        return
    if seconds > _SLOW_SECONDS:
        yield CheckResult(
            "laptop", "warning", f"The server is slow: it took {seconds:.1f} s.", "Hooks may give up on it."
        )
    else:
        yield CheckResult("laptop", "ok", f"The hooks reach {link.server} in {seconds * 1000:.0f} ms.")


def _capture(unread_bytes: int, missed_hooks: int, hint: str) -> CheckResult:
    counts = {"unread bytes of transcript": unread_bytes, "missed hooks": missed_hooks}
    if lag := ", ".join(f"{what}: {count:,}" for what, count in counts.items() if count):
        return CheckResult("capture", "warning", f"Behind, with {lag}.", hint)
    return CheckResult("capture", "ok", "Nothing is waiting.")


def _extraction(info: ExtractionInfo) -> CheckResult:
    check = "extraction"
    usage_text = (
        f"{info.tokens:,} of {info.daily_tokens:,} tokens today; calls: {info.calls}, failed: {info.failed_calls}."
    )
    match info.state:
        case "off":
            return CheckResult(check, "absent", "Off. Notes and `Remember:` need no model.", info.hint)
        case "stalled":
            return CheckResult(
                check, "broken", f"Capture is stalled, and nothing is lost. {info.cause} {usage_text}", info.hint
            )
        case "capped":
            return CheckResult(
                check, "warning", f"Stopped at the daily cap, until midnight UTC. {usage_text}", info.hint
            )
        case "on":
            return CheckResult(check, "ok", f"{info.model}: {usage_text}")


def _recall_by_meaning(index: IndexInfo) -> CheckResult:
    check = "recall by meaning"
    if index.semantic == "ready":
        return CheckResult(check, "ok", index.detail or "Ready.")
    if index.semantic == "loading":
        return CheckResult(check, "warning", index.detail or "Loading.", "Search goes by words until it is ready.")
    hint = "Search goes by words alone. MEMORY_TALK_EMBEDDINGS names the model, or its folder."
    return CheckResult(check, "absent", index.detail or "Off.", hint)


def _language_model(client: Client) -> Iterator[CheckResult]:
    """Check the model that a server started from this shell would use. It is not called, since that costs tokens."""
    if not client.connection.is_local:
        return
    check = "language model"
    settings = Settings()
    try:
        chosen = choice.choose(settings)
    except MemoryTalkError as error:
        if choice.is_turned_on(settings):
            yield CheckResult(check, "broken", error.message, error.hint)
        else:
            yield CheckResult(
                check, "absent", "None is set in this shell. Only extraction and compress need one.", error.hint
            )
        return
    if chosen.provider not in choice.PROGRAMS:
        yield CheckResult(check, "ok", f"{chosen.model} at {chosen.base_url}")
    elif shutil.which(chosen.provider):
        yield CheckResult(check, "ok", f"`{chosen.provider}`, with {chosen.model or 'its default model'}")
    else:
        hint = "Install it, or change MEMORY_TALK_LLM_PROVIDER."
        yield CheckResult(check, "broken", f"`{chosen.provider}` is not on PATH.", hint)


def _agents(_client: Client) -> Iterator[CheckResult]:
    with ThreadPoolExecutor() as pool:
        yield from pool.map(_agent, known_agents().values())


def _agent(agent: Agent) -> CheckResult:
    name = agent.name
    tested_version = agent.tested_version
    if not shutil.which(name):
        return CheckResult(name, "absent", "Not installed.", f"To use it, install {agent.description}.")
    if (version := _version(name, "--version")) is None:
        detail = f"`{name} --version` failed, or took over {_PROGRAM_SECONDS} seconds."
        return CheckResult(name, "broken", detail, f"Run it to see why, or install {agent.description} again.")
    if version != tested_version:
        detail = f"{version or 'An unknown version'}; memory.talk was tested with {tested_version}."
        return CheckResult(name, "warning", detail, f"If its state or its rounds look wrong, install {tested_version}.")
    return CheckResult(name, "ok", version)


def _connections(client: Client) -> Iterator[CheckResult]:
    """Check the hooks and MCP server that `connect` installed in each program's settings."""
    for name in programs.connectable():
        check = f"{name} connection"
        reconnect_hint = f"Run `memory.talk connect {name}`."
        try:
            link = programs.installed_link(name, os.environ)
            fault = _fault(name, link) if link else None
            disabling_setting = (
                known_agents()[name].switched_off(os.environ) if link and name in known_agents() else None
            )
        except MemoryTalkError as error:
            yield CheckResult(check, "warning", error.message, "Mend that file, and run this again.")
            continue
        if link is None:
            if name in known_agents() and shutil.which(name):
                yield CheckResult(check, "absent", "Not connected. Worklets do not need that.", reconnect_hint)
        elif fault:
            yield CheckResult(check, "broken", fault, reconnect_hint)
        elif disabling_setting:
            yield CheckResult(
                check,
                "broken",
                f"It does not load what `connect` installed: {disabling_setting}.",
                "Change that setting.",
            )
        elif (home := link.server.get("env", {}).get("MEMORY_TALK_HOME")) != str(client.connection.home.path):
            yield CheckResult(check, "warning", f"Connected to another home, {home}.", reconnect_hint)
        else:
            yield CheckResult(check, "ok", "Hooks and MCP." if link.hook else "MCP alone.")


def _fault(name: str, link: Link) -> str | None:
    """Return what is wrong with the hook and the MCP server that `connect` installed in a program, if anything."""
    # The installed hook command ends in `ALWAYS_PASS`, which hides its exit code. Run it without that ending.
    if link.hook and _output("/bin/sh", "-c", link.hook.removesuffix(ALWAYS_PASS)) is None:
        return "Its hook command no longer runs."
    if not programs.is_complete(name, link, os.environ):
        return "Some of what `connect` installs is missing or was changed, or another settings file overrides it."
    if _output(str(link.server.get("command")), *map(str, link.server["args"]), "--help") is None:
        return "Its MCP command no longer runs."
    return None


def _version(*command: str) -> str | None:
    """Return the version that a command prints. Return "" if it prints none, and None if it does not run."""
    if (output := _output(*command)) is None:
        return None
    return _version_in(output)


def _git_version() -> str | None:
    try:
        return _version_in(Git(Path("/"), seconds=_PROGRAM_SECONDS).run("version"))
    except MemoryTalkError:
        return None


def _version_in(output: str) -> str:
    return match[0] if (match := re.search(r"\d+(\.\d+)+\w*", output)) else ""


def _version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _output(*command: str) -> str | None:
    """Run a command and return its stdout, or None if it fails or times out."""
    try:
        process = subprocess.Popen(
            command,
            env={**os.environ, "MEMORY_TALK_NO_HOOKS": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except (OSError, ValueError):
        return None
    with process:
        try:
            output, _ = process.communicate(timeout=_PROGRAM_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)  # Kill the group, as an agent's command is often a wrapper script.
            return None
    return output.decode(errors="replace") if process.returncode == 0 else None


CHECKS: list[Callable[[Client], Iterator[CheckResult]]] = [
    _tools,
    _server,
    _laptop,
    _language_model,
    _agents,
    _connections,
]
