"""The webhook, AuditEvents and files: an outage delays events, and loses none."""

import base64
import csv
import io
import json
import stat
import urllib.request

import pytest
from aiohttp import web
from fhirclient.models.auditevent import AuditEvent
from standardwebhooks import Webhook

from readback_exporters import files
from readback_proxy.app import sidecar_services
from readback_proxy.base.errors import Problem
from readback_proxy.ledger.storage import export_cursor
from readback_proxy.ledger.storage.store import Store
from support import parts
from support.fhir import PATIENT, STOP, order
from support.product import in_process, readback, until
from support.servers import ehr_server, outcome, serving

CREATE, LOSE = "POST MedicationRequest", {"X-Sandbox-Fault": "lose"}
SECRET = "whsec_" + base64.b64encode(b"an invented secret of 32 bytes..").decode()


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(export_cursor, "MAX_PAUSE", 0.3)


@pytest.fixture
async def hook(tmp_path):
    class Hook:
        is_down, refuses = False, "nothing at all"

    async def handle(request):
        if Hook.is_down:
            return web.Response(status=503)
        body = await request.read()
        if Hook.refuses.encode() in body:
            return web.Response(status=400)
        Hook.got.append(Webhook(SECRET).verify(body, dict(request.headers)) | {"id": request.headers["webhook-id"]})
        return web.Response(status=204)

    (tmp_path / "secret").write_text(SECRET)
    async with serving(handle) as origin:
        Hook.got, Hook.settings = [], {"webhook_url": f"{origin}/hook", "webhook_secret_file": tmp_path / "secret"}
        yield Hook


async def test_a_webhook_is_signed_and_holds_no_patient_data(start, ehr, hook):
    proxy = await start(ehr.base, **hook.settings, console_url="https://readback.example.org/")
    await proxy.fhir(CREATE, order(), LOSE | {"X-Readback-Run": PATIENT})
    [finding] = await proxy.findings()
    await proxy.api(f"findings/{finding['id']}/resolve", {"by": "ada-quill", "reason": "warfarin"})
    await until(lambda: len(hook.got) == 2)
    assert [(post["type"], post["data"]["finding"]) for post in hook.got] == [
        (f"finding.{step}", finding["id"]) for step in ("raised", "reviewed")
    ]
    assert (hook.got[0]["data"]["kind"], hook.got[1]["data"]["state"]) == ("not_stored", "resolved")
    assert hook.got[0]["data"]["url"] == f"https://readback.example.org/findings/{finding['id']}"
    assert [word for word in ("ada-quill", "warfarin") if word in str(hook.got)] == []


async def test_a_webhook_pages_once_while_the_ledger_cannot_be_written(start, ehr, hook, monkeypatch):
    def full(store, batch):
        raise OSError("the disk is full")

    proxy = await start(ehr.base, **hook.settings)
    with monkeypatch.context() as patch:
        patch.setattr(Store, "commit", full)
        await proxy.fhir(CREATE, order(), LOSE)
        await until(lambda: hook.got)
    [finding] = await proxy.findings()
    await proxy.api(f"findings/{finding['id']}/resolve", {"by": "a", "reason": "b"})
    await until(lambda: len(hook.got) > 1)
    assert [post["type"] for post in hook.got] == ["finding.raised", "finding.reviewed"]


async def test_an_outage_and_a_restart_lose_no_event_repeat_none_and_hold_up_no_other_exporter(
    ehr, folder, hook, tmp_path, monkeypatch
):
    async def is_delayed():
        return await proxy.metric("export_delay_seconds", exporter="webhook") and await proxy.metric(
            "export_failures_total"
        )

    monkeypatch.setattr(sidecar_services, "EXPORT_TIMEOUT", 0)
    settings = hook.settings | {"jsonl_file": tmp_path / "out.jsonl"}
    async with in_process(ehr.base, folder, **settings) as proxy:
        await proxy.fhir(CREATE, order(1), LOSE)
        await until(lambda: hook.got and not proxy.sidecar.services.export_cursors[0].delay)
        hook.is_down = True
        for mg in (2, 3):
            await proxy.fhir(CREATE, order(mg), LOSE)
        await until(is_delayed)
        await until(lambda: settings["jsonl_file"].read_text().count('"raised"') == 3)
        findings = await proxy.findings()
        assert (await proxy.sidecar.services.maintenance.prune(float(2**33)))["held_back"] > 0
    hook.is_down = False
    async with in_process(ehr.base, folder, **settings):
        await until(lambda: len(hook.got) >= 3)
    assert [post["data"]["finding"] for post in hook.got] == [finding["id"] for finding in findings]


