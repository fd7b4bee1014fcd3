"""A token server, and a check of AWS signatures that is written from the specification and shares no code."""

import base64
import contextlib
import hashlib
import hmac
import re
import secrets
from urllib.parse import quote, unquote_plus

import jwt
from aiohttp import web
from cryptography.hazmat.primitives import serialization

from support.servers import outcome, serving

CLIENT, KEY_ID, SECRET = "readback-monitor", "key-1", "s3cret/+ 0123456789"
AWS_KEY, AWS_SECRET, AWS_SESSION = "AKIAINVENTED", "invented/aws+secret", "invented-session-token"


class Issuer:
    public_key = None
    secret_place = "header"
    lifetime = 300
    scope = None  # what it grants, if not what was asked for

    def __init__(self):
        self.issued, self.valid, self.asked, self._seen = [], set(), [], set()

    def guard(self, request):
        """For `Ehr.on_read`."""
        if request.path.endswith("smart-configuration"):
            return web.json_response({"token_endpoint": self.url})
        return None if request.headers.get("Authorization", "").removeprefix("Bearer ") in self.valid else outcome(401)

    async def handle(self, request):
        form = await request.post()
        self.asked.append(form)
        if form.get("grant_type") != "client_credentials" or not self._is_client(request, form):
            return web.json_response({"error": "invalid_client", "error_description": str(dict(form))}, status=401)
        self.issued.append(token := secrets.token_hex(16))
        self.valid.add(token)
        scope = self.scope or form.get("scope")
        return web.json_response({"access_token": token, "expires_in": self.lifetime, "scope": scope})

    def _is_client(self, request, form):
        if self.public_key is None and self.secret_place == "header":
            pair = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic ")).decode()
            return list(map(unquote_plus, pair.split(":"))) == [CLIENT, SECRET]
        if self.public_key is None:
            return (form.get("client_id"), form.get("client_secret")) == (CLIENT, SECRET)
        assertion, needed = form.get("client_assertion", ""), {"require": ["exp", "iat", "jti", "sub"]}
        try:
            claims = jwt.decode(
                assertion, self.public_key, ["RS384", "ES384"], needed, audience=self.url, issuer=CLIENT
            )
        except jwt.PyJWTError:
            return False
        header, is_new = jwt.get_unverified_header(assertion), claims["jti"] not in self._seen
        self._seen.add(claims["jti"])
        return (
            form.get("client_assertion_type") == "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
            and (header["kid"], header["typ"], claims["sub"]) == (KEY_ID, "JWT", CLIENT)
            and claims["exp"] <= claims["iat"] + 300
            and is_new
        )


@contextlib.asynccontextmanager
async def token_server():
    issuer = Issuer()
    async with serving(issuer.handle) as origin:
        issuer.url = f"{origin}/token"
        yield issuer


def pem(key):
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return key.private_bytes(*form)


def aws_keys(folder, secret=AWS_SECRET):
    lines = ("[default]", f"aws_access_key_id = {AWS_KEY}", f"aws_secret_access_key = {secret}")
    (folder / "aws").write_text("\r\n".join([*lines, f"aws_session_token = {AWS_SESSION}"]))
    return folder / "aws"


async def check_aws_signature(request, service="healthlake"):
    """For `Ehr.on_read` and `on_write`. Like AWS, it quotes the canonical request when it refuses."""
    pattern = rf"AWS4-HMAC-SHA256 Credential={AWS_KEY}/(\d{{8}}/eu-west-2/{service}/aws4_request), "
    pattern += r"SignedHeaders=(\S+), Signature=(\w+)"
    if not (signed := re.fullmatch(pattern, request.headers.get("Authorization", ""))):
        return outcome(403, **{"x-amzn-ErrorType": "MissingAuthenticationTokenException"})
    scope, names, signature = signed.groups()
    query = sorted((quote(name, safe=""), quote(value, safe="")) for name, value in request.query.items())
    canonical = "\n".join(
        [
            request.method,
            quote(request.rel_url.raw_path),
            "&".join(f"{name}={value}" for name, value in query),
            "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";")),
            names,
            hashlib.sha256(await request.read()).hexdigest(),
        ]
    )
    key = f"AWS4{AWS_SECRET}".encode()
    text = (
        f"AWS4-HMAC-SHA256\n{request.headers['X-Amz-Date']}\n{scope}\n{hashlib.sha256(canonical.encode()).hexdigest()}"
    )
    for part in (*scope.split("/"), text):
        key = hmac.digest(key, part.encode(), "sha256")
    if key.hex() == signature and {"host", "x-amz-date", "x-amz-security-token"} <= set(names.split(";")):
        return None
    return web.json_response(
        {"message": canonical}, status=403, headers={"x-amzn-ErrorType": "InvalidSignatureException"}
    )
