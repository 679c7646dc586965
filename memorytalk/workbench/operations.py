"""What takes more than one part of the core. Anything else is a call on that part."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from memorytalk.actor import Actor
from memorytalk.clock import timestamp
from memorytalk.metas import history, managers
from memorytalk.models.metas import Manager
from memorytalk.models.recall import Brief
from memorytalk.models.users import UserProfile, UserView
from memorytalk.models.works import InboxItem, Managed, ManagedFolder, UpdatedWork, Work, WorkMerge, WorkTrace
from memorytalk.recall.selection import Audience
from memorytalk.text import printable
from memorytalk.trace.otlp import to_otlp
from memorytalk.workbench.wiring import Workbench
from memorytalk.works.repositories import identify


def create_work(
    bench: Workbench, goal: str, *, parent: str | None = None, after: Sequence[str] = (), by: Actor
) -> Work:
    with bench.works.changing():
        work = bench.works.create(goal, parent=parent, by=by)
        bench.dependencies.replace(work.id, after)
    return bench.works.get(work.id)


def update_work(
    bench: Workbench,
    ref: str,
    *,
    answer: str | None = None,
    after: Sequence[str] | None = None,
    by: Actor,
    **changes: Any,
) -> UpdatedWork:
    """Archiving sends the work's last answer to its manager, and ends its worklets. Its children go on.

    An agent ends only agents, since someone may be at work in a shell there.
    """
    _deliver_news(bench)  # What was committed while the work ran is still its news.
    archiving = bool(changes.get("outcome")) or changes.get("status") == "archived"
    if answer is None and archiving:
        answer = bench.conversations.last_answer(bench.works.get(ref).id)
    with bench.works.changing():
        old = bench.works.get(ref)
        if after is not None:
            bench.dependencies.replace(old.id, after)
        work = bench.works.update(old.id, answer=answer, by=by, **changes)
        if work.outcome == "dropped" and old.outcome != "dropped":
            bench.dependencies.report_dropped(work.id, by=by)
    bench.worklets.end_archived(work.id, agents_only=by.is_agent or not archiving)
    if work.status != "archived":
        return UpdatedWork(**vars(work))
    kept = bench.worktrees.tidy(work.id)
    # An archived ancestor's worktree may have been kept only because this work ran in it.
    for ancestor in bench.works.ancestors(work):
        if ancestor.status == "archived":
            bench.worktrees.tidy(ancestor.id)
    return UpdatedWork(**vars(work), kept=kept)


def merge_work(bench: Workbench, ref: str, *, insist: bool = False, rev: str | None = None, by: Actor) -> WorkMerge:
    emails = {user.name: user.email for user in bench.accounts.all()}
    return bench.worktrees.merge(
        ref, insist=insist, rev=rev, person=lambda name: Actor(name, emails.get(name, "")), by=by
    )


def read_inbox(bench: Workbench, work: str | None, **page: Any) -> list[InboxItem]:
    _deliver_news(bench)
    return bench.inbox.items(work, **page)


def acknowledge(bench: Workbench, work: str | None, ids: Collection[int] | None) -> int:
    _deliver_news(bench)
    return bench.inbox.acknowledge(work, ids)


def set_meta_manager(bench: Workbench, path: str, work: str | None, *, reason: str, by: Actor) -> Manager:
    work = bench.works.running(work).id if work else None
    return managers.set_manager(bench.metas, path, work, reason=reason, by=by)


def managed(bench: Workbench, ref: str | None, *, limit: int, before: int | None) -> Managed:
    """One work's folders; or every managed folder, and the changes that reached no work."""
    work = bench.works.get(ref).id if ref else None
    folders = [
        ManagedFolder(path=manager.path, work=manager.work, status=bench.works.status_of(manager.work) or "unknown")
        for manager in managers.managed_folders(bench.metas)
        if manager.work and work in (None, manager.work)
    ]
    latest = {"unread": True, "limit": limit, "before": 2**62 if before is None else before}
    return Managed(folders=folders, unmanaged=[] if work else read_inbox(bench, None, **latest))


def work_brief(
    bench: Workbench, ref: str, *, tags: Collection[str] = (), by: Actor | None = None, **options: Any
) -> Brief:
    """With the asker's own private memories, unless a team would overhear them."""
    _deliver_news(bench)
    audience = Audience(user=by.private_owner if by else None, tags=tags)
    return bench.briefs.for_work(bench.works.get(ref), audience, **options)


def recall(
    bench: Workbench, query: str, *, directory: str | None, tags: Collection[str] = (), by: Actor, **options: Any
) -> Brief:
    """Within the projects of the asker's work; else of their directory, if that is a repository or a known project."""
    projects: list[str] = []
    if by.work:
        work = bench.works.get(by.work)
        projects = bench.projects.of_work(work, bench.works.ancestors(work))
    elif directory and (identify(path := Path(printable(directory))).git or bench.projects.is_known(path)):
        projects = [bench.projects.at(path)]
    return bench.briefs.for_query(
        query,
        Audience(user=by.private_owner, projects=projects, tags=tags, work=by.work, sees_works=by.proof != "tool"),
        **options,
    )


def read_trace(bench: Workbench, ref: str, *, subtree: bool, worklet: str | None, after: int, limit: int) -> WorkTrace:
    work = bench.works.get(ref)
    works = bench.works.subtree(work.id) if subtree else [work.id]
    worklet = bench.worklets.record(work.id, worklet, closed_too=True).id if worklet else None
    spans, points = bench.trace.read(works, worklet=worklet, after=after, limit=limit)
    return to_otlp(bench.works.root_of(work).id, spans, points, after=after)


def profile(bench: Workbench, name: str) -> UserProfile:
    user = bench.accounts.get(name)
    created, touched = bench.works.created_by(user.name), bench.trace.touched_by(user.name)
    commit_count, commits = history.commits_by(bench.metas, user.name, limit=20)
    times = [timestamp(at / 1e9) for at in touched.values()] + [commit.date for commit in commits]
    return UserProfile(
        **vars(user),
        works_created=len(created),
        works_touched=len(touched),
        commits=commit_count,
        active_works=bench.works.viewers.viewed_by(user.name),
        last_seen=max(times, default=""),
        works_created_ids=created[-100:],
        works_touched_ids=sorted(touched, key=touched.__getitem__)[-100:],
        recent_commits=commits,
    )


def people(bench: Workbench) -> list[UserView]:
    """The most recently active first."""
    profiles: list[UserView] = [profile(bench, user.name) for user in bench.accounts.all()]
    return sorted(profiles, key=lambda user: user.last_seen, reverse=True)


def _deliver_news(bench: Workbench) -> None:
    bench.routing.catch_up()
    bench.corrections.catch_up()
