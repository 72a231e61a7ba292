"""A paper as arXiv shows it in HTML: its title, its licence and its first figure."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple
from urllib.parse import urldefrag, urljoin

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from digest.sources.characters import storable
from digest.sources.formulas import mathml_to_text, subscript, superscript
from digest.sources.http import Http, RefusedError, TemporaryError
from digest.sources.http_client import CallError, parse_url
from digest.sources.records import SourceError
from digest.text.words import stems_of

# As arXiv's robots.txt asks.
SECONDS_BETWEEN_REQUESTS = 15
MAX_PAGE_BYTES = 8_000_000
MAX_IMAGE_BYTES = 10_000_000
MAX_REDIRECTS = 2
# Each is a request, and more would be too small to read.
MAX_PANELS = 4
# A later figure is seldom about the paper as a whole.
FIGURES_CONSIDERED = 3
# The converter drops macros from a title, and adds marks to it.
SHARE_OF_TITLE = 0.6
LONGEST_TEXT = 5_000

_LICENCE = re.compile(r"License: CC (?:Zero|(BY|BY-SA) ([1-4]\.0))")
# "Figure 1:" or "Fig. S2", but neither a panel's "(a)" nor a table that was set as a figure.
_NUMBER = re.compile(r"(?!tab|alg|list|box|code)[^\W\d][^\d()]{0,20}\d", re.IGNORECASE)
_PICTURE = r"(?:figure|image|photo|photograph|picture|illustration|diagram|panel|plot|schematic)s?(?: is| are)?"
_TAKEN = (
    r"(?:adapted|adopted|modified|taken|borrowed|copied|sourced|excerpted)\b[^.;]{0,40}\b(?:from|after|according to)"
)
_CITATION = (
    r"[(\[]?(?:refs?\b|\[[1-9]|https?:|www\.|(?-i:[A-Z])[^\s.]+(?: (?:and|&) \S+)?(?: et al|(?:, | \()(?:19|20)\d\d))"
)
# Most of these words are everyday ones too, so they count only as a credit would use them.
_BORROWED = re.compile(
    rf"\b(?:reproduced|reprinted|redrawn)\b[^.;]{{0,40}}\b(?:from|after|permission)\b|\bfrom {_CITATION}|"
    rf"(?:^|[.;:)] |\(|\b{_PICTURE} ){_TAKEN}\b|"
    rf"\b(?:{_TAKEN}|{_PICTURE} (?:from|by)) (?:the )?(?:{_CITATION}|(?-i:[A-Z]))|"
    r"\bcourtesy\b|©|\bcopyright(?: ?[:(\d]| by\b| (?-i:[A-Z]))|\b(?:with|by) (?:\w+ ){0,2}permission\b|"
    r"\b(?:credits?|source) ?:(?!.*\btarget ?:)|\b(?:image|photo|figure) credit",
    re.IGNORECASE,
)
_SCRIPTS = {"sup": superscript, "sub": subscript}
_UNSEEN_TAGS = ("button", "script", "style")
_UNSEEN_CLASSES = {"ltx_note", "ltx_ERROR"}


class NotThereError(SourceError):
    """arXiv has nothing usable at the address. Asking again at once would not help."""


class Licence(NamedTuple):
    name: str
    url: str


PUBLIC_DOMAIN = Licence("CC0 1.0", "https://creativecommons.org/publicdomain/zero/1.0/")


@dataclass(frozen=True)
class PageFigure:
    caption: str
    # The addresses of its images, row by row as the page sets them.
    rows: list[list[str]]


@dataclass(frozen=True)
class PaperPage:
    url: str
    root: HtmlElement

    def has_title(self, title: str) -> bool:
        """Whether it is that paper. arXiv sometimes converts another file, such as a journal's instructions."""
        wanted = set(stems_of(title))
        titles = [*self.root.xpath("//head/title"), *self.root.find_class("ltx_title_document")]
        shown = (set(stems_of(_text_of(one))) for one in titles)
        return any(stems and len(wanted & stems) >= SHARE_OF_TITLE * len(wanted) for stems in shown)

    @property
    def open_licence(self) -> Licence | None:
        """Its licence, if that lets any site show a figure. References are read under any licence.

        arXiv's own licence does not let others pass a paper on. NonCommercial depends on who runs the site, which we
        cannot know. NoDerivatives would allow a change of size, but arXiv offers it only together with NonCommercial.
        """
        notices = self.root.xpath("//*[@id='license-tr'][not(ancestor::article)]")
        if not (found := notices and _LICENCE.fullmatch(_text_of(notices[0]))):
            return None
        kind, version = found.groups()
        if kind is None:
            return PUBLIC_DOMAIN
        return Licence(f"CC {kind} {version}", f"https://creativecommons.org/licenses/{kind.lower()}/{version}/")

    @property
    def first_figure(self) -> PageFigure | None:
        """The first numbered figure that is the authors' own, and can be shown whole."""
        numbered = (one for one in self.root.iter("figure") if "ltx_figure" in one.classes and _caption_tags(one))
        for figure in islice(numbered, FIGURES_CONSIDERED):
            if whole := self._whole(figure):
                return whole
        return None

    def _whole(self, figure: HtmlElement) -> PageFigure | None:
        tag, *others = _caption_tags(figure)
        # The number may be followed by its colon, or have it within.
        caption = _text_of(next(tag.iterancestors("figcaption")), without=(tag,)).lstrip(":.|–— ")
        captions = tuple(figure.iter("figcaption"))
        # Then it is partly a table, a listing or a drawing in the page itself, or the text labels its images.
        has_more_than_images = _text_of(figure, without=captions) or figure.xpath(".//svg[not(ancestor::figcaption)]")
        if others or has_more_than_images or not caption or any(map(_is_borrowed, captions)):
            return None
        rows = [[self._address_of(image) for image in row] for row in _rows_of_images(figure)]
        addresses = [address for row in rows for address in row]
        return PageFigure(caption, rows) if 0 < len(addresses) <= MAX_PANELS and all(addresses) else None

    def _address_of(self, image: HtmlElement) -> str:
        """Empty if it has none on the page's own host."""
        given = (image.get("src") or image.get("data") or "").strip()
        bases = [base.get("href", "") for base in self.root.xpath("//base[@href]")]
        base = _on_same_host(self.url, bases[0]) if bases else self.url.rstrip("/")
        return _on_same_host(base, given) if base and given else ""


