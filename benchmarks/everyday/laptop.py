"""A laptop that reaches the server over TLS, with a round trip of 50 ms. It needs `openssl`."""

import asyncio
import json
import os
import ssl
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

from benchmarks.everyday.homes import Home
from benchmarks.everyday.interfaces import Hook
from benchmarks.everyday.timing import timed
from memorytalk import Client
from memorytalk.base.stays import Stay
from memorytalk.hook import hook_command
from memorytalk.laptop.hook_key import join
from memorytalk.laptop.sender import Places, send_transcript

ROUND_TRIP_MS = 50


class Laptop:
    def __init__(self, home: Home, url: str, folder: Path) -> None:
        self._home, self._folder = home, folder
        self._client = Client(url, token=home.server.client.auth.create_key().token, home=folder)
        join(self._client, "claude")
        environment = {name: os.environ[name] for name in ("PATH", "SSL_CERT_FILE")} | {"HOME": str(folder.parent)}
        self.hook = Hook(hook_command(str(folder), "claude", remote=True), environment, home.directory)

    def send_messages(self, count: int) -> float:
        """Add to a transcript, and return the milliseconds that it takes to send what is new."""
        with (path := self._folder.parent / "transcript.jsonl").open("a") as file:
            for _ in range(count):
                message = {"content": self._home.sample().new_text}
                print(json.dumps({"type": "user", "timestamp": "2026-01-01T00:00:00Z", "message": message}), file=file)
        places = Places(self._folder, [Stay(user="admin", directory=str(self._home.directory))])
        milliseconds, sent = timed(lambda: send_transcript(self._client.connection, "claude", "long", path, places))
        assert sent == count
        return milliseconds


@contextmanager
def connected_laptop(home: Home) -> Iterator[Laptop]:
    folder, loop = home.server.folder, asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    secure = _proxy(loop, urlsplit(home.server.client.info().url).port or 0, 0, _certificate(folder))
    distant = _proxy(loop, secure, ROUND_TRIP_MS / 2000)
    (folder / "laptop").mkdir()
    with patch.dict(os.environ, SSL_CERT_FILE=str(folder / "cert")):
        yield Laptop(home, f"https://127.0.0.1:{distant}", folder / "laptop")
    assert not (folder / "laptop/unreachable").exists(), "A hook did not reach the server."


def _proxy(loop: asyncio.AbstractEventLoop, port: int, delay: float, tls: ssl.SSLContext | None = None) -> int:
    """Return the port of a proxy that holds all bytes for `delay` seconds each way, and a new connection for twice."""

    async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while data := await reader.read(65536):
            loop.call_later(delay, writer.write, data)
        loop.call_later(delay, writer.close)

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await asyncio.sleep(2 * delay)
        try:
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        except ConnectionRefusedError:  # The laptop's sender may outlive the server.
            writer.close()
        else:
            await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer), return_exceptions=True)

    started = asyncio.run_coroutine_threadsafe(asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls), loop)
    return int(started.result().sockets[0].getsockname()[1])


def _certificate(folder: Path) -> ssl.SSLContext:
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=a -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split()], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert", folder / "key")
    return context
