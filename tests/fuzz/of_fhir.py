"""Addresses, bodies, requests and answers, patches and searches."""

import contextlib
import copy
import gzip
from urllib.parse import parse_qsl

from fuzz.targets import as_bytes, json_in, target
from readback_rules.changes import patches, words
from readback_rules.changes.fhirpath_patch import Inapplicable
from readback_rules.events import AnswerDetail, Answered
from readback_rules.fhir import addresses, formats, searching, xml
from readback_rules.fhir.answers import read_answers
from readback_rules.fhir.bodies import Unreadable, dump
from readback_rules.fhir.writes import is_sign_in, read_intent
from support.fhir import STOP, STOP_BY_PATH, bundle, entry, numbered, order, path_patch

BASE = addresses.Base("https://ehr.example/fhir", ("http://inner:8080/r4",))
STORED = order(
    id="1",
    meta={"versionId": "1", "lastUpdated": "2027-01-15T08:00:00.100Z"},
    authoredOn="2027-01-15T09:00:00+01:00",
    extension=[{"url": "urn:example:why", "valueString": "it is needed"}],
    text={"status": "generated", "div": '<div xmlns="http://www.w3.org/1999/xhtml"><p class="a">5 &lt; 6</p></div>'},
    **numbered(),
)
BATCH = bundle(
    "transaction",
    entry(order()),
    entry(order(id="1"), "PUT", "MedicationRequest?identifier=a|b"),
    entry(STOP_BY_PATH, "PATCH", "MedicationRequest/1"),
    entry(bundle("batch", entry(order())), "POST", "/"),
)
CREATED = {"response": {"status": "201 Created", "location": "MedicationRequest/1/_history/1", "etag": 'W/"1"'}}
ANSWER = bundle("transaction-response", *[CREATED] * 3, {"resource": bundle("batch-response", CREATED)})


@target(
    "https://EHR.example:443/fhir/MedicationRequest/1/_history/2?_format=json#a",
    "http://inner:8080/r4/Patient?_page=2",
    "/fhir/a/../%4DedicationRequest;v=1//./1",
)
def address(data):
    url = data.decode("latin-1")
    if found := addresses.parse_address(url):
        assert found.resource_type in url
    assert not {"", ".", ".."} & set(addresses.segments(url))
    BASE.route(url)
    BASE.page_target(url, ["Patient"])
    if addresses.split_origin(url)[0] not in ("", BASE.origin, "http://inner:8080"):
        assert BASE.target(url) is None  # a read never leaves the upstream


@target(xml.write(STORED), xml.write(BATCH), xml.write(STOP_BY_PATH), xml.write(STORED).decode().encode("utf-16"))
def xml_body(data):
    with contextlib.suppress(Unreadable):
        resource = xml.read(data)
        assert isinstance(resource["resourceType"], str)
        dump(resource)


@target(STORED, BATCH)
def xml_answer(data):
    if isinstance(resource := json_in(data), dict):
        try:
            xml.read(xml.write(resource))
        except Unreadable as problem:
            assert "well-formed" not in str(problem)  # noqa: PT017


def _message(head, body=b""):
    return f"{head}\n\n".encode() + as_bytes(body)


def _parts(data):
    head, _, body = data.partition(b"\n\n")
    first, *lines = head.decode("latin-1").split("\n")
    return first, dict(line.partition(": ")[::2] for line in lines), body


@target(
    _message("POST MedicationRequest\nif-none-exist: identifier=a|b\nprefer: respond-async", order()),
    _message("PUT MedicationRequest/1\ncontent-encoding: gzip", gzip.compress(dump(STORED), mtime=0)),
    _message("PUT MedicationRequest?_id=1\ncontent-type: application/fhir+xml; charset=utf-8", xml.write(STORED)),
    _message("PATCH MedicationRequest/1\ncontent-type: application/json-patch+json; charset=latin-1", STOP),
    _message("DELETE Patient/1/MedicationRequest?status=active"),
    _message("POST $graphql", {"query": "mutation { MedicationRequestCreate(res: {}) { id } }"}),
    _message("POST ", BATCH),
)
def request(data):
    first, headers, body = _parts(data)
    method, _, asked = first.partition(" ")
    route, query = addresses.segments(asked.partition("?")[0]), asked.partition("?")[2]
    is_sign_in(route, body)
    intent = read_intent(method, route, query, headers, body, BASE)
    answered = Answered(subject="x", status=200, handed=200, detail=AnswerDetail(), body=dump(ANSWER))
    assert not intent.writes or len(read_answers(intent, answered)) == len(intent.writes)
    assert all(isinstance(words.describe_write(write), str) for write in intent.writes)


