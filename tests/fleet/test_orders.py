"""A fleet follows orders to the same outcomes and findings as one sidecar that had seen all of the traffic."""

import pytest
from aiohttp import web

from readback_proxy.fleet import shipper
from readback_proxy.ledger.storage import schema
from support.cards import accepted, call, card, overridden
from support.fhir import PATIENT, STOP, lab, order
from support.fleet import cut_off
from support.product import ANY_PORT, until
from support.servers import serving

CREATE = "POST MedicationRequest"
# Only the look at the settle time falls due during a test, unless that sets a time of its own.
FOLLOWING = {"follow": (3600,), "settle": 0}
STAT_DRAFT = order(status="draft", priority="stat")
BOTH = pytest.mark.parametrize("store", ["sqlite", "postgres"])


async def pods(fleet, count=2, **settings):
    return [await fleet.sidecar(**FOLLOWING | settings) for _ in range(count)]


async def outcomes(proxy, *expected):
    async def are_shown():
        items = await proxy.items("orders")
        return [one["outcome"] for one in items] == list(expected) and items

    return await until(are_shown)


async def read(proxy, *expected):
    async def are_read():
        items = await outcomes(proxy, *expected)
        return all(one["last_read"] for one in items) and items

    return await until(are_read)


async def states(proxy, *expected):
    async def are_shown():
        return sorted(f"{one['kind']} {one['state']}" for one in await proxy.items("findings")) == sorted(expected)

    await until(are_shown)
    return await proxy.items("findings")


async def erase(hub):
    async def is_erased():
        return (await hub.api("ledger/erase", {"patient": PATIENT, "by": "dpo", "reason": "asked"})).status == 200

    await until(is_erased)


def before_the_first_search(ehr, act):
    """So the sidecar's look at the settle time is sure to see what `act` does."""

    async def on_read(request):
        if "patient" in request.query or "subject" in request.query:
            ehr.on_read = None
            await act(ehr.orders()[-1])

    ehr.on_read = on_read


async def at_the_ehr(ehr, resource, **changes):
    ehr.seed(resource | changes, long_ago=False)


@BOTH
async def test_an_order_that_the_agent_changes_and_stops_through_other_pods_is_one_order(fleet, ehr):
    hub, (a, b, c) = await fleet.hub(), await pods(fleet, 3)
    await fleet.shipped()
    before_the_first_search(ehr, lambda own: b.fhir(f"PUT MedicationRequest/{own['id']}", order(7, id=own["id"])))
    made = await a.fhir(CREATE, order())

    async def is_changed():
        return [one for one in await read(hub, "active") if "7 mg" in one["description"]]

    await until(is_changed)
    await c.fhir(f"PATCH MedicationRequest/{made.json['id']}", STOP)
    [item] = await outcomes(hub, "completed")
    assert {step["outcome"] for step in item["history"]} == {"active", "completed"}
    assert (await hub.items(f"orders?patient={PATIENT}"))[0]["id"] == item["id"]
    await b.fhir(CREATE, order(7, subject={"reference": "Patient/zed"}))
    await b.idle()
    assert await c.sidecar.services.servers[""].charts._agent_writes.reordered([item["id"]]) == [item["id"]]
    assert await hub.alarms() == []


@pytest.mark.parametrize("request_", ["PATCH", "DELETE"])
async def test_the_agents_stop_through_another_pod_within_the_settle_time_is_no_withdrawal(fleet, ehr, request_):
    hub, (a, b) = await fleet.hub(), await pods(fleet)
    await fleet.shipped()
    body = STOP if request_ == "PATCH" else None
    before_the_first_search(ehr, lambda own: b.fhir(f"{request_} MedicationRequest/{own['id']}", body))
    await a.fhir(CREATE, order())
    [item] = await read(hub, "completed")
    await fleet.shipped()
    assert ("withdrawn" in str(item["history"]), await hub.alarms()) == (False, [])


