"""A server on loopback that sends whatever bytes a test gives it, at the test's own pace."""

import threading
import time
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


def dripping(start):
    yield start
    while True:
        time.sleep(0.02)
        yield b"x"


def flooding(start):
    yield start
    while True:
        yield b"x" * 65_536


@contextmanager
def raw_server(pieces, tls=None):
    """Each connection is answered with `pieces()`. `hung_up` is set once a client has left in the middle."""

    class Handler(BaseRequestHandler):
        def handle(self):
            with suppress(OSError), tls.wrap_socket(self.request, server_side=True) if tls else self.request as line:
                if request := line.recv(65_536):
                    server.requests.append(request)
                    for piece in pieces():
                        line.sendall(piece)
                    return
            server.hung_up.set()

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_address[1]}"
        server.requests = []
        server.hung_up = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
