"""Schemathesis makes up requests for `/api` and `/v1`, and none is a fault of the server's."""

import re
import socket
import subprocess
import sys
from contextlib import closing, suppress

import httpx
import pytest

from tests.robustness.effort import EFFORT, SEED
from tests.support import ROOT, make_repository, wait_until
from tests.support.instance import Instance

OPEN_TO_GUESSES = {"POST /api/auth/login", "POST /api/auth/redeem"}


@pytest.fixture(scope="module")
def confined(tmp_path_factory):
    with closing(Instance(tmp_path_factory.mktemp("c"))) as instance:
        (nothing := instance.root / "nothing").mkdir()
        environment = instance.env | {"PATH": str(nothing), "PYTHONPATH": str(ROOT)}
        command = [sys.executable, "-m", "tests.robustness.confined"]
        with subprocess.Popen(command, env=environment, cwd=instance.root) as process:
            try:
                wait_until(lambda: process.poll() is not None or answers(instance), "the server", timeout=120)
                assert process.poll() is None
                yield instance
            finally:
                process.kill()


def answers(instance):
    with suppress(httpx.TransportError), as_owner(instance) as http:
        return http.get("/api/system/health").is_success


def as_owner(instance):
    transport = httpx.HTTPTransport(uds=str(instance.settings.home.socket("server")))
    return httpx.Client(transport=transport, base_url="http://home", timeout=60)


def test_no_request_is_a_server_fault(confined):
    folder = make_repository(confined.root / "shop")
    environment = {
        "HOME": str(confined.root),
        "PYTHONPATH": str(ROOT),
        "PYTHONHASHSEED": "0",
        "SCHEMATHESIS_HOOKS": "tests.robustness.steering",
        "OWNER_SOCKET": str(confined.settings.home.socket("server")),
    }
    options = {
        "checks": "not_a_server_error",
        "phases": "fuzzing" if EFFORT == 1 else "coverage,fuzzing",
        "max-examples": 5 * EFFORT,
        "seed": SEED,
        "generation-database": "none",
        "generation-with-security-parameters": "false",
        "suppress-health-check": "all",
        "request-timeout": 120,
        "max-redirects": 0,
    }
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run", "--no-shrink"]
    command += [f"{confined.url}/openapi.json", *(f"--{name}={value}" for name, value in options.items())]
    run = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True, timeout=900 * EFFORT)
    assert run.returncode == 0, run.stdout + run.stderr

    replies = [line.split(" ", 1) for line in (folder / "statuses").read_text().splitlines()]
    tried = {operation for _, operation in replies}
    served = {operation for status, operation in replies if status.startswith("2")}
    assert len(tried) > 90
    assert len(served) > len(tried) * 2 / 3, sorted(tried - served)
    assert {operation for status, operation in replies if status in ("401", "429")} <= OPEN_TO_GUESSES
    attempts = confined.root / "attempts"
    assert "socket" not in (attempts.read_text() if attempts.exists() else "")


def test_no_fuzzed_route_takes_a_place_that_is_not_confined(confined):
    """When this fails, take the new route out in `confined.py`, or pin its input in `steering.py`."""
    with as_owner(confined) as http:
        schema = http.get("/openapi.json").json()
        work = http.post("/api/works", json={"goal": "A goal"}).json()["data"]["id"]
        for route in (f"works/{work}%2Fworklets", f"works/{work}/spawn", "hosts", "metas/sync", "storage/backup"):
            assert http.post(f"/api/{route}", json={}).status_code in (404, 405), route
    names = set()
    for operation in (operation for methods in schema["paths"].values() for operation in methods.values()):
        names |= {parameter["name"] for parameter in operation.get("parameters", [])}
        for body in re.findall(r"schemas/(\w+)", str(operation.get("requestBody"))):
            names |= schema["components"]["schemas"][body]["properties"].keys()
    places = re.compile(r"(.*_)?(dir|directory|cwd|file|uri|url|remote|host|destination|command|key|wait|timeout)")
    # A conversation's `source_url` and a laptop's `file` are only labels.
    assert set(filter(places.fullmatch, names)) == {"directory", "api_key", "wait", "source_url", "file"}


@pytest.mark.parametrize(
    "attempt",
    [
        "subprocess.run([program])",
        "os.system(program)",
        "os.execv(program, [program])",
        "os.posix_spawn(program, [program], os.environ)",
        "socket.socket().connect(address)",
        "socket.create_connection(address)",
    ],
)
def test_a_confined_process_neither_starts_a_program_nor_connects(instance, attempt):
    instance.program("mark", ': > "$HOME/ran"')
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = f"""
import os, socket, subprocess
from tests.robustness.confined import confine
program, address = {str(instance.bin / "mark")!r}, {listener.getsockname()}
confine()
{attempt}"""
        run = subprocess.run([sys.executable, "-c", script], env=instance.env, cwd=ROOT, capture_output=True, text=True)
        assert "is not allowed here" in run.stderr
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert (instance.root / "attempts").exists() and not (instance.root / "ran").exists()
