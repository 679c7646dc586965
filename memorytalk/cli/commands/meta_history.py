"""These `meta` commands show and undo history, and commit the edits that were made by hand in the metas folder.

The metas are the team's knowledge, stored as Markdown in a git repository. An object is one entry in them, such as a
card or an issue, and its layer is its type.
"""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import click

from memorytalk.base.values.metas import HandEdit, Revision, byline
from memorytalk.cli.base import REFUSED, Group, client, layer_argument, reason_option
from memorytalk.cli.commands.metas import insist_option
from memorytalk.cli.output import show, table, when

commands = Group()


@commands.command()
@click.option("--layer", help="Only this layer's objects.")
@click.option("--path", help="Only under this folder.")
@click.option("--of", "work", metavar="WORK", help="Only objects whose last change came from this work.")
@click.option("--author", help="Only objects last changed by this user or their agent.")
@click.option("--limit", type=int, help="At most this many; by default 20.")
@click.option("--before", metavar="CURSOR", help="Continue from the cursor that the previous page printed.")
def recent(**query: Any) -> None:
    """List the most recently changed objects."""
    page = client().metas.recent(**query)
    rows = (
        [when(i.date), byline(i.author, i.agent, i.proposed_by), i.layer, i.path + (" (deleted)" if i.deleted else "")]
        for i in page.items
    )
    more_hint = f"\nMore: --before {page.next}" if page.next else ""
    show(page, table(["when", "by", "layer", "path"], rows, empty="Nothing has changed yet.") + more_hint)


@commands.command()
@layer_argument
@click.argument("path")
@click.option("--limit", type=click.IntRange(1), help="At most this many; by default all.")
@click.option("--before", metavar="REV", help="Only those older than this.")
def log(layer: str, path: str, limit: int | None, before: str | None) -> None:
    """List an object's revisions, even if it was moved or removed."""
    show(list(islice(client().metas.history(layer, path, before=before), limit)), _revisions)


@commands.command()
@click.argument("what", nargs=-1, metavar="[REV | LAYER PATH [OLD_REV [NEW_REV]]]")
def diff(what: tuple[str, ...]) -> None:
    """Show what a revision changed, or how an object changed.

    With no arguments, it shows the uncommitted edits that were made by hand in the metas folder.
    """
    if len(what) > 4:
        raise click.UsageError("Give a revision, or a layer and a path with up to two revisions.")
    if len(what) < 2:
        difference = client().metas.diff_revision(rev=what[0] if what else None)
    else:
        layer, path, *revisions = what
        difference = client().metas.diff(layer, path, **dict(zip(["since", "until"], revisions, strict=False)))
    show(difference, difference.patch.replace("\r\n", "\n") or "No difference.")


@commands.command()
@click.argument("rev")
@reason_option
@insist_option
def revert(rev: str, reason: str | None, insist: bool) -> None:
    """Undo a revision with a new commit. If it is one of a decision's several commits, all of them are undone."""
    show(client().metas.revert(rev, reason=reason, insist=insist), _revisions)


@commands.command()
def status() -> None:
    """List the edits that you made by hand and have not committed."""
    edits = client().metas.status()
    show(edits, f"{_edits(edits)}\n\nCommit them with `memory.talk meta commit`." if edits else "No hand edits.")


@commands.command()
@reason_option
@insist_option
def commit(reason: str | None, insist: bool) -> None:
    """Commit the valid edits that you made by hand. Invalid ones are listed and left uncommitted."""
    result = client().metas.commit(reason=reason, insist=insist)
    groups = {"Committed": result.committed, "Refused": result.refused}
    sections = [f"{name}:\n{_edits(edits)}" for name, edits in groups.items() if edits]
    show(result, "\n\n".join(sections) or "No hand edits.")
    if result.refused:
        raise click.exceptions.Exit(REFUSED)


@commands.command()
def check() -> None:
    """Check that every object, link and git branch is valid. Exits with 1 if anything is wrong."""
    report = client().metas.check()
    rows = ([problem.kind, problem.layer, problem.path, problem.message] for problem in report.problems)
    show(report, table([], rows, empty=f"No problems in {report.objects} objects and files."))
    if not report.ok:
        raise click.exceptions.Exit(REFUSED)


def _revisions(revisions: Sequence[Revision]) -> str:
    def summary(revision: Revision) -> str:
        reasons = [line.removeprefix("Reason: ") for line in revision.body.splitlines() if line.startswith("Reason: ")]
        return " — ".join([revision.subject, *reasons])

    return table(
        ["rev", "when", "by", "change"],
        ([r.sha[:10], when(r.date), byline(r.author, r.agent, r.proposed_by), summary(r)] for r in revisions),
    )


def _edits(edits: Sequence[HandEdit]) -> str:
    return table([], ([edit.change, edit.layer, edit.path, edit.problem] for edit in edits))
