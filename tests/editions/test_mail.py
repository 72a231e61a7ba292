import re
from dataclasses import replace

import lxml.html
import premailer
import pytest

from accounts.models import MAX_PAPERS_A_DIGEST
from digest.editions.composing import compose_all
from digest.jobs.mailing import WRITERS
from digest.outbox.sender import drain
from digest.papers.embedding import embed_all_papers
from digest.papers.models import Paper, Popularity
from digest.papers.store import Stored, store_records
from digest.rendering.css_inlining import inline_css
from digest.sources.files import read_papers
from digest.sources.records import Attention
from tests.support import NOW
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests
from tests.support.pages import titles
from tests.support.smtp import body, link_in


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
            *("Author 0, Author 1, 497 others and Author 499 · Example Lab", "It moves.", "900 upvotes", "1 comment"),
            *("https://arxiv.org/abs/2603.00001", "https://arxiv.org/pdf/2603.00001", "https://example.org/code"),
            *("https://huggingface.co/papers/2603.00001", "Video generation"),
            *("Fictional sample", "Thank you to arXiv for use of its open access interoperability."),
        ):
            assert part in text


def test_styles_are_inline_and_dark_mode_survives(sample_papers, smtp):
    make_reader()
    send_digests()
    html = body(smtp.messages[0], "html")
    assert html.startswith("<!DOCTYPE html>")
    assert {"Georgia" in title.get("style") for title in lxml.html.fromstring(html).iter("h3")} == {True}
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


def test_sections_follow_the_interests_and_trending_comes_last(sample_papers, smtp):
    reader = make_reader(interests=["video generation", "galaxy formation"], trending_dial=60)
    send_digests()
    [mail], top = smtp.messages, latest_picks(reader)[0].paper.title
    page = lxml.html.fromstring(body(mail, "html"))
    headings = [heading.text for heading in page.iter("h2")]
    assert headings == re.findall(r"(.+)\n=+\n", body(mail))
    firsts = [heading for heading in headings if not heading.endswith(", continued")]
    assert list(dict.fromkeys(firsts)) == ["Video generation", "Galaxy formation", "Trending"]
    assert top == page.find(".//h3").text_content()
    assert mail["Subject"].startswith(top[:60])
    assert top in page.find_class("preheader")[0].text


@pytest.mark.parametrize(("letter", "fewest_shown"), [("a", 18), ("&", 3), ("語", 3)])
def test_the_largest_digest_stays_under_80_kb_and_leaves_the_rest_to_the_web_copy(
    sample_papers, smtp, client, letter, fewest_shown
):
    Paper.objects.update(featured_on=NOW.date())
    for paper in Paper.objects.all():
        Popularity.objects.get_or_create(
            paper=paper, day=NOW.date(), defaults={"upvotes": 1, "comments": 1, "stars": 1}
        )
    make_reader(interests=[], papers_per_digest=MAX_PAPERS_A_DIGEST)
    compose_all(everyone=True)
    long = f"{letter * 9} " * 100
    Paper.objects.update(title=long[: 300 if letter == "a" else 1_000], abstract=long, authors=[long[:60]] * 500)
    drain(WRITERS)
    [mail] = smtp.messages
    shown = body(mail).count("More like this")
    assert len(smtp.raw[0]) < 80_000
    assert fewest_shown <= shown < 30
    assert f"{30 - shown} more paper" in body(mail, "html")
    assert len(titles(client.get(link_in(mail, "edition")))) == 30


def test_thirty_real_papers_fit_whole(shared, db, clock, smtp):
    [page] = read_papers(shared / "data/replies/hf/other-days/2026-08-20.json")
    [more] = read_papers(shared / "data/replies/hf/daily/2026-03-24.json")
    today = {"listed_on": NOW.date()}
    store_records([replace(record, **today) for record in page.records + more.records], Stored())
    embed_all_papers()
    make_reader(interests=[], papers_per_digest=MAX_PAPERS_A_DIGEST)
    send_digests()
    assert body(smtp.messages[0]).count("More like this") == 30
    assert len(smtp.raw[0]) < 80_000
