import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.messages += [body["message"]] * (self.server.status == 200)
        self.send_response(self.server.status)
        self.send_header("Content-Length", "0")
        self.end_headers()


class Webhook(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.status, self.messages = f"http://127.0.0.1:{self.server_port}/s3cret-path", 200, []
        threading.Thread(target=self.serve_forever, daemon=True).start()
