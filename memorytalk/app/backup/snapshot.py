"""Write one consistent snapshot of a home to an archive, while the home is in use.

A home is the folder that contains all of one installation's data. That includes the metas, which are the team's
knowledge in a git repository. A hand edit is an uncommitted change to one of their files.
"""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from threading import RLock

import sqlalchemy as sa

from memorytalk.app.backup import endpoints, repository, rows, worktrees
from memorytalk.app.backup.archive import ArchiveWriter, writing
from memorytalk.app.backup.locks import holding_all
from memorytalk.app.backup.manifest import Manifest
from memorytalk.app.home.stores import Stores
from memorytalk.base.actor import Actor
from memorytalk.base.clock import timestamp
from memorytalk.base.permissions import Permission, require
from memorytalk.base.settings import Settings
from memorytalk.base.sql import known_versions
from memorytalk.base.values.backup import Backup
from memorytalk.errors import BadPath, PlatformFailure
from memorytalk.knowledge.metas.store import Metas
from memorytalk.users.stores import FileStore
from memorytalk.worklets.worktrees.store import Worktrees


@dataclass(frozen=True)
class Backups:
    _settings: Settings
    _stores: Stores
    _metas: Metas
    _worktrees: Worktrees

    def create(self, target: Path, *, by: Actor) -> Backup:
        require(by, Permission.BACK_UP)
        try:
            target = self._checked_target(target)
            with writing(target) as archive:
                manifest = self._fill(archive)
                manifest.write(archive)
        except OSError as error:
            raise PlatformFailure(
                f"Cannot back up to {target}: {error.strerror or error}.",
                hint="Choose a folder that the server can write to, with room. An older archive there is untouched.",
            ) from error
        except sa.exc.DatabaseError as error:
            raise PlatformFailure(
                f"Cannot read a database: {error.orig}.",
                hint="Run `memory.talk doctor`. An older archive is untouched.",
            ) from error
        return manifest.summary(target)

    def _fill(self, archive: ArchiveWriter) -> Manifest:
        metas, settings = self._metas, self._settings
        # Finding hand edits reads every file, so it is done before the locks are taken. If an edited file is committed
        # in between, the archived history has it, and `head_before` is used to leave that edit out of the manifest.
        head_before = metas.repository.head
        warnings: list[str] = []
        edits = repository.add_hand_edits(metas, archive, warnings)
        unmerged = worktrees.add_unmerged(self._worktrees, archive, warnings)

        with ExitStack() as cleanup:
            databases, accounts = self._stores.databases, self._stores.accounts
            versions = {store: str(db.version) for store, db in databases.items()}
            snapshot_contexts = {store: db.snapshot() for store, db in databases.items()}
            locks: list[RLock] = [metas.repository.writer, *(db.writer for db in databases.values())]
            if isinstance(accounts, FileStore):
                versions["users"] = known_versions("users")[-1]
                snapshot_contexts["users"] = rows.as_tables(accounts)
                locks.append(accounts.writer)
            snapshot_closers = {store: cleanup.enter_context(ExitStack()) for store in snapshot_contexts}

            with holding_all(locks):
                snapshots = {
                    store: snapshot_closers[store].enter_context(context)
                    for store, context in snapshot_contexts.items()
                }
                head = metas.repository.head
                refs = repository.refs_of(metas.repository)
                taken_at = timestamp()
                repository.add_plain_files(settings.home.path, archive)
                endpoints.add_endpoints(settings.home.path, archive)

            # While a snapshot is open, SQLite's write-ahead log cannot be emptied, so rows that are erased meanwhile
            # stay on the disk. To keep that time short, the memories are dumped first, and each store's log is emptied
            # as soon as its snapshot is closed.
            row_counts = {}
            for store in sorted(snapshot_contexts, key=lambda store: store != "memories"):
                with snapshot_closers[store]:
                    row_counts[store] = rows.dump(store, snapshots[store], archive)
                if store in databases:
                    databases[store].scrub()

        repository.add_history(metas.repository, refs.values(), archive)
        return Manifest(
            taken_at=taken_at,
            store=self._stores.kind,
            versions=versions,
            rows=row_counts,
            refs=refs,
            git_config=repository.config_of(metas.repository),
            hand_edits={file: exists for file, exists in edits.items() if head_before.id_of(file) == head.id_of(file)},
            tmux_sockets=[*settings.home.foreign_tmux_sockets(), settings.tmux_socket],
            unmerged=unmerged,
            warnings=warnings,
        )

    def _checked_target(self, target: Path) -> Path:
        if not target.is_absolute() or "\0" in str(target):
            raise BadPath(f"{str(target)!r} is not an absolute path.", hint="Give one on the server's machine.")
        target, settings = target.resolve(), self._settings
        if target.exists() and not target.is_file():
            raise BadPath(f"{target} is not a plain file.", hint="Name the archive itself, such as backups/team.tar.")
        home_paths = (settings.home.path, *settings.sqlite_files.values())
        if any(target.is_relative_to(path.resolve()) for path in home_paths):
            raise BadPath(f"{target} is part of the home that it would back up.", hint="Choose a place outside it.")
        return target
