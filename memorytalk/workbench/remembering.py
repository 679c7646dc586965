"""Memories as people and agents make them: in a project, in a work, and on their way to becoming cards."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from memorytalk.actor import Actor
from memorytalk.ids import work_of
from memorytalk.memories.drafts import PROJECT_PREFIX, Draft, InvalidField, instant
from memorytalk.metas.store import Write
from memorytalk.models.memories import Memory, MemoryPage, MemoryType
from memorytalk.models.metas import Meta
from memorytalk.text import fold, printable, shorten, tidy
from memorytalk.workbench.wiring import Workbench

_TTL = re.compile(r"(?P<count>[0-9]{1,9}) ?(?P<unit>[smhdw])")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def remember(
    bench: Workbench,
    content: str,
    *,
    type: MemoryType = "semantic",
    tags: Sequence[str] = (),
    project: str | None = None,
    directory: str | None = None,
    ttl: str = "never",
    shared: bool | None = None,
    by: Actor,
) -> Memory:
    """The project is by default the work's, else the directory's; "" is none. In a work, it is the team's."""
    draft = Draft(
        content=_cleaned(content),
        type=type,
        tags=tags,
        expires_at=expiry(ttl),
        namespace=namespace(bench, _current_project(bench, directory, by) if project is None else project),
        shared=by.work is not None if shared is None else shared,
        work=by.work,
        review="pending" if by.is_agent else None,
    )
    return bench.memories.add(draft, by=by)


def note(bench: Workbench, ref: str, text: str, *, by: Actor) -> Memory:
    work = bench.works.running(ref).id
    draft = Draft(
        content=_cleaned(text),
        type="episodic",
        expires_at=expiry(f"{bench.settings.note_days}d"),
        namespace=namespace(bench, _project_of_work(bench, work, by)),
        shared=True,
        work=work,
        is_note=True,
    )
    return bench.memories.add(draft, by=by)


def edit(bench: Workbench, ref: str, *, by: Actor, **changes: Any) -> Memory:
    """Takes what `remember` does."""
    if "content" in changes:
        changes["content"] = _cleaned(changes["content"])
    if "project" in changes:
        changes["namespace"] = namespace(bench, changes.pop("project"))
    if "ttl" in changes:
        changes["expires_at"] = expiry(changes.pop("ttl"))
    return bench.memories.update(ref, by=by, **changes)


def prune(bench: Workbench, *, days: int, dry_run: bool, by: Actor) -> MemoryPage:
    with bench.memories.db.write():
        unused = bench.memories.unused_since(instant(datetime.now(UTC) - timedelta(days=days)), by=by)
        if not dry_run:
            bench.memories.withdraw(unused)
    return MemoryPage(memories=unused, total=len(unused))


def promote(bench: Workbench, ref: str, path: str, *, body: str | None = None, insist: bool = False, by: Actor) -> Meta:
    memory = bench.memories.get(ref, by=by)
    fields = {"sources": citations(memory)} | ({"tags": memory.tags} if memory.tags else {})
    write = Write(body=body or memory.content, fields=fields, insist=insist)
    card = bench.metas.write(bench.metas.address("card", path), write, create=True, by=by)
    if by.is_agent:  # It may write a card, but that is no review.
        bench.memories.mark(memory.id, card=card.path)
    else:
        bench.memories.mark_promoted(memory.id, card.path)
    kept = "The whole team can read the card, and git does not forget: deleting the memory will not erase it."
    return replace(card, warnings=[*card.warnings, kept])


def citations(memory: Memory) -> list[str]:
    return [f"memory:{memory.id}", *([f"round:{memory.round}"] if memory.round else [])]


def expiry(ttl: str) -> str | None:
    if ttl == "never":
        return None
    try:
        if (given := _TTL.fullmatch(ttl.strip())) and (count := int(given["count"])):
            return instant(datetime.now(UTC) + timedelta(**{_UNITS[given["unit"]]: count}))
    except OverflowError as error:
        raise InvalidField("ttl", "must end before the year 10000, or be `never`") from error
    raise InvalidField("ttl", f"must be like 90s, 30m, 12h, 7d, 2w or `never`, not {shorten(ttl)!r}")


def namespace(bench: Workbench, project: str | None) -> str | None:
    """A known project is spelt its own way. Any other name is taken too: no worklet may have opened there yet."""
    if not (name := (project or "").strip().removeprefix(PROJECT_PREFIX)):
        return None
    return PROJECT_PREFIX + next((each.name for each in bench.projects.all() if fold(each.name) == fold(name)), name)


def usable_directory(bench: Workbench, directory: str | None, by: Actor) -> str | None:
    """Asking for a directory's project registers it, so a tool's key may name only one that is known."""
    is_new = directory and by.proof == "tool" and not bench.projects.is_known(Path(printable(directory)))
    return None if is_new else directory


def _current_project(bench: Workbench, directory: str | None, by: Actor) -> str | None:
    if by.work and (project := _project_of_work(bench, by.work, by)):
        return project
    directory = usable_directory(bench, directory, by)
    return bench.projects.at(Path(printable(directory))) if directory else None


def _project_of_work(bench: Workbench, ref: str, by: Actor) -> str | None:
    """A work may span several. Then the caller's own worklet decides, or else the first by name."""
    work = bench.works.get(ref)
    if by.worklet and work_of(by.worklet) == work.id:
        own: str | None = bench.worklets.record(work.id, by.worklet, closed_too=True).project
        if own:
            return own
    return next(iter(bench.projects.of_work(work, bench.works.ancestors(work))), None)


def _cleaned(text: str) -> str:
    return tidy(text).strip()
