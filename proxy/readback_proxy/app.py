"""Wires the parts together: relay -> ledger -> checks -> ledger -> exporters and the admin API."""

import asyncio
import contextlib
import gc
import logging
import resource
import signal
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from dataclasses import dataclass
from typing import Any

import aiohttp
from aiohttp import web

from readback_exporters import log as log_exporter
from readback_exporters import prometheus
from readback_proxy import __version__
from readback_proxy.admin.api import Api
from readback_proxy.admin.desk import Desk
from readback_proxy.admin.health import Books, Health
from readback_proxy.admin.server import Admin
from readback_proxy.checks.checker import Checker
from readback_proxy.checks.reads import Reads
from readback_proxy.checks.resuming import Resumption
from readback_proxy.checks.revisits import Revisits
from readback_proxy.credentials.choosing import own_credential
from readback_proxy.credentials.own import NoCredential, Own
from readback_proxy.errors import Problem
from readback_proxy.ledger.follower import Follower
from readback_proxy.ledger.keeper import Keeper
from readback_proxy.ledger.keys import Keys
from readback_proxy.ledger.reader import Reader
from readback_proxy.ledger.store import Store, Unusable
from readback_proxy.ledger.writer import Ledger
from readback_proxy.listening import listen, stop_signal
from readback_proxy.live import Live
from readback_proxy.relay.forwarding import Forwarder
from readback_proxy.relay.guard import Guard
from readback_proxy.relay.recorder import Recorder
from readback_proxy.relay.server import Relay
from readback_proxy.relay.upstream import Upstream, tls_context
from readback_proxy.settings import Address, Settings
from readback_rules.events import Entry, Started
from readback_rules.fhir.addresses import Base

DRAIN_MARGIN = 10

Work = Callable[[], Coroutine[Any, Any, object]]

log = logging.getLogger("readback")


@dataclass
class Sidecar:
    address: Address
    admin_address: Address
    live: Live
    relay: Relay
    books: Books | None
    admin: Admin
    listener: web.ServerRunner

    async def drain(self, impatient: asyncio.Event) -> None:
        """Take no more requests, and let those in flight and all checks end, for at most `drain_timeout`."""
        self.admin.ready = False
        for site in self.listener.sites:
            await site.stop()
        self.relay.closing = True
        log.info("stopping", extra={"pending": self._pending})
        seconds = self.live.settings.drain_timeout
        deadline = time.monotonic() + (self.live.settle("observe") + DRAIN_MARGIN if seconds is None else seconds)
        while self._pending and time.monotonic() < deadline and not impatient.is_set():
            await asyncio.sleep(0.05)

    @property
    def _pending(self) -> int:
        return self.relay.in_flight + (self.books.pending if self.books else 0)


@contextlib.asynccontextmanager
async def running(load: Callable[[], Settings]) -> AsyncIterator[Sidecar]:
    """`load` gives the settings, and is called again for each reload."""
    live = Live(load)
    settings = live.settings
    tls, own, keys = tls_context(settings), own_credential(settings), Keys.read(settings.encryption_key_file)
    metrics = prometheus.Metrics(__version__, settings.agent, settings.agent_version)
    async with contextlib.AsyncExitStack() as stack:  # unwinds from the bottom up
        idle = aiohttp.ClientTimeout(connect=settings.connect_timeout, sock_read=settings.upstream_timeout)
        forwarding = Upstream(settings, tls, idle)
        following = Upstream(settings, tls, aiohttp.ClientTimeout(total=settings.read_timeout))
        stack.push_async_callback(forwarding.close)
        stack.push_async_callback(following.close)
        if own:
            stack.push_async_callback(own.close)
        forwarder, store = Forwarder(settings, forwarding, own), _store(live, keys)

        books, recorder, work = None, None, list[Work]([live.follow_files, lambda: _sign_in(own)])
        if store:
            books = _books(stack, live, store, Reads(following, own, settings.read_rate, metrics.on_read), metrics)
            guard = Guard(live, books.checker, books.revisits)
            recorder = Recorder(live, forwarder, books.ledger, books.checker, guard)
            work += _background(live, books, guard)
        relay = Relay(live, forwarder, recorder, metrics.on_request)
        desk = (
            Desk(settings, (books.reader, books.keeper), live, books.revisits) if books else Desk(settings, None, live)
        )
        api = Api(books.ledger, books.reader) if books else None
        admin = Admin(live, Health(live, books, relay, own, metrics), desk, api)

        admin_listener = web.AppRunner(admin.application(), access_log=None, shutdown_timeout=0.1)
        stack.push_async_callback(admin_listener.cleanup)
        admin_address = await listen(
            admin_listener, "admin_listen", Address.parse("admin_listen", settings.admin_listen)
        )
        listener = web.ServerRunner(relay.server(), shutdown_timeout=0.1)
        stack.push_async_callback(listener.cleanup)
        address = await listen(listener, "listen", Address.parse("listen", settings.listen))

        if store and books:
            store.announce(admin_address.url)
            books.ledger.append(Started(subject=books.ledger.origin, version=__version__))
            live.record = books.ledger.append
        live.announce("start")
        for job in work:
            stack.callback(asyncio.create_task(job()).cancel)
        admin.ready = True
        yield Sidecar(address, admin_address, live, relay, books, admin, listener)