async def test_the_agents_stop_of_a_clinicians_order_is_an_order_and_no_collateral_change(fleet, ehr):
    hub, (a, b) = await fleet.hub(), await pods(fleet)
    await fleet.shipped()
    ehr.seed(order(2, id="old"))
    ehr.on_write = lambda request: vars(ehr).pop("on_write") and stop_the_old()

    async def stop_the_old():
        await b.fhir("PATCH MedicationRequest/old", STOP)

    await a.fhir(CREATE, order())

    async def are_read():
        return sorted(one["outcome"] for one in await hub.items("orders") if one["last_read"]) == [
            "active",
            "completed",
        ]

    await until(are_read)
    assert [one["summary"] for one in await hub.findings()] == []


async def test_an_equal_order_through_another_pod_is_one_duplicate(fleet, ehr):
    hub, (a, b) = await fleet.hub(), await pods(fleet)
    await fleet.shipped()
    before_the_first_search(ehr, lambda own: b.fhir(CREATE, order()))
    await a.fhir(CREATE, order())
    await read(hub, "active", "active")
    [finding] = await hub.findings()
    assert (finding["kind"], finding["layer"] == "server") == ("duplicate_order", False)


@pytest.mark.parametrize(
    ("act", "kind", "outcome"),
    [
        (lambda ehr, own: ehr.store.put("MedicationRequest", own["id"], None), "order_withdrawn", "withdrawn"),
        (lambda ehr, own: ehr.seed(own | {"id": "copy"}, long_ago=False), "duplicate_order", "active"),
    ],
)
async def test_with_no_hub_harm_is_a_warning_and_is_reported_once_one_is_back(
    fleet, ehr, monkeypatch, act, kind, outcome
):
    async def acting(own):
        act(ehr, own)

    with monkeypatch.context() as patch:
        patch.setattr(shipper, "_HUB_TIMEOUT", 0)
        [a] = await pods(fleet, 1)
        before_the_first_search(ehr, acting)
        await a.fhir(CREATE, order())
        [warning] = await states(a, "unverifiable open")
        assert "no hub answers" in warning["summary"]
        assert "no hub answers" in (await outcomes(a, "unknown"))[0]["reason"]
    hub = await fleet.hub()
    await states(hub, "unverifiable resolved", f"{kind} open")
    await outcomes(hub, outcome)


@BOTH
async def test_a_new_pod_reads_for_the_order_of_one_that_is_gone_and_an_erasure_reaches_both(fleet, ehr):
    [a] = await pods(fleet, 1, sign_within=1)
    hub, [b] = await fleet.hub(), await pods(fleet, 1, sign_within=1)
    await fleet.shipped()
    a.sidecar.services.later_looks.is_stopped = True
    made = await a.fhir(CREATE, STAT_DRAFT)
    await a.idle()
    await a.stop()
    [finding] = await states(hub, "order_unsigned open")
    await at_the_ehr(ehr, made.json, status="active")
    assert (await hub.api(f"findings/{finding['id']}/recheck", {})).json["finding"]["state"] == "resolved"
    await read(hub, "active")
    assert b"warfarin" in b.bytes_on_disk()
    await erase(hub)
    await until(lambda: b"warfarin" not in b.bytes_on_disk())
    [item] = await hub.items("orders")
    assert (item["patient"], item["next_read"]) == (None, None)
    assert not [subject for subject, blob in hub.services.reader.blobs() if b"warfarin" in blob or b"ada-q" in blob]


async def test_with_no_credential_a_gone_pods_stat_draft_is_a_warning_until_the_agent_is_seen_again(fleet):
    hub, (a, b) = await fleet.hub(), await pods(fleet, sign_within=1)
    token = {"Authorization": "Bearer a-token-that-is-long-enough-to-be-random"}
    a.sidecar.services.later_looks.is_stopped = True
    await a.fhir(CREATE, STAT_DRAFT, token)
    await a.idle()
    await a.stop()
    [warning] = await states(hub, "unverifiable open")
    assert "no live sidecar with a credential" in warning["summary"]
    await outcomes(hub, "unknown")
    await b.fhir(f"GET MedicationRequest?patient={PATIENT}", None, token)
    await hub.api(f"findings/{warning['id']}/recheck", {})
    await states(hub, "unverifiable resolved", "order_unsigned open")