async def test_a_refused_update_holds_up_no_page(start, ehr, hook):
    proxy, hook.refuses = await start(ehr.base, **hook.settings), "finding.reviewed"
    drill = (await proxy.api("drill", {})).json
    await proxy.api(f"findings/{drill['id']}/acknowledge", {"by": "a", "reason": "b"})
    await proxy.fhir(CREATE, order(), LOSE)
    await until(lambda: len(hook.got) == 2)
    assert await proxy.metric("acknowledged_findings") == 0


async def test_a_stop_tries_again_without_waiting_out_a_pause(ehr, folder, hook, monkeypatch):
    monkeypatch.setattr(export_cursor, "BACKOFF", 10**5)
    monkeypatch.setattr(export_cursor, "MAX_PAUSE", 3600)
    monkeypatch.setattr(sidecar_services, "EXPORT_TIMEOUT", 60)
    hook.is_down = True
    async with in_process(ehr.base, folder, **hook.settings) as proxy:
        await proxy.api("drill", {})
        await until(lambda: proxy.metric("export_failures_total"))
        hook.is_down = False
    assert len(hook.got) == 1


async def test_retention_waits_for_an_exporter(start, ehr, hook):
    hook.is_down = True
    proxy = await start(ehr.base, **hook.settings)
    await proxy.fhir(CREATE, order(), LOSE)
    await proxy.api(f"findings/{(await proxy.findings())[0]['id']}/resolve", {"by": "a", "reason": "b"})
    await proxy.metrics()
    await proxy.sidecar.services.maintenance.prune(float(2**33))
    hook.is_down = False
    await until(lambda: len(hook.got) == 2)


async def orders_of_each_kind(proxy, ehr):
    ehr.seed(order(id="o1"))
    for request, body, headers in (
        (CREATE, order(1), {}),
        ("PATCH MedicationRequest/o1", STOP, {}),
        ("DELETE MedicationRequest/o1", None, {}),
        (CREATE, order(2), LOSE),
        ("POST Patient/1/$apply", {}, {}),
    ):
        await proxy.fhir(request, body, headers)
        await proxy.idle()


async def test_auditevents_are_valid_r4_and_claim_a_profile_only_for_what_is_stored(ehr, folder, tmp_path):
    async with in_process(ehr.base, folder, audit_file=tmp_path / "audit.ndjson", agent="ward") as proxy:
        await orders_of_each_kind(proxy, ehr)
    text = (tmp_path / "audit.ndjson").read_text()
    events = [AuditEvent(json.loads(line), strict=True) for line in text.splitlines()]
    profiles = [event.meta and event.meta.profile[0].rpartition(".")[2] for event in events]
    assert profiles == ["PatientCreate", "PatientUpdate", "PatientDelete", None, None]
    assert [(event.action, event.outcome) for event in events] == [
        ("C", "0"),
        ("U", "0"),
        ("D", "0"),
        ("C", "8"),
        ("E", "4"),
    ]
    assert [entity.what.reference for entity in events[1].entity[:2]] == [
        f"{ehr.base}/{key}" for key in (PATIENT, "MedicationRequest/o1")
    ]
    assert [agent.type.coding[0].code for event in events[1:3] for agent in event.agent] == [
        "110153",
        "110152",
        "110150",
        "custodian",
    ]
    assert "warfarin" not in text
    assert (
        await readback("export", "--format", "auditevent", "--upstream", ehr.base, "--data-dir", folder)
    ).out == text


@pytest.mark.parametrize("server", [parts.sekmet, parts.medplum])
async def test_a_real_server_takes_the_auditevents(ehr, folder, tmp_path, server):
    with server(tmp_path) as base:
        async with in_process(ehr.base, folder, audit_url=base) as proxy:
            await orders_of_each_kind(proxy, ehr)
            await until(
                lambda: proxy.sidecar.services.export_cursors[0].saved == proxy.sidecar.services.ledger.committed
            )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"{base}/AuditEvent?_count=100"
        ) as answer:
            held = [entry["resource"].get("outcomeDesc") for entry in json.load(answer)["entry"]]
    assert (held.count("confirmed"), held.count("not_stored")) == (3, 1)


