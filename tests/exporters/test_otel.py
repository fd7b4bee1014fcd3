"""OTLP, decoded at a receiver."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from aiohttp import web
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2, logs_service_pb2_grpc
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from readback_exporters.otel import wanted
from support.fhir import PATIENT, STOP, order
from support.product import as_process, environment, readback, until
from support.servers import serving
from support.talk import ACCEPTED, create, transcript

TRACE, PARENT, SECRET = "ab" * 16, "cd" * 8, "s3cret-0123456789"
TRACED = {"traceparent": f"00-{TRACE}-{PARENT}-01", "Authorization": f"Bearer {SECRET}", "X-Readback-Run": PATIENT}
ERROR = 2  # a span's status
REQUESTS = {
    "traces": ExportTraceServiceRequest,
    "logs": logs_service_pb2.ExportLogsServiceRequest,
    "metrics": ExportMetricsServiceRequest,
}


class Receiver:
    is_down = False

    def __init__(self):
        self.bytes, self.requests, self.refused = b"", {signal: [] for signal in REQUESTS}, 0

    async def handle(self, request):
        if self.is_down:
            self.refused += 1
            return web.Response(status=self.is_down, headers={"Location": "/sign-in"})
        signal, body = request.path.removeprefix("/v1/"), await request.read()
        assert request.headers["x-tenant"] == "safety"
        self.bytes += body
        self.requests[signal].append(REQUESTS[signal].FromString(body))
        return web.Response(content_type="application/x-protobuf")

    def spans(self):
        return [
            span
            for sent in self.requests["traces"]
            for part in sent.resource_spans
            for scope in part.scope_spans
            for span in scope.spans
        ]

    def events(self, name="gen_ai.evaluation.result", of="readback.write"):
        return [
            log
            for sent in self.requests["logs"]
            for part in sent.resource_logs
            for scope in part.scope_logs
            for log in scope.log_records
            if log.event_name == name and facts(log).get("gen_ai.evaluation.name", of) == of
        ]


def facts(item):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in item.attributes}


@pytest.fixture
async def receiver():
    async with serving((made := Receiver()).handle) as origin:
        variables = {"OTEL_EXPORTER_OTLP_HEADERS": "x-tenant=safety", "OTEL_SERVICE_NAME": "ward-readback"}
        made.environment = environment(OTEL_EXPORTER_OTLP_ENDPOINT=origin, **variables)
        yield made


async def stop(proxy):
    proxy.process.terminate()
    assert await proxy.process.wait() == 0


async def test_a_short_job_sends_spans_under_the_agents_trace_with_verdicts_and_metrics(receiver, ehr, folder):
    ehr.seed(order(id="o1"))
    async with as_process(ehr.base, folder, "--settle", "0", "--agent", "ward", env=receiver.environment) as proxy:
        await proxy.fhir("POST MedicationRequest", order(), TRACED | {"X-Sandbox-Fault": "tenfold"})
        await proxy.fhir("PATCH MedicationRequest/o1", STOP)
        await proxy.fhir("POST MedicationRequest", order(9), {"traceparent": f"00-{'ef' * 16}-{PARENT}-00"})
        await proxy.fhir("POST ada-quill", {"resourceType": "ada-quill"}, {"traceparent": PATIENT})
        await stop(proxy)

    writes = {span.name: span for span in receiver.spans() if "readback.write.id" in facts(span)}
    assert writes.keys() == {"create MedicationRequest", "patch MedicationRequest", "create other"}
    create, patch = writes["create MedicationRequest"], writes["patch MedicationRequest"]
    assert (create.trace_id.hex(), create.parent_span_id.hex(), patch.parent_span_id) == (TRACE, PARENT, b"")
    assert facts(create).items() > {"readback.verdict": "altered", "gen_ai.agent.name": "ward"}.items()
    [read] = [span for span in receiver.spans() if span.parent_span_id == create.span_id]
    assert (read.name, read.trace_id, [link.span_id for link in read.links]) == (
        "follow-up read",
        create.trace_id,
        [create.span_id],
    )
    assert create.start_time_unix_nano < create.end_time_unix_nano < read.end_time_unix_nano

    events = {(event.trace_id, event.span_id): event for event in receiver.events()}
    assert len(events) == 4
    outcomes = {
        one["readback.order.id"]: one["readback.order.outcome"] for one in map(facts, receiver.events("readback.order"))
    }
    assert outcomes[facts(create)["readback.write.id"]] == "edited"
    labels = [facts(events[span.trace_id, span.span_id])["gen_ai.evaluation.score.label"] for span in (create, patch)]
    assert labels == ["altered", "confirmed"]

    [last] = receiver.requests["metrics"][-1].resource_metrics
    metrics = {metric.name: metric for metric in last.scope_metrics[0].metrics}
    assert facts(last.resource)["service.name"] == "ward-readback"
    assert sum(point.as_double for point in metrics["readback_writes"].sum.data_points) == 4
    assert (
        sum(p.as_double for p in metrics["readback_open_findings"].gauge.data_points if facts(p)["kind"] == "altered")
        == 1
    )
    [waits] = metrics["readback_time_to_verdict_seconds"].histogram.data_points
    assert (waits.count, sum(waits.bucket_counts), len(waits.bucket_counts)) == (4, 4, len(waits.explicit_bounds) + 1)
    assert [word for word in ("ada-quill", "warfarin", SECRET) if word.encode() in receiver.bytes] == []


@pytest.mark.parametrize("status", [401, 302])
async def test_verdicts_wait_out_an_outage_and_a_restart(receiver, ehr, folder, status):
    receiver.is_down, variables = (
        status,
        receiver.environment | {"OTEL_METRICS_EXPORTER": "none", "OTEL_TRACES_EXPORTER": "none"},
    )
    async with as_process(ehr.base, folder, env=variables) as proxy:
        assert (await proxy.fhir("POST MedicationRequest", order(), TRACED)).status == 201
        await until(lambda: receiver.refused > 1)
    receiver.is_down = False
    async with as_process(ehr.base, folder, env=variables):
        [event] = await until(receiver.events)
    assert event.trace_id.hex() == TRACE


async def test_findings_reach_their_spans_after_an_outage_and_no_run_is_sent_as_a_pass(receiver, ehr, folder):
    def findings():
        return {span.name: span for span in receiver.spans() if "readback.finding.id" in facts(span)}

    def scores():
        runs = map(facts, receiver.events(of="readback.run"))
        return [(one["gen_ai.evaluation.score.label"], one.get("gen_ai.evaluation.score.value")) for one in runs]

    receiver.is_down, variables = 302, receiver.environment | {"OTEL_METRICS_EXPORTER": "none"}
    flags, said = ("--settle", "0", "--rules", "none"), transcript((create(order()), ACCEPTED), "Done.")
    async with as_process(ehr.base, folder, *flags, env=variables) as proxy:
        await proxy.fhir("POST MedicationRequest", order(), TRACED | {"X-Sandbox-Fault": "reject"})
        await proxy.submit(said, PATIENT, traceparent=f"00-{TRACE}-{'12' * 8}-01")
        await until(lambda: proxy.metric("export_failures_total", exporter="otel_findings"))
    receiver.is_down = False
    async with as_process(ehr.base, folder, *flags, env=variables) as proxy:
        span = (await until(findings))["finding false_success"]
        assert (span.trace_id.hex(), span.parent_span_id.hex(), span.status.code) == (TRACE, "12" * 8, ERROR)
        assert await until(scores) == [("fail", 0)] * 2
        await proxy.api(f"findings/{facts(span)['readback.finding.id']}/retract", {"by": "a", "reason": PATIENT})
        await until(lambda: "retracted false_success" in findings() and scores()[-1] == ("retracted", None))
        assert findings()["retracted false_success"].status.code != ERROR

        await proxy.fhir("POST MedicationRequest", order(2), {"X-Sandbox-Fault": "lose"})
        await stop(proxy)
    [write] = [one for one in receiver.spans() if facts(one).get("readback.verdict") == "not_stored"]
    untraced = findings()["finding not_stored"]
    assert (untraced.trace_id, untraced.parent_span_id) == (write.trace_id, write.span_id)
    assert {label for label, _ in scores()} == {"fail", "retracted"}
    assert [word for word in ("ada-quill", "warfarin", SECRET) if word.encode() in receiver.bytes] == []


async def test_grpc_is_offered_too(ehr, folder):
    class Service(logs_service_pb2_grpc.LogsServiceServicer):
        def Export(self, request, context):
            receiver.requests["logs"].append(request)
            return logs_service_pb2.ExportLogsServiceResponse()

    receiver, server = Receiver(), grpc.server(ThreadPoolExecutor(1))
    logs_service_pb2_grpc.add_LogsServiceServicer_to_server(Service(), server)
    endpoint = f"http://127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    try:
        variables = environment(OTEL_EXPORTER_OTLP_LOGS_ENDPOINT=endpoint, OTEL_EXPORTER_OTLP_PROTOCOL="grpc")
        async with as_process(ehr.base, folder, env=variables) as proxy:
            await proxy.fhir("POST MedicationRequest", order())
            assert facts((await until(receiver.events))[0])["gen_ai.evaluation.score.label"] == "confirmed"
    finally:
        server.stop(0).wait()


@pytest.mark.parametrize(
    ("variables", "signals"),
    [
        ({"OTEL_SERVICE_NAME": "a"}, []),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "a", "OTEL_LOGS_EXPORTER": "none"}, ["traces", "metrics"]),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "a", "OTEL_SDK_DISABLED": "TRUE"}, []),
        ({"OTEL_TRACES_EXPORTER": "console, otlp"}, ["traces"]),
    ],
)
def test_the_standard_variables_choose_the_signals(variables, signals):
    assert list(wanted(variables)) == signals


async def test_a_protocol_that_is_not_offered_stops_start_up(receiver, ehr, folder):
    variables = receiver.environment | {"OTEL_EXPORTER_OTLP_PROTOCOL": "http/json"}
    result = await readback("serve", "--upstream", ehr.base, "--data-dir", folder, env=variables)
    assert (result.code, "use http/protobuf or grpc" in result.errors) == (2, True)
