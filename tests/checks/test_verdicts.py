"""One write at a time, through the proxy, to a server with one quirk."""

import base64
import gzip
import json
import re

import pytest
from aiohttp import web

from support.fhir import DOSE, PATIENT, STOP, STOP_BY_PATH, bundle, dosage, dose, entry, lab, numbered, order
from support.servers import outcome

OLD = order(id="o1", **numbered())
BY_ID, BY_NUMBER = "MedicationRequest/o1", "MedicationRequest?identifier=urn:example:order%7Cn1"
IF_NEW = {"If-None-Exist": "identifier=urn:example:order|n1"}
LOGIN_PAGE = {"text": "<!doctype html><html><body>Sign in</body></html>", "content_type": "text/html"}
AS_BINARY = {"resourceType": "Binary", "data": base64.b64encode(json.dumps(STOP).encode()).decode()}

WRITES = {
    "create": ("POST MedicationRequest", order(2)),
    "conditional create": ("POST MedicationRequest", order(2, **numbered("n2")), {"If-None-Exist": "identifier=n2"}),
    "update": (f"PUT {BY_ID}", order(2, id="o1", **numbered())),
    "update as create": ("PUT MedicationRequest/o2", order(2, id="o2")),
    "conditional update": (f"PUT {BY_NUMBER}", order(2, **numbered())),
    "conditional update as create": ("PUT MedicationRequest?identifier=n2", order(2, **numbered("n2"))),
    "JSON Patch": (f"PATCH {BY_ID}", STOP),
    "FHIRPath Patch": (f"PATCH {BY_ID}", STOP_BY_PATH),
    "merge patch": (f"PATCH {BY_ID}", {"status": "stopped"}),
    "conditional patch": (f"PATCH {BY_NUMBER}", STOP),
    "delete": (f"DELETE {BY_ID}",),
    "conditional delete": (f"DELETE {BY_NUMBER}",),
    "create in a transaction": ("POST", bundle("transaction", entry(order(2)))),
    "update in a batch": ("POST", bundle("batch", entry(order(2, id="o1"), "PUT", BY_ID))),
    "patch in a transaction": ("POST", bundle("transaction", entry(AS_BINARY, "PATCH", BY_ID))),
    "delete in a batch": ("POST", bundle("batch", entry(None, "DELETE", BY_ID))),
}
FAULTS = {
    "none": ("confirmed", []),
    "lose": ("not_stored", ["critical not_stored"]),
    "reject": ("rejected", []),
    "fail-after-store": ("stored_despite_error", ["critical stored_despite_error"]),
    "disconnect": ("stored_despite_error", ["critical stored_despite_error"]),
    "write-only": ("unverifiable", ["warning unverifiable"]),
}


@pytest.fixture(autouse=True)
def chart(ehr):
    ehr.seed(OLD)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("form", WRITES)
async def test_each_form_of_write_gets_the_verdict_of_each_fault(proxy, ehr, form, fault):
    ehr.fault = fault
    await proxy.fhir(*WRITES[form])
    verdict, alarms = FAULTS[fault]
    assert (await proxy.verdicts(), await proxy.alarms(), len(ehr.writes)) == ([verdict], alarms, 1)


@pytest.mark.parametrize("form", [form for form in WRITES if "delete" not in form])
async def test_a_changed_dose_is_named_although_the_echo_is_right(proxy, ehr, form):
    ehr.fault = "tenfold"
    await proxy.fhir(*WRITES[form])
    [write] = await proxy.writes()
    [difference] = write["differences"]
    assert (write["verdict"], difference["path"], difference["stored"]) == ("altered", DOSE, 10 * difference["sent"])
    assert await proxy.alarms() == ["critical altered"]


@pytest.mark.parametrize("form", WRITES)
async def test_a_write_that_shows_late_is_confirmed(start, ehr, form):
    proxy, ehr.fault = await start(ehr.base, settle=50), "lag"
    await proxy.fhir(*WRITES[form])
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed"], [])


