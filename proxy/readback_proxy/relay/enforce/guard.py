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
from readback_proxy.relay.enforce.originals import Guarded, Originals, Outcome
from readback_proxy.relay.enforce.unchecked_retries import Doubles
from readback_rules.events import Heard, Released, Requested, exchange_of, write_of
from readback_rules.fhir import formats, urls
from readback_rules.fhir.writes import Intent
from readback_rules.verdicts import lag, rechecks, retries, retry_keys
from readback_rules.verdicts.duplicates import STORED
from readback_rules.verdicts.recent import WINDOW
from readback_rules.verdicts.retries import Attempt, Decision, Record, State

GLANCE = 0.02  # aiohttp tells a handler nothing of a hang-up, so the guard and the hold look this often
GRACE = 0.25  # a retry can arrive before the news that its original's caller has hung up
POLL = 1.0
_MAX_POLLED = 200
_MIN_LOOK = 0.1
_MAX_PAUSE = 0.5

log = logging.getLogger("readback.relay")


@dataclass
class Screening:
    """What the guard has made of a request."""

    retry: Guarded
    withheld: dict[int, Outcome] = field(default_factory=dict)
    unsure: dict[int, str] = field(
        default_factory=dict
    )  # for a write that may double an order, its chain's last attempt
    after_a_424: set[int] = field(default_factory=set)
    waited: float = 0.0
    was_blind: bool = False  # to the other sidecars' attempts
    watching: asyncio.Task[None] | None = None

    def stop_watching(self) -> None:
        if self.watching:
            self.watching.cancel()


