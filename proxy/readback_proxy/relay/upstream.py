"""Connections to an upstream, with every helpful default of aiohttp's client turned off."""

import ssl
from pathlib import Path

import aiohttp
from multidict import CIMultiDict
from yarl import URL

from readback_proxy.errors import Problem
from readback_proxy.settings import Settings
from readback_rules.events import Failure

LONGEST_LINE = 2**17  # paging links and tokens run to many kB
MOST_HEADERS = 256
# Shorter than the 5 s after which Node and uvicorn close an idle connection. A write that meets such a close
# cannot be sent again.
KEEP_ALIVE = 4.0


class UpstreamFailed(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def failure_of(error: BaseException) -> Failure:
    if isinstance(error, UpstreamFailed):
        return error.failure
    if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
        return "unreachable"
    return "timeout" if isinstance(error, TimeoutError) else "dropped"


FAILURES = (UpstreamFailed, aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError)


def tls_context(settings: Settings) -> ssl.SSLContext | bool:
    if not settings.upstream.lower().startswith("https:"):
        return True
    context = _trusting("upstream_ca", settings.upstream_ca)
    if settings.upstream_cert:
        try:
            context.load_cert_chain(settings.upstream_cert, settings.upstream_key, password="")
        except OSError as error:
            wanted = "a PEM certificate, with its unencrypted key in the same file or in upstream_key"
            raise _unusable("upstream_cert", settings.upstream_cert, error, wanted) from error
    return context


def tap_tls(settings: Settings) -> ssl.SSLContext | bool:
    """`tap_ca` adds to the system's roots, since the model may be public and the MCP server not."""
    if settings.tap_ca is None:
        return True
    context = _trusting("tap_ca", settings.tap_ca)
    context.load_default_certs()
    return context


def shadow_tls(settings: Settings) -> ssl.SSLContext | bool:
    return _trusting("shadow_ca", settings.shadow_ca) if settings.shadow_ca else True


def _trusting(key: str, path: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=path)
    except OSError as error:
        raise _unusable(key, path, error, "a file of PEM certificates") from error


def _unusable(key: str, path: Path | None, error: OSError, wanted: str) -> Problem:
    cause = "it is not what is needed" if isinstance(error, ssl.SSLError) else (error.strerror or "").lower()
    return Problem(f"{key}: cannot use {path} ({cause}); give {wanted}")


async def _only_once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp sends a PUT or DELETE again when its connection drops, unless the error is not its own."""
    try:
        return await send(request)
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise UpstreamFailed(failure_of(error)) from error


class Upstream:
    """A pool of connections. It can reach the configured origin and no other."""

    def __init__(self, url: str, tls: ssl.SSLContext | bool, timeout: aiohttp.ClientTimeout) -> None:
        origin = URL(url)
        self._scheme, self._authority = origin.scheme, origin.raw_authority
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=tls, keepalive_timeout=KEEP_ALIVE),
            timeout=timeout,
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            max_line_size=LONGEST_LINE,
            max_field_size=LONGEST_LINE,
            max_headers=MOST_HEADERS,
        )

    async def send(
        self, method: str, target: str, headers: CIMultiDict[str], body: bytes = b""
    ) -> aiohttp.ClientResponse:
        """Raises one of `FAILURES`."""
        # With the whole target as the path, yarl leaves every byte of it alone.
        url = URL.build(scheme=self._scheme, authority=self._authority, path=target, encoded=True)
        middlewares = None if method in ("GET", "HEAD") else (_only_once,)
        return await self._session.request(
            method, url, headers=headers, data=body or None, allow_redirects=False, middlewares=middlewares
        )

    async def close(self) -> None:
        await self._session.close()
