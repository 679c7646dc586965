"""A home is the folder with one installation's data. This module marks it as ours, locks it, and finds its server."""

import errno
import fcntl
import json
import os
import shlex
import socket
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from memorytalk.base.files import write_atomically
from memorytalk.errors import HomeInUse, UnusableHome, newer_format

FORMAT = 1
POSTGRESQL = "postgresql"
# These are names of entries in the home. The marker file shows that a folder is a home, and has its format and its id.
MARKER, RESTORING = "home.json", ".restoring"
AGENT_PROCESSES = "agent-processes"
_UNRECORDED_VERSION = "0.1.0"  # Every release before 0.4.0 called itself this.
_SOCKET_PATH_BYTES = 100  # macOS allows 104, Linux 108.
# A folder with only these still counts as empty: a sign-in to another server, custom object types (`layers`), caches,
# and the system's own files.
_HARMLESS = {"credentials.json", AGENT_PROCESSES, "history", "layers", ".DS_Store", "lost+found"}
# A laptop, which is a machine that uses a remote server, leaves these beside `credentials.json` when it signs out.
# Without `credentials.json`, files with these names may belong to another program.
_LEFT_BY_A_LAPTOP = {
    "connect.json",
    "lookups",
    "notices-off",
    "outbox",
    "repositories",
    "signed-out.json",
    "unreachable",
    "warned-sessions",
}


