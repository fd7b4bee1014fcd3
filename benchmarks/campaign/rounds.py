"""One round: a server, the injector before it, a fresh `readback serve` before that, and many agents at once."""

import asyncio
import contextlib
import shlex
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import aiohttp
import report
import tracing
from agent import Agent, finished
from circumstances import LATER_LOOKS, READ_TIMEOUT
from faults import TIMEOUT
from injector import Injector
from oracle import Oracle
from plan import plan
from record import Record, Server
from scoring import score

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from support import parts
from support.product import as_process

SERVERS = {"sekmet": parts.sekmet, "Medplum": parts.medplum, "HAPI": parts.hapi}
SHARED = {"HAPI"}  # It is slow to start, so one serves all rounds. Each round has patients of its own.
AGENTS = {"observe": 12, "enforce": 24}  # at once; in enforce mode they wait more
SETTLE = 2.0
_QUIET, _MAX_BUSY = 1.0, 10.0  # Rechecks are over once no read has come for a second, or else after ten.


class Round(NamedTuple):
    seed: int
    number: int
    server: str
    mode: str
    writes: int
    faults: str  # a part of the names of those to use
    circumstances: str  # likewise
    flags: tuple[str, ...]

    @property
    def command(self):
        """The command that plays this round alone."""
        named = {"seed": self.seed, "first-round": self.number, "writes": self.writes, "server": self.server}
        named |= {"mode": self.mode, "only": self.faults, "during": self.circumstances}
        options = [word for name, value in named.items() if value != "" for word in (f"--{name}", str(value))]
        return shlex.join(["python", "benchmarks/campaign", *options, *(("--", *self.flags) if self.flags else ())])


@contextlib.contextmanager
def running(server):
    with tempfile.TemporaryDirectory() as folder, SERVERS[server](Path(folder)) as base:
        yield base


def play(round_, shared_base, shown):
    """Return a row for each write, and the trace of each that has one of the marks in `shown`."""
    server = contextlib.nullcontext(shared_base) if shared_base else running(round_.server)
    with server as base, tempfile.TemporaryDirectory() as folder:
        return asyncio.run(_play(round_, base, Path(folder), shown))


async def _play(round_, base, folder, shown):
    chart, stories = plan(f"{round_.seed}-{round_.number}", round_.writes, round_.faults, round_.circumstances)
    is_enforced = round_.mode == "enforce"
    flags = ("--mode", round_.mode, "--settle", SETTLE, "--later-looks", ",".join(map(str, LATER_LOOKS)))
    flags += ("--upstream-timeout", TIMEOUT, "--read-timeout", READ_TIMEOUT, *round_.flags)
    # With no connection kept, aiohttp never sends a request again.
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, force_close=True)) as http:
        server = Server(http, base, round_.server)
        record = Record(server)
        await record.begin(chart)
        async with (
            Injector(server).listening() as injector,
            as_process(injector.base, folder / "ledger", *flags) as proxy,
        ):
            attempts = injector.attempts
            agents = [Agent(http, proxy.base, f"invented-token-{n}", record, attempts) for n in range(len(stories))]
            await _act(agents, stories, AGENTS[round_.mode])
            await _wait_for_rechecks(injector)
            seen, findings = await proxy.writes(), await proxy.findings()
            if injector.errors:
                raise ExceptionGroup("the injector failed", injector.errors)
            if logged := [line for line in proxy.log.read_text().splitlines() if '"at": [' in line]:
                raise AssertionError(f"the proxy logged exceptions: {logged}")
            await record.read_all(attempts.values())
            oracle = Oracle(record, attempts, is_enforced)
            scores = score(oracle, attempts.values(), seen, findings, SETTLE, is_enforced)
            traces = [
                tracing.trace(one, oracle, injector, (await proxy.api(f"writes/{one.seen['id']}")).json)
                for one in scores
                if one.marks & shown
            ]
    return [report.row_of(one) for one in scores], traces


async def _act(agents, stories, at_once):
    waiting = zip(agents, stories, strict=True)

    async def work():
        for agent, story in waiting:
            await agent.act(story)

    await asyncio.gather(*(work() for _ in range(at_once)))
    await asyncio.gather(*(renewal for agent in agents for renewal in agent.renewals))


async def _wait_for_rechecks(injector):
    """Rechecks do not count as pending, so this goes by their schedule and by their reads."""
    await finished(injector.attempts.values())
    due = max(attempt.began for attempt in injector.attempts.values()) + LATER_LOOKS[-1]
    while time.time() < min(max(due, injector.last_read_at) + _QUIET, due + _MAX_BUSY):
        await asyncio.sleep(0.1)
