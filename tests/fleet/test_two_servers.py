"""A fleet with two FHIR servers that use the same ids."""

import pytest

from support.fhir import PATIENT, order
from support.own_api import HEPARIN
from support.product import ANY_PORT, TIMEOUT, until
from support.servers import outcome
from support.talk import Talk
from support.two_servers import at, naming

CREATE, THERE = "POST MedicationRequest", f"lab/{PATIENT}"


async def found(hub):
    return [(one["kind"], one["patient"]) for one in await hub.findings()]


async def on_second(fleet, second, **given):
    """A sidecar whose only server is the second, with no name."""
    first, fleet.ehr = fleet.ehr, second
    sidecar, fleet.ehr = await fleet.sidecar(**given), first
    return sidecar


async def test_duplicates_and_erasure_keep_to_one_named_server(fleet, second):
    hub = await fleet.hub()
    a, b = [await fleet.sidecar(**naming(second.base)) for _ in range(2)]
    for proxy, resource in ((a, order()), (at(b), order()), (at(a), HEPARIN), (at(b), HEPARIN)):
        await proxy.fhir(CREATE, resource)
    await fleet.shipped()
    assert await until(lambda: found(hub)) == [("duplicate_order", THERE)]
    result = (await hub.api("ledger/erase", {"patient": PATIENT, "dry_run": True})).json
    assert (result["writes"], result["findings"]) == (1, 0)


async def test_two_servers_without_a_name_are_not_compared_or_erased_together(fleet, second):
    hub = await fleet.hub()
    a, b = await fleet.sidecar(), await on_second(fleet, second)
    for sidecar, resource in ((a, order()), (a, HEPARIN), (b, HEPARIN), (b, order())):
        await sidecar.fhir(CREATE, resource)
    await fleet.shipped()
    assert await found(hub) == []
    erase = {"patient": PATIENT, "dry_run": True}
    assert f"--url {second.base}" in (await hub.api("ledger/erase", erase)).body.decode()
    assert (await hub.api("ledger/erase", erase | {"url": second.base})).json["writes"] == 2
    await until(lambda: "share a name" in hub.services.caveat())


async def test_a_create_is_no_retry_of_one_on_another_server(fleet, ehr, second):
    enforce = {"mode": "enforce", "hold": TIMEOUT}
    await fleet.hub()
    a, b = await fleet.sidecar(**enforce), await on_second(fleet, second, **enforce)
    ehr.on_read, ehr.on_answer = lambda request: outcome(403), lambda response: outcome(504)
    second.seed(order(id="9"), long_ago=False)
    await a.fhir(CREATE, order())
    assert ((await b.fhir(CREATE, order())).status, len(second.writes)) == (201, 1)


@pytest.mark.parametrize(("said", "expected"), [("heparin", []), ("aspirin", [("false_claim", THERE)])])
async def test_the_hub_judges_a_run_by_the_chart_of_a_named_server(fleet, second, model, said, expected):
    hub = await fleet.hub()
    sidecar = await fleet.sidecar(model_upstream=model.origin, model_listen=ANY_PORT, **naming(second.base))
    second.seed(HEPARIN | {"id": "old"})
    await Talk(at(sidecar), model).order(order(), said=f"I ordered warfarin. I ordered {said}.")
    await fleet.shipped()

    async def has_weighed():
        return "claim" in await hub.metrics() and await hub.metric("weighed_total", what="claim") == 2

    await until(has_weighed)
    assert await found(hub) == expected
