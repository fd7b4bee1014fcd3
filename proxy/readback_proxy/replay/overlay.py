"""An overlay is one run's view of the record: a frozen chart plus its own writes. Each is served at a secret path."""

import base64
import contextlib
import secrets
from collections.abc import AsyncIterator, Iterator
from typing import Any
from urllib.parse import quote

from aiohttp import web

from readback_proxy.base.header_text import storable
from readback_proxy.config.settings import Address
from readback_proxy.credentials.credential import Credential
from readback_proxy.net import headers as header_rules
from readback_proxy.net import incoming
from readback_proxy.net.connections import Connections
from readback_proxy.net.listeners import listen
from readback_proxy.net.patients_in_url import patients_of
from readback_proxy.replay.chart import ChartUnreadable, FrozenChart, PageNeeded
from readback_proxy.replay.overlay_rest import PAGES, OverlayRest
from readback_proxy.replay.overlay_store import Changes, OverlayStore
from readback_proxy.sandbox import server
from readback_proxy.sandbox.rest import RestError, RestRequest, RestResponse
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
        """`caller` is the credential for reading the chart when the agent's request has none."""
        self.requests: list[runs.RunRequest] = []  # its reads, and the writes that took effect
        self.failure = ""  # why this run did not see the same chart as the others
        self.failed_searches = 0
        self.has_read = False  # whether it read a resource that a probe changed
        self.steps: list[steps.RunStep] | None = None  # recorded only if a workflow grades the run
        self.rest = OverlayRest(OverlayStore(chart, seeds))
        self._caller = caller

    async def answer(self, request: RestRequest, credential: Credential | None = None) -> RestResponse:
        store, rest = self.rest.store, self.rest
        if len(self.requests) >= MAX_REQUESTS:
            self.failure = f"it created more than {MAX_REQUESTS:,} requests"
            return RestError(429, "This run has created too many requests.").response
        while True:
            mark, created, refused = store.mark(), store.created.copy(), len(rest.refused)
            rest.left_out = set()
            try:
                response = server.answer(rest, request)
                break
            except PageNeeded as needed:  # undo what the request has done so far, fetch the page, and try again
                store.undo(mark)
                store.created, rest.refused, target = created, rest.refused[:refused], needed.target
            try:
                await store.chart.fetch(target, credential if credential and credential.is_needed else self._caller)
            except ChartUnreadable as why:
                self.failure = f"a read of the chart {why}"
                return RestError(why.status, f"A read of the chart {why}.").response
        self._record(request, response, has_written=store.mark() > mark)
        return response

    def _steps_of(self, request: RestRequest, response: RestResponse, has_written: bool) -> list[steps.RunStep]:
        if request.method not in ACTIONS or request.route[-1:] == ["_search"]:
            patients, route = patients_of(list(request.route), request.query)
            return [steps.of_read("".join(route[:1]), patients, response.content)] if response.status < 300 else []
        found, answers = [], _entries(request, response)[1] if has_written and not request.route else []
        for write in writes_at(request.method, f"{'/'.join(request.route)}?{request.query}", request.content):
            answer = next(iter(answers[write.entry :]), {}) if write.entry is not None else {}
            is_stored = has_written and (write.entry is None or (text(answer, "response", "status") or "")[:1] == "2")
            address = parse_address(text(answer, "response", "location") or response.location or "")
            before = held = None
            if is_stored and address:
                for version in self.rest.store.versions(address.resource_type, address.resource_id):
                    before, held = held, version.resource
            resource = held or write.resource or {"resourceType": write.resource_type, "id": write.resource_id}
            found.append(steps.of_resource("stored" if is_stored else "rejected", resource, write.action, before))
        return found

    def _record(self, request: RestRequest, response: RestResponse, has_written: bool) -> None:
        method, path = request.method, "/".join(request.route)
        url = f"{path}?{request.query}".removesuffix("?")
        if has_written:
            self.requests.append(self._as_stored(request, response, url))
        elif method not in ACTIONS or response.status < 300:
            self.requests.append(runs.RunRequest("GET", "the next page" if path.startswith(PAGES) else url))
        if self.steps is not None:
            self.steps += self._steps_of(request, response, has_written)
        if method == "GET" and len(request.route) == 1 and 400 <= response.status < 500:
            self.failed_searches += 1
        if seeds := self.rest.store.seeds:
            self.has_read |= not seeds.keys().isdisjoint(self.rest.left_out | set(_keys(response.content)))

    def _as_stored(self, request: RestRequest, response: RestResponse, url: str) -> runs.RunRequest:
        """Describe a request that wrote. Of a Bundle, only the entries that took effect are kept."""
        content, held = request.content, response.content if request.method == "PATCH" else None
        if not request.route:
            entries, answers = _entries(request, response)
            pairs = zip(entries, (text(answer, "response", "status") or "" for answer in answers), strict=False)
            content = content | {"entry": [entry for entry, status in pairs if _took_effect(entry, status)]}
        elif request.method == "DELETE" and len(request.route) == 2:
            held = next(one.resource for one in reversed(self.rest.store.versions(*request.route)) if one.resource)
        return runs.RunRequest(request.method, url, content, held)


def _entries(request: RestRequest, response: RestResponse) -> tuple[list[Any], list[nesting.Entry]]:
    entries, nest = nesting.flatten(request.content)
    return entries, nesting.flat_answer(nest, response.content) or []


class Overlays:
    """The HTTP handler for all the overlays of a trial."""

    def __init__(self) -> None:
        self.address = Address("127.0.0.1", 0)
        self._open: dict[str, Overlay] = {}

    @contextlib.contextmanager
    def serving(self, overlay: Overlay) -> Iterator[str]:
        """Serve an overlay while the block runs, and yield its base URL."""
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
            refusal = RestError(400 if failure else 404, "No run is served here, or the body is too large.")
            return server.to_http_response(refusal.response)
        here, base = f"{self.address.url}/{name}", overlay.rest.store.chart.base
        with contextlib.suppress(bodies.Unreadable):
            body = bodies.decompress(body, request.headers.get("Content-Encoding", ""))
        body = body.replace(here.encode(), base.url.encode())
        asked = server.parse_request(request.method, route, query, request.headers, body)
        credential = Credential.of_caller(header_rules.for_upstream(request.headers), f"?{asked.query}")
        query = urls.without_credentials(asked.query)
        query = query.replace(here, base.url).replace(quote(here, safe=""), quote(base.url, safe=""))
        if body.lstrip()[:1] == b"<":
            return server.to_http_response(overlay.rest.refuse("XML").response)
        response = await overlay.answer(asked._replace(query=query), credential)
        if (
            route[:1] == ["Binary"]
            and "json" not in request.headers.get("Accept", "")
            and (raw := _raw_binary(response))
        ):
            return raw
        if route == ["metadata"] and text(response.content, "implementation", "url") and response.content:
            implementation = dicts(response.content["implementation"])[0] | {"url": here}
            response = response._replace(content=response.content | {"implementation": implementation})
        sent = server.to_http_response(response)
        # An agent that follows an address in an answer must not reach the real server, except to sign in.
        if route[:1] not in (["metadata"], [".well-known"]):
            if isinstance(sent.body, bytes):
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


def _raw_binary(response: RestResponse) -> web.Response | None:
    kind, data = text(response.content, "contentType"), text(response.content, "data")
    with contextlib.suppress(ValueError):
        if response.status == 200 and kind and data:
            return web.Response(body=base64.b64decode(data), headers={"Content-Type": kind})
    return None
