import base64
import re
from email.header import decode_header, make_header
from email.utils import parseaddr
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import Subscriber
from digest import environment
from digest.errors import OperatorError
from digest.jobs.mailing import WRITERS
from digest.membership.by_the_operator import invite_all
from digest.membership.signing_in import ask_to_sign_in
from digest.outbox import mime
from digest.outbox.sender import drain
from digest.site_details.details import current_details
from tests.support.factories import make_reader, send_digests
from tests.support.pages import press, texts
from tests.support.smtp import body

NAME = 'Müller & Sons, "R&D" <Papers>'
PAGE = "/admin/details/"
ONE_PIXEL = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")


@pytest.fixture
def named(settings):
    settings.SITE_NAME = NAME


def save(client, page=None, **typed):
    return press(client, page or client.get(PAGE), "Save", **typed)


def test_the_products_name_is_written_into_no_page_or_mail_but_about(settings):
    files = [path for path in Path(settings.TEMPLATE_DIR).rglob("*.*") if "inbox papers" in path.read_text().lower()]
    assert [path.name for path in files] == ["about.html"]


def test_pages_and_feeds_bear_the_name(named, sample_papers, admin_client):
    for path in ("/", "/sign-in", "/privacy", "/nowhere", "/admin/"):
        page = admin_client.get(path)
        assert texts(page, "head > title")[0].endswith(NAME)
        assert "Inbox Papers" not in page.text
    assert "Inbox Papers" not in admin_client.get("/feeds/papers.atom").text


def test_mail_bears_the_name_the_logo_and_the_contact(named, sample_papers, admin_client, smtp):
    logo = SimpleUploadedFile("logo.png", ONE_PIXEL)
    save(admin_client, invitation_line="Ada here, from <b>room 4</b>.", contact="Ada <ada@example.org>", logo=logo)
    make_reader("reader@example.org")
    send_digests()
    ask_to_sign_in("reader@example.org")
    Subscriber.objects.create(email="new@example.org")
    invite_all(Subscriber.objects.filter(email="new@example.org"))
    drain(WRITERS)
    assert len(smtp.messages) == 3
    for message in smtp.messages:
        assert body(message).startswith(NAME.upper())
        assert "Contact: Ada <ada@example.org>" in body(message)
        assert "Contact: Ada &lt;ada@example.org&gt;" in body(message, "html")
        assert re.search(r'<img [^>]*src="https://papers.example.org/logo\?v=\w+"', body(message, "html"))
        assert "Inbox Papers" not in f"{message['Subject']}{message['List-Id']}{body(message)}{body(message, 'html')}"
    [invitation] = [message for message in smtp.messages if message["To"] == "new@example.org"]
    assert invitation["Subject"] == f"You are invited to {NAME}"
    assert "Ada here, from <b>room 4</b>." in body(invitation)
    assert "Ada here, from &lt;b&gt;room 4&lt;/b&gt;." in body(invitation, "html")
    assert sum("room 4" in body(message) for message in smtp.messages) == 1


@pytest.mark.parametrize(
    ("given", "name"), [("", NAME), ("a@example.org", NAME), ("Ada Lovelace <a@example.org>", "Ada Lovelace")]
)
def test_a_sender_without_a_name_gets_the_sites(monkeypatch, given, name):
    monkeypatch.setenv("FROM_EMAIL", given)
    assert parseaddr(environment.sender(NAME, "a@example.org")) == (name, "a@example.org")


@pytest.mark.parametrize("name", ["x" * 61, "Two\nlines"])
def test_a_name_must_be_one_short_line(monkeypatch, name):
    monkeypatch.setenv("SITE_NAME", name)
    with pytest.raises(OperatorError, match="SITE_NAME must be one line"):
        environment.short_name("SITE_NAME", "")


