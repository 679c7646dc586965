"""Define the tables of the works database.

A work is one of the team's tasks, and a worklet is an agent, a shell or a web page in a work. A card is a note for
agents, stored in the metas, the team's git repository of knowledge. An anchored file is a source file that a card
depends on. A laptop is a machine that runs agents and reports to this server.
"""

from typing import Protocol

import sqlalchemy as sa

metadata = sa.MetaData()

works = sa.Table(
    "works",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    # This is the work's first revision, so it sorts works in order of creation.
    sa.Column("number", sa.BigInteger, nullable=False, unique=True),
    # Creating a work, or calling `Works.update` on it, gives it a revision above that of every other work. The search
    # index uses this to find the works to read again. Other writes, such as a claim, leave the revision alone.
    sa.Column("revision", sa.BigInteger, nullable=False, index=True),
    sa.Column("goal", sa.Text, nullable=False),
    sa.Column("parent", sa.Text, sa.ForeignKey("works.id"), index=True),
    # The work whose inbox gets the news about this work. If this is null, the parent's inbox does.
    sa.Column("manager", sa.Text, sa.ForeignKey("works.id")),
    sa.Column("status", sa.Text, nullable=False, index=True),
    # An archived work may have an outcome, `done` or `dropped`, and a reason for that outcome.
    sa.Column("outcome", sa.Text),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("created_by", sa.Text, nullable=False, index=True),
    sa.Column("created_at", sa.Text, nullable=False),
    sa.Column("archived_at", sa.Text),
    # These counters number the work's columns and worklets. They only grow, so that an id is never used twice.
    sa.Column("columns_made", sa.Integer, nullable=False),
    sa.Column("worklets_made", sa.Integer, nullable=False),
    # The user who has taken the work on. Nobody can claim the work again until that claim is released.
    sa.Column("claimed_by", sa.Text),
    sa.Column("claimed_at", sa.Text),
    # Whether news in the inbox wakes the work's agent, which means that the news is typed in as a prompt.
    sa.Column("wake", sa.Boolean, nullable=False, server_default=sa.true()),
    # Inbox items up to this id no longer wake the agent.
    sa.Column("woken_through", sa.Integer, nullable=False, server_default="0"),
    # How many times in a row the agent has been woken.
    sa.Column("wakes", sa.Integer, nullable=False, server_default="0"),
    # The final answer with which the work was archived. Reopening the work clears the answer.
    sa.Column("answer", sa.Text, nullable=False, server_default=""),
    # These describe the issue on a forge, such as GitHub, that the work was created from, if any.
    sa.Column("issue_url", sa.Text),
    sa.Column("issue_title", sa.Text),
    sa.Column("issue_text", sa.Text),
)
# A column is a group of worklets that the web page shows together.
columns = sa.Table(
    "columns",
    metadata,
    sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("alias", sa.Text, nullable=False),
    sa.Column("collapsed", sa.Boolean, nullable=False),
    sa.Column("position", sa.Integer, nullable=False),
)
# A project is a git repository with all its clones or, if `git` is false, a plain folder in which agents run.
projects = sa.Table(
    "projects",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("git", sa.Boolean, nullable=False),
    sa.Column("remote", sa.Text, unique=True),
    # The folder in which the project was first seen.
    sa.Column("directory", sa.Text, nullable=False),
    # Whether agents may change the project's cards without a person's review.
    sa.Column("agents_settle", sa.Boolean, nullable=False, server_default=sa.false()),
    # The shell commands that prepare a new worktree and that test a work's change. Each may be empty.
    sa.Column("setup", sa.Text, nullable=False, server_default=""),
    sa.Column("check", sa.Text, nullable=False, server_default=""),
    # The branch that worktrees start from, if someone has chosen one.
    sa.Column("base", sa.Text, nullable=False, server_default=""),
    # Whether an agent may merge a work's change into the base branch.
    sa.Column("agents_merge", sa.Boolean, nullable=False, server_default=sa.false()),
)
# A proposal is an agent's change to something that a person has approved. The proposal waits here for review.
proposals = sa.Table(
    "proposals",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("user", sa.Text, nullable=False),
    sa.Column("agent", sa.Text, nullable=False),
    sa.Column("work", sa.Text),
    sa.Column("worklet", sa.Text),
    sa.Column("created_at", sa.Text, nullable=False),
    # The commit that the proposal was made on, in the metas' `stack` branch.
    sa.Column("base", sa.Text, nullable=False),
    # The commits that approving the proposal would make, each with its message and the content of its files.
    sa.Column("commits", sa.JSON, nullable=False),
    # The commit that applied the proposal, once approved. Reverting that commit returns the proposal to review.
    sa.Column("kept_in", sa.Text),
    sa.Column("discarded_by", sa.Text),
)
# Each row links a top-level folder of the metas to a project, so that the folder's cards belong to that project.
project_folders = sa.Table(
    "project_folders",
    metadata,
    sa.Column("folder", sa.Text, primary_key=True),
    sa.Column("project", sa.Text, sa.ForeignKey("projects.name"), primary_key=True),
)
# The main folder of each clone that has been seen.
clones = sa.Table(
    "clones",
    metadata,
    sa.Column("directory", sa.Text, primary_key=True),
    sa.Column("project", sa.Text, sa.ForeignKey("projects.name"), nullable=False),
)
# A sighting is a version of an anchored file that was seen on a clone's default branch. One is stored in two cases: the
# version made a card stale, and that has been reported; or the version is an edit that the card's writer saw before it
# reached the default branch. `record` is the id of the anchor's entry in the card's `anchored` field.
sightings = sa.Table(
    "sightings",
    metadata,
    sa.Column("record", sa.Text, primary_key=True),
    sa.Column("file", sa.Text, primary_key=True),
    sa.Column("version", sa.Text, primary_key=True),
    sa.Column("clone", sa.Text, primary_key=True),
)
# A host is another machine on which the server starts agents and shells over SSH.
hosts = sa.Table(
    "hosts",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    # The next four columns are arguments for `ssh`. `config` is the path of an SSH config file.
    sa.Column("destination", sa.Text, nullable=False),
    sa.Column("port", sa.Integer),
    sa.Column("config", sa.Text),
    sa.Column("options", sa.JSON, nullable=False),
    # The name of this server's folder on the host, so that several servers can share a host.
    sa.Column("instance", sa.Text, nullable=False),
)
worklets = sa.Table(
    "worklets",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("work", sa.Text, sa.ForeignKey("works.id"), nullable=False, index=True),
    # The URI says what the worklet opens, and its scheme names the kind of worklet, such as `bash` or `claude`.
    sa.Column("uri", sa.Text, nullable=False),
    sa.Column("scheme", sa.Text, nullable=False),
    sa.Column("cwd", sa.Text),
    sa.Column("url", sa.Text),
    sa.Column("project", sa.Text, sa.ForeignKey("projects.name")),
    sa.Column("column", sa.Text, nullable=False),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("collapsed", sa.Boolean, nullable=False),
    sa.Column("created_by", sa.Text, nullable=False),
    sa.Column("created_at", sa.Text, nullable=False),
    # When someone last opened or re-entered the worklet.
    sa.Column("last_attached", sa.Text, nullable=False),
    # A worklet that has ended can be started again. A closed worklet remains only for its history.
    sa.Column("ended_at", sa.Text, index=True),
    sa.Column("closed_at", sa.Text),
    sa.Column("exit_code", sa.Integer),
    # What the terminal showed when its program ended.
    sa.Column("last_screen", sa.Text),
    # The id that the worklet's agent uses for its current conversation.
    sa.Column("conversation", sa.Text),
    # Whether the first prompt has yet to be typed into the agent.
    sa.Column("prompt_pending", sa.Boolean, nullable=False, server_default=sa.false()),
    # This is null on the server's own machine. It is not a foreign key, because the name outlasts the host's removal.
    sa.Column("host", sa.Text),
)


