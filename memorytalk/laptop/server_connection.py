"""Open a hook's connection to a remote server in background threads, while the hook prepares its request."""

import socket
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from http.client import HTTPResponse

T = TypeVar("T")


class ServerConnection:
    def __init__(self, server: str, deadline: float) -> None:
        self._url = urlsplit(server)
        self._deadline = deadline
        self._began_at = time.time()
        self._is_secure = self._url.scheme == "https"
        self._tcp_task = _Task(self._connect, deadline)
        self._last_task = self._tcp_task  # Its result is the socket to use.
        if self._is_secure:
            import ssl  # It is slow to load, so it is imported while the TCP connection opens.

            def secure() -> socket.socket:
                context = ssl.create_default_context()
                return context.wrap_socket(self._tcp_task.result(), server_hostname=self._url.hostname)

            self._last_task = _Task(secure, deadline)

    def post(self, path: str, body: bytes, headers: dict[str, str]) -> "HTTPResponse":
        from http.client import HTTPConnection

        connection = HTTPConnection(self._url.netloc)
        connection.sock = self._last_task.result()
        # Tell the server how many seconds it has to answer. That is the time until the deadline, less the network's
        # round trip, which is assumed to take no longer than connecting did.
        seconds_left = self._deadline - time.time() - (self._last_task.ended_at - self._began_at)
        headers = {**headers, "X-Memory-Talk-Patience": f"{seconds_left:.3f}"}
        connection.request("POST", self._url.path + path, body, headers)
        return connection.getresponse()

    def _connect(self) -> socket.socket:
        tcp_socket = socket.create_connection((self._url.hostname, self._url.port or (443 if self._is_secure else 80)))
        # Turn off Nagle's algorithm, which would hold the body back until the headers had been acknowledged.
        tcp_socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return tcp_socket


class _Task(Generic[T]):
    """A task runs a job in a thread, like a future with a deadline.

    `concurrent.futures` is not used, because importing it would delay the connection by milliseconds.
    """

    def __init__(self, job: Callable[[], T], deadline: float) -> None:
        self._deadline = deadline
        self.ended_at = deadline
        self._outcome: T | Exception = TimeoutError()  # This remains if the job does not end in time.
        self._thread = threading.Thread(target=self._run, args=[job], daemon=True)
        self._thread.start()

    def result(self) -> T:
        self._thread.join(self._deadline - time.time())
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def _run(self, job: Callable[[], T]) -> None:
        try:
            self._outcome = job()
        except (OSError, ValueError) as error:
            self._outcome = error
        self.ended_at = time.time()
