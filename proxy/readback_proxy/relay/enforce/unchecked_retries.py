"""Pages for a create that the guard forwarded although it could not rule out a duplicate."""

import asyncio
import time

from readback_proxy.checks.checker import Checker
from readback_proxy.checks.exchange import Check
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.relay.enforce.attempts import Attempts, GuardedRequest
from readback_proxy.relay.enforce.originals import Originals
from readback_rules.fhir.resources import key_of
from readback_rules.findings import of_writes
from readback_rules.verdicts import duplicates, retries
from readback_rules.verdicts.duplicates import STORED
from readback_rules.verdicts.retries import Attempt, Decision, Record

_PAUSE = 0.1


class UncheckedRetries:
    def __init__(self, config: RuntimeConfig, checker: Checker, attempts: Attempts, originals: Originals) -> None:
        self._config, self._checker, self._attempts, self._originals = config, checker, attempts, originals

    async def report(self, guarded: GuardedRequest, index: int, last: str, check: Check) -> None:
        """Page if a forwarded write may have duplicated an original of the chain that ends in the attempt `last`."""
        if not await _may_be_stored(check):
            return
        key = guarded.keys[index]
        deadline = time.monotonic() + check.exchange.settle + self._config.hold
        timeout = self._config.settings.read_timeout

        def may_wait(original: Attempt, own: Attempt, record: Record) -> bool:
            return time.time() < original.settles_at + _PAUSE and time.monotonic() < deadline

        while True:  # Wait for the originals' own checks, which know most, unless their sidecar has died.
            known = (await self._attempts.of([key]))[key]
            chain = [one for one in retries.chain(known, last) if one.may_be_stored]
            if last in known and not check.follows and known[last].state not in ("waiting", "unknown"):
                return  # That attempt's caller was still there when this write came, so this write was meant.
            if all(one.verdict for one in chain) or time.monotonic() > deadline:
                break
            await asyncio.sleep(_PAUSE)
        if any(one.verdict in STORED for one in chain):
            return  # Both are known to be stored, so the usual check for duplicates pages.
        while assessment := (await self._originals.decide(guarded, {index: last}, timeout, may_wait)).get(index):
            if assessment.decision is not Decision.WAIT:
                break
            until_settled = min(assessment.original.settles_at - time.time(), deadline - time.monotonic())
            await asyncio.sleep(_PAUSE + max(until_settled, 0))
        if assessment and assessment.decision is not Decision.FORWARD:
            self._raise(check, [key_of(assessment.read)] if assessment.read else [])

    async def search_the_chart(self, check: Check) -> None:
        """Search for duplicates of a create that came while the other sidecars' attempts could not be read."""
        if not (await _may_be_stored(check) and check.judgement and (stored := check.judgement.stored)):
            return
        await asyncio.sleep(check.exchange.seconds_to_settle())
        if not (self._attempts.is_complete and self._checker.conclusions.is_hub_heard()):  # Or else the hub does.
            steps = duplicates.unknown_duplicates(check.case, stored)
            if keys := await self._checker.executor.run(check, steps):
                self._raise(check, keys)

    def _raise(self, check: Check, keys: list[str]) -> None:
        assert check.judgement is not None
        finding = of_writes.for_forwarded_retry(check.case, check.judgement, check.id, keys, self._config.policy)
        self._checker.conclusions.add(check, finding)


async def _may_be_stored(check: Check) -> bool:
    """Wait for the verdict, and say whether the write may have added an order. Servers guard conditional creates."""
    await check.is_concluded.wait()
    is_plain_create = check.case.write.action == "create" and not (check.case.write.condition or check.repeats)
    return is_plain_create and check.judgement is not None and check.judgement.verdict in (*STORED, "unverifiable")
