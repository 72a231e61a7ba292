"""The one HTTP client. A call ends by its deadline and holds no more than its cap, whatever the other side does.

httpx times each read and not the whole, and unpacks without a limit. So a call runs in a thread of its own, whose
socket is cut at the deadline, and bodies are unpacked here.
"""

import re
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import wait
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from io import BytesIO
from typing import Any

import httpx

from digest.plumbing.side_threads import start_aside
from digest.sources.records import SourceError
from digest.version import VERSION

USER_AGENT = f"inbox-papers/{VERSION} (self-hosted paper alerts)"
SECONDS_TO_CONNECT = 10
MAX_REDIRECTS = 20
MAX_PACKINGS = 3
_PIECE = 65_536
_PACKINGS = ("gzip", "x-gzip", "deflate")
# Servers also put words such as "UTF-8" into Content-Encoding, which mean nothing there.
_PACKINGS_NOT_ASKED_FOR = ("br", "zstd", "compress", "x-compress")


class CallError(SourceError):
    """The call gave no reply that can be read."""

    # False only if the server cannot have got the request.
    was_sent = True


class NoAnswerError(CallError):
    """The server could not be reached, hung up or fell silent."""


@dataclass(frozen=True)
class Call:
    method: str
    url: str = field(repr=False)
    # For all of it: looking up the name, connecting, every redirect and the last byte.
    seconds: float
    # For the body, both as it is sent and as it is unpacked. The body of a redirect is never read.
    max_bytes: int = 1_000_000
    # They are added to the query that the address has.
    params: Mapping[str, Any] = field(default_factory=dict, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    json: object = field(default=None, repr=False)
    content: bytes | str | None = field(default=None, repr=False)
    follows_redirects: bool = False
    seconds_of_silence: float | None = None
    # By the status. Where that says it all, a slow or broken body cannot spoil the answer.
    needs_body: Callable[[int], bool] = lambda status: True


@dataclass(frozen=True)
class Reply:
    body: bytes
    headers: Mapping[str, str]
    charset: str
    status: int = 200

    @property
    def is_success(self) -> bool:
        return self.status // 100 == 2

    @property
    def requested_wait(self) -> float:
        """The seconds that the server asks us to wait; 0 if it names none."""
        if spent_quota := re.search(r"\br=0;\s*t=(\d{1,9})", self.headers.get("RateLimit", "")):
            return int(spent_quota[1]) + 1
        with suppress(ValueError, OverflowError):
            if moment := parsedate_tz(self.headers.get("Retry-After", "")):
                return max(0, mktime_tz(moment) - time.time())
        # Backoff is Zotero's, and also comes with a good reply.
        return max(self.seconds_in("Retry-After"), self.seconds_in("Backoff"))

    def seconds_in(self, header: str) -> float:
        text = self.headers.get(header, "")
        return float(text) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text) else 0


class Client:
    """An HTTP client that keeps its connection from one call to the next, and makes one call at a time."""

    def __init__(self, authorities: str = "") -> None:
        """`authorities` is a file of the certificates to trust, in place of the usual ones."""
        self._authorities = authorities
        self._idle: _Connection | None = None

    def send(self, call: Call) -> Reply:
        """Make the call and return its reply. Raises CallError."""
        connection = self._idle or _Connection(self._authorities)
        self._idle = None
        connection.has_sent = False
        exchange = start_aside(lambda: connection.exchange(call))
        try:
            if not wait([exchange], call.seconds).done:
                raise CallError(f"the reply took too long, and was given up after {call.seconds:.0f} seconds")
            reply = exchange.result()
        except BaseException as error:
            connection.cut()
            # Not sooner, since a descriptor that is closed under a thread may be given to another socket.
            exchange.add_done_callback(lambda _: connection.close())
            if isinstance(error, CallError):
                error.was_sent = connection.has_sent
            raise
        self._idle = connection
        return reply

    def close(self) -> None:
        if self._idle:
            self._idle.close()
        self._idle = None


def send(call: Call) -> Reply:
    """Make one call on a connection of its own. Raises CallError."""
    with closing(Client()) as client:
        return client.send(call)


def parse_url(text: str) -> httpx.URL:
    """The URL as a call would understand it; empty if it would not."""
    try:
        return httpx.URL(text)
    except (httpx.InvalidURL, ValueError):
        return httpx.URL()


