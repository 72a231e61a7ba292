"""The opening, the sections' links, the cards and the compact form, in the mail and on the web."""

import re
from collections import Counter
from datetime import date
from types import SimpleNamespace

import lxml.html
import pytest

from accounts.models import MAX_PAPERS_A_DIGEST
from digest.dashboard.subscriber_admin import SubscriberForm
from digest.editions.cards import facts_of
from digest.editions.contents import Contents
from digest.editions.links import matches_path, web_copy_token
from digest.editions.mail import MAX_BYTES, write_digest
from digest.editions.operator_previews import write_draft
from digest.editions.sections import counts_of
from digest.papers.models import Paper
from digest.rendering.wording import byline
from digest.told.models import AS_WORDED, Edition, Pick
from tests.support.factories import give_figure, make_reader
from tests.support.pages import address_of, texts

SITE = "https://papers.example.org"
ABSTRACT = "Ropes slip. To address this, we propose a knot that holds wet rope. It has two loops."
COUNTS = [["knots, not nets", 27], ["pottery", 0], ["Sails", 1], ["anchors", 5]]
# The reason, what it is because of, and the matched words.
PICKS = [
    ("interest", "knots, not nets", "bowline, hitch"),
    ("trending", "", ""),
    ("interest", "Sails", "sails"),
    ("interest", "knots, not nets", ""),
    ("like", "On Splices", ""),
    ("author", "Wei Example", ""),
    ("editor", "", ""),
]


def make_edition(picks=PICKS, counts=COUNTS, **choices):
    shown = Counter(because_of for _, because_of, _ in picks)
    stored = [[AS_WORDED + name, count, max(0, count - shown[name])] for name, count in counts]
    edition = Edition.objects.create(subscriber=make_reader(**choices), sequence=1, match_counts=stored)
    for position, (reason, because_of, words) in enumerate(picks, 1):
        paper = Paper.objects.create(
            key=f"2603.{position:05}",
            title=f"Title {position}",
            abstract=ABSTRACT,
            authors=list("ABCDEF"),
            categories=["cs.RO", "cs.LG"],
            published=date(2026, 3, 2),
            listed_on=date(2026, 3, 3),
        )
        edition.picks.create(paper=paper, position=position, reason=reason, because_of=because_of, matched_words=words)
    return edition


def letter_of(edition):
    picks = list(edition.picks.all())
    return write_digest(edition.subscriber, edition, picks, facts_of([pick.paper_id for pick in picks]))


def words_in(html):
    return " ".join(lxml.html.fromstring(html).text_content().split())


def links_in(html):
    return [(" ".join(link.text_content().split()), link.get("href")) for link in lxml.html.fromstring(html).iter("a")]


def matches(edition, number):
    return matches_path(web_copy_token(edition), number)


def test_the_opening_counts_each_interest(db):
    edition = make_edition()
    letter = letter_of(edition)
    opening = words_in(letter.html).partition("Your weekly digest")[2].partition("Title 1")[0]
    assert "New this week: Knots, not nets 27 · Sails 1 · Anchors 5 Nothing this week: Pottery" in opening
    assert all(line in letter.text for line in ("- Knots, not nets: 27 new", "- Anchors: 5 new", "- Pottery"))
    assert ("Anchors 5", SITE + matches(edition, 3)) in links_in(letter.html)
    assert SITE + matches(edition, 3) in letter.text


def test_the_best_three_come_first_under_their_headings_and_each_paper_once(db, client):
    edition = make_edition()
    letter, page = letter_of(edition), client.get(f"/edition/{web_copy_token(edition)}")
    order = [
        *("Knots, not nets", "Title 1", "Trending", "Title 2", "Sails", "Title 3"),
        *("Pinned for everyone", "Title 7", "Knots, not nets, continued", "Title 4"),
        *("Based on your likes", "Title 5", "Authors you follow", "Title 6"),
    ]
    assert texts(SimpleNamespace(text=letter.html), "h2, h3") == texts(page, "main h2, main h3") == order
    assert re.findall(r"(?m)^\* (.+)", letter.text) == order[1::2]
    assert texts(page, ".short .title") == ["Title 7", "Title 4", "Title 5", "Title 6"]
    for text in (letter.text, words_in(letter.html)):
        assert text.count("Listed 3 Mar 2026 · Robotics") == text.count("A, B, 3 others and F") == 3
        assert text.count("A et al.") == 4


