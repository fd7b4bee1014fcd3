"""Hands the server's answer to the agent as it arrives, and notes what each of them saw of it."""

import asyncio
import contextlib
from collections.abc import Mapping

from aiohttp import web
from multidict import CIMultiDict

from readback_proxy.net import headers as header_rules
from readback_proxy.net.links import Links
from readback_proxy.net.paging_links import Rewriter, rewriter_for
from readback_proxy.net.upstream import FAILURES, failure_of
from readback_proxy.net.upstream_connection import Response
from readback_rules.events import Failure
from readback_rules.fhir import bodies, formats
from readback_rules.verdicts import honest

_MAX_COMPRESSED_PAGE_BYTES = 8 * 2**20
ERROR_FOR_FAILURE: dict[Failure, tuple[int, str, str]] = {
    "too_large": (413, "too-long", "The request is above Readback's size limit (max_body_mib). It was not sent."),
    "incomplete": (400, "incomplete", "The request's body did not arrive whole. It was not sent."),
    "unrecorded": (503, "transient", "Readback cannot write its ledger, and enforces. The request was not sent."),
    "withheld": (424, "duplicate", "The request repeats an earlier one. It was not sent."),
    "unreachable": (502, "transient", "Readback could not reach the FHIR server. The request was not sent."),
    "dropped": (502, "transient", "The connection to the FHIR server was lost. A write may have been stored: "
                "read the record before you send it again."),
    "timeout": (504, "timeout", "The FHIR server did not answer in time. A write may have been stored: "
                "read the record before you send it again."),
}  # fmt: skip


def error_response(status: int, code: str, diagnostics: str, media_type: str = formats.JSON) -> web.Response:
    body = formats.serialise(honest.outcome("error", code, diagnostics), media_type)
    return web.Response(status=status, body=body, content_type=media_type)


def media_type_for(request: web.BaseRequest) -> str:
    headers = request.headers
    return formats.response_type(
        request.raw_path.partition("?")[2], headers.get("Accept", ""), headers.get("Content-Type", "")
    )


def is_listening(request: web.BaseRequest) -> bool:
    transport = request.transport
    return transport is not None and not transport.is_closing()


class Delivery:
    """One answer on its way to the agent. The first `keep` bytes of its body are kept for the ledger.

    A write's answer that is kept is read to its end even if the agent has gone.
    """

    def __init__(
        self, request: web.BaseRequest, links: Links, timeout: float, keep: int = 0, is_read: bool = False
    ) -> None:
        self.status: int | None = None
        self.headers: Mapping[str, str] = {}
        self.handed: int | None = None  # the status that the agent got
        self.failure: Failure | None = None
        self.kept: list[bytes] = []
        self.response: web.StreamResponse = web.Response()
        self._request, self._links, self._timeout = request, links, timeout
        self._reads_to_the_end, self._bytes_to_keep = keep > 0 and not is_read, keep
        self._listening = True

    async def relay(self, answer: Response, already_read: bytes = b"") -> None:
        """Pass the answer on. `already_read` is the part of its body that the caller has taken from it."""
        self.status, self.headers = answer.status, answer.headers
        try:
            await self._relay(answer, already_read)
        except FAILURES as error:
            await Delivery.fail(self, failure_of(error))
        finally:
            answer.release()  # This closes the connection unless the body was read to its end.

    async def fail(self, failure: Failure) -> None:
        self.failure = failure
        if not self.response.prepared:
            await self._send_whole(error_response(*ERROR_FOR_FAILURE[failure], media_type_for(self._request)))
        else:  # Ending the body properly would pass half an answer off as a whole one.
            self.handed = None
            self._cut_off()

    async def _relay(self, answer: Response, body: bytes) -> None:
        headers = header_rules.for_agent(answer.headers)
        self._links.rewrite_headers(headers, answer.status)
        may_page = answer.status == 200 and self._links.may_page
        rewriter = rewriter_for(answer.content_type, self._links) if may_page else None
        is_compressed = headers.get("Content-Encoding", "identity") != "identity"

        # A body of known length follows its head at once, and usually whole.
        body += await self._next_chunk(answer) if answer.has_arrived or "Content-Length" in headers else b""
        while rewriter and is_compressed and not answer.is_read and len(body) < _MAX_COMPRESSED_PAGE_BYTES:
            body += await self._next_chunk(answer)
        if answer.is_read:
            body = _rewritten(rewriter, body, headers) if rewriter and body else body
            await self._send_whole(web.Response(status=answer.status, reason=answer.reason, headers=headers, body=body))
            return

        rewriter = None if is_compressed else rewriter
        if rewriter:
            headers.popall("Content-Length", None)
        self.response = web.StreamResponse(status=answer.status, reason=answer.reason, headers=headers)
        await self._begin()
        while self._listening or self._reads_to_the_end:
            last = answer.is_read
            await self._write(rewriter.feed(body, last) if rewriter else body)
            if last:
                break
            body = await self._next_chunk(answer)

    async def _next_chunk(self, answer: Response) -> bytes:
        chunk = await answer.read_some()
        if self._bytes_to_keep > 0:
            self.kept.append(chunk[: self._bytes_to_keep])
            self._bytes_to_keep -= len(chunk)
        return chunk

    async def _send_whole(self, response: web.Response) -> None:
        self.response = response
        await self._begin()
        if self._listening:
            if self._reads_to_the_end and (response.content_length or 0) > 2**15:  # Only a large body can block.
                await self._write(None)
            else:
                with contextlib.suppress(ConnectionError):
                    await response.write_eof()

    async def _begin(self) -> None:
        """Send the head. An agent that gets the status counts as told, whether or not it stays for the body."""
        self._listening = is_listening(self._request)
        if self._listening:
            try:
                await self.response.prepare(self._request)
                self.handed = self.response.status
            except ConnectionError:
                self._listening = False

    async def _write(self, data: bytes | None) -> None:
        """Send part of the body, or end it with None. An agent that stops reading is cut off, so the check starts."""
        if self._listening and data != b"":
            try:
                async with asyncio.timeout(self._timeout):
                    await (self.response.write_eof() if data is None else self.response.write(data))
            except (ConnectionError, TimeoutError):
                self._cut_off()

    def _cut_off(self) -> None:
        self._listening = False
        if transport := self._request.transport:
            transport.abort()


def _rewritten(rewriter: Rewriter, body: bytes, headers: CIMultiDict[str]) -> bytes:
    try:
        plain = bodies.decompress(body, headers.get("Content-Encoding", ""))
    except bodies.Unreadable:
        return body
    rewritten = rewriter.feed(plain, last=True)
    if rewritten == plain:
        return body
    header_rules.without(headers, header_rules.OF_THE_OLD_BODY)
    return rewritten
