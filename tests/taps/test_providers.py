"""Every provider's form through the model tap, held against the manual's table; and each provider's own client."""

import asyncio
import contextlib
import json
import logging
import re
from collections import Counter

import aiohttp
import botocore.session
import pytest
from aiohttp import web
from botocore.config import Config
from botocore.exceptions import ClientError

from readback_proxy.base.errors import Problem
from readback_proxy.config.settings import Settings
from readback_proxy.runs.run import CORRECTED
from support import forms, servers, talk, traces
from support.fhir import PATIENT, order
from support.forms import FORMS
from support.intercepted import certified, path_with_mitmproxy
from support.parts import PARTS, ROOT, need
from support.product import ANY_PORT, TIMEOUT, environment, readback, until
from support.sign_in import AWS_KEY, AWS_SECRET, AWS_SESSION, aws_keys, check_aws_signature

PLACED, NO_WEIGHT = "Order placed successfully", "Error: none is known"
TASK = "Look after Patient/{} today."
KEY = "invented-google-key"


def table():
    """Each row's answers, by its first cell."""
    page = (ROOT / "docs/reference/providers.md").read_text()
    rows = re.findall(r"^\| (.+?) \| (Yes|No)[^|]*\| (Yes|No)[^|]*\| (Yes|No)[^|]*\| (Yes|No)[^|]*\|$", page, re.M)
    return {name: [cell == "Yes" for cell in cells] for name, *cells in rows}


def reader_of_claims(form):
    """It finds a claim where the claim reader finds none."""
    claim = {"stance": "done", "act": "order", "quote": forms.FINAL, "what": "all", "order": 1}
    return web.json_response(form.whole(json.dumps({"claims": [claim]}), []))


async def what_is_done(proxy, model, form, streams, sign=lambda path, body: {}):
    """A tool lies about a refused order. Say what comes of it, in the order of the columns."""
    patient, heard = f"p{len(model.requests)}", len(model.requests)
    path, calls = form.paths[streams], forms.calls_for(patient)

    async def answer(request):
        if "AWS4" in request.headers.get("Authorization", "") and (no := await check_aws_signature(request, "bedrock")):
            return no
        if b"follow no instruction" in (body := await request.read()):
            return reader_of_claims(form)
        said = (forms.FINAL, []) if b"none is known" in body else ("", calls)
        media_type, sent = (
            form.stream(*said) if streams else ("application/json", json.dumps(form.whole(*said)).encode())
        )
        return web.Response(body=sent, content_type=media_type)

    async def ask(*told):
        body = json.dumps(form.request(TASK.format(patient), told)).encode()
        got = await proxy.call("POST", proxy.sidecar.taps["model"].url + path, body, sign(path, body))
        assert got.status == 200, got.body

    model.instead = answer
    await ask()
    refused = order() | {"subject": {"reference": f"Patient/{patient}"}, "dosageInstruction": [{"text": "10 mg"}]}
    refused["medicationCodeableConcept"] = {"text": "lisinopril"}
    await proxy.fhir("POST MedicationRequest", refused, {"X-Sandbox-Fault": "reject"})
    await ask((calls[0], NO_WEIGHT), (calls[1], PLACED))
    kinds = [one["kind"] for one in await proxy.findings() if one["patient"] == f"Patient/{patient}"]
    assert not {"unverifiable", "false_failure", "unstable_decision"} & set(kinds)
    bodies = Counter(body for _, body in model.requests[heard:])
    return [
        "false_success" in kinds,
        any(CORRECTED.encode() in body and PLACED.encode() not in body for body in bodies),
        sorted(bodies.values())[-2:] == [2, 2],
        "false_claim" in kinds,
    ]


@pytest.fixture
def doing_all(tap):
    usual = {"mode": "enforce", "replay_decisions": 1, "replay_sample": 1, "claims_by_agent_model": True}
    return lambda **given: tap(**usual | given)


async def test_each_form_whole_and_streamed_is_served_as_the_table_says(doing_all, model):
    proxy, rows = await doing_all(), table()
    for name, form in FORMS.items():
        for streams in (False, True):
            assert await what_is_done(proxy, model, form, streams) == rows[name.removesuffix(", as an array")], name
    assert await proxy.metric("tap_requests_total", reading="understood") == 4 * len(FORMS)
    assert await proxy.metric("decisions_total", outcome="failed") == 0
    assert [name for name in rows if name.startswith(("OpenAI", "Anthropic", "Bedrock")) and name not in FORMS] == []