class WorkletRecord(Protocol):
    """A worklet record is a row of `worklets`. A worklet with no `cwd` is a web page."""

    id: str
    work: str
    uri: str
    scheme: str
    cwd: str | None
    url: str | None
    project: str | None
    column: str
    created_by: str
    ended_at: str | None
    exit_code: int | None
    last_screen: str | None
    conversation: str | None
    prompt_pending: bool
    host: str | None


# Each row is one piece of news for a work. `works.inbox.News` describes the columns from `ts` to `routed_by`.
inbox = sa.Table(
    "inbox",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    # This is null for news that no running work receives, which forms the "unmanaged" list.
    sa.Column("work", sa.Text, sa.ForeignKey("works.id")),
    sa.Column("ts", sa.Text, nullable=False),
    sa.Column("layer", sa.Text, nullable=False),
    sa.Column("path", sa.Text, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("sha", sa.Text),
    sa.Column("by", sa.Text, nullable=False),
    sa.Column("routed_by", sa.Text, nullable=False),
    sa.Column("read", sa.Boolean, nullable=False),
    # The subject in a form that can be translated, if it has one.
    sa.Column("phrase", sa.JSON),
    sa.Index("ix_inbox_work", "work", "read", "id"),
)

# This records which items each person has seen, separately from what the work and its agent have read.
inbox_seen = sa.Table(
    "inbox_seen",
    metadata,
    sa.Column("user", sa.Text, primary_key=True),
    sa.Column("item", sa.Integer, primary_key=True, autoincrement=False),
)
# Each row says that `work` waits until the work `after` is done.
dependencies = sa.Table(
    "dependencies",
    metadata,
    sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
    sa.Column("after", sa.Text, sa.ForeignKey("works.id"), primary_key=True, index=True),
)
# A worktree is a work's own git checkout and branch.
worktrees = sa.Table(
    "worktrees",
    metadata,
    sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
    sa.Column("repository", sa.Text, nullable=False),
    sa.Column("path", sa.Text, nullable=False),
    sa.Column("branch", sa.Text, nullable=False),
    sa.Column("base_branch", sa.Text, nullable=False),
    # The commit that the worktree started from.
    sa.Column("start", sa.Text),
    # The state of the worktree's change when it was last inspected, such as `unlanded`.
    sa.Column("changes", sa.Text),
    # The branch of the remote that the work's change has been pushed to, if any.
    sa.Column("remote_branch", sa.Text),
    # The tips of `branch` and `base_branch` at the last inspection.
    sa.Column("surveyed", sa.Text),
)
# A launch is a spawned work's agent, waiting to start until the work's dependencies are done.
launches = sa.Table(
    "launches",
    metadata,
    sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
    sa.Column("uri", sa.Text, nullable=False),
    sa.Column("prompt", sa.Text),
    sa.Column("worktree", sa.Boolean, nullable=False),
    sa.Column("user", sa.Text, nullable=False),
    sa.Column("host", sa.Text),
)
# A receipt records one text that was given to an agent. `receipt_items` lists the cards and other items in that text.
receipts = sa.Table(
    "receipts",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("conversation", sa.Text, nullable=False, index=True),
    sa.Column("agent", sa.Text, nullable=False),
    sa.Column("work", sa.Text, sa.ForeignKey("works.id"), index=True),
    sa.Column("worklet", sa.Text),
    sa.Column("user", sa.Text, nullable=False),
    sa.Column("ts", sa.Text, nullable=False),
    # The occasion for the text, such as `brief`, `prompt` or `correction`.
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("tokens", sa.Integer, nullable=False),
    # This becomes false once the text may have left the agent's context, as after compaction.
    sa.Column("in_context", sa.Boolean, nullable=False),
    sa.Column("project", sa.Text),
)
receipt_items = sa.Table(
    "receipt_items",
    metadata,
    sa.Column("receipt", sa.Integer, sa.ForeignKey("receipts.id"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("path", sa.Text, index=True),
    sa.Column("id", sa.Text),
    sa.Column("rev", sa.Text),
    sa.Column("standing", sa.Text, nullable=False),
    # How much of the item the agent was given: `full`, `part` or `title`.
    sa.Column("shown", sa.Text, nullable=False),
    # Why the item was chosen. `phrase` has the same reason in a form that can be translated.
    sa.Column("why", sa.Text, nullable=False),
    sa.Column("phrase", sa.JSON),
    sa.Index("ix_receipt_items_given", "kind", "id", "standing", "receipt"),
)
# Each row says how far a background job, the `follower`, has read in the log that it follows.
cursors = sa.Table(
    "cursors",
    metadata,
    sa.Column("follower", sa.Text, primary_key=True),
    sa.Column("position", sa.Text, nullable=False),
)
# Documents and commit messages that laptops have sent. The server has no other copy of them.
sent_sources = sa.Table(
    "sent_sources",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("project", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("standing", sa.Text, nullable=False),
    sa.Column("date", sa.Text, nullable=False),
    # How likely the source is to contain a decision.
    sa.Column("weight", sa.Float, nullable=False),
    sa.Column("files", sa.JSON, nullable=False),
    sa.Index("ix_sent_sources_name", "project", "name", unique=True),
)
# A snapshot records which commit a project's sent sources come from, and what the laptop left out.
sent_snapshots = sa.Table(
    "sent_snapshots",
    metadata,
    sa.Column("project", sa.Text, primary_key=True),
    sa.Column("revision", sa.Text, nullable=False),
    sa.Column("tip", sa.JSON),
    sa.Column("exclude", sa.JSON, nullable=False),
    sa.Column("skipped", sa.JSON, nullable=False),
)
# Each row has a project's settings for its sources, which are its documents, commit messages and conversations.
# `exclude` has patterns for the sources to leave out, and `muted` names the sources that agents are never given.
source_choices = sa.Table(
    "source_choices",
    metadata,
    sa.Column("project", sa.Text, primary_key=True),
    sa.Column("enabled", sa.Boolean, nullable=False),
    sa.Column("exclude", sa.JSON, nullable=False),
    sa.Column("muted", sa.JSON, nullable=False),
)
# Each row says that a user has shared a private conversation with a project, up to the message with id `last_round`.
conversation_shares = sa.Table(
    "conversation_shares",
    metadata,
    sa.Column("conversation", sa.Text, primary_key=True),
    sa.Column("user", sa.Text, primary_key=True),
    sa.Column("project", sa.Text, primary_key=True),
    sa.Column("last_round", sa.Integer, nullable=False),
)

# This records when a work's agents last edited each file with a tool.
edits = sa.Table(
    "edits",
    metadata,
    sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
    sa.Column("file", sa.Text, primary_key=True),
    sa.Column("ts", sa.Text, nullable=False),
)

# Each row has the base branch's tip before and after a work's merge. Only older versions wrote this table, which is
# still read to find the commits of works that are missing from `work_commits`.
landings = sa.Table(
    "landings",
    metadata,
    sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
    sa.Column("after", sa.Text, primary_key=True),
    sa.Column("before", sa.Text, nullable=False),
)
# The commits that each work made itself. They are remembered here because git forgets them after a squash.
work_commits = sa.Table(
    "work_commits",
    metadata,
    sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("committed_at", sa.Text, nullable=False),
    sa.Column("files", sa.JSON, nullable=False),
    # The fingerprint is the same for each copy of the commit that a rebase or a cherry-pick makes.
    sa.Column("fingerprint", sa.Text, nullable=False, index=True),
    # Whether the commit still counts as the work's. It does not if it was amended or reset away before being merged.
    sa.Column("counts", sa.Boolean, nullable=False),
)

# A run is one execution of a project's setup command or check command for a work.
runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("work", sa.Text, sa.ForeignKey("works.id"), nullable=False, index=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("command", sa.Text, nullable=False),
    # The id of the git tree that the command ran on.
    sa.Column("tree", sa.Text),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("output", sa.Text, nullable=False),
    sa.Column("by", sa.Text, nullable=False),
    sa.Column("started_at", sa.Text, nullable=False),
    # The user who overrode the run's failure, if anyone did.
    sa.Column("overridden_by", sa.Text),
)

pull_requests = sa.Table(
    "pull_requests",
    metadata,
    sa.Column("work", sa.Text, sa.ForeignKey("works.id"), primary_key=True),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("head", sa.Text, nullable=False),
    # The comments and failed checks that have reached the inbox.
    sa.Column("told", sa.JSON, nullable=False),
)

# A mark is a fact by which a project is recognised. Its kind is `remote`, `root` (a root commit), `name` (a former
# name) or `folder` (a folder outside git). A project that someone has removed also has a mark of the kind `removed`.
project_marks = sa.Table(
    "project_marks",
    metadata,
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, primary_key=True),
    sa.Column("project", sa.Text, sa.ForeignKey("projects.name"), primary_key=True),
)

# This stores each laptop's latest report on the anchored files in its clone.
reported_copies = sa.Table(
    "reported_copies",
    metadata,
    sa.Column("clone", sa.Text, primary_key=True),
    sa.Column("project", sa.Text, sa.ForeignKey("projects.name"), nullable=False),
    sa.Column("report", sa.JSON, nullable=False),
)
