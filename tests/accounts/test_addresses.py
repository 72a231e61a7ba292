import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from accounts.addresses import read_entries
from accounts.validation import clean_address

WORDS = st.text("abz09'+-_&/#!", min_size=1, max_size=5)
ADDRESSES = st.lists(WORDS, min_size=1, max_size=3).map(lambda words: ".".join(words) + "@example.org")
WRAPPINGS = st.sampled_from(
    [
        *("{0}", "<{0}>", "'{0}'", '"{0}"', "mailto:{0}", "{0} (Zoë Roe)", "{0}<mailto:{0}>", "'{0}' <{0}>"),
        *("Sean O'Brien <{0}>", '"Roe, Zoë; PhD" <{0}>'),
    ]
)
SEPARATORS = st.sampled_from([",", ", ", ";", "; ", "\n", "\r\n", "\t", " ::: ", ",\n", "，"])
NO_ADDRESSES = st.sampled_from(["bob", "bob at example.org", "bob@", "sean brien@example.org", "a@b@example.org"])


@given(ADDRESSES, WRAPPINGS)
def test_an_address_is_the_same_however_it_is_wrapped(address, wrapping):
    assert clean_address(wrapping.format(address)) == address


@given(st.lists(st.tuples(ADDRESSES, WRAPPINGS) | st.tuples(NO_ADDRESSES, st.just("{0}")), max_size=5), SEPARATORS)
def test_every_entry_of_a_list_comes_back_whole(entries, separator):
    text = separator.join(wrapping.format(address) for address, wrapping in entries)
    assert [entry.address for entry in read_entries(text)] == [address for address, _ in entries]


@given(st.text("ab@.,; <>\"'()\n:", max_size=30))
def test_no_letter_of_any_text_is_lost(text):
    assert set("ab") & set(text) <= set("".join(address + name for address, name in read_entries(text)))


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("Roe, Zoë <z@example.org>; b@example.org", [("z@example.org", "Zoë Roe"), ("b@example.org", "")]),
        ("a@example.org b@example.org", [("a@example.org", ""), ("b@example.org", "")]),
        ("O’Brien <o’brien@example.org>", [("o'brien@example.org", "O’Brien")]),
        ("A <a@example.org> B <b@example.org>", [("a@example.org", "A"), ("b@example.org", "B")]),
        ("a@example.org Bo <b@example.org>", [("a@example.org Bo <b@example.org>", "")]),
    ],
)
def test_names_are_told_from_addresses(text, entries):
    assert read_entries(text) == entries


@pytest.mark.parametrize("text", ["sean brien@example.org", "sean,brien@example.org", "a@example.org b@example.org"])
def test_no_address_is_cut_out_of_a_longer_text(text):
    with pytest.raises(ValidationError, match="not one address"):
        clean_address(text)
