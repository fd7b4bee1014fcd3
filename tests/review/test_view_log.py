"""Reads of patient data through the API are recorded."""

import pytest

from support.console import TOKENS, Visitor, faulty, tokens_file
from support.fhir import PATIENT, order
from support.product import readback
from support.talk import transcript


async def views(folder, *flags):
    return (await readback("views", "--data-dir", folder, "--json", *flags)).json["items"]


@pytest.fixture
async def guarded(start, ehr, tmp_path):
    proxy = await start(ehr.base, tokens_file=tokens_file(tmp_path), admin_token="sesame")
    proxy.admin_headers = {"Authorization": "Bearer sesame"}
    return proxy


async def test_each_route_that_shows_a_patient_records_who_saw_them(guarded, folder):
    finding = await faulty(guarded, **{"X-Readback-Run": "run-1"})
    await guarded.submit(transcript(f"I reviewed {PATIENT}."))
    run, [write], why = (await guarded.run_story())["id"], finding["writes"], {"reason": "on it"}
    guarded.admin_headers = {"Authorization": f"Bearer {TOKENS['reviewer']}"}
    asked = [
        (f"writes?patient={PATIENT}", None, {write}),
        (f"writes/{write}", None, {write, finding["id"]}),
        ("findings", None, {finding["id"]}),
        (f"findings/{finding['id']}", None, {finding["id"]}),
        ("runs", None, {run}),
        (f"runs/{run}", None, {run, write, finding["id"]}),
        ("causes", None, {finding["id"]}),
        (f"writes/{write}/recheck", {}, {write, finding["id"]}),
        (f"findings/{finding['id']}/acknowledge", why, {finding["id"]}),
    ]
    for route, body, _ in asked:
        assert (await guarded.api(route, body)).status == 200
    seen = [one for one in await views(folder, "--patient", PATIENT) if one["by"] == "the reviewer"]
    assert [(one["page"], set(one["shown"])) for one in seen] == [("api", shown) for *_, shown in asked]


async def test_what_shows_no_patient_is_not_recorded(proxy, folder):
    await proxy.fhir("POST MedicationRequest", order())
    await proxy.idle()
    await proxy.metrics()
    for route in ("configurations", "sidecars", "ledger/head", "findings", "writes?patient=Quill", "writes/Quill"):
        await proxy.api(route)
    assert await views(folder) == []


async def test_polling_and_paging_record_each_write_once_and_leave_nothing_pending(proxy, folder):
    for mg in range(1, 6):
        await proxy.fhir("POST MedicationRequest", order(mg))
        await proxy.idle()
        writes = await proxy.items("writes?limit=2")
        assert (len(writes), (await proxy.api("status")).json["pending"]) == (mg, 0)
    assert [one["shown"] for one in await views(folder)] == [[write["id"]] for write in writes]


async def test_an_api_read_is_not_shown_as_a_colleagues_view(guarded):
    finding = await faulty(guarded)
    await guarded.api(f"findings/{finding['id']}")
    await (visitor := Visitor(guarded)).sign_in("viewer")
    assert "the admin token" not in (await visitor.get(f"findings/{finding['id']}")).text
