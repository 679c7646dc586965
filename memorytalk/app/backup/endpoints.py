"""Save users' notification endpoints in an archive, and restore them."""

import json
from pathlib import Path

from memorytalk.app.backup.archive import ArchiveReader, ArchiveWriter
from memorytalk.base.files import write_atomically

_FILE, _FOLDER = "notify.json", "notifications"


def add_endpoints(home: Path, archive: ArchiveWriter) -> None:
    if (home / _FILE).exists():
        archive.add(f"{_FOLDER}/{_FILE}", [(home / _FILE).read_bytes()])


def restore_endpoints(home: Path, archive: ArchiveReader) -> None:
    """Restore the endpoints, marked as restored so that notifications from before the backup are not sent again."""
    if _FILE in archive.names_under(_FOLDER):
        saved = json.load(archive.open(f"{_FOLDER}/{_FILE}"))
        write_atomically(home / _FILE, json.dumps({key: each | {"is_restored": True} for key, each in saved.items()}))
