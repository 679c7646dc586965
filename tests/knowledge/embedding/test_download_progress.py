import json
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from memorytalk.base.phrases import wording_of
from tests.support import wait_until


class ListingOnlyHub(BaseHTTPRequestHandler):
    """This hub lists a model's files, and then stalls the download of any."""

    def do_GET(self):
        files = [{"rfilename": name} for name in ("tokenizer.json", "model.onnx")]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"id": "example/model", "sha": "0" * 40, "siblings": files}).encode())

    def do_HEAD(self):
        self.server.closing.wait()


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), ListingOnlyHub) as server:
        server.closing = Event()
        Thread(target=server.serve_forever, daemon=True).start()
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1"}
        server.closing.set()
        server.shutdown()


def test_the_start_of_a_download_is_reported_in_a_phrase_that_the_page_translates(make_embedder, hub, tmp_path):
    embedder = make_embedder("example/model", MEMORY_TALK_MODELS=str(tmp_path / "models"), **hub)
    with ThreadPoolExecutor() as pool:
        pool.submit(embedder.maintain)
        wait_until(lambda: embedder.detail.startswith("downloading example/model"))
        wording = wording_of(embedder.detail)
        embedder.close()
    assert wording and wording["id"] == "index.downloading"
