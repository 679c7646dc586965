"""What a kind of recalled item must say about itself."""

from collections.abc import Sequence

from memorytalk.base.actor import Actor
from memorytalk.base.quotes import quoted
from memorytalk.base.values.recall import BriefItem, Hit
from memorytalk.base.values.standing import Standing
from memorytalk.knowledge.metas.standing import Trust
from memorytalk.knowledge.recall.finder import Match

# Its text in a brief, and its line in the receipt.
Entry = tuple[str, BriefItem]


class Kind:
    """A kind that the main index follows also has the `name` and the `changes` of a `documents.Source`."""

    # The heading that a brief gives it.
    section: str

    def standing(self, match: Match, trust: Trust) -> Standing | None:
        """None for what is found by a search, but never recalled."""
        return None

    def entry(self, match: Match, trust: Trust, reader: Actor) -> Entry | None:
        """In full. None if it has gone since it was indexed, or is not this reader's to see."""
        return None

    def linked(self, hit: Hit, match: Match) -> Hit:
        """With what leads to it, where its id is not enough."""
        return hit


def item_for(match: Match, standing: Standing, *, path: str | None = None, id: str | None = None) -> BriefItem:
    kind = match.layer if match.kind == "meta" else match.kind
    return BriefItem(kind=kind, path=path, id=id, rev=match.rev, standing=standing, shown="full", why=match.why)


def quoted_lines(lines: Sequence[str]) -> str:
    """So that no text can pass for a heading."""
    return quoted("\n".join(lines)) + "\n" if lines else ""
