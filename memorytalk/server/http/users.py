from fastapi import Request
from pydantic import Field

from memorytalk.base.values.users import User, UserProfile, UserView
from memorytalk.server.http.common import Bench, By, Input, Reply, ok, router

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
    notices: bool | None = Field(None, description="Have your agents show you a line when they are told something")
    disabled: bool | None = Field(
        None, description="Revokes their keys and stops their sign-ins. What they wrote stays"
    )


class PasswordChange(Input):
    new_password: str
    old_password: str | None = None


@routes.get("")
def list_users(bench: Bench) -> Reply[list[UserView]]:
    return ok(bench.people.all())


@routes.post("", status_code=201)
def add_user(body: UserCreate, request: Request, bench: Bench) -> Reply[User]:
    # Not `By`: the owner may already have named the very user that they are adding as the author.
    by = request.state.bearer or bench.accounts.owner(None)
    return ok(bench.accounts.add(**body.model_dump(exclude_none=True), by=by))


@routes.get("/me")
def who_am_i(bench: Bench, by: By) -> Reply[UserProfile]:
    return ok(bench.people.profile(by.name))


@routes.get("/{name}")
def read_user(name: str, bench: Bench) -> Reply[UserProfile]:
    return ok(bench.people.profile(name))


@routes.put("/{name}")
def update_user(name: str, body: UserUpdate, bench: Bench, by: By) -> Reply[User]:
    return ok(bench.accounts.update(name, **body.model_dump(), by=by))


@routes.put("/{name}/password")
def change_password(name: str, body: PasswordChange, bench: Bench, by: By) -> Reply[dict[str, str]]:
    """Your own needs the old one. Changing a password revokes that user's sign-ins and keys."""
    bench.accounts.set_password(name, body.new_password, old=body.old_password, by=by)
    return ok({})
