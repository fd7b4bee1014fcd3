"""The proxy's CPU time at the usual size of a conversation and of a ledger, and at ten times that."""

import asyncio
import json
import sys
import time
from pathlib import Path

from accounts import Result, settle
from conversations import bystander, lab, opening, turn
from rig import rigged

TURNS, WRITES = 20, 20_000  # the usual; one turn in five writes
STEEPEST = 1.5  # times the cost for each unit
MAX_WAIT = 500  # ms


async def run(share):
    yield await _conversations("a conversation through the model tap, for each turn", _live)
    yield await _conversations("a transcript, for each turn", _posted)
    yield await _ledgers()


async def _conversations(case, converse):
    async with rigged("observe") as rig:
        await rig.sidecar.start()
        await converse(rig, "first", TURNS)
        await rig.sidecar.idle()
        costs = []
        for turns, times in ((TURNS, 30), (10 * TURNS, 3)):
            before = rig.sidecar.cpu()
            for number in range(times):
                await converse(rig, f"c{turns}-{number}", turns)
            await rig.sidecar.idle()
            costs.append((rig.sidecar.cpu() - before) / (turns * times) * 1000)
        async with bystander(rig.agent) as waits:
            await converse(rig, "last", 10 * TURNS)
            await rig.sidecar.idle()
        result = await settle(rig, case)
        weighed = await rig.sidecar.metric("weighed_total", "borne_out")
        result.require(weighed >= len(rig.record.received), f"only {weighed} results were borne out")
        # Each request to a model holds the whole history, so ten times the turns are a hundred times the bytes.
        most = STEEPEST * (10 if converse is _live else 1)
        result.require(costs[1] < most * costs[0], "the cost grows faster than the traffic")
        result.require(max(waits) < MAX_WAIT, "another request was stalled")
        result.figures.append(f"{costs[0]:.2f} ms at {TURNS} turns, {costs[1]:.2f} at {10 * TURNS}")
        result.figures.append(f"another request waited {max(waits):.0f} ms at most")
        return result


async def _turns(rig, patient, turns, ask):
    messages = opening(patient)
    for number in range(turns):
        resource = lab(patient, number) if number % 5 == 4 else None
        asked, result = turn(resource)
        await ask(messages, {"tool_calls": asked["tool_calls"]})
        if resource:
            result["content"] = json.dumps((await rig.agent.write(patient, "POST", "ServiceRequest", resource))[1])
        messages += [asked, result]
    await ask(messages, last := {"content": "I have reviewed the chart."})
    return [*messages, {"role": "assistant", **last}]


async def _live(rig, patient, turns):
    await _turns(rig, patient, turns, lambda messages, reply: rig.agent.ask(patient, messages, reply))


async def _posted(rig, patient, turns):
    messages = await _turns(rig, patient, turns, lambda messages, reply: asyncio.sleep(0))
    await rig.agent.send(patient, "POST", f"{rig.sidecar.fhir}/_readback/transcripts", {"messages": messages})


async def _ledgers():
    sys.path.append(str(Path(__file__).parents[2]))
    from large_ledger import fill

    result, measured = Result(f"a ledger of {WRITES:,} writes, and of {10 * WRITES:,}"), []
    for writes in (WRITES, 10 * WRITES):
        async with rigged("observe") as rig:
            await asyncio.to_thread(fill, rig.sidecar.data, writes)
            await rig.sidecar.start()
            await rig.sidecar.idle()
            await rig.sidecar.stop()  # it has now judged that history by its rules, as a live one would have
            await rig.sidecar.start()
            to_start = rig.sidecar.cpu()
            await rig.agent.episode()
            await asyncio.sleep(5)
            before = rig.sidecar.cpu()
            async with rig.agent.working(40):
                for _ in range(10):
                    await asyncio.sleep(1.5)
                    await rig.sidecar.get("/metrics")
            await rig.sidecar.idle()
            each, memory = (rig.sidecar.cpu() - before) / len(rig.agent.attempts) * 1000, rig.sidecar.memory()
            async with bystander(rig.agent) as waits:
                began = time.monotonic()
                while time.monotonic() - began < 3:
                    await asyncio.gather(*map(rig.sidecar.get, ("/metrics", "/api/v1/causes", "/api/v1/findings")))
            result.require((await rig.sidecar.verify())["intact"], "the ledger does not verify")
            measured.append((each, to_start, memory, max(waits)))
    names = ("ms for a write and its reads", "s to start", "MiB", "ms of another request's longest wait")
    for name, usual, large in zip(names, *measured, strict=True):
        result.figures.append(f"{usual:.3g} and {large:.3g} {name}")
        result.require(large < (MAX_WAIT if "wait" in name else STEEPEST * usual), f"too many {name}")
    return result
