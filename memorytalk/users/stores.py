"""Store accounts and keys, in JSON files or in SQL. The rules about them are in `accounts` and `keys`."""

import json
import threading
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

import sqlalchemy as sa

from memorytalk.base.files import flush_folder, write_atomically
from memorytalk.base.sql import Database
from memorytalk.base.values.users import Key
from memorytalk.errors import UnusableHome, newer_format


@dataclass(frozen=True, kw_only=True)
class Account:
    name: str
    display_name: str
    email: str
    created_at: str
    password_hash: str | None
    # If true, the user's private memories may be used in works, which are tasks that the whole team can watch.
    private_in_works: bool = False
    disabled: bool = False
    notices: bool = True


@dataclass(frozen=True, kw_only=True)
class StoredKey(Key):
    token_hash: str


class AccountStore(Protocol):
    def load_accounts(self) -> list[Account]: ...
    def save_account(self, account: Account) -> None: ...
    def load_keys(self) -> list[StoredKey]: ...
    def save_key(self, key: StoredKey) -> None: ...
    def delete_key(self, key_id: str) -> None: ...


class FileStore:
    """This store writes one JSON file for each user in `users/`, and one for each key in `auth/`."""

    FORMAT = 3

    def __init__(self, home: Path) -> None:
        self._users, self._keys = home / "users", home / "auth"
        self.writer = threading.RLock()  # A backup holds this lock to read a consistent set of files.

    def load_accounts(self) -> list[Account]:
        return [self._load(file, Account) for file in self._users.glob("*.json")]

    def save_account(self, account: Account) -> None:
        self._save(self._users / f"{account.name}.json", account)

    def load_keys(self) -> list[StoredKey]:
        return [self._load(file, StoredKey) for file in self._keys.glob("*.json")]

    def save_key(self, key: StoredKey) -> None:
        self._save(self._keys / f"{key.id}.json", key)

    def delete_key(self, key_id: str) -> None:
        with self.writer:
            (self._keys / f"{key_id}.json").unlink(missing_ok=True)
        flush_folder(self._keys)

    def _save(self, file: Path, record: Account | StoredKey) -> None:
        text = json.dumps({"version": self.FORMAT, **asdict(record)}, ensure_ascii=False, indent=2)
        with self.writer:
            write_atomically(file, text)

    def _load(self, file: Path, kind: type) -> Any:
        try:
            record = json.loads(file.read_bytes())
            if (version := record.pop("version")) > self.FORMAT:
                raise newer_format(file, version, self.FORMAT)
            return kind(**record)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise UnusableHome(f"{file} is damaged: {error}.", hint="Mend it, or move it away.") from error


metadata = sa.MetaData()
_users = sa.Table(
    "users",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("display_name", sa.Text, nullable=False),
    sa.Column("email", sa.Text, nullable=False),
    sa.Column("created_at", sa.Text, nullable=False),
    sa.Column("password_hash", sa.Text),
    sa.Column("private_in_works", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("disabled", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("notices", sa.Boolean, nullable=False, server_default=sa.true()),
)
_keys = sa.Table(
    "keys",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("user", sa.Text, sa.ForeignKey("users.name"), nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("token_hash", sa.Text, nullable=False),
    sa.Column("created_at", sa.Text, nullable=False),
    sa.Column("expires_at", sa.Text),
    sa.Column("tool", sa.Text),
    sa.Column("work", sa.Text),
    sa.Column("worklet", sa.Text),
)


class SqlStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def load_accounts(self) -> list[Account]:
        return [Account(**row._mapping) for row in self._db.rows(_users.select())]

    def save_account(self, account: Account) -> None:
        with self._db.write():
            if not self._db.execute(_users.update().where(_users.c.name == account.name).values(asdict(account))):
                self._db.insert(_users, **asdict(account))

    def load_keys(self) -> list[StoredKey]:
        return [StoredKey(**row._mapping) for row in self._db.rows(_keys.select())]

    def save_key(self, key: StoredKey) -> None:
        self._db.insert(_keys, **asdict(key))

    def delete_key(self, key_id: str) -> None:
        self._db.execute(_keys.delete().where(_keys.c.id == key_id))
