"""One run's view of the record: a frozen chart, plus its own writes. Each has a secret path on one listener."""

import base64
import contextlib
import secrets
from collections.abc import AsyncIterator, Iterator
from typing import Any
from urllib.parse import quote

from aiohttp import web

from readback_proxy.base.header_text import storable
from readback_proxy.config.settings import Address
from readback_proxy.credentials.caller import Credential
from readback_proxy.net import headers as header_rules
from readback_proxy.net import incoming
from readback_proxy.net.connections import Connections
from readback_proxy.net.listeners import listen
from readback_proxy.net.patients_in_url import patients_of
from readback_proxy.replay.chart import FrozenChart, Needs, Unread
from readback_proxy.replay.overlay_rest import PAGES, OverlayRest
from readback_proxy.replay.overlay_store import Changes, OverlayStore
from readback_proxy.sandbox import server
from readback_proxy.sandbox.rest import Refusal, Request, Response
from readback_rules.conversation.calls import writes_at
from readback_rules.fhir import bodies, nesting, urls
from readback_rules.fhir.addresses import parse_address, segments, split_origin
from readback_rules.fhir.bodies import dicts, text
from readback_rules.fhir.resources import entries_of, key_of
from readback_rules.fhir.writes import ACTIONS
from readback_rules.replay import runs
from readback_rules.workflows import steps

MAX_REQUESTS = 10_000
_MAX_BODY_BYTES = 64 * 2**20
_TIMEOUT = 120


class Overlay:
    def __init__(self, chart: FrozenChart, seeds: Changes, caller: Credential) -> None:
        """`caller` reads for a request that brings no credential."""
        self.requests: list[runs.Request] = []  # its reads, and the writes that took effect
        self.trouble = ""  # why the run did not see what the others saw
        self.failed_searches = 0
        self.has_read = False  # a seed
        self.steps: list[steps.Step] | None = None  # kept only for a workflow that grades
        self.rest = OverlayRest(OverlayStore(chart, seeds))
        self._caller = caller

    async def answer(self, request: Request, credential: Credential | None = None) -> Response:
        store, rest = self.rest.store, self.rest
        if len(self.requests) >= MAX_REQUESTS:
            self.trouble = f"it made more than {MAX_REQUESTS:,} requests"
            return Refusal(429, "This run has made too many requests.").response
        while True:
            mark, made, refused, rest.left_out = store.mark(), store.made.copy(), len(rest.refused), set()
            try:
                response = server.answer(rest, request)
                break
            except Needs as needs:
                store.undo(mark)
                store.made, rest.refused, target = made, rest.refused[:refused], needs.target
            try:
                await store.chart.fetch(target, credential if credential and credential.is_needed else self._caller)
            except Unread as why:
                self.trouble = f"a read of the chart {why}"
                return Refusal(why.status, f"A read of the chart {why}.").response
        self._note(request, response, has_written=store.mark() > mark)
        return response

    def _steps_of(self, request: Request, response: Response, has_written: bool) -> list[steps.Step]:
        if request.method not in ACTIONS or request.route[-1:] == ["_search"]:
            patients, route = patients_of(list(request.route), request.query)
            return [steps.of_read("".join(route[:1]), patients, response.content)] * (response.status < 300)
        found, answers = [], _entries(request, response)[1] if has_written and not request.route else []
        for write in writes_at(request.method, f"{'/'.join(request.route)}?{request.query}", request.content):
            answer = next(iter(answers[write.entry :]), {}) if write.entry is not None else {}
            is_stored = has_written and (write.entry is None or (text(answer, "response", "status") or "")[:1] == "2")
            address = parse_address(text(answer, "response", "location") or response.location or "")
            versions = (
                self.rest.store.versions(address.resource_type, address.resource_id) if is_stored and address else []
            )
            *_, before, held = None, None, *(one.resource for one in versions)
            resource = held or write.resource or {"resourceType": write.resource_type, "id": write.resource_id}
            found.append(steps.of_resource("stored" if is_stored else "rejected", resource, write.action, before))
        return found

    def _note(self, request: Request, response: Response, has_written: bool) -> None:
        method, path, content = request.method, "/".join(request.route), request.content
        url, held = f"{path}?{request.query}".removesuffix("?"), response.content if method == "PATCH" else None
        if has_written and not path:
            entries, answers = _entries(request, response)
            pairs = zip(entries, (text(answer, "response", "status") or "" for answer in answers), strict=False)
            content = content | {"entry": [entry for entry, status in pairs if _took_effect(entry, status)]}
        elif has_written and method == "DELETE" and len(request.route) == 2:
            held = next(one.resource for one in reversed(self.rest.store.versions(*request.route)) if one.resource)
        if self.steps is not None:
            self.steps += self._steps_of(request, response, has_written)
        if has_written:
            self.requests.append(runs.Request(method, url, content, held))
        elif method not in ACTIONS or response.status < 300:
            self.requests.append(runs.Request("GET", "the next page" if path.startswith(PAGES) else url))
        self.failed_searches += method == "GET" and len(request.route) == 1 and 400 <= response.status < 500
        if seeds := self.rest.store.seeds:
            self.has_read |= not seeds.keys().isdisjoint(self.rest.left_out | set(_keys(response.content)))


