"""An OpenID provider whose every answer a test can spoil. The browser test uses somebody else's."""

import hashlib
import json
import time
from base64 import urlsafe_b64encode
from urllib.parse import parse_qsl, urlsplit

from joserfc import jwt
from joserfc.jwk import ECKey

from tests.support.web_server import Reply

ADA = {"sub": "ada-1", "email": "ada@example.org", "email_verified": True}


class Provider:
    def __init__(self, server, settings):
        self.server, self.codes, self.user_info = server, {}, {}
        self.description = {
            "issuer": server.url,
            "authorization_endpoint": f"{server.url}/authorize",
            "token_endpoint": f"{server.url}/token",
            "userinfo_endpoint": f"{server.url}/userinfo",
            "jwks_uri": f"{server.url}/keys",
        }
        self.rotate_key("first")
        server.answer = self.answer
        settings.OIDC_ISSUER, settings.OIDC_NAME = server.url, "Example University"
        settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "papers", "s3cret"

    def rotate_key(self, name):
        self.key = self.published = ECKey.generate_key("P-256", {"kid": name})

    def sign(self, claims):
        return jwt.encode({"alg": "ES256", "kid": self.key.kid}, claims, self.key)

    def approve(self, started, person=ADA, **changes):
        """The address to which the provider sends back the browser that got this redirect. None drops a claim."""
        asked = dict(parse_qsl(urlsplit(started["Location"]).query))
        now = int(time.time())
        claims = {"iss": self.server.url, "aud": "papers", "iat": now, "exp": now + 300, "nonce": asked["nonce"]}
        claims = {name: value for name, value in (claims | person | changes).items() if value is not None}
        # As long as Entra ID's.
        code = asked["state"] * 50
        self.codes[code] = asked["code_challenge"], claims
        return f"{urlsplit(asked['redirect_uri']).path}?code={code}&state={asked['state']}"

    def visit(self, client, person=ADA, wanted="", **changes):
        return client.get(self.approve(client.get("/sso/start", {"next": wanted}), person, **changes), follow=True)

    def asked_for(self, path):
        return [request for request in self.server.requests if request.path == path]

    def answer(self, request):
        if request.path != "/token":
            others = {"/keys": {"keys": [self.published.as_dict(private=False)]}, "/userinfo": self.user_info}
            return json.dumps(others.get(request.path, self.description))
        form = dict(parse_qsl(request.body.decode()))
        challenge, claims = self.codes.pop(form["code"], (None, None))
        if challenge != urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode().strip("="):
            return Reply('{"error": "invalid_grant"}', 400)
        return json.dumps({"access_token": "opaque", "id_token": self.sign(claims)})
