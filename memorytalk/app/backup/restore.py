"""Restore a backup archive into an empty home, which is the folder for all of one installation's data."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from memorytalk.app.backup import rows
from memorytalk.app.backup.archive import ArchiveReader, damaged, reading
from memorytalk.app.backup.endpoints import restore_endpoints
from memorytalk.app.backup.manifest import Manifest
from memorytalk.app.backup.repository import restore_metas
from memorytalk.app.backup.temporary_home import staged
from memorytalk.app.backup.worktrees import restore_unmerged
from memorytalk.app.home.copies import part_from_original, point_worktrees_at
from memorytalk.app.home.stores import Stores, open_stores
from memorytalk.base.home import Home
from memorytalk.base.settings import Settings
from memorytalk.base.sql import Database, SqliteFile, known_versions
from memorytalk.base.values.backup import Backup
from memorytalk.errors import newer_format
from memorytalk.users.stores import AccountStore, SqlStore


def restore(settings: Settings, source: Path) -> Backup:
    with reading(source) as archive, _reporting_damage(source):
        manifest = Manifest.read(archive)
        summary = manifest.summary(source)
        for store, version in manifest.versions.items():
            if version not in (known := known_versions(store)):
                raise newer_format(f"The `{store}` store in {source}", version, known[-1] if known else "none")
        store_kind = settings.store or ("sqlite" if manifest.store == "sqlite" else "fs")
        with _locked(settings.home), staged(settings, store_kind) as staging:
            with closing(open_stores(staging, manifest.versions)) as stores:
                _restore_records(staging, stores, archive, manifest)
                restore_metas(staging, archive, manifest)
                restore_unmerged(staging.home.path, archive, manifest)
                restore_endpoints(staging.home.path, archive)
                works_db = stores.databases["works"]
                part_from_original(staging.home, works_db)
                point_worktrees_at(settings.home, works_db, branch_suffix=staging.home.branch_suffix)
            staging.home.record_foreign_tmux_sockets(manifest.tmux_sockets)
    return summary


def _restore_records(staging: Settings, stores: Stores, archive: ArchiveReader, manifest: Manifest) -> None:
    for store in manifest.versions:
        if store == "users" and stores.kind == "fs":
            # Users are archived as tables, so they pass through a temporary database on their way into files.
            file = staging.users_db
            with closing(Database(store, SqliteFile(file), version=manifest.versions[store])) as db:
                rows.load(store, db, archive, manifest.rows[store])
                _copy_accounts(SqlStore(db), stores.accounts)
            file.unlink()
        else:
            rows.load(store, stores.databases[store], archive, manifest.rows[store])


def _copy_accounts(source: AccountStore, target: AccountStore) -> None:
    accounts, keys = source.load_accounts(), source.load_keys()
    if any("/" in name for name in [*(account.name for account in accounts), *(key.id for key in keys)]):
        raise ValueError("the name of a user or a key is not safe")  # Each becomes a file's name.
    for account in accounts:
        target.save_account(account)
    for key in keys:
        target.save_key(key)


@contextmanager
def _locked(home: Home) -> Iterator[None]:
    """Lock the home, which creates its folder. If the restore fails, remove a folder that did not exist before."""
    existed = home.path.exists()
    with home.locked():
        try:
            yield
        except BaseException:
            if not existed:
                with suppress(OSError):
                    home.path.rmdir()
            raise


@contextmanager
def _reporting_damage(source: Path) -> Iterator[None]:
    """Report errors caused by an archive's contents as damage. Contents can be invalid despite a correct checksum."""
    try:
        yield
    except (sa.exc.IntegrityError, sa.exc.DataError, sa.exc.ProgrammingError) as error:
        raise damaged(source, "its rows do not fit their tables") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise damaged(source, error) from error
