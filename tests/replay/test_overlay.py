"""A rerun sees one frozen chart plus its own writes, and never writes to the server."""

import asyncio
import contextlib
import json
from types import SimpleNamespace

import pytest
import uvloop
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st
from multidict import CIMultiDict
from yarl import URL

from readback_proxy.checks.reads import open_reads
from readback_proxy.config.settings import Settings
from readback_proxy.credentials.credential import Credential
from readback_proxy.replay import chart, overlay
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.writes import READ_ONLY_OPERATIONS
from readback_rules.replay.comparison import in_words, shown
from readback_rules.replay.runs import of_requests
from support import parts, product, servers
from support.fhir import PATIENT, STOP, bundle, entry, lab, numbered, order

DOSE_POINTER = "dosageInstruction/0/doseAndRate/0/doseQuantity/value"
MINE = "MedicationRequest?patient=ada-quill"
ADA = {"resourceType": "Patient", "id": "ada-quill"} | numbered("mrn-1")


@contextlib.asynccontextmanager
async def overlaid(upstream):
    """Yields a function that opens another run on the same chart."""
    async with contextlib.AsyncExitStack() as stack:
        frozen = chart.FrozenChart(Base(upstream), open_reads(stack, Settings(upstream=upstream)))
        overlays, http = (
            await stack.enter_async_context(overlay.listening()),
            await stack.enter_async_context(product.session()),
        )

        def opened(seeds=None):
            own = overlay.Overlay(frozen, seeds or {}, Credential.of_caller(CIMultiDict()))
            return Client(http, stack.enter_context(overlays.serving(own)), own)

        yield opened


class Client:
    def __init__(self, http, base, own=None):
        self.http, self.base, self.overlay = http, base, own

    async def __call__(self, request, body=None, headers=None):
        method, _, target = request.partition(" ")
        url = URL(target if target.startswith("http") else f"{self.base}/{target}", encoded=True)
        kind = {"Content-Type": "application/json-patch+json" if isinstance(body, list) else "application/fhir+json"}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        async with self.http.request(method, url, data=data, headers=kind | (headers or {})) as answer:
            raw = await answer.read()
        return SimpleNamespace(status=answer.status, headers=answer.headers, raw=raw, json=raw and json.loads(raw))

    async def found(self, query):
        """The resources on all pages."""
        found = []
        while query:
            page = await self(f"GET {query}")
            assert page.status == 200, page.raw
            found += [one["resource"] for one in page.json.get("entry", [])]
            query = next((link["url"] for link in page.json.get("link", []) if link["relation"] == "next"), None)
        return found

    async def ids(self, query):
        return [resource["id"] for resource in await self.found(query)]


@pytest.fixture
async def opened(ehr):
    ehr.seed(ADA, *(order(n, id=name, authoredOn=f"2026-01-0{n}") for n, name in enumerate("abc", 1)), lab(id="l"))
    async with overlaid(ehr.base) as opening:
        yield opening
    assert ehr.writes == []


