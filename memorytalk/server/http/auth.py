from fastapi import Request

from memorytalk.base.values.users import AuthStatus, Key, Login, NewKey, SignInLink
from memorytalk.server.http.common import Bench, By, Input, Reply, ok, router

routes = router("/api/auth", "auth")


class FirstAccountRequest(Input):
    password: str
    display_name: str = ""
    email: str = ""


class LoginRequest(Input):
    name: str
    password: str


class LinkCode(Input):
    code: str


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
            key=bearer.key if bearer else None,
        )
    )


@routes.post("/setup", status_code=201)
def set_up(body: FirstAccountRequest, request: Request, bench: Bench) -> Reply[Login]:
    """Give admin a password. Only the home's owner may."""
    by = request.state.bearer or bench.accounts.owner(None)
    return ok(bench.accounts.set_up(body.password, display_name=body.display_name, email=body.email, by=by))


@routes.post("/login")
def log_in(body: LoginRequest, request: Request, bench: Bench) -> Reply[Login]:
    return ok(bench.accounts.sign_in(body.name, body.password, address=_address(request), device=_device(request)))


@routes.post("/link", status_code=201)
def create_link(request: Request, bench: Bench, by: By) -> Reply[SignInLink]:
    """A link that signs a browser in as the caller, once, within ten minutes."""
    # The Unix socket has no address that a browser could use.
    server = str(request.base_url).rstrip("/") if request.client else bench.info().url
    # After the `#`, so that the code is in no request line for a proxy to log.
    return ok(SignInLink(url=f"{bench.settings.public_url or server}/signin#{bench.accounts.link_code(by=by)}"))


@routes.post("/redeem")
def redeem_link(body: LinkCode, request: Request, bench: Bench) -> Reply[Login]:
    """Exchange the code after a link's `#` for a token."""
    return ok(bench.accounts.redeem(body.code, address=_address(request), device=_device(request)))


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


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _device(request: Request) -> str:
    """Enough to tell someone's sign-ins apart. A browser also names those that it descends from, so order matters."""
    agent = request.headers.get("user-agent", "")
    browser = next((name for name in ("Firefox", "Edg", "Chrome", "Safari") if name in agent), "CLI")
    system = next((name for name in ("Android", "iPhone", "iPad", "Windows", "Mac", "Linux") if name in agent), "")
    return ", ".join(filter(None, [browser.replace("Edg", "Edge"), system, _address(request)]))
