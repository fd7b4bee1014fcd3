"""Links keep the agent on the proxy, and names tie its requests to a run."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readback_proxy.net.links import Links
from readback_proxy.net.paging_links import JsonPage, XmlPage
from readback_rules.fhir import xml
from readback_rules.fhir.addresses import Base
from support.fhir import order

UPSTREAM, HOME = "https://ehr.example/fhir", "http://proxy"


def page(url):
    decoy = {
        "resourceType": "Patient",
        "text": 'a \\" "link": [',
        "link": [{"relation": "next", "url": f"{UPSTREAM}/x"}],
    }
    entries = [{"fullUrl": f"{UPSTREAM}/Patient/1", "resource": decoy}]
    return {"resourceType": "Bundle", "entry": entries, "link": [{"relation": "next", "url": url}], "total": 1}


@given(st.lists(st.integers(0, 400), max_size=30), st.sampled_from([None, 1]))
def test_only_the_pages_own_links_change_wherever_the_stream_is_split(cuts, indent):
    raw, edges = json.dumps(page(f"{UPSTREAM}/Patient?p=]"), indent=indent).encode(), [0, *sorted(cuts), None]
    rewriter = JsonPage(Links(Base(UPSTREAM), HOME, ["Patient"]))
    passed = b"".join(rewriter.feed(raw[a:b], last=b is None) for a, b in zip(edges, edges[1:], strict=False))  # noqa: RUF007
    assert json.loads(passed) == page(f"{HOME}/fhir/Patient?p=]")


@given(st.lists(st.integers(0, 600), max_size=30))
def test_the_same_holds_for_a_page_in_xml(cuts):
    raw, edges = xml.write(page(f"{UPSTREAM}/Patient?p='&copy=1")), [0, *sorted(cuts), None]
    rewriter = XmlPage(Links(Base(UPSTREAM), HOME, ["Patient"]))
    passed = b"".join(rewriter.feed(raw[a:b], last=b is None) for a, b in zip(edges, edges[1:], strict=False))  # noqa: RUF007
    assert xml.read(passed) == xml.read(xml.write(page(f"{HOME}/fhir/Patient?p='&copy=1")))


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("http://10.0.0.7:8080/internal/Patient?page=2", f"{HOME}/fhir/Patient?page=2"),
        ("https://EHR.example:443/fhir?_getpages=1", f"{HOME}/fhir?_getpages=1"),
        ("https://alias.example/r4?_getpages=1", f"{HOME}/fhir?_getpages=1"),
        ("https://elsewhere.example/help", "https://elsewhere.example/help"),
    ],
)
def test_a_link_under_another_of_the_servers_names_is_rewritten(link, expected):
    links = Links(Base(UPSTREAM, ("https://alias.example/r4",)), HOME, ["Patient"])
    assert json.loads(JsonPage(links).feed(json.dumps(page(link)).encode(), last=True)) == page(expected)


async def test_a_compressed_page_is_rewritten_and_its_headers_agree(start, wire):
    body = gzip.compress(json.dumps(page(f"{wire.base}/Patient?p=2")).encode())
    head = b"HTTP/1.1 200 OK\r\nContent-Type: application/fhir+json\r\nContent-Encoding: gzip\r\nContent-Length: %d"
    wire.reply = head % len(body) + b"\r\n\r\n" + body
    proxy = await start(wire.base)
    answer = await proxy.fhir("GET Patient")
    assert (answer.json, answer.headers.get("Content-Encoding")) == (page(f"{proxy.base}/Patient?p=2"), None)


async def test_a_run_prefix_is_removed_on_the_way_up_and_kept_in_links(proxy, ehr):
    base = f"{proxy.origin}/_run/night%201/fhir"
    ehr.seed(order(1, id="a"))
    created = await proxy.call("POST", f"{base}/MedicationRequest", order())
    first = await proxy.call("GET", f"{base}/MedicationRequest?_count=1")
    assert created.headers["Location"].startswith(f"{base}/MedicationRequest/")
    assert all(link["url"].startswith(base) for link in first.json["link"])
    assert first.json["entry"][0]["fullUrl"].startswith(ehr.base)
    assert [write["run"] for write in await proxy.writes()] == ["night 1"]


@pytest.mark.parametrize(
    ("headers", "run", "agent"),
    [
        ({"X-Readback-Run": "a", "X-Readback-Agent": "scribe", "baggage": "readback.run=b"}, "a", "scribe"),
        ({"baggage": "k=v, readback.run=b%20c;p=1,readback.agent=scribe"}, "b c", "scribe"),
        ({"traceparent": f"00-{'ab' * 16}-{'cd' * 8}-01"}, "ab" * 16, None),
        ({"X-Readback-Agent": '"} 1'}, None, "other"),
    ],
)
async def test_a_run_and_its_agent_are_named(proxy, headers, run, agent):
    await proxy.fhir("POST MedicationRequest", order(), headers)
    assert [(write["run"], write["agent"]) for write in await proxy.writes()] == [(run, agent)]
