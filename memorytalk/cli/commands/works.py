"""Define the `work` group, and its commands that create, show and change works.

A work is one task, with a goal, and a worklet is an agent, a shell or a page that is open in it. Works form a tree.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import click

from memorytalk.base.text import plain
from memorytalk.base.values.works import KeptWorktree, Viewers, Work, WorkNode
from memorytalk.cli.base import TEXT, Group, client, reason_option, session, work_argument
from memorytalk.cli.commands.briefs import budget_option, explain_option, show_brief, tag_option
from memorytalk.cli.commands.worklets import worklet_table
from memorytalk.cli.output import facts, show, table, when

commands = Group()
# Extra arguments are allowed so that `--after A B` means `--after A --after B`.
_MORE_IDS = {"allow_extra_args": True}
_FAILURE_LINES = 30  # `work show` prints this many of the last lines of a failed set-up or check.
_SHORT_ID_CHARACTERS = 8


@commands.group(cls=Group)
def work() -> None:
    """Manage works, the tasks in which agents and shells run.

    A work has a goal, and may have child works and a git worktree of its own. Each agent, shell or page that is open
    in it is called a worklet.
    """


@work.command(context_settings=_MORE_IDS)
@click.option(
    "--goal", type=TEXT, help="What to get done. Agents in the work start with the knowledge that matches this goal."
)
@click.option("--issue", metavar="URL", help="A GitHub or GitLab issue to resolve. Its title is the default goal.")
@click.option("--parent", metavar="ID", help="The work that this is a part of.")
@click.option("--after", metavar="ID...", multiple=True, help="The works that must be done first.")
def create(goal: str | None, issue: str | None, parent: str | None, after: Sequence[str]) -> None:
    """Create a work with a goal."""
    prerequisite_ids = _prerequisite_ids(after) or []
    if goal is None and issue is None:
        raise click.UsageError("Missing option '--goal'. Give it, or --issue URL.")
    created = client().works.create(goal or "", issue=issue, parent=parent, after=prerequisite_ids)
    headline = f"Created {created.id}" + (f"\nGoal: {created.goal}" if created.issue else "")
    show(
        created, f"{headline}\nOpen a shell in it: memory.talk work attach {created.id[-_SHORT_ID_CHARACTERS:]} bash://"
    )


@work.command("list")
@click.option("--root", metavar="ID", help="Only this work's tree.")
@click.option("--created-by", metavar="NAME", help="Only this user's works.")
@click.option("--all", "everything", is_flag=True, help="Archived works too.")
@click.option("--ready", is_flag=True, help="Only the works that nobody has claimed and that wait for no other work.")
def list_works(root: str | None, created_by: str | None, everything: bool, ready: bool) -> None:
    """List works as a tree."""
    forest = client().works.forest(
        root=root, created_by=created_by, status=None if everything else "running", ready=ready, fresh=True
    )
    empty = "No work is ready." if ready else "No works. Create one with `memory.talk work create --goal GOAL`."
    show(forest, lambda _: table(["id", "status", "by", "goal"], _tree_rows(forest, _blocked_work_ids()), empty=empty))


@work.command("show")
@work_argument
def show_work(work_id: str) -> None:
    """Show a work, with its worklets, its children and whatever is failing."""
    children = client().works.forest(root=work_id, fresh=True)[0].children
    shown = client().works.get(work_id)

    def render(_: Work) -> str:
        tables = [
            worklet_table(client().worklets.all(shown.id)),
            table(["child", "status", "by", "goal"], _tree_rows(children, _blocked_work_ids())),
        ]
        return "\n\n".join(filter(None, [_facts(shown), _describe_failure(shown), *tables]))

    show(shown, render)


@work.command("set", context_settings=_MORE_IDS)
@work_argument
@click.option("--goal", type=TEXT, help="A new goal.")
@click.option(
    "--status", type=click.Choice(["running", "archived"]), help="Archive or reopen it. Archiving ends its worklets."
)
@click.option("--parent", metavar="ID", help="Move it under this work; '' makes it a root.")
@click.option("--outcome", type=click.Choice(["done", "dropped"]), help="How it ended. This archives it.")
@reason_option
@click.option(
    "--answer",
    type=TEXT,
    help="The result to send to the work's manager when it is archived. By default, its agent's last answer.",
)
@click.option(
    "--after", metavar="ID...", multiple=True, help="Replace the list of works that it waits on; '' for none."
)
@click.option("--add-after", metavar="ID", multiple=True, help="Also wait on this work. May be repeated.")
@click.option("--remove-after", metavar="ID", multiple=True, help="Stop waiting on this work. May be repeated.")
@click.option(
    "--wake/--no-wake", default=None, help="Whether new items in its inbox are typed into its idle agent, as a prompt."
)
def set_work(work_id: str, after: Sequence[str], **changes: Any) -> None:
    """Change, archive or reopen a work."""
    changes["after"] = _prerequisite_ids(after)
    if all(value in (None, ()) for value in changes.values()):
        raise click.UsageError("Give at least one option, such as --status archived.")
    updated = client().works.update(work_id, **changes)
    show(updated, "\n".join([_facts(updated), *why_worktree_remains(updated.kept)]))


@work.command()
@work_argument
@click.option("--release", is_flag=True, help="Give up the claim, whoever holds it.")
def claim(work_id: str, release: bool) -> None:
    """Assign yourself a work that is ready to start. If several people claim it at once, only one succeeds."""
    changed = client().works.release(work_id) if release else client().works.claim(work_id)
    show(changed, f"{'Released' if release else 'Claimed'} {changed.id}")


@work.command()
@work_argument
@click.option("--query", "-q", type=TEXT, help="Choose the items for this text instead of the goal.")
@budget_option
@tag_option
@explain_option
def recall(work_id: str, **options: Any) -> None:
    """Print the brief that an agent is given when it starts in a work."""
    show_brief(client().works.recall(work_id, **options), explain=options["explain"])


@work.command()
@work_argument
@click.option("--add", metavar="ALIAS", help="Add a column with this name, on the right.")
@click.option("--rename", nargs=2, metavar="COLUMN ALIAS", help="Rename a column.")
@click.option("--remove", metavar="COLUMN", help="Remove an empty column.")
def columns(work_id: str, add: str | None, rename: tuple[str, str] | None, remove: str | None) -> None:
    """List or change the columns in which the web page shows a work's worklets."""
    if add is not None:
        client().works.add_column(work_id, add)
    if rename:
        client().works.update_column(work_id, rename[0], alias=rename[1])
    if remove:
        client().works.remove_column(work_id, remove)
    work_columns = client().works.columns(work_id)
    show(work_columns, table(["id", "alias"], ([column.id, column.alias] for column in work_columns)))


