"""Holds an answer until its writes are judged, and hands the agent what an honest server would have said."""

import asyncio
import contextlib
import logging
import re
import select
import time
from collections.abc import Callable, Mapping

from aiohttp import web
from multidict import CIMultiDict

from readback_proxy.checks.exchange import Exchange, fhir_version_of
from readback_proxy.net import headers as header_rules
from readback_proxy.net.delivery import ERROR_FOR_FAILURE, Delivery, is_listening, media_type_for
from readback_proxy.net.links import Links
from readback_proxy.net.upstream import FAILURES, failure_of
from readback_proxy.net.upstream_connection import Response
from readback_proxy.relay.enforce.screening import HANG_UP_POLL
from readback_rules.events import Failure, Handed, Outcome
from readback_rules.fhir import formats
from readback_rules.verdicts import honest
from readback_rules.verdicts.honest import Honest

_OF_OLD_ANSWER = re.compile(r"content-.*|location|etag|last-modified|digest|repr-digest|retry-after|www-authenticate")

log = logging.getLogger("readback.relay")


def _has_just_hung_up(request: web.BaseRequest) -> bool:
    """Ask the kernel. A busy event loop learns of a hang-up late, and would count an unread answer as delivered."""
    if not is_listening(request) or request.transport is None or not hasattr(select, "POLLRDHUP"):
        return False
    kernel = select.poll()
    kernel.register(request.transport.get_extra_info("socket").fileno(), select.POLLRDHUP)
    return bool(kernel.poll(0))


