"""These commands deliver a work's change (`work setup`, `check`, `resolve`, `push` and `pr`).

A work is one task, with a git worktree and branch of its own. Its change has landed once it is on the base branch.

The module also has `status` and `notify`, which tell a person when something needs them.
"""

import click

from memorytalk.base.text import shorten
from memorytalk.base.values.delivery import Run
from memorytalk.base.values.notifications import Endpoint
from memorytalk.cli.base import REFUSED, TEXT, Group, client, work_argument
from memorytalk.cli.live_output import with_output
from memorytalk.cli.output import show, table

commands, work_commands = Group(), Group()

_insist_option = click.option("--insist", is_flag=True, help="Push even if it was refused as unsafe. Agents may not.")


@work_commands.command()
@work_argument
def setup(work_id: str) -> None:
    """Run the project's set-up command in a work's worktree again. If it passes, a queued agent starts."""
    api = client().delivery
    _show_run("The set-up", with_output(work_id, lambda: api.set_up(work_id)))


@work_commands.command()
@work_argument
def check(work_id: str) -> None:
    """Run the project's check command on a work's files. Exits with 1 if it fails."""
    api = client().delivery
    _show_run("The check", with_output(work_id, lambda: api.check(work_id)))


@work_commands.command()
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


@work_commands.command()
@work_argument
@_insist_option
def push(work_id: str, insist: bool) -> None:
    """Commit a work's changes, and push them to a branch named after its goal."""
    show(pushed := client().delivery.push(work_id, insist=insist), f"Pushed {pushed.branch} to {pushed.remote}")


@work_commands.command()
@work_argument
@_insist_option
def pr(work_id: str, insist: bool) -> None:
    """Push a work, and open or update its pull request through the server's `gh` or `glab`."""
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


@commands.command()
def status() -> None:
    """List what needs your attention, the most urgent first."""
    client().works.forest(status="running", fresh=True)  # This makes the server ask git which changes have landed.
    attention = client().attention()
    review_count = attention.changes_to_review + attention.review.total
    rows = [
        *(["blocked", each.goal, f"work enter {each.work} {each.id.rpartition('-')[2]}"] for each in attention.blocked),
        *(["failing", work.goal, f"work show {work.id}"] for work in attention.failing),
        *(["not landed", work.goal, f"work diff {work.id}"] for work in attention.to_land),
        *([["to review", f"{review_count:,} waiting", "review"]] if review_count else []),
        *([card.standing, card.path, "why CARD"] for card in attention.cards),
        *([f"{box.count} unread", box.goal, f"work inbox {box.work}"] for box in attention.inboxes if box.mine),
    ]
    shortened_rows = ([what, shorten(about, 50), step] for what, about, step in rows)
    show(attention, table(["what", "about", "memory.talk …"], shortened_rows, empty="Nothing needs you."))


@commands.group(cls=Group)
def notify() -> None:
    """Get notified of blocked agents, results and reviews, by chat, phone or mail."""


@notify.command()
@click.argument("url", type=TEXT)
@click.option(
    "--on", metavar="EVENTS", help="Any of blocked,finished,disputed,review,check, joined by commas. By default, all."
)
def add(url: str, on: str | None) -> None:
    """Add an address to notify, as an Apprise URL or a webhook.

    The URL is a secret. Give it as @FILE or @-, so that it is not saved in your shell's history.
    """
    added = client().delivery.add_endpoint(url, [event.strip() for event in on.split(",")] if on else None)
    show(added, f"Added {added.id}. Try it with `memory.talk notify test {added.id}`.")


@notify.command("list")
def list_endpoints() -> None:
    """List your addresses, and whether messages are reaching them. The admin sees everyone's."""
    show(endpoints := client().delivery.endpoints(), _table(endpoints))


@notify.command()
@click.argument("endpoint", metavar="ID")
def remove(endpoint: str) -> None:
    """Stop notifying an address."""
    client().delivery.remove_endpoint(endpoint)
    show(None, f"Removed {endpoint}")


@notify.command()
@click.argument("endpoint", metavar="[ID]", required=False)
def test(endpoint: str | None) -> None:
    """Send a test message to one address, or to all of yours."""
    api = client().delivery
    endpoint_ids = [endpoint] if endpoint else [each.id for each in api.endpoints() if each.mine]
    tested_endpoints = [api.test_endpoint(each) for each in endpoint_ids]
    show(tested_endpoints, _table(tested_endpoints))


def _table(endpoints: list[Endpoint]) -> str:
    rows = (
        [each.id, each.service, ",".join(each.on), "disabled" if each.disabled else each.failure or "ok", each.user]
        for each in endpoints
    )
    empty = "None. Add one with `memory.talk notify add URL`."
    return table(["id", "service", "on", "state", "user"], rows, empty=empty)


def _show_run(name: str, run: Run | None) -> None:
    show(run, f"{name} {run.status}." if run else "There is nothing to set up.")
    if run and run.status != "passed":
        click.get_current_context().exit(REFUSED)
