"""Wires the parts together: relay -> ledger -> checks -> ledger -> exporters and the admin API."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from aiohttp import web

from readback_exporters import prometheus
from readback_proxy import __version__
from readback_proxy.app import exporters, process
from readback_proxy.app.admin_server import Admin
from readback_proxy.app.fhir_upstream import FhirUpstream
from readback_proxy.app.health import Health
from readback_proxy.app.sidecar_services import SidecarServices
from readback_proxy.config import vocabulary
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.config.settings import Address, Settings, label
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.resilient_store import ResilientStore
from readback_proxy.ledger.storage.store import Store, Unusable
from readback_proxy.net import incoming
from readback_proxy.net.connections import Connections
from readback_proxy.net.listeners import listen, stop_signal
from readback_proxy.relay.recorder import Recorder
from readback_proxy.relay.server import Relay
from readback_proxy.replay.shadow import check_shadow_address
from readback_proxy.taps.cds import CdsTap
from readback_proxy.taps.interception import intercepting
from readback_proxy.taps.mcp import McpTap
from readback_proxy.taps.model import ModelTap
from readback_proxy.taps.submissions import Submissions
from readback_proxy.taps.tap import ConversationTap, Tap

if TYPE_CHECKING:
    from readback_proxy.fleet.protocol import Channel
    from readback_proxy.taps.otlp import OtlpReceiver

DRAIN_MARGIN = 10


log = logging.getLogger("readback")


@dataclass
class Sidecar:
    address: Address
    admin_address: Address
    config: RuntimeConfig
    relays: list[Relay]
    services: SidecarServices | None
    admin: Admin
    listeners: list[web.ServerRunner]  # of the relays
    taps: dict[str, Address]
    tapping: "list[Tap | OtlpReceiver]"

    async def drain(self, impatient: asyncio.Event) -> None:
        """Take no more requests, and let those in flight and all checks end, for at most `drain_timeout`."""
        self.admin.ready = False
        for site in [site for listener in self.listeners for site in listener.sites]:
            await site.stop()
        for relay in self.relays:
            relay.closing = True
        traces = self.services.traces if self.services else None
        if traces:
            traces.is_stopping = True
        log.info("stopping", extra={"pending": self._pending})
        seconds = self.config.settings.drain_timeout
        settle = self.services.follower.times.settle if self.services else self.config.settle("observe")
        deadline = time.monotonic() + (settle + DRAIN_MARGIN if seconds is None else seconds)
        while time.monotonic() < deadline and not impatient.is_set():
            if self.services and not self._in_flight and not (traces and traces.pending):
                self.services.runs.end_all()
            if not self._pending:
                break
            await asyncio.sleep(0.05)

    @property
    def _in_flight(self) -> int:
        return sum(one.in_flight for one in self.relays) + sum(tap.in_flight for tap in self.tapping)

    @property
    def _pending(self) -> int:
        return self._in_flight + (self.services.pending if self.services else 0)


def running(load: Callable[[], Settings]) -> contextlib.AbstractAsyncContextManager[Sidecar]:
    """`load` gives the settings, and is called again for each reload."""
    return process.restarting_on_damage(lambda: _running(load))


@contextlib.asynccontextmanager
async def _running(load: Callable[[], Settings]) -> AsyncIterator[Sidecar]:
    config = RuntimeConfig(load)
    settings = config.settings
    metrics = prometheus.Metrics(
        __version__, settings.agent, settings.agent_version, "sidecar" if settings.redis else "alone"
    )
    upstreams = {name: FhirUpstream(its, metrics) for name, its in config.each("upstream").items()}
    keys = Keys.read(settings.encryption_key_file)
    exporters.check(settings)
    await _check_shadows(settings)
    telemetry = process.wanted_telemetry(metrics)
    async with contextlib.AsyncExitStack() as stack:  # unwinds from the bottom up
        for upstream in upstreams.values():
            stack.push_async_callback(upstream.close)
        channel, services = _channel(stack, settings), None
        if store := _store(config, keys):
            reads = {name: (one.config, one.reads) for name, one in upstreams.items()}
            sinks = exporters.sinks(settings) + (telemetry.sinks if telemetry else [])
            with store.starting():
                services = SidecarServices(
                    stack, config, store, reads, metrics, sinks, channel, telemetry.trace if telemetry else None
                )
        relays = {name: _relay(one, services, metrics) for name, one in upstreams.items()}

        def levels() -> dict[str, float]:
            return {
                "requests_in_flight": sum(relay.in_flight for relay in relays.values()),
                "credential_healthy": all(one.is_signed_in for one in upstreams.values()),
            }

        health = Health(config, services, metrics, levels)
        admin, admin_address = await process.open_admin(stack, config, services, health, metrics)
        connections = Connections(settings.upstream_timeout)
        runners, addresses, listeners = [], {}, dict[str, Address]()
        for name, its in settings.each("upstream").items():
            runners.append(runner := web.ServerRunner(relays[name].server(connections), shutdown_timeout=0.1))
            stack.push_async_callback(runner.cleanup)
            addresses[name] = await listen(runner, "listen", Address.parse("listen", its.listen))
            listeners |= dict.fromkeys((its.upstream, *its.upstream_aliases), addresses[name])
        address = next(iter(addresses.values()))
        taps = {label("fhir", name): one for name, one in addresses.items() if name}
        tapping = _taps(config, services, metrics)
        for name, tap in tapping.items():
            stack.push_async_callback(tap.close)
            runner = web.ServerRunner(tap.server(connections), shutdown_timeout=0.1)
            stack.push_async_callback(runner.cleanup)
            key = f"{tap.name}_listen"
            taps[name] = await listen(runner, key, Address.parse(key, tap.listen))
            if isinstance(tap, ConversationTap):  # Only the agent's own requests are intercepted.
                listeners[tap.url] = taps[name]
        receivers = [_otlp_receiver(config, services, metrics)] if settings.otlp_listen else []
        for receiver in receivers:
            runner = web.ServerRunner(incoming.server(receiver.handle, connections), shutdown_timeout=0.1)
            stack.push_async_callback(runner.cleanup)
            taps["otlp"] = await listen(runner, "otlp_listen", Address.parse("otlp_listen", settings.otlp_listen))
        if settings.intercept_listen:
            taps["intercept"] = await stack.enter_async_context(intercepting(settings, listeners))

        if store and services:
            store.announce(admin_address.url)
            services.start()
        process.start_background_work(stack, config, services, health, telemetry)
        for upstream in upstreams.values():
            process.begin(stack, upstream.sign_in)
        if config.mode != "passthrough":
            await asyncio.to_thread(vocabulary.prepare)
        admin.ready = True
        serving: list[Tap | OtlpReceiver] = [*tapping.values(), *receivers]
        yield Sidecar(address, admin_address, config, list(relays.values()), services, admin, runners, taps, serving)


async def serve(load: Callable[[], Settings]) -> None:
    stop, hung_up = stop_signal(), process.prepare()
    async with running(load) as sidecar:
        config = sidecar.config
        where = {"listen": sidecar.address.url, "admin": sidecar.admin_address.url}
        where["console"] = config.settings.console(sidecar.admin_address)
        where |= {name: address.url for name, address in sidecar.taps.items()}
        log.info(
            "ready",
            extra={
                "version": __version__,
                "mode": config.mode,
                **where,
                **{label("upstream", name): urls[0] for name, urls in config.settings.server_urls.items()},
            },
        )
        process.offer_sign_in(sidecar.admin, config.own_token)
        await process.reload_until(stop, hung_up, config)
        await sidecar.drain(impatient=stop_signal())
    log.info("stopped")


async def _check_shadows(settings: Settings) -> None:
    each, known = settings.each("upstream").values(), [url for urls in settings.server_urls.values() for url in urls]
    for shadow in filter(None, (one.shadow_upstream for one in each)):
        await asyncio.to_thread(
            check_shadow_address, shadow, known, [Address.parse("listen", one.listen) for one in each]
        )


def _relay(upstream: FhirUpstream, services: SidecarServices | None, metrics: prometheus.Metrics) -> Relay:
    config, forwarder, recorder, routes = upstream.config, upstream.forwarder, None, {}
    if services:
        its = services.servers[config.settings.server]
        recorder = Recorder(config, forwarder, its.ledger, its.checker, its.guard, services.intake, its.mirror)
        routes = Submissions(config, services.ledger, services.intake, metrics.on_tap).routes()
    return Relay(config, forwarder, recorder, routes, upstream.counts.on_request)


def _taps(config: RuntimeConfig, services: SidecarServices | None, metrics: prometheus.Metrics) -> dict[str, Tap]:
    """Each upstream has a tap and a listener of its own, so no request or key can reach another."""
    intake, decisions = (services.intake, services.decisions) if services else (None, {})
    taps: dict[str, Tap] = {}
    for name, its in config.each("model_upstream").items():
        taps[label("model", name)] = ModelTap(its, intake, decisions.get(name), metrics.of_tap("model", name))
    for name, its in config.each("mcp_upstream").items():
        taps[label("mcp", name)] = McpTap(its, intake, metrics.of_tap("mcp", name))
    if config.settings.cds_upstream:
        [(name, its)] = config.each("upstream").items()
        taps["cds"] = CdsTap(its, services.servers[name].suggestions if services else None, metrics.on_tap)
    return taps


def _otlp_receiver(
    config: RuntimeConfig, services: SidecarServices | None, metrics: prometheus.Metrics
) -> "OtlpReceiver":
    from readback_proxy.taps.otlp import OtlpReceiver  # only now, since it loads the protobuf library

    parts = (services.intake, services.traces) if services and services.traces else None
    return OtlpReceiver(config, parts, metrics.on_tap, metrics.on_spans)


def _store(config: RuntimeConfig, keys: Keys) -> Store | None:
    try:
        store = ResilientStore(config.settings.data_dir, keys)
        if store.is_of_fleet:
            store.close()
            raise Unusable(f"data_dir: {store.home} holds a hub's ledger; give this sidecar a folder of its own")
        return store
    except Unusable as problem:
        if config.mode != "passthrough":
            raise
        log.error("passthrough mode goes on without the ledger", extra={"problem": str(problem)})
        config.has_ledger = False
        return None


def _channel(stack: contextlib.AsyncExitStack, settings: Settings) -> "Channel | None":
    if not settings.redis:
        return None
    from readback_proxy.fleet.protocol import Channel

    stack.push_async_callback((channel := Channel(settings)).close)
    return channel
