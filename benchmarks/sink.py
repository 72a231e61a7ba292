"""An SMTP server on loopback that counts what it takes. It does so little that the sender is what gets measured."""

import socket
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from typing import Self

# Instead of a reply: close the connection. After the body, the message counts as taken all the same.
DROP = "drop"
OK = "250 OK"

# Given "MAIL", "RCPT" or "BODY" and the address, it returns the reply.
Answer = Callable[[str, str], str]


class Sink(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Session)
        self.port = self.server_address[1]
        self.answer: Answer = lambda step, address: OK
        self.taken: list[str] = []
        self.latest = b""

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def copies(self) -> Counter[str]:
        return Counter(self.taken)


class _Session(BaseRequestHandler):
    server: Sink

    def handle(self) -> None:
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.unread = self.unsent = b""
        self.has_sender = False
        self.recipient = ""
        with suppress(OSError):
            reply = "220 sink"
            while reply != DROP:
                self.unsent += f"{reply}\r\n".encode()
                reply = self._body() if reply.startswith("354") else self._command(self._until(b"\r\n").decode())

    def _until(self, ending: bytes) -> bytes:
        while (end := self.unread.find(ending)) < 0:
            if self.unsent:
                self.request.sendall(self.unsent)
                self.unsent = b""
            if not (more := self.request.recv(1 << 17)):
                raise ConnectionError
            self.unread += more
        found = self.unread[:end]
        self.unread = self.unread[end + len(ending) :]
        return found

    def _command(self, line: str) -> str:
        verb = line[:4].upper()
        address = line.partition("<")[2].partition(">")[0]
        if verb == "MAIL":
            reply = self.server.answer(verb, address)
            self.has_sender = reply == OK
            self.recipient = ""
        elif verb == "RCPT":
            reply = self.server.answer(verb, address) if self.has_sender else "503 5.5.1 No sender"
            self.recipient = address if reply == OK else ""
        elif verb == "DATA":
            reply = "354 Go on" if self.recipient else "554 5.5.1 No recipient"
        else:
            reply = {"EHLO": "250-sink\r\n250-8BITMIME\r\n250 PIPELINING", "QUIT": "221 Bye"}.get(verb, OK)
        return reply

    def _body(self) -> str:
        message = self._until(b"\r\n.\r\n")
        reply = self.server.answer("BODY", self.recipient)
        if reply in (OK, DROP):
            self.server.taken.append(self.recipient)
            self.server.latest = message
        return reply
