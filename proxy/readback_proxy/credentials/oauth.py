"""OAuth's client credentials grant, with a secret (RFC 6749, 4.4) or a signed assertion (SMART Backend Services)."""

import base64
import contextlib
import json
import secrets
import ssl
import time
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus

import aiohttp

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_text, read_token
from readback_proxy.config.settings import Settings, why_unsafe_for_secrets
from readback_proxy.credentials.own import Bearer, NoCredential
from readback_rules.fhir import bodies
from readback_rules.fhir.values import http_date

ASSERTION_LIFETIME = 240  # SMART allows 300, by the server's clock
# Keycloak needs an `iat` that is from 60 s behind its clock to 15 s ahead, and other servers refuse any that is ahead.
BACKDATED_BY = 20
SMART_SCOPE = "system/*.read"

_DEFAULT_LIFETIME = 300.0
_JWT_BEARER = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
_CURVES = {"secp256r1": "ES256", "secp384r1": "ES384", "secp521r1": "ES512"}
_CHECK_CLIENT = "check oauth_client_id, and that its secret or its key and oauth_key_id are the registered ones"
_CHECK_ASSERTION = "; then this machine's clock, and that oauth_token_url is the URL that the token server publishes"
_FIXES = {
    "invalid_client": _CHECK_CLIENT,
    "invalid_grant": _CHECK_CLIENT,
    "invalid_scope": "set oauth_scope to scopes that this client was granted",
    # Keycloak says this of a wrong secret too.
    "unauthorized_client": f"{_CHECK_CLIENT}; then allow this client the client_credentials grant",
}


