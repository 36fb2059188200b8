"""The HTTP server under the doubles of remote stores. A double is a function from a Request to a Reply."""

import contextlib
import http.server
import json
import socket
import threading
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote

PIECE = 1 << 16


@dataclass
class Reply(Exception):
    """Returned, or raised to refuse a request. A body that is a dict is sent as JSON."""

    status: int = 200
    body: bytes | dict = b""
    headers: dict = field(default_factory=dict)


class Request(http.server.BaseHTTPRequestHandler):
    """`route` is the decoded path and `query` the decoded parameters; `path` is both, as sent."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def answer(self):
        self.server.requests.append((self.server.server_port, self.command, self.path, self.headers))
        # Hadoop's client leaves UTF-8 unescaped, and http.server reads it as Latin-1.
        route, _, query = self.path.encode("latin-1").decode(errors="replace").partition("?")
        self.route, self.query = unquote(route), dict(parse_qsl(query, keep_blank_values=True))
        self.pieces = self.read_body()
        try:
            reply = self.server.double(self)
        except Reply as refusal:
            reply = refusal
        for _ in self.pieces:  # an unread body would be taken for the next request
            pass
        self.send(reply)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = do_PATCH = answer

    def read_body(self):
        """Yields it as it arrives, and raises ConnectionError if it is cut short."""
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            yield from self.read_exactly(int(self.headers.get("Content-Length", 0)))
            return
        while size := int(self.read_line().partition(b";")[0], 16):
            yield from self.read_exactly(size)
            self.read_line()
        while self.read_line():
            pass

    def read_exactly(self, size):
        while size:
            if not (piece := self.rfile.read1(min(size, PIECE))):
                raise ConnectionAbortedError
            size -= len(piece)
            yield piece

    def read_line(self):
        if not (line := self.rfile.readline()).endswith(b"\n"):
            raise ConnectionAbortedError
        return line.strip()

    def send(self, reply):
        body, headers = reply.body, {}
        if isinstance(body, dict):
            body = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()
            headers["Content-Type"] = "application/json"
        if reply.status != 204:
            headers["Content-Length"] = len(body)
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128
    daemon_threads = False  # so that closing waits until nothing more is written to the folder

    def __init__(self, double, requests):
        self.double, self.requests, self.connections = double, requests, set()
        super().__init__(("127.0.0.1", 0), Request)

    def process_request(self, connection, address):
        self.connections.add(connection)
        super().process_request(connection, address)

    def shutdown_request(self, connection):
        self.connections.discard(connection)
        super().shutdown_request(connection)

    def server_close(self):
        for connection in self.connections.copy():
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        super().server_close()


@contextlib.contextmanager
def serving(double, requests):
    """Yields the port. Each request is added to `requests` as (port, method, raw path, headers)."""
    with Server(double, requests) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def milliseconds(stat):
    return stat.st_mtime_ns // 1_000_000


def read_range(file, offset, length):
    with file.open("rb") as opened:
        opened.seek(offset)
        return opened.read(length)
