"""A realm of a real Keycloak, with the clients that a test registers in it."""

import contextlib
import uuid

import httpx
import jwt

from support import parts
from support.servers import outcome

SCOPE = "system/*.read"
_ADMIN, _ADMIN_SECRET = "tests", "invented-admin-secret"


class Realm:
    def __init__(self, http):
        self._http = http
        scope = {"name": SCOPE, "protocol": "openid-connect", "attributes": {"include.in.token.scope": "true"}}
        self._create("realms", {"realm": "ward", "enabled": True, "clientScopes": [scope]})
        self.issuer = str(http.base_url.join("/realms/ward"))
        self.token_url = f"{self.issuer}/protocol/openid-connect/token"
        self._keys = jwt.PyJWKSet.from_dict(http.get(f"{self.issuer}/protocol/openid-connect/certs").json())

    def client_with_keys(self, key_set):
        """Return the id of a new client that signs in with an assertion, which one of these keys has signed."""
        attributes = {"use.jwks.string": "true", "jwks.string": key_set}
        return self._client(clientAuthenticatorType="client-jwt", attributes=attributes)

    def client_with_secret(self, secret):
        return self._client(clientAuthenticatorType="client-secret", secret=secret)

    def claims(self, request):
        """The claims of the request's token, or None unless this realm issued it."""
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        with contextlib.suppress(jwt.PyJWTError, KeyError):
            key = self._keys[jwt.get_unverified_header(token)["kid"]]
            return jwt.decode(token, key, issuer=self.issuer, options={"verify_aud": False})
        return None

    def guard(self, request):
        """For `Ehr.on_read`."""
        return None if self.claims(request) else outcome(401)

    def _client(self, **fields):
        name = f"readback-{uuid.uuid4()}"
        usual = {"clientId": name, "serviceAccountsEnabled": True, "optionalClientScopes": [SCOPE]}
        self._create("realms/ward/clients", usual | fields)
        return name

    def _create(self, route, content):
        form = {"grant_type": "client_credentials", "client_id": _ADMIN, "client_secret": _ADMIN_SECRET}
        token = self._http.post("/realms/master/protocol/openid-connect/token", data=form).json()["access_token"]
        answer = self._http.post(f"/admin/{route}", json=content, headers={"Authorization": f"Bearer {token}"})
        assert answer.status_code == 201, answer.text


@contextlib.contextmanager
def realm(folder):
    with (
        parts.keycloak(folder, _ADMIN, _ADMIN_SECRET) as origin,
        httpx.Client(base_url=origin, trust_env=False, timeout=120, headers={"Connection": "close"}) as http,
    ):
        yield Realm(http)
