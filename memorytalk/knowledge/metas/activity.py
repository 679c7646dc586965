"""List the cards and decisions of a period from the catalog, for reports. Each list is ordered oldest first."""

from typing import Any

from memorytalk.knowledge.metas.catalog import Catalog

# A lineage is all the changes to one card, under every path that it has had. The card is dated by the first of them, so
# moving an old card does not make it count as new.
_NEW_CARDS = """
    SELECT objects.path, author, body, date FROM objects
    JOIN changes latest ON latest.id = objects.change
    JOIN changes first ON first.id = (SELECT min(id) FROM changes WHERE lineage = latest.lineage)
    JOIN commits ON commits.seq = first.seq
    WHERE objects.layer = 'card' AND alive AND date >= ? ORDER BY first.id"""
_CHANGED_CARDS = """
    SELECT objects.path, author, body, date, max(edit.seq) FROM objects
    JOIN changes latest ON latest.id = objects.change
    JOIN changes edit ON edit.lineage = latest.lineage
    JOIN commits ON commits.seq = edit.seq
    WHERE objects.layer = 'card' AND alive AND edit.kind = 'changed' AND date >= ?
        AND (subject LIKE '[card] edit %' OR subject LIKE '[card] decide %')
    GROUP BY objects.path ORDER BY max(edit.seq)"""
_DECISIONS = "SELECT * FROM commits WHERE date >= ? AND subject LIKE '[issue] decide %' ORDER BY seq"


def new_cards(catalog: Catalog, since: str) -> list[Any]:
    """Return each new card's current `path`, with the `author`, `body` and `date` of the commit that created it."""
    return catalog.rows(_NEW_CARDS, since)


def changed_cards(catalog: Catalog, since: str) -> list[Any]:
    """Return each edited card's current `path`, with the `author`, `body` and `date` of its latest edit."""
    return catalog.rows(_CHANGED_CARDS, since)


def decision_commits(catalog: Catalog, since: str) -> list[Any]:
    return catalog.rows(_DECISIONS, since)
