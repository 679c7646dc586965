"""`Client.auth` manages sign-ins and keys, and `Client.users` manages accounts."""

from dataclasses import dataclass

from memorytalk.base.values.users import AuthStatus, Key, Login, NewKey, SignInLink, User, UserProfile, UserView
from memorytalk.client.connection import Connection, encoded_id


@dataclass(frozen=True)
class AuthClient:
    _api: Connection

    def status(self) -> AuthStatus:
        return self._api.get(AuthStatus, "/auth/status")

    def setup(self, password: str, *, display_name: str | None = None, email: str | None = None) -> Login:
        return self._api.send(Login, "POST", "/auth/setup", password=password, display_name=display_name, email=email)

    def login(self, name: str, password: str) -> Login:
        """Sign in and return the new token. This client does not switch to it."""
        return self._api.send(Login, "POST", "/auth/login", name=name, password=password)

    def link(self) -> SignInLink:
        """Create a single-use link that signs a browser in as this client's user."""
        return self._api.send(SignInLink, "POST", "/auth/link")

    def logout(self) -> None:
        self._api.send(object, "POST", "/auth/logout")

    def keys(self) -> list[Key]:
        return self._api.get(list[Key], "/auth/keys")

    def create_key(self, *, tool: str | None = None) -> NewKey:
        return self._api.send(NewKey, "POST", "/auth/keys", tool=tool)

    def revoke_key(self, key: str) -> None:
        self._api.request(object, "DELETE", f"/auth/keys/{encoded_id(key)}")


@dataclass(frozen=True)
class UsersClient:
    _api: Connection

    def all(self) -> list[UserView]:
        return self._api.get(list[UserView], "/users")

    def get(self, name: str = "me") -> UserProfile:
        return self._api.get(UserProfile, f"/users/{encoded_id(name)}")

    def add(
        self, name: str, *, display_name: str | None = None, email: str | None = None, password: str | None = None
    ) -> User:
        return self._api.send(
            User, "POST", "/users", name=name, display_name=display_name, email=email, password=password
        )

    def update(
        self,
        name: str,
        *,
        display_name: str | None = None,
        email: str | None = None,
        private_in_works: bool | None = None,
        notices: bool | None = None,
        disabled: bool | None = None,
    ) -> User:
        changes = {"display_name": display_name, "email": email, "private_in_works": private_in_works}
        return self._api.send(User, "PUT", f"/users/{encoded_id(name)}", notices=notices, disabled=disabled, **changes)

    def set_password(self, name: str, new: str, *, old: str | None = None) -> None:
        self._api.send(object, "PUT", f"/users/{encoded_id(name)}/password", new_password=new, old_password=old)
