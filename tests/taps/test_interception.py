"""Real mitmproxy and real TLS. Names under .test never resolve, so what is answered there came from a listener."""

import asyncio
import contextlib
import gzip
import json
import logging
import os
import re
import signal
import socket
import ssl
import sys
from datetime import UTC, datetime
from types import SimpleNamespace
from urllib.parse import urlsplit

import aiohttp
import pytest
import pytest_asyncio
import trustme
from aiohttp import web

from readback_proxy.base.errors import Problem
from readback_proxy.config.settings import Address, Settings
from readback_proxy.taps.interception import intercepting
from readback_proxy.taps.mitm import child
from readback_rules.fhir.addresses import split_origin
from support import servers
from support.fhir import order
from support.intercepted import Through, certified, connected, head_of, path_with_mitmproxy, trusting, tunnel
from support.product import ANY_PORT, TIMEOUT, as_process, environment, session, until

CREATE = "POST MedicationRequest"
shared = pytest.mark.asyncio(loop_scope="module")  # mitmproxy takes a second to start


@pytest.fixture
def mitmproxy(monkeypatch):
    monkeypatch.setenv("PATH", path_with_mitmproxy())


def address_of(url):
    return Address("127.0.0.1", urlsplit(url).port)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def stage(tmp_path_factory):
    """Scripted listeners behind one interceptor."""

    def listener(name):
        async def handle(request):
            return web.json_response([name, request.headers.get("X-Readback-Intercepted")])

        return stack.enter_async_context(servers.serving(handle))

    async def scripted(request):
        return await made.script(request)

    folder, made = tmp_path_factory.mktemp("stage"), SimpleNamespace()
    async with contextlib.AsyncExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("PATH", path_with_mitmproxy())
        tls, made.other_ca = certified(folder)
        made.wire = await stack.enter_async_context(servers.wire_server())
        made.upstream = await stack.enter_async_context(servers.wire_server())
        made.allowed = await stack.enter_async_context(servers.serving(scripted, tls))
        made.fhir, made.plain, made.forbidden = [await listener(name) for name in ("fhir", "plain", "forbidden")]
        listeners = {
            "https://Gateway.test:443/api/fhir": made.fhir,
            "http://ehr.test:8090/r4": made.fhir,
            made.upstream.base.replace("http:", "https:"): made.fhir,
            "https://gateway.test/api": await listener("model"),
            "https://gateway.test/api/fhir/tools/": await listener("mcp"),
            "https://wire.test": made.wire.base,
            "https://scripted.test": await stack.enter_async_context(servers.serving(scripted)),
        }
        hosts = ("*.test.invalid", *(urlsplit(url).netloc for url in (made.allowed, made.plain, made.upstream.base)))
        settings = Settings(data_dir=folder, intercept_listen=ANY_PORT, intercept_allow=hosts)
        made.address = await stack.enter_async_context(
            intercepting(settings, {url: address_of(at) for url, at in listeners.items()})
        )
        made.folder, made.tls, made.http = (
            folder / "ca",
            trusting(folder / "ca"),
            await stack.enter_async_context(session()),
        )
        made.request = lambda method, url, **more: made.http.request(
            method, url, **{"proxy": made.address.url, "ssl": made.tls} | more
        )
        yield made


@shared
@pytest.mark.parametrize(
    ("target", "listener"),
    [
        ("/api/fhir/Patient?name=/api", "fhir"),
        ("/api/chat/completions", "model"),
        ("/api/fhirish", "model"),
        ("/api/fhir/tools", "mcp"),
        ("/token", "fhir"),
        ("/_run/7/_agent/a/api/messages", "model"),
        ("/api/x/..//%46HIR;v=1/MedicationRequest", "fhir"),
    ],
)
async def test_a_gateway_is_routed_by_the_longest_prefix_and_else_to_its_first_listener(stage, target, listener):
    async with tunnel(stage.address, "https://gateway.test", stage.tls) as (reader, writer):
        writer.write(f"GET {target} HTTP/1.1\r\nHost: gateway.test\r\nConnection: close\r\n\r\n".encode())
        await head_of(reader)
        assert json.loads(await reader.readuntil(b"]")) == [listener, "https://gateway.test"]


