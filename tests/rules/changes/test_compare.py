"""The comparison, as properties: a harmless rewrite never differs, and a changed clinical value always does."""

import copy
import random
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readback_rules.changes.compare import TooComplex, compare
from readback_rules.fhir.references import References
from support.fhir import DOSE, PATIENT, RXNORM, UCUM, concept, dosage, dose, edited, order
from support.garbling import anything

BASE = "https://ehr.example/fhir"
KNOWN = References((BASE,))

amounts = st.decimals(Decimal("0.001"), 10_000, places=3)
codes = st.integers(1000, 10**7).map(str)
phrases = st.text("abcdefghijklmnopqrstuvwxyzéüµ日本 ", min_size=1, max_size=20).map(lambda words: f"x{words}x")
moments = st.datetimes(datetime(2020, 1, 1), datetime(2030, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
instants = moments.map(lambda moment: moment.replace(microsecond=0).isoformat())


@st.composite
def dosages(draw):
    amount = {"value": draw(amounts), "unit": (unit := draw(st.sampled_from(["mg", "mL", "g"]))), "code": unit}
    repeat = {"frequency": draw(st.integers(1, 6)), "period": draw(st.integers(1, 24)), "periodUnit": "h"}
    return {
        "text": draw(phrases),
        "route": concept("http://snomed.info/sct", draw(codes), draw(phrases)),
        "timing": {"repeat": repeat | {"boundsPeriod": {"start": draw(instants)}}},
        "asNeededBoolean": draw(st.booleans()),
        "doseAndRate": [{"doseQuantity": amount | {"system": UCUM}}],
    }


@st.composite
def orders(draw):
    drug = {
        "coding": [
            {"system": RXNORM, "code": code, "display": draw(phrases)}
            for code in draw(st.sets(codes, min_size=1, max_size=3))
        ]
    }
    return order(
        priority=draw(st.sampled_from(["routine", "urgent", "stat"])),
        medicationCodeableConcept=drug | {"text": draw(phrases)},
        authoredOn=draw(instants),
        requester={"reference": f"Practitioner/{draw(codes)}"},
        note=[{"text": words} for words in draw(st.lists(phrases, min_size=1, max_size=3))],
        dosageInstruction=draw(st.lists(dosages(), min_size=1, max_size=3)),
    )


def rewritten(node, chance, name=""):
    """What honest servers do, each at random."""

    def maybe():
        return chance.random() < 0.5

    if isinstance(node, list):
        items = [rewritten(item, chance, name) for item in node]
        items += [{"system": "urn:example:local", "code": "L1"}] if name == "coding" and maybe() else []
        chance.shuffle(items)
        return items
    if isinstance(node, dict):
        fields = [(key, rewritten(value, chance, key)) for key, value in node.items()]
        chance.shuffle(fields)
        node = dict(fields)
        label = f"{node['text']} (Rx)" if name == "medicationCodeableConcept" else "the server's name for it"
        node |= {"text": label} if "coding" in node and maybe() else {}
        node |= {"display": "a label"} if (name == "coding" or "reference" in node) and maybe() else {}
        return node | ({"extension": [{"url": "urn:example:source", "valueString": "ehr"}]} if maybe() else {})
    if name == "reference":
        return chance.choice(["", f"{BASE}/"]) + node + chance.choice(["", "/_history/3"])
    if name in ("start", "authoredOn"):
        zone = timezone(timedelta(minutes=30 * chance.randint(-20, 20)))
        return (
            datetime.fromisoformat(node).astimezone(zone).isoformat(timespec=chance.choice(["seconds", "milliseconds"]))
        )
    if isinstance(node, Decimal):
        return chance.choice([node.normalize(), node * Decimal("1.00")])
    return node


def as_stored(sent, seed):
    return rewritten(sent, random.Random(seed)) | {
        "id": "1",
        "meta": {"versionId": "1"},
        "identifier": [{"value": "7"}],
    }


def later(period):
    period["start"] = (datetime.fromisoformat(period["start"]) + timedelta(hours=1)).isoformat()


HARMS = {
    "dose": lambda r: dose(r).update(value=dose(r)["value"] * 10),
    "dose by a hair": lambda r: dose(r).update(value=dose(r)["value"] + Decimal("1e-9")),
    "unit": lambda r: dose(r).update(unit="ug", code="ug"),
    "comparator": lambda r: dose(r).update(comparator="<"),
    "route": lambda r: dosage(r)["route"]["coding"][0].update(code="0"),
    "no route": lambda r: dosage(r).pop("route"),
    "frequency": lambda r: dosage(r)["timing"]["repeat"].update(frequency=9),
    "period unit": lambda r: dosage(r)["timing"]["repeat"].update(periodUnit="wk"),
    "start": lambda r: later(dosage(r)["timing"]["repeat"]["boundsPeriod"]),
    "as needed": lambda r: dosage(r).update(asNeededBoolean=not dosage(r)["asNeededBoolean"]),
    "instructions": lambda r: dosage(r).update(text=dosage(r)["text"] + " twice"),
    "a line lost": lambda r: r["dosageInstruction"].pop(),
    "a line added": lambda r: r["dosageInstruction"].append({"text": "and a bolus"}),
    "a maximum added": lambda r: dosage(r).update(maxDosePerAdministration={"value": 1, "unit": "mg"}),
    "drug": lambda r: r["medicationCodeableConcept"]["coding"][0].update(code="0"),
    "code system": lambda r: r["medicationCodeableConcept"]["coding"][0].update(system="urn:example:other"),
    "patient": lambda r: r["subject"].update(reference="Patient/other"),
    "another server's patient": lambda r: r["subject"].update(reference=f"https://other.example/fhir/{PATIENT}"),
    "status": lambda r: r.update(status="draft"),
    "intent": lambda r: r.update(intent="proposal"),
    "priority": lambda r: r.update(priority="asap"),
    "do not perform": lambda r: r.update(doNotPerform=True),
    "modifier": lambda r: r.update(modifierExtension=[{"url": "urn:example:held", "valueBoolean": True}]),
}


@given(orders(), st.integers())
def test_a_harmless_rewrite_never_differs(sent, seed):
    assert compare(sent, as_stored(sent, seed), KNOWN) == []


@given(orders(), st.integers(), st.sampled_from(sorted(HARMS)))
def test_a_changed_clinical_value_always_differs_whatever_else_was_rewritten(sent, seed, harm):
    stored = as_stored(edited(sent, HARMS[harm]), seed)
    if harm == "another server's patient":
        stored["subject"] = edited(sent, HARMS[harm])["subject"]
    assert any(difference.clinical for difference in compare(sent, stored, KNOWN))


@given(orders(), st.integers(), st.sampled_from(["note", "requester", "authoredOn"]))
def test_a_dropped_element_that_is_not_clinical_differs_as_such(sent, seed, name):
    stored = as_stored(sent, seed)
    del stored[name]
    assert [(d.path, d.clinical) for d in compare(sent, stored, KNOWN)] == [(name, False)]


def test_any_json_can_be_compared_and_is_left_as_it_was():
    for chance in map(random.Random, range(3000)):
        names = chance.sample(["code", "dosageInstruction", "contained", "text"], 2)
        sent, stored, earlier = ({name: anything(chance) for name in names} for _ in range(3))
        before = copy.deepcopy((sent, stored, earlier))
        compare(sent, stored, KNOWN, earlier)
        assert (sent, stored, earlier) == before
        assert compare(sent, copy.deepcopy(sent), References((), {"urn:uuid:2": "Patient/1"})) == []


def test_a_difference_names_its_path_and_both_values():
    [difference] = compare(order(5), order(50), KNOWN)
    assert (difference.path, difference.sent, difference.stored, difference.clinical) == (DOSE, 5, 50, True)


def test_uncoded_text_must_match():
    sent, stored = (order(medicationCodeableConcept={"text": name}) for name in ("warfarin", "heparin"))
    assert [d.path for d in compare(sent, stored, KNOWN)] == ["medicationCodeableConcept.text"]


def test_what_an_update_removed_must_be_gone():
    earlier = order(note=[{"text": "hold if INR is above 3"}])
    assert [d.path for d in compare(order(), earlier, KNOWN, earlier)] == ["note"]
    assert compare(order(), earlier, KNOWN) == []


def test_a_contained_drug_is_followed_through_renumbering():
    def with_drug(name, code):
        drug = {"resourceType": "Medication", "id": name, "code": concept(RXNORM, code)}
        return order(medicationCodeableConcept=None, medicationReference={"reference": f"#{name}"}, contained=[drug])

    assert compare(with_drug("med", "1"), with_drug("1", "1"), KNOWN) == []
    assert [d.clinical for d in compare(with_drug("med", "1"), with_drug("1", "2"), KNOWN)] == [True]


def test_an_item_that_says_little_does_not_take_the_only_partner_of_another():
    sent = order(note=[{"text": "a"}, {"text": "a", "authorString": "b"}])
    stored = order(note=[{"text": "a", "authorString": "b", "id": "1"}, {"text": "a", "id": "2"}])
    assert compare(sent, stored, KNOWN) == []


def test_a_comparison_that_would_not_end_says_so():
    sent, stored = (order(note=[{"text": f"{side}{n}"} for n in range(2000)]) for side in "ab")
    with pytest.raises(TooComplex):
        compare(sent, stored, KNOWN)
