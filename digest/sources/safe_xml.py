"""XML from strangers: no entities, no network, and elements found by local name."""

import codecs
import re
from contextlib import suppress
from html import escape

from lxml import etree

from digest.sources.http import TemporaryError

Element = etree._Element
_STRAY_SIGN = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|$))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)|"
    r"""<(?![!?]|/?[^\W\d][\w:.-]*(?:\s+[\w:.-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'))*\s*/?>)""",
    re.DOTALL,
)
_DECLARATION = re.compile(r"""\A[\s\ufeff]*(?:<\?xml[^>]{0,200}>)?""")
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,100}encoding=["']([\w-]{1,30})""")
_NO_CHARACTER = re.compile(
    r"[\ufffe\uffff]|&#x(?:d[89a-f][\da-f]{2}|fff[ef]);|&#(?:5[56]\d{3}|57[0-3]\d\d|6553[45]);", re.I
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


def parse_sloppy_xml(body: bytes, charset: str = "") -> Element:
    """Parse XML that may be ill-formed, and return its root.

    Journals' feeds begin with blank lines, and hold HTML's entities, a bare & or <, or a stray byte.
    """
    with suppress(TemporaryError):
        return _parse(body)
    declared = _DECLARED_ENCODING.match(body)
    encoding = declared[1].decode() if declared else charset or "utf-8"
    try:
        # Python has it for the names of hosts, and takes quadratic time over anything longer.
        if codecs.lookup(encoding).name == "punycode":
            raise LookupError(encoding)
        text = body.decode(encoding, errors="replace")
    except (LookupError, UnicodeError) as error:
        raise TemporaryError(f"the reply is in an unknown encoding ({error})") from error
    text = _NO_CHARACTER.sub("", _DECLARATION.sub("", text))
    return _parse(_STRAY_SIGN.sub(lambda found: found[1] or escape(found[0]), text).encode(errors="replace"))


def _parse(body: bytes) -> Element:
    if b"\0" not in body[:4]:
        body = _CONTROL_CHARACTER.sub(b"", body)
    try:
        return etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True))
    except etree.XMLSyntaxError as error:
        raise TemporaryError(f"the reply is not well-formed XML ({error})") from error


def local_name(element: Element) -> str:
    return etree.QName(element).localname


def text_of(element: Element, *path: str) -> str:
    return (element.findtext("/".join(f"{{*}}{name}" for name in path)) or "").strip()
