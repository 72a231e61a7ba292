import pytest
from hypothesis import given
from hypothesis import strategies as st

from digest.papers.text import clean_text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"gains 5% on R&D at $\alpha \leq 10^{-3}$ in task #2", "gains 5% on R&D at α ≤ 10⁻³ in task #2"),
        (r"Schr\"odinger, Erd\H{o}s and Bj\o rn", "Schrödinger, Erdős and Bjørn"),
        (r"\textbf{Bold} and {\it slanted} H$_2$O", "Bold and slanted H₂O"),
        (r"We present \ourmethod{} and \rev{new words}", "We present ourmethod and new words"),
        (r"\href{https://example.org/~a_b}{our code}", "our code (https://example.org/~a_b)"),
        (r"from $5 to $10, or \emph{~20\%}", "from $5 to $10, or ~20%"),
        (r"$\frac{a+b}{2}$ in $O(n\log n)$", "(a+b)/2 in O(n log n)"),
        (r"$10^{9} M_\odot$ and $x_{i+j}$", "10⁹ M⊙ and x_(i+j)"),
        (r"$\rho\in [0,1]$ with \k{appa}=0.7", "ρ∈[0,1] with κ=0.7"),
        (r"J/{\ensuremathψ} as in \cite{key}", "J/ψ as in [key]"),
        (r"a 9$\times$ gain, $\widetilde{\mathcal O}(n)$ and $\overline{MS}$", "a 9× gain, Õ(n) and M̅S̅"),
        (r"at $z$ ~ 2, z~3 and T ~ 4 K, as in Fig.~5 at $6~{\rm K}$", "at z ~ 2, z~3 and T ~ 4 K, as in Fig. 5 at 6 K"),
        ("at z~3 in Fig.~5", "at z~3 in Fig. 5"),
        (r"$\frac{2}{3}k$, $\frac{2}{3k}$, spin-$\frac12$ chains", "(2/3)k, 2/(3k), spin-1/2 chains"),
        (r"$D_{(s)}$ and $\frac{1}{2}\le x$", "D_(s) and 1/2≤x"),
        ("in O(k^{-3/4}) and 10^{5} steps", "in O(k^(-3/4)) and 10⁵ steps"),
        (r"\textcolor{red}{kept} words", "kept words"),
        (
            "the {D}irichlet--Neumann set {0, 1} at https://example.org/a--b",
            "the Dirichlet–Neumann set {0, 1} at https://example.org/a--b",
        ),
        (r"$\sqrt{k}d$, $\sqrt{kd}$, $\sqrt{k}^3$, $2\sqrt[3]{k}$", "(√k)d, √(kd), (√k)³, 2(³√k)"),
        (r"$\sqrt{k}\log k$ at $\sqrt{s_{NN}}=5$ and 1 pT/$\sqrt{Hz}$", "√k log k at √s_NN=5 and 1 pT/√Hz"),
        (r"$2^kd$, $2^{kd}$, $x^{2k}$, $u_iv_j$, $x^{a_i}$", "2^k d, 2^kd, x^(2k), u_i v_j, x^(a_i)"),
        (r"$N_pairs$ of La$_x$MnO$_3$ with $f_i(x)$", "N_pairs of La_xMnO₃ with f_i(x)"),
        (r"$\frac{a}{b}^2$, $a/\frac{b}{c}$, $\frac{a}{bc}$, $\frac{dy}{dx}$", "(a/b)², a/(b/c), a/(bc), dy/dx"),
        (r"${a+b\over c}d$ and ${n\choose k}$", "((a+b)/c)d and C(n, k)"),
        (r"for ~$9 a day (~\$3 at night), or ~US$20", "for ~$9 a day (~$3 at night), or ~US$20"),
        (r"some ~$10^4$ knots in~$3$ ropes", "some ~10⁴ knots in 3 ropes"),
        (r"$5, $7 or $9 for $n$ knots, and $2n$ ends", "$5, $7 or $9 for n knots, and 2n ends"),
        ("a\x92 b\0\n  c &amp; d\ud800", "a b c & d"),
    ],
)
def test_tex_becomes_readable(source, text):
    assert clean_text(source) == text


DEBRIS = [
    "$",
    "$$",
    "{",
    "}",
    "%",
    "&",
    "~",
    "^",
    "_",
    "\\\\",
    r"\href",
    r"\emph{",
    r"\frac",
    r"\begin{x}",
    r"\sqrt[",
    r"\own",
]


@given(st.lists(st.sampled_from(DEBRIS), max_size=6))
def test_no_word_is_lost_to_broken_tex(debris):
    words = ["first", *(f"word{letter}" for letter in "abcdef"[: len(debris)])]
    source = " ".join(part for pair in zip(words, [*debris, ""], strict=True) for part in pair)
    text = clean_text(source)
    assert [word for word in words if word not in text] == []


def test_deep_nesting_is_left_as_it_is():
    source = r"\emph{" * 2_000 + "deep" + "}" * 2_000
    assert clean_text(source) == source


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("KNOT : A Study", "KNOT: A Study"),
        ("KNOT: : Tying Ropes", "KNOT: Tying Ropes"),
        ("We propose **KNOT** (**K**inky ropes)", "We propose KNOT (Kinky ropes)"),
        ("On the \"Failed Knot'' Path", "On the “Failed Knot” Path"),
        *((text, text) for text in ("a map f : X to Y", "x**2 + y**2", "a ratio of 10 : 1")),
    ],
)
def test_slips_of_typing_are_put_right(typed, shown):
    assert clean_text(typed) == shown
