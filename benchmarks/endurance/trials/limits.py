"""Conversations at and beyond each limit, and too many open runs, while the proxy may have 512 MiB of data."""

import asyncio
import gzip
import json
import resource
import time

from accounts import settle
from agent import a_call, an_order
from conversations import bystander, lab, opening, turn
from rig import rigged

from readback_proxy.runs.registry import MAX_RUNS
from readback_rules.conversation import limits

MEMORY = 512 * 2**20
SLOWEST_REFUSAL, MAX_WAIT = 2000, 2000  # ms


async def run(share):
    for trial in (_beyond, _within, _open_runs):
        async with rigged("observe", "--run-idle", 600) as rig:
            await rig.sidecar.start()
            resource.prlimit(rig.sidecar.process.pid, resource.RLIMIT_DATA, (MEMORY, MEMORY))
            case, figures, faults = await trial(rig)
            await rig.agent.write("last", "POST", "MedicationRequest", an_order("last"))
            result = await settle(rig, case)
            result.figures, result.faults = (
                [*figures, f"{rig.sidecar.memory('VmHWM'):.0f} MiB at most"],
                faults + result.faults,
            )
            yield result


def _body(messages):
    return json.dumps({"messages": messages}).encode()


async def _beyond(rig):
    calls = [message for number in range(limits.MAX_CALLS + 1) for message in turn(lab("p", number), "Created.")]
    bodies = {
        "60 MiB of text": (_body([{"role": "user", "content": "word " * 12 * 2**20}]), ""),
        "30 MiB of empty lists": (b'{"messages": [%b[]]}' % (b"[]," * 10 * 2**20), ""),
        "the same in a tool's result": (_body(turn(lab("p", 0), "[%s[]]" % ("[]," * 10 * 2**20))), ""),
        "1 GiB in gzip": (gzip.compress(b" " * 2**24) * 64, "gzip"),
        "100,000 levels": (b"[" * 100_000 + b"]" * 100_000, ""),
        "100,000 messages": (_body([{"role": "user", "content": "Go on."}] * 100_000), ""),
        "2,001 calls": (_body(calls), ""),
    }
    sidecar, faults, slowest = rig.sidecar, [], 0
    async with bystander(rig.agent) as waits:
        for name, (body, encoding) in bodies.items():
            headers, began = (
                {"X-Say": '{"content": "Done."}'} | {"Content-Encoding": encoding or "identity"},
                time.monotonic(),
            )
            status, _ = await rig.agent.send("p", "POST", f"{sidecar.fhir}/_readback/transcripts", body, headers)
            slowest = max(slowest, (time.monotonic() - began) * 1000)
            faults += [f"a transcript of {name} got {status}"] * (status not in (400, 413))
            for url in (f"{sidecar.model}/v1/chat/completions", f"{sidecar.mcp}/mcp"):
                status, _ = await rig.agent.send("p", "POST", url, body, headers)
                faults += [f"{name} got {status} at {url}"] * (status != 200)
    unread = await sidecar.metric("tap_requests_total", "not_understood")
    faults += [f"{unread} were counted as not understood"] * (unread != 3 * len(bodies))
    faults += ["it was slow"] * (slowest > SLOWEST_REFUSAL or max(waits) > MAX_WAIT)
    figures = [f"refused in {slowest:.0f} ms at most", f"another request waited {max(waits):.0f} ms at most"]
    return f"{len(bodies)} conversations beyond a limit", figures, faults


async def _within(rig):
    calls = [message for number in range(limits.MAX_CALLS) for message in turn(lab("p", number), "Error: refused.")]
    bodies = {
        "31 MiB of text": _body(
            [*turn(lab("p", 0), "word " * 6 * 2**20), {"role": "assistant", "content": "word " * 2**18}]
        ),
        "10,000 messages": _body(
            [*opening("p"), {"role": "assistant", "content": "Done."}] * (limits.MAX_MESSAGES // 2)
        ),
        "2,000 calls that write": _body(calls),
    }
    figures, faults = [], []
    for number, (name, body) in enumerate(bodies.items()):
        async with bystander(rig.agent) as waits:
            url, headers = f"{rig.sidecar.model}/v1/chat/completions", {"X-Say": '{"content": "Done."}'}
            await rig.agent.send(f"m{number}", "POST", url, body, headers)
            status, _ = await rig.agent.send(f"t{number}", "POST", f"{rig.sidecar.fhir}/_readback/transcripts", body)
            await rig.sidecar.idle()
        faults += [f"a transcript of {name} got {status}"] * (status != 202)
        faults += [f"{name} stalled another request"] * (max(waits) > MAX_WAIT)
        figures.append(f"{name}: another request waited {max(waits):.0f} ms at most")
    return "conversations just within the limits", figures, faults


async def _open_runs(rig):
    async def begin(first):
        for number in range(first, runs, 16):
            reply = {"tool_calls": [a_call(an_order(f"p{number}"))]}
            statuses.add(await rig.agent.ask(f"p{number}", opening(f"p{number}"), reply))

    runs, statuses, sidecar = 3 * MAX_RUNS, set(), rig.sidecar
    await asyncio.gather(*map(begin, range(16)))
    still_open = await sidecar.metric("open_runs")
    ended, unread = [await sidecar.metric("overload_total", cap) for cap in ("open_runs", "waiting_runs")]
    faults = [f"the model's requests got {statuses}"] * (statuses != {200})
    faults += ["some runs are not accounted for"] * (still_open > MAX_RUNS or still_open + ended + unread != runs)
    figures = [f"{still_open:,} open, {ended:,} ended early and {unread:,} passed unread, by the metrics"]
    return f"{runs:,} runs that never end", figures, faults
