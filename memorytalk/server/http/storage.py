"""Routes that back up and check the home's storage. Only `admin` and the home's owner may call them.

The home is the folder that holds the server's data, and its owner is the operating-system account that owns it.
"""

from pathlib import Path

from memorytalk.app.backup.health_checks import StorageChecks
from memorytalk.app.backup.snapshot import Backups
from memorytalk.base.values.backup import Backup, CheckResult
from memorytalk.server.http.common import By, Input, Reply, ok, router
from memorytalk.server.parts import Part

routes = router("/api/storage", "storage")


class NewBackup(Input):
    file: str


@routes.post("/backup", status_code=201)
def back_up(backups: Part[Backups], by: By, new: NewBackup) -> Reply[Backup]:
    """Back up the home to an archive.

    `file` is an absolute path on the server's machine. Only `admin` and the home's owner may do this.
    """
    return ok(backups.create(Path(new.file), by=by))


@routes.post("/check")
def check_storage(checks: Part[StorageChecks], by: By) -> Reply[list[CheckResult]]:
    """Check the disk, the metas repository, each database and the index.

    Each store is read in full. Only `admin` and the home's owner may do this.
    """
    return ok(checks.check(by=by))


@routes.post("/rebuild-index")
def rebuild_index(checks: Part[StorageChecks], by: By) -> Reply[CheckResult]:
    """Rebuild the search index.

    The reply comes when search by words is complete again. Vectors are rebuilt in the background. Only `admin` and the
    home's owner may do this.
    """
    return ok(checks.rebuild_index(by=by))
