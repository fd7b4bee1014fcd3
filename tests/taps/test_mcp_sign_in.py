"""The real MCP client signs in through the tap, to the real server, which takes only tokens issued for its own URL."""

import base64
import contextlib
import hashlib
import logging
import secrets

import httpx2
import pytest
from aiohttp import web
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.server import MCPServer
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from yarl import URL

from support import parts, servers
from support.fhir import order
from support.product import ANY_PORT
from support.talk import ACCEPTED

REDIRECT = "http://localhost:3030/callback"  # nothing listens there, and nothing is sent there
METADATA = "/.well-known/oauth-protected-resource/mcp"


class AuthorizationServer:
    """It holds a client to its registered redirect, to PKCE, and to the one resource that it knows."""

    def __init__(self, resource, names_itself):
        self.resource, self.names_itself = resource, names_itself
        self.clients, self.codes, self.tokens, self.grants = {}, {}, {}, []

    async def handle(self, request):
        step = request.path.rpartition("/")[2]
        return await getattr(self, "metadata" if step == "realm" else step)(request)

    async def metadata(self, request):
        ends = {"authorization_endpoint": "authorize", "token_endpoint": "token", "registration_endpoint": "register"}
        listed = {"issuer": self.issuer, "authorization_response_iss_parameter_supported": self.names_itself}
        listed |= {"code_challenge_methods_supported": ["S256"], "response_types_supported": ["code"]}
        return web.json_response(listed | {name: f"{self.issuer}/{end}" for name, end in ends.items()})

    async def register(self, request):
        client = await request.json() | {"client_id": secrets.token_hex(8), "client_secret": secrets.token_hex(16)}
        self.clients[client["client_id"]] = client
        return web.json_response(client, status=201)

    async def authorize(self, request):
        asked, code = request.query, secrets.token_hex(16)
        assert asked["redirect_uri"] in self.clients[asked["client_id"]]["redirect_uris"]
        assert asked["resource"] == self.resource
        self.codes[code] = asked
        query = {"code": code, "state": asked["state"]} | ({"iss": self.issuer} if self.names_itself else {})
        raise web.HTTPFound(URL(asked["redirect_uri"]).with_query(query))

    async def token(self, request):
        form = await request.post()
        assert form["client_secret"] == self.clients[form["client_id"]]["client_secret"]
        if form["grant_type"] == "authorization_code":
            asked, proof = self.codes[form["code"]], hashlib.sha256(form["code_verifier"].encode()).digest()
            assert asked["code_challenge"] == base64.urlsafe_b64encode(proof).decode().rstrip("=")
            assert asked["redirect_uri"] == form["redirect_uri"]
        self.grants.append(form["grant_type"])
        self.tokens[token := secrets.token_hex(16)] = form["resource"]
        return web.json_response({"access_token": token, "token_type": "Bearer", "refresh_token": token[::-1]})

    async def verify_token(self, token):
        resource = self.tokens.get(token)
        return AccessToken(token=token, client_id="agent", scopes=[], resource=resource) if resource else None


class Person:
    """The client's storage, and the browser in which its user agrees."""

    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client

    async def browse(self, url):
        async with httpx2.AsyncClient(trust_env=False) as browser:
            while not url.startswith(REDIRECT):
                url = (await browser.get(url)).headers["Location"]
        self.arrived = URL(url).query

    async def come_back(self):
        return AuthorizationCodeResult(**self.arrived)


@contextlib.asynccontextmanager
async def protected(start, ehr, names_itself=False):
    port = parts.free_port()
    signer = AuthorizationServer(f"http://127.0.0.1:{port}/mcp", names_itself)
    async with servers.serving(signer.handle) as origin:
        signer.issuer = f"{origin}/realm"
        auth = AuthSettings(issuer_url=signer.issuer, resource_server_url=signer.resource, validate_token_resource=True)
        server = MCPServer("tools", auth=auth, token_verifier=signer)
        proxy = await start(ehr.base, mcp_upstream=signer.resource, mcp_listen=ANY_PORT)

        @server.tool()
        async def create_resource(resource: dict) -> str:
            await proxy.fhir("POST MedicationRequest", resource, {"X-Sandbox-Fault": "reject"})
            return ACCEPTED

        async with servers.serving_asgi(server.streamable_http_app(), port):
            yield proxy, signer, proxy.sidecar.taps["mcp"].url


@pytest.mark.parametrize(("names_itself", "prefix"), [(False, ""), (True, "/_run/7")])
async def test_a_client_signs_in_and_refreshes_and_no_secret_is_kept(start, ehr, caplog, names_itself, prefix):
    caplog.set_level(logging.DEBUG, "readback")
    async with protected(start, ehr, names_itself) as (proxy, signer, tap):
        person, url = Person(), f"{tap}{prefix}/mcp"
        about = OAuthClientMetadata(redirect_uris=[REDIRECT], token_endpoint_auth_method="client_secret_post")
        auth = OAuthClientProvider(url, about, person, person.browse, person.come_back)
        async with (
            httpx2.AsyncClient(auth=auth, trust_env=False) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            [first] = signer.tokens
            signer.tokens[first] = None
            assert (await client.call_tool("create_resource", {"resource": order()})).content[0].text == ACCEPTED
    assert signer.grants == ["authorization_code", "refresh_token"]
    assert await proxy.alarms() == ["critical false_success"]
    kept = proxy.bytes_on_disk() + repr([vars(one) for one in caplog.records if "readback" in one.name]).encode()
    known = [*signer.tokens, first[::-1], *signer.codes, person.client.client_secret]
    assert [secret for secret in known if secret.encode() in kept] == []


async def test_a_step_that_is_not_the_real_servers_is_refused(start, ehr):
    async with (
        protected(start, ehr, names_itself=True) as (proxy, signer, tap),
        httpx2.AsyncClient(trust_env=False) as http,
    ):
        [issuer] = (await http.get(tap + METADATA)).json()["authorization_servers"]
        back = {"code": "1", "iss": signer.issuer}
        assert (await http.get(f"{issuer}/back/localhost:3030/callback", params=back)).status_code == 302
        assert (await http.get(f"{issuer}/back/localhost:3030/callback?code=1&iss=other")).status_code == 400
        assert (await http.get(f"{issuer}/back/elsewhere.invalid/callback", params=back)).status_code == 400
        assert (await http.post(f"{issuer}/register", content=b"{")).status_code == 400
        stale = await http.post(f"{issuer}0/token", data={"grant_type": "refresh_token"})
        assert ("sign in anew" in stale.text, signer.grants, await proxy.findings()) == (True, [], [])


async def test_metadata_that_names_another_resource_is_left_for_the_client_to_refuse(start, ehr, model):
    listed = {"resource": "https://other.invalid/mcp", "authorization_servers": [model.origin]}

    async def describe(request):
        return web.json_response(listed)

    proxy, model.instead = await start(ehr.base, mcp_upstream=f"{model.origin}/mcp", mcp_listen=ANY_PORT), describe
    assert (await proxy.call("GET", proxy.sidecar.taps["mcp"].url + METADATA)).json == listed
