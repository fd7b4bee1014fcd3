"""A stored URL keeps only the parameters that FHIR defines. As a script, this writes `search_parameters.txt`."""

import base64
import json
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest

from readback_rules.changes.compare import compare
from readback_rules.fhir import links, urls
from readback_rules.fhir.references import References
from support import parts

TABLE = Path(urls.__file__).with_name("search_parameters.txt")
DEFINITIONS = parts.PARTS / "medplum/node_modules/@medplum/definitions/dist/fhir/r4/search-parameters.json"
SECRETS = [
    "https://b.s3.example/a.pdf?X-Amz-Credential=HUSH%2F1&X-Amz-Security-Token=HUSH&X-Amz-Signature=HUSH",
    "https://a.blob.example/c/a.pdf?sv=2024&sp=r&sig=HUSH%3D",
    "https://storage.example/b/a.pdf?GoogleAccessId=a@b.example&Signature=HUSH",
    "https://cdn.example/a.pdf?Policy=HUSH~_&Signature=HUSH-~_&Key-Pair-Id=HUSH",
    "https://functions.example/api/file?code=HUSH==",
    "https://files.example/a?HUSH0123456789abcdef",
    "https://files.example/a?HUSH0123456789abcdef==",
    "https://ada:HUSH@files.example/a",
    "https://app.example/back#access_token=HUSH&state=1",
    "https://ehr.example/fhir/Task/1;jsessionid=HUSH",
    "Task;jsessionid=HUSH/1?_format=json",
    "Task;jsessionid=HUSH==",
    "Patient?family=O'Brien&zorp=HUSH",
    "Patient?identifier=a|1;jsessionid=HUSH",
    "Patient?general-practitioner.zorp=HUSH",
    "DocumentReference?location=https%3A%2F%2Fcdn.example%2Fa%3Fsig%3DHUSH",
    "?_getpages=HUSH&_count=5",
    "https://ehr.example/fhir/Task?_format=json;sig=HUSH",
    "scan.pdf?zorp=HUSH",
    "files/scan?token=HUSH",
    "download?zorp=HUSH0123456789abcdef",
]
WRITERS = {
    "json": lambda url: json.dumps({"contentType": "a/b", "url": url, "size": 1}),
    "escaped": lambda url: json.dumps([url]).replace("/", r"\/").replace("&", r"\u0026").replace("=", r"\u003d"),
    "all escaped": lambda url: json.dumps([url]).replace("?", r"\u003f"),
    "nested": lambda url: json.dumps(json.dumps({"url": url}).replace("&", r"\u0026")),
    "prose": lambda url: json.dumps(f"See [the scan]({url}), or\n{url}.\nThanks"),
    "narrative": lambda url: json.dumps(f'<div><a href="{url.replace("&", "&amp;")}">scan</a></div>'),
    "xml": lambda url: f'<a><url value="{url.replace("&", "&amp;").replace("|", "&#124;")}"/><b/></a>',
}


def defined():
    names = {entry["resource"]["code"] for entry in json.loads(DEFINITIONS.read_text())["entry"]}
    return textwrap.fill(" ".join(sorted(names)), 120, break_on_hyphens=False) + "\n"


def test_the_table_is_fhirs():
    parts.need(DEFINITIONS.exists(), "Medplum's definitions: run `make parts`")
    assert TABLE.read_text() == defined()


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("url", SECRETS)
def test_a_secret_is_redacted_and_the_body_stays_well_formed(url, form):
    kept = links.redact(WRITERS[form](url).encode())
    (ElementTree.fromstring if form == "xml" else json.loads)(kept)
    assert (b"HUSH" in kept, links.redact(kept)) == (False, kept)


@pytest.mark.parametrize(
    "body",
    [
        b'{"ifNoneExist": "key=HUSH"}',
        b'{"ifNoneExist":"name=Ada \\"Q\\"&zorp=HUSH HUSH"}',
        b'{"url": "Patient?name=Ada Quill&zorp=HUSH"}',
        b"<ifNoneExist value='identifier=1&amp;key=HUSH'/>",
        b'{"url": "https://cdn.example/a?sig=HUSH',
        b"{'url': 'https://cdn.example/a?sig=HUSH'}",
    ],
)
def test_a_secret_is_redacted_from_an_untidy_address(body):
    assert b"HUSH" not in links.redact(body)


