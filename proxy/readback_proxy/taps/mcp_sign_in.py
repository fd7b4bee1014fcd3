"""Lets an MCP client sign in with OAuth through the tap.

A client asks for a token for the URL that it was given, which is the tap's, and the MCP server accepts only one for
its own (RFC 8707, RFC 9728). So the tap names itself as the authorization server, and relays each step to the real
one with `resource` exchanged. It issues nothing and keeps nothing, so a restart loses no sign-in.

Where it relays to is read from the MCP server's own metadata, and never from a request.
"""

import contextlib
import hashlib
import re
import ssl
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

import aiohttp
from aiohttp import web
from multidict import CIMultiDict
from yarl import URL

from readback_proxy.config.settings import why_unsafe_for_secrets
from readback_proxy.net import incoming, run_names
from readback_rules.fhir import bodies
from readback_rules.fhir.bodies import text

_OF_RESOURCE = "/.well-known/oauth-protected-resource"
_OF_SERVER, _OF_OPENID = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
_OWN = "/_readback/oauth/"
_STEP = re.compile(rf"(?:{re.escape(_OF_SERVER)})?{_OWN}(\w+)(?:/(authorize|token|register|back/.+))?")
_CHALLENGE = re.compile(r'(?<=resource_metadata=)(?:"([^"]*)"|([^\s,]+))')
_RELAYED = {"authorize": "authorization_endpoint", "token": "token_endpoint", "register": "registration_endpoint"}
# What would bypass the exchange, or is bound to the real server's address.
_WITHHELD = ("pushed_authorization", "require_pushed", "signed_metadata", "mtls_", "dpop_")
_LARGEST = 2**20
_NO_STORE = {"Cache-Control": "no-store"}


class _Failed(Exception):
    """Its words quote nothing, since any part of a sign-in may be a secret."""


class _Server(NamedTuple):
    """The real authorization server, and the tap's stand-in for it."""

    resource: str
    metadata: dict[str, Any]
    issuer: str  # the stand-in's

    @property
    def names_itself(self) -> bool:
        """It adds `iss` to its redirects (RFC 9207), so those must come through the tap too."""
        return self.metadata.get("authorization_response_iss_parameter_supported") is True

    def endpoint(self, step: str) -> str:
        if why := why_unsafe_for_secrets(url := text(self.metadata, _RELAYED[step]) or ""):
            raise _Failed(f"the authorization server's {_RELAYED[step]} cannot be used: {why}")
        return url

    def way_back(self, redirect: str) -> str:
        """The client's address stays inside the tap's, so the real server still holds it to what was registered."""
        is_relayed = self.names_itself and _is_loopback(redirect)
        return f"{self.issuer}/back/{redirect.removeprefix('http://')}" if is_relayed else redirect

    def exchanged(self, form: str) -> str:
        pairs = parse_qsl(form, keep_blank_values=True)
        pairs = [(name, self.way_back(value) if name == "redirect_uri" else value) for name, value in pairs]
        return urlencode([(name, self.resource if name == "resource" else value) for name, value in pairs])

    def as_shown(self) -> dict[str, Any]:
        withheld = (*_WITHHELD, "client_id_metadata_document") if self.names_itself else _WITHHELD
        shown = {name: value for name, value in self.metadata.items() if not name.startswith(withheld)}
        relayed = {name: f"{self.issuer}/{step}" for step, name in _RELAYED.items() if name in shown}
        return shown | relayed | {"issuer": self.issuer}


