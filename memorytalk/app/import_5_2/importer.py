"""Import a home (the data folder) of memorytalk 5.2 into this installation's home.

Each step skips what is already here, so an interrupted import can be rerun.
"""

import threading
from dataclasses import dataclass, field
from pathlib import Path

from memorytalk.app.import_5_2 import old_home
from memorytalk.app.import_5_2.metas import import_history, import_layers, repair_history
from memorytalk.app.import_5_2.tally import ImportTally
from memorytalk.app.import_5_2.trace import TraceImporter
from memorytalk.app.import_5_2.users import UserNames, import_users
from memorytalk.app.import_5_2.worklets import WorkletImporter
from memorytalk.app.import_5_2.works import WorkImporter
from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, require
from memorytalk.base.sql import Database
from memorytalk.base.values.import_5_2 import HomeImportReport
from memorytalk.errors import Busy
from memorytalk.knowledge.inbox_router import InboxRouter
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.sync.exchange import Sync
from memorytalk.users.accounts import Accounts
from memorytalk.works.columns import Columns
from memorytalk.works.projects import Projects
from memorytalk.works.trace.store import Trace
from memorytalk.works.tree import Works

# This folder is made inside the home, because the system's temporary folder may be in memory.
_SCRATCH = ".draft-moving-in"


@dataclass(frozen=True)
class HomeImporter:
    _home: Path
    _accounts: Accounts
    _metas: Metas
    _sync: Sync
    _router: InboxRouter
    _works_db: Database
    _works: Works
    _columns: Columns
    _projects: Projects
    _trace: Trace
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def merge(self, path: Path, *, by: Actor) -> HomeImportReport:
        require(by, Permission.IMPORT_HOME)
        if not self._lock.acquire(blocking=False):
            raise Busy("A home is being imported.", hint="That goes on by itself. Run this again when it has ended.")
        try:
            with old_home.opened(path, self._home / _SCRATCH) as old:
                return self._import(old, by)
        finally:
            self._lock.release()

    def _import(self, old: old_home.OldHome, by: Actor) -> HomeImportReport:
        tally = ImportTally()
        for name in ("works.db", "worktrace.db"):
            if name in old.missing:
                tally.report_skipped(
                    name, "It is missing. If 5.2 stored it elsewhere, link it into the home and try again."
                )
        renamed_commits = repair_history(old, tally)
        import_users(old, self._accounts, tally)
        names = UserNames(self._accounts)
        WorkImporter(old, self._works_db, self._works, names, tally).run(renamed_commits)
        worklets = WorkletImporter(self._works_db, self._columns, self._projects, names, tally).run(old)
        TraceImporter(old, self._trace, self._works, worklets, names, tally).run()
        import_layers(old, self._metas, tally, by=by)
        import_history(old, self._sync, self._router, tally, by=by)
        return tally.report()