async def test_a_run_sees_its_own_writes_and_no_other_runs(opened):
    one, other = opened(), opened()
    created = await one("POST MedicationRequest", order(9))
    assert (await one(f"GET {created.headers['Location']}")).json == created.json
    assert (await one("PATCH MedicationRequest/a", STOP)).json["meta"]["versionId"] == "2"
    assert (await one("PUT MedicationRequest/b", order(7, id="b"), {"If-Match": 'W/"9"'})).status == 412
    assert [(await one(f"{method} MedicationRequest/c")).status for method in ("DELETE", "GET")] == [204, 410]
    assert await one.ids(f"{MINE}&status=active") == ["b", created.json["id"]]
    assert await one.ids(f"{MINE}&status=stopped") == ["a"]
    assert await other.ids(f"{MINE}&status=active") == ["a", "b", "c"]
    assert (await other(f"GET MedicationRequest/{created.json['id']}")).status == 404
    assert [request.method for request in one.overlay.requests if request.method != "GET"] == [
        "POST",
        "PATCH",
        "DELETE",
    ]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        (f"{MINE}&_sort=-authoredon&_count=1", "new c b a"),
        (f"{MINE}&authoredon=ge2026-01-03", "c new"),
        (f"{MINE}&authoredon=2026-01", "a b c"),
        ("MedicationRequest?patient=another", ""),
        (f"MedicationRequest?subject={PATIENT}&code=other", ""),
        ("MedicationRequest?_id=readback-1", "new"),
        ("MedicationRequest?_id=readback-1&_include=MedicationRequest:subject", "new ada-quill"),
        ("ServiceRequest?patient=ada-quill", "l"),
    ],
)
async def test_a_search_reflects_a_new_order(opened, query, wanted):
    run = opened()
    await run("POST MedicationRequest", order(authoredOn="2026-02-01T08:00:00Z"))
    assert await run.ids(query) == wanted.replace("new", "readback-1").split()


async def test_bundles_and_conditions_see_the_chart_and_the_entries_before_them(opened):
    run, new = opened(), order(subject={"reference": "Patient?identifier=mrn-1"}, **numbered())
    follows = lab(basedOn=[{"reference": "urn:uuid:1"}])
    done = await run(
        "POST ",
        bundle(
            "transaction",
            entry(new, full_url="urn:uuid:1"),
            entry(follows),
            entry(None, "DELETE", "MedicationRequest/a"),
        ),
    )
    assert [one["response"]["status"][:3] for one in done.json["entry"]] == ["201", "201", "204"]
    assert await run.ids("ServiceRequest?based-on=MedicationRequest/readback-1") == ["readback-1"]
    assert (await run("POST MedicationRequest", order(), {"If-None-Exist": "identifier=n1"})).status == 200
    failed = await run("POST ", bundle("transaction", entry(order()), entry(lab(), url="MedicationRequest")))
    assert (failed.status, await run.ids(MINE)) == (400, ["b", "c", "readback-1"])
    await run("POST ", bundle("batch", entry(order(8)), entry(lab(), url="MedicationRequest")))
    assert len(run.overlay.requests[-1].body["entry"]) == 1


async def test_the_chart_stays_as_it_was_first_seen(opened, ehr):
    first, later = opened(), opened()
    before = await first.found(MINE)
    ehr.store.put("MedicationRequest", "a", order(99))
    ehr.store.put("MedicationRequest", "z", order())
    later.overlay.rest.store.chart._frozen_at -= 60
    assert await later.found(MINE) == await later.found(f"{MINE}&status=active") == before
    assert ((await later("GET MedicationRequest/a")).json, ehr.reads.count(MINE)) == (before[0], 1)


async def test_no_answer_leads_to_the_server_and_the_agents_credential_reads(opened, ehr):
    run = opened()
    page = await run(f"GET {MINE}&_count=2", headers={"Authorization": "Bearer of-the-agent"})
    assert (ehr.base.encode() in page.raw, page.json["entry"][0]["fullUrl"]) == (
        False,
        f"{run.base}/MedicationRequest/a",
    )
    assert (ehr.requests[-1].headers["Authorization"], await run.ids(f"{MINE}&_count=2")) == (
        "Bearer of-the-agent",
        ["a", "b", "c"],
    )


@pytest.mark.parametrize(
    "request_",
    [
        "POST MedicationRequest/$submit",
        "GET Patient/ada-quill/$expunge",
        "GET $export",
        "GET MedicationRequest?_method=DELETE",
        "GET MedicationRequest/_history",
        "GET Patient?_revinclude=MedicationRequest:subject",
        "GET MedicationRequest?_id=readback-1&intended-dispenser=1",
    ],
)
async def test_what_cannot_be_emulated_is_refused(opened, ehr, request_):
    run = opened()
    await run("POST MedicationRequest", order())
    assert ((await run(request_)).status, len(run.overlay.rest.refused)) == (501, 1)
    assert [read for read in ehr.reads if "$" in read or "_method" in read] == []