def _entries(request: Request, response: Response) -> tuple[list[Any], list[nesting.Entry]]:
    entries, nest = nesting.flat(request.content)
    return entries, nesting.flat_answer(nest, response.content) or []


class Overlays:
    def __init__(self) -> None:
        self.address = Address("127.0.0.1", 0)
        self._open: dict[str, Overlay] = {}

    @contextlib.contextmanager
    def serving(self, overlay: Overlay) -> Iterator[str]:
        """Give its base."""
        self._open[name := secrets.token_hex(12)] = overlay
        try:
            yield f"{self.address.url}/{name}"
        finally:
            del self._open[name]

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        path, _, query = storable(split_origin(request.raw_path)[1]).partition("?")
        name, *route = segments(path) or [""]
        body, failure = await incoming.read_body(request, _MAX_BODY_BYTES, _TIMEOUT)
        if (overlay := self._open.get(name)) is None or failure:
            return server.sent(
                Refusal(400 if failure else 404, "No run is served here, or the body is too large.").response
            )
        here, base = f"{self.address.url}/{name}", overlay.rest.store.chart.base
        with contextlib.suppress(bodies.Unreadable):
            body = bodies.decompress(body, request.headers.get("Content-Encoding", ""))
        body = body.replace(here.encode(), base.url.encode())
        asked = server.parsed(request.method, route, query, request.headers, body)
        credential = Credential.of_caller(header_rules.for_upstream(request.headers), f"?{asked.query}")
        query = urls.without_credentials(asked.query)
        query = query.replace(here, base.url).replace(quote(here, safe=""), quote(base.url, safe=""))
        if body.lstrip()[:1] == b"<":
            return server.sent(overlay.rest.refuse("XML").response)
        response = await overlay.answer(asked._replace(query=query), credential)
        if route[:1] == ["Binary"] and "json" not in request.headers.get("Accept", "") and (raw := _native(response)):
            return raw
        if route == ["metadata"] and text(response.content, "implementation", "url") and response.content:
            response = response._replace(
                content=response.content
                | {"implementation": dicts(response.content["implementation"])[0] | {"url": here}}
            )
        sent = server.sent(response)
        if route[:1] not in (["metadata"], [".well-known"]):  # whose other addresses are for signing in
            if isinstance(sent.body, bytes):  # an agent that follows an address must not get past
                sent.body = base.pattern().sub(here, sent.body.decode()).encode()
            if response.location:
                sent.headers["Location"] = response.location.replace(base.url, here, 1)
        return sent


@contextlib.asynccontextmanager
async def listening() -> AsyncIterator[Overlays]:
    overlays = Overlays()
    runner = web.ServerRunner(incoming.server(overlays.handle, Connections()), shutdown_timeout=0.1)
    try:
        overlays.address = await listen(runner, "listen", overlays.address)
        yield overlays
    finally:
        await runner.cleanup()


def _took_effect(entry: dict[str, Any], status: str) -> bool:
    method = text(entry, "request", "method")
    return method in ACTIONS and status.startswith("201" if method == "POST" else "2")


def _keys(content: Any) -> Iterator[str]:
    for resource in dicts(content):
        yield key_of(resource)
        yield from _keys(entries_of(resource))


def _native(response: Response) -> web.Response | None:
    kind, data = text(response.content, "contentType"), text(response.content, "data")
    with contextlib.suppress(ValueError):
        if response.status == 200 and kind and data:
            return web.Response(body=base64.b64decode(data), headers={"Content-Type": kind})
    return None
