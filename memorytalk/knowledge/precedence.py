"""Mark an instruction as overtaken when a person settles a newer card on the same subject.

An instruction is a memory of what a person told an agent to do from now on. A card is a statement in the metas, the
team's knowledge, and is settled once a person has written or approved it. Agents are not given an overtaken
instruction. The mark is cleared if the card is removed or no longer covers the instruction.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from memorytalk.base.disk import if_there_is_room
from memorytalk.base.phrases import Phrase
from memorytalk.base.terms import is_mostly_unspaced
from memorytalk.base.text import shorten
from memorytalk.base.values.memories import Memory
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.catalog import LATEST
from memorytalk.knowledge.metas.change import Transaction
from memorytalk.knowledge.metas.file_scope import fixed_start
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.standing import unreviewed_mark
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.matters import Stance
from memorytalk.works.projects import Projects


@dataclass(frozen=True)
class CardRuling:
    """A ruling is what a card says and where it applies, in the form needed to compare it with an instruction."""

    path: str
    ruling: Stance
    # If this is empty, the card applies to every project.
    projects: Collection[str]
    # These are file globs. If there are none, the card applies to every file.
    paths: Sequence[str]
    # These name what the card was made from, such as `memory:ID`.
    sources: Collection[str]
    # Whether the card names an issue, as the card that a decision writes does.
    is_decided: bool


class Cards:
    """Read cards from the metas for comparison with instructions."""

    def __init__(self, metas: Metas, projects: Projects) -> None:
        self._metas, self._projects = metas, projects

    def read(self, path: str) -> CardRuling | None:
        address, head = Address("card", path), self._metas.repository.head
        if not head.has(address):
            return None
        readme = self._metas.layers.known["card"].read("readme.md", head.files(address).get("readme.md", ""))
        project_field = readme.fields.get("project", "*")
        projects = (
            self._projects.owners_of(path) if project_field == "*" else [self._projects.present_name(project_field)]
        )
        paths, sources = readme.fields.get("paths") or (), readme.fields.get("sources") or ()
        return CardRuling(
            path, Stance(readme.body, address.title), projects, paths, sources, is_decided="issue" in readme.fields
        )

    def settled(self, path: str) -> tuple[int, str] | None:
        """Return the number and the time of the commit that settled a card's present text, if it is settled now."""
        if self._metas.trust().of_card(path) != "settled":
            return None
        repository, layer = self._metas.repository, self._metas.layers.known["card"]
        # Walk back through the history for as long as the card has the same text and is not marked as unreviewed.
        oldest = present_text = None
        for row in self._metas.catalog.history(Address("card", path)):
            files = repository.snapshot(repository.resolve(row["stack"])).files(Address("card", row["path"]))
            text = layer.read("readme.md", files.get("readme.md", "")).body.strip()
            if not files or unreviewed_mark(layer, files) or present_text not in (None, text):
                break
            oldest = (row["seq"], row["date"])
            present_text = text
        return oldest


