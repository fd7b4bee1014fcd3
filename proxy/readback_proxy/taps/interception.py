"""An HTTPS proxy for an agent whose URLs cannot be changed. mitmproxy decrypts, and Readback's listeners forward."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Mapping

from readback_proxy.base.errors import Problem
from readback_proxy.config.settings import Address, Settings
from readback_proxy.net.listeners import bind
from readback_proxy.taps.mitm import authority, child
from readback_proxy.taps.mitm.plan import plan

log = logging.getLogger("readback.intercept")


@contextlib.asynccontextmanager
async def intercepting(settings: Settings, listeners: Mapping[str, Address]) -> AsyncIterator[Address]:
    """Run mitmproxy, and yield its address. `listeners` says which of Readback's listeners serves each upstream URL.

    If several URLs share an origin, the first one's listener also gets the paths that match none of them.
    """
    address, folder = Address.parse("intercept_listen", settings.intercept_listen), authority.folder_of(settings)
    routing = plan(settings, address, listeners)
    authority.prepare(folder)
    async with contextlib.AsyncExitStack() as stack:
        listening = stack.enter_context(bind("intercept_listen", address))
        if not (program := child.command()):
            raise Problem(f"intercept_listen: mitmproxy is not installed; {child.INSTALL}")
        mitmproxy = child.Mitmproxy(program, listening, folder, routing)
        stack.push_async_callback(mitmproxy.stop)
        await mitmproxy.start()
        supervisor = asyncio.create_task(mitmproxy.keep_running())
        stack.push_async_callback(asyncio.wait, [supervisor])
        stack.callback(supervisor.cancel)
        if not address.is_loopback:
            log.warning("intercept_listen is beyond loopback, and asks for no password; let only the agent reach it")
        yield Address(address.host, listening.getsockname()[1])
