"""Create, find, move, claim and archive works, and report their changes to their managers.

A work is one of the team's tasks, and works form trees. A work's manager is the work whose inbox receives news of it. A
work is running until it is archived, and its outcome then says whether it was done or dropped.
"""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any

import sqlalchemy as sa

from memorytalk.base import limits
from memorytalk.base.actor import Actor
from memorytalk.base.background import Signal
from memorytalk.base.clock import timestamp
from memorytalk.base.forge_text import stated_goal
from memorytalk.base.ids import resolve_id
from memorytalk.base.phrases import Phrase
from memorytalk.base.sql import Database
from memorytalk.base.stored_phrases import with_phrase
from memorytalk.base.text import checked, printable, shorten
from memorytalk.base.values.works import ForgeIssue, InboxItem, Outcome, Work, WorkNode, WorkStatus
from memorytalk.errors import Conflict, Invalid
from memorytalk.works import changes
from memorytalk.works.inbox import Inbox, News
from memorytalk.works.spans import WorkSpans
from memorytalk.works.stages import CHANGE_COLUMNS, change_fields
from memorytalk.works.tables import columns, dependencies, launches, works, worktrees
from memorytalk.works.trace.store import Place, Trace
from memorytalk.works.viewers import Presence

# These fields of a `Work` are copied unchanged from a row of `_WORKS`.
_STORED = [field.name for field in fields(Work) if field.name in works.c] + ["queued"]
# A longer reference to a work is cut to this length before it is looked up.
_REF_CHARACTERS = 100
# A reference that matches several works is refused, and the error lists this many of them.
_MATCHES_SHOWN = 5
_MOST_GOAL_MATCHES = 50

_earlier = works.alias()
# `_AFTER` selects the ids of a work's dependencies, joined by spaces. The next two queries narrow that list down.
_AFTER = sa.select(sa.func.aggregate_strings(dependencies.c.after, " ")).where(dependencies.c.work == works.c.id)
# A work waits on each dependency that is not done. A dependency that was archived with no outcome counts as done.
_WAITING_ON = _AFTER.where(
    _earlier.c.id == dependencies.c.after, (_earlier.c.status == "running") | (_earlier.c.outcome == "dropped")
).scalar_subquery()
_WAITING_ON_DROPPED = _AFTER.where(_earlier.c.id == dependencies.c.after, _earlier.c.outcome == "dropped")
_WORKS = sa.select(
    works,
    _AFTER.label("after"),
    _WAITING_ON.label("waiting_on"),
    _WAITING_ON_DROPPED.label("waiting_on_dropped"),
    sa.select(launches.c.uri).where(launches.c.work == works.c.id).label("queued"),
    *CHANGE_COLUMNS,
)
# These queries are built once, because building one takes longer than running it.
_BY_ID = _WORKS.where(works.c.id == sa.bindparam("work"))
_STATUS = sa.select(works.c.status).where(works.c.id == sa.bindparam("work"))
_MANAGER = sa.select(sa.func.coalesce(works.c.manager, works.c.parent)).where(works.c.id == sa.bindparam("work"))
_LAST_REVISION = sa.select(sa.func.coalesce(sa.func.max(works.c.revision), 0))
_CHANGED_SINCE = _WORKS.where(works.c.revision > sa.bindparam("since")).order_by(works.c.revision)
_NOT_DONE = sa.select(works.c.id).where((works.c.status == "running") | (works.c.outcome == "dropped"))
_READY = (works.c.status == "running") & works.c.claimed_by.is_(None) & _WAITING_ON.is_(None)


def new_work_id() -> str:
    return f"work_{time.strftime('%Y%m%d%H%M%S', time.gmtime())}{secrets.token_hex(4)}"


