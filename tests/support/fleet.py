"""Sidecars and hubs in this process, around a real Redis."""

import contextlib
import itertools

from readback_proxy.app import hub
from readback_proxy.config.settings import Settings
from support.product import ANY_PORT, TIMEOUT, Proxy, in_process, session, until


class Fleet:
    def __init__(self, stack, folder, ehr, redis, database):
        self.ehr, self.redis, self.database, self.folder = ehr, redis, database, folder
        self.sidecars, self._stack, self._numbers = [], stack, itertools.count()

    async def hub(self, name=None, **settings):
        """It has `flags`, with which a command finds its ledger."""
        folder = self.folder / (name or f"hub-{next(self._numbers)}")
        given = {"admin_listen": ANY_PORT, "ledger_timeout": TIMEOUT, "silence": 3600, "database": self.database}
        given |= {"data_dir": folder, "locate_patients": False, "rules": ("none",)} | self.redis.settings | settings
        own = await self._stack.enter_async_context(contextlib.AsyncExitStack())
        running = await own.enter_async_context(hub.running(lambda: Settings(**given)))
        found = Proxy(await own.enter_async_context(session()), "", running.admin_address.url, "", folder)
        found.services, found.stop = running.services, own.aclose
        found.flags = ("--data-dir", folder, *("--database", self.database) * bool(self.database))
        return found

    async def sidecar(self, name=None, **settings):
        folder, own = self.folder / (name or f"sidecar-{next(self._numbers)}"), contextlib.AsyncExitStack()
        await self._stack.enter_async_context(own)
        found = await own.enter_async_context(in_process(self.ehr.base, folder, **self.redis.settings | settings))
        found.stop, found.shipper, found.name = (
            own.aclose,
            found.sidecar.services.shipper,
            found.sidecar.services.ledger.origin,
        )
        self.sidecars.append(found)
        own.callback(self.sidecars.remove, found)
        return found

    async def shipped(self):
        for sidecar in self.sidecars:
            await sidecar.idle()
            await until(lambda one=sidecar: not one.shipper.unshipped)


def cut_off(sidecar):
    """It goes on serving, and Redis hears no more of it. Give what ends that."""
    shipper = sidecar.shipper

    async def nothing():
        shipper._has_said_goodbye = shipper._is_closing

    shipper._turn = nothing
    return lambda: vars(shipper).pop("_turn")
