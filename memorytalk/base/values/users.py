"""These values describe users, their sign-ins and their keys."""

from dataclasses import dataclass
from typing import Literal

# A `session` key comes from signing in, and expires. A user creates a `personal` key for themselves, or a restricted
# `tool` key for another application. A `worklet` key is issued to an agent or a shell that the server runs, and a
# `hook` key to the hooks on a user's own machine.
KeyKind = Literal["session", "personal", "tool", "worklet", "hook"]


@dataclass(frozen=True, kw_only=True)
class User:
    name: str
    display_name: str
    email: str
    created_at: str
    role: Literal["admin", "member"]
    # Whether the user's agents may use the user's private memories in works, which are tasks that the team can watch.
    private_in_works: bool
    disabled: bool = False
    # Whether the user's terminal shows a line whenever something is added to an agent's context.
    notices: bool = True


@dataclass(frozen=True, kw_only=True)
class UserView(User):
    works_created: int
    works_touched: int
    commits: int
    active_works: list[str]
    last_seen: str


@dataclass(frozen=True, kw_only=True)
class CommitLine:
    sha: str
    date: str
    subject: str


@dataclass(frozen=True, kw_only=True)
class UserProfile(UserView):
    works_created_ids: list[str]
    works_touched_ids: list[str]
    recent_commits: list[CommitLine]


@dataclass(frozen=True, kw_only=True)
class AuthStatus:
    setup_required: bool
    authenticated: bool
    user: User | None
    # The id of the key that was used.
    key: str | None = None


@dataclass(frozen=True, kw_only=True)
class Login:
    token: str
    user: User


@dataclass(frozen=True, kw_only=True)
class SignInLink:
    url: str


@dataclass(frozen=True, kw_only=True)
class Key:
    id: str
    user: str
    kind: KeyKind
    created_at: str
    expires_at: str | None = None
    # The name of the tool, machine or browser that has the key.
    tool: str | None = None
    work: str | None = None
    worklet: str | None = None


@dataclass(frozen=True, kw_only=True)
class NewKey(Key):
    """A key that was just made comes with its token, which is shown only this once."""

    token: str
