"""Keeps a retry from doubling an order. `verdicts/retries.py` has the rule, and this keeps the attempts up to date."""

import asyncio
import hashlib
import itertools
import logging
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace
from multidict import CIMultiDict

from readback_proxy.checks.checker import Checker
from readback_proxy.checks.exchange import Check, Exchange
from readback_proxy.checks.rechecker import Rechecker
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.caller import Credential
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.relay.enforce.attempts import Attempts
from readback_proxy.relay.enforce.originals import Assessment, GuardedRequest, Originals
from readback_proxy.relay.enforce.unchecked_retries import UncheckedRetries
from readback_rules.events import Heard, Released, Requested, exchange_of, write_of
from readback_rules.fhir import formats, urls
from readback_rules.fhir.writes import Intent
from readback_rules.verdicts import lag, rechecks, retries, retry_keys
from readback_rules.verdicts.duplicates import STORED
from readback_rules.verdicts.recent import WINDOW
from readback_rules.verdicts.retries import Attempt, Decision, Record, State

HANG_UP_POLL = 0.02  # aiohttp tells a handler nothing of a hang-up, so the guard and the hold look this often
GRACE = 0.25  # a retry can arrive before the news that its original's caller has hung up
POLL = 1.0
_MAX_POLLED = 200
_MIN_LOOK = 0.1
_MAX_PAUSE = 0.5

log = logging.getLogger("readback.relay")


@dataclass
class Screening:
    """What the guard has made of a request."""

    guarded: GuardedRequest
    withheld: dict[int, Assessment] = field(default_factory=dict)
    unchecked: dict[int, str] = field(
        default_factory=dict
    )  # for a write that may double an order, its chain's last attempt
    after_a_424: set[int] = field(default_factory=set)
    waited: float = 0.0
    missed_other_sidecars: bool = False  # to the other sidecars' attempts
    watching: asyncio.Task[None] | None = None

    def stop_watching(self) -> None:
        if self.watching:
            self.watching.cancel()


def guarded_request(requested: Requested, intent: Intent, credential: Credential, began: float) -> GuardedRequest:
    detail = requested.detail
    assert detail is not None
    headers, query = detail.headers, detail.target.partition("?")[2]
    version = formats.fhir_version(query, headers.get("accept", ""), headers.get("content-type", ""))
    request, keys = retry_keys.keys(intent, (requested.sender, detail.caller.tenant, version))
    run = hashlib.blake2b(detail.run.encode(errors="replace"), digest_size=8).hexdigest() if detail.run else ""
    writes = {index: write_of(requested.subject, intent.writes[index].entry) for index in keys}
    attempts = {
        index: Attempt(write=write, request=request, caller=detail.caller, run=run, began=began)
        for index, write in writes.items()
    }
    return GuardedRequest(requested, intent, credential, keys, attempts)


