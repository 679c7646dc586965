"""Build a brief on request, for a work or a query, from only the items that the caller may see.

A brief is the text that an agent is given from the team's memory, and a receipt records the items in it. A work is one
task.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from memorytalk.app.works.inboxes import Inboxes
from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, may
from memorytalk.base.phrases import Phrase
from memorytalk.base.repositories import is_local_path, top_of
from memorytalk.base.text import printable
from memorytalk.base.values.metas import Meta
from memorytalk.base.values.recall import Brief, BriefItem
from memorytalk.base.values.sources import SourceText
from memorytalk.knowledge.briefing.fetches import Fetches
from memorytalk.knowledge.briefing.history_notes import Findings, HistoryNotes
from memorytalk.knowledge.briefing.query_briefs import QueryBriefs
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.briefing.start_briefs import StartBriefs
from memorytalk.knowledge.sources.removed_code import RemovedCode
from memorytalk.works.projects import Projects
from memorytalk.works.tree import Works

# A receipt has this in place of a passage's id when the whole document was read.
_WHOLE = "whole"


@dataclass(frozen=True)
class BriefRequests:
    _inboxes: Inboxes
    _start_briefs: StartBriefs
    _query_briefs: QueryBriefs
    _works: Works
    _projects: Projects
    _fetches: Fetches
    _removed: RemovedCode
    _notes: HistoryNotes

    def for_work(self, ref: str, *, tags: Collection[str] = (), by: Actor | None = None, **options: Any) -> Brief:
        """Return a work's brief. It includes the caller's private memories, unless the team could read along."""
        self._inboxes.deliver()
        audience = Audience(user=by.private_owner if by else None, tags=tags)
        return self._start_briefs.for_work(self._works.get(ref), audience, **options)

    def for_query(
        self, query: str, *, directory: str | None, tags: Collection[str] = (), by: Actor, **options: Any
    ) -> Brief:
        """Return a brief for a query, with a receipt if an agent asked for it.

        It draws on the projects of the caller's work, or else on the project of their repository or directory.
        """
        projects: list[str] = []
        checkout = None
        if by.work:
            work = self._works.get(by.work)
            projects = self._projects.of_work(work, self._works.ancestors(work))
        elif by.repository and not directory:
            projects = list(filter(None, [self._projects.of_caller(by)]))
        elif directory and is_local_path(directory):
            caller_in_directory = replace(by, worklet=None, repository=None, directory=printable(directory))
            projects = list(filter(None, [self._projects.of_caller(caller_in_directory)]))
            checkout = top_of(Path(printable(directory)))
        brief = self._query_briefs.for_query(
            query,
            Audience(
                user=by.private_owner,
                projects=projects,
                tags=tags,
                work=by.work,
                sees_works=may(by, Permission.READ_WORKS),
            ),
            # Findings from git's history have no tags, so a tag filter excludes them all.
            history_warnings=[] if tags else self._history(query, projects, checkout),
            **options,
        )
        self._fetches.record(query, brief.text, brief.items, by=by)
        return brief

    def preview(self, project: str, prompt: str, files: Sequence[str], *, by: Actor) -> Brief:
        """Return what a new agent in the project would be given for a prompt, and then on touching these files."""
        audience = Audience(user=by.private_owner, projects=[self._projects.get(project).name], work=by.visible_in_work)
        return self._query_briefs.for_query(
            prompt, audience, files=files, history_warnings=self._history(prompt, audience.projects)
        )

    def _history(self, prompt: str, projects: Collection[str], checkout: Path | None = None) -> list[Brief]:
        found = (Findings(each, self._removed.in_query(each, prompt, checkout), in_prompt=True) for each in projects)
        return [self._notes.brief(findings) for findings in found if findings.found]

    def note_read(self, asked: str, read: Meta | SourceText, *, by: Actor) -> None:
        """Record that an agent has read a card or a document, so that it gets a correction if that changes."""
        if isinstance(read, SourceText):
            item = BriefItem(
                kind="passage",
                path=read.id,
                id=_WHOLE,
                rev=read.version,
                standing=read.standing,
                shown="full",
                why=Phrase("reason.read", "read"),
            )
            self._fetches.record(asked, read.text, [item] if read.kind == "document" else [], by=by)
        elif read.layer == "card" and read.standing:
            item = BriefItem(
                kind="card",
                path=read.path,
                rev=read.rev,
                standing=read.standing,
                shown="full",
                why=Phrase("reason.read", "read"),
            )
            self._fetches.record(asked, read.body or "", [item], by=by)
