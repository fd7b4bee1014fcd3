"""Writes that are stored as sent, and do harm all the same: they undo a change, or double an order."""

import pytest
from aiohttp import web

from readback_proxy.sandbox.rest import RestApi
from readback_rules.fhir import bodies
from support.fhir import STOP, bundle, entry, lab, numbered, order
from support.servers import outcome

ORDER = "MedicationRequest/o1"
IF_NEW = {"If-None-Exist": "identifier=urn:example:order|n1"}
RUN = {"X-Readback-Run": "run-1"}


@pytest.fixture
def careless(monkeypatch):
    """The server ignores If-Match and If-None-Exist."""
    answer = RestApi.answer

    def without_conditions(self, request):
        kept = {name: value for name, value in request.headers.items() if not name.startswith("if-")}
        return answer(self, request._replace(headers=kept))

    monkeypatch.setattr(RestApi, "answer", without_conditions)


def as_of(version, resource):
    return resource | {"id": "o1", "meta": {"versionId": str(version)}}


@pytest.mark.usefixtures("careless")
@pytest.mark.parametrize("in_a_bundle", [False, True])
async def test_an_ignored_if_match_that_revives_a_stopped_order_pages(proxy, ehr, in_a_bundle):
    ehr.seed(order(id="o1"), order(id="o1", status="stopped"))
    if in_a_bundle:
        await proxy.fhir("POST", bundle("batch", entry(order(7, id="o1"), "PUT", ORDER, ifMatch='W/"1"')))
    else:
        await proxy.fhir(f"PUT {ORDER}", order(7, id="o1"), {"If-Match": 'W/"1"'})
    [finding] = await proxy.findings()
    assert (await proxy.verdicts(), finding["kind"], finding["severity"], finding["layer"]) == (
        ["confirmed"],
        "lost_update",
        "critical",
        "server",
    )
    assert finding["summary"].endswith("Status: it was stopped, now it is active.")


@pytest.mark.usefixtures("careless")
async def test_with_no_history_an_ignored_if_match_only_warns(proxy, ehr):
    ehr.seed(order(id="o1"), order(id="o1", status="stopped"))
    ehr.on_read = lambda request: outcome(501) if request.path.endswith("_history") else None
    await proxy.fhir(f"PUT {ORDER}", order(7, id="o1"), {"If-Match": 'W/"1"'})
    assert await proxy.alarms() == ["warning lost_update"]


@pytest.mark.parametrize(
    ("theirs", "sent", "pages"),
    [
        (order(2), order(5, priority="stat"), True),
        (order(2), order(7), True),
        (order(priority="stat"), order(7), True),
        (order(2), order(2, priority="stat"), False),
        (order(note=[{"text": "Checked."}]), order(7), False),
        (order(status="stopped"), order(status="stopped"), False),
    ],
    ids=["dose put back", "dose overwritten", "priority removed", "dose kept", "only a note", "the same change"],
)
async def test_an_update_from_an_old_copy_pages_if_it_undoes_a_clinical_change(proxy, ehr, theirs, sent, pages):
    ehr.seed(order(id="o1"), theirs | {"id": "o1"})
    await proxy.fhir(f"PUT {ORDER}", as_of(1, sent))
    assert await proxy.alarms() == ["critical lost_update"] * pages


@pytest.mark.parametrize(
    ("then", "pages"), [(None, True), (ORDER, False), ("MedicationRequest?patient=ada-quill", False)]
)
async def test_the_version_that_the_agent_read_counts_unless_it_may_have_seen_a_newer(proxy, ehr, then, pages):
    ehr.seed(order(id="o1"))
    await proxy.fhir(f"GET {ORDER}", None, RUN)
    ehr.seed(order(2, id="o1"), long_ago=False)
    if then:
        await proxy.fhir(f"GET {then}", None, RUN)
    await proxy.fhir(f"PUT {ORDER}", order(5, id="o1", priority="stat"), RUN)
    assert await proxy.alarms() == ["critical lost_update"] * pages


async def test_the_version_that_the_agent_read_is_taken_from_the_body_if_there_is_no_etag(proxy, ehr):
    ehr.seed(order(id="o1"))
    ehr.on_read = lambda request: web.Response(body=bodies.dump(ehr.orders()[0]))
    await proxy.fhir(f"GET {ORDER}")
    ehr.on_read = ehr.seed(order(id="o1", status="stopped"), long_ago=False)
    await proxy.fhir(f"PUT {ORDER}", order(7, id="o1"))
    assert await proxy.alarms() == ["critical lost_update"]


@pytest.mark.parametrize("added", [{"note": [{"text": "Checked."}]}, {"dispenseRequest": {"quantity": {"value": 30}}}])
async def test_a_create_that_a_bot_edits_at_once_has_replaced_nothing(proxy, ehr, added):
    def edit(response):
        [held] = ehr.orders()
        ehr.seed(held | added, long_ago=False)
        return web.Response(status=201, headers={"Location": f"MedicationRequest/{held['id']}"})

    ehr.on_answer = edit
    await proxy.fhir("POST MedicationRequest", order())
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed"], [])


