"""Real nginx, with the configuration that the docs show."""

import base64
import json
import random
import re
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import quote

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from memorytalk import Client
from memorytalk.base import limits
from memorytalk.base.settings import Settings
from memorytalk.errors import Invalid, Unreachable
from tests.server.test_terminal import Viewer
from tests.support import ROOT, wait_until
from tests.support.instance import Instance

CONFIG = (ROOT / "deploy/nginx.conf").read_text()
NAME, PASSWORD = "talk.example.com", "correct horse battery"
# Its timeout is short, so that a short wait proves that ours is the one in force.
AROUND = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path f; uwsgi_temp_path u; scgi_temp_path s;
    access_log off; proxy_read_timeout 1s;
    {}
}}"""


class Site:
    """The name is only ever sent in `Host`. Every connection goes to loopback."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.host = f"{NAME}:{self.port}"
        self.url = f"https://{self.host}"
        self.instance = Instance(folder, MEMORY_TALK_PUBLIC_URL=self.url, MEMORY_TALK_TRUSTED_PROXIES="127.0.0.1")

    @contextmanager
    def proxying(self, nginx, port, upstream):
        config = CONFIG.replace("listen 443", f"listen 127.0.0.1:{port}").replace("http://127.0.0.1:8000", upstream)
        (prefix := self.folder / str(port)).mkdir(exist_ok=True)
        (prefix / "nginx.conf").write_text(AROUND.format(config.replace("/etc/ssl/memory-talk", str(self.folder))))
        with subprocess.Popen([nginx, "-p", prefix, "-c", "nginx.conf", "-e", "stderr"]) as process:
            try:
                wait_until((prefix / "nginx.pid").exists, "nginx")
                yield
            finally:
                process.terminate()

    @property
    def tls(self):
        return ssl.create_default_context(cafile=self.folder / "fullchain.pem")

    def http(self, token=None, *, source="127.0.0.1", port=None):
        headers = {"Host": self.host, "Origin": self.url} | ({"Authorization": f"Bearer {token}"} if token else {})
        transport = httpx.HTTPTransport(verify=self.tls, local_address=source)
        address = f"https://127.0.0.1:{port or self.port}"
        return httpx.Client(base_url=address, headers=headers, transport=transport, trust_env=False, timeout=60)

    def terminal(self, worklet, origin):
        url = f"wss://{self.host}/api/works/{self.work}/worklets/{worklet}/terminal"
        ours = socket.create_connection(("127.0.0.1", self.port))
        return connect(url, sock=ours, ssl=self.tls, origin=origin, subprotocols=["terminal", f"bearer.{self.token}"])


