"""Looks for a retry's originals with the retry's own credential, and decides about each of its writes."""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from readback_proxy.checks.exchange import Check, Exchange
from readback_proxy.checks.executor import Executor
from readback_proxy.checks.reads import Reads
from readback_proxy.credentials.caller import Credential
from readback_proxy.relay.enforce.attempts import Attempts
from readback_rules.events import Requested, exchange_of
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.answers import Answer
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.writes import Intent
from readback_rules.verdicts import retries, retry_keys
from readback_rules.verdicts.case import ConcurrentWrite
from readback_rules.verdicts.recent import Recent
from readback_rules.verdicts.retries import Attempt, Decision, Record


@dataclass
class Guarded:
    """A request that holds creates. Its keys and attempts are by the places of their writes."""

    requested: Requested
    intent: Intent
    credential: Credential
    keys: dict[int, str]
    attempts: dict[int, Attempt]


class Outcome(NamedTuple):
    decision: Decision
    original: Attempt
    record: Record
    read: Resource | None  # what the retry's credential has read of the original


class _Owners:
    """Tells a look that a resource is the original's, unless another write is known to own it."""

    def __init__(self, recent: Recent, owners: dict[str, str]) -> None:
        """`owners` has the resources that the originals of one retry are known to have."""
        self._recent, self._owners = recent, owners

    async def attribute(self, check: Check, key: str, keep: bool) -> bool:
        is_free = self._owners.get(key, check.id) == check.id and self._recent.attribute(key, check.id, keep=False)
        if is_free and keep:
            self._owners[key] = check.id
        return is_free

    async def concurrent(self, check: Check, key: str) -> list[ConcurrentWrite]:
        return []


class Originals:
    def __init__(self, base: Base, reads: Reads, recent: Recent, attempts: Attempts) -> None:
        self._base, self._reads, self._recent, self._attempts = base, reads, recent, attempts

    async def decide(
        self,
        retry: Guarded,
        lasts: Mapping[int, str],
        timeout: float,
        may_wait: Callable[[Attempt, Attempt, Record], bool],
    ) -> dict[int, Outcome]:
        """Look once. `lasts` has the newest attempt of each place's chain. A chain with no original has no outcome."""
        known = await self.attempts_at(retry, lasts)
        chains = {place: retries.chain(known[place], last) for place, last in lasts.items()}
        originals = [(place, one) for place, chain in chains.items() for one in chain if one.may_be_stored]
        seen = await self._look(retry, [pair for pair in originals if pair[1].sent_at], timeout)
        outcomes: dict[int, list[Outcome]] = defaultdict(list)
        for place, original in originals:
            record, read = seen.get(original.write, (Record.IS_SILENT, None))
            waits = may_wait(original, retry.attempts[place], record)
            decision = retries.decide(original, retry.attempts[place], record, waits)
            resource_id = str(read["id"]) if read else original.resource_id
            if decision is Decision.WITHHOLD and retry.intent.writes[place].action == "create" and resource_id:
                decision = await self.claim(retry, place, original, resource_id, lasts[place])
                if decision is Decision.FORWARD_AND_PAGE and waits:
                    decision = Decision.WAIT
            outcomes[place].append(Outcome(decision, original, record, read))
        return {place: min(found, key=lambda one: one.decision.value) for place, found in outcomes.items()}

    async def attempts_at(self, retry: Guarded, places: Collection[int]) -> dict[int, dict[str, Attempt]]:
        """All attempts at the orders in these places. The checks learn from it which resources are others'."""
        known = await self._attempts.of({retry.keys[place] for place in places})
        for place in places:
            for attempt in known[retry.keys[place]].values():
                if attempt.state == "acknowledged" and attempt.resource_id:
                    self._recent.attribute(_key(retry, place, attempt.resource_id), attempt.write)
        return {place: known[retry.keys[place]] for place in places}

    async def claim(self, retry: Guarded, place: int, original: Attempt, resource_id: str, last: str) -> Decision:
        """Whether a stored order may answer for the chain that ends in `last`.

        It may answer for one chain only, or the second of two orders that are alike and both meant would be left out.
        """
        known, key = (await self.attempts_at(retry, [place]))[place], _key(retry, place, resource_id)
        own = retry.attempts[place].write
        of_chain = {own, *(attempt.write for attempt in retries.chain(known, last))}
        others = [attempt for attempt in known.values() if attempt.write not in of_chain]
        is_named = original.answer is not None and original.answer.resource_id == resource_id
        # A lagging read may still show an order that the agent has since stopped, and now places again.
        if self._recent.was_touched(key) or (not is_named and retries.is_anothers(resource_id, others)):
            return Decision.FORWARD
        if not is_named and retries.is_rivalled(original, others, exchange_of(own)):
            return Decision.FORWARD_AND_PAGE
        return (
            Decision.WITHHOLD
            if await self._attempts.claim(retry.keys[place], key, own) in of_chain
            else Decision.FORWARD
        )

    async def _look(
        self, retry: Guarded, originals: list[tuple[int, Attempt]], timeout: float
    ) -> dict[str, tuple[Record, Resource | None]]:
        """By the originals' writes. One whose look has not ended in time is left out."""
        owners = {_key(retry, place, one.found): one.write for place, one in originals if one.found}
        looks, seen = Executor(self._reads, _Owners(self._recent, owners), None), {}

        async def look(check: Check, original: Attempt) -> None:
            settled = time.time() >= original.settles_at
            record, read = await looks.run(check, retries.look(check.case, original, settled), settled)
            if record is Record.UNREADABLE and check.trail:
                last_status = check.trail[-1][-1]
                record = {0: Record.IS_SILENT, 401: Record.REFUSES_THE_CALLER}.get(last_status, record)
            seen[original.write] = record, read

        by_exchange: dict[str, dict[int, Attempt]] = defaultdict(dict)
        for place, original in originals:
            by_exchange[exchange_of(original.write)][place] = original
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout), asyncio.TaskGroup() as tasks:
                for of_one_exchange in by_exchange.values():
                    checks = self._as_first_sent(retry, of_one_exchange).checks
                    for place, original in of_one_exchange.items():
                        checks[place].id = original.write
                        tasks.create_task(look(checks[place], original))
        return seen

    def _as_first_sent(self, retry: Guarded, originals: Mapping[int, Attempt]) -> Exchange:
        """The retry's writes, with the times and answers of the one exchange in which these originals were sent."""
        writes = [
            replace(write, resource=retry_keys.without_what_varies(write.resource)) if write.resource else write
            for write in retry.intent.writes
        ]
        first = next(iter(originals.values()))
        sent_at = first.sent_at or first.began
        exchange = Exchange(
            retry.requested, replace(retry.intent, writes=writes), self._base, retry.credential, sent_at, 0
        )
        answers = [
            (place in originals and originals[place].answer) or Answer(told="error") for place in range(len(writes))
        ]
        answers = [replace(answer, told="success" if answer.accepted else "error") for answer in answers]
        exchange.end(None, time.time() - sent_at - first.lasted if first.answer else 0, answers)
        return exchange


def _key(retry: Guarded, place: int, resource_id: str) -> str:
    return f"{retry.intent.writes[place].resource_type}/{resource_id}"
