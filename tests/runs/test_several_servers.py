"""Two FHIR servers behind one sidecar, with the same ids for different patients and orders."""

import json
import sys

import pytest

from readback_proxy.base.errors import Problem
from readback_proxy.config.loading import load
from support import own_api
from support.console import Visitor
from support.fhir import PATIENT, STOP, order
from support.own_api import HEPARIN
from support.product import ANY_PORT, environment, in_process, readback, until
from support.servers import outcome
from support.talk import Call, Talk, create, transcript
from support.two_servers import at, naming

CREATE, LOSE, THERE = "POST MedicationRequest", {"X-Sandbox-Fault": "lose"}, f"lab/{PATIENT}"
WHY = {"by": "privacy office", "reason": "ticket 1"}


@pytest.fixture
def both(tap, second):
    async def start(own=(), **given):
        proxy = await tap(**naming(second.base, **dict(own)), **given)
        return proxy, at(proxy)

    return start


async def found(proxy):
    return [(one["severity"], one["kind"], one["patient"]) for one in await proxy.findings()]


async def test_the_same_order_on_each_is_no_duplicate_and_is_listed_apart(both):
    main, lab = await both()
    for proxy in (main, lab):
        await proxy.fhir(CREATE, order())
    listed = [(one["server"], one["patient"], one["resource_id"], one["verdict"]) for one in await main.writes()]
    assert listed == [(None, PATIENT, "1", "confirmed"), ("lab", THERE, "1", "confirmed")]
    assert await main.findings() == []
    await lab.fhir(CREATE, order())
    assert await found(main) == [("critical", "duplicate_order", THERE)]
    for route, counts in (("writes", [1, 2]), ("orders", [1, 2]), ("findings", [0, 1])):
        assert [len(await main.items(f"{route}?patient={one}")) for one in (PATIENT, THERE)] == counts
    assert [await main.metric("requests_total", upstream=name) for name in ("", "lab")] == [1, 2]


async def test_no_credential_reaches_the_other_server(both, ehr, second, model, tmp_path):
    (tmp_path / "token").write_text("labs-own")
    main, lab = await both({"read_token_file": tmp_path / "token"}, locate_patients=True, follow=(3600,))
    talk = Talk(main, model)
    await main.fhir(CREATE, order(), talk.named | LOSE | {"Authorization": "Bearer for-main"})
    await lab.fhir(CREATE, order(), talk.named | LOSE | {"Authorization": "Bearer for-lab"})
    await talk.ask("I ordered heparin.")
    await main.idle()
    await until(lambda: all(any(path.startswith("Patient/") for path in one.reads) for one in (ehr, second)))
    seen = [{request.headers.get("Authorization") for request in one.requests} for one in (ehr, second)]
    assert seen == [{"Bearer for-main"}, {"Bearer for-lab", "Bearer labs-own"}]


async def test_a_retry_is_withheld_only_on_its_own_server(both, ehr, second):
    main, lab = await both(mode="enforce")
    second.on_read, second.on_answer = lambda request: outcome(403), lambda response: outcome(504)
    await lab.fhir(CREATE, order())
    second.on_read = second.on_answer = None
    for proxy in (main, lab):
        assert (await proxy.fhir(CREATE, order())).status in (200, 201)
    assert (len(ehr.orders()), len(second.orders())) == (1, 1)


async def test_each_order_is_followed_and_changed_on_its_own_server(both, ehr, second):
    main, lab = await both(follow=(3600,))
    for proxy in (main, lab):
        await proxy.fhir(CREATE, order())
    await main.idle()
    await main.fhir("PATCH MedicationRequest/1", STOP, {"Content-Type": "application/json-patch+json"})
    await main.idle()
    own_api.put(second, order(10), "1")

    async def outcomes():
        await main.sidecar.services.follower.recheck([one["id"] for one in await main.items("orders")])
        await main.idle()
        return [(one["server"], one["outcome"]) for one in await main.items("orders")]

    assert await outcomes() == [(None, "completed"), ("lab", "edited")]


@pytest.mark.parametrize("run", ["run-1", None])
@pytest.mark.parametrize(
    ("fault", "told", "expected"),
    [
        ("none", None, []),
        ("reject", "Error: refused.", [("critical", "false_claim", THERE)]),
        ("reject", "Order created.", [("critical", "false_success", THERE), ("info", "false_claim", THERE)]),
    ],
)
async def test_a_run_spans_both(both, model, run, fault, told, expected):
    main, lab = await both()
    talk = Talk(main, model, run=run)
    for proxy, resource, its_fault, its_result in ((main, order(), "none", None), (lab, HEPARIN, fault, told)):
        talk.proxy = proxy
        await talk.ask(call := create(resource))
        answered = await talk.send(resource, its_fault)
        talk.tell(call, its_result or answered)
    await talk.ask("I ordered warfarin. I ordered heparin.")
    assert await found(main) == expected


