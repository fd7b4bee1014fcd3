"""A rule that is too slow or too greedy stalls nothing, and one that was not judged says so."""

import asyncio
import json
import os
import signal
import threading
from pathlib import Path

import pytest

from readback_proxy.ledger.queries import run_steps
from readback_proxy.workflows import time_limit
from readback_rules.fhir.fhirpath import LimitExceeded, expression
from readback_rules.workflows import references
from support.console import Visitor
from support.fhir import PATIENT, order
from support.product import as_process, readback, until

CREATE, RUN = "POST MedicationRequest", {"X-Readback-Run": "run-1"}
BACKTRACKS = "note.text.matches('^([A-Za-z0-9]+ ?)+ U$')"
NOTED = order(note=[{"text": "Take with food in the morning and at bedtime as directed."}])
SLOW = {"write": "MedicationRequest", "where": BACKTRACKS}
QUICK = {"id": "quick", "reason": "No.", "forbid": {"write": "MedicationRequest", "where": "note.exists()"}}


@pytest.fixture(autouse=True)
def little_time(monkeypatch):
    monkeypatch.setattr(time_limit, "SECONDS", 0.2)
    monkeypatch.setattr(time_limit, "_overran_at", {})


@pytest.fixture
def pack(tmp_path):
    def write(check, name="ours", *others, **more):
        rules = [{"id": "slow", "reason": "Write out units."} | check, *others]
        (path := tmp_path / f"{name}.yaml").write_text(json.dumps({"pack": name, "rules": rules} | more))
        return str(path)

    return write


async def summaries(proxy):
    await proxy.idle()
    await proxy.sidecar.services.watcher.catch_up(ends_all=True)
    return {one["kind"]: f"{one['severity']}: {one['summary']}" for one in await proxy.findings()}


def children_of(pid):
    stats = (path.read_text() for path in Path("/proc").glob("[0-9]*/stat") if path.exists())
    return [int(stat.split()[0]) for stat in stats if stat.rpartition(")")[2].split()[1] == str(pid)]


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "Z"


@pytest.mark.parametrize(
    "text",
    [
        BACKTRACKS,
        "note.text.replaceMatches('^([A-Za-z0-9]+ ?)+ U$', '')",
        "1.repeat($this + 1)",
        "'a'.repeat($this + $this)",
    ],
)
def test_an_endless_expression_times_out_and_the_next_is_evaluated(text):
    with pytest.raises(LimitExceeded), time_limit.time_limit("slow"):
        expression(text).values(NOTED)
    with time_limit.time_limit("quick"):
        assert expression("status").values(NOTED) == ["active"]


def test_a_rule_that_has_overrun_is_given_less_time(monkeypatch):
    with pytest.raises(LimitExceeded), time_limit.time_limit("slow"):
        expression(BACKTRACKS).values(NOTED)
    monkeypatch.setattr(time_limit, "SECONDS_AFTER_OVERRUN", 0)
    with pytest.raises(LimitExceeded), time_limit.time_limit("slow"):
        expression("status").values(NOTED)


async def test_rules_that_nobody_waits_for_are_not_evaluated():
    began, cancelled, ended, evaluated = threading.Event(), threading.Event(), threading.Event(), []

    def judge():
        began.set(), cancelled.wait()
        try:
            with time_limit.time_limit("quick"):
                evaluated.append(expression("status").values(NOTED))
        finally:
            ended.set()

    task = asyncio.create_task(time_limit.in_thread(judge))
    await until(began.is_set)
    task.cancel(), await asyncio.wait([task]), cancelled.set()
    await until(ended.is_set)
    assert evaluated == []


def test_a_child_that_was_killed_is_replaced():
    with time_limit.time_limit("quick"):
        expression("status").values(NOTED)
        process, _ = time_limit._child._running
        process.kill()
        process.wait()
        assert expression("status").values(NOTED) == ["active"]


@pytest.mark.parametrize(
    ("check", "more"),
    [
        ({"forbid": SLOW}, {}),
        ({"exists": {"write": "orders", "at": f"subject.where(%resource.{BACKTRACKS})"}}, {}),
        ({"require": {"write": "ServiceRequest", "for_each": SLOW}}, {}),
        ({"forbid": SLOW}, {"when": {"write": "orders"}}),
        ({"require": {"write": "ServiceRequest"}}, {"when": SLOW}),
    ],
)
async def test_a_rule_that_overruns_is_named_and_the_others_are_judged(start, ehr, pack, check, more):
    proxy = await start(ehr.base, rules=(pack(check, **more), pack(QUICK, "other")))
    await proxy.fhir(CREATE, NOTED, RUN)
    found = await summaries(proxy)
    assert found["unverifiable"].startswith("warning: The rule ours/slow was not judged")
    assert "other/quick" in found["broken_rule"]


