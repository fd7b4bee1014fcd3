"""From an agent's RiskAssessments and the record to the report and the metrics."""

import asyncio
import contextlib
import time

import pytest

from readback_proxy.calibration import gauges
from readback_proxy.fleet import shipper
from readback_proxy.ledger.queries import risks
from readback_proxy.ledger.storage.reader import Reader
from readback_rules.fhir.values import iso
from support.fleet import Fleet
from support.fleet_servers import postgres_server, redis_server
from support.product import readback, until

WHY = {"by": "privacy office", "reason": "ticket 12"}


@pytest.fixture(autouse=True)
def fast_gauges(monkeypatch):
    monkeypatch.setattr(gauges, "INTERVAL", 0.02)
    monkeypatch.setattr(gauges, "_IDLE_FACTOR", 0)
    monkeypatch.setattr(shipper, "HEARTBEAT", 0.05)


def assessment(patient, probability, outcome="In-hospital mortality", **more):
    return {
        "resourceType": "RiskAssessment",
        "status": "final",
        "subject": {"reference": f"Patient/{patient}"},
        "prediction": [{"outcome": {"text": outcome}, "probabilityDecimal": probability}],
    } | more


async def predict(proxy, *given, reads=(), fault=None, **more):
    headers = {"X-Readback-Agent": "ward", "X-Readback-Run": f"run-{time.monotonic_ns()}"}
    for read in reads:
        await proxy.fhir(f"GET {read}", None, headers)
    headers |= {"X-Sandbox-Fault": fault} if fault else {}
    return await proxy.fhir("POST RiskAssessment", assessment(*given, **more), headers)


def admit(ehr, patient, disposition=None):
    subject, period = {"reference": f"Patient/{patient}"}, {"start": iso(time.time() - 3600)}
    stay = {"resourceType": "Encounter", "id": f"stay-{patient}", "subject": subject, "class": {"code": "IMP"}}
    stay |= {"status": "in-progress", "period": period}
    if disposition:
        stay |= {"status": "finished", "hospitalization": {"dischargeDisposition": {"coding": [{"code": disposition}]}}}
        period["end"] = iso(time.time())
    ehr.seed({"resourceType": "Patient", "id": patient}, stay)


async def is_scored(proxy, count):
    return "calibration_outcomes{" in await proxy.metrics() and await proxy.metric("calibration_outcomes") == count


async def test_predictions_meet_their_outcomes_in_the_record_and_erasure_reaches_both(start, ehr, folder):
    proxy = await start(ehr.base, agents=("ward",))
    await predict(proxy, "ada-quill", 0.3)
    await predict(proxy, "ada-quill", 0.8, reads=["Observation?category=laboratory", "DocumentReference?patient=x"])
    await predict(proxy, "ada-quill", 0.1, fault="lose")
    await predict(proxy, "bo", 0.4, reads=["Condition?patient=bo"], encounter={"reference": "Encounter/stay-bo"})
    await predict(proxy, "cy", 0.5)
    await predict(proxy, "cy", 0.5, "Ada Quill falls")
    await proxy.fhir(f"DELETE RiskAssessment/{(await predict(proxy, 'di', 0.5)).json['id']}")
    await proxy.idle()
    await asyncio.sleep(0.01)
    for patient, disposition in (("ada-quill", "exp"), ("bo", "home"), ("cy", None)):
        admit(ehr, patient, disposition)
    await predict(proxy, "ada-quill", 1)
    await proxy.idle()

    found = await readback("outcomes", "find", "--data-dir", folder, "--upstream", ehr.base, "--json")
    assert found.json == {"recorded": 2, "unchanged": 0, "not_known": 1, "undefined": 1, "unreadable": {}}
    result = await readback("calibration", "--data-dir", folder, "--json")
    assert result.json["brier"]["value"] == pytest.approx(0.1)
    left_out = {why: count for why, count in result.json["left_out"].items() if count}
    assert left_out == {"outcome_unknown": 2, "made_after_outcome": 1, "superseded": 1, "withdrawn": 1}
    assert [one["name"] for one in result.json["by_inputs"]] == ["labs+notes", "none"]

    await until(lambda: is_scored(proxy, 2))
    assert await proxy.metric("calibration_score", agent="ward", measure="auroc", bound="value") == 1
    assert "quill" not in (await proxy.metrics() + result.out).lower()

    for finding in await proxy.findings():
        await proxy.api(f"findings/{finding['id']}/resolve", WHY)
    assert (await proxy.api("ledger/erase", WHY | {"patient": "ada-quill"})).status == 200
    await until(lambda: is_scored(proxy, 1))
    assert b"ada-quill" not in proxy.bytes_on_disk()


