"""What the model tap and the MCP tap share: a request goes upstream once, and its answer streams back as it comes.

Nothing that goes wrong in reading the traffic fails a request.

Overload policy: a conversation beyond `limits`, or one that comes while the judge is too far behind, passes unread.
That is a finding.
"""

import contextlib
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, Literal

from aiohttp import web
from multidict import CIMultiDict

from readback_proxy.base import overload
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.net import headers as header_rules
from readback_proxy.net import incoming, run_names
from readback_proxy.net.connections import Connections
from readback_proxy.net.links import Links
from readback_proxy.net.run_names import Names
from readback_proxy.net.tls import tap_tls
from readback_proxy.net.upstream import FAILURES, Upstream, failure_of
from readback_proxy.net.upstream_connection import Response
from readback_proxy.runs.intake import Intake
from readback_rules.conversation import limits
from readback_rules.conversation.messages import load
from readback_rules.events import Failure
from readback_rules.fhir import bodies
from readback_rules.fhir.addresses import Base, split_origin

Reading = Literal["understood", "not_understood", "failed", "other"]
OnRequest = Callable[[str, Reading], None]

_REFUSALS: dict[Failure, tuple[int, str]] = {
    "too_large": (413, "The request is above Readback's size limit (max_body_mib). It was not sent."),
    "incomplete": (400, "The request's body did not arrive whole. It was not sent."),
    "unreachable": (502, "Readback could not reach {tap}_upstream. The request was not sent."),
    "dropped": (502, "Readback's connection to {tap}_upstream was lost. The request may have been carried out."),
    "timeout": (504, "{tap}_upstream was silent for longer than tap_timeout. The request may have been carried out."),
}

log = logging.getLogger("readback.taps")


class Watcher:
    """Sees one exchange. This one understands nothing of it."""

    reading: Reading = "other"
    rewrites = False  # the answer, which then has no known length

    async def request(self, body: bytes) -> bytes:
        return body

    def sending(self, target: str, headers: CIMultiDict[str], body: bytes) -> None:
        return

    def head(self, answer: Response) -> None:
        return

    async def chunk(self, data: bytes, is_last: bool) -> bytes:
        return data

    def close(self) -> None:
        return

    def left_unread(self, why: str) -> None:
        return


