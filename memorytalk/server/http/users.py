"""Routes for user accounts."""

from fastapi import Request
from pydantic import Field

from memorytalk.app.reports.people import People
from memorytalk.base.values.users import User, UserProfile, UserView
from memorytalk.server.http.common import By, Input, Reply, ok, router
from memorytalk.server.parts import Part
from memorytalk.users.accounts import Accounts

routes = router("/api/users", "users")


class UserCreate(Input):
    name: str
    display_name: str = ""
    email: str = ""
    password: str | None = None


class UserUpdate(Input):
    display_name: str | None = None
    email: str | None = None
    private_in_works: bool | None = Field(None, description="Give your agents your private memories in works too")
    notices: bool | None = Field(None, description="Show a line in your terminal when your agent is given knowledge")
    disabled: bool | None = Field(
        None, description="Revoke the user's keys and refuse their sign-ins. What they wrote remains"
    )


class PasswordChange(Input):
    new_password: str
    old_password: str | None = None


@routes.get("")
def list_users(people: Part[People]) -> Reply[list[UserView]]:
    """List the users."""
    return ok(people.all())


@routes.post("", status_code=201)
def add_user(body: UserCreate, request: Request, accounts: Part[Accounts]) -> Reply[User]:
    """Add a user."""
    # The gate lets a request through without a token only if it comes from the OS account that runs the server. Such a
    # request names its user in a header. `By` would look that user up, and fail if it is the one about to be added.
    by = request.state.bearer or accounts.owner(name=None)
    return ok(accounts.add(**body.model_dump(exclude_none=True), by=by))


@routes.get("/me")
def who_am_i(people: Part[People], by: By) -> Reply[UserProfile]:
    """Return the caller's profile."""
    return ok(people.profile(by.name))


@routes.get("/{name}")
def read_user(name: str, people: Part[People]) -> Reply[UserProfile]:
    """Return a user's profile."""
    return ok(people.profile(name))


@routes.put("/{name}")
def update_user(name: str, body: UserUpdate, accounts: Part[Accounts], by: By) -> Reply[User]:
    """Change a user's details or settings."""
    return ok(accounts.update(name, **body.model_dump(), by=by))


@routes.put("/{name}/password")
def change_password(name: str, body: PasswordChange, accounts: Part[Accounts], by: By) -> Reply[dict[str, str]]:
    """Change a user's password.

    To change your own, give the old one too. The user's sign-ins and keys are revoked.
    """
    accounts.set_password(name, body.new_password, old=body.old_password, by=by)
    return ok({})