class SignIn:
    def __init__(self, upstream: str, tls: ssl.SSLContext | bool, timeout: float) -> None:
        self._upstream, self._tls, self._timeout = URL(upstream), tls, timeout
        self._announced: list[str] = []  # where the MCP server last said that its metadata is

    def redirect_challenge(self, headers: CIMultiDict[str], home: str, path: str) -> None:
        """Point a 401's or 403's challenge at the tap's copy of the metadata."""

        def redirected(found: re.Match[str]) -> str:
            if not self._is_upstreams(url := found[1] or found[2] or ""):
                return found[0]
            self._announced = [url]
            return f'"{URL(home).with_path(_OF_RESOURCE + path)}"'

        for challenge in headers.popall("WWW-Authenticate", ()):
            headers.add("WWW-Authenticate", _CHALLENGE.sub(redirected, challenge))

    async def answer(self, request: web.BaseRequest, home: str) -> web.Response | None:
        """Return None if the request is no step of a sign-in that the tap relays."""
        path = request.rel_url.raw_path
        step = _STEP.fullmatch(path)
        if not (step or (request.method == "GET" and path.startswith(_OF_RESOURCE))):
            return None
        connector, timeout = aiohttp.TCPConnector(ssl=self._tls), aiohttp.ClientTimeout(total=self._timeout)
        try:
            async with aiohttp.ClientSession(connector=connector, timeout=timeout) as http:
                if not step:
                    return await self._describe_resource(http, home, path.removeprefix(_OF_RESOURCE))
                return await self._relay(http, request, await self._discover(http, home, step[1]), step[2] or "")
        except (aiohttp.ClientError, OSError):
            return _error(502, "the MCP server or its authorization server could not be reached; check tap_ca")
        except (bodies.Unreadable, ValueError):
            return _error(400, "a message of it is malformed")
        except _Failed as why:
            return _error(502, str(why))

    async def _describe_resource(self, http: aiohttp.ClientSession, home: str, path: str) -> web.Response | None:
        prefix, path = run_names.split_prefix(path)
        if (found := await self._find_resource(http, path)) is None:
            return None
        if issuer := self._issuer_in(found):
            found = {name: value for name, value in found.items() if not name.startswith(_WITHHELD)}
            found["resource"] = home + prefix + URL(found["resource"]).raw_path.rstrip("/")
            found["authorization_servers"] = [home + _OWN + _name_of(issuer)]
        return _json(200, found)

    async def _find_resource(self, http: aiohttp.ClientSession, path: str) -> dict[str, Any] | None:
        paths = (one.rstrip("/") for one in (path if path != "/" else self._upstream.raw_path, ""))
        usual = [f"{self._upstream.origin()}{_OF_RESOURCE}{one}" for one in paths]
        if (found := await _first_of(http, [*self._announced, *usual])) and path != "/":
            self._announced = self._announced or usual
        return found

    def _issuer_in(self, resource: dict[str, Any]) -> str | None:
        """The client can no longer check that the metadata is the server's own, so the tap does."""
        servers = resource.get("authorization_servers")
        is_its_own = self._is_upstreams(text(resource, "resource") or "")
        return str(servers[0]) if is_its_own and isinstance(servers, list) and servers else None

    async def _discover(self, http: aiohttp.ClientSession, home: str, name: str) -> _Server:
        resource = await self._find_resource(http, "/") or {}
        if (issuer := self._issuer_in(resource)) is None or _name_of(issuer) != name:
            raise _Failed("the MCP server does not name this authorization server; sign in anew")
        if why := why_unsafe_for_secrets(issuer):
            raise _Failed(f"the authorization server's address cannot be used: {why}")
        origin, path = str(URL(issuer).origin()), URL(issuer).raw_path.rstrip("/")
        places = [origin + _OF_SERVER + path, origin + _OF_OPENID + path, origin + path + _OF_OPENID]
        metadata = await _first_of(http, places) or {}
        if (text(metadata, "issuer") or "").rstrip("/") != issuer.rstrip("/"):
            raise _Failed("the authorization server publishes no metadata under its own name")
        return _Server(resource["resource"], metadata, home + _OWN + name)

    async def _relay(
        self, http: aiohttp.ClientSession, request: web.BaseRequest, server: _Server, step: str
    ) -> web.Response:
        if request.method != ("POST" if step in ("token", "register") else "GET"):
            return _error(405, "this step takes another method")
        if not step:
            return _json(200, server.as_shown())
        if step == "authorize":
            url = server.endpoint(step)
            return _redirect(f"{url}{'&' if '?' in url else '?'}{server.exchanged(request.rel_url.raw_query_string)}")
        if step.startswith("back/"):
            return _come_back(request, server, f"http://{step.removeprefix('back/')}")
        body, failure = await incoming.read_body(request, _LARGEST, self._timeout)
        if failure:
            return _error(400, "the request did not arrive whole, or is too large")
        body = server.exchanged(body.decode()).encode() if step == "token" else _with_redirects(body, server.way_back)
        sent = {name: request.headers[name] for name in ("Authorization", "Content-Type") if name in request.headers}
        sent["Accept"] = "application/json"
        async with http.post(server.endpoint(step), data=body, headers=sent, allow_redirects=False) as answer:
            body = await _read(answer)
        if step == "register" and answer.ok:
            body = _with_redirects(body, lambda url: url.replace(f"{server.issuer}/back/", "http://"))
        kept = {name: answer.headers[name] for name in ("Content-Type", "WWW-Authenticate") if name in answer.headers}
        return web.Response(status=answer.status, body=body, headers=kept | _NO_STORE)

    def _is_upstreams(self, url: str) -> bool:
        try:
            given = URL(url)
            return all(getattr(given, part) == getattr(self._upstream, part) for part in ("scheme", "host", "port"))
        except ValueError:
            return False


