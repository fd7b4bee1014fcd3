"""No credential in a URL reaches the ledger, and checks stay right without it."""

import gzip
import json
import threading

import pytest
from aiohttp import web
from yarl import URL

from readback_proxy.base.offload import LARGE
from readback_proxy.sandbox.server import Sandbox
from readback_rules.fhir import formats, links
from support.fhir import PATIENT, bundle, entry, numbered, order
from support.product import in_process, readback, until
from support.servers import outcome
from support.talk import Talk

SECRET = "HUSH0123456789"
SIGNED = f"https://files.example/scan.pdf?sv=2024&sig={SECRET}"


def note(url=SIGNED, **changes):
    fields = {"status": "current", "subject": {"reference": PATIENT}, "content": [{"attachment": {"url": url}}]}
    return {"resourceType": "DocumentReference", **fields} | changes


@pytest.mark.parametrize("name", ["?key", "?sig", "?accessToken", "?code", "?zorp", "?_zorp", ";jsessionid"])
async def test_a_credential_in_the_target_is_sent_on_and_repeated_and_not_kept(proxy, ehr, name):
    def check_credential(request):
        return None if f"{name[1:]}={SECRET}" in request.raw_path else outcome(401)

    ehr.on_read = ehr.on_write = check_credential
    assert (await proxy.fhir(f"POST MedicationRequest{name}={SECRET}", order())).status == 201
    assert await proxy.verdicts() == ["confirmed"]
    ehr.on_write = lambda request: web.Response(status=401, text=f"{SECRET} has expired")
    await proxy.fhir(f"POST MedicationRequest{name}={SECRET}", order(2)), await proxy.idle()
    assert b"HUSH" not in proxy.bytes_on_disk()


async def test_a_parameter_that_is_no_credential_is_not_added_to_reads(proxy, ehr):
    await proxy.fhir("POST MedicationRequest?notify=false", order())
    assert (await proxy.verdicts(), [read for read in ehr.reads if "notify" in read]) == (["confirmed"], [])


async def test_no_link_in_a_request_an_answer_or_a_finding_is_kept_or_exported(proxy, ehr, folder):
    def sign_location(response):
        response.headers["Content-Location"] = f"{ehr.base}/DocumentReference/1?zorp={SECRET}"

    ehr.seed(note(id="old"))
    ehr.on_answer = sign_location
    await proxy.fhir("PUT DocumentReference/old", note(id="old", status="superseded"))
    await proxy.fhir("POST DocumentReference", note(), {"If-None-Exist": f"identifier=1&key={SECRET}"})
    await proxy.fhir("POST DocumentReference", formats.serialise(note(), formats.XML), {"Content-Type": formats.XML})
    await proxy.fhir("POST DocumentReference", gzip.compress(json.dumps(note()).encode()), {"Content-Encoding": "gzip"})
    created = entry(note(), url=f"DocumentReference?zorp={SECRET}", ifNoneExist=f"identifier=2&zorp={SECRET}")
    await proxy.fhir("POST", bundle("batch", created | {"fullUrl": f"{ehr.base}/DocumentReference/9?k={SECRET}"}))
    await proxy.idle()
    ehr.store.edit = lambda stored: stored["content"][0]["attachment"].update(url=SIGNED.replace("scan", "other"))
    await proxy.fhir("POST DocumentReference", note())
    assert (await proxy.verdicts())[-1] == "altered"
    assert {one["content"][0]["attachment"]["url"][-14:] for one in ehr.orders("DocumentReference")} == {SECRET}
    shown = str([await proxy.writes(), await proxy.findings()])
    bodies = [
        gzip.decompress(body) if body[:2] == b"\x1f\x8b" else body for _, body in proxy.sidecar.services.reader.blobs()
    ]
    assert "other.pdf?sv=redacted&sig=redacted" in shown
    assert b"HUSH" not in b"".join([*bodies, proxy.bytes_on_disk(), shown.encode()])


async def test_the_links_of_a_large_request_and_its_answer_are_cut_off_the_event_loop(proxy, monkeypatch):
    cut, on_the_loop = links.redact, []

    def watched(body, *spared):
        if len(body) >= LARGE:
            on_the_loop.append(threading.current_thread() is threading.main_thread())
        return cut(body, *spared)

    monkeypatch.setattr(links, "redact", watched)
    notes = [note(content=[{"attachment": {"url": f"{SIGNED}{n}"}} for n in range(100)]) for _ in range(10)]
    await proxy.fhir("POST", bundle("batch", *map(entry, notes)), {"Prefer": "return=representation"})
    await proxy.idle()
    assert (on_the_loop, b"HUSH" in proxy.bytes_on_disk()) == ([False, False], False)


def with_a_custom_parameter(ehr):
    """The server finds an order by `ward-number`, and its answer to a write does not name the order."""

    async def translate(request):
        if "ward-number" not in request.query:
            return None
        url = URL(request.path).with_query(identifier=request.query["ward-number"])
        return await Sandbox.handle(ehr, request.clone(rel_url=url))

    ehr.on_read = translate
    ehr.on_write = lambda request: web.Response(status=200)


async def test_a_custom_condition_is_judged_from_memory_also_in_a_recheck(proxy, ehr):
    with_a_custom_parameter(ehr)
    translate, ehr.on_read = ehr.on_read, lambda request: outcome(403)
    ehr.seed(order(id="a", **numbered("w7")))
    await proxy.fhir("PUT MedicationRequest?ward-number=w7", order(**numbered("w7")))
    [write] = await proxy.writes()
    ehr.on_read = translate
    await proxy.api(f"writes/{write['id']}/recheck", {})
    assert (write["verdict"], await proxy.verdicts()) == ("unverifiable", ["confirmed"])
    assert b"ward-number=redacted" in proxy.bytes_on_disk()


@pytest.mark.parametrize(
    ("request_line", "body", "verdict"),
    [
        ("PUT MedicationRequest?ward-number=w7", order(**numbered("w7")), "unverifiable"),
        ("PUT DocumentReference/old", note(id="old"), "confirmed"),
    ],
)
async def test_after_a_restart_what_was_cut_raises_no_page(ehr, folder, request_line, body, verdict):
    with_a_custom_parameter(ehr)
    translate, ehr.on_read = ehr.on_read, lambda request: outcome(503)
    ehr.seed(order(id="a", **numbered("w7")), note(id="old"))
    async with in_process(ehr.base, folder, settle=3600) as proxy:
        await proxy.fhir(request_line, body)
        await until(lambda: len(ehr.reads) > 1)
    ehr.on_read = translate
    async with in_process(ehr.base, folder) as proxy:
        assert await proxy.verdicts() == [verdict]
        assert [alarm for alarm in await proxy.alarms() if "critical" in alarm] == []
    assert [read for read in ehr.reads if "redacted" in read] == []
    assert (await readback("ledger", "verify", "--data-dir", folder)).code == 0


async def test_a_signed_link_in_a_tool_result_is_not_kept(tapped, model):
    await Talk(tapped, model).order(order(), told=f"Saved. See {SIGNED}")
    await tapped.idle()
    assert (b"scan.pdf" in tapped.bytes_on_disk(), b"HUSH" in tapped.bytes_on_disk()) == (True, False)
