"""Define the tables of the trace database.

A span covers a period, and a point is a single event. A round is one message of a conversation: a prompt, a piece of an
answer, a tool call or a tool's result. A work is one of the team's tasks, and a worklet is a terminal or web page that
is open in a work.
"""

import sqlalchemy as sa

metadata = sa.MetaData()

# Spans and points share one `seq` counter, and a row gets a new number when it changes. One number therefore says how
# far a reader has come.
spans = sa.Table(
    "spans",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("seq", sa.BigInteger, nullable=False, index=True),
    sa.Column("parent", sa.Text),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("work", sa.Text, nullable=False),
    sa.Column("worklet", sa.Text),
    sa.Column("user", sa.Text, index=True),
    sa.Column("start_ns", sa.BigInteger, nullable=False),
    sa.Column("end_ns", sa.BigInteger),
    sa.Column("failed", sa.Boolean, nullable=False),
    sa.Column("attributes", sa.JSON, nullable=False),
    sa.Index("ix_spans_place", "work", "worklet", "name"),
)
points = sa.Table(
    "points",
    metadata,
    sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("span", sa.Text),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("work", sa.Text, nullable=False, index=True),
    sa.Column("worklet", sa.Text),
    sa.Column("user", sa.Text, index=True),
    sa.Column("time_ns", sa.BigInteger, nullable=False),
    sa.Column("attributes", sa.JSON, nullable=False),
)
conversations = sa.Table(
    "conversations",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("agent", sa.Text, nullable=False),
    sa.Column("transcript", sa.Text, nullable=False),
    sa.Column("work", sa.Text, index=True),
    sa.Column("worklet", sa.Text),
    sa.Column("user", sa.Text, nullable=False),
    sa.Column("project", sa.Text),
    # This lists the places where the conversation has been (see `base.stays`). The columns above say only where it is
    # now.
    sa.Column("stays", sa.JSON),
)
# Each file of a conversation has one cursor. The main transcript's `subagent` is empty.
cursors = sa.Table(
    "cursors",
    metadata,
    sa.Column("conversation", sa.Text, primary_key=True),
    sa.Column("subagent", sa.Text, primary_key=True),
    # `position` is a `TranscriptPosition`, which says how far the file has been read. `progress` is a `RecorderState`.
    sa.Column("position", sa.JSON, nullable=False),
    sa.Column("progress", sa.JSON, nullable=False),
)
# A shell's commands have no conversation, and an agent in someone's own terminal has no work.
rounds = sa.Table(
    "rounds",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("conversation", sa.Text, index=True),
    sa.Column("subagent", sa.Text),
    sa.Column("work", sa.Text, index=True),
    sa.Column("worklet", sa.Text, index=True),
    sa.Column("user", sa.Text),
    sa.Column("project", sa.Text),
    sa.Column("span", sa.Text),
    sa.Column("time_ns", sa.BigInteger, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    # True for a prompt that memory.talk marked as its own, by starting it with `AUTOMATIC_PREFIX`.
    sa.Column("automatic", sa.Boolean, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    # True for a call that edits files, false if that failed or was refused, and null for any other round.
    sa.Column("is_edit", sa.Boolean),
    sa.Index("ix_rounds_edits", "time_ns", sqlite_where=sa.text("is_edit = 1"), postgresql_where=sa.text("is_edit")),
)
# A *spoken* round is a message between the person and their agent. Tool calls and results, subagents' rounds and
# automatic prompts are not spoken.
IS_SPOKEN = sa.and_(rounds.c.role != "tool", rounds.c.subagent.is_(None), ~rounds.c.automatic)
# A turn in a work is a span. A turn outside any work is a row here, which only its user reads in full.
private_turns = sa.Table(
    "private_turns",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("conversation", sa.Text, nullable=False, index=True),
    sa.Column("subagent", sa.Text),
    sa.Column("user", sa.Text, nullable=False),
    sa.Column("project", sa.Text),
    sa.Column("start_ns", sa.BigInteger, nullable=False),
    sa.Column("end_ns", sa.BigInteger, nullable=False),
    sa.Column("input_tokens", sa.BigInteger, nullable=False),
    sa.Column("output_tokens", sa.BigInteger, nullable=False),
)
# These are digests of private phrases that must be masked, in named lists. `words` is a phrase's length in words.
withheld = sa.Table(
    "withheld",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("words", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("digest", sa.BigInteger, primary_key=True, autoincrement=False),
)
# This records how far each table has been read when importing another server's data folder.
moved_in = sa.Table(
    "moved_in",
    metadata,
    sa.Column("log", sa.Text, primary_key=True),
    sa.Column("position", sa.BigInteger, nullable=False),
)
