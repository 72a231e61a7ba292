"""A token server and an SMTP server on loopback that answer in the words of Microsoft 365."""

import base64
import json
import re
from datetime import timedelta
from urllib.parse import parse_qsl

from aiosmtpd.smtp import SMTP, AuthResult
from django.utils import timezone

from digest.outbox.login.oauth_app import MICROSOFT_SCOPE, read_app
from tests.support.smtp import MailServer
from tests.support.web_server import Reply, ScriptedServer

MAILBOX = "papers@papers.example.org"
TENANT = "aaaabbbb-0000-cccc-1111-dddd2222eeee"
CLIENT_ID = "00001111-aaaa-2222-bbbb-3333cccc4444"
SECRET = "Qx8~made.up+for&tests=only"
REFUSED = "535 5.7.3 Authentication unsuccessful [AM0.example]"


def entra_error(number, words, error="invalid_client", status=401):
    description = f"AADSTS{number}: {words}. Visit the portal.\r\nTrace ID: 1\r\nCorrelation ID: 2"
    return Reply(json.dumps({"error": error, "error_description": description, "error_codes": [number]}), status)


EXPIRED = entra_error(7000222, f"The provided client secret keys for app '{CLIENT_ID}' are expired")


class Tenant(ScriptedServer):
    """It issues tokens at /token, and tells Dovecot at /check whether one is good."""

    def __init__(self):
        super().__init__()
        self.answer = lambda request: self._issue(request) if request.path == "/token" else self._check(request)
        self.reset()

    def reset(self):
        self.requests.clear()
        self.roles = ["SMTP.SendAsApp", "IMAP.AccessAsApp"]
        self.has_service_principal = True
        self.reply = None
        self.issued = []
        # The roles and the expiry of each token that has not been revoked.
        self.valid = {}

    def app(self, **changes):
        given = {"tenant": TENANT, "client_id": CLIENT_ID, "secret": SECRET, "scope": ""}
        return read_app(**given | {"token_url": f"{self.url}/token"} | changes)

    def admits(self, token, role):
        roles, expires_at = self.valid.get(token, ([], None))
        return role in roles and self.has_service_principal and timezone.now() < expires_at

    def _issue(self, request):
        form = dict(parse_qsl(request.body.decode()))
        if self.reply:
            return self.reply
        if (form["grant_type"], form.get("scope")) != ("client_credentials", MICROSOFT_SCOPE):
            return entra_error(1002012, "The provided value for scope is not valid", "invalid_scope", 400)
        if form["client_secret"] != SECRET:
            return entra_error(7000215, "Invalid client secret provided")
        # As long as a real one, which does not fit into an SMTP command.
        claims = {"tid": TENANT, "n": len(self.issued), "rh": "x" * 900} | ({"roles": self.roles} if self.roles else {})
        token = f"eyJ0eXAiOiJKV1QifQ.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.c2ln"
        self.issued.append(token)
        self.valid[token] = list(self.roles), timezone.now() + timedelta(seconds=3599)
        return json.dumps({"token_type": "Bearer", "expires_in": 3599, "access_token": token})

    def _check(self, request):
        if self.admits(dict(parse_qsl(request.body.decode()))["token"], "IMAP.AccessAsApp"):
            return Reply(json.dumps({"active": "true", "email": MAILBOX}), headers={"Content-Type": "application/json"})
        return Reply('{"active": "false"}', 401, {"Content-Type": "application/json"})


class _TakesLongLines(SMTP):
    line_length_limit = 12_288


class OAuthMailServer(MailServer):
    def __init__(self, tenant, **options):
        super().__init__(**options)
        self.tenant = tenant
        self.controller.factory = lambda: _TakesLongLines(self, **self.controller.SMTP_kwargs)
        self.reset()

    def reset(self):
        self.raw.clear()
        self.sessions.clear()
        self.after_body = {}
        self.at_sender = self.at_login = None
        self.mechanisms = "LOGIN XOAUTH2"
        # The step at which a connection's token is checked again, and the reply if it is no longer good.
        self.on_lapse = ("MAIL", "530 5.7.57 Client not authenticated to send mail")
        self.after_each_message = lambda: None

    async def auth_XOAUTH2(self, server, _):
        line = await server.challenge_auth("")
        user, token = re.fullmatch(r"user=(.*)\x01auth=Bearer (.*)\x01\x01", line.decode()).groups()
        is_taken = not self.at_login and user == MAILBOX and self.tenant.admits(token, "SMTP.SendAsApp")
        refusal = (self.at_login or REFUSED).format(token=token[:500], line=base64.b64encode(line).decode()[:500])
        return AuthResult(success=is_taken, handled=False, message=None if is_taken else refusal, auth_data=token)

    async def handle_EHLO(self, server, session, envelope, hostname, responses):
        lines = await super().handle_EHLO(server, session, envelope, hostname, responses)
        return [f"250-AUTH {self.mechanisms}" if line.startswith("250-AUTH") else line for line in lines]

    async def handle_MAIL(self, server, session, *more):
        return self._lapse("MAIL", session) or await super().handle_MAIL(server, session, *more)

    async def handle_DATA(self, server, session, envelope):
        if refusal := self._lapse("DATA", session):
            return refusal
        reply = await super().handle_DATA(server, session, envelope)
        self.after_each_message()
        return reply

    def _lapse(self, step, session):
        has_lapsed = session.auth_data and not self.tenant.admits(session.auth_data, "SMTP.SendAsApp")
        return has_lapsed and step == self.on_lapse[0] and self.on_lapse[1]