def _come_back(request: web.BaseRequest, server: _Server, client: str) -> web.Response:
    """The client can no longer check who answered, so the tap does."""
    if not _is_loopback(client) or request.query.getall("iss", []) != [server.metadata["issuer"]]:
        return _error(400, "the redirect is not the authorization server's, or does not lead to loopback")
    query = [(name, server.issuer if name == "iss" else value) for name, value in request.query.items()]
    return _redirect(f"{client}?{urlencode(query)}")


def _is_loopback(url: str) -> bool:
    return url.startswith("http://") and "\\" not in url and why_unsafe_for_secrets(url) is None


def _name_of(issuer: str) -> str:
    """A client keeps its secrets by issuer, so another real server must get another stand-in."""
    return hashlib.sha256(issuer.encode()).hexdigest()[:16]


def _with_redirects(body: bytes, change: Callable[[str], str]) -> bytes:
    client = bodies.load(body)
    if isinstance(client, dict) and isinstance(client.get("redirect_uris"), list):
        client["redirect_uris"] = [change(str(url)) for url in client["redirect_uris"]]
    return bodies.dump(client)


async def _first_of(http: aiohttp.ClientSession, urls: list[str]) -> dict[str, Any] | None:
    for url in dict.fromkeys(urls):
        async with http.get(url, headers={"Accept": "application/json"}, allow_redirects=False) as answer:
            with contextlib.suppress(bodies.Unreadable):
                if answer.status == 200 and isinstance(found := bodies.load(await _read(answer)), dict):
                    return found
    return None


async def _read(answer: aiohttp.ClientResponse) -> bytes:
    body = b""
    async for chunk in answer.content.iter_any():
        if len(body := body + chunk) > _LARGEST:
            raise _Failed(f"a server's answer is larger than {_LARGEST >> 20} MiB")
    return body


def _redirect(url: str) -> web.Response:
    return web.Response(status=302, headers={"Location": url} | _NO_STORE)


def _json(status: int, content: dict[str, Any]) -> web.Response:
    return web.Response(status=status, body=bodies.dump(content), content_type="application/json", headers=_NO_STORE)


def _error(status: int, why: str) -> web.Response:
    code = "invalid_request" if status < 500 else "server_error"
    return _json(status, {"error": code, "error_description": f"Readback could not relay the sign-in: {why}."})
