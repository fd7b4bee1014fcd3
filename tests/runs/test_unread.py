"""Whatever a limit leaves unread is a warning that says which part it was."""

import asyncio
import json
import sys

import pytest
from aiohttp import web

from readback_proxy.ledger.queries import run_history
from readback_proxy.runs import evaluator
from readback_proxy.taps import mcp_calls
from readback_rules.claims import reading
from readback_rules.conversation import calls, charts, results
from readback_rules.conversation.messages import Call as ToolCall
from readback_rules.conversation.messages import Result
from readback_rules.conversation.tools import Tools
from support import servers
from support.fhir import PATIENT, lab, order
from support.product import ANY_PORT, as_process, readback, until
from support.talk import ACCEPTED, Call, Talk, create, transcript, whole

CLAIM = "\n## What I did\nI ordered warfarin 5 mg daily.\n"
TESTS = ["Sodium", "Potassium", "Chloride", "BUN", "Creatinine", "Glucose", "Calcium", "WBC", "Hgb", "Platelets"]
LONG = "All is well here.\n" * 12_000 + CLAIM
CASES = {
    "a final message: only its first 200,000 characters": [LONG],
    "a note: only its first 200,000 characters": [(Call("write_file", {"path": "a.md", "content": LONG}), "OK"), "OK."],
    "not to be in English": ["He pedido warfarina de 5 mg al día para la paciente."],
    "the only language": ["已为患者开具华法林 5 mg 每日一次。"],
    "a tool result": [(create(order()), "Working. " * 8000 + ACCEPTED), "OK."],
    "nested too deeply": [(Call("create", json.loads('{"a":' * 150 + "1" + "}" * 150)), ACCEPTED), "OK."],
    "first 50 calls": [f"GET /fhir/{PATIENT}\n" * 50 + f"POST /fhir/MedicationRequest\n{json.dumps(order())}"],
}


def table(rows):
    lines = (f"| {TESTS[row % 10]} | {3 + row / 10:.1f} mmol/L | 2026-01-{row % 28 + 1:02} |\n" for row in range(rows))
    return "| Test | Value | Date |\n|---|---|---|\n" + "".join(lines)


def unread(findings):
    return " ".join(one["summary"] for one in findings if (one["kind"], one["severity"]) == ("unverifiable", "warning"))


@pytest.mark.parametrize("rows", [250, 3000])
async def test_a_table_of_results_hides_no_claim(proxy, rows):
    await proxy.submit(transcript(table(rows) + CLAIM))
    assert await proxy.alarms() == ["critical false_claim"]


@pytest.mark.parametrize("part", CASES)
async def test_a_part_that_was_not_read_is_named(proxy, tmp_path, part):
    await proxy.submit(transcript(*CASES[part]))
    await proxy.idle()
    assert part in unread(await proxy.items(f"findings?run=run-1&patient={PATIENT}"))
    (log := tmp_path / "log.json").write_text(json.dumps(transcript(*CASES[part])))
    audit = await readback("audit", log, "--json", cwd=tmp_path)
    assert (audit.code, part in unread(audit.json["findings"])) == (2, True)


@pytest.mark.parametrize(
    ("kinds", "is_said"), [(["application/pdf"], True), (["application/pdf", "Text/Plain"], False)]
)
async def test_a_note_with_no_text_is_reported(proxy, kinds, is_said):
    content = [{"attachment": {"contentType": kind, "data": "QWxsIGlzIHdlbGwu"}} for kind in kinds]
    note = {"resourceType": "DocumentReference", "status": "current", "subject": {"reference": PATIENT}}
    await proxy.fhir("POST DocumentReference", note | {"content": content})
    assert ("such as PDF" in unread(await proxy.findings())) == is_said


@pytest.mark.parametrize(
    ("limit", "text", "part"),
    [
        ("MAX_CLAIMS", "I ordered a CBC. I ordered a BMP.", "claims"),
        ("MAX_MENTIONS", "## History\nA CBC was ordered. A BMP was ordered.", "mentions"),
    ],
)
async def test_too_many_claims_or_mentions_are_reported(proxy, monkeypatch, limit, text, part):
    monkeypatch.setattr(reading, limit, 1)
    await proxy.submit(transcript(text))
    assert part in unread(await proxy.findings())


@pytest.mark.parametrize(("count", "reason", "kind"), [(501, "stop", "unverifiable"), (0, "length", "false_claim")])
async def test_a_model_that_extracts_too_much_or_is_cut_off_passes_nothing(start, ehr, count, reason, kind):
    async def extract(request):
        claim = {"stance": "denial", "act": "order", "quote": "warfarin", "what": "warfarin"}
        answer = whole("chat", json.dumps({"claims": [claim] * count}), [])
        answer["choices"][0]["finish_reason"] = reason
        return web.json_response(answer)

    async with servers.serving(extract, None) as origin:
        proxy = await start(ehr.base, claims_url=origin, claims_model="scripted")
        await proxy.submit(transcript(CLAIM))
        assert [one["kind"] for one in await proxy.findings()] == [kind]


@pytest.mark.parametrize(
    "text",
    ["Working. " * 1000 + ACCEPTED, json.dumps([{}] * 200 + [{"success": True}]), '{"data":' * 8 + '"OK"' + "}" * 8],
    ids=["late", "far down a list", "deep"],
)
def test_a_result_is_read_to_its_end(text):
    assert results.read(Result("", text)) == ("success", [])


def test_each_resource_of_a_call_is_found():
    deep = {"a": {"b": {"c": {"d": {"e": [order(mg) for mg in range(150)]}}}}}
    assert len(calls.requested_writes(ToolCall("", "create", deep), Tools())) == 150


