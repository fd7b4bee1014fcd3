"""A Collector may send a trace to any sidecar, and its spans to several."""

import pytest

from readback_proxy.taps import waiting_traces
from support.fhir import order
from support.product import ANY_PORT, until
from support.talk import ACCEPTED
from support.traces import Traced


@pytest.mark.parametrize("is_split", [False, True])
async def test_a_trace_meets_the_writes_of_another_sidecar(fleet, monkeypatch, is_split):
    monkeypatch.setattr(waiting_traces, "QUIET", 0)
    hub, (a, b) = await fleet.hub(), [await fleet.sidecar(otlp_listen=ANY_PORT) for _ in range(2)]
    for sidecar in (a, b):
        sidecar.sidecar.services.traces.is_stopping = True  # so that no part of a trace waits for the rest
    await fleet.shipped()
    for resource, fault in ((order(), "none"), (order(7), "reject")):
        agent = await Traced(a).order(resource, fault, ACCEPTED)
        if is_split:
            await agent.send(0)
            await fleet.shipped()
        await agent.send(*[1] * is_split, to=b)
    await fleet.shipped()
    assert await until(hub.alarms) == ["critical false_success"]