@pytest.mark.parametrize("form", WRITES)
async def test_an_error_with_nothing_stored_is_an_honest_rejection(proxy, ehr, form):
    ehr.on_write = lambda request: outcome(500)
    await proxy.fhir(*WRITES[form])
    assert (await proxy.verdicts(), await proxy.alarms()) == (["rejected"], [])


@pytest.mark.parametrize("form", WRITES)
async def test_an_answer_that_names_nothing_is_still_checked(proxy, ehr, form):
    ehr.on_answer = lambda response: web.Response(status=response.status)
    await proxy.fhir(*WRITES[form])
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed"], [])


async def test_an_honest_create_costs_one_read_which_borrows_the_credential(proxy, ehr):
    answer = await proxy.fhir("POST MedicationRequest", order(2), {"Authorization": "Bearer t", "Prefer": "x"})
    await proxy.idle()
    assert ehr.reads == [f"MedicationRequest/{answer.json['id']}/_history/1"]
    headers = ehr.requests[-1].headers
    assert (headers["Authorization"], headers["Cache-Control"], headers.get("Prefer")) == ("Bearer t", "no-cache", None)


@pytest.mark.parametrize(
    "clue",
    [
        lambda r: web.Response(status=201, headers={"Content-Location": r.headers["Location"]}),
        lambda r: web.Response(status=201, headers={"Location": re.sub(".*/fhir/|/_h.*", "", r.headers["Location"])}),
        lambda r: web.Response(
            status=201, headers={"Location": re.sub(".*/fhir", "http://x.invalid/a", r.headers["Location"])}
        ),
        lambda r: web.Response(status=201, body=gzip.compress(r.body), headers={"Content-Encoding": "gzip"}),
        lambda r: web.Response(status=201, body=r.body, content_type="text/html"),
    ],
    ids=["Content-Location", "relative", "internal name", "gzip body", "mislabelled body"],
)
async def test_the_new_id_is_found_wherever_the_server_puts_it(proxy, ehr, clue):
    ehr.on_answer = clue
    await proxy.call("POST", f"{proxy.base}/MedicationRequest", order(2))
    assert await proxy.verdicts() == ["confirmed"]
    assert "?" not in "".join(ehr.reads)


@pytest.mark.parametrize(
    "reply",
    [lambda: outcome(401), lambda: outcome(500), lambda: web.Response(**LOGIN_PAGE),
     lambda: web.Response(status=404, **LOGIN_PAGE), lambda: web.Response(text="{"), lambda: outcome(200),
     lambda: web.Response(status=302, headers={"Location": "/login"})],
    ids=["401", "500", "login page", "gateway's 404", "broken JSON", "outcome with 200", "redirect"],
)  # fmt: skip
async def test_a_read_that_proves_nothing_is_doubt_not_absence(proxy, ehr, reply):
    ehr.on_read = lambda request: reply()
    await proxy.fhir("POST MedicationRequest", order(2))
    [write] = await proxy.writes()
    assert (write["verdict"], await proxy.alarms()) == ("unverifiable", ["warning unverifiable"])
    assert "follow-up read" in write["reason"]


async def test_a_server_in_passing_trouble_is_asked_again(proxy, ehr):
    ehr.on_read = lambda request: outcome(429, **{"Retry-After": "1"}) if len(ehr.reads) == 1 else None
    await proxy.fhir("POST MedicationRequest", order(2))
    assert await proxy.verdicts() == ["confirmed"]


@pytest.mark.parametrize("status", [400, 404, 405, 501])
async def test_a_server_without_vread_is_confirmed_by_search(proxy, ehr, status):
    ehr.on_read = lambda request: outcome(status) if "_history" in request.path else None
    await proxy.fhir("POST MedicationRequest", order(2))
    assert await proxy.verdicts() == ["confirmed"]


