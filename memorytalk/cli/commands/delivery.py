"""These `work` commands show, check and deliver a work's change, by a merge, a push or a pull request.

A work is one task, with a git worktree and branch of its own. Its change has landed once it is on the base branch.
"""

import sys

import click

from memorytalk.base.text import shorten, tidy
from memorytalk.base.values.delivery import ChildMerge, Run
from memorytalk.base.values.history import describe
from memorytalk.base.values.works import WorkMerge
from memorytalk.cli.base import REFUSED, Group, client, session, work_argument
from memorytalk.cli.commands.works import why_worktree_remains
from memorytalk.cli.live_output import with_output
from memorytalk.cli.output import show, warn

commands = Group()

_insist_option = click.option(
    "--insist",
    is_flag=True,
    help="Push even if the changes look unsafe, such as by adding a secret. Agents may not use this.",
)


@commands.command()
@work_argument
def setup(work_id: str) -> None:
    """Run the project's set-up command in a work's worktree again.

    If the command passes, an agent that was waiting for the set-up is started.
    """
    api = client().delivery
    _show_run("The set-up", with_output(work_id, lambda: api.set_up(work_id)))


@commands.command()
@work_argument
def check(work_id: str) -> None:
    """Run the project's check command on a work's files. Exits with 1 if it fails."""
    api = client().delivery
    _show_run("The check", with_output(work_id, lambda: api.check(work_id)))


@commands.command()
@work_argument
def diff(work_id: str) -> None:
    """Print a work's unmerged changes, and warn if they undo a fix. Uncommitted changes count too."""
    changes = client().works.diff(work_id)
    if session().json or sys.stdout.isatty():
        show(
            changes,
            tidy(changes.patch) or ("" if changes.left_out else f"Nothing that {changes.base_branch} does not have."),
        )
    else:
        click.echo(changes.patch.encode(), nl=False)  # Print the exact bytes, so that `git apply` accepts them.
    if changes.truncated:
        warn(f"The patch is too long to print whole. Use git in {changes.path or 'the repository'} for the rest.")
    warn(*(f"Not in this diff: {each.text}" for each in changes.left_out))
    if not session().json:
        warn(*map(describe, changes.history))
    if changes.kept:
        warn("\n".join(why_worktree_remains(changes.kept)))


@commands.command()
@work_argument
@click.option("--rev", metavar="REV", help="Merge only if the changes still match this `rev` from `work diff --json`.")
@click.option(
    "--insist", is_flag=True, help="Merge even if the changes look unsafe or fail the check. Agents may not use this."
)
@click.option(
    "--children",
    is_flag=True,
    help="Merge the work's finished child works instead, in dependency order, until one fails.",
)
def merge(work_id: str, rev: str | None, insist: bool, children: bool) -> None:
    """Merge a work's changes into its base branch, or say what prevents it."""
    if children and rev:
        raise click.UsageError("--rev names one work's diff, so it cannot go with --children.")
    if children:
        _merge_children(work_id, insist)
        return
    try:
        show(client().works.merge(work_id, rev=rev, insist=insist), _describe_merge)
    except KeyboardInterrupt:
        was_stopped = client().works.cancel_merge(work_id)
        warn("The merge was cancelled." if was_stopped else f"It was too late to cancel. See `work show {work_id}`.")
        raise


@commands.command()
@work_argument
def resolve(work_id: str) -> None:
    """Ask the work's agent to resolve a merge conflict.

    The work is reopened and its agent resumed, if needed. A busy agent gets the prompt when its turn ends.
    """
    result = client().delivery.resolve(work_id)
    # A worklet's id is its work's id, a dash and a suffix.
    resolved_work_id = result.worklet.id.rpartition("-")[0]
    lines = []
    if result.reopened:
        lines.append(f"Reopened {resolved_work_id}")
    if result.resumed:
        lines.append(f"Resumed {result.worklet.id}")
    lines += [
        f"Asked {result.worklet.scheme} to resolve the conflict with {result.base_branch} in:",
        *(f"  {file}" for file in result.files),
        f"Follow it with `memory.talk work wait {resolved_work_id}`, then merge again.",
    ]
    show(result, "\n".join(lines))


@commands.command()
@work_argument
@_insist_option
def push(work_id: str, insist: bool) -> None:
    """Commit a work's changes, and push them to a branch named after its goal."""
    show(pushed := client().delivery.push(work_id, insist=insist), f"Pushed {pushed.branch} to {pushed.remote}")


@commands.command()
@work_argument
@_insist_option
def pr(work_id: str, insist: bool) -> None:
    """Push a work's changes, and open or update its pull request.

    This uses GitHub's `gh` or GitLab's `glab` command on the server's machine.
    """
    request = client().delivery.pull_request(work_id, insist=insist)
    pushed_text = f"Pushed {request.branch} to {request.remote}."
    if request.state:
        show(request, f"{request.url} ({request.state})")
    elif request.url:
        show(
            request, f"{pushed_text} The server has no `gh` or `glab` for that host, so open it yourself: {request.url}"
        )
    else:
        show(request, f"{pushed_text} No pull request was opened, because that remote is not on a site such as GitHub.")


def _show_run(name: str, run: Run | None) -> None:
    show(run, f"{name} {run.status}." if run else "There is nothing to set up.")
    if run and run.status != "passed":
        click.get_current_context().exit(REFUSED)


def _describe_merge(merge: WorkMerge) -> str:
    if merge.commit:
        result = "\n  ".join([f"Merged into {merge.base_branch}, now at {merge.commit[:8]}", *merge.files])
    else:
        result = "Nothing was merged." if merge.left_out else f"Nothing to merge: {merge.base_branch} has it all."
    result += f"\nCheck: {merge.check}" if merge.check else ""
    return "\n".join(
        [result, *(f"Left out: {each.text}" for each in merge.left_out), *why_worktree_remains(merge.kept)]
    )


def _merge_children(parent: str, insist: bool) -> None:
    try:
        results = client().delivery.merge_children(parent, insist=insist)
    except KeyboardInterrupt:
        client().delivery.cancel_merging_children(parent)
        warn(f"No more children will be merged. See what has landed with `work show {parent}`.")
        raise
    show(results, "\n".join(map(_describe_child_merge, results)) or "It has no children.")
    if any(child.result == "failed" for child in results):
        warn("Stopped at the child that failed. Mend that, and run this again to go on from there.")
        click.get_current_context().exit(REFUSED)


def _describe_child_merge(child: ChildMerge) -> str:
    details = _describe_merge(child.merge) if child.merge else f"{child.reason}\n{child.hint}"
    heading = f"{child.result.replace('_', ' ').capitalize()}: {child.work} ({shorten(child.goal, 50)})"
    return "\n".join([heading, *(f"  {line}" for line in details.splitlines() if line)])
