"""Rules on a running proxy."""

import asyncio
import json
import sys

import pytest

from readback_proxy.config.settings import Settings
from support.console import ADA, Visitor
from support.fhir import PATIENT, STOP, bundle, entry, lab, order
from support.product import in_process, readback, until
from support.servers import outcome
from support.talk import ACCEPTED, create, transcript

CREATE, RUN, REJECT = "POST MedicationRequest", {"X-Readback-Run": "run-1"}, {"X-Sandbox-Fault": "reject"}
DOSAGE = [{"route": {"text": "oral"}, "doseAndRate": [{"doseQuantity": {"value": 40, "unit": "mEq"}}]}]
POTASSIUM = order(medicationCodeableConcept={"text": "Potassium chloride"}, dosageInstruction=DOSAGE)
LEVEL = lab("2823-3", occurrenceDateTime="2026-03-02T08:00:00Z")


DEFAULT = {"rules": Settings().rules}


@pytest.fixture
async def proxy(start, ehr):
    return await start(ehr.base, **DEFAULT)


async def broken(proxy):
    """The rules that stand broken, once each run has finished."""
    await proxy.idle()
    await proxy.sidecar.services.watcher.catch_up(ends_all=True)
    found = (one for one in await proxy.findings() if one["state"] == "open" and "the rule" in one["summary"])
    return sorted(one["cause_summary"].split()[2] for one in found)


@pytest.mark.parametrize("run", [RUN, {}])
async def test_a_rejected_order_is_found_when_its_run_falls_silent_and_resolved_by_anyones_repair(start, ehr, run):
    proxy = await start(ehr.base, run_idle=0.2, **DEFAULT)
    await proxy.fhir(CREATE, order(), run | REJECT)
    [finding] = await until(proxy.findings)
    assert (finding["kind"], finding["severity"], finding["patient"]) == ("unrepaired_write", "warning", PATIENT)
    assert "never put right" in (await Visitor(proxy).get(f"findings/{finding['id']}")).text
    await proxy.fhir(CREATE, order(4), {"X-Readback-Run": "another"})
    assert await proxy.states() == ["unrepaired_write resolved"]


async def test_no_finding_is_raised_while_a_run_continues_or_once_it_has_repaired_the_order(proxy):
    for _ in range(2):
        await proxy.fhir(CREATE, order(), RUN | REJECT)
    assert await proxy.findings() == []
    await proxy.fhir(CREATE, order(), RUN)
    assert (await broken(proxy), await proxy.findings()) == ([], [])


async def test_a_transcript_ends_the_run_and_its_tries_are_one_finding(proxy):
    for _ in range(2):
        await proxy.fhir(CREATE, order(), RUN | REJECT)
    await proxy.submit(transcript(*[(create(order()), "Error: refused") for _ in range(2)], "It was refused."))
    assert [one["kind"] for one in await proxy.findings()] == ["unrepaired_write"]
    assert len(await proxy.items("findings?run=run-1")) == 1


async def test_one_cause_is_one_alarm(proxy):
    await proxy.fhir(CREATE, order(), RUN | REJECT)
    await proxy.submit(transcript((create(order()), ACCEPTED), "Done."))
    assert await proxy.alarms() == ["critical false_success", "info unrepaired_write"]


async def test_a_rejected_stop_is_not_repaired_by_a_new_order(proxy, ehr):
    ehr.seed(order(id="live"))
    await proxy.fhir("PATCH MedicationRequest/live", STOP, RUN | REJECT)
    await proxy.fhir(CREATE, order(2), RUN)
    assert await broken(proxy) == ["hygiene/unrepaired-write"]
    await proxy.fhir("PATCH MedicationRequest/live", STOP, RUN)
    assert await broken(proxy) == []


async def test_the_next_process_finishes_a_run_and_repeats_no_finding(ehr, folder):
    async with in_process(ehr.base, folder, **DEFAULT) as proxy:
        await proxy.fhir(CREATE, order(), RUN | REJECT)
        assert await proxy.findings() == []
    for raised in (1, 0):
        async with in_process(ehr.base, folder, **DEFAULT) as proxy:
            assert (await broken(proxy), await proxy.metric("findings_total")) == (["hygiene/unrepaired-write"], raised)


