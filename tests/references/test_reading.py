import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from digest.papers.text import clean_text
from digest.references.bibtex_export import to_bibtex
from digest.references.entries import Reference, Unread, UnreadableLibraryError
from digest.references.reading import MAX_BYTES, read_library

ONE_PAPER = {
    "a.bib": "% Mine\n@string{j = {Knots}}\n@ARTICLE{k,\n TITLE={On {3D} {K}nots},\n author={Doe, Jo and Li, Wei},\n"
    ' journal=j, year=2020, abstract="Tied.", eprint={2001.00001v2}}',
    "a.ris": "Exported today\n\nTY  - JOUR\nT1  - On 3D\n  Knots\nAU  - Doe, Jo\nAU - Li, Wei\nJO  - Knots\n"
    "PY  - 2020/01/02\nN2  - Tied.\nUR  - http://arxiv.org/abs/2001.00001",
    "a.json": json.dumps(
        [
            {"title": "On <i>3D</i> Knots", "abstract": "Tied.", "container-title": ["Knots"]}
            | {"author": [{"family": "Doe", "given": "Jo"}, {"literal": "Li, Wei"}]}
            | {"issued": {"date-parts": [[2020, 1]]}, "DOI": "10.48550/arXiv.2001.00001"}
        ]
    ),
    "a.csv": "My library\n\nTITLE;Author;Publication Year;Abstract Note;Publication Title;Url\n;;;\n"
    'On 3D Knots;"Doe, Jo; Li, Wei";2020;Tied.;Knots;https://arxiv.org/pdf/2001.00001.pdf\n',
}


def as_from_a_word_processor(text):
    return text.replace(" - ", " – ").replace(" ", "\N{NO-BREAK SPACE}")


def read(text, name=""):
    return read_library(name, text.encode())


@pytest.mark.parametrize("name", ONE_PAPER)
@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), as_from_a_word_processor])
def test_every_format_gives_the_same_reference_whatever_the_file_is_called(name, save):
    [entry] = read(save(ONE_PAPER[name]), "export.txt")
    assert entry == Reference(entry.place, "On 3D Knots", "Tied.", ("Doe, Jo", "Li, Wei"), 2020, "Knots", "2001.00001")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("@book{a, title={One}}\n@book{b, title={Open\n@book{a, title={Two}, note={x}, note={y}}", "line 2"),
        ("TY  - BOOK\nTI  - One\nTY  - BOOK\nPY  - 1999\nER  - \nTY  - BOOK\nTI  - Two\nER  -", "line 3"),
        ('[{"title": "One"}, 7, {"title": "Two", "author": 3}]', "entry 2"),
        ("Title,Year\nOne,1999\nA, comma,1999\nTwo", "line 3"),
        ('Title,Year\nOne,1999\nOpen,"1999\nTwo', "line 3"),
        ("1. One\nhttps://example.org/paper\n\n- Two", "line 2"),
    ],
)
def test_a_broken_entry_is_named_and_costs_only_itself(text, place):
    first, broken, last = read(text)
    assert (first.title, type(broken), broken.place, last.title) == ("One", Unread, place, "Two")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "2001.00001, arXiv:2001.00002v2 hep-th/9901001",
            [("", "2001.00001"), ("", "2001.00002"), ("", "hep-th/9901001")],
        ),
        ("https://huggingface.co/papers/2001.00001", [("", "2001.00001")]),
        ("arxiv.org/html/2001.00001v1#S2", [("", "2001.00001")]),
        ("* [On Knots](https://arxiv.org/abs/2001.00001)", [("On Knots", "2001.00001")]),
        ("[2001.00001] On Knots", [("On Knots", "2001.00001")]),
        ("On Knots (arXiv:2001.00001)", [("On Knots", "2001.00001")]),
        ("Knots, links; and braids (II)", [("Knots, links; and braids (II)", "")]),
        ("Title, abstract and keywords as features", [("Title, abstract and keywords as features", "")]),
        ("On Knots https://doi.org/10.1000/ABC", [("On Knots", "10.1000/abc")]),
    ],
)
def test_lines_as_people_paste_them(line, expected):
    assert [(entry.title, entry.key) for entry in read(line)] == expected


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b" \n", "No entries"),
        ("a.bib", b"just words", "No entries"),
        ("a.csv", b"Name,Year\nKnots,1999", "No column is named"),
        ("a.rdf", b"<rdf:RDF>", "cannot be read"),
        ("a.bib", "@book{a, title={é}}".encode("latin-1"), "not UTF-8"),
        ("a.json", b'[{"title": "Cut', "not valid JSON"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("a.txt", b"A title\n" * 10_001, "more than 10,000 entries"),
        ("a.bib", b"@book{a,}" * 100_000, "more than 10,000 entries"),
        ("a.txt", b"\n" * 2_000_000, "more than 1,500,000 lines"),
        ("a.txt", b" " * (MAX_BYTES + 1), "larger than 20 MB"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_a_file_that_cannot_be_used_says_why(name, content, cause):
    with pytest.raises(UnreadableLibraryError, match=cause):
        read_library(name, content)


@given(st.sampled_from(list(ONE_PAPER.values())), st.data())
def test_damage_gives_entries_or_a_message_and_never_a_crash(text, data):
    for _ in range(3):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(st.text('{}[]",@\n\\-# ', max_size=3)) + text[at + data.draw(st.integers(0, 9)) :]
    try:
        outcome = [entry.place for entry in read(text)]
    except UnreadableLibraryError as error:
        outcome = [str(error)]
    assert all(outcome)


@given(st.lists(st.text('ab{}\\%&$#_~^@,"é ', min_size=1).map("T{}".format), min_size=1, max_size=3))
def test_no_title_can_break_the_bibtex_around_it(titles):
    written = to_bibtex(Reference(title=title, authors=(title,), year=2020) for title in titles)
    assert [entry.year for entry in read(written)] == [2020] * len(titles)
    assert written.isascii()


def test_what_is_written_reads_back():
    cited = Reference(title="R&D at 5% of α", authors=("Zoë Müller", "Knots and Co"), year=2020, key="2001.00001")
    written = to_bibtex([cited, cited])
    assert [line for line in written.splitlines() if "@" in line] == ["@misc{muller2020,", "@misc{muller2020-2,"]
    entry = read(written)[0]
    assert (clean_text(entry.title), *map(clean_text, entry.authors), entry.key) == (
        cited.title,
        *cited.authors,
        cited.key,
    )
