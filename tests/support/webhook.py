import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, body))
        self.server.messages += [body.get("message")] * (self.server.status == 200)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(answer := json.dumps(self.server.answer).encode())))
        self.end_headers()
        self.wfile.write(answer)


class Webhook(ThreadingHTTPServer):
    """`messages` has the text of each post that it accepted, and `requests` the path and body of every post."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url, self.status, self.answer = f"{self.origin}/s3cret-path", 200, {}
        self.messages, self.requests = [], []
        threading.Thread(target=self.serve_forever, daemon=True).start()
