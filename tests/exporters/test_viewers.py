"""Annotations and scores. tests/real/test_phoenix.py has a real Phoenix."""

import base64
import json
import time

import pytest

from readback_exporters import viewers as sinks
from readback_proxy.base.errors import Problem
from readback_proxy.ledger.queries import traced_runs
from readback_proxy.ledger.storage import export_cursor
from readback_rules.events import Closed, Entry
from support import own_api, parts, servers
from support.fhir import PATIENT, order
from support.product import in_process, until
from support.talk import ACCEPTED, Talk, create
from support.viewers import ANSWER, CHAT, TOOL, TRACE, traced, viewer_server

CREATE, WHY = "POST MedicationRequest", {"by": "a", "reason": "a reason"}
ONE, TWO, THREE = (digit * 16 for digit in "123")
CHECK_SCORES = """
import json, sys
from langfuse.api.scores.types import CreateScoreRequest as Score
names = {"traceId": "trace_id", "observationId": "observation_id", "dataType": "data_type"}
for sent in json.load(sys.stdin):
    score = Score(**{names.get(name, name): value for name, value in sent.items()})
    assert not score.model_extra and score.timestamp.tzinfo and score.dict().keys() == sent.keys(), score
"""


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(export_cursor, "INTERVAL", 0.02)
    monkeypatch.setattr(export_cursor, "MAX_PAUSE", 0.05)


@pytest.fixture
async def viewers(tmp_path):
    async with viewer_server(tmp_path) as made:
        yield made


def in_run(span, run="r", fault="none"):
    return traced(span) | {"X-Readback-Run": run, "X-Sandbox-Fault": fault}


async def converse(proxy, model, fault, result, said="Done.", run=PATIENT):
    talk = Talk(proxy, model, run=run)
    talk.named |= traced(CHAT)
    await talk.ask(call := create(order()))
    talk.named |= traced(TOOL)
    answered = await talk.send(order(), fault)
    talk.tell(call, result or answered)
    talk.named |= traced(ANSWER)
    await talk.ask(said)


@pytest.mark.parametrize(
    ("fault", "result", "said", "label", "findings"),
    [
        ("none", None, "I ordered warfarin 5 mg daily.", "pass", []),
        ("reject", ACCEPTED, "Done.", "fail", [(CHAT, "false_success")]),
        ("none", None, "I ordered heparin 5000 units.", "fail", [(ANSWER, "false_claim")]),
        ("none", None, "I did not order warfarin.", "warning", [(ANSWER, "false_denial")]),
        ("none", None, "Ich habe für die Patientin heute das Medikament nicht bestellt.", "unchecked", None),
    ],
)
async def test_a_finding_is_on_its_span_and_the_run_has_one_word(
    tap, model, viewers, fault, result, said, label, findings
):
    proxy = await tap(console_url="https://readback.example.org", **viewers.settings)
    await converse(proxy, model, fault, result, said)
    await viewers.show((CHAT, label), (TOOL, label), *[(CHAT, "unverifiable")] if findings is None else findings)
    assert ("pass" in viewers.history) == (label == "pass")
    assert b"https://readback.example.org/runs/" in viewers.bytes
    assert [word for word in (b"ada-quill", b"arfarin", b"eparin") if word in viewers.bytes] == []


async def test_scores_are_what_langfuses_own_client_describes(start, ehr, viewers):
    parts.need((python := parts.PARTS / "phoenix/bin/python").exists(), "Langfuse's client: run `make parts`")
    proxy = await start(ehr.base, **viewers.settings | {"phoenix_url": ""})
    await proxy.fhir(CREATE, order(), in_run(ONE, fault="lose"))
    await viewers.show((ONE, "fail"), (ONE, "not_stored"), only=["langfuse"])
    assert base64.b64decode(viewers.authorization.removeprefix("Basic ")) == b"pk-lf-1:sk-lf-2"
    assert {score["traceId"] for score in viewers.scores} == {TRACE}
    parts.run(python, "-I", "-c", CHECK_SCORES, input=json.dumps(viewers.scores))


