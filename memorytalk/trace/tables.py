import sqlalchemy as sa

metadata = sa.MetaData()

# `seq` is shared by both tables, and renewed when a row changes, so one number says how far a reader has come.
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
