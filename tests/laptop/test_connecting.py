"""How a laptop's hook reaches its server."""

import json
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from memorytalk.hook import hook_command
from memorytalk.laptop.link import ServerLink


class Echo(BaseHTTPRequestHandler):
    def do_POST(self):
        prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["prompt"]
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(f"{self.path} {prompt}".encode())


class SecureServer(HTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Echo)
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert -subj /CN=a"
        names = ["-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(["openssl", *request.split(), *names], cwd=folder, check=True, capture_output=True)
        self.certificate, self.connections = folder / "cert", 0
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._context.load_cert_chain(self.certificate, folder / "key")

    def get_request(self):
        connection, address = super().get_request()
        self.connections += 1
        return self._context.wrap_socket(connection, server_side=True), address


@pytest.fixture
def secure(tmp_path):
    with SecureServer(tmp_path) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def prompt(tmp_path, secure):
    def run(*, host="127.0.0.1", projects=(), is_trusted=True):
        ServerLink(f"https://{host}:{secure.server_port}/team", "al", "key", {"claude": list(projects)}).save(tmp_path)
        command = hook_command(str(tmp_path), "claude", remote=True).replace(" -I ", " -X importtime -I ")
        payload = {"hook_event_name": "UserPromptSubmit", "cwd": "/", "prompt": "Run mysql -phunter2"}
        return subprocess.run(
            command.partition(" 2>")[0],
            shell=True,
            input=json.dumps(payload),
            env={"SSL_CERT_FILE": str(secure.certificate)} if is_trusted else {},
            text=True,
            capture_output=True,
            check=True,
        )

    return run


def test_a_masked_prompt_goes_over_tls(prompt):
    assert prompt().stdout == "/team/api/hooks/claude Run mysql -p[masked]"


@pytest.mark.parametrize("fault", [{"is_trusted": False}, {"host": "localhost"}])
def test_a_server_that_cannot_prove_its_name_is_sent_nothing(prompt, fault):
    assert "cannot be reached" in prompt(**fault).stdout


def test_outside_the_projects_that_are_sent_it_does_not_even_connect(prompt, secure):
    assert prompt(projects=["example.invalid/team/shop"]).stdout == ""
    assert prompt().stdout
    assert secure.connections == 1


def test_what_is_slow_to_load_waits_until_the_connection_is_opening(prompt):
    imports = [line.rpartition("|")[2].strip() for line in prompt().stderr.splitlines()]
    before = imports[: imports.index("memorytalk.laptop.hook")]
    assert not {"ssl", "http.client", "dataclasses", "memorytalk.base.masking"} & set(before)
    assert "subprocess" not in imports
