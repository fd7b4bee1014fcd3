"""A suppression hides as little as its words allow, and the baseline proposes only harmless ones."""

from datetime import date

import pytest

from readback_proxy.base.errors import Problem
from readback_proxy.config import suppressions
from readback_rules.events import Difference
from readback_rules.findings import baseline
from support.fhir import STOP, dosage, order
from support.product import in_process, readback
from support.servers import outcome

CREATE = "POST MedicationRequest"
SIGNED = "owner: pharmacy, reason: documented, expires: 2999-01-01"
ROUTINE = f"- {{kind: altered, resource_type: MedicationRequest, path: priority, value: routine, {SIGNED}}}"
NOTES = f"- {{kind: altered, path: note, {SIGNED}}}"
NOTE = [{"text": "with food"}]


@pytest.fixture
def written(tmp_path):
    def write(*lines):
        (tmp_path / "suppressions.yaml").write_text("\n".join(lines))
        return tmp_path / "suppressions.yaml"

    return write


def dropping(*names):
    return lambda resource: [resource.pop(name, None) for name in names]


@pytest.mark.parametrize(
    ("lines", "sent", "edit", "expected"),
    [
        ([ROUTINE], {"priority": "routine"}, dropping("priority"), "warning suppressed"),
        ([ROUTINE], {"priority": "stat"}, dropping("priority"), "critical open"),
        ([ROUTINE], {"priority": "routine"}, lambda resource: resource.update(priority="stat"), "critical open"),
        ([ROUTINE], {"priority": "routine"}, dropping("priority", "dosageInstruction"), "critical open"),
        ([ROUTINE], {"priority": "routine", "note": NOTE}, dropping("priority", "note"), "warning open"),
        ([ROUTINE, NOTES], {"priority": "routine", "note": NOTE}, dropping("priority", "note"), "warning suppressed"),
        ([ROUTINE.replace("2999", "2020")], {"priority": "routine"}, dropping("priority"), "warning open"),
        ([ROUTINE.replace("Medication", "Service")], {"priority": "routine"}, dropping("priority"), "warning open"),
        (
            [f"- {{kind: altered, path: dosageInstruction.route, value: [26643006], {SIGNED}}}"],
            {},
            lambda resource: dosage(resource).pop("route"),
            "critical suppressed",
        ),
    ],
    ids=["routine", "stat", "made stat", "and a dose", "and a note", "both", "expired", "other type", "by code"],
)
async def test_a_suppression_hides_only_what_it_names(start, ehr, written, lines, sent, edit, expected):
    proxy = await start(ehr.base, suppressions_file=written(*lines))
    ehr.store.edit = edit
    await proxy.fhir(CREATE, order(**sent))
    [finding] = await proxy.findings()
    is_hidden = expected.endswith("suppressed")
    assert (f"{finding['severity']} {finding['state']}", await proxy.verdicts()) == (expected, ["altered"])
    assert await proxy.metric("findings_total") == 1
    assert await proxy.metric("suppressed_findings_total") == is_hidden
    assert await proxy.metric("open_findings") == (not is_hidden)
    audited = {suppression["id"] for suppression in (await proxy.items("configurations"))[0]["suppressions"]}
    assert set(finding["suppressed_by"]) == (audited if is_hidden else set())


async def test_a_wrong_dose_is_not_hidden_with_the_error_that_came_with_it(start, ehr, written):
    proxy = await start(ehr.base, suppressions_file=written(f"- {{kind: stored_despite_error, {SIGNED}}}"))
    ehr.on_answer = lambda response: outcome(500)
    for mg, fault in ((1, "none"), (2, "tenfold")):
        await proxy.fhir(CREATE, order(mg), {"X-Sandbox-Fault": fault})
        await proxy.idle()
    assert await proxy.states() == ["stored_despite_error suppressed", "stored_despite_error open"]
    assert len({finding["cause"] for finding in await proxy.findings()}) == 2


