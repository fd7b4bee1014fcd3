"""A server, a proxy before it, and an agent, in a folder that is removed afterwards."""

import contextlib
import tempfile
from pathlib import Path
from typing import NamedTuple

import aiohttp
from agent import Agent
from record import Record
from sidecar import TIMEOUT, Sidecar

MODES = ("observe", "enforce")


class Rig(NamedTuple):
    folder: Path
    record: Record
    sidecar: Sidecar
    agent: Agent


@contextlib.asynccontextmanager
async def rigged(mode, *flags, has_own_token=True):
    """The proxy is not yet started. Its times are short, so that a trial need not wait for the usual ones."""
    record, connector = Record(), aiohttp.TCPConnector(limit=0)
    await record.up()
    async with aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout(total=TIMEOUT)) as http:
        with tempfile.TemporaryDirectory(prefix="readback-endurance-") as name:
            (token := Path(name, "token")).write_text("own-token-0123456789")
            own = ("--read-token-file", token) if has_own_token else ()
            idle = () if "--run-idle" in flags else ("--run-idle", 10)
            sidecar = Sidecar(http, Path(name), record.origin, mode, ("--settle", 2, *idle, *own, *flags))
            try:
                yield Rig(Path(name), record, sidecar, Agent(http, sidecar))
            finally:
                await sidecar.kill()
                record.down()
