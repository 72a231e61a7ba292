"""Anyone can write to the bounce address."""

import pytest

from digest.outbox.bounces.parsing import Notice, read_notice
from digest.outbox.smtp_replies import tidy


@pytest.mark.parametrize(
    "parameters",
    ["boundary*0=a; boundary*=b", "boundary*=idna''%ff", "boundary*=a%00''b", 'name="' + ";" * 250_000],
    ids=["numbered and not", "no charset", "NUL in the charset", "endless"],
)
def test_a_bounce_whose_boundary_cannot_be_read_is_read_whole(parameters):
    head = f"From: mailer-daemon@example.net\nSubject: Undeliverable\nContent-Type: multipart/report; {parameters}"
    notice = read_notice(f"{head}\n\nada@example.org: 550 No such user\n".encode())
    assert notice.cause_for("ada@example.org") == "ada@example.org: 550 No such user"


@pytest.mark.parametrize("space", [" ", "\x1c", "\r "])
def test_mail_nested_without_end_is_no_report_however_it_is_spaced(space):
    assert read_notice(f"Content-Type:{space}message/rfc822\n\n".encode() * 2_000) == Notice()


def test_a_providers_words_can_be_stored_whatever_its_json_spells():
    assert tidy("550 No\0 such \ud83duser") == "550 No such user"