@pytest.mark.parametrize("stop", [STOP, [{"op": "add", "path": "/doNotPerform", "value": True}]])
async def test_a_failed_stop_is_never_suppressed(start, ehr, written, stop):
    proxy = await start(ehr.base, suppressions_file=written(f"- {{kind: not_stored, {SIGNED}}}"))
    ehr.seed(order(id="o1"))
    ehr.fault = "lose"
    for request, body in ((CREATE, order(1)), ("PATCH MedicationRequest/o1", stop)):
        await proxy.fhir(request, body)
        await proxy.idle()
    assert await proxy.states() == ["not_stored suppressed", "not_stored open"]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("owner: pharmacy, ", "", "has no owner"),
        ("2999-01-01", "01/02/2027", "is ambiguous"),
        ("routine", "[routine, STAT]", "cannot be suppressed"),
        ("value: routine, ", "", "priority is clinical"),
        ("path: priority, ", "", "needs the path"),
        ("altered", "changed", "not a kind of finding"),
        ("value", "vaule", "did you mean value"),
        ("pharmacy", "{a: b}", "owner must be plain text"),
    ],
)
def test_a_fault_in_the_file_is_named_with_its_line(written, old, new, problem):
    with pytest.raises(Problem, match=f"line 2.*{problem}"):
        suppressions.read(written(NOTES, ROUTINE.replace(old, new)))


@pytest.mark.parametrize(
    "lines", [("suppressions:", f"  {ROUTINE}"), ("```yaml", ROUTINE.replace(" ", "\xa0"), "```"), (ROUTINE[2:],)]
)
def test_a_file_as_people_paste_it_reads_the_same(written, lines):
    assert suppressions.read(written(*lines)) == suppressions.read(written(ROUTINE))


def test_the_baseline_proposes_unsettled_for_what_could_not_be_compared_and_that_hides_no_page(written):
    path = "dosageInstruction[0].timing.repeat.timeOfDay"
    unsettled, wrong = (Difference(path, None, ["09:00:00"], clinical) for clinical in (False, True))
    samples = [baseline.Sample("altered", "MedicationRequest", "", [one]) for one in (unsettled, wrong)]
    lines = list(suppressions.proposal(baseline.habits(samples * 5, 5), "Pharmacy", date(2999, 1, 1)))
    [proposed] = suppressions.read(written(*lines))
    assert (proposed.value, proposed.covers(unsettled), proposed.covers(wrong)) == (("unsettled",), True, False)
    assert "never a page" in lines[0]
    assert lines[-1].startswith("#   5 x altered")


async def test_the_baseline_proposes_harmless_habits_and_its_file_works(ehr, folder, written):
    async def day(proxy):
        for _ in range(5):
            await proxy.fhir(CREATE, order(next(doses), priority="routine", authoredOn="2026-03-01"))
            await proxy.fhir(CREATE, order(next(doses), priority="stat"))
            await proxy.fhir(CREATE, order(next(doses)), {"X-Sandbox-Fault": "lose"})
        return await proxy.states()

    doses, ehr.store.edit = iter(range(1, 100)), dropping("priority", "authoredOn")
    async with in_process(ehr.base, folder) as proxy:
        await day(proxy)
    with pytest.raises(Problem, match="has no owner"):
        suppressions.read(written((await readback("baseline", "--data-dir", folder)).out))
    proposal = (await readback("baseline", "--data-dir", folder, "--owner", "Pharmacy: nights")).out
    assert {(s.path, s.value, s.owner) for s in suppressions.read(written(proposal))} == {
        ("priority", ("routine",), "Pharmacy: nights"),
        ("authoredOn", (), "Pharmacy: nights"),
    }
    assert "#   5 x not_stored of MedicationRequest" in proposal
    assert "drops priority when it is stat" in proposal
    assert len((await readback("causes", "--data-dir", folder, "--json")).json["items"]) == 3
    async with in_process(ehr.base, folder, suppressions_file=written(proposal)) as proxy:
        assert (
            sorted((await day(proxy))[15:])
            == ["altered open"] * 5 + ["altered suppressed"] * 5 + ["not_stored open"] * 5
        )
