"""The faults of publishers' markup, which Crossref and feeds share."""

from html import escape

import pytest

from digest.papers.text import clean_text
from digest.sources.crossref import parse_works
from digest.sources.feeds import parse_feed
from digest.sources.remarks import is_front_matter
from tests.support.web_server import crossref_reply, crossref_work, feed_item, feed_reply

MATHML = "<mml:math><mml:msup><mml:mi>λ</mml:mi><mml:mn>2</mml:mn></mml:msup></mml:math>"
TEX = r"<jats:tex-math>$$\lambda^2$$</jats:tex-math>"
DOCUMENT = (
    "\\documentclass[12pt]{minimal}\n\\usepackage{amsmath}\n\\setlength{\\oddsidemargin}{-69pt}\n"
    r"\begin{document}$$\lambda^2$$\end{document}"
)
FORMULAS = [
    TEX + MATHML,
    f'{MATHML}\n  <jats:inline-graphic href="a.gif"/>\n  {TEX}',
    MATHML,
    TEX,
    f"<tex-math>{DOCUMENT}</tex-math>",
    f"<tex-math>{DOCUMENT}</tex-math>{MATHML}",
    MATHML + DOCUMENT,
    r'<tex-math notation="LaTeX">\lambda^2</tex-math>',
    r"<jats:tex-math><![CDATA[\(\lambda^2\)]]></jats:tex-math>",
    r"<jats:tex-math><?CDATA $\lambda^2$?></jats:tex-math><mml:math></mml:math>",
    escape(TEX + MATHML),
]
TITLES = {
    f"<inline-formula>{TEX}</inline-formula> <inline-formula>{MATHML}</inline-formula>": "λ² λ²",
    f"Knots at{MATHML}tension": "Knots at λ² tension",
    "Ropes of &lt;em&gt;Salix alba&lt;/em&gt; in CO&lt;sub&gt;2&lt;/sub&gt;": "Ropes of Salix alba in CO₂",
    "&amp;lt;i&amp;gt;Salix&amp;lt;/i&amp;gt; ropes &amp;ndash; a survey": "Salix ropes – a survey",
    "&lt;p class=&quot;x&quot;&gt;Wet&lt;br /&gt;ropes&lt;/p&gt;": "Wet ropes",
    "Knots with a &lt;b and c&gt; d, p &lt; 0.05 and a mean &lt;p&gt;": (
        "Knots with a <b and c> d, p < 0.05 and a mean <p>"
    ),
    "Tokens such as &lt;knot&gt; and &lt;/knot&gt;": "Tokens such as <knot> and </knot>",
    "Ropes from<i>Salix alba</i>bark": "Ropes from Salix alba bark",
    "Ropes from <i>Salix</i>and from<i>Tilia</i> bark": "Ropes from Salix and from Tilia bark",
    "<i>KNT1</i>mutants of<i>E. coli</i>O157,<i>in vivo</i>(rats)": "KNT1 mutants of E. coli O157, in vivo (rats)",
    "<i>Salix</i><i>alba</i>and<scp>DNA</scp>knots": "Salix alba and DNA knots",
    "The<i>p</i>-value of the<i>k</i>th knot": "The p-value of the kth knot",
    "H<sub>2</sub>O and<sup>13</sup>C at p<i>K</i>a 7": "H₂O and ¹³C at pKa 7",
    "SO<sub>2</sub>uptake by TiO<sub>2</sub>and Pd<sub>2</sub>dba<sub>3</sub>": "SO₂ uptake by TiO₂ and Pd₂dba₃",
    "Mg<sup>2+</sup>Transport in Ga<sub>2</sub>As": "Mg²⁺ Transport in Ga₂As",
    "A<i>Populus</i>rope, micro<i>RNA</i>s,<i>Salix</i>,<i>Tilia</i>": "A Populus rope, microRNAs, Salix, Tilia",
    "Cut by <i>Eco</i>RI, <i>Hin</i>dIII and Δ<i>lacZ</i>": "Cut by EcoRI, HindIII and ΔlacZ",
    "<b>Kn</b>ots <b>F</b>or micro<scp>RNA</scp>s in <scp>E</scp>urope": "Knots For microRNAs in Europe",
    "CO\n    <sub>2</sub>\n    in (\n    <i>Salix</i>\n    ), wet": "CO₂ in (Salix), wet",
}


def titles_from_both(markup):
    [from_crossref] = parse_works(crossref_reply(crossref_work(1, markup)).encode())[0].records
    [from_feed] = parse_feed(feed_reply(feed_item(markup)).encode()).records
    return {clean_text(from_crossref.title), clean_text(from_feed.title)}


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_formula_comes_once(formula):
    assert titles_from_both(f"At <inline-formula>{formula}</inline-formula> it slips") == {"At λ² it slips"}


@pytest.mark.parametrize(("markup", "title"), TITLES.items())
def test_tags_leave_the_words_as_they_were_meant(markup, title):
    assert titles_from_both(markup) == {title}


@pytest.mark.parametrize(
    "title",
    [
        "Correction for Doe et al., Knots slip",
        "Correction for Doe and Li, Knots slip under strain",
        "Correction to Supporting Information for van Doe et al., Knots slip",
        "Correction to Doe and Li (2024)",
        "Correction to Knot Lett 2025; 3: 1–9",
        "Corrections to “Knots slip”",
        "Erratum for the Report “Knots slip” by J. Doe",
        "Corrigendum Knots slip",
        "Publisher’s Note: Knots slip",
        "Publisher Erratum: Knots slip",
        "Editorial Expression of Concern: Knots slip",
        "Statement of Retraction: Knots slip",
        "Retraction of: Knots slip",
        "Retraction—Knots slip",
        "Notice of Retraction and Replacement. Doe et al. Knots slip",
        "[Corrigendum] Knots slip",
        "Department of Error",
        "Correction for Doe, Knots slip under strain",
        "Retraction of “Knots slip”",
        "Error in Table 2",
        "TEMPORARY REMOVAL: Knots slip",
        "Knots slip (Retraction of Vol 3, Pg 12, 2025)",
        "Knots slip – ERRATUM",
        "Knots slip—Retraction",
        "Knots slip: erratum",
        "Knots slip (Addendum)",
        "“Knots slip”: Correction to Doe et al. (2024)",
        "Knots slip (vol 3, pg 12, 2025)",
    ],
)
def test_a_notice_is_no_paper(title):
    assert is_front_matter(title)


@pytest.mark.parametrize(
    "title",
    [
        "Correction for multiple testing, with knots",
        "Correction for Drift, Noise and Bias in Gauges",
        "Corrections to scaling in knotted polymers",
        "Correction to the Born approximation",
        "Correction of Type II, Grade 1 knots with fingers",
        "Correction for Stretch, Twist and friction in ropes",
        "Withdrawal of Rope Supply, Ethics and the sailor",
        "Correction of “Granny Knots” by heating",
        "Errors in Tables of knots",
        "Correction-aware knot tying",
        "Retraction of the tongue in frogs",
        "Retraction notices in biology: who writes them?",
        "Errata in journals of topology",
        "Withdrawal of ropes from service",
        "Knot tying with Self-Correction",
        "Slipping knots: Detection and Correction",
        "Knots under quantum error correction",
    ],
)
def test_a_paper_about_corrections_is_one(title):
    assert not is_front_matter(title)


def test_a_feeds_section_marks_a_notice_and_its_keywords_do_not():
    items = [feed_item(more=mark) for mark in ("<section>ERRATUM</section>", "<category>Retraction</category>")]
    assert [record.is_front_matter for record in parse_feed(feed_reply(*items).encode()).records] == [True, False]
