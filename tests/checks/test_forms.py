"""A write is verified alike in whichever form it is sent."""

import gzip
import json

import pytest
from aiohttp import web

from readback_rules.fhir import bodies, formats, xml
from support.fhir import DOSE, bundle, dose, entry, lab, order
from support.product import TIMEOUT, readback

AS_XML = {"Content-Type": formats.XML, "Accept": formats.XML}
FORMS = {
    "xml": (xml.write, AS_XML),
    "gzip": (lambda resource: gzip.compress(bodies.dump(resource)), {"Content-Encoding": "gzip"}),
    "gzipped xml": (lambda resource: gzip.compress(xml.write(resource)), AS_XML | {"Content-Encoding": "gzip"}),
    "byte order mark": (lambda resource: json.dumps(resource).encode("utf-8-sig"), {}),
    "utf-16": (lambda resource: json.dumps(resource).encode("utf-16"), {}),
    "large": (lambda resource: bodies.dump(resource | {"implicitRules": "x" * 2**20}), {}),
}


def tenfold(resource):
    if "dosageInstruction" in resource:
        dose(resource)["value"] = 50


@pytest.mark.parametrize("form", FORMS)
async def test_each_form_gets_the_verdicts_of_json(proxy, ehr, form):
    written, headers = FORMS[form]
    await proxy.fhir("POST MedicationRequest", written(order(1)), headers)
    await proxy.fhir("POST MedicationRequest", written(order(2)), headers | {"X-Sandbox-Fault": "lose"})
    ehr.store.edit = tenfold
    await proxy.fhir("POST", written(bundle("transaction", entry(lab()), entry(order(3)))), headers)
    writes = await proxy.writes()
    assert [write["verdict"] for write in writes] == ["confirmed", "not_stored", "confirmed", "altered"]
    assert [(one["path"], one["sent"], one["stored"]) for one in writes[3]["differences"]] == [(DOSE, 3, 50)]


async def test_a_huge_body_is_chained_like_any_other(proxy, folder):
    await proxy.fhir("POST MedicationRequest", order(implicitRules="x" * 2**21))
    assert await proxy.verdicts() == ["confirmed"]
    assert (await readback("ledger", "verify", "--data-dir", folder, "--json")).json["intact"]


async def test_a_server_that_speaks_only_xml_is_read(proxy, ehr):
    ehr.on_read = lambda request: web.Response(body=xml.write(ehr.orders()[0]), content_type=formats.XML)
    await proxy.fhir("POST MedicationRequest", order())
    assert await proxy.verdicts() == ["confirmed"]


async def test_enforce_corrects_an_xml_client_in_xml(start, ehr):
    proxy, ehr.store.edit = await start(ehr.base, mode="enforce", hold=TIMEOUT), tenfold
    altered = await proxy.fhir("POST MedicationRequest", xml.write(order()), AS_XML)
    lost = await proxy.fhir("POST ServiceRequest", xml.write(lab()), AS_XML | {"X-Sandbox-Fault": "lose"})
    assert (altered.status, altered.headers["Content-Type"], xml.read(altered.body)) == (
        201,
        formats.XML,
        *ehr.orders(),
    )
    assert (lost.status, xml.read(lost.body)["resourceType"]) == (424, "OperationOutcome")


@pytest.mark.parametrize(
    ("body", "headers", "cause"),
    [
        (gzip.compress(bytes(bodies.MAX_DECOMPRESSED + 1), 1), {"Content-Encoding": "gzip"}, "once decompressed"),
        (b"[" + b"{}," * bodies.MAX_VALUES + b"0]", {}, "values"),
        (b"[" * 200 + b"]" * 200, {}, "nested too deeply"),
    ],
    ids=["decompressed", "values", "levels"],
)
async def test_a_body_beyond_a_limit_is_sent_as_it_is_and_is_unverifiable(start, wire, body, headers, cause):
    async def reply(writer):
        is_write = wire.received[-1][0].startswith(b"POST")
        stored = b"" if is_write else b"[" * 200 + b"]" * 200
        head = b"HTTP/1.1 %d OK\r\nLocation: MedicationRequest/1\r\nContent-Length: %d\r\n\r\n"
        writer.write(head % (201 if is_write else 200, len(stored)) + stored)

    wire.reply, proxy = reply, await start(wire.base)
    assert (await proxy.fhir("POST MedicationRequest", body, headers)).status == 201
    [write] = await proxy.writes()
    assert (write["verdict"], wire.sent("POST")[0][1]) == ("unverifiable", body)
    assert (cause in write["reason"], write["reason"].startswith("the request's body")) == (True, True)
    assert [finding["layer"] for finding in await proxy.findings()] == ["proxy"]
