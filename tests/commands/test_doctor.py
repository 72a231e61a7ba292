import ssl

import pytest

from benchmarks.servers import free_port
from digest.doctor import mail, ranking, smtp_server, workers
from digest.doctor.all_checks import examine
from tests.support.smtp import MailServer


@pytest.fixture
def check(settings, certificate, monkeypatch):
    monkeypatch.setattr(smtp_server, "SECONDS", 1)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate)
    servers = {"smtp": {}, "smtp+tls": {"tls_context": tls, "require_starttls": True}, "smtp+ssl": {"ssl_context": tls}}

    def check(speaks="smtp", told="smtp", password="secret", **replies):
        with MailServer(**servers[speaks]) as server:
            vars(server).update(replies)
            settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_TIMEOUT = "127.0.0.1", server.port, 2
            settings.EMAIL_USE_TLS, settings.EMAIL_USE_SSL = told == "smtp+tls", told == "smtp+ssl"
            settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = password and "user", password
            finding = smtp_server.check_relay()
        assert server.raw == []
        assert "secret" not in finding.text
        return finding

    return check


@pytest.mark.parametrize("password", ["secret", ""])
@pytest.mark.parametrize("told", ["smtp", "smtp+tls", "smtp+ssl"])
@pytest.mark.parametrize("speaks", ["smtp", "smtp+tls", "smtp+ssl"])
def test_a_wrong_tls_mode_is_named_with_the_right_one(check, speaks, told, password):
    finding = check(speaks, told, password)
    assert finding.grade == "ok" if speaks == told else finding.text.endswith(f"Begin EMAIL_URL with {speaks}://")


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ({"at_login": "535 5.7.8 No"}, "password was refused (535 5.7.8 No)"),
        ({"at_sender": "530 5.7.0 Authentication required", "password": ""}, "Put a user and password"),
        ({"at_sender": "550 5.7.1 Not you"}, "may send as FROM_EMAIL"),
        ({"at_recipient": {"papers@papers.example.org": "554 5.7.1 Relay access denied"}}, "Relay access denied"),
    ],
)
def test_a_refusal_is_found_without_sending(check, replies, words):
    finding = check(**replies)
    assert (finding.grade, words in finding.text) == ("FAULT", True)


def test_a_wrong_port_and_an_untrusted_certificate(check, settings, monkeypatch, source_server):
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "not trusted" in check("smtp+tls", "smtp+tls").text
    settings.EMAIL_PORT = free_port()
    assert "Check the port" in smtp_server.check_relay().text
    settings.EMAIL_PORT = int(source_server.url.rpartition(":")[2])
    assert "does not answer as a mail server" in smtp_server.check_relay().text


@pytest.mark.parametrize(
    ("site_url", "sender", "grades"),
    [
        ("http://127.0.0.1:8000", "papers@example.org", ["FAULT"]),
        ("https://localhost", "papers@example.org", ["FAULT"]),
        ("http://127.0.0.1:8000", "papers@localhost", ["warning"]),
        ("http://papers.example.org", "papers@example.org", ["warning"]),
        ("https://papers.example.org", "papers@example.org", ["ok"]),
    ],
)
def test_localhost_links_are_a_fault_in_real_mail(smtp, settings, site_url, sender, grades):
    settings.SITE_URL, settings.FROM_EMAIL, settings.TRUSTED_PROXIES = site_url, sender, ["set"]
    assert [finding.grade for finding in mail.check_links()] == grades


def test_each_fault_is_found_whatever_else_is_wrong(db, settings, tmp_path, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    settings.DIGEST_DEVICE, settings.DIGEST_MODEL, settings.DIGEST_SOURCES = "cuda", str(tmp_path), ["hf"]
    settings.REDIS_URL, settings.HF_PAPERS_URL = (f"{scheme}://127.0.0.1:{free_port()}" for scheme in ("redis", "http"))
    assert [part for part, finding in examine() if finding.grade == "FAULT"] == ["Device", "Model", "Sources", "Queue"]


def test_the_real_model_passes_and_a_schedule_that_is_not_running_is_a_warning(db, with_model):
    assert [finding.grade for finding in (*ranking.check_model(), *workers.check_workers())] == ["ok", "warning"]