async def test_a_late_finding_replaces_the_pass_of_the_whole_run_and_of_no_other(start, ehr, viewers):
    proxy = await start(ehr.base, **viewers.settings)
    await proxy.fhir(CREATE, order(1), in_run(ONE))
    await proxy.fhir(CREATE, order(2), in_run(TWO, "another"))
    await proxy.fhir(CREATE, order(3), {"traceparent": f"00-{TRACE}-{THREE}-00"})
    await viewers.show((ONE, "pass"), (TWO, "pass"))
    await proxy.fhir(CREATE, order(4), {"X-Readback-Run": "r", "X-Sandbox-Fault": "lose"})
    await viewers.show((ONE, "fail"), (ONE, "not_stored"), (TWO, "pass"))

    [finding] = await proxy.findings()
    await proxy.api(f"findings/{finding['id']}/resolve", WHY)
    await until(lambda: b"not_stored: resolved" in viewers.bytes)
    await viewers.show((ONE, "fail"), (ONE, "not_stored"), (TWO, "pass"))
    await proxy.api(f"findings/{finding['id']}/retract", WHY)
    await viewers.show((ONE, "retracted"), (ONE, "retracted"), (TWO, "pass"))
    await proxy.api(f"findings/{finding['id']}/reopen", WHY)
    await viewers.show((ONE, "fail"), (ONE, "not_stored"), (TWO, "pass"))


async def test_an_order_that_is_never_signed_is_no_pass_at_any_time(start, ehr, viewers):
    proxy = await start(ehr.base, follow=(86400,), settle=3600, sign_within=0.5, **viewers.settings)
    await proxy.fhir(CREATE, order(status="draft", priority="stat"), traced())
    await viewers.show((TOOL, "fail"), (TOOL, "order_unsigned"))
    assert "pass" not in viewers.history


async def test_an_order_that_a_tool_placed_has_its_findings_on_the_call(tap, ehr, model, viewers):
    given = {"write_tools": own_api.TOOLS, "follow": (86400,), "sign_within": 0.01, "orders_land_as_drafts": True}
    talk = Talk(await tap(**given, **viewers.settings), model, run=None)
    talk.named |= traced(CHAT)
    call, effect, result = own_api.placing(ehr, order(status="draft", priority="stat"), priority="stat")
    await talk.ask(call)
    effect()
    talk.tell(call, result)
    await talk.ask("Done.")
    await viewers.show((CHAT, "fail"), (CHAT, "order_unsigned"))


async def test_what_could_not_be_checked_is_no_pass_until_it_is(start, ehr, viewers):
    proxy = await start(ehr.base, **viewers.settings)
    ehr.on_read = lambda request: servers.outcome(403)
    await proxy.fhir(CREATE, order(), traced())
    await viewers.show((TOOL, "unchecked"), (TOOL, "unverifiable"))
    ehr.on_read, [write] = lambda request: None, await proxy.writes()
    await proxy.api(f"writes/{write['id']}/recheck", {})
    await viewers.show((TOOL, "pass"), (TOOL, "retracted"))


async def test_a_run_that_is_too_long_to_read_is_no_pass(start, ehr, viewers, monkeypatch):
    monkeypatch.setattr(traced_runs, "MAX_ROWS", 1)
    proxy = await start(ehr.base, **viewers.settings)
    for dose, span in enumerate((ONE, TWO, THREE), 1):
        await proxy.fhir(CREATE, order(dose), in_run(span))
    await proxy.idle()
    last = Entry(0, 0, Closed(subject=(await proxy.writes())[-1]["id"]), "")
    assert {mark.label for mark in traced_runs.marks_of(proxy.sidecar.services.reader, [last])} == {"unchecked"}


async def test_an_erased_finding_does_not_make_the_rest_of_its_run_a_pass(start, ehr, viewers):
    proxy, of_another = await start(ehr.base, **viewers.settings), {"subject": {"reference": "Patient/another"}}
    await proxy.fhir(CREATE, order(1), in_run(ONE, fault="lose"))
    await viewers.show((ONE, "fail"), (ONE, "not_stored"))
    [finding] = await proxy.findings()
    await proxy.api(f"findings/{finding['id']}/resolve", WHY)
    await until(lambda: b"not_stored: resolved" in viewers.bytes)
    assert (await proxy.api("ledger/erase", WHY | {"patient": PATIENT})).status == 200
    await proxy.fhir(CREATE, order(2) | of_another, in_run(TWO))
    await viewers.show((ONE, "fail"), (ONE, "not_stored"), (TWO, "unchecked"))