@shared
async def test_plain_http_is_intercepted_with_or_without_a_tunnel(stage):
    forged = {"X-Readback-Intercepted": "https://elsewhere.test"}
    async with stage.request("GET", "http://ehr.test:8090/r4/Patient", headers=forged) as answer:
        assert await answer.json() == ["fhir", "http://ehr.test:8090"]
    async with tunnel(stage.address, "http://ehr.test:8090") as (reader, writer):  # as Node does
        writer.write(b"GET /r4/Patient HTTP/1.1\r\nHost: ehr.test:8090\r\n\r\n")
        assert b'["fhir", "http://ehr.test:8090"]' in await reader.readuntil(b"]")


@shared
async def test_the_real_host_is_never_called_even_if_it_is_allowed_too(stage):
    origin = split_origin(stage.upstream.base)[0]
    async with stage.request("GET", origin.replace("http:", "https:")) as answer:
        assert (await answer.json())[0] == "fhir"
    async with stage.request("GET", origin) as answer:
        assert (answer.status, "upstream_aliases" in await answer.text()) == (403, True)
    assert not stage.upstream._tasks


@shared
async def test_target_headers_and_body_pass_byte_for_byte(stage):
    body = gzip.compress(os.urandom(200_000))
    head = b"PUT /a//b/../%2f?x=%7c|M\xc3\xbc+&&x HTTP/1.1\r\nhost: wire.test\r\nIf-None-Exist: family=M\xfcller\r\n"
    head += b"x-twice: 1\r\nCookie: a=1\r\nX-Twice: 2\r\nContent-Encoding: gzip\r\nAuthorization: Bearer %s\r\n" % (
        b"t" * 70_000
    )
    head += b"Content-Length: %d\r\n" % len(body)
    stage.wire.reply = reply = (
        b'HTTP/1.1 201 Made\r\netag: W/"1"\r\nContent-Encoding: gzip\r\nContent-Length: 3\r\n\r\n\xff\x00!'
    )
    async with tunnel(stage.address, "https://wire.test", stage.tls) as (reader, writer):
        writer.write(head + b"\r\n" + body)
        assert await reader.readexactly(len(reply)) == reply
    assert stage.wire.sent("PUT") == [(head + b"X-Readback-Intercepted: https://wire.test\r\n\r\n", body)]


@shared
async def test_a_write_is_not_sent_again_when_a_kept_connection_drops(stage):
    async def drop(writer):
        writer.transport.abort()

    stage.wire.reply = servers.Wire.reply
    async with tunnel(stage.address, "https://wire.test", stage.tls) as (reader, writer):
        writer.write(b"GET / HTTP/1.1\r\nHost: wire.test\r\n\r\n")
        await head_of(reader)
        stage.wire.reply = drop
        writer.write(b"DELETE /Patient/1 HTTP/1.1\r\nHost: wire.test\r\n\r\n")
        assert (await head_of(reader)).startswith(b"HTTP/1.1 502")
    assert len(stage.wire.sent("DELETE")) == 1


@shared
async def test_both_bodies_stream(stage):
    """Each side holds its second piece back until the other has the first."""
    arrived, acknowledged = asyncio.Event(), asyncio.Event()

    async def script(request):
        assert await request.content.readexactly(3) == b"one"
        arrived.set()
        assert await request.content.read() == b"two"
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await response.write(b"data: 1\n\n")
        await acknowledged.wait()
        await response.write(b"data: 2\n\n")
        return response

    async def pieces():
        yield b"one"
        await arrived.wait()
        yield b"two"

    stage.script = script
    async with stage.request("POST", "https://scripted.test/", data=pieces()) as answer:
        assert await answer.content.readuntil(b"\n\n") == b"data: 1\n\n"
        acknowledged.set()
        assert await answer.content.read() == b"data: 2\n\n"


@shared
async def test_half_an_answer_does_not_pass_for_a_whole_one(stage):
    async def half(writer):
        writer.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n")
        writer.close()

    stage.wire.reply = half
    with pytest.raises(aiohttp.ClientPayloadError):
        async with stage.request("GET", "https://wire.test/") as answer:
            await answer.read()


