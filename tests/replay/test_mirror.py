"""The mirror, and `readback replay`."""

import asyncio
import contextlib
import json

import pytest
from aiohttp import web

from readback_proxy.replay import mirror
from support import parts, product, servers
from support.fhir import PATIENT, STOP, bundle, dose, entry, lab, numbered, order
from support.product import readback

RUN = {"X-Readback-Run": "r", "Authorization": "Bearer of-the-agent"}
PATCH = {"Content-Type": "application/json-patch+json"}
MINE = "GET MedicationRequest?patient=ada-quill"


@pytest.fixture
async def shadow():
    async with servers.ehr_server() as server:
        yield server


@pytest.fixture
def mirroring(start, ehr, shadow):
    return lambda **given: start(ehr.base, **{"shadow_upstream": shadow.base} | given)


async def outcomes(proxy, *wanted):
    await proxy.idle()
    return [await proxy.metric("mirrored_total", outcome=outcome) for outcome in wanted]


async def honest_traffic(proxy):
    patient = (
        await proxy.fhir("POST Patient", {"resourceType": "Patient", "name": [{"family": "Müller"}]} | numbered("m"))
    ).json["id"]
    about = {"subject": {"reference": f"Patient/{patient}"}}
    first = (
        await proxy.fhir("POST MedicationRequest", order(2.50, authoredOn="2026-03-01T08:00:00+01:00", **about))
    ).json
    key = f"MedicationRequest/{first['id']}"
    follows = lab(basedOn=[{"reference": key}], **about, **numbered())
    await proxy.fhir("POST ServiceRequest", follows)
    await proxy.fhir("POST ServiceRequest", follows, {"If-None-Exist": "identifier=urn:example:order|n1"})
    await proxy.fhir(f"PUT {key}", first | {"priority": "stat"}, {"If-Match": f'W/"{first["meta"]["versionId"]}"'})
    await proxy.fhir(f"GET {key}")
    both = (
        entry(order(7, **about), full_url="urn:uuid:0b4a2f6e-6d4e-4e0e-9f0c-111111111111"),
        entry(first | {"priority": "urgent"}, "PUT", key),
    )
    await proxy.fhir(
        "POST",
        bundle("transaction", both[0], entry(lab("1", basedOn=[{"reference": both[0]["fullUrl"]}], **about)), both[1]),
    )
    await proxy.fhir(f"PATCH {key}", STOP, PATCH)
    await proxy.fhir(f"GET MedicationRequest?subject=Patient/{patient}&status=active")
    await proxy.fhir(f"GET ServiceRequest?patient=Patient/{patient}")
    await proxy.fhir(f"DELETE {key}")
    await proxy.fhir(f"GET {key}")
    return 12


async def test_honest_traffic_from_sekmet_to_medplum_does_not_diverge(tmp_path, folder):
    with contextlib.ExitStack() as stack:
        (tmp_path / "a").mkdir(), (tmp_path / "b").mkdir()
        record, shadow_base = (
            stack.enter_context(parts.sekmet(tmp_path / "a")),
            stack.enter_context(parts.medplum(tmp_path / "b")),
        )
        async with product.as_process(record, folder, "--settle", "2", "--shadow-upstream", shadow_base) as proxy:
            count = await honest_traffic(proxy)
            assert ([one["summary"] for one in await proxy.findings()], await outcomes(proxy, "agreed")) == (
                [],
                [count],
            )
            held = (await proxy.call("GET", f"{shadow_base}/MedicationRequest")).json["entry"]
            assert [dose(one["resource"])["value"] for one in held] == [7]


async def test_the_shadow_gets_its_own_credential_and_its_own_ids(mirroring, shadow, ehr, tmp_path):
    (token := tmp_path / "token").write_text("of-the-shadow\n")
    proxy = await mirroring(shadow_token_file=token)
    await proxy.fhir("GET MedicationRequest/absent?access_token=of-the-agent", headers=RUN | {"Cookie": "of-the-agent"})
    assert await outcomes(proxy, "agreed") == [1]
    assert [await honest_traffic(proxy) + 1] == await outcomes(proxy, "agreed")
    assert {request.headers["Authorization"] for request in shadow.requests} == {"Bearer of-the-shadow"}
    assert [request for request in shadow.requests if "of-the-agent" in f"{request.headers} {request.url}"] == []
    assert shadow.orders("ServiceRequest")[1]["basedOn"] == [
        {"reference": f"MedicationRequest/{shadow.orders()[0]['id']}"}
    ]
    assert len(ehr.writes) == len(shadow.writes)


