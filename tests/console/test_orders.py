"""Orders as people and programs see them: in the API, the commands, the exports and the console."""

import copy
import csv
import io
import json
import logging
import re
import time
from functools import partial

import pytest
from aiohttp import web

from readback_exporters import files
from readback_proxy.ledger.queries import activity
from readback_proxy.ledger.storage.chain import new_id
from readback_rules.events import FeedbackGiven, OrderDetail, Ordered
from readback_rules.fhir.bodies import dump
from support.console import TOKENS, WARD, Visitor, tokens_file
from support.fhir import PATIENT, STOP, order
from support.product import in_process, readback, until
from support.servers import outcome
from support.talk import Call, Talk

CREATE, WHY = "POST MedicationRequest", {"by": "me", "reason": "asked"}
ON_REQUEST = {"follow": (86400,), "settle": 3600}  # Only a recheck, or an overdue signature, reads the chart.
OVERDUE = ON_REQUEST | {"sign_within": 0.01}


async def place(proxy, resource=None):
    """Return the order's id, and its resource's."""
    name = (await proxy.fhir(CREATE, resource or order(), {"X-Readback-Run": "r"})).json["id"]
    return (await proxy.writes())[-1]["id"], name


def suggest(proxy, ehr, resource, is_accepted=True):
    """Record a suggestion, which has no write, and its feedback."""
    services, name, now = proxy.sidecar.services, f"{new_id()}.0", time.time()
    record = partial(services.follower.record, services.servers[""].charts)
    detail = OrderDetail(patients=(PATIENT,), description="warfarin as suggested", upstream=ehr.base, run="r")
    facts = {"resource_type": "MedicationRequest", "outcome": "unsigned", "is_stat": "priority" in resource}
    record(Ordered(subject=name, source="cds_hooks", at=now, detail=detail, body=dump(resource), **facts))
    record(FeedbackGiven(subject=name, is_accepted=is_accepted, at=now, due=now))
    return name


def clinician(ehr, name, **changes):
    held = ehr.store.current("MedicationRequest", name) or {}
    ehr.store.put("MedicationRequest", name, copy.deepcopy(held) | changes)


async def recheck(proxy, name):
    return (await proxy.api(f"orders/{name}/recheck", {})).json


def chain(page):
    return {name: state for state, name in re.findall(r'<li class="(\w+)"><p class="line"><b>(\w+)', page.html)}


async def test_an_edited_order_is_shown_with_its_writes_and_its_history(start, ehr, folder):
    proxy = await start(ehr.base, **ON_REQUEST)
    placed, name = await place(proxy)
    clinician(ehr, name, **order(2))
    [looked] = (await recheck(proxy, placed))["orders"]
    assert (looked["was"], looked["outcome"], looked["obstacle"]) == ("active", "edited", None)
    full = (await proxy.api(f"orders/{placed}")).json
    assert [full[part]["dosageInstruction"] for part in ("meant", "stored")] == [
        order(mg)["dosageInstruction"] for mg in (5, 2)
    ]
    page = await Visitor(proxy).get(f"writes/{placed}")
    assert "Stored as sent Since then: in place, with changes" in page.text
    assert "Dose: meant 5 mg, now 2 mg." in page.text

    await proxy.fhir(f"PATCH MedicationRequest/{name}", STOP)
    stop = (await proxy.writes())[-1]["id"]
    its = (await proxy.api(f"writes/{stop}")).json["order"]
    assert (its["id"], [step["outcome"] for step in its["history"]]) == (placed, ["active", "edited", "completed"])
    assert [write["id"] for write in (await proxy.api(f"orders/{placed}")).json["writes"]] == [placed, stop]
    assert "Since then" not in (await Visitor(proxy).get(f"writes/{stop}")).text
    shown = await readback("show", stop, "--data-dir", folder)
    assert re.search(rf"Order +{placed}\nOutcome +completed.*edited, from the chart: dose: meant 5", shown.out, re.S)


async def test_an_order_that_was_not_stopped_leads_to_that_finding_and_is_not_shown_as_good(proxy):
    placed, name = await place(proxy)
    await proxy.fhir(f"PATCH MedicationRequest/{name}", STOP, {"X-Sandbox-Fault": "lose"})
    [finding], full = await proxy.findings(), (await proxy.api(f"orders/{placed}")).json
    assert (finding["order"], full["findings"], len(full["writes"])) == (placed, [finding], 2)
    page = await Visitor(proxy).get(f"orders/{placed}")
    assert ("An order was not stopped" in page.text, 'good">In place' in page.html) == (True, False)


async def test_an_overridden_suggestion_is_declined_with_no_read_of_the_chart(start, ehr):
    proxy = await start(ehr.base, **ON_REQUEST)
    name = suggest(proxy, ehr, order(), is_accepted=False)

    async def declined():
        return (found := (await proxy.api(f"orders/{name}")).json)["outcome"] == "declined" and found

    found = await until(declined)
    assert (found["last_read"], found["history"][-1]["by"], ehr.reads) == (None, "feedback", [])
    assert (await recheck(proxy, name))["orders"][0]["obstacle"] is None


