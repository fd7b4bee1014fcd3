"""A request goes upstream once and as it came, and its answer comes back as it was given."""

import asyncio
import contextlib
import gzip
import ssl

import pytest
import trustme

from support.fhir import order
from support.parts import free_port
from support.product import until
from support.servers import ehr_server

CREATED = b"HTTP/1.1 201 Created\r\nContent-Length: 0\r\n\r\n"


def message(line, *headers, body=b""):
    length = [b"Content-Length: %d" % len(body)] if body else []
    return b"\r\n".join([line + b" HTTP/1.1", b"Host: proxy", b"Connection: close", *headers, *length, b"", body])


@pytest.fixture
async def proxy(start, wire):
    return await start(wire.base, max_body_mib=1)


@pytest.mark.parametrize(
    "target",
    [b"/fhir/Task?a=%7c|%2F+%20&&b", b"/fhir//Task/../x%2fy?", b"/oauth/token", b"/fhir?_getpages=" + b"p" * 20_000],
    ids=["query", "path", "outside the base", "long"],
)
async def test_the_target_arrives_byte_for_byte(proxy, wire, target):
    await proxy.raw(message(b"GET " + target))
    assert wire.received[0][0].startswith(b"GET " + target + b" HTTP/1.1\r\n")


async def test_end_to_end_headers_and_the_body_arrive_and_nothing_else_does(proxy, wire):
    kept = [b'If-Match: W/"1"', b"If-None-Exist: family=M\xfcller", b"X-A: 1", b"X-A: 2", b"Content-Encoding: gzip"]
    body = gzip.compress(b"\xff not FHIR")
    await proxy.raw(message(b"POST /fhir/Task", *kept, b"Connection: X-Hop", b"X-Hop: 1", b"TE: trailers", body=body))
    [(head, arrived)] = wire.sent("POST")
    added = [b"Host: " + wire.base.split("/")[2].encode(), b"Content-Length: %d" % len(body)]
    assert sorted(head.strip().split(b"\r\n")[1:]) == sorted(kept + added)
    assert arrived == body


async def test_an_answer_keeps_its_headers_and_its_coding_and_sets_no_cookie_for_others(proxy, wire):
    body = gzip.compress(b"{}")
    headers = [b'ETag: W/"2"', b"Set-Cookie: a=1", b"Set-Cookie: b=2", b"Content-Encoding: gzip"]
    wire.reply = b"\r\n".join([b"HTTP/1.1 200 Fine", *headers, b"Content-Length: %d" % len(body), b"", body])
    for _ in range(2):
        head, arrived = await proxy.raw(message(b"GET /fhir/Task/1"))
    assert {b"http/1.1 200 fine", *map(bytes.lower, headers)} <= set(head.lower().split(b"\r\n"))
    assert arrived == body
    assert b"cookie" not in wire.received[1][0].lower()


@pytest.mark.parametrize(("method", "status"), [(b"HEAD", 200), (b"GET", 304)])
async def test_an_answer_without_a_body_is_not_waited_for(proxy, wire, method, status):
    wire.reply = b"HTTP/1.1 %d OK\r\nContent-Length: 50\r\n\r\n" % status
    head, body = await proxy.raw(message(method + b" /fhir/Task/1"))
    assert (int(head.split()[1]), body) == (status, b"")


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
async def test_a_write_is_not_sent_again_when_a_used_connection_drops(proxy, wire, method):
    async def drop_writes(writer):
        if wire.received[-1][0].startswith(b"GET"):
            writer.write(type(wire).reply)
        else:
            writer.transport.abort()

    wire.reply = drop_writes
    await proxy.fhir("GET metadata")
    answer = await proxy.fhir(f"{method} MedicationRequest/1", order())
    await proxy.idle()
    assert (answer.status, answer.json["resourceType"], len(wire.sent(method))) == (502, "OperationOutcome", 1)


@pytest.mark.parametrize("status", [301, 307])
async def test_a_redirect_is_handed_on_and_not_followed(proxy, wire, status):
    wire.reply = f"HTTP/1.1 {status} Moved\r\nLocation: {wire.base}/Moved\r\nContent-Length: 0\r\n\r\n".encode()
    answer = await proxy.fhir("POST MedicationRequest", order())
    await proxy.idle()
    assert (answer.status, answer.headers["Location"]) == (status, f"{proxy.base}/Moved")
    assert not any(b"Moved" in head for head, _ in wire.received)


async def test_an_unreachable_server_gives_502_and_the_write_is_rejected_at_once(start):
    proxy = await start(f"http://127.0.0.1:{free_port()}/fhir", settle=3600)
    answer = await proxy.fhir("POST MedicationRequest", order())
    assert (answer.status, await proxy.verdicts()) == (502, ["rejected"])
    assert "was not sent" in answer.json["issue"][0]["diagnostics"]
    assert (await proxy.call("GET", f"{proxy.admin}/readyz")).status == 200