class Guard:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        checker: Checker,
        rechecker: Rechecker,
        attempts: Attempts,
        originals: Originals,
    ) -> None:
        self.pending = 0
        self.attempts = attempts
        self._config, self._ledger, self._checker, self._rechecker = config, ledger, checker, rechecker
        self._originals, self._unchecked_retries = originals, UncheckedRetries(config, checker, attempts, originals)
        self._tasks: set[asyncio.Task[None]] = set()
        # This sidecar's originals that a retry may yet be answered for: each key, time, and check while that is open.
        self._unacknowledged: dict[str, tuple[str, float, Check | None]] = {}

    async def screen(self, guarded: GuardedRequest, is_caller_there: Callable[[], bool]) -> Screening:
        """Decide which of a request's writes are withheld. Call `end` afterwards, whatever happens."""
        screening, began = Screening(guarded), time.monotonic()
        if not guarded.keys:
            return screening
        await self._checker.has_resumed.wait()
        self._save(guarded)
        screening.watching = asyncio.create_task(self._watch_the_caller(guarded, is_caller_there))
        try:
            if previous := await self._follow(screening):
                await self._decide(screening, previous, is_caller_there)
        except Exception:
            log.exception("an earlier write could not be looked for", extra={"exchange": guarded.requested.subject})
        screening.waited, screening.missed_other_sidecars = time.monotonic() - began, not self.attempts.is_complete
        return screening

    def sending(self, screening: Screening, exchange: Exchange) -> None:
        for index, attempt in screening.guarded.attempts.items():
            check = exchange.checks[index]
            attempt.repeats, attempt.settle = check.repeats, exchange.settle
            attempt.sent_at = None if check.repeats else check.case.sent_at
        self._save(screening.guarded)

    async def answered(self, screening: Screening, checks: list[Check]) -> None:
        for index, attempt in screening.guarded.attempts.items():
            self._take_answer(attempt, checks[index], screening.waited)
        self._save(screening.guarded)
        left = {index: one for index, one in screening.guarded.attempts.items() if one.state == "unacknowledged"}
        for index, attempt in left.items():
            self._expect_a_retry(screening.guarded.keys[index], attempt, checks[index])
        if left:  # a retry may have been answered while the server still had this request
            await self._notice_retries({screening.guarded.keys[index] for index in left})

    def may_deny(self, screening: Screening, checks: list[Check], index: int) -> bool:
        """If an order is missing again after its 424, the server may be lagging more than it ever has."""
        is_in_doubt = index in screening.after_a_424 and self._config.chosen_settle is None
        return not is_in_doubt and self._config.may_deny(lag.lookup_of(checks[index].case))

    async def before_handing_over(self, screening: Screening, exchange: Exchange) -> None:
        """Keep an error from being turned into a success by an order that another sidecar's write has made."""
        assert exchange.hold is not None
        guarded, judgements = screening.guarded, exchange.hold.judgements
        for index, attempt in guarded.attempts.items():
            found = judgements.get(attempt.write)
            if found and found.stored and rechecks.was_found_by_search(exchange.checks[index].case, found):
                decision = await self._originals.claim(guarded, index, attempt, str(found.stored["id"]), attempt.write)
                if decision is not Decision.WITHHOLD:
                    del judgements[attempt.write]
        self._ledger.append(Released(subject=exchange.id))
        await self._ledger.durable()  # after a crash, an exchange without this event is known to have had no success
        screening.stop_watching()  # a caller that closes its connection from now on may have had its answer

    def end(self, screening: Screening, checks: list[Check], successes: list[bool]) -> None:
        """`successes` says for each write whether the caller was handed one. It is empty if nothing was handed."""
        guarded = screening.guarded
        screening.stop_watching()
        for index, attempt in guarded.attempts.items():
            if not successes and attempt.gave_up_after is None:
                attempt.gave_up_after = time.time() - attempt.began
            self._end(guarded.keys[index], attempt, checks[index], _state(successes, index))
        if screening.withheld:
            self._start(self._notice_retries({guarded.keys[index] for index in screening.withheld}))
        for index, last in screening.unchecked.items():
            self._start(self._unchecked_retries.report(guarded, index, last, checks[index]))
        for index in guarded.keys.keys() - screening.unchecked.keys() if screening.missed_other_sidecars else ():
            self._start(self._unchecked_retries.search_the_chart(checks[index]))

    def remember(self, exchange: Exchange) -> None:
        """Take in an exchange that an earlier process held."""
        guarded = guarded_request(
            exchange.requested, exchange.intent, Credential.of_caller(CIMultiDict()), exchange.checks[0].case.sent_at
        )
        handed = exchange.handed
        successes = [check.id not in handed.failed for check in exchange.checks] if handed and handed.status else []
        for index, attempt in guarded.attempts.items():
            check = exchange.checks[index]
            attempt.follows, attempt.repeats = check.follows, check.repeats
            attempt.sent_at = None if check.repeats else attempt.began
            attempt.gave_up_after = check.case.lasted + handed.seconds if handed and not successes else None
            self._take_answer(attempt, check)
            attempt.is_owed &= not urls.is_cut(check.case.answer.job or "")  # such a job cannot be handed over
            state = "unknown" if exchange.was_released and not handed else _state(successes, index)
            self._end(guarded.keys[index], attempt, check, state)

    async def work(self) -> None:
        """In a fleet, learn of the retries that other sidecars have answered for this one's originals."""
        while True:
            await asyncio.sleep(POLL)
            for write in list(itertools.islice(self._unacknowledged, _MAX_POLLED)):
                if (kept := self._unacknowledged.pop(write))[1] > time.time() - WINDOW:
                    self._unacknowledged[write] = kept  # now last, so that the others get their turn
            if self.attempts.is_shared and self._unacknowledged:
                latest = itertools.islice(reversed(self._unacknowledged.values()), _MAX_POLLED)
                await self._notice_retries({key for key, _, _ in latest})

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _follow(self, screening: Screening) -> dict[int, str]:
        """Give the attempt that each write follows, if it is a retry."""
        guarded, previous, deadline = screening.guarded, dict[int, str](), time.monotonic() + GRACE
        indexes = list(guarded.keys)
        while indexes:
            known, undecided = await self._originals.attempts_at(guarded, indexes), []
            for index in indexes:
                key, attempt = guarded.keys[index], guarded.attempts[index]
                others = [one for one in known[index].values() if exchange_of(one.write) != guarded.requested.subject]
                for last in retries.open_to_a_retry(others, attempt):
                    if await self.attempts.claim(key, last.write, attempt.write) == attempt.write:
                        previous[index] = attempt.follows = last.write
                        self.attempts.save(key, attempt)
                        break
                unclear = [] if index in previous else retries.may_be_unacknowledged(others, attempt)
                if any(one.state == "waiting" for one in unclear) and time.monotonic() < deadline:
                    undecided.append(index)
                elif unclear:
                    screening.unchecked[index] = unclear[0].write
            if indexes := undecided:
                await asyncio.sleep(HANG_UP_POLL)
        return previous

    async def _decide(
        self, screening: Screening, previous: dict[int, str], is_caller_there: Callable[[], bool]
    ) -> None:
        guarded, began, hold = screening.guarded, time.monotonic(), self._config.hold
        known = await self._originals.attempts_at(guarded, previous)
        chains = {index: list(retries.chain(known[index], last)) for index, last in previous.items()}
        screening.after_a_424 = {index for index, chain in chains.items() if any(one.was_denied for one in chain)}
        times = (
            retries.search_timeout(one, guarded.attempts[index], hold) for index in chains for one in chains[index]
        )
        timeout = left = max(min(times, default=0), _MIN_LOOK)

        def may_wait(original: Attempt, own: Attempt, record: Record) -> bool:
            return retries.may_wait(original, own, record, hold, is_caller_there(), time.time())

        for looks in itertools.count():
            assessments = await self._originals.decide(guarded, previous, left, may_wait)
            for index, assessment in assessments.items():
                if assessment.decision is Decision.WITHHOLD:
                    screening.withheld[index] = assessment
                elif assessment.decision is Decision.FORWARD_AND_PAGE:
                    screening.unchecked[index] = previous[index]
            if not (
                previous := {
                    index: previous[index] for index, one in assessments.items() if one.decision is Decision.WAIT
                }
            ):
                return
            pause, left = (
                min(HANG_UP_POLL * 2 ** min(looks, 8), _MAX_PAUSE, timeout / 4),
                began + timeout - time.monotonic(),
            )
            # A retry that waits beyond the usual time gives each further look that long again.
            left = timeout if left < 0 else max(left - pause, _MIN_LOOK)
            await asyncio.sleep(pause)

    async def _watch_the_caller(self, guarded: GuardedRequest, is_caller_there: Callable[[], bool]) -> None:
        while is_caller_there():
            await asyncio.sleep(HANG_UP_POLL)
        for attempt in guarded.attempts.values():
            attempt.state, attempt.gave_up_after = "unacknowledged", time.time() - attempt.began
        self._save(guarded)

    def _take_answer(self, attempt: Attempt, check: Check, waited: float = 0) -> None:
        answer, answered = check.case.answer, check.exchange.answered
        attempt.answer, attempt.lasted = replace(answer, heard=None), check.case.lasted
        attempt.settle = self._checker.settle_of(check)
        # The caller left during the guard's wait, and the server then took less time than the caller had stayed.
        would_have_stayed = attempt.lasted < (attempt.gave_up_after or 0) <= waited
        attempt.is_owed = (
            answer.accepted and answered is not None and (answered.handed is not None or would_have_stayed)
        )

    def _end(self, key: str, attempt: Attempt, check: Check, state: State) -> None:
        attempt.state = state
        if check.exchange.finished:  # its job has ended during the hold
            self._take_answer(attempt, check)
        if check.was_denied:  # the retry is at Readback's bidding, so the original gets twice the time to show
            attempt.is_owed, attempt.was_denied, attempt.settle = False, True, 2 * attempt.settle
        self.attempts.save(key, attempt)
        if state == "unacknowledged":
            self._expect_a_retry(key, attempt, check)
        if attempt.may_be_stored and (state != "acknowledged" or attempt.resource_id is None):
            self._start(self._take_verdict(key, attempt, check), counts=False)

    def _expect_a_retry(self, key: str, attempt: Attempt, check: Check) -> None:
        if attempt.may_be_stored and not check.case.answer.heard:
            self._unacknowledged[attempt.write] = key, attempt.began, check

    async def _take_verdict(self, key: str, attempt: Attempt, check: Check) -> None:
        await check.is_concluded.wait()
        if attempt.write in self._unacknowledged:
            self._unacknowledged[attempt.write] = key, attempt.began, None
        if judgement := check.judgement:
            attempt.verdict = judgement.verdict
            attempt.found = str(judgement.stored["id"]) if judgement.verdict in STORED and judgement.stored else None
            self.attempts.save(key, attempt)

    async def _notice_retries(self, keys: set[str]) -> None:
        """Record, of this sidecar's originals, that a retry has brought their caller its success."""
        for attempts in (await self.attempts.of(keys)).values():
            for guarded in attempts.values():
                if guarded.state in ("acknowledged", "partly") and guarded.repeats in self._unacknowledged:
                    self._hear(guarded, self._unacknowledged.pop(guarded.repeats)[2])

    def _hear(self, guarded: Attempt, check: Check | None) -> None:
        async def recheck_soon() -> None:
            if check:
                await check.is_concluded.wait()
            self._rechecker.recheck_soon(heard.subject)

        assert guarded.repeats is not None
        heard = Heard(subject=guarded.repeats, through=exchange_of(guarded.write), is_job=guarded.has_its_job)
        self._ledger.append(heard)
        if check:
            check.exchange.hear(check, heard)
        self._start(recheck_soon())

    def _save(self, guarded: GuardedRequest) -> None:
        for index, attempt in guarded.attempts.items():
            self.attempts.save(guarded.keys[index], attempt)

    def _start(self, work: Coroutine[Any, Any, None], counts: bool = True) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            self.pending -= counts
            if not task.cancelled() and (error := task.exception()):
                log.error("a retry could not be followed up", exc_info=error)

        self.pending += counts
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(finished)


def _state(successes: list[bool], index: int) -> State:
    if not (successes and successes[index]):
        return "unacknowledged"
    return "acknowledged" if all(successes) else "partly"
