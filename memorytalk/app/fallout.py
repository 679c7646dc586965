"""What was built while agents held a version of a card that no longer holds."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from memorytalk.base import limits
from memorytalk.base.actor import Actor
from memorytalk.base.default_branch import DefaultBranch
from memorytalk.base.git import Git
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
from memorytalk.worklets.worktrees.history import commits_since
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.projects import Projects
from memorytalk.works.tree import Works

_LISTED = 30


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
        rows, by_work = (
            {(row["path"], row["sha"]): row for row in history},
            dict[str, list[tuple[Receipt, str | None]]](),
        )
        uses = (use for former in {row["path"] for row in history} for use in self._receipts.uses(former))
        for use in sorted(uses, key=lambda use: use.id):
            if use.work and (row := rows.get((use.items[0].path, use.items[0].rev))):
                then = wording(metas, repository.snapshot(repository.resolve(row["stack"])), row["path"])
                is_outdated = then != now and use.items[0].standing != "superseded"
                by_work.setdefault(use.work, []).append((use, then[1] if then and is_outdated else None))
        self._worktrees.refresh_all(among=by_work)
        works = [told for work, uses in by_work.items() if (told := self._told(self._works.get(work), uses))]
        found = Fallout(card=card.path, now=now[1] if now else "", works=works)
        return replace(found, text="\n".join(_lines(found)))

    def revisit(self, path: str, *, by: Actor) -> Work:
        if not (found := self.of(path)).works:
            raise Conflict("No work was told a version that no longer holds.", hint="There is nothing to revisit.")
        with self._works.changing():
            work = self._works.create(f"Revisit what was built before {found.card} changed", by=by)
            self._works.tell(work.id, found.text[: limits.TEXT_CHARACTERS], by=by)
        return work

    def _told(self, work: Work, uses: list[tuple[Receipt, str | None]]) -> ToldWork | None:
        if not (outdated := [(use, text) for use, text in uses if text is not None]):
            return None
        (first, told), (last, _) = outdated[0], outdated[-1]
        corrected = next((use.ts for use, _ in uses if use.id > last.id), None)
        changes = Changes(files=sorted(self._receipts.edited_since(work.id, first.ts)))
        with suppress(Conflict):  # Its repository may be gone.
            changes = self._worktrees.changes_since(work.id, first.ts) or self._in_clone(work, first.ts, changes.files)
        return ToldWork(
            work=work.id, goal=work.goal, told=told, told_at=first.ts, corrected_at=corrected, changes=changes
        )

    def _in_clone(self, work: Work, moment: str, files: list[str]) -> Changes:
        """Others commit there too, so only the files that its agents edited count."""
        for _, directory in self._projects.directories_of(work.id)[: bool(files)]:
            git = Git(Path(directory))
            commits = commits_since(git, moment, "HEAD", *files)
            default = DefaultBranch(git.folder).commit
            is_clean = not {file for _, file in git.status()}.intersection(files)
            landed = bool(commits and default and is_clean and git.is_ancestor(commits[-1].id, default))
            return Changes(files=files, commits=commits, landed=landed)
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
