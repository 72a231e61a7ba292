from contextlib import suppress
from datetime import date
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from digest.sources.feeds import Feed, parse_feed
from digest.sources.files import read_papers
from digest.sources.html_to_text import line_of
from digest.sources.http import Http
from digest.sources.records import SourceError
from tests.support.web_server import feed_item, feed_reply

MARKUP = st.lists(
    st.sampled_from(["<", ">", "</", "b", "p", " ", "sup", "<!--", "-->", "&", "amp;", "script", "2", "="])
)


def read(*items, **options):
    return parse_feed(feed_reply(*items, **options).encode()).records


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<i>T. rex</i> &amp; H<sub>2</sub>O at 10<sup>-5</sup>", "T. rex & H₂O at 10⁻⁵"),
        ("a<script>alert('<b>')</script><img src=x onerror=y><!-- no -->b<br>c", "a b c"),
        ('<p>One</p><p><a href="javascript:x">two</a></p><style>p {}', "One two"),
        ("n<k and m>2, p < 0.05, $x<y$", "n<k and m>2, p < 0.05, $x<y$"),
        ("<mml:math><mml:mi>x</mml:mi><mml:annotation>\\x</mml:annotation></mml:math>", "x"),
    ],
)
def test_html_becomes_plain_text(markup, text):
    assert line_of(markup) == text


@given(MARKUP.map("".join))
def test_escaped_text_stays_as_it_is_and_no_markup_breaks_the_reader(text):
    assert line_of(escape(text)) == " ".join(text.split())
    for item in (feed_item(text), feed_item(more=f"<description>{text}</description>")):
        with suppress(SourceError):
            assert len(read(item)) <= 1


@pytest.mark.parametrize("link", ["javascript:alert(1)", "data:text/html,x", "file:///etc/passwd", "http://[", ""])
def test_a_link_that_is_not_for_the_web_is_dropped_and_the_paper_kept(link):
    first, second = read(feed_item("One", link), feed_item("Two", link))
    assert (first.link, second.link, first.id != second.id) == ("", "", True)


def test_an_id_is_the_doi_or_else_the_page_without_its_tracking():
    with_doi = feed_item("One", "https://example.org/a", "<prism:doi>10.1000/ABC</prism:doi>")
    shared_page = [feed_item(title, "https://example.org/") for title in ("Three", "Four")]
    records = read(with_doi, feed_item("Two", "https://www.example.org/b/?utm_source=a b&rss=1"), *shared_page)
    assert [record.id for record in records[:2]] == ["10.1000/abc", "example.org/b"]
    assert len({record.id for record in records}) == 4


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Ada Example, Bo Sample and Cy Test", ("Ada Example", "Bo Sample", "Cy Test")),
        ("Example, A., van Sample, B. C.", ("A. Example", "B. C. van Sample")),
        ("Example, Ada; Sample, Bo", ("Ada Example", "Bo Sample")),
        ("Example, Ada", ("Ada Example",)),
        ("", ()),
    ],
)
def test_authors_as_publishers_write_them(line, names):
    assert read(feed_item(authors=line))[0].authors == names


def test_atom_with_a_relative_link_and_inline_markup():
    title = '<title type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">On <i>Knots</i></div></title>'
    rest = '<link rel="enclosure" href="/1.pdf"/><link href="/1"/><author><name>Ada Example</name></author>'
    entry = f"<entry>{title}{rest}<published>2026-03-24T23:30:00-08:00</published><summary>Text</summary></entry>"
    body = f'<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>'.encode()
    [record] = parse_feed(body, "https://example.org/feed").records
    assert (record.title, record.link, record.authors) == ("On Knots", "https://example.org/1", ("Ada Example",))
    assert (record.abstract, record.published) == ("Text", date(2026, 3, 24))


def test_sloppy_xml_is_read_and_entities_are_never_expanded(tmp_path):
    sloppy = "\n\n" + feed_reply(feed_item(more="<description>R&D&nbsp;at caf&eacute;s</description>"))
    assert parse_feed(sloppy.encode()).records[0].abstract == "R&D at cafés"
    (tmp_path / "private").write_text("kept private")
    doctype = f'<!DOCTYPE rss [<!ENTITY a SYSTEM "file://{tmp_path}/private"><!ENTITY b "expanded">]>'
    [record] = parse_feed((doctype + feed_reply(feed_item(more="<description>&a;&b;</description>"))).encode()).records
    assert ("private" in record.abstract, "expanded" in record.abstract) == (False, False)


def test_an_item_that_turns_up_late_is_news_then_and_the_address_keeps_its_query(source_server, clock):
    dated = [
        feed_item(day, f"https://example.org/{day}", f"<pubDate>{day}</pubDate>") for day in ("1-Mar-2026", "2025-1-2")
    ]
    source_server.script(feed_reply(*dated))
    feed = Feed(f"{source_server.url}/rss?journal=7", Http(), ["q-bio.NC"])
    [first] = feed.pages(date(2026, 3, 18), None, {})
    [later] = feed.pages(date(2026, 3, 18), None, first.checkpoint)
    assert [str(one.listed_on) for one in first.records + later.records] == [
        *("2026-03-01", "2025-01-02", "2026-03-25", "2025-01-02")
    ]
    assert (later.records[0].categories, source_server.requests[0].query) == (("q-bio.NC", "journal"), {"journal": "7"})


@pytest.mark.parametrize(
    ("name", "papers", "abstracts", "with_authors", "first_id"),
    [
        ("feeds/nature.rdf", 75, 69, 61, "10.1038/s41586-023-05999-5"),
        ("feeds/wiley_taxon.xml", 52, 32, 48, "10.1002/tax.12603"),
        ("feeds/sciencedirect.xml", 36, 0, 35, "sciencedirect.com/science/article/pii/S0044523121001297"),
        ("feeds/pubmed_search.xml", 15, 15, 15, "10.1016/j.parint.2021.102531"),
        ("feeds/iacr_eprint_trimmed.xml", 3, 3, 3, "eprint.iacr.org/2026/488"),
        ("feeds/atom_cs.AI_2025-08-20_trimmed.xml", 7, 7, 7, "2508.13426"),
        ("feeds/rss_cs.GL_empty_sunday.xml", 0, 0, 0, None),
        ("biorxiv/rss_biochemistry_2018.rdf", 30, 30, 30, "10.1101/287961"),
        ("biorxiv/details_2026-07-15_trimmed.json", 3, 3, 3, "10.64898/2026.07.13.738145"),
        ("arxiv_oai/current_listrecords_arXiv_trimmed_with_token.xml", 11, 11, 11, "adap-org/9710003"),
        ("arxiv_oai/legacy_getrecord_utf8.xml", 1, 1, 1, "1207.1019"),
    ],
)
def test_recorded_replies(shared, name, papers, abstracts, with_authors, first_id):
    [page] = read_papers(shared / "data/replies" / name)
    records = page.records
    assert (page.problems, len({one.id for one in records}), records[0].id if records else None) == (
        [],
        papers,
        first_id,
    )
    assert (sum(bool(one.abstract) for one in records), sum(bool(one.authors) for one in records)) == (
        abstracts,
        with_authors,
    )
    for debris in ("</", "&#", "Published online", "Announce Type", "PMID", "Author(s)", "ABSTRACT"):
        assert [one.id for one in records if debris in one.title + one.abstract or not one.published] == []