async def test_the_finding_of_a_tools_call_shows_the_order_that_it_placed(tap, ehr, model):
    link = "https://ehr.example.org/{resource_id}"
    proxy = await tap(write_tools=("cpoe:MedicationRequest;via=api",), ehr_url=link)
    talk, call = Talk(proxy, model), Call("cpoe", {"patient_id": "ada-quill", "drug": "warfarin", "dose": "5 mg"})
    await talk.ask(call)
    clinician(ehr, "m1", **order())
    talk.tell(call, "Error: timed out")
    await talk.ask("Done.")
    [finding], [placed] = await proxy.findings(), (await proxy.run_story())["orders"]
    assert (finding["kind"], finding["order"]) == ("false_failure", placed["id"])
    for path in (f"findings/{finding['id']}", f"orders/{placed['id']}"):
        page = await Visitor(proxy).get(path)
        assert re.search("The agent asked a tool to place it.*Do not order it again.*timed out", page.text)
        assert "not found it" not in page.text
        assert (chain(page)["Told"], "https://ehr.example.org/m1" in page.links) == ("broken", True)


async def test_a_write_to_another_patients_resource_with_the_same_id_is_not_of_this_order(proxy, ehr):
    _, name = await place(proxy)
    theirs = order(id=name, subject={"reference": "Patient/next-bed"})
    ehr.seed(theirs)
    await proxy.fhir(f"PUT MedicationRequest/{name}", theirs | {"status": "stopped"}, {"X-Sandbox-Fault": "reject"})
    assert (await proxy.api(f"writes/{(await proxy.writes())[-1]['id']}")).json["order"] is None


async def test_a_finding_with_no_write_can_be_located_rechecked_and_erased(start, ehr, folder):
    ehr.seed(*WARD)
    link = "https://ehr.example.org/{record_number}?type={resource_type}"
    proxy = await start(ehr.base, **OVERDUE, locate_patients=True, ehr_url=link)
    name, visitor = suggest(proxy, ehr, order(priority="stat", requester={"display": "Dr Who"})), Visitor(proxy)
    [finding] = await until(proxy.findings)
    assert (finding["kind"], finding["writes"], finding["order"]) == ("order_unsigned", [], name)

    async def located():
        return page if "Ward 4B" in (page := await visitor.get(f"findings/{finding['id']}")).text else None

    page = await until(located)
    assert "Dr Who" in page.text
    assert "https://ehr.example.org/MR%2047%2F11?type=MedicationRequest" in page.links
    assert chain(page)["Outcome"] == "broken"
    for what in (name, "ada-quill", "r"):
        assert "warfarin as suggested" in (await visitor.post("find", what=what)).text
    assert "a clinician accepted" in (await readback("show", finding["id"], "--data-dir", folder)).out
    assert (await proxy.api("ledger/erase", WHY | {"patient": "ada-quill"})).status == 409

    clinician(ehr, "signed", **order(priority="stat"))
    page = await visitor.post(f"act/{finding['id']}", do="recheck", back=f"orders/{name}")
    assert "The order is in place. The finding is resolved." in page.text

    assert (await proxy.api("ledger/erase", WHY | {"patient": "ada-quill"})).json["findings"] == 1
    full = (await proxy.api(f"orders/{name}")).json
    assert (full["description"], full["meant"], full["stored"]) == ("(erased)", None, None)
    for path in (f"orders/{name}", f"findings/{finding['id']}", "orders"):
        assert "(erased)" in (await visitor.get(path)).text
    assert [word for word in (b"Quill", b"warfarin", b"Dr Who") if word in proxy.bytes_on_disk()] == []
    assert (await readback("recheck", name, "--data-dir", folder)).code == 1


async def test_an_order_that_no_search_lists_is_not_to_be_placed_again_and_its_suppression_hides_no_lost_one(
    start, ehr
):
    nothing = {"resourceType": "Bundle", "type": "searchset", "total": 0}
    ehr.on_read = lambda request: web.json_response(nothing) if request.query else None
    proxy = await start(ehr.base, follow=(86400,))
    await place(proxy)
    [finding] = await until(proxy.findings)
    page = await Visitor(proxy).get(f"findings/{finding['id']}")
    assert re.search("Saved, but not shown in the chart.*Do not order it again", page.text)
    assert 'class="good"' not in page.html
    assert (await proxy.api(f"findings/{finding['id']}/suppress", WHY | {"hours": 1})).json["changed"] == 1
    await place(proxy, order(6))
    await proxy.fhir(CREATE, order(7), {"X-Sandbox-Fault": "lose"})

    async def all_three():
        return found if len(found := await proxy.findings()) == 3 else None

    states = sorted((one["is_of_order"], one["state"]) for one in await until(all_three))
    assert states == [(False, "open"), (True, "suppressed"), (True, "suppressed")]