async def test_a_silent_server_gives_504(start, wire):
    wire.reply = lambda writer: asyncio.Event().wait()
    proxy = await start(wire.base, upstream_timeout=0.05)
    answer = await proxy.fhir("POST MedicationRequest", order())
    assert (answer.status, answer.json["issue"][0]["code"]) == (504, "timeout")


async def test_a_body_above_the_limit_gets_413_before_it_is_sent(proxy, wire):
    reader, writer = await proxy.connect()
    with contextlib.closing(writer):
        writer.write(message(b"POST /fhir/Binary", b"Content-Length: 2000000"))
        assert b" 413 " in await reader.readline()
    assert (await proxy.verdicts(), wire.received) == (["rejected"], [])


async def test_a_chunked_body_is_held_to_the_limit_too(proxy, wire):
    reader, writer = await proxy.connect()
    with contextlib.closing(writer):
        writer.write(message(b"POST /fhir/Binary", b"Transfer-Encoding: chunked") + b"100001\r\n" + bytes(2**20 + 1))
        assert b" 413 " in await reader.readline()
    assert wire.received == []


async def test_half_a_request_is_not_sent(proxy, wire):
    _, writer = await proxy.connect()
    with contextlib.closing(writer):
        writer.write(message(b"POST /fhir/Task", b"Content-Length: 100") + b'{"resourceType":')
        await until(lambda: proxy.sidecar.relays[0].in_flight)
    await until(lambda: not proxy.sidecar.relays[0].in_flight)
    assert (await proxy.verdicts(), wire.received) == (["rejected"], [])


async def test_expect_100_continue_is_answered(proxy, wire):
    wire.reply = CREATED
    reader, writer = await proxy.connect()
    with contextlib.closing(writer):
        writer.write(message(b"POST /fhir/Task", b"Expect: 100-continue", b"Content-Length: 2"))
        assert await reader.readuntil(b"\r\n\r\n") == b"HTTP/1.1 100 Continue\r\n\r\n"
        writer.write(b"{}")
        assert b" 201 " in await reader.readline()


async def test_an_answer_streams_and_half_of_one_does_not_pass_for_whole(proxy, wire):
    seen = asyncio.Event()

    async def half(writer):
        writer.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nfirst\r\n")
        await seen.wait()
        writer.transport.abort()

    wire.reply = half
    reader, writer = await proxy.connect()
    with contextlib.closing(writer):
        writer.write(message(b"GET /fhir/Binary/1"))
        await reader.readuntil(b"first\r\n")
        seen.set()
        with contextlib.suppress(ConnectionError):
            assert await reader.read() == b""


async def test_a_write_is_seen_through_when_the_agent_hangs_up(start, ehr):
    proxy, gone = await start(ehr.base), asyncio.Event()

    async def after_the_agent_left(request):
        await gone.wait()

    ehr.on_write = after_the_agent_left
    request = asyncio.create_task(proxy.fhir("POST MedicationRequest", order()))
    await until(lambda: ehr.writes)
    request.cancel()
    await until(lambda: not any(c.transport for c in proxy.sidecar.listeners[0].server.connections))
    gone.set()
    [finding] = await proxy.findings()
    assert (finding["kind"], finding["layer"]) == ("stored_despite_error", "harness")


@pytest.mark.parametrize(("trusts", "shows_certificate", "status"), [(1, 1, 201), (0, 1, 502), (1, 0, 502)])
async def test_tls_checks_the_server_and_shows_a_client_certificate(start, tmp_path, trusts, shows_certificate, status):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.configure_trust(tls)
    tls.verify_mode = ssl.CERT_REQUIRED
    (authority if trusts else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("agent.example").private_key_and_cert_chain_pem.write_to_path(tmp_path / "client.pem")
    async with ehr_server(tls) as ehr:
        certificate = tmp_path / "client.pem" if shows_certificate else None
        proxy = await start(ehr.base, upstream_ca=tmp_path / "ca.pem", upstream_cert=certificate)
        assert (await proxy.fhir("POST MedicationRequest", order())).status == status
        assert len(ehr.orders()) == (status == 201)
        if status == 201:
            assert await proxy.verdicts() == ["confirmed"]


async def test_a_control_byte_in_a_header_does_not_turn_a_success_into_an_error(proxy, wire):
    wire.reply = CREATED.replace(b"\r\n", b"\r\nX-Note: a\x1bb\r\n", 1)
    answer = await proxy.fhir("POST MedicationRequest", order())
    assert (answer.status, answer.headers["X-Note"]) == (201, "a b")
