"""Values, bodies, patches, orders and words."""

import gzip
import json
import zlib
from decimal import Decimal

import brotli
import pytest

from readback_rules.changes import patches, words
from readback_rules.changes.compare import compare
from readback_rules.changes.fhirpath_patch import Inapplicable
from readback_rules.fhir import bodies, formats
from readback_rules.fhir.addresses import Base, parse_address
from readback_rules.fhir.references import References
from readback_rules.fhir.values import same_value
from readback_rules.fhir.writes import Write
from readback_rules.orders.equivalence import fingerprints
from support.fhir import STOP, STOP_BY_PATH, dosage, dose, edited, lab, order, path_patch


@pytest.mark.parametrize(
    ("sent", "stored", "is_same"),
    [
        (Decimal("0.50"), Decimal("5E-1"), True),
        ("10", 10, True),
        (Decimal("0.1"), Decimal("0.10000000000000001"), True),
        (Decimal("0.1"), Decimal("0.100000000000001"), False),
        (Decimal("4.1"), Decimal("4.099999904632568"), True),
        (900000000000207008, 900000000000207009, False),
        ("2026-03-01", "2026-03-01T00:00:00+02:00", True),
        ("2026-03-01", "2026-03-02T00:00:00Z", False),
        ("2026-03-01T10:00:45Z", "2026-03-01T10:00:00Z", True),
        ("2026-03-01T10:01:00Z", "2026-03-01T10:00:00Z", False),
        (True, 1, False),
        ("010", "10", False),
        ("2026-03-01T10:00:00+02:00", "2026-03-01T08:00:00Z", True),
        ("2026-03-01T10:00:00+02:00", "2026-03-01T10:00:00Z", False),
        ("2026-03-01T10:00:00.123456Z", "2026-03-01T10:00:00.123Z", True),
        ("2026-03-01T10:00:00Z", "2026-03-01", False),
        ("08:00", "08:00:00", True),
        ("cafe\u0301\r\nnoir", "caf\u00e9\nnoir", True),
        ("5 µg", "5 Âµg", False),
    ],
)
def test_values_are_the_same_only_in_meaning(sent, stored, is_same):
    assert same_value(sent, stored) is is_same


@pytest.mark.parametrize(
    ("coding", "packed"),
    [
        ("gzip", gzip.compress(b"{}", mtime=0)),
        ("deflate", zlib.compress(b"{}")),
        ("deflate", zlib.compress(b"{}", wbits=-15)),
        ("br", brotli.compress(b"{}")),
        ("zstd", bodies.zstd.compress(b"{}")),
        ("gzip, BR", brotli.compress(gzip.compress(b"{}", mtime=0))),
    ],
)
def test_a_content_coding_is_undone(coding, packed):
    assert bodies.decompress(packed, coding) == b"{}"


def test_members_in_a_row_are_one_body():
    assert bodies.decompress(gzip.compress(b"{") + gzip.compress(b"}") + bytes(4), "gzip") == b"{}"


@pytest.mark.parametrize("packed", [gzip.compress(bytes(10_000)), gzip.compress(bytes(60)) * 2], ids=["one", "two"])
def test_a_body_that_unpacks_without_end_is_unreadable(packed):
    with pytest.raises(bodies.Unreadable, match="once decompressed"):
        bodies.decompress(packed, "gzip", limit=100)


