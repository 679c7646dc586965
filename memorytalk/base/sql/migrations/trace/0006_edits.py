"""Mark the rounds in which an agent edited a file, so that the edit behind a line is found without reading them all."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_TOOLS = ("edit", "multiedit", "write", "notebookedit", "apply_patch", "write_file", "notebook_edit", "create")


def upgrade() -> None:
    op.add_column("rounds", sa.Column("is_edit", sa.Boolean))
    rounds = sa.table("rounds", *map(sa.column, ("role", "span")), sa.column("text", sa.Text), sa.column("is_edit"))
    spans = sa.table("spans", sa.column("id"), sa.column("failed", sa.Boolean))
    start = sa.func.lower(sa.func.substr(rounds.c.text, 1, 20), type_=sa.Text)
    is_call = sa.or_(*(start.startswith(f"{tool}\n", autoescape=True) for tool in _TOOLS))
    failed = sa.exists().where(spans.c.id == rounds.c.span, spans.c.failed)
    op.execute(rounds.update().where(rounds.c.role == "tool", is_call).values(is_edit=~failed))
    op.create_index(
        "ix_rounds_edits",
        "rounds",
        ["time_ns"],
        sqlite_where=sa.text("is_edit = 1"),
        postgresql_where=sa.text("is_edit"),
    )
