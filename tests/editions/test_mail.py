import lxml.html
import premailer
import pytest

from digest.papers.models import Paper
from digest.rendering.inlining import inline_css
from digest.sources.records import Attention
from tests.support import NOW
from tests.support.factories import make_paper, make_reader, send_digests
from tests.support.smtp import body


def test_a_digest_has_ten_papers_with_all_their_parts_in_both_forms(sample_papers, smtp):
    make_reader(interests=["video generation", "galaxy formation"])
    attention = Attention(NOW.date(), 900, 1, code_url="https://example.org/code", organisation="Example Lab")
    make_paper(
        "2603.00001",
        "Video Generation",
        "It moves.",
        authors=tuple(f"Author {n}" for n in range(500)),
        attention=attention,
    )
    send_digests()
    [mail] = smtp.messages
    assert mail["Subject"] == "Video Generation (and 9 more papers)"
    for text in (body(mail), body(mail, "html")):
        assert text.count("More like this") == 10
        for part in (
            *("Author 0, Author 1, Author 2 and 497 others · Example Lab", "It moves.", "900 upvotes", "1 comment"),
            *("https://arxiv.org/abs/2603.00001", "https://arxiv.org/pdf/2603.00001", "https://example.org/code"),
            *("https://huggingface.co/papers/2603.00001", "Matches your interest in “video generation”"),
            *("Fictional sample", "Thank you to arXiv for use of its open access interoperability."),
        ):
            assert part in text


def test_styles_are_inline_and_dark_mode_survives(sample_papers, smtp):
    make_reader()
    send_digests()
    html = body(smtp.messages[0], "html")
    assert html.startswith("<!DOCTYPE html>")
    assert all("Georgia" in title.get("style") for title in lxml.html.fromstring(html).iter("h3"))
    assert "prefers-color-scheme: dark" in html
    assert "!important" in html
    assert len(smtp.raw[0]) < 80_000


def test_text_from_sources_and_readers_stays_text(sample_papers, smtp):
    hostile = "<img src=x> {{ 7*7 }} jinja0tag"
    make_reader(interests=[f"galaxy formation {hostile}"])
    paper = make_paper("2603.00001", "Galaxy formation img src jinja0tag")
    Paper.objects.filter(pk=paper.pk).update(title=f"Galaxy formation {hostile}", abstract=hostile, authors=[hostile])
    send_digests()
    page = lxml.html.fromstring(body(smtp.messages[0], "html"))
    assert page.findall(".//img") == []
    assert page.text_content().count(hostile) >= 4


def test_css_is_not_inlined_again_for_each_reader(sample_papers, mailoutbox, monkeypatch):
    make_reader("first@example.org")
    send_digests()
    monkeypatch.setattr(premailer, "Premailer", lambda **_: pytest.fail("inlined again"))
    make_reader("second@example.org", ["video generation"])
    send_digests()
    assert len(mailoutbox) == 2


def test_inlining_fetches_nothing(source_server):
    html = f'<html><head><link rel="stylesheet" href="{source_server.url}/a.css"></head><body><p>x</p></body></html>'
    assert 'style="color:red"' in inline_css(html, f'@import url("{source_server.url}/b.css"); p {{ color: red }}')
    assert source_server.requests == []