async def test_the_shadow_gets_no_parameter_that_is_not_fhirs_and_no_wider_condition(mirroring, shadow):
    proxy = await mirroring()
    await proxy.fhir("POST MedicationRequest?zorp=of-the-agent", order()), await proxy.idle()
    await proxy.fhir(f"GET MedicationRequest?patient={PATIENT}&zorp=of-the-agent")
    await proxy.fhir(f"DELETE MedicationRequest?patient={PATIENT}&zorp=of-the-agent")
    assert await outcomes(proxy, "agreed", "skipped") == [1, 1]
    assert ([one.method for one in shadow.writes], [one for one in shadow.requests if "zorp" in one.query]) == (
        ["POST"],
        [],
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "words"),
    [
        ("none", "tenfold", "Dose: the record holds 5 mg, the shadow 50 mg."),
        ("tenfold", "none", "Dose: the record holds 50 mg, the shadow 5 mg."),
        ("none", "drop-route", "Route: the record holds Oral, the shadow nothing."),
        ("none", "lose", "and does not have it"),
        ("none", "reject", "the shadow server refused it (HTTP 422"),
        ("reject", "none", "and the shadow server took it"),
        ("tenfold", "tenfold", None),
        ("reject", "reject", None),
        ("fail-after-store", "none", None),
        ("lose", "none", None),
    ],
)
async def test_a_difference_is_one_finding_and_later_reads_add_none(mirroring, shadow, ehr, ours, theirs, words):
    proxy = await mirroring()
    await proxy.fhir("POST ServiceRequest", lab()), await proxy.idle()
    ehr.fault, shadow.fault = ours, theirs
    await proxy.fhir("POST MedicationRequest", order(), RUN)
    await proxy.fhir(MINE, headers=RUN)
    _, write = await proxy.writes()
    found = await proxy.items("findings?run=r&kind=shadow_divergence")
    assert [(one["severity"], one["patient"], one["writes"], words in one["summary"]) for one in found] == [
        ("warning", PATIENT, [write["id"]], True)
    ] * bool(words)


@pytest.mark.parametrize(
    ("held", "read", "words"),
    [
        ([], MINE, "only the record gave warfarin"),
        ([order(id="a"), order(id="b")], MINE, "only the shadow server gave warfarin"),
        ([order(9, id="a")], MINE, "the record holds 5 mg, the shadow 9 mg"),
        ([], "GET MedicationRequest/a", "the record answered HTTP 200, and the shadow server 404"),
        ([order(id="b"), order(id="a")], f"{MINE}&_count=1", None),
        ([order(id="a", **numbered())], MINE, None),
    ],
)
async def test_reads_are_compared(mirroring, shadow, ehr, held, read, words):
    ehr.seed(order(id="a")), shadow.seed(*held)
    proxy = await mirroring()
    await proxy.fhir(read, headers=RUN), await proxy.fhir(read, headers=RUN), await proxy.idle()
    assert [words in one["summary"] for one in await proxy.items("findings?run=r")] == [True] * bool(words)
    assert await outcomes(proxy, "diverged" if words else "agreed") == [2]


@pytest.mark.parametrize(
    ("ignored", "count"), [("note", 0), ("MedicationRequest.note[0].text", 0), ("ServiceRequest.note", 1), ("not", 1)]
)
async def test_a_noisy_element_can_be_ignored(mirroring, shadow, ignored, count):
    shadow.store.edit = lambda resource: resource["note"][0].update(text="Other")
    proxy = await mirroring(shadow_ignore=(ignored,))
    await proxy.fhir("POST MedicationRequest", order(note=[{"text": "One"}]))
    assert len(await proxy.findings()) == count