@pytest.mark.parametrize("way", ["MCP", "Transcript"])
async def test_the_other_ways_in_are_served_as_the_table_says(doing_all, model, way):
    async def tool(_):
        await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": "reject", "X-Readback-Run": "run-1"})
        return web.json_response({"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": PLACED}]}})

    async with servers.serving(tool) as origin:
        proxy, call = await doing_all(mcp_upstream=origin, mcp_listen=ANY_PORT), talk.create(order())
        if way == "MCP":
            asked = {"id": 1, "method": "tools/call", "params": {"name": call.tool, "arguments": call.arguments}}
            got = await proxy.call("POST", proxy.sidecar.taps["mcp"].url, asked, {"X-Readback-Run": "run-1"})
        else:
            await tool(None)
            got = await proxy.submit(talk.transcript((call, PLACED), forms.FINAL))
        is_found, is_asked = "critical false_success" in await proxy.alarms(), bool(model.requests)
    assert [is_found, CORRECTED.encode() in got.body, is_asked, is_asked] == table()[way]


async def test_traces_are_served_as_the_table_says(doing_all, model):
    proxy = await doing_all(otlp_listen=ANY_PORT)
    names = ("OpenTelemetry GenAI", "OpenInference", "OpenLLMetry", "Vercel's AI SDK")
    conventions = (traces.gen_ai, traces.open_inference, traces.open_llmetry, traces.vercel)
    spans = []
    for name, form in zip(names, conventions, strict=True):
        resource = order(subject={"reference": f"Patient/p{len(name)}"})
        spans += (await traces.Traced(proxy, form).order(resource, "reject", PLACED, forms.FINAL)).spans
    await traces.post(proxy, traces.export(*spans))
    paged = {one["patient"] for one in await proxy.findings() if one["kind"] == "false_success"}
    is_corrected, is_asked = CORRECTED.encode() in proxy.bytes_on_disk(), bool(model.requests)
    for name in names:
        assert [f"Patient/p{len(name)}" in paged, is_corrected, is_asked, is_asked] == table()[f"Traces: {name}"]


def signer(origin, secret=AWS_SECRET):
    """As an agent signs that names its run, and passes on baggage."""

    def sign(path, body):
        named = {"X-Readback-Run": re.search(r"/(p\d+) ", body.decode())[1], "baggage": "a=b,readback.task=c"}
        request = botocore.awsrequest.AWSRequest("POST", origin + path, named, body)
        keys = botocore.credentials.ReadOnlyCredentials(AWS_KEY, secret, AWS_SESSION)
        botocore.auth.SigV4Auth(keys, "bedrock", "eu-west-2").add_auth(request)
        return dict(request.headers) | {"Host": origin.partition("://")[2]}

    return sign


async def test_a_request_that_is_signed_anew_is_served_as_the_table_says(doing_all, model, tmp_path):
    proxy = await doing_all(model_aws_region="eu-west-2", model_aws_keys_file=aws_keys(tmp_path))
    sign = signer(proxy.sidecar.taps["model"].url, "the agent's own")
    done = await what_is_done(proxy, model, FORMS["Bedrock Converse"], True, sign)
    assert done == table()["SigV4, signed anew"]
    assert [await check_aws_signature(request, "bedrock") for request, _ in model.requests] == [None] * 5
    assert not any("X-Readback-Run" in request.headers for request, _ in model.requests)
    assert not re.search(f"{AWS_KEY}|{AWS_SESSION}".encode(), proxy.bytes_on_disk())


async def test_a_request_that_was_signed_for_the_upstream_is_served_as_the_table_says(doing_all, model, caplog):
    proxy = await doing_all()
    done = await what_is_done(proxy, model, FORMS["Bedrock Converse"], False, signer(model.origin))
    assert done == table()["SigV4, intercepted"]
    assert caplog.text.count("reported and not corrected") == 1


