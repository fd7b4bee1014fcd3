"""The connections to an upstream: each request gets its own answer, however that is framed."""

import asyncio
import socket
import ssl
import threading

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st
from multidict import CIMultiDict

from readback_proxy.net.upstream import Upstream
from readback_proxy.net.upstream_connection import Connection, Response, UpstreamFailed
from support.product import TIMEOUT, until

OK = b"HTTP/1.1 201 Created\r\nContent-Length: 2\r\n\r\nok"
CHUNKED = b"HTTP/1.1 201 Created\r\nTransfer-Encoding: chunked\r\n\r\n1 \r\no\r\n1;a=b\r\nk\r\n0\r\nLate: 1\r\n\r\n"
INTERIM = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLate: 1\r\n\r\n"


@pytest.fixture
async def ask(wire):
    upstream = Upstream(wire.base, True, total=TIMEOUT)

    async def ask(method="POST", body=b"", **headers):
        async with await upstream.send(method, "/fhir", CIMultiDict(headers), body) as answer:
            assert "Late" not in answer.headers
            return answer.status, await answer.read(2**30)

    yield ask
    await upstream.close()


def closing(reply):
    async def answer(writer):
        writer.write(reply)
        writer.close()

    return answer


@pytest.mark.parametrize(
    "reply",
    [
        OK,
        CHUNKED,
        INTERIM + OK,
        OK.replace(b"\r", b""),
        OK.replace(b" Created", b""),
        OK.replace(b"d\r\n", b"d\r\nWarning: one\r\n two\r\n"),
        OK.replace(b"d\r\n", b"d\r\nUpgrade: h2\r\nConnection: Upgrade\r\n"),
    ],
    ids=["length", "chunks", "interim", "bare line feeds", "no reason", "a folded line", "an offer to upgrade"],
)
async def test_a_connection_is_used_again_after_a_whole_answer(ask, wire, reply):
    wire.reply = reply
    assert ([await ask(), await ask()], len(wire._tasks)) == ([(201, b"ok")] * 2, 1)


LENGTH, CHUNKS = b"Content-Length: 2\r\n", b"Transfer-Encoding: chunked\r\n"
UNTIDY = {
    "a repeated length": OK.replace(LENGTH, LENGTH * 2),
    "a list of lengths": OK.replace(b": 2", b": 2, 2"),
    "lengths that differ": OK.replace(LENGTH, LENGTH + b"Content-Length: 7\r\n"),
    "a length before chunks": CHUNKED.replace(CHUNKS, b"Content-Length: 1\r\n" + CHUNKS),
    "a length after chunks": CHUNKED.replace(CHUNKS, CHUNKS + b"Content-Length: 1\r\n"),
    "chunks said twice": CHUNKED.replace(CHUNKS, CHUNKS * 2),
    "a length and no coding": OK.replace(LENGTH, LENGTH + b"Transfer-Encoding: identity\r\n"),
    "a line that is no header": OK.replace(LENGTH, b"Server is busy\r\n" + LENGTH),
    "two spaces before the status": OK.replace(b" 201", b"  201"),
    "after an interim answer": INTERIM + OK.replace(LENGTH, LENGTH * 2),
}


@pytest.mark.parametrize("reply", UNTIDY.values(), ids=UNTIDY)
async def test_an_untidy_head_is_accepted_and_its_connection_is_not_used_again(ask, wire, reply):
    wire.reply = reply
    assert ([await ask(), await ask()], len(wire._tasks)) == ([(201, b"ok")] * 2, 2)


@pytest.mark.parametrize("reply", UNTIDY.values(), ids=UNTIDY)
async def test_the_agent_gets_a_201_that_came_with_an_untidy_head(start, wire, reply):
    wire.reply = reply
    answer = await (await start(wire.base)).fhir("POST MedicationRequest", b"{}")
    assert (answer.status, answer.body) == (201, b"ok")


@given(st.sampled_from([OK, CHUNKED, INTERIM + OK, *UNTIDY.values()]), st.lists(st.integers(0, 130), max_size=20))
def test_an_answer_is_the_same_wherever_it_is_split(reply, cuts):
    response, edges = Response(Connection(print, print), True, 1, 1), [0, *sorted(cuts), None]
    for start, end in zip(edges, edges[1:], strict=False):  # noqa: RUF007
        response.feed(reply[start:end])
    assert (response.status, response.reason, len(response.headers)) == (201, "Created", 1)
    assert asyncio.run(response.read(9)) == b"ok"


async def test_a_body_without_a_length_ends_with_the_connection(ask, wire):
    wire.reply = closing(b"HTTP/1.0 201 Created\r\n\r\nok")
    assert await ask() == (201, b"ok")


async def test_a_body_whose_length_is_no_number_ends_with_the_connection(ask, wire):
    wire.reply = closing(OK.replace(b": 2", b": unknown"))
    assert await ask() == (201, b"ok")


@pytest.mark.parametrize(
    "reply",
    [OK[:-1], CHUNKED[:-15], OK[:30], b"SSH-2.0\r\n", b"HTTP/1.1 101 Go\r\nUpgrade: a\r\nConnection: upgrade\r\n\r\n",
     OK[:22] + b"A: b\r\n" * 300 + OK[22:], OK[:22] + b"A: " + b"b" * 2**21],
    ids=range(7),
)  # fmt: skip
async def test_what_is_no_whole_answer_fails_and_is_not_asked_again(ask, wire, reply):
    wire.reply = closing(reply)
    with pytest.raises(UpstreamFailed) as raised:
        await ask("GET")
    assert (raised.value.failure, len(wire.received)) == ("dropped", 1)


