"""Reports on a message, and a real IMAP server to leave them in."""

import email
import grp
import imaplib
import os
import pwd
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks.servers import Program, eventually, free_port, is_listening
from tests.support import missing

PASSWORD = "p@ss word"
_WITH_TOKENS = """
auth_mechanisms = plain xoauth2
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth2
}}
service anvil {{
  # Otherwise each refusal would slow down the next login.
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""
_TOKEN_CHECK = "introspection_mode = post\nintrospection_url = {url}\nactive_attribute = active\nactive_value = true\n"


def _report(kind, fields, message):
    opening = (
        f"From: MAILER-DAEMON@example.net\r\nSubject: Report\r\n"
        f"Content-Type: multipart/report; report-type={kind}; boundary=part\r\n\r\n"
        f"--part\r\n\r\nA report.\r\n--part\r\nContent-Type: message/{kind}\r\n\r\n{fields}\r\n\r\n"
        f"--part\r\nContent-Type: message/rfc822\r\n\r\n"
    )
    return opening.encode() + message + b"\r\n--part--\r\n"


def bounce_of(message, address=None):
    recipient = f"Final-Recipient: rfc822; {address or email.message_from_bytes(message)['To']}"
    verdict = "Action: failed\r\nStatus: 5.1.1\r\nDiagnostic-Code: smtp; 550 No such user"
    return _report("delivery-status", f"Reporting-MTA: dns; example.net\r\n\r\n{recipient}\r\n{verdict}", message)


def complaint_of(message, kind="abuse"):
    return _report("feedback-report", f"Feedback-Type: {kind}\r\nVersion: 1", message)


@contextmanager
def dovecot(checks_tokens_at=""):
    """Yields a session with the mailbox of the user `bounces`. Whoever logs in with a token gets the same mailbox."""
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin") or missing("Dovecot is not installed")
    user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
    group, port = grp.getgrgid(user.pw_gid).gr_name, free_port()
    with tempfile.TemporaryDirectory(prefix="inbox-papers-imap-") as name:
        folder = Path(name)
        shutil.chown(folder, user.pw_uid)
        (folder / "conf").write_text(f"""
            protocols = imap
            listen = 127.0.0.1
            ssl = no
            base_dir = {folder}/run
            state_dir = {folder}/run
            log_path = {folder}/log
            auth_failure_delay = 0
            first_valid_uid = 1
            default_login_user = {user.pw_name}
            default_internal_user = {user.pw_name}
            default_internal_group = {group}
            mail_location = maildir:{folder}/mail
            passdb {{
              driver = passwd-file
              args = {folder}/users
            }}
            userdb {{
              driver = static
              args = uid={user.pw_uid} gid={user.pw_gid} home={folder}
            }}
            service anvil {{
              chroot =
            }}
            service imap-login {{
              chroot =
              inet_listener imap {{
                port = {port}
              }}
            }}
            {_WITH_TOKENS.format(folder=folder) if checks_tokens_at else ""}
        """)
        (folder / "oauth2").write_text(_TOKEN_CHECK.format(url=checks_tokens_at))
        (folder / "users").write_text(f"bounces:{{PLAIN}}{PASSWORD}\n")
        as_user = {"user": user.pw_uid, "group": user.pw_gid} if os.geteuid() == 0 else {}
        with Program([program, "-F", "-c", folder / "conf"], folder / "output", **as_user):
            eventually(lambda: is_listening(port), seconds=30)
            with imaplib.IMAP4("127.0.0.1", port) as session:
                session.login("bounces", PASSWORD)
                yield session
