"""What can come between Flatbed and a server on loopback: a delay, a cut, or another server's replies."""

import contextlib
import http.server
import socket
import struct
import threading
import time

UP, DOWN, WRITE = "up", "down", "write"


class Cut(Exception):
    """Raised by a relay's action, it resets that connection."""


def cut():
    raise Cut


class Relay:
    """Passes TCP on to `port`. A request, the first bytes after a reply, waits `delay` seconds."""

    def __init__(self, port):
        self.delay, self.requests, self.has_acted = 0.0, 0, threading.Event()
        self._port, self._lock, self._trap = port, threading.Lock(), None
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def after(self, count, way, action):
        """Once, after `count` more bytes UP or DOWN, or at that WRITE request. Nothing passes meanwhile."""
        self.has_acted.clear()
        self._trap = [count, way, action]

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        with (
            client,
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", self._port)) as server,
        ):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            last_way = [DOWN]
            down = threading.Thread(target=self._pass, args=[server, client, DOWN, last_way], daemon=True)
            down.start()
            self._pass(client, server, UP, last_way)
            down.join()

    def _pass(self, source, sink, way, last_way):
        buffer = memoryview(bytearray(1 << 18))
        with contextlib.suppress(OSError, Cut):
            while size := source.recv_into(buffer):
                is_request, last_way[0] = (way, last_way[0]) == (UP, DOWN), way
                is_write = is_request and bytes(buffer[:4]) in (b"PUT ", b"POST", b"DELE")
                self._count({way: size, "request": is_request, WRITE: is_write})
                if is_request and self.delay:
                    time.sleep(self.delay)
                sink.sendall(buffer[:size])
            sink.shutdown(socket.SHUT_WR)
            return
        for end in (source, sink):
            with contextlib.suppress(OSError):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                end.shutdown(socket.SHUT_RDWR)

    def _count(self, passed):
        with self._lock:
            self.requests += passed["request"]
            if trap := self._trap:
                trap[0] -= passed.get(trap[1], 0)
                if trap[0] <= 0:
                    self._trap = None
                    try:
                        trap[2]()
                    finally:
                        self.has_acted.set()


def relay(port):
    return contextlib.closing(Relay(port))


@contextlib.contextmanager
def answering(answer, tls=None):
    """A server that gives each request the status, headers and body of `answer(request)`, and keeps it."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def reply(self):
            self.body, self.time = self.rfile.read(int(self.headers["Content-Length"] or 0)), time.monotonic()
            server.requests.append(self)
            status, headers, body = answer(self)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = reply

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