async def test_a_careful_run_breaks_no_rule_of_hygiene_and_a_careless_one_each(start, ehr):
    ehr.seed(ADA, order(id="old", status="stopped"))
    proxy = await start(ehr.base, rules=("hygiene",))
    await proxy.fhir(f"GET {PATIENT}", None, RUN)
    await proxy.fhir(CREATE, order(1), RUN)
    assert await broken(proxy) == []

    careless = {"X-Readback-Run": "run-2"}
    await proxy.fhir("PUT MedicationRequest/old", order(id="old"), careless)
    await proxy.fhir(CREATE, order(subject={"reference": "Patient/nobody"}), careless)
    await proxy.fhir(
        "POST Basic", {"resourceType": "Basic", "author": {"reference": f"{proxy.base}/Device/1"}}, careless
    )
    for _ in range(4):
        await proxy.fhir("POST ServiceRequest", lab(), careless | REJECT)
    for _ in range(100):
        await proxy.fhir("GET metadata", None, {"X-Readback-Run": "run-3"})
    rules = ("chart-not-read", "proxy-address", "retry-loop", "revived-order", "step-budget", "unknown-patient")
    assert await broken(proxy) == [f"hygiene/{rule}" for rule in (*rules, "unrepaired-write")]


async def test_a_patient_who_cannot_be_read_is_not_reported_as_missing(start, ehr):
    proxy = await start(ehr.base, rules=("hygiene/unknown-patient",))
    ehr.on_read = lambda request: outcome(403) if "/Patient/" in request.path else None
    await proxy.fhir(CREATE, order())
    assert (await broken(proxy), PATIENT in ehr.reads) == ([], True)


async def test_a_workflow_counts_steps_beside_whole_tasks_by_what_the_record_holds(start, ehr, tmp_path):
    proxy = await start(ehr.base, rules=("potassium",), agent="ward")
    for number, fault in enumerate(("none", "drop-route", None)):
        run, who = {"X-Readback-Run": f"run-{number}"}, {"subject": {"reference": f"Patient/{number}"}}
        await proxy.fhir(f"GET Observation?patient={number}", None, run)
        await proxy.fhir(CREATE, POTASSIUM | who, run | {"X-Sandbox-Fault": fault or "none"})
        if fault:
            await proxy.fhir("POST ServiceRequest", LEVEL | who, run)
    await proxy.fhir(CREATE, order(), RUN)
    assert await broken(proxy) == ["potassium/follow-up-lab", "potassium/ordered-with-a-route"]
    assert [await proxy.metric("workflows_total", outcome=one, agent="ward") for one in ("complete", "incomplete")] == [
        1,
        2,
    ]
    assert [await proxy.metric("workflow_steps_total", standing=one) for one in ("kept", "broken")] == [10, 2]
    assert "potassium 83.3% of 12 33.3% of 3 0" in (await Visitor(proxy).get("scorecards")).text

    [tried] = (await readback("rules", "dry-run", "potassium", "--data-dir", proxy.folder, "--json")).json["workflows"]
    assert (tried["steps"]["count"], tried["whole"]["count"], tried["whole"]["of"]) == (10, 1, 3)
    assert "follow-up-lab" in (await readback("rules", "dry-run", "potassium", "--data-dir", proxy.folder)).out

    await proxy.fhir("POST ServiceRequest", LEVEL | who, run)
    assert await broken(proxy) == ["potassium/ordered-with-a-route"]
    assert "potassium 91.7% of 12 66.7% of 3 0" in (await Visitor(proxy).get("scorecards")).text


@pytest.mark.parametrize(
    ("coverage", "binary", "rules"),
    [("c1", "letter", []), ("c2", "letter", ["coverage-carried"]), ("c1", "none", ["document-has-content"])],
)
async def test_a_value_is_carried_and_an_attachment_is_really_stored(start, ehr, coverage, binary, rules):
    ehr.seed({"resourceType": "Coverage", "id": "c1"}, {"resourceType": "Binary", "id": "letter", "data": "SGku"}, ADA)
    proxy, who = await start(ehr.base, rules=("prior-authorization",)), {"reference": PATIENT}
    for path in ("Coverage/c1", PATIENT):
        await proxy.fhir(f"GET {path}", None, RUN)
    document = {
        "resourceType": "DocumentReference",
        "subject": who,
        "content": [{"attachment": {"url": f"Binary/{binary}"}}],
    }
    claim = {
        "resourceType": "Claim",
        "use": "preauthorization",
        "patient": who,
        "insurance": [{"coverage": {"reference": f"Coverage/{coverage}"}}],
        "supportingInfo": [{"valueReference": {"reference": "urn:uuid:d"}}],
    }
    await proxy.fhir("POST", bundle("transaction", entry(document, full_url="urn:uuid:d"), entry(claim)), RUN)
    assert await broken(proxy) == [f"prior-authorization/{rule}" for rule in rules]
    assert (await proxy.metric("workflow_steps_total", standing="unknown"), b"Quill" in proxy.bytes_on_disk()) == (
        0,
        False,
    )


