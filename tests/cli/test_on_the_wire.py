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


def ask(answer, *, piece):
    """The answer is sent so many bytes at a time, and the connection is then closed."""

    def serve():
        with listener.accept()[0] as connection, connection.makefile("rb") as request:
            while request.readline().strip():
                pass
            for at in range(0, len(answer), piece):
                connection.sendall(answer[at : at + piece])

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        return Client(f"127.0.0.1:{listener.getsockname()[1]}", token="key").connection.get(object, "/anything")


@pytest.mark.parametrize("piece", [1, 1000])
@pytest.mark.parametrize(
    "answer",
    [SIZED, CHUNKED + b"0\r\n\r\n", b"HTTP/1.0 200 OK\r\n\r\n" + BODY, b"HTTP/1.1 103 Early Hints\r\n\r\n" + SIZED],
    ids=["sized", "chunked", "ended by closing", "after early hints"],
)
def test_each_framing_of_an_answer_reads_the_same(answer, piece):
    assert ask(answer, piece=piece) == ["缓存"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(b"", "closed"), (OK, "closed"), (SIZED[:-1], "closed"), (CHUNKED, "closed"), (b"SSH-2.0-x\r\n", "not HTTP")],
)
def test_an_answer_that_is_cut_short_or_foreign_is_named(answer, cause):
    with pytest.raises(Unreachable, match=cause):
        ask(answer, piece=1000)


def test_an_address_cannot_add_to_the_request():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(Unreachable, match="a space or a control character"):
            Client(f"{address}/a b").info()
        with pytest.raises(Invalid, match="not a server's address"):
            Client(f"name:secret@{address}")
