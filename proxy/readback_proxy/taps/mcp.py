"""The MCP tap, for the Streamable HTTP transport. `stdio.py` covers the stdio transport."""

from aiohttp import web

from readback_proxy.base import overload
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.net import incoming
from readback_proxy.net.headers import INTERCEPTED
from readback_proxy.net.run_names import RunNames
from readback_proxy.net.tls import tap_tls
from readback_proxy.net.upstream_connection import Response
from readback_proxy.runs.intake import Intake
from readback_proxy.runs.run import Run
from readback_proxy.taps.mcp_calls import SESSION, McpCalls, Pending
from readback_proxy.taps.mcp_sign_in import SignIn
from readback_proxy.taps.tap import ConversationTap, Inspector, OnRequest, parse_body, tolerating_errors
from readback_rules.conversation import limits, mcp
from readback_rules.conversation.messages import load
from readback_rules.conversation.server_sent_events import Splitter
from readback_rules.conversation.unread import Unread
from readback_rules.fhir import bodies
from readback_rules.fhir.bodies import dicts

_SIGN_IN = ("/register", "/token", "/revoke")  # of an MCP server that is its own authorization server


class McpTap(ConversationTap):
    name = "mcp"

    def __init__(self, config: RuntimeConfig, intake: Intake | None, on_request: OnRequest) -> None:
        super().__init__(config, intake, on_request)
        self.typed_tools: set[str] = set()  # the tools that declare an output schema, which a correction must respect
        self._calls = McpCalls(intake) if intake else None
        self._sign_in = SignIn(self.url, tap_tls(config.settings), config.settings.upstream_timeout)

    async def answer_itself(self, request: web.BaseRequest) -> web.Response | None:
        """An intercepted client has the server's own URL, and signs in with no help."""
        if INTERCEPTED in request.headers:
            return None
        return await self._sign_in.answer(request, incoming.origin_of(request, self.listen))

    def check_answer(self, request: web.BaseRequest, answer: Response) -> None:
        if answer.status in (401, 403) and INTERCEPTED not in request.headers:
            self._sign_in.redirect_challenge(answer.headers, incoming.origin_of(request, self.listen), request.path)

    def inspector(
        self, intake: Intake, request: web.BaseRequest, path: str, names: RunNames, records: bool
    ) -> Inspector:
        if request.method not in ("GET", "POST") or path.endswith(_SIGN_IN) or not self._calls:
            return Inspector()
        if not records:
            return _UnreadInspector(intake, names)
        return _MessageInspector(self, self._calls, intake, request, names, self._config)


class _UnreadInspector(Inspector):
    """Lets a message pass unread, and can report that it did."""

    def __init__(self, intake: Intake, names: RunNames) -> None:
        self._intake, self._names = intake, names
        self._runs: set[Run] = set()  # those of its calls

    def report_unread(self, why: str) -> None:
        for run in self._runs or [self._names]:
            self._intake.report_unread(run, Unread("an MCP message", why), "mcp")


class _MessageInspector(_UnreadInspector):
    """Records the tool calls in a request and the results in its answer, and corrects results in enforce mode."""

    def __init__(
        self,
        tap: McpTap,
        calls: McpCalls,
        intake: Intake,
        request: web.BaseRequest,
        names: RunNames,
        config: RuntimeConfig,
    ) -> None:
        super().__init__(intake, names)
        self._tap, self._calls, self._request, self._agents = tap, calls, request, config.agents
        self._pending: dict[str, Pending] = {}  # this request's messages that have no answer yet, by id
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
        self.reading = "understood" if mcp.is_known(content) else "not_understood"
        for request in mcp.requests(content):
            if pending := self._calls.on_request(self._names, self._session, request, self._agents):
                self._pending[request.id] = pending
                self._runs.add(pending.tracked.run)
                if self._session:
                    self._calls.unanswered[self._session, request.id] = pending
        self._reads_answer = bool(self._pending) or any(message.get("method") == "tools/list" for message in messages)
        return body

    def on_head(self, answer: Response) -> None:
        if answer.status != 200:
            self._reads_answer = False
        if answer.status >= 400 and self.reading == "not_understood":
            self.reading = "failed"
        if answer.status == 202 and self._pending:  # MCP's older transport, which sends results on another connection
            self.reading = "not_understood"
        self._encoding = answer.headers.get("Content-Encoding", "").replace("identity", "")
        self._splitter = Splitter() if answer.content_type == "text/event-stream" else None
        may_hold_results = bool(self._pending) or self._request.method == "GET"
        self.rewrites = self._reads_answer and self._enforces and may_hold_results and not self._encoding

    async def on_chunk(self, data: bytes, is_last: bool) -> bytes:
        if not self._reads_answer:
            return data
        held = self._splitter.held if self._splitter and not self._encoding else self._buffer
        if len(held) + len(data) > limits.LARGEST:
            overload.count("conversation_size")
            self.why_unread = f"it is larger than {limits.LARGEST >> 20} MiB"
            self._reads_answer, self.reading = False, "not_understood"
            released = bytes(held) + data if self.rewrites else data
            held.clear()
            return released
        rewritten = await self._read_chunk(data, is_last)
        for pending in self._pending.values() if is_last else ():  # the client may resume the stream
            self._calls.owe(pending.tracked)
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
            for named, answer in mcp.answers(content):
                resumed = self._calls.unanswered.pop((self._session, named), None)
                if pending := self._pending.pop(named, resumed):
                    self._runs.add(pending.tracked.run)
                    reply = self._calls.on_answer(pending, answer, self.rewrites)
                    answered += [(named, pending.tracked)] if reply.result else []
                    if reply.state == "unknown":
                        self.reading = "not_understood"
            await self._intake.hold(tracked for _, tracked in answered)
            for named, tracked in answered:
                if tracked.correction:
                    is_typed = tracked.step.tool.rpartition("__")[2] in self._tap.typed_tools
                    mcp.correct(content, named, *tracked.correction, is_typed=is_typed)
            return bodies.dump(content) if any(tracked.correction for _, tracked in answered) else None
        return None