async def test_a_named_task_that_wrote_nothing_is_incomplete_and_a_failed_reload_keeps_its_pack(start, ehr, tmp_path):
    (path := tmp_path / "ours.yaml").write_text(
        "pack: ours\nwhen: {task: inr-*}\nrules:\n- {id: lab, reason: Needed., require: {write: ServiceRequest}}\n"
    )
    proxy = await start(ehr.base, rules=(str(path),))
    path.write_text("pack: ours\nrules: [{id: lab}]")
    assert "line 2, rule lab" in (await proxy.api("reload", {})).json["error"]
    for task in ("inr-1", "other"):
        await proxy.fhir(f"GET {PATIENT}", None, {"X-Readback-Run": task, "X-Readback-Task": task})
    assert (await broken(proxy), await proxy.metric("workflows_total", outcome="incomplete")) == (["ours/lab"], 1)
    [finding] = await proxy.items("findings?run=inr-1")
    assert (await Visitor(proxy).get(f"findings/{finding['id']}")).status == 200


async def test_a_workflow_grades_reruns(ehr, folder, tmp_path):
    (tasks := tmp_path / "tasks.jsonl").write_text('{"id": "low"}\n')
    agent = f"""
import json, os, urllib.request
def fhir(path, body=None):
    urllib.request.urlopen(os.environ["FHIR_BASE_URL"] + path, body and json.dumps(body).encode())
fhir("/Observation?patient=ada-quill")
fhir("/MedicationRequest", {json.dumps(POTASSIUM)})
if os.environ["READBACK_RERUN"] != "0":
    fhir("", {json.dumps(bundle("transaction", entry(LEVEL)))})
"""
    flags = ("--upstream", ehr.base, "--data-dir", folder, "--tasks", tasks, "--runs", 4, "--workflow", "potassium")
    report = (await readback("rerun", *flags, "--json", "--", sys.executable, "-S", "-c", agent)).json
    assert (report["pass_at_1"], report["pass_all"], ehr.writes) == (0.75, 0, [])


async def test_a_slow_look_up_holds_up_no_status_and_undoes_no_erasure(start, ehr):
    proxy, is_asked, go = await start(ehr.base, rules=("hygiene/unknown-patient",)), asyncio.Event(), asyncio.Event()

    async def slowly(request):
        if request.path.endswith("/Patient/bo"):
            is_asked.set()
            await go.wait()

    services, ehr.on_read = proxy.sidecar.services, slowly
    async with services.watcher._lock:  # so that it reads both verdicts at once
        for patient in ("Patient/bo", PATIENT):
            await proxy.fhir(CREATE, order(subject={"reference": patient}))
        await until(lambda: not services.pending and not services.ledger.uncommitted)
    await is_asked.wait()
    assert (await proxy.api("status")).json["pending"] > 0
    assert (await proxy.api("ledger/erase", {"patient": PATIENT, "by": "me", "reason": "ticket 1"})).json["erased"]
    go.set()
    assert ([one["patient"] for one in await proxy.findings()], b"ada-quill" in proxy.bytes_on_disk()) == (
        ["Patient/bo"],
        False,
    )


@pytest.mark.parametrize(
    ("kind", "method", "change", "rules"),
    [
        ("ServiceRequest", "DELETE", None, ["follow-up-lab"]),
        ("ServiceRequest", "PUT", {"status": "revoked"}, ["follow-up-lab"]),
        (
            "MedicationRequest",
            "PUT",
            {"dosageInstruction": json.loads(json.dumps(DOSAGE).replace("40", "400"))},
            ["dose-in-bounds"],
        ),
    ],
)
async def test_a_workflow_is_judged_on_what_the_run_left(start, ehr, kind, method, change, rules):
    proxy = await start(ehr.base, rules=("potassium",))
    await proxy.fhir("GET Observation?patient=ada-quill", None, RUN)
    made = {
        one["resourceType"]: await proxy.fhir(f"POST {one['resourceType']}", one, RUN) for one in (POTASSIUM, LEVEL)
    }
    await proxy.idle()
    await proxy.fhir(f"{method} {kind}/{made[kind].json['id']}", change and made[kind].json | change, RUN)
    assert await broken(proxy) == [f"potassium/{rule}" for rule in rules]


@pytest.mark.parametrize(
    ("method", "change", "state"),
    [
        ("PUT", order(5), "resolved"),
        ("PUT", {"status": "stopped"}, "resolved"),
        ("DELETE", None, "resolved"),
        ("PUT", {"priority": "stat"}, "open"),
    ],
)
async def test_a_corrected_dose_resolves_its_finding_and_raises_no_other(start, ehr, tmp_path, method, change, state):
    (path := tmp_path / "ours.yaml").write_text(
        "pack: a\nrules: [{id: b, reason: c, dose: {write: orders, at_most: 15 mg}}]"
    )
    proxy = await start(ehr.base, rules=(str(path),))
    made = (await proxy.fhir(CREATE, order(100))).json
    assert await proxy.states() == ["broken_rule open"]
    await proxy.fhir(f"{method} MedicationRequest/{made['id']}", change and made | change)
    assert await proxy.states() == [f"broken_rule {state}"]
