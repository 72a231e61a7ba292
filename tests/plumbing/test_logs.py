import socket

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accounts.tokens import Purpose, make_revocable_token, make_token
from benchmarks.servers import eventually, is_listening
from digest.plumbing.logs import scrub


@given(st.integers(0, 2**62), st.sampled_from(Purpose))
def test_every_token_is_taken_out(row_id, purpose):
    line = f"/vote/{make_token(purpose, row_id)}/1/more /feeds/{make_revocable_token(purpose, row_id, 3)}.atom"
    assert scrub(line) == "/vote/[token]/1/more /feeds/[token].atom"


def test_addresses_and_logins_are_taken_out_and_the_rest_stays():
    assert scrub("550 <o'neil+x@cs.example.edu>: a%40example.org") == "550 <[address]>: [address]"
    assert scrub("redis://:secret@redis:6379/0") == "redis://[login]@redis:6379/0"
    assert scrub(plain := "mail@host ready; 2603.00001 from 127.0.0.1 in python3.11/site-packages") == plain


@pytest.mark.parametrize("server", ["inbox-papers serve", "gunicorn digest.wsgi --threads 2 --bind 127.0.0.1:PORT"])
def test_a_crash_and_a_broken_request_leave_no_token_in_a_servers_log(migrated_site, server):
    site = migrated_site
    site.env["DIGEST_SOURCES"] = "none"
    site.run("import_subscribers", site.write("list.csv", "ada@example.org"), "--confirmed")
    trap = "CREATE TRIGGER trap BEFORE UPDATE ON accounts_subscriber BEGIN SELECT raise(ABORT, 'ada@example.org'); END"
    code = f"from digest.outbox.letters import *; connection.cursor().execute({trap!r}); print(unsubscribe_link(1))"
    link = site.run("shell", "-v0", "-c", f"from django.db import connection; {code}").strip()
    site.start(*server.replace("PORT", str(site.port)).split())
    eventually(lambda: is_listening(site.port))
    assert httpx.post(link, trust_env=False, timeout=60).status_code == 500
    with socket.create_connection(("127.0.0.1", site.port)) as client:
        client.sendall(f"GET {link}\r\n\r\n".encode())
        client.recv(100)
    log = site.log.read_text()
    assert ("/unsubscribe/[token]" in log, "IntegrityError: [address]" in log) == (True, True)
    assert (link[-22:] in log, "ada@" in log) == (False, False)
