"""Post corrections to works' inboxes: one item for each change to a card that a work's running agent was given.

A work is a task that agents run on. Cards are stored in the metas, the team's git repository of knowledge. A work can
manage a folder there, and then gets news of every change in that folder.
"""

import threading
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from memorytalk.base.actor import SYSTEM
from memorytalk.base.phrases import Phrase
from memorytalk.base.sql import Database
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.briefing.versions import wording
from memorytalk.knowledge.metas.catalog import moves_in, object_changes
from memorytalk.knowledge.metas.managers import nearest_manager
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.repository import LayerCommit
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.store import Metas
from memorytalk.works.cursors import Cursor
from memorytalk.works.inbox import Inbox, News
from memorytalk.works.tables import inbox

# This value of `routed_by` marks an inbox item as a correction.
ROUTED_BY_RECEIPTS = "receipts"

# A notice is a work's id and the news for its inbox.
Notice = tuple[str, News]
# A correction uses these phrases for what happened to a card.
CHANGED = Phrase("correction.changed", "has changed")
DELETED = Phrase("correction.deleted", "was deleted")
NEW_STANDING = {
    "disputed": Phrase("correction.disputed", "is now disputed"),
    "stale": Phrase("correction.stale", "may be out of date"),
    "settled": Phrase("correction.settled", "is settled again"),
    "unreviewed": Phrase("correction.unreviewed", "is unreviewed"),
    "superseded": Phrase("correction.superseded", "is superseded"),
}


class Notices:
    """This class reads the metas' new commits from a stored cursor, and posts the corrections that they call for.

    Call `catch_up` before recording a receipt. Every existing receipt is assumed to be older than the unread commits,
    so an agent could otherwise be told of a change that it has already been given.
    """

    def __init__(self, db: Database, metas: Metas, receipts: Receipts, inbox: Inbox) -> None:
        self._db, self._metas, self._receipts, self._inbox = db, metas, receipts, inbox
        self._repository = metas.repository
        self._lock = threading.Lock()
        self._known_stale: set[str] = set()
        self._cursor = Cursor(db, "corrections")
        if self._cursor.position() is None:
            self._cursor.move(self._repository.head.commit)

    def catch_up(self) -> None:
        with self._lock:
            head = self._repository.head.commit
            stale_paths = set(self._metas.trust().stale)
            new_commits = self._repository.since(self._cursor.position(), head)
            notices: list[Notice] = []
            if (new_commits or stale_paths - self._known_stale) and self._receipts.any_live_holder():
                commits = map(self._repository.describe, new_commits)
                # One action may make a commit in each of several layers. Those commits share an `Action` trailer.
                for _, action in groupby(commits, lambda commit: commit.message.trailers.get("Action", commit.sha)):
                    notices += self._of_action(list(action))
                for path in sorted(stale_paths - self._known_stale):
                    notices += self._of_stale(path)
            if new_commits or notices:
                with self._db.write():
                    for work, news in notices:
                        self._inbox.deliver(work, news)
                    self._cursor.move(head)
            self._known_stale = stale_paths

    def _of_action(self, commits: Sequence[LayerCommit]) -> Iterator[Notice]:
        """Yield the notices for one action, which has a commit for each layer.

        The work that made the change is skipped, and so are the managers, which get the news anyway.
        """
        first, last = commits[0], commits[-1]
        changes = [change for commit in commits for change in object_changes(self._repository, commit)]
        # The first commit has no earlier version to correct, and a move changes only where a card is.
        if first.previous is None or moves_in(changes):
            return
        before, after = self._repository.snapshot(first.previous), self._repository.snapshot(last.stack)
        cards = [change.address for change in changes if change.address.layer == "card"]
        issues = [change.address for change in changes if change.address.layer == "issue"]
        disputed_before, disputed_after = self._disputed(before, issues), self._disputed(after, issues)
        change_by_path = dict.fromkeys(disputed_after - disputed_before, NEW_STANDING["disputed"])
        change_by_path |= dict.fromkeys(disputed_before - disputed_after, NEW_STANDING["settled"])
        for card in cards:
            if wording(self._metas, before, card.path) != wording(self._metas, after, card.path):
                change_by_path[card.path] = CHANGED if after.has(card) else DELETED
            elif card.path in self._metas.catalog.successors():
                change_by_path[card.path] = NEW_STANDING["superseded"]
        for path, what_happened in sorted(change_by_path.items()):
            addresses = [*issues, *(card for card in cards if card.path == path)]
            managing_works = {
                nearest_manager(after if after.has(address) else before, address.location).work for address in addresses
            }
            for work in sorted(self._holders(path) - managing_works - {last.message.trailers.get("Work")}):
                yield work, _news(path, what_happened, sha=last.sha, by=last.author, ts=last.date)

    def _of_stale(self, path: str) -> Iterator[Notice]:
        """Yield the notices for a card that has become stale.

        No commit in the metas marks that, so the inbox is checked to avoid repeating a notice after a restart.
        """
        card = Address("card", path)
        head, rev = self._metas.catalog.latest(card)
        news = _news(path, NEW_STANDING["stale"], sha=rev or "", by=SYSTEM.name)
        for work in sorted(self._holders(path, unless="stale") - {nearest_manager(head, card.location).work}):
            if not self._db.row(inbox.select().filter_by(work=work, sha=news.sha, subject=news.subject)):
                yield work, news

    def _holders(self, path: str, *, unless: str = "") -> set[str]:
        """Return the works whose running agents were given any version of a card, except with the standing `unless`."""
        history = self._metas.catalog.history(Address("card", path))
        return self._receipts.live_holders({(row["path"], row["sha"]) for row in history}, unless=unless)

    def _disputed(self, snapshot: Snapshot, issues: Collection[Address]) -> set[str]:
        """Return the paths of the cards that these issues dispute in a snapshot."""
        layer = self._metas.layers.known["issue"]
        readmes = (layer.read("readme.md", snapshot.files(issue).get("readme.md", "")) for issue in issues)
        return {card for readme in readmes for card in readme.fields.get("disputes", ())}


def _news(path: str, what: Phrase, **origin: str) -> News:
    subject = Phrase("news.correction", "Correction: card {} {}", path, what)
    return News(layer="card", path=path, subject=subject, routed_by=ROUTED_BY_RECEIPTS, **origin)
