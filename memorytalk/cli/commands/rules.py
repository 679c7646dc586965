"""`check`, `fallout` and `wrong`."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import click

from memorytalk.base.git import Git
from memorytalk.base.history.changes import findings_since, own_work_on_branch
from memorytalk.base.rules import breaches_since
from memorytalk.base.settings import Settings
from memorytalk.base.text import shorten
from memorytalk.base.values.history import describe
from memorytalk.base.values.rules import Rule
from memorytalk.cli.base import REFUSED, Group, client, reason_option, session
from memorytalk.cli.output import show, warn
from memorytalk.errors import Invalid, NotFound

commands = Group()


@commands.command()
@click.option("--base", metavar="REF", help="Check all that was changed since the branch left this one.")
@click.option("--metas", type=click.Path(path_type=Path), help="A clone of the metas, to check with no server.")
@click.option("--project", metavar="NAME", help="By default, the repository's.")
def check(base: str | None, metas: Path | None, project: str | None) -> None:
    """Check your uncommitted changes against the team's rules. Exits with 1 if they add what a card forbids.

    It also lists the fixes that they undo and the removed things that they name, which never make it fail.
    """
    git = Git(Path(Git(Path.cwd()).run("rev-parse", "--show-toplevel")))
    start = _start(git, base)
    rules = _rules_in(metas, git.folder, project) if metas else client().rules.holding(project)
    found = list(breaches_since(git, rules, start))
    cards = [f"\n{rule.card}: {shorten(rule.text, 400)}" for rule in rules if any(b.card == rule.card for b in found)]
    said = "\n".join([*map(str, found), *cards]) or f"Nothing forbidden was added. Rules that hold here: {len(rules)}."
    history = findings_since(git, start, cache_folder=Settings().home.history_cache, own=own_work_on_branch(git))
    show(found, "\n\n".join([said, *map(describe, history)]))
    if session().json:  # Programs take each item of the list for a breach.
        warn(*map(describe, history))
    if found:
        click.get_current_context().exit(REFUSED)


@commands.command()
@click.argument("card")
@click.option("--revisit", is_flag=True, help="Make a work to look at those changes again.")
def fallout(card: str, revisit: bool) -> None:
    """List who was told an outdated version of a card, and what they changed afterwards."""
    if revisit:
        show(work := client().rules.revisit(card), work.id)
    else:
        show(found := client().rules.fallout(card), found.text, markdown=True)


@commands.command()
@click.argument("item", metavar="CARD|SOURCE")
@reason_option
def wrong(item: str, reason: str | None) -> None:
    """Report that an agent was told something wrong. A card is then disputed, and a source is muted.

    Of a conversation, only the exchange that was given is muted.
    """
    done = client().rules.mark_wrong(item, reason)
    undo = f"\nTo undo this: memory.talk project mute --unset {shlex.quote(item)}" if done == "muted" else ""
    show(done, f"{done.capitalize()} {item}{undo}")


def _start(git: Git, base: str | None) -> str:
    if base is None:
        return git.commit_at("HEAD") or git.run("hash-object", "-t", "tree", "--stdin")
    commit = None if base.startswith("-") else git.commit_at(base)
    if start := commit and git.ask("merge-base", commit, "HEAD"):
        return start
    raise Invalid(f"{base!r} is not here, or shares no history with HEAD.", hint="In CI, fetch it with its history.")


def _rules_in(metas: Path, repository: Path, project: str | None) -> list[Rule]:
    if not (metas / "metas.json").is_file():
        raise Invalid(f"{metas} is not a clone of the metas.", hint="Clone their branch `stack`, and name its folder.")
    command = [
        sys.executable,
        "-P",
        "-m",
        "memorytalk.knowledge.approval.rules",
        str(metas.absolute()),
        str(repository),
    ]
    rules = json.loads(subprocess.check_output([*command, *filter(None, [project])]))
    if rules is None:
        raise NotFound(
            f"The metas in {metas} know no project {repr(project) if project else 'for this repository'}.",
            hint="Name it with --project, as `memory.talk project list` does. It needs at least one card of its own.",
        )
    return [Rule(**rule) for rule in rules]
