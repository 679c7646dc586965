"""Whether a prompt brings the decision that it hinges on, and otherwise nothing.

`python -m benchmarks.decisions DATA CLONES`. docs/benchmarks.md describes DATA, and names the repositories that CLONES
must hold. It uses the embedding model, unless MEMORY_TALK_EMBEDDINGS is `off`.
"""

import argparse
import json
import re
import statistics
import tempfile
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

from benchmarks.trial import Commit, Told, Trial, check_out, make_repository, trial_in
from memorytalk.base.values.recall import BriefItem

PROMPTS_ARE_ABOUT = "cli", "4311625750d3"


def rows(file: Path) -> list[Any]:
    return [json.loads(line) for line in file.read_text().splitlines()]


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


def share(outcomes: Iterable[object]) -> str:
    return f"{statistics.mean(map(bool, list(outcomes) or [False])):.0%}"


def has_record(task: Any, items: Sequence[BriefItem]) -> bool:
    return any((item.path or "").partition(":")[2] in task["relevant"] for item in items)


def report_records(trial: Trial, folder: Path, tasks: list[Any], strangers: list[str]) -> None:
    told = [(task, trial.ask(folder, task["prompt"], task["files"])) for task in tasks]
    cells = [
        f"{folder.name}, {len(tasks)}",
        share(has_record(task, each.items[:5]) for task, each in told),
        share(has_record(task, each.all_items[:8]) for task, each in told),
        f"{statistics.mean(each.tokens for _, each in told):.0f}",
        share(each.all_items[0].shown == "full" for task, each in told if has_record(task, each.all_items[:1])),
        share(trial.ask(folder, prompt).items for prompt in strangers),
    ]
    print("|", " | ".join(cells), "|", flush=True)


def report_cited(trial: Trial, data: Path, clones: Path, root: Path) -> None:
    strangers = [row["prompt"] for row in rows(data / "prompts/real.jsonl") if row["label"] == "task"][::4]
    print("| Repository, tasks | First five | First eight, with files | Tokens | Quoted | Another product's |")
    tasks = sorted(rows(data / "cited/tasks.jsonl"), key=lambda task: task["repository"])
    for (repository, commit), its in groupby(tasks, lambda task: (task["repository"], task["learn_at"])):
        name = repository.partition("/")[2]
        trial.learn(folder := check_out(clones / name, commit, root / name))
        report_records(trial, folder, list(its), strangers)


def report_notes(trial: Trial, data: Path, _clones: Path, root: Path) -> None:
    folder = root / "notes"
    trial.learn(folder if folder.exists() else make_repository(folder, history(data)))
    strangers = [task["prompt"] for task in rows(data / "chats/tasks.jsonl")]
    report_records(trial, folder, rows(data / "notes/tasks.jsonl"), strangers)


def report_chats(trial: Trial, data: Path, _clones: Path, root: Path) -> None:
    """Amended chats have a project of their own, since subjects repeat."""
    told: list[tuple[Any, Told]] = []
    for name, is_amended in (("chats", False), ("amended", True)):
        tasks = [task for task in rows(data / "chats/tasks.jsonl") if (len(task.get("chats", ())) > 1) == is_amended]
        messages = [(task["file"], task[key]) for task in tasks for key in ("commit", "later_commit") if task.get(key)]
        if not (folder := root / name).exists():
            make_repository(folder, [(10**9, "Begin", {}), *((10**9, text, {file: text}) for file, text in messages)])
        trial.learn(
            folder,
            [*rows(data / "chats/other-chats.jsonl"), *(each for task in tasks for each in task.get("chats", ()))],
        )
        told += [(task, trial.ask(folder, task["prompt"])) for task in tasks]
    strangers = (trial.ask(root / "chats", task["prompt"]).items for task in rows(data / "notes/tasks.jsonl"))
    print(
        f"The rule is given for {sum(has_rule(task, each.text) for task, each in told)} of {len(told)} bug reports,",
        end=" ",
    )
    print(f"in {statistics.mean(each.tokens for _, each in told):.0f} tokens. Another product's: {share(strangers)}.")


def has_rule(task: Any, text: str) -> bool:
    sources = [" ".join(turn["text"] for turn in chat) for chat in task.get("chats", ())] or [task["commit"]]
    wanted = words(task["rule"]) & words(sources[-1]) - words(" ".join([task["prompt"], *sources[:-1]]))
    return len(wanted & words(text)) >= 0.8 * len(wanted)


def report_prompts(trial: Trial, data: Path, clones: Path, root: Path) -> None:
    """Real sessions are replayed in order, and the Chinese prompts are each the first of a conversation."""
    name, commit = PROMPTS_ARE_ABOUT
    trial.learn(folder := check_out(clones / name, commit, root / name))
    told: list[tuple[Any, Told]] = []
    for _, prompts in groupby(rows(data / "prompts/real.jsonl"), lambda row: row["session"]):
        session = trial.start(folder)
        told += [(row, trial.ask(folder, row["prompt"], session=session)) for row in prompts]
    (root / "told.jsonl").write_text(
        "".join(json.dumps([row["prompt"], each.text]) + "\n" for row, each in told if each.text)
    )
    chinese = (row["prompt"] for row in rows(data / "prompts/chinese.jsonl") if row["label"] == "empty")
    print(f"Real prompts: {share(each.text for _, each in told)} are told anything,", end=" ")
    print(f"in {statistics.mean(each.tokens for _, each in told):.0f} tokens a prompt.", end=" ")
    print(f"With no subject: {share(each.text for row, each in told if row['label'] == 'empty')},", end=" ")
    print(f"and {share(trial.ask(folder, prompt).text for prompt in chinese)} in Chinese.")


REPORTS = {"cited": report_cited, "notes": report_notes, "chats": report_chats, "prompts": report_prompts}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--only", nargs="+", choices=REPORTS, default=list(REPORTS))
    parser.add_argument(
        "--keep", type=Path, help="A folder that keeps what is learned, and what was told, for next time"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, trial_in(root := options.keep or Path(scratch)) as trial:
        for report in options.only:
            REPORTS[report](trial, options.data, options.clones, root)
        cuts = statistics.quantiles([seconds * 1000 for seconds in trial.times], n=20)
        print(f"A prompt takes {cuts[9]:.0f} ms, and {cuts[18]:.0f} at p95.")