@pytest.mark.parametrize("is_compact", [False, True])
def test_each_paper_links_to_its_source_and_to_its_page(db, is_compact):
    letter = letter_of(make_edition(is_compact=is_compact))
    for number in range(1, len(PICKS) + 1):
        source, page = f"https://arxiv.org/abs/2603.{number:05}", f"{SITE}/papers/2603.{number:05}"
        assert {(f"Title {number}", source), ("Details", page)} <= set(links_in(letter.html))
        assert f"Paper: {source}\n" in letter.text
        assert f"Details: {page}\n" in letter.text


@pytest.mark.parametrize(
    ("width", "height", "widths"), [(1000, 300, [556, 166]), (400, 500, [144, 64]), (90, 60, [90, 90])]
)
def test_a_figure_is_credited_fitted_and_the_same_for_every_reader(db, client, width, height, widths):
    edition = make_edition()
    assert "<img" not in letter_of(edition).html
    for key in ("2603.00001", "2603.00004"):
        give_figure(Paper.objects.get(key=key), width, height, "A <b>wet</b> rope")
    html = letter_of(edition).html
    images = lxml.html.fromstring(html).findall(".//img")
    address = f"/figures/{Paper.objects.get(key='2603.00001').figure.name}"
    assert [(one.get("src"), int(one.get("width")), one.get("height")) for one in images] == [
        (SITE + address, shown, None) for shown in widths
    ]
    assert [one.get("alt") for one in images] == ["Figure: A <b>wet</b> rope", ""]
    for text in (html, client.get(f"/edition/{web_copy_token(edition)}").text):
        assert links_in(text).count(("CC BY 4.0", "https://creativecommons.org/licenses/by/4.0/")) == 2
        assert words_in(text).count("Figure by the authors") == 2
    assert texts(client.get("/papers/2603.00001"), ".whole figcaption") == [
        "A <b>wet</b> rope Figure by the authors, made smaller, CC BY 4.0"
    ]
    edition.subscriber.is_compact = True
    assert "<img" not in letter_of(edition).html


@pytest.mark.parametrize(("is_welcome", "words"), [(False, "Nothing today"), (True, "Nothing this week")])
def test_a_daily_digest_speaks_of_the_time_that_it_covers(db, is_welcome, words):
    edition = make_edition()
    edition.frequency, edition.sequence = "daily", 1 if is_welcome else 2
    assert words in letter_of(edition).html


def test_sections_link_to_the_rest(db):
    edition = make_edition()
    letter = letter_of(edition)
    more = [(words.removesuffix(" →"), address) for words, address in links_in(letter.html) if "→" in words]
    assert more == [
        ("More on the front page", f"{SITE}/"),
        ("25 more", SITE + matches(edition, 0)),
        *[("More for you", f"{SITE}/me")] * 2,
    ]
    assert all(f"{words}: {address}\n" in letter.text for words, address in more)


def test_a_card_says_something_new_or_nothing(db, client):
    edition = make_edition()
    letter = letter_of(edition)
    remarks = ["Because you liked “On Splices”", "You follow Wei Example"]
    assert [remark.text for remark in lxml.html.fromstring(letter.html).iter("i")] == remarks
    assert texts(client.get(f"/edition/{web_copy_token(edition)}"), ".why") == remarks
    assert all(remark in letter.text for remark in remarks)


def test_a_digest_that_is_too_large_loses_thumbnails_and_then_ranked_papers(db):
    edition = make_edition([("interest", "Sails", "")] * 59 + [("editor", "", "")])
    for paper in Paper.objects.all():
        give_figure(paper, 200, 80)
    letter = letter_of(edition)
    assert letter.encoded_size < MAX_BYTES
    assert letter.html.count("<img") == 3
    assert ["Title 59" in letter.text, "Title 60" in letter.text, "Title 40" in letter.text] == [False, True, True]


def test_a_short_card_does_not_say_its_title_again(db):
    edition = make_edition()
    Paper.objects.update(
        title="Efficient Knots with Sparse Friction Loops for Mooring Lines",
        abstract="Mooring lines often slip in heavy weather. "
        "We propose Efficient Knots with Sparse Friction Loops for Mooring Lines (EK-SFL). "
        "Experiments on several ropes show that EK-SFL achieves state-of-the-art holding strength.",
    )
    assert "We propose" not in letter_of(edition).text.partition("Pinned for everyone")[2]