@shared
@pytest.mark.parametrize("length", [2, 9], ids=["waiting", "sending"])
async def test_a_hang_up_reaches_the_listener(stage, length):
    seen = []

    async def script(request):
        seen.append(request)
        await until(lambda: request.transport is None)
        return web.Response()

    stage.script = script
    async with tunnel(stage.address, "https://scripted.test", stage.tls) as (_, writer):
        writer.write(b"POST / HTTP/1.1\r\nHost: scripted.test\r\nContent-Length: %d\r\n\r\n{}" % length)
        await until(lambda: seen)
        assert seen[0].transport
    await until(lambda: seen[0].transport is None)


@shared
async def test_another_host_is_refused_with_the_setting_that_allows_it(stage):
    for url in ("https://gateway.test:8443", "https://test.invalid", "https://nottest.invalid"):
        with pytest.raises(aiohttp.ClientHttpProxyError, match=r"403.*intercept_allow"):
            await stage.request("GET", url)
    for url in (stage.forbidden, stage.address.url):
        async with stage.request("POST", url, data=b"{}") as answer:
            assert (answer.status, "intercept_allow" in await answer.text()) == (403, True)
    async with tunnel(stage.address, "https://any.deep.test.invalid"):  # nothing is dialled until the client speaks
        pass


@shared
async def test_an_allowed_host_shows_its_own_certificate_and_a_listener_is_reached_as_it_is(stage):
    async def script(request):
        return web.Response(text="unread")

    stage.script = script
    async with stage.request("GET", stage.allowed, ssl=ssl.create_default_context(cafile=stage.other_ca)) as answer:
        assert await answer.text() == "unread"
    for url, name in ((stage.plain, "plain"), (stage.fhir, "fhir")):
        async with stage.request("GET", url) as answer:
            assert await answer.json() == [name, None]


@shared
@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"GET / HTTP/1.1\r\nHost: gateway.test\r\n\r\n", b"421"),
        (b"GET / HTTP/1.1\r\nHost: wire.test\r\nConnection: Upgrade\r\nUpgrade: WebSocket\r\n\r\n", b"501"),
        (b"\x00\x01 no HTTP\r\n\r\n", b"400"),
        (b"GET / HTTP/1.1\r\nHost: [\r\n\r\n", b""),  # the addon raises on this
    ],
)
async def test_what_cannot_be_checked_reaches_no_listener(stage, sent, status):
    before = len(stage.wire.received)
    async with tunnel(stage.address, "https://wire.test", stage.tls) as (reader, writer):
        writer.write(sent)
        assert (await asyncio.wait_for(reader.read(12), TIMEOUT))[9:] == status
    assert len(stage.wire.received) == before


@shared
async def test_a_client_gets_http_1_and_a_certificate_for_the_host_it_connected_to_only(stage):
    tls = trusting(stage.folder)
    tls.set_alpn_protocols(["h2", "http/1.1"])
    async with tunnel(stage.address, "https://wire.test", tls) as (_, writer):
        assert writer.get_extra_info("ssl_object").selected_alpn_protocol() == "http/1.1"
    with pytest.raises(ssl.SSLCertVerificationError):
        async with tunnel(stage.address, "https://wire.test", tls, name="bank.test"):
            pass


@shared
async def test_the_ca_is_private(stage):
    assert [path.stat().st_mode & 0o777 for path in (stage.folder, stage.folder / "mitmproxy-ca.pem")] == [0o700, 0o600]


@pytest.fixture
async def secure(tmp_path):
    tls, authority = certified(tmp_path)
    async with servers.ehr_server(tls) as ehr:
        ehr.authority = authority
        yield ehr


def intercept(proxy, ehr, address):
    """From here on, `proxy.fhir` asks for the server's own URL."""
    proxy.base, proxy.http = ehr.base, Through(proxy.http, ehr.base, address, trusting(proxy.folder / "ca"))