class Works:
    def __init__(self, db: Database, inbox: Inbox, trace: Trace) -> None:
        self._db, self._inbox, self._trace = db, inbox, trace
        self.viewers = Presence()
        self.spans = WorkSpans(db, trace)
        self.changed = Signal()
        # These are memoized because every search and every prompt needs them.
        self._not_done = db.memoized(lambda: frozenset(row.id for row in db.rows(_NOT_DONE)), works)
        self._last_revision = db.memoized(lambda: db.value(_LAST_REVISION), works)

    def get(self, ref: str) -> Work:
        """Find a work by its id, by a unique prefix or suffix of its id, or by words of its goal."""
        ref = printable(ref[:_REF_CHARACTERS])
        if (row := self._db.row(_BY_ID, work=ref)) is None:
            is_partial_match = works.c.id.startswith(ref, autoescape=True) | works.c.id.endswith(ref, autoescape=True)
            query = _WORKS.where(is_partial_match).limit(_MATCHES_SHOWN + 1)
            id_matches = {row.id: row for row in self._db.rows(query)}
            # Goals are searched only if no id matches. If no goal matches either, `resolve_id` raises `NotFound`. It
            # also raises if several ids match.
            if id_matches or (row := self._with_goal(ref)) is None:
                row = id_matches[
                    resolve_id(ref, id_matches, Phrase("noun.work", "work"), hint="See `memory.talk work list --all`.")
                ]
        return Work(**self._values(row))

    def _with_goal(self, words: str) -> Any:
        """Return the row of the work whose goal contains these words, or None. Raise if several works match.

        A running work is preferred to an archived one, and an exact match to a partial one.
        """
        conditions = [works.c.goal.icontains(word, autoescape=True) for word in words.split()]
        # Running works sort first, and then short goals, so that the limit does not cut off an exact match.
        query = _WORKS.where(*conditions).order_by(works.c.status.desc(), sa.func.length(works.c.goal))
        rows = self._db.rows(query.limit(_MOST_GOAL_MATCHES)) if conditions else []
        rows = [row for row in rows if row.status == "running"] or rows
        rows = [row for row in rows if row.goal.casefold() == words.casefold()] or rows
        if len(rows) > 1:
            examples = "; ".join(f"{row.id} ({shorten(row.goal, 40)})" for row in rows[:_MATCHES_SHOWN])
            raise Invalid(
                Phrase("id.ambiguous", "{!r} is ambiguous: it matches {}.", words, examples),
                hint="Give more words, or the id.",
            )
        return next(iter(rows), None)

    def running(self, ref: str) -> Work:
        """Find a work, and raise `Conflict` if it is archived."""
        work = self.get(ref)
        if work.status != "running":
            raise Conflict(
                Phrase("work.archived", "Work {} is archived.", work.id),
                hint=f"Reopen it with `memory.talk work set {work.id} --status running`.",
            )
        return work

    def status_of(self, work: str) -> WorkStatus | None:
        status: WorkStatus | None = self._db.value(_STATUS, work=work)
        return status

    def ancestors(self, work: Work) -> list[Work]:
        """Return a work's ancestors, starting with its parent."""
        found = []
        while work.parent:
            work = self.get(work.parent)
            found.append(work)
        return found

    def root_of(self, work: Work) -> Work:
        return [work, *self.ancestors(work)][-1]

    def subtree(self, work: str) -> list[str]:
        """Return the ids of a work and all its descendants."""
        return [each for level in self.generations(work) for each in level]

    def generations(self, work: str) -> list[list[str]]:
        """Return a subtree's ids level by level: the work, its children, their children and so on."""
        levels = [[work]]
        while rows := self._db.rows(sa.select(works.c.id).where(works.c.parent.in_(levels[-1]))):
            levels.append([row.id for row in rows])
        return levels

    def not_done(self, *, outside: str | None) -> set[str]:
        """Return the ids of the running and dropped works, except for the whole tree that contains `outside`."""
        ids = set(self._not_done())
        if outside:
            root = self.root_of(self.get(outside))
            ids.difference_update(self.subtree(root.id))
        return ids

    def created_by(self, user: str) -> list[str]:
        return [
            row.id for row in self._db.rows(sa.select(works.c.id).filter_by(created_by=user).order_by(works.c.number))
        ]

    def running_or_ended_since(self, moment: str) -> list[Work]:
        query = _WORKS.where((works.c.status == "running") | (works.c.archived_at >= moment)).order_by(works.c.number)
        return [Work(**self._values(row)) for row in self._db.rows(query)]

    def unfinished(self) -> list[Work]:
        """Return the running works, and those that are done but whose code change is not in its base branch yet."""
        is_done = works.c.outcome.is_distinct_from("dropped")
        is_unlanded = works.c.id.in_(sa.select(worktrees.c.work).filter_by(changes="unlanded"))
        query = _WORKS.where((works.c.status == "running") | is_done & is_unlanded)
        return [Work(**self._values(row)) for row in self._db.rows(query.order_by(works.c.number))]

    def changed_since(self, revision: int) -> tuple[list[Work], int]:
        """Return the works that changed after a revision, and the revision to pass next time."""
        rows = self._db.rows(_CHANGED_SINCE, since=revision) if revision < self._last_revision() else []
        return [Work(**self._values(row)) for row in rows], rows[-1].revision if rows else revision

    def forest(
        self,
        *,
        root: str | None = None,
        created_by: str | None = None,
        status: WorkStatus | None = None,
        ready: bool = False,
        limit: int | None = None,
        after: str | None = None,
    ) -> list[WorkNode]:
        """Return the matching works as trees, oldest first.

        `limit` is a number of trees, and `after` is the root of the last tree on the previous page. A `status` filter
        also returns the ancestors of each match. With `ready`, the works that can be claimed are returned as a flat
        list.
        """
        query = (_WORKS.where(_READY) if ready else _WORKS).order_by(works.c.number)
        if root:
            query = query.where(works.c.id.in_(self.subtree(self.get(root).id)))
        if created_by:
            query = query.where(works.c.created_by == printable(created_by))
        if status:
            matching = sa.select(works.c.id, works.c.parent).where(works.c.status == status).cte(recursive=True)
            matching = matching.union(
                sa.select(works.c.id, works.c.parent).join(matching, works.c.id == matching.c.parent)
            )
            query = query.where(works.c.id.in_(sa.select(matching.c.id)))
        rows = self._db.rows(query)
        nodes = {row.id: WorkNode(**self._values(row)) for row in rows}
        # Ready works are listed flat, so none of them counts as a parent.
        parents = {} if ready else nodes
        for node in nodes.values():
            if node.parent in parents:
                parents[node.parent].children.append(node)
        after_number = self._db.value(sa.select(works.c.number).filter_by(id=self.get(after).id)) if after else 0
        return [nodes[row.id] for row in rows if row.parent not in parents and row.number > after_number][:limit]

    def create(
        self,
        goal: str,
        *,
        parent: str | None = None,
        work_id: str | None = None,
        issue: ForgeIssue | None = None,
        by: Actor,
    ) -> Work:
        """Create a running work, and report it to its parent.

        `issue` is the issue on a forge, such as GitHub, that the work is to resolve. With a blank `goal`, the issue's
        title becomes the goal.
        """
        # Anyone may have written the title, so agents must not be given it as their goal. `stated_goal` recognises such
        # a goal by its being equal to the title, so the title must be copied exactly, without cleaning or masking.
        if issue and not goal.strip():
            goal = issue.title
        else:
            goal = by.masked(checked(goal, Phrase("field.goal", "goal"), required=True))
        work_id = work_id or new_work_id()
        with self.changing() as revision:
            row = {"id": work_id, "number": revision, "revision": revision, "goal": goal, "status": "running"}
            row |= {
                "parent": self._validated_parent(parent, height=1),
                "created_by": by.name,
                "created_at": timestamp(),
            }
            if issue:
                row |= {"issue_url": issue.url, "issue_title": issue.title, "issue_text": issue.text}
            # Every work starts with one column, which the next statement adds.
            self._db.insert(works, **row, reason="", columns_made=1, worklets_made=0)
            self._db.insert(columns, work=work_id, id="c1", alias="", collapsed=False, position=0)
            work = self.get(work_id)
            self.report(work_id, Phrase("news.created", "created: {}", shorten(stated_goal(work), 200)), by=by)
            self._db.after_commit(lambda: self.viewers.touch(work_id, by.name))
            self.spans.created(work)
        return self.get(work_id)

    def update(
        self,
        ref: str,
        *,
        goal: str | None = None,
        status: WorkStatus | None = None,
        parent: str | None = None,
        outcome: Outcome | None = None,
        reason: str | None = None,
        answer: str | None = None,
        wake: bool | None = None,
        by: Actor,
    ) -> Work:
        """Change a work, and report the change to its manager.

        None leaves a value unchanged, and an empty `parent` makes the work a root. Giving an outcome archives the work.
        If the work is archived by this call, `answer` is included in the report.
        """
        with self.changing() as revision:
            old = self.get(ref)
            values = changes.status_values(
                old, status, outcome, reason and by.masked(checked(reason, Phrase("field.reason", "reason")))
            )
            if answer and values["status"] == "running":
                raise Invalid(
                    Phrase("work.answer_needs_archiving", "An answer is sent only when a work is archived."),
                    hint="Add --outcome done.",
                )
            if old.status != values["status"]:
                values["answer"] = changes.quote(answer or "")
            if goal is not None:
                values["goal"] = by.masked(checked(goal, Phrase("field.goal", "goal"), required=True))
            if wake is not None:
                values["wake"] = wake
            if parent is not None and parent != old.parent:
                values["parent"] = self._new_parent(old, parent)
            self._db.execute(works.update().where(works.c.id == old.id).values(revision=revision, **values))
            self._refuse_manager_cycle(old.id)
            new = self.get(old.id)
            # Report the caller's `reason` rather than the stored text, since it may be a translatable `Phrase`.
            described = replace(new, reason=reason) if reason and reason == new.reason else new
            if subject := changes.describe(old, described, answer):
                self.report(new.id, subject, by=by)
            self.spans.changed(old, new, by.name)
        return new

    def reword_answer(self, work: str, change: Callable[[str], str]) -> None:
        self._db.execute(works.update().filter_by(id=work).values(answer=change(self.get(work).answer)))

    def claim(self, ref: str, *, by: Actor) -> Work:
        """Claim a work. A second claim is refused even from the same user, since many agents act as one user."""
        with self.changing():
            work = self.running(ref)
            if work.claimed_by:
                raise Conflict(
                    Phrase("work.claimed", "Work {} is already claimed by {}.", work.id, work.claimed_by),
                    hint=f"Choose another, or free it with `memory.talk work claim {work.id} --release`.",
                )
            if work.waiting_on:
                raise Conflict(
                    Phrase("work.waiting", "Work {} waits on {}.", work.id, ", ".join(work.waiting_on)),
                    hint="Choose one from `memory.talk work list --ready`.",
                )
            self._db.execute(works.update().filter_by(id=work.id).values(claimed_by=by.name, claimed_at=timestamp()))
        self._trace.point(Place(work.id), "work.claimed", {}, by=by.name)
        return self.get(work.id)

    def release(self, ref: str, *, by: Actor) -> Work:
        """Release a work's claim. Anyone may do so, since the claimant may be an agent that has died."""
        with self.changing():
            work = self.running(ref)
            self._db.execute(works.update().filter_by(id=work.id).values(claimed_by=None, claimed_at=None))
        if work.claimed_by:
            self._trace.point(Place(work.id), "work.released", {}, by=by.name)
        return self.get(work.id)

    def manager(self, work: str) -> str | None:
        """Return the work whose inbox gets the news about this one. By default that is its parent."""
        manager: str | None = self._db.value(_MANAGER, work=work)
        return manager

    def set_manager(self, ref: str, manager: str | None, *, by: Actor) -> str | None:
        with self._db.write():
            work = self.get(ref)
            manager = self.running(manager).id if manager else None
            self._db.execute(works.update().where(works.c.id == work.id).values(manager=manager))
            self._refuse_manager_cycle(work.id)
        self._trace.point(Place(work.id), "work.manager", {"memorytalk.manager.id": manager}, by=by.name)
        return self.manager(work.id)

    def report(self, work: str, subject: str, *, by: Actor) -> None:
        """Send news to a work's manager, unless it has none or the manager itself made the change."""
        if self.manager(work) not in (None, by.work):
            self.alert(work, subject, by=by)

    def alert(self, work: str, subject: str, *, by: Actor) -> None:
        """Send news to a work's manager, whoever made the change. A work with no manager gets the news itself."""
        row = self._db.row(works.select().where(works.c.id == work))
        if row.manager:
            recipient, routed_by = row.manager, "manager"
        elif row.parent:
            recipient, routed_by = row.parent, "parent"
        else:
            recipient, routed_by = work, "self"
        news = News(layer="work", path=work, subject=subject, by=by.name, routed_by=routed_by)
        # A person already knows what they did themselves, but should still see what their agent did.
        self._inbox.deliver(recipient, news, is_own_doing=not by.is_agent)

    def tell(self, ref: str, text: str, *, by: Actor) -> InboxItem:
        """Put a message in a running work's inbox."""
        cleaned = by.masked(checked(text, Phrase("field.message", "message"), required=True))
        # If cleaning changed nothing, use the original text, which may be a `Phrase` that can be translated.
        if cleaned != text:
            text = cleaned
        with self._db.write():
            news = News(layer="message", path=by.work or "", subject=text, by=by.name, routed_by="tell")
            return self._inbox.deliver(self.running(ref).id, news, is_own_doing=not by.is_agent)

    @contextmanager
    def changing(self) -> Iterator[int]:
        """Open a transaction that fires `changed` when it commits, and yield the next revision number."""
        with self._db.write():
            self._db.after_commit(self.changed.fire)
            yield self._db.value(_LAST_REVISION) + 1

    def _new_parent(self, work: Work, ref: str) -> str | None:
        levels = self.generations(work.id)
        if ref and any(self.get(ref).id in level for level in levels):
            raise Conflict(
                Phrase("work.parent_cycle", "That would put {} under itself: a cycle.", work.id),
                hint="Choose a parent outside its tree.",
            )
        return self._validated_parent(ref, height=len(levels))

    def _validated_parent(self, ref: str | None, *, height: int) -> str | None:
        """Return the id of a running work under which a subtree of `height` levels fits, or None if `ref` is empty."""
        if not ref:
            return None
        parent = self.running(ref)
        if len(self.ancestors(parent)) + 1 + height > limits.WORK_DEPTH:
            raise Invalid(
                Phrase("work.too_deep", "Works nest at most {} deep.", limits.WORK_DEPTH),
                hint="Choose a parent nearer the root.",
            )
        return parent.id

    def _refuse_manager_cycle(self, work: str) -> None:
        chain = [work]
        while manager := self.manager(chain[-1]):
            if manager in chain:
                raise Conflict(
                    Phrase(
                        "work.manager_cycle", "That would make a cycle of managers: {}.", " -> ".join([*chain, manager])
                    ),
                    hint="Choose a manager that does not report to this work.",
                )
            chain.append(manager)

    def _values(self, row: Any) -> dict[str, Any]:
        """Convert a row of `_WORKS` to the fields of a `Work`."""
        id_list_columns = ("after", "waiting_on", "waiting_on_dropped")
        id_lists = {name: sorted((getattr(row, name) or "").split()) for name in id_list_columns}
        stored = {name: getattr(row, name) for name in _STORED}
        # The reason is stored as plain text. If it is our own sentence, make it translatable again.
        stored["reason"] = with_phrase(row.reason, changes.could_not_start)
        issue = row.issue_url and ForgeIssue(url=row.issue_url, title=row.issue_title, text=row.issue_text)
        return stored | id_lists | change_fields(row) | {"viewers": self.viewers.of(row.id), "issue": issue}