async def test_a_resource_that_only_a_cache_holds_is_not_confirmed(proxy, ehr):
    ehr.fault, cached = "lose", []
    ehr.on_answer = lambda response: cached.append(response.body)
    ehr.on_read = lambda request: web.Response(body=cached[0]) if request.path[-3:].isdigit() else None
    await proxy.fhir("POST MedicationRequest", order(2))
    assert await proxy.verdicts() == ["unverifiable"]


@pytest.mark.parametrize(("has_versions", "verdict"), [(True, "confirmed"), (False, "unverifiable")])
async def test_a_pharmacists_edit_straight_after_is_no_misreport(proxy, ehr, has_versions, verdict):
    ehr.on_answer = lambda response: ehr.seed(order(1, id="o1"), long_ago=False)
    ehr.on_read = lambda request: outcome(404) if "_history" in request.path and not has_versions else None
    await proxy.fhir(*WRITES["update"])
    assert await proxy.verdicts() == [verdict]


async def test_a_lost_order_is_not_excused_by_its_older_duplicate(proxy, ehr):
    ehr.on_write = lambda request: web.Response(status=201)
    await proxy.fhir("POST MedicationRequest", order(**numbered()))
    assert await proxy.verdicts() == ["not_stored"]


async def test_a_search_is_followed_to_its_last_page(proxy, ehr):
    ehr.seed(*(order(n + 10, id=f"x{n}") for n in range(250)), long_ago=False)
    ehr.fault = "fail-after-store"
    await proxy.fhir("POST MedicationRequest", order(2))
    assert (await proxy.verdicts(), len(ehr.reads)) == (["stored_despite_error"], 3)


async def test_a_paging_link_to_another_host_is_never_followed(proxy, ehr, wire):
    page = {"resourceType": "Bundle", "link": [{"relation": "next", "url": wire.base.replace("/fhir", "/more?p=2")}]}
    ehr.fault, ehr.on_read = "fail-after-store", lambda request: web.json_response(page)
    await proxy.fhir("POST MedicationRequest", order(2))
    assert (await proxy.verdicts(), wire.received) == (["unverifiable"], [])


async def test_an_answer_with_the_wrong_id_does_not_make_a_stored_order_lost(proxy, ehr):
    ehr.on_answer = lambda response: web.Response(status=201, headers={"Location": "MedicationRequest/nothing"})
    await proxy.fhir("POST MedicationRequest", order(2))
    [write] = await proxy.writes()
    assert (write["verdict"], write["resource_id"]) == ("confirmed", ehr.orders()[-1]["id"])


@pytest.mark.parametrize(("mg", "alarms"), [(5, []), (2, ["critical no_effect"])])
async def test_a_conditional_create_that_matches_pages_only_if_the_match_differs(proxy, mg, alarms):
    await proxy.fhir("POST MedicationRequest", order(mg, **numbered()), IF_NEW)
    assert (await proxy.verdicts(), await proxy.alarms()) == (["no_effect"], alarms)


async def test_a_delete_of_nothing_warns(proxy):
    await proxy.fhir("DELETE MedicationRequest/mistyped")
    assert (await proxy.verdicts(), await proxy.alarms()) == (["no_effect"], ["warning no_effect"])


async def test_what_an_update_removes_must_be_gone(proxy, ehr):
    ehr.seed(order(id="o1", priority="stat"))
    ehr.store.edit = lambda resource: resource.update(priority="stat")
    await proxy.fhir(f"PUT {BY_ID}", order(2, id="o1"))
    [write] = await proxy.writes()
    assert write["differences"] == [{"path": "priority", "sent": None, "stored": "stat", "clinical": True}]