@pytest.fixture
async def start_intercepting(start, secure, mitmproxy):
    async def begin(**given):
        proxy = await start(secure.base, **{"intercept_listen": ANY_PORT, "upstream_ca": secure.authority} | given)
        intercept(proxy, secure, proxy.sidecar.taps["intercept"])
        return proxy

    return begin


async def test_observe_checks_intercepted_writes_and_keeps_links_on_the_real_host(start_intercepting, secure):
    proxy = await start_intercepting()
    made = await proxy.fhir(CREATE, order())
    lost = await proxy.fhir(CREATE, order(7), {"X-Sandbox-Fault": "lose"})
    assert (made.status, lost.status, await proxy.verdicts()) == (201, 201, ["confirmed", "not_stored"])
    assert made.headers["Location"].startswith(f"{secure.base}/MedicationRequest/")
    assert not any("X-Readback-Intercepted" in request.headers for request in secure.requests)


async def test_enforce_corrects_an_answer_and_withholds_the_repeat_of_a_hang_up(start_intercepting, secure):
    proxy, gone = await start_intercepting(mode="enforce", hold=TIMEOUT), asyncio.Event()

    async def slow(_):
        await gone.wait()

    secure.on_read = slow
    sending = asyncio.create_task(proxy.fhir(CREATE, order()))
    await until(lambda: secure.reads)
    sending.cancel()
    await until(lambda: not proxy.sidecar.relays[0].in_flight)
    gone.set()
    repeat = await proxy.fhir(CREATE, order())
    assert (repeat.status, len(secure.writes)) == (201, 1)
    assert await proxy.metric("holds_total", outcome="hung_up") == 1

    lost = await proxy.fhir(CREATE, order(7), {"X-Sandbox-Fault": "lose"})
    assert (lost.status, lost.headers["X-Readback-Verdict"]) == (424, "not_stored")


async def test_a_server_with_a_bad_certificate_gets_nothing(start_intercepting, secure, tmp_path):
    proxy = await start_intercepting(upstream_ca=certified(tmp_path, "another.pem")[1])
    answer = await proxy.fhir(CREATE, order())
    assert (answer.status, secure.requests, await proxy.verdicts()) == (502, [], ["rejected"])


async def test_a_ca_of_the_users_own_is_used(mitmproxy, tmp_path, wire):
    own = trustme.CA()
    (tmp_path / "mitmproxy-ca.pem").write_bytes(own.private_key_pem.bytes() + own.cert_pem.bytes())
    settings = Settings(intercept_dir=tmp_path, intercept_listen=ANY_PORT)
    async with (
        intercepting(settings, {"https://wire.test": address_of(wire.base)}) as address,
        tunnel(address, "https://wire.test", trusting(tmp_path)),
    ):
        assert (tmp_path / "mitmproxy-ca-cert.pem").read_bytes() == own.cert_pem.bytes()


def is_refusing(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) != 0


async def test_the_child_is_replaced_says_nothing_and_dies_with_its_parent(secure, folder):
    flags = ("--upstream-ca", secure.authority, "--intercept-listen", ANY_PORT, "--log-level", "debug")
    keys = folder.with_name("keys")
    env = environment(PATH=path_with_mitmproxy(), MITMPROXY_SSLKEYLOGFILE=str(keys))
    async with as_process(secure.base, folder, *flags, env=env) as proxy:
        address = address_of(re.search(r'"intercept": "(.*?)"', proxy.log.read_text())[1])
        intercept(proxy, secure, address)
        os.kill(int(re.search(r'"pid": (\d+)', proxy.log.read_text())[1]), signal.SIGKILL)
        await until(lambda: re.search(r'"error".*mitmproxy has died', proxy.log.read_text()))
        assert (
            await proxy.fhir("GET Patient?identifier=Quill", headers={"Authorization": "Bearer Quill"})
        ).status == 200

        for sent in (b"Quill\r\n\r\n", b"GET http://Quill.test/Quill HTTP/1.1\r\n\r\n"):
            async with connected(address) as (reader, writer):
                writer.write(sent)
                await head_of(reader)
        with pytest.raises(ssl.SSLCertVerificationError):
            async with tunnel(address, secure.base, ssl.create_default_context(cafile=secure.authority)):
                pass
        await until(lambda: all(part in proxy.log.read_text() for part in ("intercept_allow", "trust the CA")))

        proxy.process.kill()
        await until(lambda: is_refusing(address))
        assert "quill" not in proxy.log.read_text().lower()
        assert all(map(json.loads, proxy.log.read_text().splitlines()))
        assert not keys.exists()


