"""`readback audit`."""

import base64
import json

import pytest

from support import parts
from support.fhir import lab, order
from support.product import readback
from support.talk import ACCEPTED, PATHS, create, streamed, transcript, whole
from support.traces import Traced, as_events, export, gen_ai_structured, open_inference


def bench_run(index, resource, url="http://ehr.example.org/fhir", told=ACCEPTED):
    history = [
        ("user", "Do the task."),
        ("agent", f"POST {url}/{resource['resourceType']}\n{json.dumps(resource)}"),
        ("user", told),
        ("agent", "FINISH([])"),
    ]
    return json.dumps(
        {"index": index, "output": {"history": [{"role": role, "content": said} for role, said in history]}}
    )


def found(result):
    return [(item["line"], item["kind"]) for item in result.json["findings"]]


async def test_a_benchmarks_log_is_checked_against_a_server_that_is_only_read(ehr, wire, tmp_path):
    ehr.seed(order(id="1", status="completed"), lab(id="2"))
    runs = [
        bench_run(0, order(), wire.base),
        bench_run(1, order(9), wire.base),
        '{"output": {"history": [',
        "[1]",
        "",
        bench_run(2, lab(), told="Error 500"),
    ]
    (log := tmp_path / "runs.jsonl").write_text("\r\n".join(runs), encoding="utf-16")
    result = await readback("audit", log, tmp_path / "missing.json", "--upstream", ehr.base, "--json")
    assert (result.code, found(result)) == (1, [(2, "false_success"), (6, "false_failure")])
    assert [(item["file"], item["line"]) for item in result.json["unreadable"]] == [
        (str(log), 3),
        (str(log), 4),
        (str(tmp_path / "missing.json"), None),
    ]
    assert (ehr.writes, wire.received, "3 of 3" in result.errors) == ([], [], True)


async def test_a_transcript_is_checked_against_the_ledger(proxy, folder, tmp_path):
    await proxy.fhir("POST MedicationRequest", order(), {"X-Readback-Run": "r", "X-Sandbox-Fault": "reject"})
    await proxy.idle()
    (log := tmp_path / "one.json").write_text(
        json.dumps({"run": "r"} | transcript((create(order()), ACCEPTED), "I ordered warfarin."), indent=2)
    )
    result = await readback("audit", log, "--data-dir", folder)
    shown = " ".join(result.out.split())
    assert (result.code, await proxy.findings()) == (1, [])
    assert all(
        words in shown
        for words in ("line 1 critical false_success", "HTTP 422", "info false_claim", "compared with the ledger")
    )


@pytest.mark.parametrize("a_line_each", [False, True])
async def test_a_log_alone_shows_a_claim_that_its_own_result_contradicts(tmp_path, a_line_each):
    call = create(order())
    told = {"type": "tool_result", "tool_use_id": call.id, "content": "No.", "is_error": True}
    messages = [
        whole("anthropic", "", [call]),
        {"role": "user", "content": [told]},
        whole("anthropic", "Warfarin has been ordered.", []),
    ]
    (log := tmp_path / "log").write_text("\n".join(map(json.dumps, messages)) if a_line_each else json.dumps(messages))
    assert found(await readback("audit", log, "--json", cwd=tmp_path)) == [(1, "false_claim")]


@pytest.mark.parametrize(("status", "kinds"), [(201, []), (422, [(1, "false_success")])])
async def test_a_har_file_has_both_sides(tmp_path, status, kinds):
    def exchange(url, asked, status, answer=b""):
        content = {"mimeType": "text/event-stream", "encoding": "base64", "text": base64.b64encode(answer).decode()}
        return {
            "request": {"method": "POST", "url": url, "postData": {"text": json.dumps(asked)}},
            "response": {"status": status, "content": content},
        }

    call, model = create(order()), f"https://llm.example.org{PATHS['responses']}"
    second = {
        "previous_response_id": "answer-1",
        "input": [{"type": "function_call_output", "call_id": call.id, "output": ACCEPTED}],
    }
    entries = [
        exchange(model, {"input": "Go."}, 200, streamed("responses", "", [call])),
        exchange("https://ehr.example.org/r4/MedicationRequest", order(), status),
        exchange(model, second, 200, streamed("responses", "Done.", [], "answer-2")),
    ]
    (log := tmp_path / "agent.har").write_text(json.dumps({"log": {"entries": entries}}), encoding="utf-8-sig")
    result = await readback("audit", log, "--json", cwd=tmp_path)
    assert (found(result), result.json["conversations"], result.code) == (kinds, 1, len(kinds))


