"""mitmproxy, servers with real certificates, and clients that go through the one to the others."""

import asyncio
import contextlib
import importlib.util
import os
import ssl
from urllib.parse import urlsplit

import trustme

from readback_proxy.taps.mitm.authority import CERTIFICATE
from support.parts import PARTS, need
from support.product import TIMEOUT, environment


def path_with_mitmproxy():
    folder = PARTS / "mitmproxy/bin"
    need(importlib.util.find_spec("mitmproxy") or (folder / "mitmdump").exists(), "mitmproxy: run `make parts`")
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def plain_environment(**more):
    """Without this machine's own proxy."""
    return {name: value for name, value in environment().items() if not name.lower().endswith("_proxy")} | more


def certified(folder, name="upstream-ca.pem"):
    """A server's context, and the file with the CA that signed its certificate."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(folder / name)
    return context, folder / name


def trusting(folder):
    return ssl.create_default_context(cafile=folder / CERTIFICATE)


async def head_of(reader):
    return await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), TIMEOUT)


@contextlib.asynccontextmanager
async def connected(address):
    reader, writer = await asyncio.open_connection(*address, limit=2**20)
    try:
        yield reader, writer
    finally:
        writer.transport.abort()


@contextlib.asynccontextmanager
async def tunnel(address, url, tls=None, name=None):
    parts = urlsplit(url)
    async with connected(address) as (reader, writer):
        writer.write(f"CONNECT {parts.hostname}:{parts.port or 443} HTTP/1.1\r\n\r\n".encode())
        assert (await head_of(reader)).startswith(b"HTTP/1.1 200")
        if tls:
            await writer.start_tls(tls, server_hostname=name or parts.hostname)
        yield reader, writer


class Through:
    """An aiohttp session as `Proxy.http`, whose requests for one origin go through the interceptor."""

    def __init__(self, http, origin, address, tls):
        self._http, self._origin, self._options = http, origin, {"proxy": address.url, "ssl": tls}

    def request(self, method, url, **options):
        return self._http.request(method, url, **options, **self._options if str(url).startswith(self._origin) else {})