def make_certificate(folder, openssl):
    request = f"req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN={NAME} -addext"
    command = [openssl, *request.split(), f"subjectAltName=DNS:{NAME},IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def site(tmp_path_factory, program):
    nginx, site = program("nginx"), Site(tmp_path_factory.mktemp("p"))
    make_certificate(site.folder, program("openssl"))
    try:
        site.owner = site.instance.start().client()
        site.token, site.work = site.owner.auth.setup(PASSWORD).token, site.owner.works.create("Behind nginx").id
        with site.proxying(nginx, site.port, site.instance.url):
            yield site
    finally:
        site.instance.close()


@pytest.fixture
def http(site):
    with site.http(site.token) as client:
        yield client


def test_a_person_signs_in_and_gets_the_page(site):
    with site.http() as stranger, site.instance.http() as direct:
        assert stranger.get("/api/works").status_code == 401
        token = stranger.post("/api/auth/login", json={"name": "admin", "password": PASSWORD}).json()["data"]["token"]
        assert stranger.get("/api/works", headers={"Authorization": f"Bearer {token}"}).status_code == 200
        page = stranger.get(f"/works/{site.work}")
        assert ("text/html" in page.headers["content-type"], page.text) == (True, direct.get("/").text)


def test_the_client_talks_tls_to_a_certificate_that_it_trusts_and_to_no_other(site, monkeypatch):
    client = Client(f"https://127.0.0.1:{site.port}", token=site.token)
    with pytest.raises(Unreachable, match="certificate verify failed"):
        client.works.get(site.work)
    monkeypatch.setenv("SSL_CERT_FILE", str(site.folder / "fullchain.pem"))
    assert client.works.get(site.work).goal == "Behind nginx"


def test_a_sign_in_link_has_the_public_address(site):
    address, _, code = site.owner.auth.link().url.partition("#")
    with site.http() as browser:
        assert (address, browser.post("/api/auth/redeem", json={"code": code}).status_code) == (
            f"{site.url}/signin",
            200,
        )


def test_a_terminal_works_from_our_page_alone(site):
    shell = site.owner.worklets.attach(site.work, "bash://")
    assert shell.window.url == f"{site.url}/works/{site.work}?worklet={shell.id}"
    with site.terminal(shell.id, site.url) as connection:
        (viewer := Viewer(connection)).sees("\x1b[?1049h")
        viewer.type("echo $((6 * 7))nd\r")
        viewer.sees("42nd")
    with pytest.raises(InvalidStatus, match="403"), site.terminal(shell.id, "https://other.example"):
        pass


def test_events_arrive_while_the_stream_is_open(site, http):
    with http.stream("GET", "/api/events") as stream:
        changes = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        assert next(changes) == {"topic": "reset"}
        site.owner.metas.write("card", "live", body="Now")
        assert any(change.get("path") == "live" for change in changes)


def test_an_agent_lists_its_tools(http):
    asked = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    answer = http.post("/mcp", json=asked, headers={"Accept": "application/json, text/event-stream"})
    assert "recall" in [tool["name"] for tool in answer.json()["result"]["tools"]]


def test_the_largest_origin_file_goes_up_and_comes_back(http):
    content = base64.b64encode(random.Random(0).randbytes(limits.ORIGIN_FILE_BYTES)).decode()
    assert http.post("/api/metas/origin/large.bin", json={"content_base64": content}).status_code == 201
    came_back = http.get("/api/metas/origin/large.bin").json()["data"]["content_base64"] == content
    assert came_back


def test_an_odd_path_arrives_as_it_was_sent(site, http):
    path = "配置/100% of %2F #1"
    assert http.post(f"/api/metas/card/{quote(path)}", json={"body": "Kept"}).status_code == 201
    assert site.owner.metas.read("card", path).path == path


def test_a_wait_may_be_silent_for_as_long_as_the_server_allows(site, http):
    assert http.get(f"/api/works/{site.owner.works.create('Quiet').id}/inbox?wait=2").json()["data"] == []
    assert int(re.search(r"proxy_read_timeout (\d+)s", CONFIG)[1]) > limits.WAIT_SECONDS


@pytest.mark.parametrize("foreign", [{"Origin": "https://other.example"}, {"Host": "other.example"}])
def test_another_site_is_refused(http, foreign):
    assert http.get("/api/works", headers=foreign).status_code == 403


def guess(client, claiming):
    return client.post("/api/auth/redeem", json={"code": claiming}, headers={"X-Forwarded-For": claiming}).status_code


@pytest.mark.skipif(sys.platform != "linux", reason="loopback has one address here")
def test_guesses_count_against_the_real_address(site):
    with site.http(source="127.0.0.2") as guesser, site.http(source="127.0.0.3") as colleague:
        assert [guess(guesser, f"127.0.1.{number}") for number in range(31)][-2:] == [401, 429]
        assert guess(colleague, "127.0.0.2") == 401


@pytest.mark.slow
def test_no_forwarded_address_is_believed_by_default(server):
    with server.http() as guesser:
        assert [guess(guesser, f"127.0.1.{number}") for number in range(31)][-1] == 429


def test_a_proxy_on_the_owners_socket_makes_nobody_the_owner(site, program):
    port, upstream = free_port(), f"http://unix:{site.instance.settings.home.socket('server')}"
    with site.proxying(program("nginx"), port, upstream), site.http(port=port) as stranger:
        del stranger.headers["Origin"]
        assert stranger.get("/api/works").status_code == 401
        assert not stranger.get("/api/auth/status").json()["data"]["authenticated"]


@pytest.mark.parametrize(
    ("name", "value"), [("PUBLIC_URL", NAME), ("PUBLIC_URL", f"https://{NAME}/talk"), ("TRUSTED_PROXIES", "*")]
)
def test_a_setting_that_cannot_work_is_refused(name, value):
    with pytest.raises(Invalid, match=name):
        getattr(Settings({f"MEMORY_TALK_{name}": value}), name.lower())