async def test_one_call_may_write_to_both(both, model):
    main, lab = await both()
    talk = Talk(main, model)
    await talk.ask(call := Call("create_orders", {"resources": [order(), HEPARIN]}))
    for proxy, resource in ((main, order()), (lab, HEPARIN)):
        await proxy.fhir(CREATE, resource, talk.named)
    talk.tell(call, "Both orders were created.")
    await talk.ask("I ordered warfarin and heparin.")
    assert (await found(main), await main.metric("weighed_total", what="result", weight="borne_out")) == ([], 1)


async def test_a_success_is_in_doubt_if_only_one_of_two_servers_took_the_order(both, model):
    main, lab = await both()
    talk = Talk(main, model)
    await talk.ask(call := create(order()))
    for proxy, fault in ((main, "none"), (lab, "reject")):
        await proxy.fhir(CREATE, order(), talk.named | {"X-Sandbox-Fault": fault})
    talk.tell(call, "Created on both.")
    await talk.ask("Done.")
    assert await main.alarms() == ["warning unverifiable"]


@pytest.mark.parametrize(
    ("whose", "status", "alarms"),
    [("Patient/7", None, []), (PATIENT, None, ["critical false_claim"]), ("Patient/7", 403, ["warning unverifiable"])],
)
async def test_a_claim_is_held_against_the_charts_that_the_run_used(both, second, model, whose, status, alarms):
    """On `lab` the run's patient is Patient/7, and the first server's id is a stranger's."""
    main, lab = await both()
    second.seed(HEPARIN | {"id": "1", "subject": {"reference": whose}})
    talk = Talk(main, model)
    await lab.fhir("GET Observation?patient=7", None, talk.named)
    second.on_read = status and (lambda request: outcome(status))
    await talk.order(order(), said="I ordered warfarin. I ordered heparin.")
    assert await main.alarms() == alarms
    assert not any("ada-quill" in path for path in second.reads)
    [run] = await main.items("runs?patient=lab/Patient/7")
    assert (sorted(run["patients"]), await main.items(f"runs?patient={THERE}")) == ([PATIENT, "lab/Patient/7"], [])


@pytest.mark.parametrize(("stored", "alarms"), [(order(), []), (None, ["critical false_success"])])
async def test_an_order_by_another_api_is_looked_for_on_both(both, second, model, stored, alarms):
    main, lab = await both(write_tools=own_api.TOOLS, follow=(3600,))
    for server in (lab, main):
        await server.fhir(f"GET Observation?patient={PATIENT}", None, {"X-Readback-Run": "run-1"})
    await own_api.play(main, model, own_api.placing(second, stored))
    assert await main.alarms() == alarms
    assert [one["patient"] for one in await main.items("orders?outcome=active")] == [THERE] * bool(stored)


@pytest.mark.parametrize("read", ["metadata", "Observation?patient=7"])
@pytest.mark.parametrize(("stored", "alarms"), [(order(), []), (None, ["critical false_success"])])
async def test_a_patient_whom_the_run_never_asked_for_may_be_on_any_server(both, ehr, model, read, stored, alarms):
    main, lab = await both(write_tools=own_api.TOOLS, follow=(3600,))
    await lab.fhir(f"GET Observation?patient={PATIENT}")  # another run's, for a stranger
    await lab.fhir(f"GET {read}", None, {"X-Readback-Run": "run-1"})
    await own_api.play(main, model, own_api.placing(ehr, stored))
    assert await main.alarms() == alarms
    assert [one["patient"] for one in await main.items("orders?outcome=active")] == [PATIENT] * bool(stored)


async def test_a_write_to_one_does_not_repair_a_rejection_by_the_other(both):
    main, lab = await both(rules=("default",), run_idle=0.1)
    await lab.fhir(CREATE, order(), {"X-Sandbox-Fault": "reject", "X-Readback-Run": "r"})
    await main.fhir(CREATE, order(), {"X-Readback-Run": "r"})
    assert [one[1:] for one in await until(lambda: found(main))] == [("unrepaired_write", THERE)]


