"""What the real Claude Code has noted for itself reaches the real Codex."""

import json
import re
import subprocess

from tests.support import git, make_repository

RULE = "Gallery thumbnails are rendered on upload, never on request."
QUESTION = "When are gallery thumbnails rendered?"


def test_claudes_memory_reaches_its_users_codex_in_that_project_only(lab):
    def ask(directory, *argv, **variables):
        environment = lab.instance.env | variables
        subprocess.run(argv, env=environment, cwd=directory, stdin=subprocess.DEVNULL, check=True)
        return json.dumps(lab.model.requests[-1])

    shop, worktree = make_repository(lab.root / "my.商店 😀" / ("x" * 180) / "gallery"), lab.root / "fix"
    git(shop, "worktree", "add", worktree)
    folder = re.search(r"[^` ]+/\.claude/projects/[\w-]+/memory/", ask(worktree, "claude", "-p", "Hello"))[0]
    note = f"---\nname: thumbnails\ndescription: Thumbnails: when\nmetadata:\n  type: feedback\n---\n\n{RULE}\n"
    lab.model.rules = {
        "Note it": [{"tool": "Write", "input": {"file_path": f"{folder}a.md", "content": note}}, {"text": "Noted."}]
    }
    ask(worktree, "claude", "--permission-mode", "acceptEdits", "-p", "Note it")
    git(shop, "worktree", "remove", worktree)

    lab.instance.cli("user", "add", "bob")
    assert lab.instance.json("import", "claude-code", "--memories-only", MEMORY_TALK_USER="alice")["imported"] == 1
    lab.instance.cli("connect", "codex")
    told = ask(shop, "codex", "exec", QUESTION, MEMORY_TALK_USER="alice")
    assert RULE in told and "unreviewed" in told
    assert RULE not in ask(lab.repository, "codex", "exec", QUESTION, MEMORY_TALK_USER="alice")
    assert RULE not in ask(shop, "codex", "exec", QUESTION, MEMORY_TALK_USER="bob")
