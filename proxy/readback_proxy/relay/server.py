"""Takes each request from the agent, and routes it to the recorder or straight to the upstream."""

import time
from collections.abc import Callable

from aiohttp import web

from readback_proxy.base.header_text import storable
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.net import headers as header_rules
from readback_proxy.net import incoming, run_names
from readback_proxy.net.arrival import Arrival
from readback_proxy.net.connections import Connections
from readback_proxy.net.delivery import Delivery, error_response
from readback_proxy.net.links import Links
from readback_proxy.relay.forwarding import Forwarder
from readback_proxy.relay.recorder import Recorder
from readback_rules.fhir.addresses import Base, split_origin
from readback_rules.fhir.writes import ACTIONS, is_sign_in

# OnRequest is given "read", "write" or "other", the status that the agent got, and the seconds that it took.
OnRequest = Callable[[str, int | None, float], None]


class Relay:
    def __init__(
        self,
        config: RuntimeConfig,
        forwarder: Forwarder,
        recorder: Recorder | None,
        own_routes: dict[str, incoming.Handler],
        on_request: OnRequest,
    ) -> None:
        """Without a `recorder`, it can only pass requests through."""
        self.in_flight = 0
        self.closing = False
        self.own_routes = own_routes  # below /_readback/
        self._config, self._settings, self._forwarder, self._recorder = config, config.settings, forwarder, recorder
        self._base = Base(config.settings.upstream, config.settings.upstream_aliases)
        self._origins = {split_origin(name)[0] for name in self._base.names}
        self._on_request, self._limit = on_request, config.settings.max_body_mib * 2**20

    def server(self, connections: Connections) -> web.Server:
        return incoming.server(self._handle, connections)

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        prefix, target = run_names.split_prefix(split_origin(request.raw_path)[1])
        if request.method == "CONNECT" or target.startswith("/_readback/"):
            route = self.own_routes.get(target.partition("?")[0])
            return await route(request) if route else error_response(404, "not-found", "Readback has no such route.")
        if self.closing:  # The request came on a connection that was already open.
            refusal = error_response(503, "transient", "Readback is stopping. The request was not sent.")
            refusal.force_close()
            return refusal
        began = time.perf_counter()
        self.in_flight += 1
        try:
            traffic, delivery = await self._relay(request, prefix, target)
        finally:
            self.in_flight -= 1
        self._on_request(traffic, delivery.handed, time.perf_counter() - began)
        return delivery.response

    async def _relay(self, request: web.BaseRequest, prefix: str, target: str) -> tuple[str, Delivery]:
        headers = header_rules.for_upstream(request.headers)
        origin = incoming.origin_of(request, self._settings.listen)
        if (asked := headers.popone(header_rules.INTERCEPTED, None)) in self._origins:
            # An intercepted request for an alias goes to the upstream's path, and its links may name the upstream.
            target, origin = self._base.target(asked + target) or target, self._base.origin
        path, _, query = storable(target).partition("?")
        route = self._base.route(path)
        body, refusal = await incoming.read_body(request, self._limit, self._settings.upstream_timeout)
        links = Links(self._base, origin + storable(prefix), route)
        arrival = Arrival(request, prefix, target, headers, body, refusal, links)
        mode = self._config.mode
        if route is not None and is_sign_in(route, body):
            route = None
        if route is not None:
            self._forwarder.take_over_signing(arrival)

        recorder = self._recorder if route is not None and mode != "passthrough" else None
        if recorder and request.method in ACTIONS and (delivery := await recorder.write(arrival, mode)):
            return "write", delivery
        keep = recorder.bytes_to_keep_of_read(route or []) if recorder else 0
        began = time.monotonic()
        delivery = Delivery(request, links, self._settings.upstream_timeout, keep, is_read=True)
        await self._forwarder.forward(arrival, delivery)
        if recorder is None or route is None:
            return "other", delivery
        recorder.read(arrival, route, query, delivery, began)
        return "read", delivery
