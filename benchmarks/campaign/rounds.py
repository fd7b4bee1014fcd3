"""One round: a fresh server, the injector before it, `readback serve` before that, and many agents at once."""

import asyncio
import sys
import tempfile
from pathlib import Path

import aiohttp
from agent import Agent, finished
from circumstances import READ_TIMEOUT
from faults import TIMEOUT
from injector import Injector
from oracle import Oracle
from plan import plan
from record import Record, Server
from scoring import score

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from support import parts
from support.product import as_process

SERVERS = {"sekmet": parts.sekmet, "Medplum": parts.medplum}
AGENTS = {"observe": 8, "enforce": 16}  # at once; in enforce mode they wait more
SETTLE = 2.0


async def play(seed, writes, server_name, mode, only, flags):
    chart, stories = plan(seed, writes, only)
    with tempfile.TemporaryDirectory() as folder, SERVERS[server_name](Path(folder)) as base:
        # With no connection kept, aiohttp never sends a request again.
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, force_close=True)) as http:
            server = Server(http, base, server_name)
            for resource in chart:
                await server.put(resource)
            record = Record(server)
            times = ("--settle", SETTLE, "--upstream-timeout", TIMEOUT, "--read-timeout", READ_TIMEOUT)
            async with (
                Injector(server).listening() as injector,
                as_process(injector.base, Path(folder) / "ledger", "--mode", mode, *times, *flags) as proxy,
            ):
                waiting = iter(enumerate(stories))

                async def work():
                    for number, story in waiting:
                        await Agent(http, proxy.base, f"invented-token-{number}", record, injector.attempts).act(story)

                await asyncio.gather(*(work() for _ in range(AGENTS[mode])))
                await finished(injector.attempts.values())
                await asyncio.sleep(SETTLE + 1.5)  # for the second look at a refusal, which does not count as pending
                seen, findings = await proxy.writes(), await proxy.findings()
                logged = [line for line in proxy.log.read_text().splitlines() if '"at": [' in line]
            if injector.errors:
                raise ExceptionGroup("the injector failed", injector.errors)
            await record.read_all()
    if logged:
        raise AssertionError(f"the proxy logged exceptions: {logged}")
    oracle = Oracle(record, injector.attempts, mode == "enforce")
    scores = score(oracle, injector.attempts.values(), seen, findings, SETTLE, mode == "enforce")
    return scores, oracle