async def serve(load: Callable[[], Settings]) -> None:
    stop, loop = stop_signal(), asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGHUP, (hung_up := asyncio.Event()).set)
    _tune_process()
    async with running(load) as sidecar:
        live = sidecar.live
        where = {"listen": sidecar.address.url, "admin": sidecar.admin_address.url}
        log.info(
            "ready",
            extra={"version": __version__, "mode": live.mode, **where, "upstream": Base(live.settings.upstream).url},
        )
        reloading = asyncio.create_task(_reload_on(hung_up, live))
        await stop.wait()
        reloading.cancel()
        await sidecar.drain(impatient=stop_signal())
    log.info("stopped")


def _store(live: Live, keys: Keys) -> Store | None:
    try:
        return Store(live.settings.data_dir, keys)
    except Unusable as problem:
        if live.mode != "passthrough":
            raise
        log.error("passthrough mode goes on without the ledger", extra={"problem": str(problem)})
        live.has_ledger = False
        return None


def _books(
    stack: contextlib.AsyncExitStack, live: Live, store: Store, reads: Reads, metrics: prometheus.Metrics
) -> Books:
    def export(entry: Entry) -> None:
        metrics.export(entry)
        log_exporter.export(entry)

    async def flush() -> None:
        if ledger.committed + ledger.uncommitted > opened_at and await ledger.durable():
            await follower.catch_up()
            await keeper.log_head()

    ledger = Ledger(store, live.settings.ledger_timeout, metrics.on_commit)
    stack.push_async_callback(ledger.close, 5 * live.settings.ledger_timeout)
    reader = stack.enter_context(Reader(store.folder, store.keys))
    opened_at = ledger.committed
    follower = Follower(reader, opened_at, {*prometheus.TYPES, *log_exporter.TYPES}, export)
    keeper, checker = Keeper(ledger, reader, lambda: follower.position), Checker(live, ledger, reads)
    revisits = Revisits(live, ledger, reader, checker)
    for step in (flush, checker.stop, revisits.stop):
        stack.push_async_callback(step)
    return Books(ledger, reader, follower, keeper, checker, revisits)


def _background(live: Live, books: Books, guard: Guard) -> list[Work]:
    resumption, days = Resumption(live, books.ledger, books.reader, books.checker), live.settings.retention_days
    work: list[Work] = [
        books.follower.follow,
        lambda: resumption.run(guard.remember),
        books.revisits.resume,
        books.keeper.log_heads,
    ]
    return [*work, lambda: books.keeper.retain(days)] if days else work


async def _sign_in(own: Own[Any] | None) -> None:
    with contextlib.suppress(NoCredential):  # which is logged, and tried again by each read
        if own:
            await own.secret()


async def _reload_on(asked: asyncio.Event, live: Live) -> None:
    while await asked.wait():
        asked.clear()
        with contextlib.suppress(Problem):  # which is logged
            await live.reload()


def _tune_process() -> None:
    # Each request in flight takes two descriptors, and the usual soft limit is 1,024.
    with contextlib.suppress(ValueError, OSError):
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 65536) if hard > 0 else 10240, hard))
    # The default thresholds scan the long-lived heap many times a second under load.
    gc.freeze()
    gc.set_threshold(10_000, 10, 10)
