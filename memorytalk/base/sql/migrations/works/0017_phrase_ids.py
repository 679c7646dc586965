"""Add an `id` to each stored phrase, since the page no longer finds a translation by the English template."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

_BATCH = 1000
# The templates that releases up to 0.4.0 could store and had Chinese for. They are those of inbox items, of the
# reasons in receipts, and of the errors that the item "could not start" quotes. Never update this table.
_IDS = {
    "has changed": "correction.changed",
    "was deleted": "correction.deleted",
    "is now disputed": "correction.disputed",
    "was dropped": "correction.dropped",
    "was replaced": "correction.replaced",
    "is settled again": "correction.settled",
    "may be out of date": "correction.stale",
    "is superseded": "correction.superseded",
    "is unreviewed": "correction.unreviewed",
    "Cannot run git: {}.": "git.cannot_run",
    "In {}, git says: {}": "git.failed",
    "In {}, `git {}` was ended after {} seconds.": "git.timed_out",
    "The server has {}, which is too old for worktrees.": "git.too_old",
    "Cannot run ssh: {}.": "host.cannot_run_ssh",
    "Host {} has no tmux.": "host.no_tmux",
    "There is no host {!r}.": "host.not_found",
    "Host {} has {}, which is too old.": "host.tmux_too_old",
    "Host {} cannot be reached: {}.": "host.unreachable",
    "{} Whatever runs there goes on.": "host.unreachable_but_running",
    "There is no {} {!r}.": "id.not_found",
    "The text holds control characters.": "input.control_characters",
    "Input is limited to {:,} bytes.": "input.too_large",
    "card": "layer_name.card",
    "issue": "layer_name.issue",
    "origin": "layer_name.origin",
    "Git or a hook refused the {}, so nothing was merged. It says: {}": "merge.refused_by_git",
    "{} {!r}": "meta.address",
    "is blocked: {} shows a dialog that needs a person.": "news.blocked",
    "[card] stale {}: {} changed": "news.card_stale",
    "[{}] {} {}": "news.commit",
    "Correction: card {} {}": "news.correction",
    "could not start: {} {}": "news.could_not_start",
    "created: {}": "news.created",
    "goal: {}": "news.goal_changed",
    "Last answer: {}": "news.last_answer",
    "moved {}: {}": "news.moved",
    "Discarded the proposal of {}: {}. It can be restored as {}.": "news.proposal_discarded",
    "The proposal of {} waits for review again: {} ({}).": "news.proposal_restored",
    "It was {}.": "news.pull_request_ended",
    "Its change: {}.": "news.stage",
    "status {} -> {}": "news.status_changed",
    "to the top": "news.to_the_top",
    "under {}": "news.under_parent",
    "the server": "noun.server",
    "The server": "noun.server",
    "work": "noun.work",
    "done": "outcome.done",
    "dropped": "outcome.dropped",
    "closed": "pull_request.closed",
    "failing": "pull_request.failing",
    "merged": "pull_request.merged",
    "open": "pull_request.open",
    "about a file": "reason.about_a_file",
    "common words only": "reason.common_words",
    "an edit of {} undoes “{}”": "reason.edit_undoes_commit",
    "evidence {}": "reason.evidence",
    "faded to {}": "reason.faded",
    "an instruction": "reason.instruction",
    "an instruction on this topic": "reason.instruction_on_topic",
    "meaning {}": "reason.meaning",
    "pinned": "reason.pinned",
    "read": "reason.read",
    "recent": "reason.recent",
    "{} was removed by “{}”": "reason.removed_by_commit",
    "{} was renamed to {} by “{}”": "reason.renamed_by_commit",
    "`{}` in {}": "reason.rule_broken",
    "score {}: {}": "reason.score",
    "shared words": "reason.shared_words",
    "unread": "reason.unread",
    "words {}": "reason.words",
    "check failed": "stage.check_failed",
    "check overridden": "stage.check_overridden",
    "landed": "stage.landed",
    "pull request {}": "stage.pull_request",
    "pull request failing": "stage.pull_request_failing",
    "reverted": "stage.reverted",
    "set-up failed": "stage.setup_failed",
    "not landed": "stage.unlanded",
    "Work {} will not start: it waits on {}, which was dropped.": "start.dependency_dropped",
    "Its prompt held a secret, which is no longer stored. The rest was: {}": "start.prompt_lost",
    "Work {} will not start: its set-up failed.": "start.setup_failed",
    "archived": "status.archived",
    "running": "status.running",
    "tmux is not installed.": "terminal.no_tmux",
    "The worklet's program has ended.": "terminal.program_ended",
    "tmux failed: {}": "terminal.tmux_failed",
    "{!r} has no valid host and port.": "uri.bad_host",
    "{!r} is not a URI.": "uri.invalid",
    "{!r} links to a name that is not plain text.": "uri.link_not_text",
    "{} is not a directory.": "uri.not_a_directory",
    "{!r} does not exist on {}.": "uri.path_missing",
    "The path in {!r} is not a plain, absolute path.": "uri.path_not_absolute",
    "The URI is longer than {:,} characters.": "uri.too_long",
    "add": "verb.add",
    "argue": "verb.argue",
    "confirm": "verb.confirm",
    "decide": "verb.decide",
    "delete": "verb.delete",
    "discard": "verb.discard",
    "dispute": "verb.dispute",
    "edit": "verb.edit",
    "keep": "verb.keep",
    "link": "verb.link",
    "move": "verb.move",
    "position": "verb.position",
    "rank": "verb.rank",
    "relink": "verb.relink",
    "remove": "verb.remove",
    "revert": "verb.revert",
    "supersede": "verb.supersede",
    "write": "verb.write",
    "Work {} is archived.": "work.archived",
    "`{}` is not on {}'s PATH.": "worklet.command_not_found",
    "{} may not enter {}.": "worklet.directory_forbidden",
    "Worklet {} is gone: its program has ended{}.": "worklet.gone",
    "A worklet on a host cannot have a worktree made for it.": "worklet.no_worktree_on_host",
    "A web page takes no prompt, worktree or host.": "worklet.web_page_takes_no_options",
    "The base branch {} is no longer in {}.": "worktree.base_missing",
    "{} was rewritten, and shares no commit with this work any more.": "worktree.base_rewritten",
    "The worktree of {} is being made or removed.": "worktree.busy",
    "The checkout of {} was cut short.": "worktree.checkout_interrupted",
    "The changes of {} conflict with those that this work already has, in {}.": "worktree.dependency_conflict",
    "{} has a detached HEAD, so there would be no branch to merge into.": "worktree.detached_head",
    "Work {} already has a worktree of {}.": "worktree.exists",
    "{} has no commit to branch from.": "worktree.no_commit",
    "{} has files, but is no longer a worktree.": "worktree.no_longer_one",
    "Work {} has no worktree.": "worktree.none",
    "{} is not in a git repository, so it cannot have a worktree ({}).": "worktree.not_in_repository",
    "The worktree {} belongs to another home, which may still be using it.": "worktree.of_another_home",
    "The worktree of {} has been removed.": "worktree.removed",
    "The set-up of its worktree failed:\n{}\n": "worktree.setup_failed",
    "{} is checked out in a folder that {} does not name.": "worktree.unknown_checkout",
}


def upgrade() -> None:
    _add_ids("inbox", "id")
    _add_ids("receipt_items", "receipt", "position")


def _add_ids(name: str, *primary_key: str) -> None:
    connection = op.get_bind()
    keys = [sa.column(each, sa.Integer) for each in primary_key]
    table = sa.table(name, *keys, sa.column("phrase", sa.JSON))
    update = table.update().where(*(key == sa.bindparam(f"row_{key.name}") for key in keys))
    last = connection.scalar(sa.select(sa.func.max(keys[0]))) or 0
    for first in range(0, last + 1, _BATCH):
        rows = connection.execute(table.select().where(keys[0].between(first, first + _BATCH - 1))).mappings()
        changes = [
            {f"row_{key}": row[key] for key in primary_key} | {"phrase": _with_ids(row["phrase"])}
            for row in rows
            if row["phrase"]
        ]
        if changes:
            connection.execute(update, changes)


def _with_ids(phrase: Any) -> Any:
    if isinstance(phrase, str):
        return phrase
    arguments = [_with_ids(each) for each in phrase["arguments"]]
    return {"id": _IDS.get(phrase["code"]), "code": phrase["code"], "arguments": arguments}
