"""XML from strangers: no entities, no network, and elements found by local name."""

from lxml import etree

from digest.sources.http import TemporaryError

Element = etree._Element


def parse_xml(body: bytes, root_name: str) -> Element:
    try:
        root = etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise TemporaryError(f"the reply is not well-formed XML ({error})") from error
    if etree.QName(root).localname != root_name:
        raise TemporaryError(f"the reply is not an {root_name} document")
    return root


def text_of(element: Element, *path: str) -> str:
    return (element.findtext("/".join(f"{{*}}{name}" for name in path)) or "").strip()
