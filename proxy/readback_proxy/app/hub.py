"""Wires a hub together: Redis -> worker -> ledger -> leader -> ledger -> exporters and the admin API."""

import contextlib
import logging
from collections.abc import AsyncIterator, Callable
from typing import NamedTuple

from readback_exporters.prometheus import Metrics
from readback_proxy import __version__
from readback_proxy.app import exporters, process
from readback_proxy.app.admin_server import Admin
from readback_proxy.app.health import Health
from readback_proxy.app.hub_services import HubServices
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.config.settings import Address, Settings
from readback_proxy.fleet.protocol import Channel
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.resilient_store import ResilientStore
from readback_proxy.ledger.storage.store import Store
from readback_proxy.net.listeners import stop_signal

log = logging.getLogger("readback")


class Hub(NamedTuple):
    admin_address: Address
    config: RuntimeConfig
    services: HubServices
    admin: Admin


def running(load: Callable[[], Settings]) -> contextlib.AbstractAsyncContextManager[Hub]:
    """`load` gives the settings, and is called again for each reload."""
    return process.restarting_on_damage(lambda: _running(load))


@contextlib.asynccontextmanager
async def _running(load: Callable[[], Settings]) -> AsyncIterator[Hub]:
    config = RuntimeConfig(load, is_hub=True)
    settings, keys = config.settings, Keys.read(config.settings.encryption_key_file)
    metrics = Metrics(__version__, settings.agent, settings.agent_version, "hub")
    exporters.check(settings)
    telemetry = process.wanted_telemetry(metrics)
    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_callback((channel := Channel(settings)).close)
        folder = settings.data_dir
        store = (
            Store(folder, keys, adopt=True, home=settings.home) if settings.database else ResilientStore(folder, keys)
        )
        sinks = exporters.sinks(settings) + (telemetry.sinks if telemetry else [])
        with store.starting():
            services = HubServices(stack, config, store, metrics, sinks, channel)
        health = Health(config, services, metrics)
        admin, address = await process.open_admin(stack, config, services, health, metrics)
        store.announce(address.url)
        process.start_background_work(stack, config, services, health, telemetry)
        admin.ready = True
        yield Hub(address, config, services, admin)


async def serve(load: Callable[[], Settings]) -> None:
    stop, hung_up = stop_signal(), process.prepare()
    async with running(load) as hub:
        where = {"admin": hub.admin_address.url, "console": hub.config.settings.console(hub.admin_address)}
        log.info("ready", extra={"version": __version__, "ledger": str(hub.config.settings.home), **where})
        process.offer_sign_in(hub.admin, hub.config.own_token)
        await process.reload_until(stop, hung_up, hub.config)
    log.info("stopped")
