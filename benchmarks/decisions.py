"""Whether an agent's prompt brings the decision that it hinges on: `python -m benchmarks.decisions DATA`.

DATA has `notes/` and `chats/`, which docs/benchmarks.md describes. Each prompt goes through the hook's handler.
It uses the embedding model, unless MEMORY_TALK_EMBEDDINGS is `off`.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from memorytalk.app.wiring import Workbench
from memorytalk.base.actor import ADMIN, Actor
from memorytalk.base.settings import Settings
from memorytalk.base.text import tokens_in
from memorytalk.base.values.recall import Brief
from memorytalk.knowledge.briefing.receipts import Recipient
from memorytalk.knowledge.metas.store import Write
from memorytalk.works.trace.rounds import Provenance

SMALL_TALK = [
    "go ahead",
    "yes, do that",
    "continue",
    "looks good, thanks",
    "try again",
    "what is left?",
    "run the tests",
    "commit it",
    "继续",
    "好的，就这样",
]
Commit = tuple[int, str, Mapping[str, str | None]]


def rows(file: Path) -> list[Any]:
    return [json.loads(line) for line in file.read_text().splitlines()]


def make_repository(folder: Path, commits: Iterable[Commit]) -> Path:
    def data(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    stream = "".join(
        f"commit refs/heads/main\ncommitter a <a@example.com> {seconds} +0000\n{data(message)}"
        + "".join(
            f"D {path}\n" if text is None else f"M 644 inline {path}\n{data(text)}" for path, text in files.items()
        )
        for seconds, message, files in commits
    )
    subprocess.run(["git", "init", "-qb", "main", folder], check=True)
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input=stream.encode(), check=True)
    return folder


def history(data: Path) -> list[Commit]:
    notes = {row["path"]: row["text"] for row in rows(data / "notes/documents.jsonl")}
    commits: list[Commit] = []
    for number, row in enumerate(rows(data / "notes/commits.jsonl")):
        changes = [each.split("\t") if isinstance(each, str) else each for each in row["changes"]]
        files = {each[1]: None for each in changes if each[0][0] in "DR"} | {
            each[-1]: str(number) for each in changes if each[0] != "D"
        }
        commits.append((int(datetime.fromisoformat(row["date"]).timestamp()), row["message"], files))
    gone = {path: None for _, _, files in commits for path in files if path.endswith(".md")}
    return [*commits, (commits[-1][0], "Notes", gone | notes)]


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


class Trial:
    def __init__(self, bench: Workbench, root: Path) -> None:
        self.bench, self.root, self.times = bench, root, list[float]()
        self.at_files: list[str] = []

    def learn(self, name: str, commits: Iterable[Commit], chats: Iterable[Any] = ()) -> None:
        project = self.bench.projects.at(make_repository(self.root / name, commits))
        for number, chat in enumerate(chats):
            said_by = Provenance(
                conversation=f"{name}-{number}", work=None, worklet=None, user="admin", project=project
            )
            for turn in chat:
                role = "human" if turn["role"] == "user" else "assistant"
                self.bench.conversations.stored.add(said_by, 10**18 + number * 10**14, role, turn["text"], span=None)
        self.bench.learner.learn(project)
        self.bench.learner.follow_conversations()
        self.bench.meanings.catch_up()

    def ask(self, project: str, prompt: str, files: Iterable[str] = ()) -> Brief:
        """All that one turn is given. Each is a new conversation that has had its brief."""
        session = {"session_id": f"s{len(self.times)}", "cwd": str(self.root / project)}
        recipient = Recipient(agent="claude", conversation=session["session_id"], user=ADMIN, work=None, worklet=None)
        self.bench.receipts.record(recipient, "brief", Brief(text="", tokens=0, items=[], omitted=0))

        def fire(event: str, **payload: object) -> str:
            printed = self.bench.hooks.handle(
                "claude", {"hook_event_name": event, **session, **payload}, by=Actor(ADMIN)
            )
            return printed and json.loads(printed)["hookSpecificOutput"]["additionalContext"]

        began = time.perf_counter()
        text = fire("UserPromptSubmit", prompt=prompt)
        self.times.append(time.perf_counter() - began)
        self.at_files += (told := [fire("PostToolUse", tool_input={"file_path": file}) for file in files])
        items = [
            item for kind in ("card", "passage") for item in self.bench.receipts.held(recipient.conversation, kind)
        ]
        return Brief(text=text, tokens=tokens_in(text + "".join(told)), items=items, omitted=0)

    def has_rule(self, task: Any) -> bool:
        sources = [" ".join(turn["text"] for turn in chat) for chat in task.get("chats", ())] or [task["commit"]]
        wanted = words(task["rule"]) & words(sources[-1]) - words(" ".join([task["prompt"], *sources[:-1]]))
        return len(wanted & words(self.ask(project_of(task), task["prompt"]).text)) >= 0.8 * len(wanted)


def project_of(task: Any) -> str:
    return "amended" if len(task.get("chats", ())) > 1 else "chats"


def main(data: Path) -> None:
    notes, chats, commits = rows(data / "notes/tasks.jsonl"), rows(data / "chats/tasks.jsonl"), history(data)
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings({**os.environ, "MEMORY_TALK_HOME": f"{folder}/home"})
        with settings.home.locked():
            settings.home.claim(settings.store)
            with Workbench(settings, "") as bench:
                bench.embedder.tend()
                trial = Trial(bench, Path(folder))
                trial.learn("notes", commits)
                for project in ("chats", "amended"):
                    own = [task for task in chats if project_of(task) == project]
                    made = [
                        (10**9, task[key], {task["file"]: task[key]})
                        for task in own
                        for key in ("commit", "later_commit")
                        if task.get(key)
                    ]
                    said = [chat for task in own for chat in task.get("chats", ())]
                    trial.learn(
                        project, made or [(10**9, "Begin", {})], [*rows(data / "chats/other-chats.jsonl"), *said]
                    )
                report(trial, notes, chats)
                report_as_cards(trial, data, notes, chats)


def report(trial: Trial, notes: list[Any], chats: list[Any]) -> None:
    def has_note(task: Any) -> bool:
        return any(
            item.path.removeprefix("notes:") in task["relevant"]
            for item in trial.ask("notes", task["prompt"]).items[:5]
        )

    def has_note_at_a_file(task: Any) -> bool:
        told = trial.ask("notes", task["prompt"], task["files"])
        return told.tokens <= 2000 and any(item.path.removeprefix("notes:") in task["relevant"] for item in told.items)

    results = {
        "A note that had to be revised, in the first five": list(map(has_note, notes)),
        "Such a note, with the task's files, within 2,000 tokens": list(map(has_note_at_a_file, notes)),
        "Anything, at one of those files": list(map(bool, trial.at_files)),
        "The rule, from a chat or a commit": list(map(trial.has_rule, chats)),
        "Anything, for small talk": [
            bool(trial.ask(project, each).items) for each in SMALL_TALK for project in ("notes", "chats")
        ],
        "Anything, for the other product's prompt": [
            bool(trial.ask(project, task["prompt"]).items)
            for project, tasks in (("chats", notes), ("notes", chats))
            for task in tasks
        ],
    }
    for name, given in results.items():
        print(f"| {name} | {sum(given)} of {len(given)} | {sum(given) / len(given):.0%} |")
    print(f"A prompt takes {statistics.median(trial.times) * 1000:.0f} ms, and at most {max(trial.times) * 1000:.0f}.")


def report_as_cards(trial: Trial, data: Path, notes: list[Any], chats: list[Any]) -> None:
    """The notes, pasted in as the cards of a project that has nothing else."""
    trial.learn("pasted", [(10**9, "Begin", {})])
    for number, row in enumerate(rows(data / "notes/documents.jsonl")):
        card = trial.bench.metas.address("card", f"pasted/{number}")
        trial.bench.metas.write(card, Write(body=row["text"], insist=True), create=True, by=Actor(ADMIN))
    trial.bench.vectors.catch_up()
    for name, tasks in (("their own", notes), ("the other product's", chats)):
        given = sum(bool(trial.ask("pasted", task["prompt"]).items) for task in tasks)
        print(f"| A note that is a card, for {name} prompt | {given} of {len(tasks)} | {given / len(tasks):.0%} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
