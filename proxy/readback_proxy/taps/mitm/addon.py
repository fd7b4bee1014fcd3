"""The script that runs inside mitmproxy. That may be another Python environment, so it imports nothing of Readback's.

mitmproxy opens no port. The parent passes down a listening socket, and only this script accepts from it, so nothing is
served unless the script has loaded. Standard input is a socket too: the script writes one-word reports to it, and exits
when the parent closes it.

mitmproxy forwards a request if a hook raises. So each hook that decides kills the request on any error, and as a last
defence `server_connect` allows connections only to a listener or an allowed host.
"""

import asyncio
import contextlib
import json
import os
import re
import socket
import threading
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from mitmproxy import ctx, http
from mitmproxy.proxy import layers, mode_servers, server

INTERCEPTED = "X-Readback-Intercepted"
DRAIN_SECONDS = 2.0  # how long answers in flight may still take once the parent has stopped

_PLAN = json.loads(os.environ["READBACK_INTERCEPTION"])  # see plan.py
_LISTENERS = {tuple(route["listener"]) for route in _PLAN["routes"]}
_DECRYPTED = {(route["host"], route["port"]) for route in _PLAN["routes"]}
_SOCKET = socket.socket(fileno=_PLAN["socket"])
_OWN_ENDPOINTS = {
    (host, _SOCKET.getsockname()[1]) for host in ("localhost", "127.0.0.1", "::1", _SOCKET.getsockname()[0])
}
_PREFIX = re.compile(r"(/_(run|agent|agent-version|task)/[^/]+)*")

_in_flight: set[str] = set()
_servers: list[asyncio.Server] = []


async def running() -> None:
    if "tcp_timeout" in ctx.options:
        ctx.options.tcp_timeout = _PLAN["idle_timeout"]
    else:  # mitmproxy 11
        server.TCP_TIMEOUT = _PLAN["idle_timeout"]
    proxy = mode_servers.ServerInstance.make("regular", ctx.master.addons.get("proxyserver"))
    _servers.append(await asyncio.start_server(proxy.handle_stream, sock=_SOCKET, backlog=1024))
    _report("ready")


def done() -> None:
    """Exit, since mitmproxy unloads a script whose file changes (as in an upgrade) and would then pass everything."""
    os._exit(1)


def http_connect(flow: Any) -> None:
    with _killed_on_error(flow):
        endpoint = _endpoint(flow.request.host, flow.request.port)
        if endpoint not in _DECRYPTED and not _may_pass_unread(endpoint):
            _refuse_host(flow, endpoint)


def next_layer(choice: Any) -> None:
    if (address := choice.context.server.address) and _may_pass_unread(_endpoint(*address[:2])):
        choice.layer = layers.TCPLayer(choice.context, ignore=True)


def tls_clienthello(hello: Any) -> None:
    """Issue the certificate for the host of the CONNECT, and not for whichever name the client asks for."""
    address = hello.context.server.address
    hello.context.client.sni = address[0] if address else None


def tls_failed_client(_: Any) -> None:
    _report("handshake")


def requestheaders(flow: Any) -> None:
    with _killed_on_error(flow):
        request = flow.request
        endpoint = _endpoint(request.host, request.port)
        for name in (INTERCEPTED, "Proxy-Authorization", "Proxy-Connection"):
            request.headers.pop(name, None)
        if _may_pass_unread(endpoint):
            request.stream = True
        elif not (route := _route(request.scheme, endpoint, request.path)):
            _refuse_host(flow, endpoint)
        elif _endpoint(urlsplit(f"//{request.host_header or ''}").hostname or endpoint[0], endpoint[1]) != endpoint:
            # The listener replaces Host, so a request meant for another site would reach the configured one.
            _refuse(flow, 421, "The Host header names another host than the connection does")
        elif "websocket" in request.headers.get("Upgrade", "").lower():
            _refuse(flow, 501, "Readback cannot check a WebSocket; use plain HTTP requests")
        else:
            request.headers[INTERCEPTED] = route["origin"]
            request.data.scheme, request.data.authority = b"http", b""  # the usual setters would change Host
            request.data.host, request.data.port = route["listener"]
            request.stream = True
            _in_flight.add(flow.id)


def responseheaders(flow: Any) -> None:
    flow.response.stream = True


def response(flow: Any) -> None:
    _in_flight.discard(flow.id)


def error(flow: Any) -> None:
    _in_flight.discard(flow.id)


def server_connect(data: Any) -> None:
    earlier = data.server.error
    data.server.error = "refused by Readback"  # set first, so that it stands if the test below raises
    if _may_pass_unread(_endpoint(*data.server.address[:2])):
        data.server.error = earlier


def _endpoint(host: str, port: int) -> tuple[str, int]:
    return host.lower().rstrip("."), port


def _may_pass_unread(endpoint: tuple[str, int]) -> bool:
    """Readback's own listeners pass too, since many clients cannot bypass a proxy for just one port of a host."""
    if endpoint in _LISTENERS:
        return True
    host, port = endpoint
    return endpoint not in _DECRYPTED | _OWN_ENDPOINTS and any(
        (host.endswith(name[1:]) if name.startswith("*.") else host == name) and allowed_port in (None, port)
        for name, allowed_port in _PLAN["allowed"]
    )


def _route(scheme: str, endpoint: tuple[str, int], target: str) -> Any:
    routes = [
        route for route in _PLAN["routes"] if (route["scheme"], route["host"], route["port"]) == (scheme, *endpoint)
    ]
    asked = _segments(_PREFIX.sub("", target.partition("?")[0], count=1))
    matching = [route for route in routes if asked[: len(route["segments"])] == route["segments"]]
    return max(matching, key=lambda route: len(route["segments"]), default=routes[0] if routes else None)


def _segments(path: str) -> list[str]:
    """Split a path as `Base.route` does, so that no odd spelling takes a write to a listener that won't record it."""
    found: list[str] = []
    for raw in path.split("/"):
        part = unquote(raw.partition(";")[0]).lower()
        if part == "..":
            del found[-1:]
        elif part not in ("", "."):
            found.append(part)
    return found


def _refuse_host(flow: Any, endpoint: tuple[str, int]) -> None:
    _report("refused")
    host, port = endpoint
    name = re.sub(r"[^\w.:\[\]-]", "?", f"[{host}]" if ":" in host else host, flags=re.ASCII)
    if endpoint in _DECRYPTED:
        _refuse(flow, 403, f"Readback knows {name}:{port} under another scheme; add this URL to upstream_aliases")
    else:
        _refuse(flow, 403, f"Readback refuses {name}:{port}; to let it through unread, add it to intercept_allow")


def _refuse(flow: Any, status: int, why: str) -> None:
    headers = {"Content-Type": "text/plain", "Connection": "close"}
    flow.response = http.Response.make(status, f"{why}. The request was not sent.\n", headers)
    flow.response.reason = why  # most clients show only the reason phrase of a refused CONNECT


@contextlib.contextmanager
def _killed_on_error(flow: Any) -> Iterator[None]:
    try:
        yield
    except Exception:
        _report("fault")
        flow.kill()


def _report(word: str) -> None:
    with contextlib.suppress(OSError):
        os.write(0, f"{word}\n".encode())


def _end_with_parent() -> None:
    with contextlib.suppress(OSError):
        os.read(0, 1)
    deadline = time.monotonic() + DRAIN_SECONDS
    while _in_flight and time.monotonic() < deadline:
        time.sleep(0.01)
    time.sleep(0.05)  # the `response` hook runs just before an answer's last bytes are sent
    os._exit(0)


threading.Thread(target=_end_with_parent, daemon=True).start()
