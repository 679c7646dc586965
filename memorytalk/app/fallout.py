"""What was built while agents held a version of a card that no longer holds."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from memorytalk.base import limits
from memorytalk.base.actor import Actor
from memorytalk.base.default_branch import DefaultBranch
from memorytalk.base.quoting import inline, quoted
from memorytalk.base.text import shorten
from memorytalk.base.values.agents import Receipt
from memorytalk.base.values.fallout import Changes, Fallout, ToldWork
from memorytalk.base.values.works import Work
from memorytalk.errors import Conflict
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.briefing.versions import wording
from memorytalk.knowledge.metas.change import not_found
from memorytalk.knowledge.metas.store import Metas
from memorytalk.worklets.worktrees.shared_checkout import SharedCheckout
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.projects import Projects
from memorytalk.works.tree import Works

_LISTED = 30
# A time that a work was given the card, with the text that it got if that no longer holds.
_Use = tuple[Receipt, str | None]


@dataclass(frozen=True)
class Fallouts:
    _metas: Metas
    _receipts: Receipts
    _works: Works
    _worktrees: Worktrees
    _projects: Projects

    def of(self, path: str) -> Fallout:
        metas, repository = self._metas, self._metas.repository
        card = metas.catalog.moved_to(metas.address("card", path))
        if not (history := metas.catalog.history(card)):
            raise not_found(card)
        successor = metas.trust().successors.get(card.path)
        now = wording(metas, repository.head, successor or card.path)
        versions = {(row["path"], row["sha"]): row["stack"] for row in history}

        @cache
        def outdated_text(path: str, stack: str) -> str | None:
            then = wording(metas, repository.snapshot(repository.resolve(stack)), path)
            return then[1] if then and then != now else None

        by_work: dict[str, list[_Use]] = {}
        uses = (use for former in {path for path, _ in versions} for use in self._receipts.uses(former))
        for use in sorted(uses, key=lambda use: use.id):
            if use.work and (stack := versions.get(((item := use.items[0]).path, item.rev))):
                text = None if item.standing == "superseded" else outdated_text(item.path, stack)
                by_work.setdefault(use.work, []).append((use, text))
        works = list(self._told(by_work))
        found = Fallout(card=card.path, now=now[1] if now else "", works=works)
        return replace(found, text="\n".join(_lines(found)))

    def revisit(self, path: str, *, by: Actor) -> Work:
        if not (found := self.of(path)).works:
            raise Conflict("No work was told a version that no longer holds.", hint="There is nothing to revisit.")
        with self._works.changing():
            work = self._works.create(f"Revisit what was built before {found.card} changed", by=by)
            self._works.tell(work.id, found.text[: limits.TEXT_CHARACTERS], by=by)
        return work

    def _told(self, by_work: dict[str, list[_Use]]) -> Iterator[ToldWork]:
        outdated = {work: [(use, text) for use, text in uses if text is not None] for work, uses in by_work.items()}
        outdated = {work: uses for work, uses in outdated.items() if uses}
        self._worktrees.refresh_all(among=outdated)
        earliest = min((uses[0][0].ts for uses in outdated.values()), default="")

        @cache
        def checkout(directory: str) -> SharedCheckout:
            return SharedCheckout(Path(directory), DefaultBranch(Path(directory)).commit, earliest)

        for work, uses in outdated.items():
            (first, told), (last, _) = uses[0], uses[-1]
            yield ToldWork(
                work=work,
                goal=self._works.get(work).goal,
                told=told,
                told_at=first.ts,
                corrected_at=next((use.ts for use, _ in by_work[work] if use.id > last.id), None),
                changes=self._worktrees.changes_since(work, first.ts) or self._in_clone(work, first.ts, checkout),
            )

    def _in_clone(self, work: str, moment: str, checkout: Callable[[str], SharedCheckout]) -> Changes:
        files = sorted(self._receipts.edited_since(work, moment))
        for _, directory in self._projects.directories_of(work)[:1] if files else ():
            with suppress(Conflict):  # Its repository may be gone.
                return checkout(directory).changes_to(files, moment)
        return Changes(files=files)


def _lines(found: Fallout) -> Iterator[str]:
    yield f"# Fallout of {inline(found.card)}\n"
    yield f"What holds now:\n\n{quoted(shorten(found.now, 600))}" if found.now else "The card has been deleted."
    if not found.works:
        yield "\nNo work was told a version that no longer holds."
    for told in found.works:
        changes = told.changes
        yield f"\n## {inline(shorten(told.goal, 100))} ({told.work})\n"
        corrected = f"corrected on {told.corrected_at}" if told.corrected_at else "not corrected"
        yield f"It was told this on {told.told_at}, and {corrected}:"
        yield f"\n{quoted(shorten(told.told, 300))}\n"
        landed = "have landed" if changes.landed else "have not landed"
        yield f"Afterwards it made these changes, which {landed}:\n" if changes.files else "No later change is known."
        yield from (f"- {inline(file)}" for file in changes.files[:_LISTED])
        yield from (f"- commit {commit.id}: {inline(commit.subject)}" for commit in changes.commits[:_LISTED])
