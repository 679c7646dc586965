"""Records one real session of each agent for tests/replay. Run it with `pytest tests/agents/record.py`.

A recording has what the agent gave each hook, and the lines that it had added to its transcript by then.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from memorytalk.agents import known_agents
from memorytalk.base.on_host.system import System
from tests.agents.test_own_terminal import command, in_terminal
from tests.replay.session import ANSWER, CARD, COMMAND, HOME, PROMPT, RECORDINGS
from tests.support import ROOT, wait_until

_OUR_WORDS = (PROMPT, ANSWER, "zeppelin")


def test_record(lab, agent):
    for name in (".claude/settings.json", ".config/opencode/opencode.json"):  # Nobody is there to answer a question.
        (lab.root / name).write_text((lab.root / name).read_text().replace('"ask"', '"allow"'))
    lab.api.metas.write("card", "shop/payment retries", body=CARD, fields={"pinned": True})
    lab.model.rules = {PROMPT: [{"shell": COMMAND}, {"text": ANSWER}]}
    lab.instance.cli("connect", agent)
    lab.instance.cli("server", "stop")
    log = lab.root / "hooks.log"
    with subprocess.Popen([sys.executable, "-m", "tests.agents.record", log], env=lab.instance.env, cwd=ROOT) as server:
        try:
            wait_until(lab.instance.settings.home.is_served, "the server")
            lab.api.info()
            in_terminal(lab, *command(agent, PROMPT))
            wait_until(lambda: [hit for hit in lab.instance.client().search(ANSWER).hits if hit.kind == "round"])
        finally:
            server.terminate()
    hooks = [json.loads(line) for line in log.read_text().splitlines()]
    text = "".join(json.dumps(_shortened(step), ensure_ascii=False) + "\n" for step in _steps(hooks))
    (RECORDINGS / f"{agent}.jsonl").write_text(_without_this_machine(text, lab.root))


def _steps(hooks):
    [transcript] = {Path(hook["transcript"]) for hook in hooks if hook["transcript"]}
    lines, written = transcript.read_text().splitlines(), 0
    yield {"transcript": str(transcript)}
    for hook in hooks:
        yield from ({"line": json.loads(line)} for line in lines[written : hook["lines"]])
        written = max(written, hook["lines"])
        yield {"hook": hook["payload"]}
    yield from ({"line": json.loads(line)} for line in lines[written:])


def _shortened(value):
    """Leave out the agent's own prompts and descriptions of tools, which are not ours to publish."""
    if isinstance(value, dict):
        return {key: [] if key == "tools" else _shortened(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_shortened(each) for each in value]
    if isinstance(value, str) and len(value.split()) > 4 and not any(words in value for words in _OUR_WORDS):
        return re.match(r"(<[\w -]+>|# AGENTS.md instructions)?", value)[0] + "…"  # A reader goes by how it begins.
    return value


def _without_this_machine(text, home):
    text = text.replace(str(home), HOME).replace(re.sub(r"\W|_", "-", str(home)), "-home")
    return text.replace(str(ROOT), "/opt/memorytalk")


def _serve_and_log(log):
    """Run the real server, and note each hook before it is answered."""
    from memorytalk.app.agent_control.hooks import Hooks
    from memorytalk.server.process import main

    handle = Hooks.handle

    def noted(self, name, payload, **options):
        agent = known_agents()[name]
        path = agent.transcript(agent.translated(payload), os.environ, System())
        lines = path.read_bytes().count(b"\n") if path and path.exists() else 0
        with log.open("a") as file:
            file.write(json.dumps({"payload": payload, "transcript": path and str(path), "lines": lines}) + "\n")
        return handle(self, name, payload, **options)

    Hooks.handle = noted
    main("127.0.0.1", "0")


if __name__ == "__main__":
    _serve_and_log(Path(sys.argv[1]))
