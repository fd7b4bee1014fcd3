"""Whatever a server does to every write can be suppressed, and the suppression hides nothing else."""

import pytest
from msgspec.structs import replace

from readback_rules.changes.compare import compare
from readback_rules.fhir.references import References
from readback_rules.findings import suppression_proposals, suppressions
from readback_rules.findings.suppressions import Suppression
from support.fhir import dosage, edited, order

PAGE = {"kind": "altered", "severity": "critical", "urgency": "usual", "repeats": None}


def is_hidden(by, sent, stored):
    found = compare(sent, stored, References())
    assert found
    assert not any(one.flaw() for one in by)
    return bool(
        suppressions.apply([replace(one, expires=1) for one in by], "altered", sent["resourceType"], "", found, 0)[0]
    )


def proposed(sent, stored):
    facts = sent["resourceType"], "", compare(sent, stored, References())
    proposal = suppression_proposals.propose(PAGE, [facts], is_erased=False)
    assert not proposal.obstacle
    return proposal.suppressions


def written(**fields):
    return Suppression(kind="altered", resource_type="MedicationRequest", owner="", reason="", expires=1, **fields)


def note(**attachment):
    return {
        "resourceType": "DocumentReference",
        "content": [{"attachment": {"contentType": "text/plain"} | attachment}],
    }


def instructed(words, mg=5):
    return edited(order(mg), lambda resource: dosage(resource).update(patientInstruction=words))


def test_one_note_turned_into_a_pdf_stands_for_all_and_hides_no_changed_note():
    by = proposed(note(data="QQ=="), note(url="Binary/1", contentType="application/pdf"))
    assert is_hidden(by, note(data="Qg=="), note(url="Binary/2", contentType="application/pdf"))
    assert not is_hidden(by, note(data="Qg=="), note(data="Qw=="))
    assert not is_hidden(by, note(data="Qg=="), note(title="A note"))


@pytest.mark.parametrize("name", ["timing", "doseAndRate"])
def test_a_dropped_element_that_has_no_label_can_be_named(name):
    def without(resource):
        return edited(resource, lambda copy: dosage(copy).pop(name))

    other = order(50)
    dosage(other)["timing"]["repeat"]["frequency"] = 2
    by = proposed(order(), without(order()))
    assert is_hidden(by, order(), without(order()))
    assert not is_hidden(by, other, without(other))


def test_anything_covers_each_value_of_one_difference_and_no_other_difference():
    by = [written(path="dosageInstruction.patientInstruction", value=("anything",))]
    assert is_hidden(by, instructed("with water"), order())
    assert is_hidden(by, instructed("avoid grapefruit"), order())
    assert not is_hidden(by, instructed("with water"), instructed("with milk"))
    assert not is_hidden(by, instructed("with water", 50), order())


def test_anything_covers_no_element_within_its_path_and_no_urgency():
    wide = {"value": ("anything",), "stored": ("anything", "nothing")}
    assert not is_hidden([written(path="dosageInstruction", **wide)], order(), order(50))
    assert not is_hidden([written(path="priority", **wide)], order(priority="stat"), order())
    assert "resource_type" in replace(written(path="priority", **wide), resource_type="").flaw()


def test_a_value_that_happens_to_be_the_word_anything_is_not_a_wildcard():
    by = proposed(instructed("anything"), order())
    assert not is_hidden(by, instructed("with water"), order())