def test_a_papers_page_marks_the_idea_and_the_result(db, client):
    make_edition()
    idea = "We propose a knot with two loops & a <twist> that holds wet rope."
    result = "Experiments on nine ropes show that it bears 40% more load than the bowline."
    background = "Ropes slip when they are wet, and sailors have long complained of it. " * 4
    Paper.objects.update(abstract=f"{background}{idea} {result}")
    page = client.get("/papers/2603.00001")
    assert (texts(page, "mark.idea"), texts(page, "mark.result")) == ([idea], [result])
    assert texts(page, ".whole .text") == [f"{background}{idea} {result}"]


def test_a_list_of_authors_that_was_cut_short_has_no_last_author():
    assert byline([*"ABCDE", "others"]) == "A, B, C and 3 others"


def test_the_web_copy_has_the_opening_and_the_links(db, client):
    edition = make_edition()
    page = client.get(f"/edition/{web_copy_token(edition)}")
    assert texts(page, ".counts li") == ["Knots, not nets 27", "Sails 1", "Anchors 5"]
    assert "Nothing this week: Pottery" in page.text
    assert address_of(page, "Anchors") == matches(edition, 3)
    assert address_of(page, "25 more") == matches(edition, 0)
    assert all("Robotics" in facts for facts in texts(page, ".facts"))


def test_an_edition_without_counts_is_still_shown(db, client):
    edition = make_edition(counts=[])
    letter = letter_of(edition)
    for text in (letter.text, letter.html, client.get(f"/edition/{web_copy_token(edition)}").text):
        assert "Knots, not nets" in text
        assert "/matches/" not in text
        assert "this week" not in text


def test_every_one_of_twenty_interests_is_linked_though_few_have_a_pick(db):
    edition = make_edition(counts=[[f"subject {number}", 3] for number in range(20)])
    letter = letter_of(edition)
    for number in range(20):
        assert (f"Subject {number} 3", SITE + matches(edition, number)) in links_in(letter.html)
        assert f"{matches(edition, number)}\n" in letter.text


@pytest.mark.parametrize("letters", ["a", "&", "語"])
def test_very_many_long_interests_keep_the_opening_short(db, client, letters):
    interests = [f"{number} {letters * 990}" for number in range(200)]
    picks = [("interest", interest, letters * 990) for interest in interests[:MAX_PAPERS_A_DIGEST]]
    edition = make_edition(picks, [[interest, 9 if number < 100 else 0] for number, interest in enumerate(interests)])
    letter = letter_of(edition)
    assert letter.encoded_size < MAX_BYTES
    assert letter.text.count("More like this") >= 5
    assert "164 more interests" in letter.html
    assert len(words_in(letter.html).partition("New this week")[2].partition("164 more")[0]) < 1_800
    assert len(texts(client.get(f"/edition/{web_copy_token(edition)}"), ".counts li")) == 100


@pytest.mark.parametrize("is_compact", [False, True])
@pytest.mark.parametrize("others", [0, 10])
def test_text_from_readers_and_sources_stays_text(db, client, is_compact, others):
    markup = "<img src=x>{{ 7*7 }}"
    counts = [[markup, 9], [f"No {markup}", 0], *[["more", 1]] * others]
    edition = make_edition([("interest", markup, f"a {markup}")] * 4, counts, is_compact=is_compact)
    Paper.objects.update(title=markup, abstract=markup, categories=[f"biorxiv.{markup}"])
    for html in (letter_of(edition).html, client.get(f"/edition/{web_copy_token(edition)}").text):
        assert lxml.html.fromstring(html).findall(".//img") == []
        assert words_in(html).count(markup) >= 10


def test_a_compact_digest_has_a_title_a_sentence_and_the_votes(db):
    letter = letter_of(make_edition(is_compact=True))
    for text in (letter.text, words_in(letter.html)):
        papers = text.partition("Pottery")[2]
        for part in ("We propose a knot that holds wet rope.", "More like this", "Less like this"):
            assert papers.count(part) == len(PICKS)
        assert "25 more" in papers
        assert not any(part in text for part in ("Ropes slip", "two loops", "3 others", "PDF", "Because"))


def test_the_operator_sets_and_previews_the_compact_form(db):
    edition = make_edition()
    reader = edition.subscriber
    form = SubscriberForm(instance=reader)
    form = SubscriberForm({**form.initial, "interests": "knots", "mutes": "", "is_compact": "on"}, instance=reader)
    assert form.is_valid(), form.errors
    draft = write_draft(form.instance, Contents(list(Pick.objects.all()), [], match_counts=counts_of(edition)))
    assert "27 new" in draft.text
    assert "two loops" not in draft.text
