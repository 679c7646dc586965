import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorytalk.base.text import tokens_in
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.recall.chunks import chunks_of
from tests.support import wait_until
from tests.support.models import model_variables

FILLER = "The quarterly budget is reviewed by finance. " * 60


def settle(bench):
    bench.embedder.maintain()
    assert bench.status.info().index.pending > 0
    bench.vectors.catch_up()
    assert bench.status.info().index.pending == 0
    wait_until(lambda: bench.search("x", limit=1).mode_used == "hybrid", "the model")


@pytest.mark.installs
def test_a_search_finds_by_meaning_what_shares_no_word(make_instance):
    instance = make_instance(**model_variables())
    with instance.workbench() as bench:
        by = bench.accounts.owner(None)
        texts = ["My puppy barks at the mailman", f"{FILLER}The physician prescribed antibiotics.", "Taxes are due"]
        dog, long, _ = (bench.memories.add(Draft(content=text), by=by).id for text in texts)

        def found(query, **options):
            return [memory.id for memory in bench.search.memories(query, limit=5, by=by, **options).memories]

        assert (found("noisy dog"), bench.search("dog", limit=1).mode_used) == ([], "keyword")
        settle(bench)
        wait_until(lambda: found("noisy dog") == found("noisy dog", mode="semantic") == [dog], "the dog")
        assert found("noisy dog", mode="keyword") == []
        wait_until(lambda: found("doctor medicine") == [long], "the last chunk")
        assert bench.additions.for_prompt("Rename this variable", Audience(by.name), (), budget=800).items == []

        bench.memories.delete(dog, by=by)
        assert found("noisy dog") == []

    instance.env |= model_variables("sentence-transformers/all-MiniLM-L6-v2")
    with instance.workbench() as bench:
        settle(bench)  # It finds everything pending again.
        wait_until(lambda: [hit.id for hit in bench.search("doctor medicine", limit=5, by=by).hits] == [long])


@given(st.text("ab .。缓存\n", max_size=1500))
def test_chunks_lose_nothing_and_fit_the_window(text):
    chunks = chunks_of("", text, 128)
    assert "".join("".join(chunks).split()) == "".join(text.split())
    assert all(tokens_in(chunk) <= 128 for chunk in chunks)


@pytest.mark.installs
def test_the_vectors_are_in_memory_before_the_first_prompt(make_instance):
    with make_instance(**model_variables()).workbench() as bench:
        bench.memories.add(Draft(content="Taxes are due"), by=bench.accounts.owner(None))
        bench.embedder.maintain()
        bench.vectors.catch_up()
        bench.vectors.follow_model()
        query, statements = bench.embedder.documents(["tax"])[0], []

        def compare(db):
            db.set_trace_callback(statements.append)
            return bench.vectors.compare(db, query)

        assert len(bench.documents.query(compare)) == 1
        assert not [statement for statement in statements if ", vector FROM vectors" in statement]
