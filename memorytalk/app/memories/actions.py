"""Create, edit and prune memories, and promote them to cards. This also decides a memory's project and work.

A memory is something that was noticed but not agreed on, and a card is a statement that the team has agreed on. An
instruction is a memory that quotes what a person told an agent to do. A work is one task.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from memorytalk.app.memories.cards import card_body, card_fields, default_path
from memorytalk.base.actor import Actor
from memorytalk.base.clock import instant
from memorytalk.base.ids import work_of
from memorytalk.base.permissions import Permission, may, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.repositories import is_local_path, top_of
from memorytalk.base.settings import Settings
from memorytalk.base.text import fold, printable, shorten, tidy
from memorytalk.base.values.memories import Memory, MemoryPage, MemoryType, Remembered
from memorytalk.base.values.metas import Meta
from memorytalk.errors import Conflict
from memorytalk.knowledge.instructions.claims import Claim, Claims
from memorytalk.knowledge.instructions.similar import SimilarKnowledge
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX, Draft, InvalidField
from memorytalk.knowledge.memories.edit_checks import check_base
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas, Write
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.works.projects import Projects
from memorytalk.works.tree import Works

_TTL = re.compile(r"(?P<count>[0-9]{1,9}) ?(?P<unit>[smhdw])")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@dataclass(frozen=True)
class MemoryActions:
    _memories: Memories
    _works: Works
    _settings: Settings
    _metas: Metas
    _projects: Projects
    _worklets: Worklets
    _claims: Claims
    _similar: SimilarKnowledge

    def remember(
        self,
        content: str,
        *,
        type: MemoryType = "semantic",
        tags: Sequence[str] = (),
        project: str | None = None,
        directory: str | None = None,
        ttl: str = "never",
        shared: bool | None = None,
        quote: str | None = None,
        paths: Sequence[str] = (),
        replaces: str | None = None,
        by: Actor,
    ) -> Remembered:
        """Store a memory. It is stored as an instruction if `quote` has words that the person really typed.

        `project` defaults to the project of the caller's work, or else of `directory`. An empty string means no
        project. In a work, the memory is shared with the team by default.
        """
        draft = Draft(
            content=_cleaned(content),
            type=type,
            tags=tags,
            expires_at=expiry(ttl),
            namespace=self.namespace(self._current_project(directory, by) if project is None else project),
            shared=by.work is not None if shared is None else shared,
            work=by.work,
            review="kept" if may(by, Permission.SETTLE) else "pending",
            paths=[_relative_to_repository(path, directory) for path in paths],
        )
        claim = Claim(quote=quote or "", replaces=replaces or None, shared=shared, has_default_project=project is None)
        memory, remarks = self._claims.store(draft, claim, by=by)
        # Searching for similar items is slower than the write, so it is skipped for a script's plain memories.
        wants_similar = by.through_agent or quote or paths or replaces
        similar = self._similar.to(memory, by=by) if wants_similar else []
        return Remembered(**vars(memory), remarks=remarks, similar=similar)

    def note(self, ref: str, text: str, *, by: Actor) -> Memory:
        """Add a note to a running work. It is shared with the team, and expires."""
        work = self._works.running(ref).id
        draft = Draft(
            content=_cleaned(text),
            type="episodic",
            expires_at=expiry(f"{self._settings.note_days}d"),
            namespace=self.namespace(self._project_of_work(work, by)),
            shared=True,
            work=work,
            is_note=True,
        )
        return self._memories.add(draft, by=by)

    def edit(self, ref: str, *, by: Actor, **changes: Any) -> Memory:
        """Change a memory's fields. `content`, `project` and `ttl` are given in the same form as to `remember`."""
        if "content" in changes:
            changes["content"] = _cleaned(changes["content"])
        if "project" in changes:
            changes["namespace"] = self.namespace(changes.pop("project"))
        if "ttl" in changes:
            changes["expires_at"] = expiry(changes.pop("ttl"))
        return self._memories.update(ref, by=by, **changes)

    def prune(self, *, days: int, dry_run: bool, by: Actor) -> MemoryPage:
        """Erase the memories that have not been used for `days` days, and return them. A dry run only lists them."""
        with self._memories.db.write():
            unused = self._memories.unused_since(instant(datetime.now(UTC) - timedelta(days=days)), by=by)
            if not dry_run:
                self._memories.withdraw(unused)
        return MemoryPage(memories=unused, total=len(unused))

    def promote(
        self,
        ref: str,
        path: str | None = None,
        *,
        body: str | None = None,
        forbid: Sequence[str] = (),
        paths: Sequence[str] | None = None,
        base_rev: str | None = None,
        insist: bool = False,
        by: Actor,
    ) -> Meta:
        """Write a card from a memory.

        `forbid` gives the card a rule: patterns that new code in `paths` must not match.
        """
        with self._metas.repository.writer:
            memory = self._memories.get(ref, by=by)
            self._check_promotable(memory, base_rev, by)
            text = body or memory.content
            address = self._metas.address("card", path or default_path(memory, text, self._projects))
            # A card outside every project's folder is team-wide, unless it names a project. So it names the memory's
            # project if it is an instruction or a rule, or if the caller did not choose its path.
            needs_project = (memory.is_instruction or forbid or not path) and not self._projects.owners_of(address.path)
            fields = card_fields(memory, forbid=forbid, paths=paths, project=memory.project if needs_project else None)
            write = Write(body=card_body(memory, text), fields={"sources": citations(memory), **fields}, insist=insist)
            card = self._metas.write(address, write, create=True, by=by)
            if may(by, Permission.REVIEW):
                self._memories.mark_promoted(memory.id, card.path)
            else:  # An agent may write a card, but the memory then still needs a person's review.
                self._memories.mark(memory.id, card=card.path)
        permanence_warning = Phrase(
            "warning.card_is_permanent",
            "The whole team can read the card, and git does not forget: deleting the memory will not erase it.",
        )
        dispute_warnings = (
            [Phrase("warning.still_disputed", "The issue {!r} disputes it, and is still to be decided.", memory.issue)]
            if memory.issue
            else []
        )
        return replace(card, warnings=[*card.warnings, *dispute_warnings, permanence_warning])

    def follow_moved_cards(self) -> None:
        """Update the memories that refer to a card which has since been moved."""
        head = self._metas.repository.head
        catalog = self._metas.catalog
        self._memories.follow_cards(
            lambda path: path if head.has(card := Address("card", path)) else catalog.moved_to(card).path
        )

    def _check_promotable(self, memory: Memory, base_rev: str | None, by: Actor) -> None:
        check_base(memory, base_rev)
        if memory.is_instruction:
            require(by, Permission.SETTLE)  # An agent's unreviewed card would take the place of a person's words.
            if memory.replaced_by:
                raise Conflict(
                    Phrase(
                        "memory.instruction_replaced",
                        "The instruction {} was replaced by {}.",
                        memory.id,
                        memory.replaced_by,
                    ),
                    hint="Make a card of the newer one.",
                )
        if memory.card and self._metas.repository.head.has(self._metas.catalog.moved_to(Address("card", memory.card))):
            raise Conflict(
                Phrase("memory.already_a_card", "Memory {} is already the card {!r}.", memory.id, memory.card),
                hint="Edit that card instead.",
            )

    def namespace(self, project: str | None) -> str | None:
        """Return a project's namespace, in the project's own letter case if it is known.

        An unknown name is accepted too, since it may be a project in which no agent has run yet.
        """
        if not (name := (project or "").strip().removeprefix(PROJECT_PREFIX)):
            return None
        return PROJECT_PREFIX + next(
            (each.name for each in self._projects.all() if fold(each.name) == fold(name)), name
        )

    def usable_directory(self, directory: str | None, by: Actor) -> str | None:
        """Return the directory if the caller may look up its project, and otherwise None.

        Looking up an unknown directory registers it as a new project. So a caller who may not add projects, such as an
        application with a restricted key, can use only a directory that is already known.
        """
        if not directory or not is_local_path(directory):
            return None
        is_usable = may(by, Permission.ADD_PROJECTS) or self._projects.is_known(Path(printable(directory)))
        return directory if is_usable else None

    def _current_project(self, directory: str | None, by: Actor) -> str | None:
        if by.work and (project := self._project_of_work(by.work, by)):
            return project
        directory = self.usable_directory(directory, by)
        if directory:
            return self._projects.at(Path(printable(directory)))
        return self._projects.of_caller(by) if by.repository else None

    def _project_of_work(self, ref: str, by: Actor) -> str | None:
        """Return a work's project. If it has several, prefer that of the caller's worklet, then the first by name."""
        work = self._works.get(ref)
        if by.worklet and work_of(by.worklet) == work.id:
            worklet_project: str | None = self._worklets.record(work.id, by.worklet, closed_too=True).project
            if worklet_project:
                return worklet_project
        return next(iter(self._projects.of_work(work, self._works.ancestors(work))), None)


def citations(memory: Memory) -> list[str]:
    return [f"memory:{memory.id}", *([f"round:{memory.round}"] if memory.round else [])]


def expiry(ttl: str) -> str | None:
    """Return the time at which a lifetime such as `7d` ends, or None for `never`."""
    if ttl == "never":
        return None
    try:
        if (match := _TTL.fullmatch(ttl.strip())) and (count := int(match["count"])):
            return instant(datetime.now(UTC) + timedelta(**{_UNITS[match["unit"]]: count}))
    except OverflowError as error:
        raise InvalidField(
            "ttl", Phrase("memory_field.ttl_too_long", "must end before the year 10000, or be `never`")
        ) from error
    raise InvalidField(
        "ttl", Phrase("memory_field.ttl", "must be like 90s, 30m, 12h, 7d, 2w or `never`, not {!r}", shorten(ttl))
    )


def _relative_to_repository(path: str, directory: str | None) -> str:
    """Strip the repository's folder from an absolute path, since patterns are matched from its top."""
    top = top_of(Path(printable(directory))) if directory and is_local_path(directory) else None
    return path.removeprefix(str(top)) if top and path.startswith(f"{top}/") else path


def _cleaned(text: str) -> str:
    return tidy(text).strip()
