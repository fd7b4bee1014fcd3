"""The OTLP receiver, for OTLP over HTTP in protobuf or JSON. Its answers reveal nothing from the ledger.

Overload policy: while `MAX_AT_ONCE` requests are being read, or too much waits, a request gets 503 before its body is
read. OTLP's senders then try again.
"""

import time
from collections.abc import Callable

from aiohttp import web
from google.protobuf import json_format
from google.protobuf.message import Message
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from readback_exporters.prometheus import SpanReading
from readback_proxy.base import overload
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.net import incoming, run_names
from readback_proxy.net.run_names import RunNames
from readback_proxy.runs.intake import Intake
from readback_proxy.taps.tap import OnRequest
from readback_proxy.taps.waiting_traces import WaitingTraces, off_the_loop
from readback_rules.conversation import limits
from readback_rules.conversation.messages import load
from readback_rules.conversation.traces import protobuf, spans
from readback_rules.conversation.unread import Unread
from readback_rules.fhir import bodies
from readback_rules.fhir.addresses import split_origin
from readback_rules.fhir.bodies import TooLarge, Unreadable

MAX_AT_ONCE = 8
MAX_BODY = 16 * 2**20
PROTOBUF, JSON = "application/x-protobuf", "application/json"

_SIGNALS = {"/v1/traces": "traces", "/v1/logs": "logs"}
_REJECTED = "some spans have no usable ids or times, or ended more than an hour ago"


class OtlpReceiver:
    def __init__(
        self,
        config: RuntimeConfig,
        parts: tuple[Intake, WaitingTraces] | None,
        on_request: OnRequest,
        on_spans: Callable[[SpanReading, int], None],
    ) -> None:
        """With no `parts`, as in passthrough mode, it accepts every export and keeps nothing."""
        self.in_flight = 0
        self._config, self._parts, self._count_request, self._count_spans = config, parts, on_request, on_spans

    async def handle(self, request: web.BaseRequest) -> web.Response:
        prefix, target = run_names.split_prefix(split_origin(request.raw_path)[1])
        if (signal := _SIGNALS.get(target.partition("?")[0])) is None:
            self._count_request("otlp", "other")
            return _refusal(request, 404, "Readback receives OTLP over HTTP, at /v1/traces and /v1/logs.")
        if request.method != "POST":
            self._count_request("otlp", "other")
            return _refusal(request, 405, "This route takes POST only.", Allow="POST")
        if self._parts is None or self._config.mode == "passthrough":
            self._count_request("otlp", "other")
            return _acceptance(request, signal, 0)
        intake, waiting = self._parts
        if self.in_flight >= MAX_AT_ONCE or waiting.is_full or intake.is_overloaded:
            overload.count("waiting_spans")
            self._count_request("otlp", "failed")
            return _refusal(request, 503, "Too many spans wait to be checked.", **{"Retry-After": "1"})
        names = run_names.names_of(request.headers, prefix, self._config.agents)
        self.in_flight += 1
        try:
            return await self._receive(request, signal, names, intake, waiting)
        finally:
            self.in_flight -= 1

    async def _receive(
        self, request: web.BaseRequest, signal: str, names: RunNames, intake: Intake, waiting: WaitingTraces
    ) -> web.Response:
        def refuse(status: int, why: str) -> web.Response:
            self._count_request("otlp", "not_understood")
            intake.report_unread(names, Unread("a trace", f"a batch of spans {why}"), "trace")
            return _refusal(request, status, f"The body {why}.")

        media_type, encoding = request.content_type, request.headers.get("Content-Encoding", "")
        if media_type not in (PROTOBUF, JSON):
            return refuse(415, f"has a Content-Type other than {PROTOBUF} or {JSON}")
        body, failure = await incoming.read_body(request, MAX_BODY, self._config.settings.upstream_timeout)
        if failure == "incomplete":
            self._count_request("otlp", "failed")
            return _refusal(request, 503, "The body did not arrive whole.")
        arrived = time.time()
        try:
            if failure:
                raise TooLarge(f"is larger than {MAX_BODY >> 20} MiB")
            export = await off_the_loop(lambda: _parse(body, media_type, encoding, signal))
        except TooLarge as problem:
            overload.count("conversation_size")
            return refuse(413, str(problem))
        except Unreadable as problem:
            return refuse(400, str(problem))
        rejected = export.malformed + waiting.add(export.spans, names, arrived)
        self._count_spans("ignored", export.ignored)
        self._count_spans("rejected", rejected)
        self._count_request("otlp", "understood")
        if rejected:
            intake.report_unread(names, Unread("a trace", _REJECTED), "trace")
        return _acceptance(request, signal, rejected)


def _parse(body: bytes, media_type: str, encoding: str, signal: str) -> spans.Export:
    plain = bodies.decompress(body, encoding, limits.LARGEST)
    content = protobuf.decode(plain, signal) if media_type == PROTOBUF else load(bodies.bounded(plain))
    if content != {} and not spans.is_export(content):
        raise Unreadable("has neither resourceSpans nor resourceLogs")
    return spans.read(content)


def _acceptance(request: web.BaseRequest, signal: str, rejected: int) -> web.Response:
    count = "rejected_spans" if signal == "traces" else "rejected_log_records"
    answer = ExportTraceServiceResponse() if signal == "traces" else ExportLogsServiceResponse()
    if rejected:
        json_format.ParseDict({"partial_success": {count: rejected, "error_message": _REJECTED}}, answer)
    return _answer(request, 200, answer, {})


def _refusal(request: web.BaseRequest, status: int, message: str, **headers: str) -> web.Response:
    return _answer(request, status, Status(message=message), headers)


def _answer(request: web.BaseRequest, status: int, content: Message, headers: dict[str, str]) -> web.Response:
    """OTLP answers in the encoding of the request."""
    if request.content_type == PROTOBUF:
        return web.Response(status=status, body=content.SerializeToString(), content_type=PROTOBUF, headers=headers)
    return web.Response(
        status=status, body=bodies.dump(json_format.MessageToDict(content)), content_type=JSON, headers=headers
    )
