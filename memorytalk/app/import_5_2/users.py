"""Import the accounts of a memorytalk 5.2 home, which stores them either in files or in SQLite."""

import json
from collections.abc import Iterator
from dataclasses import replace

from memorytalk.app.import_5_2.old_home import OldHome, text_of
from memorytalk.app.import_5_2.tally import ImportTally
from memorytalk.base.clock import timestamp
from memorytalk.base.text import fold
from memorytalk.errors import Invalid, TooLarge
from memorytalk.users.accounts import Accounts
from memorytalk.users.passwords import is_imported_hash
from memorytalk.users.stores import Account


class UserNames:
    """This maps a user's name in 5.2 to the name here, where names that differ only in letter case are one user."""

    def __init__(self, accounts: Accounts) -> None:
        self._known = {fold(user.name): user.name for user in accounts.all()}

    def __call__(self, name: object) -> str:
        return self._known.get(fold(text_of(name)), text_of(name))


def import_users(old: OldHome, accounts: Accounts, tally: ImportTally) -> None:
    count_before = len(accounts.all())
    seen_names = set()
    for label, data in _records(old):
        try:
            record = json.loads(data)
            name = text_of(record["name"])
        except (ValueError, LookupError, TypeError):
            tally.report_skipped(label, "It is damaged. Add the user with `memory.talk user add`.")
            continue
        if fold(name) in seen_names:
            tally.report_skipped(
                f"user {name}", "An earlier user has this name, apart from letter case. They are one here."
            )
        else:
            seen_names.add(fold(name))
            _import_user(name, record, accounts, tally)
    if not seen_names:
        tally.report_skipped(
            "users", "None was found in `users` or `memory.sqlite`. Copy that into the home, and run this again."
        )
    tally.imported["users"] = len(accounts.all()) - count_before


def _import_user(name: str, record: dict[str, object], accounts: Accounts, tally: ImportTally) -> None:
    label = f"user {name}"
    old_hash = text_of(record.get("password"))
    bare_account = Account(
        name=name,
        display_name="",
        email="",
        created_at=text_of(record.get("created_at")) or timestamp(),
        password_hash=old_hash if is_imported_hash(old_hash) else None,
    )
    try:
        account = accounts.adopt(bare_account)
    except Invalid as error:
        tally.report_skipped(label, f"{error.message} Their commits and works still show it.")
        return
    if old_hash and account.password_hash is None:
        tally.report_skipped(
            label, "The password's hash is of an unknown kind. Set one with `memory.talk user passwd`."
        )
    elif old_hash and account.password_hash != old_hash:
        tally.report_skipped(label, "They have a password here, which stays.")
    display_name, email = text_of(record.get("display_name")), text_of(record.get("email"))
    # The details are added one at a time, so that an invalid one does not lose the other.
    for with_one_detail in (replace(bare_account, display_name=display_name), replace(bare_account, email=email)):
        try:
            accounts.adopt(with_one_detail)
        except (Invalid, TooLarge) as error:
            tally.report_skipped(label, error.message)


def _records(old: OldHome) -> Iterator[tuple[str, str | bytes]]:
    for row in old.rows("SELECT name, data FROM users ORDER BY rowid"):
        yield f"user {row['name']}", row["data"]
    for file in sorted(old.path.glob("users/*.json")):
        yield f"users/{file.name}", file.read_bytes()
