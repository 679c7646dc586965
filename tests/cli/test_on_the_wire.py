"""The client against answers as proxies, and strangers, really send them."""

import socket
import threading

import pytest

from memorytalk import Client
from memorytalk.errors import Invalid, Unreachable

BODY = '{"data": ["缓存"], "message": "ok"}'.encode()
OK = b"HTTP/1.1 200 OK\r\n"
SIZED = OK + b"content-LENGTH: %d\r\n\r\n%s" % (len(BODY), BODY)
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\nc\r\n%s\r\n%x\r\n%s\r\n" % (BODY[:12], len(BODY) - 12, BODY[12:])


def ask(answer):
    def serve():
        with listener.accept()[0] as connection, connection.makefile("rb") as request:
            while request.readline().strip():
                pass
            connection.sendall(answer)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        return Client(f"127.0.0.1:{listener.getsockname()[1]}", token="key").connection.get(object, "/anything")


@pytest.mark.parametrize("answer", [b"", OK, SIZED[:-1], CHUNKED, b"SSH-2.0-x\r\n"])
def test_an_answer_that_is_cut_short_or_foreign_is_an_error(answer):
    assert ask(SIZED) == ["缓存"]
    with pytest.raises(Unreachable, match=r"127\.0\.0\.1"):
        ask(answer)


def test_an_address_cannot_add_to_the_request():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(Unreachable, match="control characters"):
            Client(f"{address}/a b").info()
        with pytest.raises(Invalid, match="not a server's address"):
            Client(f"name:secret@{address}")
