"""The `erase` command removes a leaked text from the server's records, and reports where else it remains.

A remnant is a copy of the text that the server finds but cannot erase, such as one in an agent's own transcript.
"""

import sys

import click

from memorytalk.base.values.erasure import Erasure, RemnantKind
from memorytalk.cli.base import ANY_TEXT, TEXT, Group, client, session
from memorytalk.cli.output import show, table, warn

commands = Group()

_REMNANT_HEADINGS: dict[RemnantKind, str] = {
    "source": "These learned documents and commits hold it. Change the repository, or exclude or mute them",
    "transcript": "These transcripts, which are the agents' own files, hold it",
    "host_transcript": "These copies of a host's transcripts hold it until their worklets end, and so does the host",
    "worktree": "These files in works' worktrees hold it",
    "project": "The set-up or check of these projects holds it",
    "file": "These files in the home hold it",
}
_UNSEARCHED = "Not searched: projects' repositories, remotes, laptops, hosts, and earlier backups and exports."


@commands.command(context_settings=ANY_TEXT)
@click.argument("text", type=TEXT)
@click.option("--yes", is_flag=True, help="Erase it without asking.")
def erase(text: str, yes: bool) -> None:
    """Erase a leaked secret from the server's records, and list the other places that contain it.

    It first shows where the text is, and asks you to confirm. Give TEXT as @- or @FILE, so that it is not saved in your
    shell's history.
    """
    erasure = client().erase(text, dry_run=not yes)
    show(erasure, _describe)
    # Erasing cannot clear a terminal (`screens`), but is still offered, since it masks the text in what the server
    # records from that terminal later.
    if yes or not (erasure.places or erasure.screens):
        return
    if session().json or not sys.stdin.isatty():
        warn("Nothing was erased. Add --yes to erase it.")
    elif click.confirm("Erase it for good?", err=True):
        click.echo(_headline(client().erase(text)))


def _headline(erasure: Erasure) -> str:
    if not (record_count := sum(place.records for place in erasure.places)):
        if erasure.commits or erasure.screens or erasure.remnants:
            return "It is only in places that `erase` cannot change."
        return "No record that you can see holds it."
    count_text = "1 record" if record_count == 1 else f"{record_count:,} records"
    return f"Erased it from {count_text}." if erasure.erased else f"It is in {count_text}."


def _describe(erasure: Erasure) -> str:
    parts = [_headline(erasure)]
    if erasure.places:
        rows = ([place.kind.replace("_", " "), place.of, str(place.records)] for place in erasure.places)
        parts.append(table(["kind", "of", "records"], rows, empty=""))
    if erasure.commits:
        rows = ([commit.sha[:12], commit.subject, ", ".join(commit.files)] for commit in erasure.commits)
        parts.append("It remains in these git commits of the metas. Edit it out; if it is a secret, replace that too.")
        parts.append(table(["commit", "subject", "files"], rows, empty=""))
    if erasure.screens:
        parts.append(f"These terminals show it until they are cleared or closed: {', '.join(erasure.screens)}.")
    for kind, heading in _REMNANT_HEADINGS.items():
        if names := [f"  {each.name}" for each in erasure.remnants if each.kind == kind]:
            parts += [f"{heading}:", *names]
    return "\n".join([*parts, _UNSEARCHED])
