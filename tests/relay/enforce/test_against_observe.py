"""Seeded wards, played in both modes on two pods with a real Redis. Enforce mode must never do worse."""

import contextlib
import copy
import os

import pytest

from readback_proxy.fleet import shipper
from readback_rules.verdicts import lag
from support import ward
from support.fleet import Fleet
from support.fleet_servers import redis_server
from support.servers import ehr_server

SEEDS = range(*map(int, os.environ.get("WARD_SEEDS", "0,1").split(",")))
SERVERS = {"quick": (0, 0, 0.1), "slow": (6,), "now quick, now slow": (0, 0, 2.5)}  # their lags, in seconds


async def play(folder, mode, lags, agents):
    folder.mkdir()
    async with ehr_server() as ehr, redis_server(folder) as redis, contextlib.AsyncExitStack() as stack:
        fleet, pods = Fleet(stack, folder, ehr, redis, ""), []

        async def start():
            for pod in pods:
                await pod.stop()
            pods[:] = [await fleet.sidecar(name, mode=mode, settle=None) for name in ("one", "two")]

        await start()
        usual = [ward.Try(pod=n % 2, lag=lags[n % len(lags)]) for n in range(4 * lag.ENOUGH_WRITES)]
        played = ward.Ward(ehr, pods, start)
        for first in range(0, len(usual), 8) if mode == "enforce" and max(lags) < 1 else ():
            await played.run([ward.Agent(f"usual{n}", [[usual[n]]]) for n in range(first, first + 8)])
        await played.run([ward.Agent(f"more{n}", [[one]]) for n, one in enumerate(usual)])
        await played.run(copy.deepcopy(agents))
        return played


@pytest.mark.slow
@pytest.mark.parametrize("server", SERVERS)
@pytest.mark.parametrize("seed", SEEDS)
async def test_enforce_adds_no_duplicate_and_leaves_out_no_order(tmp_path, monkeypatch, seed, server):
    monkeypatch.setattr(shipper, "FLUSH_TIMEOUT", 0)  # there is no hub to wait for
    agents = ward.agents(seed, 60, SERVERS[server])
    observed, enforced = [await play(tmp_path / mode, mode, SERVERS[server], agents) for mode in ("observe", "enforce")]
    worse, surplus = {}, {"observe": 0, "enforce": 0}
    for agent in agents:
        copies = [observed.stored[agent.patient, meant] for meant in range(len(agent.orders))]
        placed = sum(enforced.stored[agent.patient, meant] for meant in range(len(agent.orders)))
        if not sum(min(count, 1) for count in copies) <= placed <= sum(max(count, 1) for count in copies):
            worse[agent.patient] = copies, placed, agent.may_read, agent.names_its_run, enforced.log[agent.patient]
        surplus["observe"] += max(sum(copies) - len(copies), 0)
        surplus["enforce"] += max(placed - len(copies), 0)
    print(surplus, *worse.items(), sep="\n")
    assert not worse
    assert surplus["enforce"] < surplus["observe"]
