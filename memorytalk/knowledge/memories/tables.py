"""Define the tables for memories, saved chats and the progress of capture.

Capture is the server's reading of conversations to find memories, and a round is one entry of a conversation. An
instruction is a memory of what a person told an agent to do from now on.
"""

import sqlalchemy as sa

metadata = sa.MetaData()

# Most columns are fields of `base.values.memories.Memory`, which describes them.
memories = sa.Table(
    "memories",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    # This is the memory's first revision, so it sorts memories in the order in which they were stored.
    sa.Column("number", sa.BigInteger, nullable=False, unique=True),
    # This increases at each change, so that the search index can follow. Erasures use the same sequence.
    sa.Column("revision", sa.BigInteger, nullable=False, index=True),
    sa.Column("content", sa.Text, nullable=False),
    sa.Column("type", sa.Text, nullable=False),
    sa.Column("source", sa.JSON, nullable=False),
    sa.Column("tags", sa.JSON, nullable=False),
    sa.Column("namespace", sa.Text, index=True),
    sa.Column("expires_at", sa.Text, index=True),
    sa.Column("metadata", sa.JSON, nullable=False),
    sa.Column("created_at", sa.Text, nullable=False, index=True),
    sa.Column("updated_at", sa.Text, nullable=False),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("shared", sa.Boolean, nullable=False),
    sa.Column("work", sa.Text, index=True),
    sa.Column("is_note", sa.Boolean, nullable=False),
    sa.Column("recalled_at", sa.Text),
    sa.Column("card", sa.Text),
    sa.Column("round", sa.Text),
    sa.Column("quote", sa.Text),
    sa.Column("review", sa.Text),
    sa.Column("replaced_by", sa.Text),
    sa.Column("contradicts", sa.Text),
    sa.Column("edited_by", sa.Text),
    # These are the fields as a person left them, saved when a tool replaced the text.
    sa.Column("kept_version", sa.JSON(none_as_null=True)),
    # This is when a person gave the instruction. Other memories have none.
    sa.Column("said_at", sa.Text, index=True),
    sa.Column("paths", sa.JSON(none_as_null=True)),
    # These are the conversations in which an instruction was given.
    sa.Column("sessions", sa.JSON(none_as_null=True)),
    sa.Column("challenges", sa.Text),
    sa.Column("issue", sa.Text),
    sa.Column("overtaken_by", sa.Text),
    # Review can offer to share an instruction, or to make a card of it. These offers are not made again.
    sa.Column("answered_offers", sa.JSON(none_as_null=True)),
    # This is what an agent reports that the person said. It is stored until a prompt with those words is found.
    sa.Column("claim", sa.JSON(none_as_null=True)),
    # This identifies the memory's source, so that importing the source again adds no duplicate.
    sa.Column("fingerprint", sa.Text),
    sa.Index("ix_memories_fingerprint", "owner", "fingerprint"),
)
# Each row says that a person shares the instructions that they give in a project.
instruction_consents = sa.Table(
    "instruction_consents",
    metadata,
    sa.Column("user", sa.Text, primary_key=True),
    sa.Column("project", sa.Text, primary_key=True),
)
# Tags are repeated here in case-folded form, for filtering.
memory_tags = sa.Table(
    "memory_tags",
    metadata,
    sa.Column("memory", sa.Text, sa.ForeignKey("memories.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("tag", sa.Text, primary_key=True, index=True),
)
# Each row records that a memory was erased, so that the search index can remove the memory too.
erasures = sa.Table(
    "erasures",
    metadata,
    sa.Column("revision", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("memory", sa.Text, nullable=False),
    # These two columns prevent a later import of the same source from bringing the memory back.
    sa.Column("owner", sa.Text),
    sa.Column("fingerprint", sa.Text),
    sa.Index("ix_erasures_fingerprint", "owner", "fingerprint"),
)
# Other applications save chats here, to continue them elsewhere. Only its owner can read a chat.
chats = sa.Table(
    "chats",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("topic", sa.Text, nullable=False),
    sa.Column("messages", sa.JSON, nullable=False),
    sa.Column("source_url", sa.Text),
    sa.Column("created_at", sa.Text, nullable=False),
    sa.Column("updated_at", sa.Text, nullable=False),
    sa.Index("ix_chats_source", "owner", "source_url"),
    sa.Index("ix_chats_recent", "owner", "updated_at"),
)
# Each row has the last round that a capture job has added to its backlog.
capture_cursors = sa.Table(
    "capture_cursors",
    metadata,
    sa.Column("job", sa.Text, primary_key=True),
    sa.Column("round", sa.BigInteger, nullable=False),
)
# Each row is a range of rounds that a capture job has yet to read. The table is in this database so that it is updated
# in the same transaction as the memories that result.
capture_backlog = sa.Table(
    "capture_backlog",
    metadata,
    sa.Column("job", sa.Text, primary_key=True),
    sa.Column("first", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("last", sa.BigInteger, nullable=False),
    sa.Column("conversation", sa.Text, nullable=False),
    sa.Column("failures", sa.Integer, nullable=False),
)
# Each row has one day's use of the language model by capture.
capture_spending = sa.Table(
    "capture_spending",
    metadata,
    sa.Column("day", sa.Text, primary_key=True),
    sa.Column("tokens", sa.BigInteger, nullable=False),
    sa.Column("calls", sa.Integer, nullable=False),
    sa.Column("failed_calls", sa.Integer, nullable=False),
)
