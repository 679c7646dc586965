"""`check` looks for broken rules in a clone. `fallout` and `wrong` deal with bad knowledge that agents were given.

The metas are the git repository that stores the team's knowledge. A card is one agreed statement in it, and a rule is a
pattern on a card that new code must not match. A source is a document, a commit or a conversation that agents are shown
passages of.
"""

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
@click.option(
    "--metas",
    type=click.Path(path_type=Path),
    help="Read the rules from this clone of the team's knowledge repository, so that no server is needed.",
)
@click.option("--project", metavar="NAME", help="The project whose rules apply; by default this repository's.")
def check(base: str | None, metas: Path | None, project: str | None) -> None:
    """Check your uncommitted changes against the team's rules. Exits with 1 if they add what a card forbids.

    It also warns if the changes undo an earlier fix, or name code that was removed. Those warnings never make it fail.
    """
    git = Git(Path(Git(Path.cwd()).run("rev-parse", "--show-toplevel")))
    diff_base = _diff_base(git, base)
    # `holding` asks the server for the rules that apply in the project.
    rules = _rules_in(metas, git.folder, project) if metas else client().rules.holding(project)
    breaches = list(breaches_since(git, rules, diff_base))
    if breaches:
        broken_cards = {breach.card for breach in breaches}
        card_texts = [f"\n{rule.card}: {shorten(rule.text, 400)}" for rule in rules if rule.card in broken_cards]
        verdict = "\n".join([*map(str, breaches), *card_texts])
    else:
        verdict = f"Nothing forbidden was added. Rules that hold here: {len(rules)}."
    history_warnings = findings_since(
        git, diff_base, cache_folder=Settings().home.history_cache, own=own_work_on_branch(git)
    )
    show(breaches, "\n\n".join([verdict, *map(describe, history_warnings)]))
    if session().json:  # Scripts treat each item of the JSON list as a breach, so the warnings go to stderr.
        warn(*map(describe, history_warnings))
    if breaches:
        click.get_current_context().exit(REFUSED)


@commands.command()
@click.argument("card")
@click.option(
    "--revisit", is_flag=True, help="Create a work to review the changes that were made under the outdated version."
)
def fallout(card: str, revisit: bool) -> None:
    """List who was given an outdated version of a card, and what they changed afterwards."""
    if revisit:
        show(work := client().rules.revisit(card), work.id)
    else:
        show(report := client().rules.fallout(card), report.text, markdown=True)


@commands.command()
@click.argument("item", metavar="CARD|SOURCE")
@reason_option
def wrong(item: str, reason: str | None) -> None:
    """Report that an agent was given something wrong. A card is then disputed, and a source is muted.

    A source is a document, a commit or a conversation. Once it is muted, agents are no longer given it. In a
    conversation, only the part that the agent was given is muted: one prompt, with its replies and follow-ups.
    """
    action = client().rules.mark_wrong(item, reason)
    undo = f"\nTo undo this: memory.talk project mute --unset {shlex.quote(item)}" if action == "muted" else ""
    show(action, f"{action.capitalize()} {item}{undo}")


def _diff_base(git: Git, base: str | None) -> str:
    """Return the revision to compare the files with: the merge base of HEAD and `base`, or HEAD if `base` is None."""
    if base is None:
        # Before the first commit there is no HEAD. Hashing empty input as a tree gives the id of the empty tree.
        return git.commit_at("HEAD") or git.run("hash-object", "-t", "tree", "--stdin")
    # Git would take a name that starts with a dash for an option.
    commit = None if base.startswith("-") else git.commit_at(base)
    if commit and (start := git.ask("merge-base", commit, "HEAD")):
        return start
    raise Invalid(f"{base!r} is not here, or shares no history with HEAD.", hint="In CI, fetch it with its history.")


def _rules_in(metas: Path, repository: Path, project: str | None) -> list[Rule]:
    """Read a project's rules from a clone of the metas. A subprocess does it, since the CLI imports no server code."""
    if not (metas / "metas.json").is_file():
        raise Invalid(
            f"{metas} is not a clone of the metas.",
            hint="Run `git clone --branch stack URL` with the URL that `meta sync` uses, and give --metas that folder.",
        )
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
