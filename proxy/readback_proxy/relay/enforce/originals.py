"""Searches for a retry's originals with the retry's own credential, and decides about each of its writes."""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from readback_proxy.checks.exchange import Check, Exchange
from readback_proxy.checks.executor import Executor
from readback_proxy.checks.reads import Reads
from readback_proxy.relay.enforce.attempts import Attempts, GuardedRequest
from readback_rules.events import exchange_of
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.answers import Answer
from readback_rules.fhir.bodies import Resource
from readback_rules.verdicts import retries, retry_keys
from readback_rules.verdicts.case import ConcurrentWrite, Owner
from readback_rules.verdicts.recent import RecentWrites
from readback_rules.verdicts.retries import Attempt, Decision, Record


class Assessment(NamedTuple):
    """What to do with one retried write, and the evidence for it."""

    decision: Decision
    original: Attempt
    record: Record
    read: Resource | None  # what the retry's credential has read of the original


class _Owners:
    """Attributes a resource that a search finds to the original, unless another write is known to have made it."""

    def __init__(self, recent: RecentWrites, owners: dict[str, str]) -> None:
        """`owners` maps the resources that are known to be of this retry's originals to their writes."""
        self._recent, self._owners = recent, owners

    async def owner(self, check: Check, key: str) -> Owner | None:
        original = self._owners.get(key, check.id)
        return self._recent.other_owner(key, check.id) if original == check.id else Owner(original)

    async def attribute(self, check: Check, key: str) -> bool:
        return not await self.owner(check, key) and self._owners.setdefault(key, check.id) == check.id

    async def concurrent(self, check: Check, key: str) -> list[ConcurrentWrite]:
        return []


class Originals:
    def __init__(self, base: Base, reads: Reads, recent: RecentWrites, attempts: Attempts) -> None:
        self._base, self._reads, self._recent, self._attempts = base, reads, recent, attempts

    async def decide(
        self,
        guarded: GuardedRequest,
        previous: Mapping[int, str],
        timeout: float,
        may_wait: Callable[[Attempt, Attempt, Record], bool],
    ) -> dict[int, Assessment]:
        """Search once for the originals, and assess each retry whose chain has one.

        `previous` has the last attempt of each write's chain.
        """
        known = await self.attempts_at(guarded, previous)
        chains = {index: retries.chain(known[index], last) for index, last in previous.items()}
        originals = [(index, one) for index, chain in chains.items() for one in chain if one.may_be_stored]
        seen = await self._find(guarded, [pair for pair in originals if pair[1].sent_at], timeout)
        assessments: dict[int, list[Assessment]] = defaultdict(list)
        for index, original in originals:
            record, read = seen.get(original.write, (Record.IS_SILENT, None))
            waits = may_wait(original, guarded.attempts[index], record)
            decision = retries.decide(original, guarded.attempts[index], record, waits)
            resource_id = str(read["id"]) if read else original.resource_id
            if decision is Decision.WITHHOLD and guarded.intent.writes[index].action == "create" and resource_id:
                decision = await self.claim(guarded, index, original, resource_id, previous[index])
                if decision is Decision.FORWARD_AND_PAGE and waits:
                    decision = Decision.WAIT
            assessments[index].append(Assessment(decision, original, record, read))
        return {index: min(found, key=lambda one: one.decision.value) for index, found in assessments.items()}

    async def attempts_at(self, guarded: GuardedRequest, indexes: Collection[int]) -> dict[int, dict[str, Attempt]]:
        """Return all attempts at these writes' orders, and tell the checks which resources those attempts made."""
        known = await self._attempts.of({guarded.keys[index] for index in indexes})
        for index in indexes:
            for attempt in known[guarded.keys[index]].values():
                has_matched = guarded.intent.writes[index].condition and attempt.answer and attempt.answer.status == 200
                if attempt.state == "acknowledged" and attempt.resource_id and not has_matched:
                    self._recent.attribute(_key(guarded, index, attempt.resource_id), attempt.write)
        return {index: known[guarded.keys[index]] for index in indexes}

    async def claim(
        self, guarded: GuardedRequest, index: int, original: Attempt, resource_id: str, last: str
    ) -> Decision:
        """Claim a stored order for the chain that ends in `last`. The decision is `WITHHOLD` if that succeeds.

        An order answers for one chain only. Otherwise the second of two equal orders, both meant, would be left out.
        """
        known = (await self.attempts_at(guarded, [index]))[index]
        key, own = _key(guarded, index, resource_id), guarded.attempts[index].write
        of_chain = {own, *(attempt.write for attempt in retries.chain(known, last))}
        others = [attempt for attempt in known.values() if attempt.write not in of_chain]
        was_touched = self._recent.was_touched(key)
        decision = retries.decide_ownership(original, resource_id, others, exchange_of(own), was_touched)
        if decision is Decision.WITHHOLD and await self._attempts.claim(guarded.keys[index], key, own) not in of_chain:
            return Decision.FORWARD
        return decision

    async def _find(
        self, guarded: GuardedRequest, originals: list[tuple[int, Attempt]], timeout: float
    ) -> dict[str, tuple[Record, Resource | None]]:
        """Return what the record shows of each original, by its write. A search that times out is left out."""
        owners = {_key(guarded, index, one.found): one.write for index, one in originals if one.found}
        executor = Executor(self._reads, _Owners(self._recent, owners), None)
        seen = {}

        async def find(check: Check, original: Attempt) -> None:
            settled = time.time() >= original.settles_at
            record, read = await executor.run(check, retries.find_original(check.case, original, settled), settled)
            if record is Record.UNREADABLE and check.trail:
                last_status = check.trail[-1][-1]
                record = {0: Record.IS_SILENT, 401: Record.REFUSES_THE_CALLER}.get(last_status, record)
            seen[original.write] = record, read

        by_exchange: dict[str, dict[int, Attempt]] = defaultdict(dict)
        for index, original in originals:
            by_exchange[exchange_of(original.write)][index] = original
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout), asyncio.TaskGroup() as tasks:
                for of_one_exchange in by_exchange.values():
                    checks = self._as_originally_sent(guarded, of_one_exchange).checks
                    for index, original in of_one_exchange.items():
                        checks[index].id, checks[index].case.lacks_dates = original.write, True
                        tasks.create_task(find(checks[index], original))
        return seen

    def _as_originally_sent(self, guarded: GuardedRequest, originals: Mapping[int, Attempt]) -> Exchange:
        """Return an exchange with the retry's writes, but the times and answers of these originals' own exchange."""
        writes = [
            replace(write, resource=retry_keys.without_what_varies(write.resource)) if write.resource else write
            for write in guarded.intent.writes
        ]
        first = next(iter(originals.values()))
        sent_at = first.sent_at or first.began
        intent = replace(guarded.intent, writes=writes)
        exchange = Exchange(guarded.requested, intent, self._base, guarded.credential, sent_at, 0)
        answers = [
            (index in originals and originals[index].answer) or Answer(told="error") for index in range(len(writes))
        ]
        answers = [replace(answer, told="success" if answer.accepted else "error") for answer in answers]
        exchange.end(None, time.time() - sent_at - first.lasted if first.answer else 0, answers)
        return exchange


def _key(guarded: GuardedRequest, index: int, resource_id: str) -> str:
    return f"{guarded.intent.writes[index].resource_type}/{resource_id}"
