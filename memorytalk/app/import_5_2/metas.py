"""Import the custom layers of a memorytalk 5.2 home, and its repository with the whole history.

A home is an installation's data folder. Its metas are the team's knowledge, in a git repository whose `stack` branch
has everything. A layer is one type of object in the metas, such as a card.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pygit2
from pygit2.enums import RepositoryOpenFlag

from memorytalk.app.import_5_2.old_home import OldHome, damaged
from memorytalk.app.import_5_2.repair import RepositoryRepair
from memorytalk.app.import_5_2.tally import ImportTally
from memorytalk.base.actor import Actor
from memorytalk.base.text import decode, tidy
from memorytalk.errors import Exists, Invalid, TooLarge
from memorytalk.knowledge.inbox_router import InboxRouter
from memorytalk.knowledge.metas.layer_file import parse_layer
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.repository import STACK
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.sync.exchange import Sync


def import_layers(old: OldHome, metas: Metas, tally: ImportTally, *, by: Actor) -> None:
    metas.layers.refresh()
    for file in sorted(old.path.glob("layers/*.y*ml")):
        try:
            text = tidy(decode(file.read_bytes()) or "")
            layer = parse_layer(text)
            if (existing := metas.layers.known.get(layer.name)) is None:
                metas.layers.add(text, is_imported=True, by=by)
                tally.imported["layers"] += 1
            elif existing.protocol != layer.protocol:
                tally.report_skipped(
                    f"layers/{file.name}", f"Layer {layer.name} is defined differently here, and stays so."
                )
        except (Invalid, Exists, TooLarge) as error:
            tally.report_skipped(
                f"layers/{file.name}", f"{error.message} Add it with `meta layers --add`, and run this again."
            )


def repair_history(old: OldHome, tally: ImportTally) -> dict[str, str]:
    """Repair the temporary copy of the repository. Return a map from rewritten commits' old ids to their new ones."""
    with _repository(old) as git:
        _list_hand_edits(old.path / "metas", Snapshot(git, git.references[STACK].peel(pygit2.Commit).id), tally)
        repair = RepositoryRepair(git)
        try:
            repair.run()
        except UnicodeDecodeError as error:
            raise damaged(old.path / "metas", "a file's name is not UTF-8") from error
    tally.mended = sorted(repair.layers_ahead)
    return repair.renamed


def import_history(old: OldHome, sync: Sync, router: InboxRouter, tally: ImportTally, *, by: Actor) -> None:
    """Merge the repaired history into this home's metas as a sync would, and report what did not fit."""
    # 5.2 has already sent news of these commits to its inboxes, which are imported too. So routing is muted.
    report = sync.take_in(old.git_dir, by=by, merging=router.muted())
    tally.imported["commits"] = report.merged
    tally.clashes = report.clashes
    with _repository(old) as git:
        theirs = Snapshot(git, git.references[STACK].peel(pygit2.Commit).id)
        for unfit in report.unfit:
            if theirs.has(Address(unfit.layer, unfit.path)):
                tally.report_skipped(
                    f"{unfit.layer} {unfit.path}", f"It is here, but not recalled until mended. {unfit.message}"
                )
        # Also list the commits that were held back in an earlier run of this import, whose report may have been lost.
        for rejected in reversed(sync.held_back()):
            if rejected.sha in git:
                tally.report_skipped(f"commit {rejected.sha[:12]} {rejected.subject}", rejected.cause)


@contextmanager
def _repository(old: OldHome) -> Iterator[pygit2.Repository]:
    git = pygit2.Repository(str(old.git_dir), RepositoryOpenFlag.NO_SEARCH)
    try:
        yield git
    finally:
        git.free()


def _list_hand_edits(folder: Path, stack: Snapshot, tally: ImportTally) -> None:
    """Report the files that were never committed, since they are not imported."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {".git"})
        for file in (Path(parent, name) for name in sorted(names) if name != ".DS_Store"):
            path = os.fsencode(file.relative_to(folder)).decode(errors="replace")
            if file.is_file() and pygit2.hashfile(str(file)) != stack.id_of(path):
                tally.report_skipped(
                    f"metas/{path}", "It was never committed. Copy it into this home, and run `meta commit`."
                )
