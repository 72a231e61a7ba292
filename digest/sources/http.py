"""Polite, bounded HTTP: time-outs, a size limit, and back-off that listens to the server."""

import json
import re
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from typing import TypeVar

import httpx
import tenacity

from digest.sources.records import SourceError

USER_AGENT = "inbox-papers/0.1 (self-hosted paper alerts)"
ATTEMPTS = 5
MAX_REPLY_BYTES = 50_000_000
# Hugging Face's quota renews every five minutes. A longer wait is left to the next fetch.
MAX_WAIT_SECONDS = 310

Parsed = TypeVar("Parsed")


class TemporaryError(SourceError):
    """Worth another try: an outage, a rate limit, or a body that is not what was asked for."""


class RefusedError(SourceError):
    """The server understood and said no."""

    def __init__(self, status: int, body: bytes) -> None:
        self.status = status
        self.body = body.decode(errors="replace")
        # A page meant for a browser says no more than its status does.
        is_page = self.body.lstrip("\ufeff \t\r\n").startswith("<")
        words = "" if is_page else " ".join(self.body[:200].split())
        super().__init__(f"HTTP {status}: {words or httpx.codes.get_reason_phrase(status)}")


@dataclass(frozen=True)
class Reply:
    body: bytes
    headers: Mapping[str, str]
    charset: str


@dataclass
class Http:
    # Entered around every attempt; it blocks until a request is allowed.
    wait_turn: Callable[[], AbstractContextManager[None]] = nullcontext
    sleep: Callable[[float], None] = time.sleep
    timeout: float = 60
    attempts: int = ATTEMPTS
    longest_wait: float = MAX_WAIT_SECONDS
    max_bytes: int | None = None
    # With these the server says "not now".
    busy_statuses: tuple[int, ...] = (408, 429)
    # They may hold a key, which must not show in a traceback.
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    def get(self, url: str, params: Mapping[str, str | int], parse: Callable[[bytes], Parsed]) -> Parsed:
        """Parsing is part of the attempt, since outage pages also arrive as HTTP 200."""
        return self.get_reply(url, params, lambda reply: parse(reply.body))

    def get_reply(self, url: str, params: Mapping[str, str | int], parse: Callable[[Reply], Parsed]) -> Parsed:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(self._is_worth_retrying),
            stop=tenacity.stop_after_attempt(self.attempts),
            wait=_back_off,
            sleep=self.sleep,
            reraise=True,
        )
        return retrying(lambda: parse(self._download(url, params)))

    def _is_worth_retrying(self, error: BaseException) -> bool:
        return isinstance(error, TemporaryError) and error.retry_after <= self.longest_wait

    def _download(self, url: str, params: Mapping[str, str | int]) -> Reply:
        try:
            with (
                self.wait_turn(),
                httpx.stream(
                    "GET",
                    url,
                    # Even empty ones would replace the query that a feed's address has.
                    params=params or None,
                    headers={
                        "User-Agent": USER_AGENT,
                        "Accept": "application/json, application/xml, */*",
                        **self.headers,
                    },
                    timeout=httpx.Timeout(self.timeout, connect=min(10, self.timeout)),
                    follow_redirects=True,
                ) as response,
            ):
                if response.status_code in self.busy_statuses or response.is_server_error:
                    raise TemporaryError(f"HTTP {response.status_code}", _requested_wait(response.headers))
                body = _read_bounded(response, self.max_bytes or MAX_REPLY_BYTES, 5 * self.timeout)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
            raise SourceError(f"{url} is not an http or https address") from error
        except httpx.HTTPError as error:
            raise TemporaryError(f"no answer from {url} ({str(error) or type(error).__name__})") from error
        if not response.is_success:
            raise RefusedError(response.status_code, body)
        return Reply(body, response.headers, response.charset_encoding or "")


def read_json(body: bytes, kind: type[Parsed]) -> Parsed:
    """`kind` is what the whole must be: a dict or a list."""
    try:
        found = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise TemporaryError("the reply is not JSON") from error
    if not isinstance(found, kind):
        raise TemporaryError("the reply is not what was asked for")
    return found


def _read_bounded(response: httpx.Response, max_bytes: int, seconds: float) -> bytes:
    deadline = time.monotonic() + seconds
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > max_bytes:
            raise SourceError(f"the reply is larger than {max_bytes // 1_000_000} MB")
        if time.monotonic() > deadline:
            raise SourceError(f"the reply took more than {seconds:.0f} seconds")
    return bytes(body)


def _requested_wait(headers: httpx.Headers) -> float:
    if spent_quota := re.search(r"\br=0;\s*t=(\d{1,9})", headers.get("RateLimit", "")):
        return int(spent_quota[1]) + 1
    retry_after = headers.get("Retry-After", "")
    if re.fullmatch(r"[0-9]{1,9}", retry_after):
        return int(retry_after)
    if moment := parsedate_tz(retry_after):
        return max(0, mktime_tz(moment) - time.time())
    return 0


def _back_off(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    requested = error.retry_after if isinstance(error, SourceError) else 0
    return max(requested, 2.0 ** (state.attempt_number - 1))
