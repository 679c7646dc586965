"""These commands sign people in and out, and manage users and keys."""

import os
import sys
from contextlib import suppress
from typing import Any

import click

from memorytalk.base.values.users import Login, UserProfile
from memorytalk.cli.base import TEXT, Group, client, session
from memorytalk.cli.output import facts, show, table, when
from memorytalk.errors import Unauthorized

commands = Group()

_SHOWN_COMMITS = 5
display_name_option = click.option("--display-name", type=TEXT, help="The name that people see.")
email_option = click.option("--email", help="Used as the author's address in commits.")


def _ask_password(prompt: str, *, twice: bool = False) -> str:
    return str(click.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True))


def _save_login(login: Login) -> None:
    client().connection.credentials.save(login.user.name, login.token)
    show(login, f"Signed in to {client().connection.url} as {login.user.name}.")


@commands.command()
@click.option("--password", type=TEXT, envvar="MEMORY_TALK_PASSWORD", help="Asked for if not given.")
@display_name_option
@email_option
def setup(password: str | None, display_name: str | None, email: str | None) -> None:
    """Set the admin's password, so that you can sign in from another machine."""
    _save_login(
        client().auth.setup(password or _ask_password("Password", twice=True), display_name=display_name, email=email)
    )


@commands.command()
@click.argument("name", required=False)
@click.option("--password", type=TEXT, envvar="MEMORY_TALK_PASSWORD", help="Asked for if not given.")
def login(name: str | None, password: str | None) -> None:
    """Sign in to a server with a password, and save the token for later commands.

    NAME is your user name. By default it is the user that your commands already act as, or else admin.

    Give the server's address with --server. Later commands use that server without being told. The exception is when a
    server of your own has run on this machine: then they use your own server, unless you give --server again.

    You need not sign in to a server that runs on this machine under your own operating-system account.
    """
    _save_login(client().auth.login(name or client().connection.user or "admin", password or _ask_password("Password")))


@commands.command("open")
def open_page() -> None:
    """Open the web page in a browser, already signed in.

    The sign-in link is also printed. It works once, within ten minutes.
    """
    link = client().auth.link()
    show(link, link.url)
    if not session().json and _has_desktop():
        import webbrowser  # Only this command needs it.

        webbrowser.open(link.url)


def _has_desktop() -> bool:
    """Return whether a graphical browser can be opened.

    Without a desktop, `webbrowser` would start a text browser, which cannot run the page.
    """
    return sys.platform == "darwin" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))


@commands.command()
def logout() -> None:
    """Sign out of a server, by revoking and deleting the token that `login` saved.

    If no token is saved, it revokes the one given in --token or MEMORY_TALK_TOKEN.

    If the server is on another machine, it also revokes the key that your agents' hooks use. The hooks then stop
    working. To restore them, sign in and run `connect` again.
    """
    connection = client().connection
    connection.token = connection.credentials.token(connection.user) or connection.token
    if not connection.is_local:
        from memorytalk.laptop.hook_key import sign_out

        sign_out(connection.home.path, connection.url)  # The hooks have a key of their own, so revoke that too.
    if connection.token:
        with suppress(Unauthorized):
            client().auth.logout()
        if connection.user:
            connection.credentials.save(connection.user, token=None)
    show({}, "Signed out." if connection.token else "You were not signed in.")


@commands.group(cls=Group)
def user() -> None:
    """Manage the people on the team."""


@user.command()
@click.argument("name")
@display_name_option
@email_option
@click.option(
    "--password", type=TEXT, help="The user's password. They need one only to sign in with `login` or on the web page."
)
def add(name: str, display_name: str | None, email: str | None, password: str | None) -> None:
    """Add a user."""
    added = client().users.add(name, display_name=display_name, email=email, password=password)
    show(added, f"Added {added.name}. To act as them here: export MEMORY_TALK_USER={added.name}")


@user.command("list")
def list_users() -> None:
    """List users, the most recently active first."""
    users = client().users.all()
    rows = (
        [u.name, "disabled" if u.disabled else u.role, u.works_created, u.commits, when(u.last_seen), u.display_name]
        for u in users
    )
    show(users, table(["name", "role", "works", "commits", "last seen", "display name"], rows))


@user.command("show")
@click.argument("name")
def show_user(name: str) -> None:
    """Show a user's profile and latest commits."""
    show(client().users.get(name), _profile)


@user.command()
def whoami() -> None:
    """Show the user that your commands act as."""
    show(client().users.get(), _profile)


@user.command("set")
@click.argument("name")
@display_name_option
@email_option
@click.option(
    "--private-in-works/--no-private-in-works",
    default=None,
    help="Whether the user's agents get the user's private memories in works too, where teammates can see them.",
)
@click.option(
    "--notices/--no-notices",
    default=None,
    help="Whether the user's terminal shows a line when memory.talk gives their agent something.",
)
@click.option(
    "--disable/--enable",
    "disabled",
    default=None,
    help="Disable the account, which revokes its keys and stops it from signing in, or enable it again.",
)
def set_user(name: str, **changes: Any) -> None:
    """Change the profile and settings of the user NAME.

    Only that user may change --private-in-works and --notices.
    """
    show(client().users.update(name, **changes), f"Updated {name}.")


@user.command()
@click.argument("name", required=False)
@click.option(
    "--old-password",
    type=TEXT,
    help="The current password. You need it to change your own, unless you own the server's home folder.",
)
@click.option("--new-password", "--password", type=TEXT, help="Asked for if not given.")
def passwd(name: str | None, old_password: str | None, new_password: str | None) -> None:
    """Change a password, by default your own. It revokes that user's sign-ins and keys."""
    own_name = client().users.get().name
    # Someone who signs in with a token needs the old password to change their own. The home's owner has no token.
    if new_password is None and old_password is None and client().connection.token and name in (None, own_name):
        old_password = _ask_password("Old password")
    client().users.set_password(
        name or own_name, new_password or _ask_password("New password", twice=True), old=old_password
    )
    show({}, f"Changed the password of {name or own_name}.")


@commands.group(cls=Group)
def key() -> None:
    """Manage the keys with which scripts and tools sign in."""


@key.command()
@click.option(
    "--tool",
    metavar="NAME",
    help="Create a restricted key for the application NAME. It can use only memories and recall.",
)
def create(tool: str | None) -> None:
    """Create a key. Its token is shown only this once."""
    new_key = client().auth.create_key(tool=tool)
    show(new_key, facts({"id": new_key.id, "token": new_key.token}))


@key.command("list")
def list_keys() -> None:
    """List your keys. Admin and the home's owner see everyone's."""
    keys = client().auth.keys()
    rows = ([k.id, k.user, k.kind, when(k.created_at), k.tool or k.worklet] for k in keys)
    show(keys, table(["id", "user", "kind", "created", "for"], rows, empty="No keys. Make one with `key create`."))


@key.command()
@click.argument("key_id", metavar="ID")
def revoke(key_id: str) -> None:
    """Revoke a key, with immediate effect."""
    client().auth.revoke_key(key_id)
    show(None, "Revoked.")


def _profile(user: UserProfile) -> str:
    about = {"name": user.name, "display name": user.display_name, "email": user.email, "role": user.role}
    about["notices"] = "on" if user.notices else "off"
    activity = {"works created": user.works_created, "commits": user.commits, "last seen": when(user.last_seen)}
    commits = table([], ([c.sha[:10], when(c.date), c.subject] for c in user.recent_commits[:_SHOWN_COMMITS]))
    return f"{facts({**about, **activity})}\n\n{commits}"
