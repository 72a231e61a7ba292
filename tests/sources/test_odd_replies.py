"""Replies that no service means to send. One odd part costs only itself."""

import pytest

from digest.sources.authors import split_authors
from digest.sources.feeds import parse_feed
from digest.sources.html_to_text import line_of
from digest.sources.records import MAX_NAME, SourceError
from digest.sources.safe_xml import parse_xml, text_of


def read(*items, journal="Knots", namespaces=""):
    body = "".join(f"<item>{item}</item>" for item in items)
    return parse_feed(f"<rss {namespaces}><channel><title>{journal}</title>{body}</channel></rss>".encode()).records


@pytest.mark.parametrize(
    ("markup", "text"), [("a {} b", "a \ufffd b"), ("a <tex-math>x{}</tex-math> b", "a $x\ufffd$ b")]
)
def test_a_number_far_past_unicode_is_an_unknown_character(markup, text):
    assert line_of(markup.format(f"&#{'7' * 5_000};")) == text


def test_a_date_with_endless_minutes_is_no_date():
    [paper] = read(f"<title>Braids</title><pubDate>2026 {'7' * 40}m</pubDate>")
    assert (paper.title, paper.published) == ("Braids", None)


def test_an_item_within_an_item_is_part_of_its_text():
    [paper] = read("<title>Braids</title><description><entry><title>Three strands.</title></entry></description>")
    assert (paper.title, paper.abstract) == ("Braids", "Three strands.")


def test_markup_is_read_however_many_namespaces_the_feed_declares():
    namespaces = " ".join(f'xmlns:n{number}="urn:example:{number}"' for number in range(300))
    [paper] = read("<title>10<sup>5</sup> braids</title>", namespaces=namespaces)
    assert paper.title == "10⁵ braids"


def test_a_journals_endless_name_is_cut():
    papers = read(*(f"<title>Braid {number}</title>" for number in range(50)), journal="k" * 500_000)
    assert [paper.publication.venue for paper in papers] == ["k" * MAX_NAME] * 50


def test_a_comment_does_not_end_a_text():
    assert text_of(parse_xml(b"<feed><title>Long <!-- sic -->braids</title></feed>", "feed"), "title") == "Long braids"


def test_the_encoding_of_host_names_is_not_one_for_a_feed():
    with pytest.raises(SourceError, match="unknown encoding"):
        parse_feed(b'<?xml version="1.0" encoding="PunyCode"?><rss>&</rss>-aaa')


def test_suffixes_stop_joining_a_name_that_is_already_too_long():
    assert max(map(len, split_authors("Jo Doe" + ", Jr" * 1_000))) <= MAX_NAME + len(" Jr")