class HeldDelivery(Delivery):
    """A delivery whose `relay` and `fail` only keep the answer and note its status. `hand_over` sends it."""

    def __init__(self, request: web.BaseRequest, links: Links, timeout: float, keep: int) -> None:
        super().__init__(request, links, timeout, keep)
        self.successes: list[bool] = []  # for each write, whether the agent was told that it is stored
        self._answer: Response | None = None
        self._body = b""
        self._added_headers: dict[str, str] = {}
        self._seconds = 0.0
        self._outcome: Outcome = "unchanged"
        self._corrected: tuple[str, ...] = ()
        self._corrected_body: bytes | None = None
        self._was_listening = self._is_handed = False

    async def relay(self, answer: Response, already_read: bytes = b"") -> None:
        self._answer, self.status, self.headers = answer, answer.status, answer.headers
        chunks = [already_read]
        try:
            while self._bytes_to_keep > 0 and not answer.is_read:
                chunks.append(await self._next_chunk(answer))
        except FAILURES as error:
            await self.fail(failure_of(error))
        else:
            self._body = b"".join(chunks)
            self.handed = answer.status if is_listening(self._request) else None

    async def fail(self, failure: Failure) -> None:
        self.failure = failure
        self.handed = ERROR_FOR_FAILURE[failure][0] if is_listening(self._request) else None

    async def hold(self, exchange: Exchange, seconds: float) -> None:
        """Wait up to `seconds` for the verdicts, or until the agent hangs up."""
        hold, began = exchange.hold, time.monotonic()
        assert hold is not None
        self._was_listening, self.handed = self.handed is not None, None
        while not hold.is_judged.is_set() and is_listening(self._request) and self._seconds < seconds:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(HANG_UP_POLL, seconds - self._seconds)):
                    await hold.is_judged.wait()
            self._seconds = time.monotonic() - began

    async def hand_over(
        self, exchange: Exchange, for_retries: Mapping[int, Honest], may_deny: Callable[[int], bool]
    ) -> None:
        """Send the answer, corrected if need be. `for_retries` has the answers for withheld writes, by their index."""
        hold = exchange.hold
        assert hold is not None
        verdicts = [
            found.verdict if (found := hold.judgements.get(check.id)) else "pending" for check in exchange.checks
        ]
        self._added_headers = {"X-Readback-Verdict": honest.gravest(verdicts), "X-Readback-Id": exchange.id}
        try:
            corrections, whole = _corrections(exchange, for_retries, may_deny)
            response = self._response(exchange, whole) if whole else None
        except Exception:
            log.exception("an answer could not be corrected", extra={"exchange": exchange.id})
            corrections, response = {}, None
        self._is_handed = True
        if _has_just_hung_up(self._request):
            self._cut_off()
        if response is not None:
            await self._send_whole(response)
        elif self._answer is None or self.failure:
            await super().fail(self.failure or "dropped")
        else:
            await super().relay(self._answer, self._body)

        if self.handed is None:
            self._outcome = "hung_up" if self._was_listening else "unchanged"
            self._corrected_body = None
            return
        self._outcome = "corrected" if corrections else "ran_out" if "pending" in verdicts else "unchanged"
        self._corrected = tuple(exchange.checks[index].id for index in corrections)
        successes = [
            self.handed < 300
            and (corrections[index].status < 300 if index in corrections else check.case.answer.told == "success")
            for index, check in enumerate(exchange.checks)
        ]
        self.successes = honest.heard(exchange.intent, successes)

    def end(self, exchange: Exchange) -> Handed:
        """Let the checks go on, however the hold ended, and return the event that says what the agent got."""
        if self._answer is not None:
            self._answer.release()
        handed = Handed(
            subject=exchange.id,
            status=self.handed if self._is_handed else None,
            seconds=round(self._seconds, 4),
            outcome=self._outcome,
            repeats=len(exchange.intent.withheld),
            corrected=self._corrected,
            failed=tuple(
                check.id for check, succeeded in zip(exchange.checks, self.successes, strict=False) if not succeeded
            ),
            body=self._corrected_body,
        )
        exchange.end_hold(handed)
        if exchange.hold:
            exchange.hold.is_over.set()
        return handed

    async def _begin(self) -> None:
        self.response.headers.update(self._added_headers)
        await super()._begin()

    def _response(self, exchange: Exchange, whole: Honest) -> web.Response:
        """Build the corrected answer, with those of the server's headers that are still true."""
        kept = header_rules.for_agent(self._answer.headers).items() if self._answer else ()
        headers = CIMultiDict((name, value) for name, value in kept if not _OF_OLD_ANSWER.fullmatch(name.lower()))
        if whole.location:
            headers["Location"] = self._links.below_base(whole.location)
        if whole.version:
            headers["ETag"] = f'W/"{whole.version}"'
        if whole.job:
            headers["Content-Location"] = whole.job
            self._links.rewrite_headers(headers, whole.status)
        if whole.content:
            media_type = media_type_for(self._request)
            headers["Content-Type"] = formats.with_fhir_version(media_type, fhir_version_of(exchange.detail))
            self._corrected_body = formats.serialise(whole.content, media_type)
        return web.Response(status=whole.status, headers=headers, body=self._corrected_body)


def _corrections(
    exchange: Exchange, for_retries: Mapping[int, Honest], may_deny: Callable[[int], bool]
) -> tuple[dict[int, Honest], Honest | None]:
    """Return the corrected answer for each write that needs one, by its index, and the answer for the whole request."""
    assert exchange.hold is not None
    assert exchange.answered is not None
    judgements, corrections = exchange.hold.judgements, dict(for_retries)
    for index, check in enumerate(exchange.checks):
        needs_answer = check.id in judgements and index not in corrections
        if needs_answer and (correction := honest.for_write(check.case, judgements[check.id], may_deny(index))):
            corrections[index] = correction
    whole = corrections.get(0)
    if corrections and exchange.intent.bundle:
        by_entry = {exchange.intent.writes[index].entry or 0: one for index, one in corrections.items()}
        sent = (check for check in exchange.checks if not check.repeats and check.id in judgements)
        idle = {one.case.write.entry or 0 for one in sent if honest.changed_nothing(one.case, judgements[one.id])}
        whole = honest.for_bundle(exchange.intent, exchange.answered, by_entry, idle)
    return (corrections, whole) if whole else ({}, None)
