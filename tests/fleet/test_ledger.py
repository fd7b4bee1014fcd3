"""A hub's ledger, in each of its stores."""

import asyncio
import base64
import time

import pytest

from readback_proxy.fleet import shipper
from readback_proxy.ledger.hub import ingest
from readback_proxy.ledger.maintenance import operations
from support.console import WARD, Visitor, faulty
from support.fhir import PATIENT, bundle, entry, order
from support.fleet import cut_off
from support.fleet_servers import postgres_server
from support.product import readback, until
from support.talk import ACCEPTED, create, transcript

pytestmark = pytest.mark.parametrize("store", ["sqlite", "postgres"])
WHY = {"by": "night pharmacist", "reason": "ticket 1"}
ZED = {"subject": {"reference": "Patient/zed"}}


async def is_intact(hub, *flags):
    return (await readback("ledger", "verify", *hub.flags, *flags, "--json")).json


async def test_a_hub_shows_what_the_sidecars_show_and_each_page_and_report_works(fleet, three, tmp_path):
    hub, a, b = three
    await faulty(a, "tenfold", **{"X-Readback-Run": "r1", "X-Readback-Task": "t"})
    await faulty(b, "lose", order(2), **{"X-Readback-Run": "r2", "X-Readback-Task": "t"})
    await a.fhir("POST", bundle("batch", entry(order(3, **ZED)), entry(order(4, **ZED))))
    await b.submit(transcript((create(order(9)), ACCEPTED), "I ordered a CBC."), "r3")
    await fleet.shipped()

    def by_id(items):
        return {item["id"]: item for item in items}

    assert by_id(await hub.writes()) == by_id([*await a.writes(), *await b.writes()])
    assert await hub.alarms() == [
        f"critical {kind}" for kind in ("altered", "false_claim", "false_success", "not_stored")
    ]
    for query, count in (("writes?patient=zed", 2), ("writes?verdict=pending", 0), ("writes?verdict=altered", 1)):
        assert len(await hub.items(query)) == count
    for query, count in (("findings?run=r3", 2), ("runs", 1), ("causes", 4), ("sidecars", 2), ("writes?run=%00", 0)):
        assert len(await hub.items(query)) == count
    assert await hub.metric("writes_total") == await hub.metric("open_findings") == 4
    assert await a.metric("writes_total") == await a.metric("open_findings") == 0

    seen, queue = {}, [f"{hub.admin}/"]
    for url in (url for url in queue if url.startswith(hub.admin) and url not in seen):
        seen[url] = await Visitor(hub).get(url.removeprefix(f"{hub.admin}/"))
        queue += seen[url].links
    assert ({page.status for page in seen.values()}, any("/reruns/" in url for url in seen)) == ({200}, True)

    divergence = (await readback("divergence", *hub.flags, "--json")).json
    assert (divergence["tasks"], divergence["clinical"]["count"]) == (1, 1)
    assert (await readback("report", *hub.flags, "--html", tmp_path / "report.html")).code == 0
    assert a.name in (await readback("fleet", "status", *hub.flags)).out
    before = await hub.findings()
    await hub.stop()
    assert (await readback("ledger", "rebuild", *hub.flags)).code == 0
    assert (await readback("findings", *hub.flags, "--json")).json["items"] == before
    assert (await is_intact(hub))["intact"]


async def test_a_finding_outlives_its_pod_and_is_acted_on_at_the_hub(fleet, three):
    hub, a, _ = three
    finding = (await faulty(a))["id"]
    await a.stop()
    assert await hub.metric("open_findings", severity="critical") == 1
    assert (await readback("ack", finding, *hub.flags, "--by", "me", "--reason", "calling")).code == 0
    assert await hub.metric("open_findings", severity="critical") == 0
    assert "is gone" in (await hub.api(f"findings/{finding}/recheck", {})).json["items"][0]["obstacle"]
    assert {one["origin"]: one["state"] for one in await hub.items("sidecars")}[a.name] == "stopped"
    await hub.stop()
    assert (await readback("resolve", finding, *hub.flags, "--by", "me", "--reason", "placed")).code == 0
    assert (await readback("findings", *hub.flags, "--json")).json["items"][0]["state"] == "resolved"


async def test_an_erasure_reaches_each_sidecar(fleet, ehr):
    ehr.seed(*WARD)
    hub, a = await fleet.hub(), await fleet.sidecar(locate_patients=True)
    finding = (await faulty(a))["id"]
    await a.fhir("POST MedicationRequest", order(**ZED))

    async def is_named():
        return "Ada Quill" in (await Visitor(hub).get(f"findings/{finding}")).text

    await until(is_named)
    await hub.api(f"findings/{finding}/resolve", WHY)
    await fleet.shipped()
    await hub.idle()
    assert (await hub.api("ledger/erase", WHY | {"patient": PATIENT})).json["writes"] == 1

    async def is_answered():
        return not (await hub.items("sidecars"))[0]["unanswered"]

    await until(is_answered)
    for where in (hub, a):
        assert [write["patient"] for write in await where.writes()] == [None, "Patient/zed"]
        assert b"quill" not in where.bytes_on_disk().lower()
    assert (await is_intact(hub))["intact"]


