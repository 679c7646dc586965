"""Index works, which are the tasks that a team runs agents on, by their goals.

A dropped (abandoned) work is also recalled, to warn an agent that is about to try the same again.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from memorytalk.base.actor import Actor
from memorytalk.base.text import shorten
from memorytalk.base.values.standing import Standing
from memorytalk.base.values.works import Work
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX
from memorytalk.knowledge.metas.standing import Trust
from memorytalk.knowledge.recall.documents import IndexedText
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.kinds.kind import Entry, Kind, item_for, quoted_lines
from memorytalk.knowledge.recall.scope import DROPPED
from memorytalk.works.projects import Projects
from memorytalk.works.tree import Works


class WorkKind(Kind):
    name, section = "works", "Already tried, or decided against"

    def __init__(self, works: Works, projects: Projects) -> None:
        self._works, self._projects = works, projects

    def changes(self, cursor: int) -> tuple[Iterable[IndexedText], int]:
        works, reached = self._works.changed_since(cursor)
        return (document for work in works for document in self._documents(work)), reached

    def standing(self, match: Match, trust: Trust) -> Standing | None:
        return "dropped" if match.layer == DROPPED else None

    def entry(self, match: Match, trust: Trust, reader: Actor) -> Entry:
        work = self._works.get(match.key)
        because = f"because: {shorten(work.reason, 600)}" if work.reason else "with no reason given"
        lines = [shorten(work.goal, 300), f"Tried and dropped, {because}"]
        text = f"\n{work.id} (dropped on {(work.archived_at or '')[:10]})\n{quoted_lines(lines)}"
        return text, item_for(match, "dropped", id=work.id).titled(lines[0])

    def _documents(self, work: Work) -> Iterator[IndexedText]:
        """Yield two index entries for a work: one for search, and one that warns agents if the work was dropped."""
        yield IndexedText(kind="work", key=work.id, title=work.goal, text=work.reason, status=work.status)
        dropped_warning = IndexedText(
            kind="work", layer=DROPPED, key=work.id, text=work.goal, rev=work.archived_at or ""
        )
        if work.outcome != "dropped":
            yield replace(dropped_warning, removed=True)
            return
        projects = self._projects.of_work(work, self._works.ancestors(work))
        yield replace(dropped_warning, namespace=PROJECT_PREFIX + projects[0] if projects else None)
