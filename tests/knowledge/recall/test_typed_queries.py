"""Searches and filters accept text as a person types it."""

import pytest

from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.memories.filters import Filter


@pytest.mark.parametrize("stored", ["billing", "#billing", "＃Billing"])
def test_a_tag_matches_with_or_without_its_hash(bench, alice, stored):
    tagged = bench.memories.add(Draft(content="Refunds are idempotent", tags=[stored]), by=alice)
    bench.memories.add(Draft(content="Refunds take a week", tags=["support"]), by=alice)
    for typed in ("billing", "#billing"):
        wanted = Filter(tags=[typed])
        assert [each.id for each in bench.memories.page(wanted, limit=9, by=alice).memories] == [tagged.id]
        assert [each.id for each in bench.search.memories("refunds", wanted, limit=9, by=alice).memories] == [tagged.id]
        assert [hit.id for hit in bench.search("refunds", tags=[typed], limit=9, by=alice).hits] == [tagged.id]
