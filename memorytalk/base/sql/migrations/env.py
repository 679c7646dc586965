"""Alembic's entry point. Each store has a folder of numbered scripts, and its own version table."""

from alembic import context

context.configure(**context.config.attributes, transactional_ddl=True)
context.run_migrations()
