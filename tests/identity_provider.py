"""The least of an OpenID Connect provider, on loopback. It signs whatever claims a test gives it."""

import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import RSAKey


class IdentityProvider(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Endpoints)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(2048, {"kid": "only"})
        self.grants = {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def authorize(self, url, **claims):
        """Stands for a person logging in at `url`. Returns where their browser is sent."""
        assert url.startswith(f"{self.issuer}/authorize?")
        asked, code, now = dict(parse_qsl(urlsplit(url).query)), uuid.uuid4().hex, int(time.time())
        usual = {"iss": self.issuer, "aud": asked["client_id"], "nonce": asked["nonce"]}
        self.grants[code] = asked["code_challenge"], {**usual, "iat": now, "exp": now + 60, **claims}
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"


class Endpoints(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer = self.server.issuer
        documents = {
            "/.well-known/openid-configuration": {
                "issuer": issuer,
                "authorization_endpoint": f"{issuer}/authorize",
                "token_endpoint": f"{issuer}/token",
                "jwks_uri": f"{issuer}/keys",
            },
            "/keys": {"keys": [self.server.key.as_dict(private=False)]},
        }
        self.answer(documents[self.path])

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        challenge, claims = self.server.grants.pop(form["code"])
        assert create_s256_code_challenge(form["code_verifier"]) == challenge
        token = jwt.encode({"alg": "RS256", "kid": "only"}, claims, self.server.key)
        self.answer({"id_token": token, "access_token": "unused", "token_type": "Bearer"})

    def answer(self, document):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())
