"""How well the product's own search ranks, and how often a prompt that is about nothing stored is given something.

DATA has a folder for each set, with `corpus.jsonl` (id, scope, text; perhaps session and date) and `queries.jsonl`
(id, scope, text, relevant; perhaps grades). Each text becomes a memory, and each scope a project.
"""

import argparse
import json
import math
import os
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from memorytalk.app.wiring import Workbench
from memorytalk.base.settings import Settings
from memorytalk.base.values.recall import Mode
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.memories.filters import Filter

Record = dict[str, Any]


@contextmanager
def opened(*, model: bool) -> Iterator[Workbench]:
    with tempfile.TemporaryDirectory() as folder:
        variables = {"MEMORY_TALK_HOME": folder} | ({} if model else {"MEMORY_TALK_EMBEDDINGS": "off"})
        settings = Settings({**os.environ, **variables})
        with settings.home.locked(), Workbench(settings, "") as bench:
            bench.embedder.maintain()
            if model and bench.embedder.state != "ready":
                raise SystemExit(bench.embedder.detail)
            yield bench


def await_the_model(bench: Workbench) -> None:
    while bench.embedder.query("Are you awake?") is None:
        time.sleep(0.1)


def fill(bench: Workbench, corpus: Sequence[Record]) -> dict[str, str]:
    """Returns each memory's id in the corpus."""
    by, ids = bench.accounts.owner(None), {}
    with bench.memories.db.write():
        for record in corpus:
            source = {"session_id": str(record["session"])} if "session" in record else {}
            if "date" in record:
                source["timestamp"] = datetime.strptime(record["date"], "%I:%M %p on %d %B, %Y").isoformat()
            draft = Draft(content=record["text"], namespace=f"project:{record['scope']}", source=source)
            ids[bench.memories.add(draft, by=by).id] = record["id"]
    bench.documents.catch_up()
    bench.vectors.catch_up()
    return ids


def ndcg(query: Record, ranked: Sequence[str]) -> float:
    grades = query.get("grades") or dict.fromkeys(query["relevant"], 1)

    def gain(values: Sequence[float]) -> float:
        return sum(value / math.log2(rank + 1) for rank, value in enumerate(values[:10], 1))

    return gain([grades.get(found, 0) for found in ranked]) / gain(sorted(grades.values(), reverse=True))


def ranking_score(bench: Workbench, queries: Sequence[Record], ids: dict[str, str], mode: Mode) -> float:
    by, scores = bench.accounts.owner(None), []
    for query in queries:
        wanted = Filter(namespace=f"project:{query['scope']}")
        # A search never waits for the model, so on a busy machine one may come back by words alone.
        while (found := bench.search.memories(query["text"], wanted, limit=10, mode=mode, by=by)).mode_used != mode:
            await_the_model(bench)
        scores.append(ndcg(query, [ids[memory.id] for memory in found.memories]))
    return 100 * statistics.mean(scores)


def silence(bench: Workbench, queries: Sequence[Record], ids: dict[str, str]) -> str:
    """Each query as a prompt: in another scope, where it should be given nothing, and in its own."""
    scopes, by = sorted({query["scope"] for query in queries}), bench.accounts.owner(None)
    if len(scopes) < 2:
        return "| | |"
    noisy = helped = could_be_helped = 0
    for number, query in enumerate(queries):
        others = [scope for scope in scopes if scope != query["scope"]]
        elsewhere, at_home = (
            bench.additions.for_prompt(query["text"], Audience(by.name, [scope]), (), budget=800).items
            for scope in (others[number % len(others)], query["scope"])
        )
        best = bench.search.memories(query["text"], Filter(namespace=f"project:{query['scope']}"), limit=3, by=by)
        noisy += bool(elsewhere)
        helped += any(ids[str(item.id)] in query["relevant"] for item in at_home)
        could_be_helped += any(ids[memory.id] in query["relevant"] for memory in best.memories)
    return " | ".join(f"{count / len(queries):.1%}" for count in (noisy, helped, could_be_helped)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--lexical", action="store_true", help="without the model")
    options = parser.parse_args()
    print("| set | lexical | hybrid | given something, in another scope | given an answer | with no bar |")
    print("|---" * 6 + "|")
    for folder in sorted(file.parent for file in options.data.glob("*/corpus.jsonl")):
        corpus, queries = (
            [json.loads(line) for line in (folder / name).read_bytes().splitlines()]
            for name in ("corpus.jsonl", "queries.jsonl")
        )
        with opened(model=not options.lexical) as bench:
            ids = fill(bench, corpus)
            lexical = ranking_score(bench, queries, ids, "keyword")
            hybrid = "" if options.lexical else f"{ranking_score(bench, queries, ids, 'hybrid'):.1f}"
            print(f"| {folder.name} | {lexical:.1f} | {hybrid} | {silence(bench, queries, ids)}", flush=True)


if __name__ == "__main__":
    main()
