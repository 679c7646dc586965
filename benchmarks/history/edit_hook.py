"""What the hooks around an edit cost in a real repository: `python -m benchmarks.history.edit_hook REPOSITORY`.

Each edit reverses the first hunk of a recent commit, in a session of its own. The hooks run as whole processes,
back to back, so the server is still looking an edit up when the hook after it arrives.
"""

import json
import shlex
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path

from benchmarks.harness import machine, serving
from memorytalk.base.git import Git
from memorytalk.base.history.commits import PLAIN_DIFF
from memorytalk.hook import hook_command

EDITS = 40
# Less than a model takes to choose its next call.
PAUSE_SECONDS = 1.5
BARE_PYTHON = "`python -c pass`"


def reversed_hunks(git: Git) -> Iterator[dict[str, str]]:
    """Yield an edit for each recent commit whose first hunk is still in its file. No file comes twice."""
    seen = set()
    for commit in git.run("rev-list", "--no-merges", "--max-count=2000", "HEAD").split():
        for change in git.changes(commit)[:1]:
            if change.status != "M" or change.path in seen or not (file := git.folder / change.path).is_file():
                continue
            patch = git.run("diff", *PLAIN_DIFF, change.old, change.new).partition("\n@@")[2].split("\n")[1:]
            lines = list(takewhile(lambda line: not line.startswith("@@"), patch))
            old, new = ("\n".join(line[1:] for line in lines if line[:1] in (" ", sign)) for sign in "+-")
            if old and old in file.read_text(errors="replace"):
                seen.add(change.path)
                yield {"file_path": str(file), "old_string": old, "new_string": new}


def main(repository: Path) -> None:
    with serving(0, settled=False) as server:
        git = Git(Path(server.environment["HOME"], repository.name))
        Git(repository).run("clone", "--shared", ".", git.folder)
        server.client.sources.learn(str(git.folder))
        hook, times = hook_command(server.environment["MEMORY_TALK_HOME"], "claude"), defaultdict(list)

        def run(name: str, event: str, session: int, command: str = hook, **more: object) -> bool:
            """Time one process, and return whether it warned of an undone fix."""
            payload = {"hook_event_name": event, "session_id": f"s{session}", "cwd": str(git.folder), **more}
            began = time.perf_counter()
            told = subprocess.check_output(
                command, shell=True, input=json.dumps(payload).encode(), env=server.environment
            )
            times[name].append((time.perf_counter() - began) * 1000)
            return b"undoes commit" in told

        edits = list(islice(reversed_hunks(git), EDITS))
        for session in range(len(edits)):
            run("", "SessionStart", session)
        server.settle()
        at_once = later = 0
        for session, edit in enumerate(edits):
            run(BARE_PYTHON, "", session, shlex.join([sys.executable, "-c", "pass"]))
            run("Before an edit", "PreToolUse", session, tool_name="Edit", tool_input=edit)
            at_once += run("After an edit", "PostToolUse", session, tool_name="Edit", tool_input=edit)
            time.sleep(PAUSE_SECONDS)
            later += run("The next hook", "PostToolUse", session, tool_name="Bash", tool_input={"command": "make"})
        print(f"{repository.name}, {int(git.run('rev-list', '--count', 'HEAD')):,} commits; {machine()}\n")
        for name in filter(None, times):
            median = statistics.median(times[name])
            ratio = median / statistics.median(times[BARE_PYTHON])
            print(f"| {name} | {median:.1f} ms | {ratio:.1f}× | {max(times[name]):.0f} ms at most |")
        print(f"\nOf {len(edits)} edits, {at_once} were warned of at once, and {later} at the next hook.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