@pytest.mark.parametrize("extra", [b"!", b"HTTP/1.1 200 OK\r\n", b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n!"])
@pytest.mark.parametrize("is_late", [False, True])
async def test_bytes_after_an_answer_are_never_the_next_ones(ask, wire, extra, is_late):
    writers = []

    async def answer(writer):
        writers.append(writer)
        writer.write(OK + extra * (not is_late and len(writers) == 1))

    wire.reply = answer
    first = await ask()
    if is_late:
        writers[0].write(extra)
        await until(writers[0].is_closing)
    assert ([first, await ask()], len(set(writers))) == ([(201, b"ok")] * 2, 2)


async def test_only_a_read_goes_again_when_a_used_connection_closes(ask, wire):
    async def every_other(writer):
        return writer.write(OK) if len(wire.received) % 2 else writer.close()

    wire.reply = every_other
    assert [await ask("GET"), await ask("GET")] == [(201, b"ok")] * 2
    with pytest.raises(UpstreamFailed):
        await ask("PUT")
    assert len(wire.received) == 4


async def test_large_bodies_pass_both_ways_and_leave_the_connection_usable(ask, wire):
    large = bytes(range(256)) * 2**14
    wire.reply = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(large), large)
    assert [await ask(body=large), await ask()] == [(200, large)] * 2
    assert (wire.received[0][1], len(wire._tasks)) == (large, 1)


async def test_a_headers_text_cannot_begin_another(ask, wire):
    wire.reply = OK
    await ask(A="b\r\nC: d")
    assert wire.received[0][0].endswith(b"\r\nContent-Length: 0\r\nA: b  C: d\r\n\r\n")


@pytest.fixture
async def over_tls():
    """An upstream whose server reads a request's head, and then runs `serve`."""
    authority, ours, theirs = trustme.CA(), ssl.create_default_context(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(theirs)
    authority.configure_trust(ours)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        upstream = Upstream(f"https://localhost:{listener.getsockname()[1]}", ours, total=TIMEOUT)
        listener.settimeout(TIMEOUT)

        def once(serve):
            with theirs.wrap_socket(listener.accept()[0], server_side=True) as peer:
                peer.recv(2**16)
                serve(peer)

        yield upstream, lambda serve: asyncio.create_task(asyncio.to_thread(once, serve))
        await upstream.close()


@pytest.mark.parametrize("length", [b"Content-Length: 400000\r\n", b""])
async def test_a_slow_reader_gets_all_that_a_tls_server_sent_before_it_closed(over_tls, length):
    upstream, serving = over_tls
    may_go_on = threading.Event()

    def serve(peer):
        peer.sendall(b"HTTP/1.1 200 OK\r\n%b\r\n%b" % (length, bytes(380_000)))
        may_go_on.wait(TIMEOUT)
        peer.sendall(bytes(20_000))

    served = serving(serve)
    async with await upstream.send("GET", "/", CIMultiDict()) as answer:
        await until(lambda: answer.received > 2**18)
        may_go_on.set()
        await served
        await asyncio.sleep(0.05)
        assert len(await answer.read(2**30)) == 400_000


async def test_no_request_queues_behind_a_body_that_a_tls_server_refused_unread(over_tls):
    upstream, serving = over_tls
    done = threading.Event()
    first = serving(lambda peer: (peer.sendall(OK.replace(b"201", b"401")), done.wait(TIMEOUT)))
    async with await upstream.send("POST", "/", CIMultiDict(), bytes(2**22)) as answer:
        await answer.read(9)
    second = serving(lambda peer: peer.sendall(OK))
    try:
        async with await upstream.send("POST", "/", CIMultiDict()) as answer:
            assert answer.status == 201
    finally:
        done.set()
    await asyncio.gather(first, second)


async def test_an_early_answer_ends_where_the_server_stops_sending():
    done = threading.Event()

    def serve(listener):
        with listener.accept()[0] as peer:
            peer.recv(1024)
            peer.sendall(b"HTTP/1.0 413 Too Large\r\n\r\nno")
            peer.shutdown(socket.SHUT_WR)
            done.wait(TIMEOUT)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        served = asyncio.create_task(asyncio.to_thread(serve, listener))
        upstream = Upstream(f"http://127.0.0.1:{listener.getsockname()[1]}", True, total=TIMEOUT / 2)
        try:
            async with await upstream.send("POST", "/", CIMultiDict(), bytes(2**25)) as answer:
                assert (answer.status, await answer.read(9)) == (413, b"no")
        finally:
            done.set()
            await served


@pytest.mark.parametrize(("target", "sent"), [("", b"/"), ("?page=2", b"/?page=2"), ("*", b"*")])
async def test_a_target_at_the_root_of_the_host_gets_its_slash(wire, target, sent):
    upstream = Upstream(wire.base, True, total=TIMEOUT)
    (await upstream.send("OPTIONS", target, CIMultiDict())).release()
    await upstream.close()
    assert wire.received[0][0].startswith(b"OPTIONS %b HTTP" % sent)
