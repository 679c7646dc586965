from pathlib import Path

import pytest

from memorytalk.cli.importers.batches import send_in_batches


@pytest.fixture
def samples():
    return Path(__file__).with_name("samples")


@pytest.fixture
def bring(bench, alice):
    """Store what a reader yields, as the CLI would."""

    def bring(found, store=bench.importer.import_memories, *, by=alice, **options):
        return list(send_in_batches(found, lambda batch: store(batch, by=by), **options))[-1]

    return bring


@pytest.fixture
def stored(bench, alice):
    return lambda by=alice: bench.memories.page(order="created_at_asc", limit=1000, by=by).memories
