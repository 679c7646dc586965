"""Manage users' profiles and passwords, sign users in, and identify the user behind a token.

The *home* is the folder that holds the server's data, and its *owner* is the operating-system user who runs the server.
A *work* is a task, and a *worklet* is an agent or a shell that runs in a work with a key of its own.
"""

import re
import threading
import unicodedata
from dataclasses import replace
from pathlib import Path

import regex

from memorytalk.base.actor import ADMIN, SYSTEM, Actor
from memorytalk.base.clock import timestamp
from memorytalk.base.notice import copy_choice
from memorytalk.base.permissions import Permission, may, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import checked_line, fold, shorten
from memorytalk.base.values.users import Login, User
from memorytalk.errors import Exists, Forbidden, Invalid, NotFound, Unauthorized
from memorytalk.users.keys import Keys
from memorytalk.users.links import Links
from memorytalk.users.passwords import Throttle, hash_password, is_imported_hash, password_matches, renewed_hash
from memorytalk.users.stores import Account, AccountStore

# `\w` would reject the combining marks that Hindi and Thai need. Invisible characters are excluded, because they would
# let two names look identical.
_NAME = regex.compile(r"(?!.*\p{Default_Ignorable_Code_Point})[\pL\pN_]([\pL\pM\pN_.-]{0,46}[\pL\pM\pN_])?")
_RESERVED = {"me", SYSTEM.name}
_EMAIL = re.compile(r"[^\s<>@]+@[^\s<>@]+")


