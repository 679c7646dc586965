"""Installed as `claude`: plays one session from a script on standard input, with the hooks that it has been given.

The script names the conversation, and lists steps: `{"ask": TEXT}`, `{"cd": FOLDER}` or `{"run": COMMAND}`. A step that
asks may also have `"write": {FILE: TEXT}`.
"""

import argparse
import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path


def play(script, settings):
    transcript = Path(script["transcript"])
    hooks = json.loads(settings.read_text())["hooks"] if settings.exists() and script["hooks"] else {}

    def hook(event, **more):
        place = {"session_id": transcript.stem, "transcript_path": str(transcript), "cwd": str(Path.cwd())}
        for each in hooks.get(event, []):
            payload = json.dumps({"hook_event_name": event, **place, **more}).encode()
            subprocess.run(each["hooks"][0]["command"], shell=True, input=payload, stdout=subprocess.DEVNULL)

    def write(kind, **message):
        place = {"sessionId": transcript.stem, "cwd": str(Path.cwd()), "timestamp": datetime.now(UTC).isoformat()}
        with transcript.open("a") as file:
            print(json.dumps({"type": kind, "message": message, **place}), file=file)

    hook("SessionStart", source="resume" if transcript.exists() else "startup")
    for step in script["steps"]:
        if "cd" in step:
            os.chdir(step["cd"])
        elif "run" in step:
            subprocess.run(step["run"], shell=True)
        else:
            hook("UserPromptSubmit", prompt=step["ask"])
            write("user", content=step["ask"])
            for name, text in step.get("write", {}).items():
                given = {"file_path": str(Path(name).resolve()), "content": text}
                write("assistant", content=[{"type": "tool_use", "id": name, "name": "Write", "input": given}])
                Path(name).write_text(text)
            write("assistant", content=[{"type": "text", "text": step.get("answer", "Done.")}], stop_reason="end_turn")
            hook("Stop")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--settings", type=Path, default=Path.home() / ".claude/settings.json")
    play(json.load(sys.stdin), parser.parse_known_args()[0].settings)
