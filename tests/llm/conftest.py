import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memorytalk.base.settings import Settings


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.headers.append(str(self.headers))
        step = self.server.steps.pop(0) if len(self.server.steps) > 1 else self.server.steps[0]
        if step.get("hang"):
            self.server.closing.wait()
        status = step.get("status", 200)
        body = self.reply(step) if status == 200 else {"error": {"message": step.get("text", "No.")}}
        data = step.get("raw", json.dumps(body)).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("Retry-After", step.get("wait", "0.01"))
            self.end_headers()
            self.wfile.write(data)

    def reply(self, step):
        text, stop = json.dumps(step["json"]) if "json" in step else step.get("text", ""), step.get("stop")
        if self.path == "/v1/messages":
            usage = {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 20}
            return {"content": [{"type": "text", "text": text}], "stop_reason": stop or "end_turn", "usage": usage}
        finish = {"max_tokens": "length", "refusal": "content_filter", None: "stop"}[stop]
        return {"choices": [{"message": {"content": text}, "finish_reason": finish}], "usage": {"total_tokens": 120}}


class Endpoint(ThreadingHTTPServer):
    """Both APIs, without streaming. It takes its steps in order, and repeats the last."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.steps, self.bodies, self.headers, self.closing = [], [], [], threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def settings(self, provider, *steps, **more):
        self.steps = list(steps)
        values = {"PROVIDER": provider, "BASE_URL": f"http://127.0.0.1:{self.server_port}/v1", **more}
        return Settings({f"MEMORY_TALK_LLM_{name}": value for name, value in values.items()})


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        yield server
        server.closing.set()
        server.shutdown()
