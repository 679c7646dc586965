"""Implement `memory.talk hook`. Unlike an installed hook, it must work out whether its server is on another machine."""
# An agent is waiting, so when the server is local, this module imports nothing that `memorytalk.hook` does not.
# ruff: noqa: PTH110, PTH118

import os

from memorytalk import hook

_KEY_SECONDS = 2


def main(arguments: list[str]) -> None:
    """Run the hook and exit. The arguments are those of `hook.main`, with `--server` in addition."""
    try:
        if _is_for_a_remote_server(hook.parse_options(arguments)):
            arguments = [*arguments, "--remote"]
    finally:  # `hook.main` exits the process, so an error from above is dropped and cannot fail the agent's prompt.
        hook.main(arguments)


def _is_for_a_remote_server(options: dict[str, str]) -> bool:
    """Choose the server as other commands do, and return whether it is remote. If so, get the hooks a key."""
    home = hook.Hook(options).home
    server = options.get("server")
    if not os.environ.get("MEMORY_TALK_WORKLET"):  # An agent that a server started ignores MEMORY_TALK_SERVER.
        server = server or os.environ.get("MEMORY_TALK_SERVER")
    # A data folder that has `home.json` belongs to a server on this machine.
    if os.environ.get("MEMORY_TALK_NO_HOOKS") or (os.path.exists(os.path.join(home, "home.json")) and not server):
        return False
    from concurrent.futures import ThreadPoolExecutor

    from memorytalk.client import Client
    from memorytalk.laptop.hook_key import join

    client = Client(server, home=home, user=options.get("user"), token=options.get("token"))
    if client.connection.is_local or not client.connection.token:
        return False
    # `join` gets the key. It runs in a thread only so that the wait for it can time out.
    ThreadPoolExecutor(max_workers=1).submit(join, client).result(timeout=_KEY_SECONDS)
    return True