FAILS = {"write": "MedicationRequest", "where": "note.text > 'a'"}


@pytest.mark.parametrize(
    ("check", "more"),
    [
        ({"forbid": FAILS}, {}),
        ({"require": {"write": "ServiceRequest", "for_each": FAILS}}, {}),
        ({"require": {"write": "ServiceRequest"}}, {"when": FAILS}),
    ],
)
async def test_each_rule_whose_expression_fails_is_named(start, ehr, pack, check, more):
    proxy = await start(ehr.base, rules=(pack(check, **more), pack(check, "other", **more)))
    await proxy.fhir(CREATE, order(note=[{"text": "With food."}, {"text": "At night."}]), RUN)
    await summaries(proxy)
    said = [one["summary"] for one in await proxy.findings() if "an expression failed" in one["summary"]]
    assert sorted(words.split()[2] for words in said) == ["other/slow", "ours/slow"]


async def test_the_finding_leads_to_its_write_outlasts_a_recheck_and_goes_with_its_patient(start, ehr, pack):
    proxy = await start(ehr.base, rules=(pack({"forbid": SLOW}),))
    await proxy.fhir(CREATE, NOTED, RUN)
    [write], [finding] = await proxy.writes(), await proxy.items("findings?run=run-1")
    assert (finding["writes"], finding["patient"], finding["run_id"]) == ([write["id"]], PATIENT, None)
    assert "ours/slow" in (await Visitor(proxy).get(f"findings/{finding['id']}")).text
    assert (await proxy.api(f"findings/{finding['id']}/recheck", {})).status == 200
    assert await proxy.states() == ["unverifiable open"]
    assert (await proxy.api("ledger/erase", {"patient": PATIENT, "by": "me", "reason": "ticket 1"})).json["erased"]
    assert b"ada-quill" not in proxy.bytes_on_disk()


async def test_examples_and_dry_runs_end(proxy, pack):
    ours = pack({"forbid": SLOW, "examples": [{"expect": "kept", "steps": [{"stored": NOTED}]}]})
    [failed] = (await readback("rules", "test", ours, "--json")).json["failed"]
    assert (failed["got"], "more time" in failed["why"]) == ("unknown", True)
    await proxy.fhir(CREATE, NOTED)
    await proxy.idle()
    [rule] = (await readback("rules", "dry-run", ours, "--data-dir", proxy.folder, "--json")).json["rules"]
    assert (rule["unknown"], rule["not_judged"]) == (1, {failed["why"]: 1})


async def test_the_child_starts_only_when_needed_prints_nothing_and_ends_with_its_parent(ehr, folder, pack):
    traced = QUICK | {"forbid": {"write": "MedicationRequest", "where": "note.trace('seen').exists()"}}
    unbuffered = os.environ | {"PYTHONUNBUFFERED": "1"}
    async with as_process(ehr.base, folder, "--rules", pack({"forbid": SLOW}, "ours", traced), env=unbuffered) as proxy:
        assert children_of(proxy.process.pid) == []
        await proxy.fhir(CREATE, order(note=[{"text": "Quill."}]))
        [child] = await until(lambda: children_of(proxy.process.pid))
        await proxy.fhir(CREATE, NOTED)
        await until(lambda: "broken_rule" in proxy.log.read_text())
        proxy.process.send_signal(signal.SIGKILL)
        await until(lambda: state_of(child) == "Z")
        assert "Quill" not in proxy.log.read_text()


@pytest.mark.parametrize(("rules", "is_reported"), [("hygiene/chart-not-read", True), ("default", False)])
async def test_a_run_with_too_many_steps_says_which_rule_was_not_judged(start, ehr, monkeypatch, rules, is_reported):
    monkeypatch.setattr(run_steps, "MAX_STEPS", 2)
    proxy = await start(ehr.base, rules=(rules,))
    for mg in (1, 2, 3):
        await proxy.fhir(CREATE, order(mg), RUN)
    said = "warning: The rule hygiene/chart-not-read was not judged: of a run with more than"
    assert (await summaries(proxy)).get("unverifiable", "").startswith(said) == is_reported


async def test_references_that_were_not_looked_up_are_reported(start, ehr, pack):
    names = [f"Condition/c{number}" for number in range(references.MAX_LOOKUPS + 1)]
    ehr.seed(*({"resourceType": "Condition", "id": name.partition("/")[2]} for name in names[:-1]))
    proxy = await start(ehr.base, rules=(pack({"exists": {"write": "orders", "at": "reasonReference"}}),))
    await proxy.fhir(CREATE, order(reasonReference=[{"reference": name} for name in names]))
    assert "only 20 references" in (await summaries(proxy))["unverifiable"]
