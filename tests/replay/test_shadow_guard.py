"""A shadow that is really the record gets no write."""

import itertools

import pytest

from readback_proxy.base.errors import Problem
from support import servers
from support.fhir import lab, numbered, order
from support.product import readback


@pytest.fixture
async def gateway(ehr):
    """The record, under another address."""
    async with servers.serving(ehr.handle) as origin:
        yield f"{origin}/fhir"


@pytest.mark.parametrize(
    "spelled",
    [str, lambda url: url.replace("127.0.0.1", "LOCALHOST") + "/", lambda url: url.replace("fhir", "x/../FHIR")],
)
async def test_the_upstreams_address_is_refused(start, ehr, spelled):
    with pytest.raises(Problem, match="it is the upstream"):
        await start(ehr.base, shadow_upstream=spelled(ehr.base))


async def test_another_address_of_it_stops_the_mirror(start, ehr, gateway, folder):
    ehr.seed(lab(id="x", **numbered()), order(id="a"))
    proxy = await start(ehr.base, shadow_upstream=gateway)
    await proxy.fhir("POST ServiceRequest", lab(**numbered()), {"If-None-Exist": "identifier=n1"})
    await proxy.fhir("DELETE MedicationRequest/a")
    for fault in ("reject", "lose", "none", "none"):
        await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": fault}), await proxy.idle()
    again = await readback("replay", "--data-dir", folder, "--shadow-upstream", gateway)
    assert (len(ehr.writes), await proxy.metric("mirror_stopped")) == (6, 1)
    assert (again.code, "could double each order" in again.errors) == (2, True)


@pytest.mark.parametrize(
    ("request_", "fault", "since"),
    [
        ("PUT MedicationRequest/a", "none", order(status="stopped")),
        ("POST MedicationRequest", "none", None),
        ("POST MedicationRequest", "reject", order()),
        ("DELETE MedicationRequest/a", "none", order()),
    ],
)
async def test_a_record_that_has_moved_on_is_not_taken_for_another_server(
    proxy, ehr, gateway, folder, request_, fault, since
):
    ehr.seed(order(id="a"))
    made = await proxy.fhir(request_, order(7, id="a"), {"X-Sandbox-Fault": fault})
    await proxy.idle()
    ehr.store.put("MedicationRequest", made.json["id"] if made.status == 201 else "a", since)
    result = await readback("replay", "--data-dir", folder, "--shadow-upstream", gateway)
    assert (result.code, len(ehr.writes)) == (2, 1)


async def test_a_separate_server_that_counts_its_ids_alike_is_one(proxy, ehr, folder):
    async with servers.ehr_server() as shadow:
        ehr.store._ids, shadow.store._ids = itertools.count(1), itertools.count(1)
        await proxy.fhir("POST MedicationRequest", order()), await proxy.idle()
        assert [
            (await readback("replay", "--data-dir", folder, "--shadow-upstream", shadow.base)).code for _ in "ab"
        ] == [0, 0]