async def test_an_order_that_cannot_be_read_is_never_shown_as_fine(start, ehr, folder):
    proxy = await start(ehr.base, **ON_REQUEST)
    placed, _ = await place(proxy)
    assert chain(await Visitor(proxy).get(f"writes/{placed}"))["Outcome"] == "unseen"
    ehr.on_read = lambda request: outcome(403)
    [looked] = (await recheck(proxy, placed))["orders"]
    assert (looked["outcome"], looked["obstacle"]) == ("unknown", looked["reason"])
    page = await Visitor(proxy).get(f"orders/{placed}")
    assert (chain(page)["Outcome"], 'good"' in page.html) == ("doubted", False)
    assert "Since then: not known" in (await Visitor(proxy).get(f"writes/{placed}")).text


async def test_orders_need_the_roles_of_writes_and_their_views_are_recorded(start, ehr, folder, tmp_path):
    proxy = await start(ehr.base, **ON_REQUEST, tokens_file=tokens_file(tmp_path))
    name, proxy.admin_headers = suggest(proxy, ehr, order()), {}
    assert (await proxy.api(f"orders/{name}")).status == 401
    proxy.admin_headers = {"Authorization": f"Bearer {TOKENS['viewer']}"}
    asked = (("orders", None), (f"orders/{name}", None), ("orders/none", None), (f"orders/{name}/recheck", {}))
    assert [(await proxy.api(*one)).status for one in asked] == [200, 200, 404, 403]
    await (visitor := Visitor(proxy, is_stranger=True)).sign_in("viewer")
    for page in ("orders", f"orders/{name}", f"patients/{name}", f"runs/{name}"):
        await visitor.get(page)
    seen = (await readback("views", "--patient", PATIENT, "--data-dir", folder, "--json")).json["items"]
    assert [one["page"] for one in seen if name in one["shown"]] == [
        "api",
        "api",
        "orders",
        "orders",
        "patients",
        "runs",
    ]


async def test_changes_are_exported_and_listed_and_an_older_csv_file_keeps_its_columns(ehr, folder, tmp_path, caplog):
    caplog.set_level(logging.INFO, "readback")
    (older := tmp_path / "out.csv").write_bytes(files.CSV_HEAD.replace(b",order,source,outcome", b""))
    async with in_process(ehr.base, folder, **ON_REQUEST, csv_file=older, jsonl_file=tmp_path / "out.jsonl") as proxy:
        placed, name = await place(proxy, order(status="draft"))
        await recheck(proxy, placed)
        clinician(ehr, name, status="active")
        for _ in range(2):
            await recheck(proxy, placed)
    written = (tmp_path / "out.jsonl").read_text()
    assert [(row["event"], row["order"], row["outcome"]) for row in map(json.loads, written.splitlines())] == [
        ("judged", None, None),
        ("ordered", placed, "unsigned"),
        ("order_read", placed, "active"),
    ]
    assert "warfarin" not in written
    assert (await readback("export", "--format", "jsonl", "--data-dir", folder)).out == written
    assert [len(row) for row in csv.reader(io.StringIO(older.read_text()))] == [len(files.COLUMNS) - 3] * 4
    assert [(one.order, one.outcome) for one in caplog.records if one.msg == "order changed"] == [(placed, "active")]
    for filters, count in ((("--source", "fhir", "--outcome", "active", "--run", "r"), 1), (("--patient", "2"), 0)):
        assert (await readback("orders", *filters, "--data-dir", folder)).out.count(placed) == count


@pytest.mark.parametrize("source", ["fhir", "cds_hooks"])
async def test_a_finding_of_an_order_counts_in_its_own_run_and_in_the_baseline_and_outlasts_retention(
    start, ehr, folder, source
):
    proxy = await start(ehr.base, **OVERDUE)
    services, draft = proxy.sidecar.services, order(status="draft")
    name = (await place(proxy, draft))[0] if source == "fhir" else suggest(proxy, ehr, draft)
    [finding] = await until(proxy.findings)
    [(position, _)] = services.reader.rows("SELECT position, id FROM orders")
    own, later = (activity.since(services.reader, start) for start in (0, position))
    assert (own.outcomes, len(own.findings), later.outcomes, later.findings) == ({"unsigned": 1}, 1, {}, [])
    [habit] = (await readback("baseline", "--least", 1, "--data-dir", folder, "--json")).json["items"]
    assert (habit["what"], habit["match"]) == (finding["cause_summary"], None)
    await until(lambda: services._slowest() >= position)
    assert (await services.maintenance.prune(float(2**33)))["held_back"]
    assert (await proxy.api(f"orders/{name}")).json["meant"]["status"] == "draft"
