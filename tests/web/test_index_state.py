from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest
from playwright.sync_api import expect


class SlowHub(BaseHTTPRequestHandler):
    """Keeps a download waiting, without letting it time out, and then has no such model."""

    def do_GET(self):
        while not self.server.answers.wait(0.2):
            self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        self.send_error(404)

    def do_HEAD(self):
        self.do_GET()


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), SlowHub) as hub:
        hub.answers = Event()
        Thread(target=hub.serve_forever, daemon=True).start()
        yield hub
        hub.answers.set()
        hub.shutdown()


@pytest.fixture
def instance(hub, make_instance):
    return make_instance(MEMORY_TALK_EMBEDDINGS="example/model", HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}")


def test_a_change_of_the_index_state_arrives_without_a_reload(page, api, hub):
    page.goto("/settings/index")
    # Past the stream's opening `reset`, which would show the new state too.
    for goal in ("First", "Second"):
        api.works.create(goal)
        expect(page.get_by_role("treeitem", name=goal)).to_be_visible()
    index = page.get_by_role("region", name="Search index")
    expect(index).to_contain_text("Getting ready")
    hub.answers.set()
    expect(index.get_by_text("Off", exact=True)).to_be_visible(timeout=120_000)
    expect(index).to_contain_text("example/model")
