"""Makes the reads that a Bundle's checks have in common, before any of them judges.

They show which resource belongs to which write (`verdicts/recognising.py`), and each check is then given the replies
about its own. In a large Bundle, a few searches take the place of most reads (`verdicts/batched_reads.py`).
"""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from readback_proxy.base.offload import offload
from readback_proxy.checks.concurrent_writes import ConcurrentWrites
from readback_proxy.checks.exchange import Check, Exchange
from readback_proxy.checks.executor import Executor
from readback_proxy.checks.profile import ProfileLearner
from readback_proxy.config.runtime import RuntimeConfig
from readback_rules.fhir.answers import returned_resources
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of
from readback_rules.verdicts import batched_reads, prior_state, recognising
from readback_rules.verdicts.batched_reads import Hit
from readback_rules.verdicts.case import Case, Judgement, Reply
from readback_rules.verdicts.check import read_back

_MAX_PASSES = 4  # Orders can be told apart only after their new patients are, and so on down a chain of references.


@dataclass
class _Shared:
    """What has been read for one Bundle, by each resource's key."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    has_begun: bool = False
    prior_hits: dict[str, Hit] | None = None
    hits: dict[str, Hit | None] = field(default_factory=dict)  # None if a search should have found it
    replies: dict[str, dict[str, Reply]] = field(default_factory=dict)  # of single reads; each is used once
    content: dict[str, Resource] = field(default_factory=dict)  # as the answer returned it, or else as it was read
    unseen: set[str] = field(default_factory=set)  # These may belong to another write than they seem to.
    moves: int = 0  # how often entries have changed hands


class Bundles:
    def __init__(
        self, config: RuntimeConfig, executor: Executor, other_writes: ConcurrentWrites, profile: ProfileLearner
    ) -> None:
        self._config, self._executor, self._other_writes, self._profile = config, executor, other_writes, profile
        self._shared = WeakKeyDictionary[Exchange, _Shared]()

    async def prior_replies(self, check: Check) -> dict[str, Reply]:
        """Return the replies that a search has ready for the read of this write's prior state."""
        exchange = check.exchange
        if len(exchange.checks) < batched_reads.MIN_WRITES or not check.case.write.resource_id:
            return {}
        shared = self._shared.setdefault(exchange, _Shared())
        async with shared.lock:
            if shared.prior_hits is None:
                shared.prior_hits = {}
                needed = (one for one in exchange.checks if prior_state.is_needed(one.case.write))
                hits = await self._search([one for one in needed if self._is_trusted(one.case)], urgent=True)
                shared.prior_hits = {key: hit for key, hit in hits.items() if hit and batched_reads.is_whole(hit)}
        hit = shared.prior_hits.pop(check.case.key or "", None)
        return batched_reads.stand_ins(check.case, hit) if hit else {}

    async def read_back(self, check: Check, settled: bool, prefetch: Iterable[str] = ()) -> Judgement:
        """Make one round of a write's follow-up reads, and judge it."""
        exchange, case = check.exchange, check.case
        if exchange.intent.nest is None:
            return await self._executor.run(check, read_back(case, settled), settled, prefetch=prefetch)
        shared = self._shared.setdefault(exchange, _Shared())
        while True:
            async with shared.lock:
                if not shared.has_begun:
                    await self._begin(exchange, shared, is_recheck=check.judgement is not None)
            moves, key = shared.moves, case.key or ""
            hit = shared.hits.get(key)
            replies = batched_reads.stand_ins(case, hit) if hit else shared.replies.pop(key, {})
            case.is_read_in_bulk = hit is not None
            steps = read_back(case, settled)
            judgement = await self._executor.run(check, steps, settled, prefetch=prefetch, replies=replies)
            is_confirmed = judgement.verdict == "confirmed"
            if replies and not is_confirmed:  # What was read ahead may confirm a write, and nothing else.
                await self._test_hit(check, shared)
                continue
            async with shared.lock:
                if judgement.stored and (found := key_of(judgement.stored)) in shared.unseen:
                    shared.content[found] = judgement.stored
                    await self._recognise(exchange, shared)
            if moves == shared.moves:
                shared.hits.pop(key, None)
                may_move = shared.unseen and not settled and not is_confirmed
                return replace(judgement, final=False) if may_move else judgement

    async def _begin(self, exchange: Exchange, shared: _Shared, is_recheck: bool) -> None:
        shared.has_begun, shared.hits = True, {}
        if not (answered := exchange.answered):
            return
        shared.content = await offload(len(answered.body or b""), partial(returned_resources, answered))
        if len(exchange.checks) >= batched_reads.MIN_WRITES and not is_recheck:
            await self._search_for_versions(exchange, shared)
        await self._recognise(exchange, shared)

    async def _test_hit(self, check: Check, shared: _Shared) -> None:
        """Compare a write's hit, if it had one, with a single read. If they differ, begin again without the hits."""
        if check.case.key in shared.hits:
            await self._read_singly([check], shared)
            shared.replies.pop(check.case.key, None)
            shared.has_begun &= self._is_trusted(check.case)

    async def _search_for_versions(self, exchange: Exchange, shared: _Shared) -> None:
        """Keep the hits that may stand in for reads. The other resources are read singly, which tests the search."""
        known = self._config.profile.searches_like_reads
        named = [one for one in exchange.checks if one.case.answer.accepted and one.case.answer.version]
        named = [one for one in named if known.get(one.case.write.resource_type, True)]
        shared.hits = await self._search([one for one in named if one.case.write.action != "delete"], urgent=False)
        doubtful = []
        for check in (one for one in named if one.case.key in shared.hits):
            case, hit = check.case, shared.hits[check.case.key or ""]
            if hit and self._is_trusted(case) and batched_reads.is_the_named_version(case, hit):
                shared.content.setdefault(case.key or "", hit.resource)
            else:
                doubtful.append(check)
        await self._read_singly(doubtful, shared)

    async def _search(self, checks: list[Check], urgent: bool) -> dict[str, Hit | None]:
        """Return each resource's hit, or None if it had none. Those of a search that failed are left out."""
        hits: dict[str, Hit | None] = {}

        async def search(planned: batched_reads.Search) -> None:
            resource_type, ids = planned.resource_type, [case.resource_id or "" for case in planned.cases]
            steps = batched_reads.find(checks[0].case.base, resource_type, ids)
            try:
                found = await self._executor.run(checks[0], steps, urgent=urgent)
            except batched_reads.NotOffered:
                self._profile.searched(resource_type, has_agreed=False)
            else:
                hits.update({f"{resource_type}/{name}": hit for name, hit in found.items()})

        await asyncio.gather(*map(search, batched_reads.plan(check.case for check in checks)))
        return hits

    async def _read_singly(self, checks: list[Check], shared: _Shared) -> None:
        """Read the resources that these writes' answers name, in place of any hits, and learn how the hits compare."""
        keys = [check.case.key or "" for check in checks]
        hits = {key: shared.hits.pop(key) for key in keys if key in shared.hits}
        results = await asyncio.gather(
            *(self._executor.run(one, batched_reads.read_singly(one.case)) for one in checks)
        )
        agreements = []
        for check, key, (replies, resource) in zip(checks, keys, results, strict=True):
            if resource is not None:
                shared.replies[key] = replies
                shared.content.setdefault(key, resource)
                if key in hits and (has_agreed := batched_reads.agrees(check.case, hits[key], resource)) is not None:
                    agreements.append((resource["resourceType"], has_agreed))
        for resource_type, has_agreed in sorted(set(agreements)):
            self._profile.searched(resource_type, has_agreed)

    async def _recognise(self, exchange: Exchange, shared: _Shared) -> None:
        """Read what has not been seen yet, and give each write the entry that names its own resource."""
        checks = {check.case.write.entry: check for check in exchange.checks}
        groups = recognising.interchangeable(check.case for check in exchange.checks)
        named = {
            key: checks[case.write.entry] for group in groups for case in group if (key := recognising.named_key(case))
        }
        await self._read_singly([check for key, check in named.items() if key not in shared.content], shared)
        shared.unseen = named.keys() - shared.content.keys()
        for _ in range(_MAX_PASSES):
            recognised = await offload(exchange.intent.size, partial(recognising.recognise, groups, shared.content))
            if all(recognising.named_key(checks[number].case) == key for number, key in recognised.items()):
                break
            self._other_writes.reassigned(exchange.reassign(recognised))
            shared.moves += 1

    def _is_trusted(self, case: Case) -> bool:
        return self._config.profile.searches_like_reads.get(case.write.resource_type, False)
