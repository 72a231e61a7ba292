import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from digest.text.queries import ANYWHERE, TEXT, AllOf, AnyOf, Author, Category, Part, Words, in_words, leaves_of
from digest.text.query_language import (
    DEEPEST,
    LONGEST_QUERY,
    MOST_TERMS,
    QueryError,
    has_operators,
    parse_query,
    query_or_words,
)

LEAVES = st.builds(
    Words,
    st.sampled_from(["knot", "rope trick", "braid*", "C++", "or not", "SO(3)"]),
    st.sampled_from([ANYWHERE, TEXT, (Part.TITLE,)]),
) | st.sampled_from([Author("Jo Doe"), Category("math.GT")])
QUERIES = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds(AnyOf, st.tuples(inner, inner))
        | st.builds(AllOf, st.tuples(inner, inner))
        | st.builds(AllOf, st.tuples(inner), st.tuples(inner))
    ),
    max_leaves=6,
)
PIECES = [*'knot rope OR AND NOT or - " " ( ) [ ] * ti: au: cat: [tiab] xy: | & , ? é α ∞'.split(), *" " * 8]


def typed(query):
    match query:
        case Words():
            return {ANYWHERE: "", TEXT: "tiab:", (Part.TITLE,): "ti:"}[query.parts] + f'"{query.text}"'
        case Author():
            return f'"{query.name}"[au]'
        case Category():
            return f"cat:{query.code}"
        case AnyOf():
            return f"({' OR '.join(map(typed, query.queries))})"
    return f"({' '.join([*map(typed, query.queries), *(f'-{typed(one)}' for one in query.without)])})"


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("knot rope", "“knot” and “rope”"),
        ("knot AND rope & braid and link", "“knot” and “rope” and “braid” and “link”"),
        ("“rope trick” | «knot»", "“rope trick” or “knot”"),
        ("knot -rope −braid", "“knot” and not “rope” and not “braid”"),
        ("knot ANDNOT rope AND NOT braid", "“knot” and not “rope” and not “braid”"),
        ("-rope knot", "“knot” and not “rope”"),
        ("knot NOT (rope OR braid)", "“knot” and not (“rope” or “braid”)"),
        ("(knot OR link) rope", "(“knot” or “link”) and “rope”"),
        ("knot OR link -rope", "(“knot” or “link”) and not “rope”"),
        ('ti:knot abs:"rope trick"', "“knot” in the title and “rope trick” in the abstract"),
        ("intitle:(knot OR link)", "“knot” in the title or “link” in the title"),
        ("rope trick[Title] OR knot*[tiab]", "“rope trick” in the title or “knot*”"),
        ("Doe JK[au] AND knot", "the author Doe JK and “knot”"),
        ('author:"Jo Doe" au:de_knoop', "the author Jo Doe and the author de knoop"),
        ("cat:math.* -cat:math.GT", "the category math and not the category math.GT"),
        ("SO(3) NOT-gate W3 D* C*-algebra", "“SO(3)” and “NOT-gate” and “W3” and “D*” and “C*-algebra”"),
        ("knots: a survey – really?", "“knots:” and “a” and “survey” and “really?”"),
        ('"to knot or not"', "“to knot or not”"),
    ],
)
def test_a_query_is_read(text, read):
    assert in_words(parse_query(text)) == read


def test_a_tag_overrides_where_words_are_sought():
    assert parse_query("knot all:rope", TEXT) == AllOf((Words("knot", TEXT), Words("rope", ANYWHERE)))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "which words"),
        ('"rope trick', "quotation mark is not closed"),
        ("(knot OR rope", "bracket"),
        ("knot (,)", "brackets has no words"),
        ("knot OR", "“OR”"),
        ("knot OR ,", "both sides"),
        ("knot NOT ,", "NOT after"),
        ("knot OR NOT rope", "“NOT”"),
        ("-knot", "only leave papers out"),
        ("rope trick OR knot", "how far OR reaches"),
        ("link AND rope OR knot", "how far OR reaches"),
        ("link NOT rope OR knot", "how far OR reaches"),
        ("knot or rope", "“or”"),
        ("knot[ti] or rope[ti]", "“or”"),
        ("knot - rope", "“-”"),
        ("knot --rope", "“--rope”"),
        ("'rope trick'", "“'rope”"),
        ("knot[MeSH]", "“[MeSH]”"),
        ("knot after:2020", "“after:”"),
        ("ti:knot[au]", "“ti:” or “[au]”"),
        ("knot NEAR/3 rope", "“NEAR/3”"),
        ("knot adj2 rope", "“adj2”"),
        ('"rope trick"~2', "“~2”"),
        ("knot year>2020", "“year>2020”"),
        ("knot 2020..2024", "“2020..2024”"),
        ("knot.ti,ab.", "“knot.ti,ab.”"),
        ("TS=knot", "“TS=knot”"),
        ("TITLE-ABS-KEY(knot)", "“TITLE-ABS-KEY(knot)”"),
        ("kn?t", "“kn?t”"),
        ("knot$", "“knot$”"),
        ("*knot", "star in “*knot”"),
        ("kn*", "star in “kn*”"),
        ('"rope* trick"', "star in “rope* trick”"),
        ("au:Doe*", "star in “Doe*”"),
        ("knot ∞", "“∞”"),
        ("knot cat:12", "“12”"),
        ('knot cat:""', "no letters"),
        ('au:"Jo Doe, Bo Roe"', "one author's name"),
        ("(" * (DEEPEST + 1) + "knot" + ")" * (DEEPEST + 1), f"{DEEPEST} deep"),
        pytest.param("(" * 1_900 + "knot" + ")" * 1_900, f"{DEEPEST} deep", id="very deep"),
        pytest.param("knot " * (MOST_TERMS + 1), f"{MOST_TERMS} words", id="many words"),
        pytest.param("knot " * 100_000, f"{LONGEST_QUERY:,} characters", id="very long"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(text, named):
    with pytest.raises(QueryError, match=re.escape(named)):
        parse_query(text)


def test_a_query_at_the_limits_is_read():
    query = parse_query("(" * DEEPEST + " OR ".join(["knot"] * MOST_TERMS) + ")" * DEEPEST)
    assert len(list(leaves_of(query))) == MOST_TERMS


def test_stored_text_that_is_no_query_asks_for_its_words():
    assert in_words(query_or_words('knot or "rope')) == "“knot” and “or” and “rope”"


@pytest.mark.parametrize("text", ['"rope trick"', "«knot»", "knot OR rope", "(knot*)", "ti:knot", "knot[tiab]"])
def test_operators_mark_a_query(text):
    assert has_operators(text)


@pytest.mark.parametrize("text", ["knots or ropes", "Knots: a survey", "D* search", "[Re] Knots", "ORganic knots"])
def test_a_subject_is_no_query(text):
    assert not has_operators(text)


@given(QUERIES)
def test_a_query_that_is_written_out_reads_back(query):
    assert parse_query(typed(query)) == query


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=7).map("".join) | st.text(max_size=12), min_size=10))
def test_any_text_is_refused_or_read_without_losing_a_word(texts):
    for text in texts:
        with suppress(QueryError):
            query = parse_query(text)
            assert all(leaf.spellings for leaf in leaves_of(query) if isinstance(leaf, Words))
            assert all(in_words(query).count(word) == text.count(word) for word in ("knot", "rope"))
