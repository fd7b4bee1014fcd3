"""What the taps share: each request is forwarded once, and its answer is streamed back.

An `Inspector` reads the traffic on the way. An error in the inspector never fails the request.

An exchange that ends as `not_understood` raises a finding. Overload policy: so does a conversation that passes unread
because it exceeds `limits`, or because too many runs wait to be evaluated.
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
from readback_proxy.net.run_names import RunNames
from readback_proxy.net.tls import tap_tls
from readback_proxy.net.upstream import FAILURES, Upstream, failure_of
from readback_proxy.net.upstream_connection import Response
from readback_proxy.runs.intake import Intake
from readback_rules.conversation import limits
from readback_rules.conversation.messages import load
from readback_rules.conversation.unread import FAILED, UNKNOWN_FORM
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


class Refused(Exception):
    """The agent gets a 403 with this message."""


class Inspector:
    """Reads one request and its answer, through hooks that are called in the order below. This base reads nothing."""

    reading: Reading = "other"  # how the exchange is counted in `tap_requests_total`
    rewrites = False  # whether it may change the answer, whose length is then unknown
    why_unread = UNKNOWN_FORM  # what is reported if the exchange ends as `not_understood`, unless it is empty

    async def on_request(self, body: bytes) -> bytes:
        """Return the body to forward."""
        return body

    def on_send(self, target: str, headers: CIMultiDict[str], body: bytes) -> None:
        return

    def on_head(self, answer: Response) -> None:
        return

    async def on_chunk(self, data: bytes, is_last: bool) -> bytes:
        """Return the bytes to pass to the agent."""
        return data

    def close(self) -> None:
        return

    def report_unread(self, why: str) -> None:
        """Raise a finding that the exchange passed unchecked. This may be called at any point."""


class Tap(ABC):
    name: str

    def __init__(self, config: RuntimeConfig, on_request: OnRequest) -> None:
        settings = config.settings
        self.url, self.listen = getattr(settings, f"{self.name}_upstream"), getattr(settings, f"{self.name}_listen")
        self.in_flight = 0
        self._config, self._count_request = config, on_request
        self._upstream = Upstream(
            self.url, tap_tls(settings), connect=settings.connect_timeout, idle=settings.tap_timeout
        )
        self._base = Base(split_origin(self.url)[0])

    def server(self, connections: Connections) -> web.Server:
        return incoming.server(self._handle, connections, ends_with_caller=True)

    async def close(self) -> None:
        await self._upstream.close()

    @abstractmethod
    async def inspect(self, request: web.BaseRequest, prefix: str, path: str) -> Inspector:
        """Return an inspector for this request. `prefix` is Readback's own part of its path."""

    def strip_run_names(self, headers: CIMultiDict[str]) -> None:
        """Keep Readback's headers from the upstream, since a run's name may identify a patient."""
        header_rules.without(headers, [name for name in headers if name.lower().startswith("x-readback-")])

    async def answer_itself(self, request: web.BaseRequest) -> web.Response | None:
        """Return the answer to a request that is not to be forwarded."""
        return None

    async def prepare(self, request: web.BaseRequest, target: str, headers: CIMultiDict[str], body: bytes) -> None:
        """Make the headers ready for the upstream. May raise `Refused`."""
        self.strip_run_names(headers)

    def check_answer(self, request: web.BaseRequest, answer: Response) -> None:
        """Release the answer and raise `Refused`, if Readback is the cause of the upstream's refusal."""
        return

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.method == "CONNECT" or "websocket" in request.headers.get("Upgrade", "").lower():
            self._count_request(self.name, "not_understood")
            return _error(501, "Readback's taps carry HTTP only.")
        if (own := await self.answer_itself(request)) is not None:
            self._count_request(self.name, "other" if own.status < 500 else "failed")
            return own
        prefix, target = run_names.split_prefix(split_origin(request.raw_path)[1])
        inspector = await self.inspect(request, prefix, target.partition("?")[0])
        counted = 0 if request.method == "GET" else 1  # a GET may stream for ever, so a stop must not wait for it
        self.in_flight += counted
        try:
            return await self._forward(request, prefix, target, inspector)
        finally:
            self.in_flight -= counted
            with tolerating_errors(inspector):
                inspector.close()
            if inspector.reading == "not_understood" and inspector.why_unread:
                inspector.report_unread(inspector.why_unread)
            self._count_request(self.name, inspector.reading)

    async def _forward(
        self, request: web.BaseRequest, prefix: str, target: str, inspector: Inspector
    ) -> web.StreamResponse:
        settings, headers = self._config.settings, header_rules.for_upstream(request.headers)
        body, failure = await incoming.read_body(request, settings.max_body_mib * 2**20, settings.upstream_timeout)
        if failure:
            return self._refusal(failure, inspector)
        with tolerating_errors(inspector):
            if (changed := await inspector.on_request(body)) is not body:
                body, headers = changed, header_rules.without(headers, header_rules.OF_THE_OLD_BODY)
        is_intercepted = header_rules.INTERCEPTED in headers
        try:
            await self.prepare(request, target, headers, body)
            inspector.on_send(target, headers, body)
            answer = await self._upstream.send(request.method, target, headers, body)
            self.check_answer(request, answer)
        except Refused as refusal:
            inspector.reading = "failed"
            return _error(403, str(refusal))
        except FAILURES as problem:
            cause = type(problem.__cause__ or problem).__name__
            log.warning("a tap's upstream failed", extra={"tap": self.name, "error": cause})
            return self._refusal(failure_of(problem), inspector)
        try:
            home = self._base.origin if is_intercepted else incoming.origin_of(request, self.listen)
            return await _stream(request, answer, Links(self._base, home + prefix, None), inspector)
        finally:
            answer.release()

    def _refusal(self, failure: Failure, inspector: Inspector) -> web.Response:
        inspector.reading = "failed"
        status, message = _REFUSALS[failure]
        return _error(status, message.format(tap=self.name))


