"""Rename a project or merge it into another, updating every card, memory and conversation that names it."""

from dataclasses import dataclass

from memorytalk.base.actor import Actor
from memorytalk.base.names import safe_name
from memorytalk.base.permissions import Permission, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import fold
from memorytalk.base.values.works import Project
from memorytalk.errors import Exists, Invalid
from memorytalk.knowledge.approval.rules import former_names_for
from memorytalk.knowledge.memories.consent import InstructionConsent
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.subjects import project_renamed
from memorytalk.knowledge.sources.learner import Learner
from memorytalk.works.projects import Projects
from memorytalk.works.trace.conversations import Conversations

# Each field that can name a project has one of these words in its name or in its keys. A card whose text has none of
# them need not be parsed.
_TELLTALE_WORDS = ("project", "forbid", "sources")


@dataclass(frozen=True)
class ProjectRenamer:
    _projects: Projects
    _metas: Metas
    _memories: Memories
    _consent: InstructionConsent
    _conversations: Conversations
    _learner: Learner

    def rename(self, name: str, new: str, *, by: Actor) -> Project:
        old = self._projects.get_listed(name)
        if not new or safe_name(new) != new:
            raise Invalid(
                Phrase("project.bad_name", "{!r} cannot name a project.", new),
                hint="Choose one that could name a folder.",
            )
        if any(fold(each.name) == fold(new) for each in self._projects.all() if each != old):
            raise Exists(
                Phrase("project.exists", "There is a project {}.", new),
                hint=f"To make them one, run `memory.talk project merge {old.name} {new}`.",
            )
        return self._move(old, new, by)

    def merge(self, name: str, into: str, *, by: Actor) -> Project:
        return self._move(self._projects.get_listed(name), self._projects.get_listed(into).name, by)

    def _move(self, old: Project, name: str, by: Actor) -> Project:
        """Move everything to the project `name`. The project's row moves last, so a rerun finishes after a crash."""
        require(by, Permission.CHANGE_PROJECTS)
        if old.name == name:
            raise Invalid(
                Phrase("project.same_name", "That is already {}.", name), hint="See `memory.talk project list`."
            )
        self._move_cards(old, name, by)
        self._memories.move_project(old.name, name)
        self._consent.move_project(old.name, name, is_merge=any(each.name == name for each in self._projects.all()))
        self._conversations.move_project(old.name, name)
        with self._learner.moving_project(old.name, name):
            self._projects.absorb(old, name)
        return self._projects.get(name)

    def _move_cards(self, old: Project, new_name: str, by: Actor) -> None:
        """Rewrite each field of a card that names the project. A card that fails validation cannot be rewritten.

        A card with a `forbid` pattern also has the fields `forbid_in` and `former_names`. They are copies of what the
        server knows about the card's projects, so that `check` can find the rule in a clone, under a new or old name.
        """

        def renamed(name: str) -> str:
            return new_name if name == old.name else name

        def renamed_source(source: str) -> str:
            """Rename the project in a source of the form `PROJECT:NAME`, and leave a URL as it is."""
            project, colon, name = source.partition(":")
            return f"{renamed(project)}:{name}" if colon and not name.startswith("//") else source

        def former_names_afterwards(project: str) -> list[str]:
            inherited = [old.name, *self._projects.former_names(old.name)] if project == new_name else []
            return [each for each in {*self._projects.former_names(project), *inherited} if each != project]

        with self._metas.change(by=by, reason=project_renamed(old.name, new_name)) as change:
            for path in self._metas.catalog.cards():
                text = change.base.files(card := Address("card", path)).get("readme.md", "")
                if not any(word in text for word in _TELLTALE_WORDS) or self._metas.catalog.why_unfit(card):
                    continue
                fields = change.document(card).fields
                owners = self._projects.owners_of(path) if fields.get("forbid") else []
                new_fields = {
                    "project": renamed(fields.get("project", "")),
                    "forbid_in": list(dict.fromkeys(map(renamed, owners or fields.get("forbid_in", ())))),
                    "anchored": [each | {"project": renamed(each["project"])} for each in fields.get("anchored", ())],
                    "sources": list(map(renamed_source, fields.get("sources", ()))),
                }
                new_fields["former_names"] = former_names_for(fields | new_fields, former_names_afterwards)
                # An empty value is the same as an absent field.
                changed_fields = {
                    key: value or None
                    for key, value in new_fields.items()
                    if (value or None) != (fields.get(key) or None)
                }
                if changed_fields:
                    change.revise(card, "relink", changed_fields)