async def test_a_custom_outcome_is_found_by_fhirpath_and_an_unread_chart_gives_none(proxy, ehr, folder):
    for patient in ("a", "b", "c"):
        await predict(proxy, patient, 20, "Septic shock", encounter={"reference": f"Encounter/stay-{patient}"})
    await proxy.idle()
    await asyncio.sleep(0.01)
    for patient, code in (("a", "76571007"), ("b", "38341003")):
        condition = {"resourceType": "Condition", "id": patient, "subject": {"reference": f"Patient/{patient}"}}
        ehr.seed(condition | {"code": {"coding": [{"code": code}]}, "onsetDateTime": iso(time.time())})
        admit(ehr, patient, "home")
    own = ("--outcome", "shock", "--predicted-as", "septic shock", "--type", "Condition")
    own += ("--where", "code.coding.code = '76571007' and %encounter.status = 'finished'")
    found = await readback("outcomes", "find", *own, "--data-dir", folder, "--upstream", ehr.base, "--json")
    assert (found.code, found.json["recorded"]) == (2, 2)
    assert found.json["unreadable"] == {"the record has no such Encounter": 1}
    await until(lambda: is_scored(proxy, 2))
    assert await proxy.metric("calibration_score", outcome="shock", measure="brier", bound="value") == pytest.approx(
        0.34
    )


async def test_a_condition_that_never_ends_leaves_the_chart_unread(proxy, ehr, folder):
    await predict(proxy, "a", 20, "shock", encounter={"reference": "Encounter/stay-a"})
    await proxy.idle()
    admit(ehr, "a", "home")
    ehr.seed({"resourceType": "Condition", "id": "a", "subject": {"reference": "Patient/a"}})
    own = ("--outcome", "shock", "--type", "Condition", "--where", "1.repeat($this + 1).exists()")
    found = await readback("outcomes", "find", *own, "--data-dir", folder, "--upstream", ehr.base, "--json")
    assert (found.code, found.json["unreadable"]) == (2, {"--where needed too much time or memory on a Condition": 1})


async def test_imported_outcomes_are_kept_once_and_only_for_those_with_a_prediction(proxy, folder, tmp_path):
    for patient in "abc":
        await predict(proxy, patient, 0.5, encounter={"reference": "Encounter/e"})
    await proxy.idle()
    (path := tmp_path / "o.csv").write_text("Patient;Outcome;Known\na;yes;\nPatient/b;0;2001-01-01\nc;;\nstranger;1;\n")
    command = ("outcomes", "import", path, "--outcome", "death", "--data-dir", folder, "--json")
    counts = {"not_known": 1, "not_predicted": 1, "unreadable": {}}
    assert (await readback(*command)).json == counts | {"recorded": 2, "unchanged": 0}
    assert (await readback(*command)).json == counts | {"recorded": 0, "unchanged": 2}
    await until(lambda: is_scored(proxy, 1))
    assert await proxy.metric("calibration_left_out", reason="made_after_outcome") == 1
    assert b"stranger" not in proxy.bytes_on_disk()


def risks_in(folder):
    with Reader(folder) as reader:
        return risks.read(reader)


def outcomes_in(folder, name, *cases):
    return [risks_in(folder).outcomes.get(f"Patient/{patient}", encounter, name) for patient, encounter in cases]


