"""The MCP tap, for Streamable HTTP."""

from collections import OrderedDict
from typing import Any

from aiohttp import web
from multidict import CIMultiDict, CIMultiDictProxy

from readback_proxy.base import overload
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.net import run_names
from readback_proxy.net.run_names import Names
from readback_proxy.net.upstream_connection import Response
from readback_proxy.runs.intake import Intake
from readback_proxy.runs.run import Watched
from readback_proxy.taps.tap import OnRequest, Tap, Watcher, content_of, guarded
from readback_rules.conversation import limits, mcp
from readback_rules.conversation.messages import load
from readback_rules.conversation.server_sent_events import Splitter
from readback_rules.conversation.unread import Unread
from readback_rules.fhir import bodies
from readback_rules.fhir.bodies import dicts
from readback_rules.labels import Agents

SESSION = "Mcp-Session-Id"
_MAX_UNANSWERED = 5000


class McpTap(Tap):
    name = "mcp"

    def __init__(self, config: RuntimeConfig, intake: Intake | None, on_request: OnRequest) -> None:
        super().__init__(config, intake, on_request)
        self.typed: set[str] = set()
        # By session and id, since a stream that broke is resumed by another request.
        self.unanswered: OrderedDict[tuple[str, str], Watched] = OrderedDict()

    def watcher(self, intake: Intake, request: web.BaseRequest, path: str, names: Names, reads: bool) -> Watcher:
        if request.method not in ("GET", "POST"):
            return Watcher()
        return _Messages(self, intake, request, names, self._config) if reads else _Passing(intake, names)


def names_with(names: Names, trace: dict[str, str], agents: Agents) -> Names:
    """The trace context may be in the call alone."""
    if names.is_named or not trace:
        return names
    inner = run_names.names_of(CIMultiDictProxy(CIMultiDict(trace)), "", agents, names.unlisted or names.who)
    return inner._replace(run=inner.run or names.run, task=inner.task or names.task)


def give_up_on(intake: Intake, watched: Watched) -> None:
    """For the oldest of too many calls that have no result yet."""
    overload.count("calls")
    intake.unread(watched.run, Unread("a tool result", "too many MCP calls waited for theirs"), "mcp")


class _Passing(Watcher):
    def __init__(self, intake: Intake, names: Names) -> None:
        self._intake, self._names = intake, names

    def left_unread(self, why: str) -> None:
        self._intake.unread(self._names, Unread("an MCP message", why), "mcp")


class _Messages(_Passing):
    def __init__(
        self, tap: McpTap, intake: Intake, request: web.BaseRequest, names: Names, config: RuntimeConfig
    ) -> None:
        super().__init__(intake, names)
        self._tap, self._request, self._agents = tap, request, config.agents
        self._enforces, self._session = config.mode == "enforce", request.headers.get(SESSION, "")
        self._own: dict[str, Watched] = {}
        self._is_read = request.method == "GET" and bool(self._session)  # whether the answer is of any interest
        self._splitter: Splitter | None = None
        self._encoding, self._kept = "", bytearray()

    async def request(self, body: bytes) -> bytes:
        if self._request.method != "POST":
            return body
        content = content_of(self._request, body)
        limits.check_messages(dicts(content))
        self.reading = "understood" if any("jsonrpc" in message for message in dicts(content)) else "not_understood"
        for call, trace in mcp.calls(content):
            if watched := self._intake.called(names_with(self._names, trace, self._agents), self._session, call):
                self._own[call.id] = watched
                if self._session:
                    self._tap.unanswered[self._session, call.id] = watched
        while len(self._tap.unanswered) > _MAX_UNANSWERED:
            give_up_on(self._intake, self._tap.unanswered.popitem(last=False)[1])
        self._is_read = bool(self._own) or any(message.get("method") == "tools/list" for message in dicts(content))
        return body

    def head(self, answer: Response) -> None:
        if answer.status != 200:
            self.reading = (
                "not_understood" if self._own and answer.status == 202 else self.reading
            )  # the older transport
            self._is_read = False
        self._encoding = answer.headers.get("Content-Encoding", "").replace("identity", "")
        self._splitter = Splitter() if answer.content_type == "text/event-stream" else None
        self.rewrites = (
            self._is_read
            and self._enforces
            and not self._encoding
            and (bool(self._own) or self._request.method == "GET")
        )

    async def chunk(self, data: bytes, is_last: bool) -> bytes:
        if not self._is_read:
            return data
        whole, held = data, self._splitter.held if self._splitter and not self._encoding else self._kept
        if len(held) + len(data) > limits.LARGEST:
            overload.count("conversation_size")
            self.left_unread(f"it is larger than {limits.LARGEST >> 20} MiB")
            self._is_read, self.reading = False, "not_understood"
            whole = bytes(held) + data if self.rewrites else data
            held.clear()
            return whole
        if self._encoding or not self._splitter:
            self._kept += data
            if not is_last:
                return b"" if self.rewrites else data
            whole = bodies.decompress(bytes(self._kept), self._encoding)
        if not self._splitter:
            whole = await self._take(whole) or whole
            return whole if self.rewrites else data
        passed = []
        for event in self._splitter.feed(whole) + (self._splitter.end() if is_last else []):
            corrected = await self._take(event.data) if event.data.strip() else None
            passed.append(event.with_data(corrected) if corrected else event.raw)
        return b"".join(passed) if self.rewrites else data

    def left_unread(self, why: str) -> None:
        for of in {watched.run for watched in self._own.values()} or [self._names]:
            self._intake.unread(of, Unread("an MCP message", why), "mcp")

    async def _take(self, message: bytes) -> bytes | None:
        """The message as corrected, if it is."""
        with guarded(self):
            content: Any = load(limits.checked(message))
            self._tap.typed |= mcp.typed_tools(content)
            found = []
            for result in mcp.results(content):
                resumed = self._tap.unanswered.pop((self._session, result.call), None)
                if watched := self._own.pop(result.call, resumed):
                    self._intake.returned(watched, result, "mcp", self.rewrites)
                    found.append((result.call, watched))
            await self._intake.hold(watched for _, watched in found)
            for call, watched in found:
                if watched.correction:
                    mcp.correct(
                        content,
                        call,
                        *watched.correction,
                        is_typed=watched.step.tool.rpartition("__")[2] in self._tap.typed,
                    )
            return bodies.dump(content) if any(watched.correction for _, watched in found) else None
        return None
