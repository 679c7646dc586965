"""Get and revoke the key with which this machine's hooks call a remote server."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memorytalk.base.values.users import NewKey
from memorytalk.client import Client
from memorytalk.client.connection import Connection
from memorytalk.errors import Conflict, NotFound, Unauthorized
from memorytalk.laptop.link import ServerLink


def join(client: Client, agent: str | None = None, projects: Sequence[str] | None = None) -> None:
    """Get a new key for the hooks, save it in `laptop.json` with the agent, and revoke the previous key.

    `agent` is None when no agent is being connected, as in `memory.talk run`. A saved key for the same server and user
    is then reused, without asking the server.
    `projects` limits the agent to those projects. An empty list removes the limit, and None leaves it unchanged.
    """
    api = client.connection
    home = api.home.path
    saved = ServerLink.read_even_if_signed_out(home)
    link = saved if saved and saved.token else None
    if link and link.agents and link.server != api.url:
        raise Conflict(
            f"This machine's agents are connected to {link.server}.",
            hint="Disconnect them, or use another MEMORY_TALK_HOME.",
        )
    if link and not agent and (link.server, link.user) == (api.url, api.user or link.user):
        return
    agents = dict(saved.agents) if saved else {}
    if projects is None:
        addresses = agents.get(agent, []) if agent else []
    else:
        # A project is stored as the addresses (clones and remotes) by which a hook can recognise its repository.
        addresses = [address for name in projects for address in client.sources.state(name).addresses or [name]]
    try:
        key = api.send(NewKey, "POST", "/auth/hook-keys", machine=os.uname().nodename)
    except NotFound as error:
        raise NotFound("The server is too old to take laptops.", hint="Upgrade it.") from error
    if agent:
        agents[agent] = addresses
    ServerLink(api.url, key.user, key.token, agents).save(home)
    if link:
        _revoke(link, home)


def leave(home: Path, agent: str | None = None) -> None:
    """Remove one agent, or all, from `laptop.json`, and revoke the key once no agent is left.

    If the server cannot be reached, the key remains in the file so that a later attempt can revoke it.
    """
    if link := ServerLink.read_even_if_signed_out(home):
        # If `agent` is None, this removes every agent.
        link = link._replace(agents={name: limit for name, limit in link.agents.items() if agent not in (None, name)})
        link.save(home)
        if not link.agents:
            _revoke(link, home)
            ServerLink.remove(home)


def sign_out(home: Path, server: str) -> None:
    """Revoke the hooks' key, if it is for this server.

    The hooks are still installed, and work again once there is a new key. So their limits to some projects are saved.
    """
    if (link := ServerLink.read(home)) and link.server == server:
        _revoke(link, home)
        link._replace(token="").save(home)


def _revoke(link: ServerLink, home: Path) -> None:
    if not link.token:
        return
    with suppress(Unauthorized):
        Connection(link.server, token=link.token, user=None, work=None, home=home).send(object, "POST", "/auth/logout")
