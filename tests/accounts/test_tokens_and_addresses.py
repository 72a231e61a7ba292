import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from accounts.tokens import Purpose, make_token, read_token
from accounts.validation import clean_address, clean_interests


def test_a_token_opens_only_its_own_purpose_and_row():
    token = make_token(Purpose.VOTE, 7)
    assert read_token(Purpose.VOTE, token) == 7
    assert read_token(Purpose.UNSUBSCRIBE, token) is None
    assert read_token(Purpose.VOTE, "8" + token[1:]) is None


def test_a_token_in_mail_already_sent_still_opens(settings):
    settings.SECRET_KEY = "a fixed key"
    assert read_token(Purpose.UNSUBSCRIBE, "12345.bOzTyFUehr9BU3n8wXIBUsaFifvu6jOmmhfM0h3gSv4") == 12345


@given(st.text())
def test_made_up_tokens_open_nothing(text):
    assert read_token(Purpose.CONFIRM, text) is None


@pytest.mark.parametrize(
    ("typed", "stored"),
    [(" Ada@Example.ORG ", "ada@example.org"), ("a@bücher.de", "a@xn--bcher-kva.de"), ("a+b@lab.test", "a+b@lab.test")],
)
def test_one_mailbox_has_one_spelling(typed, stored):
    assert clean_address(typed) == stored


@pytest.mark.parametrize(
    "typed",
    ["", "ada", "a@b", "a@example.org\nBcc: b@example.org", "a" * 300 + "@example.org", "=?utf-8?q?b?=@example.org"],
)
def test_bad_addresses_are_refused(typed):
    with pytest.raises(ValidationError):
        clean_address(typed)


def test_interests_are_tidied_and_limited():
    assert clean_interests([" dark  matter ", "", "Dark Matter", "a\0b"]) == ["dark matter", "a b"]
    with pytest.raises(ValidationError, match="20 interests"):
        clean_interests(map(str, range(21)))
