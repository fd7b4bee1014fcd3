"""The admin port."""

import pytest
from prometheus_client.parser import text_string_to_metric_families

from readback_exporters.prometheus import MAX_AGENTS
from support.fhir import DOSE, PATIENT, order

LOSE = {"X-Sandbox-Fault": "lose"}


async def test_a_token_guards_the_api_and_not_the_probes(start, ehr):
    proxy = await start(ehr.base, admin_token="sesame")
    for route in ("healthz", "readyz", "metrics"):
        assert (await proxy.call("GET", f"{proxy.admin}/{route}")).status == 200
    for header, status in (("", 401), ("Bearer wrong", 401), ("Basic sesame", 401), ("bearer sesame", 200)):
        proxy.admin_headers = {"Authorization": header}
        assert {(await proxy.api(route)).status for route in ("status", "writes", "findings")} == {status}


async def test_writes_come_in_pages_oldest_first_and_can_be_filtered(proxy):
    for mg in range(1, 8):
        subject = {"reference": PATIENT if mg % 2 else "Patient/other"}
        await proxy.fhir("POST MedicationRequest", order(mg, subject=subject), {"X-Readback-Run": f"r&{mg % 3}"})
    await proxy.idle()

    async def doses(query):
        return [int(item["description"].split()[1]) for item in await proxy.items(f"writes?limit=2&{query}")]

    assert await doses("run=&patient=") == [1, 2, 3, 4, 5, 6, 7]
    assert await doses(f"patient={PATIENT}") == [1, 3, 5, 7]
    assert await doses(f"patient={PATIENT}&run=r%261") == [1, 7]
    assert await doses("verdict=altered") == []


@pytest.mark.parametrize("query", ["patinet=1", "verdict=lost", "limit=0", "after=x"])
async def test_a_wrong_filter_is_refused_by_name(proxy, query):
    answer = await proxy.api(f"writes?{query}")
    assert answer.status == 400
    assert query.partition("=")[0] in answer.json["error"]


async def test_a_write_has_its_whole_history(proxy):
    await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": "tenfold"})
    [write] = await proxy.writes()
    story = (await proxy.api(f"writes/{write['id']}")).json
    assert story["differences"] == [{"path": DOSE, "sent": 5, "stored": 50, "clinical": True}]
    assert (story["request"]["body"], story["answer"]["status"]) == (order(), 201)
    assert story["findings"][0]["summary"].endswith("Dose: sent 5 mg, the record holds 50 mg.")
    assert (await proxy.api("writes/nothing")).status == 404


async def test_an_acknowledgement_records_who_when_and_why_and_ends_the_page(proxy):
    assert await proxy.metric("open_findings", kind="not_stored") == 0
    await proxy.fhir("POST MedicationRequest", order(), LOSE)
    [finding] = await proxy.findings()
    route = f"findings/{finding['id']}/acknowledge"
    assert (await proxy.api(route, {"by": "night pharmacist", "reason": " "})).status == 400
    assert await proxy.metric("open_findings", kind="not_stored") == 1
    first = (await proxy.api(route, {"by": "night pharmacist", "reason": "placed by hand"})).json
    assert (await proxy.api(route, {"by": "someone else", "reason": "too late"})).json == first | {"changed": 0}
    assert first["state"] == "acknowledged"
    assert first["history"][0].items() > {"by": "night pharmacist", "reason": "placed by hand"}.items()
    assert await proxy.metric("open_findings", kind="not_stored") == 0
    assert await proxy.metric("findings_total", kind="not_stored") == 1


async def test_metrics_start_at_zero_and_count(proxy):
    assert await proxy.metric("writes_total", verdict="not_stored") == 0
    await proxy.fhir("POST MedicationRequest", order())
    await proxy.fhir("GET metadata")
    await proxy.idle()
    assert await proxy.metric("writes_total", verdict="confirmed") == 1
    assert await proxy.metric("extra_reads_total") == 1
    assert await proxy.metric("time_to_verdict_seconds_count") == 1
    assert await proxy.metric("request_duration_seconds_count", traffic="read") == 1


async def test_what_agents_invent_cannot_grow_the_labels(start, ehr):
    proxy = await start(ehr.base, agents=tuple(f"a{number}" for number in range(3 * MAX_AGENTS)))
    for number in range(3 * MAX_AGENTS):
        await proxy.fhir(f"POST Type{number}", {"resourceType": f"Type{number}"}, {"X-Readback-Agent": f"a{number}"})
    await proxy.idle()
    samples = [s for family in text_string_to_metric_families(await proxy.metrics()) for s in family.samples]
    assert len({sample.labels.get("agent", "") for sample in samples}) <= MAX_AGENTS + 1
    assert not any("Type" in sample.labels.get("resource_type", "") for sample in samples)
    assert await proxy.metric("writes_total") == 3 * MAX_AGENTS
