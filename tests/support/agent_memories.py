"""Memory files, laid out as Claude Code and Codex write them."""

import json

from memorytalk.cli.importers.agent_memories.claude_directories import folder_name


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    if text is not None:
        file.write_text(text)
    return file


def claude_folder(home, directory):
    return home / ".claude/projects" / folder_name(directory) / "memory"


def topic(body, *, description="", type="feedback", session="none"):
    return (
        f"---\nname: a-fact\ndescription: {json.dumps(description)}\nmetadata:\n  node_type: memory\n  type: {type}\n"
        f"  originSessionId: {session}\n  modified: 2026-03-02T09:00:00.000Z\n---\n\n{body}\n"
    )


def task_group(title, applies_to, *facts, ran_in="/nowhere"):
    return (
        f"# Task Group: {title}\n\nscope: Some tasks.\napplies_to: cwd={applies_to}; reuse_rule=safe\n\n"
        "## Task 1: Mend it, success\n\n### rollout_summary_files\n\n"
        f"- rollout_summaries/a.md (cwd={ran_in}, rollout_path=/a.jsonl, updated_at=2026-03-02T09:00:00+00:00)\n\n"
        "### keywords\n\n- ledger, refund\n\n## Reusable knowledge\n\n"
        + "".join(f"- {each} [Task 1]\n" for each in facts)
    )
