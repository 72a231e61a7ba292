"""XML from strangers: no entities, no network, and elements found by local name."""

import re
from contextlib import suppress

from lxml import etree

from digest.sources.http import TemporaryError

Element = etree._Element
_STRAY_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|$))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)", re.DOTALL
)
# XML forbids them, whether as they are or by number. In UTF-16 those bytes are parts of other characters.
_CONTROL_CHARACTER = re.compile(
    rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#0*(?:[0-8]|1[124-9]|2\d|3[01]);|&#x0*(?:[0-8bcef]|1[\da-f]);", re.IGNORECASE
)


def parse_xml(body: bytes, root_name: str) -> Element:
    root = _parse(body)
    if local_name(root) != root_name:
        raise TemporaryError(f"the reply is not an {root_name} document")
    return root


def parse_sloppy_xml(body: bytes) -> Element:
    """Journals' feeds begin with blank lines, and use HTML's entities and bare ampersands."""
    with suppress(TemporaryError):
        return _parse(body)
    return _parse(_STRAY_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body.lstrip()))


def _parse(body: bytes) -> Element:
    if b"\0" not in body[:4]:
        body = _CONTROL_CHARACTER.sub(b"", body)
    try:
        return etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise TemporaryError(f"the reply is not well-formed XML ({error})") from error


def local_name(element: Element) -> str:
    return etree.QName(element).localname


def text_of(element: Element, *path: str) -> str:
    return (element.findtext("/".join(f"{{*}}{name}" for name in path)) or "").strip()