class OAuth(Bearer):
    def __init__(self, settings: Settings, tls: ssl.SSLContext | bool) -> None:
        super().__init__()
        self.scope = settings.oauth_scope or (SMART_SCOPE if settings.oauth_private_key_file else "")
        self.granted = ""  # the scopes of the current token, where the server names them
        self.skew: float | None = None  # by how much the token server's clock is ahead
        self._settings, self._tls, self._url = settings, tls, settings.oauth_token_url
        self._secret_in_body = False
        self._client_authentication()  # so that a bad file fails at start-up, and not at the first read

    async def _fetch(self) -> tuple[str, float]:
        timeout = aiohttp.ClientTimeout(total=self._settings.read_timeout)
        try:
            async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=self._tls), timeout=timeout) as http:
                self._url = self._url or await self._discover(http)
                status, reply = await self._sign_in(http)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            fix = "check oauth_token_url, the network, and that upstream_ca covers it"
            raise NoCredential("the token endpoint could not be reached", fix) from error
        except Problem as problem:
            raise NoCredential("its key or secret cannot be read", str(problem)) from problem
        token, code = bodies.text(reply, "access_token"), bodies.text(reply, "error") or ""
        if status != 200 or not token or not (token.isascii() and token.isprintable()):
            # Only a known error code is repeated, since the rest of the answer may quote the secret.
            said = f"refused it ({code})" if code in _FIXES else f"answered {status} with no token"
            fix = _FIXES.get(code, "see the token server's own log")
            if fix == _CHECK_CLIENT and self._settings.oauth_private_key_file:
                fix += _CHECK_ASSERTION
            raise NoCredential(f"the token endpoint {said}", fix)
        self.granted = bodies.text(reply, "scope") or ""
        with contextlib.suppress(ValueError):
            if 0 < (lifetime := float(str(reply.get("expires_in")))) < 1e9:
                return token, lifetime
        return token, _DEFAULT_LIFETIME

    async def _sign_in(self, http: aiohttp.ClientSession) -> tuple[int, dict[str, Any]]:
        """Some servers want the client secret in a header and some in the body, so a refusal is tried the other way."""
        status, reply = await self._request_token(http)
        if status not in (400, 401) or not self._settings.oauth_client_secret_file or self._secret:
            return status, reply
        self._secret_in_body = not self._secret_in_body
        second_status, second_reply = await self._request_token(http)
        if second_status != 200:
            self._secret_in_body = not self._secret_in_body
        is_secret_accepted = second_status == 200 or second_reply.get("error") == "invalid_scope"
        return (second_status, second_reply) if is_secret_accepted else (status, reply)

    async def _discover(self, http: aiohttp.ClientSession) -> str:
        address = f"{self._settings.upstream.rstrip('/')}/.well-known/smart-configuration"
        async with http.get(address, headers={"Accept": "application/json"}, allow_redirects=False) as answer:
            url = bodies.text(await _json(answer), "token_endpoint")
        if not url or why_unsafe_for_secrets(url):
            raise NoCredential("the server publishes no https token endpoint", "set oauth_token_url")
        return url

    async def _request_token(self, http: aiohttp.ClientSession) -> tuple[int, dict[str, Any]]:
        proof, headers = self._client_authentication()
        form = {"grant_type": "client_credentials", "scope": self.scope, "audience": self._settings.oauth_audience}
        form = {name: value for name, value in (form | proof).items() if value}
        headers["Accept"] = "application/json"
        async with http.post(self._url, data=form, headers=headers, allow_redirects=False) as answer:
            date = http_date(answer.headers.get("Date", ""))
            self.skew = date and date - time.time()
            return answer.status, await _json(answer)

    def _client_authentication(self) -> tuple[dict[str, str], dict[str, str]]:
        """Return the form fields and headers that identify the client. Files are reread, so they can be rotated."""
        settings, client = self._settings, self._settings.oauth_client_id
        if settings.oauth_private_key_file:
            assertion = self._assertion(settings.oauth_private_key_file)
            return {"client_assertion_type": _JWT_BEARER, "client_assertion": assertion}, {}
        assert settings.oauth_client_secret_file is not None
        secret = read_token("oauth_client_secret_file", settings.oauth_client_secret_file)
        if self._secret_in_body:
            return {"client_id": client, "client_secret": secret}, {}
        pair = f"{quote_plus(client)}:{quote_plus(secret)}"  # RFC 6749, 2.3.1
        return {}, {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}

    def _assertion(self, path: Path) -> str:
        import jwt

        key, algorithm, key_id = _private_key(path)
        if not (key_id := self._settings.oauth_key_id or key_id):
            raise Problem("oauth_key_id: not set, and the key has none; give the `kid` under which it is registered")
        client, now = self._settings.oauth_client_id, int(time.time())
        times = {"iat": now - BACKDATED_BY, "exp": now + ASSERTION_LIFETIME}
        claims = {"iss": client, "sub": client, "aud": self._url, "jti": secrets.token_urlsafe(24), **times}
        return jwt.encode(claims, key, algorithm, {"kid": key_id, "typ": "JWT"})


def _private_key(path: Path) -> tuple[Any, str, str | None]:
    import jwt
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric import ec, rsa
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    content, jwk = read_text("oauth_private_key_file", path).strip(), {}
    try:
        if content.startswith("{"):
            whole = json.loads(content)
            jwk = next(found for found in whole.get("keys", [whole]) if "d" in found)
            key = jwt.PyJWK(jwk).key
        else:
            key = load_pem_private_key(content.encode(), None)
        if isinstance(key, rsa.RSAPrivateKey):
            return key, jwk.get("alg", "RS384"), jwk.get("kid")
        if isinstance(key, ec.EllipticCurvePrivateKey):
            return key, _CURVES[key.curve.name], jwk.get("kid")
    except (ValueError, TypeError, LookupError, StopIteration, UnsupportedAlgorithm, jwt.PyJWTError):
        pass
    raise Problem(f"oauth_private_key_file: {path} holds no unencrypted RSA or EC private key; give one as PEM or JWK")


async def _json(answer: aiohttp.ClientResponse) -> dict[str, Any]:
    with contextlib.suppress(bodies.Unreadable):
        if isinstance(content := bodies.load(await answer.read()), dict):
            return content
    return {}
