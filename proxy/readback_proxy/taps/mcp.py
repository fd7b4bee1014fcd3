"""The MCP tap, for the Streamable HTTP transport. `stdio.py` covers the stdio transport."""

from functools import partial

from aiohttp import web

from readback_proxy.base import overload
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.net.run_names import RunNames, names_from_trace
from readback_proxy.net.upstream_connection import Response
from readback_proxy.runs.intake import Intake
from readback_proxy.runs.run import TrackedCall
from readback_proxy.taps.tap import ConversationTap, Inspector, OnRequest, parse_body, tolerating_errors
from readback_rules.bounded_map import BoundedMap
from readback_rules.conversation import limits, mcp
from readback_rules.conversation.messages import load
from readback_rules.conversation.server_sent_events import Splitter
from readback_rules.conversation.unread import Unread
from readback_rules.fhir import bodies
from readback_rules.fhir.bodies import dicts

SESSION = "Mcp-Session-Id"
_MAX_UNANSWERED = 5000


class McpTap(ConversationTap):
    name = "mcp"

    def __init__(self, config: RuntimeConfig, intake: Intake | None, on_request: OnRequest) -> None:
        super().__init__(config, intake, on_request)
        self.typed_tools: set[str] = set()  # the tools that declare an output schema, which a correction must respect
        # Calls are kept by session and id, since a stream that broke is resumed by another request.
        on_drop = partial(abandon_call, intake) if intake else None
        self.unanswered = BoundedMap[tuple[str, str], TrackedCall](_MAX_UNANSWERED, on_drop)

    def inspector(
        self, intake: Intake, request: web.BaseRequest, path: str, names: RunNames, records: bool
    ) -> Inspector:
        if request.method not in ("GET", "POST"):
            return Inspector()
        if not records:
            return _UnreadInspector(intake, names)
        return _MessageInspector(self, intake, request, names, self._config)


def abandon_call(intake: Intake, _key: object, watched: TrackedCall) -> None:
    """Report that a call's result will go unchecked, because too many newer calls are waiting for theirs."""
    overload.count("calls")
    intake.report_unread(watched.run, Unread("a tool result", "too many MCP calls waited for theirs"), "mcp")


class _UnreadInspector(Inspector):
    """Lets a message pass unread, and can report that it did."""

    def __init__(self, intake: Intake, names: RunNames) -> None:
        self._intake, self._names = intake, names
        self._calls: dict[str, TrackedCall] = {}  # this request's calls that have no result yet, by id

    def report_unread(self, why: str) -> None:
        for run in {watched.run for watched in self._calls.values()} or [self._names]:
            self._intake.report_unread(run, Unread("an MCP message", why), "mcp")


class _MessageInspector(_UnreadInspector):
    """Records the tool calls in a request and the results in its answer, and corrects results in enforce mode."""

    def __init__(
        self, tap: McpTap, intake: Intake, request: web.BaseRequest, names: RunNames, config: RuntimeConfig
    ) -> None:
        super().__init__(intake, names)
        self._tap, self._request, self._agents = tap, request, config.agents
        self._enforces, self._session = config.mode == "enforce", request.headers.get(SESSION, "")
        self._reads_answer = request.method == "GET" and bool(self._session)  # a GET may resume a broken stream
        self._splitter: Splitter | None = None  # only for an answer that is a stream of events
        self._encoding = ""
        self._buffer = bytearray()  # an answer that can be read only once it is whole

    async def on_request(self, body: bytes) -> bytes:
        if self._request.method != "POST":
            return body
        content = parse_body(self._request, body)
        messages = dicts(content)
        limits.check_messages(messages)
        self.reading = "understood" if any("jsonrpc" in message for message in messages) else "not_understood"
        for call, trace in mcp.calls(content):
            if watched := self._intake.on_mcp_call(
                names_from_trace(self._names, trace, self._agents), self._session, call
            ):
                self._calls[call.id] = watched
                if self._session:
                    self._tap.unanswered[self._session, call.id] = watched
        self._reads_answer = bool(self._calls) or any(message.get("method") == "tools/list" for message in messages)
        return body

    def on_head(self, answer: Response) -> None:
        if answer.status != 200:
            self._reads_answer = False
        if answer.status == 202 and self._calls:  # MCP's older transport, which sends results on another connection
            self.reading = "not_understood"
        self._encoding = answer.headers.get("Content-Encoding", "").replace("identity", "")
        self._splitter = Splitter() if answer.content_type == "text/event-stream" else None
        may_hold_results = bool(self._calls) or self._request.method == "GET"
        self.rewrites = self._reads_answer and self._enforces and may_hold_results and not self._encoding

    async def on_chunk(self, data: bytes, is_last: bool) -> bytes:
        if not self._reads_answer:
            return data
        held = self._splitter.held if self._splitter and not self._encoding else self._buffer
        if len(held) + len(data) > limits.LARGEST:
            overload.count("conversation_size")
            self.report_unread(f"it is larger than {limits.LARGEST >> 20} MiB")
            self._reads_answer, self.reading = False, "not_understood"
            released = bytes(held) + data if self.rewrites else data
            held.clear()
            return released
        rewritten = await self._read_chunk(data, is_last)
        return rewritten if self.rewrites else data

    async def _read_chunk(self, data: bytes, is_last: bool) -> bytes:
        """Return the messages that this chunk completes, with any corrections."""
        if self._encoding or not self._splitter:
            self._buffer += data
            if not is_last:
                return b""
            data = bodies.decompress(bytes(self._buffer), self._encoding)
        if not self._splitter:
            return await self._read_message(data) or data
        passed = []
        for event in self._splitter.feed(data) + (self._splitter.end() if is_last else []):
            corrected = await self._read_message(event.data) if event.data.strip() else None
            passed.append(event.with_data(corrected) if corrected else event.raw)
        return b"".join(passed)

    async def _read_message(self, message: bytes) -> bytes | None:
        """Record the results in a message. Return the corrected message, or None if it needs no correction."""
        with tolerating_errors(self):
            content = load(limits.checked(message))
            self._tap.typed_tools |= mcp.typed_tools(content)
            answered = []
            for result in mcp.results(content):
                resumed = self._tap.unanswered.pop((self._session, result.call), None)
                if watched := self._calls.pop(result.call, resumed):
                    self._intake.on_result(watched, result, "mcp", self.rewrites)
                    answered.append((result.call, watched))
            await self._intake.hold(watched for _, watched in answered)
            for call, watched in answered:
                if watched.correction:
                    is_typed = watched.step.tool.rpartition("__")[2] in self._tap.typed_tools
                    mcp.correct(content, call, *watched.correction, is_typed=is_typed)
            return bodies.dump(content) if any(watched.correction for _, watched in answered) else None
        return None