def fetch_page(html_url: str, http: Http, arxiv_id: str) -> PaperPage:
    """Raises NotThereError if the paper has no HTML."""
    url, body = _download(f"{html_url.rstrip('/')}/{arxiv_id}", replace(http, max_bytes=MAX_PAGE_BYTES))
    return parse_page(url, body)


def parse_page(url: str, body: bytes) -> PaperPage:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    try:
        # Python mends a stray byte, which lxml would raise an error for each time that the text is read.
        return PaperPage(url, lxml.html.document_fromstring(body.decode(errors="replace").encode(), parser))
    except etree.LxmlError as error:
        raise NotThereError("the page is empty") from error


def fetch_image(url: str, http: Http) -> bytes:
    return _download(url, replace(http, max_bytes=MAX_IMAGE_BYTES))[1]


def _download(url: str, http: Http) -> tuple[str, bytes]:
    """The address that answered, and its body. Each redirect waits for a turn of its own."""
    http = replace(http, follows_redirects=False)
    for _ in range(MAX_REDIRECTS + 1):
        try:
            reply = http.get_reply(url, {}, lambda reply: reply)
        except RefusedError as error:
            if error.status in (404, 410):
                raise NotThereError(str(error)) from error
            raise
        except CallError as error:  # It is too large, or comes too slowly.
            raise NotThereError(str(error)) from error
        if reply.is_success:
            return url, reply.body
        if not (location := reply.headers.get("Location")):
            raise TemporaryError(f"HTTP {reply.status}")
        if not (url := _on_same_host(url, location)):
            raise NotThereError("it leads to another host")
    raise NotThereError(f"it was redirected more than {MAX_REDIRECTS} times")


def _on_same_host(base: str, address: str) -> str:
    """The address in full; empty if it is not on the base's host."""
    try:
        full = urldefrag(urljoin(base, address)).url
    except ValueError:
        return ""
    ours, theirs = parse_url(base), parse_url(full)
    return full if (ours.scheme, ours.userinfo, ours.netloc) == (theirs.scheme, theirs.userinfo, theirs.netloc) else ""


def _caption_tags(figure: HtmlElement) -> list[HtmlElement]:
    """The numbers of the figure's own captions. Two figures that stand side by side may share one element."""
    own = (one for one in figure.iter("figcaption") if next(one.iterancestors("figure")) is figure)
    return [tag for caption in own for tag in caption.find_class("ltx_tag")[:1] if _NUMBER.match(_text_of(tag))]


def _is_borrowed(caption: HtmlElement) -> bool:
    marked = deepcopy(caption)
    # A citation may be printed in any form, even as a bare number.
    for citation in marked.iter("cite"):
        citation.text = f" Ref {citation.text or ''}"
    return bool(_BORROWED.search(_text_of(marked, without=tuple(marked.find_class("ltx_tag")[:1]))))


def _rows_of_images(figure: HtmlElement) -> Iterator[list[HtmlElement]]:
    row: list[HtmlElement] = []
    for one in figure.xpath(".//*[not(ancestor::figcaption)]"):
        if one.tag in ("img", "object"):
            row.append(one)
        elif row and (one.tag in ("br", "tr") or "ltx_flex_break" in one.classes):
            yield row
            row = []
    if row:
        yield row


def _text_of(element: HtmlElement, without: tuple[HtmlElement, ...] = ()) -> str:
    return storable(" ".join("".join(_pieces_of(element, without))[:LONGEST_TEXT].split()))


def _pieces_of(element: HtmlElement, without: tuple[HtmlElement, ...]) -> Iterator[str]:
    if element.tag == "math":
        yield mathml_to_text(lxml.html.tostring(element, encoding="unicode", with_tail=False))
    elif not (element in without or element.tag in _UNSEEN_TAGS or _UNSEEN_CLASSES.intersection(element.classes)):
        pieces = [" " if element.tag == "br" else element.text or ""]
        for child in element:
            pieces += [*_pieces_of(child, without), child.tail or ""]
        yield _SCRIPTS.get(str(element.tag), str)("".join(pieces))
