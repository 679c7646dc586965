"""The `backup` and `restore` commands save a home (the server's data folder) to an archive, and load it again."""

import click

from memorytalk.base.values.backup import Backup
from memorytalk.cli.base import Group, client
from memorytalk.cli.output import facts, show, warn, when

commands = Group()


@commands.command()
@click.argument("file", type=click.Path())
def backup(file: str) -> None:
    """Save all your data to one archive. The server need not be running. FILE is on the server's machine."""
    archive = client().storage.backup(file)
    _show(archive, f"Backed up to {archive.file}{'' if client().connection.is_local else ' on the server'}.")


@commands.command()
@click.argument("file", type=click.Path())
def restore(file: str) -> None:
    """Load an archive from `backup` into an empty home folder.

    The records are restored into SQLite, or into the database that MEMORY_TALK_DATABASE_URL names if that is set.
    """
    archive = client().storage.restore(file)
    _show(archive, f"Restored to {client().connection.home.path}. Run `memory.talk server start`.")


def _show(archive: Backup, headline: str) -> None:
    details = {
        "taken": when(archive.taken_at),
        "size": f"{archive.bytes:,} bytes",
        "metas": archive.revision[:12],
        "rows": ", ".join(f"{store} {count:,}" for store, count in archive.rows.items()),
        "hand edits": archive.hand_edits or None,
    }
    left_out = (f"- {each}" for each in archive.left_out)
    show(archive, "\n".join([headline, facts(details), "Not in the archive:", *left_out]))
    warn(*archive.warnings)