_INTENTS = [
    read_intent("POST", route, "", {}, dump(sent), BASE)
    for route, sent in (([], BATCH), (["MedicationRequest"], order()))
]


@target(
    _message('201\nlocation: https://ehr.example/fhir/MedicationRequest/1/_history/1\netag: W/"1"', STORED),
    _message("202\ncontent-location: /fhir/job/1\ndate: Fri, 15 Jan 2027 08:00:00 GMT"),
    _message("422", {"resourceType": "OperationOutcome", "issue": [{"severity": "error", "diagnostics": "No."}]}),
    _message("200", ANSWER),
    _message("200\ncontent-type: application/fhir+xml", xml.write(ANSWER)),
)
def answer(data):
    first, headers, body = _parts(data)
    status = int(first) if first.isascii() and first.isdigit() and len(first) == 3 else 200
    answered = Answered(subject="x", status=status, handed=status, detail=AnswerDetail(headers=headers), body=body)
    for intent in _INTENTS:
        found = read_answers(intent, answered)
        assert len(found) == len(intent.writes)
        assert status < 300 or all(one.told != "success" for one in found)


_STEPS = (
    ("delete", "MedicationRequest.identifier.where(system = 'urn:example:order' and value='n1')", {}),
    ("replace", "dosageInstruction[0].doseAndRate.first().dose.ofType(Quantity)", {"value": {"valueQuantity": {}}}),
    ("add", "MedicationRequest", {"name": {"valueString": "note"}, "value": {"part": [{"name": "a", "valueId": "b"}]}}),
    ("insert", "identifier", {"index": {"valueInteger": 0}, "value": {"valueIdentifier": {"value": "2"}}}),
    ("move", "identifier", {"source": {"valueInteger": 0}, "destination": {"valueInteger": 0}}),
    ("replace", "extension('urn:example:why').last().value", {"value": {"valueString": "b"}}),
)


@target(
    [*STOP, {"op": "copy", "from": "/dosageInstruction/0", "path": "/dosageInstruction/-"}],
    [{"op": "test", "path": "/id", "value": "1"}, {"op": "remove", "path": "/identifier/0"}],
    [{"op": "add", "path": "/identifier/0", "value": {"value": "2"}}, {"op": "move", "from": "/id", "path": "/a~1b"}],
    {"status": None, "subject": {"display": "Ada"}},
    *map(path_patch, _STEPS),
)
def patch(data):
    if isinstance(content := json_in(data), list | dict):
        stored = copy.deepcopy(STORED)
        patches.changes(content)
        with contextlib.suppress(Inapplicable):
            assert isinstance(patches.apply(content, stored, stored), dict)
        with contextlib.suppress(Inapplicable):
            assert isinstance(patches.reapply(content, stored), dict)
        assert stored == STORED


@target(
    _message("patient=Patient/1&status:not=active,stopped&identifier=urn:example:order|n1&_sort=-authoredon", STORED),
    _message("_lastUpdated=ge2027-01-15T08:00:00Z&authoredon=lt2027-02&code:text=war&name=Ada&_format=xml", STORED),
    _message("subject:Patient.name=a\\,b&encounter:missing=true&date=2027", STORED),
)  # fmt: skip
def search(data):
    query, _, body = _parts(data)
    formats.response_type(query, query, "")
    if isinstance(resource := json_in(body), dict):
        for parameter in parse_qsl(query)[:20]:
            with contextlib.suppress(searching.UnsupportedParameter):
                assert searching.matches(resource, [parameter]) in (True, False)
            with contextlib.suppress(searching.UnsupportedParameter):
                assert len(searching.sort([resource, STORED], [parameter])) == 2