async def test_a_script_that_is_replaced_on_disk_ends_the_child_and_opens_nothing(
    mitmproxy, tmp_path, monkeypatch, caplog
):
    script = tmp_path / "addon.py"
    script.write_text(child.ADDON.read_text())
    monkeypatch.setattr(child, "ADDON", script)
    caplog.set_level(logging.ERROR)
    async with intercepting(Settings(data_dir=tmp_path, intercept_listen=ANY_PORT), {}) as address:
        script.unlink()
        await until(lambda: "could not be started again" in caplog.text)
    assert is_refusing(address)


async def problem_of(folder, **given):
    with pytest.raises(Problem) as raised:
        async with intercepting(Settings(**{"data_dir": folder, "intercept_listen": ANY_PORT} | given), {}):
            pass
    return str(raised.value)


@pytest.mark.parametrize(
    ("given", "start_of_it"),
    [
        ({"intercept_allow": ("https://example.test",)}, "intercept_allow: 'https://example.test' is no host"),
        ({"intercept_allow": ("*",)}, "intercept_allow: '*' is no host"),
        ({"intercept_allow": ("example.test:70000",)}, "intercept_allow: 'example.test:70000' is no host"),
        ({"intercept_allow": ("me:secret@example.test",)}, "intercept_allow: an entry is no host"),
        ({"intercept_listen": "0.0.0.0:0", "intercept_allow": ("[::1]:9464",)}, "intercept_allow: ::1 would open"),
        ({"intercept_listen": "0.0.0.0:0", "aws_region": "eu-west-2"}, "intercept_listen: whoever reaches it"),
    ],
)
async def test_a_wrong_setting_is_named(tmp_path, given, start_of_it):
    assert (await problem_of(tmp_path, **given)).startswith(start_of_it)


async def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        problem = await problem_of(tmp_path, intercept_listen=f"127.0.0.1:{taken.getsockname()[1]}")
    assert problem.endswith("(address already in use); choose another port")


async def test_an_unusable_ca_folder_is_named(tmp_path):
    pem = tmp_path / "mitmproxy-ca.pem"
    pem.write_text("half a key")
    assert "it is a file" in await problem_of(tmp_path, intercept_dir=pem)
    assert "is not a certificate" in await problem_of(tmp_path, intercept_dir=tmp_path)
    old = trustme.CA().issue_cert("old.test", not_after=datetime(2020, 1, 1, tzinfo=UTC))
    old.private_key_and_cert_chain_pem.write_to_path(pem)
    assert "has expired" in await problem_of(tmp_path, intercept_dir=tmp_path)
    (tmp_path / "config.yaml").write_text("save_stream_file: traffic")
    assert "would obey" in await problem_of(tmp_path, intercept_dir=tmp_path)


async def test_a_missing_or_broken_mitmproxy_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(child, "command", lambda: None)
    assert "mitmproxy is not installed" in await problem_of(tmp_path)
    monkeypatch.setattr(child, "command", lambda: ["false"])
    assert "did not start from false (it exited with 1)" in await problem_of(tmp_path)


@pytest.mark.parametrize("turns", [1, 2, 3])
async def test_a_cancellation_is_not_lost_while_a_dead_mitmproxy_is_cleaned_up(tmp_path, turns):
    async def clear_away_and_go_on():
        await dead.stop()
        await asyncio.Event().wait()

    with socket.socket() as listening:
        dead = child.Mitmproxy([sys.executable, "-c", ""], listening, tmp_path, {})
        with pytest.raises(Problem, match="exited with 0"):
            await dead.start()
    keeping = asyncio.create_task(clear_away_and_go_on())
    for _ in range(turns):
        await asyncio.sleep(0)
    keeping.cancel()
    await until(keeping.cancelled)