async def test_a_server_that_fails_spoils_the_run_and_is_not_frozen(opened, ehr, monkeypatch):
    monkeypatch.setattr(chart, "RETRY_PAUSES", (0,))
    first, later, ehr.on_read = opened(), opened(), lambda request: servers.outcome(500)
    assert ((await first(f"GET {MINE}")).status, first.overlay.failure) == (502, "a read of the chart got HTTP 500")
    ehr.on_read = None
    assert (await later.ids(MINE), later.overlay.failure) == (["a", "b", "c"], "")


@pytest.mark.parametrize("seed", [None, order(50, id="a"), order(id="a", status="stopped")])
async def test_a_probes_change_is_read_only_by_a_request_that_touches_it(opened, seed):
    run = opened({"MedicationRequest/a": seed})
    (
        await run("GET MedicationRequest/b"),
        await run("GET MedicationRequest?patient=another"),
        await run("GET ServiceRequest"),
    )
    assert not run.overlay.has_read
    found = [one for one in await run.found(f"{MINE}&status=active") if one["id"] == "a"]
    assert (found, run.overlay.has_read) == ([seed] * (seed is not None and seed["status"] == "active"), True)


async def test_a_patch_and_a_delete_are_known_by_their_drug_and_what_changed_nothing_is_no_order(opened):
    run = opened()
    await run("PATCH MedicationRequest/a", [{"op": "replace", "path": f"/{DOSE_POINTER}", "value": 10}])
    await run("DELETE MedicationRequest/b"), await run("DELETE MedicationRequest/absent")
    await run("POST ServiceRequest", lab(), {"If-None-Exist": "code=6301-6"})
    found = [in_words(shown(one), ()) for one in of_requests("t", "0", run.overlay.requests).orders]
    assert found == ["change warfarin, 10 mg, by mouth, once a day", "stop warfarin (MedicationRequest/b)"]


@pytest.mark.parametrize(("query", "wanted"), [("date=2026-03-01", 200), ("value-quantity=lt3", 501)])
async def test_the_server_judges_what_a_change_leaves_alone(opened, ehr, query, wanted):
    late = {"resourceType": "Observation", "id": "k", "effectiveDateTime": "2026-03-01T21:00:00-05:00"}
    ehr.on_read = lambda request: web.json_response(bundle("searchset", {"resource": late}))
    page = await opened({"Observation/k": late | {"valueQuantity": {"value": 2.9}}})(f"GET Observation?{query}")
    assert (page.status, b"2.9" in page.raw) == (wanted, wanted == 200)


