from fastapi import Request

from memorytalk.api.common import Bench, By, Input, Reply, ok, router
from memorytalk.models.users import AuthStatus, Key, Login, NewKey

routes = router("/api/auth", "auth")


class Setup(Input):
    password: str
    display_name: str = ""
    email: str = ""


class Credentials(Input):
    name: str
    password: str


class KeyRequest(Input):
    tool: str | None = None


@routes.get("/status")
def status(request: Request, bench: Bench) -> Reply[AuthStatus]:
    """Whether admin still needs a password, and whose token this is."""
    bearer = request.state.bearer
    return ok(
        AuthStatus(
            setup_required=bench.accounts.setup_required,
            authenticated=bearer is not None or request.state.is_owner,
            user=bench.accounts.get(bearer.name) if bearer else None,
        )
    )


@routes.post("/setup", status_code=201)
def set_up(body: Setup, request: Request, bench: Bench) -> Reply[Login]:
    """Give admin a password. Only the home's owner may."""
    by = request.state.bearer or bench.accounts.owner(None)
    return ok(bench.accounts.set_up(body.password, display_name=body.display_name, email=body.email, by=by))


@routes.post("/login")
def log_in(body: Credentials, request: Request, bench: Bench) -> Reply[Login]:
    return ok(bench.accounts.sign_in(body.name, body.password, address=request.client.host if request.client else ""))


@routes.post("/logout")
def log_out(bench: Bench, by: By) -> Reply[dict[str, str]]:
    """Revoke the token that this request carries."""
    bench.accounts.sign_out(by)
    return ok({})


@routes.get("/keys")
def list_keys(bench: Bench, by: By) -> Reply[list[Key]]:
    return ok(bench.accounts.keys.visible_to(by))


@routes.post("/keys", status_code=201)
def create_key(bench: Bench, by: By, body: KeyRequest | None = None) -> Reply[NewKey]:
    """The token is shown this once."""
    return ok(bench.accounts.keys.create(tool=body.tool if body else None, by=by))


@routes.delete("/keys/{key_id}")
def revoke_key(key_id: str, bench: Bench, by: By) -> Reply[None]:
    bench.accounts.keys.revoke(key_id, by=by)
    return ok(None)