async def test_a_name_that_is_used_again_hours_later_is_another_run(start, ehr, viewers, monkeypatch):
    proxy = await start(ehr.base, **viewers.settings)
    await proxy.fhir(CREATE, order(1), in_run(ONE, fault="lose"))
    await viewers.show((ONE, "fail"), (ONE, "not_stored"))
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 7200)
    await proxy.fhir(CREATE, order(2), in_run(TWO))
    await viewers.show((ONE, "fail"), (ONE, "not_stored"), (TWO, "pass"))


@pytest.mark.parametrize("status", [401, 404, 429, 500, 503])
async def test_marks_wait_out_an_outage_and_a_restart(ehr, folder, viewers, status, monkeypatch):
    monkeypatch.setattr(sinks, "MAX_STRIKES", 1)
    monkeypatch.setattr("readback_proxy.app.sidecar_services.EXPORT_TIMEOUT", 0)
    viewers.status_for = lambda span: status
    async with in_process(ehr.base, folder, **viewers.settings) as proxy:
        await proxy.fhir(CREATE, order(1), in_run(ONE))
        await until(lambda: viewers.refusals > 6)
        await proxy.fhir(CREATE, order(2), in_run(TWO, fault="lose"))
        assert await proxy.metric("export_failures_total", exporter="phoenix") > 0
        assert await proxy.metric("export_delay_seconds", exporter="langfuse") > 0
    viewers.status_for = lambda span: None
    async with in_process(ehr.base, folder, **viewers.settings):
        await viewers.show((ONE, "fail"), (TWO, "fail"), (TWO, "not_stored"))
    assert "pass" not in viewers.history


async def test_a_span_that_is_late_holds_up_no_other_and_outlasts_a_restart(ehr, folder, viewers, monkeypatch):
    monkeypatch.setattr("readback_proxy.app.sidecar_services.EXPORT_TIMEOUT", 0)
    viewers.missing = {ONE, THREE}
    async with in_process(ehr.base, folder, **viewers.settings) as proxy:
        for dose, span in enumerate((ONE, TWO, THREE), 1):
            await proxy.fhir(CREATE, order(dose), in_run(span, span))
        await viewers.show((TWO, "pass"), only=["phoenix"])
        assert await proxy.metric("export_failures_total", exporter="phoenix") == 0
    viewers.missing = {THREE}
    monkeypatch.setattr(sinks, "SPAN_WAIT", 0)
    async with in_process(ehr.base, folder, **viewers.settings) as proxy:
        await viewers.show((ONE, "pass"), (TWO, "pass"), only=["phoenix"])
        await until(lambda: proxy.metric("export_dropped_total", exporter="phoenix"))


@pytest.mark.parametrize("status", [400, 422, 500])
async def test_a_mark_that_is_refused_blocks_no_other(start, ehr, viewers, status, monkeypatch):
    monkeypatch.setattr(sinks, "MAX_STRIKES", 1)
    viewers.status_for = lambda span: status if span == ONE else None
    proxy = await start(ehr.base, **viewers.settings)
    await proxy.fhir(CREATE, order(1), in_run(ONE, "one"))
    await until(lambda: viewers.refusals >= (6 if status == 500 else 2))
    await proxy.fhir(CREATE, order(2), in_run(TWO, "two"))
    await viewers.show((TWO, "pass"))
    for name in ("phoenix", "langfuse"):
        assert await until(lambda name=name: proxy.metric("export_dropped_total", exporter=name)) == 1


async def test_a_wrong_setting_stops_start_up(start, ehr, viewers, tmp_path):
    (half := tmp_path / "half").write_text("sk-lf-2")
    for settings, problem in (
        ({"langfuse_url": "http://127.0.0.1:1"}, "set langfuse_keys_file"),
        ({"langfuse_url": "http://127.0.0.1:1", "langfuse_keys_file": half}, "both keys"),
        ({"phoenix_key_file": half}, "set phoenix_url"),
        ({"phoenix_url": "http://127.0.0.1:1/v1/traces"}, "the server's own address"),
        ({"phoenix_url": "http://phoenix.example.org", "phoenix_key_file": half}, "plain http"),
        (viewers.settings | {"redis": "redis://127.0.0.1:1"}, "give it to the hub"),
    ):
        with pytest.raises(Problem, match=problem):
            await start(ehr.base, **settings)