async def test_a_sampled_patient_is_mirrored_whole(mirroring, shadow):
    proxy = await mirroring(shadow_sample=0.5)
    for number in range(40):
        made = await proxy.fhir("POST MedicationRequest", order(subject={"reference": f"Patient/{number}"}))
        await proxy.fhir(f"PATCH MedicationRequest/{made.json['id']}", STOP, PATCH)
        await proxy.fhir(f"GET MedicationRequest/{made.json['id']}")
    assert (await proxy.findings(), {one["status"] for one in shadow.orders()}) == ([], {"stopped"})
    assert (len(shadow.orders()) < 40, await outcomes(proxy, "agreed")) == (True, [3 * len(shadow.orders())])


async def test_a_stalled_shadow_holds_up_nothing_and_what_is_dropped_makes_no_divergence(
    mirroring, shadow, monkeypatch
):
    async def stall(request):
        await may_answer.wait()

    monkeypatch.setattr(mirror, "CAPACITY", 1)
    proxy, may_answer, shadow.on_read = await mirroring(read_timeout=product.TIMEOUT), asyncio.Event(), stall
    made = [await proxy.fhir("POST MedicationRequest", order(mg)) for mg in (1, 2)]
    may_answer.set()
    await proxy.idle()
    await proxy.fhir(f"PATCH MedicationRequest/{made[1].json['id']}", STOP, PATCH), await proxy.idle()
    await proxy.fhir(MINE)
    assert (await proxy.findings(), await outcomes(proxy, "agreed", "dropped", "skipped")) == ([], [2, 1, 1])


async def test_a_shadow_that_is_down_is_counted_and_no_divergence(mirroring, shadow):
    proxy, shadow.on_write = await mirroring(), lambda request: servers.outcome(503)
    await proxy.fhir("POST MedicationRequest", order()), await proxy.fhir(MINE)
    assert (await proxy.findings(), await outcomes(proxy, "failed", "agreed")) == ([], [1, 1])


async def test_a_write_concurrent_with_a_read_makes_no_divergence(mirroring, ehr):
    async def answer_late(response):
        is_stored.set()
        await may_answer.wait()

    proxy, is_stored, may_answer, ehr.on_answer = await mirroring(), asyncio.Event(), asyncio.Event(), answer_late
    writing = asyncio.create_task(proxy.fhir("POST MedicationRequest", order()))
    await is_stored.wait()
    assert (await proxy.fhir(MINE)).json["total"] == 1
    may_answer.set()
    await writing
    assert (await proxy.findings(), await outcomes(proxy, "agreed")) == ([], [2])


async def test_ids_outlast_a_restart(ehr, shadow, folder):
    async with product.in_process(ehr.base, folder, shadow_upstream=shadow.base) as proxy:
        made = await proxy.fhir("POST MedicationRequest", order())
        await proxy.idle()
    async with product.in_process(ehr.base, folder, shadow_upstream=shadow.base) as proxy:
        await proxy.fhir(f"PATCH MedicationRequest/{made.json['id']}", STOP, PATCH)
        assert (await proxy.findings(), [one["status"] for one in shadow.orders()]) == ([], ["stopped"])


async def test_what_waited_at_a_crash_is_counted_and_makes_no_divergence(ehr, shadow, folder):
    shadow.on_read = lambda request: asyncio.Event().wait()
    async with product.as_process(ehr.base, folder, "--settle", "0", "--shadow-upstream", shadow.base) as proxy:
        await proxy.fhir("POST MedicationRequest", order())
        await product.until(lambda: shadow.requests)
    shadow.on_read = None
    async with product.in_process(ehr.base, folder, shadow_upstream=shadow.base) as proxy:
        await proxy.fhir(MINE)
        assert (await proxy.findings(), await outcomes(proxy, "dropped", "agreed")) == ([], [1, 1])


@pytest.mark.parametrize("status", [201, 504])
async def test_a_write_that_the_shadow_stored_under_an_unknown_id_has_failed(mirroring, shadow, status):
    proxy, shadow.on_answer = await mirroring(), lambda response: web.Response(status=status)
    await proxy.fhir("POST MedicationRequest", order()), await proxy.fhir(MINE)
    assert (await proxy.findings(), await outcomes(proxy, "failed", "agreed")) == ([], [1, 1])