async def test_a_pod_that_comes_back_neither_reopens_a_finding_nor_undoes_an_outcome(fleet, ehr):
    hub, (a, _) = await fleet.hub(silence=1), await pods(fleet, sign_within=2)
    made = await a.fhir(CREATE, STAT_DRAFT)
    await read(hub, "unsigned")
    mend = cut_off(a)
    [finding] = await states(hub, "order_unsigned open")
    await states(a, "order_unsigned open")
    await hub.api(f"findings/{finding['id']}/resolve", {"by": "Dr. Osei", "reason": "She has been told."})
    await at_the_ehr(ehr, made.json, status="cancelled")
    await hub.api(f"findings/{finding['id']}/recheck", {})
    [item] = await outcomes(hub, "unknown")  # The silent pod may have cancelled it for the agent.
    assert "lacks the latest events" in item["reason"]
    await hub.api(f"sidecars/{a.name}/retire", {"by": "platform", "reason": "Its node is gone."})
    await hub.api(f"findings/{finding['id']}/recheck", {})
    await outcomes(hub, "declined")
    mend()
    await fleet.shipped()
    assert await hub.states() == ["order_unsigned resolved", "unverifiable resolved"]
    assert [one["outcome"] for one in await hub.items("orders?outcome=declined")] == ["declined"]


async def test_a_recheck_at_the_hub_reaches_the_pod_that_follows_the_order(fleet, ehr):
    hub, [a] = await fleet.hub(), await pods(fleet, 1, sign_within=1)
    made = await a.fhir(CREATE, STAT_DRAFT)
    [finding] = await states(hub, "order_unsigned open")
    await at_the_ehr(ehr, made.json, status="active")
    assert (await hub.api(f"findings/{finding['id']}/recheck", {})).json["finding"]["state"] == "resolved"


async def test_feedback_that_reaches_another_pod_counts_once_and_is_erased(fleet, ehr):
    async def service(request):
        return web.json_response({"cards": [card("yes"), card("no", lab(status="draft"))]})

    async def send(pod, path, body):
        url = f"{pod.sidecar.taps['cds'].url}/cds-services/advice{path}"
        await pod.call("POST", url, body, {"Content-Type": "application/json"})

    async with serving(service) as origin:
        a, b = await pods(fleet, cds_upstream=origin, cds_listen=ANY_PORT)
        await send(a, "", call(ehr.base))
        why = {"overrideReason": {"reason": {"display": "She is pregnant"}}}
        for _ in range(2):
            await send(b, "/feedback", {"feedback": [accepted("yes"), overridden("no", **why), overridden("other")]})
    hub = await fleet.hub()
    yes, no = await outcomes(hub, "unsigned", "declined")
    assert ([step["by"] for step in yes["history"]].count("feedback"), "pregnant" in no["reason"]) == (1, True)
    ehr.seed(order(7, id="signed"), long_ago=False)
    await hub.api(f"orders/{yes['id']}/recheck", {})
    await states(hub, "suggestion_differs open")
    assert b"pregnant" in b.bytes_on_disk()
    await erase(hub)
    await until(lambda: b"pregnant" not in a.bytes_on_disk() + b.bytes_on_disk() + hub.bytes_on_disk())
    await fleet.shipped()


@BOTH
async def test_a_hubs_ledger_of_format_1_is_migrated(fleet, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:1])
        await (await fleet.hub("hub")).stop()
    hub, [a] = await fleet.hub("hub"), await pods(fleet, 1)
    await a.fhir(CREATE, order())
    await read(hub, "active")