class Tap(ABC):
    name: str

    def __init__(self, config: RuntimeConfig, intake: Intake | None, on_request: OnRequest) -> None:
        """With no `intake` it only passes requests through."""
        settings = config.settings
        self.url, self.listen = getattr(settings, f"{self.name}_upstream"), getattr(settings, f"{self.name}_listen")
        self.in_flight = 0
        self._config, self._intake, self._on_request = config, intake, on_request
        self._upstream = Upstream(
            self.url, tap_tls(settings), connect=settings.connect_timeout, idle=settings.tap_timeout
        )
        self._base = Base(split_origin(self.url)[0])

    def server(self, connections: Connections) -> web.Server:
        return incoming.server(self._handle, connections, ends_with_caller=True)

    async def close(self) -> None:
        await self._upstream.close()

    @abstractmethod
    def watcher(self, intake: Intake, request: web.BaseRequest, path: str, names: Names, reads: bool) -> Watcher:
        """Unless it `reads`, the watcher records nothing of the exchange."""

    def take_names_off(self, headers: CIMultiDict[str]) -> None:
        """A run's name may be a patient's."""
        header_rules.without(headers, [name for name in headers if name.lower().startswith("x-readback-")])

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.method == "CONNECT" or "websocket" in request.headers.get("Upgrade", "").lower():
            self._on_request(self.name, "not_understood")
            return error(501, "Readback's taps carry HTTP only.")
        watcher = Watcher()
        prefix, target = run_names.split_prefix(split_origin(request.raw_path)[1])
        if intake := self._intake:
            if checks := self._config.mode != "passthrough":
                await intake.runs.is_resumed.wait()
            names = run_names.names_of(request.headers, prefix, self._config.agents)
            is_overloaded = checks and intake.is_overloaded
            watcher = self.watcher(intake, request, target.partition("?")[0], names, checks and not is_overloaded)
            if is_overloaded:
                overload.count("waiting_runs")
                watcher.left_unread("it came while too many runs waited to be weighed")
        self.in_flight += request.method != "GET"  # which may be a stream that never ends
        try:
            return await self._pass(request, prefix, target, watcher)
        finally:
            self.in_flight -= request.method != "GET"
            with guarded(watcher):
                watcher.close()
            self._on_request(self.name, watcher.reading)

    async def _pass(self, request: web.BaseRequest, prefix: str, target: str, watcher: Watcher) -> web.StreamResponse:
        settings, headers = self._config.settings, header_rules.for_upstream(request.headers)
        body, failure = await incoming.read_body(request, settings.max_body_mib * 2**20, settings.upstream_timeout)
        if failure:
            return self._refusal(failure, watcher)
        with guarded(watcher):
            if (changed := await watcher.request(body)) is not body:
                body, headers = changed, header_rules.without(headers, header_rules.OF_THE_OLD_BODY)
        is_intercepted = header_rules.INTERCEPTED in headers
        self.take_names_off(headers)
        watcher.sending(target, headers, body)
        try:
            answer = await self._upstream.send(request.method, target, headers, body)
        except FAILURES as problem:
            log.warning(
                "a tap's upstream failed",
                extra={"tap": self.name, "error": type(problem.__cause__ or problem).__name__},
            )
            return self._refusal(failure_of(problem), watcher)
        try:
            home = self._base.origin if is_intercepted else incoming.origin_of(request, self.listen)
            return await _stream(request, answer, Links(self._base, home + prefix, None), watcher)
        finally:
            answer.release()

    def _refusal(self, failure: Failure, watcher: Watcher) -> web.Response:
        watcher.reading = "failed"
        status, message = _REFUSALS[failure]
        return error(status, message.format(tap=self.name))


async def _stream(request: web.BaseRequest, answer: Response, links: Links, watcher: Watcher) -> web.StreamResponse:
    headers = header_rules.for_agent(answer.headers)
    links.rewrite_headers(headers, answer.status)
    with guarded(watcher):
        watcher.head(answer)
    if watcher.rewrites:
        headers.popall("Content-Length", None)
    response = web.StreamResponse(status=answer.status, reason=answer.reason, headers=headers)
    try:
        await response.prepare(request)
        is_last = False
        while not is_last:
            data = await answer.read_some()
            is_last = answer.is_read
            with guarded(watcher):  # before the agent has it, and can send its next request
                data = await watcher.chunk(data, is_last)
            await (response.write_eof(data) if is_last else response.write(data))
    except FAILURES:  # ending the body properly would pass half an answer off as a whole one
        if request.transport:
            request.transport.abort()
        watcher.reading = "failed" if watcher.reading == "not_understood" else watcher.reading
    return response


@contextlib.contextmanager
def guarded(watcher: Watcher) -> Iterator[None]:
    try:
        yield
    except (bodies.TooLarge, RecursionError) as problem:
        overload.count("conversation_size")
        watcher.reading = "not_understood"
        watcher.left_unread(f"it {problem if isinstance(problem, bodies.TooLarge) else bodies.TOO_DEEP}")
    except bodies.Unreadable:
        watcher.reading = "not_understood"
    except Exception:
        log.exception("a tap could not read what it passed on")
        watcher.reading = "not_understood"
        watcher.left_unread("Readback failed on it, and its log has the cause")


def content_of(request: web.BaseRequest, body: bytes) -> Any:
    """Raises `Unreadable`."""
    plain = bodies.decompress(body, request.headers.get("Content-Encoding", ""))
    return load(limits.checked(plain), request.headers.get("Content-Type", ""))


def error(status: int, message: str) -> web.Response:
    """In the shape that the models' clients show."""
    body = bodies.dump({"type": "error", "error": {"type": "api_error", "message": message}})
    return web.Response(status=status, body=body, content_type="application/json")
