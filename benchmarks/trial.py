"""Run a trial: a home in this process that learns repositories, and answers prompts through the hook's handler."""

import json
import os
import subprocess
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memorytalk.app.wiring import Workbench
from memorytalk.base.actor import ADMIN, Actor
from memorytalk.base.settings import Settings
from memorytalk.base.text import tokens_in
from memorytalk.base.values.recall import BriefItem
from memorytalk.works.trace.rounds import Provenance

Commit = tuple[int, str, Mapping[str, str | None]]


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


def check_out(clone: Path, commit: str, folder: Path) -> Path:
    """Make a repository that has the commit and its history, and no ref to anything later."""
    if not folder.exists():
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", "--no-tags", clone, folder], check=True)
        for step in (["checkout", "-qB", "main", commit], ["remote", "remove", "origin"]):
            subprocess.run(["git", "-C", folder, *step], check=True)
    return folder


@dataclass(frozen=True)
class Told:
    """What one turn was given: at its prompt, and in all once its files had been read."""

    text: str
    items: list[BriefItem]
    all_text: str
    all_items: list[BriefItem]

    @property
    def tokens(self) -> int:
        return tokens_in(self.all_text)


class Trial:
    def __init__(self, bench: Workbench) -> None:
        self.bench, self.times = bench, list[float]()

    def learn(self, folder: Path, chats: Iterable[Any] = ()) -> None:
        project = self.bench.projects.at(folder)
        for number, chat in enumerate(chats):
            name = f"{folder.name}-{number}"
            said_by = Provenance(conversation=name, work=None, worklet=None, user=ADMIN, project=project)
            for turn in chat if not self.bench.conversations.stored.count(name) else ():
                role = "human" if turn["role"] == "user" else "assistant"
                self.bench.conversations.stored.add(said_by, 10**18 + number * 10**14, role, turn["text"], span=None)
        self.bench.learner.learn(project)
        self.bench.removed_code.catch_up()
        self.bench.learner.follow_conversations()
        self.bench.source_vectors.catch_up()

    def start(self, folder: Path) -> str:
        """Begin a conversation, which gets its start brief, and return its id."""
        self._fire(folder, session := str(uuid.uuid4()), "SessionStart", source="startup")
        return session

    def ask(self, folder: Path, prompt: str, files: Iterable[str] = (), *, session: str | None = None) -> Told:
        session = session or self.start(folder)
        before, began = len(self.bench.receipts.given(session)), time.perf_counter()
        text = self._fire(folder, session, "UserPromptSubmit", prompt=prompt)
        self.times.append(time.perf_counter() - began)
        items = self.bench.receipts.given(session)[before:]
        read = [
            self._fire(folder, session, "PostToolUse", tool_name="Read", tool_input={"file_path": each})
            for each in files
        ]
        return Told(text, items, text + "".join(read), self.bench.receipts.given(session)[before:])

    def _fire(self, folder: Path, session: str, event: str, **more: object) -> str:
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(folder), **more}
        printed = self.bench.hooks.handle("claude", payload, by=Actor(ADMIN))
        return json.loads(printed or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


@contextmanager
def trial_in(folder: Path) -> Iterator[Trial]:
    settings = Settings({**os.environ, "MEMORY_TALK_HOME": str(folder / "home")})
    with settings.home.locked():
        settings.home.claim(settings.store)
        with Workbench(settings, "") as bench:
            bench.embedder.maintain()
            if bench.embedder.state == "ready":
                bench.embedder.documents(["Wake up."])
            yield Trial(bench)
