from pathlib import Path

from memorytalk.actor import Actor
from memorytalk.metas.store import Metas
from memorytalk.models.sync import SyncReport
from memorytalk.settings import Settings


class Sync:
    def __init__(self, metas: Metas, settings: Settings) -> None:
        self._metas, self._settings = metas, settings

    def take_in(self, git_dir: Path, *, by: Actor) -> SyncReport:
        """Merge a repository on this machine. It is only read: not pushed to, and not remembered."""
        raise NotImplementedError
