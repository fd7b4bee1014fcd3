"""A site where every order lands as a draft for signing."""

import pytest

from support.fhir import STOP, dose, order
from support.talk import Talk

CLAIM = "I ordered warfarin 5 mg daily."
PATCH = {"Content-Type": "application/json-patch+json"}


@pytest.mark.parametrize("mode", ["observe", "enforce"])
@pytest.mark.parametrize("pended", [{"status": "draft"}, {"intent": "plan"}, {"status": "draft", "intent": "proposal"}])
async def test_a_draft_is_a_rewrite_and_waits_for_its_signature(tap, ehr, model, mode, pended):
    ehr.store.edit = lambda resource: resource.update(pended)
    proxy = await tap(orders_land_as_drafts=True, mode=mode)
    await Talk(proxy, model).order(order(), said=CLAIM)
    [write] = await proxy.writes()
    assert (write["verdict"], write["rewrites"], await proxy.alarms()) == ("confirmed", ["draft"], [])
    assert [one["outcome"] for one in await proxy.items("orders")] == ["unsigned"]
    assert "Readback" not in model.heard


async def test_without_the_setting_it_pages_and_names_the_setting(proxy, ehr):
    ehr.store.edit = lambda resource: resource.update(status="draft")
    await proxy.fhir("POST MedicationRequest", order())
    assert await proxy.alarms() == ["critical altered"]
    assert "orders_land_as_drafts" in (await proxy.findings())[0]["summary"]


async def test_all_else_that_differs_still_does(start, ehr):
    ehr.store.edit = lambda resource: (resource.update(status="draft"), dose(resource).update(value=50))
    await (proxy := await start(ehr.base, orders_land_as_drafts=True)).fhir("POST MedicationRequest", order())
    assert await proxy.alarms() == ["critical altered"]
    assert [one["stored"] for one in (await proxy.writes())[0]["differences"]] == [50]


@pytest.mark.parametrize(
    ("before", "method", "body", "alarms"),
    [
        ("active", "PUT", order(2, id="m1"), ["critical altered"]),
        ("active", "PATCH", STOP, ["critical altered"]),
        ("draft", "PUT", order(2, id="m1"), []),
        (None, "PUT", order(2, id="m1"), []),
    ],
)
async def test_a_live_order_that_turns_into_a_draft_is_out_of_force(start, ehr, before, method, body, alarms):
    ehr.seed(*[order(id="m1", status=before)] * bool(before))
    ehr.store.edit = lambda resource: resource.update(status="draft")
    proxy = await start(ehr.base, orders_land_as_drafts=True)
    await proxy.fhir(f"{method} MedicationRequest/m1", body, PATCH if method == "PATCH" else None)
    assert await proxy.alarms() == alarms
