"""`project merge` and `project rename`."""

from dataclasses import dataclass

from memorytalk.base.actor import Actor
from memorytalk.base.names import safe_name
from memorytalk.base.permissions import Permission, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import fold
from memorytalk.base.values.works import Project
from memorytalk.errors import Exists, Invalid
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.sources.learning import Learner
from memorytalk.works.projects import Projects
from memorytalk.works.trace.conversations import Conversations


@dataclass(frozen=True)
class Renaming:
    _projects: Projects
    _metas: Metas
    _memories: Memories
    _conversations: Conversations
    _learner: Learner

    def rename(self, name: str, new: str, *, by: Actor) -> Project:
        old = self._projects.get(name)
        if not new or safe_name(new) != new:
            raise Invalid(Phrase("{!r} cannot name a project.", new), hint="Choose one that could name a folder.")
        if any(fold(each.name) == fold(new) for each in self._projects.all() if each != old):
            raise Exists(
                Phrase("There is a project {}.", new),
                hint=f"To make them one, run `memory.talk project merge {old.name} {new}`.",
            )
        return self._move(old, new, by)

    def merge(self, name: str, into: str, *, by: Actor) -> Project:
        return self._move(self._projects.get(name), self._projects.get(into).name, by)

    def _move(self, old: Project, name: str, by: Actor) -> Project:
        """The project itself goes last, so that after a crash the same command finishes the job."""
        require(by, Permission.CHANGE_PROJECTS)
        if old.name == name:
            raise Invalid(Phrase("That is already {}.", name), hint="See `memory.talk project list`.")
        self._move_cards(old.name, name, by)
        self._memories.move_project(old.name, name)
        self._conversations.move_project(old.name, name)
        self._projects.absorb(old, name)
        self._learner.move_project(old.name, name)
        return self._projects.get(name)

    def _move_cards(self, old: str, new: str, by: Actor) -> None:
        def renamed(name: str) -> str:
            return new if name == old else name

        with self._metas.change(by=by, reason=f"Project {old} is now {new}") as change:
            for (path,) in self._metas.catalog.rows("SELECT path FROM objects WHERE layer = 'card' AND alive"):
                text = change.base.files(card := Address("card", path)).get("readme.md", "")
                if not ("project:" in text or "forbid_in:" in text) or self._metas.catalog.why_unfit(card):
                    continue
                fields = change.document(card).fields
                now = {
                    "project": renamed(fields.get("project", "")),
                    "forbid_in": list(map(renamed, fields.get("forbid_in", ()))),
                    "anchored": [each | {"project": renamed(each["project"])} for each in fields.get("anchored", ())],
                }
                if changed := {key: value for key, value in now.items() if value and value != fields[key]}:
                    change.revise(card, "relink", changed)
