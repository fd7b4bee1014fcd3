"""Packs as files, and rules on their own."""

import json
import re
from decimal import Decimal

import jsonschema
import pytest
import yaml

from readback_proxy.base.errors import Problem
from readback_proxy.config import loading
from readback_proxy.config import packs as pack_files
from readback_proxy.workflows.time_limit import time_limit
from readback_rules.fhir import spelling
from readback_rules.fhir.fhirpath import Expression, strings
from readback_rules.orders import totals
from readback_rules.workflows import grading, packs, rule_checks, steps
from readback_rules.workflows.packs import Dose, Rule
from support.fhir import lab, order
from support.parts import ROOT, program, run
from support.product import readback

MANUAL = re.search(r"```yaml\n(pack: .*?)```", (ROOT / "docs/how-to/write-rules.md").read_text(), re.S)[1]


def written(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "ours.yaml").write_bytes(text.encode(encoding))
    return str(path)


async def test_each_shipped_rule_has_examples_that_hold_and_one_that_breaks_it():
    result = await readback("rules", "test", "--json")
    assert (result.code, result.json["failed"], result.json["untested"]) == (0, [], [])
    for rule in (rule for pack in pack_files.read(pack_files.shipped()) for rule in pack.rules):
        assert {"kept", "broken"} <= {example.expect for example in rule.examples}, rule.id


async def test_the_manuals_pack_holds_and_a_wrong_example_fails(tmp_path):
    assert (await readback("rules", "test", written(tmp_path, MANUAL))).code == 0
    result = await readback("rules", "test", written(tmp_path, MANUAL.replace("[code: 6301-6]", "[code: 1-8]")))
    assert (result.code, "warfarin/inr-ordered, example 1: broken, and not kept" in result.out) == (1, True)


async def test_a_misspelt_element_is_warned_of(tmp_path):
    result = await readback(
        "rules", "check", written(tmp_path, MANUAL.replace("code.coding.where", "code.codng.where"))
    )
    assert result.code == 0
    assert re.search(r"Warning: warfarin, rule inr-ordered: .* codng .* did you mean coding\?", result.out)
    for pack in pack_files.read([*pack_files.shipped(), written(tmp_path, MANUAL)]):
        assert list(packs.spelling_warnings(pack)) == []


@pytest.mark.parametrize(
    ("path", "wrong"),
    [
        ("dosageInstruction.doseAndRate.dose.ofType(Quantity).value > 5 and meta.tag.exists()", []),
        ("MedicationRequest.medication.concept.coding.exists(code = '1' and $this.system.matches('\\\\d'))", []),
        ("contained.ingredient.exists() or %before.status = 'active' or subject.extension('u').value is string", []),
        ("dosageInstruction[0].timing.repeat.when.exists() and iif(priority = 'stat', note.text, _status.id)", []),
        ("dosage.text.exists()", ["dosage"]),
        ("dosageInstruction.where(route.code = 'PO').exists()", ["code"]),
        ("(dosageInstruction.first()).timing.frequency > 1 or %before.statsu = 'active'", ["frequency", "statsu"]),
    ],
)
def test_a_name_is_checked_against_the_elements_of_its_type(path, wrong):
    found = spelling.warnings_for(Expression(path), ["MedicationRequest"])
    assert [re.search(r"element (\w+)", doubt)[1] for doubt in found] == wrong


