"""Prevent secrets, private text and the text of cards from leaving the server.

They are masked in text that the server writes, such as a notification. Commits that contain them are not pushed.

A card is a statement in the team's knowledge, and a work is one task. `Withheld` lists, for each work, the private
texts that must not be published from it.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from memorytalk.app.privacy.card_text import CardText
from memorytalk.base.git import Git
from memorytalk.base.masking import sanitized
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.works import Work
from memorytalk.knowledge.metas.paths import Address, name_of
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.storage import Storage
from memorytalk.worklets.worktrees.content_check import objections_to_push
from memorytalk.works.trace.withheld import Withheld, masked_at
from memorytalk.works.tree import Works

# This matches text so ordinary that it reveals nothing, even if a private text also has it: a few short words, a name
# such as `sha256`, a round number, or up to four non-ASCII characters.
_COMMONPLACE = re.compile(r"[a-z ]{0,11}|[a-z]+(2|3|8|16|32|64|128|256|512)|\d+000|[^\0-\x7f]{1,4}", re.IGNORECASE)


class OutboundCheck:
    def __init__(self, works: Works, withheld: Withheld, storage: Storage) -> None:
        self._works, self._withheld, self._storage = works, withheld, storage
        self._all_cards: tuple[object, CardText] = None, CardText([])

    def redacted(self, text: str, work: str | None = None) -> str:
        """Mask everything that must not leave. Call this before truncating, as half a secret is not recognised."""
        return self._redactor([work] if work else []).redacted(text)

    def public_goal(self, work: Work) -> str:
        return self.redacted(work.goal, work.id)

    def objections(self, git: Git, tip: str, remote_commits: Sequence[str], works: Collection[str]) -> list[Phrase]:
        """Return the reasons not to push the commits up to `tip` that a remote lacks.

        `remote_commits` are the commits that the remote already has. `works` are the works that made the new commits.
        """
        return objections_to_push(git, tip, remote_commits, self._redactor(works).confidential)

    def cards_written(self, work: str) -> set[str]:
        return self._storage.catalog.cards_written_in(work)

    def _redactor(self, works: Collection[str]) -> "_Redactor":
        head = self._storage.repository.head
        related_works: set[str] = set()
        allowed_passages: set[int] = set()
        for work in map(self._works.get, works):
            # Private text can pass to a child work in its goal, and to a parent in an answer. So the lists of the
            # work's ancestors and descendants apply too.
            related_works |= {*(each.id for each in self._works.ancestors(work)), *self._works.subtree(work.id)}
            # A card that only repeats its work's goal does not make the goal confidential.
            allowed_passages |= self._text_of(head, self.cards_written(work.id)).passages_in(work.goal)
        cached_commit, cards = self._all_cards
        if cached_commit != head.commit:
            cards = self._text_of(head, self._storage.catalog.cards())
            self._all_cards = head.commit, cards
        return _Redactor(self._withheld, self._withheld.lists_of(related_works), cards, allowed_passages)

    def _text_of(self, head: Snapshot, cards: Iterable[str]) -> CardText:
        layer = self._storage.layers.known["card"]
        files = ((card, head.files(Address("card", card)).get("readme.md", "")) for card in cards)
        return CardText((name_of(card), layer.read("readme.md", text).body) for card, text in files)


@dataclass(frozen=True)
class _Redactor:
    withheld: Withheld
    lists: set[str]
    cards: CardText
    allowed_passages: set[int]

    def redacted(self, text: str) -> str:
        text = sanitized(text)
        return masked_at(text, self._spans(text))

    def confidential(self, text: str) -> Iterator[str]:
        """Yield the passages of private text and of cards for which a commit must be refused."""
        passages = (text[start:end] for start, end in self._spans(text))
        return (passage for passage in passages if not _COMMONPLACE.fullmatch(passage))

    def _spans(self, text: str) -> list[tuple[int, int]]:
        private = [span for name in self.lists for span in self.withheld.spans(name, text)]
        return [*private, *self.cards.spans(text, but_for=self.allowed_passages)]
