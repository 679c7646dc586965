import pytest

from memorytalk.knowledge.metas.store import Write


@pytest.fixture
def card(bench, alice):
    """Writes a card, and gives its path."""

    def write(path, body="", **fields):
        address = bench.metas.address("card", path)
        create = not bench.metas.repository.head.has(address)
        return bench.metas.write(address, Write(body=body, fields=fields), create=create, by=alice).path

    return write


@pytest.fixture
def found(bench):
    return lambda query: [hit.id for hit in bench.search(query, limit=20).hits]
