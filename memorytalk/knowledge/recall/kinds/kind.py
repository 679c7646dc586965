"""Define the base class for a kind of item, such as a card or a memory, and helpers for rendering one in a brief.

A brief is the text that an agent is given about its task, and a receipt records which items were in it.
"""

from collections.abc import Sequence

from memorytalk.base.actor import Actor
from memorytalk.base.quotes import quoted
from memorytalk.base.values.recall import BriefItem, Hit
from memorytalk.base.values.standing import Standing
from memorytalk.knowledge.metas.standing import Trust
from memorytalk.knowledge.recall.finder import Match

# An entry is an item's text in a brief, and its record in the receipt.
Entry = tuple[str, BriefItem]


class Kind:
    """A kind turns its matches into search hits and entries of a brief.

    A kind whose items are in the main search index also implements `documents.DocumentSource`.
    """

    # A brief lists the items of this kind under this heading.
    section: str

    def standing(self, match: Match, trust: Trust) -> Standing | None:
        """Return how far a match can be trusted, or None if it can be searched for but is never recalled."""
        return None

    def entry(self, match: Match, trust: Trust, reader: Actor) -> Entry | None:
        """Render a match in full.

        Return None if the item was removed after it was indexed, or if the reader may not see it.
        """
        return None

    def linked(self, hit: Hit, match: Match) -> Hit:
        """Return the hit with any fields that a client needs, besides its id, to open it."""
        return hit


def item_for(match: Match, standing: Standing, *, path: str | None = None, id: str | None = None) -> BriefItem:
    """Build the receipt item which records that a match was shown in full."""
    kind = match.layer if match.kind == "meta" else match.kind
    return BriefItem(kind=kind, path=path, id=id, rev=match.rev, standing=standing, shown="full", why=match.why)


def quoted_lines(lines: Sequence[str]) -> str:
    """Format lines as a Markdown quotation, so that a user's text cannot be mistaken for a heading."""
    return quoted("\n".join(lines)) + "\n" if lines else ""