class Accounts:
    """Manage the accounts, which are cached in memory and written through to the store. `admin` always exists."""

    def __init__(self, store: AccountStore, home: Path) -> None:
        self._store, self._home = store, home
        self._lock = threading.RLock()
        self._throttle = Throttle()
        self._links = Links()
        self._accounts = {fold(account.name): account for account in store.load_accounts()}
        self.keys = Keys(store)
        # A notice is a line that an agent's hook shows to the user, who can turn notices off. Hooks read a copy of that
        # setting in the home, so that they need no server for it. A restored home does not have the copy yet.
        for account in self._accounts.values():
            copy_choice(str(home), account.name, notices=account.notices)
        if ADMIN not in self._accounts:
            self.add(ADMIN, by=SYSTEM)

    def all(self) -> list[User]:
        with self._lock:
            return [_profile(account) for _, account in sorted(self._accounts.items())]

    def get(self, name: str) -> User:
        return _profile(self._account(name))

    def add(self, name: str, *, display_name: str = "", email: str = "", password: str = "", by: Actor) -> User:
        require(by, Permission.MANAGE_USERS)
        name = _checked_name(name)
        account = Account(
            name=name,
            display_name=checked_line(display_name, Phrase("field.display_name", "display name")),
            email=_checked_email(email),
            created_at=timestamp(),
            password_hash=hash_password(password) if password else None,
        )
        with self._lock:
            if other := self._accounts.get(fold(name)):
                raise Exists(
                    Phrase("account.exists", "User {} exists.", other.name),
                    hint=f"Change it with `memory.talk user set {other.name}`.",
                )
            return self._save(account)

    def adopt(self, imported: Account) -> Account:
        """Import an account from another program. If it already exists here, only its empty fields are filled in."""
        with self._lock:
            existing = self._accounts.get(fold(imported.name)) or replace(imported, name=_checked_name(imported.name))
            account = replace(
                existing,
                display_name=checked_line(
                    existing.display_name or imported.display_name, Phrase("field.display_name", "display name")
                ),
                email=_checked_email(existing.email or imported.email),
                password_hash=existing.password_hash or imported.password_hash,
            )
            self._save(account)
            return account

    def update(
        self,
        name: str,
        *,
        display_name: str | None = None,
        email: str | None = None,
        private_in_works: bool | None = None,
        notices: bool | None = None,
        disabled: bool | None = None,
        by: Actor,
    ) -> User:
        with self._lock:
            account = self._editable_account(name, by)
            if private_in_works is not None and private_in_works != account.private_in_works:
                require(by, Permission.SHARE_PRIVATE_MEMORIES)
                if by.name != account.name:
                    raise Forbidden(
                        Phrase(
                            "account.private_memories_not_yours",
                            "Only {} decides where their private memories go.",
                            account.name,
                        ),
                        hint=f"Run this as {account.name}, in your own terminal.",
                    )
                account = replace(account, private_in_works=private_in_works)
            if notices is not None and notices != account.notices:
                require(by, Permission.SWITCH_NOTICES)
                if by.name != account.name:
                    raise Forbidden(
                        Phrase(
                            "account.notices_not_yours", "Only {} decides what their agents show them.", account.name
                        ),
                        hint=f"Run this as {account.name}, in your own terminal.",
                    )
                account = replace(account, notices=notices)
            if display_name is not None:
                account = replace(
                    account, display_name=checked_line(display_name, Phrase("field.display_name", "display name"))
                )
            if email is not None:
                account = replace(account, email=_checked_email(email))
            if disabled is not None:
                require(by, Permission.MANAGE_USERS)
                if account.name == ADMIN:
                    raise Forbidden(
                        Phrase("account.admin_always_enabled", "admin is never disabled."),
                        hint="Change its password instead.",
                    )
                account = replace(account, disabled=disabled)
            if account.disabled:
                self.keys.revoke_where(lambda key: key.user == account.name)
            return self._save(account)

    def set_password(self, name: str, new: str, *, old: str | None = None, by: Actor) -> None:
        """Set a user's password.

        Replacing a password also revokes the user's sign-in links, and all of their keys except those of worklets.
        Users must give the `old` password to change their own, unless they are the home's owner.
        """
        account = self._editable_account(name, by)
        needs_old_password = account.name == by.name and by.proof != "owner" and account.password_hash is not None
        # There is no client address here, so the name also serves as the address for rate limiting.
        if needs_old_password and not self._authenticate(account.name, old or "", address=account.name):
            raise Forbidden(
                Phrase("account.wrong_old_password", "The old password is wrong."),
                hint="Give it with --old-password, or ask admin.",
            )
        password_hash = hash_password(new)
        with self._lock:
            self._save(replace(self._account(name), password_hash=password_hash))
        if account.password_hash is not None:
            # Whoever knew the old password may have created keys with it. Running worklets still need theirs.
            self.keys.revoke_where(lambda key: key.user == account.name and key.kind != "worklet")
            self._links.revoke(account.name)

    @property
    def setup_required(self) -> bool:
        return self._accounts[ADMIN].password_hash is None

    def set_up(self, password: str, *, display_name: str = "", email: str = "", by: Actor) -> Login:
        """Set admin's first password and sign in as admin."""
        require(by, Permission.SET_UP_ADMIN)
        with self._lock:
            if not self.setup_required:
                raise Exists(
                    Phrase("account.admin_has_password", "admin already has a password."),
                    hint="Change it with `memory.talk user passwd admin`.",
                )
            password_hash = hash_password(password)
            self.update(ADMIN, display_name=display_name or None, email=email or None, by=by)
            self._save(replace(self._accounts[ADMIN], password_hash=password_hash))
        return self._start_session(ADMIN)

    def sign_in(self, name: str, password: str, *, address: str, device: str | None = None) -> Login:
        name = name.strip()  # A phone's keyboard adds a space after a word that it completes.
        while account := self._authenticate(name, password, address=address):
            with self._lock:
                # Hashing is slow, so the password may have changed meanwhile. That change revoked the user's sessions,
                # and the old password must not start a new one. The loop then checks it against the new hash.
                if self._account(name).password_hash == account.password_hash:
                    return self._start_session(name, device)
        raise Unauthorized(
            Phrase("account.wrong_name_or_password", "Wrong name or password."),
            hint="The home's owner can set one with `memory.talk user passwd NAME`.",
        )

    def link_code(self, *, by: Actor) -> str:
        """Create the single-use code for a link that signs the actor in."""
        require(by, Permission.MAKE_SIGN_IN_LINK)
        return self._links.issue(by.name)

    def redeem(self, code: str, *, address: str, device: str | None = None) -> Login:
        return self._start_session(self._links.redeem(code, address=address), device)

    def sign_out(self, actor: Actor) -> None:
        if actor.proof == "worklet":
            raise Forbidden(
                Phrase("account.worklet_key_not_revocable", "A worklet's key lasts as long as the worklet."),
                hint="Use `memory.talk work detach`.",
            )
        self.keys.revoke_where(lambda key: key.id == actor.key)

    def bearer(self, token: str) -> Actor:
        """Return the actor that a bearer token identifies, or raise `Unauthorized`."""
        key = self.keys.find(token)
        account = self._accounts.get(fold(key.user)) if key else None
        if key is None or account is None or account.disabled:
            raise Unauthorized(
                Phrase("account.bad_token", "This token is unknown, expired or revoked."),
                hint="Run `memory.talk login NAME`.",
            )
        return Actor(account.name, account.email, proof=key.kind, key=key.id, work=key.work, worklet=key.worklet)

    def owner(self, name: str | None) -> Actor:
        """Return the actor for the home's owner, who acts as the named user, or as admin by default."""
        account = self._account(name or ADMIN)
        return Actor(account.name, account.email, is_unnamed=not name)

    def actor_in_work(self, actor: Actor, work: str | None) -> Actor:
        """Return a copy of the actor that acts in `work`.

        The copy may use the user's private memories there only if the user has allowed that, or is the only user.
        """
        account = self._accounts.get(fold(actor.name))
        may_use_private_memories = (
            work is not None and account is not None and (account.private_in_works or self._is_only_user(account))
        )
        return replace(actor, work=work, private_in_works=may_use_private_memories)

    def _is_only_user(self, account: Account) -> bool:
        """Return whether this is the only user.

        `admin` exists in every home, so it counts as another user only if it has a password or a key to sign in with.
        """
        others = [other for other in list(self._accounts.values()) if other.name != account.name]
        return all(
            other.name == ADMIN and other.password_hash is None and not self.keys.can_sign_in(ADMIN) for other in others
        )

    def _start_session(self, name: str, device: str | None = None) -> Login:
        if (user := self.get(name)).disabled:
            raise Unauthorized(Phrase("account.disabled", "This account is disabled."), hint="Ask admin to enable it.")
        return Login(token=self.keys.issue(user.name, "session", tool=device).token, user=user)

    def _authenticate(self, name: str, password: str, *, address: str) -> Account | None:
        """Check a password, and return the account as it was when the password matched, or None.

        Attempts are rate-limited. A hash that was imported from memorytalk 5.2 is upgraded to the current format.
        """
        self._throttle.attempt(fold(name), address)
        account = self._accounts.get(fold(name))
        if not password_matches(password, account.password_hash if account else None):
            return None
        self._throttle.succeeded(fold(name))
        if account and is_imported_hash(account.password_hash):
            upgraded_account = replace(account, password_hash=renewed_hash(password))
            with self._lock:
                if self._account(name) == account:
                    self._save(upgraded_account)
                    return upgraded_account
        return account

    def _account(self, name: str) -> Account:
        if account := self._accounts.get(fold(name)):
            return account
        raise NotFound(
            Phrase("account.not_found", "There is no user {!r}.", shorten(name)),
            hint="Add one with `memory.talk user add NAME`.",
        )

    def _editable_account(self, name: str, by: Actor) -> Account:
        account = self._account(name)
        if not may(by, Permission.CHANGE_OWN_ACCOUNT if by.name == account.name else Permission.MANAGE_USERS):
            raise Forbidden(
                Phrase("account.not_yours", "You may not change {}'s account.", account.name),
                hint="Sign in as them, or as admin.",
            )
        return account

    def _save(self, account: Account) -> User:
        self._store.save_account(account)
        self._accounts[fold(account.name)] = account
        copy_choice(str(self._home), account.name, notices=account.notices)
        return _profile(account)


def _profile(account: Account) -> User:
    return User(
        name=account.name,
        display_name=account.display_name,
        email=account.email,
        created_at=account.created_at,
        private_in_works=account.private_in_works,
        disabled=account.disabled,
        notices=account.notices,
        role="admin" if account.name == ADMIN else "member",
    )


def _checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    if not _NAME.fullmatch(name) or fold(name) in _RESERVED:
        raise Invalid(
            Phrase("account.bad_name", "{!r} cannot be a user's name.", shorten(name)),
            hint="Use up to 48 letters, digits or underscores, with dots or dashes between them.",
        )
    return name


def _checked_email(email: str) -> str:
    email = checked_line(email, Phrase("field.email", "email address"))
    if email and not _EMAIL.fullmatch(email):
        raise Invalid(
            Phrase("account.bad_email", "{!r} is not an email address.", shorten(email)),
            hint="Write it as name@example.com.",
        )
    return email
