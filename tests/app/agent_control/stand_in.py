"""Run as `claude`: takes prompts, calls its hooks, and keeps a status file and a transcript as Claude Code does."""

import argparse
import http.client
import json
import os
import subprocess
import tty
import uuid
from datetime import datetime
from pathlib import Path

PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"


class StandIn:
    def __init__(self, settings, mcp_config, resume):
        self.mcp_config = mcp_config
        self.hooks = json.loads(Path(settings).read_text())["hooks"]
        self.session = resume or str(uuid.uuid4())
        self.folder = Path.home() / ".claude"
        self.transcript = self.folder / f"{self.session}.jsonl"
        (self.folder / "sessions").mkdir(parents=True, exist_ok=True)

    def run(self):
        tty.setraw(0)
        os.write(1, b"\x1b[?2004h")
        self.hook("SessionStart")
        list_tools(self.mcp_config)
        self.status("idle")
        for prompt in prompts():
            self.status("busy")
            self.write("user", {"content": prompt}, origin={"kind": "human"})
            self.hook("UserPromptSubmit", prompt=prompt)
            if prompt != "Never stop":
                answer = {"type": "text", "text": f"Answer to: {prompt.splitlines()[0]}"}
                self.write("assistant", {"content": [answer], "stop_reason": "end_turn"})
                self.hook("Stop")
                self.status("idle")

    def hook(self, event, **more):
        place = {"session_id": self.session, "transcript_path": str(self.transcript), "cwd": str(Path.cwd())}
        payload = json.dumps({"hook_event_name": event, **place, **more})
        subprocess.run(self.hooks[event][0]["hooks"][0]["command"], shell=True, input=payload.encode())

    def status(self, status):
        draft = self.folder / f"{os.getpid()}.draft"
        draft.write_text(json.dumps({"pid": os.getpid(), "status": status}))
        draft.replace(self.folder / f"sessions/{os.getpid()}.json")

    def write(self, kind, message, **more):
        with self.transcript.open("a") as file:
            record = {"type": kind, "timestamp": datetime.now().astimezone().isoformat(), "message": message, **more}
            print(json.dumps(record), file=file)


def list_tools(mcp_config):
    """Until then, an agent counts as starting. A test of the core alone has no server to ask."""
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    if Path(os.environ["MEMORY_TALK_HOME"], "server.json").exists():
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        headers["Authorization"] = f"Bearer {os.environ['MEMORY_TALK_TOKEN']}"
        server = http.client.HTTPConnection(os.environ["MEMORY_TALK_SERVER"].removeprefix("http://"))
        server.request("POST", "/mcp", request, headers)
        server.getresponse().read()
    elif "command" in (bridge := json.loads(Path(mcp_config).read_text())["mcpServers"]["memory_talk"]):
        answer = subprocess.check_output([bridge["command"], *bridge["args"]], input=request.encode())
        assert json.loads(answer)["result"]["tools"]


def prompts():
    typed = b""
    while key := os.read(0, 1):
        if key != b"\r" or typed.count(PASTE_START) > typed.count(PASTE_END):
            typed += key
        elif typed:
            yield typed.replace(PASTE_START, b"").replace(PASTE_END, b"").decode().replace("\r", "\n")
            typed = b""


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--settings")
    parser.add_argument("--mcp-config")
    parser.add_argument("--resume")
    StandIn(**vars(parser.parse_known_args()[0])).run()