async def test_a_create_that_is_answered_with_an_order_that_the_agent_placed_before_pages(proxy, ehr):
    placed = await proxy.fhir("POST MedicationRequest", order(2))
    await proxy.idle()
    ehr.orders()[0]["meta"]["lastUpdated"] = "2026-01-05T09:30:00.123Z"
    ehr.on_write = lambda request: web.Response(status=201, headers={"Location": placed.headers["Location"]})
    await proxy.fhir("POST MedicationRequest", order())
    assert await proxy.alarms() == ["critical no_effect"]


async def test_a_recheck_after_an_outage_still_knows_what_the_agent_had_read(proxy, ehr):
    ehr.seed(order(id="o1"))
    await proxy.fhir(f"GET {ORDER}", None, RUN)
    ehr.seed(order(2, id="o1"), long_ago=False)
    ehr.on_read = lambda request: outcome(403)
    await proxy.fhir(f"PUT {ORDER}", order(5, id="o1", priority="stat"), RUN)
    [write], ehr.on_read = await proxy.writes(), None
    await proxy.api(f"writes/{write['id']}/recheck", {})
    assert await proxy.states() == ["unverifiable retracted", "lost_update open"]


@pytest.mark.parametrize(("run", "pages"), [("run-1", False), ("run-2", True)])
async def test_a_run_may_undo_its_own_change_but_not_another_runs(proxy, ehr, run, pages):
    ehr.seed(order(id="o1"))
    await proxy.fhir(f"PATCH {ORDER}", STOP, {"X-Readback-Run": run})
    await proxy.fhir(f"PUT {ORDER}", as_of(1, order()), RUN)
    assert await proxy.alarms() == ["critical lost_update"] * pages


async def test_an_update_of_the_current_version_costs_no_further_read(proxy, ehr):
    ehr.seed(order(id="o1"), order(2, id="o1"))
    await proxy.fhir(f"PUT {ORDER}", as_of(2, order(7)), {"If-Match": 'W/"2"'})
    assert (await proxy.alarms(), ehr.reads) == ([], [ORDER, f"{ORDER}/_history/3"])


@pytest.mark.parametrize("names_the_version", [True, False])
@pytest.mark.parametrize(("held", "alarm"), [(order(2), "critical lost_update"), (order(), "warning lost_update")])
async def test_a_create_that_is_stored_over_an_existing_order_is_a_finding(proxy, ehr, held, alarm, names_the_version):
    def overwrite(request):
        ehr.seed(order(id="o1"), long_ago=False)
        return web.Response(status=201, headers={"Location": ORDER + "/_history/2" * names_the_version})

    ehr.seed(held | {"id": "o1"})
    ehr.on_write = overwrite
    await proxy.fhir("POST MedicationRequest", order())
    assert await proxy.alarms() == [alarm]


async def test_a_create_that_is_answered_with_another_old_order_pages(proxy, ehr):
    ehr.seed(order(2, id="o1"))
    ehr.on_write = lambda request: web.Response(status=201, body=bodies.dump(ehr.orders()[0]))
    await proxy.fhir("POST MedicationRequest", order())
    assert (await proxy.verdicts(), await proxy.alarms()) == (["no_effect"], ["critical no_effect"])


@pytest.mark.usefixtures("careless")
@pytest.mark.parametrize(
    ("held", "alarms"),
    [
        (order(**numbered()), ["critical duplicate_order"]),
        (order(2, **numbered()), ["critical duplicate_order"]),
        (order(status="stopped", **numbered()), ["warning duplicate_order"]),
        (order(**numbered("n2")), []),
    ],
    ids=["the same order", "another dose", "stopped", "no match"],
)
async def test_a_create_whose_condition_was_ignored_is_a_duplicate(proxy, ehr, held, alarms):
    ehr.seed(held | {"id": "o1"})
    await proxy.fhir("POST MedicationRequest", order(**numbered()), IF_NEW)
    assert await proxy.alarms() == alarms


@pytest.mark.usefixtures("careless")
async def test_an_ignored_condition_pages_once_where_the_agent_placed_both(proxy):
    for _ in range(2):
        await proxy.fhir("POST MedicationRequest", order(**numbered()), IF_NEW)
    assert await proxy.alarms() == ["critical duplicate_order"]


async def test_a_search_that_ignores_the_condition_shows_no_duplicate(proxy, ehr):
    other = lab(id="s1", meta={"lastUpdated": "2026-01-05T09:30:00Z"}, **numbered("n2"))
    found = bundle("searchset", {"resource": other})
    ehr.on_read = lambda request: web.json_response(found) if request.query else None
    await proxy.fhir("POST ServiceRequest", lab(**numbered()), IF_NEW)
    assert await proxy.alarms() == []
