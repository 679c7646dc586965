"""Hybrid search among many memories against its bare costs, and the server's memory with and without the model."""

import argparse
import os
import time

import numpy as np

from benchmarks.harness import Prose, family_megabytes, medians, serving
from benchmarks.ranking import await_the_model, opened
from memorytalk.knowledge.memories.drafts import Draft

_EMBEDDED = 1000


def search_time(count: int) -> None:
    """Embedding them all would take a quarter of an hour, so most get another's vector. A scan costs the same."""
    prose = Prose(seed=1)
    with opened(model=True) as bench:
        by = bench.accounts.owner(None)
        for step in (_EMBEDDED, count - _EMBEDDED):
            bench.vectors.catch_up()
            with bench.memories.db.write():
                for _ in range(step):
                    bench.memories.add(Draft(content=prose(25)), by=by)
        borrow = f"""INSERT INTO vectors SELECT NULL, unembedded.document, vector
                     FROM unembedded JOIN vectors ON vectors.id = 1 + unembedded.document % {_EMBEDDED}"""
        bench.documents.query(lambda db: (db.execute(borrow), db.execute("DELETE FROM unembedded")))
        await_the_model(bench)
        matrix = np.random.default_rng(0).random((count, len(bench.embedder.query("size") or b"") // 4), np.float32)
        embedding, scan, hybrid, lexical = medians(
            {
                "embedding": lambda _: bench.embedder.query(prose(8)),
                "scan": lambda turn: matrix @ matrix[turn],
                "hybrid": lambda _: bench.search.memories(prose(8), limit=10, by=by),
                "lexical": lambda _: bench.search.memories(prose(8), limit=10, mode="keyword", by=by),
            },
            repeats=100,
        ).values()
    print(f"{count:,} memories: embedding {embedding:.1f} ms, scan {scan:.1f} ms, lexical search {lexical:.1f} ms")
    print(f"hybrid search {hybrid:.1f} ms, {hybrid / (embedding + scan):.1f} times the bare cost", flush=True)


def memory_use(count: int, *, model: bool) -> None:
    prose = Prose(seed=2)
    # The real HOME has the cached model, and the rest may be needed to download it.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("MEMORY_TALK_")}
    variables |= {"MEMORY_TALK_EMBEDDINGS": "" if model else "off", "MEMORY_TALK_EMBEDDINGS_IDLE": "10"}
    with serving(0, **variables) as server:
        api, peak = server.client, 0.0
        api.memories.import_records({"content": prose(12), "type": "semantic"} for _ in range(count))
        while (info := api.info()).index.pending or info.index.semantic == "loading":
            peak = max(peak, family_megabytes(info.pid))
            time.sleep(1)
        for _ in range(20):
            api.search(prose(4))
        peak = max(peak, family_megabytes(info.pid))
        time.sleep(30 if model else 10)
        idle = family_megabytes(info.pid)
    print(f"{count:,} memories, {'with' if model else 'without'} the model: {peak:.0f} MB at work, {idle:.0f} MB idle")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["time", "memory"])
    parser.add_argument("--count", type=int, help="by default 100,000 for time and 10,000 for memory")
    options = parser.parse_args()
    if options.part == "time":
        search_time(options.count or 100_000)
    else:
        memory_use(options.count or 10_000, model=False)
        memory_use(options.count or 10_000, model=True)


if __name__ == "__main__":
    main()
