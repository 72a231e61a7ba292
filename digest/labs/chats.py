"""The four chat services: which addresses may be posted to, and a list of papers as each wants it.

A title must stay text. So it goes into a field that has no markup where there is one, and is escaped elsewhere.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError

from digest.sources.http_client import parse_url

MAX_ADDRESS = 2_000
_OWN_HOSTS = {
    "Slack": r"hooks\.slack\.com",
    "Discord": r"(?:(?:ptb|canary)\.)?discord(?:app)?\.com",
    "Teams": r"[a-z0-9.-]+\.(?:logic\.azure\.com|environment\.api\.powerplatform\.com)",
}
_PATHS = {
    "Slack": r"/services/.",
    "Discord": r"/api/(?:v\d+/)?webhooks/.",
    "Mattermost": r".*/hooks/.",
    "Teams": r".*/workflows/.",
}
_MATTERMOST_MARKUP = re.compile(
    r"[\\`*_~|\[\]<>#$]"
    r"|&(?=#?\w+;)"  # an entity
    r"|:(?=\S)"  # an emoji, or an address
    r"|^[-+=]|^\d(?=\d*[.)] )"  # a list, or the line under a heading
)


@dataclass(frozen=True)
class Line:
    title: str
    link: str
    about: str


def service_of(address: str) -> tuple[str, str]:
    """The service's name and the host. Raises ValidationError, whose words do not quote the address."""
    url = parse_url(address if len(address) <= MAX_ADDRESS else "")
    host = url.netloc.decode()
    is_listed = url.scheme in ("http", "https") and host in settings.CHAT_HOSTS
    for service, path in _PATHS.items():
        is_own = url.scheme == "https" and service in _OWN_HOSTS and re.fullmatch(_OWN_HOSTS[service], host)
        if (is_own or is_listed) and not url.userinfo and re.match(path, url.path):
            return service, host
    raise ValidationError(
        "That is not the https address of a webhook at Slack, Discord or Teams. "
        "For Mattermost, or another host, ask this site's operator to list it in CHAT_HOSTS."
    )


def body_for(service: str, heading: str, lines: Sequence[Line]) -> dict[str, Any]:
    return _BODIES[service](_without_mentions(heading), [_safe_line(line) for line in lines])


def _safe_line(line: Line) -> Line:
    return Line(
        _without_mentions(line.title), line.link.replace("(", "%28").replace(")", "%29"), _without_mentions(line.about)
    )


def _without_mentions(text: str) -> str:
    return text.replace("@", "@\N{ZERO WIDTH SPACE}")


def _as_markdown(text: str) -> str:
    return re.sub(r"[\\`*_~|\[\]()<>#!:$&]", r"\\\g<0>", text)


def _as_entities(text: str) -> str:
    """The text with Mattermost's markup written as HTML entities, all of which it reads.

    A backslash would not do: Mattermost leaves it before some signs, and before any within an address.
    """
    return _MATTERMOST_MARKUP.sub(lambda sign: f"&#{ord(sign[0])};", text)


def _slack(heading: str, lines: Sequence[Line]) -> dict[str, Any]:
    def block(*elements: dict[str, Any]) -> dict[str, Any]:
        return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": list(elements)}]}

    papers = [
        block({"type": "link", "url": line.link, "text": line.title}, {"type": "text", "text": f"\n{line.about}"})
        for line in lines
    ]
    notification = heading.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    opening = block({"type": "text", "text": heading, "style": {"bold": True}})
    return {"text": notification, "mrkdwn": False, "unfurl_links": False, "blocks": [opening, *papers]}


def _discord(heading: str, lines: Sequence[Line]) -> dict[str, Any]:
    # Its limits are 256 characters for a title, and 6,000 over all embeds.
    embeds = [
        {
            "title": _as_markdown(line.title)[:256].rstrip("\\"),
            "url": line.link,
            "description": _as_markdown(line.about),
        }
        for line in lines
    ]
    return {"content": _as_markdown(heading), "embeds": embeds, "allowed_mentions": {"parse": []}}


def _mattermost(heading: str, lines: Sequence[Line]) -> dict[str, Any]:
    papers = [f"[{_as_entities(line.title)}]({line.link})\n{_as_entities(line.about)}" for line in lines]
    return {"text": "\n\n".join([f"**{_as_entities(heading)}**", *papers])}


def _teams(heading: str, lines: Sequence[Line]) -> dict[str, Any]:
    def block(text: str, **more: Any) -> dict[str, Any]:
        return {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text, **more}]}

    body = [block(heading, weight="Bolder")]
    for line in lines:
        # Teams does not always act on the selectAction of a TextRun.
        link = {"type": "Action.OpenUrl", "url": line.link}
        title = {"type": "Container", "items": [block(line.title, color="Accent")], "selectAction": link}
        body += [title, block(line.about)]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": body}
    return {
        "type": "message",
        "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}],
    }


_BODIES: dict[str, Callable[[str, Sequence[Line]], dict[str, Any]]] = {
    "Slack": _slack,
    "Discord": _discord,
    "Mattermost": _mattermost,
    "Teams": _teams,
}