@cache
def _usual_authorities() -> ssl.SSLContext:
    """Reading their certificates takes longer than most calls."""
    return httpx.create_ssl_context()


class _Connection:
    def __init__(self, authorities: str) -> None:
        self._client = httpx.Client(
            headers={"User-Agent": USER_AGENT},
            verify=ssl.create_default_context(cafile=authorities) if authorities else _usual_authorities(),
            # So the socket that was opened last is the one in use.
            limits=httpx.Limits(max_connections=1),
        )
        self._socket: socket.socket | None = None
        self._lock = threading.Lock()
        self._is_cut = False
        self.has_sent = False

    def exchange(self, call: Call) -> Reply:
        try:
            return self._follow(self._request(call), call)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError, OverflowError) as error:
            raise CallError(f"{call.url} is not an http or https address, or leads to none") from error
        except (httpx.HTTPError, OSError, zlib.error) as error:
            raise NoAnswerError(str(error) or type(error).__name__) from error

    def cut(self) -> None:
        """Break the connection off: from now on nothing is sent, and a read that waits ends."""
        with self._lock, suppress(OSError):
            self._is_cut = True
            if self._socket:
                # Not a TLS socket's own method, which would take its encryption off first.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def close(self) -> None:
        self._client.close()

    def _request(self, call: Call) -> httpx.Request:
        url = httpx.URL(call.url)
        silence = call.seconds_of_silence or call.seconds
        request = self._client.build_request(
            call.method,
            url.copy_merge_params(call.params) if call.params else url,
            headers=call.headers,
            json=call.json,
            content=call.content,
            timeout=httpx.Timeout(silence, connect=min(SECONDS_TO_CONNECT, silence)),
            extensions={"trace": self._note},
        )
        request.headers["Accept-Encoding"] = "gzip"
        return request

    def _follow(self, request: httpx.Request, call: Call) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            with closing(self._client.send(request, stream=True)) as response:
                if not (call.follows_redirects and response.next_request):
                    is_needed = call.needs_body(response.status_code) and not response.next_request
                    body = _read_body(response, call.max_bytes) if is_needed else b""
                    return Reply(body, response.headers, response.charset_encoding or "", response.status_code)
                request = response.next_request
        raise CallError(f"it was redirected more than {MAX_REDIRECTS} times")

    def _note(self, event: str, about: dict[str, Any]) -> None:
        """Note which socket is in use and whether the request has left. httpx calls this before and after each step."""
        with self._lock:
            if event.endswith(("connect_tcp.complete", "start_tls.complete")):
                self._socket = about["return_value"].get_extra_info("socket")
            elif event.endswith("send_request_headers.started"):
                if self._is_cut:
                    raise TimeoutError
                # That one goes only as far as a proxy.
                self.has_sent |= about["request"].method != b"CONNECT"


def _read_body(response: httpx.Response, max_bytes: int) -> bytes:
    labels = [label.lower() for label in response.headers.get_list("Content-Encoding", split_commas=True)]
    if unknown := [label for label in labels if label in _PACKINGS_NOT_ASKED_FOR]:
        raise CallError(f"the reply is packed with {unknown[0]}, which was not asked for")
    if (packings := sum(label in _PACKINGS for label in labels)) > MAX_PACKINGS:
        raise CallError(f"the reply is packed more than {MAX_PACKINGS} times")
    pieces = _capped(response.iter_raw(), max_bytes)
    for _ in range(packings):
        pieces = _capped(_unpacked(pieces), max_bytes)
    with BytesIO() as body:
        body.writelines(pieces)
        return body.getvalue()


def _capped(pieces: Iterator[bytes], max_bytes: int) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > max_bytes:
            raise CallError(f"the reply is larger than {max_bytes / 1_000_000:g} MB")
        yield piece


def _unpacked(pieces: Iterator[bytes]) -> Iterator[bytes]:
    # With 32 added, zlib tells gzip from deflate by itself.
    unpacker = zlib.decompressobj(zlib.MAX_WBITS + 32)
    for packed in pieces:
        while not unpacker.eof and (piece := unpacker.decompress(packed, _PIECE)):
            yield piece
            packed = unpacker.unconsumed_tail
