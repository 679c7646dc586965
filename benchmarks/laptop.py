"""A laptop's hook and capture, over TLS with 50 ms of round trip: `python -m benchmarks.laptop`. Needs `openssl`."""

import asyncio
import json
import os
import ssl
import subprocess
import threading
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.harness import Prose, machine, medians, serving
from memorytalk import Client
from memorytalk.hook import hook_command
from memorytalk.laptop.joining import join
from memorytalk.laptop.sending import send_transcript

ROUND_TRIP = 0.05


def forward(loop: asyncio.AbstractEventLoop, port: int, delay: float, tls: ssl.SSLContext | None = None) -> int:
    """Gives the port of a proxy that holds all bytes for `delay` each way, and a new connection for twice that."""

    async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while data := await reader.read(65536):
            loop.call_later(delay, writer.write, data)
        loop.call_later(delay, writer.close)

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await asyncio.sleep(2 * delay)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer), return_exceptions=True)

    started = asyncio.run_coroutine_threadsafe(asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls), loop)
    return int(started.result().sockets[0].getsockname()[1])


def certified(folder: Path) -> ssl.SSLContext:
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=a -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split()], cwd=folder, check=True, capture_output=True)
    os.environ["SSL_CERT_FILE"] = str(folder / "cert")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert", folder / "key")
    return context


def main() -> None:
    prose, loop = Prose(1), asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    with serving(1000) as server:
        folder = Path(server.environment["HOME"])
        secure = forward(loop, urlsplit(server.client.info().url).port or 0, 0, certified(folder))
        url = f"https://127.0.0.1:{forward(loop, secure, ROUND_TRIP / 2)}"
        (home := folder / "laptop").mkdir()
        laptop = Client(url, token=server.client.auth.create_key().token, home=home)
        join(laptop, "claude")

        def prompt(command: str) -> None:
            payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/", "prompt": prose(12)}
            subprocess.check_output(command, shell=True, input=json.dumps(payload).encode())

        def send(name: str, rounds: int) -> None:
            with (path := folder / f"{name}.jsonl").open("a") as file:
                for _ in range(rounds):
                    record = {"type": "user", "timestamp": "2026-01-01T00:00:00Z", "message": {"content": prose(40)}}
                    print(json.dumps(record), file=file)
            assert send_transcript(laptop.connection, "claude", name, path) == rounds

        send("short", 20)
        send("long", 2000)
        jobs = {
            "A prompt's hook, on the server": lambda _: prompt(hook_command(str(folder / "home"), "claude")),
            "A prompt's hook, on a laptop": lambda _: prompt(hook_command(str(home), "claude", remote=True)),
            "Sending a turn, after 20 rounds": lambda _: send("short", 2),
            "Sending a turn, after 2,000 rounds": lambda _: send("long", 2),
        }
        print(f"{machine()}\n")
        for name, taken in medians(jobs, 20).items():
            print(f"| {name} | {taken:.0f} ms |")
        assert not (home / "unreachable").exists()


if __name__ == "__main__":
    main()
