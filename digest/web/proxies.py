"""Who a request is from, and how it came. Only TRUSTED_PROXIES are believed about either.

django-ipware would not save this code. It looks for trusted proxies inside X-Forwarded-For, which any visitor can
write, so we would still have to check who connected.
"""

import re
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from django.conf import settings
from django.http import HttpRequest


def client_of(request: HttpRequest) -> str:
    """The client's address: the nearest one that is not one of our proxies. One IPv6 client has a whole /64."""
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    client = _parse(request.META.get("REMOTE_ADDR", ""))
    while forwarded and _is_proxy(client):
        # What stands before an entry that cannot be read may be the visitor's own invention.
        if (named := _parse(forwarded.pop())) is None:
            break
        client = named
    return str(ip_network((client, 64), strict=False) if isinstance(client, IPv6Address) else client)


def untrusted_proxy_of(request: HttpRequest) -> str:
    """The address of the proxy that passed the request on, if TRUSTED_PROXIES leaves it out; otherwise empty."""
    peer = _parse(request.META.get("REMOTE_ADDR", ""))
    return str(peer) if peer and "X-Forwarded-For" in request.headers and not _is_proxy(peer) else ""


def came_unencrypted(request: HttpRequest) -> bool:
    scheme = request.headers.get("X-Forwarded-Proto", "").partition(",")[0].strip().lower()
    return scheme == "http" and _is_proxy(_parse(request.META.get("REMOTE_ADDR", "")))


def _is_proxy(address: IPv4Address | IPv6Address | None) -> bool:
    return address is not None and any(address in network for network in settings.TRUSTED_PROXIES)


def _parse(text: str) -> IPv4Address | IPv6Address | None:
    try:
        # Some proxies add the port.
        address = ip_address(re.sub(r"^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$", r"\1\2", text.strip()))
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