async def test_one_failed_update_does_not_stop_comparisons_for_a_patient(mirroring, shadow, ehr):
    ehr.seed(ada := {"resourceType": "Patient", "id": "ada-quill"}), shadow.seed(ada)
    proxy, shadow.on_write = await mirroring(), lambda request: servers.outcome(503)
    await proxy.fhir(f"PUT {PATIENT}", ada | {"active": True}), await proxy.idle()
    shadow.on_write, shadow.fault = None, "tenfold"
    await proxy.fhir("POST MedicationRequest", order())
    assert await outcomes(proxy, "failed", "diverged") == [1, 1]


async def test_a_refused_write_waits_for_the_proof_that_the_shadow_is_separate(mirroring, shadow):
    proxy = await mirroring()
    await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": "reject"}), await proxy.idle()
    assert shadow.writes == []
    await proxy.fhir("POST ServiceRequest", lab())
    assert await outcomes(proxy, "agreed", "diverged") == [1, 1]


async def test_a_search_of_several_patients_names_the_one_that_differs(mirroring, ehr, shadow):
    (
        ehr.seed(other := order(id="a", subject={"reference": "Patient/bob"}), order(id="b")),
        shadow.seed(other, order(9, id="b")),
    )
    proxy = await mirroring()
    await proxy.fhir("GET MedicationRequest?status=active")
    assert [one["patient"] for one in await proxy.findings()] == [PATIENT]


async def test_an_erasure_during_a_write_is_not_undone(mirroring, shadow):
    async def stall(request):
        await may_answer.wait()

    proxy, may_answer, shadow.fault, shadow.on_write = await mirroring(), asyncio.Event(), "tenfold", stall
    await proxy.fhir("POST MedicationRequest", order())
    await product.until(lambda: shadow.writes)
    assert (await proxy.api("ledger/erase", {"by": "a test", "reason": "ticket 1", "patient": PATIENT})).status == 200
    may_answer.set()
    assert (await outcomes(proxy, "diverged"), b"ada-quill" in proxy.bytes_on_disk()) == ([1], False)


async def test_the_ledger_is_replayed_while_its_proxy_runs(proxy, shadow, ehr, folder):
    await honest_traffic(proxy), await proxy.idle()
    flags = ("replay", "--data-dir", folder, "--settle", "0", "--shadow-upstream")
    agreed = await readback(*flags, shadow.base, "--json")
    assert (agreed.code, agreed.json["requests"], agreed.json["agreed"], len(shadow.orders())) == (0, 8, 8, 1)
    shadow.fault = "tenfold"
    diverged = await readback(*flags, shadow.base)
    assert (diverged.code, "the record holds 2.5 mg, the shadow 25 mg" in " ".join(diverged.out.split())) == (1, True)
    shadow.on_read = lambda request: web.Response(status=401)
    refused, itself = await readback(*flags, shadow.base), await readback(*flags, ehr.base)
    assert (refused.code, "HTTP 401" in refused.errors, itself.code, len(ehr.writes)) == (2, True, 2, 8)


async def test_erasure_removes_a_divergence(mirroring, shadow):
    proxy, shadow.fault = await mirroring(), "tenfold"
    await proxy.fhir("POST MedicationRequest", order(), RUN), await proxy.idle()
    await proxy.api("ledger/erase", {"by": "a test", "reason": "ticket 1", "patient": PATIENT})
    assert [word for word in (b"ada-quill", b"warfarin") if word in proxy.bytes_on_disk()] == []
    assert (await proxy.items("findings?run=r"), "warfarin" in json.dumps(await proxy.findings())) == ([], False)


async def test_one_bundle_that_diverges_for_two_patients_is_two_findings(mirroring, shadow):
    proxy = await mirroring()
    shadow.store.edit = lambda resource: resource.update(priority="stat", intent="plan")
    both = [entry(order(subject={"reference": f"Patient/{name}"})) for name in "ab"]
    for _ in range(2):
        await proxy.fhir("POST", bundle("transaction", *both), RUN)
    found = [one for one in await proxy.findings() if one["kind"] == "shadow_divergence"]
    assert sorted(one["patient"] for one in found) == ["Patient/a", "Patient/b"]