def test_json_is_taken_up_to_its_limits_and_no_further(monkeypatch):
    monkeypatch.setattr(bodies, "MAX_VALUES", 1000)
    monkeypatch.setattr(bodies, "_SLICE", 7)
    deep = b'{"a":[' * (bodies.MAX_DEPTH // 2) + rb'"[[[\\\"[[\\"' + b"]}" * (bodies.MAX_DEPTH // 2)
    many = b"[" + b'"a,b",' * 999 + b"0]"
    assert [formats.parse(deep), formats.parse(many)] == [json.loads(deep), json.loads(many)]
    for body, cause in ((b"[%b]" % deep, "nested"), (b"[0," + many[1:], "values")):
        for written in (body, body.decode().encode("utf-16")):
            with pytest.raises(bodies.Unreadable, match=cause):
                formats.parse(written)


def test_json_is_read_with_a_byte_order_mark_or_in_its_declared_charset():
    assert bodies.load('\ufeff{"a": 1.10}'.encode()) == {"a": Decimal("1.10")}
    assert bodies.load('"µ"'.encode("latin-1"), "application/json; charset=ISO-8859-1") == "µ"


@pytest.mark.parametrize(
    ("body", "cause"), [(b"", "empty"), (b"<Patient/>", "XML"), (b'"\xff"', "UTF-8"), (b"[" * 10**5, "nested")]
)
def test_an_unreadable_body_names_its_cause(body, cause):
    with pytest.raises(bodies.Unreadable, match=cause):
        bodies.load(body)


@pytest.mark.parametrize(
    ("url", "key", "version"),
    [
        ("ServiceRequest/7", "ServiceRequest/7", None),
        ("https://ehr.example/R4/ServiceRequest/7/_history/2?_format=json", "ServiceRequest/7", "2"),
        ("/fhir/ServiceRequest/a%20b/", "ServiceRequest/a b", None),
    ],
)
def test_an_address_is_read_in_any_spelling(url, key, version):
    address = parse_address(url)
    assert (address.key, address.version) == (key, version)


@pytest.mark.parametrize("path", ["/fhir/Task", "//FHIR//Task/", "/x/../fhir/%54ask", "/fhir;v=1/./Task"])
def test_no_spelling_of_a_path_leaves_the_base(path):
    assert Base("http://ehr.example/fhir").route(path) == ["Task"]


NOTED = order(note=[{"text": "a"}, {"text": "b"}])
HALF = {"value": {"valueQuantity": {"value": 2}}}


@pytest.mark.parametrize(
    ("patch", "change"),
    [
        (STOP, lambda r: r.update(status="stopped")),
        (STOP_BY_PATH, lambda r: r.update(status="stopped")),
        ({"status": "stopped", "note": None}, lambda r: (r.update(status="stopped"), r.pop("note"))),
        ([{"op": "add", "path": "/note/-", "value": {"text": "c"}}], lambda r: r["note"].append({"text": "c"})),
        (path_patch(("delete", "MedicationRequest.note.where(text = 'a')", {})), lambda r: r["note"].pop(0)),
        (
            path_patch(("replace", "MedicationRequest.dosageInstruction[0].doseAndRate.first().dose", HALF)),
            lambda r: dosage(r)["doseAndRate"][0].update(doseQuantity={"value": 2}),
        ),
        (
            path_patch(
                ("add", "MedicationRequest", {"name": {"valueString": "priority"}, "value": {"valueCode": "stat"}})
            ),
            lambda r: r.update(priority="stat"),
        ),
    ],
)
def test_a_patch_is_worked_out_with_or_without_the_earlier_state(patch, change):
    patched = edited(NOTED, change)
    assert patches.apply(patch, NOTED, patched) == patched
    assert patches.reapply(patch, patched) == patched
    assert patches.reapply(patch, NOTED) == patched


@pytest.mark.parametrize(
    "patch",
    [
        [{"op": "replace", "path": "/nothing/here", "value": 1}],
        [{"op": "copy", "from": "/note", "path": "/note/-"}] * 40,
        path_patch(("delete", "MedicationRequest.note.select(text.upper())", {})),
        path_patch(("replace", "MedicationRequest.note", HALF)),
    ],
)
def test_a_patch_that_cannot_be_worked_out_is_not_guessed_at(patch):
    with pytest.raises(Inapplicable):
        patches.apply(patch, NOTED, NOTED)


@pytest.mark.parametrize(
    "change",
    [
        lambda r: r.update(authoredOn="2026-03-01T10:00:00Z", note=[{"text": "again"}], priority="routine"),
        lambda r: dose(r).update(value=5000, unit="mcg", code="ug"),
        lambda r: dosage(r)["timing"]["repeat"].update(period=24, periodUnit="h"),
        lambda r: dosage(r).update(text="5 mg by mouth daily"),
        lambda r: r["medicationCodeableConcept"]["coding"].append({"system": "urn:example:local", "code": "W5"}),
    ],
)
def test_an_order_in_other_words_is_the_same_order(change):
    assert set(fingerprints(order())) & set(fingerprints(edited(order(), change)))


def timed(**repeat):
    return edited(order(), lambda r: dosage(r)["timing"]["repeat"].update(repeat))


def dosed(**amount):
    return order(dosageInstruction=[{"doseAndRate": [amount]}])


MG = {"value": 2, "unit": "mg"}


@pytest.mark.parametrize(
    ("resource", "expected"),
    [
        (order(Decimal("5.0"), priority="stat"), "warfarin 5 mg oral once a day (stat)"),
        (lab(status="revoked"), "INR (revoked)"),
        (lab(doNotPerform=True), "an order NOT to perform INR"),
        (timed(dayOfWeek=["mon"]), "warfarin 5 mg oral once a day on Mon ONLY"),
        (timed(period=4, periodMax=6, periodUnit="h"), "warfarin 5 mg oral every 4 to 6 hours"),
        (timed(count=1), "warfarin 5 mg oral once a day with further instructions"),
        (dosed(doseRange={"low": MG, "high": MG | {"value": 4}}), "warfarin 2 mg to 4 mg"),
        (dosed(rateQuantity={"value": Decimal("1E+3"), "unit": "U/h"}), "warfarin at 1000 U/h"),
        (order(dosageInstruction=[{"doseQuantity": MG}, {"text": "then stop"}]), 'warfarin 2 mg and "then stop"'),
        (
            {"resourceType": "Observation", "code": {"text": "x"}, "valueQuantity": MG | {"comparator": "<"}},
            "a result of x <2 mg",
        ),
        (
            {"resourceType": "AllergyIntolerance", "code": {"text": "egg"}, "verificationStatus": {"text": "refuted"}},
            "an allergy to egg (refuted)",
        ),
        ({"resourceType": "MedicationDispense", "medication": {"text": "x"}}, "x [medication dispense]"),
    ],
)
def test_a_description_drops_nothing_that_changes_the_meaning(resource, expected):
    assert words.describe(resource) == expected


@pytest.mark.parametrize(
    ("patch", "change"),
    [
        (STOP, "status to stopped"),
        (STOP_BY_PATH, "status to stopped"),
        ({"note": None}, "note removed"),
        (
            [{"op": "replace", "path": "/dosageInstruction/0/doseAndRate/0/doseQuantity/value", "value": 2}],
            "dose to 2 mg",
        ),
    ],
)
def test_a_patch_is_described_by_what_it_changes(patch, change):
    write = Write(action="patch", resource_type="MedicationRequest", patch=patch)
    assert words.describe_write(write, order()) == f"a change ({change}) to warfarin 5 mg oral once a day"


def test_a_changed_number_is_described_with_its_unit():
    sent, stored = order(5), order(50)
    [difference] = compare(sent, stored, References())
    assert words.describe_differences([difference], sent, stored) == "Dose: sent 5 mg, the record holds 50 mg"
    assert words.describe_differences([difference], None, None) == "Dose: sent 5, the record holds 50"


def test_a_patch_whose_step_is_a_list_is_not_guessed_at():
    with pytest.raises(Inapplicable):
        patches.reapply([STOP], NOTED)
