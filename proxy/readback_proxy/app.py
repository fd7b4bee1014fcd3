"""Wires the parts together: relay -> ledger -> checks -> ledger -> exporters and the admin API."""

import asyncio
import contextlib
import gc
import logging
import resource
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass

import aiohttp
from aiohttp import web

from readback_exporters import log as log_exporter
from readback_exporters import prometheus
from readback_proxy import __version__
from readback_proxy.admin.server import Admin
from readback_proxy.checks import resuming
from readback_proxy.checks.checker import Checker
from readback_proxy.checks.reads import Reads
from readback_proxy.ledger.follower import Follower
from readback_proxy.ledger.reader import Reader
from readback_proxy.ledger.store import Store
from readback_proxy.ledger.writer import Ledger
from readback_proxy.listening import listen, stop_signal
from readback_proxy.relay.server import Relay
from readback_proxy.relay.upstream import Upstream, tls_context
from readback_proxy.settings import Address, Settings
from readback_rules.events import Entry, Started

log = logging.getLogger("readback")


@dataclass
class Sidecar:
    address: Address
    admin_address: Address
    relay: Relay
    checker: Checker
    admin: Admin
    listener: web.ServerRunner

    async def drain(self, seconds: float, impatient: asyncio.Event) -> None:
        """Take no more requests, and let those in flight and all checks end, for at most so long."""
        self.admin.ready = False
        for site in self.listener.sites:
            await site.stop()
        self.relay.closing = True
        log.info("stopping", extra={"pending": self.checker.pending})
        deadline = time.monotonic() + seconds
        while (self.checker.pending or self.relay.in_flight) and time.monotonic() < deadline and not impatient.is_set():
            await asyncio.sleep(0.05)


@contextlib.asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[Sidecar]:
    settings.check_for_serving()
    token, tls = settings.token(), tls_context(settings)
    metrics = prometheus.Metrics(__version__, settings.agent, settings.agent_version)
    async with contextlib.AsyncExitStack() as stack:  # unwinds from the bottom up
        store = Store(settings.data_dir)
        ledger = Ledger(store, settings.ledger_timeout, metrics.on_commit)
        stack.push_async_callback(ledger.close, 5 * settings.ledger_timeout)
        reader = stack.enter_context(Reader(settings.data_dir))

        def export(entry: Entry) -> None:
            metrics.export(entry)
            log_exporter.export(entry)

        follower = Follower(reader, ledger.committed, {*prometheus.TYPES, *log_exporter.TYPES}, export)
        stack.push_async_callback(_flush, ledger, follower)

        idle = aiohttp.ClientTimeout(connect=settings.connect_timeout, sock_read=settings.upstream_timeout)
        forwarding = Upstream(settings, tls, idle)
        following = Upstream(settings, tls, aiohttp.ClientTimeout(total=settings.read_timeout))
        stack.push_async_callback(forwarding.close)
        stack.push_async_callback(following.close)
        checker = Checker(settings, ledger, Reads(following, settings.read_rate, metrics.on_read))
        stack.push_async_callback(checker.stop)
        open_writes, end = reader.open_writes(), ledger.committed
        checker.pending += len(open_writes)

        relay = Relay(settings, forwarding, ledger, checker, metrics.on_request)
        admin = Admin(token, ledger, reader, follower, metrics, checker, relay)
        admin_listener = web.AppRunner(admin.application(), access_log=None, shutdown_timeout=0.1)
        listener = web.ServerRunner(relay.server(), shutdown_timeout=0.1)
        stack.push_async_callback(admin_listener.cleanup)
        admin_address = await listen(
            admin_listener, "admin_listen", Address.parse("admin_listen", settings.admin_listen)
        )
        stack.push_async_callback(listener.cleanup)
        address = await listen(listener, "listen", Address.parse("listen", settings.listen))

        store.announce(admin_address.url)
        ledger.append(Started(subject=ledger.origin, version=__version__))
        for work in (follower.follow(), resuming.resume(checker, reader, ledger, open_writes, end)):
            stack.callback(asyncio.create_task(work).cancel)
        admin.ready = True
        yield Sidecar(address, admin_address, relay, checker, admin, listener)


async def serve(settings: Settings) -> None:
    stop = stop_signal()
    _tune_process()
    async with running(settings) as sidecar:
        where = {
            "listen": sidecar.address.url,
            "admin": sidecar.admin_address.url,
            "upstream": sidecar.checker.base.url,
        }
        log.info("ready", extra={"version": __version__, "mode": settings.mode, **where})
        await stop.wait()
        await sidecar.drain(settings.drain_timeout, impatient=stop_signal())
    log.info("stopped")


async def _flush(ledger: Ledger, follower: Follower) -> None:
    if await ledger.durable():
        await follower.catch_up()


def _tune_process() -> None:
    # Each request in flight takes two descriptors, and the usual soft limit is 1,024.
    with contextlib.suppress(ValueError, OSError):
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 65536) if hard > 0 else 10240, hard))
    # The default thresholds scan the long-lived heap many times a second under load.
    gc.freeze()
    gc.set_threshold(10_000, 10, 10)
