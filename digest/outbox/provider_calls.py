"""Anymail's libraries, requests and boto3, build and sign a provider's requests. Our own client carries them."""

import os
from http.client import responses
from io import BytesIO
from typing import Any

from anymail.utils import get_anymail_setting
from django.conf import settings
from requests import Response
from requests.adapters import BaseAdapter
from urllib3 import HTTPResponse

from digest.sources.http_client import Call, Client, Reply


class Carrier(BaseAdapter):
    """Carries the requests of a provider's library over our own HTTP client.

    Neither library catches the client's CallError, so it reaches whoever sends the message.
    """

    def __init__(self) -> None:
        super().__init__()
        # Where each library lets the operator name an authority of their own.
        variable = "AWS_CA_BUNDLE" if settings.MAIL_PROVIDER == "amazon_ses" else "REQUESTS_CA_BUNDLE"
        self.client = Client(os.environ.get(variable, ""))

    def take_over(self, backend: Any) -> None:
        """Route the requests of a backend that has just been opened through our client."""
        if hasattr(backend, "session"):
            for scheme in ("http://", "https://"):
                backend.session.mount(scheme, self)
        else:
            backend.client.meta.events.register("before-send", self._send_for_amazon)

    def send(self, request: Any, *_: Any, **__: Any) -> Response:
        reply = self._carry(request)
        response = Response()
        response.request = request
        response.url = request.url
        response.status_code = reply.status
        response.reason = responses.get(reply.status, "")
        response.encoding = reply.charset or None
        response.raw = BytesIO(reply.body)
        return response

    def close(self) -> None:
        self.client.close()

    def _send_for_amazon(self, request: Any, **_: Any) -> Any:
        # Only Amazon needs it installed.
        from botocore.awsrequest import AWSResponse  # type: ignore[import-untyped]

        reply = self._carry(request)
        body = HTTPResponse(BytesIO(reply.body), preload_content=False)
        return AWSResponse(request.url, reply.status, reply.headers, body)

    def _carry(self, request: Any) -> Reply:
        seconds = get_anymail_setting("requests_timeout")
        headers = dict(request.headers)
        return self.client.send(
            Call(request.method, request.url, seconds, headers=headers, content=request.body, follows_redirects=True)
        )
