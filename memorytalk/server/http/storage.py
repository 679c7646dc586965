from pathlib import Path

from memorytalk.app.backup import health_checks, snapshot
from memorytalk.base.values.backup import Backup, CheckResult
from memorytalk.server.http.common import Bench, By, Input, Reply, ok, router

routes = router("/api/storage", "storage")


class NewBackup(Input):
    file: str


@routes.post("/backup", status_code=201)
def back_up(bench: Bench, by: By, new: NewBackup) -> Reply[Backup]:
    """`file` is an absolute path on the server's machine. For admin and the home's owner, as are the others here."""
    return ok(snapshot.back_up(bench, Path(new.file), by=by))


@routes.post("/check")
def check_storage(bench: Bench, by: By) -> Reply[list[CheckResult]]:
    """Read the whole repository, each database and the index."""
    return ok(health_checks.check(bench, by=by))


@routes.post("/rebuild-index")
def rebuild_index(bench: Bench, by: By) -> Reply[CheckResult]:
    """Answers when search by words is whole again. Vectors follow in the background."""
    return ok(health_checks.rebuild_index(bench, by=by))