@pytest.mark.parametrize("filler", [b"a", b"\\"])
def test_a_very_long_link_is_redacted(filler):
    """A pattern that tries each start within the filler would take hours."""
    assert b"HUSH" not in links.redact(b'{"url":"/a@' + filler * 2_000_000 + b'?sig=HUSH"}')


def test_a_backslash_escapes_nothing_in_xml():
    assert links.redact(b'<a><url value="/a?sig=HUSH\\"/></a>') == b'<a><url value="/a?sig=redacted"/></a>'


def test_a_secret_is_redacted_from_utf_16_and_from_a_wrapped_patch():
    patch = json.dumps([{"op": "add", "path": "/url", "value": SECRETS[1]}])
    assert json.loads(links.redact(patch.encode("utf-16")))[0]["value"].endswith("&sig=redacted")
    binary = {"contentType": "application/json-patch+json", "data": base64.b64encode(patch.encode()).decode()}
    kept = json.loads(links.redact(json.dumps(binary).encode()))
    assert json.loads(base64.b64decode(kept["data"]))[0]["value"].endswith("&sig=redacted")


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize(
    "text",
    [
        "Patient?identifier=http://example.org/mrn|1&birthdate=eq1970-01-01&_count=1",
        "https://ehr.example/fhir/Observation?subject:Patient.identifier=a%7C1&code:not=1,2",
        "Patient?_has:Observation:patient:code=1&_format=application/fhir+json;fhirVersion=4.0",
        "http://snomed.info/sct?fhir_vs=isa/1",
        "text/plain;charset=utf-8",
        "K=4.1;Na=140 mg/dL;Cl=100",
        "ada@example.org",
        "#med1",
    ],
)
def test_fhir_parameters_and_other_text_are_kept(text, form):
    body = WRITERS[form](text).encode()
    assert links.redact(body) is body


@pytest.mark.parametrize(
    "text", ["?sepsis,lactate=4.1", "warfarin 5mg/day?INR=2.5", "Pain?Score=7", "N/V?ondansetron-4mg-IV-q8h"]
)
def test_a_clinicians_shorthand_stays(text):
    body = json.dumps({"note": [{"text": text}]}).encode()
    assert links.redact(body) is body


@pytest.mark.parametrize("url", SECRETS)
def test_a_redacted_link_is_no_difference_and_another_address_is(url):
    def note(link):
        return {"resourceType": "Media", "content": {"url": link}, "note": [{"text": f"See {link} today"}]}

    kept = json.loads(links.redact(json.dumps(note(url)).encode()))
    assert compare(kept, note(url), References()) == compare(note(url), kept, References()) == []
    assert len(compare(kept, note("https://other.example/b?sig=1"), References())) == 2


@pytest.mark.parametrize("url", [*SECRETS, "http://example.org/fhir/CodeSystem/a?version=2|1.0"])
def test_a_redacted_link_is_no_difference_in_any_element(url):
    concept = {"coding": [{"system": url, "code": "1"}, {"system": "urn:a", "code": url}]}
    sent = {
        "resourceType": "MedicationRequest",
        "meta": {"profile": [url], "source": url, "tag": concept["coding"]},
        "text": {"div": f'<div><a href="{url}">{url}</a>, then 5 mg</div>'},
        "extension": [{"url": url, "valueCanonical": url}, {"url": "urn:a", "valueString": url}],
        "identifier": [{"system": url, "value": "1"}, {"system": "urn:a", "value": url}],
        "instantiatesCanonical": [url, "urn:a"],
        "medicationCodeableConcept": concept,
        "reasonReference": [{"reference": url, "display": url}],
        "dosageInstruction": [
            {"text": url, "route": concept, "doseAndRate": [{"doseQuantity": {"value": 1, "system": url, "code": "x"}}]}
        ],
    }
    kept = json.loads(links.redact(json.dumps(sent).encode()))
    assert compare(kept, sent, References()) == compare(sent, kept, References()) == []


if __name__ == "__main__":
    TABLE.write_text(defined())
