"""One consistent snapshot of a home that is being written to."""

from contextlib import ExitStack
from pathlib import Path
from threading import RLock

import sqlalchemy as sa

from memorytalk.app.backup import endpoints, repository, rows, worktrees
from memorytalk.app.backup.archive import ArchiveWriter, writing
from memorytalk.app.backup.locks import holding_all
from memorytalk.app.backup.manifest import Manifest
from memorytalk.app.wiring import Workbench
from memorytalk.base.actor import Actor
from memorytalk.base.clock import timestamp
from memorytalk.base.permissions import Permission, require
from memorytalk.base.sql import known_versions
from memorytalk.base.values.backup import Backup
from memorytalk.errors import BadPath, PlatformFailure
from memorytalk.users.stores import FileStore


def back_up(bench: Workbench, target: Path, *, by: Actor) -> Backup:
    require(by, Permission.BACK_UP)
    try:
        target = _checked_target(bench, target)
        with writing(target) as archive:
            manifest = _fill(archive, bench)
            manifest.write(archive)
    except OSError as error:
        raise PlatformFailure(
            f"Cannot back up to {target}: {error.strerror or error}.",
            hint="Choose a folder that the server can write to, with room. An older archive there is untouched.",
        ) from error
    except sa.exc.DatabaseError as error:
        raise PlatformFailure(
            f"Cannot read a database: {error.orig}.", hint="Run `memory.talk doctor`. An older archive is untouched."
        ) from error
    return manifest.summary(target)


def _fill(archive: ArchiveWriter, bench: Workbench) -> Manifest:
    metas, settings = bench.metas, bench.settings
    # Finding hand edits reads every file, so it comes first. One that is committed meanwhile is then in the history.
    before = metas.repository.head
    warnings: list[str] = []
    edits = repository.add_hand_edits(metas, archive, warnings)
    unmerged = worktrees.add_unmerged(bench.worktrees, archive, warnings)

    with ExitStack() as cleanup:
        databases, accounts = bench.stores.databases, bench.stores.accounts
        versions = {store: str(db.version) for store, db in databases.items()}
        sources = {store: db.snapshot() for store, db in databases.items()}
        locks: list[RLock] = [metas.repository.writer, *(db.writer for db in databases.values())]
        if isinstance(accounts, FileStore):
            versions["users"], sources["users"] = known_versions("users")[-1], rows.as_tables(accounts)
            locks.append(accounts.writer)
        readers = {store: cleanup.enter_context(ExitStack()) for store in sources}

        with holding_all(locks):
            snapshots = {store: readers[store].enter_context(source) for store, source in sources.items()}
            head, refs, taken_at = metas.repository.head, repository.refs_of(metas.repository), timestamp()
            repository.add_plain_files(settings.home.path, archive)
            endpoints.add_endpoints(settings.home.path, archive)

        # A snapshot keeps what is erased meanwhile in SQLite's log. So memories go first, and each is scrubbed after.
        counts = {}
        for store in sorted(sources, key=lambda store: store != "memories"):
            with readers[store]:
                counts[store] = rows.dump(store, snapshots[store], archive)
            if store in databases:
                databases[store].scrub()

    repository.add_history(metas.repository, refs.values(), archive)
    return Manifest(
        taken_at=taken_at,
        store=bench.stores.kind,
        versions=versions,
        rows=counts,
        refs=refs,
        git_config=repository.config_of(metas.repository),
        hand_edits={file: exists for file, exists in edits.items() if before.id_of(file) == head.id_of(file)},
        tmux_sockets=[*settings.home.foreign_tmux_sockets(), settings.tmux_socket],
        unmerged=unmerged,
        warnings=warnings,
    )


def _checked_target(bench: Workbench, target: Path) -> Path:
    if not target.is_absolute() or "\0" in str(target):
        raise BadPath(f"{str(target)!r} is not an absolute path.", hint="Give one on the server's machine.")
    target, settings = target.resolve(), bench.settings
    if target.exists() and not target.is_file():
        raise BadPath(f"{target} is not a plain file.", hint="Name the archive itself, such as backups/team.tar.")
    own = (settings.home.path, *settings.sqlite_files.values())
    if any(target.is_relative_to(path.resolve()) for path in own):
        raise BadPath(f"{target} is part of the home that it would back up.", hint="Choose a place outside it.")
    return target
