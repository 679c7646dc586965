"""`recall` and `work recall` share these options, and print a brief in the same way.

A brief is the text that an agent is given: the items of the team's knowledge that matter most to its task.
"""

from typing import TYPE_CHECKING

import click

from memorytalk.cli.output import show, table

if TYPE_CHECKING:
    from memorytalk.base.values.recall import Brief

budget_option = click.option("--budget", type=int, help="At most this many tokens; by default 2000.")
explain_option = click.option("--explain", is_flag=True, help="Also say why each item was chosen, or left out.")
tag_option = click.option("--tag", "tags", multiple=True, help="Only items with this tag. May be repeated.")


def show_brief(brief: "Brief", *, explain: bool) -> None:
    rows = [[item.kind, item.shown, item.path or item.id, item.why] for item in brief.items]
    rows += [[item.kind, "weaker", item.path or item.id, item.why] for item in brief.weaker]
    rows += [[item.kind, "left out", item.id, item.why] for item in brief.passed_over]
    reasons = table(["kind", "shown", "item", "why"], rows, whole=True)
    show(brief, f"{brief.text}\n{reasons}\n{brief.tokens} tokens, {brief.mode_used} ranking" if explain else brief.text)