class Precedence:
    """Update each instruction's `overtaken_by` mark after every commit to the metas.

    This happens before the write returns, so that no agent is given an instruction that the write has overtaken.
    """

    def __init__(self, metas: Metas, cards: Cards, memories: Memories) -> None:
        self._metas, self._cards, self._memories = metas, cards, memories
        self._last_commit = metas.repository.head.commit
        # These instructions were overtaken by the latest commit. The writer lock guards this and `_last_commit`.
        self._overtaken: list[str] = []
        metas.repository.moved.connect(self._follow)
        metas.on_commit.append(self._warn_writer)

    def recover(self) -> None:
        """Recheck the recently changed cards, in case the server crashed after a commit and before marking."""
        with self._metas.repository.writer:
            self._update_marks(self._instructions(), after=None)

    def _warn_writer(self, change: Transaction) -> None:
        """Warn the writer of each instruction that the change has overtaken, if the writer may see it."""
        for each in self._memories.by_ids(self._overtaken, by=change.by).values():
            change.warn(
                Phrase(
                    "card.replaces_instruction",
                    "The card {!r} takes the place of {}'s instruction {}: “{}” To have both, edit that instruction.",
                    each.overtaken_by,
                    each.owner,
                    each.id,
                    shorten(each.content, 120),
                )
            )

    def _follow(self) -> None:
        previous_commit = self._last_commit
        self._last_commit = self._metas.repository.head.commit
        self._overtaken = []
        if instructions := self._instructions():
            self._update_marks(instructions, after=self._metas.catalog.commit(str(previous_commit))["seq"])

    def _instructions(self) -> list[Memory]:
        return [each for each in self._memories.instructions() if not (each.replaced_by or each.card)]

    @if_there_is_room()
    def _update_marks(self, instructions: Sequence[Memory], after: int | None) -> None:
        """Compare the instructions with the cards changed after commit number `after`, or recently if that is None."""
        changed_paths = self._changed_paths(after) if instructions else []
        changed_cards = list(filter(None, map(self._cards.read, changed_paths)))
        # An instruction that is already overtaken needs another check only if its card has changed.
        for instruction in (each for each in instructions if each.overtaken_by in (None, *changed_paths)):
            if (overtaking_path := self._still_overtaking(instruction)) is None:
                rivals: Iterable[CardRuling] = changed_cards
                if instruction.overtaken_by:
                    # The card that overtook this instruction no longer does, but any other card might, however old.
                    rivals = filter(None, map(self._cards.read, self._changed_paths(after=0)))
                overtaking_path = next(
                    (each.path for each in rivals if self._overtakes(each, instruction, after)), None
                )
            if overtaking_path != instruction.overtaken_by:
                self._memories.mark(instruction.id, overtaken_by=overtaking_path)
                if not instruction.overtaken_by:
                    self._overtaken.append(instruction.id)

    def _changed_paths(self, after: int | None) -> list[str]:
        """List the cards changed after commit number `after`, or by the last 20 commits if it is None, newest first."""
        sql = f"""SELECT objects.path FROM {LATEST} WHERE objects.layer = 'card'
                  AND seq > coalesce(?, (SELECT max(seq) - 20 FROM commits)) ORDER BY objects.change DESC"""
        return [path for (path,) in self._metas.catalog.rows(sql, after)]

    def _still_overtaking(self, instruction: Memory) -> str | None:
        """Return the current path of the card that overtook an instruction, or None if it no longer does.

        A decided card goes on overtaking the instruction even if their words have nothing in common, because the issue
        that was decided may have been a dispute over this very instruction.
        """
        if not instruction.overtaken_by:
            return None
        address = self._metas.catalog.moved_to(Address("card", instruction.overtaken_by))
        if (card := self._cards.read(address.path)) is None:
            return None if self._metas.catalog.was_removed(address) else address.path
        return card.path if card.is_decided or _covers(card, instruction) else None

    def _overtakes(self, card: CardRuling, instruction: Memory, after: int | None) -> bool:
        """Return whether a card covers an instruction, and was settled since the instruction was said or edited."""
        if not (_covers(card, instruction) and (settlement := self._cards.settled(card.path))):
            return False
        commit_number, settled_at = settlement
        instructed_at = max(instruction.said_at or "", instruction.updated_at)
        card_second, instruction_second = settled_at[:19], instructed_at[:19]  # Cut both after the seconds.
        # Commit times are in whole seconds. Within the same second, the card is newer if it was only just committed.
        if card_second == instruction_second:
            return after is not None and commit_number > after
        return card_second > instruction_second


def _covers(card: CardRuling, instruction: Memory) -> bool:
    """Return whether a card has an instruction's subject and scope, and was not made from that instruction."""
    if (card.projects and instruction.project not in card.projects) or f"memory:{instruction.id}" in card.sources:
        return False
    if card.paths and instruction.paths and not any(_may_overlap(a, b) for a in card.paths for b in instruction.paths):
        return False
    # If the agent translated the person's words, a card may match either language.
    if card.ruling.is_on_matter_of(instruction.content):
        return True
    quote = instruction.quote or ""
    return card.ruling.is_on_matter_of(quote) and is_mostly_unspaced(quote) != is_mostly_unspaced(instruction.content)


def _may_overlap(one: str, other: str) -> bool:
    """Guess from their folders and extensions whether two globs could match the same file."""
    outer_folder, inner_folder = sorted((f"{fixed_start(each)}/".lstrip("/") for each in (one, other)), key=len)
    extensions = {PurePosixPath(each).suffix for each in (one, other)} - {"", ".*"}
    return inner_folder.startswith(outer_folder) and len(extensions) < 2