async def test_a_hub_erases_an_order_by_the_number_that_another_sidecar_read(fleet, ehr):
    number = {"system": "urn:example:mrn", "value": "88771234"}
    ehr.seed({"resourceType": "Patient", "id": "ada-quill", "identifier": [number]})
    hub, a, b = await fleet.hub(), await fleet.sidecar(), await fleet.sidecar()
    await a.fhir(f"GET {PATIENT}")
    await b.fhir("POST MedicationRequest", order(subject={"identifier": number}))
    await fleet.shipped()
    await hub.idle()
    result = (await hub.api("ledger/erase", WHY | {"patient": PATIENT})).json
    assert (result["writes"], result["unattributed"]) == (1, 0)
    await until(lambda: b"88771234" not in hub.bytes_on_disk() + b.bytes_on_disk())


async def test_retention_on_either_side_leaves_the_other_whole(fleet, three, monkeypatch):
    hub, a, _ = three
    monkeypatch.setattr(operations, "STEP", 7)
    finding = (await faulty(a))["id"]
    await fleet.shipped()
    own = a.sidecar.services
    await until(lambda: own._slowest() >= own.ledger.committed)
    assert (await own.maintenance.prune(time.time() + 1))["held_back"] == 0
    await a.fhir("POST MedicationRequest", order(2))
    await fleet.shipped()
    assert (await a.verdicts(), await hub.verdicts()) == (["confirmed"], ["not_stored", "confirmed"])

    await hub.api(f"findings/{finding}/resolve", WHY)
    await until(lambda: hub.services._followed_to >= hub.services.ledger.committed)
    assert (await hub.services.maintenance.prune(time.time() + 1))["cut"] > 7
    await a.fhir("POST MedicationRequest", order(3))
    await fleet.shipped()
    assert (await hub.verdicts(), (await is_intact(hub))["faults"]) == (["confirmed"], [])


async def test_a_hubs_ledger_is_encrypted_and_can_take_a_new_key(fleet, tmp_path):
    old, new = (base64.b64encode(bytes([number]) * 32).decode() for number in (1, 2))
    (keys := tmp_path / "keys").write_text(old)
    hub, a = await fleet.hub(encryption_key_file=keys), await fleet.sidecar()
    await faulty(a)
    await fleet.shipped()
    assert "encrypted" in (await readback("writes", *hub.flags)).errors
    keys.write_text(f"{new}\n{old}")
    assert (await hub.api("ledger/rekey", {})).json["blobs"] > 0
    keys.write_text(new)
    assert (await is_intact(hub, "--encryption-key-file", keys))["intact"]
    assert ((await hub.writes())[0]["patient"], b"ada-quill" in hub.bytes_on_disk()) == (PATIENT, False)


async def test_verify_shows_an_event_that_was_taken_from_the_end_of_a_sidecars_chain(fleet, three):
    hub, a, _ = three
    await a.fhir("GET Patient/ada-quill")
    await fleet.shipped()
    last = "DELETE FROM events WHERE position = (SELECT max(position) FROM events WHERE origin = ?)"
    await hub.services.ledger.between_commits(lambda store: store._db.execute(last, (a.name,)))
    assert any(a.name in fault["problem"] for fault in (await is_intact(hub))["faults"])


async def test_events_wait_while_the_store_fails(fleet, three, store):
    hub, a, _ = three
    if store == "postgres":
        with postgres_server() as server:
            await asyncio.to_thread(server.kill)
    else:
        await hub.services.ledger.between_commits(lambda one: one._db.execute("PRAGMA query_only = 1"))
    await faulty(a)
    await until(lambda: not hub.services.worker.is_storing)
    assert (await hub.metric("ledger_healthy"), a.shipper.unshipped > 0) == (0, True)
    if store == "postgres":
        await asyncio.to_thread(server.start)
    else:
        await hub.services.ledger.between_commits(lambda one: one._db.execute("PRAGMA query_only = 0"))
    await fleet.shipped()
    assert (await hub.verdicts(), await hub.metric("ledger_healthy")) == (["not_stored"], 1)


async def test_an_erasure_waits_for_what_is_not_yet_evaluated_and_for_a_silent_sidecar(fleet, monkeypatch):
    monkeypatch.setattr(shipper, "FLUSH_TIMEOUT", 0)
    hub, a, b = await fleet.hub(), await fleet.sidecar(), await fleet.sidecar()
    await fleet.shipped()
    cut_off(b)
    await a.submit(transcript((create(order()), ACCEPTED), "Done."))
    await a.idle()
    await until(lambda: not a.shipper.unshipped)
    assert "still judging" in (await hub.api("ledger/erase", WHY | {"patient": PATIENT})).json["error"]
    await hub.services.ledger.between_commits(lambda store: ingest.mark_silent(store, 2**60))
    assert "not all arrived" in (await hub.api("ledger/erase", WHY | {"patient": "zed"})).json["error"]


async def test_a_sidecars_own_erasure_leaves_the_hubs_copy(fleet):
    hub, a = await fleet.hub(), await fleet.sidecar()
    await faulty(a)
    await fleet.shipped()
    assert (await a.api("ledger/erase", WHY | {"patient": PATIENT})).json["writes"] == 1
    await fleet.shipped()
    assert [(one["state"], one["patient"]) for one in await hub.findings()] == [("open", PATIENT)]
    assert (await is_intact(hub))["intact"]


async def test_a_cut_forgets_a_pod_that_is_gone_and_verifies_if_it_comes_back(fleet):
    hub = await fleet.hub()
    await (a := await fleet.sidecar("a")).stop()
    await until(lambda: hub.services._followed_to >= hub.services.ledger.committed)
    await hub.services.maintenance.prune(time.time() + 1)
    report = await is_intact(hub)
    assert (report["intact"], a.name in report["heads"]) == (True, False)
    await (await fleet.sidecar("a")).stop()
    report = await is_intact(hub)
    assert (report["intact"], a.name in report["heads"]) == (True, True)