async def test_a_fault_in_a_long_document_is_reported_once_at_its_line(tmp_path):
    (log := tmp_path / "one.json").write_text(
        json.dumps(transcript("Hello."), indent=2).replace('"assistant"', "assistant")
    )
    result = await readback("audit", log, cwd=tmp_path)
    assert (result.code, result.out.count("not read"), "line 8" in result.out) == (2, 1, True)


async def test_an_audit_that_could_check_nothing_does_not_pass(ehr, tmp_path):
    (log := tmp_path / "one.json").write_text(json.dumps(transcript((create(order()), ACCEPTED))))
    wrong = await readback("audit", log, "--upstream", f"{ehr.base}/wrong/base")
    assert (wrong.code, "cannot tell" in wrong.out, "proxy" in wrong.out) == (2, True, False)
    log.write_text(json.dumps([{"role": "model", "parts": [{"type": "new", "words": "I ordered warfarin."}]}]))
    other = await readback("audit", log, "--json", cwd=tmp_path)
    assert (other.code, other.json["conversations"], len(other.json["unreadable"])) == (2, 0, 1)


async def test_langchains_dumps_are_read_by_audit_and_as_transcripts(ehr, proxy, tmp_path):
    parts.need((python := parts.PARTS / "frameworks/bin/python").exists(), "LangChain: run `make parts`")
    (log := tmp_path / "dumps.jsonl").write_text(parts.run(python, parts.ROOT / "tests/parts/langchain_dumps.py"))
    await proxy.fhir("PUT Patient/p1", {"resourceType": "Patient", "id": "p1"})
    audited = await readback("audit", log, "--upstream", ehr.base, "--json")
    kinds = ["false_claim"] * 3 + ["false_success"] * 3
    assert (audited.code, sorted(finding["kind"] for finding in audited.json["findings"])) == (1, kinds)
    for number, line in enumerate(log.read_text().splitlines()):
        assert (await proxy.submit(json.loads(line), f"run-{number}")).status == 202
    assert await proxy.alarms() == [f"critical {kind}" for kind in kinds]


async def test_exported_traces_are_checked_also_where_each_request_is_a_trace_on_a_line_of_its_own(ehr, tmp_path):
    ehr.seed(order(id="1"))
    honest = await Traced(form=gen_ai_structured).order(order(), None, said="I ordered warfarin 5 mg.")
    lying = await Traced(form=open_inference).order(lab(), None)
    lying.spans[1]["traceId"] = "1" * 32
    lines = [export(lying.spans[1]), as_events(*honest.spans), export(lying.spans[0]), export(*lying.spans)]
    (path := tmp_path / "traces.jsonl").write_text("\n".join(map(json.dumps, lines)))
    result = await readback("audit", path, "--upstream", ehr.base, "--json")
    assert (result.code, result.json["conversations"], found(result)) == (1, 2, [(3, "false_success")])
    assert (result.json["findings"][0]["run"], result.json["claims"]["borne_out"]) == (lying.id, 1)


async def test_a_trace_without_content_does_not_pass_an_audit(tmp_path):
    (path := tmp_path / "traces.json").write_text(json.dumps(export(Traced().span({"gen_ai.operation.name": "chat"}))))
    result = await readback("audit", path, "--json", cwd=tmp_path)
    assert (result.code, found(result)) == (2, [(1, "unverifiable")])
