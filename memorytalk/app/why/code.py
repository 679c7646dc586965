"""Gather the story of a file, some lines or a commit: git's answer, with related records, cards and instructions.

A record is a decision document that a commit cites. A card is a statement in the team's knowledge, and an instruction
is something that a person told agents to do.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, zip_longest

from memorytalk.app.projects.sources import Sources
from memorytalk.app.why.clones import Clones
from memorytalk.app.why.code_text import render_code_story
from memorytalk.app.why.origins import Origins
from memorytalk.base.actor import Actor
from memorytalk.base.history.questions import MOST_FILES, MOST_PARTS, MOST_RECORDS, LocalBlame
from memorytalk.base.permissions import Permission, may, require
from memorytalk.base.text import shorten
from memorytalk.base.values.blame import Authorship, Blame
from memorytalk.base.values.code_stories import CitedRecord, CodePart, CodeStory, FileNote
from memorytalk.base.values.origins import Written
from memorytalk.errors import NotFound
from memorytalk.knowledge.briefing.instructions import Instructions
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas
from memorytalk.works.projects import Projects
from memorytalk.works.tree import Works

_MOST_NOTES, _NOTE_CHARACTERS = 10, 400


@dataclass(frozen=True)
class CodeStories:
    _clones: Clones
    _origins: Origins
    _sources: Sources
    _metas: Metas
    _instructions: Instructions
    _memories: Memories
    _projects: Projects
    _works: Works

    def why(self, target: str, *, project: str | None = None, by: Actor) -> CodeStory:
        """Return the story of a file, lines or a commit, read from a clone on the server's machine."""
        return self._story(*self._clones.read(target, project, by), by)

    def why_in_work(self, target: str, work: str, *, before: bool = False, by: Actor) -> CodeStory:
        require(by, Permission.READ_WORKS)
        return self._story(*self._clones.read_work(target, self._works.get(work).id, before=before), by)

    def complete(self, local: LocalBlame, *, by: Actor) -> CodeStory:
        """Build the story from a blame that the caller ran in its own clone. No path in it is opened on the server."""
        return self._story(self._clones.project_of(local.repository, by), local.blame, by)

    def _story(self, project: str | None, blame: Blame, by: Actor) -> CodeStory:
        files = [blame.file] if blame.file else blame.files[:MOST_FILES]
        parts = islice(zip_longest(blame.parts, blame.evidence), MOST_PARTS)
        story = CodeStory(
            project=project,
            file=blame.file,
            first=blame.first,
            last=blame.last,
            files=blame.files,
            parts=[self._part(project, authorship, evidence, by) for authorship, evidence in parts if authorship],
            more=blame.more,
            notes=[*islice(self._cards(project, files), _MOST_NOTES), *self._instructions_for(project, files, by)],
        )
        return replace(story, text=render_code_story(story))

    def _part(self, project: str | None, authorship: Authorship, evidence: Written | None, by: Actor) -> CodePart:
        records = [self._record(project, path, by) for path in authorship.records[:MOST_RECORDS]]
        origins = self._origins.of(project, evidence, by=by) if evidence else []
        return CodePart(written=authorship, records=records, origins=origins)

    def _record(self, project: str | None, path: str, by: Actor) -> CitedRecord:
        with suppress(NotFound):
            if project and (found := self._sources.read(f"{project}:{path}", by=by)).kind == "document":
                return CitedRecord(path=path, source=found.id, title=found.title, standing=found.standing)
        return CitedRecord(path=path)

    def _cards(self, project: str | None, files: Sequence[str]) -> Iterator[FileNote]:
        for path in dict.fromkeys(card for file in files for card in self._metas.catalog.cards_about(file)):
            if (owners := self._projects.owners_of(path)) and project not in owners:
                continue
            card = self._metas.read(Address("card", path))
            if card.standing:
                text = shorten(card.body or card.title, _NOTE_CHARACTERS)
                yield FileNote(kind="card", id=path, text=text, standing=card.standing)

    def _instructions_for(self, project: str | None, files: Sequence[str], by: Actor) -> list[FileNote]:
        audience = Audience(user=by.private_owner, projects=[project or ""])
        ids = [each.id for each in self._instructions.about(files, audience)][:_MOST_NOTES]
        return [
            FileNote(
                kind="instruction",
                id=each.id,
                text=each.content,
                standing=each.standing,
                by=each.owner,
                quote=each.quote if may(by, Permission.READ_WORKS) else None,
            )
            for each in self._memories.by_ids(ids, by=by).values()
        ]
