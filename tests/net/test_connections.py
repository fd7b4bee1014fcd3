"""No client holds a descriptor or memory without bound, and each that is cut off is counted."""

import asyncio
import contextlib
from urllib.parse import urlsplit

import pytest
from aiohttp import ClientError, web

from readback_proxy.app import sidecar
from readback_proxy.net import connections
from support.fhir import order
from support.product import TIMEOUT, until

BEGUN = b"GET /fhir/metadata HTTP/1.1\r\nHost: a\r\n"


@pytest.fixture
async def connect():
    with contextlib.ExitStack() as stack:

        async def connected(url, sent=b""):
            reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
            stack.callback(writer.close)
            writer.write(sent)
            return reader, writer

        yield connected


async def rest_of(reader):
    """Until the proxy closes the connection."""
    with contextlib.suppress(ConnectionError):
        return await asyncio.wait_for(reader.read(), TIMEOUT)
    return b""


@pytest.mark.parametrize("listener", ["origin", "admin", "model"])
async def test_a_head_that_never_ends_is_cut_off(tap, connect, listener):
    proxy = await tap(upstream_timeout=0.05)
    reader, _ = await connect(getattr(proxy, listener, proxy.sidecar.taps["model"].url), BEGUN)
    assert (await rest_of(reader)).startswith(b"HTTP/1.1 408 ")
    assert await proxy.metric("overload_total", cap="slow_clients") == 1


async def test_a_connection_that_rests_between_requests_stays_open(start, ehr, connect):
    proxy = await start(ehr.base, upstream_timeout=0.05)
    reader, writer = await connect(proxy.admin)
    for _ in range(2):
        writer.write(b"HEAD /healthz HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
        assert (await reader.readuntil(b"\r\n\r\n")).startswith(b"HTTP/1.1 200 ")
        await rest_of((await connect(proxy.admin, BEGUN))[0])


async def test_a_huge_head_is_cut_off_and_a_huge_body_is_not(proxy, ehr, connect):
    reader, _ = await connect(proxy.origin, BEGUN + b"X-Long: %b\r\n" % (b"x" * 100_000) * 12)
    await rest_of(reader)
    assert not ehr.requests
    assert (await proxy.fhir("POST MedicationRequest", order(note=[{"text": "x" * 1_200_000}]))).status == 201
    assert await proxy.metric("overload_total", cap="request_bytes") == 1


async def test_of_unfinished_uploads_the_largest_gives_way(proxy, ehr, connect, monkeypatch):
    monkeypatch.setattr(connections, "MAX_HELD", 50_000)
    head = b"POST /fhir/Basic HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Length: 45000\r\n\r\n"
    (large, _), (small, writer) = [await connect(proxy.origin, head + b" " * size) for size in (40_000, 20_000)]
    assert (await rest_of(large)).startswith(b"HTTP/1.1 503 ")
    writer.write(b" " * 25_000)
    assert (await rest_of(small)).startswith(b"HTTP/1.1 400 ")
    assert len(ehr.writes) == await proxy.metric("overload_total", cap="request_bytes") == 1


async def test_a_request_counts_until_it_is_answered(proxy, ehr, monkeypatch):
    monkeypatch.setattr(connections, "MAX_HELD", 1_500_000)
    large, may_answer = order(note=[{"text": "x" * 1_000_000}]), asyncio.Event()

    async def slowly(response):
        await may_answer.wait()

    ehr.on_answer = slowly
    first = asyncio.create_task(proxy.fhir("POST MedicationRequest", large))
    await until(lambda: ehr.writes)
    with contextlib.suppress(ClientError):  # the refusal may be lost, since the body is still being sent
        await proxy.fhir("POST MedicationRequest", large)
    assert await proxy.metric("overload_total", cap="request_bytes") == len(ehr.writes) == 1
    may_answer.set()
    assert (await first).status == (await proxy.fhir("POST MedicationRequest", large)).status == 201


async def test_a_client_that_reads_nothing_is_cut_off(tap, model, connect):
    async def endless(request):
        await (response := web.StreamResponse()).prepare(request)
        with contextlib.suppress(ConnectionError):
            while True:
                await response.write(bytes(2**20))
        return response

    proxy, model.instead = await tap(upstream_timeout=0.05), endless
    await connect(proxy.sidecar.taps["model"].url, BEGUN + b"\r\n")
    await until(lambda: proxy.metric("overload_total", cap="slow_clients"))
    await until(lambda: proxy.metric("tap_requests_total", tap="model"))  # which counts it at its end


async def test_an_idle_connection_gives_way_and_a_busy_one_does_not(start, ehr, connect, monkeypatch):
    monkeypatch.setattr(sidecar, "Connections", lambda timeout: connections.Connections(timeout, 1))
    proxy, may_answer = await start(ehr.base), asyncio.Event()

    async def slowly(response):
        await may_answer.wait()

    ehr.on_answer = slowly
    idle, _ = await connect(proxy.origin, b"HEAD /fhir/Patient/1 HTTP/1.1\r\nHost: a\r\n\r\n")
    may_answer.set()
    await idle.readuntil(b"\r\n\r\n")
    may_answer.clear()
    ehr.requests.clear()
    monkeypatch.setattr(connections, "IDLE", -1)
    first = asyncio.create_task(proxy.fhir("POST MedicationRequest", order()))
    assert await rest_of(idle) == b""
    await until(lambda: ehr.writes)

    monkeypatch.setattr(connections, "IDLE", TIMEOUT)
    refused = await proxy.fhir("POST MedicationRequest", order(10))
    assert (refused.status, refused.json["issue"][0]["code"]) == (503, "throttled")
    assert await proxy.metric("overload_total", cap="connections") == 1
    may_answer.set()
    assert ((await first).status, len(ehr.writes)) == (201, 1)


async def test_the_body_of_a_refused_request_does_not_count(start, ehr, connect, monkeypatch):
    monkeypatch.setattr(connections, "MAX_HELD", 2_500_000)
    proxy, head = await start(ehr.base, max_body_mib=1), b"POST /fhir/Basic HTTP/1.1\r\nHost: a\r\n"
    reader, writer = await connect(proxy.origin, head + b"Content-Length: 2400000\r\n\r\n")
    assert (await reader.readuntil(b"}]}")).startswith(b"HTTP/1.1 413 ")
    writer.write(bytes(2_400_000))
    await until(lambda: any(one.is_waiting for one in proxy.sidecar.listeners[0].server.connections))
    assert (await proxy.fhir("POST MedicationRequest", order(note=[{"text": "x" * 900_000}]))).status == 201
