"""FHIR XML reads as the JSON that means the same."""

import json
from decimal import Decimal

import pytest

from readback_rules.changes.compare import compare
from readback_rules.fhir import bodies, formats, xml
from readback_rules.fhir.references import References
from support.fhir import bundle, entry, order

WHY = {"url": "urn:example:why", "valueBoolean": True}
DIV = '<div xmlns="http://www.w3.org/1999/xhtml"><p class="a">5 &lt; 6 <b>mg</b></p></div>'
PATIENT = {
    "resourceType": "Patient",
    "id": "1",
    "text": {"status": "generated", "div": DIV},
    "contained": [{"resourceType": "Organization", "id": "o", "name": 'Ward\n7 & "8"'}],
    "identifier": [{"id": "i", "value": "007"}],
    "active": False,
    "name": [{"given": ["Ada", None], "_given": [None, {"extension": [WHY]}]}],
    "_birthDate": {"extension": [WHY]},
    "multipleBirthInteger": 2,
}


def fhir(kind, inner):
    return f'<{kind} xmlns="http://hl7.org/fhir">{inner}</{kind}>'.encode()


def test_xml_reads_as_its_json():
    why = '<extension url="urn:example:why"><valueBoolean value="true"/></extension>'
    written = f"""<!-- a comment -->
      <id value="1"/><text><status value="generated"/>{DIV}</text>
      <contained><Organization><id value="o"/><name value="Ward&#10;7 &amp; &quot;8&quot;"/></Organization></contained>
      <identifier id="i"><value value="007"/></identifier><active value="false"/>
      <name><given value="Ada"/><given>{why}</given></name>
      <birthDate>{why}</birthDate><multipleBirthInteger value="2"/>"""
    assert formats.parse(fhir("Patient", written)) == PATIENT


@pytest.mark.parametrize("resource", [PATIENT, order(Decimal("0.50")), bundle("batch", entry(order()), entry(PATIENT))])
def test_what_is_written_reads_back_the_same(resource):
    assert json.loads(bodies.dump(xml.read(xml.write(resource))), parse_float=str) == json.loads(
        bodies.dump(resource), parse_float=str
    )


def test_elements_are_written_in_the_order_of_the_definition():
    backwards = dict(reversed(order().items()))
    assert list(xml.read(xml.write(backwards)))[1:4] == ["status", "intent", "medicationCodeableConcept"]


def test_no_text_becomes_markup():
    hostile = {"resourceType": "Basic", "a b": 1, "id": '"/><x', "text": {"div": "<div/></text><status value='x'/>"}}
    again = xml.read(xml.write(hostile))
    assert (again.keys(), again["id"], again["text"].keys()) == ({"resourceType", "id", "text"}, '"/><x', {"div"})


@pytest.mark.parametrize(
    ("encoding", "head", "content_type"),
    [
        ("utf-8-sig", "", "application/fhir+xml; charset=latin-1"),
        ("utf-16", '<?xml version="1.0" encoding="UTF-16"?>', ""),
        ("latin-1", '<?xml version="1.0" encoding="ISO-8859-1"?>', "application/fhir+json"),
        ("utf-8", "", "text/xml; charset=UTF8"),
        ("cp1252", "", "text/xml; charset=windows-1252"),
        ("utf-8", '\r\n <?xml version="1.0"?>', ""),
    ],
)
def test_any_usual_encoding_and_prefix_is_read(encoding, head, content_type):
    written = head + '<f:Patient xmlns:f="http://hl7.org/fhir"><f:name><f:family value="Müller"/></f:name></f:Patient>'
    assert formats.parse(written.encode(encoding), content_type)["name"] == [{"family": "Müller"}]


def test_a_narrative_is_the_same_however_its_spaces_are_written():
    div = DIV.replace(" <b>", "&#160;<b>")
    stored = {"resourceType": "Basic", "text": {"div": div}}
    assert compare(formats.parse(fhir("Basic", f"<text>{div}</text>")), stored, References()) == []


def test_what_r4_does_not_define_is_kept():
    r5 = '<medication><concept><coding><code value="1"/></coding></concept></medication><dose>5 mg</dose>'
    assert formats.parse(fhir("MedicationRequest", r5)) == {
        "resourceType": "MedicationRequest",
        "medication": {"concept": {"coding": [{"code": "1"}]}},
        "dose": "5 mg",
    }


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'<!DOCTYPE a [<!ENTITY b "c">]>' + fhir("Patient", '<id value="&b;"/>'), "DOCTYPE"),
        (b"<html><body>Sign in</body></html>", "no FHIR resource"),
        (fhir("Patient", "<id>"), "well-formed"),
        (fhir("Patient", "<a>" * 500), "nested"),
        (fhir("Patient", "<div>" * 500), "nested"),
    ],
    ids=range(5),
)
def test_what_is_no_fhir_xml_is_unreadable(body, cause):
    with pytest.raises(bodies.Unreadable, match=cause):
        formats.parse(body)


@pytest.mark.parametrize(
    ("query", "accept", "content_type", "expected"),
    [
        ("", "*/*", "application/fhir+xml", formats.XML),
        ("", "application/fhir+json", "application/fhir+xml", formats.JSON),
        ("", "application/fhir+json;q=0.9, application/fhir+xml", "", formats.XML),
        ("_format=xml", "application/json", "", formats.XML),
        ("", "", "", formats.JSON),
    ],
)
def test_an_answer_takes_the_form_that_was_asked_for(query, accept, content_type, expected):
    assert formats.response_type(query, accept, content_type) == expected
