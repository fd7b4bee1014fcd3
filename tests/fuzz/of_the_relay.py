"""Responses and pages as they stream by, and headers."""

from types import SimpleNamespace

from multidict import CIMultiDict, CIMultiDictProxy

from fuzz.of_fhir import BASE, STORED
from fuzz.targets import in_pieces, json_in, same_json, target
from readback_proxy.base.header_text import storable
from readback_proxy.credentials.credential import Credential
from readback_proxy.credentials.scrubbing import without_credentials
from readback_proxy.net import headers, run_names
from readback_proxy.net.links import Links
from readback_proxy.net.paging_links import JsonPage, XmlPage
from readback_proxy.net.patients_in_url import patients_of
from readback_proxy.net.upstream_connection import Connection, Response
from readback_rules.fhir import urls, xml
from readback_rules.fhir.values import http_date
from readback_rules.labels import Agents
from readback_rules.verdicts.schedule import retry_after

LINKS = Links(BASE, "http://proxy/_run/7", ["MedicationRequest"])
NEXT = [{"relation": "next", "url": "https://ehr.example/fhir/MedicationRequest?a=1&page=2"}]
ENTRIES = [{"link": NEXT, "resource": {"resourceType": "Basic", "code": {"text": 'a \\"link": ['}}}]
PAGES = [
    {"resourceType": "Bundle", "link": NEXT, "entry": [{"resource": STORED}]},
    {"resourceType": "Bundle", "entry": ENTRIES, "link": NEXT},
]


def _streamed(page, data):
    return b"".join(map(page.feed, in_pieces(data))) + page.feed(b"", last=True)


@target(*PAGES)
def json_page(data):
    whole, streamed = JsonPage(LINKS).feed(data, last=True), _streamed(JsonPage(LINKS), data)
    assert whole == data or b"http://proxy/_run/7" in whole
    if isinstance(before := json_in(data), dict):
        assert streamed == whole
        assert same_json(json_in(whole) | {"link": None}, before | {"link": None})


@target(*map(xml.write, PAGES))
def xml_page(data):
    for rewritten in (XmlPage(LINKS).feed(data, last=True), _streamed(XmlPage(LINKS), data)):
        assert rewritten == data or b"http://proxy/_run/7" in rewritten
        assert rewritten.count(b"<") == data.count(b"<")


@target(
    "/_run/a%20b/_agent/ward/_task/1/fhir/Patient/1/Observation?patient=Patient/1,2&access_token=abc\n"
    "Authorization: Bearer 0123456789abcdefghij\nCookie: a=b; c=d\nConnection: close, X-A\nX-A: Müller",
    "/fhir?subject=1\nbaggage: a=b;c, readback.run=r%C3%A9, readback.agent_version=1\nX-Readback-Agent: ward\n"
    f"traceparent: 00-{'a' * 32}-{'b' * 16}-01\nRetry-After: Fri, 15 Jan 2027 08:00:00 GMT",
    '/\nLocation: https://ehr.example/fhir/MedicationRequest/1\nRetry-After: 12\nX-Api-Key: {\\"token\\": \\"abc\\"}',
)
def head(data):
    asked, *lines = data.decode(errors="surrogateescape").split("\n")
    fields = (line.partition(": ") for line in lines[:256])
    given = CIMultiDictProxy(CIMultiDict((name, value) for name, _, value in fields if name.isascii()))
    prefix, rest = run_names.split_prefix(asked)
    assert rest.startswith("/")
    assert asked.startswith(prefix)
    for name in filter(None, run_names.names_of(given, prefix, Agents())[:4]):
        assert len(name.encode().decode()) <= 256
    assert not {"connection", "host"} & {name.lower() for name in headers.for_upstream(given)}
    LINKS.rewrite_headers(headers.for_agent(given), 201)
    path, _, query = storable(rest).partition("?")
    patients_of(BASE.route(path) or [], urls.redact_condition(query))
    Credential.of_caller(headers.for_upstream(given), rest).scrubbed(without_credentials(data))
    for value in given.values():
        http_date(value)
        assert 0 <= retry_after(value, 0) <= 60


def _received(pieces):
    transport = SimpleNamespace(pause_reading=lambda: None, is_closing=lambda: True)
    (connection := Connection(None, lambda lost: None)).connection_made(transport)
    response = Response(connection, True, 0, 0)
    for piece in pieces:
        connection.data_received(piece)
    connection.connection_lost(None)
    if not response.has_arrived:
        return None
    try:
        response.read(2**30).send(None)
    except StopIteration as end:
        return response.status, response.headers, end.value


@target(
    "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 201 Created\r\nLocation: /fhir/Basic/1\r\nContent-Length: 2\r\n\r\n{}",
    "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1;a=b\r\n{\r\n1 \r\n}\r\n0\r\nX-Trailer: 1\r\n\r\n",
    "HTTP/1.0 500 Müller\nConnection: close\nX-Folded: a\n b\n\nIt failed.",
)
def response(data):
    if (whole := _received([data])) and (streamed := _received(in_pieces(data))):
        assert whole[::2] == streamed[::2]
        assert whole[0] >= 200
