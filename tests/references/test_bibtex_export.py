import random
import shutil

import pytest

from benchmarks.bibtex_compiles import compile_errors, reference_of
from digest.references import tex_commands
from digest.references.bibtex_export import PaperReference, to_bibtex
from digest.references.reading import read_library
from digest.references.tex_writing import checked
from tests.support import missing

TITLES = {
    r"The $t\bar{t}$ peak at $\sqrt{s_{NN}}=5$ TeV": r"The $t\bar{t}$ peak at $\sqrt{s_{NN}}=5$ TeV",
    r"Knots in $\mathbb R^3$ with 5% of R&D": r"Knots in $\mathbb{R}^3$ with 5\% of R\&D",
    r"An \alpha-helix in O(n^{2}) steps": r"An \ensuremath{\alpha}-helix in O(n$^{2}$) steps",
    r"$\{0,1\}$-knots and $x^a^b$": r"$\lbrace{}0,1\rbrace{}$-knots and $x^a{}^b$",
    r"\knotty: a $K_2$ tool": r"knotty: a K{\textsubscript{2}} tool",
    r"From $5 to $10 a knot": r"From \$5 to \$10 a knot",
    r"A $\input{secret}$ knot": "A secret knot",
}


@pytest.fixture
def latex():
    if not shutil.which("pdflatex"):
        missing("pdflatex is not installed")


def paper(title="On Knots", authors=("Jo Doe",), number=1):
    return reference_of({"id": f"2601.{number:05}", "title": title, "authors": authors})


@pytest.mark.parametrize(("title", "exported"), TITLES.items())
def test_a_title_is_the_authors_own_tex_where_that_is_sure_to_compile(title, exported):
    assert f"title = {{{{{exported}}}}}" in to_bibtex([paper(title)])


def test_groups_and_suffixes_are_not_taken_for_family_names():
    written = to_bibtex([paper(authors=("Jo Doe Jr.", "Knot collaboration", "Open Knot Consortium"))])
    assert "author = {Doe, Jr., Jo and {Knot collaboration} and {Open Knot Consortium}}" in written
    assert written.startswith("@misc{doe2026knots-2601.00001,")


def test_papers_that_are_saved_one_by_one_have_keys_of_their_own():
    alike = [
        PaperReference(title="On Knots", key=key) for key in ("2601.00001", "2601.00002", "10.1000/a", "10.1000/b")
    ]
    assert len({to_bibtex([reference]).split(",")[0] for reference in alike}) == 4


def test_an_export_with_a_preamble_reads_back():
    written = to_bibtex([paper(r"Knots in $\mathbb{R}^3$", ("张三",))])
    assert written.startswith("@preamble")
    assert [(entry.authors, entry.key) for entry in read_library("a.bib", written.encode())] == [
        (("张三",), "2601.00001")
    ]


@pytest.mark.parametrize("style", ["plain", "abbrv"])
def test_awkward_titles_and_names_compile(latex, style):
    names = ("Łukasz Dąb", "Đỗ Văn Þór", "Ștefan Øre III", "A and B", "Zoë O’Neil", "Ça~ñ_a")
    titles = [*TITLES, "Õ(√T) ≲ 10⁻⁵ «Å» ℝ → ∞ t̅ ½ ™ „so“", "结 и 🪢"]
    assert compile_errors(to_bibtex(paper(title, names, place) for place, title in enumerate(titles)), style) == []


def test_every_allowed_command_compiles(latex):
    in_math = dict.fromkeys(tex_commands.MATH_SYMBOLS, 0) | tex_commands.MATH_COMMANDS | tex_commands.ANYWHERE
    titles = [f"$a\\{name}{'{b}' * count} c$" for name, count in in_math.items()]
    titles += [f"a\\{name}{'{b}' * count} c" for name, count in in_math.items()]
    titles += [f"a\\{name}{{b}} c" for name in tex_commands.TEXT_SYMBOLS | tex_commands.ACCENTS]
    assert all(map(checked, titles))
    assert compile_errors(to_bibtex(paper(title, number=place) for place, title in enumerate(titles))) == []


def test_whatever_is_typed_compiles(latex):
    parts = [
        *"$$${}{}^_'ab1 &%#~[]é∞α\\",
        *r"\bar \frac \sqrt \left( \right) \text \rm \alpha \, \' \{ \mathbb \k".split(),
    ]
    chance = random.Random(1)
    typed = ["".join(chance.choices(parts, k=chance.randint(1, 9))) for _ in range(12_000)]
    titles = [title for text in typed for title in (f"T {text}", f"T ${text}$") if checked(title)][:2_000]
    assert len(titles) == 2_000
    references = [PaperReference(title="T", tex_title=title, key=str(place)) for place, title in enumerate(titles)]
    assert compile_errors(to_bibtex(references)) == []