@work.command()
@work_argument
@click.option("--subtree", is_flag=True, help="Include all the works under it.")
@click.option("--after", metavar="SEQ", help="Continue from the `seq` of the previous page.")
def trace(work_id: str, subtree: bool, after: str | None) -> None:
    """Print a work's timeline as OpenTelemetry JSON."""
    session().json = True  # A trace has no text form.
    show(client().works.trace(work_id, subtree=subtree, after=after), render="")


@work.command()
@work_argument
def users(work_id: str) -> None:
    """List who is viewing a work."""
    show(client().works.viewers(work_id), _viewers)


@work.command()
@work_argument
def touch(work_id: str) -> None:
    """Mark yourself as viewing a work, for the next two minutes."""
    show(client().works.touch(work_id), _viewers)


@work.command()
@work_argument
def leave(work_id: str) -> None:
    """Mark yourself as no longer viewing a work."""
    show(client().works.leave(work_id), _viewers)


def _prerequisite_ids(after: Sequence[str]) -> list[str] | None:
    """Return the ids that follow `--after`, or None if it was not given."""
    extra_ids = click.get_current_context().args
    if extra_ids and not after:
        raise click.UsageError(f"Got unexpected extra arguments ({' '.join(extra_ids)}). Quote text that has spaces.")
    return [ref for ref in (*after, *extra_ids) if ref] if after else None


def _status_text(work: Work) -> str:
    if work.status == "archived":
        return work.outcome or work.status
    if work.waiting_on:
        return f"after {','.join(work.wait_labels(short=True))}"
    return f"claimed by {work.claimed_by}" if work.claimed_by else work.status


def why_worktree_remains(kept: KeptWorktree | None) -> list[str]:
    return (
        [f"Did not remove the worktree {kept.path}:", *(f"  {reason.text}" for reason in kept.reasons)] if kept else []
    )


def _blocked_work_ids() -> set[str]:
    return {worklet.work for worklet in client().open_worklets() if worklet.state == "blocked"}


def _tree_rows(nodes: Sequence[WorkNode], blocked: set[str], depth: int = 0) -> Iterator[list[str]]:
    for node in nodes:
        indent = "   " * (depth - 1) + "└─ " if depth else ""
        status = ", ".join(filter(None, ["blocked" if node.id in blocked else _status_text(node), node.delivery]))
        yield [node.id, status, node.created_by, indent + node.goal]
        yield from _tree_rows(node.children, blocked, depth + 1)


def _facts(work: Work) -> str:
    return facts(
        {
            "id": work.id,
            "goal": work.goal,
            "issue": work.issue and work.issue.url,
            "status": work.status,
            "outcome": work.outcome,
            "reason": work.reason,
            "answer": work.answer,
            "change": work.delivery,
            "parent": work.parent,
            "after": work.after,
            "waiting on": work.wait_labels(),
            "claimed by": work.claimed_by,
            "wake": None if work.wake else "off",
            "created": f"{when(work.created_at)} by {work.created_by}",
            "archived": when(work.archived_at),
            "looking": work.viewers,
        }
    )


def _describe_failure(work: Work) -> str:
    if not work.is_failing:
        return ""
    progress = client().delivery.progress(work.id)
    if work.stage == "pull_request_failing":
        return f"The checks of its pull request failed: {progress.published and progress.published.url}"
    is_setup = work.stage == "setup_failed"
    run = progress.setup if is_setup else progress.check
    if run is None:
        return ""
    run_name = "set-up" if is_setup else "check"
    retry_command = "setup" if is_setup else "check"
    heading = f"The {run_name} failed:"
    if run.kind == "merge":
        retry_command = "merge"
        heading = f"The {run_name} of the merged result failed:"
    if run.status != "failed":
        heading = f"The {run_name} failed. Its latest run is {run.status}:"
    last_lines = [f"  {line}" for line in run.output.splitlines()[-_FAILURE_LINES:]]
    return "\n".join([heading, *last_lines, f"Mend that, and run `memory.talk work {retry_command} {work.id}`."])


def _viewers(viewers: Viewers) -> str:
    return plain(viewers.current) or "Nobody is looking."
