"""Made-up items in the shapes that publishers give them."""

from datetime import date
from html import escape

import pytest

from digest.sources.authors import split_authors
from digest.sources.biorxiv_text import plain_abstract
from digest.sources.feeds import Feed, parse_feed
from digest.sources.html_to_text import line_of
from digest.sources.http import Http
from digest.sources.remarks import is_front_matter
from tests.support.web_server import Reply

ABSTRACT = "We tie knots in wet rope. They hold."
BOTH = ("Jo Doe", "Wei Li")


def feed(*items, title="Knots"):
    numbered = (f"<item><link>https://example.org/{n}</link>{item}</item>" for n, item in enumerate(items))
    return f"<rss><channel><title>{title}</title>{''.join(numbered)}</channel></rss>"


def item(**fields):
    return "".join(f"<{name}>{escape(text)}</{name}>" for name, text in ({"title": "On Knots"} | fields).items())


PUBLISHERS = {
    "Wiley": (
        item(encoded=f'<img src="a"/><p>A teaser.</p>\n<br/>\n<p>{ABSTRACT}</p>', description=f"A teaser. {ABSTRACT}"),
        ABSTRACT,
        (),
    ),
    "Wiley, headed": (
        item(encoded=f'<img src="a"/><p>A teaser.</p><br/><h2>ABSTRACT</h2><p>{ABSTRACT}</p>'),
        ABSTRACT,
        (),
    ),
    "Wiley, plain": (item(description=f"A teaser.\n\nABSTRACT\n{ABSTRACT}"), ABSTRACT, ()),
    "IEEE": (item(description="null", authors="Jo Doe;Wei Li;"), "", BOTH),
    "Taylor & Francis": (
        item(
            description="Volume 3, Issue 2, May 2026, Page 1-9<br/>. <br/>",
            creator="Jo Doe Wei Li a Department of Rope, Oslo, Norwayb Knot Works, Lima, Peru",
        ),
        "",
        (),
    ),
    "Taylor & Francis, no address": (item(creator="Jo Doe Wei Li", identifier="doi:10.1080/1.2"), "", ()),
    "PLOS": (item(description=f"<p>by Jo Doe, Wei Li</p>\n\n{ABSTRACT}"), ABSTRACT, BOTH),
    "APS": (
        item(
            description=f"Author(s): Jo Doe and Wei Li<br/><p>{ABSTRACT}</p>"
            "[Phys. Rev. K 7, 01] Published Fri May 01, 2026"
        ),
        ABSTRACT,
        BOTH,
    ),
    "ACL Anthology": (item(description="Jo Doe and Wei Li in Proceedings of the Workshop on Knots"), "", BOTH),
    "Pensoft": (
        item(description=f"<p>Knots 9: 1-20</p><p>Authors: Jo Doe, Wei Li</p><p>Abstract: {ABSTRACT}</p>"),
        ABSTRACT,
        BOTH,
    ),
    "only the authors": (item(description="Jo Doe", creator="Jo Doe"), "", ("Jo Doe",)),
    "one name": (item(creator="de la Doe, Jo Ann"), "", ("Jo Ann de la Doe",)),
    "no authors": (item(description="By tying knots, we hold rope."), "By tying knots, we hold rope.", ()),
}


@pytest.mark.parametrize("publisher", PUBLISHERS)
def test_the_right_abstract_and_authors_or_none(publisher):
    fields, abstract, authors = PUBLISHERS[publisher]
    [record] = parse_feed(feed(fields).encode()).records
    assert (record.abstract, record.authors) == (abstract, authors)


@pytest.mark.parametrize("title", ["Knots - new TOC", "tandf: Knots: Table of Contents", "Recent Articles in Knots"])
def test_a_journals_name_is_without_the_feeds_own_words(title):
    assert parse_feed(feed(item(), title=title).encode()).records[0].publication.venue == "Knots"


