"""This dialect makes PostgreSQL treat text and integers as SQLite does, so that one set of queries suits both."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql.base import PGDDLCompiler, PGTypeCompiler
from sqlalchemy.dialects.postgresql.psycopg import PGCompiler_psycopg, PGDialect_psycopg


class _Types(PGTypeCompiler):
    def visit_integer(self, type_: sa.Integer, **_: Any) -> str:
        return "BIGINT"

    def visit_text(self, type_: sa.Text, **context: Any) -> str:
        # Columns sort by code point whatever the server's locale: timestamps and paths are compared as text.
        return 'TEXT COLLATE "C"' if isinstance(context.get("type_expression"), sa.Column) else "TEXT"


class _Statements(PGCompiler_psycopg):
    def render_bind_cast(self, type_: Any, dbapi_type: Any, sqltext: str) -> str:
        # Do not cast an integer. It is then sent as the smallest type that holds it, and suits any column or function.
        if isinstance(dbapi_type, sa.Integer):
            return sqltext
        return str(super().render_bind_cast(type_, dbapi_type, sqltext))  # type: ignore[no-untyped-call]


class _Definitions(PGDDLCompiler):
    def get_column_specification(self, column: sa.Column[Any], **options: Any) -> str:
        specification: str = super().get_column_specification(column, **options)  # type: ignore[no-untyped-call]
        return specification.replace(" SERIAL", " BIGSERIAL")


class Dialect(PGDialect_psycopg):
    supports_statement_cache = True
    type_compiler_cls = _Types
    statement_compiler = _Statements
    ddl_compiler = _Definitions