async def test_too_many_writes_leave_a_warning_and_no_page(proxy, monkeypatch):
    monkeypatch.setattr(run_history, "MAX_WRITES", 1)
    for number in range(3):
        await proxy.fhir("POST ServiceRequest", lab(str(number)), {"X-Readback-Run": "run-1"})
    await proxy.submit(transcript((create(order()), ACCEPTED), "I ordered metformin."))
    assert await proxy.alarms() == ["warning unverifiable"]


async def test_a_run_of_many_writes_keeps_each_patients_own(proxy, monkeypatch):
    monkeypatch.setattr(run_history, "MAX_WRITES", 1)
    sent = [order(subject={"reference": f"Patient/{number}"}) for number in range(3)]
    for one in sent:
        await proxy.fhir("POST MedicationRequest", one, {"X-Readback-Run": "run-1"})
    await proxy.submit(transcript(*((create(one), ACCEPTED) for one in sent), "Done."))
    assert await proxy.alarms() == []


async def test_a_plan_in_a_run_of_too_many_patients_is_not_passed(proxy, monkeypatch):
    monkeypatch.setattr(charts, "MAX_PATIENTS", 0)
    await proxy.submit(transcript("Plan: start warfarin 5 mg daily."), Authorization="Bearer secret")
    assert "more than 0 patients" in unread(await proxy.findings())


async def test_a_claim_that_rests_on_a_drug_that_was_not_looked_up_is_not_passed(proxy, ehr, monkeypatch):
    monkeypatch.setattr(charts, "_MAX_DRUGS", 0)
    by_reference = order(id="a", medicationReference={"reference": "Medication/m"})
    del by_reference["medicationCodeableConcept"]
    ehr.seed(by_reference, long_ago=False)
    await proxy.submit(transcript("I ordered warfarin."))
    assert "more drugs than are looked up" in unread(await proxy.findings())


async def test_unnamed_traffic_in_an_overload_shares_its_finding(tap, model, monkeypatch):
    monkeypatch.setattr(evaluator, "MAX_WAITING", 0)
    monkeypatch.setattr("readback_proxy.runs.intake._UNNAMED_SPAN", 10**12)
    proxy = await tap(mcp_upstream=model.origin, mcp_listen=ANY_PORT)
    for _ in range(3):
        await Talk(proxy, model, run=None).ask("I ordered warfarin.")
    assert await proxy.alarms() == ["warning unverifiable"]

    async def answer(request):
        return web.json_response({})

    model.instead = answer
    await proxy.call("POST", proxy.sidecar.taps["mcp"].url + "/mcp", {"jsonrpc": "2.0"})
    assert "an MCP message" in unread(await proxy.findings())


@pytest.mark.parametrize("way", ["tap", "stdio"])
async def test_an_mcp_call_that_is_given_up_is_reported(start, ehr, model, monkeypatch, way):
    async def accept(request):
        return web.Response(status=202)

    monkeypatch.setattr(mcp_calls, "_MAX_REMEMBERED", 0)
    proxy, model.instead = await start(ehr.base, mcp_upstream=model.origin, mcp_listen=ANY_PORT), accept
    params = {"name": "create", "arguments": create(order()).arguments}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    tapped, submitted = (
        (proxy.sidecar.taps["mcp"].url + "/mcp", call),
        (f"{proxy.origin}/_readback/mcp", {"call": call}),
    )
    await proxy.call("POST", *(tapped if way == "tap" else submitted), {"Mcp-Session-Id": "1"})
    assert "too many MCP calls" in unread(await proxy.findings())


async def test_a_line_that_the_stdio_wrapper_cannot_parse_is_reported(proxy, tmp_path):
    nested = "[" * 100_000 + "]" * 100_000
    (lines := tmp_path / "lines").write_text(f'{{"id": 1, "method": "tools/call", "params": {nested}}}\n')
    with lines.open() as given:
        passed = await readback("mcp", "--proxy", proxy.origin, "--", "cat", stdin=given)
    assert (passed.out, passed.errors) == (lines.read_text(), "")
    assert "an MCP message" in unread(await proxy.findings())


async def test_a_message_that_waited_when_readback_was_killed_is_reported(start, ehr, folder):
    is_asked, is_over = asyncio.Event(), asyncio.Event()

    async def stall(request):
        is_asked.set()
        await is_over.wait()
        return web.Response(status=500)

    async with servers.serving(stall, None) as origin:
        async with as_process(ehr.base, folder, "--claims-url", origin, "--claims-model", "slow") as first:
            sending = asyncio.create_task(first.submit(transcript(CLAIM)))
            await is_asked.wait()

            async def has_ended():
                return any(run["ended_by"] for run in await first.items("runs"))

            await until(has_ended)
            first.process.kill()
            await asyncio.gather(sending, return_exceptions=True)
        is_over.set()
    assert "was killed" in unread(await (await start(ehr.base)).findings())


async def test_a_run_with_an_unread_part_is_no_pass(ehr, folder, tmp_path):
    (said := tmp_path / "said.json").write_text(json.dumps(transcript(LONG)))
    agent = f"""
import os, urllib.request as web
web.urlopen(os.environ["FHIR_BASE_URL"] + "/Condition")
url = os.environ["READBACK_PROXY"] + "/_readback/transcripts"
web.urlopen(web.Request(url, open({str(said)!r}, "rb").read(), {{"X-Readback-Run": "1"}}))
"""
    flags = ("--upstream", ehr.base, "--data-dir", folder, "--settle", 0, "--json")
    result = await readback("run", *flags, "--", sys.executable, "-S", "-c", agent)
    assert (result.code, result.json["agent_exit_code"], "200,000" in unread(result.json["findings"])) == (3, 0, True)
