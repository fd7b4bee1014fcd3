"""Tracks the open writes, so that a check can ask which others are concurrent, and which write made a resource."""

import asyncio
from collections import Counter
from collections.abc import Mapping

from readback_proxy.checks.exchange import Check, Exchange
from readback_rules.verdicts import concurrent_writes
from readback_rules.verdicts.case import ConcurrentWrite
from readback_rules.verdicts.recent import RecentWrites


class ConcurrentWrites:
    def __init__(self, recent: RecentWrites) -> None:
        self._recent = recent
        self._in_flight: set[Exchange] = set()
        self._by_resource: dict[str, list[Check]] = {}  # by a resource's key, or by the query or chart in its stead
        self._open = Counter[tuple[str, Exchange]]()  # how many of an exchange's checks are still filed under a key
        # These writes were accepted with no resource named, and still search for it. They go by type and patient.
        self._searching: dict[tuple[str, str | None], dict[Check, asyncio.Event]] = {}

    def sent(self, exchange: Exchange) -> None:
        self._in_flight.add(exchange)
        for check in exchange.checks:
            self._file(check, check.case.key)
            self._file(check, check.case.query)

    def answered(self, exchange: Exchange) -> None:
        """Attribute each resource that an answer names to its write, before another write's search can find it."""
        self._in_flight.discard(exchange)
        for check in exchange.checks:
            case = check.case
            self._file(check, case.key or case.chart)
            self._file(check, case.query)  # A resumed exchange has not been through `sent`.
            write, answer, key = case.write, case.answer, case.key
            if key and write.action != "create" and not (answer.refused or answer.never_left):
                self._recent.touch(key)
            if write.action == "delete":
                concurrent_writes.note_delete(case, check.id, exchange.ended or 0, self._recent)
            if not answer.accepted or write.action in ("delete", "operation") or check.judgement:
                continue
            if key is None:
                self._searching.setdefault((write.resource_type, case.patient), {})[check] = asyncio.Event()
            else:
                jobs = (other.case for group in self._searching.values() for other in group if other.case.answer.job)
                concurrent_writes.attribute_what_is_named(case, key, check.id, self._recent, jobs)

    def reassigned(self, former_keys: Mapping[Check, str | None]) -> None:
        """File and attribute anew the writes of a Bundle that have changed entries with each other."""
        still_open = {check for check in former_keys if check.filed_under}
        for check, key in former_keys.items():
            self.judged(check)
            self._recent.release(key or "", check.id)
            if check in self._by_resource.get(key or "", ()):
                self._by_resource[key or ""].remove(check)
        for check in former_keys:
            case = check.case
            case.already_attributed = False
            if check in still_open:
                self._file(check, case.key or case.chart)
                self._file(check, case.query)
            if case.key and case.answer.accepted:
                concurrent_writes.attribute_what_is_named(case, case.key, check.id, self._recent, ())

    def end_search(self, check: Check) -> None:
        """Wake the checks that wait for this one to find its resource."""
        if not self._searching:
            return
        group = check.case.write.resource_type, check.case.patient
        if check in self._searching.get(group, ()):
            self._searching[group].pop(check).set()
            if not self._searching[group]:
                del self._searching[group]

    def judged(self, check: Check) -> None:
        self.end_search(check)
        keys, check.filed_under = check.filed_under, []
        for key in keys:  # A finished write is kept for as long as it overlaps an open one.
            self._open[key, check.exchange] -= 1
            if self._open[key, check.exchange]:
                continue  # A failed Bundle files thousands of checks under one chart, so only its last one tidies up.
            del self._open[key, check.exchange]
            filed = self._by_resource[key]
            oldest = min((other.exchange.sent for other in filed if other.filed_under), default=None)
            if oldest is None:
                del self._by_resource[key]
            else:
                filed[:] = [other for other in filed if other.filed_under or (other.exchange.ended or 0) > oldest]

    async def concurrent(self, check: Check, key: str) -> list[ConcurrentWrite]:
        await self._wait_for_answers(check, key)
        case, others = check.case, self._by_resource.get(key, [])
        if case.query and key != case.chart:
            others = others + [other for other in self._by_resource.get(case.query, ()) if other.case.key is None]
        found = [
            ConcurrentWrite(
                other.case.write.action,
                other.case.answer,
                other.exchange.sent > (check.exchange.ended or 0),
                other.case.prior_state,
                other.case.write.resource,
                other.has_found,
            )
            for other in others
            if other is not check
            and concurrent_writes.may_last_until(
                check.exchange.sent, other.case, other.exchange.ended, bool(other.filed_under)
            )
        ]
        return found + concurrent_writes.presumed(case, key, check.exchange.sent, self._recent)

    async def attribute(self, check: Check, key: str, keep: bool) -> bool:
        """Attribute a resource to this write, once the writes with a better right to it have had their turn.

        Those are the writes whose answer is still to come, or was a success. A first check also goes before a recheck,
        since an agent that was told of a lost write sends it again.
        """
        await self._wait_for_answers(check, key.partition("/_history/")[0])
        if not check.case.answer.accepted or check.judgement:
            group = self._searching.get((check.case.write.resource_type, check.case.patient), {})
            for other, done in list(group.items()):  # A job may run for long, so only an identical write waits for it.
                if not other.case.answer.job or other.case.write.resource == check.case.write.resource:
                    await done.wait()
        return self._recent.attribute(key, check.id, keep)

    async def _wait_for_answers(self, check: Check, key: str) -> None:
        for exchange in list(self._in_flight):
            if any(concurrent_writes.may_concern(other.case, check.case, key) for other in exchange.checks):
                await exchange.has_ended.wait()

    def _file(self, check: Check, key: str | None) -> None:
        if key and key not in check.filed_under:
            check.filed_under.append(key)
            self._open[key, check.exchange] += 1
            self._by_resource.setdefault(key, []).append(check)