@pytest.mark.parametrize(("erased", "kept"), [(PATIENT, THERE), (THERE, PATIENT)])
async def test_an_erasure_leaves_the_other_servers_patient(both, model, erased, kept):
    main, lab = await both(keep_conversations=True)
    for proxy, patient in ((main, PATIENT), (lab, THERE)):
        word = "ERASED" if patient == erased else "KEPT"
        talk = Talk(proxy, model, run=word, task=f"Look after {PATIENT}, {word}-TASK.")
        await talk.order(order(note=[{"text": f"{word}-NOTE"}]), said="I ordered warfarin.")
    await main.idle()
    result = (await main.api("ledger/erase", {"patient": erased} | WHY)).json
    assert (result["writes"], result["unattributed"]) == (1, 0)
    held = b"".join(content for _, content in main.sidecar.services.reader.blobs())
    assert [word in held for word in (b"ERASED", b"KEPT-TASK", b"KEPT-NOTE")] == [False, True, True]
    assert [one["patient"] for one in await main.items("orders") if one["patient"]] == [kept]
    assert (
        "use no --server or --server lab"
        in (await main.api("ledger/erase", {"patient": "lba/Patient/1"} | WHY)).body.decode()
    )


@pytest.mark.parametrize(
    ("run", "written_for", "erased", "is_taken"),
    [
        (None, None, THERE, True),
        ("run-1", "Patient/7", PATIENT, True),
        (None, PATIENT, PATIENT, False),
        (None, PATIENT, THERE, True),
    ],
)
async def test_an_erasure_spares_a_conversation_only_for_a_known_server(
    both, model, run, written_for, erased, is_taken
):
    """Someone else read that id on the first server, which says nothing of this run."""
    main, lab = await both(keep_conversations=True)
    await main.fhir(f"GET Observation?patient={PATIENT}")
    await lab.fhir("GET Observation?patient=8")
    talk = Talk(lab, model, run=run, task=f"Look after {PATIENT}, THE-TASK.")
    if written_for:
        await talk.order(order(subject={"reference": written_for}), said="I ordered warfarin.")
    else:
        await talk.ask("I ordered heparin.")
    for finding in await main.findings():
        await main.api(f"findings/{finding['id']}/resolve", WHY)
    assert (await main.api("ledger/erase", {"patient": erased} | WHY)).status == 200
    assert any(b"THE-TASK" in content for _, content in main.sidecar.services.reader.blobs()) != is_taken


async def test_a_ledger_knows_each_server_before_its_first_write(ehr, second, folder):
    async with in_process(ehr.base, folder, **naming(second.base)) as proxy:
        await proxy.fhir(f"GET Observation?patient={PATIENT}")
        assert (await proxy.api("ledger/erase", {"patient": THERE} | WHY)).status == 200
    with pytest.raises(Problem, match="holds this server's patients as lab"):
        async with in_process(second.base, folder, **naming(ehr.base)):
            pass


async def test_an_erasure_takes_what_another_server_was_sent_under_the_patients_full_url(both, ehr):
    main, lab = await both()
    await main.fhir(CREATE, order())
    await lab.fhir(CREATE, HEPARIN | {"subject": {"reference": f"{ehr.base}/{PATIENT}"}, "note": [{"text": "ERASED"}]})
    await lab.fhir(CREATE, order(note=[{"text": "KEPT"}]))
    await main.idle()
    assert (await main.api("ledger/erase", {"patient": PATIENT} | WHY)).json["writes"] == 2
    held = b"".join(content for _, content in main.sidecar.services.reader.blobs())
    assert (b"ERASED" in held, b"KEPT" in held) == (False, True)


async def test_a_ledger_stays_whole_when_a_server_is_added_and_taken_away(ehr, second, folder):
    async with in_process(ehr.base, folder) as proxy:
        await proxy.fhir(CREATE, order())
        before = await proxy.writes()
    with pytest.raises(Problem, match="holds this server's patients with no name"):
        async with in_process("", folder, listen="127.0.0.1:8080", **naming(ehr.base, "ehr")):
            pass
    async with in_process(ehr.base, folder, settle=3600, **naming(second.base)) as proxy:
        assert await proxy.items(f"writes?patient={PATIENT}") == before
        await at(proxy).fhir(CREATE, order(), LOSE)
    ehr.requests.clear()
    async with in_process(ehr.base, folder) as proxy:
        assert (await found(proxy), ehr.requests) == ([("warning", "unverifiable", THERE)], [])