PATHS = [
    "",
    "MedicationRequest",
    "Patient",
    "a",
    "readback-1",
    "_search",
    "_history",
    "_page",
    "1",
    "metadata",
    "$everything",
    "$submit",
    "%24submit",
    "$graphql",
    "..",
    "%2e%2e",
    "a%2F$submit",
    "a;b",
    "token",
    "%3F_method=PUT",
]
QUERIES = [
    "",
    "patient=ada-quill",
    "_method=POST",
    "identifier=n1",
    "_count=1",
    "patient.identifier=mrn-1",
    "_sort=x",
    "=&%",
]
METHODS = st.sampled_from(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"])
TARGETS = st.builds(
    "{}?{}".format, st.lists(st.sampled_from(PATHS), max_size=3).map("/".join), st.sampled_from(QUERIES)
)
CONTENTS = st.sampled_from(
    [None, order(), order(id="a"), order(subject={"reference": "Patient?identifier=mrn-1"}), STOP, 7, {"entry": 1}]
)
ENTRIES = st.builds(
    lambda method, url, content: {"request": {"method": method, "url": url}, "resource": content},
    METHODS,
    TARGETS,
    CONTENTS,
)
BUNDLES = st.builds(
    lambda kind, entries: bundle(kind, *entries),
    st.sampled_from(["batch", "transaction"]),
    st.lists(ENTRIES, max_size=3),
)
HEADERS = st.sampled_from(
    [{}, {"X-HTTP-Method-Override": "DELETE"}, {"If-None-Exist": "identifier=n1"}, {"Prefer": "respond-async"}]
)
REQUESTS = st.one_of(
    st.tuples(METHODS, TARGETS, CONTENTS, HEADERS),
    st.tuples(st.just("POST"), st.just(""), BUNDLES, HEADERS),
    st.tuples(METHODS, st.sampled_from(["MedicationRequest", "MedicationRequest/a"]), CONTENTS, HEADERS),
)


@settings(max_examples=150)
@given(
    st.lists(REQUESTS, min_size=3, max_size=12),
    st.sampled_from([{}, {"MedicationRequest/a": None}, {"Patient/ada-quill": ADA}]),
)
def test_no_sequence_of_requests_in_a_rerun_or_a_probe_sends_a_write_upstream(requests, seeds):
    async def play():
        async with servers.ehr_server() as ehr, overlaid(ehr.base) as opening:
            ehr.seed(ADA, order(id="a"))
            run, mark = opening(seeds), ehr.store.mark()
            for method, target, content, headers in requests:
                assert (await run(f"{method} {target}", content, headers)).status != 500
            assert ehr.store.mark() == mark
            for request in ehr.requests:
                operations = {part for part in request.path.split("/") if part.startswith("$")} - READ_ONLY_OPERATIONS
                overrides = [name for name in (*request.headers, *request.query) if "method" in name.lower()]
                assert (request.method, request.path[:5], operations, overrides) == ("GET", "/fhir", set(), [])

    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        runner.run(play())


@pytest.mark.parametrize("server", [parts.sekmet, parts.medplum])
async def test_an_overlay_answers_searches_as_a_real_server_does_after_the_same_writes(server, tmp_path):
    async def play(client):
        await client("POST MedicationRequest", order(8, authoredOn="2026-02-01T08:00:00Z", **about))
        await client(
            f"PUT MedicationRequest/{ids[0]}", order(1, id=ids[0], status="stopped", authoredOn="2026-01-01", **about)
        )
        await client(f"DELETE MedicationRequest/{ids[1]}")
        mine = f"MedicationRequest?subject={about['subject']['reference']}"
        more = ("", "&status=active", "&status=stopped,draft", "&authoredon=gt2026-01-03", "&code=11289", "&code=1")
        found = [await client.found(f"{mine}{one}&_sort=-authoredon") for one in more]
        return [[(one["status"], one["authoredOn"][:10]) for one in its] for its in found]

    with server(tmp_path) as base:
        async with product.session() as http, overlaid(base) as opening:
            real = Client(http, base)
            about = {
                "subject": {
                    "reference": f"Patient/{(await real('POST Patient', {'resourceType': 'Patient'})).json['id']}"
                }
            }
            ids = [
                (await real("POST MedicationRequest", order(n, authoredOn=f"2026-01-0{n}", **about))).json["id"]
                for n in range(1, 6)
            ]
            emulated = await play(opening())
            assert (emulated, len(emulated[0])) == (await play(real), 5)


def test_a_resumed_chart_asks_again_for_a_page_whose_link_was_cut_and_keeps_its_resources():
    frozen, target = chart.FrozenChart(Base("https://ehr.example/fhir"), None), f"/fhir/{MINE}"
    link = {"relation": "next", "url": "https://ehr.example/fhir?_getpages=redacted"}
    frozen.resume(target, chart.Page(200, bundle("searchset", {"resource": order(id="a")}) | {"link": [link]}))
    with pytest.raises(chart.PageNeeded):
        frozen.page(target)
    assert frozen.resource("MedicationRequest/a").content == order(id="a")
