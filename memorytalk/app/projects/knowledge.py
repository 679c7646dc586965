"""Show the metas by project: which projects own each folder, and which rules apply in a project.

The metas are the team's knowledge, stored as Markdown in folders. A rule is a pattern that new code must not match.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

from memorytalk.base.actor import Actor
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import fold
from memorytalk.base.values.metas import TreeView
from memorytalk.base.values.rules import Rule
from memorytalk.errors import NotFound
from memorytalk.knowledge.approval.rules import Rules
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.tree import browse
from memorytalk.works.projects import Projects


@dataclass(frozen=True)
class ProjectKnowledge:
    _metas: Metas
    _projects: Projects
    _rules: Rules

    def tree(self, path: str, **options: Any) -> TreeView:
        """List a folder as `browse` does, and name the projects that own each top-level folder."""
        owners = cache(self._projects.projects_by_folder)

        def projects_of(folder: str) -> list[str]:
            return [] if "/" in folder else owners().get(fold(folder), [])

        return browse(self._metas, path, **options, projects_of=projects_of)

    def rules(self, project: str | None, *, by: Actor) -> list[Rule]:
        """Return the rules that apply in a project, which is by default the caller's."""
        name = self._projects.get(project).name if project else self._projects.of_caller(by)
        if name is None and (by.repository or by.directory):
            raise NotFound(
                Phrase("project.unknown_folder", "This folder belongs to no project that the server knows."),
                hint="Name the project.",
            )
        return self._rules.of(name or "")
