"""The `mcp` command relays MCP messages between an agent's stdin and stdout and the server's `/mcp` route."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from memorytalk.base.on_host.bridge import Bridge, Undelivered
from memorytalk.base.server_start.revival import STARTING, revive
from memorytalk.base.settings import Settings
from memorytalk.cli.base import Group, session
from memorytalk.client.connection import Connection, encoded
from memorytalk.errors import MemoryTalkError
from memorytalk.hook import START_WAIT_SECONDS

commands = Group()


@commands.command()
def mcp() -> None:
    """Serve memory.talk's MCP tools over standard input and output. An MCP client starts this command."""
    options = session()

    def post(body: bytes, headers: dict[str, str]) -> tuple[int, bytes]:
        try:
            # Connect again for each message: the server may have started, or moved, since the last.
            server = McpConnection(options.server, token=options.token, user=options.user, work=options.work, home=None)
            server.start_if_down()
            return server.post(body, headers)
        except MemoryTalkError as error:
            raise Undelivered(f"{error.message} {error.hint}") from error

    Bridge(post).serve()


class McpConnection(Connection):
    """This connection posts raw MCP messages, adding the agent's directory and local git history."""

    def start_if_down(self) -> None:
        """Restart the local server if it is down.

        An agent's hooks also restart it, but that can be too late: some agents ask for their list of tools only once,
        before any hook has run.
        """
        settings = Settings()
        # Only a local server can be started. A worklet (an agent that the server started) and an agent whose hooks are
        # switched off do not start it.
        if not self.is_local or settings.text("WORKLET") or settings.text("NO_HOOKS"):
            return
        # The file STARTING exists while a start is under way, and `revive` then waits for that start.
        if not self.home.in_use() or (self.home.path / STARTING).exists():
            revive(self.home, START_WAIT_SECONDS)

    def post(self, body: bytes, headers: dict[str, str]) -> tuple[int, bytes]:
        if self.is_local:
            with suppress(OSError):  # The directory may have been removed.
                headers["X-Memory-Talk-Directory"] = encoded(str(Path.cwd()))
        if (headers.get("Mcp-Method"), headers.get("Mcp-Name")) == ("tools/call", "why"):
            body = self._with_local_history(body)
        return self._exchange("POST", "/mcp", body, self.timeout, headers)

    def _with_local_history(self, body: bytes) -> bytes:
        """Add git history from the agent's clone to a call of the `why` tool, as the server may have no clone."""
        from memorytalk.base.history.questions import read_here

        message = json.loads(body)
        arguments = message["params"].get("arguments")
        if not isinstance(arguments, dict):
            return body
        # The tool accepts `card` as another name for `target`.
        target = arguments.get("target") or arguments.get("card")
        if not isinstance(target, str):
            return body
        if local_blame := read_here(target, laptop_home=None if self.is_local else self.home.path):
            arguments["local"] = asdict(local_blame)
        return json.dumps(message).encode()