async def test_each_step_of_a_patch_is_judged(proxy, ehr):
    ehr.store.edit = lambda resource: dose(resource).update(value=5)
    lower = {"op": "replace", "path": "/dosageInstruction/0/doseAndRate/0/doseQuantity/value", "value": 2}
    await proxy.fhir(f"PATCH {BY_ID}", [{"op": "add", "path": "/priority", "value": "stat"}, lower])
    [write] = await proxy.writes()
    assert (write["verdict"], [difference["path"] for difference in write["differences"]]) == ("altered", [DOSE])


@pytest.mark.parametrize(
    ("edit", "alarm"),
    [(lambda r: r.pop("identifier"), "warning altered"), (lambda r: dosage(r).pop("route"), "critical altered")],
)
async def test_only_a_clinical_change_pages(proxy, ehr, edit, alarm):
    ehr.store.edit = edit
    await proxy.fhir("POST MedicationRequest", order(2, **numbered("n2")))
    assert await proxy.alarms() == [alarm]


async def test_an_order_filed_under_another_patient_is_found_under_both(proxy, ehr):
    ehr.store.edit = lambda resource: resource.update(subject={"reference": "Patient/other"})
    await proxy.fhir("POST MedicationRequest", order(2))
    [finding] = await proxy.findings()
    assert await proxy.items(f"findings?patient={PATIENT}") == await proxy.items("findings?patient=other") == [finding]


async def test_users_set_severities_by_kind_and_type(start, ehr):
    proxy, ehr.fault = await start(ehr.base, severities={"not_stored:ServiceRequest": "info"}), "lose"
    await proxy.fhir("POST ServiceRequest", lab())
    await proxy.fhir("POST MedicationRequest", order(2))
    assert await proxy.alarms() == ["critical not_stored", "info not_stored"]


@pytest.mark.parametrize(
    ("request_line", "verdicts"),
    [
        ("POST Credit/$submit", ["unverifiable"]),
        ("POST PlanDefinition/1/%24apply", ["unverifiable"]),
        ("POST MedicationRequest/$validate", []),
        ("POST Patient/1/$everything", []),
        ("POST MedicationRequest/_search", []),
        ("POST Patient/$our-own", []),
    ],
)
async def test_an_operation_is_a_write_unless_it_is_known_not_to_be(start, ehr, request_line, verdicts):
    proxy = await start(ehr.base, read_only_operations=("our-own",))
    ehr.on_write = lambda request: outcome(200)
    await proxy.fhir(request_line, {"resourceType": "Parameters"})
    assert await proxy.verdicts() == verdicts


@pytest.mark.parametrize(("fault", "verdict"), [("none", "confirmed"), ("lose", "unverifiable")])
async def test_a_write_accepted_with_202_is_never_called_lost(proxy, ehr, fault, verdict):
    ehr.fault, ehr.on_answer = fault, lambda response: web.Response(status=202, headers={"Content-Location": "/job/1"})
    await proxy.fhir("POST MedicationRequest", order(2))
    assert await proxy.verdicts() == [verdict]


@pytest.mark.parametrize(
    "body",
    [b"", b'{"resourceType": "Medic', b"\xff\xfe\x00\x80", b"[1, 2]", b"null", b"[" * 100_000, b'{"resourceType": 7}',
     b'{"resourceType": "\\ud800"}', b'{"resourceType": "Patient", "id": 1e999999999}', b"<MedicationRequest>"],
    ids=lambda body: repr(body[:24]),
)  # fmt: skip
@pytest.mark.parametrize(("status", "verdict"), [(400, "rejected"), (201, "unverifiable")])
async def test_a_body_that_is_no_resource_is_forwarded_and_recorded(start, wire, body, status, verdict):
    proxy, wire.reply = await start(wire.base), b"HTTP/1.1 %d X\r\nContent-Length: 0\r\n\r\n" % status
    assert (await proxy.fhir("POST MedicationRequest", body)).status == status
    [write] = await proxy.writes()
    assert (write["verdict"], [sent for _, sent in wire.sent("POST")]) == (verdict, [body])
    assert (await proxy.api(f"writes/{write['id']}")).status == 200
