"""Push a work's change, and open a pull request that describes it. Everything sent passes the outbound check.

A work is one task, with its own git worktree. The outbound check looks for secrets and private text. A remote's
contents are the commits and branches that it already has. A card is a statement that the team has agreed on.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memorytalk.app.delivery.merges import WorkDelivery
from memorytalk.app.privacy.outbound import OutboundCheck
from memorytalk.base.actor import Actor
from memorytalk.base.forge_text import defused
from memorytalk.base.git import Git
from memorytalk.base.masking import MASK
from memorytalk.base.permissions import Permission, may
from memorytalk.base.phrases import Phrase, joined
from memorytalk.base.quotes import inline, quoted
from memorytalk.base.text import shorten
from memorytalk.base.values.delivery import Published
from memorytalk.base.values.works import Work
from memorytalk.errors import Unsafe
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.metas.paths import Address, name_of
from memorytalk.knowledge.metas.store import Metas
from memorytalk.worklets.worktrees.checks import Checker
from memorytalk.worklets.worktrees.commit_messages import work_trailer
from memorytalk.worklets.worktrees.forges.remotes import RemoteContents
from memorytalk.worklets.worktrees.git_operations import acting
from memorytalk.worklets.worktrees.merges import WorktreeMerges
from memorytalk.worklets.worktrees.publisher import Publisher
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.projects import Projects
from memorytalk.works.tree import Works

_CARDS_LISTED = 15
_TITLE_CHARACTERS = 72
_SECTION_CHARACTERS = 15_000


@dataclass(frozen=True)
class PullRequests:
    _works: Works
    _worktrees: Worktrees
    _merges: WorktreeMerges
    _delivery: WorkDelivery
    _checker: Checker
    _publisher: Publisher
    _metas: Metas
    _receipts: Receipts
    _projects: Projects
    _outbound: OutboundCheck

    def push(self, ref: str, *, insist: bool = False, by: Actor) -> Published:
        work = self._works.get(ref)
        worktree = self._worktrees.get_own(work.id)
        remote_contents = self._publisher.remotes_of(worktree).contents()
        # A person who insists skips the outbound check.
        remotes_to_check = [] if insist and may(by, Permission.INSIST) else remote_contents
        # Check before committing, so that a refused file does not get into the branch's history.
        with worktree.current_snapshot(worktree.base_tip()) as snapshot:
            draft_commit = acting(snapshot.git, author=by, committer=by).run(
                "commit-tree", snapshot.tree, "-p", snapshot.head, "-m", "Draft"
            )
            self._check_outbound(work, snapshot.git, draft_commit, remotes_to_check, by=by)
        terms = replace(self._delivery.terms(worktree, insist, by), is_push=True)
        tip = self._merges.commit(work.id, by=by, vetted=terms)
        # Check again, since a git hook may have changed the commit, or an agent may have added another.
        self._check_outbound(work, Git(worktree.repository), tip, remotes_to_check, since=[snapshot.head], by=by)
        last_push = self._publisher.of(work.id)
        is_on_every_remote = last_push and all(last_push.branch in each.branches for each in remote_contents)
        return self._publisher.push(
            work.id, tip, last_push.branch if last_push and is_on_every_remote else self._branch_name(work)
        )

    def open(self, ref: str, *, insist: bool = False, by: Actor) -> Published:
        pushed = self.push(ref, insist=insist, by=by)
        work = self._works.get(ref)
        title = shorten(defused(self._outbound.public_goal(work), work), _TITLE_CHARACTERS)
        return self._publisher.open(work.id, pushed, title, "\n\n".join(self._description(work)))

    def _check_outbound(
        self,
        work: Work,
        git: Git,
        tip: str,
        remote_contents: Sequence[RemoteContents],
        *,
        since: Sequence[str] = (),
        by: Actor,
    ) -> None:
        """Raise `Unsafe` if the commits up to `tip` that a remote lacks contain anything that must not be published."""
        git = git.with_variables(GIT_NO_REPLACE_OBJECTS="1")  # A push sends the commits as they really are.
        for known_commits in ([*each.commits, *since] for each in remote_contents):
            works = {work.id, *self._publisher.works_behind(git, tip, known_commits)}
            if objections := self._outbound.objections(git, tip, known_commits, works):
                may_insist = may(by, Permission.INSIST)
                override = "To push all the same, add --insist." if may_insist else "Only a person can insist."
                raise Unsafe(
                    Phrase(
                        "push.would_publish", "Pushing would publish {}. Nothing was pushed.", joined("; ", objections)
                    ),
                    hint=f"Take it out of the files, and out of every commit that the remote lacks. {override}",
                )

    def _branch_name(self, work: Work) -> str:
        """Name the remote branch by the first words of the goal and the end of the work's id."""
        goal = self._outbound.public_goal(work).replace(MASK, "")
        return "-".join([*re.findall(r"[^\W_]+", goal.lower()[:40]), work.id[-6:]])

    def _description(self, work: Work) -> Iterator[str]:
        """Yield the pull request's sections.

        Users' text is put in block quotes, because GitLab would run a line that starts with a slash as a command.
        """

        def public(text: str) -> str:
            text = self._outbound.redacted(text, work.id)
            return f"{text[:_SECTION_CHARACTERS]}…" if len(text) > _SECTION_CHARACTERS else text

        yield f"## Goal\n\n{quoted(defused(public(work.goal), work))}"
        if work.answer:
            yield f"## Result\n\n{quoted(defused(public(work.answer), work))}"
        if place := self._checker.place_of(work.id):
            command, _ = place
            check = self._checker.current(work.id)
            status = check.status if check else "has not been run"
            yield f"## Check\n\n{_code(public(command))} {status} on these files."
        project = self._projects.at(self._worktrees.get_own(work.id).repository)
        cards_written = self._outbound.cards_written(work.id)
        cards_given = self._receipts.cards_given(work.id) - cards_written
        for heading, cards in (("Decisions made", cards_written), ("Decisions given", cards_given)):
            if project_cards := [card for card in sorted(cards) if self._belongs_to(project, card)][:_CARDS_LISTED]:
                yield "\n".join([f"## {heading}\n", *(f"- {inline(public(name_of(card)))}" for card in project_cards)])
        yield work_trailer(work.id)  # A squash merge may use this description as its commit's message.

    def _belongs_to(self, project: str, card: str) -> bool:
        """Return whether a card belongs to the project.

        A team-wide card counts as not belonging, so that its title is not shown to the readers of this repository.
        """
        if (text := self._metas.repository.head.files(Address("card", card)).get("readme.md")) is None:
            return False
        named_project = self._metas.layers.known["card"].read("readme.md", text).fields.get("project", "*")
        return project in (self._projects.owners_of(card) if named_project == "*" else [named_project])


def _code(text: str) -> str:
    """Return the text as a Markdown code span, whatever backticks it contains."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {inline(text)} {fence}" if "`" in text else f"`{inline(text)}`"
