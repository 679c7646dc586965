"""The `meta sync` command shares the metas with other homes through a git remote.

The metas are the team's knowledge, stored in a git repository, and a home is one installation's data folder. A file is
"held back" when a sync refuses it, for example because it is too large, and so leaves it on the remote.
"""

from collections.abc import Sequence
from pathlib import Path

import click

from memorytalk.base.values.sync import HeldBack, SyncReport
from memorytalk.cli.base import Group, client
from memorytalk.cli.output import show

commands = Group()


@commands.command()
@click.argument("remote", required=False)
@click.option("--remember", is_flag=True, help="Use this remote from now on, instead of the remembered one.")
@click.option(
    "--held-back", is_flag=True, help="Do not sync. List what earlier syncs refused to take from the remote, and why."
)
def sync(remote: str | None, remember: bool, held_back: bool) -> None:
    """Exchange changes to the metas with a git remote.

    REMOTE is a URL, a path or a remote's name. The first one that you give is remembered, so later you can leave it
    out.
    """
    api = client()
    if held_back:
        show(api.metas.held_back(), lambda held: "\n".join(_held_back(held)) or "Nothing was held back.")
        return
    directory = str(Path.cwd()) if api.connection.is_local else None
    show(api.metas.sync(remote, directory=directory, remember=remember), _report)


def _report(report: SyncReport) -> str:
    commits_text = {0: "no new commits", 1: "1 commit"}.get(report.merged, f"{report.merged} commits")
    lines = [
        f"Synced with {report.remote}: took in {commits_text}, {'pushed' if report.pushed else 'nothing to push'}."
    ]
    lines += [f"Clash in {clash.layer} {clash.path}: {clash.outcome}" for clash in report.clashes]
    lines += [
        f"Not recalled until it is mended: {problem.layer} {problem.path}. {problem.message}"
        for problem in report.unfit
    ]
    return "\n".join(lines + _held_back(report.held_back))


def _held_back(commits: Sequence[HeldBack]) -> list[str]:
    return [f"Held back from {held.sha} by {held.author} ({held.subject}): {held.cause}" for held in commits]