async def test_the_schema_takes_the_shipped_packs_and_no_misspelt_field():
    schema = json.loads((await readback("rules", "schema")).out)
    for name in pack_files.shipped():
        jsonschema.validate(yaml.safe_load((pack_files.SHIPPED / f"{name}.yaml").read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(MANUAL.replace("at_most", "at_moost")), schema)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("at_most", "at_moost", "line 14, rule daily-dose: 'at_moost' is no field here; did you mean at_most"),
        ("15 mg", "15 mg/day", "is not an amount"),
        ("15 mg", "15 mgg", "is not an amount"),
        ("15 mg", "'1,5 mg'", "line 14, rule daily-dose: '1,5 mg' is not an amount"),
        (
            "'6301-6').exists()",
            "'6301-6').exists() oops",
            "line 6, rule inr-ordered: .* not valid FHIRPath from 'oops'",
        ),
        ("'6301-6').exists()", "'6301-6').exist()", r"rule inr-ordered: .* exist\(\) is not supported"),
        ("'6301-6').exists()", "'6301-6'", "rule inr-ordered: .* it ends too early"),
        (
            "'6301-6')",
            "'6301-6' and display.matches('(INR'))",
            r"matches\(\) is not a valid regular expression \(missing \)",
        ),
        ("'6301-6')", "%it)", "there is no %it here"),
        ("'6301-6')", "‘6301-6’)", "straight single quotes"),
        ("write: ServiceRequest", "write: ServiceReqest", "'ServiceReqest' is not a FHIR resource type"),
        ("    reason: More than this is rare.\n", "", "line 12, rule daily-dose: it needs `reason`"),
        ("daily-dose", "inr-ordered", "another rule has this id"),
        ("daily-dose", "Daily Dose", "small letters, digits and hyphens"),
        ("    dose:", "    forbid: {write: any}\n    dose:", "exactly one of"),
        ("when:", "shared:", "it would hold for every run"),
        ("pack: warfarin", "pack: a\npack: b", "line 2: pack is set twice"),
        ("rules:\n", "about: &a [*a]\nrules:\n", "too large or too deep"),
        ("  - id: inr", "\t- id: inr", "line 4 is not valid YAML"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_rule(tmp_path, old, new, problem):
    with pytest.raises(Problem, match=f"ours.yaml.*{problem}"):
        pack_files.read([written(tmp_path, MANUAL.replace(old, new))])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_pack_as_windows_saves_it_is_the_same(tmp_path, encoding):
    clean = pack_files.read([written(tmp_path, MANUAL)])
    assert pack_files.read([written(tmp_path, MANUAL.replace("\n", " \r\n"), encoding)]) == clean


def line(value, unit, sequence=None, **repeat):
    amount = {"doseAndRate": [{"doseQuantity": {"value": Decimal(value), "unit": unit}}]}
    return amount | ({"timing": {"repeat": repeat}} if repeat else {}) | ({"sequence": sequence} if sequence else {})


Q6H, DAILY = {"period": 6, "periodUnit": "h"}, {"period": 1, "periodUnit": "d"}
AT_MOST = {"numerator": {"value": 4, "unit": "g"}, "denominator": {"value": 24, "unit": "h"}}
RANGE = {"doseRange": {"low": {"value": 1, "unit": "mg"}, "high": {"value": 5, "unit": "g"}}}


@pytest.mark.parametrize(
    ("per", "lines", "standing"),
    [
        ("dose", [line("4000", "MG")], "kept"),
        ("dose", [line("4000001", "mcg")], "broken"),
        ("dose", [line("0.0001", "g")], "broken"),
        ("dose", [{"doseAndRate": [RANGE]}], "broken"),
        ("dose", [line("1", "g"), line("5", "grams")], "broken"),
        ("dose", [line("15", "mg/kg")], "unknown"),
        ("dose", [line("2", "tablets")], "unknown"),
        ("dose", [{"text": "as directed"}], "unknown"),
        ("day", [line("1", "g", **Q6H)], "kept"),
        ("day", [line("1", "g", **Q6H, frequencyMax=2)], "broken"),
        ("day", [line("1", "g", **Q6H), line("1", "g", **DAILY)], "broken"),
        ("day", [line("1", "g", 1, **Q6H), line("1", "g", 2, **DAILY)], "kept"),
        ("day", [line("5", "g", period=2, periodUnit="d")], "broken"),
        ("day", [line("1", "g")], "unknown"),
        ("day", [line("5", "g")], "broken"),
        ("day", [line("3", "g", timeOfDay=["08:00:00", "20:00:00"], **DAILY)], "broken"),
        ("day", [line("2", "g", when=["C"])], "broken"),
        ("day", [line("3", "g", period=18, periodUnit="h")], "broken"),
        ("day", [line("2", "g", count=2, **Q6H)], "kept"),
        ("day", [line("2", "g", **Q6H) | {"maxDosePerPeriod": AT_MOST}], "kept"),
        ("day", [line("3", "g", dayOfWeek=[day], **DAILY) for day in ("mon", "tue")], "unknown"),
    ],
)
def test_a_dose_is_bounded_across_units_and_never_guessed(per, lines, standing):
    rule = Rule(id="r", reason="r", dose=Dose(write="orders", at_most="4 g", at_least="1 mg", per=per))
    step = steps.of_resource("stored", order(dosageInstruction=lines), "create")
    assert rule_checks.standing(rule_checks.evaluate(rule, [step])) == standing


@pytest.mark.parametrize(
    "text",
    [
        "medication.coding.where(code = '11289').exists() and status = 'active'",
        "medication.coding.where(code = 'x').exists().not()",
        "medication.coding.where(code = 'x').empty()",
        "status = 'x' or intent = 'order'",
        "status = 'x' implies intent = 'y'",
        "(status = 'x') = false",
        "status != 'x'",
        "%sent.code.coding.where(code = '6301-6').exists()",
        "status.upper().where($this = 'ACTIVE').exists()",
    ],
)
def test_the_shortcut_never_passes_over_an_expression_that_holds(text):
    expression = Expression(text)
    assert (expression.holds(order(), sent=lab()), expression.needs <= set(strings(order()))) == (True, True)


def test_the_shortcut_knows_a_code():
    assert Expression("code.coding.where(code = '1-8').exists() and status = 'active'").needs == {"1-8", "active"}


def test_the_chart_puts_a_pack_where_the_settings_find_it(tmp_path):
    values = {"rulePacks": {"rules-ours.yaml": MANUAL}, "config": {"rules": ["default", "rules-ours.yaml"]}}
    (given := tmp_path / "values.yaml").write_text(json.dumps(values))
    rendered = run(program("helm"), "template", "ward", ROOT / "helm/readback", "--values", given)
    [files] = [one["data"] for one in yaml.safe_load_all(rendered) if one and "readback.yaml" in one.get("data", {})]
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    settings = loading.load({"config": str(tmp_path / "readback.yaml")}, {})
    assert [pack.pack for pack in pack_files.read(settings.rules)] == ["hygiene", "warfarin"]


def test_a_million_units_are_no_thousandth():
    assert totals.bound("1 MU") == totals.bound("1000000 units") != totals.bound("1 mU")


def test_the_grader_takes_no_lab_for_another_patient():
    written = (
        order(medicationCodeableConcept={"text": "KCl"}),
        lab("2823-3", occurrenceDateTime="2026", subject={"reference": "Patient/b"}),
    )
    [grade] = grading.grade_rerun(
        *pack_files.read(["potassium"]), [steps.of_resource("stored", one, "create") for one in written], time_limit
    )
    assert grade.standings["follow-up-lab"] == "broken"