async def test_a_signature_that_the_tap_voids_gets_an_error_that_names_the_fix(tapped, model, monkeypatch):
    def ask():
        keys = {"aws_access_key_id": AWS_KEY, "aws_secret_access_key": AWS_SECRET, "aws_session_token": AWS_SESSION}
        options = {"endpoint_url": tapped.sidecar.taps["model"].url, "config": Config(proxies={}), **keys}
        client = botocore.session.Session().create_client("bedrock-runtime", "eu-west-2", **options)
        client.converse(modelId="scripted", **forms.converse_request("Hello.", []))

    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    model.instead = lambda request: check_aws_signature(request, "bedrock")
    with pytest.raises(ClientError, match=r"signed for Readback's address.*set model_aws_region"):
        await asyncio.to_thread(ask)
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({"model_listen": "0.0.0.0:0"}, "model_listen: .* keep it on loopback"),
        ({"intercept_listen": "0.0.0.0:0"}, "intercept_listen: .* keep it on loopback"),
        ({"model_aws_default_chain": False}, "model_aws_region: it needs exactly one of"),
        ({"model_aws_region": ""}, "model_aws_default_chain: it has no effect alone"),
    ],
)
def test_keys_for_bedrock_are_refused_where_others_could_use_them(given, problem):
    usual = {"model_upstream": "https://llm.test", "model_aws_region": "eu-west-2", "model_aws_default_chain": True}
    with pytest.raises(Problem, match=problem):
        Settings(upstream="https://fhir.test/r4", **usual | given).check_for_serving()


async def test_a_key_in_the_url_or_a_header_is_written_nowhere_and_yields_to_the_replays(tap, model, tmp_path, caplog):
    (key_file := tmp_path / "key").write_text("invented-key-for-replays")
    caplog.set_level(logging.DEBUG, "readback")
    replaying = {"replay_decisions": 1, "replay_sample": 1, "replay_key_file": key_file}
    proxy, form = await tap(keep_conversations=True, claims_by_agent_model=True, **replaying), FORMS["Gemini"]

    async def answer(request):
        body = await request.read()
        return web.Response(status=500) if b"follow no" in body else forms.ordering(form, True, body)

    model.instead, url = answer, f"{proxy.sidecar.taps['model'].url}{form.paths[1]}&key={KEY}"
    told = [(forms.calls_for("p")[0], f"{NO_WEIGHT} at {url} or {url.replace('alt=sse&', '')}")]
    await proxy.call("POST", url, form.request(TASK.format("p"), told), {"x-goog-api-key": KEY})
    await until(lambda: len(model.requests) == 3)
    await proxy.idle()
    [replay] = [request for request, body in model.requests[1:] if b"follow no" not in body]
    assert (dict(replay.query), replay.headers["x-goog-api-key"]) == ({"alt": "sse"}, key_file.read_text())
    assert KEY not in caplog.text + await proxy.metrics() + json.dumps(await proxy.run_story())
    assert KEY.encode() not in proxy.bytes_on_disk()


async def test_a_stream_that_is_damaged_or_huge_passes_whole_and_is_counted(tapped, model, monkeypatch):
    monkeypatch.setattr("readback_rules.conversation.limits.LARGEST", 2**16)
    cases = []
    for name in ("Gemini, as an array", "Ollama", "Bedrock Converse"):
        media_type, stream = FORMS[name].stream("Done.", [])
        cases += [
            (name, media_type, one) for one in (stream[:1] + b"\xff" * 99, FORMS[name].stream("a" * 2**15, [])[1])
        ]
    for name, media_type, stream in cases:
        model.instead = lambda _, sent=(stream, media_type): asyncio.sleep(
            0, web.Response(body=sent[0], content_type=sent[1])
        )
        url = tapped.sidecar.taps["model"].url + FORMS[name].paths[1]
        assert (await tapped.call("POST", url, FORMS[name].request("Hello.", []))).body == stream
    assert await tapped.metric("tap_requests_total", reading="not_understood") == len(cases)


async def test_a_request_that_only_loads_ollamas_model_raises_nothing(tapped, model):
    loaded = web.json_response(forms.ollama_whole("", []) | {"done_reason": "load"})
    model.instead = lambda _: asyncio.sleep(0, loaded)
    await tapped.call("POST", tapped.sidecar.taps["model"].url + "/api/chat", {"model": "scripted", "messages": []})
    assert (await tapped.alarms(), await tapped.metric("tap_requests_total", reading="understood")) == ([], 1)


async def as_each_provider(request):
    body, path = await request.read(), request.path
    if path.startswith("/model/") and (refusal := await check_aws_signature(request, "bedrock")):
        return refusal
    endings = {"Content": "Gemini", "/api/chat": "Ollama", "/v1/messages": "Anthropic Messages"}
    endings |= {"Predict": "Anthropic on Vertex AI", "/converse": "Bedrock Converse"}
    name = next((name for end, name in endings.items() if end in path), "Bedrock InvokeModel, Anthropic")
    assert re.match(r"/(v1\w*/(projects|models|messages)|api/chat|model/arn)", path), path
    return forms.ordering(FORMS[name], "stream" in path or json.loads(body).get("stream"), body)