def test_the_logo_is_served_as_what_it_is_and_can_be_removed(admin_client, client):
    assert client.get("/logo").status_code == 404
    save(admin_client, logo=SimpleUploadedFile("logo.png", ONE_PIXEL))
    logo = client.get(re.search(r'<img src="([^"]+)"', client.get("/sign-in").text)[1])
    assert (logo.content, logo["Content-Type"]) == (ONE_PIXEL, "image/gif")
    save(admin_client, remove_logo="on")
    assert "<img" not in client.get("/sign-in").text


@pytest.mark.parametrize(
    ("content", "said"),
    [(b"<svg onload='go()'/>", "no PNG, JPEG or GIF"), (ONE_PIXEL + bytes(4_000_000), "A logo may be 1 MB")],
    ids=["svg", "large"],
)
def test_a_bad_logo_is_refused_and_the_typing_is_kept(admin_client, content, said):
    page = save(admin_client, about="Our reading group", logo=SimpleUploadedFile("logo.png", content))
    assert said in page.text
    assert texts(page, "[name=about]") == ["Our reading group"]
    assert current_details().about == ""


def test_about_shows_the_operators_words_as_text_and_an_old_tab_keeps_them(admin_client, client):
    old_tab = admin_client.get(PAGE)
    save(admin_client, about="<script>go()</script>\r\nSee https://example.org/lab")
    save(admin_client, old_tab, contact="ada@example.org")
    page = client.get("/about")
    assert "&lt;script&gt;go()&lt;/script&gt;<br>" in page.text
    assert '<a href="https://example.org/lab"' in page.text
    assert "Contact: ada@example.org" in texts(page, "footer p")


def test_a_text_that_two_have_changed_is_replaced_only_when_saved_again(admin_client):
    old_tab = admin_client.get(PAGE)
    save(admin_client, about="A colleague's paragraph")
    question = save(admin_client, old_tab, about="Mine")
    assert texts(question, ".errorlist li")[0].endswith("It now reads: A colleague's paragraph")
    assert current_details().about == "A colleague's paragraph"
    save(admin_client, question)
    assert current_details().about == "Mine"


def test_a_long_name_in_a_header_is_split_into_words_that_decode_to_it():
    name = "Arbeitsgruppe für Quantenoptik und Präzisionsmessung, Köln"
    header = mime.with_name(name, "a@example.org")
    assert max(map(len, header.split())) <= 75
    assert str(make_header(decode_header(header))) == f"{name} <a@example.org>"


def test_privacy_follows_the_settings(db, client, settings, tmp_path):
    def said():
        return texts(client.get("/privacy"), "main")[0]

    settings.EMAIL_BACKEND = "digest.outbox.local_mailbox.MailboxBackend"
    assert "same-day mail are kept for 365 days" in said()
    assert "Mail is not sent yet" in said()
    assert not re.search("OpenAlex|bioRxiv|sign-in service|The mail server at", said())
    settings.EMAIL_BACKEND, settings.EMAIL_HOST = "django.core.mail.backends.smtp.EmailBackend", "relay.example.org"
    settings.BOUNCE_MAILBOX_URL = "imaps://user:hunter2@imap.example.org/INBOX"
    settings.OPENALEX_API_KEY, settings.OIDC_ISSUER = "hunter2", "https://login.example.org/tenant"
    settings.RETENTION_DAYS, settings.BACKUP_DIR, settings.DIGEST_SOURCES = 60, tmp_path, ["biorxiv"]
    for words in (
        *("same-day mail are kept for 90 days", "changes of address are kept for 60 days", "keeps the last 3"),
        *("mail server at relay.example.org", "mailbox at imap.example.org", "sign-in service at login.example.org"),
        *("OpenAlex sees", "bioRxiv is asked"),
    ):
        assert words in said()
    assert not re.search("hunter2|Hugging Face|Mail is not sent yet", said())
    settings.RETENTION_DAYS = 0
    assert "same-day mail are kept until you delete your account" in said()