@dataclass(frozen=True)
class ServerRecord:
    """The record describes the last server that started.

    It remains after a stop, so ask `Home.in_use` whether a server is running.
    """

    pid: int
    host: str
    port: int
    version: str = _UNRECORDED_VERSION

    @property
    def url(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"


@dataclass(frozen=True)
class Home:
    """Give access to a home's paths, its lock, and its marker file `home.json`."""

    path: Path

    @property
    def log(self) -> Path:
        return self.path / "server.log"

    @property
    def history_cache(self) -> Path:
        """Return the folder that caches an index of each repository's git history. It may be deleted at any time."""
        return self.path / "history"

    def socket(self, name: str) -> Path:
        """Return the path for a Unix socket that only the home's owner can reach.

        It is under /tmp if the home's path is too long.
        """
        socket_in_home = self.path.resolve() / f"{name}.sock"
        if len(os.fsencode(socket_in_home)) <= _SOCKET_PATH_BYTES:
            return socket_in_home
        import hashlib  # Seldom needed, and slow to load.

        folder = Path(f"/tmp/memorytalk-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if status.st_uid != os.getuid() or stat.S_IMODE(status.st_mode) != 0o700:
            raise UnusableHome(f"{folder} is not private to you.", hint="Remove it, or use a shorter home path.")
        return folder / f"{hashlib.sha256(os.fsencode(socket_in_home)).hexdigest()[:24]}.sock"

    def server(self) -> ServerRecord | None:
        try:
            record = json.loads((self.path / "server.json").read_bytes())
            version = str(record.get("version", _UNRECORDED_VERSION))
            return ServerRecord(int(record["pid"]), str(record["host"]), int(record["port"]), version)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None

    def record_server(self, record: ServerRecord) -> None:
        write_atomically(self.path / "server.json", json.dumps(asdict(record)))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Lock the home as its only writer. The lock is on the folder itself, so there is no lock file to go stale."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            descriptor = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            raise UnusableHome(f"Cannot open {self.path}: {error.strerror}.", hint=_CHOOSE_ANOTHER_HOME) from error
        try:
            deadline = time.monotonic() + 0.3  # `in_use` holds the lock for an instant.
            while not _try_lock(descriptor, fcntl.LOCK_EX):
                if time.monotonic() > deadline:
                    raise HomeInUse(f"A server already runs on {self.path}.", hint="See `memory.talk server status`.")
                time.sleep(0.02)
            yield
        finally:
            os.close(descriptor)

    def in_use(self) -> bool:
        try:
            descriptor = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY)
        except OSError:
            return False
        try:
            return not _try_lock(descriptor, fcntl.LOCK_SH)
        finally:
            os.close(descriptor)

    def is_served(self) -> bool:
        """Tell whether a server listens on the socket.

        A hung server counts, because the kernel accepts the connection.
        """
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            return probe.connect_ex(str(self.socket("server"))) in (0, errno.EAGAIN)

    def claim(self, store: str | None) -> str:
        """Mark an empty folder as a home, or validate its marker. Return the kind of store that holds its users."""
        if not self._marker.exists():
            self._refuse_foreign()
            self._write_marker(version=FORMAT, store=store or "fs", id=os.urandom(16).hex())
        marker = self._read_marker()
        if marker["store"] == POSTGRESQL and store != POSTGRESQL and not self.has_database:
            # The home was set up for PostgreSQL but never reached it. No data is there, so the store may still change.
            self._write_marker(**marker | {"store": store or "fs"})
        current_store = str(self._read_marker()["store"])
        if current_store == POSTGRESQL and store != POSTGRESQL:
            raise UnusableHome(
                f"{self.path} stores its records in PostgreSQL, but MEMORY_TALK_DATABASE_URL is not set.",
                hint=f"Set it again. {_HOW_TO_MOVE_RECORDS} without the URL.",
            )
        if store == POSTGRESQL and current_store != POSTGRESQL:
            raise UnusableHome(
                f"{self.path} stores its records in SQLite, but MEMORY_TALK_DATABASE_URL is set.",
                hint=f"Unset it. {_HOW_TO_MOVE_RECORDS} with the URL set.",
            )
        if store not in (None, current_store):
            raise UnusableHome(
                f"{self.path} stores its users in the `{current_store}` store, but MEMORY_TALK_STORE is `{store}`.",
                hint="Unset MEMORY_TALK_STORE.",
            )
        self.path.chmod(0o700)
        return current_store

    @property
    def is_claimed(self) -> bool:
        return self._marker.exists()

    def contents(self) -> set[str]:
        """Return the names in the folder, except those that a folder may have and still count as empty."""
        names = {entry.name for entry in self.path.iterdir() if not entry.name.startswith(".draft-")}
        return names - _HARMLESS - (_LEFT_BY_A_LAPTOP if "credentials.json" in names else set())

    def refuse_unfinished(self) -> None:
        if (self.path / RESTORING).exists() and not self.is_claimed:
            raise UnusableHome(
                f"A restore into {self.path} has not finished.", hint="Run `memory.talk restore FILE` again."
            )

    def foreign_tmux_sockets(self) -> list[str]:
        """Return the tmux sockets of the homes that this one was restored from.

        Their tmux sessions have the same names as ours, so this home must not use those sockets.
        """
        try:
            return [str(name) for name in self._read_marker().get("foreign_tmux_sockets", ())]
        except (OSError, UnusableHome):
            return []

    def record_foreign_tmux_sockets(self, sockets: list[str]) -> None:
        self._write_marker(**self._read_marker(), foreign_tmux_sockets=sockets)

    @property
    def last_path(self) -> Path | None:
        """Return the path at which the home was last opened. If it differs, the home has been moved or copied."""
        return Path(path) if (path := self._read_marker().get("path")) else None

    def record_path(self) -> None:
        self._write_marker(**self._read_marker() | {"path": str(self.path.resolve())})

    @property
    def branch_suffix(self) -> str:
        """Return the suffix for works' branch names.

        A copied home has the same works (tasks) as its original, so their git branches need different names.
        """
        return str(self._read_marker().get("branch_suffix", ""))

    def record_as_copy(self) -> None:
        self._write_marker(**self._read_marker() | {"branch_suffix": f"-{os.urandom(3).hex()}"})

    @property
    def identity(self) -> str:
        """Return the id by which a PostgreSQL database recognises its home, even after the folder is moved."""
        return str(self._read_marker()["id"])

    @property
    def has_database(self) -> bool:
        """Tell whether a PostgreSQL database has been marked as this home's."""
        return bool(self._read_marker().get("has_database"))

    def record_database(self) -> None:
        if not self.has_database:
            self._write_marker(**self._read_marker(), has_database=True)

    @property
    def _marker(self) -> Path:
        return self.path / MARKER

    def _read_marker(self) -> dict[str, Any]:
        try:
            marker = dict(json.loads(self._marker.read_bytes()))
            if (version := int(marker["version"])) > FORMAT:  # Check this first: a newer marker may have other fields.
                raise newer_format(self.path, version, FORMAT)
            return marker | {"store": str(marker["store"])}
        except (ValueError, LookupError, TypeError) as error:
            raise UnusableHome(f"{self._marker} is damaged, or not ours.", hint=_CHOOSE_ANOTHER_HOME) from error

    def _write_marker(self, **marker: object) -> None:
        write_atomically(self._marker, json.dumps(marker))

    def _refuse_foreign(self) -> None:
        self.refuse_unfinished()
        names = self.contents()
        # Only the unrelated memorytalk 5.2 writes these files.
        if names & {"jwt.key", "tmuxd", "center.sock"} or (self.path / "metas/metas.json").exists():
            raise UnusableHome(
                f"{self.path} was written by memorytalk 5.2, a different program. It was left untouched.",
                hint=f"To move in, stop its server and run `export MEMORY_TALK_HOME={shlex.quote(f'{self.path}-new')} "
                f"&& memory.talk server start && memory.talk import memorytalk {shlex.quote(str(self.path))}`. "
                "Put that export in your shell's profile.",
            )
        if names:
            raise UnusableHome(
                f"{self.path} holds files that memory.talk did not write, such as {min(names)!r}.",
                hint=_CHOOSE_ANOTHER_HOME,
            )


_HOW_TO_MOVE_RECORDS = (
    "To move the records, run `memory.talk backup FILE`, then `memory.talk restore FILE` into an empty home"
)
_CHOOSE_ANOTHER_HOME = "Choose an empty folder with --home or MEMORY_TALK_HOME."


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
