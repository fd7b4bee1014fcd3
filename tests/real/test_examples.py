"""Readback reports all that HAPI loses from HL7's examples and from invalid writes, and pages for nothing else."""

import json
import runpy
import sys

import pytest

from support import parts
from support.fhir import PATIENT, dosage, edited, lab, order
from support.product import environment

BENCHMARKS = parts.ROOT / "benchmarks"
SAMPLE = 40


def with_dosage(**changes):
    return edited(order(), lambda made: dosage(made).update(changes))


def pressure(**value):
    return {"resourceType": "Observation", "status": "final", "code": {"text": "BP"}} | value


# Mistakes that models make. Each has what HAPI's lenient parser drops from it, and whether that must page.
INVALID = {
    "route as text": (with_dosage(route="oral"), ["dosageInstruction.route"], True),
    "timing as text": (with_dosage(timing="twice daily"), ["dosageInstruction.timing"], True),
    "dose as text": (
        with_dosage(doseAndRate=[{"doseQuantity": "5 mg"}]),
        ["dosageInstruction.doseAndRate.doseQuantity"],
        True,
    ),
    "dose as in STU3": (with_dosage(doseQuantity={"value": 5}), ["dosageInstruction.doseQuantity.value"], True),
    "choice with no type": (with_dosage(asNeeded=True), ["dosageInstruction.asNeeded"], True),
    "subject as text": (lab(subject=PATIENT), ["subject"], True),
    "two values": (pressure(valueString="118/77", valueQuantity={"value": 118}), ["valueQuantity.value"], True),
    "note as text": (lab(note="Fasting"), ["note"], False),
    "note as an object": (lab(note={"text": "Fasting"}), [], False),
    "dosage as an object": (order(dosageInstruction=dosage(order())), [], False),
    "number as text": (pressure(valueQuantity={"value": "5.50"}), [], False),
}


def send(base, server, folder, *flags):
    parts.need((parts.PARTS / "examples/.done").exists(), "HL7's examples: run `make parts`")
    details = folder / "details.jsonl"
    command = (sys.executable, BENCHMARKS / "examples.py", "--server", server, "--base", base, "--details", details)
    parts.run(*command, *flags, env=environment())  # which fails on a false page or an unreported loss
    return [json.loads(line) for line in details.read_text().splitlines()]


@pytest.mark.parametrize("version", ["R4", "R5"])
def test_a_sample_of_the_examples_of(hapi, tmp_path, version):
    cases = send(hapi(version, any_reference=True), f"hapi-{version.lower()}", tmp_path, "--sample", SAMPLE)
    for form in ("json", "xml"):
        verdicts = [case["verdict"] for case in cases if case["form"] == form]
        assert (len(verdicts), set(verdicts) - {"confirmed", "altered", "rejected"}) == (SAMPLE, set())
        assert verdicts.count("confirmed") >= 0.9 * SAMPLE


def test_each_element_that_is_dropped_from_an_invalid_write_is_reported(hapi, tmp_path):
    for name, (resource, _, _) in INVALID.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(resource))
    cases = send(hapi(any_reference=True), "hapi-r4", tmp_path, "--sample", 0, "--extra", tmp_path)
    assert {
        (case["name"], case["form"]): (case["verdict"], [path for path, _ in case["lost"]], "paged" in case["marks"])
        for case in cases
    } == {
        (f"{name}.json", form): ("altered" if lost else "confirmed", lost, pages)
        for name, (_, lost, pages) in INVALID.items()
        for form in ("json", "xml")
    }


@pytest.mark.parametrize(
    ("lost", "reported", "failures"),
    [
        ("dosage.route.text", "dosage[0].route", []),
        ("dosage.route.text", None, ["unreported loss"]),
        (None, "dosage[0].route", ["false page"]),
        ("dosage.routes", "dosage[0].route", ["false page", "unreported loss"]),
    ],
)
def test_the_script_fails_a_wrong_report(monkeypatch, lost, reported, failures):
    monkeypatch.syspath_prepend(BENCHMARKS)
    script = runpy.run_path(BENCHMARKS / "examples.py")
    case = script["Case"]("order.json", "json", 201, is_stored=True, lost=[(lost, "oral")] if lost else [])
    if reported:
        case.differences, case.findings = [{"path": reported, "clinical": True}], [("critical", "altered")]
    assert [mark for mark in case.marks() if mark in script["FAILURES"]] == failures


def test_its_comparison_imports_nothing_of_readback():
    imported = parts.run(sys.executable, "-c", "import sys, plain_fhir; print(*sys.modules)", cwd=BENCHMARKS).split()
    assert ("plain_fhir" in imported, [name for name in imported if name.startswith("readback")]) == (True, [])
