"""Opens listeners, and waits for the signal to close them."""

import asyncio
import errno
import os
import signal
import socket

from aiohttp import web

from readback_proxy.base.errors import Problem
from readback_proxy.config.settings import Address


async def listen(runner: web.BaseRunner, key: str, address: Address) -> Address:
    """Start listening, and return the address that was bound, which differs if port 0 was asked for."""
    await runner.setup()
    try:
        await web.TCPSite(runner, address.host, address.port, backlog=1024).start()
    except (OSError, UnicodeError) as error:
        raise _unusable(key, address, error) from error
    return Address(address.host, runner.addresses[0][1])


def bind(key: str, address: Address) -> socket.socket:
    """Return a listening socket, for another process to serve."""
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        place = socket.getaddrinfo(*address, family, socket.SOCK_STREAM)[0][4]
        listening = socket.create_server(place, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        raise _unusable(key, address, error) from error
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


def _unusable(key: str, address: Address, error: Exception) -> Problem:
    number = getattr(error, "errno", None) or 0
    cause = os.strerror(number).lower() if number > 0 else "unknown host"
    fix = "choose another port" if number in (errno.EADDRINUSE, errno.EACCES) else "use an address of this machine"
    return Problem(f"{key}: cannot listen on {address.host}:{address.port} ({cause}); {fix}")


def stop_signal() -> asyncio.Event:
    """Return an event that the next SIGTERM or SIGINT sets."""
    event = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, event.set)
    return event
