"""`check` looks for broken rules in a clone. `fallout` and `wrong` deal with bad knowledge that agents were given."""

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
@click.option("--base", metavar="REF", help="Check everything changed since HEAD branched off REF.")
@click.option("--metas", type=click.Path(path_type=Path), help="A clone of the metas, to check with no server.")
@click.option("--project", metavar="NAME", help="The project whose rules apply; by default this repository's.")
def check(base: str | None, metas: Path | None, project: str | None) -> None:
    """Check your uncommitted changes against the team's rules. Exits with 1 if they add what a card forbids.

    It also warns if the changes undo an earlier fix, or name code that was removed. Those warnings never make it fail.
    """
    git = Git(Path(Git(Path.cwd()).run("rev-parse", "--show-toplevel")))
    start = _diff_base(git, base)
    rules = _rules_in(metas, git.folder, project) if metas else client().rules.holding(project)
    found = list(breaches_since(git, rules, start))
    cards = [f"\n{rule.card}: {shorten(rule.text, 400)}" for rule in rules if any(b.card == rule.card for b in found)]
    said = "\n".join([*map(str, found), *cards]) or f"Nothing forbidden was added. Rules that hold here: {len(rules)}."
    history = findings_since(git, start, cache_folder=Settings().home.history_cache, own=own_work_on_branch(git))
    show(found, "\n\n".join([said, *map(describe, history)]))
    if session().json:  # Scripts treat each item of the JSON list as a breach, so these go to stderr.
        warn(*map(describe, history))
    if found:
        click.get_current_context().exit(REFUSED)


@commands.command()
@click.argument("card")
@click.option("--revisit", is_flag=True, help="Create a work to review those changes.")
def fallout(card: str, revisit: bool) -> None:
    """List who was given an outdated version of a card, and what they changed afterwards."""
    if revisit:
        show(work := client().rules.revisit(card), work.id)
    else:
        show(found := client().rules.fallout(card), found.text, markdown=True)


@commands.command()
@click.argument("item", metavar="CARD|SOURCE")
@reason_option
def wrong(item: str, reason: str | None) -> None:
    """Report that an agent was given something wrong. A card is then disputed, and a source is muted.

    If the source is a conversation, only the exchange that was given is muted.
    """
    done = client().rules.mark_wrong(item, reason)
    undo = f"\nTo undo this: memory.talk project mute --unset {shlex.quote(item)}" if done == "muted" else ""
    show(done, f"{done.capitalize()} {item}{undo}")


def _diff_base(git: Git, base: str | None) -> str:
    """Return what to compare the files with: HEAD, or its merge base with `base`, or else the empty tree."""
    if base is None:
        return git.commit_at("HEAD") or git.run("hash-object", "-t", "tree", "--stdin")
    commit = None if base.startswith("-") else git.commit_at(base)
    if start := commit and git.ask("merge-base", commit, "HEAD"):
        return start
    raise Invalid(f"{base!r} is not here, or shares no history with HEAD.", hint="In CI, fetch it with its history.")


def _rules_in(metas: Path, repository: Path, project: str | None) -> list[Rule]:
    """Read a project's rules from a clone of the metas. A subprocess does it, since the CLI imports no server code."""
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