async def test_of_a_batch_that_failed_in_part_only_the_rest_goes_again(ehr, folder, tmp_path):
    def refuse_the_last(response):
        audit.on_answer, answer = None, json.loads(response.body)
        audit.store.undo(audit.store.mark() - 1)
        answer["entry"][-1] = {"response": {"status": "500"}}
        return web.json_response(answer)

    (tmp_path / "token").write_text("t0ken")
    async with (
        ehr_server() as audit,
        in_process(ehr.base, folder, audit_url=audit.base, audit_token_file=tmp_path / "token") as proxy,
    ):
        audit.on_write, audit.on_answer = lambda request: outcome(503), refuse_the_last
        await orders_of_each_kind(proxy, ehr)
        audit.on_write = None
        await until(lambda: proxy.sidecar.services.export_cursors[0].saved == proxy.sidecar.services.ledger.committed)
        assert (len(audit.orders("AuditEvent")), audit.writes[0].headers["Authorization"]) == (5, "Bearer t0ken")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " \t=1", "a;=1", 'a,"=1', "a\n=1", "\uff1d1"])
async def test_a_cell_is_never_a_formula(ehr, folder, tmp_path, text):
    async with in_process(ehr.base, folder, csv_file=tmp_path / "out.csv", jsonl_file=tmp_path / "out.jsonl") as proxy:
        await proxy.fhir(CREATE, order(medicationCodeableConcept={"text": text}), LOSE)
        await proxy.api(f"findings/{(await proxy.findings())[0]['id']}/resolve", {"by": text, "reason": "café"})
    content = (tmp_path / "out.csv").read_bytes().decode("utf-8-sig")
    for separator in ",;\t":
        cells = [cell.strip() for row in csv.reader(io.StringIO(content), delimiter=separator) for cell in row]
        assert [cell for cell in cells if cell[:1] and cell[0] in "=+-@\uff1d"] == []
    rows = list(csv.DictReader(io.StringIO(content)))
    assert ([row["event"] for row in rows], rows[1]["patient"], rows[3]["reason"]) == (
        ["judged", "raised", "ordered", "reviewed"],
        PATIENT,
        "café",
    )
    assert json.loads((tmp_path / "out.jsonl").read_text().splitlines()[3])["by"] == text.strip()
    assert stat.S_IMODE((tmp_path / "out.csv").stat().st_mode) == 0o600


async def test_a_file_can_be_moved_away_and_export_gives_the_same_rows(start, ehr, folder, tmp_path):
    file, parts_of_it = tmp_path / "out.csv", []
    proxy = await start(ehr.base, csv_file=file)
    for mg in (1, 2):
        await proxy.fhir(CREATE, order(mg))
        parts_of_it.append(
            await until(lambda: file.exists() and b"ordered" in (content := file.read_bytes()) and content)
        )
        file.unlink()
    assert all(part.startswith(files.CSV_HEAD) for part in parts_of_it)
    whole = parts_of_it[0] + parts_of_it[1].removeprefix(files.CSV_HEAD)
    assert (await readback("export", "--data-dir", folder)).out.encode() == whole
    assert (await readback("export", "--format", "jsonl", "--since", "2999-01-01", "--data-dir", folder)).out == ""


async def test_a_wrong_exporter_setting_stops_start_up(start, ehr, folder, tmp_path):
    (tmp_path / "short").write_text("hunter2")
    for settings, problem in (
        ({"webhook_url": "http://127.0.0.1:1"}, "with a webhook_secret_file"),
        ({"webhook_url": "http://127.0.0.1:1", "webhook_secret_file": tmp_path / "short"}, "24 bytes or more"),
        ({"audit_url": ehr.base + "/"}, "it is the upstream"),
        ({"audit_url": "http://audit.example.org"}, "give an https URL"),
        ({"csv_file": folder / "out.csv"}, "must not be in data_dir"),
        ({"csv_file": tmp_path / "no/out.csv"}, "cannot write"),
        ({"csv_file": tmp_path / "a", "jsonl_file": tmp_path / "a"}, "the same file"),
    ):
        with pytest.raises(Problem, match=problem):
            await start(ehr.base, **settings)