class ConversationTap(Tap):
    def __init__(self, config: RuntimeConfig, intake: Intake | None, on_request: OnRequest) -> None:
        """With no `intake` it only passes requests through."""
        super().__init__(config, on_request)
        self._intake = intake

    @abstractmethod
    def inspector(
        self, intake: Intake, request: web.BaseRequest, path: str, names: RunNames, records: bool
    ) -> Inspector:
        """Return an inspector for this request. If `records` is false, it must record nothing."""

    async def inspect(self, request: web.BaseRequest, prefix: str, path: str) -> Inspector:
        if not (intake := self._intake):
            return Inspector()
        checks = self._config.mode != "passthrough"
        if checks:
            await intake.runs.is_resumed.wait()
        names = run_names.names_of(request.headers, prefix, self._config.agents)
        is_overloaded = checks and intake.is_overloaded
        inspector = self.inspector(intake, request, path, names, checks and not is_overloaded)
        if is_overloaded:
            overload.count("waiting_runs")
            inspector.report_unread("it came while too many runs waited to be evaluated")
        return inspector


async def _stream(request: web.BaseRequest, answer: Response, links: Links, inspector: Inspector) -> web.StreamResponse:
    headers = header_rules.for_agent(answer.headers)
    links.rewrite_headers(headers, answer.status)
    with tolerating_errors(inspector):
        inspector.on_head(answer)
    if inspector.rewrites:
        headers.popall("Content-Length", None)
    response = web.StreamResponse(status=answer.status, reason=answer.reason, headers=headers)
    try:
        await response.prepare(request)
        is_last = False
        while not is_last:
            data = await answer.read_some()
            is_last = answer.is_read
            with tolerating_errors(inspector):  # read it first, since the agent may act as soon as it has it
                data = await inspector.on_chunk(data, is_last)
            await (response.write_eof(data) if is_last else response.write(data))
    except FAILURES:  # ending the body properly would pass half an answer off as a whole one
        if request.transport:
            request.transport.abort()
        if inspector.reading == "not_understood":
            inspector.reading = "failed"
    return response


@contextlib.contextmanager
def tolerating_errors(inspector: Inspector) -> Iterator[None]:
    """Swallow any error in reading the traffic, and note that the exchange was not understood."""
    try:
        yield
    except (bodies.TooLarge, RecursionError) as problem:
        overload.count("conversation_size")
        inspector.reading = "not_understood"
        inspector.why_unread = f"it {problem if isinstance(problem, bodies.TooLarge) else bodies.TOO_DEEP}"
        inspector.report_unread(inspector.why_unread)
    except bodies.Unreadable:
        inspector.reading = "not_understood"
    except Exception:
        log.exception("a tap could not read what it passed on")
        inspector.reading, inspector.why_unread = "not_understood", FAILED
        inspector.report_unread(FAILED)


def parse_body(request: web.BaseRequest, body: bytes) -> Any:
    """Decompress and parse a request's body. Raise `Unreadable` if that fails or exceeds `limits`."""
    plain = bodies.decompress(body, request.headers.get("Content-Encoding", ""))
    return load(limits.checked(plain), request.headers.get("Content-Type", ""))


def _error(status: int, message: str) -> web.Response:
    """Return an error in the form that the model providers' client libraries display."""
    body = bodies.dump({"type": "error", "error": {"type": "api_error", "message": message}, "message": message})
    return web.Response(status=status, body=body, content_type="application/json")
