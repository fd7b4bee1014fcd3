"""Starts and stops what a sidecar and a hub have in common: the admin server, background work, and signals."""

import asyncio
import contextlib
import gc
import logging
import os
import resource
import signal
import sys
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING, TypeVar

from aiohttp import web

from readback_exporters import otel, prometheus
from readback_proxy import __version__
from readback_proxy.admin.api import Api
from readback_proxy.app.admin_server import Admin
from readback_proxy.app.health import Health
from readback_proxy.app.services import Services, Work
from readback_proxy.base.errors import Problem
from readback_proxy.config import own_token
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.config.settings import Address
from readback_proxy.console.server import Console, LedgerParts
from readback_proxy.ledger.storage.resilient_store import FoundDamaged
from readback_proxy.net.connections import Connections
from readback_proxy.net.listeners import listen
from readback_proxy.review.actions import Actions
from readback_proxy.review.view_log import ViewLog
from readback_rules.events import Started

if TYPE_CHECKING:
    from readback_proxy.app.telemetry import Telemetry

_MAX_OF_ADMIN = 256  # connections

T = TypeVar("T")
log = logging.getLogger("readback")


@contextlib.asynccontextmanager
async def restarting_on_damage(start: Callable[[], contextlib.AbstractAsyncContextManager[T]]) -> AsyncIterator[T]:
    """Start a second time if the first start found the ledger damaged, and has set it aside."""
    async with contextlib.AsyncExitStack() as stack:
        try:
            started = await stack.enter_async_context(start())
        except FoundDamaged:
            started = await stack.enter_async_context(start())
        yield started


async def open_admin(
    stack: contextlib.AsyncExitStack,
    config: RuntimeConfig,
    services: Services | None,
    health: Health,
    metrics: prometheus.Metrics,
) -> tuple[Admin, Address]:
    config.ensure_token()
    actions = services.actions() if services else Actions(config.settings, None, config)
    api, views, records = None, None, None
    if services:
        api, views = Api(services.ledger, services.reader), ViewLog(services.ledger)
        records = LedgerParts(services.ledger, services.reader, views, services.locator, services.caveat)
    admin = Admin(config, health, actions, api, Console(config, actions, records), views)
    await (routes := web.AppRunner(admin.application())).setup()
    stack.push_async_callback(routes.cleanup)
    assert routes.server is not None
    # With limits of its own, so that metrics and probes are answered while the agent's listeners are full.
    server = Connections(config.settings.upstream_timeout, _MAX_OF_ADMIN).server(
        routes.server.request_handler, request_factory=routes.server.request_factory, access_log=None
    )
    listener = web.ServerRunner(server, shutdown_timeout=0.1)
    stack.push_async_callback(listener.cleanup)
    address = await listen(listener, "admin_listen", Address.parse("admin_listen", config.settings.admin_listen))
    metrics.console = admin.console_url = config.settings.console(address)
    return admin, address


def offer_sign_in(admin: Admin, token: str) -> None:
    """Print a sign-in link, only at a terminal. Not as a container's first process, whose terminal is its log."""
    if token and sys.stderr.isatty() and os.getpid() != 1:
        print(f"readback: to sign in to the console, open {admin.sign_in_link(token)}", file=sys.stderr, flush=True)


def start_background_work(
    stack: contextlib.AsyncExitStack,
    config: RuntimeConfig,
    services: Services | None,
    health: Health,
    telemetry: "Telemetry | None",
) -> None:
    work: list[Work] = [config.watch_files]
    if services:
        services.ledger.append(Started(subject=services.ledger.origin, version=__version__))
        work += services.work
        work.append(
            lambda: own_token.keep_saved(
                config.settings.data_dir, lambda: config.own_token, lambda: services.ledger.origin
            )
        )
    if telemetry:
        (services.final_exports if services else stack).push_async_callback(telemetry.close, health.measure)
        work.append(lambda: telemetry.push_forever(health.measure))
    config.start(services.ledger.append if services else None)
    for job in work:
        begin(stack, job)


def wanted_telemetry(metrics: prometheus.Metrics) -> "Telemetry | None":
    if not (wanted := otel.wanted(os.environ)):
        return None
    from readback_proxy.app.telemetry import Telemetry

    return Telemetry(wanted, metrics)


def begin(stack: contextlib.AsyncExitStack, work: Work) -> None:
    def ended(task: asyncio.Task[object]) -> None:
        if not task.cancelled() and (error := task.exception()):
            log.error("a background task has died", exc_info=error)

    task = asyncio.create_task(work())
    task.add_done_callback(ended)
    stack.callback(task.cancel)


def prepare() -> asyncio.Event:
    """Set the process's limits, and return the event that a SIGHUP sets."""
    asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, (hung_up := asyncio.Event()).set)
    # Each request in flight takes two descriptors, and the usual soft limit is 1,024.
    with contextlib.suppress(ValueError, OSError):
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 65536) if hard > 0 else 10240, hard))
    # A core dump would hold credentials and patient data in the clear.
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
    # The default thresholds scan the long-lived heap many times a second under load.
    gc.freeze()
    gc.set_threshold(10_000, 10, 10)
    return hung_up


async def reload_until(stop: asyncio.Event, asked: asyncio.Event, config: RuntimeConfig) -> None:
    async def reload() -> None:
        while await asked.wait():
            asked.clear()
            with contextlib.suppress(Problem):  # which is logged
                await config.reload()

    reloading = asyncio.create_task(reload())
    await stop.wait()
    reloading.cancel()
