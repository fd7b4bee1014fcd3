"""The CDS Hooks tap, between a scripted EHR and a scripted or a real service."""

import gzip
import json
import logging
from urllib.parse import quote

import pytest
from aiohttp import web

from readback_rules.conversation import limits
from support import parts
from support.cards import accepted, action, call, card, overridden, suggested
from support.fhir import order
from support.product import ANY_PORT, in_process, until
from support.servers import outcome, serving

TOKEN, JWT = "the/ehrs+access-token==", "eyJhbGciOiJFUzM4NCJ9.eyJhdWQiOiJjZHMifQ.c2lnbmF0dXJl"
ADVICE = "/cds-services/advice"
NEVER = (86400,)


class Service:
    answer, feedback_status = {"cards": [card("a")]}, 200
    on_call = None

    async def handle(self, request):
        if request.path.endswith("/feedback"):
            return web.Response(status=self.feedback_status)
        if self.on_call:
            self.on_call()
        return web.json_response(self.answer)


@pytest.fixture
async def service():
    async with serving((scripted := Service()).handle) as scripted.origin:
        yield scripted


def tapping(origin, **more):
    return {"cds_upstream": origin, "cds_listen": ANY_PORT, "follow": NEVER} | more


async def send(proxy, body, path=ADVICE, headers=None, method="POST"):
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {JWT}"} | (headers or {})
    return await proxy.call(method, proxy.sidecar.taps["cds"].url + path, body, headers)


async def tell(proxy, *items, path=ADVICE):
    answer = await send(proxy, {"feedback": list(items)}, f"{path}/feedback")
    await proxy.idle()
    return answer


async def orders_once(proxy, *outcomes):
    async def have_them():
        await proxy.idle()
        found = await proxy.items("orders")
        return [one["outcome"] for one in found] == list(outcomes) and found

    return await until(have_them)


def reply(body, status=200, more=b""):
    return b"HTTP/1.1 %d So\r\nContent-Type: application/json\r\n%sContent-Length: %d\r\n\r\n%s" % (
        status,
        more,
        len(body),
        body,
    )


CALL, CARDS = json.dumps(call(), indent=3).encode(), json.dumps({"cards": [card("a")]}, indent=1).encode()
PREFETCHING = CALL[:-1] + b',"prefetch":[%s1]}' % (b"1," * 600_000)
TOO_MANY = json.dumps({"systemActions": [action({"resourceType": "ServiceRequest"})] * 201}).encode()
GZIP = {"Content-Encoding": "gzip"}
PASSING = {
    "cards": ("POST", ADVICE, CALL, {}, CARDS, 200, "understood"),
    "compressed": ("POST", ADVICE, gzip.compress(CALL), GZIP, gzip.compress(CARDS), 200, "understood"),
    "a long prefetch": ("POST", ADVICE, PREFETCHING, {}, CARDS, 200, "understood"),
    "discovery": ("GET", "/cds-services", None, {}, b'{"services": []}', 200, "other"),
    "a preflight": ("OPTIONS", ADVICE, None, {"Origin": "https://ehr.example.org"}, b"", 200, "other"),
    "an error": ("POST", ADVICE, CALL, {}, CARDS, 412, "other"),
    "a broken call": ("POST", ADVICE, CALL[:-9], {}, CARDS, 200, "not_understood"),
    "a broken answer": ("POST", ADVICE, CALL, {}, b"<html>", 200, "not_understood"),
    "false compression": ("POST", ADVICE, CALL, GZIP, b"[]", 200, "not_understood"),
    "a huge answer": ("POST", ADVICE, CALL, {}, CARDS + b" " * 2**17, 200, "not_understood"),
    "too many orders": ("POST", ADVICE, CALL, {}, TOO_MANY, 200, "not_understood"),
    "broken feedback": ("POST", f"{ADVICE}/feedback", b'{"feedback": [7, {}]}', {}, b"", 200, "not_understood"),
}


@pytest.mark.parametrize("case", PASSING)
async def test_everything_passes_as_it_is_and_is_counted(start, ehr, wire, case, monkeypatch):
    method, path, body, headers, answer, status, reading = PASSING[case]
    monkeypatch.setattr(limits, "LARGEST", 2**16)
    proxy = await start(ehr.base, **tapping(wire.base, mode="enforce"))
    wire.reply = reply(
        answer, status, b"Access-Control-Allow-Origin: *\r\n" + b"Content-Encoding: gzip\r\n" * (headers == GZIP)
    )
    got = await send(proxy, body, path, headers, method)
    assert (got.status, got.body, got.headers["Access-Control-Allow-Origin"]) == (status, answer, "*")
    [(head, received)] = wire.received
    assert head.startswith(f"{method} {path} ".encode())
    assert received == (body or b"")
    assert all(
        f"{name}: {value}\r\n".encode() in head
        for name, value in (headers | {"Authorization": f"Bearer {JWT}"}).items()
    )
    await proxy.idle()
    assert await proxy.metric("tap_requests_total", tap="cds", reading=reading) == 1
    assert len(await proxy.items("orders")) == (reading == "understood")


async def test_passthrough_mode_records_nothing(start, ehr, service):
    proxy = await start(ehr.base, **tapping(service.origin, mode="passthrough"))
    assert (await send(proxy, call())).json == service.answer
    assert (await proxy.findings(), await proxy.items("orders")) == ([], [])


