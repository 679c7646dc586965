"""Record in a card's `anchored` field which versions of its anchors the writer saw.

An anchor is a file or folder of a project that the card depends on. The card becomes stale when an anchor changes,
until someone edits or confirms the card. The writer is the person or agent who is saving the card.

A version is a hash of an anchor's content. A *copy* of the project (see `copies`) gives each anchor's version.
"""

import posixpath
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from memorytalk.base import limits
from memorytalk.base.actor import Actor
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import shorten
from memorytalk.base.working_copy import WorkingCopy
from memorytalk.errors import BadPath
from memorytalk.knowledge.anchors.copies import Copies
from memorytalk.knowledge.metas.change import Transaction
from memorytalk.knowledge.metas.paths import Address
from memorytalk.works.projects import Projects
from memorytalk.works.tree import Works


@dataclass(frozen=True, kw_only=True)
class Record:
    """A record is the entry for one anchor in a card's `anchored` field."""

    # A change to the anchor is reported once for each record id. Moving the card leaves the id alone, so the change is
    # not reported again under the new path. Confirming the card gives the record a new id.
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    project: str
    file: str
    # These are the versions that the writer saw, which may not be committed or merged yet.
    versions: Sequence[str]
    # These are the other versions that the writer's clone and the default branch had committed at the time. They do not
    # make the card stale while the edit that the writer saw is still on its way to the default branch.
    earlier: Sequence[str] = field(default_factory=list)


def records_in(fields: Mapping[str, Any]) -> list[Record]:
    return [Record(**entry) for entry in fields.get("anchored", [])]


class AnchorRecorder:
    def __init__(self, works: Works, projects: Projects, copies: Copies) -> None:
        self._works, self._projects, self._copies = works, projects, copies

    def record(
        self, change: Transaction, card: Address, old: Sequence[Record], stale: Collection[str], by: Actor
    ) -> None:
        """Stage the current versions of a card's anchors, and warn of any that cannot be watched.

        `old` has the card's previous records, and `stale` names its anchors that have changed since.
        """
        anchors = change.document(card).fields["anchors"]
        directories = self._writer_directories(change.directory, by)
        git_projects = {each.name for each in self._projects.all() if each.git}
        # A writer on another machine (a laptop) sends the identity of the repository that it is working in.
        laptop_project = by.repository and self._projects.named(by.repository)
        owners = self._projects.owners_of(card.path)
        # The project that was recorded before comes first, so that editing the card from elsewhere does not change it.
        likely_projects = [
            *(record.project for record in old),
            *filter(None, [laptop_project]),
            *(project for project, _ in directories),
        ]
        # Take the first git project in that order. If the card's folder belongs to some projects, take one of those.
        project = next(
            (name for name in [*likely_projects, *owners] if name in git_projects and name in (owners or git_projects)),
            "",
        )
        default_branch_copy = self._copies.of(project)
        # Find the files as the writer sees them: in a laptop's report, or else in a directory on this machine.
        local_copies = (WorkingCopy.open(directory, upwards=True) for name, directory in directories if name == project)
        reported_copy = (
            self._copies.reported(by.repository.clone) if by.repository and laptop_project == project else None
        )
        writer_copy = (
            reported_copy or next(filter(None, local_copies), None) or self._copies.for_writer_without_clone(project)
        )
        copies = [copy for copy in (writer_copy, default_branch_copy) if copy]
        # An anchor may have been given as an absolute path in any of these folders.
        folders = [*(str(copy.folder) for copy in copies), *self._projects.clones().get(project, ())]
        files = list(dict.fromkeys(_repository_path(anchor, folders) for anchor in anchors))

        records = []
        for file in files:
            old_record = next((record for record in old if record.file == file), None)
            if not writer_copy:  # Nothing can be read, so retain what was recorded.
                if old_record:
                    records.append(old_record)
            elif versions := set(writer_copy.as_edited(file)):
                committed_versions = {copy.committed(file) for copy in copies} - {""}
                # The card may describe an edit that its previous writer saw, and that neither copy has committed yet.
                awaits_edit = old_record and file not in stale and committed_versions.isdisjoint(old_record.versions)
                if old_record and awaits_edit and versions <= set(old_record.earlier):
                    # This writer still has the file from before that edit, so the card goes on describing the edit.
                    versions = set(old_record.versions)
                new_record = Record(
                    project=project, file=file, versions=sorted(versions), earlier=sorted(committed_versions - versions)
                )
                needs_new_id = file in stale or change.affirmed[card] == "confirm"
                if old_record and not needs_new_id and old_record == replace(new_record, id=old_record.id):
                    records.append(old_record)
                else:
                    records.append(new_record)
            else:
                change.warn(
                    Phrase(
                        "warning.anchor_not_in_git",
                        "The anchor {!r} is not watched: git has no such file in project {}. Set `anchors` to its path "
                        "from the top of the repository.",
                        shorten(file, 300),
                        project,
                    )
                )
        if not writer_copy:
            change.warn(_unwatched_warning(project))
        entries = [{name: value for name, value in asdict(record).items() if value} for record in records]
        if (entries or None) != change.document(card).fields.get("anchored") or files != anchors:
            change.revise(card, change.affirmed[card], {"anchors": files, "anchored": entries or None})

    def _writer_directories(self, directory: Path | None, by: Actor) -> list[tuple[str, str]]:
        """Return the (project, directory) pairs that the writer may be working in, the likeliest first."""
        places = []
        if by.work:
            work = self._works.get(by.work)
            for holder in (work, *self._works.ancestors(work)):
                places += self._projects.directories_of(holder.id, first=by.worklet)
        if directory and directory.is_absolute() and WorkingCopy.open(directory, upwards=True):
            here = (self._projects.at(directory), str(directory))
            # The writer's own directory goes first if the writer runs in one of the work's terminals (a worklet). For
            # any other writer, it goes after the work's directories.
            places.insert(0 if by.worklet else len(places), here)
        return places


def _repository_path(anchor: str, folders: Sequence[str]) -> str:
    """Return an anchor's path relative to the top of the repository. Raise if it points outside."""
    path = posixpath.normpath(anchor.strip())
    for folder in sorted((f"{each}/" for each in folders), key=len, reverse=True):
        if path.startswith(folder):
            path = path.removeprefix(folder)
            break
    if path.split("/")[0] in ("", ".", "..", ".git") or len(path) > limits.PATH_CHARACTERS:
        raise BadPath(
            Phrase(
                "card.anchor_outside_repository",
                "The anchor {!r} is not a file or folder inside the project's repository.",
                shorten(anchor),
            ),
            hint="Give its path from the top of the repository, such as src/retry.py.",
        )
    return path


def _unwatched_warning(project: str) -> str:
    if project:
        return Phrase(
            "warning.anchors_without_clone",
            "The anchors cannot be watched: no clone of {} is left. Edit the card from inside one.",
            project,
        )
    return Phrase(
        "warning.anchors_without_project",
        "The anchors are not watched: the card has no git project. Edit it from inside the repository, "
        "or link its top-level folder with `memory.talk project link` and then confirm it.",
    )
