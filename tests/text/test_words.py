import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from digest.text.words import LONGEST_WORD, beginnings_of, fold, stem_of, stems_of, words_of, written_words

SCIENTIFIC = st.text("abeiksyCHOT012 -–_^+#*'’.(αΛμé₂⁺", max_size=30)


@pytest.mark.parametrize(
    "spellings",
    [
        ("T₂", "T2", "t_2", "T^2"),
        ("CD-8", "CD8", "cd‑8", "CD−8"),
        ("BERT-2", "BERT2", "Bert 2"),
        ("4-D", "4D"),
        ("N₂O", "N2O"),
        ("γ-secretase", "Gamma-secretase", "gamma secretase"),
        ("PPARγ", "PPAR-gamma", "PPARgamma"),
        ("ΩCDM", "OmegaCDM", "Ω-CDM"),
        ("Łódź", "Lodz", "Ło\u0301dz\u0301"),
        ("Parkinson's", "Parkinson’s", "parkinson"),
        ("regularisation", "regularization"),
        ("flavours", "flavor"),
        ("fibres", "fiber"),
        ("labelled", "labeled"),
        ("galaxies", "galaxy"),
        ("TPUs", "TPU"),
        ("viruses", "virus"),
        ("D*", "D∗", "d*"),
        ("K⁺", "K+"),
    ],
)
def test_spellings_of_one_word_are_folded_alike(spellings):
    assert len({tuple(words_of(spelling)) for spelling in spellings}) == 1


def test_a_sign_makes_another_word_of_a_letter():
    assert [words_of(word) for word in ("F", "F#", "F*", "F+", "F++")] == [
        ["f"],
        ["fsharp"],
        ["fstar"],
        ["fplus"],
        ["fplusplus"],
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C++20", "cplusplus 20"),
        ("KnotNet++", "knotnet plusplus"),
        ("n+1 and a*b", "n 1 and a b"),
        ("sketch-to-4D", "sketch to 4d"),
        ("1D-2D", "1d 2d"),
        ("alphabet betaine gammas", "alphabet betaine gamma"),
        ("κόμβος", "κομβοσ"),
        ("lens bias news", "lens bias news"),
        ("… ∞ !", ""),
    ],
)
def test_text_is_cut_into_words(text, words):
    assert words_of(text) == words.split()


def test_stems_join_a_words_forms_and_drop_function_words():
    assert stems_of("the knotting of ropes") == stems_of("knotted rope")
    assert (stem_of("who"), stem_of("WHO")) == ("", "who")


def test_folding_for_stored_hashes_only_drops_case_and_accents():
    assert fold("Écoles Große H₂ α-Łuk") == "ecoles grosse h2 α-łuk"


def test_a_huge_word_is_cut_off():
    assert words_of("z" * 100_000) == ["z" * LONGEST_WORD]


@given(st.text(max_size=30) | SCIENTIFIC)
def test_words_are_lower_case_letters_and_digits(text):
    assert all(word.isalnum() and word == word.casefold() for word in words_of(text) + stems_of(text))


@given(SCIENTIFIC, SCIENTIFIC)
def test_a_words_neighbours_do_not_change_it(first, second):
    assert words_of(f"{first} {second}") == words_of(first) + words_of(second)


@given(SCIENTIFIC)
def test_case_does_not_change_words(text):
    assert words_of(text.upper()) == words_of(text.lower())


@given(SCIENTIFIC)
def test_written_words_hold_all_the_words(text):
    assert words_of(" ".join(written_words(text))) == words_of(text)


@given(
    st.text(string.ascii_lowercase, min_size=4, max_size=6),
    st.sampled_from("s ies ches ise ised ises isers ising isations ysed our ours oural tre bres elled elling".split()),
)
def test_every_beginning_of_a_word_finds_it_however_it_was_folded(root, ending):
    [folded] = words_of(root + ending)
    for length in range(3, len(root + ending) + 1):
        asked = [word for (word,) in beginnings_of((root + ending)[:length])]
        assert folded in asked or folded.startswith(asked[0].removesuffix("*"))