def test_news_and_covers_are_no_papers():
    items = [item(doi="10.1038/d41586-026-1"), item(section="Inside Front Cover"), item(doi="10.1038/s41586-026-1")]
    assert [record.is_front_matter for record in parse_feed(feed(*items).encode()).records] == [True, True, False]
    assert is_front_matter("On Knots (Adv. Knots 12/2026)")
    assert is_front_matter("Why knots hold", "10.1038/d41586-026-1")


@pytest.mark.parametrize("bad", [b"\x0c", b"\xff", b"\xef\xbf\xbe", b"&#xD800;", b"p<0.05", b"n<k and", b"R&D"])
def test_one_bad_character_costs_nothing(bad):
    body = feed(item(description="Before HERE after"), item(title="Zoë")).encode().replace(b"HERE", bad)
    first, second = parse_feed(body).records
    assert (first.abstract[:6], first.abstract[-5:], second.title) == ("Before", "after", "Zoë")


def test_the_encoding_may_be_named_by_the_server_alone(source_server):
    body = feed(item(title="Nœuds à Brest")).encode("cp1252")
    source_server.answer = lambda _: Reply(body, headers={"Content-Type": "text/xml; charset=windows-1252"})
    [page] = Feed(source_server.url, Http()).pages(date.min, None, {})
    assert page.records[0].title == "Nœuds à Brest"


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        ("<msup><mn>10</mn><mrow><mo>&minus;</mo><mn>3</mn></mrow></msup>", "10⁻³"),
        ("<mtext>spin-</mtext><mfrac><mn>3</mn><mn>2</mn></mfrac>", "spin-3/2"),
        ("<mfrac><mn>1</mn><mn>2</mn></mfrac><mi>k</mi><mo>&lt;</mo><msqrt><mi>n</mi></msqrt>", "(1/2)k<√n"),
        ("<msqrt><mi>k</mi></msqrt><mi>d</mi><msup><mn>2</mn><mi>k</mi></msup><mi>d</mi>", "(√k)d2^k d"),
        ("<mover><mi>O</mi><mo>˜</mo></mover>", "Õ"),
        ("<mmultiscripts><mi>He</mi><mprescripts/><none/><mn>3</mn></mmultiscripts>", "³He"),
        ("<semantics><msub><mi>T</mi><mi>c</mi></msub><annotation>T_c</annotation></semantics>", "T_c"),
    ],
)
def test_mathml_keeps_its_meaning(formula, text):
    assert line_of(f"At <math>{formula}</math> now") == f"At {text} now"
    prefixed = f"<math>{formula}</math>".replace("</", "<\0").replace("<", "<mml:").replace("mml:\0", "/mml:")
    assert line_of(prefixed) == text


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (
            "ImportanceKnots slip.\n\nMain Outcomes and Measures12 held.",
            "Importance: Knots slip. Main Outcomes and Measures: 12 held.",
        ),
        (
            "BACKGROUND AND PURPOSEKnots slip. RESULTSA few held.",
            "BACKGROUND AND PURPOSE: Knots slip. RESULTS: A few held.",
        ),
        ("AO_SCPLOWBSTRACTC_SCPLOWO_ST_ABSWhyC_ST_ABSKnots slip.", "Why: Knots slip."),
        ("BackgrundKnots slip.", "Backgrund: Knots slip."),
        ("AlphaKnot beats ContextNet.", "AlphaKnot beats ContextNet."),
        ("At 4{degrees}C, [~]5 {+/-} 1 of {varepsilon}4 {sic}", "At 4°C, ~5 ± 1 of ε4 {sic}"),
    ],
)
def test_medrxiv_headings_and_symbols(written, text):
    assert plain_abstract(written) == text


@pytest.mark.parametrize(
    "line", ["Knot Collaboration: J. Doe, W. Li et al.", "Knot Collaboration: J. Doe, W. Li, et al (90 more)"]
)
def test_a_collaboration_is_one_author_and_et_al_is_none(line):
    assert split_authors(line) == ("Knot Collaboration", "J. Doe", "W. Li")
