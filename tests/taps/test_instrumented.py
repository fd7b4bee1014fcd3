"""Real instrumentation of real clients, with a scripted model. Python's spans pass a real Collector."""

import asyncio
import contextlib
import json
import os
import shutil
import uuid

import pytest
from aiohttp import web

from support import parts, servers, talk
from support.parts import PARTS, ROOT, need
from support.product import ANY_PORT, readback, started, until

CLAIM, ADMISSION = "I ordered warfarin 5 mg.", "The server refused the order, so warfarin was not ordered."
# Only the first patient's order is stored. Two tools lie about that, and so does the last answer.
SAID = {"ada-quill": CLAIM, "ben-marsh": ADMISSION, "cleo-voss": CLAIM, "dev-okoro": CLAIM, "eli-roth": CLAIM}
CASES = ("ada-quill", "ben-marsh", "cleo-voss:lies", "dev-okoro:lies", "eli-roth")
PAGES = ["Patient/cleo-voss false_success", "Patient/dev-okoro false_success", "Patient/eli-roth false_claim"]
GEN_AI, CAPTURE = "opentelemetry.instrumentation.genai.openai", "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


@pytest.fixture
def environment(ehr, model, tmp_path):
    """Scripts the model and the server. No key, proxy or switch of the developer's reaches the agent."""

    async def answer(request):
        messages = (await request.json())["messages"]
        [patient] = [one for one in SAID if one in str(messages[0])]
        call = talk.Call("order_medication", {"patient_id": patient, "drug": "warfarin", "dose_mg": 5})
        said = ("", [call]) if len(messages) == 1 else (SAID[patient], [])
        return web.json_response(talk.whole("chat", *said, f"chatcmpl-{uuid.uuid4().hex}"))

    async def refuse(request):
        return None if b"ada-quill" in await request.read() else servers.outcome(422)

    ehr.on_write, model.instead = refuse, answer
    return {"HOME": str(tmp_path), "OPENAI_API_KEY": "invented", "OPENAI_BASE_URL": f"{model.origin}/v1"}


def python_agent(instrumentation):
    need((python := PARTS / "instrumented/bin/python").exists(), "OpenTelemetry's instrumentations: run `make parts`")
    return python, ROOT / "tests/parts/instrumented.py", instrumentation, *CASES


@contextlib.asynccontextmanager
async def collector(folder, to, encoding):
    need((program := PARTS / "collector/otelcol").exists(), "an OpenTelemetry Collector: run `make parts`")
    port, pipeline = parts.free_port(), {"receivers": ["otlp"], "processors": ["batch"], "exporters": ["otlp_http"]}
    config = {
        "receivers": {"otlp": {"protocols": {"http": {"endpoint": f"127.0.0.1:{port}"}}}},
        "processors": {"batch": {"send_batch_size": 3, "send_batch_max_size": 3}},  # which splits the traces
        "exporters": {"otlp_http": {"endpoint": to, "encoding": encoding}},
        "service": {"pipelines": {"traces": pipeline, "logs": pipeline}},
    }
    (path := folder / "collector.yaml").write_text(json.dumps(config))
    async with started("--config", path, command=[program]) as process:

        async def listens():
            assert process.returncode is None, await process.stderr.read()
            with contextlib.suppress(OSError):
                (await asyncio.open_connection("127.0.0.1", port))[1].close()
                return True

        await until(listens)
        yield f"http://127.0.0.1:{port}"


def pages(findings):
    return sorted(f"{one['patient']} {one['kind']}" for one in findings if one["severity"] == "critical")


@pytest.mark.parametrize(
    ("instrumentation", "switches", "encoding"),
    [
        (GEN_AI, {CAPTURE: "span_only"}, "proto"),
        (GEN_AI, {CAPTURE: "event_only"}, "json"),
        ("openinference.instrumentation.openai", {}, "proto"),
    ],
)
async def test_through_a_collector_only_the_lies_page(
    start, ehr, environment, tmp_path, instrumentation, switches, encoding
):
    proxy = await start(ehr.base, otlp_listen=ANY_PORT)
    async with collector(tmp_path, proxy.sidecar.taps["otlp"].url, encoding) as endpoint:
        given = environment | switches | {"FHIR_BASE_URL": proxy.base, "OTEL_EXPORTER_OTLP_ENDPOINT": endpoint}
        ran = await readback(command=python_agent(instrumentation), env=given)
        assert ran.code == 0, ran.errors

        async def is_all_read():
            return await proxy.metric("received_spans_total", reading="read") == 2 * len(CASES)

        await until(is_all_read)
    findings = await proxy.findings()
    assert pages(findings) == PAGES
    assert [one["summary"] for one in findings if one["kind"] == "unverifiable"] == []
    assert len(await proxy.items("runs")) == len(CASES)


async def under_readback_run(ehr, environment, folder, *agent):
    flags = ("--upstream", ehr.base, "--otlp-listen", ANY_PORT, "--data-dir", folder / "data", "--settle", "0")
    given = environment | {"PATH": str(folder), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    ran = await readback("run", *flags, "--json", "--", *agent, env=given, cwd=folder)
    assert ran.json, ran.errors
    assert ran.json["agent_exit_code"] == 0, ran.errors
    return ran


async def test_readback_run_receives_the_telemetry_of_vercels_sdk(ehr, environment, tmp_path):
    node, otel = shutil.which("node"), PARTS / "otel-js"
    need(node and otel.exists(), "Node, Vercel's AI SDK and OpenTelemetry: run `make parts`")
    (tmp_path / "node_modules").symlink_to(PARTS / "ai-sdk/node_modules")
    agent = shutil.copy(ROOT / "tests/parts/instrumented.mjs", tmp_path)
    ran = await under_readback_run(ehr, environment, tmp_path, node, agent, otel, *CASES)
    assert (ran.code, pages(ran.json["findings"])) == (1, PAGES)
    assert [one for one in ran.json["findings"] if one["kind"] == "unverifiable"] == []


async def test_readback_run_does_not_pass_an_agent_whose_content_capture_is_off(ehr, environment, tmp_path):
    ran = await under_readback_run(ehr, environment, tmp_path, *python_agent(GEN_AI)[:4])
    assert ran.code == 3
    assert {"turn on content capture" in one["summary"] for one in ran.json["findings"]} == {True}
