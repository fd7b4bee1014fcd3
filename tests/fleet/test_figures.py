"""In a fleet the hub gives the figures of outcomes, and no sidecar gives them again."""

import time

import pytest

from readback_proxy.ledger.queries import order_figures
from support.fhir import order
from support.product import until


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
async def test_the_hub_counts_a_signature_once(fleet, ehr):
    hub, sidecar = await fleet.hub(), await fleet.sidecar(follow=(3600,), settle=0)
    await fleet.shipped()
    made = (await sidecar.fhir("POST MedicationRequest", order(status="draft"))).json
    await until(lambda: hub.metric("order_looks_total", outcome="unsigned"))
    ehr.seed(order(10, id=made["id"]), long_ago=False)
    [waiting] = await sidecar.items("orders")
    await sidecar.api(f"writes/{waiting['id']}/recheck", {})
    await until(lambda: hub.metric("order_looks_total", outcome="edited"))

    await hub.services.count_orders()
    assert await hub.metric("order_figures", figure="signed_edited", answer="young") == 1
    assert await hub.metric("order_milestones_total", milestone="edited_dose") == 1
    assert await hub.metric("time_to_signature_seconds_count") == 1
    assert (await sidecar.metric("followed_orders"), await sidecar.metric("order_looks_total")) == (1, 0)
    assert "\nreadback_order_figures" not in await sidecar.metrics()
    assert "readback_followed_orders" not in await hub.metrics()

    later = time.time() + 5 * 3600
    [found] = (one["fhir"] for one in order_figures.of_period(hub.services.reader, 0, later, later).values())
    assert (found.rates["signed_edited"].value, found.time_to_signature["median"].of) == (1, 1)
