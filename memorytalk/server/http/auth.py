"""Routes for signing in and out, and for managing keys."""

from fastapi import Request

from memorytalk.app.reports.server_status import ServerStatus
from memorytalk.base.settings import Settings
from memorytalk.base.values.users import AuthStatus, Key, Login, NewKey, SignInLink
from memorytalk.server.http.common import By, Input, Reply, ok, router
from memorytalk.server.parts import Part
from memorytalk.users.accounts import Accounts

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
def status(request: Request, accounts: Part[Accounts]) -> Reply[AuthStatus]:
    """Return who is signed in, and whether `admin` still needs a password."""
    bearer = request.state.bearer
    return ok(
        AuthStatus(
            setup_required=accounts.setup_required,
            authenticated=bearer is not None or request.state.is_owner,
            user=accounts.get(bearer.name) if bearer else None,
            key=bearer.key if bearer else None,
        )
    )


@routes.post("/setup", status_code=201)
def set_up(body: FirstAccountRequest, request: Request, accounts: Part[Accounts]) -> Reply[Login]:
    """Give `admin` its first password.

    Only the home's owner may do this.
    """
    by = request.state.bearer or accounts.owner(name=None)
    return ok(accounts.set_up(body.password, display_name=body.display_name, email=body.email, by=by))


@routes.post("/login")
def log_in(body: LoginRequest, request: Request, accounts: Part[Accounts]) -> Reply[Login]:
    """Sign in with a name and a password, and get a token."""
    return ok(accounts.sign_in(body.name, body.password, address=_address(request), device=_device(request)))


@routes.post("/link", status_code=201)
def create_link(
    request: Request, status: Part[ServerStatus], settings: Part[Settings], accounts: Part[Accounts], by: By
) -> Reply[SignInLink]:
    """Create a link that signs a browser in as the caller.

    The link works once, within ten minutes.
    """
    # The Unix socket has no address that a browser could use.
    server_url = str(request.base_url).rstrip("/") if request.client else status.url
    # The code goes after the `#`, which a browser never sends, so that no proxy can log it.
    return ok(SignInLink(url=f"{settings.public_url or server_url}/signin#{accounts.link_code(by=by)}"))


@routes.post("/redeem")
def redeem_link(body: LinkCode, request: Request, accounts: Part[Accounts]) -> Reply[Login]:
    """Exchange a sign-in link's code for a token.

    The code is the part of the link after `#`.
    """
    return ok(accounts.redeem(body.code, address=_address(request), device=_device(request)))


@routes.post("/logout")
def log_out(accounts: Part[Accounts], by: By) -> Reply[dict[str, str]]:
    """Sign out, by revoking the token that this request carries."""
    accounts.sign_out(by)
    return ok({})


@routes.get("/keys")
def list_keys(accounts: Part[Accounts], by: By) -> Reply[list[Key]]:
    """List the keys and sign-ins that the caller may see."""
    return ok(accounts.keys.visible_to(by))


@routes.post("/keys", status_code=201)
def create_key(accounts: Part[Accounts], by: By, body: KeyRequest | None = None) -> Reply[NewKey]:
    """Create a key.

    Its token is shown only in this reply. With `tool`, the key reaches only memories and recall.
    """
    return ok(accounts.keys.create(tool=body.tool if body else None, by=by))


@routes.delete("/keys/{key_id}")
def revoke_key(key_id: str, accounts: Part[Accounts], by: By) -> Reply[None]:
    """Revoke a key or a sign-in."""
    accounts.keys.revoke(key_id, by=by)
    return ok(None)


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _device(request: Request) -> str:
    """Describe the browser, system and address of a request, so that a user can tell their sign-ins apart.

    The order of the names matters, because one User-Agent header names several. Edge's also says Chrome and Safari, for
    example.
    """
    user_agent = request.headers.get("user-agent", "")
    browser = next((name for name in ("Firefox", "Edg", "Chrome", "Safari") if name in user_agent), "CLI")
    system = next((name for name in ("Android", "iPhone", "iPad", "Windows", "Mac", "Linux") if name in user_agent), "")
    return ", ".join(filter(None, [browser.replace("Edg", "Edge"), system, _address(request)]))