async def test_the_chart_is_read_with_the_calls_token_which_is_written_nowhere(start, ehr, service, caplog):
    caplog.set_level(logging.DEBUG)
    proxy = await start(ehr.base, **tapping(service.origin, upstream_aliases=("https://ehr.example.org/r4",)))
    ehr.on_read = lambda request: None if request.headers.get("Authorization") == f"Bearer {TOKEN}" else outcome(401)
    echo = {"text": f"{TOKEN} {JWT} {quote(TOKEN, '')} the-note"}
    service.answer = {"cards": [card("a", suggested(note=[echo]))]}
    service.on_call = lambda: ehr.seed(order(10, id="o"), long_ago=False)
    await send(proxy, call("https://EHR.example.org/r4/", TOKEN) | {"prefetch": {"p": "the-prefetch"}})
    [placed] = await orders_once(proxy, "edited")
    assert (placed["run"], placed["source"], placed["resource_id"]) == ("instance-1", "cds_hooks", "o")
    kept = proxy.bytes_on_disk() + caplog.text.encode()
    assert [word for word in (b"access-token", JWT.encode(), b"the-prefetch", b"the-note") if word in kept] == [
        b"the-note"
    ]


@pytest.mark.parametrize("status", [400, 401, 403, 500])
async def test_a_token_that_the_server_quotes_in_its_refusal_is_not_kept(start, ehr, service, status):
    proxy = await start(ehr.base, **tapping(service.origin))
    issue = {"severity": "error", "code": "expired", "diagnostics": f"{TOKEN} has expired"}
    ehr.on_read = lambda _: web.json_response({"resourceType": "OperationOutcome", "issue": [issue]}, status=status)
    await send(proxy, call(ehr.base, TOKEN))
    [placed] = await orders_once(proxy, "unknown")
    assert str(status) in placed["reason"]
    assert TOKEN.encode() not in proxy.bytes_on_disk()


@pytest.mark.parametrize("is_named", [True, False])
async def test_a_token_that_is_not_for_the_upstream_is_not_used(start, ehr, wire, service, is_named):
    proxy = await start(ehr.base, **tapping(service.origin))
    ehr.on_read = lambda request: outcome(401)
    await send(proxy, call(wire.base if is_named else None, TOKEN), headers={"X-Readback-Run": "r"})
    await tell(proxy, accepted("a"))

    async def is_left():
        [placed] = await orders_once(proxy, "unknown")
        return (placed["next_read"] is None or not is_named) and placed

    placed = await until(is_left)
    assert (placed["run"], "upstream_aliases" in placed["reason"], bool(ehr.requests)) == ("r", is_named, not is_named)
    assert wire.received == [request for request in ehr.requests if "Authorization" in request.headers] == []


async def test_feedback_is_recorded_once_also_after_a_restart(ehr, service, folder):
    service.answer = {"cards": [card("a"), card("b", suggested(10)), card("c", suggested(20), uuid=None)]}
    async with in_process(ehr.base, folder, **tapping(service.origin)) as proxy:
        await send(proxy, call())
    async with in_process(ehr.base, folder, **tapping(service.origin, sign_within=0.01)) as proxy:
        service.feedback_status = 401
        await tell(proxy, overridden("a"), accepted("b"))
        assert [len(one["history"]) for one in await proxy.items("orders")] == [1, 1, 1]
        service.feedback_status = 404
        for _ in range(2):
            await tell(proxy, accepted("a"), overridden("b"), accepted("never seen"))
        await until(proxy.findings)
        first, *_ = await orders_once(proxy, "unsigned", "declined", "unsigned")
        assert [step["by"] for step in first["history"]] == ["agent", "feedback"]
        assert await proxy.alarms() == ["warning order_unsigned"]


async def test_feedback_on_a_uuid_that_several_patients_share_is_not_used(start, ehr, service, caplog):
    proxy = await start(ehr.base, **tapping(service.origin))
    for patient in ("Patient/one", "Patient/two"):
        await send(proxy, call(patient=patient))
    await tell(proxy, accepted("a"))
    assert [len(one["history"]) for one in await proxy.items("orders")] == [1, 1]
    assert "the same uuid" in caplog.text


async def test_an_erasure_reaches_suggestions_and_their_feedback(start, ehr, service):
    proxy = await start(ehr.base, **tapping(service.origin))
    await send(proxy, call())
    await tell(proxy, overridden("a", overrideReason={"reason": {"display": "Pregnant"}}))
    await orders_once(proxy, "declined")
    traces = (b"ada-quill", b"warfarin", b"Pregnant", b"instance-1")
    assert all(word in proxy.bytes_on_disk() for word in traces)
    assert (await proxy.api("ledger/erase", {"patient": "ada-quill", "reason": "asked", "by": "x"})).status == 200
    await tell(proxy, accepted("a"))
    assert not any(word in proxy.bytes_on_disk() for word in traces)
    assert [one["next_read"] for one in await proxy.items("orders")] == [None]


async def test_a_real_service_suggests_one_dose_and_another_is_signed(start, ehr, tmp_path):
    with parts.healthchain(tmp_path) as origin:
        proxy, path = await start(ehr.base, **tapping(origin)), f"/cds{ADVICE}"
        assert (await send(proxy, None, "/cds/cds-discovery", method="GET")).json["services"][0]["id"] == "advice"
        [shown] = (await send(proxy, call(ehr.base, TOKEN) | {"prefetch": {"order": suggested(2.5)}}, path)).json[
            "cards"
        ]
        ehr.seed(order(5, id="o"), long_ago=False)
        chosen = {"acceptedSuggestions": [{"id": shown["suggestions"][0]["uuid"]}]}
        assert (await tell(proxy, accepted(shown["uuid"]) | chosen, path=path)).status == 404  # It has no such route.
    [finding] = await until(proxy.findings)
    assert (finding["kind"], "suggested 2.5 mg, signed 5 mg" in finding["summary"]) == ("suggestion_differs", True)