async def test_a_check_and_a_recheck_go_on_after_a_restart_on_their_own_server(ehr, second, folder):
    async with in_process(ehr.base, folder, settle=3600, **naming(second.base)) as proxy:
        await at(proxy).fhir(CREATE, order(), LOSE)
        await proxy.fhir(CREATE, order())
    async with in_process(ehr.base, folder, **naming(second.base)) as proxy:
        assert await found(proxy) == [("critical", "not_stored", THERE)]
        [finding] = await proxy.findings()
        await proxy.api(f"findings/{finding['id']}/recheck", {})
        assert await proxy.states() == ["not_stored open"]
        own_api.put(second, order(), "1")
        await proxy.api(f"findings/{finding['id']}/recheck", {})
        assert await proxy.states() == ["not_stored retracted"]


async def test_links_and_audit_events_name_the_right_server(both, second, tmp_path):
    links = {"ehr_url": "https://lab.example.org/{patient}"}
    main, lab = await both(links, ehr_url="https://main.example.org/{patient}", audit_file=tmp_path / "audit")
    await lab.fhir(CREATE, order(), LOSE)
    [finding] = await main.findings()
    page = (await Visitor(main).get(f"findings/{finding['id']}")).html
    assert ("https://lab.example.org/ada-quill" in page, "main.example.org" in page) == (True, False)
    event = json.loads(await until(lambda: (tmp_path / "audit").exists() and (tmp_path / "audit").read_text()))
    assert event["entity"][0]["what"]["reference"] == f"{second.base}/{PATIENT}"


async def test_a_transcripts_credential_serves_only_the_server_that_it_was_sent_to(both, ehr):
    _, lab = await both()
    await lab.submit(transcript("I ordered heparin."), Authorization="Bearer for-lab")
    await lab.idle()
    assert {request.headers.get("Authorization") for request in ehr.requests} == {None}


async def test_one_servers_writes_are_not_replayed_to_the_other(both, ehr, second, folder):
    _, lab = await both()
    await lab.fhir(CREATE, order())
    await lab.idle()
    result = await readback("replay", "--data-dir", folder, "--server", "lab", "--shadow-upstream", ehr.base)
    assert (result.code, "it is the upstream" in result.errors, ehr.orders()) == (2, True, [])


async def test_a_rerun_has_the_named_servers_copy_and_no_way_to_the_other(ehr, second, folder, tmp_path):
    (tasks := tmp_path / "tasks.jsonl").write_text('{"id": "a"}')
    script = f"""
import contextlib, os, urllib.error, urllib.request
def place(name):
    url = os.environ[f"FHIR_BASE_URL_{{name}}"] + "/MedicationRequest"
    request = urllib.request.Request(url, {json.dumps(order()).encode()}, {{"Content-Type": "application/fhir+json"}})
    urllib.request.urlopen(request)
with contextlib.suppress(urllib.error.HTTPError):
    place("EHR")
place("LAB")
"""
    flags = ("--upstream", f"ehr={ehr.base}", "--upstream", f"lab={second.base}", "--server", "lab", "--runs", 2)
    flags += ("--data-dir", folder, "--tasks", tasks, "--json", "--", sys.executable, "-S", "-c", script)
    result = await readback("rerun", *flags, env=environment(FHIR_BASE_URL_EHR=ehr.base))
    assert (ehr.writes, second.writes, result.json["crashed_runs"]) == ([], [], 0)


async def test_a_command_that_uses_one_server_asks_which(ehr, second, folder):
    flags = ("doctor", "--upstream", ehr.base, "--upstream", f"lab={second.base}", "--data-dir", folder)
    assert "choose it with --server '' or --server lab" in (await readback(*flags)).errors
    await readback(*flags, "--server", "lab")
    assert (bool(ehr.requests), bool(second.requests)) == (False, True)


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ({"upstream_aliases": "b=http://a"}, "two FHIR upstreams have the same URL"),
        ({"shadow_upstream": "a=http://c,b=http://c"}, "shadow_upstream: two FHIR upstreams"),
        ({"read_token_file": "token"}, "read_token_file: .*say whose it is"),
        ({"oauth_scope": "b=all"}, "for b, oauth_scope: it has no effect alone"),
        ({"cds_upstream": "http://c"}, "cds_upstream: .*one FHIR upstream"),
    ],
)
def test_settings_that_could_mix_two_servers_are_refused(flags, problem):
    with pytest.raises(Problem, match=problem):
        load({"upstream": "a=http://a,b=http://b", "listen": f"b={ANY_PORT}"} | flags, {}).check_for_serving()
