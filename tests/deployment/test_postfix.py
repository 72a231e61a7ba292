"""A real Postfix on loopback as the relay, with STARTTLS and a login. It hands everything on to the test's server."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from benchmarks.servers import Program, eventually, free_port, is_listening
from tests.support import missing
from tests.support.smtp import body

SETTINGS = """
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file = {folder}/mail.log
maillog_file_prefixes = {folder}
myhostname = relay.example.org
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mydestination =
alias_maps =
relayhost = [127.0.0.1]:{next_port}
smtp_dns_support_level = disabled
smtpd_peername_lookup = no
smtpd_tls_security_level = encrypt
smtpd_tls_chain_files = {folder}/both.pem
smtpd_sasl_auth_enable = yes
smtpd_sasl_local_domain = relay
cyrus_sasl_config_path = {folder}/sasl
smtpd_relay_restrictions = permit_sasl_authenticated, reject
smtpd_recipient_restrictions = check_recipient_access regexp:{folder}/recipients
smtpd_error_sleep_time = 0
"""
SERVICES = """
127.0.0.1:{port} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
tlsmgr unix - - n 1000? 1 tlsmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
proxymap unix - - n - - proxymap
smtp unix - - n - - smtp
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
"""
RECIPIENTS = "/^dead/ 550 5.1.1 User unknown\n/^grey/ 450 4.7.1 Greylisted\n"
LOGINS = "pwcheck_method: auxprop\nauxprop_plugin: sasldb\nmech_list: PLAIN LOGIN\nsasldb_path: {folder}/logins\n"


@pytest.fixture
def postfix_port(smtp, certificate):
    if not (Path("/usr/sbin/postfix").exists() and Path("/usr/sbin/saslpasswd2").exists()):
        missing("Postfix or saslpasswd2 is not installed")
    if os.geteuid():
        pytest.skip("only root can start Postfix")
    port = free_port()
    # Postfix's own user cannot enter the test's folder.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        for part in ("queue", "sasl"):
            (folder / part).mkdir()
        files = {"main.cf": SETTINGS, "master.cf": SERVICES, "recipients": RECIPIENTS, "sasl/smtpd.conf": LOGINS}
        for path, text in files.items():
            (folder / path).write_text(text.format(folder=folder, port=port, next_port=smtp.port))
            # Postfix waits for a file that was changed just now.
            os.utime(folder / path, (0, 0))
        shutil.copy(certificate, folder / "both.pem")
        add_login = ["/usr/sbin/saslpasswd2", "-p", "-c", "-f", folder / "logins", "-u", "relay", "papers"]
        subprocess.run(add_login, input=b"secret", check=True)
        (folder / "logins").chmod(0o644)
        with Program(["/usr/sbin/postfix", "-c", folder, "start-fg"], folder / "start.log"):
            eventually(lambda: is_listening(port), seconds=60)
            yield port
            subprocess.run(["/usr/sbin/postfix", "-c", folder, "abort"], check=True, capture_output=True)


def test_through_postfix_after_a_wrong_password_and_past_dead_addresses(live_site, smtp, postfix_port, certificate):
    names = [*(f"dead{number}" for number in range(7)), "grey", "ada", "wei"]
    rows = "".join(f"{name}@example.org,galaxy formation\n" for name in names)
    live_site.run("import_subscribers", live_site.write("list.csv", f"email,interests\n{rows}"), "--confirmed")
    live_site.run("fetch_papers")
    live_site.env |= {"SSL_CERT_FILE": str(certificate), "FROM_EMAIL": "papers@example.org"}
    relay = f"smtp+tls://papers:{{}}@127.0.0.1:{postfix_port}"

    refusal = live_site.run("send_digests", "--all", fails=True, EMAIL_URL=relay.format("wrong"))
    assert "the user name or password was refused: 535" in refusal

    live_site.run("send_digests", EMAIL_URL=relay.format("secret"))
    status = live_site.status()
    assert {state: count for state, count in status["deliveries"].items() if count} == {
        "sent": 2,
        "deferred": 1,
        "failed": 7,
    }
    assert (status["subscribers"]["bounced"], status["sending"]["paused"]) == (7, False)
    eventually(lambda: len(smtp.raw) == 2)
    for mail in smtp.messages:
        assert "(Postfix) with ESMTPSA" in mail["Received"]
        assert "Galax" in body(mail)
