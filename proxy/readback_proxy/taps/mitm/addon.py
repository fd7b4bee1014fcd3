"""Runs inside mitmproxy, which may have an environment of its own, so it imports nothing of Readback's.

mitmproxy opens no port. The parent hands down a listening socket, and only this script accepts from it, so nothing is
served unless the script has loaded. Standard input is a socket too: single words go up it, and its end is the parent's.

mitmproxy forwards a request when a hook raises. So each hook that decides refuses on any error, and `server_connect`
lets no connection out but to a listener or an allowed host, whatever the others did.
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
LAST_ANSWERS = 2.0  # seconds for answers that are on their way when the parent stops

_PLAN = json.loads(os.environ["READBACK_INTERCEPTION"])  # see plan.py
_LISTENERS = {tuple(route["listener"]) for route in _PLAN["routes"]}
_DECRYPTED = {(route["host"], route["port"]) for route in _PLAN["routes"]}
_SOCKET = socket.socket(fileno=_PLAN["socket"])
_ITSELF = {(host, _SOCKET.getsockname()[1]) for host in ("localhost", "127.0.0.1", "::1", _SOCKET.getsockname()[0])}
_PREFIX = re.compile(r"(/_(run|agent|agent-version|task)/[^/]+)*")

_in_flight: set[str] = set()
_servers: list[asyncio.Server] = []


async def running() -> None:
    if "tcp_timeout" in ctx.options:
        ctx.options.tcp_timeout = _PLAN["silence"]
    else:  # mitmproxy 11
        server.TCP_TIMEOUT = _PLAN["silence"]
    proxy = mode_servers.ServerInstance.make("regular", ctx.master.addons.get("proxyserver"))
    _servers.append(await asyncio.start_server(proxy.handle_stream, sock=_SOCKET, backlog=1024))
    _report("ready")


def done() -> None:
    """mitmproxy unloads a script whose file changes, as in an upgrade, and would then let everything through."""
    os._exit(1)


def http_connect(flow: Any) -> None:
    with _or_killed(flow):
        place = _place(flow.request.host, flow.request.port)
        if place not in _DECRYPTED and not _may_pass(place):
            _refuse_host(flow, place)


def next_layer(choice: Any) -> None:
    if (address := choice.context.server.address) and _may_pass(_place(*address[:2])):
        choice.layer = layers.TCPLayer(choice.context, ignore=True)


def tls_clienthello(hello: Any) -> None:
    """The certificate names the host of the CONNECT, and not whichever name the client asks for."""
    address = hello.context.server.address
    hello.context.client.sni = address[0] if address else None


def tls_failed_client(_: Any) -> None:
    _report("handshake")


def requestheaders(flow: Any) -> None:
    with _or_killed(flow):
        request = flow.request
        place = _place(request.host, request.port)
        for name in (INTERCEPTED, "Proxy-Authorization", "Proxy-Connection"):
            request.headers.pop(name, None)
        if _may_pass(place):
            request.stream = True
        elif not (route := _route(request.scheme, place, request.path)):
            _refuse_host(flow, place)
        elif _place(urlsplit(f"//{request.host_header or ''}").hostname or place[0], place[1]) != place:
            # The listener replaces Host, so what is meant for another site would reach the configured one.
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
    earlier, data.server.error = data.server.error, "refused by Readback"
    if _may_pass(_place(*data.server.address[:2])):
        data.server.error = earlier


def _place(host: str, port: int) -> tuple[str, int]:
    return host.lower().rstrip("."), port


def _may_pass(place: tuple[str, int]) -> bool:
    """Unread. A listener may, since many clients cannot be told to go direct to one port of a host."""
    if place in _LISTENERS:
        return True
    host, port = place
    return place not in _DECRYPTED | _ITSELF and any(
        (host.endswith(name[1:]) if name.startswith("*.") else host == name) and only in (None, port)
        for name, only in _PLAN["allowed"]
    )


def _route(scheme: str, place: tuple[str, int], target: str) -> Any:
    routes = [route for route in _PLAN["routes"] if (route["scheme"], route["host"], route["port"]) == (scheme, *place)]
    asked = _segments(_PREFIX.sub("", target.partition("?")[0], count=1))
    matching = [route for route in routes if asked[: len(route["segments"])] == route["segments"]]
    return max(matching, key=lambda route: len(route["segments"]), default=routes[0] if routes else None)


def _segments(path: str) -> list[str]:
    """As `Base.route` reads a path, so that no spelling takes a write to another listener, unrecorded."""
    found: list[str] = []
    for raw in path.split("/"):
        part = unquote(raw.partition(";")[0]).lower()
        if part == "..":
            del found[-1:]
        elif part not in ("", "."):
            found.append(part)
    return found


def _refuse_host(flow: Any, place: tuple[str, int]) -> None:
    _report("refused")
    name = re.sub(r"[^\w.:\[\]-]", "?", f"[{place[0]}]" if ":" in place[0] else place[0], flags=re.ASCII)
    if place in _DECRYPTED:
        _refuse(flow, 403, f"Readback knows {name}:{place[1]} under another scheme; add this URL to upstream_aliases")
    else:
        _refuse(flow, 403, f"Readback refuses {name}:{place[1]}; to let it through unread, add it to intercept_allow")


def _refuse(flow: Any, status: int, why: str) -> None:
    headers = {"Content-Type": "text/plain", "Connection": "close"}
    flow.response = http.Response.make(status, f"{why}. The request was not sent.\n", headers)
    flow.response.reason = why  # which is all that most clients show of a refused CONNECT


@contextlib.contextmanager
def _or_killed(flow: Any) -> Iterator[None]:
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
    deadline = time.monotonic() + LAST_ANSWERS
    while _in_flight and time.monotonic() < deadline:
        time.sleep(0.01)
    time.sleep(0.05)  # the hook comes just before an answer's last bytes
    os._exit(0)


threading.Thread(target=_end_with_parent, daemon=True).start()
