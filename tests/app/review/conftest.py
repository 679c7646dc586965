import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Write
from memorytalk.works.trace.rounds import Provenance


@pytest.fixture
def bob(bench):
    return bench.accounts.owner(bench.accounts.add("bob", email="bob@example.com", by=SYSTEM).name)


@pytest.fixture
def work(bench, alice):
    return bench.works.create("Mend the checkout", by=alice).id


@pytest.fixture
def find(bench, alice, work):
    """A pending finding, with the round that it quotes."""

    def find(content, quote="we retry two times", work=work, **more):
        said_by = Provenance(work=work, worklet="w1", user="alice", project=None)
        bench.conversations.stored.add(said_by, 10**18, "human", f"As I said, {quote}.", span=None)
        round = bench.conversations.stored.page("w1", limit=1, after=None, before=None)[0].id
        draft = Draft(content=content, quote=quote, round=round, review="pending", work=work, shared=bool(work), **more)
        return bench.memories.add(draft, by=alice)

    return find


@pytest.fixture
def write_card(bench, alice):
    def write_card(path, body, **fields):
        return bench.metas.write(Address("card", path), Write(body=body, fields=fields), create=True, by=alice)

    return write_card