async def test_a_transfer_is_no_discharge_and_a_corrected_assessment_leaves_the_wrong_patient(proxy, ehr, folder):
    made = (await predict(proxy, "wrong", 0.9)).json
    await proxy.idle()
    corrected = assessment("a", 0.9, id=made["id"], encounter={"reference": "Encounter/ward"})
    await proxy.fhir(f"PUT RiskAssessment/{made['id']}", corrected, {"X-Readback-Agent": "ward"})
    await proxy.idle()
    await asyncio.sleep(0.01)
    admit(ehr, "a", "exp")
    admit(ehr, "wrong", "home")
    ward = {
        "resourceType": "Encounter",
        "id": "ward",
        "status": "finished",
        "partOf": {"reference": "Encounter/stay-a"},
    }
    ehr.seed(ward | {"period": {"start": iso(time.time() - 3600), "end": iso(time.time())}})
    await readback("outcomes", "find", "--data-dir", folder, "--upstream", ehr.base)
    report = (await readback("calibration", "--data-dir", folder, "--json")).json
    assert (report["used"], report["happened"], report["left_out"]["withdrawn"]) == (1, 1, 1)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("code.text = 'sepsis'", [False, False]),
        ("verificationStatus.coding.code = 'refuted'", [True, True]),
        ("id != %encounter.id", [False, None]),
    ],
)
async def test_what_was_refuted_or_lacks_its_encounter_is_no_outcome(proxy, ehr, folder, where, expected):
    await predict(proxy, "a", 0.5, "sepsis", encounter={"reference": "Encounter/stay-a"})
    await predict(proxy, "b", 0.5, "sepsis")
    await proxy.idle()
    admit(ehr, "a", "home")
    for patient, prediction in zip("ab", risks_in(folder).predictions, strict=True):
        condition = {"resourceType": "Condition", "id": patient, "subject": {"reference": f"Patient/{patient}"}}
        condition |= {"code": {"text": "sepsis"}, "verificationStatus": {"coding": [{"code": "refuted"}]}}
        ehr.seed(condition | {"onsetDateTime": iso(prediction.made)[:10]})
    own = ("--outcome", "sepsis", "--type", "Condition", "--where", where, "--within", "0.0000001")
    assert (await readback("outcomes", "find", *own, "--data-dir", folder, "--upstream", ehr.base)).code == 0
    await until(lambda: any(outcomes_in(folder, "sepsis", ("a", "stay-a"))))
    found = outcomes_in(folder, "sepsis", ("a", "stay-a"), ("b", ""))
    assert [one and one.happened for one in found] == expected


async def test_an_import_keeps_the_earliest_date_and_refuses_to_contradict_a_stay_in_silence(proxy, folder, tmp_path):
    await predict(proxy, "a", 0.5, encounter={"reference": "Encounter/e"})
    await proxy.idle()
    command = ("outcomes", "import", path := tmp_path / "o.csv", "--outcome", "death", "--data-dir", folder)
    path.write_text("patient,outcome,encounter,known\na,1,e,2099-01-01\na,1,e,1970-01-02\n")
    assert (await readback(*command)).code == 0
    await until(lambda: any(outcomes_in(folder, "in_hospital_death", ("a", "e"))))
    assert outcomes_in(folder, "in_hospital_death", ("a", "e"))[0].known == 86400
    path.write_text("patient,outcome\na,0\n")
    assert "row 2: the ledger has the other outcome" in (await readback(*command)).errors


async def test_in_a_fleet_only_the_hub_scores(tmp_path, ehr):
    async with contextlib.AsyncExitStack() as stack:
        database = stack.enter_context(postgres_server()).new_database()
        fleet = Fleet(stack, tmp_path, ehr, await stack.enter_async_context(redis_server(tmp_path)), database)
        hub, sidecar = await fleet.hub(risk_scale=("percent",)), await fleet.sidecar()
        await predict(sidecar, "a", 0.5, reads=["ImagingStudy?patient=a"])
        await fleet.shipped()
        await hub.api("outcomes", {"outcome": "in_hospital_death", "items": [{"patient": "a", "happened": False}]})
        await until(lambda: is_scored(hub, 1))
        assert await hub.metric("calibration_score", measure="ece_of_probability", bound="value") == 0.005
        assert "calibration" not in await sidecar.metrics()
        with Reader(hub.services.reader.home) as reader:
            assert [one.inputs for one in risks.read(reader).predictions] == ["imaging"]


async def test_agents_that_are_not_listed_are_scored_apart_and_named_in_nothing_that_is_shared(
    start, ehr, folder, tmp_path, caplog
):
    proxy = await start(ehr.base, risk_scale=("mara.quill=percent",))
    for agent in ("mara.quill", "ada.quill"):
        await proxy.fhir("POST RiskAssessment", assessment("a", 0.5), {"X-Readback-Agent": agent})
        await proxy.idle()
    await proxy.api("outcomes", {"outcome": "in_hospital_death", "items": [{"patient": "a", "happened": False}]})
    await until(lambda: is_scored(proxy, 2))
    for label, error in (("other", 0.005), ("other 2", 0.5)):
        assert (
            await proxy.metric("calibration_score", agent=label, measure="ece_of_probability", bound="value") == error
        )
    assert "mara.quill" in (await readback("calibration", "--data-dir", folder, "--json")).out
    await readback("calibration", "--data-dir", folder, "--html", page := tmp_path / "page.html")
    logged = str([vars(record) for record in caplog.records])
    assert ("other 2" in logged, "quill" in await proxy.metrics() + page.read_text() + logged) == (True, False)
