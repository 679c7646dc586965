"""A recall asks the index several times, and a teammate's write may come in between."""

import pytest

from tests.knowledge.metas.desk import Desk


@pytest.mark.parametrize("sentences", [1, 2000])
def test_a_recall_survives_edits_of_the_card_that_it_found(bench, alice, monkeypatch, sentences):
    desk, query, edits = Desk(bench), bench.retriever.query, []
    desk.write("card", "refund retries", body := "Refunds are retried twice. " * sentences)

    def query_then_edit(job, **options):
        found = query(job, **options)
        edits.append(desk.edit("card", "refund retries", f"{body} Edit {len(edits)}."))
        return found

    monkeypatch.setattr(bench.retriever, "query", query_then_edit)
    assert "refund retries" in bench.brief_requests.for_query("How are refunds retried?", directory=None, by=alice).text