def guarded(requested: Requested, intent: Intent, credential: Credential, began: float) -> Guarded:
    detail = requested.detail
    assert detail is not None
    headers, query = detail.headers, detail.target.partition("?")[2]
    version = formats.fhir_version(query, headers.get("accept", ""), headers.get("content-type", ""))
    request, keys = retry_keys.keys(intent, (requested.sender, detail.caller.tenant, version))
    run = hashlib.blake2b(detail.run.encode(errors="replace"), digest_size=8).hexdigest() if detail.run else ""
    writes = {place: write_of(requested.subject, intent.writes[place].entry) for place in keys}
    attempts = {
        place: Attempt(write=write, request=request, caller=detail.caller, run=run, began=began)
        for place, write in writes.items()
    }
    return Guarded(requested, intent, credential, keys, attempts)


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
        self._originals, self._doubles = originals, Doubles(config, checker, attempts, originals)
        self._tasks: set[asyncio.Task[None]] = set()
        # This sidecar's originals that a retry may yet be answered for: each key, time, and check while that is open.
        self._unacknowledged: dict[str, tuple[str, float, Check | None]] = {}

    async def screen(self, retry: Guarded, is_caller_there: Callable[[], bool]) -> Screening:
        """Decide which of a request's writes are withheld. Call `end` afterwards, whatever happens."""
        screening, began = Screening(retry), time.monotonic()
        if not retry.keys:
            return screening
        await self._checker.remembers.wait()
        self._save(retry)
        screening.watching = asyncio.create_task(self._watch_the_caller(retry, is_caller_there))
        try:
            if lasts := await self._follow(screening):
                await self._decide(screening, lasts, is_caller_there)
        except Exception:
            log.exception("an earlier write could not be looked for", extra={"exchange": retry.requested.subject})
        screening.waited, screening.was_blind = time.monotonic() - began, not self.attempts.is_complete
        return screening

    def sending(self, screening: Screening, exchange: Exchange) -> None:
        for place, attempt in screening.retry.attempts.items():
            check = exchange.checks[place]
            attempt.repeats, attempt.settle = check.repeats, exchange.settle
            attempt.sent_at = None if check.repeats else check.case.sent_at
        self._save(screening.retry)

    async def answered(self, screening: Screening, checks: list[Check]) -> None:
        for place, attempt in screening.retry.attempts.items():
            self._take_answer(attempt, checks[place], screening.waited)
        self._save(screening.retry)
        left = {place: one for place, one in screening.retry.attempts.items() if one.state == "unacknowledged"}
        for place, attempt in left.items():
            self._expect_a_retry(screening.retry.keys[place], attempt, checks[place])
        if left:  # a retry may have been answered while the server still had this request
            await self._notice_retries({screening.retry.keys[place] for place in left})

    def may_deny(self, screening: Screening, checks: list[Check], place: int) -> bool:
        """If an order is missing again after its 424, the server may be lagging more than it ever has."""
        is_in_doubt = place in screening.after_a_424 and self._config.chosen_settle is None
        return not is_in_doubt and self._config.may_deny(lag.lookup_of(checks[place].case))

    async def before_handing_over(self, screening: Screening, exchange: Exchange) -> None:
        """Keep an error from being turned into a success by an order that another sidecar's write has made."""
        assert exchange.hold is not None
        retry, judgements = screening.retry, exchange.hold.judgements
        for place, attempt in retry.attempts.items():
            found = judgements.get(attempt.write)
            if found and found.stored and rechecks.was_found_by_search(exchange.checks[place].case, found):
                decision = await self._originals.claim(retry, place, attempt, str(found.stored["id"]), attempt.write)
                if decision is not Decision.WITHHOLD:
                    del judgements[attempt.write]
        self._ledger.append(Released(subject=exchange.id))
        await self._ledger.durable()  # after a crash, an exchange without this event is known to have had no success
        screening.stop_watching()  # a caller that closes its connection from now on may have had its answer

    def end(self, screening: Screening, checks: list[Check], successes: list[bool]) -> None:
        """`successes` says for each write whether the caller was handed one. It is empty if nothing was handed."""
        retry = screening.retry
        screening.stop_watching()
        for place, attempt in retry.attempts.items():
            if not successes and attempt.gave_up_after is None:
                attempt.gave_up_after = time.time() - attempt.began
            self._end(retry.keys[place], attempt, checks[place], _state(successes, place))
        if screening.withheld:
            self._start(self._notice_retries({retry.keys[place] for place in screening.withheld}))
        for place, last in screening.unsure.items():
            self._start(self._doubles.report(retry, place, last, checks[place]))
        for place in retry.keys.keys() - screening.unsure.keys() if screening.was_blind else ():
            self._start(self._doubles.search_the_chart(checks[place]))

    def remember(self, exchange: Exchange) -> None:
        """Take in an exchange that an earlier process held."""
        retry = guarded(
            exchange.requested, exchange.intent, Credential.of_caller(CIMultiDict()), exchange.checks[0].case.sent_at
        )
        handed = exchange.handed
        successes = [check.id not in handed.failed for check in exchange.checks] if handed and handed.status else []
        for place, attempt in retry.attempts.items():
            check = exchange.checks[place]
            attempt.follows, attempt.repeats = check.follows, check.repeats
            attempt.sent_at = None if check.repeats else attempt.began
            attempt.gave_up_after = check.case.lasted + handed.seconds if handed and not successes else None
            self._take_answer(attempt, check)
            attempt.is_owed &= not urls.is_cut(check.case.answer.job or "")  # such a job cannot be handed over
            state = "unknown" if exchange.was_released and not handed else _state(successes, place)
            self._end(retry.keys[place], attempt, check, state)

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
        retry, lasts, deadline = screening.retry, dict[int, str](), time.monotonic() + GRACE
        places = list(retry.keys)
        while places:
            known, undecided = await self._originals.attempts_at(retry, places), []
            for place in places:
                key, attempt = retry.keys[place], retry.attempts[place]
                others = [one for one in known[place].values() if exchange_of(one.write) != retry.requested.subject]
                for last in retries.open_to_a_retry(others, attempt):
                    if await self.attempts.claim(key, last.write, attempt.write) == attempt.write:
                        lasts[place] = attempt.follows = last.write
                        self.attempts.save(key, attempt)
                        break
                unclear = [] if place in lasts else retries.may_have_gone_unheard(others, attempt)
                if any(one.state == "waiting" for one in unclear) and time.monotonic() < deadline:
                    undecided.append(place)
                elif unclear:
                    screening.unsure[place] = unclear[0].write
            if places := undecided:
                await asyncio.sleep(GLANCE)
        return lasts

    async def _decide(self, screening: Screening, lasts: dict[int, str], is_caller_there: Callable[[], bool]) -> None:
        retry, began, hold = screening.retry, time.monotonic(), self._config.hold
        known = await self._originals.attempts_at(retry, lasts)
        chains = {place: list(retries.chain(known[place], last)) for place, last in lasts.items()}
        screening.after_a_424 = {place for place, chain in chains.items() if any(one.was_denied for one in chain)}
        times = (retries.time_to_look(one, retry.attempts[place], hold) for place in chains for one in chains[place])
        timeout = left = max(min(times, default=0), _MIN_LOOK)

        def may_wait(original: Attempt, own: Attempt, record: Record) -> bool:
            return retries.may_wait(original, own, record, hold, is_caller_there(), time.time())

        for looks in itertools.count():
            outcomes = await self._originals.decide(retry, lasts, left, may_wait)
            for place, outcome in outcomes.items():
                if outcome.decision is Decision.WITHHOLD:
                    screening.withheld[place] = outcome
                elif outcome.decision is Decision.FORWARD_AND_PAGE:
                    screening.unsure[place] = lasts[place]
            if not (lasts := {place: lasts[place] for place, one in outcomes.items() if one.decision is Decision.WAIT}):
                return
            pause, left = (
                min(GLANCE * 2 ** min(looks, 8), _MAX_PAUSE, timeout / 4),
                began + timeout - time.monotonic(),
            )
            # A retry that waits beyond the usual time gives each further look that long again.
            left = timeout if left < 0 else max(left - pause, _MIN_LOOK)
            await asyncio.sleep(pause)

    async def _watch_the_caller(self, retry: Guarded, is_caller_there: Callable[[], bool]) -> None:
        while is_caller_there():
            await asyncio.sleep(GLANCE)
        for attempt in retry.attempts.values():
            attempt.state, attempt.gave_up_after = "unacknowledged", time.time() - attempt.began
        self._save(retry)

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
            for retry in attempts.values():
                if retry.state in ("acknowledged", "partly") and retry.repeats in self._unacknowledged:
                    self._hear(retry, self._unacknowledged.pop(retry.repeats)[2])

    def _hear(self, retry: Attempt, check: Check | None) -> None:
        async def look_again() -> None:
            if check:
                await check.is_concluded.wait()
            self._rechecker.look_again(heard.subject)

        assert retry.repeats is not None
        heard = Heard(subject=retry.repeats, through=exchange_of(retry.write), is_job=retry.has_its_job)
        self._ledger.append(heard)
        if check:
            check.exchange.hear(check, heard)
        self._start(look_again())

    def _save(self, retry: Guarded) -> None:
        for place, attempt in retry.attempts.items():
            self.attempts.save(retry.keys[place], attempt)

    def _start(self, work: Coroutine[Any, Any, None], counts: bool = True) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            self.pending -= counts
            if not task.cancelled() and (error := task.exception()):
                log.error("a retry could not be followed up", exc_info=error)

        self.pending += counts
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(finished)


def _state(successes: list[bool], place: int) -> State:
    if not (successes and successes[place]):
        return "unacknowledged"
    return "acknowledged" if all(successes) else "partly"