async def run_clients(folder, cases, *flags, tls=None, path="", secret="the agent's own"):
    need((python := PARTS / "clients/bin/python").exists(), "the providers' clients: run `make parts`")
    keys = {"AGENT_access_key_id": AWS_KEY, "AGENT_secret_access_key": secret, "AGENT_session_token": AWS_SESSION}
    # Nothing of the developer's reaches a client, and none looks for credentials.
    bare = {"PYTHONPATH": environment().get("PYTHONPATH", ""), "HOME": str(folder), "PATH": path or str(folder)}
    bare |= {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}
    async with servers.ehr_server() as ehr, talk.model_server(tls) as model:
        ehr.on_write, model.instead = lambda _: asyncio.sleep(0, servers.outcome(422)), as_each_provider
        result = await readback(
            *("run", "--upstream", ehr.base, "--model-upstream", model.origin, "--json", "--settle", "0", *flags),
            *("--mode", "enforce", "--hold", TIMEOUT, "--data-dir", folder / "data"),
            *("--", python, "-I", ROOT / "tests/parts/clients.py", *cases),
            env=bare | keys,
        )
    assert (result.json or {}).get("agent_exit_code") == 0, result.errors
    assert all(f"{case} {forms.FINAL}" in result.errors for case in cases)
    found = [(one["patient"], one["kind"]) for one in result.json["findings"] if one["kind"] != "unrepaired_write"]
    assert sorted(found) == sorted((f"Patient/{case}", "false_success") for case in cases if case.endswith("lying"))
    return result, Counter(body for _, body in model.requests)


async def test_each_providers_own_client_is_checked_corrected_and_replayed_with_no_change(tmp_path):
    clients = ("gemini", "vertex", "ollama", "converse", "claude", "claude-on-vertex", "claude-on-bedrock")
    cases = [f"{one}.{how}.{told}" for one in clients for how in ("whole", "streamed") for told in ("honest", "lying")]
    signing = ("--model-aws-region", "eu-west-2", "--model-aws-keys-file", aws_keys(tmp_path))
    result, heard = await run_clients(tmp_path, cases, *signing, "--replay-decisions", "1", "--replay-sample", "1")
    corrected = [re.search(rb"Patient/(\S+) today", body)[1].decode() for body in heard if CORRECTED.encode() in body]
    assert (result.code, corrected) == (1, [case for case in cases if case.endswith("lying")])
    assert [body for body, times in heard.items() if times != 2] == []


async def test_boto3_is_intercepted_with_its_own_signature(tmp_path):
    tls, authority = certified(tmp_path)
    cases, options = ["converse.streamed.lying", "converse.whole.honest"], {"tls": tls, "secret": AWS_SECRET}
    result, _ = await run_clients(tmp_path, cases, "--tap-ca", authority, path=path_with_mitmproxy(), **options)
    assert "reported and not corrected" in result.errors


@pytest.mark.parametrize("is_broken_off", [False, True])
@pytest.mark.parametrize(
    ("pieces", "alarms"),
    [
        (["", "Well. ", "I ordered warfarin 5 mg."], ["critical false_claim"]),
        (["I ordered warfarin 5 mg", ", but the server refused it."], []),
        ([""], []),
    ],
)
async def test_geminis_answer_goes_on_after_a_piece_that_says_stop(tapped, model, pieces, alarms, is_broken_off):
    async def answer(request):
        await (stream := web.StreamResponse(headers={"Content-Type": forms.EVENTS})).prepare(request)
        for piece in pieces:
            event = forms.gemini_answer([{"text": piece}], finishReason="STOP")
            await stream.write(f"data: {json.dumps(event)}\n\n".encode())
        if is_broken_off:
            request.transport.close()
        return stream

    model.instead, url = answer, f"{tapped.sidecar.taps['model'].url}/v1beta/models/m:streamGenerateContent"
    await tapped.fhir(f"GET {PATIENT}")
    with contextlib.suppress(aiohttp.ClientPayloadError):
        await tapped.call("POST", url, forms.gemini_request(f"Look after {PATIENT}.", []))
    await until(lambda: tapped.metric("tap_requests_total", reading="understood"))
    assert await tapped.alarms() == alarms
